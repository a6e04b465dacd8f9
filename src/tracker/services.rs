//! A piano's service log.

use super::names::tidy_note;
use super::{Tracker, clock};
use crate::error::{Error, Result};
use crate::model::{Keyboard, PianoId, ServiceId, When};

impl Tracker {
    /// Without a time, the service is now. Without keys, it is of the whole piano.
    pub(crate) fn add_service(
        &mut self,
        piano: PianoId,
        at: Option<When>,
        work: &str,
        keys: Option<Keyboard>,
    ) -> Result<ServiceId> {
        let at = at.map_or_else(clock::now, clock::moment)?;
        let work =
            tidy_note(Some(work))?.ok_or_else(|| Error::invalid("say what work was done"))?;
        self.store.write(|db| {
            let all = db.piano(piano)?.keys;
            if let Some(keys) = keys.filter(|&keys| all.spanning(keys) != all) {
                return Err(Error::invalid(format!(
                    "the piano has the keys {all}, which do not include {keys}"
                )));
            }
            db.add_service(piano, at, work, keys)
        })
    }

    pub(crate) fn remove_service(&mut self, id: ServiceId) -> Result<()> {
        self.store.write(|db| db.remove_service(id))
    }
}
