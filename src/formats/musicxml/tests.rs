//! Scores built for each rule of reading.
