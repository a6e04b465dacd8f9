//! Imported files: their kept bytes, and the records by which they are known again.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use rusqlite::{Row, params};

use super::values::{Index, Json};
use super::{Reader, Writer};
use crate::error::{Error, Result};
use crate::model::{
    Fingerprint, FingerprintId, Format, ImportId, Micros, Moment, PerformanceId, PianoAndPlayer,
    ReadOptions, Sha256, TOLERANCE_MS, identity,
};

/// A file's bytes, ready to be kept.
pub struct Source {
    pub sha256: Sha256,
    size: usize,
    zlib: Vec<u8>,
}

impl Source {
    pub fn hash(bytes: &[u8]) -> Sha256 {
        identity::of_bytes(bytes)
    }

    /// `sha256` is the hash of `bytes`, which the caller has needed already.
    pub fn pack(bytes: &[u8], sha256: Sha256) -> Self {
        // Higher levels take more than twice the time to save a few bytes a note.
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let zlib = encoder.write_all(bytes).and_then(|()| encoder.finish());
        Self { sha256, size: bytes.len(), zlib: zlib.expect("writing to memory cannot fail") }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImportRecord {
    pub path: String,
    pub sha256: Sha256,
    pub format: Format,
    pub options: ReadOptions,
    /// How many takes it had.
    pub parts: usize,
    /// From its first press to its last release.
    pub span: Micros,
}

/// A MIDI recording that was counted at some time.
pub struct KnownRecording {
    pub id: FingerprintId,
    /// `None` once it has been removed.
    pub performance: Option<PerformanceId>,
    pub transpose: i8,
    pub fingerprint: Fingerprint,
}

const SELECT_IMPORT: &str = "SELECT path, sha256, format, options, parts, span_us FROM imports";

fn import(row: &Row) -> Result<ImportRecord> {
    let (path, sha256, format, Json(options), Index(parts), span) = row.try_into()?;
    Ok(ImportRecord { path, sha256, format, options, parts, span })
}

impl Reader<'_> {
    pub fn source_bytes(&self, sha256: Sha256) -> Result<Vec<u8>> {
        let kept: Option<(u32, Vec<u8>)> =
            self.first("SELECT size, zlib FROM sources WHERE sha256 = ?", [sha256], |row| {
                Ok(row.try_into()?)
            })?;
        let unpack = |(size, zlib): (u32, Vec<u8>)| {
            let mut bytes = Vec::new();
            ZlibDecoder::new(&zlib[..]).take(size.into()).read_to_end(&mut bytes).ok()?;
            (Source::hash(&bytes) == sha256).then_some(bytes)
        };
        kept.and_then(unpack).ok_or_else(|| Error::damaged("a kept file is missing or altered"))
    }

    pub fn import(&self, id: ImportId) -> Result<ImportRecord> {
        self.first(&format!("{SELECT_IMPORT} WHERE id = ?"), [id], import)?
            .ok_or_else(|| Error::damaged("the record of an import is missing"))
    }

    /// The earlier readings of these very bytes, each with whether a performance of it remains.
    pub fn imports_of(&self, sha256: Sha256) -> Result<Vec<(ImportRecord, bool)>> {
        let sql =
            "SELECT max(id), max(EXISTS (SELECT 1 FROM performances WHERE import_id = imports.id))
                   FROM imports WHERE sha256 = ? GROUP BY options";
        self.all(sql, [sha256], |row| Ok((self.import(row.get(0)?)?, row.get(1)?)))
    }

    /// Whether a performance made of these very bytes now has this piano, player and day, as it may be
    /// after a correction.
    pub fn holds_file(&self, sha256: Sha256, who: PianoAndPlayer, start: Moment) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM imports JOIN performances ON import_id = imports.id
             JOIN sessions ON sessions.id = session_id
             WHERE sha256 = ? AND piano_id = ? AND player_id = ? AND day = ?",
            params![sha256, who.piano, who.player, self.day_of(start)?],
        )
    }

    pub fn is_counted(&self, identity: Sha256) -> Result<bool> {
        self.exists("SELECT 1 FROM counted WHERE identity = ?", [identity])
    }

    /// The recordings that this one might be, continue or be the start of. One too short to have an
    /// opening can only have grown from the last take that was seen under its file's name.
    pub fn recordings_like(
        &self,
        print: &Fingerprint,
        file_name: &str,
    ) -> Result<Vec<KnownRecording>> {
        let (whole, opening) = (print.whole(), print.opening());
        self.all(
            "SELECT id, performance_id, transpose, presses FROM fingerprints WHERE id IN (
                 SELECT id FROM fingerprints
                 WHERE whole_hash = ?2 AND whole_ms BETWEEN ?3 - ?1 AND ?3 + ?1
                 UNION ALL SELECT id FROM fingerprints
                 WHERE opening_hash = ?4 AND opening_ms BETWEEN ?5 - ?1 AND ?5 + ?1
                 UNION ALL SELECT id FROM (
                     SELECT id FROM fingerprints WHERE file_name = ?6 ORDER BY id DESC LIMIT 1
                 )
             ) ORDER BY id",
            params![
                TOLERANCE_MS,
                whole.hash,
                whole.last_ms,
                opening.map(|opening| opening.hash),
                opening.map(|opening| opening.last_ms),
                file_name,
            ],
            |row| {
                let (id, performance, transpose, presses): (_, _, _, Vec<u8>) = row.try_into()?;
                let fingerprint = Fingerprint::from_bytes(&presses)
                    .ok_or_else(|| Error::damaged("a recording's fingerprint cannot be read"))?;
                Ok(KnownRecording { id, performance, transpose, fingerprint })
            },
        )
    }
}

impl Writer<'_> {
    pub fn keep_source(&self, source: &Source) -> Result<()> {
        self.run(
            "INSERT INTO sources (sha256, size, zlib) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            params![source.sha256, Index(source.size), source.zlib],
        )
        .map(drop)
    }

    pub fn add_import(&self, import: &ImportRecord) -> Result<ImportId> {
        let ImportRecord { path, sha256, format, options, parts, span } = import;
        self.insert(
            "INSERT INTO imports (path, sha256, format, options, parts, span_us) VALUES (?, ?, ?, ?, ?, ?)",
            params![path, sha256, format, Json(options), Index(*parts), span],
        )
        .map(ImportId)
    }

    pub fn mark_counted(&self, identity: Sha256) -> Result<()> {
        self.run("INSERT INTO counted (identity) VALUES (?) ON CONFLICT DO NOTHING", [identity])
            .map(drop)
    }

    /// Adds a fingerprint, or with `replacing` brings one up to date.
    pub fn remember_recording(
        &self,
        replacing: Option<FingerprintId>,
        performance: PerformanceId,
        print: &Fingerprint,
        file_name: &str,
        transpose: i8,
    ) -> Result<()> {
        let (whole, opening) = (print.whole(), print.opening());
        self.run("DELETE FROM fingerprints WHERE id = ?", [replacing])?;
        self.run(
            "INSERT INTO fingerprints (performance_id, file_name, transpose, whole_hash, whole_ms,
                 opening_hash, opening_ms, presses) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                performance,
                file_name,
                transpose,
                whole.hash,
                whole.last_ms,
                opening.map(|opening| opening.hash),
                opening.map(|opening| opening.last_ms),
                print.to_bytes(),
            ],
        )
        .map(drop)
    }

    pub(super) fn drop_source_if_unused(&self, sha256: Sha256) -> Result<()> {
        self.run(
            "DELETE FROM sources WHERE sha256 = ?1
               AND NOT EXISTS (SELECT 1 FROM scores WHERE sha256 = ?1)
               AND NOT EXISTS (SELECT 1 FROM undo_sources WHERE sha256 = ?1)
               AND NOT EXISTS (SELECT 1 FROM imports JOIN performances ON import_id = imports.id
                               WHERE sha256 = ?1)",
            [sha256],
        )
        .map(drop)
    }
}
