//! From notes to totals: wear, travel and playing time, by song.

use super::travel::for_each_move;
use crate::model::{
    Distance, FingerSource, Key, Keyboard, Loudness, Micros, PlayedNote, Recording, Shares, Tally,
};

/// Time further than this from the latest press is not playing.
const LONGEST_PAUSE: Micros = Micros::from_secs(10);
/// Players repeat a key in as little as 29 ms; anything quicker is the key's own doing.
const QUICKEST_REPETITION: Micros = Micros::from_millis(25);

/// What a recording adds to the log on a piano with these keys. `timed` is false where the notes
/// have an order but no real times.
pub fn shares(recording: &Recording, keyboard: Keyboard, timed: bool) -> Shares {
    let notes = &recording.notes;
    // A tally per passage, and a last one for the notes outside them.
    let mut tallies = vec![Tally::default(); recording.passages.len() + 1];
    let mut owners = vec![recording.passages.len(); notes.len()];
    let mut unnamed_pedals = recording.pedal_presses.clone();
    for (at, passage) in recording.passages.iter().enumerate() {
        owners.get_mut(passage.notes.clone()).unwrap_or_default().fill(at);
        tallies[at].pedal_presses = passage.pedal_presses.clone();
        unnamed_pedals.add_times(&passage.pedal_presses, -1);
    }
    tallies[recording.passages.len()].pedal_presses = unnamed_pedals;

    let end = notes.iter().map(|note| note.release).max().unwrap_or_default();
    let mut last_onsets = [None; Key::COUNT];
    let (mut presses, mut press_owners) = (Vec::new(), Vec::new());
    for (at, (note, &owner)) in notes.iter().zip(&owners).enumerate() {
        let tally = &mut tallies[owner];
        if timed {
            let next = notes.get(at + 1).map_or(end, |next| next.onset);
            tally.totals.playing += (next - note.onset).min(LONGEST_PAUSE);
        }
        if keyboard.contains(note.key) {
            count_press(tally, note, last_onsets[note.key.index()].replace(note.onset));
            presses.push((note.key, note.fingering));
            press_owners.push(owner);
        }
    }
    for_each_move(&presses, |press, finger, distance| {
        let tally = &mut tallies[press_owners[press]];
        tally.finger_travel.add(finger, distance.twenty_fourths());
        tally.totals.travel += distance;
        tally.totals.timed_travel += if timed { distance } else { Distance::default() };
    });

    let mut shares = Shares::new();
    let songs = recording.passages.iter().map(|passage| Some(passage.song)).chain([None]);
    for (song, tally) in songs.zip(&tallies) {
        // Every performance has a share, so that it is listed even where nothing of it counts.
        if song.is_some() || shares.is_empty() || *tally != Tally::default() {
            *shares.entry(song).or_default() += tally;
        }
    }
    shares
}

/// What playing a score through `times` times adds: wear and travel, but no playing time.
pub fn of_logged(notes: Vec<PlayedNote>, keyboard: Keyboard, times: u32) -> Tally {
    let mut tally = Tally::default();
    for once in shares(&Recording { notes, ..Recording::default() }, keyboard, false).values() {
        tally.add_times(once, times.into());
    }
    tally
}

fn count_press(tally: &mut Tally, note: &PlayedNote, last_onset: Option<Micros>) {
    let (key, finger) = (note.key.index(), note.fingering.finger.index());
    let estimated = i64::from(note.fingering.source == FingerSource::Estimated);
    tally.totals.presses += 1;
    tally.totals.estimated += estimated;
    tally.key_presses.add(key, 1);
    tally.finger_presses.add(finger, 1);
    tally.finger_estimated.add(finger, estimated);
    let Some(velocity) = note.velocity else { return };
    let band = match Loudness::of(velocity) {
        Loudness::Soft => &mut tally.soft_presses,
        Loudness::Medium => &mut tally.medium_presses,
        Loudness::Loud => &mut tally.loud_presses,
    };
    band.add(key, 1);
    tally.velocity_sums.add(key, velocity.value().into());
    let too_quick = last_onset.is_some_and(|last| note.onset - last < QUICKEST_REPETITION);
    tally.double_strikes.add(key, i64::from(note.bounces) + i64::from(too_quick));
}
