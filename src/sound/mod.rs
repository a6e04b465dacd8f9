//! Sound: decoding, transcribing and rendering it. Nothing here knows of the database.
//!
//! A recording is decoded twice by a [`Decoder`], so that it is never in memory whole. The first
//! pass measures its level and its pitch. From the level, a [`Plan`] leaves out the silences and cuts
//! the rest into overlapping [`Piece`]s. The second pass brings each piece to concert pitch, and
//! gives it to the model, [`Transkun`], or to an outside [`Program`]. [`Heard`] joins the notes of
//! the pieces, less any [`other_music()`], and the plan puts the silences back. Last, [`without_talk`]
//! drops the notes that were only speech.
//!
//! In the other direction, a [`SoundFont`] renders MIDI messages as sound.

mod codec;
mod compare;
mod decoder;
mod header;
mod join;
mod other_music;
mod pitch;
mod plan;
mod program;
mod synthesiser;
mod talk;
mod transkun;

pub use compare::same_playing;
pub use decoder::{Decoder, has_audio_extension, has_audio_signature};
pub use header::header_date;
pub use join::Heard;
pub use other_music::{Confidence, other_music};
pub use pitch::resample;
pub use plan::{Cut, Piece, Plan};
pub use program::{Program, with_presses_first};
pub use synthesiser::SoundFont;
pub use talk::without_talk;
pub use transkun::Transkun;
