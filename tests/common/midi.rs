//! Standard MIDI Files, written by an independent library.

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

/// Times are in milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Press {
    pub at: u32,
    pub length: u32,
    pub key: u8,
    pub velocity: u8,
}

/// The keys one after another, `step` milliseconds apart, each held for four fifths of that.
pub fn melody(keys: &[u8], step: u32) -> Vec<Press> {
    (0..)
        .zip(keys)
        .map(|(at, &key)| Press { at: at * step, length: step * 4 / 5, key, velocity: 64 })
        .collect()
}

/// So many notes over four octaves, a quarter of a second apart and different for every seed.
pub fn wandering(seed: u64, notes: usize) -> Vec<Press> {
    let mut random = fastrand::Rng::with_seed(seed);
    let keys: Vec<u8> = (0..notes).map(|_| random.u8(36..=84)).collect();
    melody(&keys, 250)
        .into_iter()
        .map(|press| Press { velocity: random.u8(30..=100), ..press })
        .collect()
}

pub fn later(presses: &[Press], by: u32) -> Vec<Press> {
    presses.iter().map(|&press| Press { at: press.at + by, ..press }).collect()
}

/// At 120 bpm, with a tick to the millisecond.
pub fn file(presses: &[Press]) -> Vec<u8> {
    file_with(presses, &[], 500)
}

/// With other messages too, and so many ticks to a quarter note of 500 ms.
pub fn file_with(presses: &[Press], others: &[(u32, MidiMessage)], division: u16) -> Vec<u8> {
    let mut messages = others.to_vec();
    for &Press { at, length, key, velocity } in presses {
        messages.push((at, MidiMessage::NoteOn { key: key.into(), vel: velocity.into() }));
        messages.push((at + length, MidiMessage::NoteOff { key: key.into(), vel: 0.into() }));
    }
    messages.sort_by_key(|&(at, message)| (at, matches!(message, MidiMessage::NoteOn { .. })));
    let mut before = 0;
    let event = |(at, message): (u32, MidiMessage)| {
        let tick = (u64::from(at) * u64::from(division) / 500) as u32;
        let delta = tick - std::mem::replace(&mut before, tick);
        TrackEvent {
            delta: delta.into(),
            kind: TrackEventKind::Midi { channel: 0.into(), message },
        }
    };
    let end = TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(MetaMessage::EndOfTrack) };
    let tracks = vec![messages.into_iter().map(event).chain([end]).collect()];
    let mut bytes = Vec::new();
    Smf { header: Header::new(Format::SingleTrack, Timing::Metrical(division.into())), tracks }
        .write_std(&mut bytes)
        .unwrap();
    bytes
}

/// A file with a track for each list of presses, at the tempo and resolution of `file`.
pub fn tracks(presses: &[&[Press]]) -> Vec<u8> {
    let track =
        |presses: &&[Press]| Smf::parse(&file(presses)).unwrap().make_static().tracks.remove(0);
    let header = Header::new(Format::Parallel, Timing::Metrical(500.into()));
    let mut bytes = Vec::new();
    Smf { header, tracks: presses.iter().map(track).collect() }.write_std(&mut bytes).unwrap();
    bytes
}

/// A move of the sustain pedal, for [`file_with`].
pub fn pedal(at: u32, value: u8) -> (u32, MidiMessage) {
    (at, MidiMessage::Controller { controller: 64.into(), value: value.into() })
}
