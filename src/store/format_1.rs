//! What a log has inherited from format 1, which had no uids and knew text and diaries by hashes.

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use rusqlite::params;

use super::{Reader, Writer};
use crate::error::Result;
use crate::model::{Entity, PerformanceId, PianoId, PlayerId};

/// How a performance or a service stood in a log of format 1.
#[derive(Clone, Debug)]
pub struct Inherited {
    pub entity: Entity,
    pub former_id: i64,
    pub content: String,
    /// The state of its session there. A log that has the hash of this text is a later state of that log.
    pub session: Option<String>,
    pub piano: PianoId,
    pub player: Option<PlayerId>,
}

impl Reader<'_> {
    pub fn has_format_1_past(&self) -> Result<bool> {
        self.value("SELECT has_format_1_past FROM settings", [])
    }

    pub fn inherited(&self) -> Result<Vec<Inherited>> {
        let sql =
            "SELECT kind, thing, former_id, content, session, piano_id, player_id FROM inherited";
        self.all(sql, [], |row| {
            let (kind, id, former_id, content, session, piano, player) = row.try_into()?;
            Ok(Inherited {
                entity: Entity { kind, id },
                former_id,
                content,
                session,
                piano,
                player,
            })
        })
    }

    /// The typed-in entries of these days that may be rows which format 1 imported.
    pub fn format_1_rows(&self, days: RangeInclusive<NaiveDate>) -> Result<Vec<PerformanceId>> {
        self.column(
            "SELECT id FROM performances p WHERE day BETWEEN ? AND ? AND times = 0
               AND EXISTS (SELECT 1 FROM inherited WHERE kind = 'performance' AND thing = p.id)
               AND NOT EXISTS (SELECT 1 FROM diary_rows WHERE performance_id = p.id)",
            [days.start(), days.end()],
        )
    }
}

impl Writer<'_> {
    pub fn inherit(&self, state: &Inherited) -> Result<()> {
        let Inherited { entity, former_id, content, session, piano, player } = state;
        self.run(
            "INSERT INTO inherited (kind, thing, former_id, content, session, piano_id, player_id)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (
                 SELECT 1 FROM inherited WHERE (kind, thing, former_id, content, piano_id) = (?1, ?2, ?3, ?4, ?6)
                   AND player_id IS ?7)",
            params![entity.kind, entity.id, former_id, content, session, piano, player],
        )
    }
}
