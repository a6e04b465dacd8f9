//! How far goals have come, and what to practise next.

use chrono::NaiveDate;

use crate::model::{BarRange, Goal, Micros, Song, Trouble};

/// A goal, and how far the playing has ticked it off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalProgress {
    /// The goal.
    pub goal: Goal,
    /// The title of its song.
    pub song: String,
    /// The name of its player.
    pub player: String,
    /// The days on which it was done, in order, and no more than it asks for.
    pub done_on: Vec<NaiveDate>,
    /// The best tempo of a day's fluent playing, in quarter notes a minute.
    pub best_tempo: Option<f64>,
    /// Whether its due date has passed without its being met.
    pub is_overdue: bool,
}

impl GoalProgress {
    /// The day on which it was met.
    pub fn met_on(&self) -> Option<NaiveDate> {
        self.done_on.get(usize::from(self.goal.days).saturating_sub(1)).copied()
    }
}

/// Something to practise next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The song.
    pub song: Song,
    /// The passage, or `None` for the whole song.
    pub bars: Option<BarRange>,
    /// Why it is suggested.
    pub reason: Reason,
    /// A tempo to start from, in quarter notes a minute.
    pub tempo: Option<u16>,
}

/// Why something is suggested.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reason {
    /// A goal is still open.
    Goal(GoalProgress),
    /// The passage has trouble spots. These are the name and the trouble of its worst bar.
    Trouble(String, Box<Trouble>),
    /// A kept song has not been played for too long: since this day, or ever.
    Due(Option<NaiveDate>),
}

/// What one player is working towards, and what they should practise next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The time to practise each day.
    pub daily_goal: Option<Micros>,
    /// On how many days of a week they mean to practise.
    pub days_a_week: Option<u8>,
    /// Their goals of the past year, oldest first.
    pub goals: Vec<GoalProgress>,
    /// Everything that is suggested, the most pressing first.
    pub next: Vec<Suggestion>,
}

impl Plan {
    /// How many suggestions the home screen and the page show.
    pub(crate) const SHOWN: usize = 3;
}
