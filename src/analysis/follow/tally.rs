//! Sums runs into plays, slips, missed notes and tempo for each written bar.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chart::Chart;
use super::clock::anchors;
use super::playing::{Playing, Press};
use super::settle::Settled;
use super::trail::Run;
use crate::model::{BarTally, Hand, Micros, Quarters, SongId};

/// A bar is played once this share of its notes, in the hands that play, has been attempted.
const FAIR_PART: f32 = 0.5;
/// A step is a stop, not slow playing, if it takes this many times as long as those around it
/// and so many seconds more.
const STOP_RATIO: f32 = 3.0;
const STOP_SECONDS: f32 = 1.0;
/// The steps either side that show the going tempo.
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
        chart: &Chart,
        playing: &Playing,
        run: &Run,
        settled: &[Settled],
    ) {
        let mut matched: Vec<u32> = settled.iter().filter_map(|note| note.matched()).collect();
        matched.sort_unstable();
        let (Some(&first), Some(&last)) = (matched.first(), matched.last()) else { return };
        let span = chart.chord_of(first).start..chart.chord_of(last).end;
        let visits = visits(chart, settled);
        let bars = self.songs.entry(song).or_default();

        for (&bar, visit) in &visits {
            let written = chart.bars[bar as usize].written;
            let tally =
                bars.entry(written).or_insert(BarTally { bar: written, ..Default::default() });
            tally.notes += visit.notes;
            tally.slips += visit.slips;

            // A hand that plays in the bars either side has not been left out.
            let played_in =
                |bar: u32, hand: Hand| visits.get(&bar).is_some_and(|it| it.hands[hand.index()]);
            let plays = Hand::BOTH.map(|hand| {
                let around = played_in(bar.wrapping_sub(1), hand) && played_in(bar + 1, hand);
                run.part.includes(hand) && (visit.hands[hand.index()] || around)
            });
            let due = |notes: Range<usize>| {
                notes.filter(|&at| plays[chart.notes[at].hand.index()] && !chart.notes[at].grace)
            };
            let whole = chart.notes_of_bar(bar);
            let tried = whole.start.max(span.start)..whole.end.min(span.end);
            let unplayed = |&at: &usize| matched.binary_search(&(at as u32)).is_err();
            // The chord at which a run breaks off was not passed over.
            let passed =
                if span.end < chart.notes.len() { chart.chord_of(last).start } else { span.end };
            tally.missed += due(tried.start..tried.end.min(passed)).filter(unplayed).count() as u32;

            let all = due(whole.clone()).count().max(1) as f32;
            let share_before = |end: usize| due(whole.start..end).count() as f32 / all;
            let (from, to) = (share_before(tried.start), share_before(tried.end));
            let resumed = self
                .open
                .filter(|open| (open.song, open.written) == (song, written) && from > open.from);
            let mut attempt = resumed.unwrap_or(Attempt { song, written, from, counted: false });
            if !attempt.counted && to - attempt.from >= FAIR_PART {
                attempt.counted = true;
                tally.plays += 1;
            }
            self.open = Some(attempt);
        }

        if playing.timed {
            let presses = &playing.presses[run.notes()];
            for (bar, timed, elapsed) in timings(chart, presses, settled) {
                let written = visits.contains_key(&bar).then(|| chart.bars[bar as usize].written);
                if let Some(tally) = written.and_then(|written| bars.get_mut(&written)) {
                    tally.timed += timed;
                    tally.elapsed = Micros(tally.elapsed.0.saturating_add(elapsed.0));
                }
            }
        }
    }

    pub fn finish(self) -> Vec<(SongId, Vec<BarTally>)> {
        self.songs.into_iter().map(|(song, bars)| (song, bars.into_values().collect())).collect()
    }
}

/// By index into `Chart::bars`.
fn visits(chart: &Chart, settled: &[Settled]) -> BTreeMap<u32, Visit> {
    let mut visits = BTreeMap::<u32, Visit>::new();
    for played in settled {
        let note = &chart.notes[played.near() as usize];
        let visit = visits.entry(note.bar).or_default();
        visit.notes += 1;
        visit.slips += u32::from(played.is_slip());
        visit.hands[note.hand.index()] |= played.matched().is_some();
    }
    visits
}

/// The steps from chord to chord that were not stops, cut at bar lines: each piece's index into
/// `Chart::bars`, its written length and how long it took.
fn timings(chart: &Chart, presses: &[Press], settled: &[Settled]) -> Vec<(u32, Quarters, Micros)> {
    let anchors = anchors(chart, presses, settled.iter().map(|note| note.matched()));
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
        let [first, last] = [from, to].map(|anchor| chart.notes[anchor.note as usize].bar);
        let mut start = from.start;
        for bar in first..=last {
            let line = if bar < last { chart.bars[bar as usize + 1].start } else { to.start };
            let end = line.clamp(start, to.start);
            let share = (end - start).as_f64() / (to.start - from.start).as_f64();
            let elapsed = to.onset.0.saturating_sub(from.onset.0).max(0) as f64 * share;
            pieces.push((bar, end - start, Micros(elapsed.round() as i64)));
            start = end;
        }
    }
    pieces
}
