//! How a quantised take went, in words.

use super::phrases::counted;
use crate::model::{BeatChoice, BeatSource, Micros, Quantisation, TimingSummary};

/// Nearer to the click than this is on it, as far as anyone can hear.
const ON_THE_CLICK: Micros = Micros::from_millis(5);

/// One sentence for each line. `asked` is the user's choice of `--beats`.
pub fn summary(
    quantisation: &Quantisation,
    timing: &TimingSummary,
    asked: BeatChoice,
) -> Vec<String> {
    let millis = |time: Micros| format!("{:.0} ms", time.seconds().abs() * 1000.0);
    let beats = match quantisation.source {
        BeatSource::File => "the file's own grid",
        BeatSource::Detect => "the beats detected in the playing",
        BeatSource::Score => "the bars of the song's score",
    };
    let chosen = if asked == BeatChoice::Auto {
        format!(" (chose --beats {})", quantisation.source.name())
    } else {
        String::new()
    };
    let mut lines = vec![format!(
        "Quantised {} to {beats}{chosen}.",
        counted(quantisation.notes.len() as i64, "note", "notes")
    )];
    lines.push(format!(
        "Dropped {}; notes moved {} on average and {} at most.",
        counted(timing.dropped as i64, "note", "notes"),
        millis(timing.mean_move),
        millis(timing.largest_move)
    ));
    if let Some(metre) = timing.metre {
        let has_upbeat = quantisation.bars.first().is_some_and(|bar| bar.number == 0);
        let bars = counted(quantisation.bars.len() as i64 - i64::from(has_upbeat), "bar", "bars");
        lines.push(format!(
            "{bars} of {metre}{}.",
            if has_upbeat { ", after an upbeat" } else { "" }
        ));
    }
    lines.extend(timing.tempo.map(|tempo| {
        let (bpm, slowest, fastest) = (tempo.bpm, tempo.slowest_bpm, tempo.fastest_bpm);
        match fastest.round() > slowest.round() {
            true => format!("Tempo {bpm:.0} bpm, mostly {slowest:.0} to {fastest:.0}; {:.0}% of beats are steady.", tempo.steadiness * 100.0),
            false => format!("Tempo {bpm:.0} bpm, steady."),
        }
    }));
    lines.extend(timing.behind_click.map(|behind| match behind {
        _ if behind.0.abs() < ON_THE_CLICK.0 => {
            "On the click: neither rushing nor dragging.".into()
        }
        Micros(..0) => format!("Rushing: {} ahead of the click on average.", millis(behind)),
        _ => format!("Dragging: {} behind the click on average.", millis(behind)),
    }));
    lines
}
