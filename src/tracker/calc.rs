//! The rules of the three text formats, from text to text, with no log.

use crate::analysis::fingering::finger;
use crate::analysis::quantise::quantise_events;
use crate::analysis::travel;
use crate::error::{Error, Result};
use crate::formats;
use crate::model::{HandSpan, Take};

/// Each finger's travel in each song of fingered text.
pub fn travel(fingered: &[u8]) -> Result<String> {
    // Every finger is written, so the size of the hand plays no part.
    let of_song = |song: &Take| {
        let keys = song.notes.iter().map(|note| note.key);
        travel::travel(&keys.zip(finger(&song.notes, HandSpan::MEDIUM)).collect::<Vec<_>>())
    };
    let songs = formats::read_fingered(fingered).map_err(Error::format)?;
    Ok(formats::write_travel(&songs.iter().map(of_song).collect::<Vec<_>>()))
}

/// The presses of every key in each song of solfège text. `compact` leaves out the spaces.
pub fn presses(solfege: &[u8], compact: bool) -> Result<String> {
    Ok(formats::write_presses(&formats::read_solfege(solfege).map_err(Error::format)?, compact))
}

/// Event text with every event moved to the nearest eighth of a beat.
pub fn quantise(events: &[u8]) -> Result<String> {
    let songs = formats::read_events(events).map_err(Error::format)?;
    Ok(formats::write_events(
        &songs.iter().map(|events| quantise_events(events)).collect::<Vec<_>>(),
    ))
}
