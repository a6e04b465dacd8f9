//! Reads how a song has gone from its stored tallies, in terms of the bars of its present score.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::ops::{ControlFlow, Range};

use chrono::NaiveDate;

use super::first_of;
use crate::analysis::engrave::spell_in_score;
use crate::analysis::follow::judge;
use crate::error::{Error, Result};
use crate::model::{
    BarPractice, BarRange, BarTally, Go, HabitKind, PlayerId, RunThrough, Scope, Score, ScoreId,
    SessionId, Song, SongId,
};
use crate::store::Reader;
use crate::tracker::repertoire::goals::score_of;

/// The views for people read a song's bars from this many days up to its last playing, so
/// that an old log is as quick as a new one.
const RECENT_DAYS: u64 = 182;

/// The part of a scope that is recent on this day.
pub fn up_to(last: NaiveDate, scope: &Scope) -> Scope {
    scope.on_days(first_of(RECENT_DAYS, last).max(scope.first_day.unwrap_or(NaiveDate::MIN)), last)
}

/// One recording's playing of a song.
pub struct Take {
    pub day: NaiveDate,
    pub session: SessionId,
    /// In the order played. The `bar` of each is an index into `History::bars`.
    pub attempts: Vec<BarTally>,
}

/// A song that has a score, with some of its playing.
pub struct History {
    song: SongId,
    pub score: ScoreId,
    /// The indices of the bars that are right as a player plays them.
    dismissed: Vec<(PlayerId, Range<usize>)>,
    /// The bars of the score in written order, with no playing in them.
    pub bars: Vec<BarPractice>,
    /// In the order played.
    pub takes: Vec<Take>,
}

impl History {
    /// The song's playing within a scope, on at most so many of the latest days that have any.
    pub fn read(db: &Reader, song: &Song, scope: &Scope, most_days: usize) -> Result<Self> {
        let score = score_of(song)?;
        let labels = db.bar_labels(score)?;
        let sections = BarRange::sections(labels.values().map(String::as_str));
        let unplayed = |((written, label), section)| BarPractice {
            written,
            label,
            section,
            ..BarPractice::default()
        };
        let bars = labels.into_iter().zip(sections).map(unplayed).collect();
        let mut history =
            Self { song: song.id, score, dismissed: Vec::new(), bars, takes: Vec::new() };
        for dismissal in db.dismissals(song.id)? {
            // A new score may lack the bars.
            let Ok(passage) = history.passage(dismissal.bars.as_ref()) else { continue };
            if scope.player.is_none_or(|player| player == dismissal.player) {
                history.bars[passage.clone()].iter_mut().for_each(|bar| bar.is_dismissed = true);
            }
            history.dismissed.push((dismissal.player, passage));
        }
        let (mut takes, mut days) = (Vec::<Take>::new(), 0);
        history.each_take(db, scope, |take| {
            days += usize::from(takes.last().is_none_or(|later| later.day != take.day));
            if days > most_days {
                return ControlFlow::Break(());
            }
            takes.push(take);
            ControlFlow::Continue(())
        })?;
        takes.reverse();
        Ok(Self { takes, ..history })
    }

    /// Visits the song's takes within any scope, the latest first.
    pub fn each_take(
        &self,
        db: &Reader,
        scope: &Scope,
        mut visit: impl FnMut(Take) -> ControlFlow<()>,
    ) -> Result<()> {
        // For each version of the score, where its bars are among those of the present one.
        let present = self.bars.iter().map(|bar| bar.written).zip(0..).collect();
        let mut places = HashMap::from([(self.score, present)]);
        db.each_bar_tally(self.song, scope, |stored| {
            let places: &BTreeMap<u32, u32> = match places.entry(stored.score) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.matching_bars(db.bar_labels(stored.score)?)),
            };
            let mut attempts = stored.attempts;
            attempts.retain_mut(|it| places.get(&it.bar).map(|&at| it.bar = at).is_some());
            for (_, bars) in self.dismissed.iter().filter(|(player, _)| *player == stored.player) {
                let own = attempts.iter_mut().filter(|it| bars.contains(&(it.bar as usize)));
                own.for_each(BarTally::forgive);
            }
            Ok(visit(Take { day: stored.day, session: stored.session, attempts }))
        })
    }

    /// Pairs the bars of an earlier score with the present ones by their printed numbers. Where a
    /// number occurs more than once, as when a trio counts from 1 again, they are paired in order.
    fn matching_bars(&self, earlier: BTreeMap<u32, String>) -> BTreeMap<u32, u32> {
        let mut by_label = HashMap::<&str, Vec<u32>>::new();
        for (at, bar) in self.bars.iter().enumerate().rev() {
            by_label.entry(&bar.label).or_default().push(at as u32);
        }
        earlier
            .into_iter()
            .filter_map(|(written, label)| Some((written, by_label.get_mut(&*label)?.pop()?)))
            .collect()
    }

    /// The indices of the bars in a range. No range covers all.
    pub fn passage(&self, range: Option<&BarRange>) -> Result<Range<usize>> {
        let Some(range) = range else { return Ok(0..self.bars.len()) };
        let labels = (0..).zip(self.bars.iter().map(|bar| bar.label.as_str()));
        let found = range.among(labels).map_err(Error::invalid)?;
        Ok(*found.start() as usize..*found.end() as usize + 1)
    }

    /// The takes before a day, and those from it on.
    pub fn split_at(&self, day: NaiveDate) -> (&[Take], &[Take]) {
        self.takes.split_at(self.takes.partition_point(|take| take.day < day))
    }

    pub fn days(&self) -> impl Iterator<Item = &[Take]> {
        self.takes.chunk_by(|one, next| one.day == next.day)
    }

    /// Every bar, with its attempts in these takes and what they say of it.
    pub fn judged(&self, takes: &[Take]) -> Vec<BarPractice> {
        let mut bars = self.bars.clone();
        for take in takes {
            for attempt in &take.attempts {
                let bar = &mut bars[attempt.bar as usize];
                bar.total += attempt;
                bar.takes.push((take.day, attempt.clone()));
            }
        }
        judge(&mut bars);
        bars
    }

    /// The run-throughs in a take.
    pub fn run_throughs(&self, take: &Take) -> impl Iterator<Item = RunThrough> {
        let whole = Go::all(&take.attempts).filter(|go| go.is_run_through(self.bars.len()));
        whole.map(|go| RunThrough { day: take.day, tally: go.0.iter().sum() })
    }

    /// Names the notes of the bars' habits as the score would. Gives the score, which is read only if
    /// there is a trouble spot.
    pub fn spell(&self, db: &Reader, bars: &mut [BarPractice]) -> Result<Option<Score>> {
        if bars.iter().all(|bar| bar.trouble.is_none()) {
            return Ok(None);
        }
        let score = db.score(self.score)?;
        let mut keys = Vec::new();
        for bar in bars {
            let Some(trouble) = &mut bar.trouble else { continue };
            let Some(pass) = score.bars.iter().find(|it| it.written == bar.written) else {
                continue;
            };
            for habit in &mut trouble.habits {
                let start = pass.start + habit.offset;
                // A white key that is struck by mistake is no E sharp or C flat.
                if habit.key.key.is_black() || !habit.kind.is_struck() {
                    keys.push((start, &mut habit.key));
                }
                if let HabitKind::InPlaceOf(written) = &mut habit.kind {
                    keys.push((start, written));
                }
            }
        }
        spell_in_score(&score, keys);
        Ok(Some(score))
    }
}

/// The attempts in some takes, in order.
pub fn attempts(takes: &[Take]) -> impl Iterator<Item = &BarTally> + Clone {
    takes.iter().flat_map(|take| &take.attempts)
}
