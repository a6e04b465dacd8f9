//! `piano show`: one piano's use, services and health.

use super::screen::Align::{Left, Right};
use super::screen::{ALERT, BAR, QUIET, Screen, bar};
use crate::model::{KeyDue, PianoState};
use crate::render::phrases::{self, DUE_SHOWN, Wording};
use crate::render::scale::Scale;
use crate::render::words::{count, plain};

const BAR_WIDTH: usize = 20;
const PITCHES_SHOWN: usize = 8;

pub fn piano(state: &PianoState, wording: Wording) -> String {
    let mut screen = Screen::titled(
        &format!("Piano {}", plain(&state.piano.name)),
        &wording.piano(&state.piano),
    );
    screen.field("Use", &phrases::usage(state));
    if state.services.is_empty() {
        screen.field("Services", "none logged");
    }
    for (at, service) in state.services.iter().rev().enumerate() {
        let label = if at == 0 { "Services" } else { "" };
        screen.field(label, &format!("#{} {}", service.id, wording.service(service)));
    }
    screen.field("Tuning", &phrases::tuning(state));
    pitches(&mut screen, state);
    screen.field("Recorder", &phrases::silence(state).unwrap_or_default());
    screen.field("Key health", &phrases::health(state));
    attention(&mut screen, state, wording);
    screen.finish()
}

/// Readings that are evenly spread from the latest back to the first.
fn pitches(screen: &mut Screen, state: &PianoState) {
    let (all, shown) = (state.pitches.len(), state.pitches.len().min(PITCHES_SHOWN));
    for at in (0..shown).rev() {
        let reading = state.pitches[at * (all - 1) / (shown - 1).max(1)];
        screen.field(if at + 1 == shown { "Pitch" } else { "" }, &phrases::pitch_reading(reading));
    }
    screen.field("Drift", &phrases::drift(state).unwrap_or_default());
}

/// What a wear report adds about a piano, if there is anything to add.
pub(super) fn summary(screen: &mut Screen, state: &PianoState, named: bool, wording: Wording) {
    let last = state.services.last();
    if named && (last.is_some() || !state.due.is_empty() || !state.hints.is_empty()) {
        screen.heading(&format!("Piano {}", plain(&state.piano.name)));
    }
    if let Some(service) = last {
        screen.field("Serviced", &wording.service(service));
    }
    attention(screen, state, wording);
}

/// The keys that reach the service interval first, and those that may be failing.
fn attention(screen: &mut Screen, state: &PianoState, wording: Wording) {
    if let (Some(top), Some(interval)) = (state.piano.service_interval, phrases::interval(state)) {
        screen.field("Interval", &interval);
        let row = |due: &KeyDue| {
            [
                wording.key(due.key).into(),
                count(due.since_service).into(),
                bar(BAR, Scale { top }.share(due.since_service), BAR_WIDTH),
                phrases::percent(due.since_service, top).into(),
                wording.due(due).into(),
            ]
        };
        if !state.due.is_empty() {
            screen.gap();
            let columns = [
                ("key", Left),
                ("since service", Right),
                ("", Left),
                ("", Right),
                ("at the recent rate", Left),
            ];
            screen.table(columns, state.due.iter().take(DUE_SHOWN).map(row));
        }
    }
    if !state.hints.is_empty() {
        screen.gap();
        for hint in &state.hints {
            screen.paragraph(ALERT, &format!("! {}", wording.hint(hint)));
        }
        screen.paragraph(QUIET, phrases::HINT_CAVEAT);
    }
}
