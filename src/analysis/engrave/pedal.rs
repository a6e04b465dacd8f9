//! Sustain pedal marks, each under the chord that it belongs to.

use super::Press;
use super::bars::Bars;
use crate::model::{Micros, Pedal, PedalMark, PedalMove, Quarters};

/// A pedal that goes down this soon before a chord is meant for it.
const EARLY: Micros = Micros::from_millis(40);
/// One that comes up this soon after a chord was changed on it.
const LATE: Micros = Micros::from_millis(150);
/// Shorter dabs only colour the sound, and are not marked.
const BRIEFEST: Micros = Micros::from_millis(300);

/// In order. `presses` are those of both hands.
pub fn marks(
    pedalling: &[PedalMove],
    presses: &[Press],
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
    let times: Vec<Micros> =
        pedalling.iter().filter(|m| m.pedal == Pedal::Sustain).map(|m| m.time).collect();
    let mut marks: Vec<(Quarters, PedalMark)> = Vec::new();
    for stroke in times.chunks(2) {
        let (down, up) = (stroke[0], stroke.get(1).copied());
        let mut from = place(struck_by(down + EARLY).saturating_sub(1));
        let to = up.map_or(bars.end(), |up| place(struck_by(up - LATE)));
        if from == bars.end() || up.is_some_and(|up| up - down < BRIEFEST) {
            continue;
        }
        // The foot follows the hand, so in quick notes it lands just after the pulse it means.
        let pulse = bars.pulse_at(from);
        let lifted = marks.last().map(|&(place, _)| place);
        if place(chords.partition_point(|&(_, start)| start < pulse.start)) == pulse.start {
            from = pulse.start;
        }
        let is_change = lifted.is_some_and(|lifted| lifted >= pulse.start);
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
