//! The invariants that every reader keeps for any input. The mutation tests and the fuzz targets
//! check them.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::error::Location;
use super::limits::MAX_CLOCK;
use super::{Content, FormatError, Purpose, Reading, read_as, read_events, sniff, write_events};
use crate::model::{DiaryLength, Format, Micros, Note, Pedal, ReadOptions, Score, Take};

/// Reads the bytes as this format, whatever they look like, and panics if an invariant is broken.
pub fn check(format: Format, bytes: &[u8]) {
    sniff(bytes);
    match read_as(format, bytes, &ReadOptions::default(), Purpose::Song) {
        Ok(readings) => readings.iter().for_each(check_reading),
        Err(error) => check_error(&error, bytes),
    }
    if format == Format::Events
        && let Ok(songs) = read_events(bytes)
    {
        assert_eq!(read_events(write_events(&songs).as_bytes()), Ok(songs));
    }
}

/// Packs entries, each a name and its content, as a zip.
pub fn zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The entries of a zip, if the bytes are one. Its checksums would stop nearly every mutation
/// before it reached a reader, so the entries are mutated and packed again.
pub fn unzipped(bytes: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    (0..archive.len())
        .map(|at| {
            let (mut entry, mut content) = (archive.by_index(at).ok()?, Vec::new());
            entry.read_to_end(&mut content).ok()?;
            Some((entry.name().ok()?.into_owned(), content))
        })
        .collect()
}

fn check_error(error: &FormatError, bytes: &[u8]) {
    check_printable(&format!("{error:#}"));
    match error.location {
        Some(Location::Line(line)) => assert!((1..=bytes.len() + 1).contains(&line), "{error}"),
        Some(Location::Byte(byte)) => assert!(byte <= bytes.len(), "{error}"),
        None => {}
    }
}

fn check_printable(text: &str) {
    assert!(!text.is_empty() && !text.contains(char::is_control), "{text:?}");
}

fn check_reading(reading: &Reading) {
    let texts = reading.title.iter().chain(&reading.composer);
    texts.for_each(|text| check_printable(text));
    reading.warnings.iter().for_each(|warning| check_printable(&format!("{warning:#}")));
    match &reading.content {
        Content::Takes(takes) => takes.iter().for_each(check_take),
        Content::Score(score) => check_score(score),
        Content::Diary(diary) => {
            for row in &diary.rows {
                assert!(row.line > 0);
                if let DiaryLength::Lasting(length) = row.length {
                    assert!(length >= Micros::ZERO, "{row:?}");
                }
            }
        }
    }
}

fn check_take(take: &Take) {
    assert_eq!(take.notes.first().map(|note| note.onset), Some(Micros::ZERO));
    assert!(take.offset >= Micros::ZERO && take.offset + take.length() <= MAX_CLOCK);
    check_notes(take.notes.iter());
    assert!(take.pedalling.is_sorted_by_key(|pedal_move| pedal_move.time));
    for pedal in Pedal::ALL {
        let moves = take.pedalling.iter().filter(|pedal_move| pedal_move.pedal == pedal);
        assert!(moves.enumerate().all(|(at, pedal_move)| pedal_move.down == (at % 2 == 0)));
    }
}

fn check_score(score: &Score) {
    check_notes(score.notes.iter().map(|written| &written.note));
    assert!(score.notes.iter().all(|note| (note.bar as usize) < score.bars.len()));
    assert!(score.bars.is_sorted_by_key(|bar| bar.start));
    score.bars.iter().for_each(|bar| check_printable(&bar.label));
}

fn check_notes<'a>(notes: impl Iterator<Item = &'a Note>) {
    let mut latest = Micros::ZERO;
    for note in notes {
        assert!(latest <= note.onset && note.onset <= note.release, "{note:?}");
        assert!(note.finger.is_none_or(|finger| note.hand == Some(finger.hand())), "{note:?}");
        latest = note.onset;
    }
}
