//! Distance along the keyboard, kept as an integer so that a lifetime of it sums exactly.

use std::fmt;

/// A length in 1/24 inch, of which every finger position is a whole number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Distance(pub(crate) i64);

impl Distance {
    pub(crate) const PER_INCH: i64 = 24;

    /// The exact length, in 1/24 inch.
    pub const fn twenty_fourths(self) -> i64 {
        self.0
    }

    /// The length in inches; neighbouring white keys are one apart.
    pub fn inches(self) -> f64 {
        self.0 as f64 / Self::PER_INCH as f64
    }

    /// The length in metres.
    pub fn metres(self) -> f64 {
        self.inches() * 0.0254
    }
}

super::time::additive!(Distance);

/// Inches to three decimals, trailing zeros dropped.
impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{:.3}", self.inches());
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}
