//! The history of each thing that merging carries, as a list of random ids with their times.

use std::collections::BTreeMap;

use rusqlite::params;

use crate::error::{Error, Result};
use crate::model::{
    GoalId, History, Micros, Moment, PerformanceId, PianoId, PlayerId, Revision, ServiceId,
    SessionId, Sha256, SongId,
};
use crate::store::values::moment;
use crate::store::{Reader, Writer, now};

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

/// A kind of thing, by the function that wraps its ids.
pub type Kind = fn(i64) -> Thing;

/// How a performance or a service stood in a log of format 1, which had no revisions.
#[derive(Clone, Debug)]
pub struct Inherited {
    pub thing: i64,
    pub former_id: i64,
    pub content: String,
    /// The state of its session there, which every later state of that log has counted.
    pub session: Option<String>,
    pub piano: PianoId,
    pub player: Option<PlayerId>,
}

fn kind_name(kind: Kind) -> &'static str {
    kind(0).parts().0
}

impl Reader<'_> {
    /// The history of every thing of a kind, including those that have been removed.
    pub fn histories(&self, kind: Kind) -> Result<BTreeMap<i64, History>> {
        let mut histories: BTreeMap<i64, History> = BTreeMap::new();
        let sql = "SELECT thing, at_us, id FROM revisions WHERE kind = ? ORDER BY rowid";
        self.each(sql, [kind_name(kind)], |row| {
            let (thing, at, id): (_, Micros, _) = row.try_into()?;
            if Moment::from_parts(Micros(at.0.saturating_abs()), 0, true).is_none() {
                return Err(Error::damaged("the time of a change is out of range"));
            }
            histories.entry(thing).or_default().0.push(Revision { at, id });
            Ok(())
        })?;
        Ok(histories)
    }

    pub fn history(&self, thing: Thing) -> Result<History> {
        let sql = "SELECT at_us, id FROM revisions WHERE kind = ? AND thing = ? ORDER BY rowid";
        self.all(sql, thing.parts(), |row| Ok(Revision { at: row.get(0)?, id: row.get(1)? }))
            .map(History)
    }

    /// The things that have this revision, the one that came by it last first.
    pub fn things_with(&self, kind: Kind, revision: &Revision) -> Result<Vec<i64>> {
        let sql = "SELECT thing FROM revisions WHERE id = ? AND +kind = ? ORDER BY rowid DESC";
        self.column(sql, params![revision.id, kind_name(kind)])
    }

    /// What is inherited of a kind, or only what had this id in its log of format 1.
    pub fn inherited(&self, kind: Kind, former_id: Option<i64>) -> Result<Vec<Inherited>> {
        let condition = if former_id.is_some() { "former_id = ?2" } else { "?2 IS NULL" };
        let sql = format!(
            "SELECT thing, former_id, content, session, piano_id, player_id FROM inherited
             WHERE +kind = ?1 AND {condition} ORDER BY rowid"
        );
        self.all(&sql, params![kind_name(kind), former_id], |row| {
            let (thing, former_id, content, session, piano, player) = row.try_into()?;
            Ok(Inherited { thing, former_id, content, session, piano, player })
        })
    }

    pub fn has_merged(&self, file: Sha256, names: &str) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM merged_files WHERE sha256 = ? AND names = ?",
            params![file, names],
        )
    }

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
    pub(in crate::store) fn add_revision(&self, kind: &str, thing: i64) -> Result<()> {
        self.run(
            "INSERT INTO revisions (kind, thing, id, at_us)
             SELECT ?1, ?2, randomblob(16), iif(count(*) = 0, -?3, max(?3, max(at_us) + 1))
             FROM revisions WHERE kind = ?1 AND thing = ?2",
            params![kind, thing, now()],
        )
        .map(drop)
    }

    /// Adds another log's revisions to a thing. They stand for whatever this transaction did to it.
    pub fn adopt(&mut self, thing: Thing, history: &History) -> Result<()> {
        let (kind, id) = thing.parts();
        for revision in &history.0 {
            let sql =
                "INSERT OR IGNORE INTO revisions (kind, thing, id, at_us) VALUES (?, ?, ?, ?)";
            self.run(sql, params![kind, id, revision.id, revision.at])?;
        }
        match self.exists("SELECT 1 FROM revisions WHERE kind = ? AND thing = ?", (kind, id))? {
            true => drop(self.unsettled.revised.remove(&thing)),
            false => self.revise(thing),
        }
        Ok(())
    }

    /// An id for a removed thing that this log never had, so that it can pass the removal on.
    pub fn unused_id(&self, kind: Kind) -> Result<i64> {
        let sql = "SELECT min(0, coalesce(min(thing), 0)) - 1 FROM revisions WHERE kind = ?";
        self.value(sql, [kind_name(kind)])
    }

    pub fn inherit(&self, thing: Thing, state: &Inherited) -> Result<()> {
        let ((kind, id), Inherited { former_id, content, session, piano, player, .. }) =
            (thing.parts(), state);
        self.run(
            "INSERT INTO inherited (kind, thing, former_id, content, session, piano_id, player_id)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (
                 SELECT 1 FROM inherited WHERE (kind, thing, former_id, content, piano_id) = (?1, ?2, ?3, ?4, ?6)
                   AND player_id IS ?7)",
            params![kind, id, former_id, content, session, piano, player],
        )
        .map(drop)
    }

    /// Coverage never goes back. `file` is given if `until` is only that file's time.
    pub fn cover(&self, thing: Thing, until: Moment, file: Option<Sha256>) -> Result<()> {
        let (kind, id) = thing.parts();
        self.run(
            "INSERT INTO coverage (kind, thing, until_us, offset_s, sha256) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET until_us = ?3, offset_s = ?4, sha256 = ?5 WHERE until_us <= ?3",
            params![kind, id, until.utc(), until.offset_s(), file],
        )
        .map(drop)
    }

    /// Notes that a file has been merged whole, or has been sent again, at this time.
    pub fn mark_merged(&self, file: Sha256, names: &str, sent: Moment) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO merged_files (sha256, names) VALUES (?, ?)",
            params![file, names],
        )?;
        let sql =
            "UPDATE coverage SET until_us = ?1, offset_s = ?2 WHERE sha256 = ?3 AND until_us < ?1";
        self.run(sql, params![sent.utc(), sent.offset_s(), file]).map(drop)
    }

    /// For a new log that is to stand in for part of another, and so has no identity of its own.
    pub fn forget_revisions(&self) -> Result<()> {
        self.run("DELETE FROM revisions", []).map(drop)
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
