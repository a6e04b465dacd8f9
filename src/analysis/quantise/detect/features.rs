//! The numbers that describe each chord to the network.
//!
//! Most are relative to the key and to the pace of the chords nearby, so that what is learnt from one
//! piece holds for others. All are scaled to lie roughly between -2 and 2.

use std::ops::Range;

use super::Passage;
use super::accent::Accent;
use super::beam::log2;
use super::classes::Pulse;
use super::sound::{Classes, Sound, Voice, dot, shares};

pub const FEATURES: usize = 1 + TIMING + 2 * VOICE + CONTEXT + HARMONY + 3 * LAGS.len() + PULSE;
pub type Features = [f32; FEATURES];

/// The features that tell of the notes, and not of their timing or of the pulse.
#[cfg(feature = "internals")]
pub const OF_NOTES: Range<usize> = 1 + TIMING..FEATURES - PULSE;

const TIMING: usize = 8 + RATIOS.len();
const VOICE: usize = 16;
const CONTEXT: usize = 9;
const HARMONY: usize = 6 * SPANS.len();
const PULSE: usize = 10;

/// Simple ratios between the gaps after and before a chord.
const RATIOS: [f32; 7] = [0.25, 1.0 / 3.0, 0.5, 1.0, 2.0, 3.0, 4.0];
/// The harmony is compared over these spans before and after a chord, as multiples of the pace.
/// Where the pulse is known, they run from half a beat to a bar instead.
const SPANS: [f32; 4] = [2.0, 3.5, 6.0, 12.0];
const LONGEST_SPAN: f32 = 12.0;
/// A chord is compared with those so many chords before and after it.
const LAGS: [usize; 7] = [2, 3, 4, 6, 8, 12, 16];
/// How many chords on either side set the pace, and how many set the key and the range.
const NEAR: usize = 8;
const FAR: usize = 32;

/// The features of every chord. With a `pulse` the network is told the metre and the tempo, and
/// the accent that each chord has in them.
pub fn features(passage: Passage, pulse: Option<(Pulse, &[Accent])>) -> Vec<Features> {
    let scene = Scene::new(passage);
    let of_chord = |at: usize| {
        let (sound, pace) = (&passage.sounds[at], scene.pace(at, NEAR));
        let spans = pulse.map_or(SPANS.map(|span| span * pace), |(pulse, _)| {
            let beats = pulse.shape().beats as f32;
            [0.5, 1.0, (beats / 2.0).max(1.5), beats]
                .map(|beats| (beats * pulse.beat).min(LONGEST_SPAN))
        });
        let parts: [&[f32]; 10] = [
            &[1.0],
            &scene.timing(at, pace),
            &sound.voices[0].map_or([0.0; VOICE], |voice| line(voice, pace)),
            &sound.voices[1].map_or([0.0; VOICE], |voice| line(voice, pace)),
            &scene.context(at),
            &spans.map(|span| scene.harmony(at, span)).concat(),
            &std::array::from_fn::<_, { LAGS.len() }, _>(|nth| {
                at.checked_sub(LAGS[nth]).map_or(0.0, |earlier| scene.echoes[earlier][nth])
            }),
            &scene.echoes[at],
            &scene.periods(at),
            &pulse.map_or([0.0; PULSE], |(pulse, accents)| scene.against(at, pulse, accents[at])),
        ];
        let mut features = [0.0; FEATURES];
        features.copy_from_slice(&parts.concat());
        features
    };
    (0..passage.chords.len()).map(of_chord).collect()
}

/// The logarithm of a ratio to base 2, limited to three octaves either way.
fn octaves(value: f32, reference: f32) -> f32 {
    log2((value / reference).clamp(0.125, 8.0))
}

fn line(voice: Voice, pace: f32) -> [f32; VOICE] {
    let interval = |semitones: i16| f32::from(semitones) / (f32::from(semitones.abs()) + 3.0);
    [
        1.0,
        log2(voice.keys as f32),
        1.5 * interval(voice.from),
        1.5 * interval(voice.to),
        f32::from(voice.from == 0),
        f32::from(voice.to == 0),
        f32::from(voice.from.abs() > 2),
        f32::from(voice.to.abs() > 2),
        f32::from(voice.from.abs() == 1) - f32::from(voice.to.abs() == 1),
        // A rise of a fourth or a fall of a fifth is how a bass reaches a new harmony.
        f32::from(voice.from.rem_euclid(12) == 5) * 1.5,
        f32::from(voice.to.rem_euclid(12) == 5) * 1.5,
        octaves(voice.since, pace),
        octaves(voice.wait, pace),
        0.7 * octaves(voice.held, pace),
        (voice.held / voice.wait.max(0.01)).min(2.0) - 0.8,
        (voice.stress / 12.0).clamp(-2.0, 2.0),
    ]
}

/// A passage with running sums, from which any stretch of it is described quickly.
struct Scene<'a> {
    passage: Passage<'a>,
    /// The seconds before each chord and after the last. The two ends repeat their neighbours.
    gaps: Vec<f32>,
    /// The weight of each pitch class in the chords before each index.
    heard: Vec<[f64; 12]>,
    /// How alike each chord is to those `LAGS` after it.
    echoes: Vec<[f32; LAGS.len()]>,
}

impl<'a> Scene<'a> {
    fn new(passage: Passage<'a>) -> Self {
        let inner = passage.chords.windows(2).map(|pair| pair[1].since(&pair[0]).max(0.01));
        let [first, last] = [inner.clone().next(), inner.clone().next_back()];
        let gaps = [first.unwrap_or(0.5)].into_iter().chain(inner).chain([last.unwrap_or(0.5)]);
        let mut heard = vec![[0.0; 12]];
        for (at, sound) in passage.sounds.iter().enumerate() {
            heard.push(std::array::from_fn(|class| {
                heard[at][class] + f64::from(sound.classes[class])
            }));
        }
        let echoes = passage.sounds.iter().enumerate().map(|(at, sound)| {
            LAGS.map(|lag| {
                passage.sounds.get(at + lag).map_or(0.0, |later| 3.0 * sound.likeness(later) - 1.0)
            })
        });
        Self { passage, gaps: gaps.collect(), heard, echoes: echoes.collect() }
    }

    fn around(&self, at: usize, reach: usize) -> Range<usize> {
        at.saturating_sub(reach)..self.passage.chords.len().min(at + reach + 1)
    }

    /// The usual seconds between the chords nearby.
    fn pace(&self, at: usize, reach: usize) -> f32 {
        let gaps = &self.gaps[self.around(at, reach)];
        (gaps.iter().map(|gap| log2(gap.clamp(0.08, 2.0))).sum::<f32>() / gaps.len() as f32).exp2()
    }

    fn timing(&self, at: usize, pace: f32) -> [f32; TIMING] {
        let (before, after) = (self.gaps[at], self.gaps[at + 1]);
        let (change, wider) = (octaves(after, before), self.pace(at, FAR));
        let together = |at: usize| {
            let chord = self.passage.chords.get(at);
            chord.map_or(0.0, |chord| (1.5 + chord.together / 4.0).max(0.0))
        };
        let mut timing = [0.0; TIMING];
        timing[..8].copy_from_slice(&[
            octaves(before, pace),
            octaves(after, pace),
            octaves(before, 0.25),
            octaves(wider, 0.25),
            2.0 * octaves(pace, wider),
            // Players lean on a beat by coming to it late, which shows among even notes.
            if change.abs() < 0.5 { 3.0 * change } else { 0.0 },
            together(at),
            together(at + 1),
        ]);
        for (nearness, ratio) in timing[8..].iter_mut().zip(RATIOS) {
            *nearness = (1.5 - 2.5 * (change - log2(ratio)).abs()).max(0.0);
        }
        timing
    }

    /// Where the chord lies in the piece, in its range and in its key.
    fn context(&self, at: usize) -> [f32; CONTEXT] {
        let (sound, around) = (&self.passage.sounds[at], self.around(at, FAR));
        let (scale, nearby) = (self.classes(around.clone()), &self.passage.sounds[around]);
        let (bottom, top) = nearby.iter().fold((u8::MAX, 0), |(bottom, top), sound| {
            (bottom.min(sound.lowest), top.max(sound.highest))
        });
        let share =
            |key: u8, interval: usize| 8.0 * scale[(usize::from(key) + interval) % 12] - 1.0;
        let in_chord = |interval| sound.classes[(usize::from(sound.lowest) + interval) % 12] > 0.0;
        [
            f32::from(at == 0) * 3.0,
            2.0 / (1.0 + at as f32 / 4.0),
            f32::from(sound.pedalled),
            f32::from(top - bottom) / 16.0 - 2.5,
            f32::from(sound.lowest - bottom) / 12.0 - 1.0,
            share(sound.lowest, 0),
            share(sound.lowest, 7),
            share(sound.highest, 0),
            f32::from(in_chord(3) || in_chord(4)) + f32::from(in_chord(7)) - f32::from(in_chord(5)),
        ]
    }

    /// How the `span` seconds that the chord starts differ from those before it.
    fn harmony(&self, at: usize, span: f32) -> [f32; 6] {
        let chords = self.passage.chords;
        // Both sides reach a little early, so that a chord a whole span away falls on the same side
        // however it is timed.
        let earlier = chords[..at].partition_point(|chord| chords[at].since(chord) > 1.08 * span);
        let later = chords[at..].partition_point(|chord| chord.since(&chords[at]) < 0.92 * span);
        let (before, after) = (earlier.min(at.saturating_sub(1))..at, at..at + later.max(1));
        let own = &self.passage.sounds[at];
        let above_bass = |chords: Range<usize>| {
            let bass = self.passage.sounds[chords].iter().map(|sound: &Sound| sound.lowest).min();
            let height = bass.map_or(0.0, |bass| f32::from(own.lowest) - f32::from(bass));
            1.5 * height / (height.abs() + 2.0)
        };
        let (was, is) = (self.classes(before.clone()), self.classes(after.clone()));
        let (chord, to_come) = (self.classes(at..at + 1), self.classes(at + 1..after.end));
        [
            1.5 - 3.0 * dot(&was, &is) / (dot(&was, &was) * dot(&is, &is)).sqrt().max(1e-6),
            5.0 * (dot(&chord, &to_come) - dot(&chord, &was)),
            5.0 * dot(&was, &was) - 1.5,
            5.0 * dot(&is, &is) - 1.5,
            above_bass(before),
            above_bass(at + 1..after.end),
        ]
    }

    /// How much more the figures nearby recur after each of the `LAGS` than after the others. This
    /// tells groups of three from groups of four among even notes.
    fn periods(&self, at: usize) -> [f32; LAGS.len()] {
        let nearby = &self.echoes[self.around(at, FAR)];
        let mut sums = [0.0; LAGS.len()];
        for echoes in nearby {
            sums.iter_mut().zip(echoes).for_each(|(sum, echo)| *sum += echo);
        }
        let mean = sums.iter().sum::<f32>() / LAGS.len() as f32;
        sums.map(|sum| 5.0 * (sum - mean) / nearby.len() as f32)
    }

    fn against(&self, at: usize, pulse: Pulse, accent: Accent) -> [f32; PULSE] {
        let shape = pulse.shape();
        [
            1.0,
            octaves(2.0 * self.gaps[at], pulse.beat),
            octaves(2.0 * self.gaps[at + 1], pulse.beat),
            if shape.compound { 1.0 } else { -1.0 },
            f32::from(shape.beats == 2),
            f32::from(shape.beats == 3),
            f32::from(shape.beats == 4),
            0.7 * accent.division,
            0.7 * accent.beat,
            0.7 * accent.bar,
        ]
    }

    /// The share of each pitch class in some chords.
    fn classes(&self, chords: Range<usize>) -> Classes {
        let (from, to) = (&self.heard[chords.start], &self.heard[chords.end]);
        shares(std::array::from_fn(|class| (to[class] - from[class]) as f32))
    }
}
