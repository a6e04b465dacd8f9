//! Which name each key gets: F sharp or G flat.
//!
//! Names are places on the line of fifths, with C at 0, G at 1 and F at -1; places twelve apart are
//! one key. The notes of a scale, minor leading notes included, are spelled as the scale has them.
//! Any other note leans towards the names around it, and towards where it resolves.

use super::bars::Bars;
use super::{Role, SheetNote, keys};
use crate::model::{Hand, Key, Micros, Pitch, QuantisedBar, Quarters, Score, SpeltKey, Tonality};

/// From F double flat to B double sharp.
const NAMES: std::ops::RangeInclusive<i8> = -15..=19;
/// From F flat to B sharp.
const SINGLE_ACCIDENTALS: std::ops::RangeInclusive<i8> = -8..=12;
/// How many presses on either side count as a note's surroundings.
const NEARBY: usize = 8;
/// How many presses ahead a note's resolution is looked for.
const AHEAD: usize = 16;
/// Costs are in fifths from the middle of the key.
const SURROUNDINGS: f32 = 1.0;
const RESOLUTION: f32 = 4.0;
const DOUBLE_ACCIDENTAL: f32 = 2.0;
/// The cost of each augmented or diminished interval in a chord, other than the tritone.
const CLASH: f32 = 1.5;

pub fn spell(presses: &mut [SheetNote], bars: &Bars, keys: &[Tonality]) {
    let key_of = |press: &SheetNote| keys[bars.index_at(press.start)];
    let mut names: Vec<i8> =
        presses.iter().map(|press| usual_name(press.key, key_of(press))).collect();
    for (at, press) in presses.iter().enumerate() {
        let (key, usual) = (key_of(press), names[at]);
        let degree = usual - key.fifths;
        if (-1..=5).contains(&degree) || key.minor && degree == 8 {
            continue;
        }
        let other = if degree > 0 { usual - 12 } else { usual + 12 };
        let around = at.saturating_sub(NEARBY)..presses.len().min(at + NEARBY + 1);
        let is_twin = |other: usize| presses[other].key.index() % 12 == press.key.index() % 12;
        let twin = (around.start..at).find(|&i| is_twin(i) && presses[i].start == press.start);
        let resolution = resolution(presses, at).map(|to| names[to]);
        let cost = |name: i8| {
            let others = around.clone().filter(|&other| !is_twin(other));
            let gaps = others.clone().map(|other| f32::from(name.abs_diff(names[other])));
            let clashes =
                others.filter(|&i| presses[i].start == press.start && name.abs_diff(names[i]) > 6);
            (f32::from(name) - middle(key)).abs()
                + SURROUNDINGS * gaps.sum::<f32>() / around.len() as f32
                + CLASH * clashes.count() as f32
                + DOUBLE_ACCIDENTAL * f32::from(!SINGLE_ACCIDENTALS.contains(&name))
                // A semitone between two letters is five fifths.
                - RESOLUTION * f32::from(resolution.is_some_and(|to| to.abs_diff(name) == 5))
        };
        if let Some(twin) = twin {
            names[at] = names[twin];
        } else if NAMES.contains(&other) && cost(other) < cost(usual) {
            names[at] = other;
        }
    }
    for (press, name) in presses.iter_mut().zip(names) {
        press.pitch = pitch(press.key, name);
    }
}

/// Spells keys as they would be written at these times in a score, which keeps no spelling of its own.
pub fn spell_in_score(score: &Score, wanted: Vec<(Quarters, &mut SpeltKey)>) {
    if wanted.is_empty() {
        return;
    }
    let bars = score.bars.iter().map(|it| QuantisedBar {
        number: 1,
        start: it.start,
        length: it.length,
        metre: it.metre,
    });
    let bars = Bars::new(&Vec::from_iter(bars));
    let written = score.notes.iter().map(|it| (it.start, it.note.key));
    let mut places = Vec::from_iter(written.chain(wanted.iter().map(|(at, it)| (*at, it.key))));
    places.sort_unstable();
    places.dedup();
    let press = |&(start, key): &(Quarters, Key)| SheetNote {
        start,
        end: start,
        onset: Micros::ZERO,
        release: Micros::ZERO,
        key,
        pitch: Pitch::default(),
        hand: Hand::Right,
        digit: None,
        is_loose: false,
        role: Role::Plain,
    };
    let mut presses = Vec::from_iter(places.iter().map(press));
    let keys = keys::find(&presses, &bars);
    spell(&mut presses, &bars, &keys.local);
    for (start, spelt) in wanted {
        spelt.sharps = presses[places.partition_point(|&it| it < (start, spelt.key))].pitch.alter;
    }
}

/// In C major the usual names run from E flat to G sharp, and in A minor from B flat to D sharp.
fn middle(key: Tonality) -> f32 {
    f32::from(key.fifths) + if key.minor { 3.4 } else { 2.4 }
}

fn usual_name(key: Key, tonality: Tonality) -> i8 {
    let flattest = tonality.fifths - if tonality.minor { 2 } else { 3 };
    flattest + ((key.index() * 7 % 12) as i8 - flattest).rem_euclid(12)
}

/// The press a semitone away, if that is where the note's line goes next.
fn resolution(presses: &[SheetNote], from: usize) -> Option<usize> {
    let note = &presses[from];
    let step = |to: usize| presses[to].key.number().abs_diff(note.key.number());
    let ahead = (from + 1..presses.len()).take(AHEAD);
    let mut steps = ahead.filter(|&to| presses[to].start > note.start && matches!(step(to), 1 | 2));
    steps.next().filter(|&to| step(to) == 1)
}

fn pitch(key: Key, name: i8) -> Pitch {
    let alter = (name + 1).div_euclid(7);
    let octave = (i16::from(key.number()) - i16::from(alter)).div_euclid(12) as i8;
    Pitch { degree: 7 * octave + (4 * name).rem_euclid(7), alter }
}
