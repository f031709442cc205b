//! Collects the code that students were given with a problem: the statement's code blocks, and the
//! source files among the attachments, including those in a zip or a tar archive.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use flate2::read::GzDecoder;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use zip::ZipArchive;

use super::ProblemFolder;
use crate::config::Config;
use crate::model::Statement;
use crate::similarity::{StarterCode, StarterText};
use crate::sources::Family;
use crate::workspace::archive;
use crate::{names, text};

/// How much is read of one file, and of all of a problem's files.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: u64 = 4 << 20;
/// A tar archive has no index, so it is unpacked from its start, up to this many bytes.
const MAX_TAR_BYTES: u64 = 64 << 20;
const TEX_CODE_ENVIRONMENTS: [&str; 4] = ["verbatim", "Verbatim", "lstlisting", "minted"];

impl ProblemFolder {
    /// The code that students were given. It is collected the first time that it is asked for.
    pub fn starter_code(&self, config: &Config) -> &StarterCode {
        self.starter_code.get_or_init(|| {
            let mut collector = Collector {
                config,
                texts: Vec::new(),
                bytes_left: MAX_TOTAL_BYTES,
            };
            let statements = self.handout.statements.values();
            let blocks = statements.flat_map(|statement| match statement {
                Statement::Markdown(text) => markdown_blocks(text),
                Statement::Tex(text) => tex_blocks(text),
            });
            collector.add_blocks(blocks.collect::<BTreeSet<_>>());
            for (name, file) in &self.handout.files {
                collector.add_attachment(name, &file.bytes);
            }
            StarterCode::new(collector.texts)
        })
    }
}

struct Collector<'a> {
    config: &'a Config,
    texts: Vec<StarterText>,
    bytes_left: u64,
}

impl Collector<'_> {
    fn add_blocks(&mut self, blocks: impl IntoIterator<Item = String>) {
        let texts = blocks.into_iter();
        self.texts
            .extend(texts.map(|text| StarterText { family: None, text }));
    }

    /// What cannot be unpacked from an archive is passed over, since students cannot read it
    /// either.
    fn add_attachment(&mut self, name: &str, bytes: &[u8]) {
        match names::extension(name).as_deref() {
            Some("zip") => _ = self.add_zip(bytes),
            Some("tar") => _ = self.add_tar(bytes),
            Some("gz" | "tgz") => _ = self.add_tar(GzDecoder::new(bytes)),
            _ => self.add_file(name, bytes),
        }
    }

    fn add_zip(&mut self, bytes: &[u8]) -> zip::result::ZipResult<()> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        for (index, name) in archive::entries(&zip, self.config.region) {
            if let Ok(entry) = zip.by_index(index) {
                self.add_file(&name, entry);
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, bytes: impl Read) -> std::io::Result<()> {
        for entry in tar::Archive::new(bytes.take(MAX_TAR_BYTES)).entries()? {
            let entry = entry?;
            let name = names::decode_path(&entry.path_bytes(), self.config.region);
            self.add_file(&name, entry);
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, content: impl Read) {
        let family = Family::of(name);
        let is_markdown = names::extension(name).as_deref() == Some("md");
        let is_source = family != Family::Other || self.config.languages.of_file(name).is_some();
        if !is_source && !is_markdown {
            return;
        }
        let Ok(bytes) = archive::start_of(content, MAX_FILE_BYTES.min(self.bytes_left)) else {
            return;
        };
        self.bytes_left -= bytes.len() as u64;
        let text = text::decode(&bytes, self.config.region).document();
        if is_markdown {
            self.add_blocks(markdown_blocks(&text));
        } else {
            let family = Some(family);
            self.texts.push(StarterText { family, text });
        }
    }
}

/// The fenced and the indented code blocks.
fn markdown_blocks(markdown: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in Parser::new(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(text), Some(block)) => block.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn tex_blocks(tex: &str) -> Vec<String> {
    let blocks = tex.split("\\begin{").skip(1).filter_map(|rest| {
        let (environment, rest) = rest.split_once('}')?;
        let (block, _) = rest.split_once("\\end{")?;
        TEX_CODE_ENVIRONMENTS
            .contains(&environment)
            .then(|| block.to_owned())
    });
    blocks.collect()
}
