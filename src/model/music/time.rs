//! The two clocks of music, which must not be mixed: elapsed time and written time.

use std::fmt;

/// Gives an integer newtype `+`, `-`, `+=` and `sum`.
macro_rules! additive {
    ($name:ident) => {
        impl std::ops::Add for $name {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0 + other.0)
            }
        }
        impl std::ops::Sub for $name {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self(self.0 - other.0)
            }
        }
        impl std::ops::AddAssign for $name {
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }
        impl std::iter::Sum for $name {
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                Self(values.map(|value| value.0).sum())
            }
        }
    };
}
pub(super) use additive;

/// Elapsed time in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Micros(pub i64);

impl Micros {
    /// No time.
    pub const ZERO: Self = Self(0);

    /// So many milliseconds.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis * 1000)
    }

    /// So many seconds.
    pub const fn from_secs(seconds: i64) -> Self {
        Self(seconds * 1_000_000)
    }

    /// The nearest to so many seconds.
    pub fn from_secs_f64(seconds: f64) -> Self {
        Self((seconds * 1e6).round() as i64)
    }

    /// The time in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

additive!(Micros);

/// Seconds to the millisecond.
impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let millis = (self.0 + 500).div_euclid(1000);
        let sign = if millis < 0 { "-" } else { "" };
        write!(f, "{sign}{}.{:03}", millis.abs() / 1000, millis.abs() % 1000)
    }
}

/// Written time, in parts of a quarter note small enough to keep tuplets of 3, 5, 7 and 9 whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Quarters(pub i64);

impl Quarters {
    /// No time.
    pub const ZERO: Self = Self(0);
    /// One quarter note.
    pub const ONE: Self = Self(10_080);
    /// The parts of a quarter note, for a `TempoMap` whose ticks they are.
    pub(crate) const PARTS: std::num::NonZeroU32 =
        std::num::NonZeroU32::new(Self::ONE.0 as u32).unwrap();

    /// `numerator / denominator` quarter notes.
    pub const fn ratio(numerator: i64, denominator: i64) -> Self {
        Self(Self::ONE.0 * numerator / denominator)
    }

    /// The nearest to a number of quarter notes.
    pub fn from_f64(quarters: f64) -> Self {
        Self((quarters * Self::ONE.0 as f64).round() as i64)
    }

    /// The longest step of which both are multiples.
    pub(crate) const fn common_step(self, other: Self) -> Self {
        if other.0 == 0 { Self(self.0.abs()) } else { other.common_step(Self(self.0 % other.0)) }
    }

    /// The length in quarter notes.
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }
}

additive!(Quarters);
