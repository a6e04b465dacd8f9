//! Describes what is heard in each chord: its pitches, and how each hand's line moves.

use super::chords::Chord;
use crate::model::{Hand, Micros, Note, Pedal, Take};

/// A pedal lifted this long before a chord is changed with it.
const EARLY_PEDAL: Micros = Micros::from_millis(40);

/// A weight for each of the twelve pitch classes.
pub type Classes = [f32; 12];

/// Scales weights so that they add up to one.
pub fn shares(classes: Classes) -> Classes {
    let total = classes.iter().sum::<f32>().max(1e-6);
    classes.map(|weight| weight / total)
}

pub fn dot(a: &Classes, b: &Classes) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// What one chord tells about the metre, apart from its timing.
pub struct Sound {
    /// MIDI key numbers.
    pub lowest: u8,
    pub highest: u8,
    /// The seconds for which each key is held.
    pub lengths: Vec<f32>,
    pub classes: Classes,
    /// By `Hand::index`, for the hands that play in it.
    pub voices: [Option<Voice>; 2],
    /// Whether the sustain pedal is lifted with it.
    pub pedalled: bool,
}

/// A hand's outer note in a chord, compared with the hand's outer notes before and after.
#[derive(Clone, Copy)]
pub struct Voice {
    /// How many keys the hand presses.
    pub keys: usize,
    /// The semitones from the note before and to the note after.
    pub from: i16,
    pub to: i16,
    /// The seconds since the hand last played, until it plays again, and for which the note is held.
    pub since: f32,
    pub wait: f32,
    pub held: f32,
    /// How much harder it is struck than the two, in MIDI velocity.
    pub stress: f32,
    /// How many seconds the note stays the bass of its hand, and its length divided by the previous
    /// note's.
    pub reach: f32,
    pub lengthening: f32,
}

fn seconds(from: Micros, to: Micros) -> f32 {
    (to - from).seconds() as f32
}

fn held(note: &Note) -> f32 {
    seconds(note.onset, note.release)
}

pub fn sounds(take: &Take, hands: &[Hand], chords: &[Chord]) -> Vec<Sound> {
    let mut sounds: Vec<Sound> = (chords.iter().map(|chord| &take.notes[chord.notes.clone()]))
        .map(|notes| {
            let mut classes = Classes::default();
            for note in notes {
                classes[note.key.index() % 12] += held(note).clamp(0.1, 1.0).sqrt();
            }
            let keys = || notes.iter().map(|note| note.key.number());
            let (lowest, highest) = (keys().min().unwrap_or(0), keys().max().unwrap_or(0));
            let lengths = notes.iter().map(held).collect();
            Sound { lowest, highest, lengths, classes, voices: [None; 2], pedalled: false }
        })
        .collect();
    for hand in Hand::BOTH {
        let line: Vec<(usize, &Note, usize)> = (chords.iter().enumerate())
            .filter_map(|(index, chord)| {
                let own = chord.notes.clone().filter(|&note| hands[note] == hand);
                let own = own.map(|note| &take.notes[note]);
                let outer = match hand {
                    Hand::Left => own.clone().min_by_key(|note| note.key),
                    Hand::Right => own.clone().max_by_key(|note| note.key),
                };
                Some((index, outer?, own.count()))
            })
            .collect();
        for (place, &(index, note, keys)) in line.iter().enumerate() {
            let [before, after] = [place.checked_sub(1), Some(place + 1)]
                .map(|place| line.get(place?).map(|&(_, note, _)| note));
            sounds[index].voices[hand.index()] = Some(Voice::new(before, note, after, keys));
        }
    }
    for lift in take.pedalling.iter().filter(|lift| lift.pedal == Pedal::Sustain && !lift.down) {
        let after = chords.partition_point(|chord| chord.time <= lift.time + EARLY_PEDAL);
        if let Some(index) = after.checked_sub(1) {
            sounds[index].pedalled = true;
        }
    }
    sounds
}

impl Sound {
    /// How alike two chords are in rhythm, contour and build, from 0 to 1. Figures tend to recur
    /// after a beat, a bar or a few bars, so this tells those distances from others.
    pub fn likeness(&self, other: &Self) -> f32 {
        let of_hand = |voices: (Option<Voice>, Option<Voice>)| match voices {
            (Some(a), Some(b)) => {
                let turn = |voice: Voice| (voice.from.signum(), voice.to.signum());
                0.2 * f32::from(turn(a) == turn(b))
                    + 0.1 * f32::from(a.keys == b.keys)
                    + 0.1 * f32::from((0.8..1.25).contains(&(a.wait / b.wait)))
                    + 0.1 * f32::from(a.to == b.to)
            }
            (None, None) => 0.15,
            _ => 0.0,
        };
        self.voices.into_iter().zip(other.voices).map(of_hand).sum()
    }
}

impl Voice {
    fn new(before: Option<&Note>, note: &Note, after: Option<&Note>, keys: usize) -> Self {
        let since = before.map_or(f32::INFINITY, |before| seconds(before.onset, note.onset));
        let wait = after.map_or(f32::INFINITY, |after| seconds(note.onset, after.onset));
        let (before, after) = (before.unwrap_or(note), after.unwrap_or(note));
        let key = |note: &Note| i16::from(note.key.number());
        let force = |note: &Note| note.velocity.map_or(0.0, |velocity| f32::from(velocity.value()));
        let is_over_bass = before.key < note.key && seconds(note.onset, before.release) > 0.25;
        Self {
            keys,
            from: key(note) - key(before),
            to: key(after) - key(note),
            since,
            wait,
            held: held(note),
            stress: force(note) - (force(before) + force(after)) / 2.0,
            reach: if is_over_bass { 0.0 } else { wait.max(held(note)) },
            lengthening: (held(note) + 0.03) / (held(before) + 0.03),
        }
    }
}
