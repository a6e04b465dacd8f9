//! MIDI messages with their times, and the Standard MIDI File that they become.

use std::collections::BTreeMap;
use std::time::Duration;

use midly::num::{u15, u24, u28};
use midly::{Format, Header, MetaMessage, MidiMessage, Timing, TrackEvent, TrackEventKind};

use super::stream::Message;
use crate::model::{Key, Micros, Moment, Note, Pedal, PedalMove, Velocity};

/// The default tempo of a MIDI file, which says nothing about the playing.
const MICROS_PER_QUARTER: u32 = 500_000;
/// A tenth of the time that one message takes on a MIDI cable.
const MICROS_PER_TICK: u32 = 100;
/// The velocity of notes that have none.
const PLAIN_VELOCITY: u8 = 80;

/// Every message of one take, as it was received.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capture {
    /// Unique to this take, even among takes of the same notes. Ids sort by time.
    pub id: String,
    /// The time of the first press.
    pub started_at: Moment,
    /// Times count from the first press.
    pub messages: Sequence,
}

/// Messages in order, each with its time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sequence(pub Vec<(Duration, Message)>);

/// A note as it sounds: from its press until its key and the sustaining pedal have both let it go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tone {
    /// When it is struck.
    pub start: Micros,
    /// When it is damped.
    pub end: Micros,
    /// Its key.
    pub key: Key,
    /// How hard it is struck.
    pub velocity: Velocity,
}

impl Sequence {
    /// The messages that play these notes and pedals on channel 1. `notes` are in order of onset.
    pub fn of(notes: &[Note], pedalling: &[PedalMove]) -> Self {
        let mut timed = Vec::new();
        let mut next_onset = [Micros(i64::MAX); Key::COUNT];
        for note in notes.iter().rev() {
            // A key must come up before it goes down again, or the release would end the new note.
            let release =
                note.release.min(std::mem::replace(&mut next_onset[note.key.index()], note.onset));
            let (key, vel) = (
                note.key.number().into(),
                note.velocity.map_or(PLAIN_VELOCITY, Velocity::value).into(),
            );
            timed.push((release, MidiMessage::NoteOff { key, vel: 0.into() }));
            timed.push((note.onset, MidiMessage::NoteOn { key, vel }));
        }
        timed.extend(pedalling.iter().rev().map(|moved| {
            let (controller, value) = (moved.pedal.controller(), if moved.down { 127 } else { 0 });
            (
                moved.time,
                MidiMessage::Controller { controller: controller.into(), value: value.into() },
            )
        }));
        // The sort is stable, so at one time the pedals come first and the notes keep their order.
        timed.reverse();
        timed.sort_by_key(|&(time, _)| time);
        let message = |(time, kind): (Micros, _)| {
            (Duration::from_micros(time.0.max(0) as u64), Message { channel: 0.into(), kind })
        };
        Self(timed.into_iter().map(message).collect())
    }

    /// The notes of messages that [`Sequence::of`] has made.
    pub fn tones(&self) -> Vec<Tone> {
        let (mut tones, mut is_sustained) = (Vec::<Tone>::new(), false);
        // For each key that sounds, its tone and whether the key is down.
        let mut sounding = BTreeMap::<u8, (usize, bool)>::new();
        for &(time, Message { kind, .. }) in &self.0 {
            let time = Micros(time.as_micros() as i64);
            sounding.values().for_each(|&(at, _)| tones[at].end = time);
            match kind {
                MidiMessage::NoteOn { key, vel } => {
                    let struck = Key::new(key.as_int()).zip(Velocity::new(vel.as_int()));
                    let Some((key, velocity)) = struck else { continue };
                    sounding.insert(key.number(), (tones.len(), true));
                    tones.push(Tone { start: time, end: time, key, velocity });
                }
                MidiMessage::NoteOff { key, .. } => {
                    sounding.entry(key.as_int()).and_modify(|(_, is_down)| *is_down = false);
                }
                MidiMessage::Controller { controller, value }
                    if controller == Pedal::Sustain.controller() =>
                {
                    is_sustained = value >= 64;
                }
                _ => {}
            }
            sounding.retain(|_, &mut (_, is_down)| is_down || is_sustained);
        }
        tones
    }

    pub fn to_midi(&self) -> Vec<u8> {
        let meta = |message| TrackEvent { delta: u28::new(0), kind: TrackEventKind::Meta(message) };
        let mut track = vec![meta(MetaMessage::Tempo(u24::new(MICROS_PER_QUARTER)))];
        let mut previous = 0;
        for &(time, Message { channel, kind }) in &self.0 {
            let tick = time.as_micros() / u128::from(MICROS_PER_TICK);
            let delta = u32::try_from(tick.saturating_sub(previous)).ok().and_then(u28::try_from);
            track.push(TrackEvent {
                delta: delta.unwrap_or(u28::max_value()),
                kind: TrackEventKind::Midi { channel, message: kind },
            });
            previous = tick;
        }
        track.push(meta(MetaMessage::EndOfTrack));

        let division = u15::new((MICROS_PER_QUARTER / MICROS_PER_TICK) as u16);
        let header = Header::new(Format::SingleTrack, Timing::Metrical(division));
        let mut bytes = Vec::new();
        midly::write_std(&header, [&track], &mut bytes).expect("a take is far smaller than 4 GiB");
        bytes
    }
}

#[cfg(test)]
impl Capture {
    /// Messages at so many microseconds.
    pub(super) fn of(messages: &[(u64, [u8; 3])]) -> Self {
        let timed = |&(at, bytes)| (Duration::from_micros(at), Message::from_bytes(bytes).unwrap());
        Self {
            id: "one".into(),
            started_at: Moment::new("2026-03-02T19:30:00.25+09:00".parse().unwrap(), true).unwrap(),
            messages: Sequence(messages.iter().map(timed).collect()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pedal_holds_a_tone_until_it_lifts_or_the_key_is_struck_again() {
        let note =
            |key, onset, release| Note::new(Key::new(key).unwrap(), Micros(onset), Micros(release));
        let pedal = |time, down| PedalMove { time: Micros(time), pedal: Pedal::Sustain, down };
        let notes = [note(60, 0, 10), note(62, 15, 25), note(64, 30, 35), note(64, 40, 60)];
        let tones = Sequence::of(&notes, &[pedal(20, true), pedal(50, false)]).tones();
        assert_eq!(Vec::from_iter(tones.iter().map(|tone| tone.end.0)), [10, 50, 40, 60]);
    }

    #[test]
    fn the_file_has_every_message_and_rounding_does_not_add_up() {
        let capture = Capture::of(&[
            (0, [0x90, 60, 80]),
            (150, [0xB0, 64, 90]),
            (300, [0xD0, 7, 0]),
            (1_000_000, [0x80, 60, 30]),
        ]);
        let expected: [&[u8]; 8] = [
            b"MThd\0\0\0\x06\0\0\0\x01\x13\x88",
            b"MTrk\0\0\0\x1B",
            &[0, 0xFF, 0x51, 3, 0x07, 0xA1, 0x20],
            &[0, 0x90, 60, 80],
            &[1, 0xB0, 64, 90],
            &[2, 0xD0, 7],
            &[0xCE, 0x0D, 0x80, 60, 30],
            &[0, 0xFF, 0x2F, 0],
        ];
        assert_eq!(capture.messages.to_midi(), expected.concat());
    }
}
