//! Hashes by which a log knows that it has counted something before.

use sha2::Digest as _;

use super::fold::fold;
use crate::model::{
    DiaryLength, Format, Key, Micros, Moment, PianoAndPlayer, SessionId, Take, When,
};

pub type Sha256 = [u8; 32];

pub fn of_bytes(bytes: &[u8]) -> Sha256 {
    sha2::Sha256::digest(bytes).into()
}

fn of_json(value: impl serde::Serialize) -> Sha256 {
    of_bytes(&serde_json::to_vec(&value).expect("numbers and text always make JSON"))
}

/// What stands for the path or the name of a file that has been erased. No real one starts with DEL.
pub fn of_path(path: &str) -> String {
    of_bytes(path.as_bytes()).iter().fold("\u{7f}".into(), |hex, byte| hex + &format!("{byte:02x}"))
}

pub fn is_of_path(kept: &str) -> bool {
    kept.starts_with('\u{7f}')
}

/// A take that was recorded live, by the token that its recorder gave it.
pub fn of_live_take(token: &str) -> Sha256 {
    of_json(("live", token))
}

/// One state of a session, to the precision of `export sessions`.
pub fn of_session(id: SessionId, start: Moment, practice: Micros, player: &str) -> Sha256 {
    let start = match start.has_time() {
        true => start.date_time().timestamp_millis().to_string(),
        false => start.to_string(),
    };
    of_bytes(format!("session {id} {start} {practice} {}", fold(player)).as_bytes())
}

/// A text file that was played on one day. It hashes the notes and not the bytes, so that other
/// line ends or another `--bpm` make no difference.
pub fn of_text(
    format: Format,
    takes: &[Take],
    transpose: i8,
    who: PianoAndPlayer,
    day: chrono::NaiveDate,
) -> Sha256 {
    let key = |key: Key| i16::from(key.number()) - i16::from(transpose);
    let song = |take: &Take| -> Vec<_> {
        if format == Format::Events {
            return take
                .events
                .iter()
                .map(|event| (key(event.key), u8::from(event.press), event.tick))
                .collect();
        }
        let notes = take.notes.iter();
        notes
            .map(|note| {
                (key(note.key), note.finger.map_or(0, |finger| finger.number()), note.onset.0)
            })
            .collect()
    };
    let songs: Vec<_> = takes.iter().map(song).collect();
    of_json((format.name(), who.piano.0, who.player.0, day.to_string(), songs))
}

/// What a diary row says, apart from its note. Times are hashed as they were written, so that the
/// machine's time zone plays no part. `player` is a folded name, or `#` and an id.
pub fn of_row(start: When, length: DiaryLength, song: Option<&str>, player: &str) -> Sha256 {
    let spelt = |when: When| match when {
        When::Date(day) => day.to_string(),
        When::Local(time) => time.to_string(),
        When::Exact(instant) => instant.timestamp_micros().to_string(),
    };
    let length = match length {
        DiaryLength::Lasting(length) => length.0.to_string(),
        DiaryLength::Until(end) => spelt(end),
    };
    of_json((spelt(start), length, song.map(fold), player))
}

/// A diary row with its note, which is how it is found in any file.
pub fn of_row_with_note(row: Sha256, note: Option<&str>) -> Sha256 {
    of_json(("diary row", row, note))
}

/// A diary row in a file of this name, which is how it is found when its note has changed.
pub fn of_row_in_file(row: Sha256, file_name: &str) -> Sha256 {
    of_json(("diary file", row, file_name))
}

/// Equal rows are numbered from 0, since half an hour can be played twice in a day.
pub fn numbered(row: Sha256, number: u32) -> Sha256 {
    of_json((row, number))
}
