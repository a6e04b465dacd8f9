//! How much each song has been practised.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;

use super::practice::DailyTotals;
use super::{first_of, last_day};
use crate::error::Result;
use crate::model::{Filter, PlayerId, Scope, Song, SongId, SongPractice, SongState};
use crate::store::{Detail, Reader, Slice};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// Every song, or the filter's: the most practised first.
    pub fn song_practice(&self, filter: &Filter) -> Result<Vec<SongPractice>> {
        self.store.read(|db| practised(db, &scope(filter)?))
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
        let end = last_day(db, scope)?;
        let neglect = Neglect::up_to(db, scope.player, end)?;
        let summed = |song: Song| {
            let daily = self.0.remove(&song.id).unwrap_or_default();
            let last_played = daily.last_played();
            let neglected = last_played < Some(end)
                && song.is_for(scope.player)
                && neglect.applies_to(db, &song)?;
            Ok(SongPractice { song, practice: daily.practice(), last_played, neglected })
        };
        let is_wanted = |song: &Song| scope.song.is_none_or(|id| id == song.id);
        let mut songs =
            db.songs()?.into_iter().filter(is_wanted).map(summed).collect::<Result<Vec<_>>>()?;
        // Another player's song stays if it was played, so that the rows add up.
        songs.retain(|it| it.song.is_for(scope.player) || it.last_played.is_some());
        songs.sort_by_key(|song| {
            Reverse((song.practice.totals.practice(), song.practice.totals.presses))
        });
        Ok(songs)
    }
}

/// Tells which songs a player has left alone for too long. No other part of a filter matters: a song
/// is not neglected because it was played on another piano.
pub(super) struct Neglect {
    lately: Scope,
    played_lately: HashSet<SongId>,
}

impl Neglect {
    pub fn up_to(db: &Reader, player: Option<PlayerId>, end: NaiveDate) -> Result<Self> {
        let first = first_of(SongPractice::NEGLECTED_AFTER_DAYS, end);
        let lately = Scope { player, ..Scope::default() }.on_days(first, end);
        let mut played_lately = HashSet::new();
        db.each_slice(&lately, Detail::Sums, |slice| {
            played_lately.extend(slice.song);
            Ok(())
        })?;
        Ok(Self { lately, played_lately })
    }

    pub fn applies_to(&self, db: &Reader, song: &Song) -> Result<bool> {
        if song.state == SongState::Shelved || self.played_lately.contains(&song.id) {
            return Ok(false);
        }
        // The day of adding is a calendar day, which after midnight is ahead of the practice day.
        let end = self.lately.last_day.and_then(|end| end.succ_opt());
        let is_new = (self.lately.first_day..=end).contains(&song.added_on);
        // A song that came into the log together with its past playing is not new to the player.
        let ever = Scope { first_day: None, ..self.lately };
        Ok(!is_new || db.last_played(song.id, &ever)?.is_some())
    }
}
