//! Drops the notes that a transcriber hears in speech.
//!
//! Now and then it takes a syllable for a very short note. That would add few presses but much
//! playing time. In playing, the sound swells only when a note is struck; in talk, most of its
//! swells are syllables where no note was heard.

use crate::model::{Micros, Note};

/// A note is judged with what lies this near to it.
const NEAR: Micros = Micros::from_secs(2);
/// A swell this close to an onset is that note.
const SAME_SOUND: Micros = Micros::from_millis(120);
/// The notes that are heard in speech are nearly all shorter than this.
const SHORT: Micros = Micros::from_millis(80);
/// More notes than this near each other are playing, however much is said over it.
const MOST_NOTES: usize = 10;
/// Syllables are seldom taken for notes, so this many short ones within `PHRASE` are staccato.
const STACCATO_NOTES: usize = 6;
const PHRASE: Micros = Micros::from_secs(10);
const LEAST_SYLLABLES: usize = 3;
/// A longer note is taken for talk only if there is no other within this time.
const ALONE: Micros = Micros::from_secs(5);

/// The notes that were played. They and the times of the `swells` are in order.
pub fn without_talk(notes: &[Note], swells: &[Micros]) -> Vec<Note> {
    let onset = |note: &Note| note.onset;
    let is_amid_talk = |note: &Note| {
        let near = around(swells, |&time| time, note.onset, NEAR);
        let is_syllable = |&&swell: &&Micros| around(notes, onset, swell, SAME_SOUND).is_empty();
        let syllables = near.iter().filter(is_syllable).count();
        syllables >= LEAST_SYLLABLES && 3 * syllables >= near.len()
    };
    let short = |notes: &[Note]| notes.iter().filter(|at| at.release - at.onset < SHORT).count();
    let is_among_short_notes = |note: &Note| {
        let near = around(notes, onset, note.onset, NEAR);
        near.len() <= MOST_NOTES
            && 2 * short(near) >= near.len()
            && short(around(notes, onset, note.onset, PHRASE)) < STACCATO_NOTES
    };
    let mut played = notes.to_vec();
    played.retain(|note| !(is_among_short_notes(note) && is_amid_talk(note)));
    let is_alone = |note: &Note| around(&played, onset, note.onset, ALONE).len() == 1;
    played.iter().filter(|note| !(is_alone(note) && is_amid_talk(note))).copied().collect()
}

/// The items that lie within `reach` of a time.
fn around<T>(items: &[T], time_of: impl Fn(&T) -> Micros, time: Micros, reach: Micros) -> &[T] {
    let from = items.partition_point(|item| time_of(item) < time - reach);
    &items[from..items.partition_point(|item| time_of(item) <= time + reach)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Key;

    /// How many are kept of notes at these times and of these lengths, in milliseconds.
    fn kept(notes: &[(i64, i64)], is_talking: bool) -> usize {
        let (key, ms) = (Key::new(45).unwrap(), Micros::from_millis);
        let note = |&(at, length): &(i64, i64)| Note::new(key, ms(at), ms(at + length));
        let syllables = (0..20_000).step_by(330).filter(|_| is_talking);
        let mut swells: Vec<_> = notes.iter().map(|note| note.0).chain(syllables).map(ms).collect();
        swells.sort();
        without_talk(&notes.iter().map(note).collect::<Vec<_>>(), &swells).len()
    }

    #[test]
    fn stray_notes_go_only_when_somebody_is_talking() {
        let strays = [(3000, 40), (3400, 50), (3500, 900), (9000, 30), (16_000, 700)];
        assert_eq!((kept(&strays, true), kept(&strays, false)), (0, 5));
    }

    #[test]
    fn playing_under_talk_stays() {
        let slow: Vec<_> = (0..6).map(|bar| (bar * 3000, 2500)).collect();
        let staccato: Vec<_> = (0..60).map(|note| (note * 150, 40)).collect();
        let counted: Vec<_> = (0..10).map(|note| (note * 1500, 40)).collect();
        assert_eq!([slow, staccato, counted].map(|notes| kept(&notes, true)), [6, 60, 10]);
    }
}
