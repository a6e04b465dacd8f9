//! Takes: the marks and the days of playing, as piano rolls.

use chrono::{Days, NaiveDate};
use maud::{Markup, html};

use super::take;
use crate::error::{Error, ErrorKind, Result, unless};
use crate::model::{Filter, Mark, MarkId, Micros, Performance, When};
use crate::render::words::{duration, plain};
use crate::render::{phrases, svg};
use crate::stand::frame::{self, action, empty, hear_buttons, picture};
use crate::stand::request::{Outcome, Reply, Request, address};

const NO_TAKES: &str = "There are no takes yet. Whatever you play on a connected piano appears here, \
    and so do the recordings that you add.";
const DAYS_SHOWN: usize = 5;
/// More marks than this are found by searching.
const MARKS_SHOWN: usize = 6;
const MARKS_FOUND: usize = 60;

pub fn page(request: &Request) -> Result<Markup> {
    let Request { log, fields, settings, wording, .. } = request;
    let (chosen, search) = (fields.get::<NaiveDate>("until")?, fields.text("search"));
    let (mut days, mut until) = (Vec::new(), chosen.map(When::Date));
    let latest = |until| {
        unless(ErrorKind::NotFound, log.latest_performance(&Filter { until, ..Filter::default() }))
    };
    let earlier = loop {
        let Some(day) = latest(until)?.map(|it| it.started_at.day(settings.day_ends_at)) else {
            break None;
        };
        if days.len() == DAYS_SHOWN {
            break Some(day);
        }
        let whole = Some(When::Date(day));
        days.push((
            day,
            log.performances(&Filter { since: whole, until: whole, ..Filter::default() })?,
        ));
        until = Some(When::Date(day - Days::new(1)));
    };
    let shown = if fields.text("marks").or(search).is_some() { MARKS_FOUND } else { MARKS_SHOWN };
    let marks = log.latest_marks(&Filter::default(), search.unwrap_or_default(), shown)?;
    let has_several = log.players()?.len() > 1;
    let main = html! {
        header.bench {
            h1 { "Takes" }
            a.button href="/discover" { "Find songs" }
        }
        #takes data-refresh {
            @if let Some(step) = log.next_undo()? {
                (action("undo", &[("step", &step), ("finish", &"yes")], html! {
                    p.grow.quiet { "The latest change was " (plain(&step)) "." }
                    button { "Undo it" }
                }))
            }
            @if chosen.is_none() && (search.is_some() || !marks.is_empty()) {
                section #marks {
                    h2 { "Marks" }
                    @if search.is_some() || marks.len() >= MARKS_SHOWN {
                        form.row action="/takes" {
                            input.grow type="search" name="search" value=[search]
                                placeholder="Search by name" aria-label="Search the marks";
                            button name="marks" value="all" { "Show" }
                        }
                    }
                    @if marks.is_empty() { p.quiet { "No mark has that in its name." } }
                    .cards { @for it in marks.iter().rev() { (mark(request, it)) } }
                }
            }
            @if days.is_empty() {
                section {
                    (empty(
                        if chosen.is_some() { "Nothing was played by then." } else { NO_TAKES },
                        html! { a.button.primary href="/add" { "Add a recording" } },
                    ))
                }
            }
            @for (day, takes) in &days {
                section {
                    h2 { (day.format("%A")) " " span.quiet { (wording.last_played(Some(*day))) } }
                    .cards { @for take in takes.iter().rev() { (card(take, has_several)) } }
                }
            }
            @if earlier.is_some() || chosen.is_some() {
                form.row.last action="/takes" {
                    @if let Some(day) = earlier { a.button href={ "/takes?until=" (day) } { "Earlier" } }
                    input type="date" name="until" value=[chosen] aria-label="A day" required;
                    button { "Go to this day" }
                }
            }
        }
    };
    Ok(frame::page("Takes", "Takes", None, main))
}

fn card(take: &Performance, has_several: bool) -> Markup {
    let time =
        take.started_at.has_time().then(|| take.started_at.date_time().format("%H:%M").to_string());
    let player = has_several.then(|| plain(&take.player));
    html! {
        a.card href={ "/takes/" (take.id) } {
            @if take.times.is_none() { (picture(take.id, None, None)) }
            b { (take::title(take)) }
            small { (phrases::joined([time, Some(phrases::time(take.totals)), player], " · ")) }
        }
    }
}

fn mark(request: &Request, mark: &Mark) -> Markup {
    let key = mark.key.map(|key| request.wording.tonality(key));
    let tempo = mark.bpm.map(|bpm| format!("{bpm:.0} bpm"));
    let facts = [Some(mark.started_at.brief()), Some(duration(mark.length())), key, tempo];
    let fields: &[(&str, &dyn std::fmt::Display)] = &[
        ("mark", &mark.id.0),
        ("performance", &mark.performance),
        ("from", &mark.from.seconds()),
        ("to", &mark.to.seconds()),
    ];
    html! {
        .card {
            a href=(part(format!("/takes/{}", mark.performance), Some(mark.from), Some(mark.to))) {
                (picture(mark.performance, Some(mark.from), Some(mark.to)))
            }
            small { (phrases::joined(facts, " · ")) }
            (action("name-mark", fields, html! {
                input.grow name="name" value=[&mark.name] placeholder="Name it" aria-label="Its name";
                button { "Save" }
            }))
            (action("remove-mark", fields, html! { (hear_buttons("Hear")) button.danger { "Remove" } }))
        }
    }
}

/// The address of a page for a part of a performance.
pub fn part(path: String, from: Option<Micros>, to: Option<Micros>) -> String {
    let [from, to] = [from, to].map(|time| time.map(|time| time.seconds().to_string()));
    address(path, &[("from", from), ("to", to)])
}

pub fn roll(request: &Request) -> Result<Reply> {
    let (id, (from, to)) = (take::chosen(&request.fields)?, request.fields.span()?);
    let span = from.unwrap_or_default()..to.unwrap_or(request.log.performance(id)?.length);
    let mut notes = Vec::new();
    request.log.each_note(&Filter { performance: Some(id), ..Filter::default() }, |row| {
        notes.extend(span.contains(&row.note.onset).then_some(*row.note));
        Ok(())
    })?;
    Ok(Reply::of("image/svg+xml", svg::roll(&notes, span)))
}

pub fn name_mark(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, .. } = request;
    log.rename_mark(MarkId(fields.need("mark")?), fields.text("name").unwrap_or_default())?;
    Ok(Outcome::changed("The mark has its new name."))
}

pub fn remove_mark(request: &mut Request) -> Result<Outcome> {
    request.log.remove_marks(&[MarkId(request.fields.need("mark")?)])?;
    Ok(Outcome::changed("Removed the mark. Its playing stays."))
}

/// Undoes only the step that the user was shown, since another browser or a job may have made a later one.
pub fn undo(request: &mut Request) -> Result<Outcome> {
    // The step may be a change of player, which the open take must not follow.
    if request.fields.text("finish").is_some() {
        request.stand.listener.finish_take()?;
    }
    if request.log.next_undo()?.as_deref() != request.fields.text("step") {
        return Err(Error::invalid(
            "the log has been changed since; Takes shows what can be undone",
        ));
    }
    let undone = request.log.undo()?;
    request.stand.listener.log_has_changed();
    Ok(Outcome::said(
        undone.map_or("There is nothing to undo.".into(), |it| format!("Undid {it}.")),
    ))
}
