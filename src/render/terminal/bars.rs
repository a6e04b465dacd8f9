//! `report bars`: one song's trouble spots, its other bars, and the change over the weeks.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, BAR, QUIET, Screen, Text, bar, left_out, styled};
use crate::model::{BarPractice, BarTally};
use crate::render::phrases;
use crate::render::scale::Scale;
use crate::render::words::{count, plain};

/// Without `--all`, the rows of each table, so that the trouble spots stay on the screen.
const ROWS_SHOWN: usize = 16;
const BAR_WIDTH: usize = 20;
pub const NO_BARS: &str = "None of this playing was recognised as the song.";

/// `bars` are all of the song's, the worst first.
pub fn bars(bars: &[BarPractice], all: bool, filter: &str) -> String {
    let played: Vec<_> = bars.iter().filter(|bar| bar.total.plays > 0).collect();
    let title = format!("Bars: {} of {} played", played.len(), bars.len());
    let mut screen = Screen::titled(&title, filter);
    if played.is_empty() {
        screen.line(NO_BARS);
        return screen.finish();
    }
    let shown = if all { usize::MAX } else { ROWS_SHOWN };
    let (spots, others): (Vec<_>, Vec<_>) =
        played.into_iter().partition(|bar| bar.recent().is_trouble());
    if spots.is_empty() {
        screen.line("No trouble spots.");
    }
    list(&mut screen, "Trouble spots, the worst first", &spots, shown);
    list(&mut screen, if spots.is_empty() { "Bars" } else { "Other bars" }, &others, shown);
    weeks(&mut screen, bars, shown);
    screen.gap();
    screen.paragraph(QUIET, "Tempo is in quarter notes a minute. A bar's tempo and share of wrong notes are those of its latest plays; the change is from its first week to its last.");
    screen.finish()
}

fn tempo(tally: &BarTally) -> String {
    tally.tempo().map_or("-".into(), |tempo| format!("{tempo:.0}"))
}

fn list(screen: &mut Screen, heading: &str, bars: &[&BarPractice], shown: usize) {
    if bars.is_empty() {
        return;
    }
    screen.heading(heading);
    let row = |bar: &&BarPractice| {
        let recent = bar.recent();
        let change = |words: fn(&BarTally) -> String| match bar.weeks.as_slice() {
            [(_, first), .., (_, last)] => format!("{:>4} → {}", words(first), words(last)).into(),
            _ => Text::default(),
        };
        let wrong = phrases::mistakes(&recent);
        [
            plain(&bar.label).into(),
            count(bar.total.plays.into()).into(),
            tempo(&recent).into(),
            count(bar.total.slips.into()).into(),
            count(bar.total.missed.into()).into(),
            if recent.is_trouble() { styled(ALERT, wrong) } else { wrong.into() },
            change(phrases::mistakes),
            change(tempo),
        ]
    };
    let changed = bars.iter().any(|bar| bar.weeks.len() > 1);
    let columns = [
        ("bar", Fit),
        ("plays", Right),
        ("tempo", Right),
        ("slips", Right),
        ("missed", Right),
        ("wrong", Right),
        (if changed { "wrong by week" } else { "" }, Left),
        (if changed { "tempo by week" } else { "" }, Left),
    ];
    screen.table(columns, bars.iter().take(shown).map(row));
    if let Some(remark) = left_out(bars.len().saturating_sub(shown)) {
        screen.line(Text::from("  ").and(remark));
    }
}

fn weeks(screen: &mut Screen, bars: &[BarPractice], shown: usize) {
    let mut weeks = BTreeMap::<NaiveDate, BarTally>::new();
    for &(monday, tally) in bars.iter().flat_map(|bar| &bar.weeks) {
        *weeks.entry(monday).or_default() += tally;
    }
    let latest = weeks.iter().skip(weeks.len().saturating_sub(shown));
    let scale = Scale { top: latest.clone().map(|(_, week)| week.plays).max().unwrap_or(0).into() };
    let row = |(&monday, week): (&NaiveDate, &BarTally)| {
        [
            phrases::date(monday).into(),
            count(week.plays.into()).into(),
            bar(BAR, scale.share(week.plays.into()), BAR_WIDTH),
            tempo(week).into(),
            phrases::mistakes(week).into(),
        ]
    };
    screen.heading("Week by week");
    let columns = [
        ("week of", Right),
        ("bars played", Right),
        ("", Left),
        ("tempo", Right),
        ("wrong", Right),
    ];
    screen.table(columns, latest.map(row));
}
