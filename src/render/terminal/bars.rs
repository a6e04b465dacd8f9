//! `report bars`: one song's trouble spots, its other bars, and how they have changed.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, BAR, QUIET, Screen, Text, bar, left_out, styled};
use crate::model::{BarPractice, BarTally, By, Hands, Period};
use crate::render::columns::bars::wrong;
use crate::render::columns::goals;
use crate::render::phrases;
use crate::render::scale::Scale;
use crate::render::words::{count, plain};

/// Without `--all`, the rows of each table, so that the trouble spots stay on the screen.
const ROWS_SHOWN: usize = 16;
const BAR_WIDTH: usize = 16;
pub const NO_BARS: &str = "None of this playing was recognised as the song.";

/// The bars must come with the trouble spots first.
pub fn bars(bars: &[BarPractice], all: bool, recent_only: bool, filter: &str) -> String {
    let played: Vec<_> = bars.iter().filter(|bar| bar.total.plays > 0).collect();
    let title = format!("Bars: {} of {} played", played.len(), bars.len());
    let mut screen = Screen::titled(&title, filter);
    if played.is_empty() {
        screen.line(NO_BARS);
        return screen.finish();
    }
    let shown = if all { usize::MAX } else { ROWS_SHOWN };
    let (spots, others): (Vec<_>, Vec<_>) =
        played.into_iter().partition(|bar| bar.trouble.is_some());
    if spots.is_empty() {
        screen.line("No trouble spots.");
    } else {
        screen.heading("Trouble spots, the worst first");
        let why = |bar: &&BarPractice| {
            let why = bar.trouble.as_ref().map(goals::trouble).unwrap_or_default();
            [format!("bar {}", plain(&bar.name())).into(), styled(ALERT, why)]
        };
        screen.table([("", Fit), ("", Left)], spots.iter().take(shown).map(why));
        screen.gap();
        list(&mut screen, &spots, shown);
    }
    if !others.is_empty() {
        screen.heading(if spots.is_empty() { "Bars" } else { "Other bars" });
        list(&mut screen, &others, shown);
    }
    screen.heading("Week by week");
    periods(&mut screen, bars, By::Week, shown);
    screen.gap();
    screen.paragraph(QUIET, "Tempo is in quarter notes a minute. A bar's tempo, unevenness and share of wrong notes are those of its latest plays; the change is from its first week to its last.");
    if recent_only {
        screen.paragraph(
            QUIET,
            "This is the half year up to the last playing; --all counts everything.",
        );
    }
    if bars.iter().any(|bar| bar.section > 1) {
        screen.paragraph(
            QUIET,
            "This score's bar numbers start again, so 2:5 is bar 5 of its second section.",
        );
    }
    screen.finish()
}

/// How the bars together have gone from period to period.
pub fn history(bars: &[BarPractice], by: By, filter: &str) -> String {
    let mut screen = Screen::titled("Bars over time", filter);
    if bars.iter().all(|bar| bar.total.plays == 0) {
        screen.line(NO_BARS);
    } else {
        periods(&mut screen, bars, by, usize::MAX);
        screen.gap();
        screen.paragraph(QUIET, "Tempo is in quarter notes a minute. --all lists each bar apart.");
    }
    screen.finish()
}

/// The key to a marked score.
pub fn marks(bars: &[BarPractice]) -> String {
    let spots = bars.iter().filter(|bar| bar.trouble.is_some()).count() as i64;
    let notes = bars.iter().map(|bar| bar.often_missed.len() as i64).sum();
    if spots == 0 && notes == 0 {
        return "Nothing is coloured: there is no trouble spot, and no note is often missed."
            .into();
    }
    format!(
        "Orange: {}. Red: {}.",
        phrases::counted(spots, "trouble spot", "trouble spots"),
        phrases::counted(notes, "note that is often missed", "notes that are often missed")
    )
}

fn tempo(tally: &BarTally) -> String {
    tally.tempo().map_or("-".into(), |tempo| format!("{tempo:.0}"))
}

fn unevenness(tally: &BarTally) -> String {
    tally.unevenness_ms().map_or("-".into(), |ms| format!("{ms:.0} ms"))
}

fn list(screen: &mut Screen, bars: &[&BarPractice], shown: usize) {
    let mut has_changes = false;
    let row = |bar: &&BarPractice| {
        let mut weeks = bar.history(By::Week);
        weeks.retain(|(_, week)| week.plays > 0);
        has_changes |= weeks.len() > 1;
        let change = |words: fn(&BarTally) -> String| match weeks.as_slice() {
            [(_, first), .., (_, last)] => format!("{:>4} → {}", words(first), words(last)).into(),
            _ => Text::default(),
        };
        [
            plain(&bar.name()).into(),
            count(bar.total.plays.into()).into(),
            tempo(&bar.recent).into(),
            wrong(&bar.recent).into(),
            count(bar.total.stops.into()).into(),
            unevenness(&bar.recent).into(),
            change(wrong),
            change(tempo),
        ]
    };
    let rows: Vec<_> = bars.iter().take(shown).map(row).collect();
    let columns = [
        ("bar", Fit),
        ("plays", Right),
        ("tempo", Right),
        ("wrong", Right),
        ("stops", Right),
        ("uneven", Right),
        (if has_changes { "wrong by week" } else { "" }, Left),
        (if has_changes { "tempo by week" } else { "" }, Left),
    ];
    screen.table(columns, rows);
    if let Some(remark) = left_out(bars.len().saturating_sub(shown)) {
        screen.line(Text::from("  ").and(remark));
    }
}

fn periods(screen: &mut Screen, bars: &[BarPractice], by: By, shown: usize) {
    let history = BarPractice::passage_history(bars, by);
    let latest = &history[history.len().saturating_sub(shown)..];
    let speed = |tally: &BarTally| tally.tempo().unwrap_or(0.0).round() as i64;
    let scale = Scale { top: latest.iter().map(|(.., tally)| speed(tally)).max().unwrap_or(0) };
    let row = |(period, hands, tally): &(Period, Hands, BarTally)| {
        [
            match period {
                Period::Month(first) => first.format("%b %Y").to_string().into(),
                _ => phrases::date(period.first_day()).into(),
            },
            hands.name().into(),
            count(tally.plays.into()).into(),
            tempo(tally).into(),
            bar(BAR, scale.share(speed(tally)), BAR_WIDTH),
            wrong(tally).into(),
            count(tally.stops.into()).into(),
            unevenness(tally).into(),
        ]
    };
    let columns = [
        (if by == By::Week { "week of" } else { "" }, Right),
        ("hands", Left),
        ("plays", Right),
        ("tempo", Right),
        ("", Left),
        ("wrong", Right),
        ("stops", Right),
        ("uneven", Right),
    ];
    screen.table(columns, latest.iter().map(row));
    if let Some(remark) = left_out(history.len() - latest.len()) {
        screen.line(Text::from("  ").and(remark));
    }
}
