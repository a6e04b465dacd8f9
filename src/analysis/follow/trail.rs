//! The choices that led to each cursor, and the runs that the best of them make.

use std::ops::Range;

use super::Slot;
use super::chart::Part;

/// Marks are not swept until there are this many.
const FIRST_SWEEP: usize = 1 << 14;

/// Consecutive notes that go forward through one score without a jump.
#[derive(Clone, Debug)]
pub struct Run {
    pub song: Slot,
    pub part: Part,
    /// The index of its first played note.
    pub first: usize,
    /// One per played note; at least one is matched.
    pub readings: Vec<Reading>,
}

impl Run {
    pub fn notes(&self) -> Range<usize> {
        self.first..self.first + self.readings.len()
    }

    /// Each matched press with its score note.
    pub fn matches(&self) -> impl DoubleEndedIterator<Item = (usize, u32)> {
        self.notes().zip(&self.readings).filter_map(|(press, it)| Some((press, it.matched()?)))
    }
}

/// What a cursor made of one played note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// This one of `Chart::notes`.
    Written(u32),
    /// An extra note of an ornament.
    Ornament,
    /// A note that the score does not have.
    Slip,
}

impl Reading {
    pub fn matched(self) -> Option<u32> {
        if let Self::Written(note) = self { Some(note) } else { None }
    }
}

/// One note on one path. Notes of nothing known leave no mark.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub previous: Option<MarkId>,
    pub press: u32,
    pub song: Slot,
    pub part: Part,
    pub starts_run: bool,
    pub reading: Reading,
}

pub type MarkId = u32;

/// A tree of marks in which each comes after its predecessor.
#[derive(Default)]
pub struct Trail {
    marks: Vec<Mark>,
    after_sweep: usize,
}

impl Trail {
    pub fn push(&mut self, mark: Mark) -> MarkId {
        self.marks.push(mark);
        (self.marks.len() - 1) as MarkId
    }

    pub fn needs_sweeping(&self) -> bool {
        self.marks.len() >= FIRST_SWEEP.max(2 * self.after_sweep)
    }

    /// Drops the marks that lead to none of the tips, and renumbers the tips.
    pub fn sweep(&mut self, tips: Vec<&mut MarkId>) {
        let mut alive = vec![false; self.marks.len()];
        tips.iter().for_each(|tip| alive[**tip as usize] = true);
        for (at, mark) in self.marks.iter().enumerate().rev() {
            if let (true, Some(previous)) = (alive[at], mark.previous) {
                alive[previous as usize] = true;
            }
        }
        let mut renumbered = vec![0; self.marks.len()];
        let mut kept = 0;
        for at in (0..self.marks.len()).filter(|&at| alive[at]) {
            let previous = self.marks[at].previous.map(|id| renumbered[id as usize]);
            self.marks[kept] = Mark { previous, ..self.marks[at] };
            renumbered[at] = kept as MarkId;
            kept += 1;
        }
        self.marks.truncate(kept);
        self.after_sweep = kept;
        tips.into_iter().for_each(|tip| *tip = renumbered[*tip as usize]);
    }

    /// The path that ends at a tip, in order.
    pub fn runs(&self, tip: Option<MarkId>) -> Vec<Run> {
        let mark = |id: Option<MarkId>| id.map(|id| &self.marks[id as usize]);
        let (mut runs, mut readings) = (Vec::new(), Vec::new());
        for mark in std::iter::successors(mark(tip), |last| mark(last.previous)) {
            readings.push(mark.reading);
            if mark.starts_run {
                let Mark { song, part, press, .. } = *mark;
                let readings = readings.drain(..).rev().collect();
                runs.push(Run { song, part, first: press as usize, readings });
            }
        }
        runs.retain(|run| run.matches().next().is_some());
        runs.reverse();
        runs
    }
}
