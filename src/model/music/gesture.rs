//! The gesture that marks what was just played: the piano's top five black keys, struck together.
//!
//! Keyboards end at different keys and a file does not say where, so any five neighbouring black keys
//! count from the top five of a 61-key keyboard upwards. Music has such clusters only among other
//! notes, so the gesture must follow a rest, and no other key may be down while it lasts.

use crate::model::{Key, Micros};

/// The black keys from C#6 to A#7.
const BLACK_KEYS: [u8; 10] = [85, 87, 90, 92, 94, 97, 99, 102, 104, 106];
const KEYS_STRUCK: usize = 5;
/// All five go down within this time, which leaves out a run or a glissando.
const TOGETHER: Micros = Micros::from_millis(150);
/// No key has been struck for this long before.
const REST: Micros = Micros::from_millis(500);

/// Watches the keys go down and come up, in a file or as they are played.
#[derive(Clone, Copy, Debug, Default)]
pub struct GestureWatch {
    /// A bit for each key that is down, and for each that has been since all were last up.
    held: u128,
    struck: u128,
    /// When the first of those went down, as long as they may be the gesture.
    began: Option<Micros>,
    last_press: Option<Micros>,
}

impl GestureWatch {
    pub fn press(&mut self, time: Micros, key: Key) {
        if self.held == 0 {
            let has_rested = self.last_press.is_none_or(|last| time - last >= REST);
            (self.struck, self.began) = (0, has_rested.then_some(time));
        }
        self.began.take_if(|began| time - *began > TOGETHER);
        self.held |= 1 << key.index();
        self.struck |= self.held;
        self.last_press = Some(time);
    }

    /// If this release completes the gesture, returns when that began.
    pub fn release(&mut self, key: Key) -> Option<Micros> {
        self.held &= !(1 << key.index());
        let bits = |keys: &[u8]| keys.iter().fold(0, |bits, key| bits | 1 << key);
        let is_cluster = || BLACK_KEYS.windows(KEYS_STRUCK).any(|keys| bits(keys) == self.struck);
        self.began.take_if(|_| self.held == 0).filter(|_| is_cluster())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A key with the milliseconds of its press and its release.
    type Held = (u8, i64, i64);

    fn gestures(notes: &[Held]) -> Vec<i64> {
        let moves = notes.iter().flat_map(|&(key, down, up)| [(down, true, key), (up, false, key)]);
        let (mut moves, mut watch) = (Vec::from_iter(moves), GestureWatch::default());
        moves.sort_unstable();
        let mut found = Vec::new();
        for (time, is_press, key) in moves {
            let key = Key::new(key).unwrap();
            match is_press {
                true => watch.press(Micros::from_millis(time), key),
                false => found.extend(watch.release(key).map(|began| began.0 / 1000)),
            }
        }
        found
    }

    fn struck(keys: &[u8], step: i64) -> Vec<Held> {
        (0..).zip(keys).map(|(at, &key)| (key, 1000 + at * step, 1400 + at)).collect()
    }

    const TOP: [u8; 5] = [97, 99, 102, 104, 106];

    #[test]
    fn the_top_five_black_keys_of_any_keyboard_are_the_gesture() {
        for keys in [TOP, [92, 94, 97, 99, 102], [85, 87, 90, 92, 94]] {
            assert_eq!(gestures(&[struck(&keys, 20), vec![(60, 0, 900)]].concat()), [1000]);
        }
    }

    #[test]
    fn other_chords_a_run_and_a_cluster_amid_playing_are_not() {
        let others: [&[u8]; 4] = [
            &TOP[1..],
            &[94, 97, 99, 102, 104, 106],
            &[82, 85, 87, 90, 92],
            &[97, 99, 102, 104, 105],
        ];
        assert!(others.iter().all(|keys| gestures(&struck(keys, 5)).is_empty()));
        assert!(gestures(&struck(&TOP, 60)).is_empty());
        for other in [(40, 0, 1100), (40, 600, 700), (40, 1300, 2000)] {
            assert!(gestures(&[struck(&TOP, 5), vec![other]].concat()).is_empty(), "{other:?}");
        }
    }
}
