//! Every change that can be made to a log, as a value.

use crate::model::{
    DailyGoal, Entity, Goal, Moment, PerformanceId, PerformanceState, Piano, PianoAndPlayer,
    Player, Quantisation, QuantiseOptions, Service, SessionId, Settings, Slot, Song, SongId,
    StoredEntry, StoredMark,
};
use crate::tracker::analyst::Analysis;

/// An entity whose id is 0 is added, and any other takes the place of the one with its id.
pub enum Change<'a> {
    Piano(Piano),
    /// Their daily goal is a change of its own, as is that of the settings.
    Player(Player),
    Song(Song),
    Goal(Goal),
    DailyGoal(DailyGoal),
    Service(Service),
    Performance(PerformanceChange<'a>),
    /// Gives performances of one session a piano, a player and times that still make one sitting.
    Move(Vec<(StoredEntry, Slot)>, PianoAndPlayer),
    /// Removes an entity with its goals or services. A piano or a player must have no playing.
    Remove(Entity),
    /// Removes many performances in less time than one by one.
    RemovePerformances(Vec<StoredEntry>),
    /// Gives a performance these marks and no others.
    Marks(PerformanceId, Vec<StoredMark>),
    /// Works out a performance's totals again.
    Recount(PerformanceId),
    /// `first` is the index of the first note that was quantised.
    Quantisation {
        id: PerformanceId,
        first: usize,
        quantisation: &'a Quantisation,
        options: &'a QuantiseOptions,
    },
    Settings(Settings),
    /// Sets the timer's start, who is playing and its song, or stops it.
    Timer(Option<(Moment, PianoAndPlayer, Option<SongId>)>),
}

pub struct PerformanceChange<'a> {
    /// `None` for a new performance.
    pub id: Option<PerformanceId>,
    pub state: PerformanceState,
    /// The notes of a recording. One that exists keeps its notes without this.
    pub analysis: Option<&'a Analysis>,
    /// The session that it joins, if both have the same day and no time.
    pub undated: Option<SessionId>,
}

impl Change<'_> {
    /// Adds a logged performance, or changes any performance but for its notes.
    pub fn performance(id: Option<PerformanceId>, state: PerformanceState) -> Self {
        Self::Performance(PerformanceChange { id, state, analysis: None, undated: None })
    }
}
