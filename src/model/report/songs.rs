//! How songs and their bars have gone.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use crate::model::{BarRange, BarTally, By, Hands, MissedNote, Period, Practice, Song};

/// How much one song has been practised.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SongPractice {
    /// The song.
    pub song: Song,
    /// Its share of the playing that the filter selects.
    pub practice: Practice,
    /// The last day of that playing.
    pub last_played: Option<NaiveDate>,
    /// Whether it has gone unplayed for too long. A shelved or newly added song has not.
    pub neglected: bool,
}

impl SongPractice {
    /// A song is neglected if it was not played in this many days up to the report's last day.
    pub const NEGLECTED_AFTER_DAYS: u64 = 14;
}

/// Which of a song's bars to report on. Start from [`BarOptions::default`], which selects all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BarOptions {
    /// Only this passage. Its bars are still compared with the whole song.
    pub bars: Option<BarRange>,
    /// Only the playing with these hands.
    pub hands: Option<Hands>,
}

/// How one bar of a song has gone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BarPractice {
    /// The bar's number as printed.
    pub label: String,
    /// All of its playing.
    pub total: BarTally,
    /// Its latest few plays, hands together once there are enough of those.
    pub recent: BarTally,
    /// Why it is a trouble spot, if it is one.
    pub trouble: Option<Trouble>,
    /// `Bar::written`.
    pub(crate) written: u32,
    /// A tally for each recording and each choice of hands in it, in the order played.
    pub(crate) takes: Vec<(NaiveDate, BarTally)>,
    pub(crate) often_missed: Vec<MissedNote>,
}

/// What keeps going wrong in a bar. At least one of the two is set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trouble {
    /// The plays that show too many wrong notes.
    pub mistakes: Option<BarTally>,
    /// The plays that show too many stops.
    pub stops: Option<BarTally>,
}

impl Trouble {
    /// A measure for ranking trouble spots, from 0 up.
    pub(crate) fn severity(&self) -> f64 {
        /// Counted as right in every bar, so that one of two notes does not outrank ten of forty.
        const BENEFIT_OF_DOUBT: f64 = 10.0;
        /// A stop in every play is as bad as this share of wrong notes.
        const STOP_WEIGHT: f64 = 0.3;
        let wrong =
            |it: &BarTally| f64::from(it.mistakes()) / (f64::from(it.chances()) + BENEFIT_OF_DOUBT);
        let stopped =
            |it: &BarTally| f64::from(it.stopped_plays.min(it.plays)) / f64::from(it.plays + 1);
        self.mistakes.as_ref().map_or(0.0, wrong)
            + STOP_WEIGHT * self.stops.as_ref().map_or(0.0, stopped)
    }
}

impl BarPractice {
    /// How it went in each period in which it was attempted, in order. A session counts as its day.
    pub fn history(&self, by: By) -> Vec<(Period, BarTally)> {
        let period = |(day, _): &(NaiveDate, BarTally)| Period::holding(*day, by);
        let periods = self.takes.chunk_by(|one, next| period(one) == period(next));
        periods.map(|takes| (period(&takes[0]), takes.iter().map(|(_, take)| take).sum())).collect()
    }

    /// How these bars together went in each period, hands together apart from each hand alone. The
    /// `plays` of a row are those of its most played bar.
    pub fn passage_history(bars: &[Self], by: By) -> Vec<(Period, Hands, BarTally)> {
        let mut rows = BTreeMap::<(Period, Hands), BarTally>::new();
        for bar in bars {
            let mut own = BTreeMap::<(Period, Hands), BarTally>::new();
            for (day, take) in &bar.takes {
                *own.entry((Period::holding(*day, by), take.hands)).or_default() += take;
            }
            for (key, tally) in own {
                let row = rows.entry(key).or_default();
                let plays = row.plays.max(tally.plays);
                *row += &tally;
                row.plays = plays;
            }
        }
        let played = rows.into_iter().filter(|(_, tally)| tally.plays > 0);
        played.map(|((period, hands), tally)| (period, hands, tally)).collect()
    }

    /// Puts the trouble spots first, the worst of them first, and leaves the others in their order.
    pub(crate) fn put_trouble_first<B: std::borrow::Borrow<Self>>(bars: &mut [B]) {
        let severity = |bar: &B| bar.borrow().trouble.as_ref().map_or(-1.0, Trouble::severity);
        bars.sort_by(|one, other| severity(other).total_cmp(&severity(one)));
    }
}
