//! Tells the three text formats apart, and from other text, even when they are mistyped.

use super::events;
use super::lines::{Line, key, lines};
use crate::model::Format;

const LINES_JUDGED: usize = 200;
const WORDS_JUDGED: usize = 32;

/// The format that most lines resemble, if at least half of them belong to it.
pub fn sniff(text: &str) -> Option<Format> {
    let (numbers, others): (Vec<_>, Vec<_>) =
        lines(text).take(LINES_JUDGED).partition(|line| line.lone_number().is_some());
    let is_end_mark = |line: &Line| matches!(line.lone_number(), Some(0 | -1));
    if others.is_empty() && !numbers.is_empty() && numbers.iter().all(is_end_mark) {
        return Some(Format::Fingered);
    }
    // A count or an end mark on a line of its own is good evidence. Without one, mistyped lines get
    // no vote.
    let is_framed = !numbers.is_empty();
    let shapes: Vec<_> = others.iter().filter_map(|&line| shape(line, is_framed)).collect();
    let votes = |format: &Format| shapes.iter().filter(|&shape| shape == format).count();
    let best = [Format::Solfege, Format::Events, Format::Fingered].into_iter().max_by_key(votes)?;
    let votes = votes(&best);
    (votes > 0 && votes + numbers.len().min(2 * votes) >= others.len() - shapes.len())
        .then_some(best)
}

/// The first line that belongs to none of the formats.
pub fn first_stray_line(text: &str) -> Option<Line<'_>> {
    lines(text).find(|&line| line.lone_number().is_none() && shape(line, true).is_none())
}

fn shape(line: Line<'_>, is_framed: bool) -> Option<Format> {
    let words: Vec<_> = line.words().take(WORDS_JUDGED).collect();
    let is_key = |text: &str| key(text).is_some();
    // This accepts a name with no octave, with too high an octave, or joined to the next name.
    let is_near_key = |text: &str| {
        is_key(&format!("{}4", text.trim_end_matches(char::is_numeric)))
            || text.split_once(['-', '/', '.']).is_some_and(|(first, _)| is_key(first))
    };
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
        // A strike with a thousands mark, or with its keys as numbers.
        [Some(_), Some(_), Some(_), Some(_), None, ..] if keys > 0 => Some(Format::Fingered),
        [Some(10..), Some(count @ 1..=10), Some(1..=10), Some(_), ..]
            if is_framed && words.len() == 2 + 2 * count as usize =>
        {
            Some(Format::Fingered)
        }
        [Some(0 | 1), None, Some(_), Some(_), Some(_)] if keys > 0 => Some(Format::Events),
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
