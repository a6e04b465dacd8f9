//! How far the music repeats its figures at a given distance.
//!
//! Figures recur after a beat, a bar or two bars, and seldom at distances that cut across them.

use super::sound::Sound;
use super::tracker::Track;

const TEXTURE: f32 = 0.7;

/// The chords of a track that keep time, each with its distance from the start.
pub(super) struct Echoes<'a>(Vec<(u32, &'a Sound)>);

impl<'a> Echoes<'a> {
    pub(super) fn new(sounds: &'a [Sound], track: &Track) -> Self {
        Self(track.timed().map(|(chord, distance)| (distance, &sounds[chord])).collect())
    }

    /// The likeness of each chord to the one `lag` parts of a beat later, summed.
    pub(super) fn at(&self, lag: u32) -> f32 {
        let mut later = self.0.iter().peekable();
        let likenesses = self.0.iter().filter_map(|&(distance, sound)| {
            while later.next_if(|&&(other, _)| other < distance + lag).is_some() {}
            let &&(other, echo) = later.peek()?;
            (other == distance + lag).then(|| likeness(sound, echo))
        });
        likenesses.sum()
    }
}

/// One for each hand whose line turns the same way, and more for a chord of the same build.
fn likeness(a: &Sound, b: &Sound) -> f32 {
    let turns = |sound: &Sound| {
        sound.voices.map(|voice| voice.map(|voice| (voice.from.signum(), voice.to.signum())))
    };
    let build = |sound: &Sound| (sound.lengths.len(), sound.voices.map(|voice| voice.is_some()));
    let alike = turns(a).into_iter().zip(turns(b)).filter(|(a, b)| a.is_some() && a == b).count();
    alike as f32 + if build(a) == build(b) { TEXTURE } else { 0.0 }
}
