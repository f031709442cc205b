//! The server's object store, which holds files under their digests.

use anyhow::{Result, anyhow, ensure};
use async_nats::jetstream::object_store::{ObjectMetadata, ObjectStore};
use async_nats::jetstream::stream::Stream;

use super::account::{MORE_ROOM, is_out_of_room};
use super::connection::{BUCKET, Connection};
use super::streams::Storage;
use crate::model::{Blob, Digest};

/// A file is stored in chunks of at most this size.
const MAX_CHUNK_BYTES: usize = 128 << 10;

pub struct Bucket {
    store: ObjectStore,
    /// The stream that holds the store's chunks.
    stream: Stream<()>,
    chunk_size: usize,
}

/// A file did not fit in the object store, and all of the store's files have been removed.
#[derive(Debug, thiserror::Error)]
#[error("the queue has no room for a file ({0}); if this goes on, {MORE_ROOM}")]
pub struct Emptied(String);

impl Bucket {
    pub async fn open(connection: &Connection) -> Result<Self> {
        Ok(Self {
            store: connection.streams.get_object_store(BUCKET).await?,
            stream: connection
                .streams
                .get_stream_no_info(Storage::Files.stream_name())
                .await?,
            chunk_size: MAX_CHUNK_BYTES.min(connection.max_message_bytes()),
        })
    }

    /// Uploads a file. If the store is full, this empties it and fails with [`Emptied`]. Otherwise
    /// no job could run until the old files expired. A judge sends again the files that it needs.
    pub async fn put(&self, digest: Digest, mut bytes: &[u8]) -> Result<()> {
        let object = ObjectMetadata {
            name: digest.into(),
            chunk_size: Some(self.chunk_size),
            ..Default::default()
        };
        let stored = self.store.put(object, &mut bytes).await;
        match stored.map_err(anyhow::Error::from) {
            Err(fault) if is_out_of_room(&fault) => {
                self.stream.purge().await?;
                Err(Emptied(fault.to_string()).into())
            }
            Err(fault) => Err(anyhow!("the queue does not take a file ({fault})")),
            Ok(_) => Ok(()),
        }
    }

    /// Uploads a file, in place of all the others if the store is full.
    pub async fn put_or_replace_all(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        match self.put(digest, bytes).await {
            Err(fault) if fault.is::<Emptied>() => self.put(digest, bytes).await,
            other => other,
        }
    }

    pub async fn delete(&self, digest: Digest) -> Result<()> {
        Ok(self.store.delete(String::from(digest)).await?)
    }

    /// Downloads a file, with one request for each of its chunks. The library's own download makes
    /// a consumer for every file, which an account with `max_consumers` soon refuses.
    pub async fn get(&self, blob: Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let object = self.store.info(String::from(blob.digest)).await?;
        let subject = format!("$O.{BUCKET}.C.{}", object.nuid);
        let mut sequence = 1;
        while (bytes.len() as u64) < blob.size {
            let chunk = self
                .stream
                .get_first_raw_message_by_subject(&subject, sequence)
                .await?;
            bytes.extend(chunk.payload);
            sequence = chunk.sequence + 1;
        }
        ensure!(Blob::of(&bytes) == blob, "a file does not match its digest");
        Ok(bytes)
    }
}
