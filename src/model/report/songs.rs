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
    /// Only the half year up to the song's last playing, which is as quick in an old log as in a new one.
    pub recent_only: bool,
}

/// How one bar of a song has gone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BarPractice {
    /// The bar's number as printed.
    pub label: String,
    /// Which run of bar numbers it is in, from 1. They may start again, as in a set of variations.
    pub section: u32,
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
    /// What a [`BarRange`] calls it: its printed number, after its section if that is not the first.
    pub fn name(&self) -> String {
        BarRange::name(self.section, &self.label)
    }

    /// How it went in each period in which it was attempted, in order. A session counts as its day.
    pub fn history(&self, by: By) -> Vec<(Period, BarTally)> {
        let period = |(day, _): &(NaiveDate, BarTally)| Period::holding(*day, by);
        let periods = self.takes.chunk_by(|one, next| period(one) == period(next));
        periods.map(|takes| (period(&takes[0]), takes.iter().map(|(_, take)| take).sum())).collect()
    }

    /// How these bars together went in each period, hands together apart from each hand alone. The
    /// `plays` of a row are those of its most played bar.
    pub fn passage_history(bars: &[Self], by: By) -> Vec<(Period, Hands, BarTally)> {
        /// One hand alone in fewer bars than this is a fumble, and gets no row.
        const FEWEST_BARS_APART: usize = 4;
        // Each row's sum, and the plays of each bar in it.
        let mut rows = BTreeMap::<(Period, Hands), (BarTally, Vec<u32>)>::new();
        for (at, bar) in bars.iter().enumerate() {
            for (day, take) in &bar.takes {
                let row = rows.entry((Period::holding(*day, by), take.hands));
                let (sum, plays) =
                    row.or_insert_with(|| (BarTally::default(), vec![0; bars.len()]));
                *sum += take;
                plays[at] += take.plays;
            }
        }
        let row = |((period, hands), (sum, plays)): ((Period, Hands), (BarTally, Vec<u32>))| {
            let fewest = if hands == Hands::Both { 1 } else { FEWEST_BARS_APART.min(bars.len()) };
            let most = plays.into_iter().max()?;
            (sum.plays as usize >= fewest).then_some((
                period,
                hands,
                BarTally { plays: most, ..sum },
            ))
        };
        rows.into_iter().filter_map(row).collect()
    }

    /// Puts the trouble spots first, the worst of them first, and leaves the others in their order.
    pub(crate) fn put_trouble_first<B: std::borrow::Borrow<Self>>(bars: &mut [B]) {
        let severity = |bar: &B| bar.borrow().trouble.as_ref().map_or(-1.0, Trouble::severity);
        bars.sort_by(|one, other| severity(other).total_cmp(&severity(one)));
    }
}
