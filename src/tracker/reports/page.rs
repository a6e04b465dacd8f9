//! All reports together, from one snapshot of the log.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::practice::DailyTotals;
use super::songs::SongTotals;
use super::studio::studio;
use super::travel::travel;
use super::wear::{own_wear, wear};
use super::{bars, next, pianos, scales};
use crate::error::{Error, Result};
use crate::model::{Audience, Filter, Page, PianoState, Scope, Wear};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// Everything that the report page shows. With a player in the filter, it holds nothing of
    /// anyone else's playing, and so it cannot be for a technician.
    pub fn page(&self, filter: &Filter, audience: Option<Audience>) -> Result<Page> {
        if audience == Some(Audience::Technician) && filter.player.is_some() {
            return Err(Error::invalid(
                "a technician's page counts everyone's playing, so it cannot be of one player",
            ));
        }
        self.store.read(|db| page(db, &scope(filter)?, audience))
    }
}

fn page(db: &Reader, scope: &Scope, audience: Option<Audience>) -> Result<Page> {
    let (mut by_day, mut by_song) = (DailyTotals::default(), SongTotals::default());
    let mut players = BTreeSet::from_iter(scope.player);
    db.each_slice(scope, Detail::Sums, |slice| {
        by_day.add(&slice);
        by_song.add(&slice);
        players.insert(slice.who.player);
        Ok(())
    })?;
    let mut songs = by_song.into_practice(db, scope)?;
    // The page is sent to other people, so it leaves out songs that may be someone else's.
    songs.retain(|song| song.last_played.is_some());
    songs.sort_by_key(|song| Reverse(song.last_played));

    let (practice, mut calendar) = (by_day.practice(), by_day.into_calendar(db, scope)?);
    // One player's calendar starts when they began, not when someone else did.
    let began = db.first_day(&Scope { player: scope.player, ..Scope::default() })?;
    if let Some(began) = began.filter(|_| !calendar.days.is_empty()) {
        calendar.first = calendar.first.max(began);
    }
    let wear = if scope.player.is_some() { own_wear(db, scope)? } else { wear(db, scope)? };
    let only_player = players.first().filter(|_| players.len() == 1);
    let plan =
        only_player.map(|&player| next::plan(db, player, scope, next::Extent::Day)).transpose()?;
    let mut days_goal_met = 0;
    if let Some(&player) = only_player {
        for (day, totals) in &calendar.days {
            let goal = db.daily_goal(player, *day)?.0;
            days_goal_met += usize::from(goal.is_some_and(|goal| totals.practice() >= goal));
        }
    }
    // Different pupils' tempos and mistakes in one song do not add up to anyone's progress.
    let songs = if audience.is_none() || only_player.is_some() {
        bars::with_recent_bars(db, scope, songs)?
    } else {
        songs.into_iter().map(|song| (song, Vec::new())).collect()
    };
    let name = |player| Ok(db.player(player)?.name);
    Ok(Page {
        audience,
        players: players.into_iter().map(name).collect::<Result<_>>()?,
        studio: (audience == Some(Audience::Teacher)).then(|| studio(db, scope)).transpose()?,
        plan,
        days_goal_met,
        practice,
        calendar,
        travel: travel(db, scope)?,
        songs,
        scales: scales::progress(db, scope)?,
        pianos: pianos_with_wear(db, scope, audience, &wear)?,
        wear,
    })
}

fn pianos_with_wear(
    db: &Reader,
    scope: &Scope,
    audience: Option<Audience>,
    wear_of_all: &Wear,
) -> Result<Vec<(PianoState, Wear)>> {
    let states = match audience {
        _ if scope.player.is_some() => Vec::new(),
        Some(Audience::Technician) => pianos::fleet(db, scope.piano)?,
        _ => pianos::played(db, scope)?,
    };
    let is_alone = states.len() == 1;
    let with_wear = |state: PianoState| {
        let own = Scope { piano: Some(state.piano.id), ..*scope };
        Ok((state, if is_alone { wear_of_all.clone() } else { wear(db, &own)? }))
    };
    states.into_iter().map(with_wear).collect()
}
