//! The page's frame, and the order of its sections.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{heading, legends, pianos, songs};
use crate::model::{Hand, Hint, Micros, Page};
use crate::render::words::{count, duration, plain};
use crate::render::{Wording, phrases, svg};

const STYLE: &str = include_str!("page.css");
/// The page holds text that users typed, so its security policy allows only its own styles.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// With more players than this, the title gives their number instead of their names.
const PLAYERS_NAMED: usize = 3;

/// `filter` says in words which playing the page shows.
pub fn page(page: &Page, filter: &str, wording: Wording) -> String {
    let title = match page.players.as_slice() {
        [] => "Piano practice".into(),
        [only] => phrases::name(only).unwrap_or_else(|| "Piano practice".into()),
        names if names.len() <= PLAYERS_NAMED => plain(&names.join(", ")),
        names => format!("{} players", names.len()),
    };
    let played = !page.calendar.days.is_empty();
    // The keyboard leads the page, unless it has nothing to show.
    let has_presses = page.practice.totals.presses > 0;
    let span = phrases::span(page.calendar.first, page.calendar.last);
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
                    @if played {
                        (tiles(page, wording))
                        @if has_presses { (keyboard(page, wording)) }
                        (calendar(page, wording))
                        (trends(page, wording))
                    } @else {
                        section { p { (phrases::NO_PLAYING) } }
                    }
                    (songs::section(&page.songs, wording))
                    @if has_presses { (hands(page, wording)) } @else { (keyboard(page, wording)) }
                    @if !page.pianos.is_empty() { (pianos::section(&page.pianos, wording)) }
                }
                footer { "Made by pianolog on " (phrases::date(wording.today)) }
            }
        }
    };
    markup.into_string() + "\n"
}

fn tiles(page: &Page, wording: Wording) -> Markup {
    let totals = page.practice.totals;
    let time = match totals.logged {
        Micros::ZERO => {
            format!("in {}", phrases::counted(page.practice.sessions as i64, "session", "sessions"))
        }
        logged => format!("{} typed in", duration(logged)),
    };
    let streak = format!("longest streak {}", phrases::days(page.calendar.longest_streak()));
    let used = page.wear.most_used().len() as i64;
    let keys = format!("on {}", phrases::counted(used, "key", "keys"));
    let estimated =
        format!("{} of fingers estimated", phrases::percent(totals.estimated, totals.presses));
    let tiles = [
        ("Practice", duration(totals.practice()), time),
        ("Days played", count(page.practice.days as i64), streak),
        ("Key presses", count(totals.presses), keys),
        ("Finger travel", wording.distance(totals.travel), estimated),
    ];
    html! {
        dl.tiles {
            @for (name, value, remark) in tiles {
                div { dt { (name) } dd.value { (value) } dd.quiet { (remark) } }
            }
        }
    }
}

fn calendar(page: &Page, wording: Wording) -> Markup {
    let months = svg::calendar::months(&page.calendar, wording);
    let lead = match months.len() {
        svg::calendar::MONTHS_SHOWN => {
            "Time at the piano, day by day, over the last twelve months."
        }
        _ => "Time at the piano, day by day.",
    };
    html! {
        section #calendar {
            (heading("Calendar", lead))
            .thirds.few[months.len() <= 3] { @for month in &months { (month.inline()) } }
            (legends(&[svg::calendar::legend(&page.calendar)]))
        }
    }
}

fn trends(page: &Page, wording: Wording) -> Markup {
    let typed = page.practice.totals.logged > Micros::ZERO;
    let lead = format!(
        "How the playing has changed.{}",
        if typed { " Typed-in time is grey." } else { "" }
    );
    html! {
        @if page.calendar.days.len() > 1 {
            section #trends {
                (heading("Trends", &lead))
                .thirds.few { @for chart in svg::trend::charts(&page.calendar, wording) { (chart.inline()) } }
            }
        }
    }
}

fn keyboard(page: &Page, wording: Wording) -> Markup {
    let (lead, hints): (_, &[Hint]) = match page.pianos.as_slice() {
        [(state, _)] => ("How often each key was pressed, and how hard.", &state.hints),
        _ => ("How often each key was pressed, and how hard, on all pianos together.", &[]),
    };
    html! {
        section #keyboard {
            (heading("Keyboard", lead))
            (svg::keyboard::with_bars(&page.wear, hints, wording).inline())
            (legends(&svg::keyboard::legends(&page.wear)))
            (pianos::hints(hints, wording))
            @if let Some(pedals) = phrases::pedals(&page.wear) { p.quiet { "Pedal presses: " (pedals) "." } }
            details {
                summary { "Every key in figures" }
                table {
                    thead { tr { @for name in ["Key", "Presses", "Soft", "Medium", "Loud", "Since service"] { th { (name) } } } }
                    @for key in &page.wear.keys {
                        tr {
                            td { (wording.key(key.key)) }
                            @for presses in [key.presses, key.soft, key.medium, key.loud, key.since_service] {
                                td { (count(presses)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn hands(page: &Page, wording: Wording) -> Markup {
    html! {
        section #hands {
            (heading("Hands", svg::hands::KEY))
            .hands { @for hand in Hand::BOTH { (svg::hands::hand(&page.travel, hand, wording).inline()) } }
            p.quiet { (wording.travel_notes(&page.travel).join(" ")) }
        }
    }
}
