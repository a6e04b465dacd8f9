//! The kept bytes of imported files and scores.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{Sha256, identity};
use crate::store::{Reader, Writer};

/// A file's bytes, ready to be kept.
pub struct Source {
    pub sha256: Sha256,
    size: usize,
    zlib: Vec<u8>,
}

impl Source {
    /// `sha256` is the hash of `bytes`, which the caller has needed already.
    pub fn pack(bytes: &[u8], sha256: Sha256) -> Self {
        // Higher levels take more than twice the time to save a few bytes a note.
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let zlib = encoder.write_all(bytes).and_then(|()| encoder.finish());
        Self { sha256, size: bytes.len(), zlib: zlib.expect("writing to memory cannot fail") }
    }
}

impl Reader<'_> {
    pub fn source_bytes(&self, sha256: Sha256) -> Result<Vec<u8>> {
        let kept = self.row("SELECT size, zlib FROM sources WHERE sha256 = ?", [sha256])?;
        let unpack = |(size, zlib): (u32, Vec<u8>)| {
            let mut bytes = Vec::new();
            ZlibDecoder::new(&zlib[..]).take(size.into()).read_to_end(&mut bytes).ok()?;
            (identity::of_bytes(&bytes) == sha256).then_some(bytes)
        };
        kept.and_then(unpack).ok_or_else(|| Error::damaged("a kept file is missing or altered"))
    }

    /// `None` if the file is no longer kept.
    pub fn source_size(&self, sha256: Sha256) -> Result<Option<usize>> {
        self.maybe("SELECT size FROM sources WHERE sha256 = ?", [sha256])
    }
}

impl Writer<'_> {
    pub fn keep_source(&self, source: &Source) -> Result<()> {
        self.run(
            "INSERT INTO sources (sha256, size, zlib) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            params![source.sha256, source.size, source.zlib],
        )
    }
}
