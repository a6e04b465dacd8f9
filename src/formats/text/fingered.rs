//! Fingered text, a line per strike, and the travel that `calc travel` prints for it.

use std::iter::Peekable;

use super::lines::{Line, key, lines};
use super::{Parsed, miscount};
use crate::formats::{FormatError, limits};
use crate::model::{Distance, Finger, Key, Micros, Note, Take};

const STRIKE_FORM: &str = "a strike; write the milliseconds, the number of keys and then a finger \
                           and a key for each, such as 100 2 6 C4 8 E4 (a remark starts with #)";

pub fn parse(text: &str) -> Result<Parsed<Take>, FormatError> {
    let mut lines = lines(text).peekable();
    let mut songs = Vec::new();
    let mut song: Option<Song> = None;
    let mut notes = 0;
    while let Some(line) = lines.next() {
        match line.lone_number() {
            Some(-1) => break,
            Some(0) => {
                songs.push(song.take().unwrap_or_default().take);
                limits::check_performances(songs.len())?;
            }
            _ => {
                let (length, keys) = strike(line, &mut lines)?;
                notes += keys.len();
                limits::check_notes(notes)
                    .and_then(|()| song.get_or_insert_default().add(length, &keys))
                    .map_err(|cause| FormatError::at_line(line.number, cause))?;
            }
        }
    }
    songs.extend(song.map(|song| song.take));
    Ok(Parsed::new(songs, lines))
}

/// Reads one strike: the time until the next, and its fingers and keys. They may continue on the
/// following lines.
fn strike<'a>(
    line: Line<'a>,
    following: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Result<(Micros, Vec<(Finger, Key)>), FormatError> {
    let mut words = line.words();
    let millis = words.next().and_then(|word| word.text.parse::<f64>().ok());
    let length = millis.filter(|millis| millis.is_finite() && *millis >= 0.0);
    let (length, count) = length.zip(words.next()).ok_or_else(|| line.is_not(STRIKE_FORM))?;
    count.integer().ok_or_else(|| line.is_not(STRIKE_FORM))?;
    let count = count.within(0..=10, "a number of keys")? as usize;

    // A line continues a strike if one of its first two words is a key, since a new strike starts
    // with two numbers.
    let runs_on = |next: &Line| next.words().take(2).any(|word| key(word.text).is_some());
    let mut keys: Vec<(Finger, Key)> = Vec::with_capacity(count);
    let mut next_word = |is_owed: bool| {
        words.next().or_else(|| {
            words = following.next_if(|next| is_owed && runs_on(next))?.words();
            words.next()
        })
    };
    while let Some(finger) = next_word(keys.len() < count) {
        let number = finger.integer().and_then(|number| u8::try_from(number).ok());
        let finger = number.and_then(Finger::new).ok_or_else(|| {
            finger.is_not("a finger; write 1 (left little finger) to 10 (right little finger)")
        })?;
        let fault = |cause: String| FormatError::at_line(line.number, cause);
        let number = finger.number();
        let key = next_word(true)
            .ok_or_else(|| fault(format!("finger {number} has no key; write one after it")))?
            .key()?;
        if keys.iter().any(|&(other, _)| other == finger) {
            return Err(fault(format!("finger {number} is on two keys; give each key its own")));
        }
        if keys.iter().any(|&(_, other)| other == key) {
            return Err(fault(format!("two fingers are on {key}; leave one of them out")));
        }
        keys.push((finger, key));
    }
    if keys.len() != count {
        return Err(miscount(line.number, count, keys.len(), "key"));
    }
    Ok((Micros::from_secs_f64(length / 1000.0), keys))
}

#[derive(Default)]
struct Song {
    take: Take,
    /// From the start of the song, rests included.
    clock: Micros,
    strikes: u32,
}

impl Song {
    fn add(&mut self, length: Micros, keys: &[(Finger, Key)]) -> Result<(), String> {
        if self.take.notes.is_empty() {
            self.take.offset = self.clock;
        }
        let onset = self.clock - self.take.offset;
        self.clock = Micros(self.clock.0.saturating_add(length.0));
        limits::check_span(self.take.offset, self.clock)?;
        self.take.notes.extend(keys.iter().map(|&(finger, key)| Note {
            hand: Some(finger.hand()),
            finger: Some(finger),
            strike: Some(self.strikes),
            ..Note::new(key, onset, onset + length)
        }));
        self.strikes += u32::from(!keys.is_empty());
        Ok(())
    }
}

/// Each song's travel, by `Finger::index`, in the output form of `calc travel`.
pub fn write_travel(songs: &[[Distance; 10]]) -> String {
    let mut text = String::new();
    for (number, travel) in (1..).zip(songs) {
        text += &format!("During song number {number}:\n");
        for (finger, distance) in (1..).zip(travel) {
            let unit = if distance.0 == Distance::PER_INCH { "inch" } else { "inches" };
            text += &format!("finger {finger} travelled {distance} {unit}.\n");
        }
    }
    text
}
