//! The classes in which the network describes a chord, and the bar that they refer to.

use std::ops::Range;

use crate::model::Metre;

/// Positions are counted in this many parts of a beat.
pub const BEAT: u32 = 144;

/// The network gives four probability distributions for each chord. These are their outputs.
pub const PLACES: Range<usize> = 0..Place::Loose as usize + 1;
pub const STEPS: Range<usize> = PLACES.end..PLACES.end + STEP_LENGTHS.len();
pub const SHAPES: Range<usize> = STEPS.end..STEPS.end + Shape::USUAL.len();
pub const STYLES: Range<usize> = SHAPES.end..SHAPES.end + Genre::ALL.len();
pub const OUTPUTS: usize = STYLES.end;

/// The written distances from one chord to the next that have a class, in parts of a beat.
pub const STEP_LENGTHS: [u32; 14] = [9, 12, 18, 24, 36, 48, 72, 96, 108, 144, 216, 288, 432, 576];

/// The index of the nearest of the `STEP_LENGTHS`.
pub fn step_class(length: u32) -> usize {
    let is_nearer_longer = |pair: &&[u32]| u64::from(length).pow(2) > u64::from(pair[0] * pair[1]);
    STEP_LENGTHS.windows(2).take_while(is_nearer_longer).count()
}

/// Where in its bar a chord falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Downbeat,
    ThirdOfFour,
    SecondOfThree,
    ThirdOfThree,
    OtherBeat,
    /// The rest are fractions of a beat.
    Half,
    OneThird,
    TwoThirds,
    OneQuarter,
    ThreeQuarters,
    Sixth,
    Finer,
    /// Outside the rhythm: an ornament, a slip, or the late part of a spread chord.
    Loose,
}

/// A metre without its note value: 3/4 and 3/8 have the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub beats: u32,
    /// Whether the beat divides in three.
    pub compound: bool,
}

impl From<Metre> for Shape {
    fn from(metre: Metre) -> Self {
        Self { beats: metre.beats().into(), compound: metre.is_compound() }
    }
}

impl Shape {
    /// The metres that are found without a hint.
    pub const USUAL: [Metre; 6] = [
        Metre::new(2, 4).unwrap(),
        Metre::new(3, 4).unwrap(),
        Metre::COMMON,
        Metre::new(6, 8).unwrap(),
        Metre::new(9, 8).unwrap(),
        Metre::new(12, 8).unwrap(),
    ];
    /// The number of values that `level` takes.
    pub const LEVELS: usize = 6;

    /// The index of the most similar of the `USUAL` metres.
    pub fn class(self) -> usize {
        3 * usize::from(self.compound) + self.beats.clamp(2, 4) as usize - 2
    }

    pub fn bar(self) -> u32 {
        self.beats * BEAT
    }

    /// The number of parts into which a beat first divides.
    pub fn division(self) -> u32 {
        if self.compound { 3 } else { 2 }
    }

    pub fn place(self, position: u32) -> Place {
        match (position % BEAT, position / BEAT % self.beats, self.beats) {
            (0, 0, _) => Place::Downbeat,
            (0, 2, 4) => Place::ThirdOfFour,
            (0, 1, 3) => Place::SecondOfThree,
            (0, 2, 3) => Place::ThirdOfThree,
            (0, ..) => Place::OtherBeat,
            (72, ..) => Place::Half,
            (48, ..) => Place::OneThird,
            (96, ..) => Place::TwoThirds,
            (36, ..) => Place::OneQuarter,
            (108, ..) => Place::ThreeQuarters,
            (24 | 120, ..) => Place::Sixth,
            _ => Place::Finer,
        }
    }

    /// How weak a position is, from 0 for the downbeat and 2 for a plain beat to 5.
    pub fn level(self, position: u32) -> usize {
        match self.place(position) {
            Place::Downbeat => 0,
            Place::ThirdOfFour => 1,
            Place::SecondOfThree | Place::ThirdOfThree | Place::OtherBeat => 2,
            Place::OneThird | Place::TwoThirds => 3,
            _ if position.is_multiple_of(BEAT / self.division()) => 3,
            _ if position.is_multiple_of(BEAT / self.division() / 2) => 4,
            _ => 5,
        }
    }
}

/// A metre and a rough tempo: one way of hearing a passage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pulse {
    pub metre: Metre,
    /// The usual length of a beat, in seconds.
    pub beat: f32,
}

impl Pulse {
    pub fn shape(self) -> Shape {
        self.metre.into()
    }

    /// Whether two pulses give much the same page. Bars of two and of four beats do.
    pub fn is_like(self, other: Self) -> bool {
        let kind = |pulse: Self| (pulse.metre.is_compound(), pulse.metre.beats() % 2);
        kind(self) == kind(other) && (self.beat / other.beat).log2().abs() < 0.25
    }
}

/// A kind of music, with the kind of player who plays it.
///
/// They are written differently. An adagio has several notes to a beat where a beginner's tune at that
/// pace has one, and what is a triplet in the one is uneven timing in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Concert,
    Pop,
    Lesson,
}

impl Genre {
    pub const ALL: [Self; 3] = [Self::Concert, Self::Pop, Self::Lesson];
}

/// The probability that a passage is of each `Genre`.
#[derive(Clone, Copy, Debug)]
pub struct Style(pub [f32; 3]);

impl Style {
    /// The expected value, given that for each genre.
    pub fn blend(self, values: [f32; 3]) -> f32 {
        self.0.into_iter().zip(values).map(|(share, value)| share * value).sum()
    }

    pub fn genre(self) -> Genre {
        let likelier = |&a: &Genre, &b: &Genre| self.0[a as usize].total_cmp(&self.0[b as usize]);
        Genre::ALL.into_iter().max_by(likelier).unwrap_or(Genre::Concert)
    }
}
