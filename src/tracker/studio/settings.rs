//! The log's settings.

use super::players::set_daily_goal;
use crate::error::{Error, Result};
use crate::model::{PianoAndPlayer, PianoId, PlayerId, Settings};
use crate::store::Reader;
use crate::tracker::Tracker;
use crate::tracker::write::Change;

impl Tracker {
    /// The preferences that the log keeps.
    pub fn settings(&self) -> Result<Settings> {
        self.store.read(|db| db.settings())
    }

    /// Lets `change` alter the settings, and stores the result. A new goal holds from today.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        self.change("the change of the settings", |db| {
            let mut settings = db.settings()?;
            change(&mut settings);
            if settings.day_ends_at > 12 {
                return Err(Error::invalid("a day must end at an hour from 0 to 12"));
            }
            who(db, Some(settings.piano), Some(settings.player))?;
            db.apply(Change::Settings(settings))?;
            set_daily_goal(db, None, settings.daily_goal_minutes, None)
        })
    }
}

/// The piano and player that were named, or else the default ones.
pub(in crate::tracker) fn who(
    db: &Reader,
    piano: Option<PianoId>,
    player: Option<PlayerId>,
) -> Result<PianoAndPlayer> {
    let settings = db.settings()?;
    let piano = db.piano(piano.unwrap_or(settings.piano))?.id;
    Ok(PianoAndPlayer { piano, player: db.player(player.unwrap_or(settings.player))?.id })
}
