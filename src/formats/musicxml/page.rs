//! Reads the piano's measures into printed bars and notes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::attributes::Attributes;
use super::parts::{Part, Parts};
use super::passes::Passes;
use super::printed::{PrintedBar, PrintedNote, ROUNDING};
use super::shorthand::{self, StyleChange};
use super::tree::Element;
use super::{directions, hands, harmony, notations, sections, tempo, values};
use crate::formats::decode::one_line;
use crate::formats::{FormatError, counted, some_of};
use crate::model::{Hand, Quarters};

const LONGEST_LABEL: usize = 24;
/// The most staves that a repeat sign for a whole part applies to.
const MOST_STAVES: usize = 4;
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
    for part in &parts.piano {
        PartReader::new(part, Some(part.first_staff), plays_small_notes, &mut counters)
            .read(part, &mut bars)?;
    }
    for part in &parts.others {
        PartReader::new(part, None, false, &mut counters).read(part, &mut bars)?;
    }
    for bar in &mut bars {
        let full = bar.metre.bar_length();
        if bar.length == Quarters::ZERO || (bar.length - full).0.abs() <= ROUNDING.0 {
            bar.length = full;
        }
        bar.fermatas.sort();
        bar.fermatas.dedup();
        bar.tempos.sort_by_key(|mark| (mark.place, mark.is_played));
    }
    counters.slashed.extend(shorthand::fill_repeats(&mut bars, counters.styles)?);
    let silent = close_up_staves(&mut bars, counters.silent_staves);
    hands::assign(&mut bars, parts.staves().saturating_sub(silent));
    shorthand::write_out_tremolos(&mut bars)?;
    if !counters.slashed.is_empty() {
        let labels = some_of(counters.slashed.iter().map(|&at| bars[at].label.clone()));
        warnings
            .push(format!("slashes that stand for no written notes are silent; see bar {labels}"));
    }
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
    Ok(sections::divide(bars))
}

/// Renumbers the staves without the silent ones that are never played, and says how many those are.
fn close_up_staves(bars: &mut [PrintedBar], mut silent: BTreeSet<u8>) -> u8 {
    bars.iter().flat_map(|bar| &bar.notes).for_each(|note| _ = silent.remove(&note.staff));
    for note in bars.iter_mut().flat_map(|bar| &mut bar.notes) {
        note.staff -= silent.range(..note.staff).count() as u8;
    }
    silent.len() as u8
}

/// MuseScore before version 3.5 exports every small note as a cue, cadenzas and all.
fn marks_small_notes_as_cues(root: Element) -> bool {
    let details = root.all("identification").flat_map(Element::descendants);
    details.filter(|detail| detail.name() == "software").any(|software| {
        let name = software.text();
        let version = name.strip_prefix("MuseScore ").unwrap_or_default();
        let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
        numbers.next().is_some_and(|major| (major, numbers.next().unwrap_or(0)) < (3, 5))
    })
}

/// What the readers of all the parts share.
#[derive(Default)]
struct Counters {
    small: usize,
    unplayable: usize,
    voices: u32,
    chords: u32,
    /// The piano's staves that are silent at some time.
    silent_staves: BTreeSet<u8>,
    /// The changes of style on each of the piano's staves.
    styles: BTreeMap<u8, Vec<StyleChange>>,
    /// The bars with slashes that leave the notes to the player.
    slashed: BTreeSet<usize>,
}

/// Follows one part from bar to bar. Places are in quarter notes.
struct PartReader<'a> {
    /// The piano staff on which this part starts, or `None` if the part is for another instrument.
    first_staff: Option<u8>,
    hand: Option<Hand>,
    plays_small_notes: bool,
    counters: &'a mut Counters,
    attributes: Attributes,
    /// The index of the bar that is being read.
    bar: usize,
    voices: HashMap<String, u32>,
    cursor: f64,
    chord_start: f64,
    /// Indices of the grace notes that still wait for their main note.
    graces: Vec<usize>,
}

impl<'a> PartReader<'a> {
    fn new(
        part: &Part,
        first_staff: Option<u8>,
        plays_small_notes: bool,
        counters: &'a mut Counters,
    ) -> Self {
        Self {
            first_staff,
            hand: part.hand,
            plays_small_notes,
            counters,
            attributes: Attributes::new(part.staves),
            bar: 0,
            voices: HashMap::new(),
            cursor: 0.0,
            chord_start: 0.0,
            graces: Vec::new(),
        }
    }

    fn read(mut self, part: &Part, bars: &mut Vec<PrintedBar>) -> Result<(), FormatError> {
        for (index, measure) in part.measures.iter().enumerate() {
            self.bar = index;
            let is_new = index == bars.len();
            if is_new {
                let label = ["text", "number"].iter().find_map(|name| {
                    let label = one_line(&measure.heading.attribute(name)?, LONGEST_LABEL);
                    Some(label).filter(|label| !label.is_empty())
                });
                let label = label.unwrap_or_else(|| (index + 1).to_string());
                bars.push(PrintedBar::new(label, self.attributes.metre));
            }
            let bar = &mut bars[index];
            // Where the piano rests, its bar may be empty and another part's gives the length.
            let sets_length = self.first_staff.is_some() || bar.length == Quarters::ZERO;
            let length = self.measure(measure.music, bar)?;
            if sets_length {
                bar.length = bar.length.max(length);
            }
            if is_new {
                bar.metre = self.attributes.metre;
            }
        }
        Ok(())
    }

    /// Returns how far the measure's music reaches.
    fn measure(&mut self, music: Element, bar: &mut PrintedBar) -> Result<Quarters, FormatError> {
        (self.cursor, self.chord_start) = (0.0, 0.0);
        let mut furthest: f64 = 0.0;
        let moves_cursor =
            |element: &Element| matches!(element.name(), "note" | "backup" | "forward");
        let mut moves = music.children().filter(moves_cursor).peekable();
        for element in music.children() {
            let place = Quarters::from_f64(self.cursor);
            moves.next_if(|_| moves_cursor(&element));
            match element.name() {
                "note" => self.note(element, bar)?,
                "backup" | "forward" => {
                    self.place_graces(&mut bar.notes);
                    let sign = if element.name() == "backup" { -1.0 } else { 1.0 };
                    self.cursor = (self.cursor + sign * self.duration(element)?).max(0.0);
                }
                "attributes" => {
                    self.attributes.read(element)?;
                    element.all("measure-style").for_each(|style| self.style(style, place));
                }
                "harmony" if self.first_staff.is_some() => {
                    let offset = element.child("offset").and_then(Element::number).unwrap_or(0.0);
                    let place = self.cursor + offset / self.attributes.divisions;
                    bar.harmonies.push(harmony::read(element, Quarters::from_f64(place)));
                }
                "direction" | "sound" => {
                    bar.tempos.extend(tempo::read(element, place, self.attributes.metre));
                    bar.placed_signs.extend(directions::signs(element, place));
                }
                "barline" => {
                    let goes_on = moves.peek().is_some_and(|next| next.name() == "note");
                    bar.placed_signs.extend(directions::barline_signs(element, place, goes_on));
                    let side = if element.is("location", "left") { Quarters::ZERO } else { place };
                    bar.fermatas.extend(element.child("fermata").map(|_| side));
                }
                _ => {}
            }
            furthest = furthest.max(self.cursor);
            if furthest > LONGEST_BAR {
                return Err(too_long(element));
            }
        }
        self.place_graces(&mut bar.notes);
        if let Some(first) = self.first_staff {
            let silent =
                (first..=u8::MAX).zip(&self.attributes.staves).filter(|(_, staff)| staff.is_silent);
            self.counters.silent_staves.extend(silent.map(|(number, _)| number));
        }
        Ok(Quarters::from_f64(furthest))
    }

    fn style(&mut self, element: Element, place: Quarters) {
        let style = shorthand::style(element, self.attributes.metre);
        let (Some((staff, style)), Some(first)) = (style, self.first_staff) else { return };
        let last = (self.attributes.staves.len().min(MOST_STAVES) - 1) as u8;
        for staff in staff.map_or(0..=last, |staff| staff..=staff) {
            let changes = self.counters.styles.entry(first.saturating_add(staff)).or_default();
            changes.push(StyleChange { bar: self.bar, place, style });
        }
    }

    fn duration(&self, element: Element) -> Result<f64, FormatError> {
        let written = || values::written(element, "type", "dot");
        let in_tuplet = values::tuplet_ratio(element).and_then(|ratio| Some(ratio * written()?));
        let Some(duration) = element.child("duration") else {
            return Ok(in_tuplet.or_else(written).unwrap_or(0.0).min(LONGEST_BAR));
        };
        let divisions = duration.number().filter(|&n| n >= 0.0).ok_or_else(|| {
            duration.fault("<duration> must be a number, 0 or more; export the score again")
        })?;
        // Where the divisions do not suit a tuplet, its durations are rounded.
        let exact =
            in_tuplet.filter(|exact| (exact * self.attributes.divisions - divisions).abs() < 1.0);
        Some(exact.unwrap_or(divisions / self.attributes.divisions))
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
        let (start, end) =
            (Quarters::from_f64(self.chord_start), Quarters::from_f64(self.chord_start + length));
        if note.descendants().any(|detail| matches!(detail.name(), "fermata" | "caesura")) {
            bar.fermatas.push(end);
        }
        let (Some(pitch), Some(first_staff)) = (pitch, self.first_staff) else { return Ok(()) };
        let staff = (staff.and_then(Element::number).unwrap_or(1.0) as u8).saturating_sub(1);
        let settings = self.attributes.staves.get(usize::from(staff)).copied().unwrap_or_default();
        let hidden = note.is("print-object", "no");
        if settings.is_silent || cue && (!self.plays_small_notes || hidden) {
            return Ok(());
        }
        if note.child("notehead").is_some_and(|head| head.text() == "slash") {
            self.counters.slashed.insert(self.bar);
            return Ok(());
        }
        self.counters.small += usize::from(cue);
        let Some(key) = notations::key(pitch, settings.transposition) else {
            self.counters.unplayable += 1;
            return Ok(());
        };
        let (tied_from_before, tied_onward) = notations::ties(note);
        let printed = PrintedNote {
            start,
            length: end - start,
            key,
            staff: first_staff.saturating_add(staff),
            in_bass_clef: settings.in_bass_clef,
            voice: self.voice(&voice.map(Element::text).unwrap_or_default()),
            chord: self.counters.chords,
            lead: 0,
            tied_from_before,
            tied_onward,
            hidden,
            passes: Passes::of(note),
            source_offset: Some(note.offset()),
            tremolo: shorthand::tremolo(note),
            ornamented: notations::is_ornamented(note),
            digits: notations::fingers(note),
            hand: self.hand,
        };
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

fn too_long(element: Element) -> FormatError {
    element.fault(format!("a bar lasts over {LONGEST_BAR} quarter notes; export the score again"))
}
