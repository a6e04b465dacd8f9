//! Chooses the metre and the rough tempo of a passage.
//!
//! The network's `Votes` name a tempo. Excerpts are tracked at that tempo and at its simple multiples,
//! with the beat cut in two and in three, and the best of these are tracked in the other metres too.

use std::ops::Range;

use super::Passage;
use super::accent::accents;
use super::classes::{BEAT, Pulse, STEPS, Shape, Style};
use super::evidence::{Evidence, accented, evidence};
use super::figures::Figures;
use super::lattice::Lattice;
use super::network::{Model, Odds};
use super::tracker::{BeatTracker, Manner, Track};
use super::votes::Votes;
use crate::analysis::quantise::quantile;
use crate::model::Metre;

/// A long passage is judged by so many excerpts of so many chords.
const EXCERPTS: usize = 4;
const EXCERPT: usize = 160;
/// The hypotheses kept for each chord of an excerpt.
const WIDTH: usize = 20;
/// The multiples of the favourite beat that are tried, and the seconds within which a beat lies.
const MULTIPLES: [f32; 7] = [1.0, 0.5, 2.0, 1.5, 2.0 / 3.0, 3.0, 1.0 / 3.0];
const BEATS: Range<f32> = 0.2..4.0;
/// The pulses that are tried in every metre.
const FINALISTS: usize = 4;
/// A pulse that costs less than this much more than the best is offered to the user.
const DOUBT: f32 = 0.1;
/// The usual number of chords to a beat in each genre.
const DENSITY: [f32; 3] = [4.5, 2.5, 1.2];
/// Fewer chords than this say nothing of the metre, which is then 4/4.
const FEWEST_CHORDS: usize = 4;

/// Compares pulses on one passage.
pub struct Judge<'a> {
    passage: Passage<'a>,
    evidence: Vec<Evidence>,
    votes: Votes,
    rhythms: Vec<f32>,
}

/// What tracking the excerpts in one pulse showed. All but the last are sums.
#[derive(Default)]
struct Trial {
    chords: f32,
    beats: f32,
    cost: f32,
    /// The accents of the downbeats.
    downbeats: f32,
    syncopations: f32,
    /// How well figures recur after a division of the beat, a beat, a bar and a few bars.
    echoes: [f32; 4],
    /// The seconds to a beat, here and there.
    beat_lengths: Vec<f64>,
}

impl<'a> Judge<'a> {
    /// `odds` are those of a network that was not told the pulse.
    pub fn new(model: &Model, passage: Passage<'a>, odds: &[Odds]) -> Self {
        let votes = Votes::new(passage, odds);
        let mut evidence: Vec<_> = odds.iter().map(|odds| evidence(model, odds)).collect();
        // The votes already hold the network's opinion of the steps.
        evidence.iter_mut().for_each(|evidence| evidence[STEPS].fill(0.0));
        Self { passage, evidence, rhythms: model.rhythms(votes.style), votes }
    }

    pub fn style(&self) -> Style {
        self.votes.style
    }

    /// The best pulse that agrees with the hints, and any that comes close.
    pub fn choose(&self, metre: Option<Metre>, beat: Option<f32>) -> (Pulse, Option<Pulse>) {
        if let Some((metre, beat)) = metre.zip(beat) {
            return (Pulse { metre, beat }, None);
        }
        let metre = metre.or((self.evidence.len() < FEWEST_CHORDS).then_some(Metre::COMMON));
        let mut metres = metre.map_or(Shape::USUAL.to_vec(), |metre| vec![metre]);
        metres.sort_by(|&a, &b| self.votes.for_metre(b).total_cmp(&self.votes.for_metre(a)));
        let family =
            |compound| metres.iter().copied().filter(move |metre| metre.is_compound() == compound);
        let mut beats = MULTIPLES.map(|multiple| multiple * self.votes.favourite_beat()).to_vec();
        beats.retain(|beat| BEATS.contains(beat));
        let beats = beat.map_or(beats, |beat| vec![beat]);
        let judged = |metre, guess| {
            let (cost, found) = self.judged(Pulse { metre, beat: guess });
            (cost, Pulse { metre, beat: beat.unwrap_or(found) })
        };

        let mut tried: Vec<(f32, Pulse)> = Vec::new();
        for metre in [false, true].into_iter().filter_map(|compound| family(compound).next()) {
            tried.extend(beats.iter().map(|&beat| judged(metre, beat)));
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Neighbouring tempos often settle on one pulse.
        let is_new = |&at: &usize| !tried[..at].iter().any(|better| better.1.is_like(tried[at].1));
        let finalists: Vec<Pulse> =
            (0..tried.len()).filter(is_new).take(FINALISTS).map(|at| tried[at].1).collect();
        for Pulse { metre, beat } in finalists {
            tried.extend(family(metre.is_compound()).skip(1).map(|metre| judged(metre, beat)));
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (least, best) = tried[0];
        let rival =
            tried.into_iter().find(|&(cost, pulse)| cost < least + DOUBT && !pulse.is_like(best));
        (best, rival.map(|(_, pulse)| pulse))
    }

    /// How badly a pulse fits, for each chord.
    pub fn cost(&self, pulse: Pulse) -> f32 {
        self.judged(pulse).0
    }

    /// The cost of the pulse that has the most votes.
    pub fn favourite_cost(&self) -> f32 {
        let more_votes =
            |&a: &Metre, &b: &Metre| self.votes.for_metre(a).total_cmp(&self.votes.for_metre(b));
        let metre = Shape::USUAL.into_iter().max_by(more_votes).unwrap_or(Metre::COMMON);
        self.cost(Pulse { metre, beat: self.votes.favourite_beat() })
    }

    /// The cost for each chord, and the median beat that was found.
    fn judged(&self, pulse: Pulse) -> (f32, f32) {
        let (shape, mut trial) = (pulse.shape(), self.trial(pulse));
        let beat = quantile(&mut trial.beat_lengths, 0.5).map_or(pulse.beat, |beat| beat as f32);
        let [division_echo, beat_echo, bar_echo, phrase_echo] =
            trial.echoes.map(|echo| echo / trial.chords);
        let crowding = (trial.chords / trial.beats / self.style().blend(DENSITY)).log2();
        let is = |beats, compound| f32::from(shape == Shape { beats, compound });
        // Each cue, after its weights in concert music, in pop and in a lesson.
        let cues = [
            ([1.0, 1.0, 1.0], trial.cost / trial.chords),
            ([-0.25, -0.7, -0.9], self.votes.for_metre(pulse.metre).ln()),
            ([-0.1, -0.8, 0.0], self.votes.for_beat(beat).ln()),
            ([-1.3, -0.5, 0.5], division_echo),
            ([-1.1, -1.0, -1.0], beat_echo),
            ([-0.9, -0.5, -1.7], bar_echo),
            ([-1.6, -0.5, -0.7], phrase_echo),
            ([-2.3, -0.5, -0.7], trial.downbeats * shape.beats as f32 / trial.beats),
            ([0.55, 0.0, 0.3], crowding.powi(2)),
            ([0.35, 0.4, 1.4], beat.log2()),
            ([0.5, 0.5, 0.7], is(2, false)),
            ([0.25, 0.3, -0.55], is(3, false)),
            ([0.3, 0.0, -1.4], is(2, true)),
            ([0.2, 0.3, 0.4], is(3, true) + is(4, true)),
            ([0.0, 0.0, 2.5], trial.syncopations / trial.chords),
            // A dotted beat that is never divided is a plain one.
            ([3.0, 3.0, 3.0], f32::from(shape.compound && trial.chords < 1.1 * trial.beats)),
        ];
        (cues.into_iter().map(|(weights, cue)| self.style().blend(weights) * cue).sum(), beat)
    }

    fn trial(&self, pulse: Pulse) -> Trial {
        let (shape, lattice) = (pulse.shape(), Lattice::new(pulse, self.style(), &self.rhythms));
        let manner = Manner::of(self.style())[0];
        let tracker = BeatTracker {
            lattice: &lattice,
            beat: pulse.beat,
            manner,
            width: WIDTH,
            expected: &[],
        };
        let mut trial = Trial::default();
        for range in excerpts(self.evidence.len()) {
            let excerpt = self.passage.part(range.clone());
            let accents = accents(excerpt, pulse);
            let of_chord = |(&evidence, &accent)| accented(evidence, accent, shape);
            let evidence: Vec<_> =
                self.evidence[range].iter().zip(&accents).map(of_chord).collect();
            let track = tracker.track(excerpt.chords, &evidence);
            let lead = lattice.node(track.landings[0].node).position % BEAT;
            let figures = Figures(
                track.timed().map(|(chord, at)| (lead + at, &excerpt.sounds[chord])).collect(),
            );
            let downbeats = track
                .timed()
                .filter(|&(chord, _)| lattice.node(track.landings[chord].node).position == 0);
            trial.chords += excerpt.chords.len() as f32;
            trial.beats += figures.length() / BEAT as f32;
            trial.syncopations += figures.syncopations(shape);
            trial.cost += track.cost;
            trial.downbeats += downbeats.map(|(chord, _)| accents[chord].bar).sum::<f32>();
            trial.echoes.iter_mut().zip(figures.echoes(shape)).for_each(|(sum, echo)| *sum += echo);
            trial.beat_lengths.extend(beat_lengths(excerpt, &track));
        }
        trial
    }
}

fn excerpts(chords: usize) -> Vec<Range<usize>> {
    if chords <= EXCERPTS * EXCERPT {
        return std::iter::once(0..chords).collect();
    }
    let first = |index: usize| (2 * index + 1) * chords / (2 * EXCERPTS) - EXCERPT / 2;
    (0..EXCERPTS).map(|index| first(index)..first(index) + EXCERPT).collect()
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
