//! One take: choosing a part of it to hear, mark, learn or cut off, and putting it right.

use std::fmt::Display;

use maud::{Markup, html};

use crate::error::{Error, Result};
use crate::model::{Micros, Performance, PerformanceId, PianoId, PlayerId, SongChoice, SongId};
use crate::render::columns::passages::{remarks, time_in_take};
use crate::render::phrases::{self, advice};
use crate::render::words::plain;
use crate::stand::frame::{self, action, hear_buttons, hidden, select_or, select_who};
use crate::stand::request::{Fields, Outcome, Request};
use crate::tracker::Edit;

/// The values of the field `song` that are no song's id.
const NO_SONG: i64 = 0;
const RECOGNISE: i64 = -1;

pub fn chosen(fields: &Fields) -> Result<PerformanceId> {
    fields.need("performance").map(PerformanceId)
}

pub fn title(take: &Performance) -> String {
    let unnamed = if take.times.is_some() { "Practice" } else { "Free playing" };
    plain(take.song.as_deref().unwrap_or(unnamed))
}

pub fn page(request: &Request, id: PerformanceId) -> Result<Markup> {
    let Request { log, wording, .. } = request;
    let (take, passages) = (log.performance(id)?, log.passages(id)?);
    let songs = log.songs()?;
    let names = [&take.player, &take.piano].map(|name| phrases::name(name));
    let own: &[(&str, &dyn Display)] = &[("performance", &id)];
    let (length, (from, to)) = (take.length.seconds(), request.fields.span()?);
    let sliders =
        [("from", "From", from.unwrap_or_default()), ("to", "To", to.unwrap_or(take.length))];
    let other = [(NO_SONG, "No song"), (RECOGNISE, "Whatever it sounds like")];
    let other = other.into_iter().take(if take.times.is_some() { 1 } else { 2 });
    let main = html! {
        header #about data-refresh {
            p.eyebrow { (take.started_at.brief()) }
            h1 { (title(&take)) }
            p.quiet {
                (wording.totals(take.totals))
                @for name in names.iter().flatten() { " · " (name) }
            }
        }
        @if !passages.is_empty() {
            section {
                form #part method="post" action="/do/learn-take" data-length=(length) {
                    (hidden(own))
                    // Enter in the field for a name presses the first button.
                    button hidden formaction="/do/mark" {}
                    .reel { (frame::picture(id, None, None)) }
                    @for (name, label, value) in sliders {
                        label.slider {
                            (label) output {}
                            input type="range" aria-label=(label) step="any" min="0" max=(length) value=(value.seconds());
                            input type="hidden" name=(name);
                        }
                    }
                    .row {
                        (hear_buttons("Hear"))
                        a.button #notation href={ "/takes/" (id) "/notation" } { "Notation" }
                        button #cut formaction="/do/cut-take" { "Cut at the start" }
                    }
                    .row {
                        input.grow name="title" placeholder="A name, if you like" aria-label="A name for it";
                        button formaction="/do/mark" { "Mark it" }
                        button { "Learn it as a song" }
                    }
                }
            }
        }
        @if passages.len() > 1 {
            section #passages {
                h2 { "What is in it" }
                ul.list {
                    @for it in &passages {
                        @let how = it.bars.as_ref().map(|_| advice::run_through(&it.tally));
                        li {
                            button type="button" data-from=(it.from.seconds()) data-to=(it.to.seconds()) {
                                span {
                                    b { (advice::passage(it.song.as_deref().unwrap_or("Other playing"), &it.bars)) }
                                    small { (phrases::joined([remarks(it), how], ", ")) }
                                }
                                span.aside { (time_in_take(it.from)) }
                            }
                        }
                    }
                }
            }
        }
        section #edit data-refresh {
            h2 { "Put it right" }
            (action("edit-take", own, html! {
                (select_or(("Song", "song", "As it is"), other.chain(songs.iter().map(|it| (it.id.0, &*it.title)))))
                (select_who(log, "As it is")?)
                button { "Change" }
                button.danger formaction="/do/remove-take" { "Remove the take" }
            }))
        }
    };
    Ok(frame::page("Takes", &title(&take), (!passages.is_empty()).then_some("take"), main))
}

pub fn edit(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, .. } = request;
    let song = fields.get("song")?.map(|id| match id {
        NO_SONG => SongChoice::NoSong,
        RECOGNISE => SongChoice::Recognise,
        id => SongChoice::Given(SongId(id)),
    });
    let (player, piano) = (fields.get("player")?.map(PlayerId), fields.get("piano")?.map(PianoId));
    if song.is_none() && player.is_none() && piano.is_none() {
        return Err(Error::invalid("choose what to change"));
    }
    let id = chosen(fields)?;
    log.edit_performance(id, &Edit { song, player, piano, ..Edit::default() })?;
    Ok(Outcome::changed("The take has been changed.").then(format_args!("/takes/{id}")))
}

pub fn cut(request: &mut Request) -> Result<Outcome> {
    let (id, (at, _)) = (chosen(&request.fields)?, request.fields.span()?);
    request.log.split_performance(id, at.unwrap_or_default())?;
    Ok(Outcome::changed("The take has been cut in two.").then("/takes"))
}

pub fn remove(request: &mut Request) -> Result<Outcome> {
    request.log.remove_performances(&[chosen(&request.fields)?])?;
    Ok(Outcome::changed("Removed the take.").then("/takes"))
}

pub fn learn(request: &mut Request) -> Result<Outcome> {
    let (id, span) = (chosen(&request.fields)?, request.fields.span()?);
    learn_part(request, id, span)
}

pub fn learn_part(
    request: &mut Request,
    id: PerformanceId,
    span: (Option<Micros>, Option<Micros>),
) -> Result<Outcome> {
    let title = request.fields.get("title")?.map_or_else(|| request.log.next_untitled(), Ok)?;
    let song = request.log.learn_song(id, span, &title, |_| {})?;
    Ok(Outcome::changed(phrases::added_song(&song)).then(format_args!("/songs/{}", song.id)))
}
