//! The rival readings of the chords so far, of which only the likeliest are kept.

use super::lattice::Landing;

/// Hypotheses that cost this much more than the best are dropped.
const BEAM: f32 = 12.0;
/// Tempos are told apart in this many steps to the octave, over this many octaves.
const TEMPOS_PER_OCTAVE: usize = 8;
const OCTAVES: usize = 4;
const TEMPOS: usize = TEMPOS_PER_OCTAVE * OCTAVES;

#[derive(Clone, Copy)]
pub struct Hypothesis {
    pub cost: f32,
    /// The length of a beat, in seconds.
    pub beat: f32,
    /// The seconds from when its point was due to the latest chord.
    pub lag: f32,
    pub landing: Landing,
    /// An index into the survivors of the chord before.
    pub parent: u16,
}

/// Gathers the hypotheses for one chord. Of those on one node at about one tempo, only the cheapest
/// goes on.
pub struct Beam {
    hypotheses: Vec<Hypothesis>,
    /// For each node and tempo, the chord that last used it and the index of its hypothesis.
    slots: Vec<(u32, u32)>,
    chord: u32,
    best: f32,
    width: usize,
    /// The expected beat, in seconds.
    beat: f32,
}

impl Beam {
    pub fn new(nodes: usize, beat: f32, width: usize) -> Self {
        let slots = vec![(0, 0); nodes * TEMPOS];
        Self { hypotheses: Vec::new(), slots, chord: 1, best: f32::INFINITY, width, beat }
    }

    /// The cost above which an offer is in vain.
    pub fn limit(&self) -> f32 {
        self.best + BEAM
    }

    pub fn offer(&mut self, new: Hypothesis) {
        if new.cost > self.limit() {
            return;
        }
        let tempo = (log2(new.beat / self.beat) + OCTAVES as f32 / 2.0) * TEMPOS_PER_OCTAVE as f32;
        let slot = usize::from(new.landing.node) * TEMPOS + (tempo as usize).min(TEMPOS - 1);
        let (chord, index) = self.slots[slot];
        if chord != self.chord {
            self.slots[slot] = (self.chord, self.hypotheses.len() as u32);
            self.hypotheses.push(new);
        } else if new.cost < self.hypotheses[index as usize].cost {
            self.hypotheses[index as usize] = new;
        }
        self.best = self.best.min(new.cost);
    }

    /// Moves the survivors out, the best first, and returns its cost, from which theirs now count.
    pub fn close(&mut self, survivors: &mut Vec<Hypothesis>) -> f32 {
        let limit = self.limit();
        let best = std::mem::replace(&mut self.best, f32::INFINITY);
        survivors.clear();
        survivors.extend(self.hypotheses.drain(..).filter(|kept| kept.cost <= limit));
        if survivors.len() > self.width {
            survivors.select_nth_unstable_by(self.width, |a, b| a.cost.total_cmp(&b.cost));
            survivors.truncate(self.width);
        }
        let leader = survivors.iter().position(|kept| kept.cost == best);
        survivors.swap(0, leader.unwrap_or_default());
        survivors.iter_mut().for_each(|kept| kept.cost -= best);
        self.chord += 1;
        best
    }
}

/// Within 0.005 of the logarithm to base 2, and several times quicker.
pub fn log2(value: f32) -> f32 {
    let bits = value.to_bits();
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    (bits >> 23) as f32 - 128.674_88 + (2.024_665_8 - 0.344_848_43 * mantissa) * mantissa
}
