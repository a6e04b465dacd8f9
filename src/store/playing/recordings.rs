//! The notes of recorded performances, with their passages.

use rusqlite::params;

use crate::error::Result;
use crate::model::{
    Counts, FingerSource, Fingering, Key, PerformanceId, PlayedNote, PlayedPassage, Recording,
    Velocity,
};
use crate::store::values::{integer, optional};
use crate::store::{Reader, Writer};

const NOTES: &str =
    "notes (performance_id, seq, onset_us, length_us, key, velocity, bounces, finger,
                            finger_written, strike, bar, in_score)";

impl Reader<'_> {
    pub fn notes(&self, id: PerformanceId) -> Result<Vec<PlayedNote>> {
        self.all(
            "SELECT onset_us, length_us, key, velocity, bounces, finger, finger_written, strike, bar,
                    in_score FROM notes WHERE performance_id = ? ORDER BY seq",
            [id],
            |row| {
                let (onset, length, key, velocity, bounces, finger, written, strike, bar, in_score) = row.try_into()?;
                let fingering = Fingering { finger, source: FingerSource::of(written), strike };
                Ok(PlayedNote { onset, release: onset + length, key, velocity, bounces, fingering, bar, in_score })
            },
        )
    }

    pub fn recording(&self, id: PerformanceId) -> Result<Recording> {
        let notes = self.notes(id)?;
        let passages = self.all(
            "SELECT first_note, end_note, song_id, score_id, pedal_presses, semitones FROM passages
             WHERE performance_id = ? ORDER BY first_note",
            [id],
            |row| {
                let (first, end, song, score, pedal_presses, semitones) = row.try_into()?;
                let notes = notes.len().min(first)..notes.len().min(end);
                Ok(PlayedPassage { song, score, notes, pedal_presses, semitones })
            },
        )?;
        Ok(Recording {
            notes,
            passages,
            pedal_presses: self.pedal_presses(id)?,
            bars: self.song_bars(id)?,
            scales: self.scales(id)?,
        })
    }

    pub fn note_count(&self, id: PerformanceId) -> Result<usize> {
        let sql = "SELECT coalesce(max(seq) + 1, 0) FROM notes WHERE performance_id = ?";
        self.value(sql, [id])
    }

    /// The key and the fingering of each note.
    pub fn fingered_keys(&self, id: PerformanceId) -> Result<Vec<(Key, Fingering)>> {
        let sql = "SELECT key, finger, finger_written, strike FROM notes WHERE performance_id = ? ORDER BY seq";
        self.all(sql, [id], |row| {
            let (key, finger, written, strike) = row.try_into()?;
            Ok((key, Fingering { finger, source: FingerSource::of(written), strike }))
        })
    }

    pub fn pedal_presses(&self, id: PerformanceId) -> Result<Counts> {
        self.value("SELECT coalesce(pedal_presses, '[]') FROM performances WHERE id = ?", [id])
    }

    pub fn analysis_version(&self, id: PerformanceId) -> Result<Option<i64>> {
        self.value("SELECT analysis_version FROM performances WHERE id = ?", [id])
    }
}

impl Writer<'_> {
    /// Gives a performance these notes in place of those that it has.
    pub fn replace_notes(&mut self, id: PerformanceId, notes: &[PlayedNote]) -> Result<()> {
        self.save_rows("notes", id)?;
        self.run("DELETE FROM notes WHERE performance_id = ?", [id])?;
        self.add_notes(id, notes)
    }

    pub fn add_notes(&mut self, id: PerformanceId, notes: &[PlayedNote]) -> Result<()> {
        self.insert_numbered(NOTES, id.0, notes, |note| {
            [
                integer(note.onset.0),
                integer((note.release - note.onset).0),
                integer(note.key.number()),
                optional(note.velocity.map(Velocity::value)),
                integer(note.bounces),
                integer(note.fingering.finger.number()),
                integer(note.fingering.source == FingerSource::Written),
                integer(note.fingering.strike),
                optional(note.bar),
                optional(note.in_score),
            ]
        })
    }

    /// Stores all that was found in a performance's notes.
    pub fn set_findings(
        &mut self,
        id: PerformanceId,
        recording: &Recording,
        analysis: i64,
    ) -> Result<()> {
        for table in ["passages", "bar_tallies"] {
            self.run(&format!("DELETE FROM {table} WHERE performance_id = ?"), [id])?;
        }
        for PlayedPassage { song, score, notes, pedal_presses, semitones } in &recording.passages {
            self.run(
                "INSERT INTO passages (performance_id, first_note, end_note, song_id, score_id, pedal_presses,
                                       semitones)
                 VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![id, notes.start, notes.end, song, score, pedal_presses, semitones],
            )?;
        }
        self.set_scales(id, &recording.scales)?;
        self.add_song_bars(id, &recording.bars)?;
        self.run(
            "UPDATE performances SET song_id = ?, pedal_presses = ? WHERE id = ?",
            params![recording.main_song().map(|(song, _)| song), recording.pedal_presses, id],
        )?;
        self.set_analysis_version(id, analysis)
    }

    pub fn set_analysis_version(&self, id: PerformanceId, analysis: i64) -> Result<()> {
        let sql = "UPDATE performances SET analysis_version = ?1
                   WHERE id = ?2 AND analysis_version IS NOT ?1";
        self.run(sql, params![analysis, id])
    }
}
