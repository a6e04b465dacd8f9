//! Written music, and the ways in which it is varied to get more from a small corpus.

use std::collections::BTreeSet;

use crate::detect::classes::{BEAT, Shape};
use crate::model::Hand;
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Written {
    /// In parts of a beat, from a bar line.
    pub start: u32,
    pub length: u32,
    pub key: u8,
    pub hand: Hand,
    pub velocity: u8,
}

#[derive(Clone)]
pub struct Piece {
    pub shape: Shape,
    /// The seconds to a beat, where the source has a true tempo.
    pub beat: Option<f64>,
    /// In order of start, and then of key.
    pub notes: Vec<Written>,
}

impl Piece {
    pub fn sorted(mut self) -> Self {
        self.notes.sort_by_key(|note| (note.start, note.key));
        self.notes.dedup_by_key(|note| (note.start, note.key));
        self
    }

    pub fn chords(&self) -> impl Iterator<Item = &[Written]> {
        self.notes.chunk_by(|a, b| a.start == b.start)
    }

    /// The number of chords to a beat, from the typical gap between two.
    pub fn density(&self) -> f64 {
        let gaps = self.notes.windows(2).map(|pair| pair[1].start - pair[0].start);
        let logs: Vec<f64> = gaps.filter(|&gap| gap > 0).map(|gap| f64::from(gap).ln()).collect();
        f64::from(BEAT) / (logs.iter().sum::<f64>() / logs.len().max(1) as f64).exp()
    }

    /// Up to so many chords in a row, which are the opening of the piece if `opening` is set.
    pub fn excerpt(&self, chords: usize, opening: bool, random: &mut Random) -> Self {
        let spare = self.chords().count().saturating_sub(chords);
        let first = if opening { 0 } else { random.0.usize(..=spare) };
        let notes = self.chords().skip(first).take(chords).flatten().copied().collect();
        Self { notes, ..*self }
    }

    /// The same music counted in shorter beats, where that gives a usual metre.
    pub fn in_shorter_beats(&self) -> Option<Self> {
        let beats = match self.shape {
            Shape { compound: true, .. } => 3,
            Shape { beats: 3, .. } => return None,
            _ => 4,
        };
        Some(self.recounted(Shape { beats, compound: false }, self.shape.division(), 1))
    }

    /// The same music counted in longer beats. Short bars are taken in pairs.
    pub fn in_longer_beats(&self) -> Option<Self> {
        let shape = Shape { beats: 2, compound: self.shape.beats == 3 };
        (!self.shape.compound).then(|| self.recounted(shape, 1, shape.division()))
    }

    /// Scales the positions by `up / down`, and keeps the first full bar at the start of a bar.
    pub fn recounted(&self, shape: Shape, up: u32, down: u32) -> Self {
        let first = self.notes[0].start.next_multiple_of(self.shape.bar()) * up / down;
        let shift = first.next_multiple_of(shape.bar()) - first;
        let notes = self.notes.iter().map(|note| Written {
            start: note.start * up / down + shift,
            length: (note.length * up / down).max(1),
            ..*note
        });
        Self { shape, beat: None, notes: notes.collect() }.sorted()
    }

    /// The same music with a beat repeated or dropped in every bar.
    pub fn in_another_metre(&self, random: &mut Random) -> Self {
        let orders: &[&[u32]] = match self.shape.beats {
            2 => &[&[0, 1, 1]],
            3 => &[&[0, 1, 1, 2], &[0, 1, 0, 2], &[0, 2], &[0, 1]],
            _ => &[&[0, 1, 3], &[0, 1, 2]],
        };
        let order = *random.pick(orders);
        let (old, shape) = (self.shape.bar(), Shape { beats: order.len() as u32, ..self.shape });
        let notes = self.notes.iter().flat_map(|note| {
            let beats = (0..).zip(order).filter(|&(_, &source)| source == note.start % old / BEAT);
            beats.map(|(beat, _)| {
                let within = beat * BEAT + note.start % BEAT;
                let length = note.length.min(shape.bar() - within);
                Written { start: note.start / old * shape.bar() + within, length, ..*note }
            })
        });
        Self { shape, beat: None, notes: notes.collect() }.sorted()
    }

    /// Upside down, so that the left hand has the melody.
    pub fn mirrored(mut self) -> Self {
        for note in &mut self.notes {
            note.key = 128 - note.key.max(1);
            note.hand = if note.hand == Hand::Left { Hand::Right } else { Hand::Left };
        }
        self.sorted()
    }

    /// Straight eighths become the long and short ones of swing, and quicker notes are dropped.
    pub fn swung(mut self) -> Self {
        self.keep(|note| note.start.is_multiple_of(BEAT / 2));
        let swing = |at: u32| if at % BEAT == BEAT / 2 { at + BEAT / 6 } else { at };
        for note in &mut self.notes {
            let end = swing(note.start + note.length);
            note.start = swing(note.start);
            note.length = end.saturating_sub(note.start).max(1);
        }
        Self { shape: Shape { compound: true, ..self.shape }, ..self }
    }

    /// Drops notes. A chord before a dropped note is held in its place.
    fn keep(&mut self, mut wanted: impl FnMut(&Written) -> bool) {
        let mut kept: Vec<Written> = Vec::new();
        for note in &self.notes {
            if wanted(note) {
                kept.push(*note);
                continue;
            }
            let own = kept.iter_mut().rev().take(12).filter(|held| held.hand == note.hand);
            own.filter(|held| held.start + held.length == note.start)
                .for_each(|held| held.length += note.length);
        }
        if kept.len() >= 8 {
            self.notes = kept;
        }
    }

    /// An easy arrangement: plainer rhythms, a single line in the right hand and less in the left.
    pub fn simplified(mut self, random: &mut Random) -> Self {
        let (bar, division) = (self.shape.bar(), BEAT / self.shape.division());
        let finest = *random.pick(&[division / 2, division, division, division]);
        let half_bar = if self.shape.beats.is_multiple_of(2) { bar / 2 } else { bar };
        let left = *random.pick(&[finest, division, BEAT, BEAT, BEAT, half_bar, half_bar, bar]);
        self.keep(|note| {
            note.start.is_multiple_of(if note.hand == Hand::Left { left } else { finest })
        });
        if random.chance(0.8) {
            let top = |chord: &[Written]| chord.last().map(|note| (note.start, note.key));
            let melody: BTreeSet<_> = self.chords().filter_map(top).collect();
            self.keep(|note| note.hand == Hand::Left || melody.contains(&(note.start, note.key)));
        }
        if random.chance(0.4) {
            // The left hand's octaves and single notes become close triads, as in a method book.
            let mut triads = Vec::new();
            for chord in self.chords().filter(|chord| chord[0].hand == Hand::Left) {
                let near =
                    self.notes.iter().filter(|note| note.start / bar == chord[0].start / bar);
                let mut keys: Vec<u8> = Vec::new();
                for key in near.map(|note| 47 + (note.key + 1) % 12) {
                    if keys.len() < 3 && keys.iter().all(|other| other.abs_diff(key) > 1) {
                        keys.push(key);
                    }
                }
                triads.extend(keys.into_iter().map(|key| Written { key, ..chord[0] }));
            }
            self.notes.retain(|note| note.hand == Hand::Right);
            self.notes.extend(triads);
        }
        self.sorted()
    }

    /// Ties or anticipates some beats, at the same places in every two bars, as ragtime and songs do.
    pub fn syncopated(mut self, is_easy: bool, random: &mut Random) -> Self {
        let (cycle, both_hands) = (2 * self.shape.bar(), random.chance(0.2));
        let step = if self.density() > 2.2 && random.chance(0.7) { BEAT / 2 } else { BEAT };
        // Easy music has its syncopations in long values.
        let step =
            if is_easy && self.shape.beats == 4 && random.chance(0.5) { 2 * BEAT } else { step };
        let share = random.between(0.15, 0.5);
        let is_moved = |at: &u32| random.chance(if *at == 0 { share / 3.0 } else { share });
        let places: Vec<u32> = (0..cycle).step_by(step as usize).filter(is_moved).collect();
        let in_right = self.notes.iter().filter(|note| note.hand == Hand::Right);
        let played: BTreeSet<u32> = in_right.map(|note| note.start).collect();
        let bars: Vec<bool> = (0..16).map(|_| random.chance(0.75)).collect();
        let moves = |note: &Written| {
            let is_due = bars[(note.start / cycle) as usize % 16] && note.start > step;
            is_due
                && (both_hands || note.hand == Hand::Right)
                && places.contains(&(note.start % cycle))
        };
        self.keep(|note| !moves(note) || !played.contains(&(note.start - step / 2)));
        for note in self.notes.iter_mut().filter(|note| moves(note)) {
            (note.start, note.length) = (note.start - step / 2, note.length + step / 2);
        }
        self.sorted()
    }

    /// One hand is silent for the first so many bars, as in an introduction or a fugue.
    pub fn without(mut self, hand: Hand, bars: u32) -> Self {
        let end = (self.notes[0].start / self.shape.bar() + bars) * self.shape.bar();
        self.keep(|note| note.hand != hand || note.start >= end);
        self
    }
}
