//! Gets the XML text of each score out of a plain or zipped file.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{Cursor, Read};

use encoding_rs::Encoding;
use quick_xml::events::Event;
use zip::ZipArchive;

use super::titles;
use super::tree::Tree;
use crate::formats::{FormatError, decode, some_of};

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
        // A plain opus only lists other files, which are read for themselves.
        return is_score(bytes) && root_name(bytes).as_deref() != Some("opus");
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
    matches!(root_name(bytes).as_deref(), Some("score-partwise" | "score-timewise" | "opus"))
}

fn root_name(bytes: &[u8]) -> Option<String> {
    let (text, _) = decode(&bytes[..bytes.len().min(HEAD)]);
    let mut reader = quick_xml::Reader::from_str(text.trim_start_matches('\u{feff}'));
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                return Some(root.local_name().into_inner().into());
            }
            Ok(Event::Text(text)) if !text.trim().is_empty() => return None,
            Ok(Event::Eof) | Err(_) => return None,
            Ok(_) => {}
        }
    }
}

/// The decoded XML of a file's scores. Only an opus has several, or a title of its own.
#[derive(Default)]
pub struct Documents<'a> {
    pub scores: Vec<Cow<'a, str>>,
    pub title: Option<String>,
    pub warnings: Vec<String>,
}

impl<'a> Documents<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let mut documents = Self::default();
        if bytes.starts_with(ZIP_MAGIC) {
            documents.unzip(bytes)?;
        } else {
            check_size(bytes.len() as u64)?;
            let text = documents.decode(bytes);
            documents.scores.push(text);
        }
        Ok(documents)
    }

    fn decode<'b>(&mut self, bytes: &'b [u8]) -> Cow<'b, str> {
        let (text, is_faulty) = decode(bytes);
        let warning = "some text is not in the encoding the file declares; check the title";
        self.warnings.extend(is_faulty.then(|| warning.into()));
        text
    }

    /// Takes the score, or follows an opus to each of its scores and further opuses in turn.
    fn unzip(&mut self, bytes: &[u8]) -> Result<(), FormatError> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        let first = score_entry(&mut archive).ok_or_else(|| {
            FormatError::new(
                "the zip holds no readable MusicXML score; export one as .mxl or .musicxml",
            )
        })?;
        let (mut waiting, mut seen, mut size) = (vec![first], HashSet::from([first]), 0);
        let mut missing = Vec::new();
        while let Some(index) = waiting.pop() {
            let entry = archive.by_index(index).map_err(unreadable)?;
            let name = entry.name().map_err(unreadable)?.into_owned();
            check_size(entry.size().saturating_add(size))?;
            // The size that the zip declares may be false.
            let mut unzipped = Vec::with_capacity(entry.size() as usize);
            size += entry
                .take(LARGEST_SCORE + 1 - size)
                .read_to_end(&mut unzipped)
                .map_err(unreadable)? as u64;
            check_size(size)?;
            let text = self.decode(&unzipped);
            if root_name(&unzipped).as_deref() != Some("opus") {
                self.scores.push(text.into_owned().into());
                continue;
            }
            let tree = Tree::parse(&text)?;
            self.title = self.title.take().or_else(|| titles::name(tree.root().child("title")?));
            let links = tree.root().descendants().filter_map(|link| link.attribute("xlink:href"));
            let place = waiting.len();
            for link in links {
                match linked_entry(&archive, &name, &link) {
                    Some(index) => waiting.extend(seen.insert(index).then_some(index)),
                    None => missing.push(decode::quoted(&link)),
                }
            }
            waiting[place..].reverse();
        }
        let lacks = format!(
            "the opus names files that the zip lacks: {}",
            some_of(missing.iter().cloned())
        );
        if self.scores.is_empty() {
            return Err(FormatError::new(format!("{lacks}; export the movements one by one")));
        }
        self.warnings.extend((!missing.is_empty()).then_some(lacks));
        Ok(())
    }
}

/// The entry that a link names, relative to the entry it stands in or else to the top of the zip.
fn linked_entry(archive: &Archive, from: &str, link: &str) -> Option<usize> {
    let link = link.trim_start_matches("./").trim_start_matches('/');
    let folder = &from[..from.rfind('/').map_or(0, |at| at + 1)];
    let mut paths = [folder, ""].into_iter().flat_map(|folder| {
        [link.to_owned(), link.replace("%20", " ")].map(|link| format!("{folder}{link}"))
    });
    paths.find_map(|path| archive.index_for_name(&path))
}

fn unreadable(fault: impl std::fmt::Display) -> FormatError {
    let fault = decode::one_line(&fault.to_string(), decode::LONGEST_NAME);
    FormatError::new(format!("the zip cannot be read ({fault}); export the score again"))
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
    linked_entry(archive, "", &path)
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
