//! Scales and arpeggios that were played.
