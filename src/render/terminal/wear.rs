//! `report wear`: the keyboard as a heat map, and the keys that are used most.

use super::piano;
use super::screen::Align::{Left, Right};
use super::screen::{
    ALERT, BAR, QUIET, SHADE_STEPS, Screen, Text, WARM, bar, shade, shade_legend, styled,
};
use crate::model::{Hint, KeyWear, PianoState, Wear};
use crate::render::phrases::{self, BANDS, Wording};
use crate::render::scale::Scale;
use crate::render::words::count;

const MOST_USED: usize = 8;
/// Each takes three columns, so that 88 keys make two rows.
const WHITES_IN_A_ROW: usize = 26;
const BAR_WIDTH: usize = 16;

/// The wear report. `pianos` are the pianos that `wear` sums.
pub fn wear(
    wear: &Wear,
    pianos: &[PianoState],
    all: bool,
    filter: &str,
    wording: Wording,
) -> String {
    let mut screen = Screen::titled(&format!("Wear: {}", phrases::presses(wear.presses())), filter);
    let scale = Scale::of_keys(wear);
    let hints: Vec<Hint> = pianos.iter().flat_map(|state| state.hints.iter().copied()).collect();
    let mut rest = wear.keys.as_slice();
    while !rest.is_empty() {
        let row;
        (row, rest) = rest.split_at(row_length(rest));
        heat_map(&mut screen, row, scale, &hints, wording);
    }
    if scale.top > 0 {
        screen.line(Text::from("  ").and(shade_legend(WARM, &phrases::presses(scale.top))));
    }

    let most_used = wear.most_used();
    if all {
        screen.heading("Every key");
        list(&mut screen, wear.keys.iter(), scale, wording);
    } else if !most_used.is_empty() {
        screen.heading("Most used keys (--all lists every key)");
        list(&mut screen, most_used.into_iter().take(MOST_USED), scale, wording);
    }

    screen.gap();
    let bands = std::iter::zip(BANDS, wear.bands()).filter(|&(_, presses)| presses > 0);
    let share = |(band, presses)| format!("{band} {}", phrases::percent(presses, wear.presses()));
    screen.field("Loudness", &bands.map(share).collect::<Vec<_>>().join(", "));
    screen.field("From sound", &phrases::heard(wear).unwrap_or_default());
    screen.field("Pedals", &phrases::pedals(wear).unwrap_or_default());
    for state in pianos {
        piano::summary(&mut screen, state, pianos.len() > 1, wording);
    }
    screen.finish()
}

/// How many keys go in the next row. A row ends between two adjacent white keys.
fn row_length(keys: &[KeyWear]) -> usize {
    let whites = (0..keys.len()).filter(|&at| !keys[at].key.is_black());
    let Some(beyond) = whites.clone().nth(WHITES_IN_A_ROW) else { return keys.len() };
    let after_a_white = |&at: &usize| at > 0 && at <= beyond && !keys[at - 1].key.is_black();
    whites.rev().find(after_a_white).unwrap_or(beyond)
}

fn heat_map(screen: &mut Screen, keys: &[KeyWear], scale: Scale, hints: &[Hint], wording: Wording) {
    let [mut blacks, mut whites, mut marks, mut names] = <[Text; 4]>::default();
    let mut next_white = 2;
    for (at, &KeyWear { key, presses, .. }) in keys.iter().enumerate() {
        let step = scale.step(presses, SHADE_STEPS);
        let column = if key.is_black() { next_white - 1 } else { next_white };
        if key.is_black() {
            blacks = blacks.padded(column).and(shade(step, WARM, 1));
        } else {
            whites = whites.padded(column).and(shade(step, WARM, 2));
            next_white += 3;
        }
        if hints.iter().any(|hint| hint.key == key) {
            marks = marks.padded(column).and(styled(ALERT, "!"));
        }
        if (at == 0 || key.is_c()) && names.width() < column {
            names = names.padded(column).and(styled(QUIET, wording.key(key)));
        }
    }
    let marks = (marks.width() > 0).then_some(marks);
    for line in [blacks.clone(), blacks, whites.clone(), whites].into_iter().chain(marks) {
        screen.line(line);
    }
    screen.line(names);
    screen.gap();
}

fn list<'a>(
    screen: &mut Screen,
    keys: impl Iterator<Item = &'a KeyWear>,
    scale: Scale,
    wording: Wording,
) {
    let columns = [
        ("key", Left),
        ("presses", Right),
        ("", Left),
        ("soft", Right),
        ("medium", Right),
        ("loud", Right),
        ("since service", Right),
    ];
    let row = |wear: &KeyWear| {
        let band = |presses| phrases::percent(presses, wear.presses).into();
        [
            wording.key(wear.key).into(),
            count(wear.presses).into(),
            bar(BAR, scale.share(wear.presses), BAR_WIDTH),
            band(wear.soft),
            band(wear.medium),
            band(wear.loud),
            count(wear.since_service).into(),
        ]
    };
    screen.table(columns, keys.map(row));
}
