//! The features of each note that do not depend on the hands chosen for the others.

use super::super::reach::{Reach, half_keys};
use super::super::tables::ones;
use super::table::*;
use crate::model::Note;

/// How many earlier notes the search remembers: one for each bit of a mask.
pub const MEMORY: usize = u64::BITS as usize;
/// A key let go within this many milliseconds after the next press is legato, not held.
const LEGATO: i64 = 40;
/// How many notes on either side are looked at one by one.
const NEARBY: usize = 8;
/// Wider windows are made of blocks of this many notes.
const BLOCK: usize = 12;
/// How many blocks those windows reach to either side.
const WINDOWS: [usize; 2] = [1, 6];

/// A note, with times in milliseconds.
#[derive(Clone, Copy)]
pub struct SearchNote {
    pub onset: i64,
    pub release: i64,
    /// Notes of one chord have the same number.
    pub chord: u32,
    note: u32,
    pub place: i16,
    /// The logarithm of its length.
    pub length: i16,
    key: u8,
    velocity: Option<u8>,
}

impl SearchNote {
    /// The class of how much louder another note is.
    pub fn louder(&self, other: &Self) -> usize {
        match self.velocity.zip(other.velocity) {
            Some((own, other)) => LOUDER.signed(i16::from(other) - i16::from(own)),
            None => LOUDER.signed_count(),
        }
    }
}

/// Milliseconds as the hundredths of a second that times are classed in.
pub fn hundredths(millis: i64) -> i32 {
    millis.clamp(-9999, 9999) as i32 / 10
}

/// The logarithm of a time, in quarters of a doubling.
pub fn logarithm(millis: i64) -> i16 {
    // A float's exponent and the first two bits of its fraction approximate it.
    ((millis.max(10) as f32).to_bits() >> 21) as i16
}

pub fn register(place: i16) -> usize {
    ((place - 24) / 4).clamp(0, REGISTERS as i16 - 1) as usize
}

/// A summary of some successive notes.
#[derive(Clone, Copy)]
struct Window {
    low: i16,
    high: i16,
    sum: i16,
    notes: i16,
    /// How many of them start while the note before, out of one hand's reach, still sounds.
    two_handed: i16,
}

impl Window {
    const EMPTY: Self = Self { low: i16::MAX, high: 0, sum: 0, notes: 0, two_handed: 0 };

    fn with(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            sum: self.sum + other.sum,
            notes: self.notes + other.notes,
            two_handed: self.two_handed + other.two_handed,
        }
    }
}

/// A passage in the order of the search: chord by chord, each from the bottom up.
pub struct Sequence {
    pub tones: Vec<SearchNote>,
    /// The windows around each block.
    windows: Vec<[Window; 2]>,
    pub reach: Reach,
}

impl Sequence {
    pub fn new(notes: &[Note], reach: Reach) -> Self {
        let mut chord = 0;
        // Velocities are no evidence if they are all the same.
        let has_dynamics = notes.windows(2).any(|pair| pair[0].velocity != pair[1].velocity);
        let tones = (0..).zip(notes).map(|(index, note)| {
            if note.onset - notes[chord as usize].onset > Note::LOOSE_CHORD_TOLERANCE {
                chord = index;
            }
            let [onset, release] = [note.onset, note.release].map(|time| time.0 / 1000);
            SearchNote {
                onset,
                release,
                chord,
                note: index,
                place: half_keys(note.key),
                length: logarithm(release - onset),
                key: note.key.number(),
                velocity: note.velocity.filter(|_| has_dynamics).map(|velocity| velocity.value()),
            }
        });
        let mut tones: Vec<_> = tones.collect();
        for chord in tones.chunk_by_mut(|a, b| a.chord == b.chord) {
            chord.sort_unstable_by_key(|tone| (tone.key, tone.note));
        }
        let mut blocks = vec![Window::EMPTY; tones.len().div_ceil(BLOCK)];
        for (at, &SearchNote { place, onset, chord, .. }) in tones.iter().enumerate() {
            let two_handed = tones[..at].iter().rev().take(3).any(|before| {
                (before.chord == chord || before.release > onset + LEGATO)
                    && (before.place - place).abs() > reach.widest()
            });
            let two_handed = two_handed.into();
            let one = Window { low: place, high: place, sum: place, notes: 1, two_handed };
            blocks[at / BLOCK] = blocks[at / BLOCK].with(one);
        }
        let around = |block: usize, width: usize| {
            let blocks = &blocks[block.saturating_sub(width)..blocks.len().min(block + width + 1)];
            blocks.iter().copied().fold(Window::EMPTY, Window::with)
        };
        let windows = (0..blocks.len()).map(|block| WINDOWS.map(|width| around(block, width)));
        Self { windows: windows.collect(), tones, reach }
    }

    /// The index, among the notes as given, of the one at this point of the search.
    pub fn note(&self, at: usize) -> usize {
        self.tones[at].note as usize
    }

    /// Each note in turn, with its relation to those before it.
    pub fn contexts(&self) -> impl Iterator<Item = Context<'_>> {
        let (mut held, mut in_chord) = (0u64, 0u64);
        let mut last_of_key = [None; 128];
        let mut figures = Figures::new(&self.tones);
        self.tones.iter().enumerate().map(move |(at, tone)| {
            let before = &self.tones[..at];
            if let Some(last) = before.last() {
                in_chord = if last.chord == tone.chord { in_chord << 1 | 1 } else { 0 };
                held = held << 1 | 1;
            }
            for ago in ones(held & !in_chord) {
                held ^= u64::from(before[at - 1 - ago].release <= tone.onset + LEGATO) << ago;
            }
            let ago = |then: usize| Some(at - 1 - then).filter(|&ago| ago < MEMORY);
            let same_key = last_of_key[usize::from(tone.key)].replace(at).and_then(ago);
            let same_figure = figures.find(at).and_then(|(then, notes)| Some((ago(then)?, notes)));
            Context { sequence: self, at, tone, before, held, in_chord, same_key, same_figure }
        })
    }
}

/// Remembers where each short figure last occurred, since a repeat is usually played the same way.
struct Figures {
    /// The step to each note, as its rough size and whether it stays in the chord.
    outlines: Vec<u8>,
    latest: [u32; 256],
}

impl Figures {
    /// How many notes on either side are compared.
    const REACH: usize = 6;

    /// The outline of a step to the first note, or to one that is not there.
    const NO_STEP: u8 = 15;

    fn new(tones: &[SearchNote]) -> Self {
        let outline = |(before, tone): (&SearchNote, &SearchNote)| {
            let step = tone.place - before.place;
            let size =
                i16::from(step.abs() > 0) + i16::from(step.abs() > 6) + i16::from(step.abs() > 15);
            (size * step.signum() + 3) as u8 * 2 + u8::from(before.chord == tone.chord)
        };
        let steps = tones.iter().zip(tones.iter().skip(1)).map(outline);
        Self {
            outlines: [Self::NO_STEP].into_iter().chain(steps).collect(),
            latest: [u32::MAX; 256],
        }
    }

    /// An earlier note with the same outline around it, and for how many notes that holds.
    fn find(&mut self, at: usize) -> Option<(usize, u8)> {
        let outline = |to: usize| u32::from(*self.outlines.get(to).unwrap_or(&Self::NO_STEP));
        let figure = [at.wrapping_sub(1), at, at + 1, at + 2].map(outline);
        let hash =
            figure.iter().fold(0, |hash, step| hash * 16 + step).wrapping_mul(0x9e37_79b1) >> 24;
        let then = std::mem::replace(&mut self.latest[hash as usize], at as u32) as usize;
        if then > at || at - then > MEMORY {
            return None;
        }
        let same = |a: usize, b: usize| outline(a) == outline(b);
        let ahead = (1..=Self::REACH).take_while(|n| same(then + n, at + n)).count();
        let behind = (0..Self::REACH.min(then)).take_while(|n| same(then - n, at - n)).count();
        Some((then, (ahead + behind) as u8))
    }
}

/// One note of the search. Masks have a bit for each earlier note, the latest lowest.
pub struct Context<'a> {
    sequence: &'a Sequence,
    pub at: usize,
    pub tone: &'a SearchNote,
    before: &'a [SearchNote],
    /// The earlier notes whose keys are still down.
    pub held: u64,
    /// The earlier notes of this chord.
    pub in_chord: u64,
    /// How many notes ago this key was last played.
    pub same_key: Option<usize>,
    /// How many notes ago this figure was last played, and how many of its notes match.
    pub same_figure: Option<(usize, u8)>,
}

impl Context<'_> {
    /// The note before this one is 0 ago.
    pub fn ago(&self, ago: usize) -> &SearchNote {
        &self.before[self.before.len() - 1 - ago]
    }

    /// The distance from this note, scaled for the size of the player's hand.
    pub fn stretch(&self, to: i16) -> i16 {
        self.sequence.reach.scaled(to - self.tone.place)
    }

    /// Calls `emit(start of row)` for every row that applies whichever hands played before.
    #[inline(always)]
    pub fn features(&self, mut emit: impl FnMut(usize)) {
        let (tone, here) = (self.tone, self.tone.place);
        let before = &self.before[self.at.saturating_sub(NEARBY)..];
        let after = &self.sequence.tones[self.at + 1..];
        let after = &after[..after.len().min(NEARBY)];
        emit(Table::Register.row(&[register(here)]));
        emit(Table::Length.row(&[TIME.of(hundredths(tone.release - tone.onset))]));

        let below = before.len().min(self.in_chord.trailing_ones() as usize);
        let above = after.iter().take_while(|other| other.chord == tone.chord).count();
        emit(Table::InChord.row(&[below.min(4), above.min(4)]));
        for (end, at) in [self.at - below, self.at + above].into_iter().enumerate() {
            let stretch = self.stretch(self.sequence.tones[at].place).abs();
            emit(Table::ChordEnd.row(&[end, DISTANCE.of(stretch)]));
        }

        let (mut near, mut under) = ([here; 2], [here; 2]);
        let widen = |range: [i16; 2], to: i16| [range[0].min(to), range[1].max(to)];
        for (side, others) in [before, after].into_iter().enumerate() {
            for other in others {
                let when = WHEN.of(hundredths((other.onset - tone.onset).abs()));
                emit(Table::Nearby.row(&[side, when, ROUGH.signed(other.place - here)]));
                near = widen(near, other.place);
                if side == 1 && other.onset + LEGATO < tone.release {
                    under = widen(under, other.place);
                }
            }
        }
        for (which, other) in [before.last(), after.first(), after.get(1)].into_iter().enumerate() {
            let Some(other) = other else { continue };
            let chord = usize::from(other.chord == tone.chord);
            emit(Table::Next.row(&[which, chord, DISTANCE.signed(self.stretch(other.place))]));
            if which == 1 {
                let offset = |millis: i64| OFFSET.signed(hundredths(millis));
                emit(Table::NextOnset.row(&[chord, offset(other.onset - tone.onset)]));
                emit(Table::NextRelease.row(&[chord, offset(other.release - tone.release)]));
                emit(Table::NextLouder.row(&[chord, tone.louder(other)]));
            }
        }
        for end in 0..2 {
            emit(Table::Under.row(&[end, DISTANCE.of(self.stretch(under[end]).abs())]));
            emit(Table::Extreme.row(&[0, end, FAR.of((near[end] - here).abs())]));
        }

        for (width, window) in self.sequence.windows[self.at / BLOCK].iter().enumerate() {
            let mean = window.sum / window.notes;
            emit(Table::Extreme.row(&[width + 1, 0, FAR.of(here - window.low)]));
            emit(Table::Extreme.row(&[width + 1, 1, FAR.of(window.high - here)]));
            emit(Table::Mean.row(&[width, ROUGH.signed(mean - here)]));
            emit(Table::TwoHanded.row(&[width, COUNT.of(window.two_handed)]));
            if width == 1 {
                emit(Table::MeanRegister.row(&[register(mean)]));
            }
        }
    }
}
