//! Which bars are trouble spots: those that keep going wrong in context, and still do.
//!
//! A bar must pass two tests. The first shows that its failures are no accident: a likelihood-ratio
//! test (the G-test) compares its plays with those of all the other bars, for wrong notes, for stops,
//! and for each mistake that it repeats. Drills count as evidence of wrong notes but never of stops,
//! since stopping is what drilling is. The second shows that it has not been mended: its latest plays
//! in context must not look more like the rest of the piece than like that evidence.

mod habits;
mod rate;

use std::collections::BTreeSet;

use chrono::NaiveDate;

use crate::model::{BarPractice, BarTally, Hands, Trouble};
use habits::Repeated;
use rate::Rate;

/// A bar is judged on this many of its latest plays, and also on the few latest, so that a new fault
/// is not hidden by a good past.
const JUDGED_PLAYS: u32 = 24;
const FEW_PLAYS: u32 = 6;
/// How it goes now is shown by up to this many plays, from its latest two days of playing.
const RECENT_PLAYS: u32 = 5;
/// The earlier of those days says nothing of how it goes now if it lies this far back.
const STALE_DAYS: i64 = 14;
/// A trouble spot needs this many plays, and as many in a row without a fault mend it.
const LEAST_PLAYS: u32 = 3;
/// It must go wrong in this many plays.
const LEAST_FAILURES: u32 = 2;
/// It must also go wrong this many times as often as the rest of the piece.
const WORSE_THAN_REST: f64 = 2.0;
/// A spot is mended once it goes wrong at most this many times as often as the rest, or once there is
/// this much evidence, in nats, that it goes like the rest. So one lucky play does not take it off the
/// list.
const STILL_WORSE: f64 = 1.5;
const MENDED: f64 = 1.0;
/// The evidence needed against chance, in nats, beyond what picks one bar out of those played.
const MARGIN: f64 = 1.5;
/// The further evidence that picks one note out of a bar.
const ONE_NOTE: f64 = 2.5;
/// The evidence from its latest plays alone that a bar has been left behind: about one chance in a hundred.
const LEFT_BEHIND: f64 = 2.7;

type Take = (NaiveDate, BarTally);

/// Some of a bar's latest attempts, and their sum.
#[derive(Clone, Default)]
struct Window<'a> {
    attempts: Vec<&'a BarTally>,
    sum: BarTally,
    days: BTreeSet<NaiveDate>,
}

impl<'a> Window<'a> {
    fn of(takes: impl IntoIterator<Item = &'a Take>, plays: u32) -> Self {
        let mut window = Self::default();
        for (day, attempt) in takes {
            if window.sum.plays >= plays {
                break;
            }
            window.sum += attempt;
            window.attempts.push(attempt);
            window.days.insert(*day);
        }
        window
    }

    /// Whether so many failures are a third of enough plays. The repeats of one performance are no
    /// sign that anything keeps happening, so those of a single day must be from different goes.
    fn recurs(&self, failures: u32) -> bool {
        let goes = self.attempts.iter().filter(|it| !it.is_repeat()).map(|it| it.plays);
        self.sum.plays >= LEAST_PLAYS
            && failures >= LEAST_FAILURES.max(self.sum.plays.div_ceil(3))
            && (self.days.len() > 1 || goes.sum::<u32>() >= LEAST_PLAYS)
    }
}

/// The plays that one bar is judged on.
struct Plays<'a> {
    /// The many latest and the few latest in context, and the many latest with the drills.
    evidence: [Window<'a>; 3],
    /// These three are in context, unless the bar has only been drilled.
    now: Window<'a>,
    last_three: BarTally,
    latest_day: BarTally,
}

/// How many of `Plays::evidence` are in context.
const IN_CONTEXT: usize = 2;

impl<'a> Plays<'a> {
    /// Once a bar has been played hands together a few times, only that playing counts.
    fn of(bar: &'a BarPractice) -> Self {
        let together_only = bar.total.plays_together() >= LEAST_PLAYS;
        let all = bar.takes.iter().rev();
        let all = all.filter(|(_, take)| !together_only || take.hands == Hands::Both);
        let in_context = all.clone().filter(|(_, take)| !take.is_drill());
        let only_drilled = in_context.clone().all(|(_, take)| take.plays == 0);
        let telling = all.clone().filter(|(_, take)| only_drilled || !take.is_drill());

        let mut days = telling.clone().filter(|(_, take)| take.plays > 0).map(|&(day, _)| day);
        let last = days.next().unwrap_or(NaiveDate::MIN);
        let before =
            days.find(|&day| day < last).filter(|&day| (last - day).num_days() < STALE_DAYS);
        let since = |first: NaiveDate| {
            Window::of(telling.clone().take_while(|&&(day, _)| day >= first), RECENT_PLAYS)
        };
        Self {
            now: since(before.unwrap_or(last)),
            latest_day: since(last).sum,
            last_three: Window::of(telling.clone(), LEAST_PLAYS).sum,
            evidence: [
                Window::of(in_context.clone(), JUDGED_PLAYS),
                Window::of(in_context, FEW_PLAYS),
                Window::of(all, JUDGED_PLAYS),
            ],
        }
    }
}

fn wrong_notes(tally: &BarTally) -> Rate {
    Rate::new(tally.mistakes(), tally.chances())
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

/// The sums of all the bars' `Plays`, which each bar is compared with.
struct Piece {
    evidence: [BarTally; 3],
    now: BarTally,
    /// The evidence, in nats, that rules out chance among this many bars.
    needed: f64,
}

impl Piece {
    fn of(bars: &[Plays]) -> Self {
        Self {
            evidence: [0, 1, 2].map(|at| bars.iter().map(|bar| &bar.evidence[at].sum).sum()),
            now: bars.iter().map(|bar| &bar.now.sum).sum(),
            needed: (bars.iter().filter(|bar| bar.now.sum.plays > 0).count() as f64).ln() + MARGIN,
        }
    }

    fn stands_out(&self, own: Rate, rest: Rate, further: f64) -> bool {
        own.share() >= WORSE_THAN_REST * rest.share() && own.exceeds(rest) >= self.needed + further
    }

    /// Whether the bar still fails by this measure as it did in the plays of `evidence`.
    fn persists(&self, bar: &Plays, evidence: &BarTally, measure: fn(&BarTally) -> Rate) -> bool {
        let now = measure(&bar.now.sum);
        let rest = measure(&self.now).minus(now);
        measure(&bar.last_three).share() > 0.0
            && now.share() > STILL_WORSE * rest.share()
            && now.favours(rest, measure(evidence)) < MENDED
    }

    /// The plays that show too many stops.
    fn stops<'a>(&self, bar: &'a Plays) -> Option<&'a BarTally> {
        let mut windows = bar.evidence.iter().zip(&self.evidence).take(IN_CONTEXT);
        let (window, _) = windows.find(|(window, all)| {
            let own = stopped_plays(&window.sum);
            window.recurs(window.sum.stopped_plays)
                && self.stands_out(own, stopped_plays(all).minus(own), 0.0)
                && self.persists(bar, &window.sum, stopped_plays)
        })?;
        Some(&window.sum)
    }

    /// The plays that show too many wrong notes, or the same one too often.
    fn mistakes<'a>(&self, bar: &'a Plays) -> Option<&'a BarTally> {
        let (window, _) = bar.evidence.iter().zip(&self.evidence).find(|(window, all)| {
            if !window.recurs(window.sum.faulty_plays) {
                return false;
            }
            let own = recurring_wrong_notes(&window.sum);
            let rest = wrong_notes(all).minus(wrong_notes(&window.sum));
            let habits = Vec::from_iter(self.habits(window, all));
            // A misread note is trouble however well the rest of its bar goes.
            habits.iter().any(|it| it.is_struck() && it.persists_in(&bar.now.attempts))
                || self.persists(bar, &window.sum, wrong_notes)
                    && (!habits.is_empty()
                        || self.stands_out(own, rest, 0.0)
                        || self.is_left_behind(bar, own))
        })?;
        Some(&window.sum)
    }

    /// Whether the rest of the piece has improved, and this bar is no better than it was.
    fn is_left_behind(&self, bar: &Plays, before: Rate) -> bool {
        let now = wrong_notes(&bar.now.sum);
        let rest = wrong_notes(&self.now).minus(now);
        now.share() >= before.share()
            && now.exceeds(rest) >= LEFT_BEHIND
            && self.stands_out(before, rest, 0.0)
    }

    /// The mistakes that come back too often in a window to be chance. `all` is the piece's sum of it.
    fn habits(&self, window: &Window, all: &BarTally) -> impl Iterator<Item = Repeated> {
        let rest = wrong_notes(all).minus(wrong_notes(&window.sum));
        let slips = |tally: &BarTally| Rate::new(tally.slips, tally.chances());
        let other_slips = slips(all).minus(slips(&window.sum));
        habits::repeated(&window.attempts).into_iter().filter(move |habit| {
            let own = Rate::new(habit.plays, window.sum.plays);
            let stands_out = |rest: Rate| self.stands_out(own, rest, ONE_NOTE);
            // Where many wrong keys are struck, some come up again by chance, but not every time.
            let its_other_slips =
                || Rate::new(window.sum.slips.saturating_sub(habit.times), window.sum.chances());
            window.recurs(habit.plays)
                && match habit.is_struck() {
                    true => {
                        stands_out(other_slips)
                            && (habit.plays >= window.sum.plays || stands_out(its_other_slips()))
                    }
                    false => stands_out(rest),
                }
        })
    }
}

/// Fills in how each bar of one song goes now, and whether it is a trouble spot.
pub fn judge(bars: &mut [BarPractice]) {
    let plays: Vec<_> = bars.iter().map(Plays::of).collect();
    let piece = Piece::of(&plays);
    let verdict = |(own, bar): (&Plays, &BarPractice)| {
        let (mistakes, stops) = (piece.mistakes(own).cloned(), piece.stops(own).cloned());
        let is_current = |habit: &Repeated| habit.plays_among(&own.now.attempts) > 0;
        let windows = own.evidence.iter().zip(&piece.evidence);
        let faulty = windows.filter(|(window, _)| window.recurs(window.sum.faulty_plays));
        let mut repeated =
            Vec::from_iter(faulty.flat_map(|(window, all)| piece.habits(window, all)));
        // In a trouble spot it is enough that most plays have it.
        if mistakes.is_some() {
            let plays = own.evidence[0].sum.plays;
            let found = habits::repeated(&own.evidence[0].attempts).into_iter();
            repeated.extend(found.filter(|habit| 3 * habit.plays >= 2 * plays));
        }
        repeated.retain(is_current);
        let trouble = (mistakes.is_some() || stops.is_some()).then(|| Trouble {
            habits: habits::describe(if mistakes.is_some() { &repeated } else { &[] }, &bar.takes),
            hand: habits::weaker_hand(&own.evidence[0].attempts).filter(|_| mistakes.is_some()),
            is_too_soft: mistakes.is_some() && habits::are_mostly_unsounded(&own.now.attempts),
            now: own.now.sum.clone(),
            mistakes,
            stops,
        });
        (own.latest_day.clone(), trouble, habits::missed_notes(&repeated))
    };
    let verdicts: Vec<_> = plays.iter().zip(&*bars).map(verdict).collect();
    for (bar, verdict) in bars.iter_mut().zip(verdicts) {
        (bar.recent, bar.trouble, bar.often_missed) = verdict;
    }
}
