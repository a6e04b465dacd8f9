//! Taking changes back.

use super::apply::{forget_song, recount, recount_if_keys_differ};
use super::erase;
use crate::error::{Error, ErrorKind, Result, unless};
use crate::model::{Kind, PerformanceId, SongId};
use crate::store::{Steps, Store, UNDO_DAYS, Writer, breaks_a_constraint};
use crate::tracker::Tracker;

impl Tracker {
    /// How many days a change can be undone for. Removed playing stays in the file for as long.
    pub const UNDO_DAYS: i64 = UNDO_DAYS;

    /// Takes back the latest change of any kind, whole, and says what it was. Calling it again goes
    /// further back. A recorder's takes stay. Returns `None` when nothing is left to undo.
    pub fn undo(&mut self) -> Result<Option<String>> {
        let mut what = None;
        let undone = self.store.write(|db| {
            let Some((name, steps)) = db.latest_step()? else { return Ok(()) };
            what = Some(name);
            take_back(db, steps)
        });
        match undone {
            // Only a command that ran at the same time, or an earlier version, can have done this.
            Err(error) if breaks_a_constraint(&error) => Err(Error::invalid(format!(
                "{} cannot be undone, because the same things have been changed since",
                what.unwrap_or_default()
            ))),
            undone => undone.map(|()| what),
        }
    }

    /// What [`Tracker::undo`] would take back.
    pub fn next_undo(&self) -> Result<Option<String>> {
        self.store.read(|db| Ok(db.latest_step()?.map(|(name, _)| name)))
    }

    /// Makes every change so far final, and erases what was removed from the file. Returns how many
    /// changes could have been undone.
    pub fn forget_undo(&mut self) -> Result<usize> {
        let (steps, _) = self.store.write(|db| erase::steps(db, i64::MAX))?;
        self.store.scrub().map(|()| steps)
    }

    /// Makes all later changes through this tracker one step, which the first of them names.
    pub(crate) fn make_one_step(&mut self) {
        self.is_one_step = true;
    }
}

/// Takes back what `work` has committed to the present step, if it fails for a reason of its input.
pub fn all_or_none<T>(store: &mut Store, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
    let mark = store.mark()?;
    let outcome = work(store);
    if let Some(steps) = store.step_since(mark)
        && outcome.as_ref().is_err_and(|error| !error.is_of_log())
    {
        store.write(|db| take_back(db, steps))?;
    }
    outcome
}

fn take_back(db: &mut Writer, steps: Steps) -> Result<()> {
    let (entities, pianos, settings) = (db.entities_of(steps)?, db.pianos()?, db.settings()?);
    let added = db.take_back(steps)?;
    if db.settings()?.day_ends_at != settings.day_ends_at {
        db.rebuild_totals()?;
    }
    for entity in entities {
        // To other logs, taking a change back is one more change.
        db.raise_version(entity)?;
        let (song, performance) = (SongId(entity.id), PerformanceId(entity.id));
        match entity.kind {
            Kind::Song if unless(ErrorKind::NotFound, db.song(song))?.is_none() => {
                forget_song(db, song, None)?
            }
            Kind::Performance if db.session_of(performance)?.is_some() => {
                db.refile(performance)?;
                recount(db, performance)?;
            }
            _ => {}
        }
    }
    pianos.iter().try_for_each(|before| recount_if_keys_differ(db, before))?;
    db.finish_undo(steps, &added)?;
    erase::removed(db).map(drop)
}
