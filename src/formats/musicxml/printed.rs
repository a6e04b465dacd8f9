//! The piano's bars and notes as they are printed, before repeats are unfolded and ties joined.

use super::directions::{Repeat, Signs};
use crate::model::{Hand, Harmony, Key, Metre, Micros, Quarters};

/// Exporters round the lengths of tuplet notes, so sums may be out by this much.
pub const ROUNDING: Quarters = Quarters::ratio(1, 40);

pub struct PrintedBar {
    pub label: String,
    pub length: Quarters,
    pub metre: Metre,
    pub notes: Vec<PrintedNote>,
    /// The tempo changes, each as a position in the bar and the new length of a quarter note.
    pub tempos: Vec<(Quarters, Micros)>,
    pub signs: Signs,
    /// The positions at which a note, rest or bar line with a fermata or a caesura ends.
    pub fermatas: Vec<Quarters>,
    /// The chord symbols, timed from the start of the bar.
    pub harmonies: Vec<Harmony>,
}

/// How surely one end of a note is marked as tied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Unmarked,
    /// The mark may only be a matter of drawing, so it holds only if the other end is marked too.
    Doubtful,
    Marked,
}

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
    /// The passes on which it is played. Empty means all.
    pub passes: Vec<u32>,
    /// Where the content of its `note` element starts in the XML.
    pub source_offset: u32,
    pub ornamented: bool,
    /// The printed fingers, 1 to 5: several where those of a chord are stacked on one note.
    pub digits: Vec<u8>,
    pub hand: Option<Hand>,
}

pub fn starts_repeat(bars: &[PrintedBar], at: usize) -> bool {
    bars[at].signs.repeat_start || at > 0 && bars[at - 1].signs.repeat_start_after
}

pub fn repeat_end(bars: &[PrintedBar], at: usize) -> Option<Repeat> {
    bars[at].signs.repeat_end.or_else(|| bars.get(at + 1)?.signs.repeat_end_before)
}
