//! The files in a posted form: its parts named `file`, and the text that was pasted under a `name`.

use std::io::Read;

use axum::body::Bytes;
use futures_util::FutureExt;

use crate::intake::MAX_UPLOADED_FILES;
use crate::model::message::UploadRefusal;

const CHUNK_BYTES: u64 = 64 << 10;

/// Each with its name, which is empty if it was given none.
pub fn files(content_type: &str, mut body: impl Read + Send) -> Result<Vec<(String, Bytes)>, UploadRefusal> {
    let boundary = multer::parse_boundary(content_type).map_err(|_| UploadRefusal::BadForm)?;
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        body.by_ref()
            .take(CHUNK_BYTES)
            .read_to_end(&mut chunk)
            .map(|size| (size > 0).then_some(chunk))
            .transpose()
    });
    // The body has all come, so the parser never has to wait.
    read(multer::Multipart::new(futures_util::stream::iter(chunks), boundary))
        .now_or_never()
        .unwrap_or(Err(UploadRefusal::BadForm))
}

async fn read(mut form: multer::Multipart<'_>) -> Result<Vec<(String, Bytes)>, UploadRefusal> {
    let (mut files, mut pasted, mut pasted_name) = (Vec::new(), Bytes::new(), String::new());
    for _ in 0..MAX_UPLOADED_FILES + 3 {
        let Some(part) = form.next_field().await.map_err(|_| UploadRefusal::BadForm)? else {
            files.extend((!pasted.trim_ascii().is_empty()).then_some((pasted_name, pasted)));
            return Ok(files);
        };
        let (role, name) = (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
        let (is_a_file, name) = (name.is_some(), name.unwrap_or_default());
        let bytes = part.bytes().await.map_err(|_| UploadRefusal::BadForm)?;
        match role.as_str() {
            // This is what a browser sends when no file was chosen.
            "file" if name.is_empty() && bytes.is_empty() => {}
            "file" => files.push((name, bytes)),
            "text" => pasted = bytes,
            "name" => pasted_name = crate::text::decode(&bytes, Default::default()).document(),
            // A receipt must not cover a file that was passed over.
            _ if is_a_file => return Err(UploadRefusal::BadForm),
            _ => {}
        }
    }
    Err(UploadRefusal::TooManyFiles { limit: MAX_UPLOADED_FILES })
}
