//! Cuts the part to quantise out of a longer take.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::model::{Micros, PedalMove, Take};

/// The notes pressed from one time until another, and their indices in the whole take. They stay on
/// its clock, so that beats and onsets still refer to the performance.
pub(super) fn cut(
    mut take: Take,
    from: Option<Micros>,
    to: Option<Micros>,
) -> Result<(Take, Range<usize>)> {
    let index = |time: Micros| take.notes.partition_point(|note| note.onset < time);
    let range = from.map_or(0, index)..to.map_or(take.notes.len(), index);
    if range.len() == take.notes.len() {
        return Ok((take, range));
    }
    if from.zip(to).is_some_and(|(from, to)| from >= to) {
        return Err(Error::invalid("the excerpt ends before it starts")
            .with_hint("--from must be earlier than --to"));
    }
    if range.is_empty() {
        let length = take.length();
        return Err(Error::invalid(format!(
            "no note was pressed in that part of it; it lasts {length} seconds"
        )));
    }
    take.notes = take.notes[range.clone()].to_vec();
    let (start, end) = (take.notes[0].onset, take.length());
    let overlaps = |stroke: &&[PedalMove]| {
        stroke[0].time < end && stroke.get(1).is_none_or(|up| up.time > start)
    };
    take.pedalling.sort_by_key(|moved| moved.pedal);
    let pedals = take.pedalling.chunk_by(|a, b| a.pedal == b.pedal);
    let mut kept: Vec<_> =
        pedals.flat_map(|moves| moves.chunks(2)).filter(overlaps).flatten().copied().collect();
    kept.sort_by_key(|moved| moved.time);
    Ok((Take { pedalling: kept, ..take }, range))
}
