//! What a teacher asks: who practised on which day, and what they played.

use maud::{Markup, html};

use super::heading;
use crate::model::{DayStatus, Micros, Studio, StudioDay, StudioPlayer};
use crate::render::phrases::{self, Wording};
use crate::render::words::{duration, plain};

/// Up to this many days fit a phone with their minutes. More are drawn as small marks.
const DAYS_IN_FIGURES: usize = 8;
/// The grid shows no more than the latest thirteen weeks, to keep the page small.
const DAYS_SHOWN: usize = 91;

pub fn section(studio: &Studio, wording: Wording) -> Markup {
    let days: Vec<_> = studio.days().collect();
    let (hidden, in_figures) =
        (days.len().saturating_sub(DAYS_SHOWN), days.len() <= DAYS_IN_FIGURES);
    let mut lead = format!("Minutes of practice, {}.", phrases::span(studio.first, studio.last));
    if hidden > 0 {
        lead += &format!(" The grid starts on {}.", phrases::date(days[hidden]));
    }
    html! {
        section.long.marks[!in_figures] #studio {
            (heading("Studio", &lead))
            div {
                @if in_figures {
                    .player.labels {
                        .days { @for day in &days { span { (day.format("%a")) br; (day.format("%-d")) } } }
                    }
                }
                @for row in &studio.players { (player(row, &row.days[hidden..], in_figures, wording)) }
            }
            p.key {
                span.day.met { "✓" } " goal met " span.day.some {} " practised "
                span.day.rest { "·" } " did not practise " span.day.unsent { "?" } " sent nothing"
            }
        }
    }
}

fn player(row: &StudioPlayer, days: &[StudioDay], in_figures: bool, wording: Wording) -> Markup {
    let is_behind = row.days.last().is_some_and(|day| day.status == DayStatus::SentNothing);
    let heard = match row.last_heard {
        None => "never heard from".into(),
        day => format!("last heard {}", wording.last_played(day)),
    };
    let is_known = row.count(DayStatus::SentNothing) < row.days.len();
    html! {
        .player {
            .who { h3 { (plain(&row.player.name)) } p.quiet { (phrases::pieces(row)) } }
            .days { @for day in days { (cell(row, day, in_figures)) } }
            .sum {
                @if is_known { p { (phrases::minutes_of_goal(row)) " min" } }
                p.quiet { span.tag[is_behind] { (heard) } }
            }
        }
    }
}

fn cell(row: &StudioPlayer, day: &StudioDay, in_figures: bool) -> Markup {
    let (class, mark) = match day.status {
        DayStatus::SentNothing => ("unsent", "?"),
        DayStatus::DidNotPractise => ("rest", "·"),
        DayStatus::Practised if row.met_goal(day) => ("met", "✓"),
        DayStatus::Practised => ("some", ""),
    };
    let is_timed = day.practice > Micros::ZERO;
    let what = if is_timed { duration(day.practice) } else { day.status.name().into() };
    let songs = (in_figures && !day.songs.is_empty()).then(|| plain(&day.songs.join(", ")));
    let hover = phrases::joined([Some(format!("{}: {what}", phrases::date(day.day))), songs], "\n");
    html! {
        span.day.(class) title=(hover) {
            @if in_figures { @if is_timed { (phrases::minutes(day.practice)) } (mark) }
        }
    }
}
