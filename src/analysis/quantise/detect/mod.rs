//! Finds the beats, metre and bar lines in free playing.
//!
//! The notes are grouped into `chords`, and the `sound` of each gives its `accent`. The `tracker`
//! decodes rhythm and tempo together over a `lattice` of one bar, for a given metre and rough tempo.
//! `choice` finds those two by trying many on excerpts.

mod accent;
mod beam;
mod choice;
mod chords;
mod figures;
mod lattice;
mod sound;
mod style;
mod tracker;

use std::cmp::min_by;

use super::QuantiseInput;
use super::draft::Draft;
use crate::model::{Metre, QuantiseOptions, Quarters};
use chords::Chord;
use lattice::{BEAT, Lattice};
use sound::Sound;
use style::Style;
use tracker::{BeatTracker, Manner, Track};

/// The hypotheses kept for each chord of the whole performance.
const WIDTH: usize = 60;

/// Some chords in a row.
#[derive(Clone, Copy)]
struct Passage<'a> {
    chords: &'a [Chord],
    /// One per chord.
    sounds: &'a [Sound],
}

pub(super) fn read(input: &QuantiseInput, options: &QuantiseOptions) -> Draft {
    let chords = chords::chords(&input.take.notes, input.hands);
    if chords.is_empty() {
        return Draft::default();
    }
    let sounds = sound::sounds(input.take, input.hands, &chords);
    let passage = Passage { chords: &chords, sounds: &sounds };
    let style = Style::of(&input.take.notes, &chords);
    let (metre, beat) = choice::choose(passage, style, options);

    let lattice = Lattice::new(metre.into(), beat, style);
    let accents = accent::accents(passage, metre.into(), beat, style);
    let follow = |lattice: &Lattice, manner: Manner| {
        BeatTracker { lattice, beat, style, manner, width: WIDTH }.track(&chords, &accents)
    };
    let first = |manner| (follow(&lattice, manner), manner);
    let (first_pass, manner) = [Manner::STRICT, Manner::FREE]
        .map(first)
        .into_iter()
        .fold(first(Manner::usual(style)), |best, other| {
            min_by(best, other, |a, b| a.0.cost.total_cmp(&b.0.cost))
        });
    let track = follow(&lattice.adapted(&first_pass.landings, style), manner);
    draft(&chords, &track, &lattice, metre)
}

/// Writes a track out in bars, from the beat in which the first chord falls.
fn draft(chords: &[Chord], track: &Track, lattice: &Lattice, metre: Metre) -> Draft {
    let written = |parts: i64| Quarters(parts * metre.beat_length().0 / i64::from(BEAT));
    let in_bar = |point: u16| i64::from(lattice.nodes[usize::from(point)].position);
    let mut draft = Draft::default();
    let mut position = in_bar(track.landings[0].node) % i64::from(BEAT);
    for (index, (chord, landing)) in chords.iter().zip(&track.landings).enumerate() {
        position += i64::from(landing.length);
        let start = (index == 0 || landing.length > 0).then(|| written(position));
        draft.starts.extend(chord.notes.clone().map(|_| start));
        draft.anchors.extend(start.map(|start| (chord.time, start)));
        let downbeat = written(position - in_bar(landing.node));
        if downbeat < Quarters::ZERO && index == 0 {
            draft.bars.push(downbeat + metre.bar_length(), metre);
        }
        while draft.bars.end() < downbeat {
            draft.bars.push(metre.bar_length().min(downbeat - draft.bars.end()), metre);
        }
    }
    draft.bars.push(metre.bar_length(), metre);
    draft
}
