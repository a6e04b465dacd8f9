//! One song: its score with the trouble in colour, each bar's story, and its progress and goals.

use std::fmt::Display;

use maud::{Markup, html};
use serde_json::json;

use super::{notation, songs};
use crate::error::{Error, Result};
use crate::model::{BarOptions, BarPractice, BarRange, By, GoalId, Song, SongId, SongState};
use crate::render::columns::bars::wrong;
use crate::render::phrases::{self, advice};
use crate::render::words::{plain, sentence};
use crate::render::{html as sections, svg};
use crate::stand::assets::Engraver;
use crate::stand::frame::{self, action, chip, empty, hear};
use crate::stand::request::{Outcome, Reply, Request};
use crate::tracker::SongOptions;
use crate::tracker::repertoire::goals::GoalOptions;

const SPOTS_OFFERED: usize = 8;
const DAYS_IN_A_STORY: usize = 4;

pub fn page(request: &Request, id: SongId) -> Result<Markup> {
    let (song, wording) = (songs::find(request, id)?, request.wording);
    let bars = if song.has_score() { bars(request, id)? } else { Vec::new() };
    let mut goals = request.log.goals(Some(request.player()))?;
    goals.retain(|it| it.goal.song == id);
    let own: &[(&str, &dyn Display)] = &[("song", &id)];
    let mut spots = Vec::from_iter(bars.iter().filter(|bar| bar.trouble.is_some()));
    BarPractice::put_trouble_first(&mut spots);
    let is_played = bars.iter().any(|bar| bar.total.plays > 0);
    let learned = request.log.learned_from(&song)?;
    let main = html! {
        header #about data-refresh {
            h1 { (plain(&song.title)) }
            p.quiet { (plain(&phrases::joined([song.composer.clone(), learned.map(phrases::provenance)], " · "))) }
            @if song.has_score() {
                .row {
                    a.button.primary href=(frame::practice_address(id, None, None)) { "Practise" }
                    @if is_played { (hear("Latest go", &[("song", &id), ("take", &"latest")])) }
                    (hear("As written", own))
                    button.print type="button" { "Print" }
                }
            }
        }
        section #progress data-refresh {
            @if is_played {
                @if !spots.is_empty() {
                    .row {
                        span.quiet { "Most trouble" }
                        @for bar in spots.iter().take(SPOTS_OFFERED) {
                            button type="button" data-spot=(bar.written) { (plain(&bar.name())) }
                        }
                    }
                }
                details { summary { "Progress" } (sections::progress::song(html! {}, &bars, wording)) }
            } @else if song.has_score() {
                p.quiet { "Once you have played it, its progress shows here and its trouble spots are coloured below." }
            } @else {
                (no_score(&song))
            }
            @for goal in &goals {
                (action("remove-goal", &[("goal", &goal.goal.id)], html! {
                    p.grow {
                        b { (advice::passage("Goal", &goal.goal.bars)) ": " (advice::target(&goal.goal)) }
                        small { (advice::standing(goal)) }
                    }
                    button { "Remove" }
                }))
            }
        }
        @if song.has_score() {
            p.quiet.key #song data-song=(id) {
                "Tap a bar for its story. " span.shaky { "trouble" } span.bad { "much trouble" }
                span.wrong { "● wrong note" } span.missed { "● often missed" }
            }
            (frame::score())
            aside #story hidden {}
        }
        section #settings data-refresh {
            (action("edit-song", own, html! {
                @for state in SongState::ALL { (chip("state", state.name(), state.name(), state == song.state)) }
            }))
            details { summary { "Set a goal for the whole song" } (goal_form(own, None)) }
            @if learned.is_some() { details { summary { "Put its bars right" } (notation::song_corrections(id)) } }
            details {
                summary { "Rename or remove it" }
                (action("edit-song", own, html! {
                    label.wide-field { "Title" input name="title" value=(song.title) required; }
                    button { "Rename" }
                    button.danger formaction="/do/remove-song" formnovalidate { "Remove the song" }
                }))
            }
        }
    };
    Ok(frame::page("Songs", &song.title, song.has_score().then_some("song"), main))
}

pub fn no_score(song: &Song) -> Markup {
    empty(
        "This song has only a title, so its bars cannot be followed. Add its score, or time your practice of it.",
        html! {
            (action("start-timer", &[("song", &song.id)], html! { button.primary { "Start the timer" } }))
            a.button href="/add" { "Add a score" }
        },
    )
}

fn bars(request: &Request, id: SongId) -> Result<Vec<BarPractice>> {
    request.log.bars(id, &request.own(), &BarOptions { recent_only: true, ..BarOptions::default() })
}

/// What `score.js` draws a song from.
pub fn score(request: &Request) -> Result<Reply> {
    let id = SongId(request.fields.need("song")?);
    let bars = bars(request, id)?;
    let named = bars.iter().map(|bar| {
        let state = svg::bars::class(std::slice::from_ref(bar));
        json!({ "bar": bar.written, "name": plain(&bar.name()), "state": state })
    });
    let habits = bars.iter().flat_map(|bar| {
        bar.trouble.iter().flat_map(|spot| &spot.habits).map(|habit| habit.in_bar(bar.written))
    });
    let musicxml = Engraver::address().map(|_| request.log.page_with_ids(id)).transpose()?;
    Ok(Reply::json(&json!({
        "bars": Vec::from_iter(named),
        "habits": Vec::from_iter(habits),
        "musicxml": musicxml.flatten(),
    })))
}

/// How one bar has gone, and what can be done about it.
pub fn story(request: &Request) -> Result<Markup> {
    let (id, written) = (SongId(request.fields.need("song")?), request.fields.need::<u32>("bar")?);
    let (bars, names) = (bars(request, id)?, request.wording.names);
    let at = bars.iter().position(|bar| bar.written == written);
    let at = at.ok_or_else(|| Error::not_found("the song has no such bar"))?;
    let (bar, range) = (&bars[at], BarPractice::range(&bars, at, at));
    // A bar is practised with its way in and its way out.
    let around = BarPractice::range(&bars, at.saturating_sub(1), (at + 1).min(bars.len() - 1));
    let own: &[(&str, &dyn Display)] = &[("song", &id), ("bars", &range)];
    let go = |label, take: &str| hear(label, &[("song", &id), ("bars", &around), ("take", &take)]);
    let days = bar.history(By::Day);
    Ok(html! {
        header {
            h2 { "Bar " (plain(&bar.name())) }
            button.close type="button" aria-label="Close" { "×" }
        }
        @match &bar.trouble {
            Some(spot) => p { b { (sentence(advice::trouble(spot, names))) } " " (advice::remedy(spot)) },
            None if bar.is_dismissed => p { "You have called it right as you play it." },
            None if days.is_empty() => p { "It has not been played lately." },
            None => p { "No trouble here." },
        }
        @if !days.is_empty() {
            table {
                thead { tr { th { "Day" } th { "Plays" } th { "Tempo" } th { "Wrong" } th { "Stops" } } }
                @for (day, tally) in &days[days.len().saturating_sub(DAYS_IN_A_STORY)..] {
                    tr {
                        td { (request.wording.last_played(Some(day.first_day()))) }
                        td { (tally.plays) }
                        td { @if let Some(tempo) = tally.tempo() { "♩=" (tempo.round()) } }
                        td { (wrong(tally)) }
                        td { (tally.stops) }
                    }
                }
            }
        }
        .row {
            a.button.primary href=(frame::practice_address(id, Some(&around), None)) { "Practise it" }
            @if !days.is_empty() { (go("First go", "first")) (go("Latest go", "latest")) }
            (hear("As written", &[("song", &id), ("bars", &around)]))
            @if bar.is_dismissed {
                (action("restore", own, html! { button { "Count its mistakes again" } }))
            } @else if bar.trouble.is_some() {
                (action("dismiss", own, html! { button { "It is right as I play it" } }))
            }
        }
        details { summary { "Set a goal for it" } (goal_form(own, bar.recent.tempo())) }
    })
}

fn goal_form(passage: &[(&str, &dyn Display)], tempo: Option<f64>) -> Markup {
    action(
        "add-goal",
        passage,
        html! {
            label { "Tempo, ♩ =" input type="number" name="tempo" min="10" max="400" value=[tempo.map(f64::round)]; }
            label { "On how many days" input type="number" name="days" min="1" value="3"; }
            label { "By" input type="date" name="due"; }
            button { "Set the goal" }
        },
    )
}

pub fn edit(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, .. } = request;
    let (title, state) = (fields.get("title")?, fields.choice("state")?);
    let options = SongOptions { title, state, ..SongOptions::default() };
    log.edit_song(SongId(fields.need("song")?), &options, None)?;
    Ok(Outcome::changed("The song has been changed."))
}

pub fn remove(request: &mut Request) -> Result<Outcome> {
    request.log.remove_song(SongId(request.fields.need("song")?))?;
    Ok(Outcome::changed("Removed the song. Its playing stays.").then("/songs"))
}

pub fn add_goal(request: &mut Request) -> Result<Outcome> {
    let (player, fields) = (Some(request.player()), &request.fields);
    let (bars, tempo, days) = (fields.get("bars")?, fields.get("tempo")?, fields.get("days")?);
    let options = GoalOptions { player, bars, tempo, days, since: None, due: fields.get("due")? };
    let goal = request.log.add_goal(SongId(fields.need("song")?), &options)?;
    Ok(Outcome::changed(format_args!("New goal: {}.", advice::target(&goal))))
}

pub fn remove_goal(request: &mut Request) -> Result<Outcome> {
    request.log.remove_goal(GoalId(request.fields.need("goal")?))?;
    Ok(Outcome::changed("Removed the goal."))
}

pub fn dismiss(request: &mut Request) -> Result<Outcome> {
    let (song, bars) = passage(request)?;
    request.log.dismiss(song, &bars, Some(request.player()))?;
    Ok(Outcome::changed(format_args!(
        "Mistakes are no longer counted in {}.",
        advice::ranges(&[bars])
    )))
}

pub fn restore(request: &mut Request) -> Result<Outcome> {
    let (song, bars) = passage(request)?;
    let restored = request.log.restore_dismissed(song, &bars, Some(request.player()))?;
    Ok(Outcome::changed(format_args!(
        "Mistakes are counted again in {}.",
        advice::ranges(&restored)
    )))
}

fn passage(request: &Request) -> Result<(SongId, BarRange)> {
    Ok((SongId(request.fields.need("song")?), request.fields.need("bars")?))
}
