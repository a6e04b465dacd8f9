//! What is heard in each chord, whatever the tempo.

use super::chords::Chord;
use crate::model::{Hand, Micros, Note, Pedal, Take};

/// A pedal lifted this long before a chord is changed with it.
const EARLY_PEDAL: Micros = Micros::from_millis(40);
/// A longer overlap than this is a second voice, not legato.
const HELD_BENEATH: Micros = Micros::from_millis(250);

/// A weight for each of the twelve pitch classes.
pub(super) type Classes = [f32; 12];

/// One chord as it bears on the metre.
pub(super) struct Sound {
    pub lowest: u8,
    /// The seconds for which each key is held.
    pub lengths: Vec<f32>,
    pub classes: Classes,
    /// By `Hand::index`, for the hands that play in it.
    pub voices: [Option<Voice>; 2],
    /// Whether the sustain pedal is lifted with it.
    pub pedalled: bool,
}

/// A hand's outer note in a chord, against the hand's chords before and after.
#[derive(Clone, Copy)]
pub(super) struct Voice {
    /// The semitones from the note before and to the note after.
    pub from: i16,
    pub to: i16,
    /// The seconds until the hand plays again.
    pub wait: f32,
    /// The seconds for which it would stand as a bass: none if the note before is held beneath it.
    pub reach: f32,
    /// How much harder it is struck than the two, in MIDI velocity.
    pub stress: f32,
    /// How many times longer it is held than the one before.
    pub lengthening: f32,
}

fn length(note: &Note) -> f32 {
    (note.release - note.onset).seconds() as f32
}

pub(super) fn sounds(take: &Take, hands: &[Hand], chords: &[Chord]) -> Vec<Sound> {
    let mut sounds: Vec<Sound> = (chords.iter().map(|chord| &take.notes[chord.notes.clone()]))
        .map(|notes| {
            let mut classes = Classes::default();
            for note in notes {
                classes[note.key.index() % 12] += length(note).clamp(0.1, 1.0).sqrt();
            }
            Sound {
                lowest: notes.iter().map(|note| note.key.number()).min().unwrap_or_default(),
                lengths: notes.iter().map(length).collect(),
                classes,
                voices: [None; 2],
                pedalled: false,
            }
        })
        .collect();
    for hand in Hand::BOTH {
        let line: Vec<(usize, &Note)> = (chords.iter().enumerate())
            .filter_map(|(index, chord)| {
                let own = chord.notes.clone().filter(|&note| hands[note] == hand);
                let own = own.map(|note| &take.notes[note]);
                let outer = match hand {
                    Hand::Left => own.min_by_key(|note| note.key),
                    Hand::Right => own.max_by_key(|note| note.key),
                };
                Some((index, outer?))
            })
            .collect();
        for (place, &(index, note)) in line.iter().enumerate() {
            let after = line.get(place + 1).map(|&(_, after)| after);
            let voice = Voice::new(line[place.saturating_sub(1)].1, note, after);
            sounds[index].voices[hand.index()] = Some(voice);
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

impl Voice {
    /// Whether the line goes on by more than a tone.
    pub(super) fn leaps(self) -> bool {
        self.to.abs() > 2
    }

    fn new(before: &Note, note: &Note, after: Option<&Note>) -> Self {
        let wait = after.map_or(f32::INFINITY, |after| (after.onset - note.onset).seconds() as f32);
        let inner = before.key < note.key && before.release - note.onset > HELD_BENEATH;
        let after = after.unwrap_or(note);
        let key = |note: &Note| i16::from(note.key.number());
        let force = |note: &Note| note.velocity.map_or(0.0, |velocity| f32::from(velocity.value()));
        Self {
            from: key(note) - key(before),
            to: key(after) - key(note),
            wait,
            reach: if inner { 0.0 } else { wait.max(length(note)) },
            stress: force(note) - (force(before) + force(after)) / 2.0,
            lengthening: (length(note) + 0.03) / (length(before) + 0.03),
        }
    }
}
