//! Posted forms, and the zips in them, as far as their files lie in the student's folder.

use std::io::{Cursor, Write};

use super::{assert_safe, on_mutations, workspace};
use crate::intake::Upload;
use crate::judge::Course;
use crate::locale::Locale;
use crate::model::Message;
use crate::model::message::UploadRefusal;
use crate::web::form;

type NamedFiles = Vec<(String, Vec<u8>)>;

fn zipped(names: [&str; 2]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"print(2)\n").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Whatever is placed lies in the student's folder for the problem, and what is taken back leaves no file at all.
fn handing_in(problem: &str, samples: &[&[u8]], files_in: fn(&[u8]) -> Result<NamedFiles, UploadRefusal>) {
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
        let entries = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect()
    };
    let (course, own) = (Course::read(config).unwrap(), folder.path().join("submissions/ann").join(problem));
    let (problem, enrolled) = (course.catalog.find(problem).unwrap(), course.enrolment.find("ann").unwrap());
    let before = all_files();
    on_mutations(samples, |bytes| {
        let outcome = files_in(bytes).and_then(|files| {
            let files = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
            let mut filing =
                course.stage(&Upload { files, problem, enrolled, arrived: Default::default() })?;
            let placed = filing.place()?.len();
            assert_eq!(all_files().iter().filter(|file| file.starts_with(&own)).count(), placed);
            filing.take_back();
            Ok(())
        });
        assert_eq!(all_files(), before);
        // Its empty folders would slow every later round.
        _ = std::fs::remove_dir_all(&own);
        let Err(refusal) = outcome else { return true };
        assert_ne!(refusal, UploadRefusal::Unstored, "the student's fault is blamed on the disk");
        Locale::all().for_each(|locale| assert_safe(&Message::from(refusal.clone()).words(locale)));
        false
    });
}

#[test]
fn forms() {
    let part = |names: &str, content: &str| {
        format!("--e\r\nContent-Disposition: form-data; {names}\r\n\r\n{content}\r\n")
    };
    for (problem, [first, second]) in
        [("files", ["1.out", "secret/2.out"]), ("code", ["main.py", "lib/more.py"])]
    {
        let file = |name| part(&format!("name=\"file\"; filename=\"{name}\""), "2");
        let dropped = file(first) + &file(second) + "--e--\r\n";
        let pasted = part("name=\"name\"", second) + &part("name=\"text\"", "2") + "--e--\r\n";
        handing_in(problem, &[dropped.as_bytes(), pasted.as_bytes()], |body| {
            let files = form::files("multipart/form-data; boundary=e", body, Default::default())?;
            Ok(files.into_iter().map(|(name, bytes)| (name, bytes.into())).collect())
        });
    }
}

#[test]
fn zips() {
    for (problem, names) in
        [("files", ["work/1.out", "work/secret/2.out"]), ("code", ["main.py", "lib/more.py"])]
    {
        handing_in(problem, &[&zipped(names)], |zip| Ok(vec![("all.zip".into(), zip.into())]));
    }
}
