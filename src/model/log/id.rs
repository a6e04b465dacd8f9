//! Row ids, one type per table, so that a song's id cannot be passed for a piano's.
//!
//! The default id, 0, is that of no row. It marks a value that has not been stored yet.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids! {
    /// The id of a piano.
    PianoId,
    /// The id of a player.
    PlayerId,
    /// The id of a song.
    SongId,
    /// The id of one version of a song's notes.
    ScoreId,
    /// The id of one service of a piano.
    ServiceId,
    /// The id of a goal.
    GoalId,
    /// The id of a session.
    SessionId,
    /// The id of a performance.
    PerformanceId,
    /// The id of a mark.
    MarkId,
    /// The id of one imported file.
    ImportId,
    /// The id of a diary, which outlasts changes to its file.
    DiaryId,
    /// The id of the record by which a row of a diary is known again.
    DiaryRowId,
    /// The id of a score as fingered for one size of hand.
    RenditionId,
    /// The id of the record by which a MIDI recording is known again.
    FingerprintId,
    /// The id of another log that has been merged into this one.
    LogId,
}
