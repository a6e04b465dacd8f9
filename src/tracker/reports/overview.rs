//! The home screen.

use chrono::Days;

use super::debrief::debrief;
use super::{first_of, next, scales, songs, today};
use crate::error::Result;
use crate::model::{Overview, Period, PlayerId, Scope, Totals};
use crate::store::Detail;
use crate::tracker::Tracker;
use crate::tracker::repertoire::learning::discover;

/// The debrief on the home screen tells of this many pieces.
const PIECES_DEBRIEFED: usize = 3;

impl Tracker {
    /// How a player is keeping it up, and what they should practise next. With none given, it is the
    /// default player.
    pub fn overview(&self, player: Option<PlayerId>) -> Result<Overview> {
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
            let mut week_goals = [None; 7];
            for (goal, day) in week_goals.iter_mut().zip(monday.iter_days()) {
                *goal = db.daily_goal(player.id, day)?.0;
            }
            let lately = own.on_days(first_of(Overview::RECENT_DAYS, today), today);
            let mut recent_songs = songs::practised(db, &lately)?;
            let songs = recent_songs.len();
            recent_songs.retain(|song| song.last_played.is_some());
            recent_songs.sort_by_key(|song| std::cmp::Reverse(song.last_played));
            let latest = db.latest_performance(&Scope { last_day: Some(today), ..own })?;
            let debrief =
                latest.map(|(_, id)| debrief(db, &Scope::of_session(id), PIECES_DEBRIEFED));
            Ok(Overview {
                songs,
                can_discover: discover::has_something(db)?,
                debrief: debrief.transpose()?.flatten(),
                today,
                week,
                week_goals,
                streak: db.streak(&player, today)?,
                last_practised: db.last_practised(player.id, today)?,
                plan: next::plan(db, player.id, &own, next::Extent::Day)?,
                player: player.name,
                recent_songs,
                recent_scales: scales::scales(db, &lately)?,
                lifetime: db.total(&own, Detail::Sums)?.totals,
                log_is_empty: db.first_day(&Scope::default())?.is_none(),
            })
        })
    }
}
