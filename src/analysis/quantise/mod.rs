//! Puts a performance on a grid of beats and bars.
//!
//! [`quantise`] takes a [`QuantiseInput`] and chooses where its beats come from: the file's own tempo
//! map (`file_grid`), the playing (`detect`) or a score (`from_score`). The first gives a whole
//! `Quantisation`, with the help of `tuplets` for a sequenced file and of `click` for a played one.
//! The other two give a `Draft`, which has only the bars and the starts of notes.
//! The draft is finished by choosing readable `lengths`, and by timing the beats with a `Timeline`.
//! Last, `swing` may rewrite either result in straight eighths.

mod bars;
mod click;
pub mod detect;
mod draft;
mod events;
mod file_grid;
mod from_score;
mod lengths;
mod summary;
mod swing;
#[cfg(test)]
mod tests;
mod timeline;
mod tuplets;
mod upbeat;

pub use events::{quantise_events, to_events};
pub use file_grid::fits_the_notes;
pub use summary::summarise;

use crate::error::Message;
use crate::model::{
    BeatChoice, BeatSource, Hand, Match, Metre, Quantisation, QuantiseOptions, Score, Take,
};
use detect::network::{Model, SHIPPED};
use detect::written;
use from_score::Alignment;
pub use upbeat::begin_with_upbeat;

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
#[allow(unnameable_types, reason = "callers only see the `Message` that it becomes")]
pub enum QuantiseError {
    #[error("its file has no tempo map to take beats from")]
    NoTempoMap,
    #[error("too little of it matches the score of one song")]
    NoScore,
    #[error("its file spreads {notes} notes over more than {limit} beats")]
    TooManyBeats { notes: usize, limit: usize },
    #[error("{0} is not a tempo to look for")]
    Tempo(f64),
    #[error("an upbeat has from 0 to 63 beats, and not {0:?}")]
    Upbeat(f64),
    #[error("a given {option} has no effect on beats taken from the {}", beats.name())]
    IdleOption { option: &'static str, beats: BeatSource },
}

impl From<QuantiseError> for Message {
    fn from(error: QuantiseError) -> Self {
        const DETECT: &str = "use --beats detect";
        let hint = match error {
            QuantiseError::NoTempoMap => DETECT.into(),
            QuantiseError::NoScore => {
                format!("add the score with `song add` and run `reanalyse`, or {DETECT}")
            }
            QuantiseError::TooManyBeats { .. } => {
                format!("check the file's tempo and measure numbers, or {DETECT}")
            }
            QuantiseError::Tempo(_) => {
                format!(
                    "give --bpm from {} to {}",
                    QuantiseOptions::BPM.start(),
                    QuantiseOptions::BPM.end()
                )
            }
            QuantiseError::Upbeat(_) => return error.to_string().into(),
            QuantiseError::IdleOption { option, .. } => {
                format!("leave out --{option}, or {DETECT}")
            }
        };
        Self::hinted(error.to_string(), hint)
    }
}

/// Quantises a performance. The same input always gives the same result.
pub fn quantise(
    input: &QuantiseInput,
    options: &QuantiseOptions,
) -> Result<Quantisation, QuantiseError> {
    let mut read = quantise_with(&SHIPPED, input, options)?;
    match options.upbeat {
        Some(beats) if !(0.0..64.0).contains(&beats) => return Err(QuantiseError::Upbeat(beats)),
        Some(beats) if !read.bars.is_empty() => begin_with_upbeat(&mut read, beats),
        _ => {}
    }
    Ok(read)
}

/// As [`quantise`], with another fitted model.
pub fn quantise_with(
    model: &Model,
    input: &QuantiseInput,
    options: &QuantiseOptions,
) -> Result<Quantisation, QuantiseError> {
    if let Some(bpm) = options.bpm.filter(|bpm| !QuantiseOptions::BPM.contains(bpm)) {
        return Err(QuantiseError::Tempo(bpm));
    }
    let take = input.take;
    let aligned = || input.run.and_then(|run| Alignment::new(&take.notes, run));
    let learned = || {
        input.run.filter(|&run| !written::is_too_quick(&take.notes, run))?;
        guided(input, options)
    };
    let from_file = options.beats == BeatChoice::File
        || options.beats == BeatChoice::Auto && !take.events.is_empty();
    let idle = |option, beats| Err(QuantiseError::IdleOption { option, beats });
    let alignment = match options.beats {
        _ if from_file && options.bpm.is_some() => return idle("bpm", BeatSource::File),
        _ if from_file => return file_grid::quantise(input, options),
        BeatChoice::Score if options.bpm.is_some() => return idle("bpm", BeatSource::Score),
        BeatChoice::Score if options.metre.is_some() => return idle("metre", BeatSource::Score),
        BeatChoice::Score => match learned() {
            Some(read) => return Ok(read),
            None => Some(aligned().ok_or(QuantiseError::NoScore)?),
        },
        // A hint means that the user rejects the usual choice, so it leads to detection.
        BeatChoice::Auto if options.bpm.is_none() && file_grid::fits_the_notes(take) => {
            let read = file_grid::quantise(input, options)?;
            return Ok(swung(take, &read, options).unwrap_or(read));
        }
        BeatChoice::Auto if options.bpm.is_none() && options.metre.is_none() => {
            if let Some(read) = learned() {
                return Ok(read);
            }
            // A learned song may have folded a repeat that this take plays.
            let is_learned = input.run.is_some_and(|run| run.score.learned.is_some());
            aligned().filter(|it| it.is_one_run() || is_learned && it.draft.doubt.is_none())
        }
        _ => None,
    };
    Ok(match alignment {
        Some(alignment) => alignment.draft.finish(BeatSource::Score, input, options.grid),
        None => detected(model, input, options),
    })
}

/// Detection that is guided by a learned song, if most of the playing is of one. Hints are ignored.
pub fn guided(input: &QuantiseInput, options: &QuantiseOptions) -> Option<Quantisation> {
    let run = input.run.filter(|run| run.score.learned.is_some())?;
    let (metre, bpm) = written::pulse(&input.take.notes, run)?;
    let pulse = QuantiseOptions { metre: Some(metre), bpm: Some(bpm), ..options.clone() };
    let draft = detect::read(&SHIPPED, input, &pulse, Some(run));
    let read = draft.finish(BeatSource::Score, input, options.grid);
    Some(swung(input.take, &read, options).unwrap_or(read))
}

fn detected(model: &Model, input: &QuantiseInput, options: &QuantiseOptions) -> Quantisation {
    let detect = |options: &QuantiseOptions| {
        detect::read(model, input, options, None).finish(BeatSource::Detect, input, options.grid)
    };
    let read = detect(options);
    let Some(straight) = swung(input.take, &read, options) else { return read };
    if options.metre.is_some() || straight.bars[0].metre.beats() != 2 {
        return Quantisation { doubt: None, ..straight };
    }
    // Swing is written four beats to the bar, so the bar lines are looked for again.
    let metre =
        if read.bars[0].metre.is_compound() { Metre::new(12, 8) } else { Some(Metre::COMMON) };
    let bpm = summarise(input.take, &read).tempo.map(|tempo| tempo.bpm);
    let in_four = detect(&QuantiseOptions { metre, bpm, ..options.clone() });
    swung(input.take, &in_four, options).unwrap_or(straight)
}

/// A grid or a compound metre that the user asked for rules out swing.
fn swung(take: &Take, read: &Quantisation, options: &QuantiseOptions) -> Option<Quantisation> {
    let is_literal = options.grid.is_some() || options.metre.is_some_and(Metre::is_compound);
    if is_literal { None } else { swing::straightened(take, read) }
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
