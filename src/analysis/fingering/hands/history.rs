//! The hands chosen for the latest notes, and what they say about where each hand is.

use super::super::tables::ones;
use super::context::{Context, MEMORY, hundredths, logarithm};
use super::table::*;
use crate::model::Hand;

/// A hand's last note is recent for this many milliseconds.
const RECENT: i64 = 250;

/// A bit for each of the latest notes, the latest lowest, set for the right hand.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct History(u64);

impl History {
    /// Histories that agree on this many of the latest notes lead to much the same choices.
    const LATELY: u32 = 8;

    /// This history and one more note.
    pub fn then(self, hand: Hand) -> Self {
        Self(self.0 << 1 | hand.index() as u64)
    }

    /// The hand of an earlier note. The latest is 0 ago.
    pub fn hand(self, ago: usize) -> Hand {
        Hand::BOTH[(self.0 >> ago & 1) as usize]
    }

    pub fn lately_agrees(self, other: Self) -> bool {
        (self.0 ^ other.0).trailing_zeros() >= Self::LATELY
    }

    /// Calls `emit(start of row)` for every row that depends on the hands so far.
    #[inline(always)]
    pub fn features(self, context: &Context, mut emit: impl FnMut(usize)) {
        emit(Table::Pattern.row(&[self.0 as usize % 16]));
        if let Some(ago) = context.same_key {
            emit(Table::SameKey.row(&[self.hand(ago).index(), COUNT.of(ago as u8)]));
        }
        if let Some((ago, notes)) = context.same_figure {
            emit(Table::SameFigure.row(&[self.hand(ago).index(), COUNT.of(notes * notes / 3)]));
        }
        let played = if context.at < MEMORY { (1 << context.at) - 1 } else { u64::MAX };
        for (hand, own) in [!self.0 & played, self.0].into_iter().enumerate() {
            if own == 0 {
                emit(Table::Idle.row(&[hand, COUNT.of(played.count_ones() as u8)]));
            } else {
                last_note(context, hand, own, &mut emit);
                held_keys(context, hand, own & context.held, &mut emit);
                last_strikes(context, hand, own, &mut emit);
            }
        }
    }
}

#[inline(always)]
fn last_note(context: &Context, hand: usize, own: u64, emit: &mut impl FnMut(usize)) {
    let (tone, last) = (context.tone, context.ago(own.trailing_zeros() as usize));
    let (wait, chord) = (tone.onset - last.onset, usize::from(last.chord == tone.chord));
    let (age, end) = match chord {
        1 => (0, tone.release),
        _ => (1 + usize::from(wait > RECENT), tone.onset),
    };
    emit(Table::Last.row(&[hand, age, DISTANCE.signed(context.stretch(last.place))]));
    emit(Table::LastOnset.row(&[hand, TIME.of(hundredths(wait.abs()))]));
    emit(Table::LastRelease.row(&[hand, chord, OFFSET.signed(hundredths(last.release - end))]));
    emit(Table::LastLouder.row(&[hand, chord, tone.louder(last)]));
    emit(Table::LastLonger.row(&[hand, RATIO.signed(last.length - tone.length)]));
}

#[inline(always)]
fn held_keys(context: &Context, hand: usize, held: u64, emit: &mut impl FnMut(usize)) {
    let here = context.tone.place;
    let (mut count, mut farthest) = (0, here);
    for place in ones(held).take(5).map(|ago| context.ago(ago).place) {
        count += 1;
        if (place - here).abs() > (farthest - here).abs() {
            farthest = place;
        }
    }
    if count > 0 {
        emit(Table::Holds.row(&[hand, count]));
        emit(Table::Stretch.row(&[hand, DISTANCE.signed(context.stretch(farthest))]));
    }
}

#[inline(always)]
fn last_strikes(context: &Context, hand: usize, own: u64, emit: &mut impl FnMut(usize)) {
    let tone = context.tone;
    let size = |notes: u64| ones(notes).take(3).count();
    let (mut earlier, mut later_onset) = (own & !context.in_chord, tone.onset);
    for which in 0..2 {
        if earlier == 0 {
            return;
        }
        let top = context.ago(earlier.trailing_zeros() as usize);
        // A chord's number is the index of its first note, which gives the bits to keep.
        let since = (context.at - top.chord as usize).min(MEMORY);
        let strike = earlier & u64::MAX >> (MEMORY - since);
        let bottom = context.ago(strike.ilog2() as usize);
        for (end, note) in [top, bottom].into_iter().enumerate() {
            emit(Table::Strike.row(&[hand, which, end, ROUGH.signed(note.place - tone.place)]));
        }
        if which == 0 {
            emit(Table::StrikeSize.row(&[hand, size(strike), size(own & context.in_chord)]));
        } else {
            let ratio = logarithm(tone.onset - later_onset) - logarithm(later_onset - top.onset);
            emit(Table::Pulse.row(&[hand, RATIO.signed(ratio)]));
        }
        (earlier, later_onset) = (earlier ^ strike, top.onset);
    }
}
