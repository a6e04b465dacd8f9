//! Practise: a passage, a hand and a metronome, and a count of the clean repetitions.

use maud::{Markup, html};

use super::{songs, today};
use crate::error::Result;
use crate::model::{BarOptions, BarRange, BarTally, Hands, SongId};
use crate::render::words::plain;
use crate::stand::frame::{self, empty, hear_buttons, hidden};
use crate::stand::request::{Outcome, Request};

/// The metronome starts here for a passage that has not been played.
const FIRST_TEMPO: f64 = 72.0;

pub fn page(request: &Request) -> Result<Markup> {
    let Request { log, fields, .. } = request;
    let Some(song) = fields.get("song")? else { return choice(request) };
    let (song, range) = (songs::find(request, SongId(song))?, fields.get::<BarRange>("bars")?);
    if !song.has_score() {
        let main = html! { header { h1 { (plain(&song.title)) } } section { (super::song::no_score(&song)) } };
        return Ok(frame::page("Practise", &song.title, None, main));
    }
    let options = BarOptions { bars: range.clone(), recent_only: true, ..BarOptions::default() };
    let bars = log.bars(song.id, &request.own(), &options)?;
    let lately = bars.iter().map(|bar| &bar.recent).sum::<BarTally>().tempo();
    let tempo = fields.get("tempo")?.or(lately).unwrap_or(FIRST_TEMPO).clamp(20.0, 300.0).round();
    let ends = range.as_ref().and(bars.first().zip(bars.last()));
    let hands = fields.choice("hands")?.unwrap_or(Hands::Both);
    let main = html! {
        form.bench #drill method="post" action="/do/play"
            data-first=[ends.map(|it| it.0.written)] data-last=[ends.map(|it| it.1.written)] {
            (hidden(&[("song", &song.id), ("bars", &range.map(|it| it.to_string()).unwrap_or_default())]))
            div {
                h1 { a href={ "/songs/" (song.id) } { (plain(&song.title)) } }
                p.quiet #passage {}
            }
            #count { b { "0" } span { "clean" } }
            #repetitions { ol {} p.quiet {} }
            .row {
                .pair role="radiogroup" aria-label="Hands" {
                    @for (own, label) in [(Hands::Left, "Left"), (Hands::Both, "Both"), (Hands::Right, "Right")] {
                        label.toggle { input type="radio" name="hands" value=(own.name()) checked[own == hands]; (label) }
                    }
                }
                .pair {
                    button type="button" data-change="-4" aria-label="Slower" { "−" }
                    label.toggle #metronome { input type="checkbox"; "♩ = " output { (tempo) } }
                    button type="button" data-change="4" aria-label="Faster" { "+" }
                    input type="hidden" name="tempo" value=(tempo);
                }
                label.toggle #step-up { input type="checkbox"; "Step up" }
                (hear_buttons("Hear"))
            }
        }
        (frame::score())
    };
    Ok(frame::page("Practise", &song.title, Some("practise"), main))
}

fn choice(request: &Request) -> Result<Markup> {
    let mut songs = songs::in_order(request)?;
    songs.retain(|(song, _)| song.has_score());
    let main = html! {
        header { h1 { "Practise" } }
        #choice data-refresh {
            @if songs.is_empty() {
                section {
                    (empty(
                        "Practising a passage needs a song with notes. Add its score, or play it and let the log learn it.",
                        html! { a.button.primary href="/add" { "Add a score" } a.button href="/live" { "Play it" } },
                    ))
                }
            } @else {
                .columns {
                    (today::plan(&request.log.plan(&request.own())?, request.wording))
                    section {
                        h2 { "Or choose a song" }
                        (songs::list(request, &songs, |song| frame::practice_address(song, None, None)))
                    }
                }
            }
        }
    };
    Ok(frame::page("Practise", "Practise", None, main))
}

pub fn drill(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, stand, .. } = request;
    let (song, bars) = (SongId(fields.need("song")?), fields.get("bars")?);
    let drill = log.drill(song, bars.as_ref(), fields.choice("hands")?.unwrap_or(Hands::Both))?;
    stand.listener.drill(fields.need("name")?, Some(drill));
    Ok(Outcome::default())
}

pub fn end_drill(request: &mut Request) -> Result<Outcome> {
    request.stand.listener.drill(request.fields.need("name")?, None);
    Ok(Outcome::default())
}
