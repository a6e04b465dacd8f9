//! Scales and arpeggios.
