//! Tells the three text formats apart, and from other text, even when they are mistyped.

use super::events;
use super::lines::{Line, Word, lines};
use crate::model::{Format, Key};

const LINES_JUDGED: usize = 200;
const WORDS_JUDGED: usize = 32;

/// The format that most lines resemble, if at least half of them belong to it.
pub fn sniff(text: &str) -> Option<Format> {
    let is_lone_number = |line: &Line| line.lone_word().and_then(Word::integer).is_some();
    let (numbers, others): (Vec<_>, Vec<_>) =
        lines(text).take(LINES_JUDGED).partition(is_lone_number);
    // Counts and end marks stand alone on their lines. Without any, only exact lines are believed.
    let is_framed = !numbers.is_empty();
    let shapes: Vec<_> = others.iter().filter_map(|&line| shape(line, is_framed)).collect();
    let votes = |format: &Format| shapes.iter().filter(|&shape| shape == format).count();
    let best = [Format::Solfege, Format::Events, Format::Fingered].into_iter().max_by_key(votes)?;
    let votes = votes(&best);
    (votes > 0 && votes + numbers.len().min(2 * votes) >= others.len() - shapes.len())
        .then_some(best)
}

fn shape(line: Line<'_>, is_framed: bool) -> Option<Format> {
    let words: Vec<_> = line.words().take(WORDS_JUDGED).collect();
    let is_key = |text: &str| text.parse::<Key>().is_ok();
    // A name without its octave, or with one that is too high.
    let is_near_key = |text: &str| is_key(&format!("{}4", text.trim_end_matches(char::is_numeric)));
    let keys = words.iter().filter(|word| is_key(word.text) || is_framed && is_near_key(word.text));
    let keys = keys.count();
    let numbers: Vec<_> = words.iter().map(|word| word.integer()).collect();
    let figures = numbers.iter().flatten().count();
    match numbers[..] {
        [_, Some(_), Some(_), None, ..] | [Some(_), Some(_), None, ..] if keys > 0 => {
            Some(Format::Fingered)
        }
        [Some(_), Some(0)] | [Some(_), Some(1..=10), Some(_), None] if is_framed => {
            Some(Format::Fingered)
        }
        [Some(0..=9), Some(_), _, _, ..] if is_framed && figures >= 4 && words.len() <= 6 => {
            Some(Format::Events)
        }
        _ if events::event(line).is_ok() => Some(Format::Events),
        // The end of a wrapped strike.
        [Some(2..=10), None] | [Some(1..=10), None, Some(1..=10), ..] if keys > 0 && is_framed => {
            Some(Format::Fingered)
        }
        _ if keys > 0 && 2 * keys >= words.len() - figures.min(1) => Some(Format::Solfege),
        _ => None,
    }
}
