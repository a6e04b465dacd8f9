//! Decides where takes begin and end in an endless run of messages.

use std::time::{Duration, Instant};

use chrono::{DateTime, Local, Utc};
use midly::MidiMessage;

use super::sequence::{Capture, Sequence};
use super::stream::{Message, Stamp};
use crate::model::{DrumChannels, DrumSwitch, Key, Micros, Moment, Velocity};

/// Note-ons of one key within this time are one press, as from layered voices.
const SAME_PRESS: Duration = Duration::from_millis(10);
/// However short the gap, a take waits this long after its last press for held keys to come up.
const LONGEST_HOLD: Duration = Duration::from_secs(10);
/// This controller refines the velocity of the next note only, so its value is not remembered.
const VELOCITY_PREFIX: u8 = 88;

/// What counts as playing, and what ends a take.
#[derive(Clone, Debug)]
pub struct Rules {
    /// A take ends after this long without a press.
    pub gap: Duration,
    /// The channels, 1 to 16, whose notes count. If it is empty, all but the drums count.
    pub channels: Vec<u8>,
}

/// The state of the take that is being played, for display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TakeStatus {
    /// From the first press to the latest movement of a key.
    pub length: Duration,
    /// How many keys have been pressed.
    pub presses: usize,
    /// A bit for each key that is down.
    held: u128,
}

impl TakeStatus {
    /// Whether this key, as the piano sent it, is being held.
    pub fn is_down(&self, key: Key) -> bool {
        self.held >> key.number() & 1 == 1
    }
}

/// A key going down or coming up in the take that is being played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveNote {
    /// From the take's first press.
    pub time: Duration,
    /// As the piano sent it, before any transposition.
    pub key: Key,
    /// How hard it was struck, or `None` when it comes up.
    pub velocity: Option<Velocity>,
}

struct OpenTake {
    capture: Capture,
    first_press: Instant,
    last_press: Stamp,
    pressed_at: [Option<Duration>; Key::COUNT],
    status: TakeStatus,
}

impl OpenTake {
    /// Begins with the controls as they stand, so that a pedal already down is part of the take.
    fn new(at: Stamp, controls: &[Message]) -> Self {
        // A clock set to an absurd year is no reason to lose the notes.
        let started_at = Moment::new(DateTime::<Local>::from(at.wall).fixed_offset(), true)
            .or(Moment::from_parts(Micros::ZERO, 0, true))
            .expect("the epoch is a valid moment");
        let time = DateTime::<Utc>::from(at.wall).format("%Y%m%dT%H%M%S%.6fZ");
        let id = format!("{time}-{}", std::process::id());
        let messages = Sequence(controls.iter().map(|&sent| (Duration::ZERO, sent)).collect());
        Self {
            capture: Capture { id, started_at, messages },
            first_press: at.steady,
            last_press: at,
            pressed_at: [None; Key::COUNT],
            status: TakeStatus { length: Duration::ZERO, presses: 0, held: 0 },
        }
    }

    /// Returns whether it moves a key. A layered voice's second note-on does not.
    fn push(&mut self, at: Stamp, message: Message, movement: Option<Movement>) -> bool {
        let time = at.steady.saturating_duration_since(self.first_press);
        self.capture.messages.0.push((time, message));
        let Some(Movement { key, down }) = movement else { return false };
        self.status.length = time;
        if !down {
            self.status.held &= !(1 << key);
            return true;
        }
        self.status.held |= 1 << key;
        self.last_press = at;
        let pressed_at = &mut self.pressed_at[usize::from(key)];
        let is_press = pressed_at.is_none_or(|earlier| time > earlier + SAME_PRESS);
        if is_press {
            *pressed_at = Some(time);
            self.status.presses += 1;
        }
        is_press
    }
}

/// A key going down or coming up.
#[derive(Clone, Copy)]
struct Movement {
    key: u8,
    down: bool,
}

pub struct Cutter {
    rules: Rules,
    /// The latest value of each controller and program, in the order they came.
    controls: Vec<Message>,
    drums: DrumChannels,
    take: Option<OpenTake>,
}

impl Cutter {
    pub fn new(rules: Rules) -> Self {
        Self { rules, controls: Vec::new(), drums: DrumChannels::default(), take: None }
    }

    pub fn capture(&self) -> Option<&Capture> {
        self.take.as_ref().map(|take| &take.capture)
    }

    pub fn status(&self) -> Option<TakeStatus> {
        self.take.as_ref().map(|take| take.status)
    }

    pub fn began(&self) -> Option<Instant> {
        self.take.as_ref().map(|take| take.first_press)
    }

    /// When the open take is over, unless more is played.
    pub fn deadline(&self) -> Option<Instant> {
        self.take.as_ref().map(|take| take.last_press.steady + self.timeout(take))
    }

    /// Whether the open take must be closed before this message is pushed.
    pub fn ends_before(&self, at: Stamp, message: Message) -> bool {
        self.take.as_ref().is_some_and(|take| {
            let is_press = self.movement(message).is_some_and(|movement| movement.down);
            let limit = if is_press { self.rules.gap } else { self.timeout(take) };
            at.waited_since(take.last_press) >= limit
        })
    }

    /// Adds a message to the open take; a press opens one. Returns the note, if it is one that counts.
    pub fn push(&mut self, at: Stamp, message: Message) -> Option<LiveNote> {
        if self.leaves_out(message) {
            return None;
        }
        let movement = self.movement(message);
        if self.take.is_none() && movement.is_some_and(|movement| movement.down) {
            self.take = Some(OpenTake::new(at, &self.controls));
        }
        let moves_key = self.take.as_mut().is_some_and(|take| take.push(at, message, movement));
        let movement = movement.filter(|_| moves_key);
        if let Some(control) = control_of(message) {
            self.controls.retain(|&earlier| control_of(earlier) != Some(control));
            self.controls.push(message);
        }
        let velocity = match message.kind {
            MidiMessage::NoteOn { vel, .. } => Velocity::new(vel.as_int()),
            _ => None,
        };
        Some(LiveNote { time: self.status()?.length, key: Key::new(movement?.key)?, velocity })
    }

    pub fn switch_drums(&mut self, switch: DrumSwitch) {
        self.drums.apply(switch);
    }

    /// Follows bank selects, and says whether a message must be kept out of the take. A take has no
    /// system exclusive messages, so its reader could not tell which channels played drums. It is
    /// given neither their notes nor their banks; channel 10 it knows for itself.
    fn leaves_out(&mut self, message: Message) -> bool {
        let ([status, data @ ..], channel) = (message.to_bytes(), message.channel.as_int());
        let mut drums = self.drums;
        if let Some(switch) = DrumSwitch::of(status, &data) {
            drums = DrumChannels::default();
            [&mut drums, &mut self.drums].into_iter().for_each(|drums| drums.apply(switch));
        }
        drums.contains(channel)
            && !DrumChannels::default().contains(channel)
            && !self.rules.channels.contains(&(channel + 1))
    }

    pub fn close(&mut self) -> Option<Capture> {
        self.take.take().map(|take| take.capture)
    }

    /// A piano that was switched off comes back with its pedals up and its usual sounds.
    pub fn forget_controls(&mut self) {
        self.controls.clear();
        self.drums = DrumChannels::default();
    }

    /// How long after its last press a take ends.
    fn timeout(&self, take: &OpenTake) -> Duration {
        if take.status.held == 0 { self.rules.gap } else { self.rules.gap.max(LONGEST_HOLD) }
    }

    fn movement(&self, message: Message) -> Option<Movement> {
        let channel = message.channel.as_int() + 1;
        let counts = match self.rules.channels.as_slice() {
            [] => !self.drums.contains(channel - 1),
            chosen => chosen.contains(&channel),
        };
        let (key, down) = match message.kind {
            MidiMessage::NoteOn { key, vel } => (key, vel > 0),
            MidiMessage::NoteOff { key, .. } => (key, false),
            _ => return None,
        };
        counts.then_some(Movement { key: key.as_int(), down })
    }
}

/// Which setting a message changes: a channel with a controller, or with `None` for its program.
fn control_of(message: Message) -> Option<(u8, Option<u8>)> {
    let controller = match message.kind {
        MidiMessage::Controller { controller, .. } if controller != VELOCITY_PREFIX => {
            Some(controller.as_int())
        }
        MidiMessage::ProgramChange { .. } => None,
        _ => return None,
    };
    Some((message.channel.as_int(), controller))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Timed = (u64, [u8; 3]);

    const DOWN: [u8; 3] = [0x90, 60, 80];
    const UP: [u8; 3] = [0x90, 60, 0];
    const SECOND: Rules = Rules { gap: Duration::from_secs(1), channels: Vec::new() };

    /// Plays messages at so many milliseconds. Gives each take's presses and messages.
    fn cut(rules: Rules, played: &[Timed]) -> Vec<(usize, Vec<Timed>)> {
        let (start, mut cutter, mut takes) = (Stamp::now(), Cutter::new(rules), Vec::new());
        let mut close = |cutter: &mut Cutter| takes.extend(cutter.status().zip(cutter.close()));
        for &(millis, bytes) in played {
            let time = Duration::from_millis(millis);
            let at = Stamp { steady: start.steady + time, wall: start.wall + time };
            let message = Message::from_bytes(bytes).unwrap();
            if cutter.ends_before(at, message) {
                close(&mut cutter);
            }
            cutter.push(at, message);
        }
        close(&mut cutter);
        let plain = |(time, sent): (Duration, Message)| (time.as_millis() as u64, sent.to_bytes());
        takes
            .into_iter()
            .map(|(status, take)| {
                (status.presses, take.messages.0.into_iter().map(plain).collect())
            })
            .collect()
    }

    #[test]
    fn a_gap_without_a_press_starts_a_new_take() {
        let takes = cut(SECOND, &[(5, DOWN), (9, UP), (1004, DOWN), (1500, UP), (2004, DOWN)]);
        let first = vec![(0, DOWN), (4, UP), (999, DOWN), (1495, UP)];
        assert_eq!(takes, [(2, first), (1, vec![(0, DOWN)])]);
    }

    #[test]
    fn a_held_key_keeps_its_release_but_a_stuck_one_does_not_keep_the_take_open() {
        assert_eq!(cut(SECOND, &[(0, DOWN), (4000, UP)]), [(1, vec![(0, DOWN), (4000, UP)])]);
        assert_eq!(cut(SECOND, &[(0, DOWN), (10_000, UP)]), [(1, vec![(0, DOWN)])]);
        assert_eq!(cut(SECOND, &[(0, DOWN), (1000, DOWN)]).len(), 2);
    }

    #[test]
    fn only_a_press_on_a_channel_that_counts_starts_a_take() {
        let drum = (0, [0x99, 40, 90]);
        assert_eq!(cut(SECOND, &[drum, (1, UP), (2, [0xB0, 64, 127]), (3, [0xA0, 60, 9])]), []);
        let second_channel = Rules { channels: vec![2], ..SECOND };
        let takes = cut(second_channel, &[(0, DOWN), (50, [0x91, 62, 1])]);
        assert_eq!(takes, [(1, vec![(0, [0x91, 62, 1])])]);
    }

    #[test]
    fn a_take_begins_with_the_pedal_where_it_stands() {
        let played = [(0, [0xB0, 64, 40]), (9, [0xB0, 64, 127]), (10, [0xB0, 88, 3]), (9000, DOWN)];
        assert_eq!(cut(SECOND, &played), [(1, vec![(0, [0xB0, 64, 127]), (0, DOWN)])]);
    }

    #[test]
    fn layered_voices_are_one_press() {
        let takes = cut(SECOND, &[(0, DOWN), (2, [0x91, 60, 80]), (2, [0x90, 127, 1]), (20, DOWN)]);
        assert_eq!(takes[0].0, 3);

        let (at, mut cutter) = (Stamp::now(), Cutter::new(SECOND));
        let mut is_note = |bytes| cutter.push(at, Message::from_bytes(bytes).unwrap()).is_some();
        assert_eq!([DOWN, [0x91, 60, 80], UP].map(&mut is_note), [true, false, true]);
    }

    #[test]
    fn a_night_that_the_computer_slept_through_ends_the_take() {
        let (evening, press) = (Stamp::now(), Message::from_bytes(DOWN).unwrap());
        let mut cutter = Cutter::new(SECOND);
        cutter.push(evening, press);
        let night = Duration::from_secs(8 * 3600);
        assert!(cutter.ends_before(Stamp { wall: evening.wall + night, ..evening }, press));
        assert!(!cutter.ends_before(Stamp { wall: evening.wall - night, ..evening }, press));
    }
}
