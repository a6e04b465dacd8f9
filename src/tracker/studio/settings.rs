//! The log's settings.

use crate::error::{Error, Result};
use crate::model::{PianoAndPlayer, PianoId, PlayerId, Settings};
use crate::store::{Reader, Thing};
use crate::tracker::Tracker;
use crate::tracker::repertoire::goals::check_range;

impl Tracker {
    /// The preferences that the log keeps.
    pub fn settings(&self) -> Result<Settings> {
        self.store.read(|db| db.settings())
    }

    /// Lets `change` alter the settings, and stores the result.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        self.store.write(|db| {
            let mut settings = db.settings()?;
            let goal_before = settings.daily_goal_minutes;
            change(&mut settings);
            if settings.daily_goal_minutes != goal_before {
                // Merging carries the log's goal as the default player's own.
                db.revise(Thing::Player(settings.player));
            }
            check_range("the minutes a day", settings.daily_goal_minutes, 1440)?;
            if settings.day_ends_at > 12 {
                return Err(Error::invalid("a day must end at an hour from 0 to 12"));
            }
            who(db, Some(settings.piano), Some(settings.player))?;
            db.update_settings(&settings)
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
