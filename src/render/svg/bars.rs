//! A song as a strip of its bars: as tall as they were played, and coloured by their mistakes.

use maud::{Markup, html};

use super::{Figure, rect};
use crate::model::{BarPractice, BarTally, Trouble};
use crate::render::columns::bars::wrong;
use crate::render::phrases;
use crate::render::scale::Scale;
use crate::render::words::plain;

/// A longer song has several bars to a cell.
const MOST_CELLS: usize = 96;
/// Bar numbers under the strip, as many as a phone has room for.
const LABELS: usize = 8;
const PITCH: f64 = 10.0;
const HEIGHT: f64 = 30.0;
const LOWEST: f64 = 8.0;
const UNPLAYED: f64 = 2.0;
/// From this severity a trouble spot has the stronger colour.
const BAD: f64 = 0.15;

/// `bars` are all of the song's, in written order. The strip stretches to the width that it is given.
pub fn strip(bars: &[BarPractice]) -> Markup {
    let cells: Vec<_> = bars.chunks(bars.len().div_ceil(MOST_CELLS).max(1)).collect();
    let plays = |cell: &[BarPractice]| cell.iter().map(|bar| bar.total.plays).max().unwrap_or(0);
    let scale = Scale { top: plays(bars).into() };
    html! {
        svg.figure.strip viewBox={ "0 0 " (cells.len() as f64 * PITCH) " " (HEIGHT) }
            preserveAspectRatio="none" role="img" aria-label="The song's bars" {
            @for (at, cell) in cells.iter().enumerate() {
                @let height = match plays(cell) {
                    0 => UNPLAYED,
                    plays => LOWEST + scale.share(plays.into()) * (HEIGHT - LOWEST),
                };
                g.item {
                    title { (details(cell, plays(cell))) }
                    (rect(class(cell), [at as f64 * PITCH, HEIGHT - height, PITCH * 0.86, height], 0.0))
                }
            }
        }
        .ruler aria-hidden="true" {
            @for (at, cell) in cells.iter().enumerate().step_by(cells.len().div_ceil(LABELS).max(1)) {
                span style=(format!("left:{:.1}%", 100.0 * at as f64 / cells.len() as f64)) {
                    (plain(&cell[0].name()))
                }
            }
        }
    }
}

pub fn legend() -> Figure {
    let words = ["no trouble", "trouble", "much trouble"].map(String::from);
    let classes = ["secure", "shaky", "bad"].map(String::from);
    super::legend("", &std::iter::zip(classes, words).collect::<Vec<_>>())
}

/// A cell has the colour of its worst bar, so that a trouble spot is never averaged away.
pub fn class(cell: &[BarPractice]) -> &'static str {
    let spots = cell.iter().filter_map(|bar| bar.trouble.as_ref());
    match spots.map(Trouble::severity).reduce(f64::max) {
        Some(BAD..) => "bad",
        Some(_) => "shaky",
        None if cell.iter().all(|bar| bar.total.plays == 0) => "unknown",
        None => "secure",
    }
}

fn details(cell: &[BarPractice], plays: u32) -> String {
    let name = match cell {
        [first, .., last] => format!("Bars {}-{}", plain(&first.name()), plain(&last.name())),
        _ => format!("Bar {}", plain(&cell[0].name())),
    };
    if plays == 0 {
        return format!("{name}: not played");
    }
    let recent: BarTally = cell.iter().map(|bar| &bar.recent).sum();
    let tempo = recent.tempo().map_or(String::new(), |tempo| format!(", ♩={tempo:.0}"));
    let plays = phrases::counted(plays.into(), "play", "plays");
    let stops = phrases::counted(recent.stops.into(), "stop", "stops");
    format!("{name}: {plays}; lately {} wrong, {stops}{tempo}", wrong(&recent))
}
