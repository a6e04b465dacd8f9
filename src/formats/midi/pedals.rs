//! Turns the stream of pedal depths into one move down and one up for each real press.

use super::track::{Action, CHANNELS, Event, SAME_INSTANT};
use crate::formats::limits::MAX_CLOCK;
use crate::model::{Micros, Pedal, PedalMove, Take, TempoMap};

/// MIDI's own threshold for a switch.
const DOWN_FROM: u8 = 64;
/// This is well below `DOWN_FROM`, so that a foot resting at half pedal counts only once.
const UP_BELOW: u8 = 48;

#[derive(Clone, Copy, Default)]
struct PedalState {
    down: bool,
    down_on_channel: [bool; CHANNELS],
    /// The latest move up and the latest down: its time, track and channel.
    latest: [Option<(Micros, (u32, u8))>; 2],
}

/// Every move of a pedal, on the file's clock.
pub fn moves(events: &[Event], tempo_map: &TempoMap) -> Vec<PedalMove> {
    let mut states = [PedalState::default(); Pedal::ALL.len()];
    let mut moves = Vec::new();
    for event in events {
        let Action::Pedal(pedal, depth) = event.action else { continue };
        let state = &mut states[pedal.index()];
        let was_down = &mut state.down_on_channel[usize::from(event.channel)];
        let down = depth >= if *was_down { UP_BELOW } else { DOWN_FROM };
        if std::mem::replace(was_down, down) == down || state.down == down {
            continue;
        }
        let (time, source) = (tempo_map.time_at(event.tick), (event.track, event.channel));
        let latest = &mut state.latest[usize::from(down)];
        let is_copy =
            latest.is_some_and(|(then, from)| from != source && time - then <= SAME_INSTANT);
        if !is_copy && time <= MAX_CLOCK {
            (*latest, state.down) = (Some((time, source)), down);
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
