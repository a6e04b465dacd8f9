//! The notes, slips and missed notes of one run, bar by bar.

use std::collections::BTreeMap;
use std::ops::Range;

use super::observations::Observation;
use super::reference::Reference;
use super::settle::AlignedNote;
use crate::model::{BarTally, Hand, Hands, MissedNote};

/// A slip is put down to the hand with the nearest key within this many score notes of it.
const NEARBY_NOTES: usize = 12;

/// What one run did in one pass through a bar.
#[derive(Default)]
pub struct Visit {
    pub tally: BarTally,
    /// The share of the bar's notes, in the hands that play, that it went through.
    pub share: Range<f32>,
    /// For each hand, the notes that it matched and the slips that were probably its own.
    matched_by: [usize; 2],
    slips_by: [usize; 2],
    /// The score note that each slip was near.
    slips: Vec<u32>,
}

/// The visits of a run, by index into `Reference::bars`.
pub fn visits(
    reference: &Reference,
    hands: Hands,
    presses: &[Observation],
    settled: &[AlignedNote],
) -> BTreeMap<u32, Visit> {
    let mut visits = BTreeMap::<u32, Visit>::new();
    let Some(coverage) = Coverage::new(reference, settled) else { return visits };
    let bar_of = |played: &AlignedNote| reference.notes[played.near() as usize].bar;
    let mut presses = presses.iter();
    for stretch in settled.chunk_by(|one, next| bar_of(one) == bar_of(next)) {
        let bar = bar_of(&stretch[0]);
        let visit = visits.entry(bar).or_default();
        visit.tally.notes += stretch.len() as u32;
        for (&played, press) in stretch.iter().zip(&mut presses) {
            match played {
                AlignedNote::Written(note) => {
                    visit.matched_by[reference.notes[note as usize].hand.index()] += 1;
                }
                AlignedNote::Slip(near) => {
                    visit.slips.push(near);
                    visit.slips_by[likely_hand(reference, near, press.key).index()] += 1;
                }
                AlignedNote::Ornament(_) => {}
            }
        }
    }
    // A hand that strikes wrong keys is playing, though the search may have followed the other alone.
    let attempts = |bar: u32, hand: Hand| {
        let Some(visit) = visits.get(&bar) else { return false };
        let (matched, slips) = (visit.matched_by[hand.index()], visit.slips_by[hand.index()]);
        let due = || reference.notes_of_bar(bar).filter(|&at| reference.notes[at].hand == hand);
        hands.includes(hand) && matched > 0
            || matched + slips > 0 && 2 * (matched + slips) >= due().count()
    };
    // A hand that plays in the bars either side has not been left out on purpose.
    let plays = |bar: u32, hand: Hand| {
        attempts(bar, hand)
            || hands.includes(hand)
                && attempts(bar.wrapping_sub(1), hand)
                && attempts(bar + 1, hand)
    };
    // One hand alone for a single bar is a lapse of the other hand, and no practice with hands apart.
    let playing_in = |bar: u32| Hand::BOTH.map(|hand| plays(bar, hand));
    let lasts = |bar: u32| {
        [bar.wrapping_sub(1), bar + 1].into_iter().any(|other| playing_in(other) == playing_in(bar))
    };
    let hands_in = |bar: u32| match playing_in(bar) {
        [false, true] if hands == Hands::Both && lasts(bar) => Hands::Right,
        [true, false] if hands == Hands::Both && lasts(bar) => Hands::Left,
        [true, true] => Hands::Both,
        _ => hands,
    };
    let played: Vec<_> = visits.keys().map(|&bar| (playing_in(bar), hands_in(bar))).collect();
    for ((&bar, visit), (playing, hands)) in visits.iter_mut().zip(played) {
        // Where the idle hand has nothing to play, the bar is complete.
        let leaves_out = hands != Hands::Both
            && reference.notes_of_bar(bar).any(|at| !hands.includes(reference.notes[at].hand));
        visit.tally.hands = if leaves_out { hands } else { Hands::Both };
        visit.tally.bar = reference.bars[bar as usize].written;
        visit.tally.slips = visit.slips.len() as u32;
        coverage.count_missed(bar, playing, visit);
    }
    visits
}

/// The hand that probably struck a wrong key near this score note.
fn likely_hand(reference: &Reference, near: u32, key: u8) -> Hand {
    let own = &reference.notes[near as usize];
    let nearby = reference.notes.iter().skip((near as usize).saturating_sub(NEARBY_NOTES));
    let in_bar = nearby.take(2 * NEARBY_NOTES + 1).filter(|note| note.bar == own.bar);
    in_bar.min_by_key(|note| note.key.abs_diff(key)).unwrap_or(own).hand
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

    /// Fills in the visit's share of its bar, and the notes that the playing hands passed over.
    fn count_missed(&self, bar: u32, playing: [bool; 2], visit: &mut Visit) {
        let notes = &self.reference.notes;
        let due = |range: Range<usize>| {
            range.filter(|&at| playing[notes[at].hand.index()] && !notes[at].grace)
        };
        let whole = self.reference.notes_of_bar(bar);
        let tried = whole.start.max(self.span.start)..whole.end.min(self.span.end);
        let all = due(whole.clone()).count().max(1) as f32;
        let share_before = |end: usize| due(whole.start..end).count() as f32 / all;
        visit.share = share_before(tried.start)..share_before(tried.end);

        let mut matched = self.matched
            [self.matched.partition_point(|&at| (at as usize) < tried.start)..]
            .iter()
            .peekable();
        for at in due(tried.start..tried.end.min(self.passed)) {
            while matched.next_if(|&&played| (played as usize) < at).is_some() {}
            if matched.peek().is_some_and(|&&played| played as usize == at) {
                continue;
            }
            let offset = notes[at].start - self.reference.bars[bar as usize].start;
            visit.tally.add_missed_note(MissedNote { offset, key: notes[at].key, times: 1 });
            visit.tally.missed += 1;
            // A slip in or beside its chord was the wrong key for it.
            let chord = self.reference.chord_of(at as u32);
            let beside = chord.start.saturating_sub(1)..=chord.end;
            if let Some(slip) =
                visit.slips.iter().position(|&near| beside.contains(&(near as usize)))
            {
                visit.slips.swap_remove(slip);
                visit.tally.wrong_keys += 1;
            }
        }
    }
}
