//! The takes that have been counted, removed or not, by their fingerprints.

use rusqlite::{Params, params};

use crate::error::{Error, Result};
use crate::model::{
    Digest, Fingerprint, FingerprintId, ImportId, KnownPrint, PerformanceId, TOLERANCE_MS, identity,
};
use crate::store::values::Json;
use crate::store::{Reader, Writer};

/// A take that was counted at some time.
#[derive(Clone, Debug)]
pub struct KnownTake {
    pub id: FingerprintId,
    /// `None` once it has been removed.
    pub performance: Option<PerformanceId>,
    /// The latest reading of its file and its place there, which the oldest removed takes lack.
    pub import: Option<ImportId>,
    pub part: Option<usize>,
    pub file_name: String,
    pub transpose: i8,
    /// How many presses at its start were removed before its file grew.
    pub left_out: usize,
    pub print: KnownPrint,
}

/// A take as it has just been read.
pub struct TakeRecord<'a> {
    pub print: &'a Fingerprint,
    pub import: ImportId,
    pub part: usize,
    pub left_out: usize,
    pub file_name: &'a str,
    pub transpose: i8,
}

impl Reader<'_> {
    fn takes_where(&self, condition: &str, params: impl Params) -> Result<Vec<KnownTake>> {
        let sql = format!(
            "SELECT id, performance_id, import_id, part, file_name, transpose, left_out, presses,
                    hashed_presses, whole_hash, whole_ms, opening_hash, opening_ms
             FROM fingerprints WHERE {condition} ORDER BY id"
        );
        self.all(&sql, params, |row| {
            let digest = |(hash, last_ms)| Digest { hash, last_ms };
            let print = match row.get(8)? {
                Some(presses) => Some(KnownPrint::Hashed {
                    presses,
                    sequence: row.get(7)?,
                    whole: digest((row.get(9)?, row.get(10)?)),
                    opening: Option::zip(row.get(11)?, row.get(12)?).map(digest),
                }),
                None => Fingerprint::from_bytes(&row.get::<_, Vec<u8>>(7)?).map(KnownPrint::Whole),
            };
            Ok(KnownTake {
                id: row.get(0)?,
                performance: row.get(1)?,
                import: row.get(2)?,
                part: row.get(3)?,
                file_name: row.get(4)?,
                transpose: row.get(5)?,
                left_out: row.get(6)?,
                print: print
                    .ok_or_else(|| Error::damaged("a recording's fingerprint cannot be read"))?,
            })
        })
    }

    pub fn known_take(&self, id: FingerprintId) -> Result<KnownTake> {
        self.takes_where("id = ?", [id])?.pop().ok_or_else(|| Error::damaged("a take is missing"))
    }

    /// A number that changes with a recording's presses. Every format of log has it.
    pub fn take_hash(&self, performance: PerformanceId) -> Result<Option<i64>> {
        let sql = "SELECT whole_hash FROM fingerprints WHERE performance_id = ?";
        self.maybe(sql, [performance])
    }

    /// The takes with the same presses as this one or the same opening, and the latest one from a
    /// file of this name.
    pub fn takes_like(&self, print: &Fingerprint, file_name: &str) -> Result<Vec<KnownTake>> {
        let (whole, opening) = (print.whole(), print.opening());
        self.takes_where(
            "id IN (SELECT id FROM fingerprints WHERE whole_hash = ?2 AND whole_ms BETWEEN ?3 - ?1 AND ?3 + ?1
                    UNION ALL SELECT id FROM fingerprints
                    WHERE opening_hash = ?4 AND opening_ms BETWEEN ?5 - ?1 AND ?5 + ?1
                    UNION ALL SELECT max(id) FROM fingerprints WHERE file_name IN (?6, ?7))",
            params![TOLERANCE_MS, whole.hash, whole.last_ms, opening.map(|opening| opening.hash), opening.map(|opening| opening.last_ms), file_name, identity::of_path(file_name)],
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

    /// The latest take from a file of this name.
    pub fn take_named(&self, file_name: &str) -> Result<Option<KnownTake>> {
        let names = params![file_name, identity::of_path(file_name)];
        Ok(self.takes_where("file_name IN (?, ?)", names)?.pop())
    }

    pub fn takes_of_import(&self, import: ImportId) -> Result<Vec<KnownTake>> {
        self.takes_where("import_id = ?", [import])
    }

    pub fn take_of(&self, performance: PerformanceId) -> Result<Option<KnownTake>> {
        Ok(self.takes_where("performance_id = ?", [performance])?.pop())
    }

    /// `None` if it has been removed.
    pub fn performance_of_take(&self, id: FingerprintId) -> Result<Option<PerformanceId>> {
        self.maybe("SELECT performance_id FROM fingerprints WHERE id = ?", [id])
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
        source: &TakeRecord,
    ) -> Result<()> {
        let print = source.print;
        let (whole, opening) = (print.whole(), print.opening());
        self.run(
            "REPLACE INTO fingerprints (id, performance_id, import_id, part, file_name, transpose,
                                        whole_hash, whole_ms, opening_hash, opening_ms, presses,
                                        left_out)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                replacing,
                performance,
                source.import,
                source.part,
                source.file_name,
                source.transpose,
                whole.hash,
                whole.last_ms,
                opening.map(|opening| opening.hash),
                opening.map(|opening| opening.last_ms),
                print.to_bytes(),
                source.left_out,
            ],
        )
    }

    /// Notes that a take is now part of a later reading of its file. An erased one stays nameless.
    pub fn move_take(&self, id: FingerprintId, source: &TakeRecord) -> Result<()> {
        let sql = "UPDATE fingerprints SET import_id = ?, part = ?,
                       file_name = iif(hashed_presses IS NULL, ?, ?) WHERE id = ?";
        let (name, hidden) = (source.file_name, identity::of_path(source.file_name));
        self.run(sql, params![source.import, source.part, name, hidden, id])
    }

    pub fn forget_take(&self, id: FingerprintId) -> Result<()> {
        self.run("DELETE FROM fingerprints WHERE id = ?", [id])
    }
}
