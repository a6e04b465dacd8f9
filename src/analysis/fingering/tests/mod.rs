//! The shipped tables on passages whose hands and fingers every teacher would agree on.

mod any_notes;
mod fingers;
mod hands;

use super::finger;
use crate::model::{Fingering, HandSpan, Key, Micros, Note};

fn note(key: u8, onset: i64, length: i64) -> Note {
    let [onset, release] = [onset, onset + length].map(Micros::from_millis);
    Note::new(Key::new(key).unwrap(), onset, release)
}

/// The keys of some names, such as `C4 E4`.
fn keys(names: &str) -> Vec<u8> {
    names.split_whitespace().map(|name| name.parse::<Key>().unwrap().number()).collect()
}

/// Keys played one after another, `step` milliseconds apart.
fn line(keys: &[u8], step: i64) -> Vec<Note> {
    (0..).zip(keys).map(|(at, &key)| note(key, at * step, step)).collect()
}

/// Chords such as `C4 E4, D4 F4`, played `step` milliseconds apart.
fn chords(names: &str, step: i64) -> Vec<Note> {
    let chord = |(at, names)| keys(names).into_iter().map(move |key| note(key, at * step, step));
    (0..).zip(names.split(',')).flat_map(chord).collect()
}

/// Some octaves of a major scale, rising.
fn major_scale(tonic: u8, octaves: u8) -> Vec<u8> {
    let key = |step: u8| tonic + 12 * (step / 7) + [0, 2, 4, 5, 7, 9, 11][usize::from(step % 7)];
    (0..=7 * octaves).map(key).collect()
}

fn up_and_down<T: Copy>(rising: &[T]) -> Vec<T> {
    rising.iter().chain(rising.iter().rev().skip(1)).copied().collect()
}

fn estimate(notes: &[Note]) -> Vec<Fingering> {
    finger(notes, HandSpan::MEDIUM)
}
