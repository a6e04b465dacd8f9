//! Decodes rhythm and tempo together, by a beam search over a lattice of metrical positions.
//!
//! Each hypothesis stands on a point of the bar and carries its own running estimate of the tempo.

use super::accent::Accents;
use super::beam::{Beam, Hypothesis, log2};
use super::chords::Chord;
use super::lattice::{BEAT, Landing, Lattice};
use super::style::{ByStyle, Style};

/// The degrees of freedom of the timing error, whose tails are heavy.
const TAILS: f32 = 6.0;
/// Chords come late more than early: the variance is divided or multiplied by this.
const LATE: f32 = 0.7;
/// No one chord pulls the tempo by more than this share.
const FOLLOW: f32 = 0.25;
/// The cost for each second spent an octave or more from the expected tempo.
const STRAYING_COST: f32 = 3.0;
/// The share of the distance to the expected tempo that is made up in a second.
const RETURN: f32 = 0.1;
/// The cost of a pause or hesitation, after which the tempo is as before, and its least seconds.
const PAUSE_COST: ByStyle = [5.0, 6.0];
const SHORTEST_PAUSE: f32 = 0.15;
/// The cost of a sudden new tempo, and the least seconds between the chords where it begins.
const NEW_TEMPO_COST: ByStyle = [4.0, 9.0];
const BREATH: f32 = 0.3;
/// The cost of a chord that is the spread part of its neighbour, and how far the odds of that count.
const SPREAD_COST: f32 = 1.5;
const SPREAD_TRUST: ByStyle = [0.7, 2.5];
/// The cost of an ornament, and the seconds from a neighbour that add one to it.
const ORNAMENT_COST: f32 = 1.0;
const ORNAMENT_DISTANCE: ByStyle = [0.04, 0.01];
/// The cost of any other chord that keeps no time.
const STRAY_COST: ByStyle = [10.0, 20.0];

/// The fields of the usual `Manner`.
const JITTER: ByStyle = [0.021, 0.035];
const RUBATO: ByStyle = [0.12, 0.05];
const MEMORY: ByStyle = [0.6, 2.0];
const MADE_UP: ByStyle = [0.2, 0.5];

/// How a player keeps time.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// The scatter of an onset, in seconds.
    jitter: f32,
    /// The scatter of the time between two, as a share of that time.
    rubato: f32,
    /// The tempo follows the playing of about this many seconds.
    memory: f32,
    /// The share of a small error that is made up by the next chord.
    made_up: f32,
}

impl Manner {
    /// Even playing, and playing with much rubato.
    pub(super) const STRICT: Self = Self { jitter: 0.02, rubato: 0.08, memory: 0.7, made_up: 0.2 };
    pub(super) const FREE: Self = Self { rubato: 0.24, memory: 0.4, ..Self::STRICT };

    pub(super) fn usual(style: Style) -> Self {
        let [jitter, rubato, memory, made_up] =
            [JITTER, RUBATO, MEMORY, MADE_UP].map(|by| style.pick(by));
        Self { jitter, rubato, memory, made_up }
    }

    fn variance(self, elapsed: f32, due: f32) -> f32 {
        self.jitter * self.jitter + self.rubato * self.rubato * elapsed * due
    }
}

pub(super) struct Track {
    /// One per chord.
    pub landings: Vec<Landing>,
    pub cost: f32,
}

impl Track {
    /// The index of each chord that keeps time, and its distance from the first.
    pub(super) fn timed(&self) -> impl Iterator<Item = (usize, u32)> {
        let mut distance = 0;
        self.landings.iter().enumerate().filter_map(move |(index, landing)| {
            distance += u32::from(landing.length);
            (index == 0 || landing.length > 0).then_some((index, distance))
        })
    }
}

pub(super) struct BeatTracker<'a> {
    pub lattice: &'a Lattice,
    /// The expected length of a beat, in seconds.
    pub beat: f32,
    pub style: Style,
    pub manner: Manner,
    /// How many hypotheses are kept for each chord.
    pub width: usize,
}

/// A chord that is to be placed.
struct Arrival<'a> {
    /// The seconds since the chord before.
    gap: f32,
    accents: &'a Accents,
    /// The cost of its keeping no time.
    loose: f32,
}

fn ln(value: f32) -> f32 {
    log2(value) * std::f32::consts::LN_2
}

impl BeatTracker<'_> {
    /// The likeliest landings of one or more chords.
    pub(super) fn track(&self, chords: &[Chord], accents: &[Accents]) -> Track {
        let mut beam = Beam::new(self.lattice.nodes.len(), self.beat, self.width);
        self.open(&mut beam, &accents[0]);
        let mut survivors = Vec::new();
        let mut cost = 0.0;
        let mut history: Vec<Vec<(Landing, u16)>> = Vec::with_capacity(chords.len());
        for index in 0..chords.len() {
            if index > 0 {
                let gap = chords[index].since(&chords[index - 1]);
                let loose = looseness(&chords[index - 1..], self.style);
                self.advance(
                    &mut beam,
                    &survivors,
                    &Arrival { gap, accents: &accents[index], loose },
                );
            }
            cost += beam.close(&mut survivors);
            history.push(survivors.iter().map(|kept| (kept.landing, kept.parent)).collect());
        }

        let closing =
            survivors.iter().map(|kept| kept.cost + self.lattice.node(kept.landing.node).closing);
        let (mut at, last) =
            closing.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let mut landings = vec![Landing::default(); chords.len()];
        for (landing, row) in landings.iter_mut().zip(&history).rev() {
            *landing = row[at].0;
            at = usize::from(row[at].1);
        }
        Track { landings, cost: cost + last }
    }

    /// The first chord may fall anywhere in the bar, at any tempo near the expected one.
    fn open(&self, beam: &mut Beam, accents: &Accents) {
        // Only a point's coarsest subdivision starts, or the downbeat's many would fill the beam.
        let mut latest = None;
        let nodes = (0..).zip(&self.lattice.nodes);
        for (index, node) in
            nodes.filter(|(_, node)| latest.replace(node.position) != Some(node.position))
        {
            let cost = node.opening + accents[node.level as usize];
            for octaves in [-0.4f32, -0.2, 0.0, 0.2, 0.4] {
                beam.offer(Hypothesis {
                    cost: cost + STRAYING_COST * octaves * octaves,
                    beat: self.beat * octaves.exp2(),
                    lag: 0.0,
                    landing: Landing { length: 0, node: index },
                    parent: 0,
                });
            }
        }
    }

    fn advance(&self, beam: &mut Beam, survivors: &[Hypothesis], arrival: &Arrival) {
        for (parent, from) in (0..).zip(survivors) {
            self.extend(beam, Hypothesis { parent, ..*from }, arrival);
        }
        if arrival.gap > BREATH {
            let cost = survivors[0].cost + self.style.pick(NEW_TEMPO_COST);
            for octaves in [-0.6f32, -0.3, 0.0, 0.3, 0.6] {
                let beat = self.beat * octaves.exp2();
                self.extend(beam, Hypothesis { cost, beat, parent: 0, ..survivors[0] }, arrival);
            }
        }
    }

    /// Offers every way on from one hypothesis, whose `parent` is its own index.
    fn extend(&self, beam: &mut Beam, from: Hypothesis, arrival: &Arrival) {
        let manner = self.manner;
        let elapsed = (from.lag + arrival.gap).max(0.001);
        let octaves = log2(from.beat / self.beat);
        let base = from.cost + STRAYING_COST * arrival.gap.min(2.0) * (octaves * octaves).min(1.0);
        let landing = Landing { length: 0, ..from.landing };
        beam.offer(Hypothesis { cost: base + arrival.loose, lag: elapsed, landing, ..from });

        let on_time = 0.5 * ln(manner.variance(elapsed, elapsed)) + 1.0;
        let pause = self.style.pick(PAUSE_COST) + ln(elapsed.max(BREATH));
        let gain = elapsed / (elapsed + manner.memory);
        let pulled = from.beat + (self.beat - from.beat) * (RETURN * elapsed).min(0.5);
        let part = from.beat / BEAT as f32;
        for step in &self.lattice.node(from.landing.node).steps {
            let due = f32::from(step.length) * part;
            if due > 1.6 * elapsed + 2.0 * manner.jitter {
                break;
            }
            let known = base + step.cost + arrival.accents[step.level as usize];
            if known + on_time > beam.limit() {
                continue;
            }
            let error = elapsed - due;
            let variance =
                manner.variance(elapsed, due) * if error > 0.0 { 1.0 / LATE } else { LATE };
            let timing =
                on_time + (TAILS + 1.0) / 2.0 * ln(1.0 + error * error / (TAILS * variance));
            let (cost, beat, lag) = if error > SHORTEST_PAUSE && pause < timing {
                (known + pause, pulled, 0.0)
            } else {
                let lag = manner.made_up * error.clamp(-2.0 * manner.jitter, 2.0 * manner.jitter);
                (known + timing, pulled * (1.0 + gain * (error / due).clamp(-FOLLOW, FOLLOW)), lag)
            };
            let landing = Landing { length: step.length, node: step.to };
            beam.offer(Hypothesis { cost, beat, lag, landing, parent: from.parent });
        }
    }
}

/// The cost of the second of these chords keeping no time, but going with the first or the third.
fn looseness(chords: &[Chord], style: Style) -> f32 {
    let costs = chords.windows(2).take(2).map(|pair| {
        let gap = pair[1].since(&pair[0]);
        let spread = SPREAD_COST + gap.ln() - style.pick(SPREAD_TRUST) * pair[1].together;
        spread.min(ORNAMENT_COST + gap / style.pick(ORNAMENT_DISTANCE))
    });
    costs.fold(style.pick(STRAY_COST), f32::min)
}
