//! The exact rule for event text, and any quantisation written as event text.

use std::collections::VecDeque;

use super::nearest_multiple;
use crate::model::{BeatSource, Key, Quantisation, QuantiseOptions, Quarters, Take, TextEvent};

/// An eighth of a beat.
const DEFAULT_STEP: i64 = TextEvent::TICKS_PER_BEAT / 8;
const PARTS_PER_TICK: i64 = Quarters::ONE.0 / TextEvent::TICKS_PER_BEAT;

/// Moves every event to the nearest eighth of a beat and drops the notes that this leaves with no
/// length. The other events keep their order, even those that have no partner.
pub fn quantise_events(events: &[TextEvent]) -> Vec<TextEvent> {
    snap_events(events, DEFAULT_STEP)
}

fn snap_events(events: &[TextEvent], step: i64) -> Vec<TextEvent> {
    let mut kept: Vec<Option<TextEvent>> = Vec::with_capacity(events.len());
    let mut held = vec![VecDeque::new(); Key::COUNT];
    for event in events {
        let tick = nearest_multiple(event.tick, step);
        let presses = &mut held[event.key.index()];
        if event.press {
            presses.push_back((kept.len(), tick));
        } else if let Some((press, _)) = presses.pop_front().filter(|&(_, start)| start == tick) {
            kept[press] = None;
            continue;
        }
        kept.push(Some(TextEvent { tick, ..*event }));
    }
    kept.into_iter().flatten().collect()
}

/// Converts a quantisation to event text, whose measures always have four quarter notes.
pub fn to_events(
    take: &Take,
    quantisation: &Quantisation,
    options: &QuantiseOptions,
) -> Vec<TextEvent> {
    let is_whole = options.from.is_none() && options.to.is_none();
    if quantisation.source == BeatSource::File && !take.events.is_empty() && is_whole {
        let step = options.grid.map_or(DEFAULT_STEP, |grid| grid.step().0 / PARTS_PER_TICK);
        return snap_events(&take.events, step);
    }
    // An upbeat ends a measure, so that the bar lines of 4/4 stay where they are.
    let measure = Quarters::ONE.0 * TextEvent::BEATS_PER_MEASURE;
    let upbeat = quantisation.bars.first().filter(|bar| bar.number == 0);
    let lead = upbeat.map_or(0, |bar| (-(bar.start + bar.length).0).rem_euclid(measure));
    let tick = |at: Quarters| nearest_multiple(at.0 + lead, PARTS_PER_TICK) / PARTS_PER_TICK;
    let mut events = Vec::with_capacity(2 * quantisation.notes.len());
    for note in &quantisation.notes {
        let (key, start) = (take.notes[note.note].key, tick(note.start));
        let end = tick(note.start + note.length).max(start + 1);
        events.push(TextEvent { press: true, key, tick: start });
        events.push(TextEvent { press: false, key, tick: end });
    }
    events.sort_by_key(|event| (event.tick, event.press));
    events
}
