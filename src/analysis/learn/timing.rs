//! Times a draft as its takes typically play it.
//!
//! Each pass is first brought to the draft's tempo. The step from one note to the next is then the
//! typical one among the passes, and so are each note's length, loudness and hand.

use super::hearing::Hearing;
use crate::analysis::follow::Pass;
use crate::model::{Hand, Micros, Note, Velocity};

/// A pass's tempo is measured over this many matches at a time, which evens out the spread of chords.
const STRIDE: usize = 6;

/// What the passes did at one note of the draft. Times are in seconds at the draft's tempo.
#[derive(Clone, Default)]
struct Samples {
    steps: Vec<f64>,
    lengths: Vec<f64>,
    velocities: Vec<f64>,
    /// How many more gave it to the right hand than to the left.
    rightness: i32,
}

/// `choose` picks a step from those that were played and the draft's own.
pub fn agreed(
    draft: &[Note],
    hearings: &[Hearing],
    choose: fn(&mut Vec<f64>, f64) -> f64,
) -> Vec<Note> {
    let mut samples = vec![Samples::default(); draft.len()];
    let mut paces = Vec::new();
    // What was learned before is timed as written, and would only confirm its own errors.
    for Hearing { notes, passes, .. } in hearings.iter().filter(|hearing| !hearing.is_known) {
        for pass in passes {
            let Some(pace) = pace(draft, notes, pass) else { continue };
            paces.extend(std::iter::repeat_n(pace, pass.matches.len().div_ceil(STRIDE)));
            let mut matches: Vec<_> =
                pass.matches.iter().map(|&(press, at)| (at, &notes[press])).collect();
            matches.sort_unstable_by_key(|&(at, _)| at);
            for &(at, note) in &matches {
                samples[at].lengths.push((note.release - note.onset).seconds() / pace);
                samples[at].velocities.extend(note.velocity.map(|it| f64::from(it.value())));
                samples[at].rightness += if note.hand == Some(Hand::Left) { -1 } else { 1 };
            }
            for pair in matches.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0) {
                samples[pair[1].0].steps.push((pair[1].1.onset - pair[0].1.onset).seconds() / pace);
            }
        }
    }
    let pace = typical(&mut paces).unwrap_or(1.0);
    let time = |samples: &mut [f64], own: Micros| {
        Micros::from_secs_f64(pace * typical(samples).unwrap_or(own.seconds()))
    };
    let mut onset = Micros::ZERO;
    let mut notes = Vec::with_capacity(draft.len());
    for (at, (own, mut samples)) in draft.iter().zip(samples).enumerate() {
        let step = own.onset - draft[at.saturating_sub(1)].onset;
        onset += Micros::from_secs_f64(pace * choose(&mut samples.steps, step.seconds()));
        let release = onset + time(&mut samples.lengths, own.release - own.onset);
        let velocity = typical(&mut samples.velocities).and_then(|it| Velocity::new(it as u8));
        let hand = match samples.rightness {
            0 => own.hand,
            rightness => Some(if rightness > 0 { Hand::Right } else { Hand::Left }),
        };
        notes.push(Note {
            velocity: velocity.or(own.velocity),
            hand,
            ..Note::new(own.key, onset, release)
        });
    }
    notes.sort_by_key(|note| note.onset);
    let first = notes.first().map_or(Micros::ZERO, |first| first.onset);
    notes.iter_mut().for_each(|it| (it.onset, it.release) = (it.onset - first, it.release - first));
    notes
}

/// How many times as long as the draft a pass typically takes.
pub fn pace(draft: &[Note], played: &[Note], pass: &Pass) -> Option<f64> {
    let ratio = |span: &[(usize, usize)]| {
        let (from, to) = (span[0], span[STRIDE]);
        let took = played[to.0].onset - played[from.0].onset;
        let due = draft[to.1].onset - draft[from.1].onset;
        (took.min(due) > Note::CHORD_TOLERANCE).then(|| took.seconds() / due.seconds())
    };
    typical(&mut pass.matches.windows(STRIDE + 1).filter_map(ratio).collect::<Vec<_>>())
}

/// The mean of the middle half of the values, which no one slip or hesitation moves. Sorts them.
pub fn typical(values: &mut [f64]) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let outer = (values.len() + 1) / 4;
    let middle = &values[outer..values.len() - outer];
    (!middle.is_empty()).then(|| middle.iter().sum::<f64>() / middle.len() as f64)
}
