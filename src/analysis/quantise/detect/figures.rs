//! How well the figures of the music lie in a reading of it.
//!
//! Figures recur after a beat, a bar or a few bars, and seldom at distances that cut across them.

use super::lattice::{BEAT, Shape};
use super::sound::{Sound, Voice};

/// What the same rhythm in one hand, and a chord of the same build, add to a likeness.
const RHYTHM: f32 = 0.5;
const BUILD: f32 = 0.7;

/// The chords that keep time, each with its position in parts of a beat, counted from a beat.
pub(super) struct Figures<'a>(pub Vec<(u32, &'a Sound)>);

impl Figures<'_> {
    /// The likeness of each chord to the one `lag` parts of a beat later, summed.
    pub(super) fn echo(&self, lag: u32) -> f32 {
        let mut later = self.0.iter().peekable();
        let likenesses = self.0.iter().filter_map(|&(position, sound)| {
            while later.next_if(|&&(other, _)| other < position + lag).is_some() {}
            let &&(other, echo) = later.peek()?;
            (other == position + lag).then(|| likeness(sound, echo))
        });
        likenesses.sum()
    }

    /// How often a hand lets a beat pass after playing off the beat, or in compound time before
    /// doing so: a dotted rhythm does that in simple time, but hardly anything in 6/8.
    pub(super) fn syncopations(&self, shape: Shape) -> f32 {
        let mut latest = [0u32; 2];
        let mut count = 0.0;
        for &(position, sound) in &self.0 {
            for (latest, _) in
                latest.iter_mut().zip(sound.voices).filter(|(_, voice)| voice.is_some())
            {
                let off = |position: u32| !position.is_multiple_of(BEAT);
                let passed = (*latest + 1).next_multiple_of(BEAT) < position;
                if passed && (off(*latest) || shape.compound && off(position)) {
                    count += 1.0;
                }
                *latest = position;
            }
        }
        count
    }
}

/// One for each hand whose line turns the same way, and more for its rhythm and the chord's build.
fn likeness(a: &Sound, b: &Sound) -> f32 {
    let turn = |voice: Voice| (voice.from.signum(), voice.to.signum());
    let build = |sound: &Sound| (sound.lengths.len(), sound.voices.map(|voice| voice.is_some()));
    let mut likeness = if build(a) == build(b) { BUILD } else { 0.0 };
    for (a, b) in a.voices.into_iter().zip(b.voices).filter_map(|(a, b)| a.zip(b)) {
        likeness += if turn(a) == turn(b) { 1.0 } else { 0.0 };
        likeness += if (0.8..1.25).contains(&(a.wait / b.wait)) { RHYTHM } else { 0.0 };
    }
    likeness
}
