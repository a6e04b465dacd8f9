//! Sound: decoding, transcribing and rendering it.
