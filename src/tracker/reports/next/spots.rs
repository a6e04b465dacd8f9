//! Trouble spots as passages to practise.

use std::ops::Range;

use super::study::{Studies, Study};
use super::suggestion;
use crate::error::Result;
use crate::model::{BarPractice, BarTally, Reason, Score, Song, Suggestion, Trouble};

/// Trouble spots with at most this many bars between them are one passage, up to the longest.
const LONGEST_GAP: usize = 1;
const LONGEST_PASSAGE: usize = 8;
/// A remedy starts at this share of the written tempo or the player's own, whichever is slower.
pub const SLOWER: f64 = 0.8;

/// A passage to practise, and the indices of its bars.
pub type Spot = (Range<usize>, Suggestion);

/// A song's trouble passages, the worst first. Today's playing changes what is said of them but not
/// their order, so that the plan holds still: mended ones are ticked off, and new ones come last.
pub fn of_song(studies: &mut Studies, song: &Song) -> Result<Vec<Spot>> {
    let Some(study) = studies.of(song)? else { return Ok(Vec::new()) };
    let mut now = passages(&study.bars);
    let mut spots = Vec::new();
    if let (before, [_, ..]) = study.history.split_at(studies.today) {
        for morning in passages(&study.history.judged(before)) {
            let overlaps = |it: &Range<usize>| it.start < morning.end && morning.start < it.end;
            match now.iter().position(overlaps) {
                Some(at) => spots.push(now.remove(at)),
                None if !spots.iter().any(overlaps) => spots.push(morning),
                None => {}
            }
        }
    }
    spots.extend(now);
    let advise = |passage: Range<usize>| {
        let mut advice = advice(song, &study, passage.clone());
        advice.played = study.time_since(studies.today, &passage);
        (passage, advice)
    };
    Ok(spots.into_iter().map(advise).collect())
}

/// Neighbouring trouble spots as passages, the one with the worst bar first.
fn passages(bars: &[BarPractice]) -> Vec<Range<usize>> {
    let mut spans = Vec::<Range<usize>>::new();
    for (at, bar) in bars.iter().enumerate() {
        let Some(trouble) = &bar.trouble else { continue };
        match spans.last_mut() {
            Some(span) if at <= span.end + LONGEST_GAP && at < span.start + LONGEST_PASSAGE => {
                span.end = at + 1;
            }
            // A stop is cured by practising the way into its bar.
            _ => spans.push(at.saturating_sub(usize::from(trouble.stops.is_some()))..at + 1),
        }
    }
    let severity = |span: &Range<usize>| {
        let spots = bars[span.clone()].iter().filter_map(|bar| bar.trouble.as_ref());
        spots.map(Trouble::severity).fold(0.0, f64::max)
    };
    spans.sort_by(|one, other| severity(other).total_cmp(&severity(one)));
    spans
}

fn advice(song: &Song, study: &Study, passage: Range<usize>) -> Suggestion {
    let range = Some(BarPractice::range(&study.bars, passage.start, passage.end - 1));
    let mut bars = Vec::from_iter(&study.bars[passage.clone()]);
    BarPractice::put_trouble_first(&mut bars);
    let spots = Vec::from_iter(bars.iter().filter_map(|it| Some((it.name(), it.trouble.clone()?))));
    match spots.is_empty() {
        true => Suggestion { is_done: true, ..suggestion(song, range, Reason::Mended, None) },
        false => suggestion(song, range, Reason::Trouble(spots), remedy_tempo(study, passage)),
    }
}

/// A bar with half of its notes missing can seem very fast, so the bars either side are heard too.
pub fn remedy_tempo(study: &Study, passage: Range<usize>) -> Option<f64> {
    let around = passage.start.saturating_sub(1)..study.bars.len().min(passage.end + 1);
    let written =
        study.score.as_ref().and_then(|it| written_tempo(it, &study.bars[around.clone()]));
    let own = study.tempo(passage)?;
    Some(SLOWER * [study.tempo(around), written].into_iter().flatten().fold(own, f64::min))
}

/// The tempo that the score gives to its first pass through these bars.
fn written_tempo(score: &Score, bars: &[BarPractice]) -> Option<f64> {
    let written = bars.first()?.written..=bars.last()?.written;
    let is_in = |bar: u32| written.contains(&score.bars[bar as usize].written);
    let notes = score.notes.iter().filter(|note| !note.grace).skip_while(|note| !is_in(note.bar));
    let mut notes = notes.take_while(|note| is_in(note.bar));
    let (first, last) = (notes.next()?, notes.last()?);
    let (timed, elapsed) = (last.start - first.start, last.note.onset - first.note.onset);
    BarTally { timed, elapsed, ..BarTally::default() }.tempo()
}
