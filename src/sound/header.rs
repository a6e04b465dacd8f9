//! What MP4 and WAV headers say that symphonia does not pass on, or takes on trust.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use chrono::{DateTime, TimeDelta};
use regex_lite::Regex;
use symphonia::core::io::{MediaSource, ReadOnlySource};

use crate::model::Micros;

/// MP4 counts seconds from 1904.
const MP4_EPOCH: i64 = -2_082_844_800;
/// Where the date and the time lie in a Broadcast Wave file's `bext` chunk.
const BEXT_DATE: u64 = 320;
const MOST_CHUNKS: usize = 1000;
/// More bytes than this are not read of a box of metadata.
const MOST_METADATA: u64 = 1 << 16;
/// The length that a WAV file gives when it runs to the end, however far that is.
const OPEN_ENDED: [u8; 4] = [0xFF; 4];

static APPLE_DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?s)com\.apple\.quicktime\.creationdate.*?(\d{4}-\d\d-\d\dT[\d:]{8}[-+][\d:]{4,5})",
    )
    .expect("the pattern is well formed")
});

/// The file's bytes, for symphonia.
///
/// A recorder puts the length in a WAV header when it stops, or every few seconds. If it lost power,
/// sound follows the stated end, and the header is then given as that of a file of unknown length.
pub fn source(path: &Path) -> io::Result<Box<dyn MediaSource>> {
    let mut file = File::open(path)?;
    let understated = understated_sound(&file);
    file.rewind()?;
    let Some(sound) = understated else { return Ok(Box::new(file)) };
    let mut header = vec![0; sound as usize];
    file.read_exact(&mut header)?;
    for at in [4, header.len() - 4] {
        header[at..at + 4].copy_from_slice(&OPEN_ENDED);
    }
    Ok(Box::new(ReadOnlySource::new(io::Cursor::new(header).chain(file))))
}

/// Where the sound of a WAV file begins, if it runs past the end that the header gives.
fn understated_sound(file: &File) -> Option<u64> {
    read(file, 0).filter(|name| name == b"RIFF")?;
    let start = find(file, 12, b"data", riff_chunk).filter(|&start| start < 1 << 24)?;
    let (len, stated) = (file.metadata().ok()?.len(), u32::from_le_bytes(read(file, start - 4)?));
    // Some programs leave out the byte that should follow a chunk of odd length.
    let is_followed = |end: u64| {
        riff_chunk(file, end).is_none_or(|(name, _, next)| {
            let is_tag = name.starts_with(b"ID3") || name.starts_with(b"TAG");
            is_tag || name.iter().all(|byte| matches!(byte, b' '..=b'~')) && end + next <= len + 1
        })
    };
    let end = start + u64::from(stated);
    (!is_followed(end) && !is_followed(end + u64::from(stated % 2))).then_some(start)
}

/// When a recording of this length began, as text. Whatever is wrong with a file is left to the
/// decoder.
pub fn header_date(path: &Path, length: Micros) -> Option<String> {
    let file = &File::open(path).ok()?;
    if &read(file, 0)? == b"RIFF" {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let broadcast = find(file, 12, b"bext", riff_chunk).and_then(|at| {
            let written: [u8; 18] = read(file, at + BEXT_DATE)?;
            written[0].is_ascii_digit().then(|| text(&written[..10]) + " " + &text(&written[10..]))
        });
        return broadcast.or_else(|| {
            let at = find(file, find(file, 12, b"LIST", riff_chunk)? + 4, b"ICRD", riff_chunk)?;
            let len = u32::from_le_bytes(read(file, at - 4)?).min(64);
            let mut written = Vec::new();
            file.take(len.into()).read_to_end(&mut written).ok().map(|_| text(&written))
        });
    }
    let movie = find(file, 0, b"moov", mp4_box)?;
    let metadata = [content(file, movie, &[b"meta"]), content(file, movie, &[b"udta"])].concat();
    // An iPhone keeps the time of filming here, and dates the header anew when a video is shared.
    if let Some(found) = APPLE_DATE.captures(&metadata) {
        return Some(found[1].into());
    }
    let at = find(file, movie, b"mvhd", mp4_box)?;
    let seconds = match read(file, at)? {
        [0] => u32::from_be_bytes(read(file, at + 4)?).into(),
        _ => i64::from_be_bytes(read(file, at + 4)?),
    };
    let created = DateTime::from_timestamp(seconds.checked_add(MP4_EPOCH)?, 0)?;
    // Android writes this header last, with the time at which the recording stopped. It puts its
    // version among the metadata, and has its own names for a track's handler.
    let handler = content(file, movie, &[b"trak", b"mdia", b"hdlr"]);
    let is_android = metadata.contains("com.android.")
        || ["SoundHandle\0", "VideoHandle\0"].iter().any(|name| handler.contains(name));
    let before = if is_android { length.seconds().round() as i64 } else { 0 };
    Some(created.checked_sub_signed(TimeDelta::seconds(before))?.to_rfc3339())
}

/// The start of the MP4 box at this path, as text. It is empty if there is no such box.
fn content(file: &File, from: u64, path: &[&[u8; 4]]) -> String {
    let mut bytes = Vec::new();
    if let Some(at) = path.iter().try_fold(from, |at, name| find(file, at, name, mp4_box))
        && let Some(len) = read(file, at - 8).map(u32::from_be_bytes)
    {
        let _ = file.take(MOST_METADATA.min(len.into())).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A chunk's name, and the distances from its start to its content and to the next chunk.
type Chunk = ([u8; 4], u64, u64);

fn riff_chunk(file: &File, at: u64) -> Option<Chunk> {
    let len = u64::from(u32::from_le_bytes(read(file, at + 4)?));
    Some((read(file, at)?, 8, 8 + len.next_multiple_of(2)))
}

fn mp4_box(file: &File, at: u64) -> Option<Chunk> {
    Some(match u32::from_be_bytes(read(file, at)?) {
        1 => (read(file, at + 4)?, 16, u64::from_be_bytes(read(file, at + 8)?)),
        len => (read(file, at + 4)?, 8, len.into()),
    })
}

/// Where the content of the first chunk of this name lies, searching from `at`.
fn find(
    file: &File,
    mut at: u64,
    name: &[u8; 4],
    chunk: fn(&File, u64) -> Option<Chunk>,
) -> Option<u64> {
    for _ in 0..MOST_CHUNKS {
        let (own, content, next) = chunk(file, at)?;
        if own == *name {
            return Some(at + content);
        }
        at = at.checked_add(next)?;
    }
    None
}

fn read<const N: usize>(mut file: &File, at: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}
