//! Every state that a session has been in, so that an export of it is known when it comes back,
//! whatever has been done to the session since.

use super::{Detail, Reader, Sha256, Source, Writer};
use crate::error::Result;
use crate::model::{Micros, Moment, Scope, SessionId, fold};

/// To the precision of an export. Stored in logs, so it must never change.
fn identity(id: SessionId, start: Moment, practice: Micros, player: &str) -> Sha256 {
    let start = if start.has_time() {
        start.date_time().timestamp_millis().to_string()
    } else {
        start.to_string()
    };
    Source::hash(format!("session {id} {start} {practice} {}", fold(player)).as_bytes())
}

impl Reader<'_> {
    pub fn has_had_session(
        &self,
        id: SessionId,
        start: Moment,
        practice: Micros,
        player: &str,
    ) -> Result<bool> {
        self.is_counted(identity(id, start, practice, player))
    }
}

impl Writer<'_> {
    pub(super) fn remember_session(&self, id: SessionId) -> Result<()> {
        let Some(first) = self.entries_of_session(id)?.into_iter().next() else { return Ok(()) };
        let practice = self.total(&Scope::of_session(id), Detail::Sums)?.totals.practice();
        self.mark_counted(identity(
            id,
            first.slot.start,
            practice,
            &self.player(first.who.player)?.name,
        ))
    }
}
