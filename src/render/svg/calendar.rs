//! Months as on a wall calendar, each day shaded by its practice.

use chrono::{Datelike, Months, NaiveDate};
use maud::html;

use super::{COOL_STEPS, Figure, ramp, rect, text};
use crate::model::{Calendar, Micros};
use crate::render::phrases::{self, Wording};
use crate::render::scale::Scale;
use crate::render::words::duration;

/// Longer spans are for the trends to show.
pub const MONTHS_SHOWN: usize = 12;
const CELL: [f64; 2] = [40.0, 32.0];
const GAP: f64 = 3.0;
const HEADING_HEIGHT: f64 = 46.0;

/// The latest months of the report, in order.
pub fn months(calendar: &Calendar, wording: Wording) -> Vec<Figure> {
    let scale = Scale::of_days(calendar);
    let earlier = |first: &NaiveDate| first.checked_sub_months(Months::new(1));
    let mut months: Vec<Figure> = std::iter::successors(calendar.last.with_day(1), earlier)
        .take_while(|&first| first + Months::new(1) > calendar.first)
        .take(MONTHS_SHOWN)
        .map(|first| month(calendar, first, scale, wording))
        .collect();
    months.reverse();
    months
}

pub fn legend(calendar: &Calendar) -> Figure {
    let most = duration(Micros(Scale::of_days(calendar).top));
    ramp("cool", COOL_STEPS, "a little", &format!("{most} or more"))
}

fn month(calendar: &Calendar, first: NaiveDate, scale: Scale, wording: Wording) -> Figure {
    let [width, height] = CELL;
    let end = first + Months::new(1);
    let blanks = first.weekday().num_days_from_monday();
    let label = first.format("%B %Y").to_string();
    let time = calendar.between(first, end).practice();
    let body = html! {
        (text("strong", 1.0, 15.0, &label))
        @if time > Micros::ZERO { (text("end", 7.0 * width - GAP, 15.0, &duration(time))) }
        @for (column, weekday) in phrases::WEEKDAYS.into_iter().enumerate() {
            (text("middle small", (column as f64 + 0.5) * width - GAP / 2.0, 38.0, &weekday[..1]))
        }
        @for day in first.iter_days().take_while(|&day| day < end) {
            @let place = blanks + day.day0();
            @let (left, top) = (f64::from(place % 7) * width, HEADING_HEIGHT + f64::from(place / 7) * height);
            @let number = |class: &str| text(class, left + (width - GAP) / 2.0, top + 19.0, &day.day().to_string());
            @if (calendar.first..=calendar.last).contains(&day) {
                @let totals = calendar.on(day);
                @let class = format!("cool{}", scale.step_of_day(totals, COOL_STEPS));
                g.item {
                    title { (phrases::date(day)) ": " (wording.totals(totals.unwrap_or_default())) }
                    (rect(&class, [left, top, width - GAP, height - GAP], 5.0))
                    (number(&format!("middle small on-{class}")))
                }
            } @else {
                (number("middle small faint"))
            }
        }
    };
    let weeks = (blanks + u32::from(first.num_days_in_month())).div_ceil(7);
    let height = HEADING_HEIGHT + f64::from(weeks) * height;
    Figure { class: "month", width: 7.0 * width, height, label, body }
}
