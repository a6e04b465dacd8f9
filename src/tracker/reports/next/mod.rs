//! The day's plan: goals, trouble passages and review, in turn, until the day's minutes are full.
//!
//! The songs and their order follow from the playing before today, so that the plan holds still while
//! today's playing ticks it off. What is said of each, and its tempo, follow from all the playing.

mod goals;
mod minutes;
mod readiness;
mod review;
mod spots;
mod study;

use std::cmp::Reverse;
use std::collections::VecDeque;

use chrono::NaiveDate;

use super::{first_of, last_day, today};
use crate::error::Result;
use crate::model::{
    BarRange, BarTally, Filter, Goal, GoalProgress, Micros, Plan, PlayerId, Reason, Scope, Song,
    SongId, SongState, Suggestion,
};
use crate::store::Reader;
use crate::tracker::{Tracker, scope};
use spots::SLOWER;
use study::Studies;

/// A goal leaves the plan this many days after it was set or due, whichever is later.
const GOAL_DAYS: u64 = 365;
/// The day's plan draws on this many of the latest songs, and as many of those that are due.
const SONGS_IN_PLAN: usize = 4;
/// Beyond the plan, trouble is looked for in this many more.
const MORE_SONGS: usize = 20;
/// After this many days away it begins with gentle run-throughs of so many songs.
const AWAY_DAYS: i64 = 7;
const WARM_UPS: usize = 2;
/// The minutes of a player with no goal and no past, and the fewest of one with no goal.
const USUAL_MINUTES: u16 = 20;
const FEWEST_MINUTES: u16 = 10;
/// The minutes that each kind of work ordinarily takes.
const GOAL_MINUTES: u16 = 6;
const TROUBLE_MINUTES: u16 = 4;
const SONG_MINUTES: std::ops::RangeInclusive<f64> = 3.0..=10.0;
/// The tempo to start from, as a share of the latest tempo: for a song that has been left alone, and
/// for a passage that is ready to go faster.
const CAREFUL: f64 = 0.9;
const FASTER: f64 = 1.05;
/// Something that was never played starts at this share of the wanted or written tempo.
const FIRST_READING: f64 = 0.6;
/// A passage is ready to go faster if it has no trouble spot and less than this share is wrong.
const SECURE: f64 = 0.05;
/// Nobody keeps a metronome's tempo exactly, so this share of it is enough.
const TEMPO_ALLOWANCE: f64 = 0.98;

impl Tracker {
    /// Every goal, or those of one player, with how far each has come. The oldest is first.
    pub fn goals(&self, player: Option<PlayerId>) -> Result<Vec<GoalProgress>> {
        self.store.read(|db| {
            let (today, mut all) = (today(db)?, db.goals()?);
            all.retain(|goal| player.is_none_or(|id| id == goal.player));
            all.sort_by_key(|goal| goal.player);
            let mut found = Vec::new();
            for own in all.chunk_by(|one, next| one.player == next.player) {
                let mut studies = Studies::new(db, own[0].player, today)?;
                for goal in own {
                    found.push(goals::progress(&mut studies, goal.clone())?);
                }
            }
            found.sort_by_key(|progress| progress.goal.id);
            Ok(found)
        })
    }

    /// The goals of the filter's player, or of the default player, their plan for the day, and all
    /// else that they might practise. Of the rest of the filter, only `song` and `until` matter.
    pub fn plan(&self, filter: &Filter) -> Result<Plan> {
        self.store.read(|db| {
            let player = filter.player.unwrap_or(db.settings()?.player);
            plan(db, player, &scope(filter)?, Extent::Everything)
        })
    }
}

/// How much to suggest. The day's plan is the same either way, and is quicker to make by itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Day,
    Everything,
}

/// The plan as it stood on the scope's last day, for all songs or for the scope's song.
pub(super) fn plan(db: &Reader, player: PlayerId, scope: &Scope, extent: Extent) -> Result<Plan> {
    let (player, end) = (db.player(player)?, last_day(db, scope)?);
    let mut studies = Studies::new(db, player.id, end)?;
    let is_wanted = |song: SongId| scope.song.is_none_or(|wanted| wanted == song);
    let is_current = |goal: &Goal| {
        let latest = goal.due_on.unwrap_or(goal.set_on).max(goal.set_on);
        let is_own = goal.player == player.id && is_wanted(goal.song);
        is_own && goal.set_on <= end && latest >= first_of(GOAL_DAYS, end)
    };
    let goals = db.goals()?.into_iter().filter(is_current);
    let goals = goals.map(|it| goals::progress(&mut studies, it)).collect::<Result<Vec<_>>>()?;
    let mut songs = db.songs()?;
    songs.retain(|song| is_wanted(song.id) && song.state != SongState::Shelved);
    songs.retain(|song| {
        song.is_for(Some(player.id)) || goals.iter().any(|it| it.goal.song == song.id)
    });

    let daily_goal = db.daily_goal(player.id, today(db)?)?.0;
    let held = db.daily_goal(player.id, end)?.0.or(daily_goal);
    let minutes = held.map_or_else(|| usual_minutes(&studies), whole_minutes);
    let next = Planner { studies, songs: &songs, goals: &goals, extent }.suggestions(minutes)?;
    Ok(Plan { daily_goal, days_a_week: player.days_a_week, goals, minutes, next })
}

fn whole_minutes(time: Micros) -> u16 {
    (time.seconds() / 60.0).round() as u16
}

/// The median of the player's latest days of practice, to five minutes.
fn usual_minutes(studies: &Studies) -> u16 {
    let mut days = Vec::from_iter(studies.daily.values().map(|&time| whole_minutes(time)));
    days.sort_unstable();
    let rounded = |minutes: &u16| (minutes.saturating_add(2) / 5 * 5).max(FEWEST_MINUTES);
    days.get(days.len() / 2).map_or(USUAL_MINUTES, rounded)
}

struct Planner<'a> {
    studies: Studies<'a>,
    songs: &'a [Song],
    goals: &'a [GoalProgress],
    extent: Extent,
}

impl<'a> Planner<'a> {
    fn suggestions(mut self, minutes: u16) -> Result<Vec<Suggestion>> {
        let in_hand = self.in_hand();
        let (latest, others) = in_hand.split_at(in_hand.len().min(SONGS_IN_PLAN));
        let mut planned = self.warm_ups(latest)?;
        let goals = self.for_goals()?;
        let (trouble, named) = self.for_trouble(latest, &goals)?;
        let mut due = self.due()?;
        let has_turn = |song: &Song, others: &[Suggestion]| {
            others.iter().any(|it| it.song.id == song.id && it.bars.is_none())
        };
        due.retain(|it| !has_turn(&it.song, &planned) && !has_turn(&it.song, &goals));
        let more_due = due.split_off(due.len().min(SONGS_IN_PLAN));

        // A kept song waits until it is due, unless it has a passage to be put back in context.
        let mut reviews = VecDeque::new();
        for &song in latest {
            let is_studied = trouble.iter().chain(&named).any(|it| it.song.id == song.id);
            if (song.state == SongState::Learning || is_studied)
                && ![&planned, &goals, &due].iter().any(|others| has_turn(song, others))
            {
                reviews.push_back(self.whole_song(song, Reason::Review)?);
            }
        }
        if due.is_empty() && planned.is_empty() {
            due.extend(reviews.pop_front());
        }

        let mut waiting = VecDeque::from(in_turn(vec![goals, trouble, due]));
        waiting.extend(named);
        // Warming up must not crowd out the work that follows it.
        let first_round = planned.len() + minutes::FEWEST_ITEMS - 1;
        while (planned.len() < first_round.min(usize::from(minutes / 3))
            || minutes::has_room(&planned, minutes))
            && let Some(next) = waiting.pop_front().or_else(|| reviews.pop_front())
        {
            planned.push(next);
        }
        minutes::fit(&mut planned, minutes);
        if self.extent == Extent::Everything {
            let (trouble, named) =
                self.for_trouble(&others[..others.len().min(MORE_SONGS)], &[])?;
            waiting.retain(|it| it.reason != Reason::Review);
            let later = waiting.into_iter().chain(trouble).chain(named).chain(more_due);
            let later = later.filter(|it| it.reason != Reason::Mended);
            planned.extend(later.map(|it| Suggestion { minutes: None, ..it }));
        }
        Ok(planned)
    }

    /// The songs that were played lately, the latest first. Those that are new today come last.
    fn in_hand(&self) -> Vec<&'a Song> {
        let Studies { in_hand, played_today, .. } = &self.studies;
        let is_in_hand =
            |song: &&Song| in_hand.contains_key(&song.id) || played_today.contains_key(&song.id);
        let mut songs = Vec::from_iter(self.songs.iter().filter(is_in_hand));
        songs.sort_by_key(|song| Reverse(in_hand.get(&song.id)));
        songs
    }

    fn warm_ups(&mut self, latest: &[&Song]) -> Result<Vec<Suggestion>> {
        let is_away = |last: &NaiveDate| (self.studies.today - *last).num_days() >= AWAY_DAYS;
        let Some(last) = self.studies.last_practised.filter(is_away) else { return Ok(Vec::new()) };
        let known = latest.iter().filter(|song| self.studies.in_hand.contains_key(&song.id));
        let known = Vec::from_iter(known.take(WARM_UPS));
        known.into_iter().map(|song| self.whole_song(song, Reason::WarmUp(last))).collect()
    }

    /// The goals that were open this morning, the soonest due first.
    fn for_goals(&mut self) -> Result<Vec<Suggestion>> {
        let today = self.studies.today;
        let is_open = |goal: &&GoalProgress| goal.met_on().is_none_or(|day| day == today);
        let mut open = Vec::from_iter(self.goals.iter().filter(is_open));
        open.sort_by_key(|it| it.goal.due_on.unwrap_or(NaiveDate::MAX));
        let mut next = Vec::new();
        for progress in open {
            let goal = &progress.goal;
            let Some(song) = self.songs.iter().find(|it| it.id == goal.song) else { continue };
            let (wanted, mut played) = (goal.tempo.map(f64::from), self.time_today(song));
            let mut tempo =
                wanted.or(self.studies.written_tempo(song)?).map(|it| FIRST_READING * it);
            if let Some(study) = self.studies.of(song)? {
                let passage = study.history.passage(goal.bars.as_ref()).unwrap_or(study.whole());
                let bars = &study.bars[passage.clone()];
                let wrong = bars.iter().map(|bar| &bar.recent).sum::<BarTally>().wrong_share();
                let has_trouble = bars.iter().any(|bar| bar.trouble.is_some());
                tempo = match progress.latest_tempo {
                    None => tempo,
                    // The trouble spots of a whole song have their own remedies.
                    Some(_) if has_trouble && goal.bars.is_some() => {
                        spots::remedy_tempo(&study, passage.clone())
                    }
                    Some(latest) if wrong >= Some(goals::MOST_WRONG) => Some(SLOWER * latest),
                    Some(latest) if has_trouble || wrong >= Some(SECURE) => Some(latest),
                    Some(latest) => Some(wanted.map_or(latest, |_| FASTER * latest)),
                };
                played = goal.bars.as_ref().map_or(played, |_| study.time_since(today, &passage));
            }
            let tempo = tempo.map(|tempo| tempo.min(wanted.unwrap_or(tempo)));
            next.push(Suggestion {
                minutes: Some(GOAL_MINUTES),
                played,
                is_done: progress.done_on.last() == Some(&today),
                ..suggestion(song, goal.bars.clone(), Reason::Goal(progress.clone().into()), tempo)
            });
        }
        Ok(next)
    }

    /// Each song's worst passage, then each one's second worst, and so on, so that one hard song does
    /// not crowd out the others. Those that lie within the bars of a goal are given apart.
    fn for_trouble(
        &mut self,
        songs: &[&Song],
        goals: &[Suggestion],
    ) -> Result<(Vec<Suggestion>, Vec<Suggestion>)> {
        let (mut by_song, mut named) = (Vec::new(), Vec::new());
        for song in songs {
            let Some(study) = self.studies.of(song)? else { continue };
            let own = goals.iter().filter(|goal| goal.song.id == song.id && goal.bars.is_some());
            let covered = own.filter_map(|goal| study.history.passage(goal.bars.as_ref()).ok());
            let mut free = Vec::new();
            for (bars, spot) in spots::of_song(&mut self.studies, song)? {
                let is_named =
                    covered.clone().any(|it| it.start <= bars.start && bars.end <= it.end);
                let list = if is_named { &mut named } else { &mut free };
                list.push(Suggestion { minutes: Some(TROUBLE_MINUTES), ..spot });
            }
            by_song.push(free);
        }
        Ok((in_turn(by_song), named))
    }

    /// The kept songs that were due this morning, the longest unplayed first.
    fn due(&mut self) -> Result<Vec<Suggestion>> {
        let mut kept = Vec::new();
        for song in self.songs.iter().filter(|song| song.state == SongState::Kept) {
            kept.push((self.studies.last_played(song.id)?, song));
        }
        kept.sort_by_key(|&(last, _)| last);
        // In a log of several players, a song that this one never played is someone else's.
        let is_alone = self.studies.db.players()?.len() == 1;
        let added_by = self.studies.today - chrono::Days::new(review::FIRST_INTERVAL as u64);
        let mut due = Vec::new();
        for (last, song) in kept {
            if self.extent == Extent::Day && due.len() == 2 * SONGS_IN_PLAN {
                break;
            }
            let interval = match last {
                Some(last) => review::interval_if_due(&self.studies, song, last)?,
                None => (is_alone && song.added_on <= Some(added_by))
                    .then_some(review::FIRST_INTERVAL as u16),
            };
            if let Some(interval) = interval {
                due.push(self.whole_song(song, Reason::Due(last, interval))?);
            }
        }
        Ok(due)
    }

    fn time_today(&self, song: &Song) -> Micros {
        self.studies.played_today.get(&song.id).copied().unwrap_or_default()
    }

    fn whole_song(&mut self, song: &Song, reason: Reason) -> Result<Suggestion> {
        let (study, written) = (self.studies.of(song)?, self.studies.written_tempo(song)?);
        let latest = study.as_ref().and_then(|study| study.tempo(study.whole()));
        let latest = latest.map(|own| own.min(written.unwrap_or(own)));
        let tempo = match reason {
            Reason::WarmUp(_) => latest.map(|it| SLOWER * it),
            Reason::Due(..) => latest.or(written).map(|it| CAREFUL * it),
            _ => latest,
        };
        let length = song.score.map(|score| self.studies.db.score_length(score)).transpose()?;
        let minutes = length.map_or(0.0, |length| (length.seconds() / 60.0).ceil());
        let is_played_through = study.is_some_and(|study| {
            let today = study.history.split_at(self.studies.today).1;
            today.iter().any(|take| study.history.run_throughs(take).next().is_some())
        });
        Ok(Suggestion {
            minutes: Some(minutes.clamp(*SONG_MINUTES.start(), *SONG_MINUTES.end()) as u16),
            played: self.time_today(song),
            is_done: is_played_through,
            ..suggestion(song, None, reason, tempo)
        })
    }
}

/// The first of each list, then the second of each, and so on.
fn in_turn(lists: Vec<Vec<Suggestion>>) -> Vec<Suggestion> {
    let mut ranked =
        Vec::from_iter(lists.into_iter().flat_map(|list| list.into_iter().enumerate()));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, suggestion)| suggestion).collect()
}

fn suggestion(
    song: &Song,
    bars: Option<BarRange>,
    reason: Reason,
    tempo: Option<f64>,
) -> Suggestion {
    Suggestion {
        song: song.clone(),
        bars,
        reason,
        tempo: tempo.map(|tempo| (tempo.round() as u16).max(1)),
        minutes: None,
        played: Micros::ZERO,
        is_done: false,
    }
}
