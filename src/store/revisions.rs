//! The history of each thing that merging carries, as a list of random ids with their times.

use rusqlite::params;

use super::values::moment;
use super::{Reader, Writer, now};
use crate::error::Result;
use crate::model::{
    GoalId, Moment, PerformanceId, PianoId, PlayerId, ServiceId, SessionId, SongId,
};

/// Something that a user can add, change or remove, and that merging carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Thing {
    Piano(PianoId),
    Player(PlayerId),
    Song(SongId),
    Service(ServiceId),
    Goal(GoalId),
    Performance(PerformanceId),
    /// The note of a session.
    Note(SessionId),
}

impl Thing {
    /// The name of its kind and its id, as tables hold them.
    pub fn parts(self) -> (&'static str, i64) {
        match self {
            Self::Piano(id) => ("piano", id.0),
            Self::Player(id) => ("player", id.0),
            Self::Song(id) => ("song", id.0),
            Self::Service(id) => ("service", id.0),
            Self::Goal(id) => ("goal", id.0),
            Self::Performance(id) => ("performance", id.0),
            Self::Note(id) => ("note", id.0),
        }
    }
}

impl Reader<'_> {
    /// The time up to which merged logs speak for this player, if any has.
    pub fn heard_until(&self, player: PlayerId) -> Result<Option<Moment>> {
        self.coverage(Thing::Player(player))
    }

    /// The time up to which merged logs speak for this piano, if any has.
    pub fn piano_heard_until(&self, piano: PianoId) -> Result<Option<Moment>> {
        self.coverage(Thing::Piano(piano))
    }

    pub fn coverage(&self, of: Thing) -> Result<Option<Moment>> {
        let sql = "SELECT until_us, offset_s, 1 FROM coverage WHERE kind = ? AND thing = ?";
        self.first(sql, of.parts(), |row| moment(row, 0))
    }
}

impl Writer<'_> {
    /// Records that a thing has been added, changed or removed in this transaction.
    pub fn revise(&mut self, thing: Thing) {
        self.unsettled.revised.insert(thing);
    }

    /// A change always ranks above the thing's earlier revisions, even if the clock has gone back.
    pub(super) fn add_revision(&self, kind: &str, thing: i64) -> Result<()> {
        self.run(
            "INSERT INTO revisions (kind, thing, id, at_us)
             SELECT ?1, ?2, randomblob(16), iif(count(*) = 0, -?3, max(?3, max(at_us) + 1))
             FROM revisions WHERE kind = ?1 AND thing = ?2",
            params![kind, thing, now()],
        )
        .map(drop)
    }

    /// Gives one thing the revisions of another of its kind, which it takes the place of.
    pub fn move_revisions(&mut self, from: Thing, to: Thing) -> Result<()> {
        let (kind, from_id) = from.parts();
        for table in ["revisions", "inherited"] {
            let sql =
                format!("UPDATE OR REPLACE {table} SET thing = ? WHERE kind = ? AND thing = ?");
            self.run(&sql, params![to.parts().1, kind, from_id])?;
        }
        if self.unsettled.revised.remove(&from) {
            self.revise(to);
        }
        Ok(())
    }
}
