//! Finds the beats, metre and bar lines in free playing.
//!
//! The notes are grouped into `chords`. The `sound` and the timing of each give its `features`, from
//! which a `network` estimates the chord's place in the bar, in terms of some `classes`. For a given
//! `Pulse`, which is a metre and a rough tempo, the `BeatTracker` then finds the likeliest path
//! through a `Lattice` of the positions in one bar, given the `evidence` of the network and of each
//! chord's `accent`. `choice` finds the pulse by tracking excerpts in several, for each of the
//! performance's `sections`. The tracker may also be told what a learned song has `written`.
//!
//! Time and memory grow in line with the number of notes. The steps are these.
//!
//! 1. **Chords.** Presses are grouped by their gap, the pace around them, their overlap and their
//!    hands.
//! 2. **The network.** A convolutional network of about 80,000 weights reads each chord's timing,
//!    lines, harmony and likeness to its neighbours. It gives odds for the chord's place in the
//!    bar, its written distance from the last, the metre, and the genre: concert music, pop or a
//!    lesson.
//! 3. **Accents.** A few cues that hold in any texture, such as long notes, a new bass and a change
//!    of harmony, score each chord as the start of a beat and of a bar.
//! 4. **Tracking.** A beam search decodes rhythm and tempo together. Its states are the points of
//!    one bar, and each hypothesis carries a drifting tempo. It adds up the network's odds, the
//!    accents, a fitted table of rhythms and the error in timing. Pauses, restarts and ornaments
//!    each have a cost.
//! 5. **Level and metre.** Four excerpts are tracked at the network's tempo and its simple
//!    multiples. The choice weighs the track's cost, the network's votes, the strength of the
//!    downbeats, the notes to a beat, and how well figures recur after a beat, a bar and a phrase.
//! 6. **The whole** is tracked with the network told that metre and tempo, and then again with the
//!    rhythms of the first pass made likelier.
//!
//! Step 4 is a metrical hidden Markov model, one of the family compared by Nakamura, Yoshii and
//! Sagayama ([2017](https://arxiv.org/abs/1701.08343)). Step 6 is a simple form of the
//! piece-specific score models of Nakamura and Yoshii ([2019](https://arxiv.org/abs/1908.06969)).

pub mod accent;
mod beam;
mod choice;
pub mod chords;
pub mod classes;
mod evidence;
pub mod features;
mod figures;
pub mod lattice;
pub mod network;
mod sections;
pub mod sound;
mod tracker;
mod votes;
pub mod written;

use std::cmp::min_by;

use super::draft::Draft;
use super::{QuantiseInput, ScoreRun};
use crate::model::{Doubt, Metre, QuantiseOptions, Quarters};
use accent::{Accent, accents};
use chords::Chord;
use classes::{BEAT, Pulse};
use evidence::{accented, evidence};
use lattice::Lattice;
use network::{Model, Odds};
use sections::Section;
use sound::Sound;
use tracker::{BeatTracker, Manner, Track};
use written::Expected;

/// The hypotheses kept for each chord of the whole performance.
const WIDTH: usize = 60;

/// Some chords in a row.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub chords: &'a [Chord],
    /// One per chord.
    pub sounds: &'a [Sound],
}

impl Passage<'_> {
    fn part(self, range: std::ops::Range<usize>) -> Self {
        Self { chords: &self.chords[range.clone()], sounds: &self.sounds[range] }
    }

    fn odds(self, model: &Model, pulse: Option<(Pulse, &[Accent])>) -> Vec<Odds> {
        model.run(&features::features(self, pulse), self.sounds, |_| {})
    }
}

/// With a `guide`, the options give the pulse that `written::pulse` found.
pub(super) fn read(
    model: &Model,
    input: &QuantiseInput,
    options: &QuantiseOptions,
    guide: Option<ScoreRun>,
) -> Draft {
    let mut draft = Draft::default();
    let chords = chords::chords(&input.take.notes, input.hands);
    if chords.is_empty() {
        return draft;
    }
    let sounds = sound::sounds(input.take, input.hands, &chords);
    let passage = Passage { chords: &chords, sounds: &sounds };
    let sections = sections::sections(model, passage, options);
    for section in &sections {
        let passage = passage.part(section.chords.clone());
        let lattice = Lattice::new(section.pulse, section.style, &model.rhythms(section.style));
        let expected = guide.map(|run| written::expected(passage.chords, run, section.pulse.metre));
        let track = track(model, passage, section, &lattice, &expected.unwrap_or_default());
        append(&mut draft, passage.chords, &track, &lattice, section.pulse.metre);
    }
    if let [Section { runner_up: Some(Pulse { metre, beat }), .. }] = sections[..] {
        draft.doubt =
            Some(Doubt::RunnerUp { metre, bpm: f64::from(60.0 / beat).clamp(10.0, 400.0) });
    }
    draft
}

/// Tracks a passage in each manner of playing, and then once more in the manner that fitted best,
/// with the rhythms of that first pass made likelier.
fn track(
    model: &Model,
    passage: Passage,
    section: &Section,
    lattice: &Lattice,
    expected: &[Expected],
) -> Track {
    let (pulse, accents) = (section.pulse, accents(passage, section.pulse));
    let odds = passage.odds(model, Some((pulse, &accents)));
    let of_chord = |(odds, accent)| accented(evidence(model, odds), accent, lattice.shape);
    let evidence: Vec<_> = odds.iter().zip(accents).map(of_chord).collect();
    let follow = |lattice: &Lattice, manner: Manner| {
        BeatTracker { lattice, beat: pulse.beat, manner, width: WIDTH, expected }
            .track(passage.chords, &evidence)
    };
    let [first, others @ ..] =
        Manner::of(section.style).map(|manner| (follow(lattice, manner), manner));
    let cheaper =
        |best, other| min_by(best, other, |a: &(Track, _), b| a.0.cost.total_cmp(&b.0.cost));
    let (first_pass, manner) = others.into_iter().fold(first, cheaper);
    follow(&lattice.adapted(&first_pass.landings), manner)
}

/// Writes a track out in bars. The first one starts with the beat in which its first chord falls, and
/// any later one with a whole bar.
fn append(draft: &mut Draft, chords: &[Chord], track: &Track, lattice: &Lattice, metre: Metre) {
    let written = |parts: u32| Quarters(i64::from(parts) * metre.beat_length().0 / i64::from(BEAT));
    let opening = lattice.node(track.landings[0].node).position;
    let skipped = if draft.starts.is_empty() { opening / BEAT * BEAT } else { 0 };
    let mut position = draft.bars.end() + written(opening - skipped);
    if skipped > 0 {
        draft.bars.push(metre.bar_length() - written(skipped), metre);
    }
    let mut downbeat = Quarters::ZERO;
    for (index, (chord, landing)) in chords.iter().zip(&track.landings).enumerate() {
        position += written(landing.length.into());
        let start = (index == 0 || landing.length > 0).then_some(position);
        draft.starts.extend(chord.notes.clone().map(|_| start));
        draft.anchors.extend(start.map(|start| (chord.time, start)));
        downbeat = position - written(lattice.node(landing.node).position);
        while draft.bars.end() < downbeat {
            draft.bars.push(metre.bar_length().min(downbeat - draft.bars.end()), metre);
        }
    }
    if downbeat >= Quarters::ZERO {
        draft.bars.push(metre.bar_length(), metre);
    }
}
