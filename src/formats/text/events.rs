//! Event text, a line for each press and release, read and written.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::lines::{Line, lines};
use super::{Parsed, miscount, stated_count};
use crate::error::Message;
use crate::formats::{FormatError, limits};
use crate::model::{Key, Micros, Note, Take, TempoMap, TextEvent, Ticks};

const TICKS_PER_BEAT: i64 = TextEvent::TICKS_PER_BEAT;
const BEATS_PER_MEASURE: i64 = TextEvent::BEATS_PER_MEASURE;
const DIVISION: NonZeroU32 = NonZeroU32::new(TICKS_PER_BEAT as u32).unwrap();
const LAST_MEASURE: i64 = 1_000_000_000_000;
const TEMPOS: RangeInclusive<f64> = 1.0..=1000.0;

pub fn parse(text: &str) -> Result<Parsed<Vec<TextEvent>>, FormatError> {
    let mut lines = lines(text).peekable();
    let mut songs = Vec::new();
    // A note is two events.
    let mut allowance = 2 * limits::MAX_NOTES;
    while let Some(line) = lines.next() {
        let count = line.lone_word().ok_or_else(|| {
            line.is_not(
                "a number of events; put that on a line of its own before each performance \
                 (a remark starts with #)",
            )
        })?;
        if count.integer() == Some(-1) {
            break;
        }
        let stated = stated_count(count, "events", &mut allowance)?;
        let mut events: Vec<TextEvent> = Vec::new();
        let mut found = 0;
        while let Some(line) = lines.next_if(|line| line.lone_word().is_none()) {
            let event = event(line)?;
            if events.last().is_some_and(|last| last.tick > event.tick) {
                return Err(line.is_not("in time order; move it up, or correct its time"));
            }
            found += 1;
            events.extend((found <= stated).then_some(event));
        }
        if found != stated {
            return Err(miscount(count.line, stated, found, "event"));
        }
        songs.push(events);
        limits::check_performances(songs.len())?;
    }
    Ok(Parsed::new(songs, lines))
}

pub fn event(line: Line<'_>) -> Result<TextEvent, FormatError> {
    let mut words = line.words().fuse();
    let [Some(code), Some(key), Some(measure), Some(beat), Some(tick), None] =
        std::array::from_fn(|_| words.next())
    else {
        return Err(line.is_not(
            "an event; write five numbers, CODE KEY MEASURE BEAT TICK (a remark starts with #)",
        ));
    };
    let press = code.within(0..=1, "a code (1 is a press, 0 a release)")? == 1;
    let number = key.integer().and_then(|number| u8::try_from(number).ok());
    let key = number.and_then(Key::new).ok_or_else(|| key.is_not("a key; write 0 to 127"))?;
    let measure = measure.within(1..=LAST_MEASURE, "a measure")? - 1;
    let beat = beat.within(1..=BEATS_PER_MEASURE, "a beat")? - 1;
    let tick = tick.within(0..=TICKS_PER_BEAT - 1, "a tick")?;
    Ok(TextEvent { press, key, tick: (measure * BEATS_PER_MEASURE + beat) * TICKS_PER_BEAT + tick })
}

/// The performances as played at `bpm`.
pub fn takes(songs: Vec<Vec<TextEvent>>, bpm: Option<f64>) -> Result<Vec<Take>, FormatError> {
    let quarter = match bpm {
        None => TempoMap::DEFAULT_QUARTER,
        Some(bpm) if TEMPOS.contains(&bpm) => Micros::from_secs_f64(60.0 / bpm),
        Some(bpm) => {
            let (slowest, fastest) = TEMPOS.into_inner();
            let hint = format!("give --bpm from {slowest} to {fastest}");
            return Err(FormatError::new(Message::hinted(format!("{bpm} is not a tempo"), hint)));
        }
    };
    let tempo_map = Arc::new(TempoMap::new(DIVISION, vec![(Ticks(0), quarter)], Vec::new()));
    songs.into_iter().map(|events| take(events, &tempo_map)).collect()
}

fn take(events: Vec<TextEvent>, tempo_map: &Arc<TempoMap>) -> Result<Take, FormatError> {
    let mut notes: Vec<Note> = Vec::new();
    let mut held: HashMap<Key, VecDeque<usize>> = HashMap::new();
    let mut end = Micros::ZERO;
    for event in &events {
        let time = tempo_map.time_at(Ticks(event.tick));
        let held = held.entry(event.key).or_default();
        if event.press {
            held.push_back(notes.len());
            notes.push(Note::new(event.key, time, time));
            end = time;
        } else if let Some(note) = held.pop_front() {
            notes[note].release = time;
            end = time;
        }
    }
    for note in held.into_values().flatten() {
        notes[note].release = end;
    }
    let offset = notes.first().map_or(Micros::ZERO, |note| note.onset);
    limits::check_notes(notes.len())
        .and(limits::check_span(offset, end))
        .map_err(FormatError::new)?;
    for note in &mut notes {
        (note.onset, note.release) = (note.onset - offset, note.release - offset);
    }
    Ok(Take { offset, notes, events, tempo_map: Some(Arc::clone(tempo_map)), ..Take::default() })
}

/// The performances as event text, closed by `-1`.
pub fn write_events(songs: &[Vec<TextEvent>]) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    for events in songs {
        let _ = writeln!(text, "{}", events.len());
        for event in events {
            let (beats, tick) = (event.tick / TICKS_PER_BEAT, event.tick % TICKS_PER_BEAT);
            let (measure, beat) = (beats / BEATS_PER_MEASURE + 1, beats % BEATS_PER_MEASURE + 1);
            let (code, key) = (u8::from(event.press), event.key.number());
            let _ = writeln!(text, "{code} {key} {measure} {beat} {tick}");
        }
    }
    text + "-1\n"
}
