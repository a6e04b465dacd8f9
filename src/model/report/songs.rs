//! How songs and their bars have gone.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;

use crate::model::{
    BarRange, BarTally, By, Hands, MissedNote, Occasion, Period, Practice, Progress, Song, Trouble,
};

/// How much one song has been practised.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct BarPractice {
    /// The bar's number as printed.
    pub label: String,
    /// Which run of bar numbers it is in, from 1. They may start again, as in a set of variations.
    pub section: u32,
    /// All of its playing.
    pub total: BarTally,
    /// The last few plays of its latest day: in context unless it has only been drilled, and hands
    /// together once there are enough of those.
    pub recent: BarTally,
    /// Why it is a trouble spot, if it is one.
    pub trouble: Option<Trouble>,
    /// Whether it has been called right as played, so that its mistakes and stops are not counted.
    pub is_dismissed: bool,
    /// Which bar of the page it is, from 0.
    pub written: u32,
    /// Each attempt, in the order played. Its `bar` is the index of this bar among the song's.
    #[serde(skip)]
    pub(crate) takes: Vec<(NaiveDate, BarTally)>,
    #[serde(skip)]
    pub(crate) often_missed: Vec<MissedNote>,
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

    /// How it went in each week in which it was played with its main hands, in context if it was.
    pub(crate) fn weeks(&self) -> Vec<BarTally> {
        let hands = Occasion::main_hands([&self.total].into_iter());
        let weeks =
            self.takes.chunk_by(|one, next| Period::monday_of(one.0) == Period::monday_of(next.0));
        weeks
            .flat_map(|takes| Occasion::of(takes.iter().map(|it| &it.1), hands).0.into_values())
            .collect()
    }

    /// How these bars together went in each period, against the period before. Hands together are
    /// kept apart from each hand alone.
    pub fn progress(bars: &[Self], by: By) -> Vec<(Period, Progress)> {
        /// One hand alone in fewer bars than this is a fumble, and gets no row.
        const FEWEST_BARS_APART: usize = 4;
        let mut periods = BTreeMap::<(Period, Hands), Vec<&BarTally>>::new();
        for (day, take) in bars.iter().flat_map(|bar| &bar.takes) {
            periods.entry((Period::holding(*day, by), take.hands)).or_default().push(take);
        }
        let (mut rows, mut earlier) = (Vec::new(), Vec::<(Period, Hands, Occasion)>::new());
        let mut known = BTreeSet::<(Hands, u32)>::new();
        for ((period, hands), attempts) in periods {
            let played = Occasion::of(attempts, hands);
            let fewest = if hands == Hands::Both { 1 } else { FEWEST_BARS_APART.min(bars.len()) };
            if played.0.len() < fewest {
                continue;
            }
            let mut before = earlier.iter().rev().filter(|it| it.1 == hands).peekable();
            let is_first = before.peek().is_none();
            let is_new = |bar: &u32| known.insert((hands, *bar)) && !is_first;
            let gained: BTreeSet<u32> = played.0.keys().copied().filter(is_new).collect();
            let is_gained =
                |bar: &Self| bar.takes.first().is_some_and(|(_, take)| gained.contains(&take.bar));
            let progress = Progress {
                hands,
                bars: played.0.len(),
                form: played.form(),
                against: before.find_map(|(when, _, then)| played.against(then, when.first_day())),
                gained: Self::ranges(bars, |at| is_gained(&bars[at])),
                gained_bars: gained.len(),
            };
            rows.push((period, progress));
            earlier.push((period, hands, played));
        }
        rows
    }

    /// The passage from the bar at one index to that at another.
    pub(crate) fn range(bars: &[Self], first: usize, last: usize) -> BarRange {
        let [from, to] = [first, last].map(|at| (bars[at].section, bars[at].label.as_str()));
        BarRange::between(from, to)
    }

    /// The bars whose indices pass a test, as passages.
    pub(crate) fn ranges(bars: &[Self], test: impl Fn(usize) -> bool) -> Vec<BarRange> {
        let chosen = Vec::from_iter((0..bars.len()).filter(|&at| test(at)));
        let passages = chosen.chunk_by(|one, next| one + 1 == *next);
        passages.map(|own| Self::range(bars, own[0], own[own.len() - 1])).collect()
    }

    /// Puts the trouble spots first, the worst of them first, and leaves the others in their order.
    pub(crate) fn put_trouble_first<B: std::borrow::Borrow<Self>>(bars: &mut [B]) {
        let severity = |bar: &B| bar.borrow().trouble.as_ref().map_or(-1.0, Trouble::severity);
        bars.sort_by(|one, other| severity(other).total_cmp(&severity(one)));
    }
}
