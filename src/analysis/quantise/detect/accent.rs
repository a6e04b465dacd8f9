//! How much each chord sounds like the start of a beat or a bar.
//!
//! These few cues of length, bass and harmony hold in any texture. The network reads them, but the
//! tracker also weighs them directly, because the network errs in textures that it has not met.

use std::ops::Range;

use super::Passage;
use super::classes::Pulse;
use super::sound::{Classes, Sound, dot, shares};

/// A chord is compared with this many on either side.
const AROUND: usize = 6;
/// No bar is taken to last more seconds than this.
const LONGEST_SPAN: f32 = 12.0;
/// How far the cues for a downbeat count where one hand plays alone.
const SOLO: f32 = 0.4;

/// Roughly the log odds that a chord starts a division of the beat, a beat and a bar.
#[derive(Clone, Copy)]
pub struct Accent {
    pub division: f32,
    pub beat: f32,
    pub bar: f32,
}

pub fn accents(passage: Passage, pulse: Pulse) -> Vec<Accent> {
    let shape = pulse.shape();
    let divisions = salience(passage, pulse.beat / shape.division() as f32, Scene::beat);
    let beats = salience(passage, pulse.beat, Scene::beat);
    let bars = salience(passage, (pulse.beat * shape.beats as f32).min(LONGEST_SPAN), Scene::bar);
    let accent = |((division, beat), bar)| Accent { division, beat, bar };
    divisions.into_iter().zip(beats).zip(bars).map(accent).collect()
}

/// How far each chord stands out from those around it, as the start of `span` seconds.
fn salience<'a>(passage: Passage<'a>, span: f32, cues: fn(&Scene<'a>) -> f32) -> Vec<f32> {
    let raw: Vec<f32> =
        (0..passage.chords.len()).map(|index| cues(&Scene { passage, index, span })).collect();
    (0..raw.len())
        .map(|index| {
            let around = &raw[index.saturating_sub(AROUND)..raw.len().min(index + AROUND + 1)];
            raw[index] - around.iter().sum::<f32>() / around.len() as f32
        })
        .collect()
}

/// One chord, taken as the start of a beat or bar of `span` seconds.
struct Scene<'a> {
    passage: Passage<'a>,
    index: usize,
    span: f32,
}

/// The sum of each cue times its weight.
fn weighed<const N: usize>(cues: [(f32, f32); N]) -> f32 {
    cues.into_iter().map(|(weight, cue)| weight * cue).sum()
}

impl Scene<'_> {
    /// Roughly the log odds of a beat, but for a constant.
    fn beat(&self) -> f32 {
        let sound = self.sound();
        let [left, right] = sound.voices;
        let longest = sound.lengths.iter().copied().fold(0.0, f32::max);
        let stress: f32 = sound.voices.iter().flatten().map(|voice| voice.stress).sum();
        let (before, after) = self.sides(self.span);
        weighed([
            (0.25, self.mass()),
            (0.75, (longest / self.span).clamp(0.25, 2.0).ln()),
            (2.5, left.map_or(0.0, |voice| self.share(voice.reach))),
            (1.5, right.map_or(0.0, |voice| self.share(voice.wait))),
            (0.75, f32::from(left.is_some_and(|voice| voice.from < 0 && voice.to > 0))),
            (0.5, f32::from(right.is_some_and(|voice| voice.to.abs() > 2))),
            (0.5, self.new_bass()),
            (0.025, stress),
            (2.0, self.delay()),
            (0.5, f32::from(sound.pedalled)),
            (0.5, self.freshness()),
            (1.0, purity(&self.classes(before)) + purity(&self.classes(after))),
        ])
    }

    /// Roughly the log odds that a beat is a downbeat, but for a constant.
    fn bar(&self) -> f32 {
        let sound = self.sound();
        let [left, right] = sound.voices;
        let (before, after) = self.sides(self.span);
        let around = &self.passage.sounds[before.start..after.end];
        let duet = (0..2).all(|hand| around.iter().any(|sound| sound.voices[hand].is_some()));
        let lowest_of_late = self.lowest(self.sides(self.span / 2.0).0);
        let (was, own) = (self.classes(before), shares(sound.classes));
        let to_come = self.classes(self.index + 1..after.end);
        let cues = weighed([
            (0.5, self.mass()),
            (0.75, left.map_or(0.0, |voice| self.share(voice.wait) - 1.0)),
            (0.5, f32::from(left.is_some_and(|voice| voice.to.abs() > 2))),
            (0.33, right.map_or(0.0, |voice| voice.lengthening.clamp(0.33, 3.0).ln())),
            (0.33, f32::from(sound.pedalled)),
            (0.5, self.new_bass()),
            (0.5, f32::from(lowest_of_late.is_none_or(|lowest| sound.lowest < lowest))),
            (1.5, self.change()),
            (2.0, purity(&was) + purity(&self.classes(after))),
            // The chord belongs with what follows rather than with what went before.
            (1.5, dot(&own, &to_come) - dot(&own, &was)),
        ]);
        if duet { cues } else { SOLO * cues }
    }

    fn lowest(&self, chords: Range<usize>) -> Option<u8> {
        self.passage.sounds[chords].iter().map(|sound| sound.lowest).min()
    }

    /// Whether the chord holds the bass of the span that it starts, and that bass is new.
    fn new_bass(&self) -> f32 {
        let ((before, after), own) = (self.sides(self.span), Some(self.sound().lowest));
        f32::from(self.lowest(after) == own && self.lowest(before) != own)
    }

    /// How far the harmony just after differs from that just before, from 0 to 1.
    fn change(&self) -> f32 {
        let (before, after) = self.sides(self.span / 2.0);
        let (was, is) = (self.classes(before), self.classes(after));
        1.0 - dot(&was, &is) / (purity(&was) * purity(&is)).sqrt().max(1e-6)
    }

    fn sound(&self) -> &Sound {
        &self.passage.sounds[self.index]
    }

    fn share(&self, seconds: f32) -> f32 {
        (seconds / self.span).min(1.0)
    }

    /// More for each key, and for each that is held long.
    fn mass(&self) -> f32 {
        (self.sound().lengths.iter().map(|&length| self.share(length)).sum::<f32>() + 0.1).ln()
    }

    /// How much longer the gap before is than the gap after, among even notes: players lean on a
    /// beat by coming to it late.
    fn delay(&self) -> f32 {
        match self.passage.chords.get(self.index.saturating_sub(1)..self.index + 2) {
            Some([last, chord, next]) => {
                let delay = (chord.since(last) / next.since(chord)).ln();
                if delay.abs() < 0.4 { delay } else { 0.0 }
            }
            _ => 0.0,
        }
    }

    /// The share of the chord that was not heard just before it.
    fn freshness(&self) -> f32 {
        let heard = self.classes(self.sides(self.span / 2.0).0);
        dot(&shares(self.sound().classes), &heard.map(|weight| f32::from(weight == 0.0)))
    }

    /// The chords in the `span` seconds before this one, and in those that it starts. Both reach a
    /// little early, so that a chord a whole span away falls on the same side however it is timed.
    fn sides(&self, span: f32) -> (Range<usize>, Range<usize>) {
        let (earlier, later) = self.passage.chords.split_at(self.index);
        let before = earlier.iter().rev().take_while(|chord| later[0].since(chord) < 1.08 * span);
        let after = later.iter().take_while(|chord| chord.since(&later[0]) < 0.92 * span);
        let first = self.index.saturating_sub(before.count().max(1));
        (first..self.index, self.index..self.index + after.count().max(1))
    }

    /// The share of each pitch class in some chords.
    fn classes(&self, chords: Range<usize>) -> Classes {
        let mut total = Classes::default();
        for sound in &self.passage.sounds[chords] {
            total.iter_mut().zip(sound.classes).for_each(|(total, weight)| *total += weight);
        }
        shares(total)
    }
}

/// High when few pitch classes sound, as within one harmony.
fn purity(shares: &Classes) -> f32 {
    dot(shares, shares)
}
