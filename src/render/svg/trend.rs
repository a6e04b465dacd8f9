//! Small bar charts of practice and progress over days, weeks or months.

use chrono::{Datelike, Days, Months, NaiveDate};
use maud::html;

use super::{Figure, rect, rule, stack, text};
use crate::model::{
    BarPractice, Calendar, Distance, Form, Hands, Micros, Occasion, Period, Totals,
};
use crate::render::phrases::{self, Wording};
use crate::render::scale::Scale;
use crate::render::words::{count, duration};

const WIDTH: f64 = 280.0;
const FLOOR: f64 = 142.0;
const BAR_HEIGHT: f64 = 96.0;
const WIDEST_BAR: f64 = 24.0;
/// More bars than this would be too thin to see.
const MOST_BARS: usize = 132;

#[derive(Clone, Copy)]
enum Step {
    Day,
    Week,
    Month,
    Year,
}

impl Step {
    fn fitting(first: NaiveDate, last: NaiveDate) -> Self {
        match (last - first).num_days() {
            ..35 => Self::Day,
            35..400 => Self::Week,
            400..3900 => Self::Month,
            3900.. => Self::Year,
        }
    }

    /// The first day of the period that holds `day`, and of the one after.
    fn around(self, day: NaiveDate) -> (NaiveDate, NaiveDate) {
        let back = |days: u32| day - Days::new(days.into());
        match self {
            Self::Day => (day, day + Days::new(1)),
            Self::Week => (Period::monday_of(day), Period::monday_of(day) + Days::new(7)),
            Self::Month => (back(day.day0()), back(day.day0()) + Months::new(1)),
            Self::Year => (back(day.ordinal0()), back(day.ordinal0()) + Months::new(12)),
        }
    }

    /// The periods that cover these days, each with its label and what `sum` makes of its first day
    /// and the day after its last.
    fn periods<T>(
        self,
        first: NaiveDate,
        last: NaiveDate,
        sum: impl Fn(NaiveDate, NaiveDate) -> T,
    ) -> Vec<(String, T)> {
        let earlier = |&(start, _): &(NaiveDate, _)| start.pred_opt().map(|day| self.around(day));
        let mut periods: Vec<_> = std::iter::successors(Some(self.around(last)), earlier)
            .take_while(|&(_, end)| end > first)
            .take(MOST_BARS)
            .map(|(start, end)| (self.label(start), sum(start, end)))
            .collect();
        periods.reverse();
        periods
    }

    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    fn label(self, first: NaiveDate) -> String {
        match self {
            Self::Day | Self::Week => phrases::date(first),
            Self::Month => first.format("%b %Y").to_string(),
            Self::Year => first.year().to_string(),
        }
    }
}

/// Practice time, presses and travel per minute.
pub fn charts(calendar: &Calendar, wording: Wording) -> [Figure; 3] {
    let step = Step::fitting(calendar.first, calendar.last);
    let periods =
        step.periods(calendar.first, calendar.last, |first, end| calendar.between(first, end));
    let each = step.name();
    [
        chart(
            format!("Practice each {each}"),
            &periods,
            |totals| [totals.playing.0, (totals.practice() - totals.playing).0],
            |time| duration(Micros(time)),
        ),
        chart(format!("Key presses each {each}"), &periods, |totals| [totals.presses, 0], count),
        chart(
            "Travel per minute".into(),
            &periods,
            |totals| [Totals::travel_per_minute(totals).unwrap_or_default().0, 0],
            |travel| wording.distance(Distance(travel)),
        ),
    ]
}

/// A song's tempo, wrong notes and stops with these hands, over the bars that its first and its last
/// period share. There are none if they share too few, or are the same period.
pub fn song_charts(bars: &[BarPractice], hands: Hands) -> Vec<Figure> {
    let takes = bars.iter().flat_map(|bar| &bar.takes);
    let takes = takes.filter(|(_, take)| take.hands == hands && take.plays > 0);
    let days = takes.clone().map(|&(day, _)| day);
    let Some((first, last)) = days.clone().min().zip(days.max()) else { return Vec::new() };
    let occasion = |first, end| {
        let own = takes.clone().filter(|take| (first..end).contains(&take.0));
        Occasion::of(own.map(|(_, take)| take), hands)
    };
    let periods = Step::fitting(first, last).periods(first, last, occasion);
    let [(_, earliest), .., (_, latest)] = &periods[..] else { return Vec::new() };
    if latest.against(earliest, first).is_none() {
        return Vec::new();
    }
    let mut shared = latest.clone();
    shared.0.retain(|bar, _| earliest.0.contains_key(bar));
    // A period with fewer than half of those bars says little about them.
    let form = |(label, played): &(String, Occasion)| {
        let own = played.0.keys().filter(|bar| shared.0.contains_key(bar)).count();
        (label.clone(), (2 * own >= shared.0.len()).then(|| played.form_within(&shared)))
    };
    let periods: Vec<(String, Option<Form>)> = periods.iter().map(form).collect();
    // Values are drawn in tenths, so that small ones keep their proportions.
    let changing = |name: &str, value: fn(Form) -> Option<f64>, words: fn(f64) -> String| {
        let known = || periods.iter().filter_map(|(_, form)| form.and_then(value)).map(words);
        let change =
            known().next().zip(known().next_back()).map(|(was, is)| format!(": {was} → {is}"));
        let tenths = |form: &Option<Form>| {
            [form.and_then(value).map_or(0, |it| (10.0 * it).round() as i64), 0]
        };
        let label = name.to_owned() + &change.unwrap_or_default();
        chart(label, &periods, tenths, |tenths| words(tenths as f64 / 10.0))
    };
    vec![
        changing("Tempo", |form| form.tempo, |tempo| format!("♩={tempo:.0}")),
        changing("Wrong notes", |it| Some(100.0 * it.wrong_share), |share| format!("{share:.1}%")),
        changing("Stops on the way", |form| Some(form.stops), |stops| format!("{stops:.1}")),
    ]
}

/// `parts` gives what was recorded and what was typed in. A period with the default value is a gap.
fn chart<T: Default + PartialEq>(
    label: String,
    periods: &[(String, T)],
    parts: impl Fn(&T) -> [i64; 2],
    words: impl Fn(i64) -> String,
) -> Figure {
    let sum = |totals| parts(totals).iter().sum::<i64>();
    let scale = Scale { top: periods.iter().map(|(_, totals)| sum(totals)).max().unwrap_or(0) };
    let pitch = WIDTH / periods.len().max(1) as f64;
    let width = (pitch * 0.76).min(WIDEST_BAR);
    let body = html! {
        (text("strong", 0.0, 15.0, &label))
        (text("small", 0.0, FLOOR - BAR_HEIGHT - 6.0, &words(scale.top)))
        (rule("grid", 0.0, WIDTH, FLOOR - BAR_HEIGHT))
        (rule("grid", 0.0, WIDTH, FLOOR - BAR_HEIGHT / 2.0))
        @for (at, (period, totals)) in periods.iter().enumerate().filter(|(_, (_, it))| *it != T::default()) {
            @let left = at as f64 * pitch;
            @let [recorded, typed] = parts(totals).map(|part| scale.share(part) * BAR_HEIGHT);
            g.item {
                title { (period) ": " (words(sum(totals))) }
                (rect("reach", [left, FLOOR - BAR_HEIGHT, pitch, BAR_HEIGHT], 0.0))
                (stack(left + (pitch - width) / 2.0, width, FLOOR, &[("medium", recorded), ("unknown", typed)]))
            }
        }
        (rule("axis", 0.0, WIDTH, FLOOR))
        @if let [(first, _), .., (last, _)] = periods {
            (text("small", 0.0, FLOOR + 16.0, first))
            (text("small end", WIDTH, FLOOR + 16.0, last))
        }
    };
    Figure { class: "trend", width: WIDTH, height: FLOOR + 20.0, label, body }
}
