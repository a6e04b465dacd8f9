//! Distance per finger.

use crate::model::{Distance, Finger, Hand, Micros, Totals};

/// Distance per finger.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Travel {
    /// From the left little finger to the right one.
    pub fingers: [FingerTravel; 10],
    /// The totals of the same playing.
    pub totals: Totals,
}

impl Travel {
    /// The travel of one hand's five fingers.
    pub fn of_hand(&self, hand: Hand) -> Distance {
        let fingers = self.fingers.iter().filter(|travel| travel.finger.hand() == hand);
        fingers.map(|travel| travel.distance).sum()
    }
}

/// The work of one finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// The presses and travel of playing a song through once.
pub struct PlayThrough {
    pub totals: Totals,
    /// The travel of the left hand and of the right.
    pub hands: [Distance; 2],
    /// The number of bars on the page. A repeated bar counts once.
    pub bars: usize,
    /// How long it takes at the written tempo.
    pub length: Micros,
    /// A warning, if the piano lacks some of the song's keys.
    pub range_warning: Option<String>,
}
