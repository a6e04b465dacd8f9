//! Turns note-ons and note-offs into presses of real keys, and those into performances.

use std::sync::Arc;

use super::track::{Action, CHANNELS, Event, SAME_INSTANT};
use crate::formats::{FormatError, limits};
use crate::model::{GestureWatch, Hand, Key, Micros, Note, Take, TempoMap, Velocity};

/// A placeholder for the release of a note that is still held.
const UNRELEASED: Micros = Micros(i64::MIN);

/// Builds the takes, without their pedalling. `hands` gives the hand of each track. With the
/// file's `bookmarks` it is read as playing, in which the marking gesture is a bookmark and no notes.
pub fn takes(
    events: &[Event],
    tempo_map: &Arc<TempoMap>,
    hands: &[Option<Hand>],
    split_after: Option<Micros>,
    mut bookmarks: Option<Vec<Micros>>,
) -> Result<Vec<Take>, FormatError> {
    let mut takes = Vec::new();
    let (mut builder, mut gesture) = (TakeBuilder::new(), GestureWatch::default());
    for event in events {
        let time = || tempo_map.time_at(event.tick);
        let channel = usize::from(event.channel);
        match event.action {
            Action::Press(key, velocity) => {
                let time = time();
                let silence = builder.notes.last().map(|last| time - last.onset);
                if silence.zip(split_after).is_some_and(|(silence, split)| silence >= split) {
                    takes.extend(builder.finish(tempo_map)?);
                    limits::check_performances(takes.len() + 1)?;
                    gesture = GestureWatch::default();
                }
                gesture.press(time, key);
                builder.press(time, key, velocity, channel, hands[event.track as usize]);
            }
            Action::Release(key) => {
                builder.release(time(), key, channel);
                if let Some((began, bookmarks)) = gesture.release(key).zip(bookmarks.as_mut()) {
                    builder.take_back_from(began);
                    bookmarks.push(began);
                }
            }
            Action::ReleaseAll => {
                builder.release_all(time(), channel);
                gesture = GestureWatch::default();
            }
            Action::Pedal(..) | Action::Program(_) | Action::Drums(_) => {}
        }
    }
    takes.extend(builder.finish(tempo_map)?);
    let mut bookmarks = bookmarks.unwrap_or_default();
    bookmarks.sort_unstable();
    for time in bookmarks {
        let begun = takes.partition_point(|take| take.offset < time);
        if let Some(take) = takes[..begun].last_mut() {
            take.bookmarks.push(time - take.offset);
        }
    }
    Ok(takes)
}

/// Collects the notes of one performance. Times are on the file's clock until it is finished.
struct TakeBuilder {
    notes: Vec<Note>,
    keys: [KeyState; Key::COUNT],
    /// For each channel, a bit for every key that it holds.
    held: [u128; CHANNELS],
}

#[derive(Clone, Copy, Default)]
struct KeyState {
    /// The latest press, as an index into the notes.
    note: Option<usize>,
    /// A bit for each channel that sounded that press.
    channels: u16,
    /// A bit for each channel that pressed the key again while holding it, and so will send two
    /// releases.
    doubled: u16,
    /// Whether that press came while the one before was still held.
    restruck: bool,
}

impl TakeBuilder {
    fn new() -> Self {
        Self { notes: Vec::new(), keys: [KeyState::default(); Key::COUNT], held: [0; CHANNELS] }
    }

    fn press(
        &mut self,
        time: Micros,
        key: Key,
        velocity: Velocity,
        channel: usize,
        hand: Option<Hand>,
    ) {
        let state = &mut self.keys[key.index()];
        let channel_bit = 1 << channel;
        if self.held[channel] >> key.index() & 1 == 1 {
            state.doubled |= channel_bit;
        }
        self.held[channel] |= 1 << key.index();
        if let Some(last) = state.note.map(|index| &mut self.notes[index]) {
            if time - last.onset <= SAME_INSTANT {
                last.bounces =
                    last.bounces.saturating_add((state.channels & channel_bit != 0).into());
                last.release = UNRELEASED;
                // A note written for both hands could have been taken by either.
                last.hand = if last.hand.zip(hand).is_some_and(|(one, other)| one != other) {
                    None
                } else {
                    last.hand.or(hand)
                };
                state.channels |= channel_bit;
                return;
            }
            // A key cannot go down twice without coming up.
            state.restruck = last.release == UNRELEASED;
            if state.restruck {
                last.release = time;
            }
        }
        (state.note, state.channels) = (Some(self.notes.len()), channel_bit);
        self.notes.push(Note {
            velocity: Some(velocity),
            hand,
            ..Note::new(key, time, UNRELEASED)
        });
    }

    /// Ends a note at the last release that matches one of its presses. Extra releases are ignored.
    fn release(&mut self, time: Micros, key: Key, channel: usize) {
        let state = &mut self.keys[key.index()];
        let Some(note) = state.note.map(|index| &mut self.notes[index]) else { return };
        let is_owed = self.held[channel] >> key.index() & 1 == 1;
        let is_doubled = state.doubled >> channel & 1 == 1;
        if is_doubled {
            state.doubled &= !(1 << channel);
        } else {
            self.held[channel] &= !(1 << key.index());
        }
        // Sequencers may write a repeated note's press just before the release of the one before.
        let ends_earlier_note = state.restruck
            && time - note.onset <= SAME_INSTANT
            && (is_doubled || state.channels >> channel & 1 == 0);
        if !ends_earlier_note && (is_owed || note.release == UNRELEASED) {
            note.release = time;
        }
    }

    fn release_all(&mut self, time: Micros, channel: usize) {
        let mut held = std::mem::take(&mut self.held[channel]);
        while held != 0 {
            let state = &mut self.keys[held.trailing_zeros() as usize];
            state.doubled &= !(1 << channel);
            if let Some(index) = state.note.filter(|&index| self.notes[index].release == UNRELEASED)
            {
                self.notes[index].release = time;
            }
            held &= held - 1;
        }
    }

    /// Drops the notes that were pressed from this time on.
    fn take_back_from(&mut self, time: Micros) {
        while let Some(Note { key, .. }) = self.notes.pop_if(|note| note.onset >= time) {
            self.keys[key.index()] = KeyState::default();
            self.held.iter_mut().for_each(|held| *held &= !(1 << key.index()));
        }
    }

    /// Ends the performance, and with it every note that is still held.
    fn finish(&mut self, tempo_map: &Arc<TempoMap>) -> Result<Option<Take>, FormatError> {
        let mut notes = std::mem::replace(self, Self::new()).notes;
        let Some(offset) = notes.first().map(|note| note.onset) else { return Ok(None) };
        let end = notes.iter().fold(offset, |end, note| end.max(note.onset).max(note.release));
        limits::check_span(offset, end).map_err(FormatError::new)?;
        for note in &mut notes {
            note.onset = note.onset - offset;
            note.release = if note.release == UNRELEASED { end } else { note.release } - offset;
        }
        Ok(Some(Take { offset, notes, tempo_map: Some(Arc::clone(tempo_map)), ..Take::default() }))
    }
}
