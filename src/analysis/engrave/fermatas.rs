//! Marks the places where the player stopped for much longer than is written.

use super::SheetNote;
use super::bars::Bars;
use crate::model::{Quarters, SheetBar};

/// A stop lasts this many times as long as is written, and this many seconds more.
const STRETCH: f64 = 1.8;
const SECONDS: f64 = 1.0;
/// How many chords on either side set the tempo.
const AROUND: usize = 6;

/// `notes` are those of both hands, in order of start.
pub fn mark(notes: &[SheetNote], bars: &Bars, printed: &mut [SheetBar]) {
    let chords: Vec<&SheetNote> =
        notes.chunk_by(|a, b| a.start == b.start).map(|chord| &chord[0]).collect();
    let gaps: Vec<(f64, f64)> = (chords.windows(2))
        .map(|pair| {
            ((pair[1].onset - pair[0].onset).seconds(), (pair[1].start - pair[0].start).as_f64())
        })
        .collect();
    for (at, &(played, written)) in gaps.iter().enumerate() {
        let around = &gaps[at.saturating_sub(AROUND)..gaps.len().min(at + AROUND + 1)];
        let mut paces: Vec<f64> = around.iter().map(|(played, written)| played / written).collect();
        let due = written * *paces.select_nth_unstable_by(around.len() / 2, f64::total_cmp).1;
        if played > (STRETCH * due).max(due + SECONDS) {
            // The sign stands over whatever each staff has last before the playing goes on.
            let moment = chords[at + 1].start - Quarters(1);
            let index = bars.index_at(moment);
            for staff in &mut printed[index].staves {
                let shown = staff.voices.iter_mut().flatten().filter(|entry| !entry.hidden);
                let before = shown.filter(|entry| bars[index].start + entry.start <= moment);
                before
                    .max_by_key(|entry| entry.start)
                    .into_iter()
                    .for_each(|entry| entry.fermata = true);
            }
        }
    }
}
