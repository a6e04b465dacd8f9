//! Lets a score that was learned from playing guide the tracker.
//!
//! Such a score is strong evidence, but no certainty. Where a take has its notes, the tracker is held
//! to its rhythm. Where the take strays, goes back or adds something, the timing decides as usual.

use super::chords::Chord;
use super::classes::BEAT;
use super::lattice::{Landing, Lattice};
use crate::analysis::quantise::{ScoreRun, quantile};
use crate::model::{Metre, Micros, Note, Quarters};

/// The cost of another step than the score's: amid chords that are all as written, and elsewhere.
const FIRM_STEP: f32 = 10.0;
const LOOSE_STEP: f32 = 2.0;
/// The cost of another place in the bar.
const OTHER_PLACE: f32 = 2.0;
/// A score guides only playing of which it matches this share.
const LEAST_MATCHED: f64 = 0.5;
/// Where chords come quicker than this many seconds, the hands drift apart, and the tracker's chords
/// are not the score's.
const QUICKEST_STEP: f64 = 0.15;
/// The tempo is measured over this many notes at a time.
const STRIDE: usize = 8;

/// What the score says of one chord, in parts of a beat.
#[derive(Clone, Copy, Default)]
pub struct Expected {
    position: Option<u32>,
    /// From the chord before, with the cost of any other step.
    step: Option<(u16, f32)>,
}

impl Expected {
    pub fn cost(self, lattice: &Lattice, landing: Landing) -> f32 {
        let is_elsewhere =
            |position| landing.length > 0 && lattice.node(landing.node).position != position;
        let step = self.step.filter(|&(length, _)| length != landing.length);
        step.map_or(0.0, |(_, cost)| cost)
            + if self.position.is_some_and(is_elsewhere) { OTHER_PLACE } else { 0.0 }
    }

    /// The longest step that is worth trying, however soon the chord came.
    pub fn length(self) -> u16 {
        self.step.map_or(0, |(length, _)| length)
    }
}

/// When each matched note was played, and where it is written.
fn matched(notes: &[Note], run: ScoreRun) -> Vec<(Micros, Quarters)> {
    notes
        .iter()
        .zip(run.matches)
        .filter_map(|(note, it)| Some((note.onset, (*it)?.start)))
        .collect()
}

/// Whether only the keys can tell which notes of this playing belong together.
pub fn is_too_quick(notes: &[Note], run: ScoreRun) -> bool {
    let matched = matched(notes, run);
    let steps = matched.windows(2).filter(|pair| pair[1].1 > pair[0].1);
    let mut seconds: Vec<f64> = steps.map(|pair| (pair[1].0 - pair[0].0).seconds()).collect();
    quantile(&mut seconds, 0.5).is_some_and(|step| step < QUICKEST_STEP)
}

/// The metre and the beats a minute of playing that is mostly of this score, in bars of one metre.
pub fn pulse(notes: &[Note], run: ScoreRun) -> Option<(Metre, f64)> {
    let matched = matched(notes, run);
    let metre_at = |start| run.score.bar_at(start).map(|bar| bar.metre);
    let metre = metre_at(matched.first()?.1)?;
    let steps = matched.iter().zip(matched.iter().skip(STRIDE.min(matched.len() - 1)));
    let mut tempos: Vec<f64> = (steps.filter(|(from, to)| to.0 > from.0 && to.1 > from.1))
        .map(|(from, to)| 60.0 * (to.1 - from.1).as_f64() / (to.0 - from.0).seconds())
        .collect();
    let is_fit = matched.len() as f64 >= LEAST_MATCHED * notes.len() as f64
        && matched.iter().all(|&(_, start)| metre_at(start) == Some(metre));
    let bpm = quantile(&mut tempos, 0.5)? / metre.beat_length().as_f64();
    is_fit.then_some((metre, bpm.clamp(10.0, 400.0)))
}

/// One for each chord.
pub fn expected(chords: &[Chord], run: ScoreRun, metre: Metre) -> Vec<Expected> {
    let parts = |time: Quarters| time.0 * i64::from(BEAT) / metre.beat_length().0;
    // Where each chord is written, and whether all its notes are there, in a bar that is sure.
    let place = |chord: &Chord| {
        let matches = run.matches[chord.notes.clone()].iter().flatten();
        let mut starts: Vec<Quarters> = matches.filter(|it| !it.grace).map(|it| it.start).collect();
        starts.sort_unstable();
        let start = *starts.get(starts.len() / 2)?;
        let is_whole = starts.iter().filter(|&&other| other == start).count() == chord.notes.len();
        let bar = run.score.bar_at(start)?;
        Some((start, bar, is_whole && !run.score.is_unsure(bar.written)))
    };
    let places: Vec<_> = chords.iter().map(place).collect();
    let step_to = |at: usize| {
        let ((from, _, was_clean), (to, _, is_clean)) =
            (places[at.checked_sub(1)?]?, (*places.get(at)?)?);
        let onsets = |time| run.score.notes.partition_point(|note| note.start < time);
        let is_next = to >= from && onsets(to) <= onsets(from + Quarters(1));
        Some((u16::try_from(parts(to - from)).ok()?, is_next, was_clean && is_clean))
    };
    let of_chord = |at: usize| {
        let position = places[at].and_then(|(start, bar, _)| {
            let upbeat =
                if bar.written == 0 { metre.bar_length() - bar.length } else { Quarters::ZERO };
            u32::try_from(parts(start - bar.start + upbeat)).ok()
        });
        let is_plain = |at: usize| {
            at == 0
                || at == places.len()
                || step_to(at).is_some_and(|(_, is_next, is_clean)| is_next && is_clean)
        };
        let step = step_to(at).filter(|&(_, is_next, _)| is_next).map(|(length, ..)| {
            (length, if (at - 1..=at + 1).all(is_plain) { FIRM_STEP } else { LOOSE_STEP })
        });
        Expected { position, step }
    };
    (0..chords.len()).map(of_chord).collect()
}
