//! Keeps the take that is being played on the last line of the terminal.

use std::io::{Write, stderr};

use crate::live::TakeStatus;
use crate::model::{Key, Keyboard, Micros};
use crate::render::terminal::live_line;

pub struct LiveLine {
    keys: Keyboard,
    transpose: i8,
    /// What is on the screen.
    shown: Option<String>,
}

impl LiveLine {
    pub fn new(keys: Keyboard, transpose: i8) -> Self {
        Self { keys, transpose, shown: None }
    }

    pub fn show(&mut self, take: Option<TakeStatus>) {
        let Some(width) = width() else { return };
        let is_down = |key: Key| {
            let sent = key.transposed(-i32::from(self.transpose));
            take.zip(sent).is_some_and(|(take, sent)| take.is_down(sent))
        };
        let figures =
            take.map(|take| (Micros::from_secs_f64(take.length.as_secs_f64()), take.presses));
        let line = live_line(figures, self.keys, is_down, width);
        if self.shown.as_ref() != Some(&line) {
            draw(self.shown.insert(line));
        }
    }

    /// Erases the line, so that other output can be printed.
    pub fn clear(&mut self) {
        if let Some(width) = self.shown.take().and_then(|_| width()) {
            draw(&" ".repeat(width));
        }
    }
}

impl Drop for LiveLine {
    fn drop(&mut self) {
        self.clear();
    }
}

/// The cursor goes back to the start, so that the `^C` which the terminal echoes cannot wrap.
/// What lies below is erased, since a window that is made narrower folds the old line there.
fn draw(line: &str) {
    let _ = anstream::stderr().write_all(format!("\r{line}\x1b[J\r").as_bytes());
}

/// `None` without a terminal, and for a job in the background, which would draw over the prompt.
fn width() -> Option<usize> {
    #[cfg(unix)]
    if rustix::termios::tcgetpgrp(stderr()).is_ok_and(|group| group != rustix::process::getpgrp()) {
        return None;
    }
    // Some terminals move to the next line as soon as the last column is written.
    terminal_size::terminal_size_of(stderr()).map(|(width, _)| usize::from(width.0) - 1)
}
