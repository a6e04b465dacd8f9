//! A second look at playing that resembles a song but fits it badly, with octaves ignored.
//!
//! Learners sometimes play a whole piece with one hand an octave from where it is written. The search
//! then finds half of the notes wrong, or no song at all. Such a stretch is searched again with every
//! key folded into one octave.

use std::collections::BTreeMap;
use std::ops::Range;

use super::candidate::Candidate;
use super::observations::Observations;
use super::search::{self, Sought};
use super::shortlist::Shortlist;
use super::traceback::{GOOD_FIT, Run, matched};
use super::{Repertoire, evidence};

/// A shorter stretch holds too little evidence once octaves are ignored.
const SHORTEST_STRETCH: usize = 32;
/// One song must lead the shortlists for this share of a stretch.
const LEADING_SHARE: f32 = 0.4;
/// Folded grams have no index, so songs are tried one by one. That is done only for the latest few that
/// are short enough for a beginner, counted in grams, and with a sample of this many presses.
const MOST_SHORT_SONGS: usize = 64;
const SHORT_SONG: usize = 1000;
const SAMPLE: usize = 256;
/// The song must have more than this share of the sample's grams.
const SHARED_GRAMS: f32 = 0.08;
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
        if stretch.len() < SHORTEST_STRETCH || needed >= GOOD_FIT * stretch.len() as f32 {
            return poor;
        }
        let folded = observed.folded(stretch.clone());
        let song =
            leader(shortlists, &stretch).or_else(|| likeliest_short_song(repertoire, &folded));
        let Some(song) = song else { return poor };
        let found = search::runs(repertoire, &folded, Sought::Given(song));
        let mut found = evidence::convincing(repertoire, &folded, found);
        found.iter_mut().for_each(|run| run.first += stretch.start);
        let presses = found.iter().map(|run| run.verdicts.len()).sum::<usize>() as f32;
        if matched(&found) > needed.max(GOOD_FIT * presses) { found } else { poor }
    };
    let (mut result, mut poor, mut start) = (Vec::new(), Vec::new(), 0);
    for run in runs {
        if !run.fits_well() {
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

/// The short song that has most of the folded grams. Where the hands always play together, no gram
/// survives the change of octave, so the shortlists are no guide.
fn likeliest_short_song(repertoire: &Repertoire, folded: &Observations) -> Option<Candidate> {
    let sample = folded.presses.iter().step_by(folded.presses.len().div_ceil(SAMPLE));
    let grams: Vec<_> = sample.filter_map(|press| press.gram).collect();
    let short = repertoire.originals().filter(|(song, _)| song.template.gram_count() <= SHORT_SONG);
    let songs: Vec<_> = short.map(|(_, at)| Candidate::as_written(at)).collect();
    let shared = |&song: &Candidate| {
        let reference = repertoire.reference(song, folded);
        (grams.iter().filter(|&&gram| !reference.positions_of(gram).is_empty()).count(), song)
    };
    let (count, song) = songs.iter().rev().take(MOST_SHORT_SONGS).map(shared).max()?;
    (count as f32 > SHARED_GRAMS * grams.len() as f32).then_some(song)
}

/// The song that most of a stretch resembles.
fn leader(shortlists: &[Shortlist], stretch: &Range<usize>) -> Option<Candidate> {
    let mut led = BTreeMap::<Candidate, usize>::new();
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
