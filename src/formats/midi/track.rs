//! Reads the events of one track, going on past damage and saying where notes may have been lost.

use chrono::{DateTime, FixedOffset};

use super::chunks::TrackChunk;
use super::jamcorder::{self, Annotation};
use super::message::{
    CONTROLLER, Cursor, Dialect, Fault, Message, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE,
    SYSTEM_EXCLUSIVE, is_real_time,
};
use crate::formats::FormatError;
use crate::formats::limits::MidiCounts;
use crate::model::{DrumSwitch, Key, Metre, Micros, Pedal, Ticks, Velocity};

pub const CHANNELS: usize = 16;
/// Two messages for one key or pedal that are at most this far apart come from one movement.
pub const SAME_INSTANT: Micros = Micros::from_millis(10);
const META_NAME: u8 = 0x03;
const META_TEMPO: u8 = 0x51;
const META_METRE: u8 = 0x58;
const META_SEQUENCER: u8 = 0x7f;
const RESET_CONTROLLERS: u8 = 121;
const ALL_SOUND_OFF: u8 = 120;
/// The controllers after this one change the mode of a channel, which ends its notes too.
const ALL_NOTES_OFF: u8 = 123;
const CUT_OFF: &str = "is cut off";
const STRAY_CLOCK: &str = "has real-time bytes between its events, which were not read as time";
const GARBLED: &str = "has damaged bytes";
/// If this many different delta times in a row all look like a status and a key, the reader is out
/// of step.
const OUT_OF_STEP_EVENTS: usize = 8;

/// Something done to a key, a pedal or the sound of a channel.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub tick: Ticks,
    /// The track, counted from 0 through the whole file.
    pub track: u32,
    /// The channel, counted from 0.
    pub channel: u8,
    pub action: Action,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Press(Key, Velocity),
    Release(Key),
    ReleaseAll,
    /// A pedal's depth, 0 to 127.
    Pedal(Pedal, u8),
    /// The General MIDI sound of the channel, from 0.
    Program(u8),
    Drums(DrumSwitch),
}

#[derive(Default)]
pub struct Track<'a> {
    pub name: Option<&'a [u8]>,
    pub events: Vec<Event>,
    pub presses: usize,
    pub tempos: Vec<(Ticks, Micros)>,
    pub metres: Vec<(Ticks, Metre)>,
    pub bookmarks: Vec<Ticks>,
    pub length: Ticks,
    /// The recorder's first reading of its clock.
    pub clock: Option<(Ticks, DateTime<FixedOffset>)>,
    /// The length of a tick in microseconds, if the recorder states it.
    tick_length: Option<f64>,
    /// The first place where notes may have been lost, and what was found there.
    pub damage: Option<(usize, &'static str)>,
    /// How many releases follow a delta time of three bytes or more that starts like a real-time
    /// byte.
    odd_holds: usize,
    has_odd_keys: bool,
}

impl<'a> Track<'a> {
    pub fn read(bytes: &'a [u8], chunk: TrackChunk, number: u32) -> Result<Self, FormatError> {
        let read = |dialect| Self::read_in(dialect, bytes, chunk, number);
        let usual = read(Dialect::Usual)?;
        // A rest of half an hour is valid, but nobody holds key after key for so long.
        let has_stray_clock = usual.odd_holds >= (usual.presses / 4).max(3);
        let dialects: &[Dialect] = match usual.damage {
            _ if has_stray_clock => &[Dialect::RealTimeBeforeDelta],
            Some(_) => &[Dialect::RealTimeAfterDelta, Dialect::EightBitData],
            None => &[],
        };
        for &dialect in dialects {
            let mut track = read(dialect)?;
            if track.damage.is_none() {
                track.damage = match dialect {
                    // Real damage can look like values over 127, so the warning stays.
                    Dialect::EightBitData => usual.damage,
                    // The usual reading was valid too, so the user is told of the choice.
                    Dialect::RealTimeBeforeDelta => Some((chunk.start, STRAY_CLOCK)),
                    _ => None,
                };
                return Ok(track);
            }
        }
        // A cut-off track is sound up to the cut. But a track read out of step also seems to be cut
        // off, and its odd keys give that away.
        let Some(damage) =
            usual.damage.filter(|&(_, found)| found != CUT_OFF || usual.has_odd_keys)
        else {
            return Ok(usual);
        };
        let cautious = read(Dialect::Damaged)?;
        Ok(Self {
            damage: Some(cautious.damage.map_or(damage, |found| found.min(damage))),
            ..cautious
        })
    }

    fn read_in(
        dialect: Dialect,
        bytes: &'a [u8],
        chunk: TrackChunk,
        number: u32,
    ) -> Result<Self, FormatError> {
        let mut track = Self::default();
        let mut cursor = Cursor::new(&bytes[..chunk.end], chunk.start, dialect);
        let (mut has_ended, mut playing) = (false, None);
        let (mut out_of_step, mut last_delta) = (0, 0);
        while !cursor.rest().is_empty() {
            // After its end mark or its stated length, a track may go on or other data may begin.
            let is_due = Some(cursor.at) == chunk.stated_end;
            if (has_ended || is_due) && !cursor.is_at_events() {
                // The result is kept, so that a track full of end marks is not searched once for
                // each.
                playing = playing.filter(|&at| at >= cursor.at).or_else(|| cursor.next_playing());
                if playing.is_none() {
                    return Ok(track);
                }
                if has_ended && chunk.stated_end.is_some_and(|end| cursor.at >= end) {
                    track.damaged(cursor.at, "is followed by notes that belong to no track");
                    return Ok(track);
                }
            }
            let before = cursor;
            match cursor.event() {
                Ok((delta, message)) => {
                    let is_odd = delta >= 1 << 14 && is_real_time(before.rest()[0]);
                    track.odd_holds += usize::from(is_odd && message.is_release());
                    let is_new = delta != std::mem::replace(&mut last_delta, delta);
                    out_of_step = if before.could_be_out_of_step() {
                        out_of_step + usize::from(is_new)
                    } else {
                        0
                    };
                    if out_of_step == OUT_OF_STEP_EVENTS {
                        track.damaged(before.at, GARBLED);
                    }
                    track.has_odd_keys |= message.is_off_the_piano();
                    track.length.0 += i64::from(delta);
                    has_ended = matches!(message, Message::EndOfTrack);
                    track.add(message, number);
                    track
                        .counts()
                        .check()
                        .map_err(|cause| FormatError::at_byte(before.at, cause))?;
                }
                Err(fault) => {
                    cursor = before;
                    cursor.recover();
                    has_ended = false;
                    let is_cut = fault == Fault::CutOff && cursor.rest().is_empty();
                    track.damaged(before.at, if is_cut { CUT_OFF } else { GARBLED });
                }
            }
        }
        if !has_ended && chunk.stated_end.is_some_and(|end| end > chunk.end) {
            track.damaged(chunk.end, CUT_OFF);
        }
        Ok(track)
    }

    pub fn counts(&self) -> MidiCounts {
        MidiCounts {
            tracks: 1,
            notes: self.presses,
            controls: self.events.len() - self.presses + self.bookmarks.len(),
            tempos: self.tempos.len() + self.metres.len(),
        }
    }

    fn damaged(&mut self, byte: usize, found: &'static str) {
        self.damage.get_or_insert((byte, found));
    }

    /// Keeps the messages that affect keys, pedals, sounds and time. A malformed meta event is ignored.
    fn add(&mut self, message: Message<'a>, track: u32) {
        let tick = self.length;
        match message {
            Message::Channel { status, data: [number, value] } => {
                let channel = status & 0x0f;
                let mut push = |action| self.events.push(Event { tick, track, channel, action });
                match (status & 0xf0, Key::new(number), Velocity::new(value)) {
                    (NOTE_ON, Some(key), Some(velocity)) => {
                        push(Action::Press(key, velocity));
                        self.presses += 1;
                    }
                    (NOTE_ON | NOTE_OFF, Some(key), _) => push(Action::Release(key)),
                    (CONTROLLER, ..) if matches!(number, ALL_SOUND_OFF | ALL_NOTES_OFF..) => {
                        push(Action::ReleaseAll);
                    }
                    (PROGRAM_CHANGE, ..) => push(Action::Program(number)),
                    (CONTROLLER, ..) => {
                        if let Some(switch) = DrumSwitch::of(status, &[number, value]) {
                            push(Action::Drums(switch));
                        }
                        for pedal in Pedal::ALL {
                            if number == pedal.controller() {
                                push(Action::Pedal(pedal, value));
                            } else if number == RESET_CONTROLLERS {
                                push(Action::Pedal(pedal, 0));
                            }
                        }
                    }
                    _ => {}
                }
            }
            Message::Exclusive(data) => {
                let action = DrumSwitch::of(SYSTEM_EXCLUSIVE, data).map(Action::Drums);
                self.events.extend(action.map(|action| Event { tick, track, channel: 0, action }));
            }
            Message::Meta { kind: META_NAME, data } if !data.trim_ascii().is_empty() => {
                self.name.get_or_insert(data);
            }
            Message::Meta { kind: META_TEMPO, data: &[high, middle, low, ..] } => {
                let quarter = Micros(u32::from_be_bytes([0, high, middle, low]).into());
                self.tempos.extend((quarter > Micros::ZERO).then_some((tick, quarter)));
            }
            Message::Meta { kind: META_METRE, data: &[count, power, ..] } => {
                let metre = 1u8.checked_shl(power.into()).and_then(|unit| Metre::new(count, unit));
                self.metres.extend(metre.map(|metre| (tick, metre)));
            }
            Message::Meta { kind: META_SEQUENCER, data } => {
                self.bookmarks.extend(Annotation::is_bookmark(data).then_some(tick));
                Annotation::of(data).into_iter().for_each(|found| self.annotate(&found));
            }
            _ => {}
        }
    }

    fn annotate(&mut self, annotation: &Annotation) {
        if let Some(tempo) = &annotation.tempo {
            self.tempos.push((self.length, tempo.quarter()));
            self.tick_length = Some(tempo.tick_length());
        }
        let tick_length = self.tick_length.unwrap_or(jamcorder::USUAL_TICK);
        let skipped = annotation.skipped().0 as f64 / tick_length;
        self.length.0 = self.length.0.saturating_add(skipped.round() as i64).min(i64::MAX / 2);
        self.clock = self.clock.or(annotation.clock().map(|time| (self.length, time)));
    }
}
