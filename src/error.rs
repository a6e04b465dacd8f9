//! The one error type of the library, and the message that errors and warnings share.

use std::any::TypeId;
use std::fmt::{self, Display};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

/// A result whose error is pianolog's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The words of an error or a warning, which suit any interface.
///
/// It dereferences to its text, and `{}` writes that. Flags and commands are named only in its
/// hint, which `{:#}` adds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    text: String,
    hint: Option<String>,
}

impl Message {
    /// Which flag or command of the `pianolog` program helps.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub(crate) fn hinted(text: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { text: text.into(), hint: Some(hint.into()) }
    }

    /// Changes the text, and keeps the hint.
    pub(crate) fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        Self { text: reword(self.text), ..self }
    }

    /// Puts the name of the file or thing concerned in front.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        self.reworded(|text| format!("{subject}: {text}"))
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hint().filter(|_| f.alternate()) {
            Some(hint) => write!(f, "{}; {hint}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl PartialEq<&str> for Message {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, hint: None }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.message
    }
}

/// What went wrong, in words for the user: the cause and, where there is one, the way out. It is
/// written as its [`Message`] is. A call that fails changes nothing in the log.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Message,
    is_damage: bool,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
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

    /// What it says.
    pub fn message(&self) -> &Message {
        &self.message
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into(), is_damage: false, source: None }
    }

    /// Names the flag or command that helps.
    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.message.hint = Some(hint.into());
        self
    }

    /// Keeps the failure that led to this one, for [`std::error::Error::source`].
    pub(crate) fn caused_by(self, cause: impl Into<Cause>) -> Self {
        Self { source: Some(Arc::from(cause.into())), ..self }
    }

    /// Takes its message from `cause`, which is plain text or an error that becomes the source.
    pub(crate) fn of<C: Display + Into<Cause> + 'static>(kind: ErrorKind, cause: C) -> Self {
        let error = Self::new(kind, cause.to_string());
        let is_text = [TypeId::of::<String>(), TypeId::of::<&str>()].contains(&TypeId::of::<C>());
        if is_text { error } else { error.caused_by(cause) }
    }

    pub(crate) fn invalid(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn not_found(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn format(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Format, message)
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
        let message = Message::hinted(
            format!("the log is damaged ({what})"),
            "`pianolog check` says how far",
        );
        Self { is_damage: true, ..Self::new(ErrorKind::Database, message) }
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Puts the name of the file or thing concerned in front.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self { message: self.message.about(subject), ..self }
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
