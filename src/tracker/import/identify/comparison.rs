//! Pairs the rows of a diary's file with rows that the log knows. It needs no log.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::ops::RangeInclusive;

use crate::model::{Micros, fold};
use crate::store::{KnownRow, RowRecord};
use crate::tracker::import::arrival::Row;

/// What can be compared of a row, whether it is new or known. Names are folded.
pub struct Facts<'a> {
    pub record: &'a RowRecord,
    pub length: Option<Micros>,
    pub song: Option<String>,
    pub player: Option<String>,
}

pub struct Comparison<'a> {
    new: Vec<Facts<'a>>,
    /// For each new row, its earlier self.
    pub pairs: Vec<Option<&'a KnownRow>>,
    /// The known rows that have no partner yet.
    pub missing: Vec<&'a KnownRow>,
}

impl<'a> Comparison<'a> {
    /// Pairs the rows that say the same, those with the same note first.
    pub fn new(rows: &'a [Row], known: &'a [KnownRow]) -> Self {
        let facts = |row: &'a Row| {
            let [song, player] = [&row.song, &row.player].map(|name| name.as_deref().map(fold));
            Facts { record: &row.record, length: Some(row.slot.length), song, player }
        };
        let (new, missing) = (rows.iter().map(facts).collect(), known.iter().collect());
        let mut all = Self { new, pairs: vec![None; rows.len()], missing };
        all.pair(|row| (row.record.identity, row.record.note), |_| true);
        all.pair(|row| row.record.identity, |_| true);
        all
    }

    /// Pairs the remaining rows that have equal keys, in order.
    pub fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&Facts) -> K,
        may: impl Fn(&KnownRow) -> bool,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        let names_players = self.new.iter().any(|row| row.player.is_some());
        for (at, old) in self.missing.iter().enumerate().filter(|(_, old)| may(old)) {
            let (song, player) = (old.song.clone(), old.player.clone().filter(|_| names_players));
            let facts = Facts { record: &old.record, length: old.length, song, player };
            waiting.entry(key(&facts)).or_default().push_back(at);
        }
        let mut left: Vec<_> = self.missing.drain(..).map(Some).collect();
        for (new, pair) in self.new.iter().zip(&mut self.pairs).filter(|(_, pair)| pair.is_none()) {
            let at = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front);
            *pair = at.and_then(|at| left[at].take());
        }
        self.missing = left.into_iter().flatten().collect();
    }

    pub fn paired(&self) -> impl DoubleEndedIterator<Item = (&'a RowRecord, &'a KnownRow)> + Clone {
        self.new.iter().zip(&self.pairs).filter_map(|(new, &old)| Some((new.record, old?)))
    }

    pub fn known_span(&self) -> RangeInclusive<Micros> {
        span(self.pairs.iter().flatten().chain(&self.missing).map(|old| &old.record))
    }

    /// The new rows with no partner that start before the known ones end.
    pub fn inserted(&self) -> usize {
        let known = self.known_span();
        let unpaired = self.new.iter().zip(&self.pairs).filter(|(_, pair)| pair.is_none());
        unpaired
            .filter(|(new, _)| (*known.start()..*known.end()).contains(&new.record.wall_clock))
            .count()
    }

    /// How many rows differ within the times that both sides cover.
    pub fn differing(&self) -> usize {
        let covered = span(self.new.iter().map(|row| row.record));
        let missing = self.missing.iter().filter(|old| covered.contains(&old.record.wall_clock));
        missing.count().max(self.inserted())
    }

    /// The starts of the oldest and the newest row that is known. They are found by their places in
    /// the file, so that one mistyped year cannot stretch the span.
    pub fn shared_span(&self) -> Option<RangeInclusive<Micros>> {
        let times = self.new.iter().map(|row| row.record.wall_clock);
        let steps = times.clone().zip(times.skip(1)).map(|(one, next)| next.cmp(&one) as i64);
        let mut starts = self.paired().map(|(new, _)| new.wall_clock);
        let (first, last) = (starts.clone().next()?, starts.next_back()?);
        Some(if steps.sum::<i64>() < 0 { last..=first } else { first..=last })
    }
}

fn span<'a>(rows: impl Iterator<Item = &'a RowRecord> + Clone) -> RangeInclusive<Micros> {
    let times = rows.map(|row| row.wall_clock);
    times.clone().min().unwrap_or_default()..=times.max().unwrap_or_default()
}
