//! Scales and arpeggios by kind and tonic.
