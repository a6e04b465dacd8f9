//! What a log keeps of a take's presses, by which it knows the take again.

use crate::model::{Digest, Fingerprint, Sha256, TOLERANCE_MS};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KnownPrint {
    Whole(Fingerprint),
    /// The take has been erased. A copy of it is still known, and so is one that is longer or
    /// shorter, but a single track of it is not.
    Hashed {
        presses: usize,
        sequence: Sha256,
        whole: Digest,
        opening: Option<Digest>,
    },
}

fn agree(one: Option<Digest>, other: Option<Digest>) -> bool {
    one.zip(other).is_some_and(|(one, other)| {
        one.hash == other.hash && one.last_ms.abs_diff(other.last_ms) <= TOLERANCE_MS as u64
    })
}

impl KnownPrint {
    pub fn whole_print(&self) -> Option<&Fingerprint> {
        match self {
            Self::Whole(print) => Some(print),
            Self::Hashed { .. } => None,
        }
    }

    pub fn presses(&self) -> usize {
        match self {
            Self::Whole(print) => print.presses(),
            Self::Hashed { presses, .. } => *presses,
        }
    }

    pub fn digest(&self) -> Digest {
        match self {
            Self::Whole(print) => print.whole(),
            Self::Hashed { whole, .. } => *whole,
        }
    }

    /// Whether the other take is this one, or this one with more playing after it.
    pub fn is_beginning_of(&self, other: &Fingerprint) -> bool {
        match *self {
            Self::Whole(ref print) => other.begins_with(print),
            Self::Hashed { presses, sequence, whole, .. } => {
                agree(other.beginning(presses), Some(whole))
                    && other.sequence_hash(presses) == sequence
            }
        }
    }

    /// Whether this take is the other, or the other with more playing after it.
    pub fn begins_with(&self, other: &Fingerprint) -> bool {
        match *self {
            Self::Whole(ref print) => print.begins_with(other),
            Self::Hashed { presses, opening, .. } if other.presses() < presses => {
                agree(opening, other.opening())
            }
            Self::Hashed { .. } => self.equals(other),
        }
    }

    pub fn equals(&self, other: &Fingerprint) -> bool {
        self.presses() == other.presses() && self.is_beginning_of(other)
    }
}
