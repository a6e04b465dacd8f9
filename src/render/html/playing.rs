//! The sections on the playing as a whole: its totals, calendar, trends, keyboard and hands.

use maud::{Markup, html};

use super::{heading, legends, pianos};
use crate::model::{Hand, Hint, Micros, Page, PianoState, Travel, Wear};
use crate::render::words::{count, duration};
use crate::render::{Wording, phrases, svg};

pub fn tiles(page: &Page, wording: Wording) -> Markup {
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

pub fn calendar(page: &Page, wording: Wording) -> Markup {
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

pub fn trends(page: &Page, wording: Wording) -> Markup {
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

pub fn keyboard(wear: &Wear, states: &[&PianoState], wording: Wording) -> Markup {
    let (lead, hints): (_, &[Hint]) = match states {
        [] => ("How often each key was pressed, and how hard.", &[]),
        [state] => ("How often each key was pressed, and how hard.", &state.hints),
        _ => ("How often each key was pressed, and how hard, on all pianos together.", &[]),
    };
    // Presses since service count everyone's playing, so they go only with the pianos' own state.
    let columns = if states.is_empty() { 4 } else { 5 };
    html! {
        section #keyboard {
            (heading("Keyboard", lead))
            (svg::keyboard::with_bars(wear, hints, wording).inline())
            (legends(&svg::keyboard::legends(wear)))
            (pianos::hints(hints, wording))
            @if let Some(heard) = phrases::heard(wear) { p.quiet { (heard) "." } }
            @if let Some(pedals) = phrases::pedals(wear) { p.quiet { "Pedal presses: " (pedals) "." } }
            details {
                summary { "Every key in figures" }
                table {
                    thead { tr { th { "Key" } @for name in &["Presses", "Soft", "Medium", "Loud", "Since service"][..columns] { th { (name) } } } }
                    @for key in &wear.keys {
                        tr {
                            td { (wording.key(key.key)) }
                            @for presses in &[key.presses, key.soft, key.medium, key.loud, key.since_service][..columns] {
                                td { (count(*presses)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

pub fn hands(travel: &Travel, wording: Wording) -> Markup {
    html! {
        section #hands {
            (heading("Hands", svg::hands::KEY))
            .hands { @for hand in Hand::BOTH { (svg::hands::hand(travel, hand, wording).inline()) } }
            p.quiet { (wording.travel_notes(travel).join(" ")) }
        }
    }
}
