//! What keeps going wrong in a bar.

use crate::model::{BarTally, Hand, Key, NoteNames, Quarters};

/// Why a bar is a trouble spot. At least one of `mistakes` and `stops` is set.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Trouble {
    /// The plays that show too many wrong notes, or the same one too often.
    pub mistakes: Option<BarTally>,
    /// The plays that show too many stops.
    pub stops: Option<BarTally>,
    /// The latest few plays in context, which show that it has not been mended.
    pub now: BarTally,
    /// The mistakes that keep coming back, the most pressing first.
    pub habits: Vec<Habit>,
    /// The hand that makes nearly all of the mistakes, if one does.
    pub hand: Option<Hand>,
    /// Whether most of the mistakes are notes that fail to sound amid very soft playing.
    pub is_too_soft: bool,
}

impl Trouble {
    /// A measure for ranking trouble spots by how they go now, from 0 up.
    pub(crate) fn severity(&self) -> f64 {
        /// Counted as right in every bar, so that one of two notes does not outrank ten of forty.
        const BENEFIT_OF_DOUBT: f64 = 10.0;
        /// A stop in every play is as bad as this share of wrong notes, and a misread note as this.
        const STOP: f64 = 0.35;
        const MISREADING: f64 = 0.1;
        let now = &self.now;
        let wrong = f64::from(now.mistakes()) / (f64::from(now.chances()) + BENEFIT_OF_DOUBT);
        let stopped = f64::from(now.stopped_plays.min(now.plays)) / f64::from(now.plays + 1);
        let is_misread = self.habits.iter().any(|habit| habit.kind.is_struck());
        self.mistakes.as_ref().map_or(0.0, |_| wrong + MISREADING * f64::from(is_misread))
            + self.stops.as_ref().map_or(0.0, |_| STOP * stopped)
    }
}

/// One mistake that is made again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Habit {
    /// What happens.
    pub kind: HabitKind,
    /// The key that is struck by mistake, or the note of the score that is not heard.
    pub key: SpeltKey,
    /// The hand, unless the playing was analysed by an earlier version.
    pub hand: Option<Hand>,
    /// How often it was made, in drills too.
    pub times: u32,
    /// The written time from the start of the bar.
    pub offset: Quarters,
}

/// What happens to the key of a [`Habit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HabitKind {
    /// It is struck in place of this note of the score.
    InPlaceOf(SpeltKey),
    /// It is struck as well as the notes of the score.
    Added,
    /// It is not played.
    LeftOut,
    /// It fails to sound amid very soft playing.
    Unsounded,
    /// It is missed in various ways.
    Missed,
}

impl HabitKind {
    pub(crate) fn is_struck(self) -> bool {
        matches!(self, Self::InPlaceOf(_) | Self::Added)
    }
}

/// A key as its music would write it: B flat in F major, and A sharp in B major.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SpeltKey {
    /// The key.
    pub key: Key,
    /// Its sharps, or below zero its flats.
    pub sharps: i8,
}

impl SpeltKey {
    pub(crate) fn with_sharp(key: Key) -> Self {
        Self { key, sharps: key.is_black().into() }
    }

    /// Such as `B♭3` or `Fa♯4`.
    pub fn name(self, names: NoteNames) -> String {
        let Some(natural) = self.key.transposed(-i32::from(self.sharps)) else {
            return self.key.name(names);
        };
        let mut name = natural.name(names);
        let sign = if self.sharps > 0 { "♯" } else { "♭" };
        let octave = name.find(|letter: char| !letter.is_alphabetic()).unwrap_or(name.len());
        name.insert_str(octave, &sign.repeat(self.sharps.unsigned_abs().into()));
        name
    }

    /// The name without its octave, such as `B♭`.
    pub fn letter(self, names: NoteNames) -> String {
        self.name(names).replace(|it: char| it.is_ascii_digit() || it == '-', "")
    }
}
