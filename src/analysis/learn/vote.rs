//! The takes vote on which notes the piece has.
//!
//! Each take has one vote at every place that it went through, shared among its passes there. So a
//! passage that was drilled all one evening counts no more than one that was played once.

use super::hearing::Hearing;
use super::timing::typical;
use crate::analysis::follow::Pass;
use crate::model::{Hand, Micros, Note};

/// The vote of what was learned before. It breaks ties, and yields to two takes against one.
const KNOWN_WEIGHT: f32 = 0.4;
/// A jump ahead is a vote against the notes that it leaves out, if it joins two passes of this many
/// matches, with no more presses and no more time between them than this.
const SURE_PASS: usize = 16;
const PRESSES_IN_JUMP: usize = 4;
const TIME_FOR_JUMP: Micros = Micros::from_secs(2);
/// More notes than this are a cut that the player made, and no stumble that the draft has kept.
const LONGEST_STUMBLE: usize = 64;
/// Extra presses of one key that fall this close together in the draft are the same note.
const SAME_NOTE: Micros = Micros::from_millis(120);

/// The draft without the notes that most takes leave out, and with those that most of them add.
pub fn elect(draft: &[Note], hearings: &[Hearing]) -> Vec<Note> {
    let ballots: Vec<Ballot> = hearings.iter().map(|it| Ballot::new(draft, it)).collect();
    let turnout = |at: usize| ballots.iter().filter(move |ballot| ballot.chances[at] > 0);
    let is_kept = |at: usize| {
        let share = |ballot: &Ballot| ballot.played[at] as f32 / ballot.chances[at] as f32;
        turnout(at).map(|it| it.weight() * (share(it) - 0.5)).sum::<f32>() >= 0.0
    };
    // What only one take has before or after the rest is some other music.
    let is_vouched_for = |&at: &usize| {
        turnout(at).count() >= hearings.len().min(2) || turnout(at).any(|ballot| ballot.is_known)
    };
    let first = (0..draft.len()).find(is_vouched_for).unwrap_or(0);
    let end = (0..draft.len()).rfind(is_vouched_for).map_or(draft.len(), |last| last + 1);
    let mut notes: Vec<Note> = (first..end).filter(|&at| is_kept(at)).map(|at| draft[at]).collect();

    let mut extras: Vec<(Note, usize, &Ballot)> = Vec::new();
    for (hearing, ballot) in hearings.iter().zip(&ballots) {
        let found = hearing.passes.iter().flat_map(|pass| extras_of(draft, hearing.notes, pass));
        extras.extend(found.map(|(note, near)| (note, near, ballot)));
    }
    extras.sort_by_key(|(note, ..)| (note.key, note.onset));
    let mut rest = &extras[..];
    while let Some(&(first, ..)) = rest.first() {
        let is_same = |note: &Note| note.key == first.key && note.onset - first.onset < SAME_NOTE;
        let (same, others) = rest.split_at(rest.partition_point(|(note, ..)| is_same(note)));
        let votes = same.iter().map(|&(_, near, it)| it.weight() / it.chances[near].max(1) as f32);
        let (note, near, _) = same[same.len() / 2];
        let is_elected =
            same.len() > 1 && 2.0 * votes.sum::<f32>() > turnout(near).map(Ballot::weight).sum();
        if is_elected {
            let mut onsets: Vec<f64> = same.iter().map(|(note, ..)| note.onset.seconds()).collect();
            let onset = typical(&mut onsets).map_or(note.onset, Micros::from_secs_f64);
            notes.push(Note { onset, release: onset + (note.release - note.onset), ..note });
        }
        rest = if is_elected { others } else { &rest[1..] };
    }
    notes.sort_by_key(|note| note.onset);
    notes
}

/// For each note of the draft, how many takes went through its place.
pub fn takes_through(draft: &[Note], hearings: &[Hearing]) -> Vec<usize> {
    let takes = hearings.iter().filter(|hearing| !hearing.is_known);
    let ballots: Vec<Ballot> = takes.map(|hearing| Ballot::new(draft, hearing)).collect();
    (0..draft.len()).map(|at| ballots.iter().filter(|it| it.chances[at] > 0).count()).collect()
}

/// For each note of the draft, how often one take could have played it, and how often it did.
struct Ballot {
    chances: Vec<u32>,
    played: Vec<u32>,
    is_known: bool,
}

impl Ballot {
    fn new(draft: &[Note], hearing: &Hearing) -> Self {
        let (mut chances, mut played) = (vec![0; draft.len()], vec![0; draft.len()]);
        for pass in &hearing.passes {
            let is_due = |&at: &usize| pass.hands.includes(draft[at].hand.unwrap_or(Hand::Right));
            pass.span().filter(is_due).for_each(|at| chances[at] += 1);
            for &(_, at) in &pass.matches {
                chances[at] += u32::from(!is_due(&at));
                played[at] += 1;
            }
        }
        for pair in hearing.passes.windows(2) {
            let (left, entered) = (pair[0].presses().end - 1, pair[1].presses().start);
            let skipped = pair[0].span().end..pair[1].span().start;
            if pair.iter().all(|pass| pass.matches.len() >= SURE_PASS)
                && skipped.len() <= LONGEST_STUMBLE
                && entered - left <= PRESSES_IN_JUMP
                && hearing.notes[entered].onset - hearing.notes[left].onset <= TIME_FOR_JUMP
            {
                // A take that has the notes somewhere else has no quarrel with them.
                skipped.for_each(|at| chances[at] = chances[at].max(1));
            }
        }
        Self { chances, played, is_known: hearing.is_known }
    }

    fn weight(&self) -> f32 {
        if self.is_known { KNOWN_WEIGHT } else { 1.0 }
    }
}

/// The unmatched presses of a pass at their times in the draft, each with a note of the draft nearby.
fn extras_of(draft: &[Note], played: &[Note], pass: &Pass) -> Vec<(Note, usize)> {
    let mut extras = Vec::new();
    for pair in pass.matches.windows(2) {
        let [(before, near), (after, next)] = [pair[0], pair[1]];
        let (from, to) = (played[before].onset, played[after].onset);
        for note in &played[before + 1..after] {
            let share = (note.onset - from).seconds() / (to - from).seconds().max(1e-6);
            let step = (draft[next].onset - draft[near].onset).seconds();
            let onset = draft[near].onset + Micros::from_secs_f64(share * step);
            extras.push((
                Note { onset, release: onset + (note.release - note.onset), ..*note },
                near,
            ));
        }
    }
    extras
}
