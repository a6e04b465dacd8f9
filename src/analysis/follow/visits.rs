//! The notes, slips and missed notes of one run, bar by bar.

use std::collections::BTreeMap;
use std::ops::Range;

use super::observations::Observation;
use super::reference::Reference;
use super::settle::AlignedNote;
use crate::model::{BarTally, Hand, Hands, Micros, Mistake, Velocity, WrongNote};

/// A slip is put down to the hand with the nearest key within this many score notes of it.
const NEARBY_NOTES: usize = 12;
/// A slip stood in for a missed note only if it is at most a fourth away, or exactly an octave.
const FURTHEST_WRONG_KEY: u8 = 5;
/// Below this velocity, which is about pianissimo, a key may go down and make no sound.
const VERY_SOFT: u8 = 32;
/// A slip with less than this share of the velocity of its bar's right notes is a graze that nobody
/// hears. It counts as a slip, but is not worth naming.
const GRAZE: f32 = 0.25;

/// What one run did in one pass through a bar.
#[derive(Default)]
pub struct Visit {
    pub tally: BarTally,
    /// The share of the bar's notes, in the hands that play, that it went through.
    pub share: Range<f32>,
    /// Its first and its last press.
    pub onsets: Range<Micros>,
    /// For each hand, how many more of its notes were very soft than were not.
    softness: [i32; 2],
    /// The sum of the velocities of the notes that it matched.
    velocities: f32,
    /// For each hand, the notes that it matched and the slips that were probably its own.
    matched_by: [usize; 2],
    slips_by: [usize; 2],
    /// The score note that each slip was near, its key and its velocity.
    slips: Vec<(u32, u8, Option<Velocity>)>,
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
        for (&played, press) in stretch.iter().zip(&mut presses) {
            let first = if visit.tally.notes == 0 { press.onset } else { visit.onsets.start };
            visit.onsets = first..press.onset;
            visit.tally.notes += 1;
            match played {
                AlignedNote::Written(note) => {
                    let hand = reference.notes[note as usize].hand.index();
                    let is_soft = press.velocity.is_some_and(|it| it.value() < VERY_SOFT);
                    visit.matched_by[hand] += 1;
                    visit.velocities += press.velocity.map_or(0.0, |it| it.value().into());
                    visit.softness[hand] += if is_soft { 1 } else { -1 };
                }
                AlignedNote::Slip(near) => {
                    visit.slips.push((near, press.key, press.velocity));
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
    // A hand that is not heard at all in a bar is as soft as in the bars either side.
    let soft_in = |bar: u32| {
        [0, 1].map(|hand| {
            let reach = u32::from(visits[&bar].matched_by[hand] == 0);
            let around = visits.range(bar.saturating_sub(reach)..=bar + reach);
            around.map(|(_, visit)| visit.softness[hand]).sum::<i32>() > 0
        })
    };
    let played =
        Vec::from_iter(visits.keys().map(|&bar| (playing_in(bar), hands_in(bar), soft_in(bar))));
    for ((&bar, visit), (playing, hands, soft)) in visits.iter_mut().zip(played) {
        // Where the idle hand has nothing to play, the bar is complete.
        let leaves_out = hands != Hands::Both
            && reference.notes_of_bar(bar).any(|at| !hands.includes(reference.notes[at].hand));
        visit.tally.hands = if leaves_out { hands } else { Hands::Both };
        visit.tally.bar = reference.bars[bar as usize].written;
        visit.tally.slips = visit.slips.len() as u32;
        let missed = coverage.missed(bar, playing, visit);
        visit.tally.missed = missed.len() as u32;
        visit.tally.wrong_keys = count_wrong_keys(reference, &missed, visit);
        visit.tally.wrong_notes = wrong_notes(reference, missed, soft, visit);
    }
    visits
}

/// Whether a slip near one score note lies in or beside the chord of another.
fn is_beside(reference: &Reference, note: usize, near: u32) -> bool {
    let chord = reference.chord_of(note as u32);
    (chord.start.saturating_sub(1)..=chord.end).contains(&(near as usize))
}

/// The slips that came in the place of a missed note, with which each makes one mistake.
fn count_wrong_keys(reference: &Reference, missed: &[usize], visit: &Visit) -> u32 {
    let mut slips = visit.slips.clone();
    let has_slip = |&&note: &&usize| {
        let slip = slips.iter().position(|&(near, ..)| is_beside(reference, note, near));
        slip.map(|at| slips.swap_remove(at)).is_some()
    };
    missed.iter().filter(has_slip).count() as u32
}

/// Says what each mistake was. `soft` tells, for each hand, whether it is playing very softly.
fn wrong_notes(
    reference: &Reference,
    mut missed: Vec<usize>,
    soft: [bool; 2],
    visit: &Visit,
) -> Vec<WrongNote> {
    let notes = &reference.notes;
    let wrong_note = |at: usize, hand, mistake| WrongNote {
        offset: notes[at].start - reference.bars[notes[at].bar as usize].start,
        hand: Some(hand),
        mistake,
    };
    let audible = GRAZE * visit.velocities / visit.matched_by.iter().sum::<usize>().max(1) as f32;
    let mut found = Vec::new();
    for &(near, played, velocity) in &visit.slips {
        if velocity.is_some_and(|it| f32::from(it.value()) < audible) {
            continue;
        }
        let distance = |index: &usize| notes[missed[*index]].key.abs_diff(played);
        let meant = (0..missed.len())
            .filter(|index| matches!(distance(index), 1..=FURTHEST_WRONG_KEY | 12))
            .filter(|&index| is_beside(reference, missed[index], near));
        found.push(match meant.min_by_key(distance).map(|index| missed.remove(index)) {
            Some(at) => {
                wrong_note(at, notes[at].hand, Mistake::WrongKey { written: notes[at].key, played })
            }
            None => wrong_note(
                near as usize,
                likely_hand(reference, near, played),
                Mistake::Added(played),
            ),
        });
    }
    found.extend(missed.into_iter().map(|at| {
        let mistake =
            if soft[notes[at].hand.index()] { Mistake::Unsounded } else { Mistake::LeftOut };
        wrong_note(at, notes[at].hand, mistake(notes[at].key))
    }));
    found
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

    /// Fills in the visit's share of its bar, and gives the notes that the playing hands passed over.
    fn missed(&self, bar: u32, playing: [bool; 2], visit: &mut Visit) -> Vec<usize> {
        let notes = &self.reference.notes;
        let due = |range: Range<usize>| {
            range.filter(|&at| playing[notes[at].hand.index()] && !notes[at].grace)
        };
        let whole = self.reference.notes_of_bar(bar);
        let tried = whole.start.max(self.span.start)..whole.end.min(self.span.end);
        let all = due(whole.clone()).count().max(1) as f32;
        let share_before = |end: usize| due(whole.start..end).count() as f32 / all;
        visit.share = share_before(tried.start)..share_before(tried.end);

        let from = self.matched.partition_point(|&at| (at as usize) < tried.start);
        let mut matched = self.matched[from..].iter().peekable();
        let is_missed = |&at: &usize| {
            while matched.next_if(|&&played| (played as usize) < at).is_some() {}
            matched.peek().is_none_or(|&&played| played as usize != at)
        };
        let is_sure = !self.reference.bars[bar as usize].is_unsure;
        due(tried.start..tried.end.min(self.passed)).filter(|_| is_sure).filter(is_missed).collect()
    }
}
