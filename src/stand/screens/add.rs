//! Add: files, the timer and typed minutes, and for a studio the grid of players and the worklist.

use maud::{Markup, html};

use super::songs;
use crate::error::{Error, Result};
use crate::model::{Filter, HandSpan, Keyboard, Performance, Player, SongId, When};
use crate::render::html::{pianos, studio};
use crate::render::phrases;
use crate::render::words::{duration, plain, sentence};
use crate::stand::frame::{self, action, select_or, select_who};
use crate::stand::jobs::Level;
use crate::stand::request::{Outcome, Request};
use crate::tracker::playing::timer::{Timer, TimerStart, TimerStop};
use crate::tracker::setup::Download;
use crate::tracker::{LogEntry, clock};

const MINUTES_OFFERED: [u16; 6] = [5, 10, 15, 20, 30, 60];
const DATE_ORDERS: [(&str, &str); 2] = [("dmy", "The day first"), ("mdy", "The month first")];
/// The fields that overrule what an import would do by itself.
const OVERRIDES: [(&str, &str); 3] = [
    ("again", "Count it even if it was added before"),
    ("any-sound", "Keep sound that seems to be no piano"),
    ("remove-many", "Remove all entries that a diary has lost"),
];

pub fn page(request: &Request) -> Result<Markup> {
    let Request { log, stand, wording, .. } = request;
    let lines = stand.jobs.lines();
    let songs = songs::in_order(request)?;
    let song =
        || select_or(("Song", "song", "Any"), songs.iter().map(|(it, _)| (it.id, &*it.title)));
    let mut unread = lines.iter().take_while(|it| it.0 != Level::Reanalysed);
    let has_new_songs = unread.any(|it| it.0 == Level::NewSong) && log.count_recordings()? > 0;
    let missing = Vec::from_iter(Download::ALL.iter().filter(|it| it.require().is_err()));
    let main = html! {
        header { h1 { "Add" } }
        section {
            form #upload {
                label.drop {
                    input type="file" multiple;
                    b { "Drop files here, or tap to choose" }
                    small { "Scores, MIDI, a phone's recording, a diary or a pupil's log" }
                }
                details {
                    summary { "Say more about them first" }
                    .row {
                        (select_or(("MIDI and text files are", "as", "Playing"), [("score", "Scores")]))
                        (select_who(log, "As on Today")?)
                        label { "Played on the day" input type="date" name="day"; }
                        (select_or(("A diary's dates have", "date-order", "Whatever is plain"), DATE_ORDERS))
                        label { "A log is from" input name="pupil" placeholder="The pupil's name"; }
                    }
                    .row {
                        @for (name, label) in OVERRIDES { label.toggle { input type="checkbox" name=(name); (label) } }
                    }
                }
            }
            #job hidden {
                (action("stop-job", &[], html! { label.grow { span {} progress {} } button { "Stop" } }))
            }
            ul #unsent .said {}
            #said data-refresh {
                @if has_new_songs {
                    (action("reanalyse", &[], html! { button.primary { "Look for the new songs in earlier playing" } }))
                }
                ul.said {
                    @for (level, words) in &lines {
                        li.warning[*level == Level::Warning].error[*level == Level::Error] { (plain(words)) }
                    }
                }
            }
        }
        #rest data-refresh {
            .columns {
                section #timer {
                    h2 { "Timer" }
                    @match log.timer()? {
                        Some(timer) => (running(&timer)),
                        None => {
                            p.quiet { "For a piano with no MIDI. It runs on when this page is closed." }
                            (action("start-timer", &[], html! { (song()) button.primary { "Start" } }))
                        }
                    }
                }
                section #minutes-typed {
                    h2 { "Practice that was not recorded" }
                    (action("log-minutes", &[], html! {
                        (song())
                        label { "Day, if not today" input type="date" name="day"; }
                        (minutes(&MINUTES_OFFERED))
                    }))
                }
            }
            @if log.players()?.len() > 1 { (studio::section(&log.studio(&Filter::default())?, *wording)) }
            @if log.pianos()?.len() > 1 { (pianos::worklist(&Vec::from_iter(&log.fleet(None)?), *wording)) }
            section #names {
                h2 { "Players and pianos" }
                (action("add-name", &[], html! {
                    input.grow name="name" placeholder="A name" aria-label="The name" required;
                    button name="kind" value="player" { "Add a player" }
                    button name="kind" value="piano" { "Add a piano" }
                    button formaction="/do/rename-player" { "Rename whoever is playing" }
                }))
            }
            @if !missing.is_empty() {
                section #downloads {
                    h2 { "Downloads" }
                    @for it in missing {
                        (action("set-up", &[], html! {
                            p.grow { b { "The " (it.name) ", for " (it.purpose) } small { (it.title) ", " (it.terms) } }
                            button name="download" value=(it.name) { "Get it (" (it.megabytes) " MB)" }
                        }))
                    }
                }
            }
        }
    };
    Ok(frame::page("Add", "Add", Some("add"), main))
}

fn minutes(offered: &[u16]) -> Markup {
    html! { .row { @for minutes in offered { button name="minutes" value=(minutes) { (minutes) " min" } } } }
}

/// A timer that is running. One that may have been forgotten asks how long the playing was.
pub fn running(timer: &Timer) -> Markup {
    let is_doubtful = timer.elapsed > Timer::LONGEST_UNCONFIRMED;
    action(
        "stop-timer",
        &[],
        html! {
            p.grow {
                b.clock data-seconds=(timer.elapsed.seconds().floor()) { (duration(timer.elapsed)) }
                small {
                    @if let Some(song) = &timer.song { (plain(&song.title)) ", " }
                    "since " (timer.started_at.brief())
                    @if is_doubtful { ". Was it forgotten? Say how long you played." }
                }
            }
            @if is_doubtful {
                (minutes(&MINUTES_OFFERED[2..]))
                @if timer.elapsed <= Timer::LONGEST { button name="all" value="yes" { "All of it" } }
            } @else {
                button.primary { "Stop and log it" }
            }
            button formaction="/do/cancel-timer" { "Cancel" }
        },
    )
}

pub fn start_timer(request: &mut Request) -> Result<Outcome> {
    let (song, piano, player) =
        (request.fields.get("song")?.map(SongId), Some(request.piano()), Some(request.player()));
    let earlier =
        request.log.start_timer(&TimerStart { song, piano, player, ..TimerStart::default() })?;
    let earlier = earlier.map(|it| logged(request, &it));
    Ok(Outcome::changed(phrases::joined([earlier, Some("Started the timer.".into())], " ")))
}

pub fn stop_timer(request: &mut Request) -> Result<Outcome> {
    let Request { log, fields, .. } = request;
    let end = fields.time("minutes", 60.0)?.zip(log.timer()?);
    let at = end.map(|(length, timer)| clock::later(timer.started_at, length)).transpose()?;
    let confirmed = at.is_some() || fields.text("all").is_some();
    let at = at.map(|end| When::Exact(end.date_time()));
    let entry = log.stop_timer(&TimerStop { at, confirmed, ..TimerStop::default() })?;
    Ok(Outcome::changed(logged(request, &entry)))
}

pub fn cancel_timer(request: &mut Request) -> Result<Outcome> {
    request.log.cancel_timer()?;
    Ok(Outcome::changed("Cancelled the timer; nothing was logged."))
}

pub fn log_minutes(request: &mut Request) -> Result<Outcome> {
    let (piano, player, fields) = (Some(request.piano()), Some(request.player()), &request.fields);
    let (song, length) = (fields.get("song")?.map(SongId), fields.time("minutes", 60.0)?);
    let at = fields.get("day")?.filter(|&day| day != request.wording.today).map(When::Date);
    let entry =
        request.log.log(&LogEntry { song, length, at, piano, player, ..LogEntry::default() })?;
    Ok(Outcome::changed(logged(request, &entry)))
}

fn logged(request: &Request, entry: &Performance) -> String {
    format!("{}.", request.wording.logged(entry))
}

pub fn add_name(request: &mut Request) -> Result<Outcome> {
    let name: String = request.fields.need("name")?;
    let name = match request.fields.text("kind") {
        Some("piano") => request.log.add_piano(&name, Keyboard::FULL)?.name,
        _ => request.log.add_player(&name, HandSpan::MEDIUM)?.name,
    };
    Ok(Outcome::changed(format_args!(
        "Added {}. Today has the choice of who plays, and on what.",
        plain(&name)
    )))
}

pub fn rename_player(request: &mut Request) -> Result<Outcome> {
    let player = request.log.find_player(&request.player().to_string())?;
    request.log.update_player(&Player { name: request.fields.need("name")?, ..player })?;
    Ok(Outcome::changed("The player has the new name."))
}

pub fn reanalyse(request: &mut Request) -> Result<Outcome> {
    request.stand.jobs.add("Looking through earlier playing".into(), |log, job| {
        let progress = job.progress();
        let all = log
            .reanalyse(&Filter::default(), |it| progress(it.done, it.performances))?
            .performances;
        job.say(
            Level::Reanalysed,
            format_args!(
                "Looked through {}.",
                phrases::counted(all as i64, "performance", "performances")
            ),
        );
        Ok(())
    })?;
    Ok(Outcome::default())
}

pub fn set_up(request: &mut Request) -> Result<Outcome> {
    let wanted = Download::ALL.iter().find(|it| request.fields.text("download") == Some(it.name));
    let download = wanted.ok_or_else(|| Error::not_found("there is no such download"))?;
    request.stand.jobs.add(format!("Fetching {}", download.title), |_, job| {
        download.set_up(None)?;
        job.say(Level::Done, sentence(format_args!("the {} is ready", download.name)));
        Ok(())
    })?;
    Ok(Outcome::said(format_args!("Fetching {}.", download.title)))
}

pub fn stop_job(request: &mut Request) -> Result<Outcome> {
    request.stand.jobs.stop_present();
    Ok(Outcome::default())
}
