//! What a technician asks of each piano: its use, its services, and which keys need looking at.

use maud::{Markup, html};

use super::heading;
use crate::model::{Hint, PianoState, Wear};
use crate::render::phrases::{self, DUE_SHOWN, SERVICES_SHOWN, Wording};
use crate::render::scale::Scale;
use crate::render::svg;
use crate::render::words::{count, duration, plain};

/// Pianos after this many get no picture of their keyboard, to keep the page small.
const KEYBOARDS_SHOWN: usize = 8;

/// A line for each piano. `pianos` are in order of urgency.
pub fn worklist(pianos: &[&PianoState], wording: Wording) -> Markup {
    let states = || pianos.iter().copied();
    html! {
        section.long #worklist {
            (heading("Worklist", &format!("{}. The most urgent come first.", phrases::fleet(states()))))
            table {
                thead {
                    tr { th { "Piano" } th.jobs { "To do" } th { "Use since tuning" } th.wide { "Use a day" } th.wide { "Last played" } }
                }
                @for state in states() {
                    tr.urgent[state.needs_attention()] {
                        td { b { (name(state)) } @if let Some(room) = &state.piano.room { p.quiet { (plain(room)) } } }
                        td.jobs { @for job in wording.jobs(state) { p { (job) } } }
                        td {
                            (duration(state.use_since_tuning))
                            p.quiet { (state.last_tuning().map_or("none logged".into(), |tuning| phrases::date(tuning.day()))) }
                        }
                        td.wide { (duration(state.recent_daily_use)) }
                        td.wide { (wording.last_played(state.last_played)) }
                    }
                }
            }
            @if states().any(|state| !state.hints.is_empty()) { p.quiet { (phrases::HINT_CAVEAT) } }
        }
    }
}

pub fn name(state: &PianoState) -> String {
    phrases::name(&state.piano.name).unwrap_or("Default piano".into())
}

pub fn section(pianos: &[(PianoState, Wear)], wording: Wording) -> Markup {
    let several = pianos.len() > 1;
    html! {
        section.long #service {
            (heading("Service", "The state of each piano today, whatever the filter."))
            @for (at, (state, wear)) in pianos.iter().enumerate() {
                article {
                    header {
                        h3 { (name(state)) }
                        p.quiet { (wording.piano(&state.piano)) }
                    }
                    @if several {
                        @if at < KEYBOARDS_SHOWN { (svg::keyboard::slim(wear, &state.hints, wording).inline()) }
                        (hints(&state.hints, wording))
                    }
                    (facts(state, wording))
                }
            }
        }
    }
}

pub fn hints(hints: &[Hint], wording: Wording) -> Markup {
    html! {
        @if !hints.is_empty() {
            .hints {
                ul { @for hint in hints { li { "▲ " (wording.hint(hint)) } } }
                p { (phrases::HINT_CAVEAT) }
            }
        }
    }
}

pub fn facts(state: &PianoState, wording: Wording) -> Markup {
    html! {
        dl.facts {
            dt { "Use" }
            dd { (phrases::usage(state)) }
            dt { "Services" }
            dd {
                @if state.services.is_empty() { "none logged" }
                ul { @for service in state.services.iter().rev().take(SERVICES_SHOWN) { li { (wording.service(service)) } } }
            }
            @if let (Some(top), Some(interval)) = (state.piano.service_interval, phrases::interval(state)) {
                dt { "Service interval" }
                dd {
                    p { (interval) }
                    @for due in state.due.iter().take(DUE_SHOWN) {
                        .due {
                            span { (wording.key(due.key)) }
                            span.gauge { span style=(format!("width:{:.0}%", Scale { top }.share(due.since_service) * 100.0)) {} }
                            span { (count(due.since_service)) ", " (wording.due(due)) }
                        }
                    }
                }
            }
            dt { "Tuning" }
            dd { (phrases::tuning(state)) }
            @if let Some(pitch) = phrases::pitch(state) { dt { "Pitch" } dd { (pitch) } }
            @if let Some(silence) = phrases::silence(state) { dt { "Recorder" } dd { (silence) } }
            dt { "Key health" }
            dd { (phrases::health(state)) }
        }
    }
}
