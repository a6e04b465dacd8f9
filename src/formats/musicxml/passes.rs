//! The passes through a repeated passage that something is meant for. They count from 1.

use super::tree::Element;

const MOST_PASSES: usize = 32;

/// A set of passes, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes(u64);

impl Passes {
    /// What holds where a score names no passes.
    pub const ANY: Self = Self(u64::MAX);
    pub const SECOND: Self = Self(1 << 2);

    /// Those of an element's `time-only` attribute.
    pub fn of(element: Element) -> Self {
        let passes = element.attribute("time-only").map(|list| listed(&list)).unwrap_or_default();
        let bits = passes.into_iter().map(|pass| 1u64.checked_shl(pass).unwrap_or(0));
        bits.reduce(|all, bit| all | bit).map_or(Self::ANY, Self)
    }

    pub fn has(self, pass: u32) -> bool {
        self == Self::ANY || self.0.checked_shr(pass).is_some_and(|bits| bits & 1 == 1)
    }

    /// Whether a sign is obeyed on this pass. One that names no passes is obeyed `usually`.
    pub fn has_or(self, pass: u32, usually: bool) -> bool {
        if self == Self::ANY { usually } else { self.has(pass) }
    }
}

/// The passes in a list such as `1`, `1, 2` or `1.-3.`.
pub fn listed(text: &str) -> Vec<u32> {
    let ranges = text.split([',', ' ', '+', '&']).filter_map(|item| {
        let mut numbers = item.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        let first: u32 = numbers.next()?;
        Some(first..=numbers.next_back().unwrap_or(first))
    });
    ranges.flatten().filter(|&pass| pass > 0).take(MOST_PASSES).collect()
}
