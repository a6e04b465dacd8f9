//! Words for one player's row in the studio.

use super::joined;
use crate::model::{DayStatus, Micros, StudioPlayer};
use crate::render::words::{count, duration, plain};

const PIECES_SHOWN: usize = 4;

/// A player's minutes, against their goal if they have one.
pub fn minutes_of_goal(row: &StudioPlayer) -> String {
    match row.goal() {
        _ if row.count(DayStatus::SentNothing) == row.days.len() => "unknown".into(),
        Some(goal) => format!("{} of {}", minutes(row.practice()), minutes(goal)),
        None => minutes(row.practice()),
    }
}

/// Whole minutes, rounded down so that a goal that was just missed does not look met.
pub fn minutes(time: Micros) -> String {
    match time.0 / Micros::from_secs(60).0 {
        0 if time > Micros::ZERO => "<1".into(),
        minutes => count(minutes),
    }
}

/// The songs that a player gave most time to.
pub fn pieces(row: &StudioPlayer) -> String {
    let piece = |(title, time): &(String, Micros)| match *time {
        Micros::ZERO => Some(plain(title)),
        time => Some(format!("{} ({})", plain(title), duration(time))),
    };
    let more = row.songs.len().saturating_sub(PIECES_SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    joined(row.songs.iter().take(PIECES_SHOWN).map(piece).chain([more]), ", ")
}
