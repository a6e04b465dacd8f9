//! The scales and arpeggios found in each recording.
