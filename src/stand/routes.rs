//! Which screen answers which address.

use hyper::StatusCode;

use super::request::{Fields, Outcome, Reply, Request};
use super::screens::{
    add, discover, live, notation, piano, practise, song, songs, take, takes, today,
};
use super::{Stand, assets, frame, speaker};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{PerformanceId, SongId};
use crate::render::words::sentence;

pub fn answer(stand: &Stand, is_change: bool, path: &str, fields: Fields) -> Reply {
    let steps = Vec::from_iter(path.split('/').filter(|step| !step.is_empty()));
    let reply = match steps[..] {
        ["do", action] if is_change => act(stand, action, fields),
        _ if is_change => Err(nothing_here()),
        ["static", name] => assets::own(name).ok_or_else(nothing_here),
        ["engraver", _version, name] => stand.engraver.file(name),
        _ => Request::new(stand, fields).and_then(|request| show(&request, &steps)),
    };
    reply.unwrap_or_else(|error| {
        let status = match error.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Invalid | ErrorKind::Format => StatusCode::BAD_REQUEST,
            ErrorKind::Busy => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        match is_change || steps.first() == Some(&"part") {
            true => Reply::refusal(status, error),
            false => Reply::page(frame::failure(&sentence(error))).with(status),
        }
    })
}

/// Whole pages, and under `part` what their scripts and pictures fetch.
fn show(request: &Request, steps: &[&str]) -> Result<Reply> {
    let id = |step: &str| step.parse().map_err(|_| nothing_here());
    let page = match *steps {
        [] => today::page(request),
        ["live"] => live::page(request),
        ["practise"] => practise::page(request),
        ["songs"] => songs::page(request),
        ["songs", song] => song::page(request, SongId(id(song)?)),
        ["takes"] => takes::page(request),
        ["takes", take] => take::page(request, PerformanceId(id(take)?)),
        ["takes", take, "notation"] => notation::page(request, PerformanceId(id(take)?)),
        ["discover"] => discover::page(request),
        ["piano"] => piano::page(request),
        ["add"] => add::page(request),
        ["part", "score"] => return song::score(request),
        ["part", "bar"] => song::story(request),
        ["part", "roll"] => return takes::roll(request),
        ["part", "tones"] => return speaker::tones(request),
        _ => Err(nothing_here()),
    };
    page.map(Reply::page)
}

fn act(stand: &Stand, action: &str, fields: Fields) -> Result<Reply> {
    let action: fn(&mut Request) -> Result<Outcome> = match action {
        "choose-player" => today::choose_player,
        "choose-piano" => today::choose_piano,
        "set-daily-goal" => today::set_daily_goal,
        "finish-take" => live::finish_take,
        "mark" => live::mark,
        "learn-latest" => live::learn_latest,
        "drill" => practise::drill,
        "end-drill" => practise::end_drill,
        "edit-song" => song::edit,
        "remove-song" => song::remove,
        "add-goal" => song::add_goal,
        "remove-goal" => song::remove_goal,
        "dismiss" => song::dismiss,
        "restore" => song::restore,
        "correct-bars" => notation::correct_song,
        "edit-take" => take::edit,
        "cut-take" => take::cut,
        "learn-take" => take::learn,
        "remove-take" => take::remove,
        "name-mark" => takes::name_mark,
        "remove-mark" => takes::remove_mark,
        "undo" => takes::undo,
        "name-discovered" => discover::name,
        "add-service" => piano::add_service,
        "remove-service" => piano::remove_service,
        "play" => speaker::play,
        "stop-playing" => speaker::stop,
        "start-timer" => add::start_timer,
        "stop-timer" => add::stop_timer,
        "cancel-timer" => add::cancel_timer,
        "log-minutes" => add::log_minutes,
        "add-name" => add::add_name,
        "rename-player" => add::rename_player,
        "reanalyse" => add::reanalyse,
        "set-up" => add::set_up,
        "stop-job" => add::stop_job,
        _ => return Err(nothing_here()),
    };
    let mut request = Request::new(stand, fields)?;
    let mut outcome = action(&mut request)?;
    if outcome.is_change {
        outcome.undo = request.log.next_undo()?;
        stand.listener.log_has_changed();
    }
    Ok(Reply::json(&outcome))
}

fn nothing_here() -> Error {
    Error::not_found("the stand has no such page")
}
