//! Gets the XML text of a score out of a plain or zipped file.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use quick_xml::events::Event;
use zip::ZipArchive;

use super::tree::Tree;
use crate::formats::{FormatError, decode};

/// The most bytes of XML that are read. The longest piano works take about a tenth of this.
const LARGEST_SCORE: u64 = 64 << 20;
/// The root element must start within this many bytes.
const HEAD: usize = 64 << 10;
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const INDEX: &str = "META-INF/container.xml";
/// How many entries of a zip without an index are tried.
const MOST_CANDIDATES: usize = 64;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Whether a file, of which the first 64 KiB are enough, is plain or compressed MusicXML.
pub fn sniff(bytes: &[u8]) -> bool {
    if !bytes.starts_with(ZIP_MAGIC) {
        return is_score(bytes);
    }
    match ZipArchive::new(Cursor::new(bytes)) {
        Ok(mut archive) => score_entry(&mut archive).is_some(),
        // A zip's directory is at its end, but each entry has a header of its own.
        Err(_) => {
            let head = &bytes[..bytes.len().min(HEAD)];
            let starts = (0..head.len()).filter(|&at| head[at..].starts_with(ZIP_MAGIC));
            starts.take(MOST_CANDIDATES).any(|at| entry_is_score(&head[at..]) == Some(true))
        }
    }
}

/// Whether the zip entry whose local header starts here is a score. It may be cut off anywhere.
fn entry_is_score(entry: &[u8]) -> Option<bool> {
    const HEADER: usize = 30;
    const STORED: usize = 0;
    let field =
        |at: usize| Some(usize::from(*entry.get(at)?) | usize::from(*entry.get(at + 1)?) << 8);
    let data = entry.get(HEADER + field(26)? + field(28)?..)?;
    let head = match field(8)? {
        STORED => data.to_vec(),
        _ => head_of(flate2::read::DeflateDecoder::new(data)),
    };
    Some(head.starts_with(b"application/vnd.recordare.musicxml") || is_score(&head))
}

fn head_of(stream: impl Read) -> Vec<u8> {
    let mut head = Vec::new();
    // The bytes before an error are enough for sniffing. Reading the whole entry reports the error.
    let _ = stream.take(HEAD as u64).read_to_end(&mut head);
    head
}

fn is_score(bytes: &[u8]) -> bool {
    let (text, _) = decode(&bytes[..bytes.len().min(HEAD)]);
    let mut reader = quick_xml::Reader::from_str(text.trim_start_matches('\u{feff}'));
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return matches!(
                    root.local_name().into_inner(),
                    "score-partwise" | "score-timewise"
                );
            }
            Ok(Event::Text(text)) if !text.trim().is_empty() => return false,
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// The decoded XML of the score.
pub fn text<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Result<Cow<'a, str>, FormatError> {
    let (text, faulty) = if bytes.starts_with(ZIP_MAGIC) {
        let unzipped = unzip(bytes)?;
        let (text, faulty) = decode(&unzipped);
        (Cow::Owned(text.into_owned()), faulty)
    } else {
        check_size(bytes.len() as u64)?;
        decode(bytes)
    };
    if faulty {
        warnings.push("some text is not in the encoding the file declares; check the title".into());
    }
    Ok(text)
}

fn check_size(size: u64) -> Result<(), FormatError> {
    if size <= LARGEST_SCORE {
        return Ok(());
    }
    Err(FormatError::new(format!(
        "the score holds more than {} MiB of XML; export the piano part or one movement alone",
        LARGEST_SCORE >> 20
    )))
}

fn unzip(bytes: &[u8]) -> Result<Vec<u8>, FormatError> {
    let damaged = |fault: &dyn std::fmt::Display| {
        FormatError::new(format!("the zip cannot be read ({fault}); export the score again"))
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|fault| damaged(&fault))?;
    let index = score_entry(&mut archive).ok_or_else(|| {
        FormatError::new(
            "the zip holds no readable MusicXML score; export one as .mxl or .musicxml",
        )
    })?;
    let entry = archive.by_index(index).map_err(|fault| damaged(&fault))?;
    check_size(entry.size())?;
    // The size that the zip declares may be false.
    let mut unzipped = Vec::with_capacity(entry.size() as usize);
    entry.take(LARGEST_SCORE + 1).read_to_end(&mut unzipped).map_err(|fault| damaged(&fault))?;
    check_size(unzipped.len() as u64)?;
    Ok(unzipped)
}

/// The entry that the index names or, failing that, the first that is a score.
fn score_entry(archive: &mut Archive) -> Option<usize> {
    let mut candidates =
        named_entry(archive).into_iter().chain(0..archive.len().min(MOST_CANDIDATES));
    candidates.find(|&index| archive.by_index(index).is_ok_and(|entry| is_score(&head_of(entry))))
}

fn named_entry(archive: &mut Archive) -> Option<usize> {
    let bytes = head_of(archive.by_name(INDEX).ok()?);
    let (text, _) = decode(&bytes);
    let tree = Tree::parse(&text).ok()?;
    let path = tree.root().child("rootfiles")?.child("rootfile")?.attribute("full-path")?;
    archive.index_for_name(path.trim_start_matches("./").trim_start_matches('/'))
}

fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    decode::characters(bytes, declared_encoding(bytes))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    const LONGEST_DECLARATION: usize = 200;
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration =
        String::from_utf8_lossy(&declaration[..declaration.len().min(LONGEST_DECLARATION)]);
    let (_, rest) = declaration.split("?>").next()?.split_once("encoding")?;
    let label = rest.split(['"', '\'']).nth(1)?;
    // Java and Python write names such as ISO8859_1 and latin-1.
    [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")]
        .iter()
        .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
}
