//! What a technician asks of each piano: its use, its services, and which keys need looking at.

use maud::{Markup, html};

use super::heading;
use crate::model::{Hint, PianoState, Wear};
use crate::render::phrases::{self, DUE_SHOWN, SERVICES_SHOWN, Wording};
use crate::render::scale::Scale;
use crate::render::svg;
use crate::render::words::count;

/// Pianos after this many get no picture of their keyboard, to keep the page small.
const KEYBOARDS_SHOWN: usize = 8;

pub fn section(pianos: &[(PianoState, Wear)], wording: Wording) -> Markup {
    let several = pianos.len() > 1;
    html! {
        section.long #service {
            (heading("Service", "The state of each piano today, whatever the filter."))
            @for (at, (state, wear)) in pianos.iter().enumerate() {
                article {
                    header {
                        h3 { (phrases::name(&state.piano.name).unwrap_or("Default piano".into())) }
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

fn facts(state: &PianoState, wording: Wording) -> Markup {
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
            dt { "Key health" }
            dd { (phrases::health(&state.hints)) }
        }
    }
}
