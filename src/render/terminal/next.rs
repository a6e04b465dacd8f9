//! `report next`: what to practise, and why.

use super::screen::{QUIET, STRONG, Screen, Text, styled};
use crate::model::Suggestion;
use crate::render::columns::goals::{NOTHING_NEXT, reason, task};

pub fn next(suggestions: &[Suggestion], filter: &str) -> String {
    let mut screen = Screen::titled("Practise next", filter);
    list(&mut screen, suggestions);
    screen.finish()
}

pub(super) fn list(screen: &mut Screen, suggestions: &[Suggestion]) {
    if suggestions.is_empty() {
        screen.paragraph(QUIET, NOTHING_NEXT);
    }
    for (number, suggestion) in (1..).zip(suggestions) {
        screen.line(Text::from(format!("{number:>3}. ")).and(styled(STRONG, task(suggestion))));
        screen.line(format!("     {}", reason(&suggestion.reason)));
    }
}
