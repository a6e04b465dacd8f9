//! Templates that come one at a time, such as the pieces that are being discovered.
//!
//! A `Repertoire` cannot grow, and it unpacks and searches whichever songs lead by chance, which is
//! slow when most playing is new. A catalogue's index grows in place, and tells from the grams alone
//! which few songs are worth following.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::candidate::{Candidate, SongIndex, TRANSPOSITIONS};
use super::observations::Observations;
use super::{Repertoire, Template};
use crate::model::{Note, SongId};

/// A gram that more songs hold than this says nothing.
const MOST_HOLDERS: usize = 64;
/// Up to this many songs are followed, if each has a share of the leader's votes.
const MOST_FOLLOWED: usize = 4;
const CONTENDING: f32 = 0.25;
/// The share of the grams that those songs must hold. Playing that is half known has more, even if it
/// and the template both have a slip in every ten notes.
const LEAST_HELD: f32 = 0.15;

/// Its songs are numbered from 0, in the order in which they came.
#[derive(Default)]
pub struct Catalogue {
    templates: Vec<Template>,
    holders: BTreeSet<(u32, SongIndex)>,
}

impl Catalogue {
    pub fn add(&mut self, template: Template) {
        let song = self.templates.len() as SongIndex;
        self.holders
            .extend(template.grams().filter(|&gram| is_indexed(gram)).map(|gram| (gram, song)));
        self.templates.push(template);
    }

    /// The songs that much of this playing may be of, in the written key.
    pub fn likely_as_written(&self, notes: &[Note]) -> Repertoire {
        self.likely(notes, 0..=0)
    }

    pub fn likely_in_any_key(&self, notes: &[Note]) -> Repertoire {
        self.likely(notes, TRANSPOSITIONS)
    }

    fn likely(&self, notes: &[Note], keys: RangeInclusive<i8>) -> Repertoire {
        let presses = Observations::new(notes).presses;
        // A score's grams begin only at chords.
        let grams = presses.iter().filter(|press| press.opens_chord).filter_map(|press| press.gram);
        let grams: BTreeSet<_> = grams.filter(|gram| is_indexed(gram.abridged())).collect();
        let mut held = BTreeMap::<Candidate, Vec<_>>::new();
        for (&gram, semitones) in grams.iter().flat_map(|it| keys.clone().map(move |by| (it, by))) {
            let abridged = gram.lowered(semitones).abridged();
            let holders = self.holders.range((abridged, 0)..=(abridged, SongIndex::MAX));
            if holders.clone().nth(MOST_HOLDERS).is_none() {
                for &(_, index) in holders {
                    held.entry(Candidate { index, semitones }).or_default().push(gram);
                }
            }
        }
        let mut leaders = Vec::from_iter(held);
        leaders.sort_by_key(|(_, grams)| Reverse(grams.len()));
        leaders.truncate(MOST_FOLLOWED);
        let most = leaders.first().map_or(0, |(_, grams)| grams.len());
        leaders.retain(|(_, grams)| grams.len() as f32 >= CONTENDING * most as f32);
        let by_any = BTreeSet::from_iter(leaders.iter().flat_map(|(_, grams)| grams).copied());
        if (by_any.len() as f32) < LEAST_HELD * grams.len() as f32 {
            return Repertoire::default();
        }
        let songs = BTreeSet::from_iter(leaders.iter().map(|(song, _)| song.index));
        let song =
            |index: SongIndex| (SongId(index.into()), self.templates[index as usize].clone());
        Repertoire::new(songs.into_iter().map(song).collect())
    }
}

/// Half of all grams are enough to vote with. They are the same half in every key.
fn is_indexed(abridged: u32) -> bool {
    abridged.is_multiple_of(2)
}
