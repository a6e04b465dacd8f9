//! MusicXML scores, read and written.
