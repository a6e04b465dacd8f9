//! Joins the notes of overlapping pieces, with none lost or doubled.

use std::ops::Range;

use super::plan::Piece;
use crate::model::{Micros, Note, Pedal, PedalMove, Take};

/// Two transcriptions of one note have onsets no further apart than this.
const SAME_ONSET: Micros = Micros::from_millis(50);
/// No key is pressed more often than this so near a join that a press could be heard twice.
const NEAR_A_JOIN: usize = 4;

/// What a transcriber heard in the pieces so far.
#[derive(Default)]
pub struct Heard {
    pub notes: Vec<Note>,
    pub pedalling: Vec<PedalMove>,
}

impl Heard {
    /// Adds the notes of the next piece.
    ///
    /// A note on a join may be heard before it in one piece and after it in the other. So both
    /// pieces give the notes that lie near the join, and those that come twice are merged.
    pub fn add(&mut self, piece: &Piece, take: &Take) {
        let (shift, join) = (piece.span.start + take.offset, piece.own.start);
        let earlier = self.notes.len();
        for note in &take.notes {
            let note = Note { onset: note.onset + shift, release: note.release + shift, ..*note };
            let is_own = note.onset >= join - SAME_ONSET;
            let is_same = |known: &&mut Note| {
                let is_held_over = !is_own && known.release > join && note.release > join;
                is_held_over || (known.onset - note.onset).0.abs() <= SAME_ONSET.0
            };
            let candidates = if note.onset <= join + SAME_ONSET + SAME_ONSET { earlier } else { 0 };
            let latest = self.notes[..candidates].iter_mut().rev();
            let mut on_key = latest.filter(|known| known.key == note.key).take(NEAR_A_JOIN);
            if let Some(known) = on_key.find(is_same) {
                known.release = known.release.max(note.release);
            } else if is_own && note.onset < piece.own.end + SAME_ONSET {
                self.notes.push(note);
            }
        }

        let moves = take.pedalling.iter().map(|&at| PedalMove { time: at.time + shift, ..at });
        for pedal in Pedal::ALL {
            // The pedal takes the position that this piece gives it, unless it is about to move.
            let near = join..=join + SAME_ONSET;
            if moves.clone().any(|at| at.pedal == pedal && near.contains(&at.time)) {
                continue;
            }
            let before = moves.clone().rfind(|at| at.pedal == pedal && at.time < join);
            self.move_pedal(PedalMove {
                time: join,
                pedal,
                down: before.is_some_and(|at| at.down),
            });
        }
        moves.filter(|at| piece.own.contains(&at.time)).for_each(|at| self.move_pedal(at));
    }

    fn move_pedal(&mut self, moved: PedalMove) {
        let latest = self.pedalling.iter().rfind(|at| at.pedal == moved.pedal);
        if latest.is_some_and(|at| at.down) != moved.down {
            self.pedalling.push(moved);
        }
    }

    /// Drops the presses of keys and pedals that begin in these spans, which are in order.
    pub fn leave_out(&mut self, spans: &[Range<Micros>]) {
        let is_kept = |time: Micros| {
            spans
                .get(spans.partition_point(|span| span.end <= time))
                .is_none_or(|span| time < span.start)
        };
        self.notes.retain(|note| is_kept(note.onset));
        let moves = std::mem::take(&mut self.pedalling).into_iter();
        moves.filter(|at| !at.down || is_kept(at.time)).for_each(|at| self.move_pedal(at));
    }

    /// Moves everything to another clock. Notes keep their lengths, so that none spans a silence
    /// that is put back.
    pub fn retime(&mut self, time_of: impl Fn(Micros) -> Micros) {
        for note in &mut self.notes {
            let onset = time_of(note.onset);
            (note.onset, note.release) = (onset, onset + (note.release - note.onset));
        }
        self.notes.sort_by_key(|note| note.onset);
        self.pedalling.iter_mut().for_each(|moved| moved.time = time_of(moved.time));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Key;

    /// Joins two pieces that meet at 10 s. Each has one note and one press of the pedal, from and
    /// to so many milliseconds.
    fn joined(first: [i64; 2], second: [i64; 2]) -> Heard {
        let (mut heard, ms) = (Heard::default(), Micros::from_millis);
        for (start, own, times) in [(0, 0, first), (7000, 10_000, second)] {
            let [onset, release] = times.map(|time| ms(time - start));
            let pedal = |time, down| PedalMove { time, pedal: Pedal::Sustain, down };
            let take = Take {
                notes: vec![Note::new(Key::new(60).unwrap(), onset, release)],
                pedalling: vec![pedal(onset, true), pedal(release, false)],
                ..Take::default()
            };
            let (span, own) = (ms(start)..ms(own + 13_000), ms(own)..ms(own + 10_000));
            heard.add(&Piece { samples: Vec::new(), span, own }, &take);
        }
        heard
    }

    #[test]
    fn a_note_near_a_join_counts_once_wherever_each_piece_places_it() {
        for onset in (9800..10_200).step_by(5) {
            for error in [-45, -10, 0, 10, 45] {
                let heard = joined([onset, 11_000], [onset + error, 11_000]);
                assert_eq!((heard.notes.len(), heard.pedalling.len()), (1, 2), "{onset} {error}");
            }
        }
        assert_eq!(joined([9960, 10_000], [10_040, 10_100]).notes.len(), 2);
    }

    #[test]
    fn a_note_and_a_pedal_held_across_a_join_keep_their_lengths() {
        let heard = joined([2000, 13_000], [7000, 16_000]);
        let expected = [2, 16].map(Micros::from_secs);
        let notes: Vec<_> = heard.notes.iter().map(|note| [note.onset, note.release]).collect();
        assert_eq!(notes, [expected]);
        assert_eq!(heard.pedalling.iter().map(|moved| moved.time).collect::<Vec<_>>(), expected);
    }
}
