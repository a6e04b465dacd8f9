//! The row of each performance: when it was, what it came from and which song it is.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{
    ImportId, Logged, Micros, Moment, Origin, PerformanceId, PerformanceState, PianoAndPlayer,
    PianoId, Played, SessionId, Slot, SongChoice, StoredEntry,
};
use crate::store::values::moment;
use crate::store::{Reader, Writer};

const SELECT: &str = "
    SELECT p.started_us, offset_s, has_time, dated_by, length_us, p.id, session_id, s.piano_id,
           s.player_id, song_id, import_id, format, part, first_note, song_is_given, rendition_id,
           times, sound_sha256 IS NOT NULL
    FROM performances p JOIN sessions s ON s.id = session_id LEFT JOIN imports i ON i.id = import_id";

fn entry(row: &Row) -> Result<StoredEntry> {
    let song = row.get(9)?;
    let played = match row.get(10)? {
        Some(import) => {
            let (part, first_note) = (row.get(12)?, row.get(13)?);
            let choice = match row.get(14)? {
                true => Option::map_or(song, SongChoice::NoSong, SongChoice::Given),
                false => SongChoice::Recognise,
            };
            Played::Recorded(
                Origin { import, format: row.get(11)?, part, first_note, is_heard: row.get(17)? },
                choice,
            )
        }
        None => Played::Logged(Logged { song, rendition: row.get(15)?, times: row.get(16)? }),
    };
    Ok(StoredEntry {
        slot: Slot { start: moment(row, 0)?, dated_by: row.get(3)?, length: row.get(4)? },
        id: row.get(5)?,
        session: row.get(6)?,
        who: PianoAndPlayer { piano: row.get(7)?, player: row.get(8)? },
        played,
    })
}

/// What lists say of a performance, beyond its entry.
pub struct Caption {
    pub source: Option<String>,
    pub transcriber: Option<String>,
    pub song: Option<String>,
    /// Of one play-through of a logged song.
    pub score_length: Option<Micros>,
}

impl Reader<'_> {
    pub fn entry(&self, id: PerformanceId) -> Result<StoredEntry> {
        self.first(&format!("{SELECT} WHERE p.id = ?"), [id], entry)?.ok_or_else(|| {
            Error::not_found(format!("there is no performance {id}"))
                .with_hint("`pianolog performance list` shows them")
        })
    }

    /// In order of start.
    pub fn entries_of_session(&self, session: SessionId) -> Result<Vec<StoredEntry>> {
        self.all(
            &format!("{SELECT} WHERE session_id = ? ORDER BY p.started_us, p.id"),
            [session],
            entry,
        )
    }

    pub fn performance_state(&self, id: PerformanceId) -> Result<PerformanceState> {
        let StoredEntry { who, slot, played, .. } = self.entry(id)?;
        let sql = "SELECT note, former_song, is_repeat FROM performances WHERE id = ?";
        let (note, former_song, is_repeat) = self.row(sql, [id])?.unwrap_or_default();
        Ok(PerformanceState { who, slot, played, note, former_song, is_repeat })
    }

    /// `None` if the performance has been removed.
    pub fn session_of(&self, id: PerformanceId) -> Result<Option<SessionId>> {
        self.maybe("SELECT session_id FROM performances WHERE id = ?", [id])
    }

    /// `None` unless it is a recording.
    pub fn import_of(&self, id: PerformanceId) -> Result<Option<ImportId>> {
        self.maybe("SELECT import_id FROM performances WHERE id = ?", [id])
    }

    /// How many performances a clock has dated before it can have been right, or after `today`.
    pub fn count_misdated(&self, piano: Option<PianoId>, today: NaiveDate) -> Result<usize> {
        self.value(
            "SELECT count(*) FROM performances JOIN sessions s ON s.id = session_id
             WHERE (day < ?1 OR day > date(?2, '+2 days')) AND dated_by = 'clock'
               AND +piano_id = coalesce(?3, piano_id)",
            params![Moment::FIRST_CLOCK_DAY, today, piano],
        )
    }

    pub fn caption(&self, id: PerformanceId) -> Result<Caption> {
        let caption = self.first(
            "SELECT (SELECT path FROM imports WHERE id = import_id),
                    coalesce((SELECT title FROM songs WHERE id = song_id), former_song),
                    (SELECT scores.length_us FROM renditions JOIN scores ON scores.id = score_id
                     WHERE renditions.id = rendition_id),
                    (SELECT transcriber FROM imports WHERE id = import_id)
             FROM performances WHERE id = ?",
            [id],
            |row| {
                let (source, song, score_length, transcriber) = row.try_into()?;
                Ok(Caption { source, transcriber, song, score_length })
            },
        )?;
        caption.ok_or_else(|| Error::damaged("a performance is missing"))
    }

    pub fn count_recordings(&self) -> Result<usize> {
        self.value("SELECT count(*) FROM performances WHERE import_id IS NOT NULL", [])
    }

    pub fn count_analysed_before(&self, analysis: i64) -> Result<usize> {
        self.value("SELECT count(*) FROM performances WHERE analysis_version < ?", [analysis])
    }

    pub(in crate::store) fn day_of(&self, moment: Moment) -> Result<NaiveDate> {
        Ok(moment.day(self.value("SELECT day_ends_at FROM settings", [])?))
    }
}

impl Writer<'_> {
    /// Adds the row and finds its session; the caller goes on to give it notes and totals. Several
    /// performances with no time are one session if the later ones name it as `undated`.
    pub fn add_performance(
        &mut self,
        state: &PerformanceState,
        undated: Option<SessionId>,
    ) -> Result<PerformanceId> {
        let Slot { start, dated_by, length } = state.slot;
        let session = self.session_for(state.who, &state.slot, undated)?;
        let id = PerformanceId(self.insert(
            "INSERT INTO performances (session_id, started_us, offset_s, day, dated_by, length_us, times)
             VALUES (?, ?, ?, ?, ?, ?, 0)",
            params![session, start.utc(), start.offset_s(), self.day_of(start)?, dated_by, length],
        )?);
        self.set_content(id, state).map(|()| id)
    }

    /// Stores all of a state but its piano, its player and its time.
    pub fn set_content(&mut self, id: PerformanceId, state: &PerformanceState) -> Result<()> {
        let sql = "UPDATE performances SET note = ?, former_song = ?, is_repeat = ? WHERE id = ?";
        self.run(sql, params![state.note, state.former_song, state.is_repeat, id])?;
        match state.played {
            // A recognised song is the analysis's to set.
            Played::Recorded(origin, choice) => self.run(
                "UPDATE performances SET times = NULL, import_id = ?1, part = ?2, first_note = ?3,
                     song_is_given = ?4, song_id = iif(?4, ?5, song_id) WHERE id = ?6",
                params![
                    origin.import,
                    origin.part,
                    origin.first_note,
                    choice != SongChoice::Recognise,
                    if let SongChoice::Given(song) = choice { Some(song) } else { None },
                    id,
                ],
            ),
            Played::Logged(Logged { song, rendition, times }) => self.run(
                "UPDATE performances SET song_id = ?, rendition_id = ?, times = ? WHERE id = ?",
                params![song, rendition, times, id],
            ),
        }
    }

    /// Points a recording at another file that holds the same notes, and no others before them.
    pub fn set_origin(&self, id: PerformanceId, import: ImportId, part: usize) -> Result<()> {
        let sql = "UPDATE performances SET import_id = ?, part = ?, first_note = 0 WHERE id = ?";
        self.run(sql, params![import, part, id])
    }

    /// Removes performances, with their notes and their part of every total.
    pub fn remove_performances(&mut self, entries: &[StoredEntry]) -> Result<()> {
        for entry in entries {
            self.touch(entry.id)?;
            if let Played::Recorded(..) = entry.played {
                self.remove_quantisation(entry.id)?;
                self.save_rows("notes", entry.id)?;
            }
            self.run("DELETE FROM performances WHERE id = ?", [entry.id])?;
        }
        let sessions: BTreeSet<_> = entries.iter().map(|entry| entry.session).collect();
        sessions.into_iter().try_for_each(|session| self.regroup(session))
    }

    /// Files a performance under the day that the present settings give it.
    pub fn refile(&mut self, id: PerformanceId) -> Result<()> {
        let sql = "UPDATE performances SET day = ?1 WHERE id = ?2 AND day <> ?1";
        self.run(sql, params![self.day_of(self.entry(id)?.slot.start)?, id])?;
        self.touch(id)
    }

    /// Notes that the totals of the performance's session and day must be worked out again.
    pub(in crate::store) fn touch(&mut self, id: PerformanceId) -> Result<()> {
        let filed = self.row(
            "SELECT session_id, day, piano_id, player_id, p.started_us, p.started_us + length_us
             FROM performances p JOIN sessions s ON s.id = session_id WHERE p.id = ?",
            [id],
        )?;
        if let Some((session, day, piano, player, start, end)) = filed {
            self.unsettled.spans.insert((player, start, end));
            self.unsettled.sessions.insert(session);
            self.unsettled.days.insert((day, PianoAndPlayer { piano, player }));
        }
        Ok(())
    }
}
