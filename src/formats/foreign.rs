//! Recognises common kinds of file that pianolog does not read, so that a message can name them.

pub const SQLITE: &[u8] = b"SQLite format 3";

/// Each entry is the offset of a signature, its bytes, and what to call such a file.
const SIGNATURES: [(usize, &[u8], &str); 19] = [
    (0, b"%PDF", "a PDF"),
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
    if opens_with(b"<") && bytes.windows(5).take(1024).any(|tag| tag == b"<opus") {
        return Some("a MusicXML opus, which only lists other files (add those, or its .mxl)");
    }
    SIGNATURES.iter().find(|&&(at, sign, _)| has(at, sign)).map(|&(_, _, kind)| kind)
}
