//! Solfège text, a count and the notes of each song, and what `calc presses` prints for it.

use super::lines::{Word, lines};
use super::{Parsed, miscount, stated_count};
use crate::formats::{FormatError, limits};
use crate::model::{Key, Keyboard, Micros, Note, Take};

/// Reads every song. If a `keyboard` is given, a key outside it is an error.
pub fn parse(text: &str, keyboard: Option<Keyboard>) -> Result<Parsed<Take>, FormatError> {
    let mut words = lines(text).flat_map(|line| line.words()).peekable();
    let mut songs = Vec::new();
    let mut allowance = limits::MAX_NOTES;
    while let Some(count) = words.next().filter(|word| !matches!(word.integer(), Some(0 | -1))) {
        let stated = stated_count(count, "notes", &mut allowance)?;
        let mut notes = Vec::new();
        let mut found = 0;
        while let Some(word) = words.next_if(|word| word.integer().is_none()) {
            let key = word.key()?;
            if let Some(keyboard) = keyboard.filter(|keyboard| !keyboard.contains(key)) {
                let (low, high) = (keyboard.low(), keyboard.high());
                return Err(word.is_not(&format!("on the piano; write a key from {low} to {high}")));
            }
            found += 1;
            if found <= stated {
                let onset = Micros(Take::UNTIMED_STEP.0 * notes.len() as i64);
                notes.push(Note::new(key, onset, onset + Take::UNTIMED_STEP));
            }
        }
        if found != stated {
            return Err(miscount(count.line, stated, found, "note"));
        }
        songs.push(Take { notes, ..Take::default() });
        limits::check_performances(songs.len())?;
    }
    let is_end_mark = |word: &Word| matches!(word.integer(), Some(0 | -1));
    Ok(Parsed { songs, unread_line: words.find(|word| !is_end_mark(word)).map(|word| word.line) })
}

/// Each song's presses from its lowest key to its highest, in the output form of `calc presses`.
pub fn write_presses(songs: &[Take], compact: bool) -> String {
    let line = |song: &Take| {
        let mut presses = [0_usize; Key::COUNT];
        for note in &song.notes {
            presses[note.key.index()] += 1;
        }
        let low = presses.iter().position(|&count| count > 0).unwrap_or(0);
        let end = presses.iter().rposition(|&count| count > 0).map_or(0, |high| high + 1);
        let counts: Vec<_> = presses[low..end].iter().map(usize::to_string).collect();
        counts.join(if compact { "" } else { " " }) + "\n"
    };
    songs.iter().map(line).collect()
}
