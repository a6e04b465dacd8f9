//! What a score says besides its notes: tempo marks, repeat signs, endings and jumps.

use super::tree::Element;
use super::words::{Instruction, instruction};
use crate::model::{Micros, Quarters};

/// In quarter notes a minute. A tempo outside it is a slip, or a trick of playback.
const TEMPO_RANGE: std::ops::RangeInclusive<f64> = 4.0..=2000.0;
/// MusicXML's names for note values, each half the one before. The first is 32 quarter notes.
pub const VALUE_NAMES: [&str; 14] = [
    "maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th",
    "128th", "256th", "512th", "1024th",
];

/// The signs of one bar that change the order of playing. Segnos and codas have names, which are
/// empty where the file gives none.
#[derive(Clone, Debug, Default)]
pub struct Signs {
    pub repeat_start: bool,
    /// A start-repeat sign on the closing bar line.
    pub repeat_start_after: bool,
    pub repeat_end: Option<Repeat>,
    /// An end-repeat sign on the opening bar line.
    pub repeat_end_before: Option<Repeat>,
    /// The passes of an ending that starts here.
    pub ending: Option<Vec<u32>>,
    pub ending_stops: bool,
    pub segno: Option<Landmark>,
    pub coda: Option<Landmark>,
    pub to_coda: Option<String>,
    pub jump: Option<Jump>,
    /// The words of the jump ask for the repeats to be taken again.
    pub jump_takes_repeats: bool,
    /// Words here speak of a jump, but were not taken for one.
    pub mentions_jump: bool,
    pub fine: bool,
    pub starts_trio: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    /// How often the passage is played in all.
    pub times: u32,
    /// It is taken after a D.C. or D.S. too.
    pub after_jump: bool,
}

#[derive(Clone, Debug)]
pub struct Landmark {
    pub name: String,
    /// From the start of the bar.
    pub place: Quarters,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Jump {
    DaCapo,
    DalSegno(String),
}

impl Signs {
    /// Takes in a `direction`, `sound` or `barline`. Its playback marks overrule its words and
    /// signs.
    pub fn read(&mut self, element: Element, place: Quarters) {
        let place = if element.is("location", "left") { Quarters::ZERO } else { place };
        let explicit = sounds(element).filter(|&sound| self.sound(sound, place)).count() > 0;
        let unnamed = || Landmark { name: String::new(), place };
        let worded = self.words(element, place, explicit);
        for detail in element.descendants() {
            match detail.name() {
                "repeat" => self.repeat(detail, element),
                "ending" if detail.is("type", "start") => {
                    let numbers = passes(&detail.attribute("number").unwrap_or_default());
                    self.ending =
                        Some(if numbers.is_empty() { passes(&detail.text()) } else { numbers });
                }
                "ending" => self.ending_stops = true,
                // A sign beside words, as in "D.S. al" and a coda sign, belongs to them.
                "segno" if !explicit && !worded => _ = self.segno.get_or_insert_with(unnamed),
                "coda" if !explicit && !worded => _ = self.coda.get_or_insert_with(unnamed),
                _ => {}
            }
        }
    }

    fn repeat(&mut self, repeat: Element, barline: Element) {
        if repeat.is("direction", "forward") {
            let after = barline.is("location", "right");
            *(if after { &mut self.repeat_start_after } else { &mut self.repeat_start }) = true;
        } else if repeat.is("direction", "backward") {
            let times = repeat.attribute("times").and_then(|times| times.parse::<f64>().ok());
            let times = times.map_or(2, |times| times as u32);
            let before = barline.is("location", "left");
            *(if before { &mut self.repeat_end_before } else { &mut self.repeat_end }) =
                Some(Repeat { times, after_jump: repeat.is("after-jump", "yes") });
        }
    }

    /// Returns whether the sound said anything about the order of playing.
    fn sound(&mut self, sound: Element, place: Quarters) -> bool {
        let mut said = false;
        for attribute in ["segno", "coda", "tocoda", "dalsegno", "dacapo", "fine", "forward-repeat"]
        {
            let Some(name) = sound.attribute(attribute).filter(|value| value != "no") else {
                continue;
            };
            let name = name.into_owned();
            match attribute {
                "segno" => self.segno = Some(Landmark { name, place }),
                "coda" => self.coda = Some(Landmark { name, place }),
                "tocoda" => self.to_coda = Some(name),
                "dalsegno" => self.jump = Some(Jump::DalSegno(name)),
                "dacapo" => self.jump = Some(Jump::DaCapo),
                "fine" => self.fine = true,
                _ => self.repeat_start = true,
            }
            said = true;
        }
        said
    }

    /// Returns whether the words said anything about the order of playing.
    fn words(&mut self, element: Element, place: Quarters, has_playback_marks: bool) -> bool {
        // A change of font splits one instruction into several elements.
        let pieces = element.descendants().filter_map(|detail| match detail.name() {
            "words" | "rehearsal" => Some(detail.text()),
            "coda" | "segno" => Some(detail.name().into()),
            _ => None,
        });
        let pieces: Vec<_> = pieces.collect();
        if !element.descendants().any(|detail| matches!(detail.name(), "words" | "rehearsal")) {
            return false;
        }
        let mut found: Vec<_> = pieces.join(" ").lines().filter_map(instruction).collect();
        if found.is_empty() {
            found.extend(pieces.iter().filter_map(|piece| instruction(piece)));
        }
        let mut said = false;
        for instruction in found {
            match instruction {
                Instruction::Trio => self.starts_trio = true,
                Instruction::Mention => self.mentions_jump = true,
                Instruction::Jump { is_da_capo, with_repeats } => {
                    let jump =
                        if is_da_capo { Jump::DaCapo } else { Jump::DalSegno(String::new()) };
                    self.jump = self.jump.take().or((!has_playback_marks).then_some(jump));
                    self.jump_takes_repeats |= with_repeats;
                }
                _ if has_playback_marks => {}
                Instruction::Fine => self.fine = true,
                Instruction::ToCoda => _ = self.to_coda.get_or_insert_default(),
                Instruction::Coda => {
                    _ = self.coda.get_or_insert(Landmark { name: String::new(), place })
                }
            }
            said |= instruction != Instruction::Trio;
        }
        said
    }
}

/// Whether a `sound` sets a tempo or a jump on certain passes only.
pub fn is_for_some_passes(sound: Element) -> bool {
    let has = |name| sound.attribute(name).is_some();
    has("time-only") && ["tempo", "dacapo", "dalsegno", "tocoda", "fine"].into_iter().any(has)
}

pub fn sounds(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(element).chain(element.children()).filter(|element| element.name() == "sound")
}

/// The passes that an ending or a `time-only` attribute lists: `1`, `1, 2` or `1.-3.`.
pub fn passes(text: &str) -> Vec<u32> {
    const MOST_PASSES: usize = 32;
    let ranges = text.split([',', ' ', '+', '&']).filter_map(|item| {
        let mut numbers = item.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        let first: u32 = numbers.next()?;
        let rest: Vec<u32> = numbers.collect();
        Some(first..=rest.last().copied().unwrap_or(first))
    });
    ranges.flatten().filter(|&pass| pass > 0).take(MOST_PASSES).collect()
}

/// The length of a quarter note that a `direction` or `sound` sets.
pub fn tempo(element: Element) -> Option<Micros> {
    let played = sounds(element).find_map(|sound| sound.attribute("tempo")?.parse::<f64>().ok());
    let printed = || {
        let mark = element.descendants().find(|detail| detail.name() == "metronome")?;
        // It may be worded, as in "c. 108-112".
        let text = mark.child("per-minute")?.text();
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
        let count: f64 = numbers.filter_map(|n| n.trim_matches('.').parse().ok()).next()?;
        let units = std::iter::once(mark).chain(mark.all("beat-unit-tied"));
        let beat: Option<f64> =
            units.map(|unit| written_value(unit, "beat-unit", "beat-unit-dot")).sum();
        Some(count * beat?)
    };
    let sane = |per_minute: &f64| TEMPO_RANGE.contains(per_minute);
    let per_minute = played.filter(sane).or_else(printed).filter(sane)?;
    Some(Micros::from_secs_f64(60.0 / per_minute))
}

/// The quarter notes in a value given by a child that names it and by children that dot it.
pub fn written_value(element: Element, name: &'static str, dot: &'static str) -> Option<f64> {
    let name = element.child(name)?.text();
    let halvings = VALUE_NAMES.iter().position(|&known| known == name)?;
    let dots = element.all(dot).take(4).count();
    Some(32.0 / f64::from(1 << halvings) * (2.0 - 1.0 / f64::from(1 << dots)))
}

/// The quarter notes that a note of a tuplet lasts by its printed value.
pub fn tuplet_value(note: Element) -> Option<f64> {
    let ratio = note.child("time-modification")?;
    let count = |name| ratio.child(name)?.number().filter(|&count| count >= 1.0);
    Some(written_value(note, "type", "dot")? * count("normal-notes")? / count("actual-notes")?)
}
