//! Which bars are trouble spots: those that go wrong again and again, and clearly more than the rest
//! of the piece.
//!
//! Mistakes and stops are judged apart. For each, a bar's latest plays are compared with those of
//! all the other bars by a likelihood-ratio test (the G-test). The same test finds the point from
//! which a bar has clearly improved, and the plays before that point are forgotten.

use chrono::NaiveDate;

use crate::model::{BarPractice, BarTally, Hands, Trouble};

/// A bar is judged on its latest recordings, as many as hold this many plays.
const JUDGED_PLAYS: u32 = 30;
/// How it goes now is shown by this many, and it takes as many to show that it has improved.
const RECENT_PLAYS: u32 = 5;
/// Playing from this many days before a bar's latest says nothing of how it goes now.
const RECENT_DAYS: i64 = 28;
/// A trouble spot needs this many plays, and must go wrong in this many.
const LEAST_PLAYS: u32 = 3;
const LEAST_FAILURES: u32 = 2;
/// It must also go wrong this many times as often as the rest of the piece.
const WORSE_THAN_REST: f64 = 2.0;
/// The evidence needed against chance, in nats, beyond what picks one bar out of those played.
const MARGIN: f64 = 1.5;
/// The evidence needed that fewer plays go wrong than before, and that fewer notes do. Wrong notes
/// come in bursts, so they need more.
const FEWER_PLAYS: f64 = 5.0;
const FEWER_NOTES: f64 = 8.0;

/// How often something happened, out of how many chances.
#[derive(Clone, Copy, Default)]
struct Rate {
    hits: f64,
    chances: f64,
}

impl Rate {
    fn new(hits: impl Into<f64>, chances: impl Into<f64>) -> Self {
        let hits = hits.into();
        Self { hits, chances: chances.into().max(hits) }
    }

    fn share(self) -> f64 {
        self.hits / self.chances.max(1.0)
    }

    fn plus(self, other: Self) -> Self {
        Self::new(self.hits + other.hits, self.chances + other.chances)
    }

    fn minus(self, part: Self) -> Self {
        Self::new((self.hits - part.hits).max(0.0), self.chances - part.chances)
    }

    /// The evidence, in nats, that this rate is truly higher than the other.
    fn exceeds(self, other: Self) -> f64 {
        let log_likelihood = |Self { hits, chances }| {
            let term = |count: f64| if count > 0.0 { count * (count / chances).ln() } else { 0.0 };
            term(hits) + term(chances - hits)
        };
        if self.share() > other.share() {
            log_likelihood(self) + log_likelihood(other) - log_likelihood(self.plus(other))
        } else {
            0.0
        }
    }
}

fn wrong_notes(tally: &BarTally) -> Rate {
    Rate::new(tally.mistakes(), tally.chances())
}

fn faulty_plays(tally: &BarTally) -> Rate {
    Rate::new(tally.faulty_plays, tally.plays)
}

fn stopped_plays(tally: &BarTally) -> Rate {
    Rate::new(tally.stopped_plays, tally.plays)
}

/// Wrong notes, with the worst play counted as an average faulty one, since anyone gets lost once.
fn recurring_wrong_notes(tally: &BarTally) -> Rate {
    let others = f64::from(tally.mistakes().saturating_sub(tally.most_mistakes));
    let faulty = f64::from(tally.faulty_plays);
    Rate::new(others * faulty / (faulty - 1.0).max(1.0), tally.chances())
}

type Measure = fn(&BarTally) -> Rate;

/// Fills in how each bar of one song goes now, and whether it is a trouble spot.
pub fn judge(bars: &mut [BarPractice]) {
    let (mut by_mistakes, mut by_stops) = (Vec::new(), Vec::new());
    for bar in bars.iter_mut() {
        let sums = latest_sums(bar);
        bar.recent = recent(bar);
        by_mistakes.push(since_improving(
            &sums,
            &[(faulty_plays, FEWER_PLAYS), (wrong_notes, FEWER_NOTES)],
        ));
        by_stops.push(since_improving(&sums, &[(stopped_plays, FEWER_PLAYS)]));
    }
    let total = |tallies: &[BarTally], measure: Measure| {
        tallies.iter().map(measure).fold(Rate::default(), Rate::plus)
    };
    let (all_mistakes, all_stops) =
        (total(&by_mistakes, wrong_notes), total(&by_stops, stopped_plays));
    let needed = (bars.iter().filter(|bar| bar.total.plays > 0).count() as f64).ln() + MARGIN;
    let stands_out = |own: Rate, rest: Rate| {
        own.share() >= WORSE_THAN_REST * rest.share() && own.exceeds(rest) >= needed
    };
    // It must go wrong in at least a third of its plays.
    let recurs = |failures: u32, plays: u32| {
        plays >= LEAST_PLAYS && failures >= LEAST_FAILURES.max(plays.div_ceil(3))
    };
    for ((bar, mistakes), stops) in bars.iter_mut().zip(by_mistakes).zip(by_stops) {
        let rest = all_mistakes.minus(wrong_notes(&mistakes));
        let goes_wrong = recurs(mistakes.faulty_plays, mistakes.plays)
            && stands_out(recurring_wrong_notes(&mistakes), rest);
        // Outside a trouble spot a note must stand out by itself, or a rough piece would be all red.
        bar.often_missed = mistakes.missed_notes.clone();
        bar.often_missed.retain(|note| {
            recurs(note.times, mistakes.plays)
                && (goes_wrong || stands_out(Rate::new(note.times, mistakes.plays), rest))
        });
        let halts = recurs(stops.stopped_plays, stops.plays)
            && stands_out(stopped_plays(&stops), all_stops.minus(stopped_plays(&stops)));
        bar.trouble = (goes_wrong || halts).then(|| Trouble {
            mistakes: goes_wrong.then_some(mistakes),
            stops: halts.then_some(stops),
        });
    }
}

/// The takes that a bar is judged on, the latest first. Once it has been played hands together a few
/// times, only that playing counts.
fn counted(bar: &BarPractice) -> impl Iterator<Item = &(NaiveDate, BarTally)> {
    let together_only = bar.total.plays_together() >= LEAST_PLAYS;
    bar.takes.iter().rev().filter(move |(_, take)| !together_only || take.hands == Hands::Both)
}

fn recent(bar: &BarPractice) -> BarTally {
    let (mut sum, mut last_played) = (BarTally::default(), None::<NaiveDate>);
    for (day, take) in counted(bar) {
        let is_old = last_played.is_some_and(|last| (last - *day).num_days() >= RECENT_DAYS);
        if is_old || sum.plays >= RECENT_PLAYS {
            break;
        }
        sum += take;
        last_played = last_played.or((take.plays > 0).then_some(*day));
    }
    sum
}

/// The sum of the bar's latest recording, of its latest two, and so on up to `JUDGED_PLAYS`.
fn latest_sums(bar: &BarPractice) -> Vec<BarTally> {
    let mut sums: Vec<BarTally> = Vec::new();
    for (_, take) in counted(bar) {
        let mut sum = sums.last().cloned().unwrap_or_default();
        if sum.plays >= JUDGED_PLAYS {
            break;
        }
        sum += take;
        sums.push(sum);
    }
    sums
}

/// The plays since the bar last clearly improved by one of these measures, or else all of them.
fn since_improving(sums: &[BarTally], measures: &[(Measure, f64)]) -> BarTally {
    let Some(all) = sums.last() else { return BarTally::default() };
    let improvement = |later: &BarTally| {
        let strength = |&(measure, needed): &(Measure, f64)| {
            measure(all).minus(measure(later)).exceeds(measure(later)) / needed
        };
        measures.iter().map(strength).fold(0.0, f64::max)
    };
    let splits =
        sums.iter().filter(|later| later.plays >= RECENT_PLAYS).map(|it| (improvement(it), it));
    let clearest = splits.max_by(|one, other| one.0.total_cmp(&other.0));
    clearest.filter(|&(strength, _)| strength >= 1.0).map_or(all, |(_, later)| later).clone()
}
