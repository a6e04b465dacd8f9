//! Music laid out on a grand staff. Every choice has been made, so a writer only has to print it.

use crate::model::{Metre, Micros, Quarters};

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    pub title: String,
    /// The eighths are to be played long and short.
    pub is_swung: bool,
    /// Never empty.
    pub bars: Vec<SheetBar>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SheetBar {
    pub number: i64,
    /// Less than the metre's for an upbeat.
    pub length: Quarters,
    pub metre: Metre,
    pub key: Tonality,
    /// The length of a quarter note, where a tempo mark stands.
    pub tempo: Option<Micros>,
    /// The right hand's, then the left hand's.
    pub staves: [Staff; 2],
}

/// A major or minor key. (`Key` is a key of the keyboard.)
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tonality {
    /// The sharps of its signature, or the flats if below zero.
    pub fifths: i8,
    pub minor: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Staff {
    /// One, or an upper and a lower. Each fills the bar.
    pub voices: Vec<Vec<Entry>>,
}

impl Staff {
    pub fn first_register(&self) -> Register {
        self.voices[0][0].register
    }

    pub fn last_register(&self) -> Register {
        self.voices[0][self.voices[0].len() - 1].register
    }
}

/// A clef, with or without an octave line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Register {
    BassOctaveDown,
    Bass,
    #[default]
    Treble,
    TrebleOctaveUp,
}

impl Register {
    pub const ALL: [Self; 4] =
        [Self::BassOctaveDown, Self::Bass, Self::Treble, Self::TrebleOctaveUp];

    pub const fn is_treble(self) -> bool {
        matches!(self, Self::Treble | Self::TrebleOctaveUp)
    }

    /// How many octaves higher than written its notes sound.
    pub const fn octaves(self) -> i8 {
        match self {
            Self::BassOctaveDown => -1,
            Self::Bass | Self::Treble => 0,
            Self::TrebleOctaveUp => 1,
        }
    }
}

/// A note, a chord or a rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// From the start of the bar.
    pub start: Quarters,
    pub length: Quarters,
    /// None for a whole-bar rest.
    pub value: Option<NoteValue>,
    pub tuplet: Option<Tuplet>,
    /// From the lowest up; none for a rest.
    pub heads: Vec<Head>,
    /// The grace notes before it, in order.
    pub graces: Vec<Head>,
    pub trill: bool,
    pub fermata: bool,
    pub stem_up: bool,
    /// From the eighth notes' beam inwards.
    pub beams: Vec<Beam>,
    /// A rest that is not printed, since the other voice shows the time.
    pub hidden: bool,
    /// The line that a rest sits on, where it shares the staff with another voice.
    pub rest_at: Option<Pitch>,
    /// It changes within a bar only where the staff has one voice.
    pub register: Register,
    /// The sustain pedal goes down as it starts.
    pub presses_pedal: bool,
    /// The sustain pedal comes up as it ends.
    pub lifts_pedal: bool,
}

impl Entry {
    pub fn end(&self) -> Quarters {
        self.start + self.length
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoteValue {
    /// How often a whole note is halved to give it: 2 is a quarter note and -1 a breve.
    pub halvings: i8,
    pub dotted: bool,
}

impl NoteValue {
    /// The value that lasts `length`, if `unit` is the plain value of `halvings`.
    pub fn measuring(length: Quarters, unit: Quarters, halvings: i8) -> Option<Self> {
        let odd = |part: Quarters| part.0 >> (part.0.trailing_zeros() % i64::BITS);
        let dotted = odd(length) == 3 * odd(unit);
        let doublings = length.0.trailing_zeros() as i8 - unit.0.trailing_zeros() as i8;
        let halvings = halvings - doublings - i8::from(dotted);
        (dotted || odd(length) == odd(unit)).then_some(Self { halvings, dotted })
    }

    /// The value that lasts `length` outside a tuplet.
    pub fn of(length: Quarters) -> Option<Self> {
        Self::measuring(length, Quarters::ONE, 2)
    }
}

/// An entry's place in a group of `actual` notes played in the time of `normal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuplet {
    pub actual: u16,
    pub normal: u16,
    /// The value of the notes that are counted.
    pub unit: NoteValue,
    pub first: bool,
    pub last: bool,
    /// A group under one beam needs none.
    pub bracket: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beam {
    Begin,
    Continue,
    End,
    ForwardHook,
    BackwardHook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub pitch: Pitch,
    /// Its sharp, flat or natural is printed.
    pub accidental: bool,
    pub tied_from_before: bool,
    pub tied_onward: bool,
    /// The printed finger, 1 to 5.
    pub digit: Option<u8>,
}

/// A key as it is spelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pitch {
    /// White keys up from the C of MIDI key 0: middle C, C♭ and C♯ are 35.
    pub degree: i8,
    /// Semitones, -2 to 2.
    pub alter: i8,
}

impl Pitch {
    pub const fn letter(self) -> char {
        b"CDEFGAB"[self.degree.rem_euclid(7) as usize] as char
    }

    pub const fn octave(self) -> i8 {
        self.degree.div_euclid(7) - 1
    }
}
