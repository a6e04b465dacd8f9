//! The revisions of one thing, and which of two logs has its latest state.

use crate::model::Micros;

/// One change to a thing. Later ones rank higher, and the id settles a tie.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision {
    /// Not above zero for the revision that made the thing.
    pub at: Micros,
    pub id: Vec<u8>,
}

/// In the order in which the log came by them, so its own first revision comes first.
#[derive(Clone, Debug, Default)]
pub struct History(pub Vec<Revision>);

impl History {
    fn edits(&self) -> impl Iterator<Item = &Revision> {
        self.0.iter().filter(|revision| revision.at > Micros::ZERO)
    }

    fn has(&self, revision: &Revision) -> bool {
        self.0.iter().any(|own| own.id == revision.id)
    }

    /// Whether the thing was changed or removed after it was made.
    pub fn is_edited(&self) -> bool {
        self.edits().next().is_some()
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|revision| self.has(revision))
    }

    /// The rule of merging: the state with the latest revision wins.
    pub fn is_later_than(&self, other: &Self) -> bool {
        self.0.iter().max() > other.0.iter().max()
    }

    /// Whether each has been changed without knowing of a change to the other.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.edits().any(|edit| !other.has(edit)) && other.edits().any(|edit| !self.has(edit))
    }
}
