//! Travel per finger.
//!
//! No totals are kept by bar and finger, so travel in a range of bars is counted again from the notes
//! of that one song's performances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::{Range, RangeInclusive};

use super::periods::{by_period, each_tally};
use crate::analysis::tally;
use crate::error::{Error, Result};
use crate::model::{
    BarRange, By, Counts, Filter, Keyboard, Logged, PerformanceId, Period, Played, PlayedPassage,
    Recording, RenditionId, Scope, ScoreId, SongId, Tally, Travel,
};
use crate::store::{Detail, Reader, Slice};
use crate::tracker::playback::check_bars;
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// How far each finger moved. Without a player in the filter, all players are summed.
    pub fn travel(&self, filter: &Filter) -> Result<Travel> {
        self.store.read(|db| travel(db, &scope(filter)?))
    }

    /// Visits the travel of each period that has any playing, in order.
    pub fn each_travel(
        &self,
        filter: &Filter,
        by: By,
        mut visit: impl FnMut(Period, Travel) -> Result<()>,
    ) -> Result<()> {
        let visit = |period, sum| visit(period, Travel::of(&sum));
        self.store.read(|db| each_tally(db, &scope(filter)?, Detail::Fingers, by, visit))
    }

    /// How far each finger moved in some bars of the filter's song, recorded or logged. A move
    /// counts for the bar in which it ends. This reads the notes of the song's performances.
    pub fn travel_in_bars(&self, filter: &Filter, bars: &BarRange) -> Result<Travel> {
        let mut sum = Tally::default();
        let add = |_, tally: Tally| sum += &tally;
        self.store.read(|db| each_in_bars(db, &scope(filter)?, bars, add))?;
        Ok(Travel::of(&sum))
    }

    /// The same for each period in which those bars were played, in order.
    pub fn travel_in_bars_by(
        &self,
        filter: &Filter,
        bars: &BarRange,
        by: By,
    ) -> Result<Vec<(Period, Travel)>> {
        let periods = self.store.read(|db| {
            let (scope, mut tallies) = (scope(filter)?, HashMap::new());
            each_in_bars(db, &scope, bars, |id, tally| drop(tallies.insert(id, tally)))?;
            by_period(db, &scope, Detail::Sums, by, |sum: &mut Tally, slice: &Slice| {
                tallies.get(&slice.performance).into_iter().for_each(|tally| *sum += tally);
            })
        })?;
        let played = periods.into_iter().filter(|(_, sum)| sum.totals.presses > 0);
        Ok(played.map(|(period, sum)| (period, Travel::of(&sum))).collect())
    }
}

pub(super) fn travel(db: &Reader, scope: &Scope) -> Result<Travel> {
    Ok(Travel::of(&db.total(scope, Detail::Fingers)?))
}

/// Visits each performance in the scope with what it played in these bars of the scope's song.
fn each_in_bars(
    db: &Reader,
    scope: &Scope,
    bars: &BarRange,
    mut visit: impl FnMut(PerformanceId, Tally),
) -> Result<()> {
    let song = scope.song.ok_or_else(|| Error::invalid("bars belong to a song; choose one"))?;
    let song = db.song(song)?;
    check_bars(db, &song, bars)?;

    let mut selection = Selection { db, song: song.id, bars, written: HashMap::new() };
    let mut renditions = HashMap::new();
    for id in db.performance_ids(scope)? {
        let entry = db.entry(id)?;
        let keys = db.piano(entry.who.piano)?.keys;
        match entry.played {
            Played::Recorded(origin, _) => {
                visit(id, selection.tally(db.recording(id)?, keys, origin.format.has_timing())?);
            }
            Played::Logged(Logged { rendition: Some(rendition), times, .. }) => {
                let once = match renditions.entry((rendition, entry.who.piano)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(selection.tally(
                        selection.as_recording(rendition)?,
                        keys,
                        false,
                    )?),
                };
                let mut tally = Tally::default();
                tally.add_times(once, times.into());
                visit(id, tally);
            }
            Played::Logged(_) => {}
        }
    }
    Ok(())
}

/// Some bars of a song.
struct Selection<'a> {
    db: &'a Reader<'a>,
    song: SongId,
    bars: &'a BarRange,
    /// Where they are in each version of its score. An earlier version may lack them.
    written: HashMap<ScoreId, Option<RangeInclusive<u32>>>,
}

impl Selection<'_> {
    fn written_in(&mut self, score: ScoreId) -> Result<Option<RangeInclusive<u32>>> {
        if let Entry::Vacant(new) = self.written.entry(score) {
            let labels = self.db.bar_labels(score)?;
            new.insert(self.bars.among(labels.iter().map(|(&bar, label)| (bar, &**label))).ok());
        }
        Ok(self.written[&score].clone())
    }

    /// A logged song as one passage whose notes know their bars.
    fn as_recording(&self, rendition: RenditionId) -> Result<Recording> {
        let id = self.db.score_of_rendition(rendition)?;
        let (score, mut notes) = (self.db.score(id)?, self.db.rendition(rendition)?);
        for (note, written) in notes.iter_mut().zip(&score.notes) {
            note.bar = score.bars.get(written.bar as usize).map(|bar| bar.written);
        }
        let passage = self.passage(id, 0..notes.len());
        Ok(Recording { notes, passages: vec![passage], ..Recording::default() })
    }

    fn passage(&self, score: ScoreId, notes: Range<usize>) -> PlayedPassage {
        PlayedPassage {
            song: self.song,
            score: Some(score),
            notes,
            pedal_presses: Counts::default(),
            semitones: 0,
        }
    }

    /// Cuts the song's passages down to the selected bars, and counts them as any passages are.
    fn tally(&mut self, mut recording: Recording, keys: Keyboard, timed: bool) -> Result<Tally> {
        let mut selected: Vec<PlayedPassage> = Vec::new();
        for passage in &recording.passages {
            let Some(score) = passage.score.filter(|_| passage.song == self.song) else { continue };
            let Some(written) = self.written_in(score)? else { continue };
            let notes = recording.notes.get(passage.notes.clone()).unwrap_or_default();
            // A note that has no bar goes with the note before, so that the bars add up to the song.
            let mut bar = notes.iter().find_map(|note| note.bar);
            for (at, note) in passage.notes.clone().zip(notes) {
                bar = note.bar.or(bar);
                match selected.last_mut() {
                    _ if !bar.is_some_and(|bar| written.contains(&bar)) => {}
                    Some(last) if last.notes.end == at => last.notes.end += 1,
                    _ => selected.push(self.passage(score, at..at + 1)),
                }
            }
        }
        recording.passages = selected;
        Ok(tally::shares(&recording, keys, timed).remove(&Some(self.song)).unwrap_or_default())
    }
}
