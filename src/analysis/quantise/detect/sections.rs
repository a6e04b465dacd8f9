//! Cuts a performance into the sections that have their own metre and tempo.
//!
//! A new section begins only at a stop, and only if what follows fits its own pulse far better.

use std::ops::Range;

use super::Passage;
use super::choice::Judge;
use super::classes::{Pulse, Style};
use super::network::Model;
use crate::model::QuantiseOptions;

/// A stop lasts at least this many seconds, and this many of the gaps around it.
const BREAK: f32 = 1.2;
const BREAK_GAPS: f32 = 3.0;
/// In chords.
const SHORTEST_SECTION: usize = 24;
/// A section's own pulse must gain this much for each chord, and this much more in all.
const OWN_GAIN: f32 = 3.0;
const OWN_COST: f32 = 15.0;

/// Chords that share a pulse.
pub struct Section {
    pub chords: Range<usize>,
    pub style: Style,
    pub pulse: Pulse,
    /// A different pulse that fits almost as well.
    pub runner_up: Option<Pulse>,
}

/// In order, and covering the passage, which has at least one chord. A hint holds for all of it.
pub fn sections(model: &Model, passage: Passage, options: &QuantiseOptions) -> Vec<Section> {
    let hinted = options.bpm.map(|bpm| 60.0 / bpm as f32);
    let odds = passage.odds(model, None);
    let judge = |chords: &Range<usize>| {
        Judge::new(model, passage.part(chords.clone()), &odds[chords.clone()])
    };
    let choose = |judge: Judge, chords: Range<usize>| {
        let (pulse, runner_up) = judge.choose(options.metre, hinted);
        Section { chords, style: judge.style(), pulse, runner_up }
    };
    let all = 0..passage.chords.len();
    let whole = choose(judge(&all), all);
    let blocks = blocks(passage);
    if blocks.len() == 1 || options.metre.is_some() || hinted.is_some() {
        return vec![whole];
    }
    let mut sections: Vec<Section> = Vec::new();
    for chords in blocks {
        let judge = judge(&chords);
        let own = judge.favourite_cost() + OWN_GAIN + OWN_COST / chords.len() as f32;
        let section = match sections
            .last()
            .into_iter()
            .chain([&whole])
            .find(|known| judge.cost(known.pulse) <= own)
        {
            Some(known) => Section { chords, ..*known },
            None => choose(judge, chords),
        };
        match sections.last_mut() {
            Some(last) if last.pulse.is_like(section.pulse) => last.chords.end = section.chords.end,
            _ => sections.push(section),
        }
    }
    sections
}

/// Cuts a passage at the stops where a new section could begin.
fn blocks(passage: Passage) -> Vec<Range<usize>> {
    let chords = passage.chords;
    let mut starts = vec![0];
    for at in SHORTEST_SECTION..chords.len().saturating_sub(SHORTEST_SECTION) {
        let gap = |at: usize| chords[at].since(&chords[at - 1]);
        let pace = |from: usize| chords[from + 8].since(&chords[from]) / 8.0;
        let is_stop = gap(at) > BREAK.max(BREAK_GAPS * pace(at - 9).min(pace(at)));
        if is_stop && at - starts[starts.len() - 1] >= SHORTEST_SECTION {
            starts.push(at);
        }
    }
    starts.push(chords.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
