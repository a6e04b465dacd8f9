//! The three text formats: fingered text, solfège and event text.

mod events;
mod fingered;
mod lines;
mod sniff;
mod solfege;
#[cfg(test)]
mod tests;

use self::lines::{Line, Word};
use super::{Content, FormatError, Reading, counted, decode, limits};
use crate::error::Message;
use crate::model::{Format, Keyboard, Take, TextEvent};

pub use events::write_events;
pub use fingered::write_travel;
pub(super) use sniff::{first_stray_line, sniff};
pub use solfege::write_presses;

/// The songs of fingered text, empty ones too. Every note has its hand, finger and strike.
pub fn read_fingered(bytes: &[u8]) -> Result<Vec<Take>, FormatError> {
    read_only(Format::Fingered, bytes, fingered::parse)
}

/// The songs of solfège text. `calc presses` prints by position, so only the 88 keys are allowed.
pub fn read_solfege(bytes: &[u8]) -> Result<Vec<Take>, FormatError> {
    read_only(Format::Solfege, bytes, |text| solfege::parse(text, Some(Keyboard::FULL)))
}

/// The performances of event text as written, empty ones too.
pub fn read_events(bytes: &[u8]) -> Result<Vec<Vec<TextEvent>>, FormatError> {
    read_only(Format::Events, bytes, events::parse)
}

/// Reads input that must be in one format. If it looks like another, the error says which.
fn read_only<T>(
    expected: Format,
    bytes: &[u8],
    parser: fn(&str) -> Result<Parsed<T>, FormatError>,
) -> Result<Vec<T>, FormatError> {
    parse(bytes, parser).map(|parsed| parsed.songs).map_err(|error| {
        let (other, command) = match super::sniff(bytes).filter(|&found| found != expected) {
            None => return error,
            Some(Format::Fingered) => ("fingered text", "calc travel"),
            Some(Format::Solfege) => ("solfège", "calc presses"),
            Some(Format::Events) => ("event text", "calc quantise"),
            Some(Format::Midi) => ("MIDI", "import"),
            Some(Format::Diary) => ("a diary", "import"),
            Some(Format::MusicXml) => ("a score", "song add"),
        };
        let text = format!("{}; this looks like {other}", error.cause);
        FormatError { cause: Message::hinted(text, format!("that is for `{command}`")), ..error }
    })
}

pub(super) fn fingered_takes(bytes: &[u8]) -> Result<Reading, FormatError> {
    Ok(reading(Format::Fingered, parse(bytes, fingered::parse)?))
}

pub(super) fn solfege_takes(bytes: &[u8]) -> Result<Reading, FormatError> {
    Ok(reading(Format::Solfege, parse(bytes, |text| solfege::parse(text, None))?))
}

pub(super) fn event_takes(bytes: &[u8], bpm: Option<f64>) -> Result<Reading, FormatError> {
    let Parsed { songs, unread_line } = parse(bytes, events::parse)?;
    Ok(reading(Format::Events, Parsed { songs: events::takes(songs, bpm)?, unread_line }))
}

/// Keeps the songs that have notes, and warns of any text after the end mark.
fn reading(format: Format, Parsed { mut songs, unread_line }: Parsed<Take>) -> Reading {
    songs.retain(|song| !song.notes.is_empty());
    let warnings = Vec::from_iter(unread_line.map(|line| {
        format!(
            "line {line}: this and what follows come after the mark that ends the input, and were \
             not read; take that mark out to have them counted"
        )
        .into()
    }));
    Reading { warnings, ..Reading::new(format, Content::Takes(songs)) }
}

fn parse<T>(
    bytes: &[u8],
    parser: fn(&str) -> Result<Parsed<T>, FormatError>,
) -> Result<Parsed<T>, FormatError> {
    limits::check_file_size(bytes.len() as u64)?;
    parser(&decode::text(bytes))
}

struct Parsed<T> {
    songs: Vec<T>,
    /// The first line with anything on it after the mark that ends the input.
    unread_line: Option<usize>,
}

impl<T> Parsed<T> {
    fn new<'a>(songs: Vec<T>, mut rest: impl Iterator<Item = Line<'a>>) -> Self {
        Self { songs, unread_line: rest.next().map(|line| line.number) }
    }
}

/// Reads the count that opens a song, and subtracts it from the `allowance` left for the file.
fn stated_count(word: Word<'_>, things: &str, allowance: &mut usize) -> Result<usize, FormatError> {
    let count = word.integer().and_then(|count| usize::try_from(count).ok()).ok_or_else(|| {
        word.is_not(&format!("a number of {things}; put that first (a remark starts with #)"))
    })?;
    *allowance = allowance.checked_sub(count).ok_or_else(|| {
        let cause = format!(
            "{count} {things} take the file past the limit of {} notes; correct the count, or \
             split the file",
            limits::MAX_NOTES
        );
        FormatError::at_line(word.line, cause)
    })?;
    Ok(count)
}

fn miscount(line: usize, stated: usize, found: usize, thing: &str) -> FormatError {
    let found = counted(found, thing);
    let cause =
        format!("the count is {stated} but it is followed by {found}; correct one or the other");
    FormatError::at_line(line, cause)
}
