//! Reads Standard MIDI Files, including the faulty ones that instruments and failing disks leave.
//!
//! The reader is our own because MIDI crates refuse a file at its first fault, or drop the rest of
//! the track in silence. A recording cannot be made again, so this one reads on past the fault and
//! says where notes may have been lost.
//!
//! `chunks` finds the tracks, `message` and `track` decode their events, and `timeline` puts those
//! on one clock. `presses` and `pedals` then turn the events into takes.

mod chunks;
mod message;
mod names;
mod pedals;
mod presses;
#[cfg(test)]
mod tests;
mod timeline;
mod track;

use std::sync::Arc;

use self::timeline::Timeline;
use self::track::{Action, Event, Track};
use super::{Content, FormatError, Reading, limits};
use crate::model::{Format, Micros, ReadOptions};

pub(super) use chunks::opens_as_midi;

const PERCUSSION_CHANNEL: u8 = 10;
const MOST_DAMAGE_WARNINGS: usize = 5;

/// Whether a MIDI header lies behind a wrapper or other stray bytes.
pub fn is_wrapped(bytes: &[u8]) -> bool {
    chunks::first_header(bytes).is_some()
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Reading, FormatError> {
    let file = File::read(bytes)?;
    let (mut events, tempo_map) = file.timeline.finish();
    let mut warnings = file.warnings;
    warnings.extend(keep_chosen(&mut events, options));
    let tempo_map = Arc::new(tempo_map);
    let hands = names::hands(&file.names);
    let split_after = options.split_after_s.map(Micros::from_secs_f64);
    let mut takes = presses::takes(&events, &tempo_map, &hands, split_after)?;
    pedals::share_out(pedals::moves(&events, &tempo_map), &mut takes);
    let title = file.title.filter(|_| hands.first().is_some_and(Option::is_none));
    Ok(Reading { title, warnings, ..Reading::new(Format::Midi, Content::Takes(takes)) })
}

/// Everything in a file's tracks.
struct File {
    timeline: Timeline,
    /// For each track, its name if it holds notes.
    names: Vec<Option<String>>,
    title: Option<String>,
    warnings: Vec<String>,
}

impl File {
    fn read(bytes: &[u8]) -> Result<Self, FormatError> {
        let sequences = chunks::sequences(bytes)?;
        let mut timeline = Timeline::new(&sequences);
        let (mut names, mut title, mut presses) = (Vec::new(), None, 0);
        let mut damage = Vec::new();
        for sequence in &sequences {
            for (index, &chunk) in sequence.tracks.iter().enumerate() {
                let number = names.len();
                let track = Track::read(bytes, chunk, number as u32)?;
                presses += track.presses;
                limits::check_notes(presses).map_err(FormatError::new)?;
                let name = track.name.map(names::text);
                if number == 0 {
                    title = name.clone().filter(|name| names::is_title(name));
                }
                names.push(name.filter(|_| track.presses > 0));
                if let Some((byte, found)) = track.damage {
                    damage
                        .push(FormatError::at_byte(byte, format!("track {} {found}", number + 1)));
                }
                if index == 0 || sequence.tracks_in_turn {
                    timeline.start_afresh(sequence.division);
                }
                timeline.add(track, sequence.division);
            }
            let (stated, found) = (sequence.stated_tracks, sequence.tracks.len());
            // A header alone is what a recorder leaves when nothing was played.
            if found < stated && !sequence.is_bare_header() {
                let cause = format!("only {found} of the file's {stated} tracks can be found");
                damage.push(FormatError::at_byte(sequence.end, cause));
            }
        }
        if let Some(first) = damage.first_mut().filter(|_| presses == 0) {
            first.cause += ", and no note can be read; copy or export the file again";
            return Err(first.clone());
        }
        let shown = damage.iter().take(MOST_DAMAGE_WARNINGS);
        let mut warnings: Vec<_> =
            shown.map(|at| format!("{at}; notes may have been lost")).collect();
        if damage.len() > warnings.len() {
            warnings.push(format!(
                "the file is damaged in {} more places",
                damage.len() - warnings.len()
            ));
        }
        Ok(Self { timeline, names, title, warnings })
    }
}

/// Drops the channels and tracks that are not wanted, and says how many notes went with them.
fn keep_chosen(events: &mut Vec<Event>, options: &ReadOptions) -> Vec<String> {
    let (mut percussion, mut unchosen) = (0, 0);
    events.retain(|event| {
        let channel = event.channel + 1;
        let is_track = |&track: &u16| u32::from(track) == event.track + 1;
        let tally = if !(options.tracks.is_empty() || options.tracks.iter().any(is_track))
            || !(options.channels.is_empty() || options.channels.contains(&channel))
        {
            &mut unchosen
        } else if options.channels.is_empty() && channel == PERCUSSION_CHANNEL {
            &mut percussion
        } else {
            return true;
        };
        *tally += usize::from(matches!(event.action, Action::Press(..)));
        false
    });
    [
        (percussion, "on channel 10, which is percussion; --channel 10 takes it"),
        (unchosen, "outside the chosen channels and tracks"),
    ]
    .into_iter()
    .filter(|&(notes, _)| notes > 0)
    .map(|(notes, place)| format!("left out {} {place}", super::counted(notes, "note")))
    .collect()
}
