//! Finds the beats, metre and bar lines in free playing.

mod accent;
mod chords;
mod lattice;
mod tracker;

use super::reading::Reading;
use crate::model::{Metre, QuantiseOptions, Quarters, Take};
use accent::Listener;
use chords::Chord;
use lattice::{BEAT, Lattice, Shape};
use tracker::Track;

const STRICT: f32 = 1.0;
const FREE: f32 = 2.2;
const PASSES: f32 = 1.0;
pub(super) fn read(take: &Take, options: &QuantiseOptions) -> Reading {
    let chords = chords::chords(&take.notes);
    if chords.is_empty() {
        return Reading::default();
    }
    let listener = Listener::new(take, &chords);
    let usual = [(4, 4), (3, 4), (6, 8)].map(|(count, unit)| Metre::new(count, unit));
    let metres = if options.metre.is_some() { &[options.metre][..] } else { &usual };
    let beat = options.bpm.map_or(0.6, |bpm| 60.0 / bpm as f32);
    (metres.iter().flatten())
        .map(|&metre| {
            let shape = Shape { beats: metre.beats().into(), compound: metre.is_compound() };
            let lattice = Lattice::new(shape, beat, None);
            let accents = listener.accents(shape, beat);
            let (mut track, freedom) = [STRICT, FREE].into_iter().map(|freedom| (tracker::track(&chords, &accents, &lattice, beat, freedom), freedom)).min_by(|a, b| a.0.cost.total_cmp(&b.0.cost)).unwrap();
            for _ in 0..PASSES as usize {
                let path: Vec<_> = track.landings.iter().filter(|l| l.length > 0).map(|l| (l.node, l.length)).collect();
                track = tracker::track(&chords, &accents, &lattice.adapted(&path), beat, freedom);
            }
            (track, lattice, metre)
        })
        .min_by(|a, b| a.0.cost.total_cmp(&b.0.cost))
        .map(|(track, lattice, metre)| reading(&chords, &track, &lattice, metre))
        .unwrap_or_default()
}

/// Writes a track out in bars, from the beat in which the first chord falls.
fn reading(chords: &[Chord], track: &Track, lattice: &Lattice, metre: Metre) -> Reading {
    let written = |parts: i64| Quarters(parts * metre.beat_length().0 / i64::from(BEAT));
    let in_bar = |point: u16| i64::from(lattice.nodes[usize::from(point)].position);
    let mut reading = Reading::default();
    let mut position = in_bar(track.landings[0].node) % i64::from(BEAT);
    for (index, (chord, landing)) in chords.iter().zip(&track.landings).enumerate() {
        position += i64::from(landing.length);
        let start = (index == 0 || landing.length > 0).then(|| written(position));
        reading.starts.extend(chord.notes.clone().map(|_| start));
        reading.anchors.extend(start.map(|start| (chord.time, start)));
        let downbeat = written(position - in_bar(landing.node));
        if downbeat < Quarters::ZERO && index == 0 {
            reading.bars.push(downbeat + metre.bar_length(), metre);
        }
        while reading.bars.end() < downbeat {
            reading.bars.push(metre.bar_length().min(downbeat - reading.bars.end()), metre);
        }
    }
    reading.bars.push(metre.bar_length(), metre);
    reading
}
