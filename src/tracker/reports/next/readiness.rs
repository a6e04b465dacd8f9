//! Whether a piece with a date is ready.

use chrono::NaiveDate;

use super::TEMPO_ALLOWANCE;
use super::study::Study;
use crate::error::Result;
use crate::model::{BarPractice, Goal, Obstacle, Readiness};
use crate::store::Reader;

const RUN_THROUGHS_SHOWN: usize = 3;
/// A run-through from longer ago than this many days proves nothing.
const FRESH_DAYS: i64 = 14;
/// A run-through that is fit to be heard has less than this share of wrong notes, and at most one stop
/// in so many bars, since a pause between sections can look like one.
const MOST_WRONG: f64 = 0.05;
const BARS_PER_STOP: u32 = 50;

pub fn of(db: &Reader, goal: &Goal, study: &Study, today: NaiveDate) -> Result<Readiness> {
    let Study { history, bars, .. } = study;
    let mut run_throughs =
        Vec::from_iter(history.takes.iter().flat_map(|take| history.run_throughs(take)));
    run_throughs.drain(..run_throughs.len().saturating_sub(RUN_THROUGHS_SHOWN));
    let latest = run_throughs.last();
    let mut obstacles = Vec::new();
    if latest.is_none() {
        let with_notes = db.bars_with_notes(history.score)?;
        let unplayed = BarPractice::ranges(bars, |at| {
            bars[at].total.plays == 0 && with_notes.binary_search(&bars[at].written).is_ok()
        });
        obstacles.extend((!unplayed.is_empty()).then_some(Obstacle::Unplayed(unplayed)));
    }
    if latest.is_none_or(|run| (today - run.day).num_days() > FRESH_DAYS) {
        obstacles.push(Obstacle::NoRunThrough);
    }
    if let Some(run) = latest.map(|run| &run.tally) {
        let wanted = goal.tempo.map_or(0.0, |tempo| TEMPO_ALLOWANCE * f64::from(tempo));
        obstacles.extend(run.tempo().filter(|&tempo| tempo < wanted).map(Obstacle::Tempo));
        obstacles
            .extend(run.wrong_share().filter(|&it| it >= MOST_WRONG).map(Obstacle::WrongNotes));
        obstacles
            .extend((run.stops > run.plays / BARS_PER_STOP).then_some(Obstacle::Stops(run.stops)));
    }
    let spots = BarPractice::ranges(bars, |at| bars[at].trouble.is_some());
    obstacles.extend((!spots.is_empty()).then_some(Obstacle::Trouble(spots)));
    Ok(Readiness { run_throughs, obstacles })
}
