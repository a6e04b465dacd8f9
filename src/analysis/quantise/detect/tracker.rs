//! Decodes rhythm and tempo together, by a beam search over a lattice of metrical positions.
//!
//! Each hypothesis stands on a point of the bar and carries its own running estimate of the tempo.
//! Its cost adds up three things: how usual the rhythm is, how well the timing fits, and what the
//! network makes of each chord.

use super::beam::{Beam, Hypothesis, log2};
use super::chords::Chord;
use super::classes::{BEAT, Genre, Place, Style};
use super::evidence::Evidence;
use super::lattice::{Landing, Lattice};
use super::written::Expected;

/// The degrees of freedom of the timing error, whose tails are heavy.
const TAILS: f32 = 6.0;
/// Chords come late more than early: the variance is divided or multiplied by this.
const LATE: f32 = 0.7;
/// No one chord pulls the tempo by more than this share.
const FOLLOW: f32 = 0.25;
/// The cost for each second spent an octave or more from the expected tempo.
const STRAYING_COST: f32 = 2.0;
/// The share of the distance to the expected tempo that is made up in a second.
const RETURN: f32 = 0.1;
/// A chord that is less late than this many seconds never counts as a pause.
const SHORTEST_PAUSE: f32 = 0.15;
/// A sudden new tempo begins only after a gap of this many seconds.
const BREATH: f32 = 0.3;
/// The cost of taking the music up anywhere in the bar, and the beats of silence that allow it.
const RESTART_COST: f32 = 4.5;
const STOP: f32 = 1.3;
/// The cost of a chord that is the spread part of its neighbour, and how far the odds of that count.
const SPREAD_COST: f32 = 1.5;
const SPREAD_TRUST: f32 = 0.7;
/// The cost of an ornament, and the seconds from a neighbour that add one to it.
const ORNAMENT_COST: f32 = 1.0;
const ORNAMENT_DISTANCE: f32 = 0.04;
/// The cost of any other loose chord.
const STRAY_COST: f32 = 10.0;

/// How a player keeps time.
#[derive(Clone, Copy, Debug)]
pub struct Manner {
    /// The scatter of an onset, in seconds.
    jitter: f32,
    /// The scatter of the time between two, as a share of that time.
    rubato: f32,
    /// The tempo follows the playing of about this many seconds.
    memory: f32,
    /// The share of a small error that is made up by the next chord.
    made_up: f32,
    /// The cost of a pause, after which the tempo is as before, and that of a sudden new tempo.
    pause: f32,
    new_tempo: f32,
    /// The cost of ending a bar early.
    short_bar: f32,
    /// The cost of starting or ending one level below the downbeat.
    edge: f32,
    /// The cost of opening with an upbeat of more than a beat, or of half a bar.
    long_upbeat: f32,
}

impl Manner {
    const USUAL: Self = Self {
        jitter: 0.021,
        rubato: 0.12,
        memory: 0.6,
        made_up: 0.2,
        pause: 5.0,
        new_tempo: 4.0,
        short_bar: 10.0,
        edge: 0.7,
        long_upbeat: 0.0,
    };
    const EVEN: Self = Self { rubato: 0.08, ..Self::USUAL };
    const FREE: Self = Self { rubato: 0.24, memory: 0.4, ..Self::USUAL };
    /// Uneven around a steady pulse.
    const LEARNER: Self = Self {
        jitter: 0.035,
        rubato: 0.05,
        memory: 2.0,
        made_up: 0.5,
        pause: 4.0,
        new_tempo: 9.0,
        short_bar: 20.0,
        edge: 2.0,
        long_upbeat: 8.0,
    };
    const HALTING: Self = Self { rubato: 0.1, ..Self::LEARNER };

    /// The manners in which music of a style is played, the commonest first.
    pub fn of(style: Style) -> [Self; 3] {
        match style.genre() {
            Genre::Concert => [Self::USUAL, Self::EVEN, Self::FREE],
            Genre::Pop => [Self::EVEN, Self::USUAL, Self::LEARNER],
            Genre::Lesson => [Self::LEARNER, Self::HALTING, Self::USUAL],
        }
    }

    fn variance(self, elapsed: f32, due: f32) -> f32 {
        self.jitter * self.jitter + self.rubato * self.rubato * elapsed * due
    }
}

pub struct Track {
    /// One per chord.
    pub landings: Vec<Landing>,
    pub cost: f32,
}

impl Track {
    /// The index of each chord that is not loose, and its distance from the first.
    pub fn timed(&self) -> impl Iterator<Item = (usize, u32)> {
        let mut distance = 0;
        self.landings.iter().enumerate().filter_map(move |(index, landing)| {
            distance += u32::from(landing.length);
            (index == 0 || landing.length > 0).then_some((index, distance))
        })
    }
}

pub struct BeatTracker<'a> {
    pub lattice: &'a Lattice,
    /// The expected length of a beat, in seconds.
    pub beat: f32,
    pub manner: Manner,
    /// How many hypotheses are kept for each chord.
    pub width: usize,
    /// One per chord, or none.
    pub expected: &'a [Expected],
}

/// The chord that is to be placed next.
struct NextChord<'a> {
    /// The seconds since the chord before.
    gap: f32,
    evidence: &'a Evidence,
    /// The cost of its being loose.
    loose: f32,
    expected: Expected,
}

fn ln(value: f32) -> f32 {
    log2(value) * std::f32::consts::LN_2
}

impl BeatTracker<'_> {
    /// The likeliest landings of one or more chords.
    pub fn track(&self, chords: &[Chord], evidence: &[Evidence]) -> Track {
        let mut beam = Beam::new(self.lattice.nodes.len(), self.beat, self.width);
        self.open(&mut beam, &evidence[0]);
        let mut survivors = Vec::new();
        let mut cost = 0.0;
        let mut history: Vec<Vec<(Landing, u16)>> = Vec::with_capacity(chords.len());
        for (index, evidence) in evidence.iter().enumerate() {
            if index > 0 {
                let gap = chords[index].since(&chords[index - 1]);
                let loose = looseness(&chords[index - 1..]) + evidence[Place::Loose as usize];
                let expected = self.expected.get(index).copied().unwrap_or_default();
                self.advance(&mut beam, &survivors, &NextChord { gap, evidence, loose, expected });
            }
            cost += beam.close(&mut survivors);
            history.push(survivors.iter().map(|kept| (kept.landing, kept.parent)).collect());
        }

        let closing = survivors.iter().map(|kept| kept.cost + self.edge_cost(kept.landing.node));
        let (mut at, last) =
            closing.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let mut landings = vec![Landing::default(); chords.len()];
        for (landing, row) in landings.iter_mut().zip(&history).rev() {
            *landing = row[at].0;
            at = usize::from(row[at].1);
        }
        Track { landings, cost: cost + last }
    }

    /// The cost of starting or ending on a node.
    fn edge_cost(&self, node: u16) -> f32 {
        self.manner.edge * self.lattice.shape.level(self.lattice.node(node).position) as f32
    }

    /// The first chord may fall anywhere in the bar, at any tempo near the expected one.
    fn open(&self, beam: &mut Beam, evidence: &Evidence) {
        for (index, node) in self.lattice.entrances() {
            let (bar, upbeat) =
                (self.lattice.shape.bar(), self.lattice.shape.bar() - node.position);
            let is_long = node.position > 0 && (upbeat > BEAT || 2 * upbeat >= bar);
            let opening =
                self.edge_cost(index) + if is_long { self.manner.long_upbeat } else { 0.0 };
            let misplaced = self
                .expected
                .first()
                .map_or(0.0, |it| it.cost(self.lattice, Landing { length: 1, node: index }));
            let cost = opening + misplaced + evidence[node.place as usize];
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

    fn advance(&self, beam: &mut Beam, survivors: &[Hypothesis], next: &NextChord) {
        for (parent, from) in (0..).zip(survivors) {
            self.extend(beam, Hypothesis { parent, ..*from }, next);
        }
        let best = Hypothesis { parent: 0, ..survivors[0] };
        if next.gap > BREATH {
            let cost = best.cost + self.manner.new_tempo;
            for octaves in [-0.6f32, -0.3, 0.0, 0.3, 0.6] {
                let beat = self.beat * octaves.exp2();
                self.extend(beam, Hypothesis { cost, beat, ..best }, next);
            }
        }
        if next.gap > STOP * best.beat {
            self.restart(beam, best, next);
        }
    }

    /// After a stop the player may go back, and so take up the music on any beat or half beat. The
    /// bar is filled up to that point, so that the later bar lines stay in their places.
    fn restart(&self, beam: &mut Beam, from: Hypothesis, next: &NextChord) {
        let (shape, left) = (self.lattice.shape, self.lattice.node(from.landing.node).position);
        for (index, node) in self.lattice.entrances() {
            if node.position.is_multiple_of(BEAT / shape.division()) {
                let length = (node.position + shape.bar() - left - 1) % shape.bar() + 1;
                let cost = RESTART_COST + ln(next.gap) + self.edge_cost(index);
                let cost = from.cost + cost + next.evidence[node.place as usize];
                let landing = Landing { length: length as u16, node: index };
                let cost = cost + next.expected.cost(self.lattice, landing);
                beam.offer(Hypothesis { cost, lag: 0.0, landing, ..from });
            }
        }
    }

    /// Offers every continuation of one hypothesis, whose `parent` is its own index.
    fn extend(&self, beam: &mut Beam, from: Hypothesis, next: &NextChord) {
        let manner = self.manner;
        let elapsed = (from.lag + next.gap).max(0.001);
        let octaves = log2(from.beat / self.beat);
        let base = from.cost + STRAYING_COST * next.gap.min(2.0) * (octaves * octaves).min(1.0);
        let landing = Landing { length: 0, ..from.landing };
        let cost = base + next.loose + next.expected.cost(self.lattice, landing);
        beam.offer(Hypothesis { cost, lag: elapsed, landing, ..from });

        let on_time = 0.5 * ln(manner.variance(elapsed, elapsed)) + 1.0;
        let pause = manner.pause + ln(elapsed.max(BREATH));
        let gain = elapsed / (elapsed + manner.memory);
        let pulled = from.beat + (self.beat - from.beat) * (RETURN * elapsed).min(0.5);
        let part = from.beat / BEAT as f32;
        for transition in &self.lattice.node(from.landing.node).transitions {
            let due = f32::from(transition.to.length) * part;
            if due > 1.6 * elapsed + 2.0 * manner.jitter
                && transition.to.length > next.expected.length()
            {
                break;
            }
            let [place, step] = transition.outputs.map(usize::from);
            let unexpected = next.expected.cost(self.lattice, transition.to);
            let known =
                base + transition.cost + unexpected + next.evidence[step] + next.evidence[place];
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
            let reached = Hypothesis { cost, beat, lag, landing: transition.to, ..from };
            beam.offer(reached);
            if (Place::ThirdOfFour as usize..=Place::OtherBeat as usize).contains(&place) {
                // The bar may be cut short, so that this beat starts the next one.
                let instead = next.evidence[Place::Downbeat as usize] - next.evidence[place];
                let landing = Landing { node: 0, ..transition.to };
                let instead = instead + next.expected.cost(self.lattice, landing) - unexpected;
                beam.offer(Hypothesis {
                    cost: cost + manner.short_bar + instead,
                    landing,
                    ..reached
                });
            }
        }
    }
}

/// The cost of the second of these chords being loose, because it is an ornament of the first or the
/// third, a spread part of one of them, or a slip.
fn looseness(chords: &[Chord]) -> f32 {
    let costs = chords.windows(2).take(2).map(|pair| {
        let gap = pair[1].since(&pair[0]);
        let spread = SPREAD_COST + gap.ln() - SPREAD_TRUST * pair[1].together;
        spread.min(ORNAMENT_COST + gap / ORNAMENT_DISTANCE)
    });
    costs.fold(STRAY_COST, f32::min)
}
