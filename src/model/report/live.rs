//! Where the playing is while it goes on, and how it is going.

use serde::Serialize;

use crate::model::{Habit, HabitKind, Key, Mistake, Quarters, SongId, WrongNote};

/// The place in a song that is being played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The song.
    pub song: SongId,
    /// The bar, as [`BarPractice::written`](crate::report::BarPractice::written) counts them.
    pub bar: u32,
    /// The written time of the latest right note, from the start of that bar.
    pub offset: Quarters,
    /// What went wrong in the latest attempt at each bar.
    pub mistakes: Vec<NoteMistake>,
}

/// A mistake at one place on the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NoteMistake {
    /// The bar, counted as in [`Position`].
    pub bar: u32,
    /// The written time from the start of the bar.
    pub offset: Quarters,
    /// The written note, or the key that was added.
    pub key: Key,
    /// What happened to it.
    pub kind: MistakeKind,
}

/// What happened to the key of a [`NoteMistake`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MistakeKind {
    /// Another key was struck in its place.
    Wrong,
    /// It was struck as well as the written notes.
    Added,
    /// It was not heard.
    Missed,
}

impl MistakeKind {
    pub(crate) fn is_struck(self) -> bool {
        self != Self::Missed
    }
}

impl WrongNote {
    pub fn in_bar(&self, bar: u32) -> Option<NoteMistake> {
        let (key, kind) = match self.mistake {
            Mistake::WrongKey { written, .. } => (written, MistakeKind::Wrong),
            Mistake::Added(key) => (key, MistakeKind::Added),
            Mistake::LeftOut(key) | Mistake::Unsounded(key) | Mistake::Missed(key) => {
                (key, MistakeKind::Missed)
            }
        };
        Some(NoteMistake { bar, offset: self.offset, key: Key::new(key)?, kind })
    }
}

impl Habit {
    /// Its place on the page, given its bar.
    pub fn in_bar(&self, bar: u32) -> NoteMistake {
        let (key, kind) = match self.kind {
            HabitKind::InPlaceOf(written) => (written, MistakeKind::Wrong),
            HabitKind::Added => (self.key, MistakeKind::Added),
            _ => (self.key, MistakeKind::Missed),
        };
        NoteMistake { bar, offset: self.offset, key: key.key, kind }
    }
}

/// Once through a passage that is being drilled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Repetition {
    /// Its wrong, added and missed notes.
    pub mistakes: u32,
    /// Its hesitations.
    pub stops: u32,
    /// In quarter notes a minute, if it is long enough to have one.
    pub tempo: Option<f64>,
}

impl Repetition {
    /// Whether it had no mistake and no stop.
    pub fn is_clean(&self) -> bool {
        self.mistakes == 0 && self.stops == 0
    }
}
