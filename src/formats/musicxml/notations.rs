//! What a `note` element says besides its time: its key, ties, ornaments and fingers.

use super::hands;
use super::passes::Passes;
use super::printed::{Tie, TieMark};
use super::tree::Element;
use crate::model::Key;

/// The semitones from C up to the letter in this element.
pub fn pitch_class(step: Element) -> Option<f64> {
    const SEMITONES_FROM_A: [f64; 7] = [9.0, 11.0, 0.0, 2.0, 4.0, 5.0, 7.0];
    let &[letter] = step.text().as_bytes() else { return None };
    SEMITONES_FROM_A.get(usize::from(letter.to_ascii_uppercase().checked_sub(b'A')?)).copied()
}

pub fn key(pitch: Element, transposition: f64) -> Option<Key> {
    let step = pitch_class(pitch.child("step")?)?;
    let alter = pitch.child("alter").and_then(Element::number).unwrap_or(0.0);
    let octave = pitch.child("octave")?.number()?;
    let number = (12.0 * (octave + 1.0) + step + alter + transposition).round();
    Key::new(number as u8).filter(|_| number >= 0.0)
}

/// How the note is tied to the note before it, and to the note after it.
///
/// `tie` is the sound of a tie and `tied` its picture, so the first decides where a note has it.
pub fn ties(note: Element) -> (Tie, Tie) {
    let types = |name| {
        let marks = note.descendants().filter(move |mark| mark.name() == name);
        marks.filter_map(|mark| mark.attribute("type"))
    };
    let (sounded, drawn): (Vec<_>, Vec<_>) = (types("tie").collect(), types("tied").collect());
    // A curve that starts and then stops on one note leads into or out of a repeat, or nowhere.
    let is_one_sided = drawn == ["start", "stop"];
    let marks = if sounded.is_empty() { &drawn } else { &sounded };
    let has = |kind| marks.iter().any(|mark| mark == kind);
    let end = |kind| match has(kind) {
        true if !is_one_sided => TieMark::Marked,
        // `continue` shapes a curve across a line break, but some programs write it in a chain.
        is_marked if is_marked || has("continue") => TieMark::Doubtful,
        _ => TieMark::Unmarked,
    };
    let tie = |kind| {
        let sound = note.all("tie").find(|tie| tie.is("type", kind));
        Tie { mark: end(kind), passes: sound.map_or(Passes::ANY, Passes::of) }
    };
    (tie("stop"), tie("start"))
}

pub fn is_ornamented(note: Element) -> bool {
    note.descendants().any(|detail| match detail.name() {
        "ornaments" => detail.children().next().is_some(),
        name => matches!(name, "glissando" | "slide"),
    })
}

/// The printed fingers. An alternative or a substitution counts only where there is no other.
pub fn fingers(note: Element) -> Vec<u8> {
    let mut marks: Vec<_> =
        note.descendants().filter(|detail| detail.name() == "fingering").collect();
    let is_second = |mark: &Element| mark.is("substitution", "yes") || mark.is("alternate", "yes");
    if marks.iter().all(is_second) {
        marks.truncate(1);
    } else {
        marks.retain(|mark| !is_second(mark));
    }
    marks.iter().flat_map(|mark| hands::digits(&mark.text())).collect()
}
