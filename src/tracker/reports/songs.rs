//! How much each song has been practised, and how its bars have gone.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::practice::DailyTotals;
use super::{first_of, last_day};
use crate::error::{Error, Result};
use crate::model::{
    BarPractice, BarTally, Filter, Period, Scope, ScoreId, Song, SongId, SongPractice,
};
use crate::store::{Detail, Reader, Slice};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// Every song, or the filter's: the most practised first.
    pub(crate) fn song_practice(&self, filter: &Filter) -> Result<Vec<SongPractice>> {
        self.store.read(|db| practised(db, &scope(filter)?))
    }

    /// Every bar of the song, in written order.
    pub(crate) fn bars(&self, song: SongId, filter: &Filter) -> Result<Vec<BarPractice>> {
        self.store.read(|db| match db.song(song)? {
            Song { score: Some(score), .. } => bars(db, song, score, &scope(filter)?),
            Song { title, .. } => Err(Error::invalid(format!(
                "the song {title:?} has no score, so its bars are unknown; give it one with \
                 `pianolog song edit {song} --score FILE`"
            ))),
        })
    }
}

pub(super) fn practised(db: &Reader, scope: &Scope) -> Result<Vec<SongPractice>> {
    let mut daily = SongTotals::default();
    db.each_slice(scope, Detail::Sums, |slice| {
        daily.add(&slice);
        Ok(())
    })?;
    daily.into_practice(db, scope)
}

#[derive(Default)]
pub(super) struct SongTotals(HashMap<SongId, DailyTotals>);

impl SongTotals {
    pub fn add(&mut self, slice: &Slice) {
        if let Some(song) = slice.song {
            self.0.entry(song).or_default().add(slice);
        }
    }

    pub fn into_practice(mut self, db: &Reader, scope: &Scope) -> Result<Vec<SongPractice>> {
        // A song is not neglected for having been played just outside the filter, or on another piano.
        let end = last_day(db, scope)?;
        let lately = Scope { player: scope.player, ..Scope::default() }
            .on_days(first_of(SongPractice::NEGLECTED_AFTER_DAYS, end), end);
        let mut played_lately = HashSet::new();
        db.each_slice(&lately, Detail::Sums, |slice| {
            played_lately.extend(slice.song);
            Ok(())
        })?;
        let summed = |song: Song| {
            let daily = self.0.remove(&song.id).unwrap_or_default();
            let last_played = daily.last_played();
            let neglected = !played_lately.contains(&song.id) && last_played < Some(end);
            SongPractice { song, practice: daily.practice(), last_played, neglected }
        };
        let is_wanted = |song: &Song| scope.song.is_none_or(|id| id == song.id);
        let mut songs: Vec<_> = db.songs()?.into_iter().filter(is_wanted).map(summed).collect();
        songs.sort_by_key(|song| {
            Reverse((song.practice.totals.practice(), song.practice.totals.presses))
        });
        Ok(songs)
    }
}

pub(super) fn bars(
    db: &Reader,
    song: SongId,
    score: ScoreId,
    scope: &Scope,
) -> Result<Vec<BarPractice>> {
    let labels: BTreeMap<u32, String> = db.bar_labels(score)?.into_iter().collect();
    // For each version of the score, where its bars are in the present one.
    let mut places = HashMap::from([(score, labels.keys().copied().zip(0..).collect())]);
    let mut weeks = BTreeMap::new();
    db.each_bar_tally(song, scope, |day, version, tallies| {
        let places: &HashMap<u32, usize> = match places.entry(version) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let by_label = |(written, label): (u32, String)| {
                    Some((written, labels.values().position(|present| *present == label)?))
                };
                new.insert(db.bar_labels(version)?.into_iter().filter_map(by_label).collect())
            }
        };
        let week = weeks
            .entry(Period::monday_of(day))
            .or_insert_with(|| vec![BarTally::default(); labels.len()]);
        for tally in tallies {
            if let Some(&at) = places.get(&tally.bar) {
                week[at] += tally;
            }
        }
        Ok(())
    })?;
    let of_bar = |(at, label): (usize, String)| {
        let weeks = weeks.iter().map(|(&monday, week)| (monday, week[at]));
        let weeks: Vec<_> = weeks.filter(|(_, tally)| *tally != BarTally::default()).collect();
        BarPractice { label, total: weeks.iter().map(|&(_, tally)| tally).sum(), weeks }
    };
    Ok(labels.into_values().enumerate().map(of_bar).collect())
}
