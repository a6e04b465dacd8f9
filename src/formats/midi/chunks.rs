//! Finds the headers and tracks of a file, taking its stated counts and lengths only as hints.

use std::num::NonZeroU32;

use crate::formats::FormatError;
use crate::formats::limits::SNIFF_BYTES;
use crate::model::{Micros, TempoMap};

const HEADER_TAG: &[u8] = b"MThd";
const TRACK_TAG: &[u8] = b"MTrk";
/// A tag and a length.
const CHUNK_PREFIX: usize = 8;
const HEADER_BYTES: usize = CHUNK_PREFIX + 6;
const END_OF_TRACK: &[u8] = b"\xff\x2f\0";

/// A header and its tracks. Files that were joined end to end hold several.
pub struct Sequence {
    /// Format 2: the tracks follow each other instead of sounding together.
    pub tracks_in_turn: bool,
    pub division: Division,
    pub stated_tracks: usize,
    pub tracks: Vec<TrackChunk>,
    start: usize,
    pub end: usize,
}

impl Sequence {
    /// Whether there is too little after the header to have held a track.
    pub fn is_bare_header(&self) -> bool {
        self.end - self.start <= HEADER_BYTES + CHUNK_PREFIX
    }
}

/// Where a track's events lie in the file.
#[derive(Clone, Copy)]
pub struct TrackChunk {
    pub start: usize,
    /// The end according to the stated length, unless the writer left that blank.
    pub stated_end: Option<usize>,
    /// The actual end, which is the next chunk or the end of the file.
    pub end: usize,
}

#[derive(Clone, Copy)]
pub struct Division {
    /// Ticks in a quarter note or, for time code, in a second of 24, 25 or 30 frames.
    pub ticks: NonZeroU32,
    /// Set only for time code, which ignores tempo changes. Half a second then serves as a quarter
    /// note.
    pub half_second: Option<Micros>,
}

/// Whether the bytes start like a MIDI file, even one whose header is damaged or missing.
pub fn opens_as_midi(bytes: &[u8]) -> bool {
    let has = |at: usize, tag| bytes.get(at..).is_some_and(|rest| rest.starts_with(tag));
    has(0, HEADER_TAG) || has(8, b"RMID") || has(0, TRACK_TAG) || has(HEADER_BYTES, TRACK_TAG)
}

/// Where the first header lies, behind any wrapper.
pub fn first_header(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(HEADER_TAG) {
        return Some(0);
    }
    let reach = if opens_as_midi(bytes) { bytes.len() } else { bytes.len().min(SNIFF_BYTES) };
    (0..reach).find(|&at| is_header(&bytes[at..]))
}

pub fn sequences(bytes: &[u8]) -> Result<Vec<Sequence>, FormatError> {
    let mut at = first_header(bytes).ok_or_else(|| {
        FormatError::at_byte(0, "the MIDI header (MThd) is missing; copy or export the file again")
    })?;
    let mut sequences = Vec::new();
    while at < bytes.len() {
        let sequence = sequence(bytes, at)?;
        at = sequence.end;
        sequences.push(sequence);
    }
    Ok(sequences)
}

fn sequence(bytes: &[u8], start: usize) -> Result<Sequence, FormatError> {
    let header: &[u8; HEADER_BYTES] = bytes[start..].first_chunk().ok_or_else(|| {
        FormatError::at_byte(bytes.len(), "the file ends inside its MIDI header; copy it again")
    })?;
    let word = |at: usize| u16::from_be_bytes([header[at], header[at + 1]]);
    let division = division(word(12)).ok_or_else(|| {
        let cause = format!(
            "the time division {:#06x} gives a tick no length, so the notes cannot be timed; \
             export the recording again",
            word(12)
        );
        FormatError::at_byte(start + 12, cause)
    })?;
    let stated_tracks = usize::from(word(10));
    let mut tracks = Vec::new();
    let mut at = start + HEADER_BYTES;
    while at < bytes.len() && !is_header(&bytes[at..]) {
        if is_track(&bytes[at..]) || is_mislabelled_track(bytes, at) {
            let track = track(bytes, at);
            at = track.end;
            tracks.push(track);
        } else {
            at = other_chunk_end(bytes, at).unwrap_or_else(|| next_tag(bytes, at + 1));
        }
    }
    Ok(Sequence { tracks_in_turn: word(8) == 2, division, stated_tracks, tracks, start, end: at })
}

fn division(word: u16) -> Option<Division> {
    let [frames, ticks_per_frame] = word.to_be_bytes();
    let (frames, half_second) = match frames.wrapping_neg() {
        _ if word < 0x8000 => {
            return Some(Division { ticks: NonZeroU32::new(word.into())?, half_second: None });
        }
        // Drop-frame: 30 frames take 1.001 seconds.
        29 => (30, Micros(500_500)),
        frames => (u32::from(frames), TempoMap::DEFAULT_QUARTER),
    };
    let ticks = NonZeroU32::new(frames * u32::from(ticks_per_frame))?;
    Some(Division { ticks, half_second: Some(half_second) })
}

fn track(bytes: &[u8], at: usize) -> TrackChunk {
    let start = at + CHUNK_PREFIX;
    let stated_end = stated_end(bytes, at);
    let ends_track = |end| bytes.get(start..end).is_some_and(|body| body.ends_with(END_OF_TRACK));
    let mut end = next_tag(bytes, start);
    if let Some(stated) = stated_end {
        // A tag inside a track whose length is right is only text or data.
        while end < stated && ends_track(stated) && !ends_track(end) {
            end = next_tag(bytes, end + 1);
        }
        let opens_chunk =
            |at| other_chunk_end(bytes, at).is_some() || is_mislabelled_track(bytes, at);
        if stated < end && opens_chunk(stated) {
            end = stated;
        }
    }
    TrackChunk { start, stated_end, end }
}

/// Whether a whole track starts here, with one letter of its tag wrong or in the wrong case.
fn is_mislabelled_track(bytes: &[u8], at: usize) -> bool {
    let is_like_tag = |tag: &[u8]| {
        tag.iter().zip(TRACK_TAG).filter(|(found, due)| found.eq_ignore_ascii_case(due)).count()
            >= 3
    };
    let body = stated_end(bytes, at).and_then(|end| bytes.get(at + CHUNK_PREFIX..end));
    body.is_some_and(|body| body.ends_with(END_OF_TRACK) && is_like_tag(&bytes[at..]))
}

/// The end of a chunk by its stated length. Recorders write all zeros or all ones there until they
/// close the file, and that gives `None`.
fn stated_end(bytes: &[u8], at: usize) -> Option<usize> {
    let length = u32::from_be_bytes(*bytes.get(at + TRACK_TAG.len()..)?.first_chunk()?);
    (length != 0 && length != u32::MAX).then(|| (at + CHUNK_PREFIX).saturating_add(length as usize))
}

/// The end of a well-formed chunk of some maker's own kind, if one starts here.
fn other_chunk_end(bytes: &[u8], at: usize) -> Option<usize> {
    let has_tag = |at: usize| {
        let tag = bytes.get(at..).and_then(<[u8]>::first_chunk::<4>);
        tag.is_some_and(|tag| tag.iter().all(|&byte| byte.is_ascii_graphic() || byte == b' '))
    };
    stated_end(bytes, at).filter(|&end| has_tag(at) && (end == bytes.len() || has_tag(end)))
}

/// The next header or track from here on, else the end of the file.
fn next_tag(bytes: &[u8], from: usize) -> usize {
    let is_tag =
        |at: usize| bytes[at] == b'M' && (is_track(&bytes[at..]) || is_header(&bytes[at..]));
    (from..bytes.len()).find(|&at| is_tag(at)).unwrap_or(bytes.len())
}

fn is_header(rest: &[u8]) -> bool {
    rest.starts_with(HEADER_TAG)
        && matches!(rest, [_, _, _, _, 0, 0, 0, 6..=0xff, 0, _, _, _, _, _, ..])
}

/// Whether a track starts here. A real length is never four printable characters, which tells the
/// tag from the same word in a text.
fn is_track(rest: &[u8]) -> bool {
    let length = rest.strip_prefix(TRACK_TAG).and_then(<[u8]>::first_chunk::<4>);
    length.is_some_and(|length| length.iter().any(|byte| !matches!(byte, b' '..=b'~')))
}
