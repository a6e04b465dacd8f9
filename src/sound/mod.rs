//! Sound: decoding, transcribing and rendering it. Nothing here knows of the database.
//!
//! A recording is decoded twice by a [`Decoder`], so that it is never in memory whole. The first
//! pass measures its level, from which a [`Plan`] leaves out the silences and cuts the rest into
//! overlapping [`Piece`]s. The second pass gives each piece to the [`Transcriber`], an outside
//! program. [`Heard`] joins the notes of the pieces, and the plan puts the silences back. Last,
//! [`without_talk`] drops the notes that were only speech.
//!
//! In the other direction, a [`SoundFont`] renders MIDI messages as sound.

mod compare;
mod date;
mod decoder;
mod join;
mod plan;
mod synthesiser;
mod talk;
mod transcriber;

pub use compare::same_playing;
pub use date::header_date;
pub use decoder::{Decoder, has_audio_extension, has_audio_signature};
pub use join::Heard;
pub use plan::{Piece, Plan};
pub use synthesiser::SoundFont;
pub use talk::without_talk;
pub use transcriber::{Transcriber, stop_transcribers};
