//! The crate's build script. It generates the list of message files, so that a language can be
//! added without changing any code.

use std::path::Path;
use std::{env, fs, io};

const FOLDER: &str = "src/locale/messages";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut tags = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        tags.extend(
            name.strip_suffix(".ftl")
                .filter(|tag| !tag.starts_with('.'))
                .map(str::to_owned),
        );
    }
    tags.sort_by_key(|tag| (tag != "en", tag.clone()));
    let entries = tags.iter().map(|tag| {
        format!(r#"("{tag}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{tag}.ftl"))),"#)
    });
    let list = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("message_files.rs");
    fs::write(list, format!("&[{}]", entries.collect::<String>()))
}
