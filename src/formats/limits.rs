//! How large an input may be. Every limit lies far above real use; it is there so that a damaged
//! file is refused instead of filling memory or the log.

use super::FormatError;
use crate::model::Micros;

pub const MAX_FILE_BYTES: usize = 128 << 20;
/// How much of a file decides its format.
pub const SNIFF_BYTES: usize = 64 << 10;
pub(super) const MAX_NOTES: usize = 5_000_000;
/// Releases, pedal messages and changes of sound in a MIDI file.
const MAX_CONTROLS: usize = 10_000_000;
const MAX_TEMPO_CHANGES: usize = 1_000_000;
const MAX_TRACKS: usize = 1_000_000;
/// The notes of all the songs in a file, with repeats played out.
pub(super) const MAX_SONG_NOTES: usize = 500_000;
const MAX_PERFORMANCES: usize = 1_000_000;
pub(super) const MAX_DIARY_ROWS: usize = 500_000;
/// The cells of an `.ods` workbook, with the empty ones above and to the left of filled ones.
pub(super) const MAX_ODS_CELLS: usize = 5_000_000;
/// The longest practice that one row of a diary may give.
pub(super) const MAX_DIARY_ENTRY: Micros = Micros::from_secs(DAY_S);
const DAY_S: i64 = 24 * 60 * 60;
const MAX_PERFORMANCE_DAYS: i64 = 30;
const MAX_CLOCK_YEARS: i64 = 10;
/// The latest time on a file's own clock.
pub(super) const MAX_CLOCK: Micros = Micros::from_secs(MAX_CLOCK_YEARS * 365 * DAY_S);

/// Refuses a file that is too large. A caller can check this before reading the file.
pub fn check_file_size(bytes: u64) -> Result<(), FormatError> {
    if bytes > MAX_FILE_BYTES as u64 {
        return Err(FormatError::new(format!(
            "the file is larger than the limit of {} MiB; split it into smaller files",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(())
}

pub(super) fn check_notes(notes: usize) -> Result<(), String> {
    check_count(notes, MAX_NOTES, "notes")
}

pub(super) fn check_performances(performances: usize) -> Result<(), FormatError> {
    check_count(performances, MAX_PERFORMANCES, "performances").map_err(FormatError::new)
}

pub(super) fn check_song_notes(notes: usize) -> Result<(), FormatError> {
    check_count(notes, MAX_SONG_NOTES, "notes for songs").map_err(FormatError::new)
}

/// How much a MIDI file, or one of its tracks, holds of all that takes memory.
#[derive(Clone, Copy, Default)]
pub(super) struct MidiCounts {
    pub tracks: usize,
    pub notes: usize,
    pub controls: usize,
    pub tempos: usize,
}

impl MidiCounts {
    pub fn add(&mut self, other: Self) {
        self.tracks += other.tracks;
        self.notes += other.notes;
        self.controls += other.controls;
        self.tempos += other.tempos;
    }

    #[inline]
    pub fn check(self) -> Result<(), String> {
        check_notes(self.notes)?;
        check_count(self.controls, MAX_CONTROLS, "releases, pedal messages and changes of sound")?;
        check_count(self.tempos, MAX_TEMPO_CHANGES, "changes of tempo and metre")?;
        check_count(self.tracks, MAX_TRACKS, "tracks")
    }
}

#[inline]
fn check_count(count: usize, limit: usize, things: &str) -> Result<(), String> {
    #[cold]
    fn refusal(limit: usize, things: &str) -> String {
        format!("the file has more than the limit of {limit} {things}; split it into smaller files")
    }
    if count > limit { Err(refusal(limit, things)) } else { Ok(()) }
}

/// Refuses a performance that is too long or ends too late. The times are on its file's clock.
pub(super) fn check_span(start: Micros, end: Micros) -> Result<(), String> {
    let limit = if end.0.saturating_sub(start.0) > Micros::from_secs(MAX_PERFORMANCE_DAYS * DAY_S).0
    {
        format!("a performance lasts longer than the limit of {MAX_PERFORMANCE_DAYS} days")
    } else if end > MAX_CLOCK {
        format!("a note lies more than {MAX_CLOCK_YEARS} years after the start of the file")
    } else {
        return Ok(());
    };
    Err(format!("{limit}; check the times and the tempo"))
}
