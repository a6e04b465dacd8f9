//! Finds the stretches that one hand plays alone, as in practising hands apart.
//!
//! The network learnt from concert playing and sees only a few bars at a time, so it tends to share
//! out whatever it hears. Here each [`Chord`] gives a little evidence on two [`Question`]s, and a
//! Viterbi search adds that up over whole passages. An answer changes cheaply only in a silence.

use std::ops::Range;

use super::context::{SearchNote, Sequence, hundredths, logarithm, register};
use super::table::*;
use crate::model::{Hand, Note};

/// Evidence is stored as integers: log-odds multiplied by this.
pub const SCALE: i32 = 256;
/// Evidence that nothing outweighs.
const CERTAIN: i32 = 1 << 20;
/// Legato can overlap the next note by this many milliseconds.
const OVERLAP: i64 = 100;
/// How many earlier notes are checked for keys that are still down.
const HELD_NOTES: usize = 8;
/// The narrowest sixth, in half keys.
const SIXTH: i16 = 9;
/// A bass in octaves often moves twice in one direction, so a run counts from this many moves.
const SHORTEST_PARALLEL: i32 = 3;

/// The shortest breath, rest and pause, in milliseconds. Hands change easily from a rest on.
const SILENCES: [i64; 3] = [300, REST, 3000];
const REST: i64 = 1000;
/// A take is judged as if it had this many more chords that favour neither answer, so that a short
/// one gives no strong majority.
const NEUTRAL_CHORDS: usize = 150;

/// What a row is evidence of. A positive weight says yes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    IsOneHand,
    /// Supposing that it is one hand.
    IsRight,
}

impl Question {
    /// The cost of changing the answer after this many milliseconds of silence.
    fn change_cost(self, silence: i64) -> i32 {
        let costs = if self == Self::IsOneHand { [16, 3, 1, 1] } else { [200, 40, 2, 1] };
        SCALE * costs[SILENCES.iter().filter(|&&least| silence >= least).count()]
    }

    /// The most evidence that a chord gains for the answer that prevails in its take. Someone who
    /// practises the left hand throughout has not changed hands where its part climbs.
    fn majority_bonus(self) -> i64 {
        if self == Self::IsOneHand { 32 } else { 72 }
    }
}

/// The notes that start together, or a single note.
pub struct Chord<'a> {
    sequence: &'a Sequence,
    /// Where its notes are in the sequence.
    notes: Range<usize>,
    /// For how many milliseconds no key was down before it.
    silence: i64,
    /// How many chords in a row, up to this one, have the same [`parallel_motion`].
    parallel: i32,
}

/// Which way two chords move, 1 or -1, if they could be successive notes of a scale or an arpeggio
/// in both hands, and otherwise 0. One hand could reach such sixths and octaves too, but seldom plays
/// a long run of them legato.
fn parallel_motion(before: &[SearchNote], after: &[SearchNote]) -> i32 {
    let ([low, high], [next_low, next_high]) = (before, after) else { return 0 };
    let (bass, top) = (next_low.place - low.place, next_high.place - high.place);
    let is_parallel = bass.signum() == top.signum() && bass.abs_diff(top) <= 2;
    if is_parallel && high.place - low.place >= SIXTH { bass.signum().into() } else { 0 }
}

/// Each chord of a sequence in turn.
pub fn chords(sequence: &Sequence) -> impl Iterator<Item = Chord<'_>> {
    let (all, mut sounds_until) = (&sequence.tones, None);
    let (mut before, mut parallel) = (&all[..0], 0);
    let mut last_way = 0;
    all.chunk_by(|a, b| a.chord == b.chord).map(move |notes| {
        let way = parallel_motion(before, notes);
        parallel = way.abs() + if way == last_way { parallel } else { 0 };
        (before, last_way) = (notes, way);
        let silence = sounds_until.map_or(0, |until| notes[0].onset - until);
        sounds_until = sounds_until.max(notes.iter().map(|note| note.release).max());
        let first = notes[0].chord as usize;
        Chord { sequence, notes: first..first + notes.len(), silence, parallel }
    })
}

impl Chord<'_> {
    /// Calls `emit(question, row)` for every row that applies.
    #[inline(always)]
    pub fn features(&self, mut emit: impl FnMut(Question, usize)) {
        self.company(|row| emit(Question::IsOneHand, row));
        self.side(|row| emit(Question::IsRight, row));
    }

    /// Calls `emit(row)` for every row of evidence that one hand is playing alone.
    #[inline(always)]
    fn company(&self, mut emit: impl FnMut(usize)) {
        let Sequence { tones, reach, .. } = self.sequence;
        let before = &tones[..self.notes.start];
        let (bottom, top) = (&tones[self.notes.start], &tones[self.notes.end - 1]);
        let span = |(low, high): (i16, i16)| DISTANCE.of(reach.scaled(high - low));
        let with = |(low, high): (i16, i16), note: &SearchNote| {
            (low.min(note.place), high.max(note.place))
        };
        let (own, size) = ((bottom.place, top.place), self.notes.len().min(6) - 1);
        emit(Table::ChordSpan.row(&[size, span(own)]));
        if size > 0 {
            let uneven = RATIO.of((top.length - bottom.length).abs());
            emit(Table::ChordLengths.row(&[(size > 1).into(), uneven]));
        }
        let latest = before.iter().rev().take(HELD_NOTES);
        let held = latest.filter(|note| note.release > bottom.onset + OVERLAP);
        if held.clone().next().is_some() {
            emit(Table::HeldSpan.row(&[span(held.fold(own, with))]));
        }
        let (mut range, mut earlier) = (own, before);
        for back in 0..2 {
            let Some(last) = earlier.last() else { break };
            earlier = &earlier[..last.chord as usize];
            range = with(with(range, last), &before[earlier.len()]);
            let wait = WHEN.of(hundredths(bottom.onset - last.onset));
            emit(Table::Leap.row(&[back, wait, span(range)]));
            if back == 0 && self.parallel >= SHORTEST_PARALLEL {
                let is_legato = 4 * self.silence < bottom.onset - last.onset;
                let indices = [is_legato.into(), wait, COUNT.of(self.parallel)];
                emit(Table::Parallel.row(&indices));
            }
        }
    }

    /// Calls `emit(row)` for every row of evidence that one hand alone is the right.
    #[inline(always)]
    fn side(&self, mut emit: impl FnMut(usize)) {
        let tones = &self.sequence.tones;
        let (bottom, top) = (&tones[self.notes.start], &tones[self.notes.end - 1]);
        let size = self.notes.len().min(3) - 1;
        emit(Table::LoneRegister.row(&[size.min(1), register((bottom.place + top.place) / 2)]));
        if size > 0 {
            emit(Table::LoneVoicing.row(&[bottom.louder(top)]));
        }
        let Some(last) = tones[..self.notes.start].last() else { return };
        let start = last.chord as usize;
        let step = DISTANCE.signed(bottom.place - tones[start].place);
        emit(Table::LoneStep.row(&[size, (self.notes.start - start).min(3) - 1, step]));
        let Some(earlier) = tones[..start].last() else { return };
        emit(Table::LoneFigure.row(&[last, earlier].map(|it| ROUGH.signed(top.place - it.place))));
        let ratio = logarithm(top.onset - last.onset) - logarithm(last.onset - earlier.onset);
        emit(Table::LonePulse.row(&[RATIO.signed(ratio)]));
    }
}

/// What one chord says about one question.
#[derive(Clone, Copy)]
struct Vote {
    evidence: i32,
    /// The cost of changing the answer just before this chord.
    change: i32,
}

/// The likeliest answer at each chord, with `bonus` added to the evidence of every one.
fn search(votes: &[Vote], bonus: i32) -> Vec<bool> {
    // With two states, it is enough to keep the lead of the best path to yes over the best to no.
    let leads = votes.iter().scan(0, |lead: &mut i32, vote| {
        *lead = (*lead).clamp(-vote.change, vote.change) + vote.evidence + bonus;
        Some(*lead)
    });
    let leads: Vec<_> = leads.collect();
    let mut answers = vec![false; votes.len()];
    let (mut next, mut change) = (true, 0);
    for ((answer, lead), vote) in answers.iter_mut().zip(leads).zip(votes).rev() {
        *answer = if lead.abs() > change { lead > 0 } else { next };
        (next, change) = (*answer, vote.change);
    }
    answers
}

/// Searches once to find which answer prevails among a take's chords, and again in its favour.
fn answers(question: Question, votes: &[Vote], chords: usize) -> Vec<bool> {
    let margin: i64 = search(votes, 0).into_iter().map(|yes| if yes { 1 } else { -1 }).sum();
    search(votes, (question.majority_bonus() * margin / (chords + NEUTRAL_CHORDS) as i64) as i32)
}

/// The hand of each note that has one already, or that lies in a stretch for one hand alone.
pub fn known_hands(weights: &[i16], notes: &[Note], sequence: &Sequence) -> Vec<Option<Hand>> {
    let mut hands: Vec<_> = notes.iter().map(|note| note.hand).collect();
    let (mut ranges, mut one_hand, mut right) = (Vec::new(), Vec::new(), Vec::new());
    let mut last_given = None;
    for chord in chords(sequence) {
        let mut evidence = [0; 2];
        chord.features(|question, row| evidence[question as usize] += i32::from(weights[row]));
        last_given.take_if(|_| chord.silence >= REST);
        for given in chord.notes.clone().filter_map(|at| hands[sequence.note(at)]) {
            evidence[1] = if given == Hand::Right { CERTAIN } else { -CERTAIN };
            if last_given.replace(given).is_some_and(|last| last != given) {
                evidence[0] = -CERTAIN;
            }
        }
        let vote = |question: Question| Vote {
            evidence: evidence[question as usize],
            change: question.change_cost(chord.silence),
        };
        one_hand.push(vote(Question::IsOneHand));
        right.push(vote(Question::IsRight));
        ranges.push(chord.notes);
    }
    let is_alone = answers(Question::IsOneHand, &one_hand, ranges.len());
    let alone = || (0..ranges.len()).filter(|&at| is_alone[at]);
    // After both hands have played, either may go on alone.
    let free = Question::IsRight.change_cost(i64::MAX);
    let vote = |at: usize| match at > 0 && is_alone[at - 1] {
        true => right[at],
        false => Vote { change: free, ..right[at] },
    };
    let votes: Vec<_> = alone().map(vote).collect();
    for (chord, is_right) in alone().zip(answers(Question::IsRight, &votes, ranges.len())) {
        for at in ranges[chord].clone() {
            hands[sequence.note(at)].get_or_insert(Hand::BOTH[usize::from(is_right)]);
        }
    }
    hands
}
