//! All reports together, from one snapshot of the log.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::practice::DailyTotals;
use super::songs::{self, SongTotals};
use super::travel::travel;
use super::wear::wear;
use super::{first_of, pianos};
use crate::error::Result;
use crate::model::{BarPractice, Filter, Page, PianoState, Scope, SongPractice};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

impl Tracker {
    pub(crate) fn page(&self, filter: &Filter) -> Result<Page> {
        self.store.read(|db| {
            let scope = scope(filter)?;
            let (mut by_day, mut by_song) = (DailyTotals::default(), SongTotals::default());
            let mut players = BTreeSet::from_iter(scope.player);
            db.each_slice(&scope, Detail::Sums, |slice| {
                by_day.add(&slice);
                by_song.add(&slice);
                players.insert(slice.who.player);
                Ok(())
            })?;
            let mut songs = by_song.into_practice(db, &scope)?;
            // The page is sent to other people, so it leaves out songs that may be someone else's.
            songs.retain(|song| song.last_played.is_some());

            let wear_of_all = wear(db, &scope)?;
            let states = pianos::played(db, &scope)?;
            let is_alone = states.len() == 1;
            let with_wear = |state: PianoState| {
                let own = Scope { piano: Some(state.piano.id), ..scope };
                Ok((state, if is_alone { wear_of_all.clone() } else { wear(db, &own)? }))
            };
            let name = |player| Ok(db.player(player)?.name);
            Ok(Page {
                players: players.into_iter().map(name).collect::<Result<_>>()?,
                practice: by_day.practice(),
                calendar: by_day.into_calendar(db, &scope)?,
                travel: travel(db, &scope)?,
                songs: with_bars(db, &scope, songs)?,
                pianos: states.into_iter().map(with_wear).collect::<Result<_>>()?,
                wear: wear_of_all,
            })
        })
    }
}

/// Sorts the songs, the latest played first, and adds recent bars to the first few that have any.
fn with_bars(
    db: &Reader,
    scope: &Scope,
    mut songs: Vec<SongPractice>,
) -> Result<Vec<(SongPractice, Vec<BarPractice>)>> {
    songs.sort_by_key(|song| Reverse(song.last_played));
    let latest = songs.first().and_then(|song| song.last_played);
    let first_day = scope.first_day.max(latest.map(|last| first_of(Page::BAR_DAYS, last)));
    let mut room = Page::SONGS_WITH_BARS;
    let with_bars = |song: SongPractice| {
        let mut bars = match song.song.score {
            Some(score) if room > 0 && song.last_played >= first_day => {
                songs::bars(db, song.song.id, score, &Scope { first_day, ..*scope })?
            }
            _ => Vec::new(),
        };
        if bars.iter().any(|bar| bar.total.plays > 0) {
            room -= 1;
        } else {
            bars.clear();
        }
        Ok((song, bars))
    };
    songs.into_iter().map(with_bars).collect()
}
