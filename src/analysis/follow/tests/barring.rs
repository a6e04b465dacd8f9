//! The bars of songs that came without any.

use std::sync::Arc;

use super::learner::key;
use crate::analysis::follow::score_of_take;
use crate::model::{Format, Metre, Micros, Note, Quarters, Score, Take, TempoMap, Ticks};

fn take(onsets_ms: impl IntoIterator<Item = i64>) -> Take {
    let note = |ms| Note::new(key(60), Micros::from_millis(ms), Micros::from_millis(ms + 100));
    Take { notes: onsets_ms.into_iter().map(note).collect(), ..Take::default() }
}

/// At 120 quarter notes a minute, with metres from so many quarter notes on.
fn midi(take: Take, metres: &[(i64, &str)]) -> Score {
    let change = |&(at, metre): &(i64, &str)| (Ticks(at * Quarters::ONE.0), metre.parse().unwrap());
    let map = TempoMap::new(Quarters::PARTS, Vec::new(), metres.iter().map(change).collect());
    score_of_take(&Take { tempo_map: Some(Arc::new(map)), ..take }, Format::Midi)
}

fn labels(score: &Score) -> Vec<&str> {
    score.notes.iter().map(|note| score.bars[note.bar as usize].label.as_str()).collect()
}

#[test]
fn midi_is_barred_by_its_metres_from_the_bar_of_its_first_note() {
    let late = Take { offset: Micros::from_millis(2500), ..take((0..8).map(|at| at * 500)) };
    let score = midi(late, &[(0, "3/4"), (9, "2/4")]);
    assert_eq!(labels(&score), ["1", "2", "2", "2", "3", "3", "4", "4"]);
    assert_eq!(score.notes[0].start, Quarters::ratio(2, 1));
    assert_eq!(score.bars[2].metre, Metre::new(2, 4).unwrap());
}

#[test]
fn a_note_just_ahead_of_a_bar_line_is_on_it() {
    let score = midi(take([0, 1900, 1990]), &[]);
    assert_eq!(labels(&score), ["1", "1", "2"]);
    assert_eq!(score.notes[2].start, score.bars[1].start);
}

#[test]
fn a_long_rest_keeps_the_bar_numbers_but_not_the_bars() {
    let score = midi(take([0, 6000, 2_000_000_000]), &[]);
    assert_eq!(labels(&score), ["1", "4", "1000001"]);
    assert_eq!(score.bars.len(), 5);
}

#[test]
fn text_is_barred_in_fours_of_its_commonest_step_at_a_pace_to_count() {
    let bars = |step: i64, format| score_of_take(&take((0..32).map(|at| at * step)), format).bars;
    assert_eq!(bars(500, Format::Fingered).len(), 8);
    assert_eq!(bars(125, Format::Fingered).len(), 2);
    assert_eq!(bars(2000, Format::Fingered).len(), 16);
    assert_eq!(bars(300, Format::Solfege).len(), 8);
}
