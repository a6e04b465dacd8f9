//! Turns a raw MIDI byte stream into channel messages, and stamps them with the time.

use std::time::{Duration, Instant, SystemTime};

use midly::MidiMessage;
use midly::live::{LiveEvent, SystemCommon};
use midly::num::{u4, u7};
use midly::stream::MidiStream;

use crate::model::DrumSwitch;

/// A channel message: a key, a pedal, aftertouch and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// From 0, as on the wire.
    pub channel: u4,
    pub kind: MidiMessage,
}

impl Message {
    fn of(event: LiveEvent) -> Option<Self> {
        match event {
            LiveEvent::Midi { channel, message } => Some(Self { channel, kind: message }),
            LiveEvent::Common(_) | LiveEvent::Realtime(_) => None,
        }
    }

    pub fn from_bytes(bytes: [u8; 3]) -> Option<Self> {
        Self::of(LiveEvent::parse(&bytes).ok()?)
    }

    /// As on the wire, with a zero after a message of two bytes.
    pub fn to_bytes(self) -> [u8; 3] {
        let mut bytes = [0; 3];
        LiveEvent::Midi { channel: self.channel, message: self.kind }
            .write_std(&mut bytes[..])
            .expect("a channel message has at most three bytes");
        bytes
    }
}

/// When something arrived, by both clocks.
#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    /// The monotonic clock, which times the notes.
    pub steady: Instant,
    /// The wall clock, which dates the take.
    pub wall: SystemTime,
}

impl Stamp {
    pub fn now() -> Self {
        Self { steady: Instant::now(), wall: SystemTime::now() }
    }

    /// The time since `earlier`, including any that the computer slept through, which the
    /// monotonic clock leaves out.
    pub fn waited_since(self, earlier: Self) -> Duration {
        let by_wall = self.wall.duration_since(earlier.wall).unwrap_or_default();
        by_wall.max(self.steady.saturating_duration_since(earlier.steady))
    }
}

/// Turns a port's own timestamps into stamps. Bluetooth delivers notes in batches, so the times at
/// which they arrive are uneven, and only the timestamps say when they were played.
#[derive(Default)]
#[cfg_attr(not(feature = "ports"), allow(dead_code))]
pub struct PortClock {
    /// The latest timestamp, and the instant that it stood for.
    latest: Option<(u64, Instant)>,
}

#[cfg_attr(not(feature = "ports"), allow(dead_code))]
impl PortClock {
    /// The port's clock is taken to be a little slow. If it is not, the limit that nothing is
    /// played after it arrives keeps the two clocks together.
    const SPEED_UP: f64 = 1.0002;
    /// A longer delay than this means that the port's clock has jumped.
    const LONGEST_DELAY: Duration = Duration::from_secs(1);

    /// `micros` counts from any time. It is always zero on a port that has no clock.
    pub fn stamp(&mut self, micros: u64, arrived: Stamp) -> Stamp {
        let played = self.latest.filter(|_| micros > 0).and_then(|(before, then)| {
            let step = Duration::from_micros(micros.checked_sub(before)?);
            then.checked_add(step.mul_f64(Self::SPEED_UP))
        });
        let delay = played.map(|played| arrived.steady.saturating_duration_since(played));
        let delay = delay.filter(|&delay| delay <= Self::LONGEST_DELAY).unwrap_or_default();
        self.latest = Some((micros, arrived.steady - delay));
        Stamp { steady: arrived.steady - delay, wall: arrived.wall - delay }
    }
}

/// What a recorder needs of a stream.
pub enum Parsed {
    Message(Message),
    /// A system exclusive message that says which channels play drums.
    Drums(DrumSwitch),
}

/// Keeps running status and half a message from one read to the next. Clock, active sensing and
/// other system messages are dropped.
#[derive(Default)]
pub struct Parser(MidiStream);

impl Parser {
    pub fn feed(&mut self, bytes: &[u8], mut deliver: impl FnMut(Parsed)) {
        let parse = |event: LiveEvent| match event {
            LiveEvent::Common(SystemCommon::SysEx(data)) => {
                DrumSwitch::of(0xF0, u7::slice_as_int(data)).map(Parsed::Drums)
            }
            event => Message::of(event).map(Parsed::Message),
        };
        self.0.feed(bytes, |event| parse(event).into_iter().for_each(&mut deliver));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parsed<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<[u8; 3]> {
        let (mut parser, mut messages) = (Parser::default(), Vec::new());
        for bytes in reads {
            parser.feed(bytes, |parsed| {
                if let Parsed::Message(message) = parsed {
                    messages.push(message.to_bytes());
                }
            });
        }
        messages
    }

    #[test]
    fn running_status_survives_clock_bytes_and_split_reads() {
        let stream = [0xFE, 0x90, 0xF8, 60, 0xFE, 80, 64, 0xF8, 81, 0xD0, 5, 6, 0xB1, 64, 127];
        let expected =
            [[0x90, 60, 80], [0x90, 64, 81], [0xD0, 5, 0], [0xD0, 6, 0], [0xB1, 64, 127]];
        for size in 1..=stream.len() {
            assert_eq!(parsed(stream.chunks(size)), expected);
        }
    }

    #[test]
    fn system_messages_end_running_status_and_their_data_are_not_keys() {
        let huge_dump = [[0xF0].as_slice(), &vec![60; 300_000]].concat();
        let system: [&[u8]; 6] = [
            &[0xF0, 0x43, 0xF8, 60, 80, 0xF7],
            &huge_dump,
            &[0xF1, 1],
            &[0xF2, 1, 2],
            &[0xF4],
            &[0xF6],
        ];
        for message in system {
            let reads: [&[u8]; 4] = [&[0x90, 60, 80], message, &[61, 80], &[0x80, 60, 0]];
            assert_eq!(parsed(reads), [[0x90, 60, 80], [0x80, 60, 0]]);
        }
    }

    #[test]
    fn a_message_without_its_start_or_its_end_is_dropped() {
        assert_eq!(parsed([&[80, 61, 80, 0x90, 62, 0x91, 63, 1, 64][..]]), [[0x91, 63, 1]]);
    }

    /// The milliseconds given to messages that have these timestamps and times of arrival.
    fn stamped(messages: &[(u64, u64)]) -> Vec<u128> {
        let (start, mut clock) = (Stamp::now(), PortClock::default());
        let stamp = |&(timestamp, arrived): &(u64, u64)| {
            let arrived = Stamp { steady: start.steady + Duration::from_millis(arrived), ..start };
            (clock.stamp(timestamp * 1000, arrived).steady - start.steady).as_millis()
        };
        messages.iter().map(stamp).collect()
    }

    #[test]
    fn notes_that_arrive_in_batches_keep_the_times_at_which_they_were_played() {
        assert_eq!(stamped(&[(5000, 0), (5010, 30), (5025, 30), (5040, 60)]), [0, 10, 25, 40]);
    }

    #[test]
    fn a_port_whose_clock_jumps_or_is_missing_is_timed_by_arrival() {
        assert_eq!(stamped(&[(9000, 0), (10, 30), (20, 5000), (9000, 5010)]), [0, 30, 5000, 5010]);
        assert_eq!(stamped(&[(0, 0), (0, 30), (0, 70)]), [0, 30, 70]);
    }

    proptest! {
        #[test]
        fn any_bytes_give_messages_that_read_back(bytes: Vec<u8>) {
            for message in parsed([bytes.as_slice()]) {
                prop_assert_eq!(Message::from_bytes(message).map(Message::to_bytes), Some(message));
            }
        }
    }
}
