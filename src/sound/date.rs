//! The dates that phones and field recorders write into M4A and WAV headers, which symphonia does
//! not pass on.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use chrono::DateTime;

/// MP4 counts seconds from 1904.
const MP4_EPOCH: i64 = -2_082_844_800;
/// Where the date and the time lie in a Broadcast Wave file's `bext` chunk.
const BEXT_DATE: u64 = 320;
const MOST_CHUNKS: usize = 1000;

/// The date as text, if the file has one. Whatever is wrong with a file is left to the decoder.
pub fn header_date(path: &Path) -> Option<String> {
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
    let at = find(file, find(file, 0, b"moov", mp4_box)?, b"mvhd", mp4_box)?;
    let seconds = match read(file, at)? {
        [0] => u32::from_be_bytes(read(file, at + 4)?).into(),
        _ => i64::from_be_bytes(read(file, at + 4)?),
    };
    Some(DateTime::from_timestamp(seconds.checked_add(MP4_EPOCH)?, 0)?.to_rfc3339())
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
