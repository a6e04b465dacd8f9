//! The rival of every song: a listener who knows no music but picks up patterns.
//!
//! A note that fits a score is evidence for it only as far as this listener did not see it coming.
//! Scales, arpeggios, sequences and doubled octaves hold next to none, whatever song has them too.

/// The longest pattern picked up, in notes.
const LAGS: usize = 32;
/// The longest pattern whose voices may move apart, as the hands do in contrary motion.
const SHORT_LAGS: usize = 8;
/// The chance at each note that a new pattern takes over.
const CHANGE: f32 = 0.04;
/// The share of such changes after which there is no pattern.
const PATTERNLESS: f32 = 0.7;

/// Weighs one guess per lag by how well it has been doing (fixed share: Herbster and Warmuth).
pub struct Listener {
    /// The latest keys, newest first.
    keys: [f32; LAGS + 1],
    /// Belief that the last interval so many notes ago comes again.
    echoes: [f32; LAGS],
    /// Belief that each voice of a pattern so long moves on as it last did.
    drifts: [f32; SHORT_LAGS],
    patternless: f32,
    /// A bit for each pitch class in the current chord.
    chord: u16,
}

impl Listener {
    pub fn new() -> Self {
        // Far from every key and, being squares, in no pattern.
        let keys = std::array::from_fn(|at| (1000 + 7 * at * at) as f32);
        Self { keys, echoes: [0.0; LAGS], drifts: [0.0; SHORT_LAGS], patternless: 1.0, chord: 0 }
    }

    /// How unexpected the next key is, in nats. Chords come from the bottom up.
    pub fn hear(&mut self, key: u8, opens_chord: bool) -> f32 {
        let class = 1 << (key % 12);
        let doubles = !opens_chord && self.chord & class != 0;
        self.chord = if opens_chord { class } else { self.chord | class };

        let (key, keys) = (f32::from(key), &self.keys);
        let plain = if doubles { 0.4 } else { self.plain_chance(key) };
        let fresh = CHANGE * (1.0 - PATTERNLESS) / (LAGS + SHORT_LAGS) as f32;
        let update = |belief: &mut f32, error: f32, shift: f32| {
            *belief = (*belief * (1.0 - CHANGE) + fresh) * (chance(error, shift) + 0.1 * plain);
        };
        for (lag, belief) in self.echoes.iter_mut().enumerate() {
            let shift = keys[0] - keys[lag + 1];
            update(belief, key - keys[lag] - shift, shift);
        }
        for (lag, belief) in self.drifts.iter_mut().enumerate() {
            let shift = keys[lag] - keys[2 * lag + 1];
            update(belief, key - keys[lag] - shift, shift);
        }
        self.patternless = (self.patternless * (1.0 - CHANGE) + CHANGE * PATTERNLESS) * plain;

        let total = self.patternless + self.echoes.iter().chain(&self.drifts).sum::<f32>();
        let scale = total.recip();
        self.patternless *= scale;
        self.echoes.iter_mut().chain(&mut self.drifts).for_each(|belief| *belief *= scale);
        self.keys.copy_within(..LAGS, 1);
        self.keys[0] = key;
        -total.ln()
    }

    /// Without a pattern, music tends to stay on or beside the keys that it has just used.
    fn plain_chance(&self, key: f32) -> f32 {
        let near = |count: usize, reach: f32| {
            self.keys[..count].iter().any(|other| (other - key).abs() <= reach)
        };
        match (near(12, 0.0), near(4, 2.0)) {
            (true, true) => 0.15,
            (true, false) | (false, true) => 0.09,
            (false, false) => 0.04,
        }
    }
}

/// The chance of missing a pattern's next key by `error` semitones. A pattern that is repeated or
/// moved by an octave is exact; one moved along a scale has tones and semitones change places.
fn chance(error: f32, shift: f32) -> f32 {
    let exact = shift == 0.0 || shift.abs() == 12.0;
    let (hit, near) = if exact { (0.88, 0.01) } else { (0.5, 0.25) };
    if error == 0.0 {
        hit
    } else if error.abs() == 1.0 {
        near
    } else {
        0.0
    }
}
