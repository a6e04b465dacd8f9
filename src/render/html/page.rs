//! The page's frame, and the order of its sections.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{STYLE, pianos, playing, progress, scales, songs, studio};
use crate::model::{Audience, Page, PianoState};
use crate::render::words::plain;
use crate::render::{Wording, phrases, svg};

/// The page holds text that users typed, so its security policy allows only its own styles.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// With more players than this, the title gives their number instead of their names.
const PLAYERS_NAMED: usize = 3;

/// `filter` says in words which playing the page shows. `comment` goes at the top, line by line.
pub fn page(page: &Page, filter: &str, comment: &str, wording: Wording) -> String {
    let (title, span) = (title(page), phrases::span(page.calendar.first, page.calendar.last));
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) ", " (span) }
                style { (PreEscaped(STYLE)) (PreEscaped(svg::STYLE)) }
            }
            body {
                header {
                    p.eyebrow { "pianolog report" }
                    h1 { (title) }
                    p.quiet { (span) @if !filter.is_empty() { " · " } span #filter { (filter) } }
                }
                main {
                    @if !comment.trim().is_empty() {
                        blockquote #comment { @for line in comment.trim().lines() { p { (plain(line)) } } }
                    }
                    @match page.audience {
                        Some(Audience::Technician) => (for_technician(page, wording)),
                        _ => (of_practice(page, wording)),
                    }
                }
                footer { "Made by pianolog on " (phrases::date(wording.today)) }
            }
        }
    };
    markup.into_string() + "\n"
}

fn title(page: &Page) -> String {
    let names: Vec<&str> = match (&page.studio, page.audience) {
        (_, Some(Audience::Technician)) => return "Piano service".into(),
        (Some(studio), _) => studio.players.iter().map(|row| &*row.player.name).collect(),
        _ => page.players.iter().map(String::as_str).collect(),
    };
    match *names {
        [] => "Piano practice".into(),
        [only] => phrases::name(only).unwrap_or_else(|| "Piano practice".into()),
        _ if names.len() <= PLAYERS_NAMED => plain(&names.join(", ")),
        _ => format!("{} players", names.len()),
    }
}

fn states(page: &Page) -> Vec<&PianoState> {
    page.pianos.iter().map(|(state, _)| state).collect()
}

/// The pianos alone. Who played what is no concern of a technician's.
fn for_technician(page: &Page, wording: Wording) -> Markup {
    html! {
        (pianos::worklist(&states(page), wording))
        (pianos::section(&page.pianos, wording))
        (playing::keyboard(&page.wear, &states(page), wording))
    }
}

/// How the practice is going, and then what it has done to the piano and the hands.
fn of_practice(page: &Page, wording: Wording) -> Markup {
    let has_playing = !page.calendar.days.is_empty();
    html! {
        @if let Some(players) = &page.studio { (studio::section(players, wording)) }
        @if has_playing { (playing::tiles(page, wording)) }
        @if let Some(plan) = &page.plan { (progress::plan(plan, page, wording)) }
        @if has_playing {
            (playing::calendar(page, wording))
        } @else {
            section { p { (phrases::NO_PLAYING) } }
        }
        (progress::songs(&page.songs, wording))
        (scales::section(&page.scales, wording))
        (songs::section(&page.songs, wording))
        (playing::trends(page, wording))
        (playing::keyboard(&page.wear, &states(page), wording))
        @if page.practice.totals.presses > 0 { (playing::hands(&page.travel, wording)) }
        @if !page.pianos.is_empty() { (pianos::section(&page.pianos, wording)) }
    }
}
