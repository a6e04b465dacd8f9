//! `report studio`: a grid of players by days, and then each player's pieces.

use anstyle::Style;
use chrono::Datelike;

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, GOOD, QUIET, Screen, Text, styled};
use crate::model::{DayStatus, Micros, Studio, StudioDay, StudioPlayer};
use crate::render::phrases::{self, WEEKDAYS, Wording};
use crate::render::words::plain;

/// Up to this many days fit with their minutes. More get a single character each.
const DAYS_IN_FIGURES: usize = 8;
const DAYS_SHOWN: usize = 35;

pub fn studio(studio: &Studio, filter: &str, wording: Wording) -> String {
    let span = phrases::span(studio.first, studio.last);
    let days: Vec<_> = studio.days().collect();
    if days.is_empty() {
        return Screen::titled("Studio", phrases::NO_PLAYING).finish();
    }
    let mut screen = Screen::titled(&format!("Studio: {span}"), filter);
    let (hidden, in_figures) =
        (days.len().saturating_sub(DAYS_SHOWN), days.len() <= DAYS_IN_FIGURES);
    let weekday = |day: &chrono::NaiveDate| {
        let name = WEEKDAYS[day.weekday().num_days_from_monday() as usize];
        if in_figures { format!("{name:>4} ") } else { name[..1].into() }
    };
    let weekdays: String = days[hidden..].iter().map(weekday).collect();
    let row = |row: &StudioPlayer| {
        let cells = row.days[hidden..].iter().map(|day| cell(row, day, in_figures));
        [
            plain(&row.player.name).into(),
            cells.fold(Text::default(), Text::and),
            phrases::minutes_of_goal(row).into(),
            row.last_heard.map_or("never".into(), |day| wording.last_played(Some(day))).into(),
        ]
    };
    let columns = [("player", Fit), (&*weekdays, Left), ("minutes", Right), ("last heard", Left)];
    screen.table(columns, studio.players.iter().map(row));

    screen.gap();
    let practised = if in_figures { "Figures are minutes." } else { "▒ practised" };
    screen.line(styled(
        QUIET,
        format!("  {practised}  ✓ goal met  · did not practise  ? sent nothing"),
    ));
    if hidden > 0 {
        let from = phrases::date(days[hidden]);
        screen.paragraph(QUIET, &format!("The grid starts on {from}; --format csv has every day."));
    }
    let with_pieces: Vec<_> = studio.players.iter().filter(|row| !row.songs.is_empty()).collect();
    if !with_pieces.is_empty() {
        screen.heading("Pieces");
    }
    for row in with_pieces {
        let line = format!("{}: {}", plain(&row.player.name), phrases::pieces(row));
        screen.paragraph(Style::new(), &line);
    }
    screen.finish()
}

fn cell(row: &StudioPlayer, day: &StudioDay, in_figures: bool) -> Text {
    let (style, mark) = match day.status {
        DayStatus::SentNothing => (ALERT, "?"),
        DayStatus::DidNotPractise => (QUIET, "·"),
        DayStatus::Practised if row.met_goal(day) => (GOOD, "✓"),
        DayStatus::Practised => (Style::new(), "▒"),
    };
    if !in_figures {
        return styled(style, mark);
    }
    // A logged song is practice with no time.
    let figure =
        if day.practice > Micros::ZERO { phrases::minutes(day.practice) } else { mark.into() };
    let tick = if row.met_goal(day) { mark } else { " " };
    styled(style, format!("{:>4}{tick}", figure.replace(',', "")))
}
