//! Fuzzes uploads: posted forms and zips, from the first check to the copies in the student's
//! folder.

use std::io::{Cursor, Write};

use super::{assert_safe, on_mutations, workspace};
use crate::intake::{SentFile, Upload};
use crate::judge::Course;
use crate::locale::Locale;
use crate::model::Message;
use crate::model::message::UploadRefusal;
use crate::web::form;
use crate::workspace::Folder;

fn zipped(names: [&str; 2]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(b"print(2)\n").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Uploads mutations of `samples`, which `files_in` turns into files. An accepted upload must be
/// copied to the student's folder for the problem and nowhere else. A refusal must be safe to show.
fn fuzz_uploads(
    problem: &str,
    samples: &[&[u8]],
    files_in: fn(&[u8]) -> Result<Vec<SentFile>, UploadRefusal>,
) {
    let (folder, config) = workspace(&[
        ("problems/files/1.in", "1\n"),
        ("problems/files/1.ans", "2\n"),
        ("problems/files/secret/2.in", "2\n"),
        ("problems/files/secret/2.ans", "4\n"),
        ("problems/code/problem.toml", "accepts = 'programs'"),
        ("problems/code/1.in", "1\n"),
        ("problems/code/1.ans", "2\n"),
    ]);
    let all_files = || -> Vec<_> {
        let entries = walkdir::WalkDir::new(folder.path())
            .sort_by_file_name()
            .into_iter()
            .flatten();
        entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| entry.into_path())
            .collect()
    };
    let course = Course::read(config).unwrap();
    let own_folder = folder.path().join("submissions/ann").join(problem);
    let problem = course.catalog.find(problem).unwrap();
    let enrolled = course.enrolment.find("ann").unwrap();
    let before = all_files();
    on_mutations(samples, |bytes| {
        let outcome = files_in(bytes).and_then(|files| {
            let (_, copies) = course.check_upload(Upload {
                files,
                problem,
                enrolled,
                arrived: Default::default(),
            })?;
            // The error is ignored because a mutation may give one file the name of another file's
            // folder. Only the first of the two can then be copied.
            _ = copies.write(&Folder::open(own_folder.parent().unwrap()).unwrap());
            assert!(all_files().iter().any(|file| file.starts_with(&own_folder)));
            std::fs::remove_dir_all(&own_folder).unwrap();
            Ok(())
        });
        assert_eq!(all_files(), before);
        let Err(refusal) = outcome else { return true };
        assert_ne!(
            refusal,
            UploadRefusal::Unstored,
            "the student's fault is blamed on the disk"
        );
        Locale::all().for_each(|locale| assert_safe(&Message::from(refusal.clone()).words(locale)));
        false
    });
}

#[test]
fn forms() {
    let part = |names: &str, content: &str| {
        format!("--e\r\nContent-Disposition: form-data; {names}\r\n\r\n{content}\r\n")
    };
    for (problem, [first, second]) in [
        ("files", ["1.out", "secret/2.out"]),
        ("code", ["main.py", "lib/more.py"]),
    ] {
        let file = |name| part(&format!("name=\"file\"; filename=\"{name}\""), "2");
        let dropped = file(first) + &file(second) + "--e--\r\n";
        let pasted = part("name=\"name\"", second) + &part("name=\"text\"", "2") + "--e--\r\n";
        fuzz_uploads(problem, &[dropped.as_bytes(), pasted.as_bytes()], |body| {
            form::files("multipart/form-data; boundary=e", body, Default::default())
        });
    }
}

#[test]
fn zips() {
    for (problem, names) in [
        ("files", ["work/1.out", "work/secret/2.out"]),
        ("code", ["main.py", "lib/more.py"]),
    ] {
        fuzz_uploads(problem, &[&zipped(names)], |zip| {
            Ok(vec![SentFile {
                name: "all.zip".into(),
                bytes: zip.into(),
            }])
        });
    }
}
