//! Reads the files out of a posted multipart form.
//!
//! A form carries a file in one of two ways: as a part called `file`, or as pasted text, which is a
//! part called `text` together with a part called `name`. A receipt covers the whole form, so a
//! form is refused if any work in it would otherwise be passed over.

use std::io::Read;

use axum::body::Bytes;
use axum::http::header::CONTENT_DISPOSITION;
use futures_util::FutureExt;

use crate::intake::{MAX_UPLOADED_FILES, SentFile};
use crate::model::message::UploadRefusal;
use crate::text::{self, Region};

const CHUNK_BYTES: u64 = 64 << 10;
/// A pasted file takes two parts, and a browser also sends the fields that were left empty.
const MAX_PARTS: usize = 2 * MAX_UPLOADED_FILES + 4;
const TOO_MANY_FILES: UploadRefusal = UploadRefusal::TooManyFiles {
    limit: MAX_UPLOADED_FILES,
};

/// The work that a form carries.
pub struct Form {
    pub files: Vec<SentFile>,
    /// The part `input`, which only a try uses.
    pub input: Option<Vec<u8>>,
}

/// Returns the files in the form of a hand-in.
pub fn files(
    content_type: &str,
    body: impl Read + Send,
    region: Region,
) -> Result<Vec<SentFile>, UploadRefusal> {
    Ok(read(content_type, body, region)?.files)
}

/// Reads a form whose body has fully arrived. `region` guides the reading of names that are not
/// UTF-8.
pub fn read(
    content_type: &str,
    mut body: impl Read + Send,
    region: Region,
) -> Result<Form, UploadRefusal> {
    let boundary = multer::parse_boundary(content_type).map_err(|_| UploadRefusal::BadForm)?;
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        body.by_ref()
            .take(CHUNK_BYTES)
            .read_to_end(&mut chunk)
            .map(|size| (size > 0).then_some(chunk))
            .transpose()
    });
    let form = multer::Multipart::new(futures_util::stream::iter(chunks), boundary);
    // The whole body is here already, so the parser never has to wait.
    let mut parts = Parts::read(form, region)
        .now_or_never()
        .ok_or(UploadRefusal::BadForm)??;
    Ok(Form {
        input: parts.input.take(),
        files: parts.into_files()?,
    })
}

/// The parts of a form that carry work, each kind in the order in which it was sent.
#[derive(Default)]
struct Parts {
    files: Vec<SentFile>,
    pasted_names: Vec<String>,
    pasted_texts: Vec<Bytes>,
    input: Option<Vec<u8>>,
}

impl Parts {
    async fn read(mut form: multer::Multipart<'_>, region: Region) -> Result<Self, UploadRefusal> {
        let mut parts = Self::default();
        while let Some(part) = form
            .next_field()
            .await
            .map_err(|_| UploadRefusal::BadForm)?
        {
            if part.index() >= MAX_PARTS {
                return Err(TOO_MANY_FILES);
            }
            let field = part.name().unwrap_or_default().to_owned();
            let file_name = file_name(&part, region);
            let bytes = part.bytes().await.map_err(|_| UploadRefusal::BadForm)?;
            match (field.as_str(), file_name) {
                ("file", file_name) => {
                    let name = file_name.unwrap_or_default();
                    // A browser sends an empty part with no name when no file was chosen.
                    if !name.is_empty() || !bytes.is_empty() {
                        parts.files.push(SentFile {
                            name,
                            bytes: bytes.into(),
                        });
                    }
                }
                ("text", _) => parts.pasted_texts.push(bytes),
                ("name", _) => parts
                    .pasted_names
                    .push(text::decode(&bytes, region).document()),
                ("input", _) if parts.input.is_none() => parts.input = Some(bytes.into()),
                ("input", _) | (_, Some(_)) => return Err(UploadRefusal::BadForm),
                (_, None) => {}
            }
        }
        Ok(parts)
    }

    /// Gives the first pasted name to the first pasted text, the second to the second, and so on.
    fn into_files(self) -> Result<Vec<SentFile>, UploadRefusal> {
        let Self {
            mut files,
            mut pasted_names,
            pasted_texts,
            input: _,
        } = self;
        let is_filled_in = |text: &Bytes| !text.trim_ascii().is_empty();
        if pasted_names.is_empty() {
            pasted_names.resize(pasted_texts.len(), String::new());
        }
        if pasted_names.len() != pasted_texts.len() && pasted_texts.iter().any(is_filled_in) {
            return Err(UploadRefusal::BadForm);
        }
        let pasted = pasted_names
            .into_iter()
            .zip(pasted_texts)
            .filter(|(_, text)| is_filled_in(text));
        files.extend(pasted.map(|(name, text)| SentFile {
            name,
            bytes: with_typed_line_ends(&text),
        }));
        if files.len() > MAX_UPLOADED_FILES {
            return Err(TOO_MANY_FILES);
        }
        // A file with no name can be the answer to a problem's only case. Among other files it has
        // no meaning.
        if files.len() > 1 && files.iter().any(|file| file.name.is_empty()) {
            return Err(UploadRefusal::BadForm);
        }
        Ok(files)
    }
}

/// Returns the part's file name, or `None` if the part is an ordinary field.
///
/// The name is not taken from `multer`, which reads only UTF-8, because `curl` on Windows sends
/// names in the system's code page. The header is decoded before it is parsed, because in Shift JIS
/// the second byte of a letter can look like a backslash.
fn file_name(part: &multer::Field, region: Region) -> Option<String> {
    let header = text::decode(part.headers().get(CONTENT_DISPOSITION)?.as_bytes(), region).text;
    let mut name = None;
    for (key, value) in parameters(&header) {
        if key.eq_ignore_ascii_case("filename") {
            return Some(value.replace("\\\"", "\""));
        }
        // RFC 7578 forbids this spelling in a form. The part is still a file, though one with no
        // name.
        if key.eq_ignore_ascii_case("filename*") {
            name = Some(String::new());
        }
    }
    name
}

/// Lists the keys and values in a header such as `form-data; name=file; filename="a;b.c"`.
fn parameters(mut header: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (before, after) = header.split_once('=')?;
        let key = before.trim_end().rsplit([';', ' ', '\t']).next()?;
        let (value, rest) = split_after_value(after.trim_start());
        header = rest;
        Some((key, value))
    })
}

/// Returns the value at the start of `text`, without its quotes if it has any, and the text that
/// follows the value.
fn split_after_value(text: &str) -> (&str, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        return text.split_once([';', ' ']).unwrap_or((text, ""));
    };
    match quoted
        .match_indices('"')
        .find(|(at, _)| !quoted[..*at].ends_with('\\'))
    {
        Some((closing_quote, _)) => (&quoted[..closing_quote], &quoted[closing_quote + 1..]),
        None => (quoted, ""),
    }
}

/// Undoes a browser's change of each line end in a text box to CR LF. A package's validator gets an
/// output byte for byte, and might refuse a CR that the student never typed.
fn with_typed_line_ends(text: &[u8]) -> Vec<u8> {
    let kept = (0..text.len()).filter(|at| !text[*at..].starts_with(b"\r\n"));
    kept.map(|at| text[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The parameters of a part's `Content-Disposition` header, and the part's content.
    type Part<'a> = (&'a [u8], &'a [u8]);

    const NAME: &[u8] = b"name=\"name\"";
    const TEXT: &[u8] = b"name=\"text\"";
    const MAIN_PY: Part = (b"name=\"file\"; filename=\"main.py\"", b"pass");

    /// Returns each file as `name=content`.
    fn read(region: &str, parts: &[Part]) -> Result<Vec<String>, UploadRefusal> {
        let mut body = Vec::new();
        for (parameters, content) in parts {
            let start = &b"--e\r\nContent-Disposition: form-data; "[..];
            body.extend([start, parameters, b"\r\n\r\n", content, b"\r\n"].concat());
        }
        body.extend(b"--e--\r\n");
        let region = region.to_owned().try_into().unwrap();
        let files = files("multipart/form-data; boundary=e", &body[..], region)?;
        Ok(files
            .iter()
            .map(|SentFile { name, bytes }| format!("{name}={}", bytes.escape_ascii()))
            .collect())
    }

    #[test]
    fn every_pasted_text_is_taken_under_its_own_name() {
        let name_first: [Part; 4] = [
            (NAME, b"1.out"),
            (TEXT, b"a"),
            (NAME, b"2.out"),
            (TEXT, b"b"),
        ];
        let text_first: [Part; 4] = [
            (TEXT, b"a"),
            (NAME, b"1.out"),
            (TEXT, b"b"),
            (NAME, b"2.out"),
        ];
        for form in [name_first, text_first] {
            assert_eq!(read("kr", &form).unwrap(), ["1.out=a", "2.out=b"]);
        }
    }

    #[test]
    fn pasted_text_loses_the_line_ends_that_a_browser_adds_and_a_file_keeps_its_own() {
        let file: Part = (b"name=\"file\"; filename=\"1.out\"", b"a\r\nb");
        assert_eq!(
            read("kr", &[file, (NAME, b"2.out"), (TEXT, b"a\r\nb")]).unwrap(),
            [r"1.out=a\r\nb", r"2.out=a\nb"]
        );
    }

    #[test]
    fn fields_that_were_left_empty_are_not_files() {
        let no_file: Part = (b"name=\"file\"; filename=\"\"", b"");
        let form: [Part; 5] = [
            no_file,
            (NAME, b"1.out"),
            (TEXT, b" \r\n"),
            (NAME, b"2.out"),
            (TEXT, b"b"),
        ];
        assert_eq!(read("kr", &form).unwrap(), ["2.out=b"]);
        assert_eq!(
            read("kr", &[MAIN_PY, (NAME, b"main.c")]).unwrap(),
            ["main.py=pass"]
        );
    }

    #[test]
    fn a_single_text_needs_no_name() {
        assert_eq!(read("kr", &[(TEXT, b"a")]).unwrap(), ["=a"]);
    }

    #[test]
    fn a_form_is_refused_if_some_of_its_work_would_be_passed_over() {
        let forms: [&[Part]; 6] = [
            &[(NAME, b"1.out"), (TEXT, b"a"), (TEXT, b"b")],
            &[(NAME, b"1.out"), (NAME, b"2.out"), (TEXT, b"a")],
            &[MAIN_PY, (TEXT, b"a")],
            &[MAIN_PY, (b"name=\"file\"; filename*=utf-8''util.py", b"a")],
            &[MAIN_PY, (b"name=\"other\"; filename*=utf-8''util.py", b"a")],
            &[MAIN_PY, (b"name=\"other\"; filename=\"\xC7\xD5.py\"", b"a")],
        ];
        for (number, form) in forms.into_iter().enumerate() {
            assert_eq!(
                read("kr", form),
                Err(UploadRefusal::BadForm),
                "form {number}"
            );
        }
    }

    #[test]
    fn a_name_is_read_in_the_encoding_of_the_region() {
        for (region, parameters, name) in [
            ("kr", &b"filename=\"\xC7\xD5.out\""[..], "합.out"),
            ("kr", b"filename=\xC7\xD5.out; size=1", "합.out"),
            (
                "kr",
                b"filename=\"\xC7\xD5; \\\"1\\\".out\"",
                "합; \"1\".out",
            ),
            ("jp", "filename=\"합.out\"".as_bytes(), "합.out"),
            (
                "kr",
                b"note=\"; filename=2.out\"; filename = \"1.out\"",
                "1.out",
            ),
            ("kr", b"filename*=utf-8''x; FileName=\"1.out\"", "1.out"),
            ("se", b"filename=\"\xC5sa.out\"", "Åsa.out"),
            ("jp", b"filename=\"\x95\x5C\"", "表"),
        ] {
            let parameters = [b"name=\"file\"; ", parameters].concat();
            assert_eq!(
                read(region, &[(&parameters, b"a")]).unwrap(),
                [format!("{name}=a")]
            );
        }
        assert_eq!(
            read("jp", &[(NAME, b"\x95\x5C.out"), (TEXT, b"a")]).unwrap(),
            ["表.out=a"]
        );
    }

    #[test]
    fn a_header_of_a_million_semicolons_is_read_in_one_pass() {
        let parameters = [
            b"name=\"file\"",
            &[b';'; 1 << 20][..],
            b"filename=\"\xC7\xD5.out\"",
        ]
        .concat();
        assert_eq!(read("kr", &[(&parameters, b"a")]).unwrap(), ["합.out=a"]);
    }

    #[test]
    fn the_limit_counts_files_and_not_parts() {
        let pair: [Part; 2] = [(NAME, b"1.out"), (TEXT, b"a")];
        assert_eq!(
            read("kr", &pair.repeat(MAX_UPLOADED_FILES)).unwrap().len(),
            MAX_UPLOADED_FILES
        );
        assert_eq!(
            read("kr", &pair.repeat(MAX_UPLOADED_FILES + 1)),
            Err(TOO_MANY_FILES)
        );
    }
}
