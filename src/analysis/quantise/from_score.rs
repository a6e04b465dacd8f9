//! Beats, metre and bar lines from the score that was played.
//!
//! The matched notes are cut into stretches wherever the playing jumps. Stretches of a few notes
//! are wrong matches and are left out; the bars of the others are laid end to end.

use super::draft::Draft;
use super::{ScoreRun, quantile};
use crate::model::{Bar, Doubt, Micros, Note, Quarters};

/// The fewest matched notes in a row that are trusted.
const LEAST_STRETCH: usize = 4;
/// Notes may come this far out of order, as when one hand lags behind the other.
const DISORDER: Quarters = Quarters::ONE;
/// A move forward in the score is a jump if it is this many times quicker than the usual tempo.
const JUMP_SPEED: f64 = 3.0;
/// In one run through, at most this share of the matched notes repeat an earlier passage.
const MOST_REPLAYED: f64 = 0.05;
/// In one run through, at least this share of all notes lie in trusted stretches.
const LEAST_MATCHED: f64 = 0.5;
/// The result is doubtful if a smaller share is matched, or if more notes in a row are not.
const WELL_MATCHED: f64 = 0.7;
const LONGEST_LOST: usize = 100;

/// A played note and its place in the score.
#[derive(Clone, Copy)]
struct MatchedNote {
    note: usize,
    time: Micros,
    start: Quarters,
    /// An index into the score's bars.
    bar: usize,
}

/// A performance written out in the bars of its score, in the order that they were played.
pub(super) struct Alignment {
    pub draft: Draft,
    matched: usize,
    replayed: usize,
}

impl Alignment {
    /// `None` when too few notes match.
    pub(super) fn new(notes: &[Note], run: ScoreRun) -> Option<Self> {
        let bars = &run.score.bars;
        let marks = without_strays(&marks(notes, run));
        let pace = usual_pace(&marks)?;
        let follows = |a: &MatchedNote, b: &MatchedNote| {
            let step = b.start - a.start;
            let in_time = step.as_f64() * pace <= JUMP_SPEED * (b.time - a.time).seconds();
            step + DISORDER >= Quarters::ZERO && (step <= DISORDER || in_time)
        };
        let least = LEAST_STRETCH.min(marks.len());
        let trusted: Vec<MatchedNote> =
            marks.chunk_by(follows).filter(|run| run.len() >= least).flatten().copied().collect();

        let mut draft = Draft { starts: vec![None; notes.len()], ..Draft::default() };
        let (mut previous, mut furthest, mut replayed) = (None, None, 0);
        for stretch in trusted.chunk_by(follows) {
            let first = stretch.iter().min_by_key(|mark| mark.start)?;
            let last = stretch.iter().max_by_key(|mark| mark.start)?;
            let shared = previous.is_some_and(|previous| carries_on(bars, previous, first));
            let opening = &bars[first.bar];
            let written = if shared { opening.length } else { Quarters::ZERO };
            let shift = draft.bars.end() - written - opening.start;
            for bar in &bars[first.bar + usize::from(shared)..=last.bar] {
                push_bar(&mut draft, bar);
            }
            for mark in stretch {
                draft.starts[mark.note] = Some(mark.start + shift);
            }
            if shared {
                furthest = None;
            }
            replayed += stretch.iter().filter(|mark| Some(mark.start) <= furthest).count();
            furthest = furthest.max(Some(last.start));
            previous = Some(last);
        }
        previous?;
        draft.anchors = anchors(&trusted, &draft.starts);
        let longest_lost =
            draft.starts.chunk_by(|a, b| a.is_none() && b.is_none()).map(<[_]>::len).max();
        let fits = trusted.len() as f64 >= WELL_MATCHED * notes.len() as f64
            && longest_lost <= Some(LONGEST_LOST);
        draft.doubt = (!fits).then_some(Doubt::PoorFit);
        Some(Self { draft, matched: trusted.len(), replayed })
    }

    pub(super) fn is_one_run(&self) -> bool {
        self.matched as f64 >= LEAST_MATCHED * self.draft.starts.len() as f64
            && self.replayed as f64 <= MOST_REPLAYED * self.matched as f64
    }
}

fn marks(notes: &[Note], run: ScoreRun) -> Vec<MatchedNote> {
    let bars = &run.score.bars;
    (notes.iter().zip(run.matches).enumerate())
        .filter_map(|(note, (played, matched))| {
            let start = matched.filter(|matched| !matched.grace)?.start;
            let bar = bars.partition_point(|bar| bar.start <= start).checked_sub(1)?;
            let inside = start < bars[bar].start + bars[bar].length;
            inside.then_some(MatchedNote { note, time: played.onset, start, bar })
        })
        .collect()
}

/// Leaves out each note that is matched two or more chords back while the playing goes on. In quick
/// figures that is a wrong match to an earlier note of its key.
fn without_strays(marks: &[MatchedNote]) -> Vec<MatchedNote> {
    const AROUND: usize = 4;
    let is_stray = |at: usize| {
        let ahead = marks[at.saturating_sub(AROUND)..at].iter().map(|mark| mark.start);
        let ahead = ahead.filter(|&start| start > marks[at].start);
        ahead.clone().min() < ahead.clone().max()
            && marks.get(at + 1).map(|next| next.start) >= ahead.max()
    };
    (0..marks.len()).filter(|&at| !is_stray(at)).map(|at| marks[at]).collect()
}

/// The median seconds to a quarter note.
fn usual_pace(marks: &[MatchedNote]) -> Option<f64> {
    let mut paces: Vec<f64> = (marks.windows(2).filter(|pair| pair[1].start > pair[0].start))
        .map(|pair| {
            (pair[1].time - pair[0].time).seconds() / (pair[1].start - pair[0].start).as_f64()
        })
        .collect();
    quantile(&mut paces, 0.5)
}

/// Whether a jump stays in one printed bar and moves forward, as between two passes of a repeat.
fn carries_on(bars: &[Bar], from: &MatchedNote, to: &MatchedNote) -> bool {
    let (left, entered) = (&bars[from.bar], &bars[to.bar]);
    (left.written, left.length) == (entered.written, entered.length)
        && to.start - entered.start >= from.start - left.start
}

/// A bar longer than its metre, such as a cadenza, becomes several.
fn push_bar(draft: &mut Draft, bar: &Bar) {
    let mut left = bar.length;
    while left > Quarters::ZERO {
        let length = left.min(bar.metre.bar_length());
        draft.bars.join(length, bar.metre);
        left = left - length;
    }
}

/// Pairs each written start with the median time at which its notes were played.
fn anchors(marks: &[MatchedNote], starts: &[Option<Quarters>]) -> Vec<(Micros, Quarters)> {
    let mut points: Vec<(Quarters, Micros)> =
        marks.iter().filter_map(|mark| Some((starts[mark.note]?, mark.time))).collect();
    points.sort_unstable();
    let mut anchors: Vec<(Micros, Quarters)> = (points.chunk_by(|a, b| a.0 == b.0))
        .map(|chord| (chord[(chord.len() - 1) / 2].1, chord[0].0))
        .collect();
    anchors.dedup_by(|next, kept| next.0 <= kept.0);
    anchors
}
