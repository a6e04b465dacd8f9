//! Moves the bar lines to where the player says that they are.

use crate::model::{Quantisation, QuantisedBar, Quarters};

/// Draws the bar lines afresh in the opening metre, the first of them so many beats after the first note.
pub fn begin_with_upbeat(read: &mut Quantisation, beats: f64) {
    /// An upbeat is rounded to this many parts of a beat, which hold triplets and sixteenths.
    const PARTS: i64 = 12;
    let metre = read.bars[0].metre;
    let (beat, full) = (metre.beat_length().0, metre.bar_length().0);
    let parts =
        ((beats * PARTS as f64).round() as i64).rem_euclid(PARTS * i64::from(metre.beats()));
    let upbeat = parts * beat / PARTS;
    // The first bar begins with the beat in which the first note falls.
    let opening = (upbeat + beat - 1) / beat * beat;
    let first = read.notes.iter().map(|note| note.start).min().unwrap_or_default();
    let shift = Quarters(opening - upbeat) - first;
    read.notes.iter_mut().for_each(|note| note.start += shift);
    read.beats.iter_mut().for_each(|beat| beat.position += shift);

    let end = read.notes.iter().map(|note| note.start + note.length).max().unwrap_or_default();
    let bar = |number, start, length| QuantisedBar {
        number,
        start: Quarters(start),
        length: Quarters(length),
        metre,
    };
    let whole = (1..).zip((opening..end.0).step_by(full as usize));
    read.bars = Vec::from_iter((opening > 0).then(|| bar(0, 0, opening)));
    read.bars.extend(whole.map(|(number, start)| bar(number, start, full)));
    read.beats.retain(|beat| (0..end.0).contains(&beat.position.0));
    for own in &mut read.beats {
        let from_bar_line = own.position.0 - opening;
        own.bar = from_bar_line.div_euclid(full) + 1;
        own.beat = (from_bar_line.rem_euclid(full) / beat) as u8 + 1;
    }
}
