//! What a hand of a given size can span. Distances are in half keys: an octave is 14.

use crate::model::{Distance, HandSpan, Key};

/// Where a key lies, in half keys from key 0. Black keys are odd.
pub fn half_keys(key: Key) -> i16 {
    (key.position().0 / (Distance::PER_INCH / 2)) as i16
}

/// A hand's size, as the searches use it.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    widest: i16,
    /// The factor that turns this hand's stretches into a medium hand's, in 256ths.
    strain: i32,
}

impl Reach {
    /// An octave of a standard keyboard.
    const OCTAVE_MILLIMETRES: i32 = 165;
    /// Up to a third, an interval is fingered alike by hands of every size.
    const EASY: i32 = 4;

    pub fn new(span: HandSpan) -> Self {
        let widest = |span: HandSpan| {
            (i32::from(span.millimetres()) * 14 + Self::OCTAVE_MILLIMETRES / 2)
                / Self::OCTAVE_MILLIMETRES
        };
        let strain = 256 * (widest(HandSpan::MEDIUM) - Self::EASY) / (widest(span) - Self::EASY);
        Self { widest: widest(span) as i16, strain }
    }

    /// The widest chord: a tenth for a medium hand.
    pub fn widest(self) -> i16 {
        self.widest
    }

    /// The distance that would stretch a medium hand as much as `distance` stretches this one. The
    /// tables are fitted for a medium hand, so distances are scaled before they are looked up.
    #[inline(always)]
    pub fn scaled(self, distance: i16) -> i16 {
        if self.strain == 256 {
            return distance;
        }
        let distance = i32::from(distance);
        let easy = distance.clamp(-Self::EASY, Self::EASY);
        let stretch = ((distance - easy).abs() * self.strain + 128) >> 8;
        (easy + stretch * distance.signum()) as i16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_medium_and_large_hands_span_a_minor_ninth_a_tenth_and_an_eleventh() {
        let spans = [HandSpan::SMALL, HandSpan::MEDIUM, HandSpan::LARGE];
        assert_eq!(spans.map(|span| Reach::new(span).widest()), [15, 18, 20]);
    }

    #[test]
    fn a_full_stretch_feels_the_same_to_every_hand_and_so_does_a_step() {
        for span in (120..=320).filter_map(HandSpan::new) {
            let reach = Reach::new(span);
            assert_eq!([reach.scaled(reach.widest()), reach.scaled(-reach.widest())], [18, -18]);
            assert_eq!([reach.scaled(2), reach.scaled(0), reach.scaled(-4)], [2, 0, -4]);
        }
    }
}
