//! Reads the piano's measures into printed bars and notes.

use std::collections::HashMap;

use super::directions::{self, Signs};
use super::hands;
use super::parts::{Part, Parts};
use super::printed::{PrintedBar, PrintedNote, ROUNDING};
use super::tree::Element;
use crate::formats::decode::one_line;
use crate::formats::{FormatError, counted};
use crate::model::{Key, Metre, Quarters};

const LONGEST_LABEL: usize = 24;
/// The longest bar in quarter notes, which leaves room for a whole piece without bar lines.
const LONGEST_BAR: f64 = 100_000.0;

pub fn read(
    root: Element,
    parts: &Parts,
    warnings: &mut Vec<String>,
) -> Result<Vec<PrintedBar>, FormatError> {
    // A solo has nobody to take cues from.
    let solo = parts.others.iter().all(|part| part.measures.is_empty());
    let plays_small_notes = solo && marks_small_notes_as_cues(root);
    let mut bars = Vec::new();
    let mut counters = Counters::default();
    let mut staves: u8 = 0;
    for part in &parts.piano {
        PartReader::new(Some(staves), plays_small_notes, &mut counters).read(part, &mut bars)?;
        staves = staves.saturating_add(part.staves);
    }
    for part in &parts.others {
        PartReader::new(None, false, &mut Counters::default()).read(part, &mut bars)?;
    }
    for bar in &mut bars {
        let full = bar.metre.bar_length();
        if bar.length == Quarters::ZERO || (bar.length - full).0.abs() <= ROUNDING.0 {
            bar.length = full;
        }
        bar.tempos.sort_by_key(|&(place, _)| place);
    }
    hands::assign(&mut bars, staves);
    if counters.small > 0 {
        warnings.push(format!(
            "{} counted as played: this version of MuseScore exports them all as cue notes",
            counted(counters.small, "small note")
        ));
    }
    if counters.unplayable > 0 {
        let notes = counted(counters.unplayable, "note");
        warnings.push(format!("left out {notes} with a pitch that no key has"));
    }
    Ok(bars)
}

/// MuseScore up to version 3 exports every small note as a cue, cadenzas and all.
fn marks_small_notes_as_cues(root: Element) -> bool {
    let details = root.all("identification").flat_map(Element::descendants);
    details.filter(|detail| detail.name() == "software").any(|software| {
        let name = software.text();
        let version = name.strip_prefix("MuseScore ").and_then(|version| version.split_once('.'));
        matches!(version, Some(("1" | "2" | "3", _)))
    })
}

#[derive(Default)]
struct Counters {
    small: usize,
    unplayable: usize,
    voices: u32,
    chords: u32,
}

/// Follows one part from bar to bar. Places are in quarter notes.
struct PartReader<'a> {
    /// The piano staff on which this part starts, or `None` if the part is for another instrument.
    first_staff: Option<u8>,
    plays_small_notes: bool,
    counters: &'a mut Counters,
    divisions: f64,
    metre: Metre,
    transposition: f64,
    bass_clefs: [bool; 256],
    voices: HashMap<String, u32>,
    cursor: f64,
    chord_start: f64,
    /// Indices of the grace notes that still wait for their main note.
    graces: Vec<usize>,
}

impl<'a> PartReader<'a> {
    fn new(first_staff: Option<u8>, plays_small_notes: bool, counters: &'a mut Counters) -> Self {
        Self {
            first_staff,
            plays_small_notes,
            counters,
            divisions: 1.0,
            metre: Metre::COMMON,
            transposition: 0.0,
            bass_clefs: [false; 256],
            voices: HashMap::new(),
            cursor: 0.0,
            chord_start: 0.0,
            graces: Vec::new(),
        }
    }

    fn read(mut self, part: &Part, bars: &mut Vec<PrintedBar>) -> Result<(), FormatError> {
        for (index, measure) in part.measures.iter().enumerate() {
            let is_new = index == bars.len();
            if is_new {
                let label = ["text", "number"].iter().find_map(|name| {
                    let label = one_line(&measure.heading.attribute(name)?, LONGEST_LABEL);
                    Some(label).filter(|label| !label.is_empty())
                });
                bars.push(PrintedBar {
                    label: label.unwrap_or_else(|| (index + 1).to_string()),
                    length: Quarters::ZERO,
                    metre: self.metre,
                    notes: Vec::new(),
                    tempos: Vec::new(),
                    signs: Signs::default(),
                });
            }
            let bar = &mut bars[index];
            // Where the piano rests, its bar may be empty and another part's gives the length.
            let sets_length = self.first_staff.is_some() || bar.length == Quarters::ZERO;
            let length = self.measure(measure.music, bar)?;
            if sets_length {
                bar.length = bar.length.max(length);
            }
            if is_new {
                bar.metre = self.metre;
            }
        }
        Ok(())
    }

    /// Returns how far the measure's music reaches.
    fn measure(&mut self, music: Element, bar: &mut PrintedBar) -> Result<Quarters, FormatError> {
        (self.cursor, self.chord_start) = (0.0, 0.0);
        let mut furthest: f64 = 0.0;
        for element in music.children() {
            match element.name() {
                "note" => self.note(element, bar)?,
                "backup" | "forward" => {
                    self.place_graces(&mut bar.notes);
                    let sign = if element.name() == "backup" { -1.0 } else { 1.0 };
                    self.cursor = (self.cursor + sign * self.duration(element)?).max(0.0);
                }
                "attributes" => self.attributes(element)?,
                "direction" | "sound" | "barline" => {
                    let place = Quarters::from_f64(self.cursor);
                    bar.tempos.extend(directions::tempo(element).map(|quarter| (place, quarter)));
                    bar.signs.read(element, place);
                }
                _ => {}
            }
            furthest = furthest.max(self.cursor);
            if furthest > LONGEST_BAR {
                return Err(too_long(element));
            }
        }
        self.place_graces(&mut bar.notes);
        Ok(Quarters::from_f64(furthest))
    }

    fn attributes(&mut self, attributes: Element) -> Result<(), FormatError> {
        for element in attributes.children() {
            match element.name() {
                "divisions" => {
                    self.divisions = element.number().filter(|&n| n > 0.0).ok_or_else(|| {
                        element
                            .fault("<divisions> must be a number above 0; export the score again")
                    })?;
                }
                "time" => self.metre = metre(element).unwrap_or(self.metre),
                "clef" => {
                    let staff = element.attribute("number").and_then(|n| n.parse().ok());
                    self.bass_clefs[usize::from(staff.unwrap_or(1u8).saturating_sub(1))] =
                        element.child("sign").is_some_and(|sign| sign.text() == "F");
                }
                "transpose" => {
                    let part = |name| element.child(name).and_then(Element::number).unwrap_or(0.0);
                    self.transposition = part("chromatic") + 12.0 * part("octave-change");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn duration(&self, element: Element) -> Result<f64, FormatError> {
        let Some(duration) = element.child("duration") else {
            let plain = || directions::written_value(element, "type", "dot");
            return Ok(directions::tuplet_value(element)
                .or_else(plain)
                .unwrap_or(0.0)
                .min(LONGEST_BAR));
        };
        let divisions = duration.number().filter(|&n| n >= 0.0).ok_or_else(|| {
            duration.fault("<duration> must be a number, 0 or more; export the score again")
        })?;
        // Where the divisions do not suit a tuplet, its durations are rounded.
        let exact = directions::tuplet_value(element)
            .filter(|exact| (exact * self.divisions - divisions).abs() < 1.0);
        Some(exact.unwrap_or(divisions / self.divisions))
            .filter(|&q| q <= LONGEST_BAR)
            .ok_or_else(|| too_long(duration))
    }

    fn note(&mut self, note: Element, bar: &mut PrintedBar) -> Result<(), FormatError> {
        let [mut grace, mut in_chord, mut cue] = [false; 3];
        let [mut pitch, mut staff, mut voice] = [None; 3];
        for child in note.children() {
            match child.name() {
                "grace" => grace = true,
                "chord" => in_chord = true,
                "cue" => cue = true,
                "pitch" => pitch = Some(child),
                "staff" => staff = Some(child),
                "voice" => voice = Some(child),
                _ => {}
            }
        }
        let length = if grace { 0.0 } else { self.duration(note)? };
        if !in_chord {
            if !grace {
                self.place_graces(&mut bar.notes);
            }
            self.counters.chords += 1;
            self.chord_start = self.cursor;
            self.cursor += length;
        }
        let (Some(pitch), Some(first_staff)) = (pitch, self.first_staff) else { return Ok(()) };
        if cue && (!self.plays_small_notes || note.is("print-object", "no")) {
            return Ok(());
        }
        self.counters.small += usize::from(cue);
        let Some(key) = key(pitch, self.transposition) else {
            self.counters.unplayable += 1;
            return Ok(());
        };
        let staff = (staff.and_then(Element::number).unwrap_or(1.0) as u8).saturating_sub(1);
        let start = Quarters::from_f64(self.chord_start);
        let mut printed = PrintedNote {
            start,
            length: Quarters::from_f64(self.chord_start + length) - start,
            key,
            staff: first_staff.saturating_add(staff),
            in_bass_clef: self.bass_clefs[usize::from(staff)],
            voice: self.voice(&voice.map(Element::text).unwrap_or_default()),
            chord: self.counters.chords,
            lead: 0,
            tied_from_before: false,
            tied_onward: false,
            ornamented: false,
            digits: Vec::new(),
            hand: None,
        };
        note.descendants().for_each(|detail| printed.mark(detail));
        if grace {
            self.graces.push(bar.notes.len());
        }
        bar.notes.push(printed);
        Ok(())
    }

    fn voice(&mut self, name: &str) -> u32 {
        if let Some(&voice) = self.voices.get(name) {
            return voice;
        }
        self.counters.voices += 1;
        self.voices.insert(name.to_owned(), self.counters.voices);
        self.counters.voices
    }

    /// Numbers the waiting grace notes backwards from their main note.
    fn place_graces(&mut self, notes: &mut [PrintedNote]) {
        let (mut lead, mut chord) = (0, None);
        for index in self.graces.drain(..).rev() {
            let note = &mut notes[index];
            lead += u32::from(chord.replace(note.chord) != Some(note.chord));
            note.lead = lead;
        }
    }
}

impl PrintedNote {
    fn mark(&mut self, detail: Element) {
        match detail.name() {
            "tie" | "tied" => match detail.attribute("type").as_deref() {
                Some("start") => self.tied_onward = true,
                Some("stop") => self.tied_from_before = true,
                Some("continue") => (self.tied_from_before, self.tied_onward) = (true, true),
                _ => {}
            },
            "ornaments" => self.ornamented |= detail.children().next().is_some(),
            "glissando" | "slide" => self.ornamented = true,
            "fingering" => {
                let is_second = detail.is("substitution", "yes") || detail.is("alternate", "yes");
                if !is_second || self.digits.is_empty() {
                    self.digits.extend(hands::digits(&detail.text()));
                }
            }
            _ => {}
        }
    }
}

fn too_long(element: Element) -> FormatError {
    element.fault(format!("a bar lasts over {LONGEST_BAR} quarter notes; export the score again"))
}

fn key(pitch: Element, transposition: f64) -> Option<Key> {
    const SEMITONES_FROM_A: [f64; 7] = [9.0, 11.0, 0.0, 2.0, 4.0, 5.0, 7.0];
    let &[letter] = pitch.child("step")?.text().as_bytes() else { return None };
    let step = SEMITONES_FROM_A.get(usize::from(letter.to_ascii_uppercase().checked_sub(b'A')?))?;
    let alter = pitch.child("alter").and_then(Element::number).unwrap_or(0.0);
    let octave = pitch.child("octave")?.number()?;
    let number = (12.0 * (octave + 1.0) + step + alter + transposition).round();
    Key::new(number as u8).filter(|_| number >= 0.0)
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
