//! The lines and words of the three text formats, without their comments.

use std::ops::RangeInclusive;

use crate::formats::FormatError;
use crate::formats::decode::{folded, quoted};
use crate::model::Key;

/// A line with at least one word on it.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    text: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub line: usize,
    pub text: &'a str,
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let all = (1..).zip(text.split('\n'));
    all.map(|(number, text)| Line { number, text: without_comment(text) })
        .filter(|line| line.words().next().is_some())
}

/// Cuts off a comment. `#`, `;` and `%` start one only at the start of a word, because `F#4` and
/// `Do4; Re4` are notes.
fn without_comment(line: &str) -> &str {
    let opens_comment = |&(at, sign): &(usize, &str)| match sign {
        "/" => line[at..].starts_with("//"),
        ";" => line[..at].chars().next_back().is_none_or(char::is_whitespace),
        _ => line[..at].chars().next_back().is_none_or(is_separator),
    };
    line.match_indices(['#', ';', '%', '/']).find(opens_comment).map_or(line, |(at, _)| &line[..at])
}

/// Words are separated by spaces, by bar lines, and by what a spreadsheet puts around its cells.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '|' | '"' | '\0')
}

/// Reads the name of a key. Phones put a variation selector after ♯ and ♭, and some keyboards type
/// full-width signs, so those are accepted too.
pub fn key(text: &str) -> Option<Key> {
    let plain = || folded(text).replace(['\u{fe0e}', '\u{fe0f}', '♮'], "").parse().ok();
    text.parse().ok().or_else(|| if text.is_ascii() { None } else { plain() })
}

impl<'a> Line<'a> {
    pub fn words(self) -> impl Iterator<Item = Word<'a>> + Clone {
        let texts = self.text.split(is_separator).filter(|text| !text.is_empty());
        texts.map(move |text| Word { line: self.number, text })
    }

    /// The line's word, if it has only one.
    pub fn lone_word(self) -> Option<Word<'a>> {
        let mut words = self.words();
        words.next().filter(|_| words.next().is_none())
    }

    /// The line's number, if it has nothing else: a count or an end mark.
    pub fn lone_number(self) -> Option<i64> {
        self.lone_word()?.integer()
    }

    /// An error that shows the line and says what should stand there.
    pub fn is_not(self, expected: &str) -> FormatError {
        Word { line: self.number, text: self.text.trim() }.is_not(expected)
    }
}

impl Word<'_> {
    /// Reads a whole number. Word processors turn the minus of `-1` into a dash and spreadsheets
    /// add `.0`, so both are accepted.
    pub fn integer(self) -> Option<i64> {
        let text = self.text.strip_suffix(".0").unwrap_or(self.text);
        match text.strip_prefix(['−', '–', '—', '‐', '‑']) {
            Some(digits) => digits.parse::<i64>().ok()?.checked_neg(),
            None => text.parse().ok(),
        }
    }

    /// Reads a number that must lie in `range`. `what` names it in the error, as in "a beat".
    pub fn within(self, range: RangeInclusive<i64>, what: &str) -> Result<i64, FormatError> {
        self.integer().filter(|number| range.contains(number)).ok_or_else(|| {
            self.is_not(&format!(
                "{what}; write a number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn key(self) -> Result<Key, FormatError> {
        key(self.text).ok_or_else(|| {
            self.is_not(
                "a key; write a name, an optional # or b and the octave, such as C4, F#3 or Sib2",
            )
        })
    }

    pub fn is_not(self, expected: &str) -> FormatError {
        FormatError::at_line(self.line, format!("{} is not {expected}", quoted(self.text)))
    }
}
