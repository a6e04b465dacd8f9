//! Turns the stream of pedal depths into one move down and one up for each real press.

use super::track::{Action, CHANNELS, Event, SAME_INSTANT};
use crate::formats::limits::MAX_CLOCK;
use crate::model::{Micros, Pedal, PedalMove, Take, TempoMap};

/// MIDI's own threshold for a switch.
const DOWN_FROM: u8 = 64;
/// This is well below `DOWN_FROM`, so that a foot resting at half pedal counts only once.
const UP_BELOW: u8 = 48;

/// A player piano sends a pedal as a switch on one channel and, this much later at most, as a
/// position on another.
const LONGEST_LAG: Micros = Micros::from_millis(500);

#[derive(Clone, Copy, Default)]
struct PedalState {
    down: bool,
    down_on_channel: [bool; CHANNELS],
    /// The latest move up and the latest move down.
    latest: [Option<LatestMove>; 2],
}

#[derive(Clone, Copy)]
struct LatestMove {
    time: Micros,
    track: u32,
    /// The channels that have reported this move.
    channels: [bool; CHANNELS],
}

impl LatestMove {
    /// Whether a message reports this move again. Each channel may do so once.
    fn absorbs(&mut self, event: &Event, time: Micros) -> bool {
        let lag = time - self.time;
        let has_reported = std::mem::replace(&mut self.channels[usize::from(event.channel)], true);
        !has_reported && lag <= LONGEST_LAG || event.track != self.track && lag <= SAME_INSTANT
    }
}

/// Every move of a pedal, on the file's clock.
pub fn moves(events: &[Event], tempo_map: &TempoMap) -> Vec<PedalMove> {
    let mut states = [PedalState::default(); Pedal::ALL.len()];
    let mut moves = Vec::new();
    for event in events {
        let Action::Pedal(pedal, depth) = event.action else { continue };
        let (state, channel) = (&mut states[pedal.index()], usize::from(event.channel));
        let was_down = &mut state.down_on_channel[channel];
        let down = depth >= if *was_down { UP_BELOW } else { DOWN_FROM };
        if std::mem::replace(was_down, down) == down {
            continue;
        }
        let time = tempo_map.time_at(event.tick);
        let latest = &mut state.latest[usize::from(down)];
        let is_copy = latest.as_mut().is_some_and(|latest| latest.absorbs(event, time));
        if !is_copy && state.down != down && time <= MAX_CLOCK {
            let channels = std::array::from_fn(|other| other == channel);
            (*latest, state.down) = (Some(LatestMove { time, track: event.track, channels }), down);
            moves.push(PedalMove { time, pedal, down });
        }
    }
    moves
}

/// Gives each press of a pedal, with its release, to the performance that it lies nearest.
pub fn share_out(moves: Vec<PedalMove>, takes: &mut [Take]) {
    let mut owners = [0; Pedal::ALL.len()];
    let mut nearest = 0;
    for pedal_move in moves {
        while let [this, next, ..] = &takes[nearest..] {
            let last_press =
                this.notes.last().map_or(Micros::ZERO, |note| note.onset) + this.offset;
            if pedal_move.time - last_press < next.offset - pedal_move.time {
                break;
            }
            nearest += 1;
        }
        let owner = &mut owners[pedal_move.pedal.index()];
        if pedal_move.down {
            *owner = nearest;
        }
        if let Some(take) = takes.get_mut(*owner) {
            take.pedalling.push(PedalMove { time: pedal_move.time - take.offset, ..pedal_move });
        }
    }
}
