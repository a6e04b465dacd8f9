//! Setting and removing goals. How far they have come is a report.

use chrono::NaiveDate;

use crate::error::{Error, Result};
use crate::model::{BarRange, Goal, GoalId, PlayerId, ScoreId, Song, SongId, When};
use crate::tracker::write::Change;
use crate::tracker::{Tracker, clock};

const FASTEST_TEMPO: u16 = 1000;
const MOST_DAYS: u16 = 365;

/// What a goal asks for. Start from [`GoalOptions::default`], which is to play the song on one day.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GoalOptions {
    /// In place of the default player.
    pub player: Option<PlayerId>,
    /// A passage, in place of the whole song.
    pub bars: Option<BarRange>,
    /// A tempo to reach with both hands, in quarter notes a minute.
    pub tempo: Option<u16>,
    /// On how many days it is to be done, in place of one.
    pub days: Option<u16>,
    /// The first day whose playing counts, in place of today.
    pub since: Option<NaiveDate>,
    /// When it should be met.
    pub due: Option<NaiveDate>,
}

impl Tracker {
    /// Sets a goal. One with bars or a tempo needs a song that has a score.
    pub fn add_goal(&mut self, song: SongId, options: &GoalOptions) -> Result<Goal> {
        let GoalOptions { player, ref bars, tempo, days, since, due: due_on } = *options;
        check_range("the tempo", tempo, FASTEST_TEMPO)?;
        check_range("the number of days", days, MOST_DAYS)?;
        self.change("the addition of a goal", |db| {
            let (settings, song) = (db.settings()?, db.song(song)?);
            let player = db.player(player.unwrap_or(settings.player))?.id;
            if bars.is_some() || tempo.is_some() {
                let labels = db.bar_labels(score_of(&song)?)?;
                let labels = labels.iter().map(|(&written, label)| (written, label.as_str()));
                bars.as_ref().map(|bars| bars.among(labels)).transpose().map_err(Error::invalid)?;
            }
            let set_on = since.unwrap_or(clock::today(settings.day_ends_at)?);
            for day in std::iter::once(set_on).chain(due_on) {
                clock::moment(When::Date(day))?;
            }
            if let Some(due) = due_on.filter(|&due| due < set_on) {
                return Err(Error::invalid(format!(
                    "the goal would be due on {due}, before its playing starts to count on {set_on}; \
                     hint: give a later --due, or an earlier --since"
                )));
            }
            let (bars, days) = (bars.clone(), days.unwrap_or(1));
            let goal = Goal { id: GoalId(0), player, song: song.id, bars, tempo, days, set_on, due_on };
            let id = GoalId(db.apply(Change::Goal(goal.clone()))?);
            Ok(Goal { id, ..goal })
        })
    }

    /// Removes a goal, whether it was met or not.
    pub fn remove_goal(&mut self, id: GoalId) -> Result<()> {
        self.change(format!("the removal of goal {id}"), |db| {
            db.apply(Change::Remove(db.goal(id)?.id.into())).map(drop)
        })
    }
}

/// Refuses a number that is not from 1 to `most`.
pub(in crate::tracker) fn check_range(what: &str, number: Option<u16>, most: u16) -> Result<()> {
    match number.filter(|number| !(1..=most).contains(number)) {
        Some(number) => {
            Err(Error::invalid(format!("{what} must be from 1 to {most}, not {number}")))
        }
        None => Ok(()),
    }
}

/// The song's score, for work that needs one.
pub(in crate::tracker) fn score_of(song: &Song) -> Result<ScoreId> {
    song.score.ok_or_else(|| {
        Error::invalid(format!(
            "the song {:?} has no score, so its bars are unknown; hint: give it one with \
             `pianolog song edit {} --score FILE`",
            song.title, song.id
        ))
    })
}
