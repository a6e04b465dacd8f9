//! Hands, fingers and how a note came by its finger.

/// One of the two hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hand {
    /// Fingers 1 to 5.
    Left,
    /// Fingers 6 to 10.
    Right,
}

impl Hand {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(crate) const fn index(self) -> usize {
        self as usize
    }

    /// `left` or `right`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

/// One of the ten fingers, numbered from the left little finger (1) to the right one (10).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finger(u8);

impl Finger {
    /// From left to right.
    pub(crate) const ALL: [Self; 10] =
        [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7), Self(8), Self(9), Self(10)];

    /// The finger with this number, 1 to 10.
    pub const fn new(number: u8) -> Option<Self> {
        if matches!(number, 1..=10) { Some(Self(number)) } else { None }
    }

    /// The finger as a pianist counts it: 1 is the thumb and 5 the little finger of either hand.
    pub const fn of(hand: Hand, digit: u8) -> Option<Self> {
        match (hand, digit) {
            (Hand::Left, 1..=5) => Some(Self(6 - digit)),
            (Hand::Right, 1..=5) => Some(Self(5 + digit)),
            _ => None,
        }
    }

    /// 1 to 10, from left to right.
    pub const fn number(self) -> u8 {
        self.0
    }

    pub(crate) const fn index(self) -> usize {
        self.0 as usize - 1
    }

    /// The hand it belongs to.
    pub const fn hand(self) -> Hand {
        if self.0 <= 5 { Hand::Left } else { Hand::Right }
    }

    /// 1 for the thumb to 5 for the little finger.
    pub const fn digit(self) -> u8 {
        if self.0 <= 5 { 6 - self.0 } else { self.0 - 5 }
    }
}

/// Where a note's finger came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FingerSource {
    /// Given by fingered text or printed in a score.
    Written,
    /// Chosen by pianolog.
    Estimated,
}

impl FingerSource {
    pub(crate) const fn of(written: bool) -> Self {
        if written { Self::Written } else { Self::Estimated }
    }

    /// `written` or `estimated`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Estimated => "estimated",
        }
    }
}

/// How one note was played. Travel is a function of these and the keys alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingering {
    /// Which finger.
    pub finger: Finger,
    /// Whether that was written or estimated.
    pub source: FingerSource,
    /// Notes of one hand with the same number were struck together. Numbers rise with time.
    pub strike: u32,
}

/// A player's stretch from thumb tip to little finger tip, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct HandSpan(u16);

impl HandSpan {
    /// 180 mm.
    pub const SMALL: Self = Self(180);
    /// 210 mm, which a new player has.
    pub const MEDIUM: Self = Self(210);
    /// 240 mm.
    pub const LARGE: Self = Self(240);

    /// From a small child's 120 mm to 320 mm.
    pub const fn new(millimetres: u16) -> Option<Self> {
        if matches!(millimetres, 120..=320) { Some(Self(millimetres)) } else { None }
    }

    /// The stretch in millimetres.
    pub const fn millimetres(self) -> u16 {
        self.0
    }
}
