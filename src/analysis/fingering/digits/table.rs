//! The tables of the finger network, and the classes that index them.

use super::super::strikes::MOST_KEYS;
use super::super::tables::{Classes, tables};

pub const DIGITS: usize = 5;
/// The units in the hidden layer.
pub const WIDTH: usize = 64;
/// The length of a row of costs, for the 25 pairs of digits or for the shapes of a strike. It is
/// rounded up to whole vector registers.
pub const COSTS: usize = 32;

/// Distances in half keys are told apart up to this one.
pub const FAR: i16 = 20;
const DISTANCES: usize = 2 * FAR as usize + 1;
/// None, a second, a third, a fourth or fifth, a sixth or seventh, about an octave, and more.
pub const INTERVAL: Classes = Classes::new(&[1, 3, 6, 10, 13, 17]);
const INTERVALS: usize = INTERVAL.signed_count();
/// The same in finer steps.
pub const FINE: Classes = Classes::new(&[1, 2, 3, 4, 5, 7, 9, 11, 13, 15, 18, 24]);
const FINES: usize = FINE.signed_count();
/// How far the music goes to one side of a key, in about white keys.
pub const ROOM: Classes = Classes::new(&[1, 3, 5, 7, 9, 12, 16]);
const ROOMS: usize = ROOM.count();
/// The time between two strikes, in hundredths of a second.
pub const WAIT: Classes = Classes::new(&[10, 15, 22, 33, 50, 90]);
/// The number of notes in a scale.
pub const RUN: Classes = Classes::new(&[7, 8, 11]);
/// A run in one direction is followed for this many strikes.
pub const RUN_STEPS: usize = 7;
/// How many notes count as near an end of a scale.
pub const NEAR_END: usize = 3;
/// How many strikes are looked at on either side.
pub const HORIZON: usize = 8;
/// How many strikes on either side are described one by one.
pub const NEARBY: usize = 4;
/// One wait is shorter than another, much the same, or longer.
const PACES: usize = 3;

/// How one strike leads to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Held,
    Legato,
    Lifted,
    Rested,
}
const LINKS: usize = Link::Rested as usize + 1;

tables! {
    /// The output layer for the outer step, the inner step and the skip: by whether the step is to or
    /// from a chord, the direction of the move, and the hidden unit.
    PairOutput: [3, 2, 3, WIDTH], COSTS;
    /// The output layer for shapes, by the size of the strike and the hidden unit.
    ShapeOutput: [MOST_KEYS, WIDTH], COSTS;

    /// The cost of a step between single notes, by its distance.
    Step: [DISTANCES], COSTS;
    /// The cost of a step to or from a chord, by its distance.
    Shift: [DISTANCES], COSTS;
    /// The cost of a skip, by whether a chord is among the three strikes and by its distance.
    Skip: [2, DISTANCES], COSTS;
    /// The cost of a chord's shapes, by its size and the distance from one key to the next. The
    /// last key counts the distance back to the first.
    Spread: [MOST_KEYS - 1, MOST_KEYS, FAR as usize + 1], COSTS;
    /// The cost of a scale note's digits, by whether the scale ends there, its length and the digit
    /// that is taught.
    Taught: [2, RUN.count(), 4], COSTS;

    /// The hand, and the size of the strike. This and all later tables feed the hidden layer.
    Hand: [2, 4], WIDTH;
    /// For the outer and the inner key, its place in the octave.
    PitchClass: [2, 14], WIDTH;
    /// On each side: which way the outer keys go, and the colours of this one and the next four.
    Colours: [2, 3, 32], WIDTH;
    /// The colours of the inner keys, from one strike before to one after.
    InnerColours: [8], WIDTH;
    /// A chord's span.
    Span: [FINE.count()], WIDTH;
    /// The gaps at a chord's inner and outer ends, and the colour of the key across each.
    Gap: [2, 2, FINE.count()], WIDTH;
    /// Each nearby strike, behind or ahead: how far its outer key is from this one's.
    Outer: [2, NEARBY, FINES], WIDTH;
    /// The same for the inner keys of the two nearest, if there is a chord.
    Inner: [2, 2, FINES], WIDTH;
    /// The same from this strike's outer key to their inner keys, and from its inner to their outer.
    Across: [2, 2, 2, FINES], WIDTH;
    /// On each side, how often the outer key comes again, and how soon.
    Again: [2, 4, HORIZON + 1], WIDTH;
    /// The two nearest steps on each side.
    TwoMoves: [2, INTERVALS, INTERVALS], WIDTH;
    /// The steps between the nearby strikes.
    Move: [2, NEARBY - 1, INTERVALS], WIDTH;
    /// The size of each of the two nearest, by whether this is a chord.
    Size: [2, 2, 2, 3], WIDTH;
    /// How many keys the nearest shares with this strike, and whether it has any other.
    Shared: [2, 4, 2], WIDTH;
    /// The intervals to the strikes on either side.
    Around: [INTERVALS, INTERVALS], WIDTH;
    /// On each side, how many strikes there are before a rest, if they are few.
    PhraseEnd: [2, NEARBY], WIDTH;
    /// Within 2, 4 and 8 strikes on each side, how far the music goes outward.
    RoomOut: [2, 3, ROOMS], WIDTH;
    /// The same inward.
    RoomIn: [2, 3, ROOMS], WIDTH;
    /// Of the keys on each side that fit in one hand position with this strike, how many lie
    /// inward and how many outward.
    Rank: [2, 6, 6], WIDTH;
    /// The room that those keys take inward and outward.
    Position: [2, ROOMS, ROOMS], WIDTH;
    /// The run on each side: its direction, whether it moves by step, and its length.
    Run: [2, 2, 2, RUN_STEPS + 1], WIDTH;
    /// The link and the wait on each side.
    Link: [2, LINKS, WAIT.count()], WIDTH;
    /// The wait on each side, against the waits before and after it.
    Rhythm: [2, PACES, PACES], WIDTH;
    /// The interval to an earlier strike that is still held.
    UnderHeld: [INTERVALS], WIDTH;
    /// The farthest interval that is played while this strike is held.
    Holding: [INTERVALS], WIDTH;
    /// A note of an arpeggio, by the hand and the semitones to the notes inward and outward.
    Arpeggio: [2, 6, 6], WIDTH;
    /// A note of a scale, by the digit that is taught.
    Scale: [4], WIDTH;
    /// A note near an end of a scale, where the cycle of digits is broken off: whether that end is
    /// the outer one, its colour, how many notes away it is, and the digit that is taught.
    ScaleEnd: [2, 2, NEAR_END, 4], WIDTH;
}
