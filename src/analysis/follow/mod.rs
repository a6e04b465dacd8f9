//! Score following: which songs a performance holds, and where in them each note lies.
//!
//! A `Repertoire` holds a stored `Template` for each song. To follow a performance, it groups the
//! notes into chords and pauses (`Observations`) and looks up short sequences of keys, called
//! grams, in an `Index`. That gives a `Shortlist` of likely songs for each stretch. Those songs are
//! unpacked as `Reference` scores, and a beam search moves `Cursor`s through them. The search
//! always competes with the hypothesis that nothing known is being played (`PatternModel`), and
//! `lead_in` traces what it finds back to the real start.
//!
//! The result is a list of `Run`s, each of which goes forward through one score. `evidence` drops
//! the runs that could be chance. What fits badly gets a second look: in other keys (`transposed`),
//! with one hand an octave out (`octaves`), and as a lead sheet (`melody`). Then `bridge` joins runs
//! across a botched bar, `settle` classifies every note, and `Tallies` sums them by bar. Reports later
//! call `judge` on the stored tallies to find the trouble spots. `live` and `drill` do the same to
//! playing that is still going on.

mod barring;
mod bridge;
mod candidate;
mod catalogue;
mod compact_score;
mod cursor;
mod drill;
mod evidence;
mod figures;
mod grams;
mod guide;
mod index;
mod lead_in;
mod lead_sheet;
mod live;
mod melody;
mod observation;
mod observations;
mod octaves;
mod reference;
mod search;
mod settle;
mod shortlist;
mod surprise;
mod tally;
mod template;
#[cfg(test)]
mod tests;
mod time_map;
mod timing;
mod traceback;
mod transposed;
mod trouble;
mod visits;

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use barring::score_of_take;
pub use catalogue::Catalogue;
pub use drill::Drill;
pub use guide::{Guide, Pass, pauses};
pub use live::Tracking;
pub use template::Template;
pub use trouble::judge;

use crate::model::{Following, Note, Passage, SongId};
use candidate::{Candidate, SongIndex};
use index::Index;
use observations::Observations;
use reference::Reference;
use search::Sought;
use shortlist::{Keys, Shortlist, shortlists};
use tally::Tallies;
use traceback::{GOOD_FIT, Run, matched};

/// Up to this many performances scan the stored grams. More make it worth building the whole index.
const MOST_SCANS: usize = 4;

/// A run of this many matches is more than a bar or two of a stock accompaniment.
const SURE_RUN: usize = 24;

/// The songs that have scores, ready to be recognised.
#[derive(Debug, Default)]
pub struct Repertoire {
    songs: Vec<KnownSong>,
    /// For each song, the logarithm of its share of all grams.
    log_shares: Vec<f32>,
    has_lead_sheets: bool,
    /// Built once `scans` shows that many performances are coming.
    index: OnceLock<Index>,
    scans: AtomicUsize,
}

#[derive(Debug)]
struct KnownSong {
    id: SongId,
    template: Template,
    /// Whether an earlier song has the same score. A copy could only tie, so it is not indexed.
    is_copy: bool,
    /// Unpacked on first use, since most songs are never a candidate.
    reference: OnceLock<Reference>,
    /// The same with every key moved into one octave.
    folded: OnceLock<Reference>,
}

impl KnownSong {
    fn new(id: SongId, template: Template, is_copy: bool) -> Self {
        Self { id, template, is_copy, reference: OnceLock::new(), folded: OnceLock::new() }
    }
}

impl Repertoire {
    pub fn new(mut songs: Vec<(SongId, Template)>) -> Self {
        songs.sort_by_key(|&(id, _)| id);
        let mut seen = HashSet::new();
        let copies: Vec<bool> = songs.iter().map(|(_, template)| !seen.insert(template)).collect();
        let song = |((id, template), is_copy)| KnownSong::new(id, template, is_copy);
        let mut repertoire =
            Self { songs: songs.into_iter().zip(copies).map(song).collect(), ..Self::default() };
        let total = repertoire.gram_count() as f32;
        let log_share = |song: &KnownSong| (song.template.gram_count() as f32 / total).ln();
        repertoire.log_shares = repertoire.songs.iter().map(log_share).collect();
        repertoire.has_lead_sheets = repertoire.songs.iter().any(|it| it.template.is_lead_sheet());
        repertoire
    }

    /// Builds the index now, so that no performance has to wait for it.
    pub fn build_index(&self) {
        self.scans.store(MOST_SCANS + 1, Ordering::Relaxed);
        self.shortlists(&Observations::new(&[]), Keys::WRITTEN);
    }

    /// Splits a performance, whose notes are in order of onset, into passages of known songs.
    pub fn follow(&self, notes: &[Note]) -> Following {
        if self.songs.is_empty() {
            return Following { placements: vec![None; notes.len()], ..Following::default() };
        }
        let observed = Observations::new(notes);
        let runs = bridge::join(self, &observed, self.recognise(&observed, notes));
        Following { passages: self.passages(&observed, &runs), ..self.place(observed, &runs) }
    }

    /// Follows a performance that is known to be this song. The whole of it becomes one passage,
    /// even if no bar can be identified or the song has no score.
    pub fn follow_song(&self, notes: &[Note], song: SongId) -> Following {
        let observed = Observations::new(notes);
        let runs = match self.songs.binary_search_by_key(&song, |song| song.id) {
            Ok(index) => self.find_bars(&observed, notes, index as SongIndex),
            Err(_) => Vec::new(),
        };
        let runs = bridge::join(self, &observed, runs);
        let semitones = runs.first().map_or(0, |run| run.song.semitones);
        let whole =
            (!notes.is_empty()).then_some(Passage { song, notes: 0..notes.len(), semitones });
        Following { passages: whole.into_iter().collect(), ..self.place(observed, &runs) }
    }

    /// How many presses each song matches in runs that are long and three quarters right. It takes
    /// no second look, and so is much quicker than `follow`.
    pub fn matches_as_written(&self, notes: &[Note]) -> BTreeMap<SongId, usize> {
        let mut matches = BTreeMap::new();
        if self.songs.is_empty() {
            return matches;
        }
        for run in self.first_look(&Observations::new(notes)).1 {
            let count = run.matches().count();
            if count >= SURE_RUN && 4 * count >= 3 * run.verdicts.len() {
                *matches.entry(self.id(run.song)).or_default() += count;
            }
        }
        matches
    }

    fn first_look(&self, observed: &Observations) -> (Vec<Shortlist>, Vec<Run>) {
        self.scans.fetch_add(1, Ordering::Relaxed);
        let shortlists = self.shortlists(observed, Keys::WRITTEN);
        let runs = search::runs(self, observed, Sought::Shortlisted(&shortlists));
        (shortlists, evidence::convincing(self, observed, runs))
    }

    /// The runs that can be believed, through any songs in any keys.
    fn recognise(&self, observed: &Observations, notes: &[Note]) -> Vec<Run> {
        let (shortlists, runs) = self.first_look(observed);
        let runs = transposed::reconsider(self, observed, runs);
        let runs = octaves::reconsider(self, observed, &shortlists, runs);
        if self.has_lead_sheets { melody::add_runs(self, observed, notes, runs) } else { runs }
    }

    /// The runs through one song, in the key that most of the playing has.
    fn find_bars(&self, observed: &Observations, notes: &[Note], index: SongIndex) -> Vec<Run> {
        let KnownSong { id, template, .. } = &self.songs[index as usize];
        let is_lead_sheet = template.is_lead_sheet();
        let melodic = is_lead_sheet.then(|| melody::observe(observed, notes, 0..notes.len()));
        let search =
            |song| search::runs(self, melodic.as_ref().unwrap_or(observed), Sought::Given(song));
        let mut song = Candidate::as_written(index);
        let mut runs = search(song);
        if matched(&runs) < GOOD_FIT * notes.len() as f32 {
            let mut presses = BTreeMap::new();
            for run in Self::new(vec![(*id, template.clone())]).recognise(observed, notes) {
                *presses.entry(run.song.semitones).or_insert(0) += run.verdicts.len();
            }
            let commonest = presses.into_iter().max_by_key(|&(_, presses)| presses);
            if let Some((semitones, _)) = commonest.filter(|&(semitones, _)| semitones != 0) {
                song.semitones = semitones;
                runs = search(song);
            }
        }
        if is_lead_sheet {
            return runs;
        }
        octaves::reconsider(self, observed, &[Shortlist { from: 0, songs: vec![song] }], runs)
    }

    fn originals(&self) -> impl Iterator<Item = (&KnownSong, SongIndex)> + Clone {
        self.songs.iter().zip(0..).filter(|(song, _)| !song.is_copy)
    }

    fn gram_count(&self) -> usize {
        self.originals().map(|(song, _)| song.template.gram_count()).sum()
    }

    /// The result is the same whether the grams are scanned or looked up in the whole index.
    fn shortlists(&self, observed: &Observations, keys: Keys) -> Vec<Shortlist> {
        let grams = self
            .originals()
            .flat_map(|(song, at)| song.template.grams().map(move |gram| (gram, at)));
        let index = if self.scans.load(Ordering::Relaxed) <= MOST_SCANS {
            let presses = observed.presses.iter().enumerate();
            let wanted = presses.flat_map(|(at, press)| keys.grams(at, press));
            &Index::of_wanted(wanted.map(|(gram, _)| gram.abridged()), grams)
        } else {
            self.index.get_or_init(|| Index::new(self.gram_count(), grams))
        };
        shortlists(index, &self.log_shares, observed, keys)
    }

    fn id(&self, song: Candidate) -> SongId {
        self.songs[song.index as usize].id
    }

    /// The song's score in the form that suits these observations.
    fn reference(&self, song: Candidate, observed: &Observations) -> &Reference {
        let song = &self.songs[song.index as usize];
        match observed.is_folded {
            true => song.folded.get_or_init(|| Reference::new(song.template.compact().folded())),
            false => song.reference.get_or_init(|| Reference::new(song.template.compact())),
        }
    }

    /// Joins consecutive runs of one song in one key, if only a short digression lies between them.
    fn passages(&self, observed: &Observations, runs: &[Run]) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for run in runs {
            let (song, semitones) = (self.id(run.song), run.song.semitones);
            match passages.last_mut() {
                Some(last)
                    if (last.song, last.semitones) == (song, semitones)
                        && observed.is_digression(last.notes.end..run.first) =>
                {
                    last.notes.end = run.notes().end;
                }
                _ => passages.push(Passage { song, notes: run.notes(), semitones }),
            }
        }
        passages
    }

    /// Places each note of the runs in its score, and tallies the bars.
    fn place(&self, mut observed: Observations, runs: &[Run]) -> Following {
        let mut placements = vec![None; observed.presses.len()];
        let mut tallies = Tallies::default();
        for run in runs {
            let presses = &mut observed.presses[run.notes()];
            presses.iter_mut().for_each(|press| *press = run.song.moved(*press));
            let observed = &observed;
            let reference = self.reference(run.song, observed);
            let settled = settle::settle(reference, observed, run);
            tallies.add(self.id(run.song), reference, observed, run, &settled);
            for (placement, note) in placements[run.notes()].iter_mut().zip(&settled) {
                *placement = Some(note.placement(reference, run.song.semitones));
            }
        }
        Following { passages: Vec::new(), placements, bars: tallies.finish() }
    }
}
