//! The piano's bars and notes as they are printed, before repeats are unfolded and ties joined.

use super::passes::Passes;
use super::signs::{PlacedSign, Signs};
use crate::model::{Hand, Harmony, Key, Metre, Micros, Quarters};

/// Exporters round the lengths of tuplet notes, so sums may be out by this much.
pub const ROUNDING: Quarters = Quarters::ratio(1, 40);

pub struct PrintedBar {
    pub label: String,
    pub length: Quarters,
    pub metre: Metre,
    pub notes: Vec<PrintedNote>,
    pub tempos: Vec<TempoMark>,
    /// The signs as the file places them, until `sections` has turned them into `signs`.
    pub placed_signs: Vec<PlacedSign>,
    pub signs: Signs,
    /// The positions at which a note, rest or bar line with a fermata or a caesura ends.
    pub fermatas: Vec<Quarters>,
    /// The chord symbols, timed from the start of the bar.
    pub harmonies: Vec<Harmony>,
}

impl PrintedBar {
    pub fn new(label: String, metre: Metre) -> Self {
        Self {
            label,
            length: Quarters::ZERO,
            metre,
            notes: Vec::new(),
            tempos: Vec::new(),
            placed_signs: Vec::new(),
            signs: Signs::default(),
            fermatas: Vec::new(),
            harmonies: Vec::new(),
        }
    }
}

/// The tie at one end of a note.
#[derive(Clone, Copy)]
pub struct Tie {
    pub mark: TieMark,
    pub passes: Passes,
}

impl Tie {
    pub const NONE: Self = Self { mark: TieMark::Unmarked, passes: Passes::ANY };

    pub fn on(self, pass: u32) -> TieMark {
        if self.passes.has(pass) { self.mark } else { TieMark::Lifted }
    }
}

/// How surely one end of a note is marked as tied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TieMark {
    /// The tie is for other passes, so it does not hold whatever its other end says.
    Lifted,
    Unmarked,
    /// The mark may only be a matter of drawing, so it holds only if the other end is marked too.
    Doubtful,
    Marked,
}

#[derive(Clone)]
pub struct PrintedNote {
    /// From the start of the bar.
    pub start: Quarters,
    pub length: Quarters,
    pub key: Key,
    /// The staff, counted from 0 through all of the piano's parts.
    pub staff: u8,
    pub in_bass_clef: bool,
    /// The voice, numbered in order of appearance.
    pub voice: u32,
    /// Notes on one stem have the same number here, and are adjacent in `PrintedBar::notes`.
    pub chord: u32,
    /// For a grace note, how many strikes before its main note it comes; otherwise 0.
    pub lead: u32,
    pub tied_from_before: Tie,
    pub tied_onward: Tie,
    /// A hidden note is there for playback or layout. It may carry a tie, but is never struck.
    pub hidden: bool,
    pub passes: Passes,
    /// Where the content of its `note` element starts in the XML. A copy of a note has none.
    pub source_offset: Option<u32>,
    pub tremolo: Option<Tremolo>,
    pub ornamented: bool,
    /// The printed fingers, 1 to 5: several where those of a chord are stacked on one note.
    pub digits: Vec<u8>,
    pub hand: Option<Hand>,
}

#[derive(Clone, Copy)]
pub struct TempoMark {
    /// From the start of the bar.
    pub place: Quarters,
    /// The new length of a quarter note.
    pub quarter: Micros,
    /// It is a playback tempo, which overrules a printed one in the same place.
    pub is_played: bool,
    pub passes: Passes,
}

/// A measured tremolo: a chord struck over and over, or two chords in turn.
#[derive(Clone, Copy)]
pub struct Tremolo {
    /// The time from one press to the next.
    pub step: Quarters,
    pub role: Role,
}

/// A chord's part in a tremolo.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Single,
    First,
    Second,
}
