//! Some playing as a piano roll.

use std::fmt::Write;
use std::ops::Range;

use maud::{PreEscaped, html};

use super::{STYLE, px};
use crate::model::{Hand, Micros, PlayedNote};

const WIDTH: f64 = 1000.0;
/// The shortest note can still be seen.
const SHORTEST: f64 = 1.5;
/// The roll has room for at least these keys, so that a few notes are not drawn as blocks.
const USUAL_KEYS: [u8; 2] = [48, 79];

/// A picture of its own, which stretches to the size that it is given. The hands differ in colour.
pub fn roll(notes: &[PlayedNote], span: Range<Micros>) -> String {
    let keys = || notes.iter().map(|note| note.key.number()).chain(USUAL_KEYS);
    let (low, high) = (keys().min().unwrap_or(0), keys().max().unwrap_or(0));
    let x = |time: Micros| {
        WIDTH * (time - span.start).0 as f64 / (span.end - span.start).0.max(1) as f64
    };
    let path = |hand: Hand| {
        let mut path = String::new();
        for note in notes.iter().filter(|note| note.fingering.finger.hand() == hand) {
            let (left, top) = (px(x(note.onset)), high - note.key.number() + 2);
            let length = px((x(note.release) - x(note.onset)).max(SHORTEST));
            let _ = write!(path, "M{left} {top}h{length}v1h-{length}z");
        }
        path
    };
    let picture = html! {
        svg.figure xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (high - low + 5) }
            preserveAspectRatio="none" {
            style { (PreEscaped(STYLE)) }
            path.shaky d=(path(Hand::Left)) {}
            path.medium d=(path(Hand::Right)) {}
        }
    };
    picture.into_string()
}
