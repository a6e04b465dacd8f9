//! The line that shows a take as it is played.

use super::screen::{BAR, QUIET};
use crate::model::{Key, Keyboard, Micros};
use crate::render::phrases::counted;
use crate::render::words::duration;

/// Room for `1 h 05 min, 12,345 notes`, so that the keyboard stays where it is.
const WORDS_WIDTH: usize = 26;

/// `take` is its length and its presses so far. The keyboard is left out where it does not fit.
pub fn live_line(
    take: Option<(Micros, usize)>,
    keys: Keyboard,
    is_down: impl Fn(Key) -> bool,
    width: usize,
) -> String {
    let words = match take {
        Some((length, presses)) => {
            format!("{}, {}", duration(length), counted(presses as i64, "note", "notes"))
        }
        None => "Waiting for notes".into(),
    };
    let white_keys = keys.keys().filter(|key| !key.is_black());
    let Some(spare) = width.checked_sub(WORDS_WIDTH + white_keys.clone().count()) else {
        return format!("{words:width$.width$}");
    };
    // A column is a white key, below, and the black key to its right, above.
    let column = |white: Key| {
        let black = white.transposed(1).filter(|&key| key.is_black() && keys.contains(key));
        let (style, sign) = match (is_down(white), black.map(&is_down)) {
            (true, Some(true)) => (BAR, '█'),
            (true, _) => (BAR, '▄'),
            (false, Some(true)) => (BAR, '▀'),
            (false, Some(false)) => (QUIET, '╵'),
            (false, None) => (QUIET, ' '),
        };
        format!("{0}{sign}{0:#}", style.underline())
    };
    let keyboard: String = white_keys.map(column).collect();
    format!("{words:WORDS_WIDTH$.WORDS_WIDTH$}{keyboard}{:spare$}", "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_fills_its_width_and_shows_the_keys_that_are_down() {
        let line = |width| {
            let take = Some((Micros::from_secs(750), 1234));
            let is_down = |key: Key| [60, 63, 67, 68].contains(&key.number());
            let line = live_line(take, "C4-C5".parse().unwrap(), is_down, width);
            anstream::adapter::strip_str(&line).to_string()
        };
        assert_eq!(line(36), "13 min, 1,234 notes       ▄▀ ╵█╵    ");
        assert_eq!(line(21), "13 min, 1,234 notes  ");
        assert_eq!(line(6), "13 min");
    }
}
