//! Naming the pieces that keep coming back in playing that has no song.

use chrono::Days;
use maud::{Markup, html};

use crate::error::{Error, Result};
use crate::model::{Filter, Micros, When};
use crate::render::phrases;
use crate::render::words::duration;
use crate::stand::frame::{self, action, empty, hear_buttons};
use crate::stand::lock;
use crate::stand::request::{Outcome, Request, address};

/// Looking through years of playing takes a while, so that is done only on request.
const RECENT_DAYS: u64 = 60;

pub fn offer() -> Markup {
    html! {
        .row {
            p.grow { "A piece that is no song yet keeps coming back." }
            a.button.primary href="/discover" { "Name it" }
        }
    }
}

pub fn page(request: &Request) -> Result<Markup> {
    let is_all = request.fields.text("all").is_some();
    let since = (!is_all).then(|| When::Date(request.wording.today - Days::new(RECENT_DAYS)));
    let found = request.log.discover(&Filter { since, ..Filter::default() }, |_, _| {})?;
    let main = html! {
        header { h1 { "Songs in your playing" } p.quiet { "Name a piece, and it is followed from then on, bar by bar." } }
        section {
            @if found.is_empty() {
                (empty(
                    "No piece recurs in the playing that has no song. \
                     One appears here once you have played it on several days.",
                    html! { a.button href="/takes" { "Learn one from a single take" } },
                ))
            }
            .cards {
                @for piece in &found {
                    @let (from, to) = (piece.span.start, piece.span.end + Micros(1));
                    .card {
                        (frame::picture(piece.performance, Some(from), Some(to)))
                        small {
                            (duration(piece.time)) " on " (phrases::days(piece.days))
                            @if let Some(key) = piece.key { " · " (request.wording.tonality(key)) }
                        }
                        @let (id, start, end) = (piece.performance, from.seconds(), to.seconds());
                        (action("name-discovered", &[("performance", &id), ("from", &start), ("to", &end)], html! {
                            @if is_all { input type="hidden" name="all" value="yes"; }
                            input.grow name="title" placeholder="Its title, if you like" aria-label="Its title";
                            button.primary { "Add" }
                            (hear_buttons("Hear"))
                        }))
                    }
                }
            }
            @if !is_all {
                .row {
                    p.grow.quiet { "This is of the last " (RECENT_DAYS) " days." }
                    a.button href="/discover?all=yes" { "Look through all playing" }
                }
            }
        }
    };
    *lock(&request.stand.discovered) = found;
    Ok(frame::page("Takes", "Songs in your playing", None, main))
}

pub fn name(request: &mut Request) -> Result<Outcome> {
    let (id, (from, _)) = (super::take::chosen(&request.fields)?, request.fields.span()?);
    let shown = lock(&request.stand.discovered).clone();
    let piece = shown.into_iter().find(|it| (it.performance, Some(it.span.start)) == (id, from));
    let piece = piece.ok_or_else(|| Error::not_found("this list is out of date; open it again"))?;
    let songs = request.log.add_discovered(&[(piece, request.fields.get("title")?)], |_| {})?;
    let words = Vec::from_iter(songs.iter().map(phrases::added_song));
    Ok(Outcome::changed(words.join(" "))
        .then(address("/discover", &[("all", request.fields.get("all")?)])))
}
