//! Sustain pedal marks, each under the chord that it belongs to.

use std::ops::Range;

use super::SheetNote;
use super::bars::Bars;
use crate::model::{Entry, Micros, Pedal, PedalMove, Quarters, Staff};

/// A pedal that goes down this soon before a chord is meant for it.
const EARLY: Micros = Micros::from_millis(40);
/// A pedal that comes up this soon after a chord is a pedal change on that chord.
const LATE: Micros = Micros::from_millis(150);
/// Shorter dabs only colour the sound, and are not marked.
const BRIEFEST: Micros = Micros::from_millis(300);

/// Marks the left hand's staff. Notation programs hang a pedal line from the notes and rests above
/// it and pair its ends in the order they are written, so it keeps to the busier voice of each bar.
/// `presses` are those of both hands.
pub fn mark(pedalling: &[PedalMove], presses: &[SheetNote], bars: &Bars, staves: &mut [Staff]) {
    let (places, mut entries): (Vec<Quarters>, Vec<&mut Entry>) = (bars.iter().zip(staves))
        .flat_map(|(bar, staff)| {
            let busier = staff.voices.iter_mut().max_by_key(|entries| entries.len());
            busier.into_iter().flatten().map(|entry| (bar.start + entry.start, entry))
        })
        .unzip();
    let before = |position| places.partition_point(|&place| place < position);
    for line in lines(pedalling, presses, &places, bars) {
        entries[before(line.start)].presses_pedal = true;
        entries[before(line.end) - 1].lifts_pedal = true;
    }
}

/// The pedal lines, in order and without overlaps. Each starts and ends at one of `places`, or ends
/// with the piece.
fn lines(
    pedalling: &[PedalMove],
    presses: &[SheetNote],
    places: &[Quarters],
    bars: &Bars,
) -> Vec<Range<Quarters>> {
    let mut latest = Micros(i64::MIN);
    let chords: Vec<(Micros, Quarters)> = (presses.chunk_by(|a, b| a.start == b.start))
        .map(|chord| {
            latest =
                latest.max(chord.iter().map(|press| press.onset).fold(chord[0].onset, Micros::min));
            (latest, chord[0].start)
        })
        .collect();
    let struck_by = |time: Micros| chords.partition_point(|&(onset, _)| onset <= time);
    let place = |index: usize| chords.get(index).map_or(bars.end(), |&(_, start)| start);
    let at_or_before =
        |position| places[places.partition_point(|&place| place <= position).saturating_sub(1)];
    let at_or_after = |position| {
        places.get(places.partition_point(|&place| place < position)).copied().unwrap_or(bars.end())
    };
    let times: Vec<Micros> =
        pedalling.iter().filter(|m| m.pedal == Pedal::Sustain).map(|m| m.time).collect();
    let mut lines: Vec<Range<Quarters>> = Vec::new();
    for stroke in times.chunks(2) {
        let (down, up) = (stroke[0], stroke.get(1).copied());
        let caught = place(struck_by(down + EARLY).saturating_sub(1));
        if caught == bars.end() || up.is_some_and(|up| up - down < BRIEFEST) {
            continue;
        }
        // It comes up where the notes that it held end, which may be at a rest before the next.
        let to = up.map_or(bars.end(), |up| {
            let next = struck_by(up - LATE);
            let last_held = place(next.saturating_sub(1));
            let is_change = chords.get(next).is_some_and(|&(onset, _)| onset <= up + LATE);
            at_or_after(if is_change {
                place(next)
            } else {
                place(next).min(bars.pulse_at(last_held).end)
            })
        });
        // The foot follows the hand, so in quick notes it lands just after the pulse it means.
        let pulse = bars.pulse_at(caught);
        let from = at_or_before(pulse.start);
        match lines.last_mut() {
            // A second stroke within one pulse only lengthens the first.
            Some(last) if from <= last.start => last.end = last.end.max(to),
            Some(last) if from <= last.end && to > from => {
                last.end = from;
                lines.push(from..to);
            }
            _ if to >= pulse.end => lines.push(from..to),
            _ => {}
        }
    }
    lines
}
