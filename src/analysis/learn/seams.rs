//! Where the parts of a draft end, and how they are joined.

use crate::model::{Micros, Note};

/// From this value of `pauses`, the player has plainly stopped.
pub const PLAIN_STOP: f32 = 0.6;
/// A longer silence between two parts of the draft is cut to this.
pub const LONGEST_REST: Micros = Micros::from_secs(2);

/// Adds notes so that the first comes `gap` after the draft's last.
pub fn append(draft: &mut Vec<Note>, notes: &[Note], gap: Micros) {
    let Some(first) = notes.first() else { return };
    let shift = draft.last().map_or(Micros::ZERO, |last| last.onset + gap) - first.onset;
    let moved =
        |note: &Note| Note { onset: note.onset + shift, release: note.release + shift, ..*note };
    draft.extend(notes.iter().map(moved));
}
