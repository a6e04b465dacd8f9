//! Figures that everyone practises, and that editions leave unfingered as too obvious.

use pianolog::internals::model::{Finger, Key, Micros, Note};

use crate::work::Work;

/// The works in `drills.txt`.
pub fn drills() -> Vec<Work> {
    let lines = include_str!("drills.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| drill(line).unwrap_or_else(|| panic!("a bad drill: {line}"))).collect()
}

fn drill(line: &str) -> Option<Work> {
    let mut words = line.split_whitespace();
    let hand = crate::work::hand_named(words.next()?)?;
    let step: i64 = words.next()?.parse().ok()?;
    let mut notes = Vec::new();
    for (at, strike) in (0..).zip(words).filter(|&(_, strike)| strike != "-") {
        let [onset, release] = [at, at + 1].map(|at| Micros::from_millis(at * step));
        for press in strike.split('+') {
            let (key, digit) = press.split_once(':')?;
            let note = Note::new(key.parse::<Key>().ok()?, onset, release);
            let finger = Finger::of(hand, digit.parse().ok()?)?;
            notes.push(Note { hand: Some(hand), finger: Some(finger), ..note });
        }
    }
    Some(Work { notes })
}
