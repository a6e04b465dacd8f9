//! Taking back the latest removal, edit or typed-in entry.

use crate::error::Result;
use crate::model::Scope;
use crate::store::UNDO_DAYS;
use crate::tracker::{Tracker, analyst};

impl Tracker {
    /// How many days a change can be undone for. Removed playing stays in the file for as long.
    pub const UNDO_DAYS: i64 = UNDO_DAYS;

    /// Takes back the latest removal, edit or typed-in entry, whole, and says what it was. Calling
    /// it again goes further back. Returns `None` when nothing is left to undo.
    pub fn undo(&mut self) -> Result<Option<String>> {
        self.store.undo(|db, touched, pianos_before| {
            let mut ids = touched.to_vec();
            for piano in db.pianos()? {
                if pianos_before.iter().any(|was| was.id == piano.id && was.keys != piano.keys) {
                    ids.extend(db.performance_ids(&Scope::of_piano(piano.id))?);
                }
            }
            ids.into_iter().try_for_each(|id| analyst::count_again(db, id))
        })
    }

    /// Makes every change so far final, and erases removed playing from the file. Returns how many
    /// changes could have been undone.
    pub fn forget_undo(&mut self) -> Result<usize> {
        self.store.forget_steps()
    }
}
