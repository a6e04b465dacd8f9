//! One hand's notes, grouped into strikes, and the ways each strike can be fingered.
//!
//! The left hand is mirrored, so that for either hand *outward* is from thumb to little finger.
//! Digits count from 0, the thumb.

use super::reach::{Reach, half_keys};
use super::tables::ones;
use crate::model::{Hand, Micros, Note};

/// A note this late still joins a chord, if the chord is then held for [`HELD_ON`].
const LATE_NOTE: Micros = Micros::from_millis(60);
const HELD_ON: Micros = Micros::from_millis(100);
/// The longest time from the first note of a chord to its last.
const SPREAD: Micros = Micros::from_millis(90);

/// The digit on each key of a strike, going outward.
pub type Shape = &'static [u8];

/// The most keys in a strike: five fingers, the thumb on two.
pub const MOST_KEYS: usize = 6;
/// The most shapes that a strike can have.
pub const MOST_SHAPES: usize = 14;

/// The shapes for each size of strike.
#[rustfmt::skip]
pub const SHAPES: [&[Shape]; MOST_KEYS] = [
    &[&[0], &[1], &[2], &[3], &[4]],
    &[&[0, 1], &[0, 2], &[0, 3], &[0, 4], &[1, 2], &[1, 3], &[1, 4], &[2, 3], &[2, 4], &[3, 4],
      &[0, 0]],
    &[&[0, 1, 2], &[0, 1, 3], &[0, 1, 4], &[0, 2, 3], &[0, 2, 4], &[0, 3, 4], &[1, 2, 3],
      &[1, 2, 4], &[1, 3, 4], &[2, 3, 4], &[0, 0, 1], &[0, 0, 2], &[0, 0, 3], &[0, 0, 4]],
    &[&[0, 1, 2, 3], &[0, 1, 2, 4], &[0, 1, 3, 4], &[0, 2, 3, 4], &[1, 2, 3, 4], &[0, 0, 1, 2],
      &[0, 0, 1, 3], &[0, 0, 1, 4], &[0, 0, 2, 3], &[0, 0, 2, 4], &[0, 0, 3, 4]],
    &[&[0, 1, 2, 3, 4], &[0, 0, 1, 2, 3], &[0, 0, 1, 2, 4], &[0, 0, 1, 3, 4], &[0, 0, 2, 3, 4]],
    &[&[0, 0, 1, 2, 3, 4]],
];
/// Each list starts with the shapes that put the thumb on one key at most. This is their number.
const PLAIN_SHAPES: [usize; MOST_KEYS] = [5, 10, 10, 5, 1, 0];

/// One note of a strike.
#[derive(Clone, Copy, Debug)]
pub struct StruckKey {
    /// Its index among all the notes.
    pub note: u32,
    /// In half keys, rising outward.
    pub place: i16,
    pub key: u8,
    written: Option<u8>,
}

/// Keys that one hand presses at once.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub onset: Micros,
    /// When the last of its keys comes up.
    pub release: Micros,
    /// The places of the key nearest the thumb and the one farthest from it.
    pub inner: i16,
    pub outer: i16,
    first: u32,
    size: u8,
    /// A bit for each of [`Self::shapes`] that suits the keys and their written fingers.
    allowed: u16,
}

impl Strike {
    pub fn size(&self) -> usize {
        usize::from(self.size)
    }

    /// Every shape for a strike of this size.
    pub fn shapes(&self) -> &'static [Shape] {
        SHAPES[self.size() - 1]
    }

    /// The shapes that this strike can take, at least one, by their index in [`Self::shapes`].
    pub fn allowed(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        ones(self.allowed.into())
    }
}

/// Everything that one hand plays.
pub struct Part {
    pub hand: Hand,
    pub reach: Reach,
    pub strikes: Vec<Strike>,
    presses: Vec<StruckKey>,
}

impl Part {
    /// The strikes of the notes that `hands` gives to `hand`.
    pub fn new(notes: &[Note], hands: &[Hand], hand: Hand, reach: Reach) -> Self {
        let outward = if hand == Hand::Right { 1 } else { -1 };
        let own = (0..).zip(notes).zip(hands).filter(|(_, owner)| **owner == hand);
        let presses: Vec<_> = own
            .map(|((index, note), _)| StruckKey {
                note: index,
                place: outward * half_keys(note.key),
                key: note.key.number(),
                written: note.finger.map(|finger| finger.digit() - 1),
            })
            .collect();
        let mut part = Self { hand, reach, strikes: Vec::with_capacity(presses.len()), presses };
        let mut start = 0;
        while start < part.presses.len() {
            let end = start + chord_length(notes, &part.presses[start..]);
            part.presses[start..end].sort_unstable_by_key(|press| (press.key, press.note));
            while start < end {
                start += part.take_strike(notes, start, end);
            }
        }
        part
    }

    /// The keys of a strike, going outward.
    pub fn presses(&self, strike: &Strike) -> &[StruckKey] {
        &self.presses[strike.first as usize..][..strike.size()]
    }

    /// Makes a strike of as much of a chord as the hand can take, from the bottom up as chords are
    /// rolled, and returns how many keys that is.
    fn take_strike(&mut self, notes: &[Note], start: usize, end: usize) -> usize {
        for size in (1..=MOST_KEYS.min(end - start)).rev() {
            let keys = &mut self.presses[start..start + size];
            let turn = |keys: &mut [StruckKey]| {
                if self.hand == Hand::Left {
                    keys.reverse();
                }
            };
            turn(keys);
            let allowed = allowed_shapes(keys, self.reach);
            if allowed == 0 {
                turn(keys);
                continue;
            }
            let played = keys.iter().map(|press| &notes[press.note as usize]);
            self.strikes.push(Strike {
                onset: played.clone().map(|note| note.onset).min().unwrap_or_default(),
                release: played.map(|note| note.release).max().unwrap_or_default(),
                inner: keys[0].place,
                outer: keys[size - 1].place,
                first: start as u32,
                size: size as u8,
                allowed,
            });
            return size;
        }
        unreachable!("a single key always has a shape")
    }
}

/// How many presses, from the first, were meant to sound together.
fn chord_length(notes: &[Note], presses: &[StruckKey]) -> usize {
    let first = &notes[presses[0].note as usize];
    let joins = |pair: &[StruckKey]| {
        let [before, note] = [0, 1].map(|at| &notes[pair[at].note as usize]);
        if first.strike.is_some() || note.strike.is_some() {
            return first.strike == note.strike;
        }
        let (gap, held_on) = (note.onset - before.onset, first.release - note.onset);
        let is_step = before.key.number().abs_diff(note.key.number()) <= 2;
        let is_late_but_held = gap <= LATE_NOTE && held_on >= HELD_ON && !is_step;
        // A grace note, or a note of a glissando, is let go as the next is struck.
        let overlaps = gap <= Note::CHORD_TOLERANCE && before.release - note.onset >= gap;
        note.onset - first.onset <= SPREAD && (overlaps || is_late_but_held)
    };
    1 + presses.windows(2).take_while(|pair| joins(pair)).count()
}

/// A bit for each shape that can play these keys at once; none if the hand cannot.
fn allowed_shapes(keys: &[StruckKey], reach: Reach) -> u16 {
    let size = keys.len();
    if keys[size - 1].place - keys[0].place > reach.widest()
        || keys.windows(2).any(|pair| pair[0].key == pair[1].key)
    {
        return 0;
    }
    // Two half keys apart means two neighbouring white keys or two neighbouring black ones.
    let thumb_takes_two = size > 1 && keys[1].place - keys[0].place == 2;
    let plain = (1 << PLAIN_SHAPES[size - 1]) - 1;
    let possible = if thumb_takes_two { (1 << SHAPES[size - 1].len()) - 1 } else { plain };
    let mut written = [None; MOST_KEYS];
    for (digit, press) in written.iter_mut().zip(keys) {
        *digit = press.written;
    }
    let written = &mut written[..size];
    let mut fitting = possible;
    if written.iter().any(Option::is_some) {
        let all_differ = (1..size).all(|key| !written[..key].contains(&written[key]));
        if all_differ && !written.contains(&None) {
            // Written fingers that cross are still one strike. The search takes them in order.
            written.sort_unstable();
        }
        for (index, shape) in SHAPES[size - 1].iter().enumerate() {
            if written.iter().zip(*shape).any(|(given, digit)| given.is_some_and(|d| d != *digit)) {
                fitting &= !(1 << index);
            }
        }
    }
    // With fingers to spare, nobody lays the thumb across two keys unless told to.
    if size < 4 && fitting & plain != 0 { fitting & plain } else { fitting }
}
