//! The rows that diaries have given, by which an edited diary is compared with its earlier self.

use chrono::{DateTime, NaiveDate};
use rusqlite::{Params, params};

use crate::error::{Error, Result};
use crate::model::{
    DiaryId, DiaryRowId, Micros, PerformanceId, PianoAndPlayer, PianoId, PlayerId, Sha256,
};
use crate::store::values::Json;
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

impl RowRecord {
    /// Its date as written.
    pub fn day(&self) -> NaiveDate {
        DateTime::from_timestamp_micros(self.wall_clock.0).unwrap_or_default().date_naive()
    }
}

pub struct KnownDiary {
    pub id: DiaryId,
    /// The diary that it is a copy of, or else itself.
    pub original: DiaryId,
    /// Where its file last lay. A stream and the rows of other logs have no place.
    pub location: Option<String>,
    /// The options that last picked its rows.
    pub filters: Vec<(String, String)>,
    pub sheet: Option<String>,
}

#[derive(Clone, Debug)]
pub struct KnownRow {
    pub id: DiaryRowId,
    pub diary: DiaryId,
    /// `None` once it has been removed, or if it was counted in some other way.
    pub performance: Option<PerformanceId>,
    /// The piano and player that it was imported under.
    pub who: PianoAndPlayer,
    /// That player's folded name, and the length and folded title of its entry.
    pub player: Option<String>,
    pub length: Option<Micros>,
    pub song: Option<String>,
    pub record: RowRecord,
}

impl Reader<'_> {
    pub fn diaries_with_row(&self, identity: Sha256) -> Result<Vec<DiaryId>> {
        self.column("SELECT DISTINCT diary_id FROM diary_rows WHERE identity = ?", [identity])
    }

    pub fn diaries_at(&self, location: Option<&str>) -> Result<Vec<DiaryId>> {
        self.column("SELECT id FROM diaries WHERE location = ?", [location])
    }

    pub fn diary(&self, id: DiaryId) -> Result<KnownDiary> {
        self.diaries_where("id = ?", id)?.pop().ok_or_else(|| Error::damaged("a diary is missing"))
    }

    pub fn diary_and_copies(&self, original: DiaryId) -> Result<Vec<KnownDiary>> {
        self.diaries_where("coalesce(original_id, id) = ?", original)
    }

    fn diaries_where(&self, condition: &str, id: DiaryId) -> Result<Vec<KnownDiary>> {
        let sql = format!(
            "SELECT id, coalesce(original_id, id), location, selection FROM diaries WHERE {condition}"
        );
        self.all(&sql, [id], |row| {
            let (id, original, location, Json((filters, sheet))) = row.try_into()?;
            Ok(KnownDiary { id, original, location, filters, sheet })
        })
    }

    /// With a piano or a player, only the rows that were imported under them or have been moved to them.
    pub fn diary_rows(
        &self,
        diary: DiaryId,
        piano: Option<PianoId>,
        player: Option<PlayerId>,
    ) -> Result<Vec<KnownRow>> {
        let fits = |table| {
            format!(
                "coalesce(?2 = {table}.piano_id, ?2 IS NULL) AND coalesce(?3 = {table}.player_id, ?3 IS NULL)"
            )
        };
        let condition = format!("diary_id = ?1 AND ({} OR {})", fits("r"), fits("s"));
        self.rows_where(&condition, params![diary, piano, player])
    }

    /// The rows of any diary that say this.
    pub fn rows_saying(&self, identity: Sha256) -> Result<Vec<KnownRow>> {
        self.rows_where("r.identity = ?", [identity])
    }

    pub fn row_of(&self, performance: PerformanceId) -> Result<Option<KnownRow>> {
        Ok(self.rows_where("performance_id = ?", [performance])?.pop())
    }

    fn rows_where(&self, condition: &str, params: impl Params) -> Result<Vec<KnownRow>> {
        let sql = format!(
            "SELECT r.id, diary_id, performance_id, r.piano_id, r.player_id, players.folded, p.length_us,
                    songs.folded, r.identity, note_sha256, piano_name, line, wall_clock_us
             FROM diary_rows r LEFT JOIN players ON players.id = r.player_id
             LEFT JOIN performances p ON p.id = performance_id
             LEFT JOIN sessions s ON s.id = session_id LEFT JOIN songs ON songs.id = song_id
             WHERE {condition} ORDER BY r.id"
        );
        self.all(&sql, params, |row| {
            Ok(KnownRow {
                id: row.get(0)?,
                diary: row.get(1)?,
                performance: row.get(2)?,
                who: PianoAndPlayer { piano: row.get(3)?, player: row.get(4)? },
                player: row.get(5)?,
                length: row.get(6)?,
                song: row.get(7)?,
                record: RowRecord {
                    identity: row.get(8)?,
                    note: row.get(9)?,
                    piano_name: row.get(10)?,
                    line: row.get(11)?,
                    wall_clock: row.get(12)?,
                },
            })
        })
    }

    /// The typed-in entries that a merge of format 2 may have brought without their rows.
    pub fn entries_merged_without_rows(&self) -> Result<Vec<PerformanceId>> {
        self.column(
            "SELECT id FROM performances p
             WHERE id <= (SELECT last_format_2_merged FROM settings) AND times = 0
               AND NOT EXISTS (SELECT 1 FROM diary_rows WHERE performance_id = p.id)",
            [],
        )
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

    pub fn mark_as_copy(&self, id: DiaryId, original: DiaryId) -> Result<()> {
        let sql = "UPDATE diaries SET original_id = ?2 WHERE id = ?1 AND original_id IS NULL";
        self.run(sql, [id, original])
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
                *line,
                wall_clock
            ],
        )
    }

    pub fn forget_row(&self, id: DiaryRowId) -> Result<()> {
        self.run("DELETE FROM diary_rows WHERE id = ?", [id])
    }
}
