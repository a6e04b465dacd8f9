//! Rates of failure, and the evidence that two of them differ.

/// How often something happened, out of how many chances.
#[derive(Clone, Copy)]
pub struct Rate {
    hits: f64,
    chances: f64,
}

impl Rate {
    pub fn new(hits: impl Into<f64>, chances: impl Into<f64>) -> Self {
        let hits = hits.into();
        Self { hits, chances: chances.into().max(hits) }
    }

    pub fn share(self) -> f64 {
        self.hits / self.chances.max(1.0)
    }

    pub fn minus(self, part: Self) -> Self {
        Self::new((self.hits - part.hits).max(0.0), self.chances - part.chances)
    }

    /// How likely these hits are if each chance is one with this probability, in nats.
    fn log_likelihood(self, probability: f64) -> f64 {
        let term = |count: f64, share: f64| if count > 0.0 { count * share.ln() } else { 0.0 };
        term(self.hits, probability) + term(self.chances - self.hits, 1.0 - probability)
    }

    /// The evidence, in nats, that this rate is truly higher than the other.
    pub fn exceeds(self, other: Self) -> f64 {
        if self.share() <= other.share() {
            return 0.0;
        }
        let both = Self::new(self.hits + other.hits, self.chances + other.chances);
        let best = |rate: Self| rate.log_likelihood(rate.share());
        best(self) + best(other) - best(both)
    }

    /// The evidence, in nats, that these hits come at one rate and not at another. Laplace's rule of
    /// succession keeps either from being certain.
    pub fn favours(self, one: Self, other: Self) -> f64 {
        let at = |rate: Self| self.log_likelihood((rate.hits + 1.0) / (rate.chances + 2.0));
        at(one) - at(other)
    }
}
