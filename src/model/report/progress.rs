//! What the tallies of a song's bars say: tempo, mistakes and evenness.

use crate::model::{BarTally, Hands, Micros, Quarters};

/// A fluent play has no stop, and at most one mistake or one in this many notes.
const NOTES_PER_MISTAKE: u32 = 10;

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

    pub(crate) fn is_drill(&self) -> bool {
        self.turn.is_some_and(|turn| turn.is_drill)
    }

    pub(crate) fn is_repeat(&self) -> bool {
        self.turn.is_some_and(|turn| turn.is_repeat)
    }

    /// Takes whatever was played as right.
    pub(crate) fn forgive(&mut self) {
        (self.slips, self.missed, self.wrong_keys, self.stops) = (0, 0, 0, 0);
        self.wrong_notes.clear();
        self.rate_as_one_attempt();
    }

    /// Fills in the counts of plays that follow from the rest of a single attempt's tally.
    pub(crate) fn rate_as_one_attempt(&mut self) {
        let mistakes = self.mistakes();
        self.right_hand_plays = self.plays * u32::from(self.hands == Hands::Right);
        self.left_hand_plays = self.plays * u32::from(self.hands == Hands::Left);
        self.faulty_plays = u32::from(mistakes > 0);
        self.stopped_plays = u32::from(self.stops > 0);
        self.most_mistakes = mistakes;
        let allowed = (self.chances() / NOTES_PER_MISTAKE).max(1);
        self.fluent_plays = if self.stops == 0 && mistakes <= allowed { self.plays } else { 0 };
        let tempo = self.tempo().filter(|_| self.fluent_plays > 0);
        self.best_tempo_tenths = tempo.map_or(0, |tempo| (10.0 * tempo).round() as u32);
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
    }
}

impl<'a> std::iter::Sum<&'a Self> for BarTally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}
