//! Finds the pieces that recur in playing that has no song.
//!
//! Listing them needs only the stretches of each. The takes agree on its notes once it is added, or
//! where two pieces may be the same.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use chrono::NaiveDate;
use rayon::prelude::*;

use super::takes::{LONGEST_TAKE, MOST_TAKES, with_hands};
use super::{catch_up, file, song_to_learn};
use crate::analysis::follow::{Catalogue, Repertoire};
use crate::analysis::learn::{
    Finder, SHORTEST_PIECE, consensus, key_of, like_song, main_song, stretches, template_of,
};
use crate::analysis::scales;
use crate::cancel::Cancel;
use crate::error::{Error, Result};
use crate::model::{
    Barring, Filter, Micros, Note, PerformanceId, Played, Scale, Song, SongChoice, SongId,
};
use crate::store::Reader;
use crate::tracker::names::tidy_name;
use crate::tracker::repertoire::put::{UNTITLED, put_song};
use crate::tracker::write::batch;
use crate::tracker::{Reanalysis, Tracker, scope};

/// A piece recurs if it was played on this many days, or in this many recordings.
const DAYS: usize = 2;
const RECORDINGS: usize = 3;
/// The finder is given about this many notes at a time, or this many stretches.
const BATCH_NOTES: usize = 100_000;
const BATCH_STRETCHES: usize = 1024;
/// This many pieces are worked on side by side, which bounds the takes that are in memory.
const PIECES_AT_ONCE: usize = 16;
/// The home screen looks only at so many of the latest recordings, and so many notes of each.
const GLANCED_RECORDINGS: usize = 10;
const GLANCED_NOTES: usize = 1000;

/// A piece that recurs in the playing, and is no song yet.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Discovery {
    /// On how many days it was played.
    pub days: usize,
    /// For how long in all.
    pub time: Micros,
    /// The major or minor scale of the key that its longest take begins in.
    pub key: Option<Scale>,
    /// The performance that has its longest take.
    pub performance: PerformanceId,
    /// When that take begins and ends, counted from the performance's first press.
    pub span: Range<Micros>,
    /// Longest first.
    #[serde(skip)]
    stretches: Vec<Stretch>,
}

/// Unnamed playing between two silences.
#[derive(Clone, Debug)]
struct Stretch {
    performance: PerformanceId,
    day: NaiveDate,
    notes: Range<usize>,
    span: Range<Micros>,
}

impl Tracker {
    /// A title for a song that the player has not named, which no song has yet.
    pub fn next_untitled(&self) -> Result<String> {
        self.store.read(free_title)
    }

    /// The pieces that recur in so much of this playing as has no song, the most played first. Scales
    /// and what was played only once are left out. `progress` hears how many recordings of all have
    /// been read.
    pub fn discover(
        &self,
        filter: &Filter,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Vec<Discovery>> {
        self.store.read(|db| {
            let unnamed = db.with_unnamed_presses(&scope(filter)?, SHORTEST_PIECE)?;
            let (mut finder, mut batch) = (Finder::default(), Vec::new());
            for (done, &(id, day)) in (1..).zip(&unnamed) {
                batch.extend(unnamed_in(db, id, day)?);
                let notes: usize = batch.iter().map(|(_, notes)| notes.len()).sum();
                if notes >= BATCH_NOTES || batch.len() >= BATCH_STRETCHES || done == unnamed.len() {
                    self.store.cancel().check()?;
                    finder.add(std::mem::take(&mut batch));
                    progress(done, unnamed.len());
                }
            }
            let mut pieces = finder.finish();
            pieces.retain(|stretches| recurs(stretches));
            let mut found = distinct(db, pieces, self.store.cancel())?;
            found.sort_by_key(|piece| Reverse(piece.time));
            Ok(found)
        })
    }

    /// Makes songs of these pieces, and gives their playing to them. A piece without a title gets
    /// the first free one of "Untitled 1", "Untitled 2" and so on.
    pub fn add_discovered(
        &mut self,
        pieces: &[(Discovery, Option<String>)],
        mut progress: impl FnMut(&Reanalysis),
    ) -> Result<Vec<Song>> {
        let (store, name) = (self.begin_step(), Some("the addition of discovered songs"));
        let mut songs = Vec::new();
        for pieces in pieces.chunks(PIECES_AT_ONCE) {
            let takes: Vec<_> = store
                .read(|db| pieces.iter().map(|(it, _)| takes_of(db, &it.stretches)).collect())?;
            let learn = |((piece, _), takes): (&(Discovery, _), &Vec<Vec<Note>>)| {
                let recordings = recordings_of(&piece.stretches).len();
                file::of_consensus(agreed(takes), takes, None, &Barring::default(), recordings)
            };
            let files = pieces.par_iter().zip(&takes).map(learn).collect::<Result<Vec<_>>>()?;
            batch::each(store, name, pieces.iter().zip(files), |db, ((_, title), file)| {
                let song = match title {
                    Some(title) => song_to_learn(db, &tidy_name("title", title)?)?,
                    None => Song::titled(free_title(db)?),
                };
                let score = Some(file.store_score(db, 0)?);
                put_song(db, Song { score, ..song }).map(|song| songs.push(song))
            })?;
        }
        catch_up(store, name, !songs.is_empty(), &mut progress).map(|()| songs)
    }

    /// Refuses a title that a discovered piece cannot have, because a song with notes has it.
    pub(crate) fn check_free_title(&self, title: &str) -> Result<()> {
        let title = tidy_name("title", title)?;
        match self.store.read(|db| db.song_titled(&title))? {
            Some(song) if song.has_score() => {
                Err(Error::invalid(format!("{:?} is a song already", song.title)))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a piece recurs in the latest unnamed playing. It takes a moment however long the log is.
pub fn has_something(db: &Reader) -> Result<bool> {
    let (mut finder, mut latest) = (Finder::default(), Vec::new());
    for (id, day) in db.latest_unnamed(SHORTEST_PIECE, GLANCED_RECORDINGS)? {
        let longest = unnamed_in(db, id, day)?.into_iter().max_by_key(|(_, notes)| notes.len());
        latest.extend(longest);
    }
    latest.iter_mut().for_each(|(_, notes)| notes.truncate(GLANCED_NOTES));
    finder.add(latest);
    Ok(finder.finish().iter().any(|stretches| recurs(stretches)))
}

impl Discovery {
    fn new(stretches: Vec<Stretch>, key: Option<Scale>) -> Self {
        Self {
            days: days_of(&stretches),
            time: stretches.iter().map(|it| it.span.end - it.span.start).sum(),
            key,
            performance: stretches[0].performance,
            span: stretches[0].span.clone(),
            stretches,
        }
    }
}

fn days_of(stretches: &[Stretch]) -> usize {
    BTreeSet::from_iter(stretches.iter().map(|stretch| stretch.day)).len()
}

/// In the order of their first stretches.
fn recordings_of(stretches: &[Stretch]) -> Vec<PerformanceId> {
    let mut seen = BTreeSet::new();
    stretches.iter().map(|stretch| stretch.performance).filter(|&id| seen.insert(id)).collect()
}

fn recurs(stretches: &[Stretch]) -> bool {
    days_of(stretches) >= DAYS || recordings_of(stretches).len() >= RECORDINGS
}

/// A recording's stretches that have no song, and are not mostly scales.
fn unnamed_in(
    db: &Reader,
    performance: PerformanceId,
    day: NaiveDate,
) -> Result<Vec<(Stretch, Vec<Note>)>> {
    let played = db.entry(performance)?.played;
    if !matches!(played, Played::Recorded(origin, SongChoice::Recognise) if origin.format.has_timing())
    {
        return Ok(Vec::new());
    }
    let recording = db.recording(performance)?;
    let (all, mut found, mut start) = (with_hands(&recording.notes), Vec::new(), 0);
    let named = recording.passages.iter().map(|passage| passage.notes.clone());
    for next in named.chain(std::iter::once(all.len()..all.len())) {
        for within in stretches(all.get(start..next.start).unwrap_or_default()) {
            let notes = start + within.start..start + within.end;
            let in_scales: i64 =
                scales::find(&recording.notes[notes.clone()]).values().map(|it| it.presses).sum();
            if 2 * in_scales < notes.len() as i64 {
                let span = all[notes.start].onset..all[notes.end - 1].release;
                let own = all[notes.clone()].iter().take(LONGEST_TAKE).copied().collect();
                found.push((Stretch { performance, day, notes, span }, own));
            }
        }
        start = next.end;
    }
    Ok(found)
}

/// A take from each of the recordings that have the longest stretches: all its stretches, in order.
fn takes_of(db: &Reader, stretches: &[Stretch]) -> Result<Vec<Vec<Note>>> {
    let take = |id| {
        let notes = with_hands(&db.recording(id)?.notes);
        let mut own: Vec<_> = stretches.iter().filter(|it| it.performance == id).collect();
        own.sort_by_key(|stretch| stretch.notes.start);
        let own = own.into_iter().filter_map(|stretch| notes.get(stretch.notes.clone())).flatten();
        Ok(own.take(LONGEST_TAKE).copied().collect())
    };
    recordings_of(stretches).into_iter().take(MOST_TAKES).map(take).collect()
}

/// The notes of a piece. If its takes agree on too few to know it by, they are those of the first.
fn agreed(takes: &[Vec<Note>]) -> Vec<Note> {
    let notes = Some(consensus(&[], takes)).filter(|notes| notes.len() >= SHORTEST_PIECE);
    notes.or_else(|| takes.first().cloned()).unwrap_or_default()
}

/// Joins two pieces if one has most of the other, such as the same in another key.
fn distinct(db: &Reader, mut pieces: Vec<Vec<Stretch>>, cancel: &Cancel) -> Result<Vec<Discovery>> {
    pieces.iter_mut().for_each(|piece| piece.sort_by_key(|it| Reverse(it.notes.len())));
    pieces.sort_by_key(|piece| Reverse(piece[0].notes.len()));
    let has_most = |one: &[Note], other: &[Note]| {
        main_song(&Repertoire::new(vec![(SongId(0), template_of(one.to_vec()))]), other).is_some()
    };
    let (mut kept, mut known) = (Vec::<(Vec<Stretch>, _)>::new(), Catalogue::default());
    let mut notes_of = BTreeMap::new();
    for stretches in pieces {
        cancel.check()?;
        let longest = takes_of(db, &stretches[..1])?.concat();
        if let Some(SongId(like)) = like_song(&known, &longest) {
            let (own, other) = (agreed(&takes_of(db, &stretches)?), &mut kept[like as usize].0);
            let others = match notes_of.entry(like) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(agreed(&takes_of(db, other)?)),
            };
            if has_most(others, &own) || has_most(&own, others) {
                other.extend(stretches);
                continue;
            }
            notes_of.insert(kept.len() as i64, own);
        }
        let key = key_of(&longest);
        known.add(template_of(longest));
        kept.push((stretches, key));
    }
    Ok(kept.into_iter().map(|(stretches, key)| Discovery::new(stretches, key)).collect())
}

fn free_title(db: &Reader) -> Result<String> {
    let mut number = 1;
    while db.song_titled(&format!("{UNTITLED}{number}"))?.is_some() {
        number += 1;
    }
    Ok(format!("{UNTITLED}{number}"))
}
