//! The takes that have been counted, removed or not, by their fingerprints.

use rusqlite::{Params, params};

use crate::error::{Error, Result};
use crate::model::{Fingerprint, FingerprintId, ImportId, PerformanceId, TOLERANCE_MS};
use crate::store::values::{Index, Json};
use crate::store::{Reader, Writer};

/// A take that was counted at some time.
#[derive(Clone, Debug)]
pub struct KnownTake {
    pub id: FingerprintId,
    /// `None` once it has been removed.
    pub performance: Option<PerformanceId>,
    /// The latest reading of its file and its place there. Format 1 kept neither for removed takes.
    pub import: Option<ImportId>,
    pub part: Option<usize>,
    pub file_name: String,
    pub transpose: i8,
    pub fingerprint: Fingerprint,
}

/// Where a take was read.
#[derive(Clone, Copy)]
pub struct TakeSource<'a> {
    pub import: ImportId,
    pub part: usize,
    pub file_name: &'a str,
    pub transpose: i8,
}

impl Reader<'_> {
    fn takes_where(&self, condition: &str, params: impl Params) -> Result<Vec<KnownTake>> {
        let sql = format!(
            "SELECT id, performance_id, import_id, part, file_name, transpose, presses
             FROM fingerprints WHERE {condition} ORDER BY id"
        );
        self.all(&sql, params, |row| {
            let (id, performance, import, part, file_name, transpose, presses): (
                _,
                _,
                _,
                Option<Index>,
                _,
                _,
                Vec<u8>,
            ) = row.try_into()?;
            let fingerprint = Fingerprint::from_bytes(&presses)
                .ok_or_else(|| Error::damaged("a recording's fingerprint cannot be read"))?;
            Ok(KnownTake {
                id,
                performance,
                import,
                part: part.map(|part| part.0),
                file_name,
                transpose,
                fingerprint,
            })
        })
    }

    /// The takes with the same presses as this one or the same opening, and the latest one from a
    /// file of this name.
    pub fn takes_like(&self, print: &Fingerprint, file_name: &str) -> Result<Vec<KnownTake>> {
        let (whole, opening) = (print.whole(), print.opening());
        self.takes_where(
            "id IN (SELECT id FROM fingerprints WHERE whole_hash = ?2 AND whole_ms BETWEEN ?3 - ?1 AND ?3 + ?1
                    UNION ALL SELECT id FROM fingerprints
                    WHERE opening_hash = ?4 AND opening_ms BETWEEN ?5 - ?1 AND ?5 + ?1
                    UNION ALL SELECT max(id) FROM fingerprints WHERE file_name = ?6)",
            params![TOLERANCE_MS, whole.hash, whole.last_ms, opening.map(|opening| opening.hash), opening.map(|opening| opening.last_ms), file_name],
        )
    }

    /// Whether a performance has exactly these presses. It stops at the first, since a file may have
    /// been counted again any number of times.
    pub fn has_performance_of(&self, print: &Fingerprint) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM fingerprints WHERE whole_hash = ? AND whole_ms = ?
                                  AND performance_id IS NOT NULL AND presses = ?)";
        let whole = print.whole();
        self.value(sql, params![whole.hash, whole.last_ms, print.to_bytes()])
    }

    /// The takes, too short to have an opening, that this one may have grown from.
    pub fn short_takes_beginning(&self, print: &Fingerprint) -> Result<Vec<KnownTake>> {
        let hashes: Vec<_> = print.short_beginnings().collect();
        self.takes_where("whole_hash IN (SELECT value FROM json_each(?))", [Json(hashes)])
    }

    pub fn takes_of_import(&self, import: ImportId) -> Result<Vec<KnownTake>> {
        self.takes_where("import_id = ?", [import])
    }

    pub fn take_of(&self, performance: PerformanceId) -> Result<Option<KnownTake>> {
        Ok(self.takes_where("performance_id = ?", [performance])?.pop())
    }

    /// `None` if it has been removed.
    pub fn performance_of_take(&self, id: FingerprintId) -> Result<Option<PerformanceId>> {
        Ok(self
            .column("SELECT performance_id FROM fingerprints WHERE id = ?", [id])?
            .pop()
            .flatten())
    }

    /// It rises whenever a take is added.
    pub fn latest_take(&self) -> Result<Option<i64>> {
        self.value("SELECT max(id) FROM fingerprints", [])
    }
}

impl Writer<'_> {
    /// Adds a fingerprint, or with `replacing` brings one up to date.
    pub fn remember_take(
        &self,
        replacing: Option<FingerprintId>,
        performance: Option<PerformanceId>,
        print: &Fingerprint,
        source: TakeSource,
    ) -> Result<()> {
        let (whole, opening) = (print.whole(), print.opening());
        self.run(
            "REPLACE INTO fingerprints (id, performance_id, import_id, part, file_name, transpose,
                                        whole_hash, whole_ms, opening_hash, opening_ms, presses)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                replacing,
                performance,
                source.import,
                Index(source.part),
                source.file_name,
                source.transpose,
                whole.hash,
                whole.last_ms,
                opening.map(|opening| opening.hash),
                opening.map(|opening| opening.last_ms),
                print.to_bytes(),
            ],
        )
        .map(drop)
    }

    /// Notes that a take is now part of a later reading of its file.
    pub fn move_take(&self, id: FingerprintId, source: TakeSource) -> Result<()> {
        let sql = "UPDATE fingerprints SET import_id = ?, part = ?, file_name = ? WHERE id = ?";
        self.run(sql, params![source.import, Index(source.part), source.file_name, id]).map(drop)
    }

    pub fn forget_take(&self, id: FingerprintId) -> Result<()> {
        self.run("DELETE FROM fingerprints WHERE id = ?", [id]).map(drop)
    }
}
