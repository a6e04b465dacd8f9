//! Reads and writes files, with a module for each format. Nothing here knows of the database.
//!
//! [`sniff`] tells a file's format from its content, and [`read`] turns the file into a
//! [`Reading`], whose [`Content`] is playing, a score or the rows of a diary.

mod calendar;
mod decode;
mod diary;
mod error;
mod file_name;
mod foreign;
#[cfg(any(test, feature = "internals"))]
pub mod invariants;
mod limits;
mod midi;
pub mod midi_writer;
pub mod musicxml;
mod one_take;
#[cfg(test)]
mod tests;
mod text;

use crate::error::Message;
use crate::model::{Diary, Format, Key, ReadOptions, Score, Take, When};

pub use diary::length_with_units;
pub use error::FormatError;
pub use file_name::date_in_name;
pub use foreign::{has_database_header, musescore_extension};
pub use limits::{MAX_FILE_BYTES, SNIFF_BYTES, check_file_size};
pub use one_take::write_take;
pub use text::{
    read_events, read_fingered, read_solfege, write_events, write_presses, write_travel,
};

/// What was read from one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub format: Format,
    pub content: Content,
    pub title: Option<String>,
    pub composer: Option<String>,
    /// When the first press was played, if the recorder wrote its clock into the file.
    pub start: Option<When>,
    /// Why the content may not be what the pianist played, and which option would settle that.
    pub doubt: Option<Message>,
    /// Warnings of what was left out or may have been lost. The caller adds the file's name.
    pub warnings: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Every take has at least one note. A valid file in which nothing was played has no takes.
    Takes(Vec<Take>),
    Score(Score),
    Diary(Diary),
}

impl Reading {
    fn new(format: Format, content: Content) -> Self {
        Self {
            format,
            content,
            title: None,
            composer: None,
            start: None,
            doubt: None,
            warnings: Vec::new(),
        }
    }
}

/// Tells a file's format from its content. The first `SNIFF_BYTES` are enough.
///
/// A damaged or mistyped file is recognised too, so that `read` can say what is wrong with it.
/// So is the start of any workbook, since only the whole file shows whether it holds a diary.
pub fn sniff(bytes: &[u8]) -> Option<Format> {
    sniff_with(bytes, &ReadOptions::default())
}

/// Like [`sniff`], but a table that has the columns or the sheet that the options name is a diary.
pub fn sniff_with(bytes: &[u8], options: &ReadOptions) -> Option<Format> {
    if midi::sniff(bytes) {
        return Some(Format::Midi);
    }
    if musicxml::sniff(bytes) {
        return Some(Format::MusicXml);
    }
    if diary::sniff_workbook(bytes, options) {
        return Some(Format::Diary);
    }
    if foreign::kind(bytes).is_some() {
        return None;
    }
    if midi::is_wrapped(bytes) {
        return Some(Format::Midi);
    }
    let text = decode::text(start(bytes));
    if diary::is_other_export(&text) {
        return None;
    }
    if diary::sniff(&text, options) { Some(Format::Diary) } else { text::sniff(&text) }
}

/// The lines that decide a text's format. Half a character would mislead the decoder.
fn start(bytes: &[u8]) -> &[u8] {
    let Some(head) = bytes.get(..SNIFF_BYTES) else { return bytes };
    &head[..head.iter().rposition(u8::is_ascii_whitespace).unwrap_or(SNIFF_BYTES)]
}

/// Reads a file in whichever format it is in. Of an opus, this gives only the first score.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Reading, FormatError> {
    Ok(read_as(format_of(bytes, options)?, bytes, options, Purpose::Playing)?.swap_remove(0))
}

/// Reads a file for the repertoire, giving a reading for each score of an opus and otherwise one.
/// Of a band's MIDI file this takes only the piano's part.
pub fn read_songs(bytes: &[u8], options: &ReadOptions) -> Result<Vec<Reading>, FormatError> {
    let readings = read_as(format_of(bytes, options)?, bytes, options, Purpose::Song)?;
    if let [Reading { content: Content::Takes(takes), .. }] = &readings[..] {
        limits::check_song_notes(takes.iter().map(|take| take.notes.len()).sum())?;
    }
    Ok(readings)
}

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Playing,
    Song,
}

fn format_of(bytes: &[u8], options: &ReadOptions) -> Result<Format, FormatError> {
    check_file_size(bytes.len() as u64)?;
    if diary::is_workbook(bytes) {
        return Ok(Format::Diary);
    }
    sniff_with(bytes, options).ok_or_else(|| unknown(bytes, options))
}

/// Gives at least one reading.
fn read_as(
    format: Format,
    bytes: &[u8],
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<Vec<Reading>, FormatError> {
    let of_score = |musicxml::ScoreFile { score, title, composer, warnings }| Reading {
        format,
        content: Content::Score(score),
        title,
        composer,
        start: None,
        doubt: None,
        warnings: warnings.into_iter().map(Message::from).collect(),
    };
    let mut readings = match format {
        Format::Midi => vec![midi::read(bytes, options, purpose)?],
        Format::MusicXml => {
            musicxml::read_all(bytes, options.repeats)?.into_iter().map(of_score).collect()
        }
        Format::Diary => vec![diary::read(bytes, options)?],
        Format::Fingered => vec![text::fingered_takes(bytes)?],
        Format::Solfege => vec![text::solfege_takes(bytes)?],
        Format::Events => vec![text::event_takes(bytes, options.bpm)?],
    };
    if options.transpose != 0 {
        readings.iter_mut().for_each(|reading| transpose(&mut reading.content, options.transpose));
    }
    Ok(readings)
}

fn unknown(bytes: &[u8], options: &ReadOptions) -> FormatError {
    const KNOWN: &str = "pianolog reads MIDI, MusicXML, fingered text, solfège, event text, and \
                         diaries (CSV, .xlsx or .ods) with a header such as date,minutes,song,note";
    if bytes.starts_with(foreign::SQLITE) {
        return FormatError::new(Message::hinted(
            "this is a database",
            "if it  is another pianolog log, bring it in with `pianolog merge`",
        ));
    }
    if let Some(kind) = foreign::kind(bytes) {
        return FormatError::new(format!("this is {kind}; {KNOWN}"));
    }
    let text = decode::text(start(bytes));
    if diary::is_other_export(&text) || diary::resembles(&text, options) {
        return match diary::read(bytes, options).map(|reading| reading.content) {
            Err(fault) => fault,
            Ok(Content::Diary(diary)) if diary.rows.is_empty() => {
                FormatError::new("the table has no entries; check the dates that were exported")
            }
            Ok(_) => FormatError::new(Message::hinted(
                "the table may not be about practice",
                "if it is, name the column that says how long you played with --column duration=COLUMN",
            )),
        };
    }
    match text::first_stray_line(&text) {
        _ if bytes.trim_ascii().is_empty() => {
            FormatError::new(format!("the file is empty; {KNOWN}"))
        }
        Some(line) if !text.contains('\0') => line.is_not(&format!("in a known format; {KNOWN}")),
        _ => FormatError::new(format!(
            "the content is not in a known format, or is text that must be saved as UTF-8; {KNOWN}"
        )),
    }
}

/// Shifts every key. One that would leave MIDI's range stops at its end, which is off every piano.
fn transpose(content: &mut Content, semitones: i8) {
    let shift = |key: &mut Key| {
        let number = key.number().saturating_add_signed(semitones).min(Key::COUNT as u8 - 1);
        *key = Key::new(number).unwrap_or(*key);
    };
    match content {
        Content::Takes(takes) => {
            for take in takes {
                take.notes.iter_mut().for_each(|note| shift(&mut note.key));
                take.events.iter_mut().for_each(|event| shift(&mut event.key));
            }
        }
        Content::Score(score) => score.notes.iter_mut().for_each(|at| shift(&mut at.note.key)),
        Content::Diary(_) => {}
    }
}

/// Two lower-case hexadecimal digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A count with its noun, such as `1 note` or `2 notes`.
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Lists the first few items for a message, and says how many more there are.
fn some_of(mut items: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
