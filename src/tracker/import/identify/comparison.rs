//! Compares the rows of a diary with those that an earlier file gave. It needs no log.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::ops::RangeInclusive;

use crate::model::Micros;
use crate::store::{KnownRow, RowRecord};

const DAY: i64 = 24 * 60 * 60 * 1_000_000;

pub struct Comparison<'a> {
    new: &'a [&'a RowRecord],
    /// Each is taken out when it is paired.
    old: Vec<Option<KnownRow>>,
    /// For each new row, its earlier self.
    pub pairs: Vec<Option<KnownRow>>,
    /// The times that the earlier file covered.
    covered_before: RangeInclusive<Micros>,
}

fn covered<'a>(rows: impl Iterator<Item = &'a RowRecord> + Clone) -> RangeInclusive<Micros> {
    let times = rows.map(|row| row.wall_clock);
    times.clone().min().unwrap_or_default()..=times.max().unwrap_or_default()
}

impl<'a> Comparison<'a> {
    /// Pairs the rows that say the same, those with the same note first.
    pub fn new(new: &'a [&'a RowRecord], old: Vec<KnownRow>) -> Self {
        let covered_before = covered(old.iter().map(|row| &row.record));
        let mut comparison = Self {
            new,
            old: old.into_iter().map(Some).collect(),
            pairs: vec![None; new.len()],
            covered_before,
        };
        comparison.pair_by(|row| (row.identity, row.note), |_| true);
        comparison.pair_by(|row| row.identity, |_| true);
        comparison
    }

    /// Pairs the remaining rows that have equal keys, in order.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&RowRecord) -> K,
        may_pair: impl Fn(&KnownRow) -> bool,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (at, old) in self.old.iter().enumerate() {
            if let Some(key) = old.as_ref().filter(|old| may_pair(old)).map(|old| key(&old.record))
            {
                waiting.entry(key).or_default().push_back(at);
            }
        }
        for (new, pair) in self.new.iter().zip(&mut self.pairs).filter(|(_, pair)| pair.is_none()) {
            let at = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front);
            *pair = at.and_then(|at| self.old[at].take());
        }
    }

    fn covered_now(&self) -> RangeInclusive<Micros> {
        covered(self.new.iter().copied())
    }

    pub fn shared(&self) -> usize {
        self.pairs.iter().flatten().count()
    }

    /// How many rows differ within the times that both files cover. Rows added at the very end do
    /// not, since the earlier file may have been saved before its last day was over.
    pub fn differing(&self) -> usize {
        let (now, before) = (self.covered_now(), &self.covered_before);
        let vanished = self.old.iter().flatten().filter(|old| now.contains(&old.record.wall_clock));
        let unpaired = self.new.iter().zip(&self.pairs).filter(|(_, pair)| pair.is_none());
        let inserted =
            unpaired.filter(|(new, _)| (*before.start()..*before.end()).contains(&new.wall_clock));
        vanished.count().max(inserted.count())
    }

    /// Whether the file ends before the earlier one did, as an older copy does.
    pub fn ends_earlier(&self) -> bool {
        self.covered_now().end() < self.covered_before.end()
    }

    /// Pairs corrected rows with their earlier selves.
    pub fn pair_corrections(&mut self) {
        let now = self.covered_now();
        let is_covered =
            |old: &KnownRow| old.record.line > 0 && now.contains(&old.record.wall_clock);
        let kept_its_line = |(new, old): (&&RowRecord, &Option<KnownRow>)| {
            old.as_ref().is_none_or(|old| old.record.line == new.line)
        };
        // If no row has moved, the file has not rolled on, and a row was edited on its line. That
        // finds a first or last row whose old date the file no longer covers.
        if self.new.iter().zip(&self.pairs).all(kept_its_line) {
            self.pair_by(|row| row.line, |_| true);
        }
        self.pair_by(|row| row.wall_clock, is_covered);
        self.pair_by(|row| row.wall_clock.0.div_euclid(DAY), is_covered);
        // A row that the user removed must not swallow a new one.
        self.pair_by(|_| (), |old| is_covered(old) && old.performance.is_some());
        // An export rolls on by gaining later rows. So a row that appears among the earlier times
        // corrects one that is gone from the same day, or the only one that is gone.
        let end = *self.covered_before.end();
        let was_there = |old: &KnownRow| old.record.line > 0 && old.performance.is_some();
        self.pair_by(|row| (row.wall_clock > end, row.wall_clock.0.div_euclid(DAY)), was_there);
        let gone = self.old.iter().flatten().filter(|old| was_there(old)).count();
        if gone == 1 && self.new.len() - self.shared() == 1 {
            self.pair_by(|row| row.wall_clock > end, was_there);
        }
    }

    /// The old rows that are left, each with whether it lies within the times that the file covers.
    pub fn unpaired(&self) -> Vec<(KnownRow, bool)> {
        let now = self.covered_now();
        self.old
            .iter()
            .flatten()
            .map(|old| (old.clone(), now.contains(&old.record.wall_clock)))
            .collect()
    }
}
