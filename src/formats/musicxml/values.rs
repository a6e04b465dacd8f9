//! Note values, in quarter notes.

use super::tree::Element;

/// MusicXML's names for note values, each half the one before. The first is 32 quarter notes.
pub const VALUE_NAMES: [&str; 14] = [
    "maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th",
    "128th", "256th", "512th", "1024th",
];

/// The value that an element such as `type` names.
pub fn named(element: Element) -> Option<f64> {
    let name = element.text();
    Some(32.0 / f64::from(1 << VALUE_NAMES.iter().position(|&known| known == name)?))
}

pub fn dotted(value: f64, dots: usize) -> f64 {
    value * (2.0 - 1.0 / f64::from(1 << dots.min(4)))
}

/// The value given by a child that names it and by children that dot it.
pub fn written(element: Element, name: &'static str, dot: &'static str) -> Option<f64> {
    Some(dotted(named(element.child(name)?)?, element.all(dot).count()))
}

/// The share of its printed value that a note of a tuplet lasts.
pub fn tuplet_ratio(note: Element) -> Option<f64> {
    let ratio = note.child("time-modification")?;
    let count = |name| ratio.child(name)?.number().filter(|&count| count >= 1.0);
    Some(count("normal-notes")? / count("actual-notes")?)
}
