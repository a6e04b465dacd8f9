//! How the bars of a song have gone.

use std::cmp::Reverse;

use super::history::{History, up_to};
use crate::error::Result;
use crate::model::{BarOptions, BarPractice, Filter, Scope, Song, SongId, SongPractice};
use crate::store::Reader;
use crate::tracker::{Tracker, scope};

/// The page shows the bars of this many songs.
const SONGS_WITH_BARS: usize = 8;

impl Tracker {
    /// How each bar of a song has gone, in written order.
    pub fn bars(
        &self,
        song: SongId,
        filter: &Filter,
        options: &BarOptions,
    ) -> Result<Vec<BarPractice>> {
        self.store.read(|db| selected(db, &db.song(song)?, filter, options))
    }
}

pub(super) fn selected(
    db: &Reader,
    song: &Song,
    filter: &Filter,
    options: &BarOptions,
) -> Result<Vec<BarPractice>> {
    let scope = scope(filter)?;
    let last_played = if options.recent_only { db.last_played(song.id, &scope)? } else { None };
    let read = |scope: &Scope| History::read(db, song, scope, usize::MAX);
    let mut history = read(&last_played.map_or(scope, |day| up_to(day, &scope)))?;
    // All of that half year's practice may have been typed in.
    if last_played.is_some() && history.takes.is_empty() {
        history = read(&scope)?;
    }
    for take in &mut history.takes {
        take.attempts.retain(|attempt| options.hands.is_none_or(|hands| hands == attempt.hands));
    }
    let passage = history.passage(options.bars.as_ref())?;
    let mut bars: Vec<_> = history.judged(&history.takes).drain(passage).collect();
    history.spell(db, &mut bars)?;
    Ok(bars)
}

/// Sorts the songs, the latest played first, and adds recent bars to the first few that have any.
pub(super) fn with_recent_bars(
    db: &Reader,
    scope: &Scope,
    mut songs: Vec<SongPractice>,
) -> Result<Vec<(SongPractice, Vec<BarPractice>)>> {
    songs.sort_by_key(|song| Reverse(song.last_played));
    let mut room = SONGS_WITH_BARS;
    let with_bars = |song: SongPractice| {
        let Some(last_played) = song.last_played.filter(|_| room > 0 && song.song.has_score())
        else {
            return Ok((song, Vec::new()));
        };
        let history = History::read(db, &song.song, &up_to(last_played, scope), usize::MAX)?;
        let mut bars = history.judged(&history.takes);
        history.spell(db, &mut bars)?;
        if bars.iter().any(|bar| bar.total.plays > 0) {
            room -= 1;
        } else {
            bars.clear();
        }
        Ok((song, bars))
    };
    songs.into_iter().map(with_bars).collect()
}
