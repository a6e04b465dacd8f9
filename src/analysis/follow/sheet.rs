//! The facts of a score that following uses, and their packing into bytes.

use super::grams::TOGETHER;
use crate::analysis::fingering::Weights;
use crate::analysis::fingering::{hands, reach::Reach};
use crate::model::{Finger, Hand, HandSpan, Key, Note, Quarters, Score, ScoreNote};

/// Written times are kept within this, so that no sum of them overflows.
const LATEST: i64 = 1 << 40;
/// The most later notes that an ornament is taken to last through.
const LONGEST_ORNAMENT: usize = 255;

#[derive(Debug, Default, PartialEq)]
pub struct Sheet {
    /// In playing order.
    pub bars: Vec<SheetBar>,
    /// Chord by chord, each from the bottom up.
    pub notes: Vec<SheetNote>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SheetBar {
    pub written: u32,
    pub start: Quarters,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SheetNote {
    pub start: Quarters,
    /// An index into `Sheet::bars`; it never falls from one note to the next.
    pub bar: u32,
    pub key: u8,
    pub opens_chord: bool,
    pub grace: bool,
    /// The hand that would play it, which is a guess unless `hand_is_written`.
    pub hand: Hand,
    pub hand_is_written: bool,
    pub finger: Option<Finger>,
    /// For an ornamented note, how many later notes begin while it lasts.
    pub ornament: Option<u8>,
}

impl Sheet {
    pub fn new(score: &Score) -> Self {
        let bounded = |time: Quarters| Quarters(time.0.clamp(-LATEST, LATEST));
        let bars = score.bars.iter();
        let bars = bars.map(|bar| SheetBar { written: bar.written, start: bounded(bar.start) });
        let mut sheet = Self { bars: bars.collect(), notes: Vec::new() };
        let Some(last_bar) = score.bars.len().checked_sub(1) else { return sheet };

        let hands = likely_hands(&score.notes);
        let (mut first, mut bar) = (0, 0);
        while let Some(opening) = score.notes.get(first) {
            let with_opening = |other: &&ScoreNote| {
                let lag = other.note.onset.0.saturating_sub(opening.note.onset.0);
                lag == 0 || lag < TOGETHER.0 && other.grace == opening.grace
            };
            let end = first + score.notes[first..].iter().take_while(with_opening).count();
            bar = score.notes[end - 1].bar.clamp(bar, last_bar as u32);
            let mut chord: Vec<usize> = (first..end).collect();
            chord.sort_by_key(|&at| score.notes[at].note.key);
            chord.dedup_by_key(|at| (score.notes[*at].note.key, score.notes[*at].grace));
            for (rank, at) in chord.into_iter().enumerate() {
                let ScoreNote { note, start, grace, ornamented, .. } = score.notes[at];
                let later = score.notes[end..].iter().take(LONGEST_ORNAMENT);
                let meanwhile = later.take_while(|later| later.note.onset < note.release);
                sheet.notes.push(SheetNote {
                    start: bounded(start),
                    bar,
                    key: note.key.number(),
                    opens_chord: rank == 0,
                    grace,
                    hand: hands[at],
                    hand_is_written: note.hand.is_some(),
                    finger: note.finger,
                    ornament: ornamented.then(|| meanwhile.count() as u8),
                });
            }
            first = end;
        }
        sheet
    }

    /// Appends whole numbers of seven bits a byte, times and bars as steps from the one before.
    pub fn pack(&self, bytes: &mut Vec<u8>) {
        let mut put = |number: i64| {
            let mut rest = (number << 1 ^ number >> 63) as u64;
            while rest >= 0x80 {
                bytes.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        };
        put(self.bars.len() as i64);
        let mut time = Quarters::ZERO;
        for bar in &self.bars {
            put(bar.written.into());
            put((bar.start - std::mem::replace(&mut time, bar.start)).0);
        }
        let (mut time, mut bar) = (Quarters::ZERO, 0);
        for note in &self.notes {
            let flag = |set: bool, bit: i64| if set { bit } else { 0 };
            let rare = note.grace || note.finger.is_some() || note.ornament.is_some();
            put(i64::from(note.key) - KEY_ORIGIN);
            put(flag(note.opens_chord, OPENS_CHORD)
                | flag(note.hand == Hand::Right, RIGHT_HAND)
                | flag(note.hand_is_written, HAND_IS_WRITTEN)
                | flag(note.start != time, NEW_TIME)
                | flag(note.bar != bar, NEW_BAR)
                | flag(rare, RARE));
            if note.start != time {
                put((note.start - time).0);
            }
            if note.bar != bar {
                put((note.bar - bar).into());
            }
            if rare {
                put(note.grace.into());
                put(note.finger.map_or(0, Finger::number).into());
                put(note.ornament.map_or(-1, i64::from));
            }
            (time, bar) = (note.start, note.bar);
        }
    }

    /// Undoes `pack`; `None` for bytes that it cannot have written.
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut numbers = Numbers(bytes);
        let mut sheet = Self::default();
        let mut time = Quarters::ZERO;
        for _ in 0..numbers.next()? {
            let written = numbers.next()?.try_into().ok()?;
            time = numbers.time_after(time)?;
            sheet.bars.push(SheetBar { written, start: time });
        }
        let (mut time, mut bar) = (Quarters::ZERO, 0_u32);
        while !numbers.0.is_empty() {
            let key = Key::new(numbers.next()?.checked_add(KEY_ORIGIN)?.try_into().ok()?)?;
            let flags = numbers.next()?;
            let has = |bit: i64| flags & bit != 0;
            if has(NEW_TIME) {
                time = numbers.time_after(time)?;
            }
            if has(NEW_BAR) {
                bar = bar.checked_add(numbers.next()?.try_into().ok()?)?;
            }
            sheet.bars.get(bar as usize)?;
            let mut rare = |usual| if has(RARE) { numbers.next() } else { Some(usual) };
            sheet.notes.push(SheetNote {
                start: time,
                bar,
                key: key.number(),
                opens_chord: has(OPENS_CHORD) || sheet.notes.is_empty(),
                hand: if has(RIGHT_HAND) { Hand::Right } else { Hand::Left },
                hand_is_written: has(HAND_IS_WRITTEN),
                grace: rare(0)? != 0,
                finger: Finger::new(rare(0)?.try_into().ok()?),
                ornament: rare(-1)?.try_into().ok(),
            });
        }
        Some(sheet)
    }
}

/// Keys are packed as distances from here, which takes one byte.
const KEY_ORIGIN: i64 = 64;
const OPENS_CHORD: i64 = 1;
const RIGHT_HAND: i64 = 2;
const HAND_IS_WRITTEN: i64 = 4;
const NEW_TIME: i64 = 8;
const NEW_BAR: i64 = 16;
/// A grace note, a finger or an ornament follows.
const RARE: i64 = 32;

/// What is left of packed bytes.
struct Numbers<'a>(&'a [u8]);

impl Numbers<'_> {
    fn next(&mut self) -> Option<i64> {
        let mut number = 0_u64;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some((number >> 1) as i64 ^ -((number & 1) as i64));
            }
        }
        None
    }

    fn time_after(&mut self, time: Quarters) -> Option<Quarters> {
        let time = time.0.checked_add(self.next()?)?;
        (-LATEST..=LATEST).contains(&time).then_some(Quarters(time))
    }
}

/// The written hand of each note, or else a guess, so that any song can be practised hands apart.
fn likely_hands(notes: &[ScoreNote]) -> Vec<Hand> {
    let presses: Vec<Note> = notes.iter().map(|written| written.note).collect();
    hands::assign(Weights::SHIPPED.hands, &presses, Reach::new(HandSpan::MEDIUM))
}
