//! The rows that diaries have given, by which an edited diary is compared with its earlier self.

use rusqlite::{Params, params};

use crate::error::{Error, Result};
use crate::model::{DiaryId, DiaryRowId, Micros, PerformanceId, PianoAndPlayer, Sha256};
use crate::store::values::Index;
use crate::store::{Reader, Writer};

/// What the log keeps of a row, apart from its performance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowRecord {
    pub identity: Sha256,
    /// Only a hash, so that removing a session removes its note from the log.
    pub note: Option<Sha256>,
    /// The folded name of the piano, if the row names one.
    pub piano_name: Option<String>,
    /// 0 once the file no longer has the row.
    pub line: usize,
    /// Its start as written, which orders rows in any time zone.
    pub wall_clock: Micros,
}

#[derive(Clone, Debug)]
pub struct KnownRow {
    pub id: DiaryRowId,
    /// `None` once it has been removed, or if it was counted in some other way.
    pub performance: Option<PerformanceId>,
    /// The piano and player that it was imported under.
    pub who: PianoAndPlayer,
    pub record: RowRecord,
}

impl Reader<'_> {
    pub fn diaries_with_row(&self, identity: Sha256) -> Result<Vec<DiaryId>> {
        self.column("SELECT DISTINCT diary_id FROM diary_rows WHERE identity = ?", [identity])
    }

    /// Where its file last lay, which a stream does not say, and the options that picked its rows.
    pub fn diary(&self, id: DiaryId) -> Result<(Option<String>, String)> {
        let found =
            self.first("SELECT location, selection FROM diaries WHERE id = ?", [id], |row| {
                Ok(row.try_into()?)
            })?;
        found.ok_or_else(|| Error::damaged("a diary is missing"))
    }

    pub fn diary_rows(&self, diary: DiaryId) -> Result<Vec<KnownRow>> {
        self.rows_where("diary_id = ?", [diary])
    }

    /// The rows of any diary that say this.
    pub fn rows_saying(&self, identity: Sha256) -> Result<Vec<KnownRow>> {
        self.rows_where("identity = ?", [identity])
    }

    pub fn row_of(&self, performance: PerformanceId) -> Result<Option<KnownRow>> {
        Ok(self.rows_where("performance_id = ?", [performance])?.pop())
    }

    fn rows_where(&self, condition: &str, params: impl Params) -> Result<Vec<KnownRow>> {
        let sql = format!("SELECT id, performance_id, piano_id, player_id, identity, note_sha256, piano_name, line,
                          wall_clock_us FROM diary_rows WHERE {condition} ORDER BY id");
        self.all(&sql, params, |row| {
            let (
                id,
                performance,
                piano,
                player,
                identity,
                note,
                piano_name,
                Index(line),
                wall_clock,
            ) = row.try_into()?;
            let record = RowRecord { identity, note, piano_name, line, wall_clock };
            Ok(KnownRow { id, performance, who: PianoAndPlayer { piano, player }, record })
        })
    }

    /// It rises whenever a row is added.
    pub fn latest_diary_row(&self) -> Result<Option<i64>> {
        self.value("SELECT max(id) FROM diary_rows", [])
    }
}

impl Writer<'_> {
    /// Starts a diary if none is given, and notes where its file lies.
    pub fn keep_diary(
        &self,
        id: Option<DiaryId>,
        location: Option<&str>,
        selection: &str,
    ) -> Result<DiaryId> {
        let sql = "INSERT INTO diaries (id, location, selection) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET location = coalesce(?2, location), selection = ?3
                   RETURNING id";
        self.value(sql, params![id, location, selection])
    }

    /// Adds a row, or with `replacing` brings one up to date.
    pub fn remember_row(
        &self,
        replacing: Option<DiaryRowId>,
        diary: DiaryId,
        performance: Option<PerformanceId>,
        who: PianoAndPlayer,
        record: &RowRecord,
    ) -> Result<()> {
        let RowRecord { identity, note, piano_name, line, wall_clock } = record;
        self.run(
            "REPLACE INTO diary_rows (id, diary_id, performance_id, piano_id, player_id, identity,
                                      note_sha256, piano_name, line, wall_clock_us)
             VALUES (?, ?, (SELECT id FROM performances WHERE id = ?), ?, ?, ?, ?, ?, ?, ?)",
            params![
                replacing,
                diary,
                performance,
                who.piano,
                who.player,
                identity,
                note,
                piano_name,
                Index(*line),
                wall_clock
            ],
        )
        .map(drop)
    }

    pub fn forget_row(&self, id: DiaryRowId) -> Result<()> {
        self.run("DELETE FROM diary_rows WHERE id = ?", [id]).map(drop)
    }
}
