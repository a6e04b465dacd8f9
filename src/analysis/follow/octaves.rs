//! A second look at playing that resembles a song but fits it badly, with octaves ignored.
//!
//! Learners sometimes play a whole piece with one hand an octave from where it is written. The other
//! hand's grams still shortlist the song, but the search finds half of the notes wrong. Such a
//! stretch is searched again with every key folded into one octave.

use std::collections::BTreeMap;
use std::ops::Range;

use super::observations::Observations;
use super::search::{self, Candidates};
use super::shortlist::Shortlist;
use super::traceback::Run;
use super::{Repertoire, SongIndex, evidence};

/// A run is left as it is if it matches this share of its presses, and is not short.
const GOOD_FIT: f32 = 0.8;
/// A shorter stretch holds too little evidence once octaves are ignored.
const SHORTEST_STRETCH: usize = 32;
/// One song must lead the shortlists for this share of a stretch.
const LEADING_SHARE: f32 = 0.4;
/// The folded runs must match this many times as many presses as the runs that they replace.
const CLEARLY_MORE: f32 = 1.2;

/// Replaces the runs of each badly explained stretch, if ignoring octaves explains it much better.
pub fn reconsider(
    repertoire: &Repertoire,
    observed: &Observations,
    shortlists: &[Shortlist],
    runs: Vec<Run>,
) -> Vec<Run> {
    let second_look = |stretch: Range<usize>, poor: Vec<Run>| {
        let needed = CLEARLY_MORE * matched(&poor);
        let song = (needed < GOOD_FIT * stretch.len() as f32).then(|| leader(shortlists, &stretch));
        let Some(song) = song.flatten() else { return poor };
        let folded = observed.folded(stretch.clone());
        let found = search::runs(repertoire, &folded, Candidates::Given(song));
        let mut found = evidence::convincing(repertoire, &folded, found);
        found.iter_mut().for_each(|run| run.first += stretch.start);
        let presses = found.iter().map(|run| run.verdicts.len()).sum::<usize>() as f32;
        if matched(&found) > needed.max(GOOD_FIT * presses) { found } else { poor }
    };
    let (mut result, mut poor, mut start) = (Vec::new(), Vec::new(), 0);
    for run in runs {
        if (run.matches().count() as f32)
            < GOOD_FIT * run.verdicts.len().max(SHORTEST_STRETCH) as f32
        {
            poor.push(run);
            continue;
        }
        result.extend(second_look(start..run.first, std::mem::take(&mut poor)));
        start = run.notes().end;
        result.push(run);
    }
    result.extend(second_look(start..observed.presses.len(), poor));
    result
}

fn matched(runs: &[Run]) -> f32 {
    runs.iter().flat_map(Run::matches).count() as f32
}

/// The song that most of a long enough stretch resembles.
fn leader(shortlists: &[Shortlist], stretch: &Range<usize>) -> Option<SongIndex> {
    if stretch.len() < SHORTEST_STRETCH {
        return None;
    }
    let mut led = BTreeMap::<SongIndex, usize>::new();
    let first = shortlists.partition_point(|it| it.from <= stretch.start).saturating_sub(1);
    for (at, shortlist) in
        shortlists.iter().enumerate().skip(first).take_while(|(_, it)| it.from < stretch.end)
    {
        let end = shortlists.get(at + 1).map_or(stretch.end, |next| next.from.min(stretch.end));
        if let Some(&song) = shortlist.songs.first() {
            *led.entry(song).or_default() += end - shortlist.from.max(stretch.start);
        }
    }
    let (song, presses) = led.into_iter().max_by_key(|&(_, presses)| presses)?;
    (presses as f32 >= LEADING_SHARE * stretch.len() as f32).then_some(song)
}
