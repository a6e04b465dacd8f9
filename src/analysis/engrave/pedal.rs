//! Sustain pedal marks, each under the chord that it belongs to.

use super::Press;
use super::bars::Bars;
use crate::model::{Micros, Pedal, PedalMark, PedalMove, Quarters, Staff};

/// A pedal that goes down this soon before a chord is meant for it.
const EARLY: Micros = Micros::from_millis(40);
/// One that comes up this soon after a chord was changed on it.
const LATE: Micros = Micros::from_millis(150);
/// Shorter dabs only colour the sound, and are not marked.
const BRIEFEST: Micros = Micros::from_millis(300);

/// Marks the left hand's staff. Notation programs hang a pedal line from the notes and rests above
/// it, so it starts and stops only at those. `presses` are those of both hands.
pub fn mark(pedalling: &[PedalMove], presses: &[Press], bars: &Bars, staves: &mut [Staff]) {
    let places: Vec<Quarters> = (bars.iter().zip(&*staves))
        .flat_map(|(bar, staff)| {
            let mut starts: Vec<_> =
                staff.voices.iter().flatten().map(|entry| bar.start + entry.start).collect();
            starts.sort_unstable();
            starts
        })
        .collect();
    for (place, mark) in marks(pedalling, presses, &places, bars) {
        let before = bars.index_at(place - Quarters(1));
        if mark == PedalMark::Up && bars[before].end == place {
            staves[before].lifts_pedal = true;
            continue;
        }
        let at = bars.index_at(place);
        let mut entries = staves[at].voices.iter_mut().flatten();
        if let Some(entry) = entries.find(|entry| bars[at].start + entry.start == place) {
            entry.pedal = Some(mark);
        }
    }
}

/// In order, each at one of `places` or at the end.
fn marks(
    pedalling: &[PedalMove],
    presses: &[Press],
    places: &[Quarters],
    bars: &Bars,
) -> Vec<(Quarters, PedalMark)> {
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
    let mut marks: Vec<(Quarters, PedalMark)> = Vec::new();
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
        let lifted = marks.last().map(|&(place, _)| place);
        let is_change = lifted.is_some_and(|lifted| lifted >= from);
        if let [.., (pressed, _), _] = marks[..]
            && from <= pressed
        {
            // A second stroke within one pulse only lengthens the first.
            let last = marks.len() - 1;
            marks[last].0 = marks[last].0.max(to);
        } else if to > from && is_change {
            marks.pop();
            marks.extend([(from, PedalMark::Change), (to, PedalMark::Up)]);
        } else if to >= pulse.end {
            marks.extend([(from, PedalMark::Down), (to, PedalMark::Up)]);
        }
    }
    marks
}
