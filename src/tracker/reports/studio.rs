//! Players by days.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use chrono::NaiveDate;

use super::{day_at, first_of, heard_day, last_day};
use crate::error::Result;
use crate::model::{
    DEFAULT_NAME, DayStatus, Filter, Micros, Player, PlayerId, Scope, SongId, Studio, StudioDay,
    StudioPlayer, fold,
};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

/// A report reaches back before the log's first playing only as far as makes it this many days.
const MOST_EMPTY_DAYS: u64 = 366;

/// The time that one player gave to each song, or to no song, on each day, in the order of playing.
type TimeByDay = BTreeMap<NaiveDate, Vec<(Option<SongId>, Micros)>>;

impl Tracker {
    /// Every player, or the filter's, day by day. Without a start in the filter, it covers the
    /// [`Studio::DEFAULT_DAYS`] up to the filter's end or today.
    pub fn studio(&self, filter: &Filter) -> Result<Studio> {
        self.store.read(|db| studio(db, &scope(filter)?))
    }
}

pub(super) fn studio(db: &Reader, scope: &Scope) -> Result<Studio> {
    let (first, last) = span(db, scope)?;
    let mut times = HashMap::<PlayerId, TimeByDay>::new();
    db.each_slice(&scope.on_days(first, last), Detail::Sums, |slice| {
        let day = times.entry(slice.who.player).or_default().entry(slice.day).or_default();
        add_time(day, slice.song, slice.tally.totals.practice());
        Ok(())
    })?;
    let titles = db.songs()?.into_iter().map(|song| (song.id, song.title)).collect();
    let mut studio = Studio { first, last, players: Vec::new() };
    for player in db.players()? {
        if scope.player.is_none_or(|id| id == player.id) {
            let own = times.remove(&player.id).unwrap_or_default();
            studio.players.push(player_days(db, player, &studio, &own, &titles)?);
        }
    }
    if studio.players.len() > 1 {
        // A log that only gathers others still has the player that it began with.
        studio.players.retain(|row| row.player.name != DEFAULT_NAME || row.last_heard.is_some());
    }
    studio.players.sort_by_cached_key(|row| fold(&row.player.name));
    Ok(studio)
}

/// The first and last day of the report.
fn span(db: &Reader, scope: &Scope) -> Result<(NaiveDate, NaiveDate)> {
    let last = last_day(db, scope)?;
    if scope.session.is_some() || scope.performance.is_some() {
        let mut days: Option<(NaiveDate, NaiveDate)> = None;
        db.each_day(scope, Detail::Sums, |day, _| {
            days.get_or_insert((day, day)).1 = day;
            Ok(())
        })?;
        return Ok(days.unwrap_or((last, last)));
    }
    let since = scope.first_day.or(day_at(db, scope.first_start)?);
    let Some(since) = since else { return Ok((first_of(Studio::DEFAULT_DAYS, last), last)) };
    let log_began = db.first_day(&Scope::default())?.unwrap_or(last);
    Ok((since.max(log_began.min(first_of(MOST_EMPTY_DAYS, last))), last))
}

fn add_time<K: PartialEq>(times: &mut Vec<(K, Micros)>, key: K, time: Micros) {
    match times.iter_mut().find(|(known, _)| *known == key) {
        Some((_, sum)) => *sum += time,
        None => times.push((key, time)),
    }
}

fn player_days(
    db: &Reader,
    player: Player,
    studio: &Studio,
    times: &TimeByDay,
    titles: &HashMap<SongId, String>,
) -> Result<StudioPlayer> {
    let own = Scope { player: Some(player.id), ..Scope::default() };
    let last_played = db.latest_days(&own, 1)?.pop().map(|(day, _)| day);
    let (spans, day_ends_at) = (db.coverage(player.id.into())?, db.settings()?.day_ends_at);
    let heard = heard_day(db, &spans)?;
    // Someone who has played here, and never sent a log, has no other log that could be missing.
    let is_known = |day| {
        spans.iter().any(|span| (span.first_day..=span.until.day(day_ends_at)).contains(&day))
            || spans.is_empty() && last_played.is_some()
    };
    let title = |song: Option<SongId>| titles.get(&song?).cloned();
    let of_day = |day| {
        let parts = times.get(&day).map_or(&[][..], Vec::as_slice);
        let status = match parts {
            [] if is_known(day) => DayStatus::DidNotPractise,
            [] => DayStatus::SentNothing,
            _ => DayStatus::Practised,
        };
        let practice = Micros(parts.iter().map(|(_, time)| time.0).sum());
        let songs = parts.iter().filter_map(|&(song, _)| title(song)).collect();
        let (goal, days_a_week) = db.daily_goal(player.id, day)?;
        Ok(StudioDay { day, status, practice, goal, days_a_week, songs })
    };
    let mut songs = Vec::new();
    times.values().flatten().for_each(|&(song, time)| add_time(&mut songs, song, time));
    songs.sort_by_key(|&(_, time)| Reverse(time));
    Ok(StudioPlayer {
        daily_goal: db.daily_goal(player.id, studio.last)?.0,
        days: studio.days().map(of_day).collect::<Result<_>>()?,
        songs: songs.into_iter().filter_map(|(song, time)| Some((title(song)?, time))).collect(),
        last_played,
        last_heard: heard.or(last_played),
        player,
    })
}
