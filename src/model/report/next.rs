//! How far goals have come, and what to practise next.

use chrono::NaiveDate;

use crate::model::{BarRange, Goal, Micros, RunThrough, Song, Trouble};

/// A goal, and how far the playing has ticked it off.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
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
    /// The tempo of its bars when each was last played. A goal that is met and past has none.
    pub latest_tempo: Option<f64>,
    /// For a whole piece with a score and a date, unless the goal is met and the date has passed.
    pub readiness: Option<Readiness>,
}

impl GoalProgress {
    /// The day on which it was met.
    pub fn met_on(&self) -> Option<NaiveDate> {
        self.done_on.get(usize::from(self.goal.days).saturating_sub(1)).copied()
    }
}

/// Whether a piece is ready to be performed, which it is when nothing stands in the way.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Readiness {
    /// Its latest few run-throughs, in order.
    pub run_throughs: Vec<RunThrough>,
    /// What stands in the way.
    pub obstacles: Vec<Obstacle>,
}

/// Something that keeps a piece from being ready.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// These bars have not been played lately.
    Unplayed(Vec<BarRange>),
    /// It has not been played through in the last two weeks.
    NoRunThrough,
    /// Its latest run-through fell short of the goal's tempo, at this one.
    Tempo(f64),
    /// That run-through had this share of wrong notes.
    WrongNotes(f64),
    /// That run-through had this many stops.
    Stops(u32),
    /// These bars are trouble spots.
    Trouble(Vec<BarRange>),
}

/// Something to practise next.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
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
    /// Its share of the day's minutes, or `None` if the day has no room for it.
    pub minutes: Option<u16>,
    /// The time that it has had today.
    pub played: Micros,
    /// Whether today's playing has ticked it off.
    pub is_done: bool,
}

/// Why something is suggested.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A goal is still open.
    Goal(Box<GoalProgress>),
    /// The passage has trouble spots. Here is the name and the trouble of each, the worst first.
    Trouble(Vec<(String, Trouble)>),
    /// The passage was trouble this morning, and is not now.
    Mended,
    /// A kept song has not been played for too long: since this day, or ever. It comes back after so
    /// many days.
    Due(Option<NaiveDate>, u16),
    /// The player has been away since this day, and begins with a gentle run-through.
    WarmUp(NaiveDate),
    /// A song in hand is played through, so that its passages are tried in context.
    Review,
}

/// What one player is working towards, and what they should practise next.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The time to practise each day.
    pub daily_goal: Option<Micros>,
    /// On how many days of a week they mean to practise.
    pub days_a_week: Option<u8>,
    /// Their goals of the past year, oldest first.
    pub goals: Vec<GoalProgress>,
    /// The minutes to fill: the daily goal, or else about as many as they usually practise.
    pub minutes: u16,
    /// The day's plan in order, and then whatever else is suggested.
    pub next: Vec<Suggestion>,
}

impl Plan {
    /// The suggestions that have a share of the day's minutes.
    pub fn today(&self) -> &[Suggestion] {
        &self.next[..self.next.partition_point(|it| it.minutes.is_some())]
    }
}
