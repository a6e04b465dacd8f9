//! `report practice`: a calendar of minutes, a row for each week, and the totals.

use chrono::{Days, NaiveDate};

use super::screen::Align::{Left, Right};
use super::screen::{COOL, QUIET, SHADE_STEPS, Screen, Text, shade, shade_legend, styled};
use crate::model::{Calendar, Micros, Period, Practice};
use crate::render::phrases::{self, WEEKDAYS, Wording};
use crate::render::scale::Scale;
use crate::render::words::{count, duration};

/// Half a year, which fits a screen with the totals.
const WEEKS_SHOWN: usize = 27;
const WEEK: Days = Days::new(7);

pub fn practice(
    practice: &Practice,
    calendar: &Calendar,
    filter: &str,
    wording: Wording,
) -> String {
    let totals = practice.totals;
    if calendar.days.is_empty() {
        let mut screen = Screen::titled("Practice", filter);
        screen.line(phrases::NO_PLAYING);
        return screen.finish();
    }
    let span = phrases::span(calendar.first, calendar.last);
    let title = format!("Practice: {}, {span}", duration(totals.practice()));
    let mut screen = Screen::titled(&title, filter);
    weeks(&mut screen, calendar);

    screen.gap();
    screen.field("Playing", &duration(totals.playing));
    if totals.logged > Micros::ZERO {
        let overlap = match totals.overlap {
            Micros::ZERO => String::new(),
            overlap => format!(", of which {} is also playing and counts once", duration(overlap)),
        };
        screen.field("Typed in *", &format!("{}{overlap}", duration(totals.logged)));
    }
    let mean = duration(Micros(totals.practice().0 / practice.days.max(1) as i64));
    let streak = phrases::days(calendar.longest_streak());
    screen.field(
        "Days",
        &format!("{}, {mean} on average; longest streak {streak}", count(practice.days as i64)),
    );
    screen.field("Sessions", &count(practice.sessions as i64));
    screen.field("Presses", &count(totals.presses));
    screen.field("Travel", &wording.distance(totals.travel));
    screen.finish()
}

fn weeks(screen: &mut Screen, calendar: &Calendar) {
    let scale = Scale::of_days(calendar);
    let earlier = |monday: &NaiveDate| monday.checked_sub_days(WEEK);
    let mut mondays: Vec<_> =
        std::iter::successors(Some(Period::monday_of(calendar.last)), earlier)
            .take_while(|&monday| monday + WEEK > calendar.first)
            .take(WEEKS_SHOWN)
            .collect();
    mondays.reverse();
    let row = |&monday: &NaiveDate| {
        std::array::from_fn(|column| match column {
            0 => monday.format("%e %b").to_string().into(),
            8 => match calendar.between(monday, monday + WEEK).practice() {
                Micros::ZERO => Text::default(),
                time => duration(time).into(),
            },
            _ => day(calendar, monday + Days::new(column as u64 - 1), scale),
        })
    };
    let columns: [_; 9] = std::array::from_fn(|column| match column {
        0 => ("week", Left),
        8 => ("total", Right),
        _ => (WEEKDAYS[column - 1], Left),
    });
    screen.table(columns, mondays.iter().map(row));
    screen.gap();
    let most = format!("{} or more; figures are minutes", duration(Micros(scale.top)));
    screen.line(Text::from("  ").and(shade_legend(COOL, &most)));
    if mondays.first().is_some_and(|&monday| monday > calendar.first) {
        screen.line(styled(QUIET, "  For earlier weeks use --until, or --by week."));
    }
}

fn day(calendar: &Calendar, day: NaiveDate, scale: Scale) -> Text {
    const CELL: usize = 6;
    let cell = match calendar.on(day) {
        _ if !(calendar.first..=calendar.last).contains(&day) => Text::default(),
        None => shade(0, COOL, 1),
        Some(totals) => {
            let minutes = match (totals.practice().seconds() / 60.0).round() {
                _ if totals.practice() == Micros::ZERO => String::new(),
                0.0 => "<1".into(),
                minutes => minutes.to_string(),
            };
            let typed = if totals.logged > Micros::ZERO { "*" } else { "" };
            let step = scale.step_of_day(Some(totals), SHADE_STEPS);
            shade(step, COOL, 1).and(format!(" {minutes}{typed}"))
        }
    };
    cell.padded(CELL)
}
