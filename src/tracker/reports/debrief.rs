//! How a take or a session went, against the session before and against all that came before.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::history::{History, Take, attempts};
use super::scales::scales;
use crate::error::{Error, Result};
use crate::model::{
    BarPractice, Comparison, Debrief, Filter, Go, Hands, Micros, Occasion, PersonalBest,
    PieceDebrief, Progress, RunThrough, Scope, SessionId, SongId, Totals,
};
use crate::store::{Detail, Reader, Slice};
use crate::tracker::{Tracker, scope};

/// A run-through with this share of wrong notes sets no record of speed.
const MOST_WRONG: f64 = 0.1;
/// A record must be beaten by this much tempo, or this share of the notes, to be worth telling.
const FASTER: f64 = 1.0;
const CLEANER: f64 = 0.005;

impl Tracker {
    /// How the filter's session or performance went.
    pub fn debrief(&self, filter: &Filter) -> Result<Debrief> {
        if filter.session.is_none() && filter.performance.is_none() {
            return Err(Error::invalid("a debrief is of one session or one performance"));
        }
        let found = self.store.read(|db| debrief(db, &scope(filter)?, usize::MAX))?;
        found.ok_or_else(|| Error::not_found("there is no such playing"))
    }
}

/// The debrief of a scope within one session, for at most so many of its pieces.
pub(super) fn debrief(db: &Reader, scope: &Scope, most: usize) -> Result<Option<Debrief>> {
    let (mut first, mut shares) = (None::<Slice>, BTreeMap::<Option<SongId>, Totals>::new());
    db.each_slice(scope, Detail::Sums, |slice| {
        *shares.entry(slice.song).or_default() += slice.tally.totals;
        first.get_or_insert(slice);
        Ok(())
    })?;
    let Some(first) = first else { return Ok(None) };
    let before = Scope {
        player: Some(first.who.player),
        last_day: Some(first.day),
        last_start: Some(first.start.utc() - Micros(1)),
        ..Scope::default()
    };
    let mut songs = Vec::from_iter(shares.iter().filter_map(|(song, &own)| Some(((*song)?, own))));
    songs.sort_by_key(|(_, totals)| Reverse((totals.practice(), totals.presses)));
    let piece = |&(song, totals): &(SongId, Totals)| {
        let mut piece = PieceDebrief {
            song: db.song(song)?,
            totals,
            bars: Vec::new(),
            run_throughs: Vec::new(),
            longest_go: None,
            progress: None,
            bests: Vec::new(),
        };
        if piece.song.has_score() {
            let history = History::read(db, &piece.song, scope, usize::MAX)?;
            add_playing(db, &mut piece, &history, &before)?;
        }
        Ok(piece)
    };
    Ok(Some(Debrief {
        day: first.day,
        pieces: songs.iter().take(most).map(piece).collect::<Result<_>>()?,
        more_pieces: songs.len().saturating_sub(most),
        scale_runs: scales(db, scope)?.iter().map(|scale| scale.tally.runs).sum(),
        totals: shares.into_values().sum(),
    }))
}

fn add_playing(db: &Reader, piece: &mut PieceDebrief, now: &History, before: &Scope) -> Result<()> {
    let played = bars_in(&now.takes);
    let Some(session) = now.takes.first().map(|take| take.session).filter(|_| !played.is_empty())
    else {
        return Ok(());
    };
    let ranges =
        |bars: &BTreeSet<u32>| BarPractice::ranges(&now.bars, |at| bars.contains(&(at as u32)));
    piece.bars = ranges(&played);
    piece.run_throughs = now.takes.iter().flat_map(|take| now.run_throughs(take)).collect();
    let longest = longest_go(&now.takes).filter(|_| piece.run_throughs.is_empty());
    piece.longest_go = longest
        .and_then(Go::span)
        .map(|span| BarPractice::range(&now.bars, *span.start() as usize, *span.end() as usize));

    let hands = Occasion::main_hands(attempts(&now.takes));
    let mut past = Past {
        now,
        session,
        hands,
        occasion: Occasion::of(attempts(&now.takes), hands),
        new_bars: played,
        bests: claims(&piece.run_throughs, longest),
        pending: Vec::new(),
        against: None,
        has_played: false,
        has_run_through: false,
    };
    now.each_take(db, before, |take| past.look_at(take))?;
    past.compare();
    if !past.has_played {
        past.new_bars.clear();
    }
    // A record needs something to have been beaten.
    past.bests.retain(|best| match best {
        PersonalBest::FirstRunThrough | PersonalBest::Longest(_) => past.has_played,
        PersonalBest::Fastest(_) | PersonalBest::Cleanest(_) => past.has_run_through,
    });
    piece.progress = Some(Progress {
        hands,
        bars: past.occasion.0.len(),
        form: past.occasion.form(),
        against: past.against,
        gained: ranges(&past.new_bars),
        gained_bars: past.new_bars.len(),
    });
    piece.bests = past.bests;
    Ok(())
}

fn bars_in(takes: &[Take]) -> BTreeSet<u32> {
    attempts(takes).filter(|attempt| attempt.plays > 0).map(|attempt| attempt.bar).collect()
}

/// The go with the most bars, of those mostly with both hands.
fn longest_go(takes: &[Take]) -> Option<Go<'_>> {
    let goes = takes.iter().flat_map(|take| Go::all(&take.attempts));
    goes.filter(|go| go.is_hands_together()).max_by_key(|go| go.bars().len())
}

fn accurate_tempo(run: &RunThrough) -> Option<f64> {
    run.tally.tempo().filter(|_| run.tally.wrong_share() < Some(MOST_WRONG))
}

/// What would be a personal best, unless earlier playing has matched it.
fn claims(runs: &[RunThrough], longest: Option<Go>) -> Vec<PersonalBest> {
    let claims = [
        runs.first().map(|_| PersonalBest::FirstRunThrough),
        runs.iter().filter_map(accurate_tempo).reduce(f64::max).map(PersonalBest::Fastest),
        (runs.iter().filter_map(|run| run.tally.wrong_share()).reduce(f64::min))
            .map(PersonalBest::Cleanest),
        longest.map(|go| PersonalBest::Longest(go.bars().len())),
    ];
    claims.into_iter().flatten().collect()
}

/// Looks back through a piece's earlier takes, and only until they have settled every question.
struct Past<'a> {
    now: &'a History,
    session: SessionId,
    hands: Hands,
    occasion: Occasion,
    /// What no take so far has played, and has matched.
    new_bars: BTreeSet<u32>,
    bests: Vec<PersonalBest>,
    /// The takes so far of the earlier session that may be compared with.
    pending: Vec<Take>,
    against: Option<Comparison>,
    has_played: bool,
    has_run_through: bool,
}

impl Past<'_> {
    fn look_at(&mut self, take: Take) -> ControlFlow<()> {
        if self.pending.last().is_some_and(|later| later.session != take.session) {
            self.compare();
        }
        let takes = std::slice::from_ref(&take);
        let (played, runs) = (bars_in(takes), Vec::from_iter(self.now.run_throughs(&take)));
        self.has_played |= !played.is_empty();
        self.has_run_through |= !runs.is_empty();
        self.new_bars.retain(|bar| !played.contains(bar));
        // The sums of an earlier format may hide any record.
        let is_summed = take.attempts.iter().any(|it| it.turn.is_none() && it.plays > 1);
        self.bests.retain(|&best| {
            let is_matched = match best {
                PersonalBest::FirstRunThrough => !runs.is_empty(),
                PersonalBest::Fastest(tempo) => {
                    runs.iter().any(|run| accurate_tempo(run) > Some(tempo - FASTER))
                }
                PersonalBest::Cleanest(share) => {
                    runs.iter().any(|run| run.tally.wrong_share() < Some(share + CLEANER))
                }
                PersonalBest::Longest(bars) => {
                    !runs.is_empty() || longest_go(takes).is_some_and(|go| go.bars().len() >= bars)
                }
            };
            !is_matched && !is_summed
        });
        if self.against.is_none() && take.session != self.session {
            self.pending.push(take);
        }
        match self.against.is_some() && self.new_bars.is_empty() && self.bests.is_empty() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn compare(&mut self) {
        let takes = std::mem::take(&mut self.pending);
        if let Some(last) = takes.first() {
            let then = Occasion::of(attempts(&takes), self.hands);
            self.against = self.occasion.against(&then, last.day);
        }
    }
}
