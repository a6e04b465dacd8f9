//! The home screen.

use super::{first_of, songs, today};
use crate::error::Result;
use crate::model::{Micros, Overview, Period, PlayerId, Scope, Totals};
use crate::store::Detail;
use crate::tracker::Tracker;
use chrono::Days;

impl Tracker {
    /// Of the default player, if none is given.
    pub(crate) fn overview(&self, player: Option<PlayerId>) -> Result<Overview> {
        self.store.read(|db| {
            let (settings, today) = (db.settings()?, today(db)?);
            let player = db.player(player.unwrap_or(settings.player))?;
            let own = Scope { player: Some(player.id), ..Scope::default() };

            let (monday, mut week) = (Period::monday_of(today), [Totals::default(); 7]);
            db.each_day(
                &own.on_days(monday, monday + Days::new(6)),
                Detail::Sums,
                |day, tally| {
                    week[(day - monday).num_days() as usize] += tally.totals;
                    Ok(())
                },
            )?;
            let streak = match db.days_in_a_row(&own, today)? {
                0 => db.days_in_a_row(&own, today - Days::new(1))?,
                days => days,
            };
            let lately = own.on_days(first_of(Overview::RECENT_DAYS, today), today);
            let mut recent_songs = songs::practised(db, &lately)?;
            recent_songs.retain(|song| song.last_played.is_some());
            recent_songs.sort_by_key(|song| std::cmp::Reverse(song.last_played));
            let goal = settings.daily_goal_minutes.map(i64::from);
            Ok(Overview {
                player: player.name,
                today,
                week,
                daily_goal: goal.map(|minutes| Micros::from_secs(60 * minutes)),
                streak,
                recent_songs,
                lifetime: db.total(&own, Detail::Sums)?.totals,
                log_is_empty: db.first_day(&Scope::default())?.is_none(),
            })
        })
    }
}
