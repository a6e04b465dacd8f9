//! Measures the tempo of a performance, and how far its notes lay from their quantised places.

use std::collections::BTreeMap;

use super::timeline::Timeline;
use super::{file_grid, quantile};
use crate::model::{
    Beat, BeatSource, Metre, Micros, Quantisation, Take, TempoSummary, TimingSummary,
};

/// The share of beats left out at each end of the tempo range, for pauses and final slowing.
const OUTLYING: f64 = 0.1;
/// A beat is steady when it is within this share of the median of its neighbourhood.
const STEADY: f64 = 0.1;
/// The beats on either side that make up that neighbourhood.
const NEIGHBOURS: usize = 4;

pub fn summarise(take: &Take, quantisation: &Quantisation) -> TimingSummary {
    let Quantisation { source, notes, beats, swing, doubt, .. } = quantisation;
    let timeline = Timeline::new(beats.iter().map(|beat| (beat.time, beat.position)));
    let on_file = file_grid::clock(take).filter(|_| *source == BeatSource::File);
    let lateness: Vec<f64> = (notes.iter())
        .map(|note| {
            let start = quantisation.swung(note.start, swing.unwrap_or_default());
            let due = on_file.as_ref().map_or_else(|| timeline.time(start), |clock| clock(start));
            (take.notes[note.note].onset - due).seconds()
        })
        .collect();
    let mean = |total: f64| Micros::from_secs_f64(total / lateness.len().max(1) as f64);
    let moves = || lateness.iter().map(|late| late.abs());
    let to_click = on_file.is_some() && !notes.is_empty() && file_grid::fits_the_notes(take);
    TimingSummary {
        dropped: take.notes.len() - notes.len(),
        mean_move: mean(moves().sum()),
        largest_move: Micros::from_secs_f64(moves().fold(0.0, f64::max)),
        metre: main_metre(quantisation),
        tempo: tempo(beats),
        behind_click: to_click.then(|| mean(lateness.iter().sum())),
        swing: *swing,
        doubt: *doubt,
    }
}

fn main_metre(quantisation: &Quantisation) -> Option<Metre> {
    let mut bars = BTreeMap::new();
    for bar in &quantisation.bars {
        bars.entry((bar.metre.count(), bar.metre.unit())).or_insert((0, bar.metre)).0 += 1;
    }
    bars.into_values().max_by_key(|&(count, _)| count).map(|(_, metre)| metre)
}

fn tempo(beats: &[Beat]) -> Option<TempoSummary> {
    let mut tempos: Vec<f64> = (beats.windows(2).filter(|pair| pair[1].time > pair[0].time))
        .map(|pair| 60.0 / (pair[1].time - pair[0].time).seconds())
        .collect();
    let steady = (0..tempos.len()).filter(|&index| {
        let around = index.saturating_sub(NEIGHBOURS)..tempos.len().min(index + NEIGHBOURS + 1);
        quantile(&mut tempos[around].to_vec(), 0.5)
            .is_some_and(|usual| (usual / tempos[index] - 1.0).abs() <= STEADY)
    });
    let steadiness = steady.count() as f64 / tempos.len() as f64;
    Some(TempoSummary {
        bpm: quantile(&mut tempos, 0.5)?,
        slowest_bpm: quantile(&mut tempos, OUTLYING)?,
        fastest_bpm: quantile(&mut tempos, 1.0 - OUTLYING)?,
        steadiness,
    })
}
