//! Small bar charts of practice over days, weeks or months.

use chrono::{Datelike, Days, Months, NaiveDate};
use maud::html;

use super::{Figure, rect, rule, stack, text};
use crate::model::{Calendar, Distance, Micros, Period, Totals};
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
    fn fitting(calendar: &Calendar) -> Self {
        match (calendar.last - calendar.first).num_days() {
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
    let step = Step::fitting(calendar);
    let earlier = |&(first, _): &(NaiveDate, _)| first.pred_opt().map(|day| step.around(day));
    let mut periods: Vec<_> = std::iter::successors(Some(step.around(calendar.last)), earlier)
        .take_while(|&(_, end)| end > calendar.first)
        .take(MOST_BARS)
        .map(|(first, end)| (step.label(first), calendar.between(first, end)))
        .collect();
    periods.reverse();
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

/// `parts` gives what was recorded and what was typed in.
fn chart(
    label: String,
    periods: &[(String, Totals)],
    parts: impl Fn(&Totals) -> [i64; 2],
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
        @for (at, (period, totals)) in periods.iter().enumerate() {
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
