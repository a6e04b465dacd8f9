//! Decodes rhythm and tempo together, by a beam search over a lattice of metrical positions.
//!
//! Each hypothesis stands on a point of the bar and carries its own running estimate of the tempo.
//! Of those on one point at about one tempo only the cheapest goes on.

use super::accent::Accents;
use super::chords::Chord;
use super::lattice::{BEAT, Lattice};

/// Hypotheses that cost this much more than the best are dropped,
const BEAM: f32 = 12.0;
/// and only so many are kept.
const SURVIVORS: f32 = 120.0;
/// Tempos are told apart in this many steps to the octave, over this many octaves.
const TEMPOS_PER_OCTAVE: f32 = 8.0;
const OCTAVES: f32 = 4.0;
/// The scatter of an onset, in seconds, and of the time between two, as a share of that time.
const JITTER: f32 = 0.021;
const RUBATO: f32 = 0.08;
/// The degrees of freedom of the timing error, whose tails are heavy.
const TAILS: f32 = 6.0;
/// The share of a timing error that is taken for jitter, and made up by the next chord.
const MADE_UP: f32 = 0.2;
/// The tempo follows the playing of about this many seconds.
const TEMPO_MEMORY: f32 = 0.7;
/// The cost for each second spent an octave from the expected tempo.
const STRAYING_COST: f32 = 3.0;
/// The share of the distance to the expected tempo that is made up in a second.
const RETURN: f32 = 0.1;
/// The cost of a pause or hesitation, after which the tempo is as before.
const PAUSE_COST: f32 = 5.0;
/// The cost of a chord that keeps no time, and the seconds from a neighbour that add one to it.
const LOOSE_COST: f32 = 0.5;
const LOOSE_DISTANCE: f32 = 0.04;
/// The cost of a sudden new tempo.
const NEW_TEMPO_COST: f32 = 5.2;
/// The cost of starting, and of ending, one level below the downbeat.
const UPBEAT_COST: f32 = 0.7;
const WEAK_ENDING_COST: f32 = 0.7;

const FREE_MEMORY: f32 = 0.5;
const LATE: f32 = 0.7;
const FOLLOW: f32 = 0.3;
const FAR: f32 = 1.0;
const HELD: f32 = 1.0;
const MOST_LOOSE: f32 = 10.0;
const PAUSE_LEAST: f32 = 0.15;
/// Where a chord fell.
#[derive(Clone, Copy, Default)]
pub(super) struct Landing {
    /// From the last chord that kept time; 0 for one that does not.
    pub length: u16,
    /// An index into the lattice's points.
    pub node: u16,
}

pub(super) struct Track {
    /// One per chord.
    pub landings: Vec<Landing>,
    pub cost: f32,
}

#[derive(Clone, Copy)]
struct Hypothesis {
    cost: f32,
    /// The length of a beat, in seconds.
    beat: f32,
    /// The seconds from when its point was due to the latest chord.
    lag: f32,
    landing: Landing,
    /// An index into the hypotheses of the chord before.
    parent: u16,
}

/// Within 0.005 of the logarithm to base 2, and several times quicker.
fn log2(value: f32) -> f32 {
    let bits = value.to_bits();
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    (bits >> 23) as f32 - 128.674_88 + (2.024_665_8 - 0.344_848_43 * mantissa) * mantissa
}

fn ln(value: f32) -> f32 {
    log2(value) * std::f32::consts::LN_2
}

/// The hypotheses for one chord.
struct Beam {
    hypotheses: Vec<Hypothesis>,
    /// For each point and tempo, the chord that last used it and the index of its hypothesis.
    slots: Vec<(u32, u32)>,
    chord: u32,
    best: f32,
    /// The expected beat, in seconds.
    beat: f32,
}

impl Beam {
    fn offer(&mut self, new: Hypothesis) {
        let tempos = (TEMPOS_PER_OCTAVE * OCTAVES) as usize;
        let tempo = (log2(new.beat / self.beat) + OCTAVES / 2.0) * TEMPOS_PER_OCTAVE;
        let slot = usize::from(new.landing.node) * tempos + (tempo as usize).min(tempos - 1);
        let (chord, index) = self.slots[slot];
        if chord != self.chord {
            self.slots[slot] = (self.chord, self.hypotheses.len() as u32);
            self.hypotheses.push(new);
        } else if new.cost < self.hypotheses[index as usize].cost {
            self.hypotheses[index as usize] = new;
        }
        self.best = self.best.min(new.cost);
    }

    /// Moves the survivors out, the best first, with their costs counted from its cost.
    fn close(&mut self, survivors: &mut Vec<Hypothesis>) -> f32 {
        let best = std::mem::replace(&mut self.best, f32::INFINITY);
        survivors.clear();
        survivors.extend(self.hypotheses.drain(..).filter(|kept| kept.cost <= best + BEAM));
        let most = SURVIVORS as usize;
        if survivors.len() > most {
            survivors.select_nth_unstable_by(most, |a, b| a.cost.total_cmp(&b.cost));
            survivors.truncate(most);
        }
        let leader = survivors.iter().position(|kept| kept.cost == best);
        survivors.swap(0, leader.unwrap_or_default());
        survivors.iter_mut().for_each(|kept| kept.cost -= best);
        self.chord += 1;
        best
    }
}

/// The likeliest landings of the chords, given a beat of about `beat` seconds.
pub(super) fn track(chords: &[Chord], accents: &[Accents], lattice: &Lattice, beat: f32, freedom: f32) -> Track {
    let tempos = (TEMPOS_PER_OCTAVE * OCTAVES) as usize;
    let slots = vec![(0, 0); lattice.nodes.len() * tempos];
    let mut beam = Beam { hypotheses: Vec::new(), slots, chord: 1, best: f32::INFINITY, beat };
    for (index, point) in lattice.nodes.iter().enumerate() {
        for tempo in -4..=4 {
            let octaves = tempo as f32 / 6.0;
            let level = point.level as usize;
            beam.offer(Hypothesis {
                cost: UPBEAT_COST * level as f32
                    + accents[0][level]
                    + STRAYING_COST * octaves * octaves,
                beat: beat * octaves.exp2(),
                lag: 0.0,
                landing: Landing { length: 0, node: index as u16 },
                parent: 0,
            });
        }
    }
    let quick = freedom.powf(FREE_MEMORY);
    let rubato = RUBATO * freedom;
    let mut survivors = Vec::new();
    let mut cost = beam.close(&mut survivors);
    let row = |survivors: &[Hypothesis]| -> Vec<(Landing, u16)> {
        survivors.iter().map(|kept| (kept.landing, kept.parent)).collect()
    };
    let mut history = vec![row(&survivors)];
    let gap = |index: usize| {
        chords
            .get(index)
            .map_or(f32::INFINITY, |chord| (chord.time - chords[index - 1].time).seconds() as f32)
    };

    for index in 1..chords.len() {
        let accent = &accents[index];
        let keenest = accent.iter().copied().fold(f32::INFINITY, f32::min);
        let tie = |index: usize| gap(index) / LOOSE_DISTANCE - HELD * chords.get(index).map_or(0.0, |chord| chord.overlap);
 let loose = LOOSE_COST + tie(index).min(tie(index + 1)).min(MOST_LOOSE);
        let mut leader = survivors[0];
        if gap(index) > 0.3 {
            leader.cost += NEW_TEMPO_COST;
            for octaves in [-0.6f32, -0.3, 0.0, 0.3, 0.6] {
                survivors.push(Hypothesis {
                    beat: beat * octaves.exp2(),
                    parent: u16::MAX,
                    ..leader
                });
            }
        }
        for (parent, from) in survivors.iter().enumerate() {
            let parent = if from.parent == u16::MAX { 0 } else { parent as u16 };
            let elapsed = from.lag + gap(index);
            let octaves = log2(from.beat / beat);
            let base = from.cost + STRAYING_COST * gap(index).min(2.0) * (octaves * octaves).min(FAR);
            let variance = JITTER * JITTER + rubato * rubato * elapsed * elapsed;
            let spread = 0.5 * ln(variance) + 1.0;
            let pause = PAUSE_COST + ln(elapsed.max(0.3));
            let gain = elapsed / (elapsed + TEMPO_MEMORY / quick);
            let pulled = from.beat + (beat - from.beat) * (RETURN * elapsed).min(0.5);
            let part = from.beat / BEAT as f32;
            for step in &lattice.nodes[usize::from(from.landing.node)].steps {
                let due = f32::from(step.length) * part;
                if due > 1.6 * elapsed + 0.04 && beam.best.is_finite() {
                    break;
                }
                let rhythm = step.cost;
                let known = base + rhythm + accent[step.level as usize];
                if known + spread > beam.best + BEAM {
                    continue;
                }
                let error = elapsed - due;
                let variance = JITTER * JITTER + rubato * rubato * elapsed * due;
 let variance = if error > 0.0 { variance / LATE } else { variance * LATE };
                let timing =
                    spread + (TAILS + 1.0) / 2.0 * ln(1.0 + error * error / (TAILS * variance));
                let paused = error > PAUSE_LEAST && pause < timing;
                let cost = known + if paused { pause } else { timing };
                if cost > beam.best + BEAM {
                    continue;
                }
                let landing = Landing { length: step.length, node: step.to };
                let (beat, lag) = if paused {
                    (pulled, 0.0)
                } else {
                    let made_up = MADE_UP * error.clamp(-2.0 * JITTER, 2.0 * JITTER);
                    (pulled * (1.0 + gain * (error / due).clamp(-FOLLOW, FOLLOW)), made_up)
                };
                beam.offer(Hypothesis { cost, beat, lag, landing, parent });
            }
            let cost = base + loose;
            if cost <= beam.best + BEAM {
                let landing = Landing { length: 0, ..from.landing };
                beam.offer(Hypothesis { cost, lag: elapsed, landing, parent, ..*from });
            }
        }
        let _ = keenest;
        cost += beam.close(&mut survivors);
        history.push(row(&survivors));
    }

    let closing = |kept: &Hypothesis| {
        kept.cost
            + WEAK_ENDING_COST
                * lattice.nodes[usize::from(kept.landing.node)].level as usize as f32
    };
    let mut at = (0..survivors.len())
        .min_by(|&a, &b| closing(&survivors[a]).total_cmp(&closing(&survivors[b])))
        .unwrap_or_default();
    cost += closing(&survivors[at]);
    let mut landings = vec![Landing::default(); chords.len()];
    for (landing, row) in landings.iter_mut().zip(&history).rev() {
        *landing = row[at].0;
        at = usize::from(row[at].1);
    }
    Track { landings, cost }
}
