//! A labelled piece, and the views of it that fitting and checking need.

use pianolog::internals::model::{Hand, Key, Micros, Note};

use crate::descent::Random;

/// A piece, whose notes all have their true hand, and their printed finger where there is one.
#[derive(Clone)]
pub struct Work {
    pub notes: Vec<Note>,
}

impl Work {
    /// The notes as a recording with a track for each hand gives them.
    pub fn without_fingers(&self) -> Vec<Note> {
        self.notes.iter().map(|note| Note { finger: None, ..*note }).collect()
    }

    /// The notes as a plain recording gives them.
    pub fn without_hands(&self) -> Vec<Note> {
        self.notes.iter().map(|note| Note { hand: None, finger: None, ..*note }).collect()
    }

    /// One hand's part alone.
    pub fn part(&self, hand: Hand) -> Self {
        let notes = self.notes.iter().filter(|note| note.hand == Some(hand));
        Self { notes: notes.copied().collect() }
    }

    /// Up to `length` successive notes, from anywhere in it.
    pub fn excerpt(&self, length: usize, random: &mut Random) -> Self {
        let length = length.min(self.notes.len());
        Self { notes: self.notes[random.below(self.notes.len() - length + 1)..][..length].to_vec() }
    }

    /// The same, moved by some semitones. Notes that leave the keys are dropped.
    pub fn transposed(self, semitones: i32) -> Self {
        self.with_keys(|number| number + semitones)
    }

    /// The same with every key's number changed.
    pub fn with_keys(mut self, change: impl Fn(i32) -> i32) -> Self {
        self.notes.retain_mut(|note| {
            let key = u8::try_from(change(note.key.number().into())).ok().and_then(Key::new);
            key.inspect(|&key| note.key = key).is_some()
        });
        self
    }

    /// The same, taking `factor` times as long.
    pub fn slowed(mut self, factor: f32) -> Self {
        let slow = |time: Micros| Micros::from_secs_f64(time.seconds() * f64::from(factor));
        for note in &mut self.notes {
            (note.onset, note.release) = (slow(note.onset), slow(note.release));
        }
        self
    }

    /// The strikes of each hand in reverse order, with the same waits and silences between them.
    pub fn backwards(&self) -> Self {
        let mut notes = Vec::with_capacity(self.notes.len());
        for hand in [Hand::Left, Hand::Right] {
            let part = self.part(hand).notes;
            let mut before: Option<&Note> = None;
            for chord in part.chunk_by(|a, b| a.onset == b.onset) {
                let first = &chord[0];
                let length = before.map_or(first.release - first.onset, |before| {
                    before.release.min(first.onset) - before.onset
                });
                let onset = Micros::ZERO - first.onset;
                notes.extend(chord.iter().map(|note| Note {
                    onset,
                    release: onset + length,
                    ..*note
                }));
                before = Some(first);
            }
        }
        notes.sort_by_key(|note| note.onset);
        Self { notes }
    }
}

/// The hand called `left` or `right`.
pub fn hand_named(name: &str) -> Option<Hand> {
    [Hand::Left, Hand::Right].into_iter().find(|hand| hand.name() == name)
}
