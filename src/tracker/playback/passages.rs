//! A recording's table of contents: what was played when.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::model::{BarRange, Micros, PerformanceId, Played, PlayedNote, Recording, TimedPassage};
use crate::store::Reader;
use crate::tracker::Tracker;

/// So long without a press ends a passage, or a go at some bars, unless the last key is still held.
const PAUSE: Micros = Micros::from_secs(4);

impl Tracker {
    /// The passages of a performance, in order. One that was logged, or is solfège, has none.
    pub fn passages(&self, id: PerformanceId) -> Result<Vec<TimedPassage>> {
        self.store.read(|db| {
            if !matches!(db.entry(id)?.played, Played::Recorded(origin, _) if origin.format.has_timing()) {
                return Ok(Vec::new());
            }
            let recording = db.recording(id)?;
            let (notes, indices) = (&recording.notes, Vec::from_iter(0..recording.notes.len()));
            let is_joined = |&one: &usize, &next: &usize| {
                recording.passage_of(one) == recording.passage_of(next) && !is_pause(&notes[one], &notes[next])
            };
            let describe = |own: &[usize]| {
                let song = recording.passage_of(own[0]).map(|passage| db.song(passage.song));
                Ok(TimedPassage {
                    from: notes[own[0]].onset,
                    to: own.iter().map(|&at| notes[at].release).max().unwrap_or_default(),
                    song: song.transpose()?.map(|song| song.title),
                    bars: bars_of(db, &recording, own)?,
                    presses: own.len(),
                })
            };
            indices.chunk_by(is_joined).map(describe).collect()
        })
    }
}

pub(super) fn is_pause(before: &PlayedNote, next: &PlayedNote) -> bool {
    next.onset - before.release >= PAUSE
}

/// The earliest and latest bar of the notes at these indices, which lie in one passage.
pub(super) fn bars_of(
    db: &Reader,
    recording: &Recording,
    notes: &[usize],
) -> Result<Option<BarRange>> {
    let passage = notes.first().and_then(|&at| recording.passage_of(at));
    let Some(score) = passage.and_then(|passage| passage.score) else { return Ok(None) };
    let labels = BTreeMap::from_iter(db.bar_labels(score)?);
    let sections = BarRange::sections(labels.values().map(String::as_str));
    let place = |bar: Option<u32>| {
        let found = labels.iter().zip(&sections).find(|((written, _), _)| Some(**written) == bar);
        found.map(|((_, label), &section)| (section, label.as_str()))
    };
    let bars = notes.iter().filter_map(|&at| recording.notes[at].bar);
    let ends = place(bars.clone().min()).zip(place(bars.max()));
    Ok(ends.map(|(first, last)| BarRange::between(first, last)))
}
