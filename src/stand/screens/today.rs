//! Today: the minutes against the goal, the plan, the last debrief, and who is playing.

use chrono::Datelike;
use maud::{Markup, html};

use super::songs;
use crate::error::Result;
use crate::model::{Debrief, Micros, Overview, PianoId, Plan, Player, PlayerId};
use crate::render::Wording;
use crate::render::phrases::{self, WEEKDAYS, advice, debrief};
use crate::render::words::{duration, plain};
use crate::stand::frame::{self, action, chip, empty};
use crate::stand::request::{Outcome, Request};

const SONGS_SHOWN: usize = 6;
const GOALS_OFFERED: [u16; 6] = [10, 15, 20, 30, 45, 60];

pub fn page(request: &Request) -> Result<Markup> {
    let (overview, wording) = (request.log.overview(Some(request.player()))?, request.wording);
    let main = html! {
        #today data-refresh {
            header {
                p.eyebrow { (overview.today.format("%A %-d %B")) }
                h1 { (phrases::name(&overview.player).unwrap_or("Today".into())) }
                (who(request)?)
            }
            @if let Some(timer) = request.log.timer()? { section { (super::add::running(&timer)) } }
            .columns {
                div {
                    (minutes(&overview))
                    @if overview.log_is_empty && overview.plan.next.is_empty() {
                        section { (welcome()) }
                    } @else {
                        (plan(&overview.plan, wording))
                    }
                }
                div {
                    @if let Some(latest) = &overview.debrief { section #debrief { (self::debrief(latest, wording)) } }
                    @if overview.can_discover { section { (super::discover::offer()) } }
                    @if !overview.recent_songs.is_empty() {
                        section #recent {
                            h2 { "Recent songs" }
                            ul.list {
                                @for song in overview.recent_songs.iter().take(SONGS_SHOWN) {
                                    li { (songs::link(&song.song, Some(song), wording, &format!("/songs/{}", song.song.id))) }
                                }
                            }
                        }
                    }
                    @if overview.lifetime.presses > 0 {
                        a.odometer href="/piano" { "So far: " (wording.totals(overview.lifetime)) }
                    }
                }
            }
        }
    };
    Ok(frame::page("Today", "Today", None, main))
}

fn welcome() -> Markup {
    empty(
        "Nothing has been played yet. With a MIDI piano connected, just play. \
         With an acoustic one, start the timer or add a recording from your phone.",
        html! {
            (action("start-timer", &[], html! { button.primary { "Start the timer" } }))
            a.button href="/add" { "Add a score or a recording" }
        },
    )
}

fn who(request: &Request) -> Result<Markup> {
    let (players, pianos) = (request.log.players()?, request.log.pianos()?);
    let fixed = &request.stand.recording;
    Ok(html! {
        @if players.len() > 1 && fixed.player.is_none() {
            (action("choose-player", &[], html! {
                span.quiet { "Who is playing" }
                @for it in &players { (chip("player", it.id, &it.name, it.id == request.player())) }
            }))
        }
        @if pianos.len() > 1 && fixed.piano.is_none() {
            (action("choose-piano", &[], html! {
                span.quiet { "On" }
                @for it in &pianos { (chip("piano", it.id, &it.name, it.id == request.piano())) }
            }))
        }
    })
}

fn minutes(overview: &Overview) -> Markup {
    let weekday = overview.today.weekday().num_days_from_monday() as usize;
    let (times, goal) = (overview.week.map(|day| day.practice()), overview.plan.daily_goal);
    let share = |time: Micros, of: Micros| (100 * time.0 / of.0.max(1)).min(100);
    let longest = times.into_iter().chain(goal).max().unwrap_or_default();
    html! {
        section #minutes {
            .ring style={ "--share:" (goal.map_or(0, |goal| share(times[weekday], goal))) "%" } {
                b { (phrases::minutes(times[weekday])) }
                span { @match goal { Some(goal) => { "of " (duration(goal)) }, None => "min" } }
            }
            div {
                ol.week {
                    @for (day, time) in times.into_iter().enumerate() {
                        @let is_met = overview.week_goals[day].is_some_and(|goal| time >= goal);
                        li.now[day == weekday].met[is_met] aria-label={ (WEEKDAYS[day]) ": " (duration(time)) } {
                            i style={ "--share:" (share(time, longest)) "%" } {}
                            (WEEKDAYS[day][..1])
                        }
                    }
                }
                p.quiet {
                    (duration(times.into_iter().sum())) " this week"
                    @if overview.streak > 1 { ", " (phrases::days(overview.streak)) " in a row" }
                }
            }
            details {
                summary { @if goal.is_some() { "Change the daily goal" } @else { "Set a daily goal" } }
                (action("set-daily-goal", &[], html! {
                    @for minutes in GOALS_OFFERED {
                        @let time = Micros::from_secs(60 * i64::from(minutes));
                        (chip("minutes", minutes, &duration(time), goal == Some(time)))
                    }
                    (chip("minutes", "", "None", goal.is_none()))
                }))
            }
        }
    }
}

pub fn plan(plan: &Plan, wording: Wording) -> Markup {
    let dated =
        plan.goals.iter().filter_map(|it| Some(advice::readiness(it, it.readiness.as_ref()?)));
    html! {
        section #plan {
            h2 { "Practise next" }
            @if let Some(words) = advice::plan_so_far(plan) { p.quiet { (words) } }
            @if plan.today().is_empty() { p.quiet { (advice::NOTHING_NEXT) } }
            ol.list {
                @for next in plan.today() {
                    li.done[next.is_done] {
                        a href=(frame::practice_address(next.song.id, next.bars.as_ref(), next.tempo)) {
                            span.tick { @if next.is_done { "✓" } }
                            span { b { (advice::task(next)) } small { (advice::reason(&next.reason, wording.names)) } }
                        }
                    }
                }
            }
            @for (verdict, lines) in dated {
                h3 { (verdict) }
                ul.quiet { @for line in lines { li { (line) } } }
            }
        }
    }
}

pub fn debrief(latest: &Debrief, wording: Wording) -> Markup {
    html! {
        h2 { "How it went" }
        p.quiet { (wording.last_played(Some(latest.day))) }
        @for piece in &latest.pieces {
            @let (title, lines) = debrief::piece(piece);
            div {
                h3 { a href={ "/songs/" (piece.song.id) } { (title) } }
                @for line in lines { p { (line) } }
            }
        }
        p.quiet { (debrief::closing(latest, wording).unwrap_or_else(|| wording.totals(latest.totals))) }
    }
}

/// A take goes to whoever is playing when it is stored, so the one that is open is ended first.
pub fn choose_player(request: &mut Request) -> Result<Outcome> {
    let player = PlayerId(request.fields.need("player")?);
    request.stand.listener.finish_take()?;
    request.log.change_settings(|settings| settings.player = player)?;
    let name = request.log.find_player(&player.to_string())?.name;
    request.stand.listener.log_has_changed();
    Ok(Outcome::said(format_args!("{} is playing.", plain(&name))))
}

pub fn choose_piano(request: &mut Request) -> Result<Outcome> {
    let piano = PianoId(request.fields.need("piano")?);
    request.stand.listener.finish_take()?;
    request.log.change_settings(|settings| settings.piano = piano)?;
    let name = request.log.find_piano(&piano.to_string())?.name;
    request.stand.listener.log_has_changed();
    Ok(Outcome::said(format_args!("Playing counts for the piano {}.", plain(&name))))
}

/// Where there are several players, the goal is that of the one who is playing. Choosing none takes
/// away their own, or else everyone's.
pub fn set_daily_goal(request: &mut Request) -> Result<Outcome> {
    let minutes = request.fields.get("minutes")?;
    let player = request.log.find_player(&request.player().to_string())?;
    if player.daily_goal_minutes.is_some() || minutes.is_some() && request.log.players()?.len() > 1
    {
        request.log.update_player(&Player { daily_goal_minutes: minutes, ..player })?;
    } else {
        request.log.change_settings(|settings| settings.daily_goal_minutes = minutes)?;
    }
    let goal = request.log.plan(&request.own())?.daily_goal.map_or("none".into(), duration);
    Ok(Outcome::changed(format_args!("The daily goal is now {goal}.")))
}
