//! The tables of the hand network, and the classes that index them.

use super::super::tables::{Classes, tables};

/// The units in the hidden layer.
pub const WIDTH: usize = 32;

/// Distances in half keys, finest where a hand's reach ends.
pub const DISTANCE: Classes = Classes::new(&[1, 3, 5, 7, 10, 13, 14, 15, 17, 20, 25, 34]);
const DISTANCES: usize = DISTANCE.signed_count();
pub const ROUGH: Classes = Classes::new(&[1, 4, 8, 12, 15, 20, 30]);
const ROUGHLY: usize = ROUGH.signed_count();
pub const FAR: Classes = Classes::new(&[1, 4, 8, 12, 16, 21, 28, 36, 46]);
/// Times are classed in hundredths of a second.
pub const TIME: Classes = Classes::new(&[1, 2, 4, 7, 11, 16, 24, 36, 55, 90, 160, 255]);
pub const WHEN: Classes = Classes::new(&[4, 13, 30, 70]);
pub const OFFSET: Classes = Classes::new(&[2, 5, 12, 30, 80]);
const OFFSETS: usize = OFFSET.signed_count();
pub const LOUDER: Classes = Classes::new(&[3, 7, 13, 22]);
const LOUDERS: usize = LOUDER.signed_count() + 1;
/// Ratios are classed by their logarithm, in quarters of a doubling.
pub const RATIO: Classes = Classes::new(&[1, 3, 6, 10]);
const RATIOS: usize = RATIO.signed_count();
pub const COUNT: Classes = Classes::new(&[1, 2, 4, 8, 16, 40]);
/// The keyboard is classed in this many stretches of equal length.
pub const REGISTERS: usize = 24;

tables! {
    /// The output layer, by hand.
    Output: [2], WIDTH;
    /// The note's register.
    Register: [REGISTERS], WIDTH;
    /// How long it is held.
    Length: [TIME.count()], WIDTH;
    /// How many notes of its chord are below and above it.
    InChord: [5, 5], WIDTH;
    /// The distance to the bottom and the top of its chord.
    ChordEnd: [2, DISTANCE.count()], WIDTH;
    /// Each nearby note: before or after, by how long, and how far away.
    Nearby: [2, WHEN.count(), ROUGHLY], WIDTH;
    /// The note before and the two after: whether in the same chord, and how far away.
    Next: [3, 2, DISTANCES], WIDTH;
    /// The note after: whether in the same chord, and how much later it starts.
    NextOnset: [2, OFFSETS], WIDTH;
    /// The same by how much later it ends.
    NextRelease: [2, OFFSETS], WIDTH;
    /// The same by how much louder it is.
    NextLouder: [2, LOUDERS], WIDTH;
    /// The farthest note below and above that is struck while this one is held.
    Under: [2, DISTANCE.count()], WIDTH;
    /// For three widths of window, the distance to its lowest and its highest note.
    Extreme: [3, 2, FAR.count()], WIDTH;
    /// For the two wider windows, the distance to the mean.
    Mean: [2, ROUGHLY], WIDTH;
    /// The same by how many notes sound with one that is out of their reach.
    TwoHanded: [2, COUNT.count()], WIDTH;
    /// The register of the widest window's mean.
    MeanRegister: [REGISTERS], WIDTH;
    /// The hands of the last four notes.
    Pattern: [16], WIDTH;
    /// The hand that last played this key, by how many notes ago.
    SameKey: [2, COUNT.count()], WIDTH;
    /// The hand that last played this figure at any pitch, by how many of its notes match.
    SameFigure: [2, COUNT.count()], WIDTH;
    /// A hand that has not played lately, by how many notes it has sat out.
    Idle: [2, COUNT.count()], WIDTH;
    /// A hand's last note: whether in this chord, recent or old, and how far away.
    Last: [2, 3, DISTANCES], WIDTH;
    /// How long ago it started.
    LastOnset: [2, TIME.count()], WIDTH;
    /// When that last note was released. Within a chord, this is measured from the new note's release,
    /// and otherwise from the new note's onset.
    LastRelease: [2, 2, OFFSETS], WIDTH;
    /// Whether it is in this chord, and how much louder it is.
    LastLouder: [2, 2, LOUDERS], WIDTH;
    /// How much longer it is.
    LastLonger: [2, RATIOS], WIDTH;
    /// How many keys a hand holds.
    Holds: [2, 6], WIDTH;
    /// How far away the farthest of them is.
    Stretch: [2, DISTANCES], WIDTH;
    /// A hand's last two strikes before this chord: how far away the top and the bottom are.
    Strike: [2, 2, 2, ROUGHLY], WIDTH;
    /// How many keys the later of them had, against how many the hand has in this chord.
    StrikeSize: [2, 4, 4], WIDTH;
    /// The wait since the later of them, against the wait between the two.
    Pulse: [2, RATIOS], WIDTH;

    /// A chord's size and span. This and the later tables are not part of the network: they hold the
    /// evidence that one hand is playing alone.
    ChordSpan: [6, DISTANCE.count()], 1;
    /// Whether a chord has more than two notes, and how much its top and bottom differ in length.
    ChordLengths: [2, RATIO.count()], 1;
    /// The span of a chord together with the keys that are still held.
    HeldSpan: [DISTANCE.count()], 1;
    /// The span of a chord together with the one or two before, by the time since the first of them.
    Leap: [2, WHEN.count(), DISTANCE.count()], 1;
    /// Two lines that move in parallel: whether legato, the time since the chord before, and for how
    /// many chords they have done so.
    Parallel: [2, WHEN.count(), COUNT.count()], 1;
    /// The register of a single note or a chord, as evidence of which hand plays it.
    LoneRegister: [2, REGISTERS], 1;
    /// Its size and that of the one before, and how far the bass moves between them.
    LoneStep: [3, 3, DISTANCES], 1;
    /// How far the top moves from the two before, as an accompaniment goes to and fro.
    LoneFigure: [ROUGHLY, ROUGHLY], 1;
    /// The wait before it against the wait before that, as an accompaniment keeps a pulse.
    LonePulse: [RATIOS], 1;
    /// How much louder a chord's top is than its bottom.
    LoneVoicing: [LOUDERS], 1;
}
