//! What to practise next: open goals, then trouble passages, then kept songs that are due.

mod goals;

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::songs::Neglect;
use super::{bars, first_of, last_day, today};
use crate::error::Result;
use crate::model::{
    BarPractice, BarRange, BarTally, Filter, GoalProgress, Plan, PlayerId, Reason, Scope, Song,
    SongId, SongState, Suggestion,
};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

/// A goal leaves the plan this many days after it was set or due, whichever is later.
const GOAL_DAYS: u64 = 365;
/// Trouble is looked for in the songs of this many days up to the player's last practice.
const IN_HAND_DAYS: u64 = 28;
/// Each song is judged on at most this many of its latest recordings.
const RECORDINGS_READ: u32 = 60;
/// Trouble spots with at most this many bars between them are one passage, up to the longest.
const LONGEST_GAP: usize = 1;
const LONGEST_PASSAGE: usize = 8;
/// The tempo to start from, as a share of the recent tempo: for a passage that goes wrong, for a
/// song that has been left alone, and for a passage that is ready to go faster.
const SLOWER: f64 = 0.8;
const CAREFUL: f64 = 0.9;
const FASTER: f64 = 1.05;
/// Something that was never played starts at this share of the wanted or written tempo.
const FIRST_READING: f64 = 0.6;
/// A passage is ready to go faster if it has no trouble spot and less than this share is wrong.
const SECURE: f64 = 0.05;

impl Tracker {
    /// Every goal, or those of one player, with how far each has come. The oldest is first.
    pub fn goals(&self, player: Option<PlayerId>) -> Result<Vec<GoalProgress>> {
        self.store.read(|db| {
            let today = today(db)?;
            let own =
                db.goals()?.into_iter().filter(|goal| player.is_none_or(|id| id == goal.player));
            own.map(|goal| goals::progress(db, goal, today)).collect()
        })
    }

    /// The goals of the filter's player, or of the default player, and what they should practise
    /// next. Of the rest of the filter, only `song` and `until` matter.
    pub fn plan(&self, filter: &Filter) -> Result<Plan> {
        self.store
            .read(|db| plan(db, filter.player.unwrap_or(db.settings()?.player), &scope(filter)?))
    }
}

/// The plan as it stood on the scope's last day, for all songs or for the scope's song.
pub(super) fn plan(db: &Reader, player: PlayerId, scope: &Scope) -> Result<Plan> {
    let (player, end) = (db.player(player)?, last_day(db, scope)?);
    let is_wanted = |song: SongId| scope.song.is_none_or(|wanted| wanted == song);
    let mut goals = db.goals()?;
    goals.retain(|goal| {
        let is_current =
            goal.due_on.unwrap_or(goal.set_on).max(goal.set_on) >= first_of(GOAL_DAYS, end);
        goal.player == player.id && is_wanted(goal.song) && goal.set_on <= end && is_current
    });
    let goals =
        goals.into_iter().map(|goal| goals::progress(db, goal, end)).collect::<Result<Vec<_>>>()?;
    let mut songs = db.songs()?;
    songs.retain(|song| is_wanted(song.id) && song.state != SongState::Shelved);

    let mut planner = Planner::new(db, player.id, end)?;
    // A goal that has had its turn today can wait for everything else.
    let (done_today, mut next): (Vec<_>, Vec<_>) =
        planner.for_goals(&songs, &goals)?.into_iter().partition(
            |it| matches!(&it.reason, Reason::Goal(goal) if goal.done_on.last() == Some(&end)),
        );
    // So can trouble in a passage that a goal has named already.
    let (named, trouble): (Vec<_>, Vec<_>) = (planner.for_trouble(&songs)?.into_iter())
        .partition(|spot| next.iter().any(|goal| planner.covers(goal, spot)));
    next.extend(trouble);
    next.extend(planner.for_upkeep(&songs)?);
    next.extend(named);
    next.extend(done_today);
    Ok(Plan {
        daily_goal: player.daily_goal(&db.settings()?),
        days_a_week: player.days_a_week,
        goals,
        next,
    })
}

struct Planner<'a> {
    db: &'a Reader<'a>,
    /// All of the player's playing up to `end`.
    own: Scope,
    end: NaiveDate,
    /// The songs that were played lately, with the last day of each.
    in_hand: BTreeMap<SongId, NaiveDate>,
    /// The recent bars of the songs that have been read.
    bars: BTreeMap<SongId, Vec<BarPractice>>,
}

impl<'a> Planner<'a> {
    fn new(db: &'a Reader<'a>, player: PlayerId, end: NaiveDate) -> Result<Self> {
        let own = Scope { player: Some(player), last_day: Some(end), ..Scope::default() };
        let last = db.last_practised(player, end)?.unwrap_or(end);
        let mut in_hand = BTreeMap::new();
        db.each_slice(&own.on_days(first_of(IN_HAND_DAYS, last), last), Detail::Sums, |slice| {
            in_hand.extend(slice.song.map(|song| (song, slice.day)));
            Ok(())
        })?;
        Ok(Self { db, own, end, in_hand, bars: BTreeMap::new() })
    }

    fn last_played(&self, song: SongId) -> Result<Option<NaiveDate>> {
        self.in_hand
            .get(&song)
            .map_or_else(|| self.db.last_played(song, &self.own), |&day| Ok(Some(day)))
    }

    fn bars(&mut self, song: &Song) -> Result<&[BarPractice]> {
        if !self.bars.contains_key(&song.id) {
            let last_played = self.last_played(song.id)?.unwrap_or(self.end);
            let bars = bars::recent(self.db, song, &self.own, last_played, Some(RECORDINGS_READ))?;
            self.bars.insert(song.id, bars);
        }
        Ok(&self.bars[&song.id])
    }

    fn written_tempo(&self, song: &Song) -> Result<Option<f64>> {
        song.score.map_or(Ok(None), |score| self.db.written_tempo(score))
    }

    /// Whether one suggestion names bars, and all of the other's are among them.
    fn covers(&self, one: &Suggestion, other: &Suggestion) -> bool {
        let written = |it: &Suggestion| {
            bars::passage(self.bars.get(&it.song.id)?, Some(it.bars.as_ref()?)).ok()
        };
        one.song.id == other.song.id
            && written(one).zip(written(other)).is_some_and(|(outer, inner)| {
                outer.contains(inner.start()) && outer.contains(inner.end())
            })
    }

    /// The open goals, the soonest due first.
    fn for_goals(&mut self, songs: &[Song], goals: &[GoalProgress]) -> Result<Vec<Suggestion>> {
        let mut open: Vec<_> = goals.iter().filter(|goal| goal.met_on().is_none()).collect();
        open.sort_by_key(|it| it.goal.due_on.unwrap_or(NaiveDate::MAX));
        let mut next = Vec::new();
        for progress in open {
            let goal = &progress.goal;
            let Some(song) = songs.iter().find(|song| song.id == goal.song) else { continue };
            let wanted = goal.tempo.map(f64::from);
            let all = self.bars(song)?;
            let written = bars::passage(all, goal.bars.as_ref()).unwrap_or(0..=u32::MAX);
            let passage = || all.iter().filter(|bar| written.contains(&bar.written));
            let recent: BarTally = passage().map(|bar| &bar.recent).sum();
            let is_secure =
                passage().all(|bar| bar.trouble.is_none()) && recent.wrong_share() < Some(SECURE);
            let tempo = match (recent.tempo(), wanted) {
                (Some(tempo), _) if !is_secure => Some(SLOWER * tempo),
                (Some(tempo), Some(_)) => {
                    Some(FASTER * tempo.max(progress.best_tempo.unwrap_or(0.0)))
                }
                (Some(tempo), None) => Some(tempo),
                (None, _) => {
                    wanted.or(self.written_tempo(song)?).map(|tempo| FIRST_READING * tempo)
                }
            };
            let tempo = tempo.map(|tempo| tempo.min(wanted.unwrap_or(tempo)));
            next.push(suggestion(song, goal.bars.clone(), Reason::Goal(progress.clone()), tempo));
        }
        Ok(next)
    }

    /// The trouble passages of the songs in hand: each song's worst, then each one's second worst, and
    /// so on, so that one hard song does not crowd out the others.
    fn for_trouble(&mut self, songs: &[Song]) -> Result<Vec<Suggestion>> {
        let mut ranked = Vec::new();
        for song in songs {
            if self.in_hand.contains_key(&song.id) {
                let mut own = trouble_passages(song, self.bars(song)?);
                own.sort_by(|one, other| other.0.total_cmp(&one.0));
                ranked.extend(own.into_iter().enumerate());
            }
        }
        ranked.sort_by(|(rank, one), (other_rank, other)| {
            rank.cmp(other_rank).then(other.0.total_cmp(&one.0))
        });
        Ok(ranked.into_iter().map(|(_, (_, suggestion))| suggestion).collect())
    }

    /// The kept songs that are neglected, the longest unplayed first.
    fn for_upkeep(&mut self, songs: &[Song]) -> Result<Vec<Suggestion>> {
        let neglect = Neglect::up_to(self.db, self.own.player, self.end)?;
        let mut due = Vec::new();
        for song in songs.iter().filter(|song| song.state == SongState::Kept) {
            if !neglect.applies_to(self.db, song)? {
                continue;
            }
            let last_played = self.last_played(song.id)?;
            // In a log of several players, a song that this one never played is someone else's.
            if last_played.is_some() || self.db.players()?.len() == 1 {
                let played =
                    self.bars(song)?.iter().map(|bar| &bar.recent).sum::<BarTally>().tempo();
                let tempo = played.or(self.written_tempo(song)?).map(|tempo| CAREFUL * tempo);
                due.push((last_played, suggestion(song, None, Reason::Due(last_played), tempo)));
            }
        }
        due.sort_by_key(|&(last_played, _)| last_played);
        Ok(due.into_iter().map(|(_, suggestion)| suggestion).collect())
    }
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
    }
}

/// Neighbouring trouble spots as passages, each with the severity of its worst bar.
fn trouble_passages(song: &Song, bars: &[BarPractice]) -> Vec<(f64, Suggestion)> {
    let mut spans: Vec<(usize, usize)> = Vec::new();
    for (at, trouble) in
        bars.iter().enumerate().filter_map(|(at, bar)| Some((at, bar.trouble.as_ref()?)))
    {
        match spans.last_mut() {
            Some((first, last))
                if at <= *last + LONGEST_GAP + 1 && at < *first + LONGEST_PASSAGE =>
            {
                *last = at
            }
            // A stop is cured by practising the way into its bar.
            _ => spans.push((at.saturating_sub(usize::from(trouble.stops.is_some())), at)),
        }
    }
    let passage = |(first, last): (usize, usize)| {
        let spots = bars[first..=last].iter().filter_map(|bar| Some((bar, bar.trouble.as_ref()?)));
        let (worst, trouble) =
            spots.max_by(|one, other| one.1.severity().total_cmp(&other.1.severity()))?;
        let [from, to] = [first, last].map(|at| (bars[at].section, bars[at].label.as_str()));
        let range = BarRange::between(from, to);
        let tempo = bars[first..=last].iter().map(|bar| &bar.recent).sum::<BarTally>().tempo();
        let reason = Reason::Trouble(worst.name(), Box::new(trouble.clone()));
        Some((
            trouble.severity(),
            suggestion(song, Some(range), reason, tempo.map(|it| SLOWER * it)),
        ))
    };
    spans.into_iter().filter_map(passage).collect()
}
