//! Which hand and which finger played each note.
