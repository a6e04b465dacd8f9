//! Setting and removing goals, and dismissing trouble spots. How far goals have come is a report.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use crate::error::{Error, Result};
use crate::model::{BarRange, Goal, GoalId, PlayerId, ScoreId, Song, SongId, When};
use crate::store::Reader;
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
                    "the goal would be due on {due}, before its playing starts to count on {set_on}"
                ))
                .with_hint("give a later --due, or an earlier --since"));
            }
            let (bars, days) = (bars.clone(), days.unwrap_or(1));
            let (id, is_dismissal) = (GoalId(0), false);
            let goal =
                Goal { id, player, song: song.id, bars, tempo, days, set_on, due_on, is_dismissal };
            let id = GoalId(db.apply(Change::Goal(goal.clone()))?);
            Ok(Goal { id, ..goal })
        })
    }

    /// Removes a goal, whether it was met or not.
    pub fn remove_goal(&mut self, id: GoalId) -> Result<()> {
        self.change(format!("the removal of goal {id}"), |db| {
            if db.goal(id)?.is_dismissal {
                return Err(Error::not_found(format!("there is no goal {id}")));
            }
            db.apply(Change::Remove(id.into())).map(drop)
        })
    }

    /// Says that some bars are right as a player, or the default one, plays them, as where the score
    /// has a misprint. Their mistakes and stops then count for nothing, in past playing too.
    pub fn dismiss(
        &mut self,
        song: SongId,
        bars: &BarRange,
        player: Option<PlayerId>,
    ) -> Result<()> {
        self.change("the dismissal of a spot", |db| {
            let (settings, song) = (db.settings()?, db.song(song)?);
            let player = db.player(player.unwrap_or(settings.player))?.id;
            let (wanted, overlapping) = dismissals_within(db, &song, bars, player)?;
            let covers = |own: &Written| own.contains(wanted.start()) && own.contains(wanted.end());
            if overlapping.iter().any(|(own, _)| covers(own)) {
                return Ok(());
            }
            let dismissal = Goal {
                id: GoalId(0),
                player,
                song: song.id,
                bars: Some(bars.clone()),
                tempo: None,
                days: 1,
                set_on: clock::today(settings.day_ends_at)?,
                due_on: None,
                is_dismissal: true,
            };
            db.apply(Change::Goal(dismissal)).map(drop)
        })
    }

    /// Takes back each dismissal that has any of these bars, and gives all the bars of each.
    pub fn restore_dismissed(
        &mut self,
        song: SongId,
        bars: &BarRange,
        player: Option<PlayerId>,
    ) -> Result<Vec<BarRange>> {
        self.change("the restoring of a dismissed spot", |db| {
            let player = db.player(player.unwrap_or(db.settings()?.player))?.id;
            let (_, found) = dismissals_within(db, &db.song(song)?, bars, player)?;
            if found.is_empty() {
                return Err(Error::not_found(format!("nothing is dismissed at bar {bars}")));
            }
            for (_, dismissal) in &found {
                db.apply(Change::Remove(dismissal.id.into()))?;
            }
            Ok(found.into_iter().filter_map(|(_, dismissal)| dismissal.bars).collect())
        })
    }
}

/// Values of `Bar::written`.
type Written = RangeInclusive<u32>;

/// Where some bars lie, and the player's dismissals that have any of them.
fn dismissals_within(
    db: &Reader,
    song: &Song,
    bars: &BarRange,
    player: PlayerId,
) -> Result<(Written, Vec<(Written, Goal)>)> {
    let labels = db.bar_labels(score_of(song)?)?;
    let place =
        |bars: &BarRange| bars.among(labels.iter().map(|(&at, label)| (at, label.as_str())));
    let wanted = place(bars).map_err(Error::invalid)?;
    let overlapping = |dismissal: Goal| {
        let own = place(dismissal.bars.as_ref()?).ok()?;
        let overlaps = own.start() <= wanted.end() && wanted.start() <= own.end();
        (overlaps && dismissal.player == player).then_some((own, dismissal))
    };
    let found = db.dismissals(song.id)?.into_iter().filter_map(overlapping).collect();
    Ok((wanted, found))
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
        let Song { title, id, .. } = song;
        Error::invalid(format!("the song {title:?} has no score, so its bars are unknown"))
            .with_hint(format!("give it one with `pianolog song edit {id} --score FILE`"))
    })
}
