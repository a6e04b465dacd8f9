//! What is wrong with a file, and where.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A line of text, counted from 1.
    Line(usize),
    /// An offset in bytes, counted from 0.
    Byte(usize),
}

/// A fault in a file's content. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FormatError {
    pub location: Option<Location>,
    /// What was found and what to do about it.
    pub cause: String,
}

impl FormatError {
    /// A fault of the file as a whole.
    pub fn new(cause: impl Into<String>) -> Self {
        Self { location: None, cause: cause.into() }
    }

    pub fn at_line(line: usize, cause: impl Into<String>) -> Self {
        Self { location: Some(Location::Line(line)), cause: cause.into() }
    }

    pub fn at_byte(byte: usize, cause: impl Into<String>) -> Self {
        Self { location: Some(Location::Byte(byte)), cause: cause.into() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Byte(byte) => write!(f, "byte {byte}"),
        }
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location {
            Some(location) => write!(f, "{location}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}
