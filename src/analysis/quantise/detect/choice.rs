//! Chooses the metre and the rough length of the beat.
//!
//! Excerpts are first tracked with no bar lines, at tempos half an octave apart, with the beat cut
//! in two and in three. The best of these pulses are tracked again in bars of two, three and four.

use super::Passage;
use super::accent::accents;
use super::chords::Chord;
use super::echo::Echoes;
use super::lattice::{BEAT, Lattice, Level, Shape};
use super::tracker::{Manner, Track, Tracker};
use crate::analysis::quantise::quantile;
use crate::model::{Key, Metre, Note, QuantiseOptions};

/// A long performance is judged by so many excerpts of so many chords.
const EXCERPTS: f32 = 4.0;
const EXCERPT: f32 = 160.0;
/// The hypotheses kept for each chord, without bar lines and with them.
const PULSE_WIDTH: f32 = 20.0;
const BAR_WIDTH: f32 = 40.0;
/// The pulses that are tried in bars.
const FINALISTS: f32 = 3.0;
/// The beats that are tried, in half octaves from a second.
const HALF_OCTAVES: std::ops::RangeInclusive<i8> = -4..=3;

/// What the likeness of figures and the mean accent of a downbeat are worth, against a track's cost
/// for each chord.
const ECHO: f32 = 0.55;
const DIVISION_ECHO: f32 = 0.6;
const DOWNBEAT: f32 = 0.55;
/// The usual number of chords to a beat, and the cost of being an octave from it.
const DENSITY: f32 = 3.3;
const DENSITY_COST: f32 = 0.08;
/// A beginner's tune uses no more keys than the first, and concert music no fewer than the second.
const PLAIN_KEYS: f32 = 24.0;
const RICH_KEYS: f32 = 40.0;
const PLAIN_GAP: f32 = 0.2;
const RICH_GAP: f32 = 0.13;
const PLAIN_DENSITY: f32 = 1.15;
const PLAIN_COMPOUND: f32 = 2.0;
const PLAIN_COST: f32 = 0.6;
const PLAIN_BEAT: f32 = 0.72;
const PLAIN_BEAT_COST: f32 = 1.0;
const PLAIN_TWO: f32 = 0.6;
const PLAIN_THREE: f32 = 0.1;
const PLAIN_SIX: f32 = 0.1;
const PLAIN_LONG: f32 = 0.6;
const PLAIN_ECHO: f32 = 0.5;
const PLAIN_DOWNBEAT: f32 = 0.25;
const TWO: f32 = 0.1;

/// From 0 for concert music to 1 for a beginner's tune, by how many keys are used. The two are
/// written differently: an adagio has several notes to a beat where a tune at that pace has one.
pub(super) fn plainness(notes: &[Note], chords: &[Chord]) -> f32 {
    let mut used = [false; Key::COUNT];
    notes.iter().for_each(|note| used[note.key.index()] = true);
    let keys = used.iter().filter(|&&used| used).count() as f32;
    let mut gaps: Vec<f64> = chords.windows(2).map(|pair| pair[1].since(&pair[0]).into()).collect();
    let gap = quantile(&mut gaps, 0.5).map_or(PLAIN_GAP, |gap| gap as f32);
    let towards = |value: f32, rich: f32, plain: f32| ((value - rich) / (plain - rich)).clamp(0.0, 1.0);
    towards(keys, RICH_KEYS, PLAIN_KEYS).min(towards(gap, RICH_GAP, PLAIN_GAP))
}

/// The metre, and the usual length of its beat in seconds.
pub(super) fn choose(passage: Passage, plainness: f32, options: &QuantiseOptions) -> (Metre, f32) {
    let hinted = options.bpm.map(|bpm| 60.0 / bpm as f32);
    if let Some(both) = options.metre.zip(hinted) {
        return both;
    }
    let metres: Vec<Metre> = match options.metre {
        Some(metre) => vec![metre],
        None => [(4, 4), (3, 4), (2, 4), (6, 8), (9, 8), (12, 8)]
            .into_iter()
            .filter_map(|(count, unit)| Metre::new(count, unit))
            .collect(),
    };
    let beats: Vec<f32> = match hinted {
        Some(beat) => vec![beat],
        None => HALF_OCTAVES.map(|step| (f32::from(step) / 2.0).exp2()).collect(),
    };
    let judge = Judge { excerpts: excerpts(passage), plainness };

    let mut pulses = Vec::new();
    for family in metres.chunk_by(|a, b| a.is_compound() == b.is_compound()) {
        for &beat in &beats {
            let shape = Shape { beats: 1, compound: family[0].is_compound() };
            let trial = judge.trial(shape, beat, PULSE_WIDTH as usize);
            let costs = family.iter().map(|&metre| judge.cost(&trial, metre.into()));
            pulses.push((costs.fold(f32::INFINITY, f32::min), family, hinted.unwrap_or(trial.beat)));
        }
    }
    pulses.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut finalists: Vec<(&[Metre], f32)> = Vec::new();
    for (_, family, beat) in pulses {
        let same = |&(other, length): &(_, f32)| other == family && (beat / length).ln().abs() < 0.1;
        if finalists.len() < FINALISTS as usize * (1 + plainness as usize) && !finalists.iter().any(same) {
            finalists.push((family, beat));
        }
    }
    (finalists.into_iter())
        .flat_map(|(family, beat)| family.iter().map(move |&metre| (metre, beat)))
        .map(|(metre, beat)| {
            let trial = judge.trial(metre.into(), beat, BAR_WIDTH as usize);
            //DBG if crate::env("WHY") { println!("{metre} {beat:.2} {:.2} cost {:.2} down {:.2} dens {:.2} total {:.2}", trial.beat, trial.cost, trial.downbeat, trial.density, judge.cost(&trial, metre.into())); }
            (judge.cost(&trial, metre.into()), (metre, beat))
        })
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or((Metre::COMMON, beats[0]), |(_, choice)| choice)
}

fn excerpts(passage: Passage) -> Vec<Passage> {
    let count = passage.chords.len();
    let (excerpts, excerpt) = (EXCERPTS as usize, EXCERPT as usize);
    if count <= excerpts * excerpt {
        return vec![passage];
    }
    (0..excerpts)
        .map(|index| {
            let first = (2 * index + 1) * count / (2 * excerpts) - excerpt / 2;
            let range = first..first + excerpt;
            Passage { chords: &passage.chords[range.clone()], sounds: &passage.sounds[range] }
        })
        .collect()
}

/// The excerpts as tracked in one shape of bar, near one tempo.
struct Trial<'a> {
    /// The median length of the beat that was found, in seconds.
    beat: f32,
    /// Chords to a beat.
    density: f32,
    /// The tracks' cost for each chord.
    cost: f32,
    /// The mean cost of the downbeats' accents: below zero when they stand out.
    downbeat: f32,
    echoes: Vec<Echoes<'a>>,
}

struct Judge<'a> {
    excerpts: Vec<Passage<'a>>,
    plainness: f32,
}

impl Judge<'_> {
    fn chords(&self) -> f32 {
        self.excerpts.iter().map(|excerpt| excerpt.chords.len() as f32).sum()
    }

    fn trial(&self, shape: Shape, beat: f32, width: usize) -> Trial<'_> {
        let lattice = Lattice::new(shape, beat, self.plainness);
        let tracker = Tracker { lattice: &lattice, beat, manner: Manner::usual(self.plainness), width };
        let (mut cost, mut downbeats, mut beats) = (0.0, 0.0, 0.0);
        let (mut lengths, mut echoes) = (Vec::new(), Vec::new());
        for &excerpt in &self.excerpts {
            let accents = accents(excerpt, shape, beat, self.plainness);
            let track = tracker.track(excerpt.chords, &accents);
            cost += track.cost;
            for (chord, _) in track.timed() {
                if lattice.node(track.landings[chord].node).level == Level::Bar {
                    let accent = accents[chord];
                    downbeats += accent[Level::Bar as usize] - accent[Level::Beat as usize];
                }
            }
            beats += track.timed().last().map_or(0, |(_, distance)| distance) as f32 / BEAT as f32;
            lengths.extend(beat_lengths(excerpt, &track));
            echoes.push(Echoes::new(excerpt.sounds, &track));
        }
        let beats = beats + 1.0;
        Trial {
            beat: quantile(&mut lengths, 0.5).map_or(beat, |length| length as f32),
            density: self.chords() / beats,
            cost: cost / self.chords(),
            downbeat: downbeats * shape.beats as f32 / beats,
            echoes,
        }
    }

    /// How badly a trial's beats make bars of this shape.
    fn cost(&self, trial: &Trial, shape: Shape) -> f32 {
        let echo = |lag| trial.echoes.iter().map(|echoes| echoes.at(lag)).sum::<f32>() / self.chords();
        let divisions = 1..shape.division();
        let within = divisions.map(|count| echo(count * BEAT / shape.division())).sum::<f32>();
        let echoes = echo(BEAT) + echo(shape.bar()) + echo(2 * shape.bar())
            + 2.0 * DIVISION_ECHO * within / (shape.division() - 1) as f32;
        let octaves = |value: f32, usual: f32| (value / usual).log2().powi(2);
        let rich = DENSITY_COST * octaves(trial.density, DENSITY) - ECHO * echoes + DOWNBEAT * trial.downbeat
            + if shape.beats == 2 && !shape.compound { TWO } else { 0.0 };
        let plain = PLAIN_COST * octaves(trial.density, if shape.compound { PLAIN_COMPOUND } else { PLAIN_DENSITY })
            + PLAIN_BEAT_COST * octaves(trial.beat, PLAIN_BEAT) - PLAIN_ECHO * ECHO * echoes + PLAIN_DOWNBEAT * DOWNBEAT * trial.downbeat
            + match (shape.beats, shape.compound) {
                (2, false) => PLAIN_TWO,
                (3, false) => PLAIN_THREE,
                (2, true) => PLAIN_SIX,
                (_, true) => PLAIN_LONG,
                _ => 0.0,
            };
        trial.cost + rich + self.plainness * (plain - rich)
    }
}

/// The seconds to a beat over each few chords of a track.
fn beat_lengths(passage: Passage, track: &Track) -> Vec<f64> {
    let timed: Vec<(usize, u32)> = track.timed().collect();
    (timed.iter().zip(timed.iter().skip(4)))
        .map(|(&(first, from), &(last, to))| {
            let seconds = passage.chords[last].since(&passage.chords[first]);
            f64::from(seconds * BEAT as f32 / (to - from) as f32)
        })
        .collect()
}
