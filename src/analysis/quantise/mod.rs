//! Puts a performance on a grid of beats and bars.
//!
//! [`quantise`] takes a [`QuantiseInput`] and chooses where its beats come from: the file's own tempo
//! map (`file_grid`), the playing (`detect`) or a score (`from_score`). The first gives a whole
//! `Quantisation`. The other two give a `Draft`, which has only the bars and the starts of notes.
//! The draft is finished by choosing readable `lengths`, and by timing the beats with a `Timeline`.

mod bars;
mod detect;
mod draft;
mod events;
mod file_grid;
mod from_score;
mod lengths;
mod summary;
#[cfg(test)]
mod tests;
mod timeline;

use std::ops::RangeInclusive;

pub use events::{quantise_events, to_events};
pub use summary::summarise;

use crate::model::{
    BeatChoice, BeatSource, Hand, Match, Quantisation, QuantiseOptions, Score, Take,
};
use from_score::Alignment;

/// The tempos that a hint may name, in beats a minute.
const HINTED_BPM: RangeInclusive<f64> = 10.0..=400.0;

/// A performance to quantise, with its hands and its score.
#[derive(Clone, Copy, Debug)]
pub struct QuantiseInput<'a> {
    pub take: &'a Take,
    /// One per note.
    pub hands: &'a [Hand],
    /// Given when most of the performance was matched to one song.
    pub run: Option<ScoreRun<'a>>,
}

/// The score of the song that makes up most of a performance, and where each note matched it.
#[derive(Clone, Copy, Debug)]
pub struct ScoreRun<'a> {
    pub score: &'a Score,
    /// One per note.
    pub matches: &'a [Option<Match>],
}

/// Why a performance cannot be quantised as asked.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum QuantiseError {
    #[error("its file has no tempo map to take beats from; use --beats detect")]
    NoTempoMap,
    #[error(
        "too little of it matches the score of one song; add the score with `song add` and run \
         `reanalyse`, or use --beats detect"
    )]
    NoScore,
    #[error(
        "its file spreads {notes} notes over more than {limit} beats; check the file's tempo and \
         measure numbers, or use --beats detect"
    )]
    TooManyBeats { notes: usize, limit: usize },
    #[error(
        "{0} is not a tempo to look for; give --bpm from {min} to {max}",
        min = HINTED_BPM.start(),
        max = HINTED_BPM.end()
    )]
    Tempo(f64),
    #[error("{hint} has no effect on beats taken from the {}; leave it out, or use --beats detect", beats.name())]
    IdleHint { hint: &'static str, beats: BeatSource },
}

/// Quantises a performance. The same input always gives the same result.
pub fn quantise(
    input: &QuantiseInput,
    options: &QuantiseOptions,
) -> Result<Quantisation, QuantiseError> {
    if let Some(bpm) = options.bpm.filter(|bpm| !HINTED_BPM.contains(bpm)) {
        return Err(QuantiseError::Tempo(bpm));
    }
    let take = input.take;
    let aligned = || input.run.and_then(|run| Alignment::new(&take.notes, run));
    let from_file = options.beats == BeatChoice::File
        || options.beats == BeatChoice::Auto && !take.events.is_empty();
    let idle = |hint, beats| Err(QuantiseError::IdleHint { hint, beats });
    let alignment = match options.beats {
        _ if from_file && options.bpm.is_some() => return idle("--bpm", BeatSource::File),
        _ if from_file => return file_grid::quantise(take, options),
        BeatChoice::Score if options.bpm.is_some() => return idle("--bpm", BeatSource::Score),
        BeatChoice::Score if options.metre.is_some() => return idle("--metre", BeatSource::Score),
        BeatChoice::Score => Some(aligned().ok_or(QuantiseError::NoScore)?),
        // A hint means that the user rejects the usual choice, so it leads to detection.
        BeatChoice::Auto if options.bpm.is_none() && file_grid::fits_the_notes(take) => {
            return file_grid::quantise(take, options);
        }
        BeatChoice::Auto if options.bpm.is_none() && options.metre.is_none() => {
            aligned().filter(Alignment::is_one_run)
        }
        _ => None,
    };
    Ok(match alignment {
        Some(alignment) => alignment.draft.finish(BeatSource::Score, input, options.grid),
        None => detect::read(input, options).finish(BeatSource::Detect, input, options.grid),
    })
}

/// The multiple of `step` nearest to `value`; a tie goes to the later one.
fn nearest_multiple(value: i64, step: i64) -> i64 {
    value.saturating_add(step / 2).div_euclid(step) * step
}

/// The value below which this share of `values` lies. Reorders them.
fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
