//! `report bars`: how one song is coming on, and its trouble spots.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, BAR, QUIET, Screen, Text, bar, left_out};
use crate::model::{BarPractice, BarTally, By, Hands, Period, Progress};
use crate::render::columns::bars::wrong;
use crate::render::phrases::{self, Wording, advice, debrief};
use crate::render::scale::Scale;
use crate::render::words::{count, plain};

/// Without `--all`, the rows of each table, so that the trouble spots stay on the screen.
const ROWS_SHOWN: usize = 12;
/// So many bars are praised, if their share of wrong notes has fallen by this much.
const IMPROVED_SHOWN: usize = 3;
const LEAST_FALL: f64 = 0.1;
const BAR_WIDTH: usize = 10;
pub const NO_BARS: &str = "None of this playing was recognised as the song.";

/// How much of a song the report shows.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Every row of every table.
    pub all: bool,
    /// The bars are a passage that was asked for, so those with no trouble are listed too.
    pub is_passage: bool,
    pub recent_only: bool,
}

/// The bars come in written order.
pub fn bars(bars: &[BarPractice], extent: Extent, filter: &str, wording: Wording) -> String {
    let Extent { all, is_passage, recent_only } = extent;
    let mut played: Vec<_> = bars.iter().filter(|bar| bar.total.plays > 0).collect();
    let title = format!("Bars: {} of {} played", played.len(), bars.len());
    let mut screen = Screen::titled(&title, filter);
    if played.is_empty() {
        screen.line(NO_BARS);
        return screen.finish();
    }
    let days = BarPractice::progress(bars, By::Day);
    let latest = days.iter().rfind(|(_, day)| day.hands == Hands::Both).or(days.last());
    if let Some((day, progress)) = latest {
        screen.heading(&format!("Progress, on {}", phrases::date(day.first_day())));
        for line in std::iter::once(debrief::progress(progress)).chain(debrief::gained(progress)) {
            screen.indented("  ", Default::default(), &line);
        }
    }
    let shown = if all { usize::MAX } else { ROWS_SHOWN };
    BarPractice::put_trouble_first(&mut played);
    let (spots, others): (Vec<_>, Vec<_>) =
        played.into_iter().partition(|bar| bar.trouble.is_some());
    screen.heading(if spots.is_empty() {
        "No trouble spots."
    } else {
        "Trouble spots, the worst first"
    });
    for (bar, spot) in spots.iter().take(shown).filter_map(|bar| Some((bar, bar.trouble.as_ref()?)))
    {
        let words = format!("bar {}: {}", plain(&bar.name()), advice::trouble(spot, wording.names));
        screen.indented("  ", ALERT, &words);
    }
    if !spots.is_empty() {
        screen.gap();
        list(&mut screen, &spots, shown);
        screen.gap();
        screen.paragraph(
            QUIET,
            "If the score is wrong and you are right: pianolog song dismiss SONG --bars N",
        );
    }
    let dismissed = BarPractice::ranges(bars, |at| bars[at].is_dismissed);
    if !dismissed.is_empty() {
        let names = Vec::from_iter(dismissed.iter().map(|bars| plain(&bars.to_string())));
        screen.paragraph(QUIET, &format!("Dismissed as right: {}.", names.join(", ")));
    }
    screen.heading("Week by week");
    periods(&mut screen, bars, By::Week, shown);
    if (all || is_passage) && !others.is_empty() {
        screen.heading(if spots.is_empty() { "Bars" } else { "Other bars" });
        list(&mut screen, &others, shown);
    } else if let improved @ [_, ..] = &most_improved(&others)[..] {
        screen.heading("Most improved");
        list(&mut screen, improved, shown);
    }
    screen.gap();
    screen.paragraph(QUIET, "Tempo is in quarter notes a minute. A bar's tempo, unevenness and share of wrong notes are those of its latest day; the change is from its first week to its last. Progress compares only the bars that both times share.");
    if recent_only {
        screen.paragraph(
            QUIET,
            "This is the half year up to the last playing; --all counts everything and lists every bar.",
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
        screen.paragraph(QUIET, "Tempo is in quarter notes a minute. Each change is over the bars shared with the time before. --all lists each bar apart.");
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

/// The few bars whose share of wrong notes has fallen furthest from their first week to their last.
fn most_improved<'a>(bars: &[&'a BarPractice]) -> Vec<&'a BarPractice> {
    let with_fall = |bar: &&'a BarPractice| match &bar.weeks()[..] {
        [first, .., last] if first.faulty_plays > 1 => {
            Some((first.wrong_share()? - last.wrong_share()?, *bar))
        }
        _ => None,
    };
    let mut improved = Vec::from_iter(bars.iter().filter_map(with_fall));
    improved.retain(|&(fall, _)| fall >= LEAST_FALL);
    improved.sort_by(|one, other| other.0.total_cmp(&one.0));
    improved.into_iter().take(IMPROVED_SHOWN).map(|(_, bar)| bar).collect()
}

fn list(screen: &mut Screen, bars: &[&BarPractice], shown: usize) {
    let mut has_changes = false;
    let row = |bar: &&BarPractice| {
        let weeks = bar.weeks();
        has_changes |= weeks.len() > 1;
        let change = |words: fn(&BarTally) -> String| match weeks.as_slice() {
            [first, .., last] => format!("{:>4} → {}", words(first), words(last)).into(),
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
    let history = BarPractice::progress(bars, by);
    let latest = &history[history.len().saturating_sub(shown)..];
    let speed =
        |it: &Progress| it.against.map_or(it.form, |it| it.after).tempo.unwrap_or(0.0) as i64;
    let scale = Scale { top: latest.iter().map(|(_, it)| speed(it)).max().unwrap_or(0) };
    let row = |(period, it): &(Period, Progress)| {
        let [tempo, wrong, stops] = debrief::changes(it).map(|it| it.unwrap_or("-".into()).into());
        [
            match period {
                Period::Month(first) => first.format("%b %Y").to_string().into(),
                _ => phrases::date(period.first_day()).into(),
            },
            it.hands.name().into(),
            count(it.bars as i64).into(),
            if it.gained_bars > 0 {
                format!("+{}", it.gained_bars).into()
            } else {
                Text::default()
            },
            tempo,
            bar(BAR, scale.share(speed(it)), BAR_WIDTH),
            wrong,
            stops,
        ]
    };
    let columns = [
        (if by == By::Week { "week of" } else { "" }, Right),
        ("hands", Left),
        ("bars", Right),
        ("new", Right),
        ("tempo", Right),
        ("", Left),
        ("wrong", Right),
        ("stops", Right),
    ];
    screen.table(columns, latest.iter().map(row));
    if let Some(remark) = left_out(history.len() - latest.len()) {
        screen.line(Text::from("  ").and(remark));
    }
}
