//! The tables of the finger search, and the classes that index them.

use super::super::tables::{Classes, tables};

pub const DIGITS: usize = 5;
pub const PAIRS: usize = DIGITS * DIGITS;
pub const TRIPLES: usize = PAIRS * DIGITS;

/// Distances in half keys are told apart up to this one.
pub const FAR: i16 = 20;
const DISTANCES: usize = 2 * FAR as usize + 1;
/// None, a second, a third, a fourth or fifth, a sixth or seventh, about an octave, and more.
pub const INTERVAL: Classes = Classes::new(&[1, 3, 6, 10, 13, 17]);
const INTERVALS: usize = INTERVAL.signed_count();
/// None, a step, a skip and a leap.
pub const MOVE: Classes = Classes::new(&[1, 3, 8]);
const MOVES: usize = MOVE.signed_count();
pub const CONTOUR: Classes = Classes::new(&[1, 4]);
const CONTOURS: usize = CONTOUR.signed_count();
/// How far the music goes to one side of a key, in about white keys.
pub const ROOM: Classes = Classes::new(&[1, 3, 5, 7, 9, 12, 16]);
const ROOMS: usize = ROOM.count();
pub const RUN: Classes = Classes::new(&[7, 8, 11]);
/// A run is followed for this many strikes.
pub const RUN_STEPS: usize = 7;
/// How many notes count as near an end of a scale.
pub const NEAR_END: usize = 3;
/// One wait is shorter than another, much the same, or longer.
const PACES: usize = 3;

/// How one strike leads to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Held,
    Fast,
    Moderate,
    Slow,
    Lifted,
    Rested,
}
const LINKS: usize = Link::Rested as usize + 1;

tables! {
    /// A step between single notes, by its distance.
    Step: [DISTANCES], PAIRS;
    /// The same by the colours of the two keys and the interval.
    StepColours: [2, 2, INTERVALS], PAIRS;
    /// The same by the link and the interval.
    StepLink: [LINKS, INTERVALS], PAIRS;
    /// The same by the hand and the size of the move.
    StepHand: [2, MOVES], PAIRS;
    /// The same by the move that follows it, and its own.
    StepNext: [MOVES, MOVES], PAIRS;
    /// The same by the move that came before it, and its own.
    StepLast: [MOVES, MOVES], PAIRS;
    /// The same by its wait against the wait before and the wait after, and the interval.
    StepRhythm: [PACES, PACES, INTERVALS], PAIRS;
    /// A step to or from a chord, or after a lift, by its distance.
    Shift: [DISTANCES], PAIRS;
    /// The same by whether it is outer, from a chord and to a chord, and by the interval.
    ShiftKind: [2, 2, 2, INTERVALS], PAIRS;
    /// The same by the link and the size of the move.
    ShiftLink: [LINKS, MOVES], PAIRS;
    /// From two strikes back, by whether a chord is among the three and by the distance.
    Skip: [2, DISTANCES], PAIRS;
    /// The same by the first of the two moves, and the interval.
    SkipVia: [MOVES, INTERVALS], PAIRS;
    /// The same while that strike is still held, by the direction.
    SkipHeld: [3], PAIRS;
    /// Three single notes, by their two moves.
    Triple: [CONTOURS, CONTOURS], TRIPLES;
    /// Two keys of a chord, by their distance.
    Spread: [FAR as usize + 1], PAIRS;
    /// Neighbouring keys of a chord, by its size (2, 3, more) and their interval.
    Neighbours: [3, INTERVAL.count()], PAIRS;
    /// The same by their colours.
    NeighbourColours: [2, 2], PAIRS;
    /// The two ends of a chord, by its size and their interval.
    Ends: [3, INTERVAL.count()], PAIRS;
    /// A key by its role (single, inner, outer), the hand and its colour.
    Colour: [3, 2, 2], DIGITS;
    /// A single note by the colour of, and direction to, the notes on either side, and its own.
    Colours: [2, 3, 2, 3, 2], DIGITS;
    /// A key by its role and the intervals to the strikes on either side.
    Around: [3, INTERVALS, INTERVALS], DIGITS;
    /// A key by its role, the window (ahead or behind; 2, 4 or 8 strikes) and the room outward.
    RoomOut: [3, 6, ROOMS], DIGITS;
    /// The same by the room inward.
    RoomIn: [3, 6, ROOMS], DIGITS;
    /// A key by the keys that fit in one hand position with it: ahead or behind, and how many
    /// of them lie inward and outward.
    Rank: [2, 2, 6, 6], DIGITS;
    /// The same by the room that those keys take inward and outward.
    Position: [2, 2, ROOMS, ROOMS], DIGITS;
    /// A single note by the run ahead or behind: direction, whether it moves by step, and length.
    Run: [2, 2, 2, RUN_STEPS + 1], DIGITS;
    /// A single note by the links before and after it.
    Links: [LINKS, LINKS], DIGITS;
    /// A key by its role, and the wait after it against the waits on either side of that.
    Rhythm: [3, PACES, PACES], DIGITS;
    /// A single note by whether it starts or ends a phrase, and the move within the phrase.
    PhraseEnd: [2, INTERVALS], DIGITS;
    /// A key by its role and the interval to an earlier key that is still held.
    UnderHeld: [3, INTERVALS], DIGITS;
    /// A key by its role and the farthest interval played while it is held.
    Holding: [3, INTERVALS], DIGITS;
    /// A note of an arpeggio by the hand, and the semitones to the notes inward and outward.
    Arpeggio: [2, 6, 6], DIGITS;
    /// The same by the colours of those three notes and of the next one outward.
    ArpeggioColours: [2, 2, 2, 3], DIGITS;
    /// A note of a scale by whether the run ends there, its length and the digit taught.
    Scale: [2, RUN.count(), 4], DIGITS;
    /// A note near an end of a scale, where the cycle of digits is broken off: by whether that end
    /// is the outer one, its colour, how many notes away it is, and the digit taught.
    ScaleEnd: [2, 2, NEAR_END, 4], DIGITS;
}
