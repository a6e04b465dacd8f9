//! Distance per finger.

use std::cmp::Reverse;

use crate::model::{Distance, Finger, Hand, Micros, Tally, Totals};

/// Distance per finger.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Travel {
    /// From the left little finger to the right one.
    pub fingers: [FingerTravel; 10],
    /// The totals of the same playing.
    pub totals: Totals,
}

impl Travel {
    pub(crate) fn of(tally: &Tally) -> Self {
        let fingers = Finger::ALL.map(|finger| FingerTravel {
            finger,
            presses: tally.finger_presses.get(finger.index()),
            estimated: tally.finger_estimated.get(finger.index()),
            distance: Distance(tally.finger_travel.get(finger.index())),
            striking: Distance(tally.finger_striking.get(finger.index())),
        });
        Self { fingers, totals: tally.totals }
    }

    /// The travel of one hand's five fingers.
    pub fn of_hand(&self, hand: Hand) -> Distance {
        let fingers = self.fingers.iter().filter(|travel| travel.finger.hand() == hand);
        fingers.map(|travel| travel.distance).sum()
    }
}

/// The work of one finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct FingerTravel {
    /// Which finger.
    pub finger: Finger,
    /// The keys that it pressed.
    pub presses: i64,
    /// Those of its presses that were estimated, not written.
    pub estimated: i64,
    /// How far it moved, striking or idle.
    pub distance: Distance,
    /// The part of that distance in moves that ended with this finger striking a key.
    pub striking: Distance,
}

impl FingerTravel {
    /// The rest of its distance, in moves on which it was idle and the hand carried it.
    pub fn carried(&self) -> Distance {
        Distance(self.distance.0 - self.striking.0)
    }
}

/// The presses and travel of playing a song through once.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PlayThrough {
    /// The presses and travel of each finger, and their totals.
    pub travel: Travel,
    /// The bars in the order of the page. A repeated bar is listed once, with all its passes.
    pub bars: Vec<BarTravel>,
    /// How long it takes at the written tempo.
    pub length: Micros,
    /// A warning, if the piano lacks some of the song's keys.
    pub range_warning: Option<String>,
}

impl PlayThrough {
    /// Up to `most` bars, those with the most travel first. Bars with none are left out.
    pub fn farthest_bars(&self, most: usize) -> Vec<&BarTravel> {
        let mut bars: Vec<_> = self.bars.iter().filter(|bar| bar.distance().0 > 0).collect();
        bars.sort_by_key(|bar| Reverse(bar.distance()));
        bars.truncate(most);
        bars
    }
}

/// The presses and travel of one bar. A move counts for the bar in which it ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BarTravel {
    /// The bar's number as printed.
    pub label: String,
    /// How many times it is played, which is more than once inside a repeat.
    pub passes: i64,
    /// The keys pressed in it.
    pub presses: i64,
    /// The travel of the left hand's fingers.
    pub left: Distance,
    /// The travel of the right hand's fingers.
    pub right: Distance,
}

impl BarTravel {
    /// The travel of all ten fingers.
    pub fn distance(&self) -> Distance {
        self.left + self.right
    }
}
