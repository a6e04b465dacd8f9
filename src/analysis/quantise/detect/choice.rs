//! Chooses the metre and the rough length of the beat.
//!
//! Excerpts are first tracked with no bar lines, at tempos half an octave apart, with the beat cut
//! in two and in three. The best of these pulses are tracked again in bars of two, three and four.

use std::ops::RangeInclusive;

use super::Passage;
use super::accent::accents;
use super::figures::Figures;
use super::lattice::{BEAT, Lattice, Level, Shape};
use super::style::{ByStyle, Style};
use super::tracker::{BeatTracker, Manner, Track};
use crate::analysis::quantise::quantile;
use crate::model::{Metre, QuantiseOptions};

/// The metres that are found without a hint, the simple ones first.
const METRES: [(u8, u8); 6] = [(4, 4), (3, 4), (2, 4), (6, 8), (9, 8), (12, 8)];
/// The lengths of beat that are tried, in half octaves from a second.
const HALF_OCTAVES: RangeInclusive<i8> = -4..=3;
/// A long performance is judged by so many excerpts of so many chords.
const EXCERPTS: usize = 4;
const EXCERPT: usize = 160;
/// The hypotheses kept for each chord, without bar lines and with them.
const PULSE_WIDTH: usize = 16;
const BAR_WIDTH: usize = 32;
/// The pulses that are tried in bars.
const FINALISTS: ByStyle = [3.0, 4.0];

// The costs and gains below are added to a track's cost for each chord.

/// The gain from figures that recur after a division of the beat, a beat, and 1, 2 and 4 bars.
const DIVISION_ECHO: ByStyle = [0.6, 0.0];
const BEAT_ECHO: ByStyle = [0.5, 0.0];
const BAR_ECHO: ByStyle = [0.5, 0.15];
const PHRASE_ECHO: ByStyle = [0.25, 0.3];
/// The gain from the mean accent of a downbeat.
const DOWNBEAT: ByStyle = [0.55, 0.15];
/// The cost of a syncopation in one hand.
const SYNCOPATION: ByStyle = [1.0, 4.5];
/// The usual number of chords to a plain and to a dotted beat, and the cost of an octave from it.
const DENSITY: ByStyle = [4.8, 1.1];
const DOTTED_DENSITY: ByStyle = [4.0, 2.2];
const DENSITY_COST: ByStyle = [0.2, 0.9];
/// The usual seconds to a beat, and the cost of an octave from it.
const USUAL_BEAT: f32 = 0.68;
const TEMPO_COST: ByStyle = [0.0, 1.0];
/// The cost of each beat in 2/4, which fits whatever 4/4 fits.
const TWO_COST: ByStyle = [0.3, 1.3];
/// The cost of 3/4, of 6/8, and of 9/8 or 12/8.
const THREE_COST: ByStyle = [0.0, 0.1];
const SIX_COST: ByStyle = [0.0, 0.1];
const LONG_COST: ByStyle = [0.1, 0.6];

/// The metre, and the usual length of its beat in seconds.
pub(super) fn choose(passage: Passage, style: Style, options: &QuantiseOptions) -> (Metre, f32) {
    let hinted = options.bpm.map(|bpm| 60.0 / bpm as f32);
    if let Some(both) = options.metre.zip(hinted) {
        return both;
    }
    let metres: Vec<Metre> = match options.metre {
        Some(metre) => vec![metre],
        None => METRES.into_iter().filter_map(|(count, unit)| Metre::new(count, unit)).collect(),
    };
    let beats: Vec<f32> = match hinted {
        Some(beat) => vec![beat],
        None => HALF_OCTAVES.map(|step| (f32::from(step) / 2.0).exp2()).collect(),
    };
    let judge = Judge::new(passage, style);

    let mut pulses = Vec::new();
    for family in metres.chunk_by(|a, b| a.is_compound() == b.is_compound()) {
        for &beat in &beats {
            let trial = judge.trial(Shape { beats: 1, ..family[0].into() }, beat, PULSE_WIDTH);
            let costs = family.iter().map(|&metre| judge.cost(&trial, metre.into()));
            pulses.push((
                costs.fold(f32::INFINITY, f32::min),
                family,
                hinted.unwrap_or(trial.beat),
            ));
        }
    }
    pulses.sort_by(|a, b| a.0.total_cmp(&b.0));

    // Neighbouring tempos often settle on one pulse.
    let mut finalists: Vec<(&[Metre], f32)> = Vec::new();
    for (_, family, beat) in pulses {
        let same =
            |&(other, length): &(_, f32)| other == family && (beat / length).ln().abs() < 0.1;
        if !finalists.iter().any(same) {
            finalists.push((family, beat));
        }
    }
    (finalists.into_iter().take(style.pick(FINALISTS) as usize))
        .flat_map(|(family, beat)| family.iter().map(move |&metre| (metre, beat)))
        .map(|(metre, beat)| {
            let trial = judge.trial(metre.into(), beat, BAR_WIDTH);
            (judge.cost(&trial, metre.into()), (metre, beat))
        })
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or((metres[0], beats[0]), |(_, choice)| choice)
}

/// The excerpts as tracked in one shape of bar, near one tempo.
struct Trial<'a> {
    /// The median length of the beat that was found, in seconds.
    beat: f32,
    /// The number of beats in all.
    beats: f32,
    cost: f32,
    /// The mean cost of the downbeats' accents: below zero when they stand out.
    downbeat: f32,
    /// One per excerpt.
    figures: Vec<Figures<'a>>,
}

struct Judge<'a> {
    excerpts: Vec<Passage<'a>>,
    style: Style,
    /// The number of chords in the excerpts, and the geometric mean of the seconds between them.
    chords: f32,
    gap: f32,
}

impl<'a> Judge<'a> {
    fn new(passage: Passage<'a>, style: Style) -> Self {
        let count = passage.chords.len();
        let excerpt = |index: usize| {
            let first = (2 * index + 1) * count / (2 * EXCERPTS) - EXCERPT / 2;
            let range = first..first + EXCERPT;
            Passage { chords: &passage.chords[range.clone()], sounds: &passage.sounds[range] }
        };
        let excerpts = if count > EXCERPTS * EXCERPT {
            (0..EXCERPTS).map(excerpt).collect()
        } else {
            vec![passage]
        };
        let gaps: Vec<f32> = (excerpts.iter().flat_map(|excerpt| excerpt.chords.windows(2)))
            .map(|pair| pair[1].since(&pair[0]).ln())
            .collect();
        let gap = (gaps.iter().sum::<f32>() / gaps.len().max(1) as f32).exp();
        Self { chords: (gaps.len() + excerpts.len()) as f32, excerpts, style, gap }
    }

    fn trial(&self, shape: Shape, beat: f32, width: usize) -> Trial<'a> {
        let style = self.style;
        let lattice = Lattice::new(shape, beat, style);
        let tracker =
            BeatTracker { lattice: &lattice, beat, style, manner: Manner::usual(style), width };
        let (mut cost, mut downbeats, mut beats) = (0.0, 0.0, 0.0);
        let (mut lengths, mut figures) = (Vec::new(), Vec::new());
        for &excerpt in &self.excerpts {
            let accents = accents(excerpt, shape, beat, style);
            let track = tracker.track(excerpt.chords, &accents);
            let lead = lattice.node(track.landings[0].node).position;
            let mut placed = Vec::new();
            for (chord, distance) in track.timed() {
                placed.push((lead + distance, &excerpt.sounds[chord]));
                if lattice.node(track.landings[chord].node).level == Level::Bar {
                    let accent = accents[chord];
                    downbeats += accent[Level::Bar as usize] - accent[Level::Beat as usize];
                }
            }
            cost += track.cost;
            beats += placed.last().map_or(0, |&(position, _)| (position - lead) / BEAT + 1) as f32;
            lengths.extend(beat_lengths(excerpt, &track));
            figures.push(Figures(placed));
        }
        let beat = quantile(&mut lengths, 0.5).map_or(beat, |length| length as f32);
        Trial { beat, beats, cost, downbeat: downbeats * shape.beats as f32 / beats, figures }
    }

    /// How badly a trial's beats make bars of this shape.
    fn cost(&self, trial: &Trial, shape: Shape) -> f32 {
        let pick = |values| self.style.pick(values);
        let echo = |lag: u32| {
            // The chords near the end of an excerpt have none that far on to be like.
            let room = 1.0 - (lag / BEAT) as f32 * trial.figures.len() as f32 / trial.beats;
            trial.figures.iter().map(|figures| figures.echo(lag)).sum::<f32>() / room.max(0.4)
        };
        let division = shape.division();
        let within: f32 = (1..division).map(|count| echo(count * BEAT / division)).sum();
        let echoes = pick(DIVISION_ECHO) * within / (division - 1) as f32
            + pick(BEAT_ECHO) * echo(BEAT)
            + pick(BAR_ECHO) * echo(shape.bar())
            + pick(PHRASE_ECHO) * (echo(2 * shape.bar()) + echo(4 * shape.bar()));
        let syncopations: f32 =
            trial.figures.iter().map(|figures| figures.syncopations(shape)).sum();
        let metre = match (shape.beats, shape.compound) {
            (2, false) => pick(TWO_COST) * trial.beats / self.chords,
            (3, false) => pick(THREE_COST),
            (_, false) => 0.0,
            (2, true) => pick(SIX_COST),
            (_, true) => pick(LONG_COST),
        };
        let octaves = |value: f32, usual: f32| (value / usual).log2().powi(2);
        let density = pick(if shape.compound { DOTTED_DENSITY } else { DENSITY });
        (trial.cost + pick(SYNCOPATION) * syncopations - echoes) / self.chords
            + pick(DOWNBEAT) * trial.downbeat
            + pick(DENSITY_COST) * octaves(trial.beat / self.gap, density)
            + pick(TEMPO_COST) * octaves(trial.beat, USUAL_BEAT)
            + metre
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
