//! Remembers every state that a session has been in. Importing an export of the session then adds
//! nothing, even if the session has been changed or removed since.

use crate::error::Result;
use crate::model::{Micros, Moment, Scope, SessionId, identity};
use crate::store::{Detail, Reader, Writer};

impl Reader<'_> {
    pub fn has_had_session(
        &self,
        id: SessionId,
        start: Moment,
        practice: Micros,
        player: &str,
    ) -> Result<bool> {
        self.knows_hash(identity::of_session(id, start, practice, player))
    }
}

impl Writer<'_> {
    pub(in crate::store) fn remember_session(&self, id: SessionId) -> Result<()> {
        let Some(first) = self.entries_of_session(id)?.into_iter().next() else { return Ok(()) };
        let practice = self.total(&Scope::of_session(id), Detail::Sums)?.totals.practice();
        self.remember_hash(identity::of_session(
            id,
            first.slot.start,
            practice,
            &self.player(first.who.player)?.name,
        ))
    }
}
