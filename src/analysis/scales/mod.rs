//! Recognises scales and arpeggios, with no score.
