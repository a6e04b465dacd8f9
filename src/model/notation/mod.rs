//! Quantised performances, and their layout on a grand staff.

mod marks;
mod quantisation;
mod sheet;

pub use quantisation::{
    Barring, Beat, BeatChoice, BeatSource, Doubt, Grid, Quantisation, QuantiseOptions,
    QuantisedBar, QuantisedNote, TempoSummary, TimingSummary, WrittenNote,
};
pub use sheet::{
    Beam, Entry, Head, NoteValue, Pitch, Register, Sheet, SheetBar, Staff, Tonality, Tuplet,
};
