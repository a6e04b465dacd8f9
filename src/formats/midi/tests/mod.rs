//! MIDI files built byte by byte.

mod counting;
mod faults;
mod jamcorder;
mod parts;

use crate::formats::{Content, FormatError, Reading, read};
use crate::model::{ReadOptions, Take};

/// With this division and the default tempo, a tick is a millisecond.
const MILLISECONDS: u16 = 500;
const END: &[u8] = b"\0\xff\x2f\0";
const SCALE: [u8; 8] = [60, 62, 64, 65, 67, 69, 71, 72];

/// A key, and its onset and release in milliseconds.
type TimedKey = (u8, i64, i64);

fn chunk(tag: &[u8], body: &[u8]) -> Vec<u8> {
    [tag, &(body.len() as u32).to_be_bytes(), body].concat()
}

fn header(format: u16, tracks: u16, division: u16) -> Vec<u8> {
    chunk(b"MThd", [format, tracks, division].map(u16::to_be_bytes).as_flattened())
}

fn track(events: &[u8]) -> Vec<u8> {
    chunk(b"MTrk", &[events, END].concat())
}

fn file(tracks: &[&[u8]]) -> Vec<u8> {
    let mut bytes = header(1, tracks.len() as u16, MILLISECONDS);
    bytes.extend(tracks.iter().flat_map(|events| track(events)));
    bytes
}

/// Messages at these ticks, each behind its delta time.
fn timed(messages: &[(u32, [u8; 3])]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::new(), 0);
    for &(tick, message) in messages {
        let delta = tick - std::mem::replace(&mut last, tick);
        let high = [21, 14, 7].into_iter().filter(|shift| delta >> shift > 0);
        bytes.extend(high.map(|shift| (delta >> shift) as u8 | 0x80));
        bytes.push(delta as u8 & 0x7f);
        bytes.extend(message);
    }
    bytes
}

fn meta(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[0, 0xff, kind, data.len() as u8], data].concat()
}

/// The keys one after another, 100 ticks and eight bytes each.
fn run(keys: &[u8]) -> Vec<u8> {
    keys.iter().flat_map(|&key| [0, 0x90, key, 80, 100, 0x80, key, 64]).collect()
}

/// What `run` gives when a tick is a millisecond.
fn run_as_read(keys: &[u8]) -> Vec<TimedKey> {
    (0..).zip(keys).map(|(at, &key)| (key, at * 100, at * 100 + 100)).collect()
}

fn reading(bytes: &[u8]) -> Result<Reading, FormatError> {
    read(bytes, &ReadOptions::default())
}

fn takes(reading: &Reading) -> &[Take] {
    let Content::Takes(takes) = &reading.content else { panic!("not takes: {reading:?}") };
    takes
}

/// The notes of every take, each on its own clock.
fn presses(reading: &Reading) -> Vec<TimedKey> {
    let notes = takes(reading).iter().flat_map(|take| &take.notes);
    notes.map(|note| (note.key.number(), note.onset.0 / 1000, note.release.0 / 1000)).collect()
}

/// The notes of a file that must give no warning.
#[track_caller]
fn clean(bytes: &[u8]) -> Vec<TimedKey> {
    let reading = reading(bytes).unwrap_or_else(|error| panic!("{error} in {bytes:02x?}"));
    assert_eq!(reading.warnings, [""; 0], "{bytes:02x?}");
    presses(&reading)
}
