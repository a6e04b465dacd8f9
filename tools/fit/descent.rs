//! Stochastic gradient descent, repeatable from run to run.

/// The SplitMix64 generator.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// The Adam optimiser of Kingma and Ba.
pub struct Adam {
    /// Running means of each gradient and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    const MEAN_MEMORY: f32 = 0.9;
    const SQUARE_MEMORY: f32 = 0.998;
    /// Keeps the means of idle parameters from decaying to denormal numbers, which are slow.
    const TINY: f32 = 1e-12;

    pub fn new(parameters: usize) -> Self {
        Self { means: vec![0.0; parameters], squares: vec![0.0; parameters], steps: 0 }
    }

    /// The step against the gradient, with `share` mixing related parameters before and after.
    pub fn shared_step(
        &mut self,
        gradient: &mut [f32],
        rate: f32,
        share: impl Fn(&mut [f32]),
    ) -> Vec<f32> {
        let mut step = vec![0.0; gradient.len()];
        share(gradient);
        self.step(&mut step, gradient, rate);
        share(&mut step);
        step
    }

    /// Moves the parameters against the gradient, and clears it.
    pub fn step(&mut self, parameters: &mut [f32], gradient: &mut [f32], rate: f32) {
        self.steps += 1;
        let rate = rate * (1.0 - Self::SQUARE_MEMORY.powi(self.steps)).sqrt()
            / (1.0 - Self::MEAN_MEMORY.powi(self.steps));
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((parameter, slope), (mean, square)) in parameters.iter_mut().zip(gradient).zip(moments)
        {
            let slope = std::mem::take(slope) + Self::TINY;
            *mean += (1.0 - Self::MEAN_MEMORY) * (slope - *mean);
            *square += (1.0 - Self::SQUARE_MEMORY) * (slope * slope - *square);
            *parameter -= rate * *mean / (square.sqrt() + 1e-4);
        }
    }
}

/// Adds `factor` times the first `N` values of a row.
#[inline(always)]
pub fn add<const N: usize>(sums: &mut [f32], factor: f32, row: &[f32]) {
    for (sum, value) in sums[..N].iter_mut().zip(&row[..N]) {
        *sum += factor * value;
    }
}

#[inline(always)]
pub fn dot<const N: usize>(one: &[f32; N], other: &[f32]) -> f32 {
    // Four sums at once let the compiler use vector instructions.
    let mut sums = [0.0; 4];
    for (one, other) in one.chunks_exact(4).zip(other[..N].chunks_exact(4)) {
        for lane in 0..4 {
            sums[lane] += one[lane] * other[lane];
        }
    }
    sums.iter().sum()
}

/// Gives `share` of each row of `width` values to either neighbour, within blocks of `rows` rows.
/// The matrix is symmetric, so it serves for a gradient as well as for the step that follows.
pub fn blur(values: &mut [f32], rows: usize, width: usize, share: f32) {
    let mut old = vec![0.0; (rows + 2) * width];
    for block in values.chunks_mut(rows * width) {
        old[..width].copy_from_slice(&block[..width]);
        old[width..][..block.len()].copy_from_slice(block);
        old[width + block.len()..].copy_from_slice(&block[block.len() - width..]);
        for (value, (before, after)) in block.iter_mut().zip(old.iter().zip(&old[2 * width..])) {
            *value += share * (before + after - 2.0 * *value);
        }
    }
}

/// Weights as whole numbers of `1 / scale`.
pub fn rounded(weights: &[f32], scale: f32) -> Vec<i16> {
    weights.iter().map(|weight| (weight * scale).round() as i16).collect()
}
