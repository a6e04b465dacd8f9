//! A decision about one entity, with what this log has of it.

use super::decide::{Decision, Ours, Published};
use crate::model::Kind;

/// What is to become of one entity.
pub struct Plan {
    pub kind: Kind,
    /// Its id here, if this log has ever heard of it.
    pub id: Option<i64>,
    pub ours: Ours,
    pub decision: Decision,
}

impl Plan {
    pub fn changes_state(&self) -> bool {
        self.decision.state != self.ours.state
    }

    pub fn has_news(&self) -> bool {
        self.changes_state()
            || self.decision.receipts != self.ours.history.receipts
            || self.decision.declined != Published::Withheld
    }

    /// Its id if it exists here.
    pub fn present_id(&self) -> Option<i64> {
        self.id.filter(|_| self.ours.state.is_some())
    }
}
