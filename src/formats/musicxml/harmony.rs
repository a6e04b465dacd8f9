//! Chord symbols, which make a lead sheet of a score that has only a melody.

use super::notations::pitch_class;
use super::printed::PrintedBar;
use super::tree::Element;
use crate::model::{Bar, Harmony, Quarters};

/// The semitones above the root of each degree of a dominant chord, from the first.
const DEGREES: [u8; 7] = [0, 2, 4, 5, 7, 9, 10];

/// The chord of a `harmony` element. One with no root, or of the kind `none`, has no tones.
pub fn read(element: Element, start: Quarters) -> Harmony {
    let class = |name, step, alter| {
        let note = element.child(name)?;
        let alter = note.child(alter).and_then(Element::number).unwrap_or(0.0);
        Some((pitch_class(note.child(step)?)? + alter).round().rem_euclid(12.0) as u8)
    };
    let kind = element.child("kind").map(Element::text).unwrap_or_default();
    let Some(root) = class("root", "root-step", "root-alter").filter(|_| kind != "none") else {
        return Harmony { start, bass: 0, tones: 0 };
    };
    let bass = class("bass", "bass-step", "bass-alter").unwrap_or(root);
    let added = element.all("degree").filter_map(|degree| {
        degree.child("degree-type").filter(|it| it.text() != "subtract")?;
        let value = (degree.child("degree-value")?.number()? as usize).checked_sub(1)?;
        let alter = degree.child("degree-alter").and_then(Element::number).unwrap_or(0.0);
        Some((f64::from(DEGREES[value % DEGREES.len()]) + alter).rem_euclid(12.0) as u8)
    });
    let intervals = intervals(&kind).into_iter().chain(added);
    let tones = intervals.fold(1 << bass, |tones, step| tones | 1 << ((root + step) % 12));
    Harmony { start, bass, tones }
}

/// The semitones above the root, worked out from the words in the kind's name.
fn intervals(kind: &str) -> Vec<u8> {
    let has = |words: &[&str]| words.iter().any(|word| kind.contains(word));
    let third = match kind {
        "suspended-second" => 2,
        "suspended-fourth" => 5,
        "power" | "pedal" => 0,
        _ if has(&["minor", "diminished"]) => 3,
        _ => 4,
    };
    let fifth = 7 - u8::from(has(&["diminished"])) + u8::from(has(&["augmented"]));
    let seventh = match kind {
        "major-sixth" | "minor-sixth" | "diminished-seventh" => 9,
        _ if has(&["major-"]) => 11,
        _ if has(&["dominant", "minor-", "half-", "seventh"]) => 10,
        _ => 0,
    };
    let extensions = [(&["ninth", "11th", "13th"][..], 2), (&["11th"], 5), (&["13th"], 9)];
    let extensions = extensions.into_iter().filter(|(words, _)| has(words)).map(|(_, step)| step);
    [0, third, fifth, seventh].into_iter().chain(extensions).collect()
}

/// The symbols in playing order, or none if a second staff writes the accompaniment out.
pub fn of_lead_sheet(printed: &[PrintedBar], bars: &[Bar]) -> Vec<Harmony> {
    /// More in one bar could only serve to exhaust memory through repeats.
    const MOST_IN_A_BAR: usize = 16;
    if printed.iter().flat_map(|bar| &bar.notes).any(|note| note.staff > 0) {
        return Vec::new();
    }
    let of_bar = |bar: &Bar| {
        let (line, length) = (bar.start, bar.length);
        let symbols = printed[bar.written as usize].harmonies.iter().take(MOST_IN_A_BAR);
        symbols
            .map(move |it| Harmony { start: line + it.start.clamp(Quarters::ZERO, length), ..*it })
    };
    let mut harmonies: Vec<Harmony> = bars.iter().flat_map(of_bar).collect();
    harmonies.sort_by_key(|harmony| harmony.start);
    harmonies
}
