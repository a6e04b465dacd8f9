//! The instruments of a file: which of them is the piano, and which tracks are its hands.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{self, Instrument};
use super::track::{Action, CHANNELS, Event};
use crate::error::Message;
use crate::formats::decode::{folded, quoted};
use crate::formats::{FormatError, counted, some_of};
use crate::model::{Hand, Micros, Note, ReadOptions, TempoMap};

/// General MIDI's families of eight sounds each.
const FAMILIES: [&str; 16] = [
    "piano",
    "mallets",
    "organ",
    "guitar",
    "bass",
    "strings",
    "ensemble",
    "brass",
    "reeds",
    "pipes",
    "synth lead",
    "synth pad",
    "synth effect",
    "folk instrument",
    "percussion",
    "sound effect",
];
/// The widest interval that one hand can play, a tenth, in semitones.
const REACH: u8 = 16;
/// A track is not one hand if more than one press in this many is out of reach in its chord.
const PRESSES_PER_STRETCH: usize = 12;
/// Two tracks whose mean pitches are closer than this, in semitones, are not told apart.
const LEAST_PITCH_GAP: f64 = 2.0;
/// An instrument plays along with the piano if one of its presses lies this close to one of the
/// piano's. A pianist takes longer to change the sound.
const TOGETHER: Micros = Micros::from_secs(2);

/// What one channel plays in one track.
#[derive(Clone, Copy)]
struct Part {
    /// The sound at its first press.
    program: Option<u8>,
    presses: usize,
    /// The sum of the keys pressed, which is equal in layered sounds.
    key_sum: usize,
    sound: Sound,
}

/// In rising order of being the pianist's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sound {
    Other,
    Organ,
    /// An electric piano, a harpsichord or a clavinet.
    Keyboard,
    Piano,
}

pub struct Parts<'a> {
    /// By track and channel.
    parts: BTreeMap<(u32, u8), Part>,
    /// For each track, its name if it holds notes.
    names: &'a [Option<String>],
    /// For each track, the hand that the options or its name give it.
    given_hands: Vec<Option<Hand>>,
    /// The sound of the parts that are taken for the piano.
    best: Sound,
}

impl<'a> Parts<'a> {
    pub fn find(
        events: &[Event],
        names: &'a [Option<String>],
        options: &ReadOptions,
    ) -> Result<Self, FormatError> {
        let (mut parts, mut programs) = (BTreeMap::new(), [None; CHANNELS]);
        for event in events {
            let program = &mut programs[usize::from(event.channel)];
            match event.action {
                Action::Program(new) => *program = Some(new),
                Action::Press(key, _) => {
                    let new =
                        Part { program: *program, presses: 0, key_sum: 0, sound: Sound::Other };
                    let part = parts.entry((event.track, event.channel)).or_insert(new);
                    part.presses += 1;
                    part.key_sum += key.index();
                }
                _ => {}
            }
        }
        let mut parts = Self { parts, names, given_hands: names::hands(names), best: Sound::Other };
        if !(options.left.is_empty() && options.right.is_empty()) {
            parts.given_hands = parts.chosen_hands(options)?;
        }
        parts.judge_sounds();
        Ok(parts)
    }

    fn chosen_hands(&self, options: &ReadOptions) -> Result<Vec<Option<Hand>>, FormatError> {
        let (mut hands, tracks) = (vec![None; self.names.len()], self.tracks(|_| true));
        let name = |track: usize| self.names[track].as_deref();
        for (hand, given) in [(Hand::Left, &options.left), (Hand::Right, &options.right)] {
            for wanted in given {
                let is_wanted = |&&track: &&usize| match wanted.trim().parse::<usize>() {
                    Ok(number) => number == track + 1,
                    Err(_) => name(track).is_some_and(|name| folded(name) == folded(wanted.trim())),
                };
                let found: Vec<_> = tracks.iter().filter(is_wanted).collect();
                if found.is_empty() {
                    let tracks = some_of(tracks.iter().map(|&track| match name(track) {
                        Some(name) => format!("{} ({})", track + 1, quoted(name)),
                        None => (track + 1).to_string(),
                    }));
                    let (hand, wanted) = (hand.name(), quoted(wanted));
                    let cause =
                        format!("there is no track {wanted}; the tracks with notes are {tracks}");
                    return Err(FormatError::new(Message::hinted(
                        cause,
                        format!("check --{hand}"),
                    )));
                }
                for &track in found {
                    if hands[track].replace(hand).is_some_and(|other| other != hand) {
                        let cause = format!("track {} is given to both hands", track + 1);
                        return Err(FormatError::new(Message::hinted(
                            cause,
                            "check --left and --right",
                        )));
                    }
                }
            }
        }
        Ok(hands)
    }

    /// A name that says piano or a hand overrules the program. So does the name of another
    /// instrument, unless the file gives other sounds to other parts and the piano to this one.
    fn judge_sounds(&mut self) {
        let named: Vec<_> =
            self.names.iter().map(|name| names::instrument(name.as_deref()?)).collect();
        let has_programs = self.parts.values().any(|part| part.program >= Some(8));
        let is_band = !has_programs && named.contains(&Some(Instrument::Other));
        let mut channels = vec![0; named.len()];
        self.parts.keys().for_each(|&(track, _)| channels[track as usize] += 1);
        for (&(track, _), part) in &mut self.parts {
            let track = track as usize;
            // A track of several channels, as in format 0, is named for the piece.
            let name = named[track].filter(|_| channels[track] == 1);
            part.sound = match (name, part.program) {
                _ if self.given_hands[track].is_some() => Sound::Piano,
                (Some(Instrument::Piano), _) => Sound::Piano,
                (_, Some(16..=20)) => Sound::Organ,
                (_, Some(8..)) => Sound::Other,
                (_, Some(4..)) => Sound::Keyboard,
                (Some(Instrument::Other), program) if program.is_none() || !has_programs => {
                    Sound::Other
                }
                (Some(Instrument::BandRole), _) if is_band => Sound::Other,
                _ => Sound::Piano,
            };
            self.best = self.best.max(part.sound);
        }
    }

    /// The tracks that have such a part, counted from 0.
    fn tracks(&self, wanted: impl Fn(&Part) -> bool) -> Vec<usize> {
        let parts = self.parts.iter().filter(|(_, part)| wanted(part));
        let mut tracks: Vec<_> = parts.map(|(&(track, _), _)| track as usize).collect();
        tracks.dedup();
        tracks
    }

    /// Counts as the pianist's every part that never plays along with the piano, since a pianist
    /// may change to any sound.
    pub fn keep_solos(&mut self, events: &[Event], tempo_map: &TempoMap) {
        if self.parts.values().all(|part| part.sound == self.best) {
            return;
        }
        let presses = events.iter().filter(|event| matches!(event.action, Action::Press(..)));
        let timed = |event: &Event| ((event.track, event.channel), tempo_map.time_at(event.tick));
        let (piano, others): (Vec<_>, Vec<_>) =
            presses.map(timed).partition(|(part, _)| self.parts[part].sound == self.best);
        let plays_along = |time: Micros| {
            let next = piano.partition_point(|&(_, press)| press < time - TOGETHER);
            piano.get(next).is_some_and(|&(_, press)| press - time <= TOGETHER)
        };
        let along = others.into_iter().filter(|&(_, time)| plays_along(time));
        let along: BTreeSet<_> = along.map(|(part, _)| part).collect();
        for (_, part) in self.parts.iter_mut().filter(|(part, _)| !along.contains(part)) {
            part.sound = self.best;
        }
    }

    /// Drops the instruments beside the piano, and names those that do not merely double it.
    pub fn drop_accompaniment(&self, events: &mut Vec<Event>) -> Option<Message> {
        let best = self.best;
        if self.parts.values().all(|part| part.sound == best) {
            return None;
        }
        events.retain(|event| {
            self.parts.get(&(event.track, event.channel)).is_none_or(|part| part.sound == best)
        });
        let piano = self.parts.values().filter(|part| part.sound == best);
        let doubled: BTreeSet<_> = piano.map(|part| (part.presses, part.key_sum)).collect();
        let others = self.described(|part| {
            part.sound < best && !doubled.contains(&(part.presses, part.key_sum))
        });
        (!others.is_empty()).then(|| {
            let text = format!("took the piano's part and left out {others}");
            Message::hinted(text, "--channel or --track chooses others")
        })
    }

    /// The hand of each track. If the piano has two tracks that sound `together`, and one hand can
    /// play each, they are its hands.
    pub fn hands(
        &self,
        events: &[Event],
        tempo_map: &TempoMap,
        together: bool,
    ) -> Vec<Option<Hand>> {
        let mut hands = self.given_hands.clone();
        let [one, other] = self.tracks(|part| part.sound == self.best)[..] else { return hands };
        let is_duet = self.names.iter().flatten().any(|name| names::is_duet_part(name));
        if !together || is_duet || self.best == Sound::Other && self.instruments().len() > 1 {
            return hands;
        }
        let pitch = |track| mean_pitch_of_hand(events, track, tempo_map);
        let hand_of_one = match (hands[one], hands[other]) {
            (Some(_), Some(_)) => None,
            (Some(hand), None) => pitch(other).map(|_| hand),
            (None, Some(hand)) => pitch(one).map(|_| opposite(hand)),
            (None, None) => pitch(one)
                .zip(pitch(other))
                .filter(|(one, other)| (one - other).abs() >= LEAST_PITCH_GAP)
                .map(|(one, other)| if one > other { Hand::Right } else { Hand::Left }),
        };
        if let Some(hand) = hand_of_one {
            (hands[one], hands[other]) = (Some(hand), Some(opposite(hand)));
        }
        hands
    }

    /// The presses of each instrument. All the parts taken for the piano are one instrument.
    pub fn instruments(&self) -> Vec<usize> {
        let mut presses = BTreeMap::new();
        for part in self.parts.values() {
            let program = part.program.filter(|_| part.sound == Sound::Other);
            *presses.entry((part.sound, program)).or_default() += part.presses;
        }
        presses.into_values().collect()
    }

    /// The instruments, if these notes come from several and none is a keyboard. Layered sounds are
    /// one, since they double the same presses.
    pub fn ensemble(&self, notes: usize) -> Option<String> {
        let is_mixed = notes > 0 && self.instruments().iter().all(|&presses| presses < notes);
        is_mixed.then(|| self.described(|_| true))
    }

    fn described(&self, wanted: impl Fn(&Part) -> bool) -> String {
        some_of(self.parts.iter().filter(|(_, part)| wanted(part)).map(
            |(&(track, channel), part)| {
                let name = self.names[track as usize].as_deref().filter(|_| self.names.len() > 1);
                let family = FAMILIES[usize::from(part.program.unwrap_or(0) / 8)];
                let (name, notes) =
                    (name.map_or(family.into(), quoted), counted(part.presses, "note"));
                format!("{name} (channel {}, track {}, {notes})", channel + 1, track + 1)
            },
        ))
    }
}

fn opposite(hand: Hand) -> Hand {
    Hand::BOTH[1 - hand.index()]
}

/// The mean key of a track, unless too many of its chords are too wide for one hand.
fn mean_pitch_of_hand(events: &[Event], track: usize, tempo_map: &TempoMap) -> Option<f64> {
    let (mut presses, mut sum, mut stretches) = (0, 0.0, 0);
    // The onset, lowest key and highest key of the latest chord.
    let mut chord: Option<(Micros, u8, u8)> = None;
    for event in events.iter().filter(|event| event.track as usize == track) {
        let Action::Press(key, _) = event.action else { continue };
        let (time, key) = (tempo_map.time_at(event.tick), key.number());
        chord.take_if(|&mut (onset, ..)| time - onset > Note::CHORD_TOLERANCE);
        let (_, low, high) = chord.get_or_insert((time, key, key));
        (*low, *high) = (key.min(*low), key.max(*high));
        stretches += usize::from(*high - *low > REACH);
        (presses, sum) = (presses + 1, sum + f64::from(key));
    }
    (stretches * PRESSES_PER_STRETCH <= presses).then(|| sum / presses as f64)
}
