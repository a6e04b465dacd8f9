//! Where rests stand when two voices share a staff.

use super::clefs::{height, middle_line};
use crate::model::{Entry, Pitch};

/// The lines and spaces to leave between a rest and the other voice's notes.
const CLEARANCE: i8 = 5;
/// The C of octave 0, below which notation has no names.
const LOWEST_WRITTEN: i8 = 7;

pub fn place(voices: &mut [Vec<Entry>]) {
    if let [upper, lower] = voices {
        clear(upper, lower, 1);
        clear(lower, upper, -1);
    }
}

/// Keeps rests clear of the other voice's notes: above them if `side` is 1, below if it is -1.
fn clear(entries: &mut [Entry], other: &[Entry], side: i8) {
    for rest in entries.iter_mut().filter(|entry| entry.heads.is_empty() && !entry.hidden) {
        let later = &other[other.partition_point(|entry| entry.end() <= rest.start)..];
        let heads = later.iter().take_while(|e| e.start < rest.end()).flat_map(|e| &e.heads);
        let reach = heads.map(|head| side * height(head.pitch, rest.register)).max();
        // A rest sits on a line.
        let distance = reach.map_or(0, |reach| (reach + CLEARANCE + 1).max(0) / 2 * 2);
        let degree = (middle_line(rest.register) + side * distance).max(LOWEST_WRITTEN);
        rest.rest_at = Some(Pitch { degree, alter: 0 });
    }
}
