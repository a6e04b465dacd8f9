//! `report scales`: speed and evenness of each scale, late notes, and the keys that are left out.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{QUIET, Screen, Text};
use crate::model::ScalePractice;
use crate::render::columns::scales::{lateness, metronome, title};
use crate::render::phrases::{self, Wording, counted};
use crate::render::words::count;

const NONE_FOUND: &str = "They are found in any recording, with nothing to set up. For recordings that an \
                          older version stored, run `pianolog reanalyse`.";

pub fn scales(rows: &[ScalePractice], filter: &str, wording: Wording) -> String {
    let Some(latest) = rows.iter().map(|row| row.last_played).max() else {
        let mut screen = Screen::titled("No scales or arpeggios.", filter);
        screen.paragraph(QUIET, NONE_FOUND);
        return screen.finish();
    };
    let runs = counted(rows.iter().map(|row| row.tally.runs).sum(), "run", "runs");
    let scales = counted(rows.len() as i64, "scale or arpeggio", "scales and arpeggios");
    let mut screen = Screen::titled(&format!("{runs} of {scales}."), filter);
    let figure = |value: Option<f64>, unit: &str| {
        Text::from(value.map_or("-".into(), |value| format!("{value:.0}{unit}")))
    };
    screen.table(
        [
            ("scale", Fit),
            ("runs", Right),
            ("notes a minute", Right),
            ("metronome", Right),
            ("uneven", Right),
            ("last played", Left),
        ],
        rows.iter().map(|row| {
            [
                title(row.scale, wording.names).into(),
                count(row.tally.runs).into(),
                figure(row.tally.notes_per_minute(), ""),
                metronome(&row.tally).into(),
                figure(row.tally.unevenness_ms(), " ms"),
                wording.last_played(Some(row.last_played)).into(),
            ]
        }),
    );

    let late: Vec<_> = rows.iter().filter_map(|row| lateness(row, wording.names)).collect();
    if !late.is_empty() {
        screen.heading("Habitually late, as at a thumb crossing");
        screen.table([("", Fit)], late.into_iter().map(|sentence| [sentence.into()]));
    }

    let left_out = ScalePractice::left_out(rows);
    if !left_out.is_empty() {
        let days = ScalePractice::RECENT_DAYS;
        screen.heading(&format!("Keys left out in the {days} days to {}", phrases::date(latest)));
        let keys = left_out.iter().map(|(kind, scales)| {
            let tonics: Vec<_> =
                scales.iter().map(|scale| scale.tonic_name(wording.names)).collect();
            [
                kind.name().into(),
                if tonics.is_empty() { "none".into() } else { tonics.join(" ").into() },
            ]
        });
        screen.table([("", Left), ("", Fit)], keys);
    }
    screen.finish()
}
