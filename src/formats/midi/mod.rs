//! Reads Standard MIDI Files, including the faulty ones that instruments and failing disks leave.
//!
//! The reader is our own because MIDI crates refuse a file at its first fault, or drop the rest of
//! the track in silence. A recording cannot be made again, so this one reads on past the fault and
//! says where notes may have been lost.
//!
//! `chunks` finds the tracks, `message` and `track` decode their events, and `timeline` puts those
//! on one clock. `parts` tells the piano and its hands from other instruments. `presses` and
//! `pedals` then turn the events into takes. `jamcorder` reads that recorder's own events.

mod chunks;
mod jamcorder;
mod message;
mod names;
mod parts;
mod pedals;
mod presses;
#[cfg(test)]
mod tests;
mod timeline;
mod track;

use std::sync::Arc;

use chrono::TimeDelta;

use self::parts::Parts;
use self::timeline::Timeline;
use self::track::{Action, CHANNELS, Event, Track};
use super::limits::MidiCounts;
use super::{Content, FormatError, Purpose, Reading, counted};
use crate::error::Message;
use crate::model::{DrumChannels, Format, Micros, ReadOptions, When};

const MOST_DAMAGE_WARNINGS: usize = 5;
const CHOOSE: &str = "choose your own with --channel or --track";

/// Whether the bytes start like a MIDI file, or like a recording that must be converted to one.
pub fn sniff(bytes: &[u8]) -> bool {
    chunks::opens_as_midi(bytes) || is_eseq(bytes)
}

/// Whether a MIDI header lies behind a wrapper or other stray bytes.
pub fn is_wrapped(bytes: &[u8]) -> bool {
    chunks::first_header(bytes).is_some()
}

fn is_eseq(bytes: &[u8]) -> bool {
    bytes.get(7..).is_some_and(|rest| rest.starts_with(b"COM-ESEQ"))
}

pub fn read(bytes: &[u8], options: &ReadOptions, purpose: Purpose) -> Result<Reading, FormatError> {
    if is_eseq(bytes) {
        return Err(FormatError::new(
            "this is a Yamaha E-SEQ recording, from a Disklavier or Clavinova; convert it to a \
             Standard MIDI File (SMF) with the piano's song conversion or a program such as ESEQ2MID",
        ));
    }
    let File { mut timeline, names, title, mut warnings, together } = File::read(bytes)?;
    let (clock, bookmarks) = (timeline.clock, std::mem::take(&mut timeline.bookmarks));
    let (mut events, tempo_map) = timeline.finish();
    warnings.extend(drop_drums(&mut events, options));
    let mut parts = Parts::find(&events, &names, options)?;
    let hands = parts.hands(&events, &tempo_map, together);
    let takes_all = options.channels.is_empty() && options.tracks.is_empty();
    if takes_all {
        if purpose == Purpose::Playing {
            parts.keep_solos(&events, &tempo_map);
        }
        warnings.extend(parts.drop_accompaniment(&mut events));
    } else {
        warnings.extend(keep_chosen(&mut events, options).map(Message::from));
    }
    let tempo_map = Arc::new(tempo_map);
    let split_after = options.split_after_s.map(Micros::from_secs_f64);
    let bookmarks = (purpose == Purpose::Playing)
        .then(|| bookmarks.into_iter().map(|tick| tempo_map.time_at(tick)).collect());
    let mut takes = presses::takes(&events, &tempo_map, &hands, split_after, bookmarks)?;
    pedals::share_out(pedals::moves(&events, &tempo_map), &mut takes);
    let notes = takes.iter().map(|take| take.notes.len()).sum();
    let ensemble = parts.ensemble(notes).filter(|_| takes_all);
    warnings.extend(ensemble.as_ref().map(|list| {
        Message::hinted(format!("several instruments play, and all were taken: {list}"), CHOOSE)
    }));
    // One pianist can split a keyboard between two sounds, but hardly between more.
    let doubt = ensemble.filter(|_| parts.instruments().len() > 2).map(|list| {
        Message::hinted(format!("several instruments play, and none is a piano: {list}"), CHOOSE)
    });
    let start = clock.zip(takes.first()).and_then(|((tick, time), first)| {
        let lead = first.offset - tempo_map.time_at(tick);
        time.checked_add_signed(TimeDelta::microseconds(lead.0)).map(When::Exact)
    });
    let title = title.filter(|_| names::hands(&names).first().is_some_and(Option::is_none));
    Ok(Reading {
        title,
        start,
        doubt,
        warnings,
        ..Reading::new(Format::Midi, Content::Takes(takes))
    })
}

/// Everything in a file's tracks.
struct File {
    timeline: Timeline,
    /// For each track, its name if it holds notes.
    names: Vec<Option<String>>,
    title: Option<String>,
    warnings: Vec<Message>,
    /// Whether all the tracks sound at the same time.
    together: bool,
}

impl File {
    fn read(bytes: &[u8]) -> Result<Self, FormatError> {
        let sequences = chunks::sequences(bytes)?;
        let mut timeline = Timeline::new(&sequences);
        let (mut names, mut title, mut counts) = (Vec::new(), None, MidiCounts::default());
        let mut damage = Vec::new();
        for sequence in &sequences {
            for (index, &chunk) in sequence.tracks.iter().enumerate() {
                let number = names.len();
                let track = Track::read(bytes, chunk, number as u32)?;
                counts.add(track.counts());
                counts.check().map_err(FormatError::new)?;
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
        if let Some(first) = damage.first().filter(|_| counts.notes == 0) {
            let cause =
                format!("{}, and no note can be read; copy or export the file again", first.cause);
            return Err(FormatError { cause: cause.into(), ..*first });
        }
        let shown = damage.iter().take(MOST_DAMAGE_WARNINGS);
        let mut warnings: Vec<_> =
            shown.map(|at| format!("{at}; notes may have been lost").into()).collect();
        if damage.len() > warnings.len() {
            warnings.push(
                format!("the file is damaged in {} more places", damage.len() - warnings.len())
                    .into(),
            );
        }
        let together = matches!(&sequences[..], [only] if !only.tracks_in_turn);
        Ok(Self { timeline, names, title, warnings, together })
    }
}

/// Drops what channels play while they are drums, unless they are chosen, and warns of each.
fn drop_drums(events: &mut Vec<Event>, options: &ReadOptions) -> Vec<Message> {
    let (mut drums, mut dropped) = (DrumChannels::default(), [0; CHANNELS]);
    events.retain(|event| match event.action {
        Action::Drums(switch) => {
            drums.apply(switch);
            false
        }
        Action::Program(_) => true,
        _ if !drums.contains(event.channel) || options.channels.contains(&(event.channel + 1)) => {
            true
        }
        action => {
            dropped[usize::from(event.channel)] += usize::from(matches!(action, Action::Press(..)));
            false
        }
    });
    let warning = |(channel, notes)| {
        let notes = counted(notes, "note");
        let text = format!("left out {notes} on channel {channel}, which is percussion");
        Message::hinted(text, format!("--channel {channel} takes it"))
    };
    (1..).zip(dropped).filter(|&(_, notes)| notes > 0).map(warning).collect()
}

/// Drops the channels and tracks that are not chosen, and says how many notes went with them.
fn keep_chosen(events: &mut Vec<Event>, options: &ReadOptions) -> Option<String> {
    let ReadOptions { channels, tracks, .. } = options;
    let mut dropped = 0;
    events.retain(|event| {
        let is_chosen = (channels.is_empty() || channels.contains(&(event.channel + 1)))
            && (tracks.is_empty()
                || tracks.iter().any(|&track| u32::from(track) == event.track + 1));
        dropped += usize::from(!is_chosen && matches!(event.action, Action::Press(..)));
        is_chosen
    });
    (dropped > 0).then(|| {
        format!("left out {} outside the chosen channels and tracks", counted(dropped, "note"))
    })
}
