//! The row of each performance: when it was, what it came from and which song it is.

use std::collections::BTreeSet;

use rusqlite::{Row, params};

use crate::error::{Error, Result};
use crate::model::{
    ImportId, Logged, Micros, Moment, Origin, PerformanceId, PianoAndPlayer, Played, SessionId,
    Slot, SongChoice, StoredEntry,
};
use crate::store::values::{Day, Index, moment};
use crate::store::{Reader, Thing, Writer};

const SELECT: &str = "
    SELECT p.started_us, offset_s, has_time, dated_by, length_us, p.id, session_id, s.piano_id,
           s.player_id, song_id, import_id, format, part, first_note, song_is_given, rendition_id,
           times, sound_sha256 IS NOT NULL
    FROM performances p JOIN sessions s ON s.id = session_id LEFT JOIN imports i ON i.id = import_id";

fn entry(row: &Row) -> Result<StoredEntry> {
    let song = row.get(9)?;
    let played = match row.get(10)? {
        Some(import) => {
            let (Index(part), Index(first_note)) = (row.get(12)?, row.get(13)?);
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
    pub song: Option<String>,
    /// Of one play-through of a logged song.
    pub score_length: Option<Micros>,
}

impl Reader<'_> {
    pub fn entry(&self, id: PerformanceId) -> Result<StoredEntry> {
        self.first(&format!("{SELECT} WHERE p.id = ?"), [id], entry)?.ok_or_else(|| {
            Error::not_found(format!(
                "there is no performance {id}; `pianolog performance list` shows them"
            ))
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

    /// In order of id.
    pub fn entries(&self) -> Result<Vec<StoredEntry>> {
        self.all(&format!("{SELECT} ORDER BY p.id"), [], entry)
    }

    /// Whether it was counted with `--again` although it was known.
    pub fn is_repeat(&self, id: PerformanceId) -> Result<bool> {
        self.value("SELECT is_repeat FROM performances WHERE id = ?", [id])
    }

    pub fn caption(&self, id: PerformanceId) -> Result<Caption> {
        let caption = self.first(
            "SELECT (SELECT path FROM imports WHERE id = import_id),
                    coalesce((SELECT title FROM songs WHERE id = song_id), former_song),
                    (SELECT scores.length_us FROM renditions JOIN scores ON scores.id = score_id
                     WHERE renditions.id = rendition_id)
             FROM performances WHERE id = ?",
            [id],
            |row| Ok(Caption { source: row.get(0)?, song: row.get(1)?, score_length: row.get(2)? }),
        )?;
        caption.ok_or_else(|| Error::damaged("a performance is missing"))
    }

    pub fn count_recordings(&self) -> Result<usize> {
        let Index(count) =
            self.value("SELECT count(*) FROM performances WHERE import_id IS NOT NULL", [])?;
        Ok(count)
    }

    pub fn count_analysed_before(&self, analysis: i64) -> Result<usize> {
        let Index(count) =
            self.value("SELECT count(*) FROM performances WHERE analysis_version < ?", [analysis])?;
        Ok(count)
    }

    pub(in crate::store) fn day_of(&self, moment: Moment) -> Result<Day> {
        Ok(Day(moment.day(self.value("SELECT day_ends_at FROM settings", [])?)))
    }
}

impl Writer<'_> {
    /// Adds the row and finds its session; the caller goes on to give it notes and totals. Several
    /// performances with no time are one session if the later ones name it as `undated`.
    pub fn add_performance(
        &mut self,
        who: PianoAndPlayer,
        slot: Slot,
        played: Played,
        undated: Option<SessionId>,
    ) -> Result<StoredEntry> {
        let session = self.session_for(who, &slot, undated)?;
        let id = PerformanceId(self.insert(
            "INSERT INTO performances (session_id, started_us, offset_s, day, dated_by, length_us, times)
             VALUES (?, ?, ?, ?, ?, ?, 0)",
            params![
                session,
                slot.start.utc(),
                slot.start.offset_s(),
                self.day_of(slot.start)?,
                slot.dated_by,
                slot.length,
            ],
        )?);
        self.write_played(id, played)?;
        self.revise(Thing::Performance(id));
        Ok(StoredEntry { id, session, who, slot, played })
    }

    /// Changes what a performance came from, or its song.
    pub fn set_played(&mut self, entry: &StoredEntry, played: Played) -> Result<()> {
        self.release(entry)?;
        self.write_played(entry.id, played)
    }

    /// Points a recording at another file that holds the same notes.
    pub fn set_origin(&mut self, entry: &StoredEntry, import: ImportId, part: usize) -> Result<()> {
        self.release(entry)?;
        let sql = "UPDATE performances SET import_id = ?, part = ? WHERE id = ?";
        self.run(sql, params![import, Index(part), entry.id]).map(drop)
    }

    pub fn mark_as_repeat(&self, id: PerformanceId) -> Result<()> {
        self.run("UPDATE performances SET is_repeat = 1 WHERE id = ?", [id]).map(drop)
    }

    /// Gives a logged entry the title of a song that is not in the repertoire.
    pub fn set_former_song(&self, id: PerformanceId, title: Option<&str>) -> Result<()> {
        self.run("UPDATE performances SET former_song = ? WHERE id = ?", params![title, id])
            .map(drop)
    }

    fn write_played(&self, id: PerformanceId, played: Played) -> Result<()> {
        match played {
            Played::Recorded(origin, choice) => self.run(
                "UPDATE performances SET times = NULL, import_id = ?, part = ?, first_note = ?,
                     song_is_given = ?, song_id = ? WHERE id = ?",
                params![
                    origin.import,
                    Index(origin.part),
                    Index(origin.first_note),
                    choice != SongChoice::Recognise,
                    if let SongChoice::Given(song) = choice { Some(song) } else { None },
                    id,
                ],
            ),
            Played::Logged(Logged { song, rendition, times }) => self.run(
                "UPDATE performances SET song_id = ?1, rendition_id = ?2, times = ?3,
                     former_song = iif(?1 IS NULL AND ?3 > 0, former_song, NULL) WHERE id = ?4",
                params![song, rendition, times, id],
            ),
        }
        .map(drop)
    }

    /// Removes performances, with their notes and their part of every total.
    pub fn remove_performances(&mut self, entries: &[StoredEntry]) -> Result<()> {
        for entry in entries {
            self.touch(entry.id)?;
            self.release(entry)?;
            self.revise(Thing::Performance(entry.id));
            self.run("DELETE FROM performances WHERE id = ?", [entry.id])?;
        }
        let sessions: BTreeSet<_> = entries.iter().map(|entry| entry.session).collect();
        sessions.into_iter().try_for_each(|session| self.regroup(session))
    }

    /// Files a performance under the day that the present settings give it.
    pub(in crate::store) fn refile(&mut self, id: PerformanceId) -> Result<()> {
        let sql = "UPDATE performances SET day = ?1 WHERE id = ?2 AND day <> ?1";
        self.run(sql, params![self.day_of(self.entry(id)?.slot.start)?, id])?;
        self.touch(id)
    }

    /// Notes that what the performance refers to may be needed no longer.
    fn release(&mut self, entry: &StoredEntry) -> Result<()> {
        self.unsettled.scores = true;
        if let Played::Recorded(origin, _) = entry.played {
            let sha256 = self.import(origin.import)?.sha256;
            self.unsettled.sources.insert(sha256);
        }
        Ok(())
    }

    /// Notes that the totals of the performance's session and day must be worked out again.
    pub(in crate::store) fn touch(&mut self, id: PerformanceId) -> Result<()> {
        let filed = self.first(
            "SELECT session_id, day, piano_id, player_id, p.started_us, p.started_us + length_us
             FROM performances p JOIN sessions s ON s.id = session_id WHERE p.id = ?",
            [id],
            |row| Ok(row.try_into()?),
        )?;
        if let Some((session, Day(day), piano, player, start, end)) = filed {
            self.unsettled.spans.insert((player, start, end));
            self.unsettled.sessions.insert(session);
            self.unsettled.days.insert((day, PianoAndPlayer { piano, player }));
        }
        Ok(())
    }
}
