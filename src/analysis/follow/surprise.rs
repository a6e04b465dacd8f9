//! The null hypothesis of the search: a model that knows no songs, but predicts the next key from
//! recent patterns.
//!
//! A note that fits a score is evidence for that score only as far as this model failed to predict
//! it. So scales, arpeggios, sequences and doubled octaves give next to no evidence.

/// The longest pattern that is detected, in notes.
const LAGS: usize = 32;
/// The longest pattern whose voices may move apart, as the hands do in contrary motion.
const SHORT_LAGS: usize = 8;
/// The chance at each note that a new pattern takes over.
const CHANGE: f32 = 0.04;
/// The share of such changes after which there is no pattern.
const PATTERNLESS: f32 = 0.7;

/// Makes one prediction for each pattern length, and weights each by its recent success (the
/// fixed-share algorithm of Herbster and Warmuth).
pub struct PatternModel {
    /// The latest keys, newest first.
    keys: [f32; LAGS + 1],
    /// For each lag, the weight of the prediction that the interval of that many notes ago recurs.
    repeats: [f32; LAGS],
    /// For each lag, the weight of the prediction that each voice moves on by the interval it last
    /// did.
    sequences: [f32; SHORT_LAGS],
    patternless: f32,
    /// A bit for each pitch class in the current chord.
    chord: u16,
}

impl PatternModel {
    pub fn new() -> Self {
        // The initial keys are far from every real key, and are squares so that they form no
        // pattern.
        let keys = std::array::from_fn(|at| (1000 + 7 * at * at) as f32);
        Self {
            keys,
            repeats: [0.0; LAGS],
            sequences: [0.0; SHORT_LAGS],
            patternless: 1.0,
            chord: 0,
        }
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
        for (lag, belief) in self.repeats.iter_mut().enumerate() {
            let shift = keys[0] - keys[lag + 1];
            update(belief, key - keys[lag] - shift, shift);
        }
        for (lag, belief) in self.sequences.iter_mut().enumerate() {
            let shift = keys[lag] - keys[2 * lag + 1];
            update(belief, key - keys[lag] - shift, shift);
        }
        self.patternless = (self.patternless * (1.0 - CHANGE) + CHANGE * PATTERNLESS) * plain;

        let total = self.patternless + self.repeats.iter().chain(&self.sequences).sum::<f32>();
        let scale = total.recip();
        self.patternless *= scale;
        self.repeats.iter_mut().chain(&mut self.sequences).for_each(|belief| *belief *= scale);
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

/// The probability that a pattern's prediction is off by `error` semitones. A pattern that is
/// repeated or moved by an octave is exact. One that is moved along a scale swaps some tones and
/// semitones.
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
