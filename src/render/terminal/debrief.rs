//! How a take or a session went.

use super::screen::{QUIET, STRONG, Screen};
use crate::model::Debrief;
use crate::render::Wording;
use crate::render::phrases::debrief::{closing, piece};

pub fn debrief(debrief: &Debrief, wording: Wording) -> String {
    let mut screen = Screen::default();
    write(&mut screen, debrief, wording);
    screen.finish()
}

pub(super) fn write(screen: &mut Screen, debrief: &Debrief, wording: Wording) {
    for (title, lines) in debrief.pieces.iter().map(piece) {
        screen.indented("  ", STRONG, &title);
        lines.iter().for_each(|line| screen.indented("    ", Default::default(), line));
    }
    if let Some(words) = closing(debrief, wording) {
        screen.indented("  ", QUIET, &words);
    }
}
