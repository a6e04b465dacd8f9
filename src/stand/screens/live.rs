//! Live: the score of whatever is being played, or else a piano roll of it.

use maud::{Markup, html};

use super::{take, today};
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Filter, Micros};
use crate::render::words::duration;
use crate::stand::frame::{self, action};
use crate::stand::request::{Outcome, Request};
use crate::tracker::marks::MarkOptions;

pub fn page(request: &Request) -> Result<Markup> {
    let Request { log, wording, .. } = request;
    let latest = unless(ErrorKind::NotFound, log.latest_performance(&request.own()))?;
    let debrief = latest.map(|it| Filter { performance: Some(it.id), ..Filter::default() });
    let debrief = debrief.map(|take| log.debrief(&take)).transpose()?;
    let main = html! {
        header.bench {
            div { h1 #title { "Live" } p.quiet #place {} }
            (action("mark", &[], html! { button { "Mark this" } }))
            #finish hidden { (action("finish-take", &[], html! { button { "Finish" } })) }
        }
        #waiting .empty {
            p.with-piano { "Play anything. A song that the log knows opens here, and its pages turn by themselves." }
            p.without-piano { "Connect a MIDI piano and switch it on, or add a recording from your phone." }
            small #reason {}
            .row.without-piano { a.button href="/add" { "Add a recording" } }
        }
        #ended hidden {
            #last-take data-refresh {
                @if let Some(debrief) = debrief.filter(|it| it.day == wording.today) {
                    section { (today::debrief(&debrief, *wording)) }
                }
            }
        }
        #known hidden { (frame::score()) }
        #roll hidden { canvas aria-label="The latest notes, as a piano roll" {} }
        #unknown hidden {
            (action("learn-latest", &[], html! {
                label.wide-field { "This is no song yet" input name="title" placeholder="Its title, if you like"; }
                button.primary { "Learn it" }
            }))
        }
    };
    Ok(frame::page("Live", "Live", Some("live"), main))
}

pub fn finish_take(request: &mut Request) -> Result<Outcome> {
    request.stand.listener.finish_take().map(|()| Outcome::default())
}

/// Marks a part of a performance, or else what was just played.
pub fn mark(request: &mut Request) -> Result<Outcome> {
    let fields = &request.fields;
    let ((from, to), performance) = (fields.span()?, take::chosen(fields).ok());
    let (name, piano, player) =
        (fields.get("title")?, Some(request.piano()), Some(request.player()));
    let mark = request.log.add_mark(&MarkOptions { name, piano, player, performance, from, to })?;
    let length = duration(mark.length().max(Micros(1)));
    Ok(Outcome::changed(format_args!("Marked {length} of playing. It is under Takes.")))
}

/// Makes a song of the playing that has just been shown as a piano roll.
pub fn learn_latest(request: &mut Request) -> Result<Outcome> {
    request.stand.listener.finish_take()?;
    let id = request.log.latest_performance(&request.own())?.id;
    let passages = request.log.passages(id)?;
    let from = passages.iter().rev().take_while(|it| it.song.is_none()).last().map(|it| it.from);
    let Some(from) = from else { return Ok(Outcome::said("That is a song already.")) };
    take::learn_part(request, id, (Some(from), None))
}
