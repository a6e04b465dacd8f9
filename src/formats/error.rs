//! What is wrong with a file, and where.

use std::fmt;

use crate::error::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(unnameable_types, reason = "it is part of a `FormatError`")]
pub enum Location {
    /// A line of text, counted from 1.
    Line(usize),
    /// An offset in bytes, counted from 0.
    Byte(usize),
}

/// A fault in a file's content. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(unnameable_types, reason = "callers only see the `Message` that it becomes")]
pub struct FormatError {
    pub location: Option<Location>,
    /// What was found and what to do about it.
    pub cause: Message,
}

impl FormatError {
    /// A fault of the file as a whole.
    pub fn new(cause: impl Into<Message>) -> Self {
        Self { location: None, cause: cause.into() }
    }

    pub fn at_line(line: usize, cause: impl Into<Message>) -> Self {
        Self { location: Some(Location::Line(line)), cause: cause.into() }
    }

    pub fn at_byte(byte: usize, cause: impl Into<Message>) -> Self {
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
        Message::from(self.clone()).fmt(f)
    }
}

impl From<FormatError> for Message {
    fn from(FormatError { location, cause }: FormatError) -> Self {
        location.into_iter().fold(cause, Self::about)
    }
}
