//! A performance as the search sees it: presses grouped into chords, with pauses and how
//! informative each press is.

use std::ops::Range;

use super::figures::{mark_scales, mark_trills};
use super::grams::{Gram, fold};
pub use super::observation::{Observation, seconds_between};
use super::surprise::PatternModel;
use crate::model::{Micros, Note, Take};

/// In slow playing, notes up to this many seconds apart can be one chord.
const LOOSEST_CHORD: f32 = 0.12;
/// No chord is spread over more than this many times the gap allowed within it.
const CHORD_SPREAD: f32 = 2.0;
/// The local pace is taken from this many gaps on either side of a note.
const NEIGHBOURS: usize = 8;
/// From this value of `Observation::pause`, the player has probably stopped.
pub const STOP: f32 = 0.4;
/// Up to this many unknown notes between two stretches of a song belong to it, even between pauses.
const LONGEST_FUMBLE: usize = 10;
/// Up to this many belong to it if they adjoin it without a stop, as a cadenza or a variant does.
const LONGEST_DIGRESSION: usize = 200;
/// Without its octave, a key is only this share as surprising.
const FOLDED_SURPRISE: f32 = 0.7;

#[derive(Clone, Debug)]
pub struct Observations {
    pub presses: Vec<Observation>,
    /// False for solfège, whose times are made up.
    pub timed: bool,
    /// Whether every key has been moved into one octave.
    pub is_folded: bool,
}

impl Observations {
    pub fn new(notes: &[Note]) -> Self {
        let made_up = |pair: &[Note]| {
            let step = pair[1].onset.0.saturating_sub(pair[0].onset.0);
            step == Take::UNTIMED_STEP.0 && pair[1].velocity.is_none() && pair[1].strike.is_none()
        };
        let timed = !notes.windows(2).all(made_up);
        let mut presses = presses_of(notes, timed);
        mark_trills(&mut presses);
        mark_scales(&mut presses);

        let sorted = bottom_up(&presses);
        let mut patterns = PatternModel::new();
        for (rank, &at) in sorted.iter().enumerate() {
            presses[rank].gram = Gram::of(sorted[rank..].iter().map(|&at| presses[at].key));
            presses[at].surprise = patterns.hear(presses[at].key, presses[rank].opens_chord);
        }
        Self { presses, timed, is_folded: false }
    }

    /// Some of the presses, with every key moved into one octave.
    pub fn folded(&self, range: Range<usize>) -> Self {
        let mut presses = self.presses[range].to_vec();
        let sorted = bottom_up(&presses);
        for press in &mut presses {
            (press.key, press.surprise) = (fold(press.key), FOLDED_SURPRISE * press.surprise);
        }
        for rank in 0..sorted.len() {
            presses[rank].gram = Gram::of(sorted[rank..].iter().map(|&at| presses[at].key));
        }
        Self { presses, timed: self.timed, is_folded: true }
    }

    /// Whether these unknown notes, which lie between two stretches of one song, belong to that
    /// song.
    pub fn is_digression(&self, notes: Range<usize>) -> bool {
        let flows_on = |at: usize| self.timed && self.presses[at].pause < STOP;
        notes.len() <= LONGEST_FUMBLE
            || notes.len() <= LONGEST_DIGRESSION && (flows_on(notes.start) || flows_on(notes.end))
    }
}

/// The indices of the presses, with each chord read from the bottom up.
fn bottom_up(presses: &[Observation]) -> Vec<usize> {
    let mut sorted: Vec<usize> = (0..presses.len()).collect();
    for chord in sorted.chunk_by_mut(|_, &next| !presses[next].opens_chord) {
        chord.sort_by_key(|&at| presses[at].key);
    }
    sorted
}

fn presses_of(notes: &[Note], timed: bool) -> Vec<Observation> {
    let gap_before =
        |at: usize| seconds_between(notes[at.saturating_sub(1)].onset, notes[at].onset);
    let gaps: Vec<f32> = (0..notes.len()).map(|at| gap_before(at).max(0.0)).collect();
    let together = Note::CHORD_TOLERANCE.seconds() as f32;
    let (mut spread, mut released) = (0.0, Micros(i64::MIN));
    let press = |(at, note): (usize, &Note)| {
        let gap = gaps[at];
        let pace = if gap < together { 0.0 } else { pace_around(&gaps, at) };
        let allowed = (pace / 5.0).clamp(together, LOOSEST_CHORD);
        let opens_chord = at == 0 || gap >= allowed || spread + gap >= CHORD_SPREAD * allowed;
        spread = if opens_chord { 0.0 } else { spread + gap };
        let pause = match (at, timed) {
            (0, _) => 1.0,
            (_, true) => pause_of(gap, pace, seconds_between(released, note.onset)),
            // Untimed text does not show where the player stopped, so it may have been anywhere.
            (_, false) => STOP,
        };
        released = released.max(note.release);
        let (onset, key) = (note.onset, note.key.number());
        Observation {
            onset,
            key,
            velocity: note.velocity,
            gap,
            opens_chord,
            pause,
            surprise: 0.0,
            in_scale: false,
            in_trill: false,
            gram: None,
        }
    };
    notes.iter().enumerate().map(press).collect()
}

/// The usual time between chords near a note. The third longest gap is used, because neither the
/// short gaps within chords nor one long rest affect it.
fn pace_around(gaps: &[f32], at: usize) -> f32 {
    let mut longest = [0.0_f32; 3];
    for &gap in &gaps[at.saturating_sub(NEIGHBOURS)..gaps.len().min(at + NEIGHBOURS)] {
        let [first, second, third] = longest;
        longest = [first.max(gap), second.max(gap.min(first)), third.max(gap.min(second))];
    }
    longest[2]
}

/// A gap is a pause if it is long for the pace, and more so if the keys were let go.
fn pause_of(gap: f32, pace: f32, silence: f32) -> f32 {
    let rising = |value: f32, from: f32, to: f32| ((value - from) / (to - from)).clamp(0.0, 1.0);
    let length = gap / pace.max(0.1);
    let held = rising(length, 1.5, 5.0) * rising(gap, 0.3, 1.5);
    let silent = rising(length, 1.0, 2.0) * rising(silence, 0.2, 1.0);
    held.max(silent)
}
