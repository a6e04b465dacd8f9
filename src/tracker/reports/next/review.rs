//! When a kept song comes back: at an interval that grows while it goes well and shrinks when it does not.

use chrono::NaiveDate;

use super::study::Studies;
use crate::error::Result;
use crate::model::{Hands, Occasion, Scope, Song, SongPractice};
use crate::tracker::reports::first_of;
use crate::tracker::reports::history::{History, attempts};

/// The interval, in days, of a song that nothing is known of, and its limits.
pub const FIRST_INTERVAL: i64 = SongPractice::NEGLECTED_AFTER_DAYS as i64;
const SHORTEST: i64 = 2;
const LONGEST: i64 = 120;
/// The interval follows from this many of the latest days of playing, within so many days.
const DAYS_READ: usize = 6;
const DAYS_BACK: u64 = 730;
/// A song goes well below these shares of wrong notes and of bars with a stop, and badly from twice them.
const WELL_WRONG: f64 = 0.05;
const WELL_STOPS: f64 = 0.05;

/// The song's interval, if that many days have passed since it was last played.
pub fn interval_if_due(studies: &Studies, song: &Song, last: NaiveDate) -> Result<Option<u16>> {
    let left_for = (studies.today - last).num_days();
    let mut interval = FIRST_INTERVAL;
    if song.has_score() && left_for >= SHORTEST {
        let scope = Scope::on_days(studies.own, first_of(DAYS_BACK, last), last);
        interval = after(&History::read(studies.db, song, &scope, DAYS_READ)?);
    }
    Ok((left_for >= interval).then_some(interval as u16))
}

/// Going well adds the days that the song had been left, so playing it daily proves little. A day on
/// which less than half of it was played changes nothing.
fn after(history: &History) -> i64 {
    let (mut interval, mut previous) = (FIRST_INTERVAL, None::<NaiveDate>);
    for takes in history.days() {
        let left_for =
            previous.replace(takes[0].day).map_or(0, |day| (takes[0].day - day).num_days());
        let played = Occasion::of(attempts(takes), Hands::Both);
        if 2 * played.0.len() < history.bars.len() {
            continue;
        }
        let form = played.form();
        let stops = form.stops / played.0.len() as f64;
        interval = match f64::max(form.wrong_share / WELL_WRONG, stops / WELL_STOPS) {
            ..1.0 => LONGEST.min(interval + left_for.min(interval)),
            2.0.. => SHORTEST.max(interval / 2),
            _ => interval,
        };
    }
    interval
}
