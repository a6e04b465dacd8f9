//! How far each finger moves: the one rule behind `calc travel` and every stored figure.

use crate::model::{Distance, Fingering, Hand, Key};

/// Idle fingers outside the striking ones stand this far apart.
const IDLE_GAP: i64 = Distance::PER_INCH / 2;

/// Each finger's travel over one song or performance, by `Finger::index`.
pub fn travel(presses: &[(Key, Fingering)]) -> [Distance; 10] {
    let mut total = [Distance::default(); 10];
    for_each_move(presses, |moved| total[moved.finger] += moved.distance);
    total
}

/// One finger going from where it stood to where the next strike of its hand puts it.
pub struct Move {
    /// The first press of that strike.
    pub press: usize,
    /// `Finger::index`.
    pub finger: usize,
    pub distance: Distance,
    /// Whether the finger strikes at the end of it. Otherwise the hand carries it.
    pub is_striking: bool,
}

/// Visits every move of every finger.
pub fn for_each_move(presses: &[(Key, Fingering)], mut visit: impl FnMut(Move)) {
    let mut order = Vec::with_capacity(presses.len());
    for hand in Hand::BOTH {
        order.clear();
        order.extend((0..presses.len()).filter(|&press| presses[press].1.finger.hand() == hand));
        order.sort_by_key(|&press| presses[press].1.strike);
        let mut before: Option<[i64; 5]> = None;
        for strike in order.chunk_by(|&a, &b| presses[a].1.strike == presses[b].1.strike) {
            let now = positions(strike.iter().map(|&press| presses[press]));
            let striking =
                strike.iter().fold(0_u16, |all, &press| all | 1 << presses[press].1.finger.index());
            for (finger, (from, to)) in (hand.index() * 5..).zip(before.iter().flatten().zip(now)) {
                let (distance, is_striking) =
                    (Distance((to - from).abs()), striking >> finger & 1 == 1);
                visit(Move { press: strike[0], finger, distance, is_striking });
            }
            before = Some(now);
        }
    }
}

/// Where the five fingers of a hand stand, from left to right, after one strike.
fn positions(strike: impl Iterator<Item = (Key, Fingering)>) -> [i64; 5] {
    let mut struck: [Option<(i64, i64)>; 5] = [None; 5];
    for (key, fingering) in strike {
        let at = key.position().0;
        let (low, high) = struck[fingering.finger.index() % 5].get_or_insert((at, at));
        (*low, *high) = (at.min(*low), at.max(*high));
    }
    let mut positions = [0; 5];
    let mut previous: Option<usize> = None;
    for (finger, keys) in struck.iter().enumerate() {
        let Some((low, high)) = keys else {
            positions[finger] = previous.map_or(0, |_| positions[finger - 1] + IDLE_GAP);
            continue;
        };
        // A thumb on two keys stands between them.
        let at = (low + high) / 2;
        positions[finger] = at;
        for idle in previous.map_or(0, |previous| previous + 1)..finger {
            let steps = (finger - idle) as i64;
            positions[idle] = match previous {
                Some(left) => at - (at - positions[left]) * steps / (finger - left) as i64,
                None => at - IDLE_GAP * steps,
            };
        }
        previous = Some(finger);
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Finger, FingerSource};

    fn inches(strikes: &[&[(u8, &str)]]) -> [String; 10] {
        let presses: Vec<_> = (0..)
            .zip(strikes)
            .flat_map(|(strike, keys)| {
                keys.iter().map(move |&(finger, key)| {
                    let finger = Finger::new(finger).unwrap();
                    (
                        key.parse().unwrap(),
                        Fingering { finger, source: FingerSource::Written, strike },
                    )
                })
            })
            .collect();
        travel(&presses).map(|distance| distance.to_string())
    }

    #[test]
    fn idle_fingers_spread_between_and_line_up_beyond_the_striking_ones() {
        let found = inches(&[&[(1, "C4")], &[(1, "D4"), (4, "F#4")]]);
        assert_eq!(found, ["1", "1.333", "1.667", "2", "2", "0", "0", "0", "0", "0"]);
    }

    #[test]
    fn a_hand_starts_free_and_waits_while_the_other_plays() {
        let found = inches(&[&[(8, "C5")], &[(3, "C2")], &[(8, "C6")]]);
        assert_eq!(found, ["0", "0", "0", "0", "0", "7", "7", "7", "7", "7"]);
    }

    #[test]
    fn a_thumb_on_two_keys_stands_at_their_midpoint() {
        assert_eq!(inches(&[&[(6, "C4")], &[(6, "C4"), (6, "D4")]])[5], "0.5");
    }
}
