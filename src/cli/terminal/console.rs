//! Talking to the user: warnings, errors, questions and progress, all on standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdin};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use super::signals;
use crate::error::{Error, Result};
use crate::render::words::plain;

pub fn warning(message: impl Display) {
    labelled(AnsiColor::Yellow, "warning", message);
}

pub fn error(message: impl Display) {
    labelled(AnsiColor::Red, "error", message);
}

fn labelled(colour: AnsiColor, label: &str, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", harmless(message));
}

pub fn say(message: impl Display) {
    let _ = writeln!(stderr(), "{}", harmless(message));
}

/// Writes a message with its hint. Removes control characters, since messages quote file names and titles. A line break is kept only
/// before an indented line, which is how our own messages continue.
pub fn harmless(message: impl Display) -> String {
    format!("{message:#}").split("\n  ").map(plain).collect::<Vec<_>>().join("\n  ")
}

/// Asks for a line of text. Returns `None` if there is no terminal to ask on.
pub fn ask_for(question: &str) -> Option<String> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return None;
    }
    let _ = write!(stderr(), "{} ", harmless(question));
    let answer = signals::unless_cancelled(|| stdin().lines().next()).ok().flatten();
    Some(answer.and_then(|line| line.ok()).unwrap_or_default().trim().into())
}

/// The same for a yes-or-no question.
pub fn ask(question: &str) -> Option<bool> {
    let answer = ask_for(&format!("{question} [y/N]"))?;
    Some(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Succeeds if the user wants `what` removed.
pub fn confirm_removal(what: &str, yes: bool) -> Result<()> {
    match if yes { Some(true) } else { ask(&format!("Remove {what}?")) } {
        Some(true) => Ok(()),
        Some(false) => Err(Error::invalid("nothing was removed")),
        None => Err(Error::invalid(format!("this would remove {what}; pass --yes to do so"))),
    }
}

/// A bar that shows only on a terminal, and leaves no trace.
pub struct Progress(ProgressBar);

impl Progress {
    /// `things` is what is counted, in the plural.
    pub fn new(things: &'static str) -> Self {
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left");
        Self(
            ProgressBar::no_length()
                .with_style(style.expect("the template is well formed"))
                .with_message(things),
        )
    }

    pub fn set(&self, done: usize, all: usize) {
        self.0.update(|state| {
            state.set_len(all as u64);
            state.set_pos(done as u64);
        });
    }

    /// Hides the bar while `print` runs.
    pub fn pause(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
