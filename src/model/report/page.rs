//! Everything that the report page shows.

use crate::model::{
    BarPractice, Calendar, PianoState, Plan, Practice, ScaleProgress, SongPractice, Studio, Travel,
    Wear,
};

/// Who a page is made for, which decides what it leads with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Audience {
    /// The page leads with the players by days.
    Teacher,
    /// The page leads with a worklist of the pianos.
    Technician,
}

/// All reports under one filter, from one snapshot of the log.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Page {
    /// Who it is for, if not for the player.
    pub audience: Option<Audience>,
    /// The names of those who did the playing.
    pub players: Vec<String>,
    /// The players by days, on a page for a teacher.
    pub studio: Option<Studio>,
    /// The goals and the next steps, on a page of exactly one player.
    pub plan: Option<Plan>,
    /// On how many days of the calendar that player met the daily goal that held then.
    pub days_goal_met: usize,
    /// The time at the piano.
    pub practice: Practice,
    /// The same, day by day.
    pub calendar: Calendar,
    /// Presses per key. With a player in the filter, `since_service` is only the presses
    /// themselves, since the true figure counts other people's playing.
    pub wear: Wear,
    /// Distance per finger.
    pub travel: Travel,
    /// The songs that were played, the latest first. The first few have their recent bars, except
    /// on a page for a teacher or technician that has several players.
    pub songs: Vec<(SongPractice, Vec<BarPractice>)>,
    /// The scales and arpeggios that were played.
    pub scales: ScaleProgress,
    /// The pianos that were played, or for a technician the whole fleet, each with its own wear.
    /// It is empty with a player in the filter, since a piano's state is everyone's playing.
    pub pianos: Vec<(PianoState, Wear)>,
}
