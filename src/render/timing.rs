//! How a quantised take went, in words.

use super::phrases::counted;
use crate::model::{
    BeatChoice, BeatSource, Doubt, Metre, Micros, Quantisation, TempoSummary, TimingSummary,
};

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
    lines.extend(reading(quantisation, timing));
    lines.extend(timing.behind_click.map(|behind| match behind {
        _ if behind.0.abs() < ON_THE_CLICK.0 => {
            "On the click: neither rushing nor dragging.".into()
        }
        Micros(..0) => format!("Rushing: {} ahead of the click on average.", millis(behind)),
        _ => format!("Dragging: {} behind the click on average.", millis(behind)),
    }));
    lines.extend(timing.doubt.map(|doubt| match doubt {
        Doubt::RunnerUp { metre, bpm } => format!(
            "Doubtful: another reading fits almost as well. If the page looks wrong, try --metre {metre} --bpm {bpm:.0}."
        ),
        Doubt::PoorFit => format!(
            "Doubtful: much of the playing does not follow {beats}. Try --beats detect, or cut it with --from and --to."
        ),
    }));
    lines
}

/// The sentences on the bars and on the tempo.
pub fn reading(quantisation: &Quantisation, timing: &TimingSummary) -> Vec<String> {
    let fits = timing.doubt != Some(Doubt::PoorFit);
    let bars = timing.metre.map(|metre| bars(quantisation, metre));
    bars.into_iter().chain(timing.tempo.filter(|_| fits).map(tempo)).collect()
}

/// `usual` is the metre of most bars.
fn bars(quantisation: &Quantisation, usual: Metre) -> String {
    let whole = quantisation.bars.iter().filter(|bar| bar.number != 0);
    let count = whole.clone().count();
    let mostly = if whole.clone().all(|bar| bar.metre == usual) { " of" } else { ", mostly of" };
    let swung = if quantisation.swing.is_some() { ", swung" } else { "" };
    let upbeat = if count < quantisation.bars.len() { ", after an upbeat" } else { "" };
    format!("{}{mostly} {usual}{swung}{upbeat}.", counted(count as i64, "bar", "bars"))
}

fn tempo(tempo: TempoSummary) -> String {
    let TempoSummary { bpm, slowest_bpm: slowest, fastest_bpm: fastest, steadiness } = tempo;
    if fastest.round() <= slowest.round() {
        return format!("Tempo {bpm:.0} bpm, steady.");
    }
    let steady = steadiness * 100.0;
    format!(
        "Tempo {bpm:.0} bpm, mostly {slowest:.0} to {fastest:.0}; {steady:.0}% of beats are steady."
    )
}
