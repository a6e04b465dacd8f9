//! Stores a take before it has ended, so that it can be marked.

use std::time::Duration;

use super::store::{TakeLabel, file_name};
use crate::error::{Error, ErrorKind, Result};
use crate::live::{Capture, JournalFolder};
use crate::model::{Mark, Micros, PerformanceId, PianoId, PlayerId, Scope};
use crate::tracker::Tracker;

/// Takes wait behind a gesture, so that waits only briefly for a locked log.
const PATIENCE: Duration = Duration::from_secs(2);

impl Tracker {
    /// Stores the take that was played on last, of those that recorders have open for this piano and
    /// player. Gives `None` if there is no such take, or it has no playing.
    pub(in crate::tracker) fn store_open_take(
        &mut self,
        piano: Option<PianoId>,
        player: Option<PlayerId>,
    ) -> Result<Option<PerformanceId>> {
        let usual = self.settings()?;
        let mut open: Vec<(Capture, TakeLabel)> =
            self.journals().iter().flat_map(JournalFolder::unstored).collect();
        open.retain(|(_, label)| {
            piano.is_none_or(|id| id == label.piano.map_or(usual.piano, PianoId))
                && player.is_none_or(|id| id == label.player.map_or(usual.player, PlayerId))
        });
        let last_heard = |(take, _): &(Capture, _)| {
            let (time, _) = take.messages.0.last()?;
            Some(take.started_at.utc() + Micros::from_secs_f64(time.as_secs_f64()))
        };
        let latest = open.into_iter().max_by_key(last_heard);
        latest.map_or(Ok(None), |(take, label)| self.store_so_far(&take, &label))
    }

    /// Marks the playing before the gesture that ends this take so far. If the take has none, the
    /// gesture came after a long silence, and is for the recording before.
    pub(super) fn mark_gesture(&mut self, take: &Capture, label: &TakeLabel) -> Result<Mark> {
        self.store.patience = PATIENCE;
        let performance = self.store_so_far(take, label).map_err(|error| match error.kind() {
            ErrorKind::Busy => Error::new(
                ErrorKind::Busy,
                "another program is keeping the log locked, so the mark is made when the take is stored",
            ),
            _ => error,
        })?;
        let piano = label.piano.map_or(self.settings()?.piano, PianoId);
        self.mark_in(performance, Scope::of_piano(piano), (None, None), None)
    }

    fn store_so_far(&mut self, take: &Capture, label: &TakeLabel) -> Result<Option<PerformanceId>> {
        self.import_capture(take, label, true)?;
        Ok(self.store.read(|db| db.take_named(&file_name(take)))?.and_then(|it| it.performance))
    }
}
