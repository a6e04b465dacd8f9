//! Progress, which compares like with like: the same bars, with the same hands, each counted once.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use crate::model::{BarRange, BarTally, Hands};

/// How some bars go when each is played once, so that drilling a hard one does not tip the scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Form {
    /// In quarter notes a minute.
    pub tempo: Option<f64>,
    /// Mistakes as a share of the notes, from 0 to 1.
    pub wrong_share: f64,
    /// The stops on the way through.
    pub stops: f64,
}

/// The bars that two occasions share, on each of them.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The day of the earlier occasion, or the first day of its period.
    pub day: NaiveDate,
    /// How many bars they share.
    pub bars: usize,
    /// Those bars on the earlier occasion.
    pub before: Form,
    /// The same bars on the later one.
    pub after: Form,
}

/// How a song went on one occasion, and how that compares with the time before.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The hands that the figures are of.
    pub hands: Hands,
    /// How many bars were played.
    pub bars: usize,
    /// How they went.
    pub form: Form,
    /// The same against the latest earlier occasion that had some of these bars.
    pub against: Option<Comparison>,
    /// The bars that were played for the first time. There are none on a song's first occasion.
    pub gained: Vec<BarRange>,
    /// How many bars those are.
    pub gained_bars: usize,
}

/// The sum of each bar's plays on one occasion: those in context, or else its drills.
#[derive(Clone, Default)]
pub struct Occasion(pub BTreeMap<u32, BarTally>);

impl Occasion {
    /// An earlier occasion must share this many bars, or all that were played, to be compared with.
    const FEWEST_SHARED: usize = 4;

    pub fn of<'a>(attempts: impl IntoIterator<Item = &'a BarTally>, hands: Hands) -> Self {
        let mut sums = BTreeMap::<u32, [BarTally; 2]>::new();
        for attempt in attempts.into_iter().filter(|attempt| attempt.hands == hands) {
            sums.entry(attempt.bar).or_default()[usize::from(attempt.is_drill())] += attempt;
        }
        let played = sums.into_iter().filter_map(|(bar, [in_context, drills])| {
            let drills = BarTally { stops: 0, ..drills };
            Some((bar, [in_context, drills].into_iter().find(|sum| sum.plays > 0)?))
        });
        Self(played.collect())
    }

    /// The hands by which to judge some playing. One hand alone is faster and cleaner than two, so it
    /// counts only while hardly any playing is with both.
    pub fn main_hands<'a>(attempts: impl Iterator<Item = &'a BarTally>) -> Hands {
        match attempts.sum::<BarTally>() {
            all if 10 * all.plays_together() >= all.plays => Hands::Both,
            all if all.right_hand_plays >= all.left_hand_plays => Hands::Right,
            _ => Hands::Left,
        }
    }

    pub fn form(&self) -> Form {
        self.form_within(self)
    }

    /// The form of the bars that the other occasion has too.
    pub fn form_within(&self, other: &Self) -> Form {
        let per_play = |amount: fn(&BarTally) -> f64| -> f64 {
            let shared = self.0.iter().filter(|(bar, _)| other.0.contains_key(bar));
            shared.map(|(_, sum)| amount(sum) / f64::from(sum.plays)).sum()
        };
        let minutes = per_play(|bar| bar.elapsed.seconds()) / 60.0;
        Form {
            tempo: (minutes > 0.0).then(|| per_play(|bar| bar.timed.as_f64()) / minutes),
            wrong_share: per_play(|bar| bar.mistakes().into())
                / per_play(|bar| bar.chances().into()).max(1.0),
            stops: per_play(|bar| bar.stops.into()),
        }
    }

    pub fn against(&self, earlier: &Self, day: NaiveDate) -> Option<Comparison> {
        let bars = self.0.keys().filter(|bar| earlier.0.contains_key(bar)).count();
        (bars >= Self::FEWEST_SHARED.min(self.0.len()).max(1)).then(|| Comparison {
            day,
            bars,
            before: earlier.form_within(self),
            after: self.form_within(earlier),
        })
    }
}
