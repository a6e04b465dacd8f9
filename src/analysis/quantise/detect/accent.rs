//! How much each chord sounds like the start of a beat or a bar.

use std::ops::Range;

use super::Passage;
use super::lattice::{Level, Shape};
use super::sound::{Classes, Sound, Voice};
use super::style::{ByStyle, Style};

/// The cost of a chord's falling on each level of the bar.
pub(super) type Accents = [f32; Level::COUNT];

/// A chord is compared with this many on either side.
const AROUND: usize = 6;
/// How far the cues are trusted at each level.
const DIVISION_WEIGHT: ByStyle = [0.4, 0.12];
const BEAT_WEIGHT: ByStyle = [1.2, 0.36];
const BAR_WEIGHT: ByStyle = [1.5, 0.75];
/// The middle of a bar of four is marked this much as its start is.
const HALF_BAR: f32 = 0.5;
/// How far bass and harmony count where one hand plays alone.
const SOLO: f32 = 0.3;
const B: [f32; 12] = [0.25, 0.75, 2.5, 1.5, 0.75, 0.5, 0.25, 2.0, 0.5, 0.5, 1.0, 0.0];
const D: [f32; 12] = [0.5, 0.75, 0.75, 0.5, 0.33, 0.5, 0.5, 0.33, 1.5, 2.0, 1.5, 0.0];

pub(super) fn accents(passage: Passage, shape: Shape, beat: f32, style: Style) -> Vec<Accents> {
    let division = salience(passage, beat / shape.division() as f32, Scene::beat);
    let bar = match shape.beats {
        1 => vec![0.0; division.len()],
        beats => salience(passage, beat * beats as f32, Scene::bar),
    };
    let beat = salience(passage, beat, Scene::beat);
    (division.into_iter().zip(beat).zip(bar))
        .map(|((division, beat), bar)| {
            let division = -style.pick(DIVISION_WEIGHT) * division;
            let beat = division - style.pick(BEAT_WEIGHT) * beat;
            let bar = -style.pick(BAR_WEIGHT) * bar;
            [beat + bar, beat + bar * HALF_BAR, beat, division, 0.0, 0.0]
        })
        .collect()
}

/// How far each chord stands out from those around it, as the start of `span` seconds.
pub(super) fn salience<'a>(passage: Passage<'a>, span: f32, cues: fn(&Scene<'a>) -> f32) -> Vec<f32> {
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
pub(super) struct Scene<'a> {
    passage: Passage<'a>,
    index: usize,
    span: f32,
}

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

impl Scene<'_> {
    /// Roughly the log odds of a beat, but for a constant.
    pub(super) fn beat(&self) -> f32 {
        let sound = self.sound();
        let longest = sound.lengths.iter().copied().fold(0.0, f32::max);
        let left = |voice: Voice| {
            B[2] * self.share(voice.wait) + B[4] * flag(voice.from < 0 && voice.to > 0) + B[6] * voice.stress / 10.0
        };
        let right = |voice: Voice| {
            B[3] * self.share(voice.wait) + B[5] * flag(voice.to.abs() > 2) + B[6] * voice.stress / 10.0
        };
        let (before, after) = self.sides(self.span);
        B[0] * self.mass()
            + B[1] * (longest / self.span).clamp(0.25, 2.0).ln()
            + sound.voices[0].map_or(0.0, left)
            + sound.voices[1].map_or(0.0, right)
            + B[7] * self.delay()
            + B[8] * flag(sound.pedalled)
            + B[9] * self.freshness()
            + B[10] * (purity(&self.classes(before)) + purity(&self.classes(after)))
    }

    /// Roughly the log odds that a beat is a downbeat, but for a constant.
    pub(super) fn bar(&self) -> f32 {
        let (sound, sounds) = (self.sound(), self.passage.sounds);
        let left = |voice: Voice| D[1] * self.share(voice.wait) - D[2] + D[3] * flag(voice.to.abs() > 2);
        let right = |voice: Voice| D[4] * voice.lengthening.clamp(0.33, 3.0).ln();
        let lowest = |range: Range<usize>| sounds[range].iter().map(|sound| sound.lowest).min();
        let (before, after) = self.sides(self.span);
        let (just_before, just_after) = self.sides(self.span / 2.0);
        let new_bass = lowest(after.clone()) == Some(sound.lowest)
            && lowest(before.clone()) != Some(sound.lowest);
        let drop = lowest(just_before.clone()).is_none_or(|lowest| sound.lowest < lowest);
        let around = &sounds[before.start..after.end];
        let duet = [0, 1].iter().all(|&hand| around.iter().any(|sound| sound.voices[hand].is_some()));
        let (was, is) = (self.classes(before), self.classes(after));
        let (just_was, just_is) = (self.classes(just_before), self.classes(just_after));
        let change = 1.0 - dot(&just_was, &just_is) / (purity(&just_was) * purity(&just_is)).sqrt().max(1e-6);
        let own = shares(sound.classes);
        let others = self.classes(self.index + 1..self.sides(self.span).1.end);
        D[0] * self.mass()
            + sound.voices[0].map_or(0.0, left)
            + sound.voices[1].map_or(0.0, right)
            + D[7] * flag(sound.pedalled)
            + if duet { 1.0 } else { SOLO } * (D[5] * flag(new_bass)
            + D[6] * flag(drop)
            + D[8] * change
            + D[9] * (purity(&was) + purity(&is))
            + D[10] * (dot(&own, &others) - dot(&own, &was)))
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
        dot(&shares(self.sound().classes), &heard.map(|weight| flag(weight == 0.0)))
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

fn shares(classes: Classes) -> Classes {
    let total = classes.iter().sum::<f32>().max(1e-6);
    classes.map(|weight| weight / total)
}

fn dot(a: &Classes, b: &Classes) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// High when few pitch classes sound, as within one harmony.
fn purity(shares: &Classes) -> f32 {
    dot(shares, shares)
}
