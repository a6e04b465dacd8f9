//! `report fleet`: a line for each piano, and then the jobs that need doing.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, QUIET, Screen, Text, styled};
use crate::model::{Micros, PianoState};
use crate::render::phrases::{self, RECORDER_SILENT, Wording};
use crate::render::words::{count, duration, plain};

/// `fleet` is in order of urgency.
pub fn fleet(fleet: &[PianoState], wording: Wording) -> String {
    let mut screen = Screen::titled(&format!("Fleet: {}", phrases::fleet(fleet.iter())), "");
    let columns = [
        ("piano", Fit),
        ("faults", Left),
        ("due", Right),
        ("since tuning", Right),
        ("a day", Right),
        ("last played", Left),
    ];
    screen.table(columns, fleet.iter().map(|state| row(state, wording)));
    if fleet.iter().any(|state| state.last_tuning().is_none()) {
        screen.gap();
        screen.paragraph(QUIET, "* No tuning is logged, so these are all its hours of use.");
    }
    if fleet.iter().any(|state| !state.pitches.is_empty()) {
        screen.heading("Pitch");
    }
    for (state, pitch) in fleet.iter().filter_map(|state| Some((state, phrases::pitch(state)?))) {
        screen.paragraph(Default::default(), &format!("{}: {pitch}", plain(&state.piano.name)));
    }
    for state in fleet.iter().filter(|state| state.needs_attention()) {
        screen.heading(&plain(&state.piano.name));
        screen.paragraph(QUIET, &wording.piano(&state.piano));
        wording.jobs(state).iter().for_each(|job| screen.paragraph(ALERT, job));
    }
    if fleet.iter().any(|state| !state.hints.is_empty()) {
        screen.gap();
        screen.paragraph(QUIET, phrases::HINT_CAVEAT);
    }
    screen.finish()
}

fn row(state: &PianoState, wording: Wording) -> [Text; 6] {
    let faults = match (state.hints.as_slice(), state.silence) {
        ([], None) => String::new(),
        ([], Some(_)) => RECORDER_SILENT.into(),
        ([only], None) => format!("{} {}", wording.key(only.key), only.fault.name()),
        (hints, None) => phrases::keys(hints.len()),
        (hints, Some(_)) => format!("{} + {RECORDER_SILENT}", hints.len()),
    };
    let untuned = if state.last_tuning().is_none() { "*" } else { " " };
    [
        plain(&state.piano.name).into(),
        styled(ALERT, faults),
        state.keys_due().len().to_string().into(),
        (hours(state.use_since_tuning) + untuned).into(),
        hours(state.recent_daily_use).into(),
        wording.last_played(state.last_played).into(),
    ]
}

/// A time that is narrower than `duration` makes it: `40 min`, `2.5 h` or `1,204 h`.
fn hours(time: Micros) -> String {
    match time.seconds() / 3600.0 {
        ..1.0 => duration(time),
        hours @ ..9.95 => format!("{hours:.1} h"),
        hours => format!("{} h", count(hours.round() as i64)),
    }
}
