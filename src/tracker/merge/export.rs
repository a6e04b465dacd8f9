//! Writes part of a log as a log of its own.

use std::collections::HashSet;
use std::path::Path;

use chrono::Days;

use super::merger::Merger;
use super::offer::{Items, Offer, present};
use super::people::DEFAULT_NAME;
use super::summary::Names;
use super::{MergedLog, take_in};
use crate::error::Result;
use crate::model::{Filter, Micros, Moment, Scope, Settings, When};
use crate::store::{Detail, Reader, Store, Thing};
use crate::tracker::{Tracker, clock, scope};

impl Tracker {
    /// Writes the playing that a filter selects as a log, which merges like any other. It holds the
    /// songs, goals and services that go with that playing, and nothing of any other player.
    ///
    /// The file appears whole or not at all. The result says what it holds.
    pub fn export_log(&self, filter: &Filter, target: impl AsRef<Path>) -> Result<MergedLog> {
        let target = target.as_ref();
        self.check_is_not_the_log(target)?;
        let mut part = Self { store: Store::temporary()? };
        let mut log = MergedLog::new(target.to_string_lossy().into_owned());
        self.store.read(|db| {
            let mut offer = Offer::read(db, db, speaks_until(filter)?, None)?;
            select(db, &mut offer, &scope(filter)?)?;
            part.store.write(|part| {
                part.forget_revisions()?;
                let Settings { piano, player, .. } = part.settings()?;
                part.update_settings(&Settings {
                    piano,
                    player,
                    daily_goal_minutes: None,
                    ..offer.settings
                })
            })?;
            take_in(&mut part.store, Merger::new(&offer, &mut log, false), &Names::default())?;
            set_defaults(&mut part.store, &offer)
        })?;
        part.back_up(target)?;
        Ok(log)
    }
}

/// A part says nothing of the time after its filter's end.
fn speaks_until(filter: &Filter) -> Result<Moment> {
    let end = match filter.until {
        Some(When::Date(day)) => day
            .checked_add_days(Days::new(1))
            .and_then(|next| next.and_hms_opt(0, 0, 0))
            .map(When::Local),
        until => until,
    };
    let end = end.map(|end| clock::later(clock::moment(end)?, Micros(-1))).transpose()?;
    Ok(end.into_iter().fold(clock::now()?, Moment::min))
}

/// Leaves out what the scope does not select. Removals stay in, as bare ids that say nothing else,
/// so that the part carries them; what it merely leaves out has no trace in it.
fn select(db: &Reader, offer: &mut Offer, scope: &Scope) -> Result<()> {
    fn keep<T>(items: &mut Items<T>, is_wanted: impl Fn(&T) -> bool) {
        items.retain(|_, item| item.value.as_ref().is_none_or(&is_wanted));
    }
    if *scope == Scope::default() {
        return Ok(());
    }
    let (mut performances, mut songs) = (HashSet::new(), HashSet::new());
    db.each_slice(scope, Detail::Sums, |slice| {
        performances.insert(slice.performance);
        songs.extend(slice.song);
        Ok(())
    })?;
    keep(&mut offer.performances, |entry| performances.contains(&entry.id));
    let (pianos, players): (HashSet<_>, HashSet<_>) =
        present(&offer.performances).map(|entry| (entry.who.piano, entry.who.player)).unzip();
    // A span of days is about every piano and player, played or not. Other filters are only about theirs.
    let is_of_playing =
        scope.song.is_some() || scope.session.is_some() || scope.performance.is_some();
    let (all_pianos, all_players) =
        (!is_of_playing && scope.player.is_none(), !is_of_playing && scope.piano.is_none());
    let has_piano =
        |id| pianos.contains(&id) || scope.piano.map_or(all_pianos, |named| named == id);
    let has_player =
        |id| players.contains(&id) || scope.player.map_or(all_players, |named| named == id);
    keep(&mut offer.pianos, |piano| has_piano(piano.id));
    keep(&mut offer.players, |player| has_player(player.id));
    let is_about_song = |song| scope.song.map_or(all_players, |named| named == song);
    keep(&mut offer.goals, |goal| has_player(goal.player) && is_about_song(goal.song));
    songs.extend(present(&offer.goals).map(|goal| goal.song).chain(scope.song));
    keep(&mut offer.songs, |song| songs.contains(&song.id));
    keep(&mut offer.services, |service| {
        let (day, at) = (service.day(), service.at.utc());
        all_pianos
            && has_piano(service.piano)
            && scope.first_day.is_none_or(|first| first <= day)
            && scope.last_day.is_none_or(|last| day <= last)
            && scope.first_start.is_none_or(|first| first <= at)
            && scope.last_start.is_none_or(|last| at <= last)
    });
    Ok(())
}

/// Gives the part the log's defaults, or else the first that it holds, so that `--player` and
/// `--piano` name the right ones when it is merged. Its own blank ones go if they are not needed.
fn set_defaults(part: &mut Store, offer: &Offer) -> Result<()> {
    let pianos: Vec<_> = present(&offer.pianos).collect();
    let players: Vec<_> = present(&offer.players).collect();
    let piano = pianos.iter().find(|piano| piano.id == offer.settings.piano).or(pianos.first());
    let player =
        players.iter().find(|player| player.id == offer.settings.player).or(players.first());
    part.write(|db| {
        let blank = db.settings()?;
        let settings = Settings {
            piano: db
                .piano_named(piano.map_or(DEFAULT_NAME, |piano| &piano.name))?
                .unwrap_or(blank.piano),
            player: db
                .player_named(player.map_or(DEFAULT_NAME, |player| &player.name))?
                .unwrap_or(blank.player),
            ..blank
        };
        db.update_settings(&settings)?;
        if settings.piano != blank.piano && db.history(Thing::Piano(blank.piano))?.0.is_empty() {
            db.remove_piano(blank.piano)?;
        }
        if settings.player != blank.player && db.history(Thing::Player(blank.player))?.0.is_empty()
        {
            db.remove_player(blank.player)?;
        }
        Ok(())
    })
}
