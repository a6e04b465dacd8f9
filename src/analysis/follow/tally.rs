//! Turns runs into a `BarTally` for each attempt at a bar, in the order played.
//!
//! Each pass of a run through a bar is a `Visit`. Visits make up `Attempt`s, because a player who
//! stumbles and resumes within a bar has still played it only once. `goes` then joins the attempts
//! into goes, and tells drilling from playing in context.

mod goes;

use std::collections::BTreeMap;
use std::ops::Range;

use super::compact_score::CompactBar;
use super::observations::{Observations, STOP, seconds_between};
use super::reference::Reference;
use super::settle::AlignedNote;
use super::timing::{self, LONGEST_STOP};
use super::traceback::Run;
use super::visits::{Visit, visits};
use crate::model::{BarTally, Hands, Micros, SongId};

/// A bar is played once this share of its notes, in the hands that play, has been attempted.
const FAIR_PART: f32 = 0.5;
/// Going back further than this many bars may be the next go at a passage, and no stumble.
const STUMBLE_BARS: u32 = 2;
/// A slip among this many last presses of a run is why the player broke off.
const LAST_PRESSES: usize = 2;

#[derive(Default)]
pub struct Tallies {
    attempts: Vec<Attempt>,
    /// The bars on the page of each song that was played.
    bar_counts: BTreeMap<SongId, u32>,
    /// Where the latest run ended, unless that was the end of its song.
    break_off: Option<BreakOff>,
}

/// One try at a bar.
struct Attempt {
    song: SongId,
    /// The share of the bar that it went through.
    share: Range<f32>,
    /// Its first and its last press.
    onsets: Range<Micros>,
    /// Whether its bar comes next after that of the attempt before.
    follows_on: bool,
    /// Whether the playing came to it with no pause.
    is_in_flow: bool,
    tally: BarTally,
}

/// The place where a run ended before the end of its song.
struct BreakOff {
    song: SongId,
    hands: Hands,
    /// When its last press came, and the index of the press after.
    onset: Micros,
    next_press: usize,
    /// The first score note that it did not reach, and that note's written bar.
    next_note: u32,
    bar: u32,
    /// A passage is often ended on the first chord of the next bar, so that is not mid-bar.
    is_mid_bar: bool,
    after_slip: bool,
}

impl Tallies {
    /// Runs must come in the order played.
    pub fn add(
        &mut self,
        song: SongId,
        reference: &Reference,
        observed: &Observations,
        run: &Run,
        settled: &[AlignedNote],
    ) {
        let presses = &observed.presses[run.notes()];
        let mut visits = visits(reference, run.hands, presses, settled);
        if observed.timed {
            timing::measure(reference, presses, settled, &mut visits);
            let next = BreakOff::of(song, reference, observed, run, settled);
            let last = std::mem::replace(&mut self.break_off, next);
            if let Some(last) = last.filter(|last| last.song == song)
                && last.was_stop(reference, observed, run, &visits)
            {
                self.count_restart(&last, &mut visits);
            }
        }
        let bar_count = || reference.bars.iter().map(|bar| bar.written + 1).max().unwrap_or(0);
        self.bar_counts.entry(song).or_insert_with(bar_count);
        for (at, Visit { share, onsets, mut tally, .. }) in visits.into_values().enumerate() {
            match self.attempts.last_mut().filter(|last| last.song == song) {
                Some(open) if open.tally.bar == tally.bar && share.start > open.share.start => {
                    open.share.end = open.share.end.max(share.end);
                    open.onsets.end = onsets.end;
                    open.tally.hands =
                        if open.tally.hands == tally.hands { tally.hands } else { Hands::Both };
                    open.tally += &tally;
                    open.tally.wrong_notes.append(&mut tally.wrong_notes);
                }
                last => {
                    let follows_on = last.is_some_and(|last| {
                        at > 0 || leads_to(reference, last.tally.bar, tally.bar)
                    });
                    let is_in_flow = at > 0 || presses[0].pause < STOP;
                    self.attempts.push(Attempt {
                        song,
                        share,
                        onsets,
                        follows_on,
                        is_in_flow,
                        tally,
                    });
                }
            }
        }
    }

    pub fn finish(mut self) -> Vec<(SongId, Vec<BarTally>)> {
        for Attempt { share, tally, .. } in &mut self.attempts {
            tally.plays = u32::from(share.end - share.start >= FAIR_PART);
            tally.rate_as_one_attempt();
        }
        let mut songs = BTreeMap::<SongId, Vec<BarTally>>::new();
        for passage in self.attempts.chunk_by_mut(|one, next| one.song == next.song) {
            let song = passage[0].song;
            goes::mark(passage, self.bar_counts[&song]);
            let tallies = passage.iter_mut().map(|attempt| std::mem::take(&mut attempt.tally));
            songs.entry(song).or_default().extend(tallies);
        }
        songs.into_iter().collect()
    }

    /// The stop counts in the bar where the player broke off. After a bar that ended well, it counts
    /// in the bar that they could not begin.
    fn count_restart(&mut self, last: &BreakOff, visits: &mut BTreeMap<u32, Visit>) {
        let broken = self.attempts.last_mut().map(|open| &mut open.tally);
        let broken = broken.filter(|tally| last.after_slip || tally.bar == last.bar);
        let awaited = visits.values_mut().map(|it| &mut it.tally).find(|it| it.bar == last.bar);
        if let Some(tally) = broken.or(awaited) {
            tally.stops += 1;
        }
    }
}

/// Whether one bar of the page may be followed by another, with or without the repeats. A bar or two
/// may be skipped, since a botched one can go unrecognised.
fn leads_to(reference: &Reference, from: u32, to: u32) -> bool {
    let is_next = |(pass, bar): (u32, &CompactBar)| {
        let next = || reference.notes_of_bar(pass).end;
        bar.written == from
            && next() < reference.notes.len()
            && reference.written_bar(next() as u32) == to
    };
    (from + 1..=from + 1 + STUMBLE_BARS).contains(&to) || (0..).zip(&reference.bars).any(is_next)
}

impl BreakOff {
    fn of(
        song: SongId,
        reference: &Reference,
        observed: &Observations,
        run: &Run,
        settled: &[AlignedNote],
    ) -> Option<Self> {
        let last_chord = reference.chord_of(settled.iter().filter_map(|it| it.matched()).max()?);
        let unreached = (last_chord.end as u32..).zip(&reference.notes[last_chord.end..]);
        let (next_note, next) = { unreached }.find(|(_, note)| run.hands.includes(note.hand))?;
        let mut earlier = reference.notes_of_bar(next.bar).start..last_chord.start;
        Some(Self {
            song,
            hands: run.hands,
            onset: observed.presses[run.notes().end - 1].onset,
            next_press: run.notes().end,
            next_note,
            bar: reference.written_bar(next_note),
            is_mid_bar: earlier.any(|at| run.hands.includes(reference.notes[at].hand)),
            after_slip: settled.iter().rev().take(LAST_PRESSES).any(|note| note.is_slip()),
        })
    }

    /// Whether the next run shows that the player broke off against their will. Repeating a passage
    /// on purpose, skipping ahead and changing hands are no stops.
    fn was_stop(
        &self,
        reference: &Reference,
        observed: &Observations,
        run: &Run,
        visits: &BTreeMap<u32, Visit>,
    ) -> bool {
        let Some((_, first_note)) = run.matches().next() else { return false };
        let Some(back) = self.bar.checked_sub(reference.written_bar(first_note)) else {
            return false;
        };
        let waited = seconds_between(self.onset, observed.presses[run.first].onset);
        if run.hands != self.hands || waited > LONGEST_STOP {
            return false;
        }
        if back == 0 && first_note >= self.next_note {
            return observed.presses[self.next_press..=run.first].iter().any(|it| it.pause >= STOP);
        }
        let is_near = back <= STUMBLE_BARS;
        let gets_through = visits.values().any(|visit| {
            visit.tally.bar > self.bar || visit.tally.bar == self.bar && visit.share.end >= 1.0
        });
        self.after_slip
            || if self.is_mid_bar { is_near || gets_through } else { is_near && gets_through }
    }
}
