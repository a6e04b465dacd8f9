//! The record of each reading of a file, by which the file is known again.

use std::collections::HashMap;

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{
    Format, ImportId, Micros, PerformanceId, PianoAndPlayer, PianoId, PitchReading, ReadOptions,
    Sha256, identity,
};
use crate::store::values::Json;
use crate::store::{Reader, Writer};

#[derive(Clone, Debug, PartialEq)]
pub struct ImportRecord {
    /// As it was given or found.
    pub path: String,
    pub sha256: Sha256,
    pub format: Format,
    pub options: ReadOptions,
    /// How many takes or rows it had.
    pub parts: usize,
    /// From its first press to its last release.
    pub span: Micros,
    /// The hash of the sound recording that it is the transcription of.
    pub sound: Option<Sha256>,
    pub hearing: Hearing,
    pub filing: Filing,
}

/// How a sound recording was heard. It is empty for any other file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hearing {
    /// The name of the model or program.
    pub transcriber: Option<String>,
    /// The pitch of the piano, if its sound showed one.
    pub a4_hz: Option<f64>,
}

/// Where a file lay and how it was filed when it was imported. Corrections do not change this.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filing {
    /// The absolute path; a stream has none.
    pub location: Option<String>,
    pub day: Option<NaiveDate>,
    /// The start, if the user or the file's name gave its time.
    pub stated_start: Option<Micros>,
    pub who: Option<PianoAndPlayer>,
}

const SELECT: &str = "SELECT id, path, sha256, format, options, parts, span_us, sound_sha256,
                             location, day, started_us, piano_id, player_id, transcriber, a4_hz
                      FROM imports";

fn import(row: &Row) -> Result<(ImportId, ImportRecord)> {
    let (
        id,
        path,
        sha256,
        format,
        Json(options),
        parts,
        span,
        sound,
        location,
        day,
        stated_start,
        piano,
        player,
        transcriber,
        a4_hz,
    ) = row.try_into()?;
    let who = Option::zip(piano, player).map(|(piano, player)| PianoAndPlayer { piano, player });
    let filing = Filing { location, day, stated_start, who };
    let hearing = Hearing { transcriber, a4_hz };
    Ok((id, ImportRecord { path, sha256, format, options, parts, span, sound, hearing, filing }))
}

impl Reader<'_> {
    pub fn import(&self, id: ImportId) -> Result<ImportRecord> {
        let found = self.first(&format!("{SELECT} WHERE id = ?"), [id], import)?;
        found
            .map(|(_, record)| record)
            .ok_or_else(|| Error::damaged("the record of an import is missing"))
    }

    /// The finished imports of these very bytes, or of this very sound, the latest first.
    pub fn imports_of(&self, sha256: Sha256) -> Result<Vec<(ImportId, ImportRecord)>> {
        let sql = format!(
            "{SELECT} WHERE (sha256 = ?1 OR sound_sha256 = ?1) AND is_complete ORDER BY id DESC"
        );
        self.all(&sql, [sha256], import)
    }

    pub fn is_complete(&self, id: ImportId) -> Result<bool> {
        self.value("SELECT is_complete FROM imports WHERE id = ?", [id])
    }

    /// The latest import of a file at this location.
    pub fn latest_import_at(&self, location: Option<&str>) -> Result<Option<ImportId>> {
        let sql = "SELECT max(id) FROM imports WHERE location IN (?, ?)";
        self.value(sql, params![location, location.map(identity::of_path)])
    }

    pub fn latest_import(&self) -> Result<Option<ImportId>> {
        self.value("SELECT max(id) FROM imports", [])
    }

    /// The imports with takes that a file may be another state of, the latest first: those from its
    /// location or with its stated start, and those of its day up to `same_day_until`.
    pub fn imports_near(
        &self,
        file: &ImportRecord,
        same_day_until: Option<ImportId>,
    ) -> Result<Vec<(ImportId, ImportRecord)>> {
        /// A folder's whole history can fall on one day, if it is dated by when it was copied.
        const MOST: u32 = 200;
        // The oldest imports have a path only as it was given, and erased ones have its hash.
        let sql = format!(
            "{SELECT} WHERE id IN (SELECT id FROM imports WHERE location IN (?1, ?2, ?7)
                                   UNION ALL SELECT id FROM imports WHERE day = ?3 AND started_us = ?4
                                   UNION ALL SELECT id FROM (SELECT id FROM imports WHERE day = ?3 AND id <= ?5
                                                             ORDER BY id DESC LIMIT {MOST}))
               AND format = ?6 AND EXISTS (SELECT 1 FROM fingerprints WHERE import_id = imports.id)
             ORDER BY id DESC"
        );
        let Filing { location, day, stated_start, .. } = &file.filing;
        let path = location.as_ref().map(|_| &file.path);
        self.all(
            &sql,
            params![
                location,
                path,
                day,
                stated_start,
                same_day_until,
                file.format,
                location.as_deref().map(identity::of_path)
            ],
            import,
        )
    }

    /// The latest recordings from a file's folder or day that may be the same playing heard another
    /// way: any recording if the file is a transcription, and otherwise only transcriptions.
    pub fn imports_heard_otherwise(
        &self,
        file: &ImportRecord,
        folder: Option<&str>,
    ) -> Result<Vec<ImportId>> {
        const MOST: u32 = 50;
        let candidates = match file.sound {
            Some(_) => "imports WHERE format = 'midi'",
            None => "imports INDEXED BY imports_by_sound WHERE sound_sha256 IS NOT NULL",
        };
        let sql = format!(
            "SELECT id FROM {candidates} AND (day = ?1 OR substr(location, 1, length(?2)) = ?2)
             ORDER BY day IS ?1 DESC, id DESC LIMIT {MOST}"
        );
        self.column(&sql, params![file.filing.day, folder])
    }

    /// The remaining performances of an import, by their place in its file.
    pub fn performances_of_import(
        &self,
        import: ImportId,
    ) -> Result<HashMap<usize, PerformanceId>> {
        let sql = "SELECT part, id FROM performances WHERE import_id = ?";
        self.rows(sql, [import]).map(HashMap::from_iter)
    }

    /// The piano, player and day that each remaining performance of an import has now.
    pub fn present_filings(&self, import: ImportId) -> Result<Vec<(PianoAndPlayer, NaiveDate)>> {
        let sql = "SELECT DISTINCT piano_id, player_id, day
                   FROM performances p JOIN sessions s ON s.id = session_id
                   WHERE import_id = ?1
                      OR p.id IN (SELECT performance_id FROM fingerprints WHERE import_id = ?1)";
        self.all(sql, [import], |row| {
            let (piano, player, day) = row.try_into()?;
            Ok((PianoAndPlayer { piano, player }, day))
        })
    }

    /// A piano's pitch on each day with a sound recording, in which longer takes count for more.
    pub fn pitches(&self, piano: PianoId) -> Result<Vec<PitchReading>> {
        let sql = "SELECT p.day, sum(a4_hz * (length_us + 1)) / total(length_us + 1)
                   FROM imports i INDEXED BY imports_by_sound
                   CROSS JOIN performances p ON import_id = i.id
                   CROSS JOIN sessions s ON s.id = session_id
                   WHERE sound_sha256 IS NOT NULL AND a4_hz IS NOT NULL AND s.piano_id = ?
                   GROUP BY p.day ORDER BY p.day";
        self.all(sql, [piano], |row| {
            let (day, a4_hz) = row.try_into()?;
            Ok(PitchReading { day, a4_hz })
        })
    }

    pub fn knows_hash(&self, hash: Sha256) -> Result<bool> {
        self.exists("SELECT 1 FROM known_hashes WHERE identity = ?", [hash])
    }
}

impl Writer<'_> {
    /// The import does not count as finished until `complete_import`.
    pub fn add_import(&self, import: &ImportRecord) -> Result<ImportId> {
        let ImportRecord { path, sha256, format, options, parts, span, sound, hearing, filing } =
            import;
        let Filing { location, day, stated_start, who } = filing;
        self.insert(
            "INSERT INTO imports (path, sha256, format, options, parts, span_us, sound_sha256,
                                  location, day, started_us, piano_id, player_id, transcriber,
                                  a4_hz, is_complete)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
            params![
                path,
                sha256,
                format,
                Json(options),
                *parts,
                span,
                sound,
                location,
                day,
                stated_start,
                who.map(|who| who.piano),
                who.map(|who| who.player),
                hearing.transcriber,
                hearing.a4_hz,
            ],
        )
        .map(ImportId)
    }

    pub fn complete_import(&self, id: ImportId) -> Result<()> {
        self.run("UPDATE imports SET is_complete = 1 WHERE id = ?", [id])
    }

    pub fn remember_hash(&self, hash: Sha256) -> Result<()> {
        self.run("INSERT INTO known_hashes (identity) VALUES (?) ON CONFLICT DO NOTHING", [hash])
    }
}
