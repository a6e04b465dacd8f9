//! Lays out a lead sheet for alignment: its melody, and a cue wherever the accompaniment may move.
//!
//! A cue stands at each chord symbol and each bar line, and any tone of the chord matches it. So a
//! cursor keeps its place through an introduction or a long rest. To the rest of following, a cue is
//! a grace note, which is never missed.

use super::compact_score::{CompactBar, CompactNote, LATEST};
use crate::model::{Hand, Harmony, Quarters};

/// The key that a cue has in place of one of its own.
pub const CUE: u8 = 0;

/// What a note of the accompaniment counts for in nats, if it is a tone of the chord and if not.
/// Four in five are, against nearly half in other music of the same key.
const CHORD_TONE: f32 = 0.4;
const OTHER_TONE: f32 = -1.0;
/// What the chord's bass counts for at a cue, if it lies below the key after.
const BASS: f32 = 1.5;
const BASS_BELOW: u8 = 60;

/// The chord that is in force at a note. It has no tones before the first symbol.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chord {
    bass: u8,
    tones: u16,
}

impl Chord {
    pub fn has(self, key: u8) -> bool {
        self.tones >> (key % 12) & 1 == 1
    }

    pub fn gain(self, key: u8) -> f32 {
        match self.tones {
            0 => OTHER_TONE / 2.0,
            _ if self.has(key) => CHORD_TONE,
            _ => OTHER_TONE,
        }
    }

    pub fn gain_at_cue(self, key: u8) -> f32 {
        if key % 12 == self.bass && key < BASS_BELOW { BASS } else { CHORD_TONE }
    }
}

/// The melody with its cues, and the chord in force at each.
pub fn with_cues(
    bars: &[CompactBar],
    mut notes: Vec<CompactNote>,
    harmonies: &[Harmony],
) -> (Vec<CompactNote>, Vec<Chord>) {
    let symbols = harmonies.iter().map(|harmony| harmony.start);
    let mut starts: Vec<Quarters> = symbols.chain(bars.iter().map(|bar| bar.start)).collect();
    // Only a damaged score has a symbol so late, and sums of its time could overflow.
    starts.retain(|&start| start.0 < LATEST);
    starts.sort_unstable();
    starts.dedup();
    notes.retain(|note| note.key != CUE);
    notes.extend(starts.into_iter().filter_map(|start| {
        Some(CompactNote {
            start,
            bar: bars.partition_point(|bar| bar.start <= start).checked_sub(1)? as u32,
            key: CUE,
            opens_chord: true,
            grace: true,
            hand: Hand::Right,
            hand_is_written: false,
            finger: None,
            ornament: None,
        })
    }));
    // Grace notes come before the cue, and the cue opens the chord of the main notes.
    notes.sort_by_key(|note| (note.bar, note.start, !note.grace));
    let mut cued = None;
    for note in &mut notes {
        note.opens_chord &= note.grace || cued != Some(note.start);
        note.hand = Hand::Right;
        cued = (note.key == CUE).then_some(note.start);
    }
    let chord_at = |note: &CompactNote| {
        let begun = &harmonies[..harmonies.partition_point(|harmony| harmony.start <= note.start)];
        begun.last().map_or_else(Chord::default, |it| Chord { bass: it.bass, tones: it.tones })
    };
    let chords = notes.iter().map(chord_at).collect();
    (notes, chords)
}
