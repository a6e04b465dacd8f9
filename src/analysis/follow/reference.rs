//! A score laid out for alignment. It has three lines of notes: one for both hands together, and
//! one for each hand alone.

use std::ops::Range;

use super::compact_score::{CompactBar, CompactNote, CompactScore};
use super::grams::Gram;
use super::lead_sheet::{self, CUE, Chord};
use crate::model::{Hands, Quarters};

/// An ornament uses keys up to this many semitones from its note.
const ORNAMENT_REACH: u8 = 2;
/// An ornament may begin this many notes before its own.
const ORNAMENT_LEAD: usize = 2;

/// One note in one of the three lines.
#[derive(Clone, Copy, Debug)]
pub struct LineNote {
    /// An index into `Reference::notes`.
    pub note: u32,
    /// Where its chord begins and ends in the line.
    pub chord_start: u32,
    pub chord_end: u32,
    pub quarter: f32,
    pub key: u8,
    pub grace: bool,
}

/// The start of a chord: a line, and an index into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub hands: Hands,
    pub step: u32,
}

#[derive(Debug)]
pub struct Reference {
    pub bars: Vec<CompactBar>,
    pub notes: Vec<CompactNote>,
    fermatas: Vec<Quarters>,
    /// Indexed by `Hands`. A score for one hand has only the first line.
    lines: [Vec<LineNote>; 3],
    /// The gram that begins at each chord, sorted.
    positions: Vec<(Gram, Position)>,
    /// For each note, a bit for each key that an ornament may add there. It is empty if the score
    /// has no ornaments.
    ornaments: Vec<u128>,
    /// For each note of a lead sheet, the chord in force. It is empty for any other score.
    chords: Vec<Chord>,
    is_backwards: bool,
}

impl Reference {
    pub fn new(CompactScore { bars, notes, fermatas, harmonies }: CompactScore) -> Self {
        let (notes, chords) = match harmonies[..] {
            [] => (notes, Vec::new()),
            _ => lead_sheet::with_cues(&bars, notes, &harmonies),
        };
        let two_handed = notes.iter().any(|note| note.hand != notes[0].hand);
        let lines = Hands::ALL.map(|hands| {
            if two_handed || hands == Hands::Both { line_of(&notes, hands) } else { Vec::new() }
        });
        let mut positions = Vec::new();
        for (hands, line) in Hands::ALL.into_iter().zip(&lines) {
            for (step, _) in (0..).zip(line).filter(|(at, step)| step.chord_start == *at) {
                let rest = &line[step as usize..];
                let gram = match chords[..] {
                    [] => Gram::of(rest.iter().map(|step| step.key)),
                    _ => melody_gram(rest),
                };
                positions.extend(gram.map(|gram| (gram, Position { hands, step })));
            }
        }
        positions.sort_unstable_by_key(|&(gram, Position { hands, step })| {
            u128::from(gram.0) << 64 | (hands as u128) << 32 | u128::from(step)
        });
        let ornaments = ornaments_of(&notes);
        Self { bars, notes, fermatas, lines, positions, ornaments, chords, is_backwards: false }
    }

    /// These notes in reverse, for following a performance backwards. The result has no bars or
    /// grams.
    pub fn backwards(&self, notes: Range<usize>) -> Self {
        let ornaments = self.ornaments.get(notes.clone()).unwrap_or_default();
        let chords = self.chords.get(notes.clone()).unwrap_or_default();
        let mirrored = |at: usize| CompactNote {
            start: Quarters::ZERO - self.notes[at].start,
            opens_chord: self.notes.get(at + 1).is_none_or(|next| next.opens_chord),
            ..self.notes[at]
        };
        let notes: Vec<CompactNote> = notes.rev().map(mirrored).collect();
        Self {
            bars: Vec::new(),
            fermatas: Vec::new(),
            lines: Hands::ALL.map(|hands| line_of(&notes, hands)),
            notes,
            positions: Vec::new(),
            ornaments: ornaments.iter().rev().copied().collect(),
            chords: chords.iter().rev().copied().collect(),
            is_backwards: true,
        }
    }

    pub fn is_lead_sheet(&self) -> bool {
        !self.chords.is_empty()
    }

    pub fn is_cue(&self, note: u32) -> bool {
        self.is_lead_sheet() && self.notes[note as usize].key == CUE
    }

    /// The chord of a lead sheet that is in force at a note.
    pub fn chord_at(&self, note: u32) -> Chord {
        self.chords[note as usize]
    }

    /// The chord of a lead sheet that a cursor meets once it has left this note.
    pub fn chord_after(&self, note: u32) -> Chord {
        let next = self.chords.get(self.chord_of(note).end).filter(|_| self.is_backwards);
        next.copied().unwrap_or(self.chord_at(note))
    }

    pub fn line(&self, hands: Hands) -> &[LineNote] {
        &self.lines[hands as usize]
    }

    /// Every gram, in order and as often as it occurs.
    pub fn grams(&self) -> impl Iterator<Item = Gram> {
        self.positions.iter().map(|&(gram, _)| gram)
    }

    /// Where a gram begins, in order.
    pub fn positions_of(&self, gram: Gram) -> &[(Gram, Position)] {
        let rest = &self.positions[self.positions.partition_point(|entry| entry.0 < gram)..];
        // Most grams are rare, so look nearby first.
        let near = rest.get(8).is_none_or(|entry| entry.0 != gram);
        let rest = if near { &rest[..rest.len().min(8)] } else { rest };
        &rest[..rest.partition_point(|entry| entry.0 == gram)]
    }

    /// Whether an ornament sounding at this note may use the key.
    pub fn embellishes(&self, note: u32, key: u8) -> bool {
        self.ornaments.get(note as usize).is_some_and(|keys| keys >> key & 1 == 1)
    }

    /// Whether a fermata lets the player wait between two written times.
    pub fn has_fermata(&self, from: Quarters, to: Quarters) -> bool {
        let next = self.fermatas.get(self.fermatas.partition_point(|&end| end <= from));
        next.is_some_and(|&end| end <= to)
    }

    /// The bar of the page that a note is in.
    pub fn written_bar(&self, note: u32) -> u32 {
        self.bars[self.notes[note as usize].bar as usize].written
    }

    /// Whether a note is in a bar of a learned song where a difference is no mistake yet.
    pub fn is_unsure(&self, note: u32) -> bool {
        self.bars[self.notes[note as usize].bar as usize].is_unsure
    }

    /// The notes of one pass through a bar.
    pub fn notes_of_bar(&self, bar: u32) -> Range<usize> {
        let before = |bar: u32| self.notes.partition_point(|note| note.bar < bar);
        before(bar)..before(bar + 1)
    }

    /// The notes of the chord that a note is in.
    pub fn chord_of(&self, note: u32) -> Range<usize> {
        let step = &self.line(Hands::Both)[note as usize];
        step.chord_start as usize..step.chord_end as usize
    }
}

/// The gram of the top notes from here on, unless only a cue stands here.
fn melody_gram(line: &[LineNote]) -> Option<Gram> {
    let chords = line.chunk_by(|one, next| one.chord_start == next.chord_start);
    let mut tops = chords.map(|chord| chord[chord.len() - 1].key).peekable();
    tops.peek().filter(|&&key| key != CUE)?;
    Gram::of_melody(tops.filter(|&key| key != CUE))
}

fn line_of(notes: &[CompactNote], hands: Hands) -> Vec<LineNote> {
    let mut line: Vec<LineNote> =
        Vec::with_capacity(notes.iter().filter(|note| hands.includes(note.hand)).count());
    let mut first = 0;
    for chord in notes.chunk_by(|_, next| !next.opens_chord) {
        let own = (first..).zip(chord).filter(|(_, note)| hands.includes(note.hand));
        let chord_start = line.len() as u32;
        let chord_end = chord_start + own.clone().count() as u32;
        line.extend(own.map(|(note, &CompactNote { start, key, grace, .. })| LineNote {
            note,
            chord_start,
            chord_end,
            quarter: start.as_f64() as f32,
            key,
            grace,
        }));
        first += chord.len() as u32;
    }
    line
}

fn ornaments_of(notes: &[CompactNote]) -> Vec<u128> {
    let mut ornaments = Vec::new();
    for (at, note) in notes.iter().enumerate() {
        let Some(lasting) = note.ornament else { continue };
        ornaments.resize(notes.len(), 0);
        let reach = note.key.saturating_sub(ORNAMENT_REACH)..=(note.key + ORNAMENT_REACH).min(127);
        let keys = reach.fold(0_u128, |keys, key| keys | 1 << key);
        let below =
            notes[..=at].iter().rev().take_while(|note| !note.opens_chord).take(127).count();
        let above = notes[at + 1..].iter().take_while(|note| !note.opens_chord).take(127).count();
        let from = at.saturating_sub(below + ORNAMENT_LEAD);
        for allowed in ornaments.iter_mut().take(at + above + usize::from(lasting) + 1).skip(from) {
            *allowed |= keys;
        }
    }
    ornaments
}
