//! Recognises common kinds of file that pianolog does not read, so that a message can name them.

use std::io::Cursor;

use zip::ZipArchive;

use super::{SNIFF_BYTES, decode};

pub const SQLITE: &[u8] = b"SQLite format 3";

/// Each entry is the offset of a signature, its bytes, and what to call such a file.
const SIGNATURES: [(usize, &[u8], &str); 21] = [
    (0, b"%PDF", "a PDF (scan its music to MusicXML first, as with Audiveris)"),
    (0, b"\x0fSIBELIUS", "a Sibelius score (export it as MusicXML)"),
    (0, b"ENIGMA ", "a Finale score (export it as MusicXML)"),
    (0, b"\x89PNG", "a picture"),
    (0, b"\xff\xd8\xff", "a picture"),
    (0, b"GIF8", "a picture"),
    (8, b"WEBP", "a picture"),
    (8, b"WAVE", "audio"),
    (8, b"AIFF", "audio"),
    (0, b"fLaC", "audio"),
    (0, b"OggS", "audio"),
    (4, b"ftyp", "audio or video"),
    (0, b"PK\x03\x04", "an archive or a document"),
    (
        0,
        b"\xd0\xcf\x11\xe0",
        "an old or locked spreadsheet or document (save a spreadsheet as .xlsx or CSV)",
    ),
    (0, b"{\\rtf", "rich text (save it as plain text)"),
    (0, b"\x1f\x8b", "an archive"),
    (0, b"Rar!", "an archive"),
    (0, b"7z\xbc\xaf", "an archive"),
    (257, b"ustar", "an archive"),
    (0, SQLITE, "a database"),
    (0, b"\0\x05\x16\x07", "the companion that macOS keeps beside a file"),
];

/// Whether a file begins with SQLite's whole header, which a text about SQLite does not.
pub fn has_database_header(start: &[u8]) -> bool {
    start.strip_prefix(SQLITE).is_some_and(|rest| rest.starts_with(b"\0"))
}

/// Names the kind of file, if it is one of these. This is asked before searching for a MIDI header,
/// because an archive may contain one.
pub fn kind(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, sign| bytes.get(at..).is_some_and(|rest| rest.starts_with(sign));
    let opens_with = |tag: &[u8]| {
        let start = bytes.trim_ascii_start().get(..tag.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    if opens_with(b"<!doctype html") || opens_with(b"<html") {
        return Some("a web page (if it was a download, fetch it again)");
    }
    if has_tag(bytes, b"<opus") {
        return Some("a MusicXML opus, which only lists other files (add those, or its .mxl)");
    }
    if musescore_extension(bytes).is_some() {
        return Some("a MuseScore score (add it as a song, or export it as MusicXML)");
    }
    if has_entry(bytes, "NotationMetadata.xml") {
        return Some("a Finale score (export it as MusicXML)");
    }
    let signed = SIGNATURES.iter().find(|&&(at, sign, _)| has(at, sign));
    signed.map(|&(_, _, kind)| kind).or_else(|| notation_in_text(bytes))
}

/// The extension by which MuseScore knows a score of its own, if this is one.
pub fn musescore_extension(bytes: &[u8]) -> Option<&'static str> {
    if has_entry(bytes, ".mscx") {
        return Some("mscz");
    }
    has_tag(bytes, b"<museScore").then_some("mscx")
}

/// Whether this is a zip with an entry whose name ends so.
fn has_entry(bytes: &[u8], ending: &str) -> bool {
    let archive = bytes.starts_with(b"PK").then(|| ZipArchive::new(Cursor::new(bytes)).ok());
    let is_named = |zip: ZipArchive<_>| zip.file_names().flatten().any(|it| it.ends_with(ending));
    archive.flatten().is_some_and(is_named)
}

/// Whether this is XML with such a tag near its start.
fn has_tag(bytes: &[u8], tag: &[u8]) -> bool {
    let xml = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    xml.starts_with(b"<") && xml.windows(tag.len()).take(4096).any(|found| found == tag)
}

fn notation_in_text(bytes: &[u8]) -> Option<&'static str> {
    let text = decode::text(&bytes[..bytes.len().min(SNIFF_BYTES)]);
    let has_line = |starts: &[&str]| {
        text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
    };
    if has_tag(bytes, b"<mei") {
        Some("an MEI score (open it in MuseScore 4.2 or later, and export it as MusicXML)")
    } else if has_line(&["**kern", "!!!COM", "!!!OTL"]) || text.contains("\t**kern") {
        Some("a Humdrum score (convert it to MusicXML, as with hum2xml or music21)")
    } else if has_line(&["%abc"]) || has_line(&["X:"]) && has_line(&["K:"]) {
        Some("a tune in ABC notation (convert it to MusicXML, as with abc2xml)")
    } else if has_line(&[r"\version", r"\relative", r"\score", r"\new ", r"\header"]) {
        Some("a LilyPond score (have LilyPond write MIDI, with a \\midi block)")
    } else {
        None
    }
}
