//! The columns of goals and suggestions, and the words for them that every view shares.

use super::day;
use crate::model::{BarRange, BarTally, Goal, GoalProgress, Reason, Suggestion, Trouble};
use crate::render::phrases;
use crate::render::table::{Cell, Column};
use crate::render::words::plain;

fn bars(range: &Option<BarRange>) -> Cell<'static> {
    range.as_ref().map_or(Cell::Empty, |range| Cell::text(range.to_string()))
}

fn tempo(tempo: Option<u16>) -> Cell<'static> {
    tempo.map_or(Cell::Empty, |tempo| Cell::Integer(tempo.into()))
}

pub const GOALS: &[Column<GoalProgress>] = &[
    Column::listed("id", "Id", |it| Cell::Integer(it.goal.id.0)),
    Column::listed("player", "Player", |it| Cell::text(&it.player)),
    Column::listed("song", "Song", |it| Cell::text(&it.song)),
    Column::listed("bars", "Bars", |it| bars(&it.goal.bars)),
    Column::listed("tempo", "Tempo", |it| tempo(it.goal.tempo)),
    Column::data("days", |it| Cell::Count(it.goal.days.into())),
    Column::data("days_done", |it| Cell::Count(it.done_on.len() as i64)),
    Column::listed("best_tempo", "Best", |it| {
        it.best_tempo.map_or(Cell::Empty, |best| Cell::rounded(best, 0))
    }),
    Column::glance("Days", |it| Cell::text(format!("{} of {}", it.done_on.len(), it.goal.days))),
    Column::data("set_on", |it| day(Some(it.goal.set_on))),
    Column::listed("due_on", "Due", |it| day(it.goal.due_on)),
    Column::listed("state", "State", |it| Cell::text(state(it))),
    Column::data("met_on", |it| day(it.met_on())),
];

pub const NEXT: &[Column<Suggestion>] = &[
    Column::data("kind", |it| {
        Cell::text(match it.reason {
            Reason::Goal(_) => "goal",
            Reason::Trouble(..) => "trouble",
            Reason::Due(_) => "due",
        })
    }),
    Column::data("song", |it| Cell::text(&it.song.title)),
    Column::data("bars", |it| bars(&it.bars)),
    Column::data("tempo", |it| tempo(it.tempo)),
    Column::data("reason", |it| Cell::text(reason(&it.reason))),
];

pub const NOTHING_NEXT: &str =
    "Nothing is pressing: no open goal, trouble spot or kept song that is due.";

pub fn state(progress: &GoalProgress) -> &'static str {
    match progress.met_on() {
        Some(_) => "met",
        None if progress.is_overdue => "overdue",
        None => "open",
    }
}

/// `Minuet, bars 21-24`.
pub fn passage(title: &str, bars: &Option<BarRange>) -> String {
    plain(&match bars {
        None => title.into(),
        Some(one) if one.first() == one.last() => format!("{title}, bar {one}"),
        Some(range) => format!("{title}, bars {range}"),
    })
}

/// `reach ♩=90 on 5 days by 8 Jan 2027`.
pub fn target(goal: &Goal) -> String {
    let mut words = goal.tempo.map_or("play it".into(), |tempo| format!("reach ♩={tempo}"));
    if goal.days > 1 {
        words += &format!(" on {} days", goal.days);
    }
    words.extend(goal.due_on.map(|due| format!(" by {}", phrases::date(due))));
    words
}

/// `2 done, best ♩=84`, or nothing if nothing has counted yet.
pub fn so_far(progress: &GoalProgress) -> String {
    let parts = [
        progress.is_overdue.then(|| "overdue".into()),
        (!progress.done_on.is_empty()).then(|| format!("{} done", progress.done_on.len())),
        progress.goal.tempo.and(progress.best_tempo).map(|best| format!("best ♩={best:.0}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `wrong notes in 4 of 5 plays`.
pub fn trouble(trouble: &Trouble) -> String {
    let some_of =
        |what, some: u32, plays| format!("{what} in {} of {plays} plays", some.min(plays));
    let fault =
        |it: &BarTally| if it.missed > 2 * it.slips { "notes left out" } else { "wrong notes" };
    let parts = [
        trouble.mistakes.as_ref().map(|it| some_of(fault(it), it.faulty_plays, it.plays)),
        trouble.stops.as_ref().map(|it| some_of("a stop", it.stopped_plays, it.plays)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn reason(reason: &Reason) -> String {
    match reason {
        Reason::Goal(goal) => match so_far(goal) {
            so_far if so_far.is_empty() => format!("Goal: {}.", target(&goal.goal)),
            so_far => format!("Goal: {} ({so_far}).", target(&goal.goal)),
        },
        Reason::Trouble(bar, spot) => format!("Bar {} has {}.", plain(bar), trouble(spot)),
        Reason::Due(Some(last)) => format!("A kept song, last played on {}.", phrases::date(*last)),
        Reason::Due(None) => "A kept song that has not been played yet.".into(),
    }
}

/// The passage, and the tempo to start from.
pub fn task(suggestion: &Suggestion) -> String {
    let start = suggestion.tempo.map(|tempo| format!(": start at ♩={tempo}"));
    passage(&suggestion.song.title, &suggestion.bars) + &start.unwrap_or_default()
}
