//! The settings that `attributes` elements put in force for a part and for each of its staves.

use super::tree::Element;
use crate::formats::FormatError;
use crate::model::Metre;

pub struct Attributes {
    /// The units of duration in a quarter note.
    pub divisions: f64,
    pub metre: Metre,
    pub staves: Vec<Staff>,
}

#[derive(Clone, Copy, Default)]
pub struct Staff {
    pub in_bass_clef: bool,
    /// In semitones, from the written pitch to the one that sounds.
    pub transposition: f64,
    pub is_silent: bool,
}

/// The staff, from 0, that an element's `number` names.
pub fn staff_number(element: Element) -> Option<u8> {
    Some(element.attribute("number")?.parse::<u8>().ok()?.saturating_sub(1))
}

/// Whether `staff-details` make their staff an ossia, an editor's suggestion, a cue or a second
/// view of another staff. None of those is played. `None` if they do not say.
pub fn makes_silent(details: Element) -> Option<bool> {
    Some(matches!(
        &*details.child("staff-type")?.text(),
        "ossia" | "editorial" | "cue" | "alternate"
    ))
}

impl Attributes {
    pub fn new(staves: u8) -> Self {
        Self { divisions: 1.0, metre: Metre::COMMON, staves: vec![Staff::default(); staves.into()] }
    }

    pub fn read(&mut self, attributes: Element) -> Result<(), FormatError> {
        for element in attributes.children() {
            let number = staff_number(element);
            match (element.name(), self.staves.get_mut(usize::from(number.unwrap_or(0)))) {
                ("divisions", _) => {
                    self.divisions = element.number().filter(|&n| n > 0.0).ok_or_else(|| {
                        element
                            .fault("<divisions> must be a number above 0; export the score again")
                    })?;
                }
                ("time", _) => self.metre = metre(element).unwrap_or(self.metre),
                ("clef", Some(staff)) => {
                    staff.in_bass_clef =
                        element.child("sign").is_some_and(|sign| sign.text() == "F");
                }
                ("staff-details", Some(staff)) => {
                    staff.is_silent = makes_silent(element).unwrap_or(staff.is_silent);
                }
                ("transpose", Some(staff)) => {
                    let part = |name| element.child(name).and_then(Element::number).unwrap_or(0.0);
                    let semitones = part("chromatic") + 12.0 * part("octave-change");
                    let staves = if number.is_some() {
                        std::slice::from_mut(staff)
                    } else {
                        &mut self.staves
                    };
                    staves.iter_mut().for_each(|staff| staff.transposition = semitones);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Reads a time signature. Sums such as 3+2/8 and 2/4+3/8 become one fraction.
fn metre(time: Element) -> Option<Metre> {
    let mut sum: Option<(u8, u8)> = None;
    for (beats, unit) in time.all("beats").zip(time.all("beat-type")) {
        let count = beats
            .text()
            .split('+')
            .try_fold(0u8, |sum, n| sum.checked_add(n.trim().parse().ok()?))?;
        let unit = Metre::new(count, unit.text().parse().ok()?)?.unit();
        let (so_far, old_unit) = sum.unwrap_or((0, unit));
        let common = unit.max(old_unit);
        let count = count.checked_mul(common / unit)?;
        sum = Some((so_far.checked_mul(common / old_unit)?.checked_add(count)?, common));
    }
    sum.and_then(|(count, unit)| Metre::new(count, unit))
}
