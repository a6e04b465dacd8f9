//! How the bars of a song have gone.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use chrono::NaiveDate;

use super::first_of;
use crate::analysis::follow::judge;
use crate::error::{Error, Result};
use crate::model::{BarOptions, BarPractice, BarRange, Filter, Scope, Song, SongId, SongPractice};
use crate::store::Reader;
use crate::tracker::repertoire::goals::score_of;
use crate::tracker::{Tracker, scope};

/// The views for people read a song's bars from this many days up to its last playing, so
/// that an old log is as quick as a new one.
const RECENT_DAYS: u64 = 182;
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
    let mut bars = read(db, song, &last_played.map_or(scope, |day| up_to(day, &scope)), None)?;
    // All of that half year's practice may have been typed in.
    if last_played.is_some() && bars.iter().all(|bar| bar.takes.is_empty()) {
        bars = read(db, song, &scope, None)?;
    }
    for bar in &mut bars {
        bar.takes.retain(|(_, take)| options.hands.is_none_or(|hands| hands == take.hands));
    }
    summarise(&mut bars);
    let written = passage(&bars, options.bars.as_ref())?;
    bars.retain(|bar| written.contains(&bar.written));
    Ok(bars)
}

/// The values of `Bar::written` that a range covers among all of a song's bars. No range covers all.
pub(super) fn passage(
    bars: &[BarPractice],
    range: Option<&BarRange>,
) -> Result<RangeInclusive<u32>> {
    let labels = bars.iter().map(|bar| (bar.written, bar.label.as_str()));
    range.map_or(Ok(0..=u32::MAX), |range| range.among(labels).map_err(Error::invalid))
}

/// Every bar of the song with its takes, from at most `most` of the latest recordings.
pub(super) fn read(
    db: &Reader,
    song: &Song,
    scope: &Scope,
    most: Option<u32>,
) -> Result<Vec<BarPractice>> {
    let score = score_of(song)?;
    let labels: BTreeMap<u32, String> = db.bar_labels(score)?.into_iter().collect();
    // For each version of the score, where its bars are among those of the present one.
    let mut places = HashMap::from([(score, labels.keys().copied().zip(0..).collect())]);
    let sections = BarRange::sections(labels.values().map(String::as_str));
    let empty = |((written, label), section)| BarPractice {
        written,
        label,
        section,
        ..BarPractice::default()
    };
    let mut bars: Vec<_> = labels.into_iter().zip(sections).map(empty).collect();
    db.each_bar_tally(song.id, scope, most, |day, version, tallies| {
        let places: &HashMap<u32, usize> = match places.entry(version) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(matching_bars(db.bar_labels(version)?, &bars)),
        };
        for tally in tallies {
            if let Some(&at) = places.get(&tally.bar) {
                bars[at].takes.push((day, tally));
            }
        }
        Ok(())
    })?;
    bars.iter_mut().for_each(|bar| bar.takes.reverse());
    Ok(bars)
}

/// Pairs the bars of an earlier score with the present ones by their printed numbers. Where a number
/// occurs more than once, as when a trio counts from 1 again, they are paired in order.
fn matching_bars(earlier: HashMap<u32, String>, present: &[BarPractice]) -> HashMap<u32, usize> {
    let mut by_label = HashMap::<&str, Vec<usize>>::new();
    for (at, bar) in present.iter().enumerate().rev() {
        by_label.entry(&bar.label).or_default().push(at);
    }
    let in_order = BTreeMap::from_iter(earlier).into_iter();
    in_order
        .filter_map(|(written, label)| Some((written, by_label.get_mut(&*label)?.pop()?)))
        .collect()
}

fn summarise(bars: &mut [BarPractice]) {
    for bar in bars.iter_mut() {
        bar.total = bar.takes.iter().map(|(_, take)| take).sum();
    }
    judge(bars);
}

/// How a song's bars have gone in the months up to its last playing. A song with no score has none.
pub(super) fn recent(
    db: &Reader,
    song: &Song,
    scope: &Scope,
    last_played: NaiveDate,
    most: Option<u32>,
) -> Result<Vec<BarPractice>> {
    if !song.has_score() {
        return Ok(Vec::new());
    }
    let mut bars = read(db, song, &up_to(last_played, scope), most)?;
    summarise(&mut bars);
    Ok(bars)
}

/// The part of a scope that is recent on this day.
fn up_to(last: NaiveDate, scope: &Scope) -> Scope {
    scope.on_days(first_of(RECENT_DAYS, last).max(scope.first_day.unwrap_or(NaiveDate::MIN)), last)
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
        let mut bars = match song.last_played {
            Some(last_played) if room > 0 => recent(db, &song.song, scope, last_played, None)?,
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
