//! The random choices of the simulation, repeatable from run to run.

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Zero, or with this probability a value up to `most`.
    pub fn sometimes(&mut self, probability: f64, most: f64) -> f64 {
        if self.chance(probability) { self.between(0.0, most) } else { 0.0 }
    }

    /// Roughly normal around zero.
    pub fn normal(&mut self, deviation: f64) -> f64 {
        (0..3).map(|_| self.between(-deviation, deviation)).sum()
    }

    /// A factor around one, whose logarithm is roughly normal.
    pub fn factor(&mut self, deviation: f64) -> f64 {
        self.normal(deviation).exp()
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.0.usize(..items.len())]
    }
}
