//! How well the figures of the music lie in a reading of it.
//!
//! Figures recur after a beat, a bar or a few bars, and seldom at distances that cut across them.

use super::classes::{BEAT, Shape};
use super::sound::{Sound, Voice};

/// What the same rhythm in one hand, and a chord of the same build, add to a likeness.
const RHYTHM: f32 = 0.5;
const BUILD: f32 = 0.7;

/// The chords that keep time, each with its position in parts of a beat, counted from a beat.
pub(super) struct Figures<'a>(pub Vec<(u32, &'a Sound)>);

impl Figures<'_> {
    /// In parts of a beat. The last chord is given a whole beat.
    pub(super) fn length(&self) -> f32 {
        (self.0.last().map_or(0, |&(position, _)| position) + BEAT) as f32
    }

    /// How well they recur after a division of the beat, a beat, a bar, and two or four bars.
    pub(super) fn echoes(&self, shape: Shape) -> [f32; 4] {
        // The chords near the end have none that far on to be like.
        let echo = |lag: u32| self.echo(lag) / (1.0 - lag as f32 / self.length()).max(0.4);
        let (parts, bar) = (shape.division(), shape.bar());
        let within = (1..parts).map(|count| echo(count * BEAT / parts)).sum::<f32>();
        [within / (parts - 1) as f32, echo(BEAT), echo(bar), echo(2 * bar) + echo(4 * bar)]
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

    /// The likeness of each chord to the one `lag` parts of a beat later, summed.
    fn echo(&self, lag: u32) -> f32 {
        let mut later = self.0.iter().peekable();
        let likenesses = self.0.iter().filter_map(|&(position, sound)| {
            while later.next_if(|&&(other, _)| other < position + lag).is_some() {}
            let &&(other, echo) = later.peek()?;
            (other == position + lag).then(|| likeness(sound, echo))
        });
        likenesses.sum()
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
