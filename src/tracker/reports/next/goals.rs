//! Ticks goals off against the playing. Nothing is stored, so corrections and merges are followed.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};

use super::study::Studies;
use super::{TEMPO_ALLOWANCE, readiness};
use crate::error::Result;
use crate::model::{BarTally, Goal, GoalProgress, Hands, Scope, Song};
use crate::store::{Detail, Reader};
use crate::tracker::reports::history::{History, Take, attempts};

/// The playing is read in spans that start at this many days and double, so that a goal that was
/// soon met stays cheap however old it is.
const FIRST_SPAN: u64 = 8;
/// On a day that counts towards a tempo, less than this share of the passage's notes is wrong.
pub const MOST_WRONG: f64 = 0.1;
/// One bar in this many may fall short, so that one bad bar does not void a long piece.
const BARS_PER_LAPSE: usize = 10;

/// How far one of the player's goals has come.
pub fn progress(studies: &mut Studies, goal: Goal) -> Result<GoalProgress> {
    let (db, end) = (studies.db, studies.today);
    let (song, player) = (db.song(goal.song)?, db.player(goal.player)?);
    let own = Scope { player: Some(goal.player), song: Some(goal.song), ..Scope::default() };
    let (mut done_on, mut best_tempo) = (Vec::new(), None::<f64>);
    let wanted_days = usize::from(goal.days);
    let (mut first, mut span) = (goal.set_on, FIRST_SPAN);
    while first <= end && done_on.len() < wanted_days {
        let last = end.min(first + Days::new(span - 1));
        for (day, tempo) in days_played(db, &goal, &song, &own.on_days(first, last))? {
            if done_on.len() == wanted_days {
                break;
            }
            best_tempo = [best_tempo, tempo].into_iter().flatten().reduce(f64::max);
            if goal.tempo.is_none_or(|wanted| tempo >= Some(TEMPO_ALLOWANCE * f64::from(wanted))) {
                done_on.push(day);
            }
        }
        (first, span) = (last + Days::new(1), 2 * span);
    }
    let is_overdue = done_on.len() < wanted_days && goal.due_on.is_some_and(|due| due < end);
    let is_past =
        done_on.len() == wanted_days && done_on.last() < Some(&end) && goal.due_on < Some(end);
    let (mut latest_tempo, mut readiness) = (None, None);
    if !is_past && let Some(study) = studies.of(&song)? {
        latest_tempo =
            study.history.passage(goal.bars.as_ref()).ok().and_then(|it| study.tempo(it));
        if goal.bars.is_none() && goal.due_on.is_some() {
            readiness = Some(readiness::of(db, &goal, &study, end)?);
        }
    }
    Ok(GoalProgress {
        latest_tempo,
        readiness,
        goal,
        song: song.title,
        player: player.name,
        done_on,
        best_tempo,
        is_overdue,
    })
}

/// The days on which the goal's passage was played, each with the tempo that was reached fluently.
fn days_played(
    db: &Reader,
    goal: &Goal,
    song: &Song,
    scope: &Scope,
) -> Result<BTreeMap<NaiveDate, Option<f64>>> {
    let mut days = BTreeMap::new();
    db.each_slice(scope, Detail::Sums, |slice| {
        days.insert(slice.day, None);
        Ok(())
    })?;
    // Any practice of the song will do for such a goal, even if it was only typed in.
    if days.is_empty() || goal.bars.is_none() && goal.tempo.is_none() {
        return Ok(days);
    }
    let Some(score) = song.score else { return Ok(BTreeMap::new()) };
    let history = History::read(db, song, scope, usize::MAX)?;
    // A new score may lack the goal's bars. The goal then stays open, for its owner to remove.
    let Ok(passage) = history.passage(goal.bars.as_ref()) else { return Ok(BTreeMap::new()) };
    let with_notes = db.bars_with_notes(score)?;
    let wanted = passage.filter(|&at| with_notes.binary_search(&history.bars[at].written).is_ok());
    let sums = |takes: &[Take], hands: Option<Hands>| {
        let mut sums = vec![BarTally::default(); history.bars.len()];
        for attempt in attempts(takes).filter(|it| hands.is_none_or(|hands| hands == it.hands)) {
            sums[attempt.bar as usize] += attempt;
        }
        Vec::from_iter(wanted.clone().map(|at| std::mem::take(&mut sums[at])))
    };
    let played = history.days().filter(|takes| nearly_all(&sums(takes, None), |bar| bar.plays > 0));
    Ok(played.map(|takes| (takes[0].day, fluent_tempo(&sums(takes, Some(Hands::Both))))).collect())
}

fn nearly_all(bars: &[BarTally], test: impl Fn(&BarTally) -> bool) -> bool {
    !bars.is_empty() && bars.iter().filter(|bar| !test(bar)).count() <= bars.len() / BARS_PER_LAPSE
}

/// The tempo of the passage with each bar at its fastest fluent play. Slow practice earlier in the
/// day does not lower it.
fn fluent_tempo(bars: &[BarTally]) -> Option<f64> {
    let wrong = bars.iter().sum::<BarTally>().wrong_share()?;
    let timed = || bars.iter().filter(|bar| bar.best_tempo_tenths > 0);
    let minutes: f64 = timed().map(|bar| 10.0 / f64::from(bar.best_tempo_tenths)).sum();
    let is_fluent = wrong < MOST_WRONG && nearly_all(bars, |bar| bar.fluent_plays > 0);
    (is_fluent && minutes > 0.0).then(|| timed().count() as f64 / minutes)
}
