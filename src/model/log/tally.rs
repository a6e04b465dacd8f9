//! What playing adds up to. One shape serves a performance, a day and a lifetime.

use std::ops::AddAssign;

use crate::model::{Distance, Micros, Velocity};

/// The sums that every stretch of practice has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Recorded playing, less whatever lies more than 10 s after the latest press.
    pub playing: Micros,
    /// Minutes that were typed in.
    pub logged: Micros,
    /// The part of `logged` that recorded playing also covers.
    pub overlap: Micros,
    /// Presses of keys that the piano has.
    pub presses: i64,
    /// Presses whose finger was estimated, not written.
    pub estimated: i64,
    /// Presses that were transcribed from a sound recording.
    pub heard: i64,
    /// The travel of all ten fingers.
    pub travel: Distance,
    /// The part of `travel` that was recorded with timing, to set against `playing`.
    #[serde(skip)]
    pub(crate) timed_travel: Distance,
}

impl Totals {
    /// The time that counts towards goals: playing and typed-in minutes, an overlap once.
    pub fn practice(&self) -> Micros {
        self.playing + self.logged - self.overlap
    }

    /// Travel per minute of playing. Logged songs and solfège have no playing time and are left out.
    pub fn travel_per_minute(&self) -> Option<Distance> {
        let minutes = self.playing.seconds() / 60.0;
        (minutes > 0.0).then(|| Distance((self.timed_travel.0 as f64 / minutes).round() as i64))
    }

    /// Every sum with the name of its column. Reads, writes and additions all follow this list.
    pub(crate) fn sums_mut(&mut self) -> [(&'static str, &mut i64); 8] {
        let Self { playing, logged, overlap, presses, estimated, heard, travel, timed_travel } =
            self;
        [
            ("playing_us", &mut playing.0),
            ("logged_us", &mut logged.0),
            ("overlap_us", &mut overlap.0),
            ("presses", presses),
            ("estimated", estimated),
            ("heard", heard),
            ("travel", &mut travel.0),
            ("timed_travel", &mut timed_travel.0),
        ]
    }

    pub(crate) fn sums(mut self) -> impl Iterator<Item = (&'static str, i64)> {
        self.sums_mut().map(|(column, sum)| (column, *sum)).into_iter()
    }

    fn add_times(&mut self, other: Self, times: i64) {
        for ((_, mine), (_, theirs)) in self.sums_mut().into_iter().zip(other.sums()) {
            *mine += theirs * times;
        }
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        self.add_times(other, 1);
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.for_each(|part| sum += part);
        sum
    }
}

/// A count for each key, finger or pedal, by its index. Trailing zeros are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts(Vec<i64>);

impl Counts {
    pub fn new(mut counts: Vec<i64>) -> Self {
        counts.truncate(counts.iter().rposition(|&count| count != 0).map_or(0, |last| last + 1));
        Self(counts)
    }

    pub fn get(&self, index: usize) -> i64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub fn as_slice(&self) -> &[i64] {
        &self.0
    }

    /// `amount` must not be negative.
    pub fn add(&mut self, index: usize, amount: i64) {
        if index < self.0.len() {
            self.0[index] += amount;
        } else if amount != 0 {
            self.0.resize(index, 0);
            self.0.push(amount);
        }
    }

    /// Adds `other` so many times; -1 takes it away.
    pub fn add_times(&mut self, other: &Self, times: i64) {
        let mut counts = std::mem::take(&mut self.0);
        counts.resize(counts.len().max(other.0.len()), 0);
        for (count, amount) in counts.iter_mut().zip(&other.0) {
            *count += amount * times;
        }
        *self = Self::new(counts);
    }
}

/// The bands in which presses are counted by velocity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loudness {
    Soft,
    Medium,
    Loud,
}

impl Loudness {
    /// Up to about mezzo-piano, and from about forte, on the usual scale of MIDI dynamics.
    pub const fn of(velocity: Velocity) -> Self {
        match velocity.value() {
            ..=49 => Self::Soft,
            50..=84 => Self::Medium,
            85.. => Self::Loud,
        }
    }
}

/// Declares `Tally` from one list of its series, each of which has a column of its own name.
macro_rules! tally {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The sums of some playing, with its counts per finger, pedal and key.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Tally {
            pub totals: Totals,
            $($(#[$doc])* pub $name: Counts,)*
        }

        impl Tally {
            pub fn series(&self) -> impl Iterator<Item = (&'static str, &Counts)> {
                [$((stringify!($name), &self.$name)),*].into_iter()
            }

            pub fn series_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut Counts)> {
                [$((stringify!($name), &mut self.$name)),*].into_iter()
            }
        }
    };
}

tally! {
    /// By `Finger::index`.
    finger_presses,
    finger_estimated,
    /// In the unit of `Distance`.
    finger_travel,
    /// The part of that travel which ended with the finger striking.
    finger_striking,
    /// By `Pedal::index`.
    pedal_presses,
    /// By `Key::index`, as are all below.
    key_presses,
    /// Presses with no velocity are in none of the three bands.
    soft_presses,
    medium_presses,
    loud_presses,
    velocity_sums,
    /// Bounces, and presses that follow the key's last one sooner than a finger can repeat.
    double_strikes,
}

impl Tally {
    /// Adds `other` so many times; -1 takes it away.
    pub fn add_times(&mut self, other: &Self, times: i64) {
        self.totals.add_times(other.totals, times);
        for ((_, mine), (_, theirs)) in self.series_mut().zip(other.series()) {
            mine.add_times(theirs, times);
        }
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.add_times(other, 1);
    }
}
