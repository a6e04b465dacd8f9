//! What every page has around it, and the parts that several screens use.

use std::fmt::Display;

use maud::{DOCTYPE, Markup, html};

use super::assets::Engraver;
use super::request::address;
use crate::error::Result;
use crate::model::{BarRange, Micros, PerformanceId, SongId};
use crate::render::words::plain;
use crate::tracker::Tracker;

/// The name and address of each tab, and its icon as a path in a square of 24.
const TABS: [(&str, &str, &str); 7] = [
    (
        "Today",
        "/",
        "M12 8a4 4 0 1 0 0 8a4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5",
    ),
    ("Live", "/live", "M3 10v4M7.5 7v10M12 3v18M16.5 8v8M21 11v2"),
    (
        "Practise",
        "/practise",
        "M4 12V10a4 4 0 0 1 4-4h11M16 3l3 3l-3 3M20 12v2a4 4 0 0 1-4 4H5M8 15l-3 3l3 3",
    ),
    (
        "Songs",
        "/songs",
        "M9 18V6l11-3v13M9 18a3 2.5 0 1 1-6 0a3 2.5 0 0 1 6 0M20 16a3 2.5 0 1 1-6 0a3 2.5 0 0 1 6 0",
    ),
    ("Takes", "/takes", "M3 17h5M7 12h6M11 7h4M15 12h6M13 17h4"),
    ("Piano", "/piano", "M3 5h18v14H3zM9 13v6M15 13v6M8 5v8h2V5M14 5v8h2V5"),
    ("Add", "/add", "M12 5v14M5 12h14"),
];

/// `tab` is the name of the tab that the page belongs to, and `script` is the page's own.
pub fn page(tab: &str, title: &str, script: Option<&str>, main: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                (head(title))
                link rel="icon" href="/static/icon.svg";
                link rel="stylesheet" href="/static/stand.css";
                @for name in ["stand"].into_iter().chain(script) {
                    script type="module" src={ "/static/" (name) ".js" } {}
                }
            }
            body data-engraver=[Engraver::address()] {
                nav #tabs {
                    @for (name, address, icon) in TABS {
                        a href=(address) aria-current=[(name == tab).then_some("page")] {
                            svg viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                            span { (name) }
                        }
                    }
                }
                a #status href="/live" {}
                p #trouble role="alert" hidden {}
                main { (main) }
                #toast role="status" hidden {
                    span {}
                    (action("undo", &[("step", &"")], html! { button { "Undo" } }))
                }
                button #hush .primary hidden { "■ Stop" }
                noscript { p.empty { "The stand needs JavaScript." } }
            }
        }
    }
}

fn head(title: &str) -> Markup {
    html! {
        meta charset="utf-8";
        meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
        meta name="color-scheme" content="light dark";
        title { (plain(title)) " · pianolog" }
    }
}

pub fn failure(words: &str) -> Markup {
    page("", "Not shown", None, empty(words, html! { a.button href="/" { "Back to today" } }))
}

/// A page for a browser that is not let in, and so gets no style sheet.
pub fn notice(words: &str) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { (head("Not signed in")) }
            body style="font: 20px/1.5 system-ui, sans-serif; max-width: 28em; margin: 20vh auto; padding: 1em" {
                p { (words) }
            }
        }
    }
}

/// What a screen shows when it has nothing to show: why, and what to do about it.
pub fn empty(words: &str, way_on: Markup) -> Markup {
    html! { .empty { p { (words) } .row { (way_on) } } }
}

/// A form that asks for one of the actions in `routes`, with these fields already filled.
pub fn action(name: &str, fields: &[(&str, &dyn Display)], controls: Markup) -> Markup {
    html! {
        form.row method="post" action={ "/do/" (name) } { (hidden(fields)) (controls) }
    }
}

pub fn hidden(fields: &[(&str, &dyn Display)]) -> Markup {
    html! { @for (name, value) in fields { input type="hidden" name=(name) value=(value.to_string()); } }
}

/// Buttons that play what the fields of their form choose, here or on the piano.
pub fn hear_buttons(label: &str) -> Markup {
    html! {
        span.pair {
            button formaction="/part/tones" formnovalidate { "▶\u{fe0e} " (label) }
            button.on-piano formaction="/do/play" formnovalidate aria-label={ (label) ", on the piano" } { "on piano" }
        }
    }
}

pub fn hear(label: &str, fields: &[(&str, &dyn Display)]) -> Markup {
    action("play", fields, hear_buttons(label))
}

/// One of several choices, which submits its form.
pub fn chip(name: &str, value: impl Display, label: &str, is_chosen: bool) -> Markup {
    html! { button name=(name) value=(value.to_string()) aria-pressed=(is_chosen) { (plain(label)) } }
}

/// A choice among values, each with its name. A blank value is the choice of nothing.
pub fn select<'a>(
    label: &str,
    name: &str,
    options: impl IntoIterator<Item = (impl Display, &'a str)>,
) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                @for (value, own) in options { option value=(value.to_string()) { (plain(own)) } }
            }
        }
    }
}

/// The same, with a first choice of nothing that has this name.
pub fn select_or<'a>(
    (label, name, nothing): (&str, &str, &'a str),
    options: impl IntoIterator<Item = (impl Display, &'a str)>,
) -> Markup {
    let options = options.into_iter().map(|(value, own)| (value.to_string(), own));
    select(label, name, [(String::new(), nothing)].into_iter().chain(options))
}

/// The choices of a player and of a piano, for those that the log has several of.
pub fn select_who(log: &Tracker, nothing: &str) -> Result<Markup> {
    let (players, pianos) = (log.players()?, log.pianos()?);
    Ok(html! {
        @if players.len() > 1 {
            (select_or(("Player", "player", nothing), players.iter().map(|it| (it.id, &*it.name))))
        }
        @if pianos.len() > 1 {
            (select_or(("Piano", "piano", nothing), pianos.iter().map(|it| (it.id, &*it.name))))
        }
    })
}

/// The place where `score.js` draws a song, as notation if it can and as a strip of bars if not.
pub fn score() -> Markup {
    html! {
        #score {
            p.remark hidden {}
            .bars {}
            .pages {}
            .zoom {
                button type="button" value="-1" aria-label="Smaller notes" { "−" }
                button type="button" value="1" aria-label="Larger notes" { "+" }
            }
        }
        @if Engraver::address().is_none() {
            p.remark #no-engraver {
                "Notation needs the engraver, a download of 8 MB. " a href="/add#downloads" { "Get it here" }
                ", or run " code { "pianolog setup engraver" } "."
            }
        }
    }
}

/// A piano roll, which is fetched only once it is scrolled to.
pub fn picture(id: PerformanceId, from: Option<Micros>, to: Option<Micros>) -> Markup {
    let [from, to] = [from, to].map(|time| time.map(|time| time.seconds().to_string()));
    let fields = [("performance", Some(id.to_string())), ("from", from), ("to", to)];
    html! { img.roll src=(address("/part/roll", &fields)) loading="lazy" alt="Piano roll"; }
}

/// The address of the screen that practises this passage.
pub fn practice_address(song: SongId, bars: Option<&BarRange>, tempo: Option<u16>) -> String {
    let fields = [
        ("song", Some(song.to_string())),
        ("bars", bars.map(BarRange::to_string)),
        ("tempo", tempo.map(|tempo| tempo.to_string())),
    ];
    address("/practise", &fields)
}
