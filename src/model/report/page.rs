//! Everything that the report page shows.

use crate::model::{BarPractice, Calendar, PianoState, Practice, SongPractice, Travel, Wear};

/// All reports under one filter.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// Who did the playing.
    pub players: Vec<String>,
    pub practice: Practice,
    pub calendar: Calendar,
    pub wear: Wear,
    pub travel: Travel,
    /// The songs that were played, the latest first. Up to `SONGS_WITH_BARS` have their recent bars.
    pub songs: Vec<(SongPractice, Vec<BarPractice>)>,
    /// The pianos that were played, each with its own wear.
    pub pianos: Vec<(PianoState, Wear)>,
}

impl Page {
    pub const SONGS_WITH_BARS: usize = 8;
    /// Bars are read from this many days up to the last playing, so that an old log is no slower.
    pub const BAR_DAYS: u64 = 91;
}
