//! The people who play.

use crate::model::{HandSpan, PlayerId};

/// A person. Travel belongs to them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player {
    /// Their id.
    pub id: PlayerId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Guides the estimate of their fingering.
    pub hand_span: HandSpan,
}
