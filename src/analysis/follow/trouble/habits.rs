//! The mistakes that come back in a bar, by their note and hand.

use std::cmp::Reverse;

use super::Take;
use crate::model::{
    BarTally, Habit, HabitKind, Hand, Key, MissedNote, Mistake, Quarters, SpeltKey, WrongNote,
};

/// A mistake is not named until it has been made this often.
const FEWEST_TIMES: usize = 3;

/// What makes two mistakes the same one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// A key that does not belong, anywhere in the bar, as when an accidental is overlooked.
    Struck(u8),
    /// A note of the score, whatever came in its place.
    Missed(Quarters, u8),
}

fn subjects(note: &WrongNote) -> impl Iterator<Item = Subject> + use<> {
    let missed = note.mistake.written().map(|key| Subject::Missed(note.offset, key));
    note.mistake.played().map(Subject::Struck).into_iter().chain(missed)
}

/// A mistake, with how often it was made and in how many plays.
#[derive(Clone, Copy)]
pub struct Repeated {
    subject: Subject,
    pub times: u32,
    pub plays: u32,
}

impl Repeated {
    pub fn is_struck(&self) -> bool {
        matches!(self.subject, Subject::Struck(_))
    }

    fn matches(&self, note: &WrongNote) -> bool {
        subjects(note).any(|subject| subject == self.subject)
    }

    /// How many of these attempts have it.
    pub fn plays_among(&self, attempts: &[&BarTally]) -> u32 {
        let has_it = |it: &&&BarTally| it.wrong_notes.iter().any(|note| self.matches(note));
        attempts.iter().filter(has_it).count() as u32
    }

    /// Whether it is in one of the latest three plays, which come first, and in two fifths of all.
    pub fn persists_in(&self, attempts: &[&BarTally]) -> bool {
        let plays: u32 = attempts.iter().map(|attempt| attempt.plays).sum();
        self.plays_among(&attempts[..attempts.len().min(3)]) > 0
            && 5 * self.plays_among(attempts) >= 2 * plays
    }
}

fn wrong_notes<'a>(
    attempts: impl Iterator<Item = &'a BarTally>,
) -> impl Iterator<Item = &'a WrongNote> {
    attempts.flat_map(|attempt| &attempt.wrong_notes)
}

/// Every mistake that was made more than once.
pub fn repeated(attempts: &[&BarTally]) -> Vec<Repeated> {
    let mut made = Vec::new();
    for (at, attempt) in attempts.iter().enumerate() {
        made.extend(attempt.wrong_notes.iter().flat_map(subjects).map(|subject| (subject, at)));
    }
    made.sort_unstable();
    // A tally of an earlier format is a sum of plays, each of which may have had the mistake.
    let plays =
        |same: &[(Subject, usize)]| (same.len() as u32).min(attempts[same[0].1].plays.max(1));
    let same_subject = made.chunk_by(|one, next| one.0 == next.0).filter(|same| same.len() > 1);
    same_subject
        .map(|same| Repeated {
            subject: same[0].0,
            times: same.len() as u32,
            plays: same.chunk_by(PartialEq::eq).map(plays).sum(),
        })
        .collect()
}

/// The notes of the score among these mistakes.
pub fn missed_notes(repeated: &[Repeated]) -> Vec<MissedNote> {
    let missed = |habit: &Repeated| match habit.subject {
        Subject::Missed(offset, key) => Some(MissedNote { offset, key }),
        Subject::Struck(_) => None,
    };
    let mut notes: Vec<_> = repeated.iter().filter_map(missed).collect();
    notes.sort_by_key(|note| (note.offset, note.key));
    notes.dedup();
    notes
}

/// Says what these mistakes are, and counts them over all of the bar's takes. Wrong keys come first,
/// since a misreading will not mend by itself, and then the most frequent.
pub fn describe(repeated: &[Repeated], takes: &[Take]) -> Vec<Habit> {
    let mut repeated = repeated.to_vec();
    repeated.sort_by_key(|habit| habit.subject);
    repeated.dedup_by_key(|habit| habit.subject);
    let mut left: Vec<_> = wrong_notes(takes.iter().map(|(_, take)| take)).collect();
    let mut habits = Vec::<Habit>::new();
    for habit in &repeated {
        let all = wrong_notes(takes.iter().map(|(_, take)| take)).filter(|it| habit.matches(it));
        let own: Vec<_> = left.extract_if(.., |note| habit.matches(note)).collect();
        // A note that is mostly missed for one wrong key has been named with that key.
        if own.len() >= FEWEST_TIMES && 2 * own.len() > all.count() {
            habits.extend(habit_of(habit.subject, &own));
        }
    }
    habits.sort_by_key(|habit| (!habit.kind.is_struck(), Reverse(habit.times)));
    habits
}

fn habit_of(subject: Subject, notes: &[&WrongNote]) -> Option<Habit> {
    let spelt = |number| Key::new(number).map(SpeltKey::with_sharp);
    let (kind, key) = match subject {
        Subject::Struck(played) => {
            let written = majority(notes.iter().map(|note| note.mistake.written())).flatten();
            (written.and_then(spelt).map_or(HabitKind::Added, HabitKind::InPlaceOf), played)
        }
        Subject::Missed(_, written) => {
            let kind = |note: &&WrongNote| match note.mistake {
                Mistake::Unsounded(_) => HabitKind::Unsounded,
                Mistake::LeftOut(_) => HabitKind::LeftOut,
                _ => HabitKind::Missed,
            };
            (majority(notes.iter().map(kind)).unwrap_or(HabitKind::Missed), written)
        }
    };
    Some(Habit {
        kind,
        key: spelt(key)?,
        hand: majority(notes.iter().map(|note| note.hand)).flatten(),
        times: notes.len() as u32,
        offset: notes.last()?.offset,
    })
}

/// The value that at least half of these have.
fn majority<T: PartialEq>(values: impl ExactSizeIterator<Item = T> + Clone) -> Option<T> {
    let mut counts = Vec::<(T, usize)>::new();
    for value in values.clone() {
        match counts.iter_mut().find(|(known, _)| *known == value) {
            Some((_, count)) => *count += 1,
            None => counts.push((value, 1)),
        }
    }
    let (value, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    (2 * count >= values.len()).then_some(value)
}

/// The hand that makes three quarters of the mistakes, if one does.
pub fn weaker_hand(attempts: &[&BarTally]) -> Option<Hand> {
    let hands = Vec::from_iter(wrong_notes(attempts.iter().copied()).map(|note| note.hand));
    let made_by = |hand: Hand| hands.iter().filter(|&&own| own == Some(hand)).count();
    Hand::BOTH.into_iter().find(|&hand| 4 * made_by(hand) >= 3 * hands.len().max(1))
}

pub fn are_mostly_unsounded(attempts: &[&BarTally]) -> bool {
    let notes = wrong_notes(attempts.iter().copied());
    let (soft, other): (Vec<&WrongNote>, Vec<_>) =
        notes.partition(|note| matches!(note.mistake, Mistake::Unsounded(_)));
    soft.len() > other.len()
}
