//! The one error type of the library.

use std::any::TypeId;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

/// A result whose error is pianolog's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words for the user: the cause and, where there is one, the way out.
/// A call that fails changes nothing in the log.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// Which command or flag helps, which only the program shows.
    hint: Option<String>,
    is_damage: bool,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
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
    /// The work was cancelled. What it had committed stays.
    Cancelled,
}

impl Error {
    /// Which kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What follows `; hint: ` in the message is for the command line, and is kept apart.
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let whole = message.to_string();
        let (message, hint) = whole.split_once("; hint: ").unzip();
        let (message, hint) = (message.unwrap_or(&whole).into(), hint.map(Into::into));
        Self { kind, message, hint, is_damage: false, source: None }
    }

    /// The message as the program shows it.
    pub(crate) fn with_hint(&self) -> String {
        self.hint.iter().fold(self.message.clone(), |message, hint| format!("{message}; {hint}"))
    }

    /// Keeps the failure that led to this one, for [`std::error::Error::source`].
    pub(crate) fn caused_by(self, cause: impl Into<Cause>) -> Self {
        Self { source: Some(Arc::from(cause.into())), ..self }
    }

    /// Takes its message from `cause`, which is plain text or an error that becomes the source.
    pub(crate) fn of<C: Display + Into<Cause> + 'static>(kind: ErrorKind, cause: C) -> Self {
        let error = Self::new(kind, &cause);
        let is_text = [TypeId::of::<String>(), TypeId::of::<&str>()].contains(&TypeId::of::<C>());
        if is_text { error } else { error.caused_by(cause) }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn not_found(message: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn format(cause: impl Display + Into<Cause> + 'static) -> Self {
        Self::of(ErrorKind::Format, cause)
    }

    pub(crate) fn io(path: &Path, cause: impl Display + Into<Cause> + 'static) -> Self {
        Self::of(ErrorKind::Io, cause).about(path.display())
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the work was cancelled")
    }

    pub(crate) fn output(cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot write the output: {cause}")).caused_by(cause)
    }

    /// Only for stored data that is corrupt or contradicts itself.
    pub(crate) fn damaged(what: impl Display) -> Self {
        let message = format!("the log is damaged ({what}); hint: `pianolog check` says how far");
        Self { is_damage: true, ..Self::new(ErrorKind::Database, message) }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Puts the name of the file or thing concerned in front.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Whether it is not the input that failed, so that going on to other input is pointless.
    pub(crate) fn is_of_log(&self) -> bool {
        use ErrorKind::{Busy, Cancelled, Database, Incompatible};
        matches!(self.kind, Busy | Incompatible | Database | Cancelled)
    }
}

/// Turns one kind of failure into `None`, and lets every other through.
pub(crate) fn unless<T>(kind: ErrorKind, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == kind => Ok(None),
        result => result.map(Some),
    }
}

/// Gives `None` for stored data that is corrupt, and lets every other failure through.
pub(crate) fn unless_damaged<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_damage => Ok(None),
        result => result.map(Some),
    }
}
