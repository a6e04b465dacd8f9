//! Decides which playing a mark keeps: all since the last silence, or since the mark before.

use super::learn::between_silences;
use crate::model::{Micros, Note, StoredMark};

/// Fewer notes than this after a silence are a stray touch, and the idea is what came before.
const FEWEST_NOTES: usize = 3;
/// A mark reaches this far past its first and last press, since a take that is written to a file of
/// its own has its times rounded anew.
const MARGIN: Micros = Micros::from_millis(1);

/// Marks what was played last before `time`, unless it is marked already, and returns the index of
/// its mark. `marks` are in order of their ends.
pub fn mark_at(marks: &mut Vec<StoredMark>, notes: &[Note], time: Micros) -> Option<usize> {
    let notes = &notes[..notes.partition_point(|note| note.onset <= time)];
    let last = notes.last()?.onset;
    let at = marks.partition_point(|mark| mark.span.end <= last);
    if marks.get(at).is_some_and(|mark| mark.span.start <= last) {
        return Some(at);
    }
    let unmarked_from = marks[..at].last().map_or(Micros::ZERO, |before| before.span.end);
    let notes = &notes[notes.partition_point(|note| note.onset < unmarked_from)..];
    let parts = between_silences(notes);
    let idea = parts.iter().rfind(|part| part.len() >= FEWEST_NOTES).or(parts.last())?;
    let released = notes.iter().map(|note| note.release).max()?;
    let start = (notes[idea.start].onset - MARGIN).max(unmarked_from);
    marks.insert(at, StoredMark::new(start..released.min(time).max(last + MARGIN)));
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Key;

    /// The whole seconds of the marks that are made at these times, in notes of a second each.
    fn spans(onsets: &[i64], times: &[i64]) -> Vec<(i64, i64)> {
        let (key, second) = (Key::new(60).unwrap(), Micros::from_secs);
        let note = |&at: &i64| Note::new(key, second(at), second(at + 1));
        let (notes, mut marks) = (Vec::from_iter(onsets.iter().map(note)), Vec::new());
        for &time in times {
            mark_at(&mut marks, &notes, second(time));
        }
        let whole = |time: Micros| time.seconds().round() as i64;
        marks.iter().map(|mark| (whole(mark.span.start), whole(mark.span.end))).collect()
    }

    #[test]
    fn a_mark_reaches_back_to_a_silence_or_to_the_mark_before() {
        let onsets = [0, 1, 2, 10, 11, 12, 15, 16, 17];
        assert_eq!(spans(&onsets, &[99]), [(10, 18)]);
        assert_eq!(spans(&onsets, &[14, 99, 5]), [(0, 3), (10, 13), (15, 18)]);
        assert_eq!(spans(&onsets, &[-1]), []);
    }

    #[test]
    fn the_same_playing_is_marked_once_and_a_stray_touch_is_no_idea() {
        assert_eq!(spans(&[0, 1, 2], &[4, 9]), [(0, 3)]);
        assert_eq!(spans(&[0, 10, 11, 12, 20], &[30]), [(10, 21)]);
        assert_eq!(spans(&[0, 10], &[30]), [(10, 11)]);
    }
}
