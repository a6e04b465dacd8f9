//! Score following: which songs a performance holds, and where in them each note lies.
//!
//! The notes are heard as chords and pauses (`playing`). An `index` of short runs of keys names a
//! few likely songs for each stretch. A beam `search` then moves `cursor`s through their `chart`s,
//! against the rival reading that nothing known is being played (`surprise`). What it finds is
//! kept if the `evidence` suffices, settled note by note (`settle`) and summed by bar (`tally`).

mod barring;
mod chart;
mod clock;
mod cursor;
mod evidence;
mod figures;
mod grams;
mod index;
mod lead_in;
mod playing;
mod search;
mod settle;
mod sheet;
mod surprise;
mod tally;
mod template;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::HashMap;
use std::sync::OnceLock;

pub use barring::score_of_take;
pub use template::Template;

use crate::model::{Following, Note, Passage, SongId};
use chart::Chart;
use index::Index;
use playing::Playing;
use search::Scope;
use tally::Tallies;
use trail::Run;

/// A song's position in the repertoire, which is ordered by id.
type Slot = u32;

/// The songs that have scores, ready to be recognised.
#[derive(Debug, Default)]
pub struct Repertoire {
    songs: Vec<Song>,
    index: Index,
}

#[derive(Debug)]
struct Song {
    id: SongId,
    template: Template,
    /// Unpacked on first use, since most songs are never a candidate.
    chart: OnceLock<Chart>,
}

impl Repertoire {
    pub fn new(mut songs: Vec<(SongId, Template)>) -> Self {
        songs.sort_by_key(|&(id, _)| id);
        // A copy could only ever tie with its original, so it stays out of the index.
        let mut originals = HashMap::new();
        let indexed = songs.iter().zip(0..).filter_map(|((_, template), slot)| {
            let original = *originals.entry(template.checksum()).or_insert(template);
            (std::ptr::eq(original, template) || original != template).then_some((slot, template))
        });
        let index = Index::new(&indexed.collect::<Vec<_>>());
        let song = |(id, template)| Song { id, template, chart: OnceLock::new() };
        Self { songs: songs.into_iter().map(song).collect(), index }
    }

    /// Splits a performance, whose notes are in order of onset, into passages of known songs.
    pub fn follow(&self, notes: &[Note]) -> Following {
        if self.songs.is_empty() {
            return Following { placements: vec![None; notes.len()], ..Following::default() };
        }
        let playing = Playing::new(notes);
        let shortlists = self.index.shortlists(&playing);
        let runs = search::runs(self, &playing, Scope::Shortlisted(&shortlists));
        let runs = evidence::convincing(self, &playing, runs);
        Following { passages: self.passages(&playing, &runs), ..self.place(&playing, &runs) }
    }

    /// Follows a performance that is known to be this song. It is one passage, even where no bar
    /// can be told or the song has no score here.
    pub fn follow_song(&self, notes: &[Note], song: SongId) -> Following {
        let playing = Playing::new(notes);
        let runs = match self.songs.binary_search_by_key(&song, |song| song.id) {
            Ok(slot) => search::runs(self, &playing, Scope::Given(slot as Slot)),
            Err(_) => Vec::new(),
        };
        let whole = (!notes.is_empty()).then_some(Passage { song, notes: 0..notes.len() });
        Following { passages: whole.into_iter().collect(), ..self.place(&playing, &runs) }
    }

    fn id(&self, slot: Slot) -> SongId {
        self.songs[slot as usize].id
    }

    fn chart(&self, slot: Slot) -> &Chart {
        let song = &self.songs[slot as usize];
        song.chart.get_or_init(|| Chart::new(song.template.sheet()))
    }

    /// Joins the runs of one song that have no more than a fumble between them.
    fn passages(&self, playing: &Playing, runs: &[Run]) -> Vec<Passage> {
        let mut passages: Vec<Passage> = Vec::new();
        for run in runs {
            let song = self.id(run.song);
            match passages.last_mut() {
                Some(last) if last.song == song && playing.is_aside(last.notes.end..run.first) => {
                    last.notes.end = run.notes().end;
                }
                _ => passages.push(Passage { song, notes: run.notes() }),
            }
        }
        passages
    }

    /// The placements and bars of a following.
    fn place(&self, playing: &Playing, runs: &[Run]) -> Following {
        let mut placements = vec![None; playing.presses.len()];
        let mut tallies = Tallies::default();
        for run in runs {
            let chart = self.chart(run.song);
            let settled = settle::settle(chart, playing, run);
            tallies.add(self.id(run.song), chart, playing, run, &settled);
            for (placement, note) in placements[run.notes()].iter_mut().zip(&settled) {
                *placement = Some(note.placement(chart));
            }
        }
        Following { passages: Vec::new(), placements, bars: tallies.finish() }
    }
}
