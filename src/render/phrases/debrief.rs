//! What is said of progress, and after a take or a session.

use super::advice::{numbers, ranges, run_through};
use super::{Wording, counted, date, joined, presses, share, time};
use crate::model::{
    Comparison, Debrief, Form, Hands, Micros, PersonalBest, PieceDebrief, Progress, Totals,
};
use crate::render::words::{duration, plain};

/// A figure, after what it was before if there is something to compare with.
fn change(progress: &Progress, words: fn(&Form) -> Option<String>) -> Option<String> {
    match &progress.against {
        Some(Comparison { before, after, .. }) => {
            words(before).zip(words(after)).map(|(was, is)| format!("{was} → {is}"))
        }
        None => words(&progress.form),
    }
}

/// The tempo, the share of wrong notes and the stops, each like `29 → 72`.
pub fn changes(progress: &Progress) -> [Option<String>; 3] {
    [
        change(progress, |form| form.tempo.map(|tempo| format!("{tempo:.0}"))),
        change(progress, |form| Some(share(form.wrong_share))),
        change(progress, |form| Some(format!("{:.0}", form.stops))),
    ]
}

/// `♩=29 → 72, wrong notes 20% → 8%, stops 9 → 2, in the 49 bars also played on 28 Oct 2024.`
pub fn progress(progress: &Progress) -> String {
    let [tempo, wrong, stops] = changes(progress);
    let shared = progress.against.map(|Comparison { day, bars, .. }| {
        format!("in the {} also played on {}", counted(bars as i64, "bar", "bars"), date(day))
    });
    let parts = [
        tempo.map(|tempo| format!("♩={tempo}")),
        wrong.map(|wrong| format!("wrong notes {wrong}")),
        stops.map(|stops| format!("stops {stops}")),
        (progress.hands != Hands::Both).then(|| format!("{} hand alone", progress.hands.name())),
        shared,
    ];
    joined(parts, ", ") + "."
}

/// `Gained 16 new bars: 17-32.`
pub fn gained(progress: &Progress) -> Option<String> {
    (progress.gained_bars > 0).then(|| {
        let number = counted(progress.gained_bars as i64, "new bar", "new bars");
        format!("Gained {number}: {}.", numbers(&progress.gained))
    })
}

/// A piece's title, and the lines under it.
pub fn piece(piece: &PieceDebrief) -> (String, Vec<String>) {
    let runs = match (&piece.run_throughs[..], &piece.longest_go) {
        ([], Some(go)) if piece.bars != [go.clone()] => {
            Some(format!("longest go {}", ranges(std::slice::from_ref(go))))
        }
        ([], _) => None,
        (runs, _) => Some(counted(runs.len() as i64, "run-through", "run-throughs")),
    };
    let minutes = (piece.totals.practice() > Micros::ZERO).then(|| time(piece.totals));
    let bars = (!piece.bars.is_empty()).then(|| ranges(&piece.bars));
    let latest = piece.run_throughs.last().map(|run| {
        let which = if piece.run_throughs.len() > 1 { "Last run-through" } else { "Run-through" };
        format!("{which}: {}.", run_through(&run.tally))
    });
    // With one run-through and nothing to compare it with, these figures would only repeat it.
    let is_news = |it: &&Progress| it.against.is_some() || latest.is_none();
    let best = |best: &PersonalBest| match best {
        PersonalBest::FirstRunThrough => "first run-through".into(),
        PersonalBest::Fastest(tempo) => format!("fastest run-through (♩={tempo:.0})"),
        PersonalBest::Cleanest(wrong) => format!("cleanest run-through ({} wrong)", share(*wrong)),
        PersonalBest::Longest(bars) => format!("longest go ({bars} bars)"),
    };
    let bests = Vec::from_iter(piece.bests.iter().map(best));
    let lines = [
        Some(joined([minutes, bars, runs], ", ")).filter(|it| !it.is_empty()).map(|it| it + "."),
        latest.clone(),
        piece.progress.as_ref().filter(is_news).map(progress),
        piece.progress.as_ref().and_then(gained),
        (!bests.is_empty()).then(|| format!("Personal best: {}.", bests.join(", "))),
    ];
    (plain(&piece.song.title), lines.into_iter().flatten().collect())
}

/// What follows the pieces: the other playing, and then the presses and travel of all of it.
pub fn closing(debrief: &Debrief, wording: Wording) -> Option<String> {
    let Totals { presses: pressed, travel, .. } = debrief.totals;
    let named: Micros = debrief.pieces.iter().map(|piece| piece.totals.practice()).sum();
    let other = debrief.totals.practice() - named;
    let what = match debrief.more_pieces {
        0 if debrief.pieces.is_empty() => "of no known piece".into(),
        0 => "of other playing".into(),
        more => format!("on {}", counted(more as i64, "more piece", "more pieces")),
    };
    let parts = [
        (other >= Micros::from_secs(30)).then(|| format!("{} {what}", duration(other))),
        (debrief.scale_runs > 0).then(|| counted(debrief.scale_runs, "scale", "scales")),
        (pressed > 0)
            .then(|| format!("{}, {} of travel", presses(pressed), wording.distance(travel))),
    ];
    Some(joined(parts, "; ")).filter(|words| !words.is_empty()).map(|words| words + ".")
}
