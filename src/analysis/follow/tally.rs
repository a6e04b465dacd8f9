//! Sums runs into plays, slips, missed notes and tempo for each written bar.

use std::collections::BTreeMap;
use std::ops::Range;

use super::observations::{Observation, Observations};
use super::reference::{Hands, Reference};
use super::settle::AlignedNote;
use super::time_map::anchors;
use super::traceback::Run;
use crate::model::{BarTally, Hand, Micros, Quarters, SongId};

/// A bar is played once this share of its notes, in the hands that play, has been attempted.
const FAIR_PART: f32 = 0.5;
/// A step between chords is a stop, not slow playing, if it takes `STOP_RATIO` times as long as the
/// local pace suggests, and `STOP_SECONDS` more.
const STOP_RATIO: f32 = 3.0;
const STOP_SECONDS: f32 = 1.0;
/// The local pace is taken from this many steps on either side.
const NEIGHBOURS: usize = 4;

#[derive(Default)]
pub struct Tallies {
    songs: BTreeMap<SongId, BTreeMap<u32, BarTally>>,
    /// The attempt at a bar that the latest run ended in.
    open: Option<Attempt>,
}

/// One go at a bar, which a stumble within the bar does not end.
#[derive(Clone, Copy)]
struct Attempt {
    song: SongId,
    written: u32,
    /// The share of the bar that lay before its first note.
    from: f32,
    counted: bool,
}

/// What one run did in one pass through a bar.
#[derive(Clone, Copy, Default)]
struct Visit {
    notes: u32,
    slips: u32,
    /// By hand, whether it matched a note.
    hands: [bool; 2],
}

impl Tallies {
    /// Runs come in the order played.
    pub fn add(
        &mut self,
        song: SongId,
        reference: &Reference,
        observed: &Observations,
        run: &Run,
        settled: &[AlignedNote],
    ) {
        let Some(coverage) = Coverage::new(reference, settled) else { return };
        let visits = visits(reference, settled);
        let bars = self.songs.entry(song).or_default();
        for (&bar, visit) in &visits {
            let written = reference.bars[bar as usize].written;
            let tally =
                bars.entry(written).or_insert(BarTally { bar: written, ..Default::default() });
            let (missed, share) = coverage.of_bar(bar, hands_playing(&visits, bar, run.hands));
            tally.notes += visit.notes;
            tally.slips += visit.slips;
            tally.missed += missed;

            let from = share.start;
            let resumed = self
                .open
                .filter(|open| (open.song, open.written) == (song, written) && from > open.from);
            let mut attempt = resumed.unwrap_or(Attempt { song, written, from, counted: false });
            if !attempt.counted && share.end - attempt.from >= FAIR_PART {
                attempt.counted = true;
                tally.plays += 1;
            }
            self.open = Some(attempt);
        }

        let presses = if observed.timed { &observed.presses[run.notes()] } else { &[] };
        for (bar, timed, elapsed) in timings(reference, presses, settled) {
            let written = visits.contains_key(&bar).then(|| reference.bars[bar as usize].written);
            if let Some(tally) = written.and_then(|written| bars.get_mut(&written)) {
                tally.timed += timed;
                tally.elapsed = Micros(tally.elapsed.0.saturating_add(elapsed.0));
            }
        }
    }

    pub fn finish(self) -> Vec<(SongId, Vec<BarTally>)> {
        self.songs.into_iter().map(|(song, bars)| (song, bars.into_values().collect())).collect()
    }
}

/// Which score notes a run went through, and which of them it played.
struct Coverage<'a> {
    reference: &'a Reference,
    /// Sorted.
    matched: Vec<u32>,
    span: Range<usize>,
    /// Notes from here on were not passed over, since the run broke off in their chord.
    passed: usize,
}

impl<'a> Coverage<'a> {
    fn new(reference: &'a Reference, settled: &[AlignedNote]) -> Option<Self> {
        let mut matched: Vec<u32> = settled.iter().filter_map(|note| note.matched()).collect();
        matched.sort_unstable();
        let last = reference.chord_of(*matched.last()?);
        let passed = if last.end < reference.notes.len() { last.start } else { last.end };
        let span = reference.chord_of(matched[0]).start..last.end;
        Some(Self { reference, matched, span, passed })
    }

    /// How many notes these hands missed in a bar, and which share of the bar they went through.
    fn of_bar(&self, bar: u32, playing: [bool; 2]) -> (u32, Range<f32>) {
        let notes = &self.reference.notes;
        let due = |range: Range<usize>| {
            range.filter(|&at| playing[notes[at].hand.index()] && !notes[at].grace)
        };
        let whole = self.reference.notes_of_bar(bar);
        let tried = whole.start.max(self.span.start)..whole.end.min(self.span.end);
        let unplayed = |&at: &usize| self.matched.binary_search(&(at as u32)).is_err();
        let missed = due(tried.start..tried.end.min(self.passed)).filter(unplayed).count();
        let all = due(whole.clone()).count().max(1) as f32;
        let share_before = |end: usize| due(whole.start..end).count() as f32 / all;
        (missed as u32, share_before(tried.start)..share_before(tried.end))
    }
}

/// For each hand, whether it plays in a bar. One that plays in the bars either side counts too.
fn hands_playing(visits: &BTreeMap<u32, Visit>, bar: u32, hands: Hands) -> [bool; 2] {
    Hand::BOTH.map(|hand| {
        let played_in = |bar: u32| visits.get(&bar).is_some_and(|it| it.hands[hand.index()]);
        hands.includes(hand)
            && (played_in(bar) || played_in(bar.wrapping_sub(1)) && played_in(bar + 1))
    })
}

/// The visits of a run, by index into `Reference::bars`.
fn visits(reference: &Reference, settled: &[AlignedNote]) -> BTreeMap<u32, Visit> {
    let mut visits = BTreeMap::<u32, Visit>::new();
    for played in settled {
        let note = &reference.notes[played.near() as usize];
        let visit = visits.entry(note.bar).or_default();
        visit.notes += 1;
        visit.slips += u32::from(played.is_slip());
        visit.hands[note.hand.index()] |= played.matched().is_some();
    }
    visits
}

/// The steps from chord to chord that were not stops, cut at bar lines. Each piece has its index
/// into `Reference::bars`, its written length and the time that it took.
fn timings(
    reference: &Reference,
    presses: &[Observation],
    settled: &[AlignedNote],
) -> Vec<(u32, Quarters, Micros)> {
    let anchors = anchors(reference, presses, settled.iter().map(|note| note.matched()));
    let steps = || anchors.iter().zip(anchors.iter().skip(1));
    let lengths = steps().map(|(from, to)| from.to(to));
    let paces: Vec<f32> = lengths.map(|(quarters, seconds)| seconds / quarters).collect();
    let mut pieces = Vec::new();
    for (at, (from, to)) in steps().enumerate() {
        let (quarters, seconds) = from.to(to);
        if seconds > STOP_SECONDS {
            let mut around =
                paces[at.saturating_sub(NEIGHBOURS)..paces.len().min(at + NEIGHBOURS + 1)].to_vec();
            around.sort_unstable_by(f32::total_cmp);
            let expected = around[(around.len() - 1) / 2] * quarters;
            if seconds > (STOP_RATIO * expected).max(expected + STOP_SECONDS) {
                continue;
            }
        }
        let [first, last] = [from, to].map(|anchor| reference.notes[anchor.note as usize].bar);
        let mut start = from.start;
        for bar in first..=last {
            let line = if bar < last { reference.bars[bar as usize + 1].start } else { to.start };
            let end = line.clamp(start, to.start);
            let share = (end - start).as_f64() / (to.start - from.start).as_f64();
            let elapsed = to.onset.0.saturating_sub(from.onset.0).max(0) as f64 * share;
            pieces.push((bar, end - start, Micros(elapsed.round() as i64)));
            start = end;
        }
    }
    pieces
}
