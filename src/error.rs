//! The one error type of the library.

use std::fmt::Display;
use std::path::Path;

/// A result whose error is pianolog's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words for the user: the cause and, where there is one, the way out.
/// A call that fails changes nothing in the log.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    is_closed_pipe: bool,
}

/// The kinds of failure that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No such piano, player, song, session or performance.
    NotFound,
    /// A value or request that cannot be honoured.
    Invalid,
    /// A file whose content is not what it should be.
    Format,
    /// A file that cannot be read or written.
    Io,
    /// Another process kept the log locked; trying again may succeed.
    Busy,
    /// The file is another program's database, or a log from a newer version.
    Incompatible,
    /// The log cannot be read or written: a full disk, a read-only file or damage.
    Database,
}

impl Error {
    /// Which kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), is_closed_pipe: false }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn not_found(message: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn format(message: impl Display) -> Self {
        Self::new(ErrorKind::Format, message)
    }

    pub(crate) fn io(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Io, cause).about(path.display())
    }

    pub(crate) fn output(cause: std::io::Error) -> Self {
        let is_closed_pipe = cause.kind() == std::io::ErrorKind::BrokenPipe;
        Self {
            is_closed_pipe,
            ..Self::new(ErrorKind::Io, format!("cannot write the output: {cause}"))
        }
    }

    /// A failure whose causes the user has been told already.
    pub(crate) fn reported() -> Self {
        Self::format("")
    }

    pub(crate) fn damaged(what: impl Display) -> Self {
        Self::new(
            ErrorKind::Database,
            format!("the log is damaged ({what}); `pianolog check` says how far"),
        )
    }

    /// Puts the name of the file or thing concerned in front.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Whether the reader of our output has gone, which is how `| head` ends.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.is_closed_pipe
    }

    /// Whether it is the log that failed, so that going on to other input is pointless.
    pub(crate) fn is_of_log(&self) -> bool {
        matches!(self.kind, ErrorKind::Busy | ErrorKind::Incompatible | ErrorKind::Database)
    }
}
