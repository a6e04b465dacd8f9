//! What the tallies of a song's bars say: tempo, mistakes and evenness.

use crate::model::{BarTally, Micros, MissedNote, Quarters};

impl BarTally {
    /// Slips and missed notes. A wrong key is one mistake, though it is both of those.
    pub fn mistakes(&self) -> u32 {
        self.slips.saturating_add(self.missed).saturating_sub(self.wrong_keys)
    }

    /// The plays with both hands, or with the only hand that the bar has notes for.
    pub fn plays_together(&self) -> u32 {
        self.plays.saturating_sub(self.right_hand_plays).saturating_sub(self.left_hand_plays)
    }

    /// The notes that were played or should have been.
    pub(crate) fn chances(&self) -> u32 {
        self.notes.saturating_add(self.missed).saturating_sub(self.wrong_keys)
    }

    /// Mistakes as a share of the notes, from 0 to 1. There is none without a play.
    pub fn wrong_share(&self) -> Option<f64> {
        (self.plays > 0).then(|| f64::from(self.mistakes()) / f64::from(self.chances().max(1)))
    }

    /// The tempo in quarter notes a minute, with stops left out.
    pub fn tempo(&self) -> Option<f64> {
        let measured = self.timed.0 > 0 && self.elapsed.0 > 0;
        measured.then(|| self.timed.as_f64() * 60.0 / self.elapsed.seconds())
    }

    /// The standard deviation of the steps from chord to chord around the local pace.
    pub fn unevenness_ms(&self) -> Option<f64> {
        (self.steps > 0).then(|| (self.squared_errors as f64 / f64::from(self.steps)).sqrt())
    }

    pub(crate) fn add_time(&mut self, timed: Quarters, elapsed: Micros) {
        self.timed = Quarters(self.timed.0.saturating_add(timed.0));
        self.elapsed = Micros(self.elapsed.0.saturating_add(elapsed.0));
    }

    /// Notes which score note was missed. The count of `missed` is kept apart.
    pub(crate) fn add_missed_note(&mut self, note: MissedNote) {
        let place = |note: &MissedNote| (note.offset, note.key);
        match self.missed_notes.binary_search_by_key(&place(&note), place) {
            Ok(at) => self.missed_notes[at].times += note.times,
            Err(at) => self.missed_notes.insert(at, note),
        }
    }
}

impl std::ops::AddAssign<&Self> for BarTally {
    fn add_assign(&mut self, other: &Self) {
        for (sum, more) in [
            (&mut self.plays, other.plays),
            (&mut self.right_hand_plays, other.right_hand_plays),
            (&mut self.left_hand_plays, other.left_hand_plays),
            (&mut self.notes, other.notes),
            (&mut self.slips, other.slips),
            (&mut self.missed, other.missed),
            (&mut self.wrong_keys, other.wrong_keys),
            (&mut self.stops, other.stops),
            (&mut self.faulty_plays, other.faulty_plays),
            (&mut self.stopped_plays, other.stopped_plays),
            (&mut self.fluent_plays, other.fluent_plays),
            (&mut self.steps, other.steps),
        ] {
            *sum = sum.saturating_add(more);
        }
        self.squared_errors = self.squared_errors.saturating_add(other.squared_errors);
        self.most_mistakes = self.most_mistakes.max(other.most_mistakes);
        self.best_tempo_tenths = self.best_tempo_tenths.max(other.best_tempo_tenths);
        self.add_time(other.timed, other.elapsed);
        other.missed_notes.iter().for_each(|&note| self.add_missed_note(note));
    }
}

impl<'a> std::iter::Sum<&'a Self> for BarTally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}
