//! How much each chord sounds like the start of a beat or a bar.

use super::chords::Chord;
use super::lattice::{Level, Shape};
use crate::model::{Micros, Pedal, Take};

/// The cost of a chord's falling on each level of the bar.
pub(super) type Accents = [f32; Level::COUNT];

pub(super) const CUES: usize = 12;

/// What is heard in one chord, whatever the tempo.
struct Sound {
    time: f64,
    size: f32,
    lowest: f32,
    highest: f32,
    longest: f32,
    bass_length: f32,
    loudest: f32,
    pedalled: f32,
}

pub(super) struct Listener {
    sounds: Vec<Sound>,
    /// Before each chord, the weight of each pitch class so far.
    classes: Vec<[f64; 12]>,
}

impl Listener {
    pub(super) fn new(take: &Take, chords: &[Chord]) -> Self {
        let mut classes = vec![[0.0; 12]];
        let mut total = [0.0; 12];
        let mut sounds: Vec<Sound> = (chords.iter())
            .map(|chord| {
                let notes = &take.notes[chord.notes.clone()];
                let length =
                    |note: &crate::model::Note| (note.release - note.onset).seconds() as f32;
                for note in notes {
                    total[note.key.index() % 12] += f64::from(length(note).clamp(0.1, 1.0).sqrt());
                }
                classes.push(total);
                let bass = notes.iter().min_by_key(|note| note.key).unwrap_or(&notes[0]);
                Sound {
                    time: chord.time.seconds(),
                    size: notes.len() as f32,
                    lowest: f32::from(bass.key.number()),
                    highest: notes
                        .iter()
                        .map(|note| f32::from(note.key.number()))
                        .fold(0.0, f32::max),
                    longest: notes.iter().map(length).fold(0.0, f32::max),
                    bass_length: length(bass),
                    loudest: notes
                        .iter()
                        .filter_map(|note| note.velocity)
                        .map(|v| f32::from(v.value()))
                        .fold(0.0, f32::max),
                    pedalled: 0.0,
                }
            })
            .collect();
        for change in
            take.pedalling.iter().filter(|change| change.pedal == Pedal::Sustain && change.down)
        {
            let after =
                chords.partition_point(|chord| chord.time <= change.time - Micros::from_millis(60));
            if let Some(sound) = after.checked_sub(1).map(|index| &mut sounds[index]) {
                sound.pedalled = 1.0;
            }
        }
        Self { sounds, classes }
    }

    /// The cues of each chord, heard over `span` seconds on either side.
    pub(super) fn cues(&self, span: f32) -> Vec<[f32; CUES]> {
        let sounds = &self.sounds;
        let (mut first, mut end) = (0, 0);
        (sounds.iter().enumerate())
            .map(|(index, sound)| {
                while sounds[first].time < sound.time - 1.08 * f64::from(span) {
                    first += 1;
                }
                end = end.max(index + 1);
                while sounds
                    .get(end)
                    .is_some_and(|next| next.time < sound.time + 0.92 * f64::from(span))
                {
                    end += 1;
                }
                let first = first.min(index.saturating_sub(1));
                let (before, after) = (&sounds[first..index], &sounds[index + 1..end]);
                let gap = |a: usize, b: usize| {
                    sounds.get(b).map_or(span, |next| (next.time - sounds[a].time) as f32)
                };
                let next = gap(index, index + 1);
                let last = if index == 0 { next } else { gap(index - 1, index) };
                let lowest = |others: &[Sound]| {
                    others.iter().map(|other| other.lowest).fold(127.0, f32::min)
                };
                let (mut dot, mut old, mut new, mut fresh, mut all) = (0.0, 1e-9, 1e-9, 0.0, 1e-9);
                for class in 0..12 {
                    let was = self.classes[index][class] - self.classes[first][class];
                    let is = self.classes[end][class] - self.classes[index][class];
                    let own = self.classes[index + 1][class] - self.classes[index][class];
                    dot += was * is;
                    old += was * was;
                    new += is * is;
                    all += own;
                    if was == 0.0 {
                        fresh += own;
                    }
                }
                [
                    sound.size.min(6.0).ln(),
                    (sound.longest / span).clamp(0.05, 1.0).ln(),
                    (sound.bass_length / span).clamp(0.05, 1.0).ln(),
                    sound.loudest / 10.0,
                    (next / last).clamp(0.33, 3.0).ln(),
                    sound.lowest / -12.0,
                    if sound.lowest < lowest(after) { 1.0 } else { 0.0 },
                    if sound.lowest < lowest(before) { 1.0 } else { 0.0 },
                    1.0 - (dot / (old * new).sqrt()) as f32,
                    (fresh / all) as f32,
                    sound.pedalled,
                    sound.highest / 12.0,
                ]
            })
            .collect()
    }

    /// How far each chord stands out from those around it, as the start of `span` seconds.
    pub(super) fn salience(&self, span: f32, weights: [f32; CUES]) -> Vec<f32> {
        let raw: Vec<f32> = (self.cues(span).iter())
            .map(|cues| cues.iter().zip(weights).map(|(cue, weight)| cue * weight).sum())
            .collect();
        (0..raw.len())
            .map(|index| {
                let around = &raw[index.saturating_sub(AROUND as usize)..raw.len().min(index + AROUND as usize + 1)];
                raw[index] - around.iter().sum::<f32>() / around.len() as f32
            })
            .collect()
    }

    pub(super) fn accents(&self, shape: Shape, beat: f32) -> Vec<Accents> {
        let division = self.salience(beat / shape.division() as f32, [1.5, 0.6, 0.0, 0.15, -0.1, 0.2, 0.8, 0.0, 0.0, 0.0, 0.3, 0.0]);
        let bar = self.salience(beat * shape.beats as f32, [0.0, 0.5, 0.1, 0.0, 0.1, 0.15, 0.6, 0.3, 2.0, 0.3, 0.25, 0.0]);
        let beat = self.salience(beat, [0.5, 0.8, 0.1, 0.2, 0.15, 0.1, 0.6, 0.15, 0.15, 0.5, 0.5, 0.0]);
        (0..bar.len())
            .map(|index| {
                let division = -DIVISION_WEIGHT * division[index];
                let beat = division - BEAT_WEIGHT * beat[index];
                let bar = -BAR_WEIGHT * bar[index];
                [beat + bar, beat + bar * HALF_BAR, beat, division, 0.0, 0.0]
            })
            .collect()
    }
}

const AROUND: f32 = 6.0;
const HALF_BAR: f32 = 0.5;
const DIVISION_WEIGHT: f32 = 0.6;
const BEAT_WEIGHT: f32 = 0.8;
const BAR_WEIGHT: f32 = 1.2;
