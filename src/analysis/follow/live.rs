//! Follows playing while it goes on, by following its latest notes afresh after each new one.
//!
//! A song must convince before it is named, as in a stored performance. Once it is named, it is also
//! looked for in the notes that are too few to convince, so that a restart shows at once.

use std::collections::BTreeMap;

use super::candidate::Candidate;
use super::observations::Observations;
use super::traceback::Run;
use super::{Repertoire, bridge};
use crate::model::{Following, Note, NoteMistake, Position, Quarters};

/// A song is given up when none of so many latest presses convince, and fewer than half of them fit.
const PATIENCE: usize = 48;

/// What is remembered from one note to the next.
#[derive(Debug, Default)]
pub struct Tracking {
    song: Option<Candidate>,
    position: Option<Position>,
    /// The mistakes of the latest attempt at each bar, some of which have left the latest notes.
    mistakes: BTreeMap<u32, Vec<NoteMistake>>,
}

impl Tracking {
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// Forgets the mistakes. The song is kept, since a player often goes on with it after a break.
    pub fn begin_take(&mut self) {
        self.mistakes.clear();
        self.position.iter_mut().for_each(|position| position.mistakes.clear());
    }

    /// Finds the song and the place that the last of these notes belongs to.
    pub fn follow(&mut self, repertoire: &Repertoire, notes: &[Note]) {
        if repertoire.songs.is_empty() {
            return;
        }
        let observed = Observations::new(notes);
        let mut runs = repertoire.recognise(&observed, notes);
        let convincing = runs.last().map(|run| (run.song, run.notes()));
        let Some(mut song) = convincing.as_ref().map(|last| last.0).or(self.song) else { return };
        let convincing = convincing.map_or(0..0, |last| last.1);
        let fitting = |runs: &[Run], from: usize| {
            runs.iter().flat_map(Run::matches).filter(|&(at, _)| at >= from).count()
        };
        if let Some(open) = self.song.filter(|open| open.index != song.index) {
            // Two editions of one piece must not take turns on the stand.
            let own = repertoire.find_bars(&observed, notes, open.index);
            if 4 * fitting(&own, convincing.start) >= 3 * fitting(&runs, convincing.start) {
                (song, runs) = (open, own);
            }
        } else if convincing.end < notes.len() {
            runs = repertoire.find_bars(&observed, notes, song.index);
            if notes.len() >= convincing.end + PATIENCE
                && 2 * fitting(&runs, notes.len() - PATIENCE) < PATIENCE
            {
                return *self = Self::default();
            }
        }
        runs.retain(|run| run.song.index == song.index);
        self.settle(repertoire, observed, song, runs);
    }

    pub(super) fn settle(
        &mut self,
        repertoire: &Repertoire,
        observed: Observations,
        song: Candidate,
        runs: Vec<Run>,
    ) {
        if self.song.replace(song).is_none_or(|before| before.index != song.index) {
            (self.position, self.mistakes) = Default::default();
        }
        let runs = bridge::join(repertoire, &observed, runs);
        let bars = &repertoire.reference(song, &observed).bars;
        let Following { placements, bars: attempts, .. } = repertoire.place(observed, &runs);
        let Some(latest) = placements.iter().flatten().next_back() else { return };
        let offset = placements.iter().flatten().rev().take_while(|it| it.bar == latest.bar);
        let offset = { offset }.find_map(|it| it.matched).map_or(Quarters::ZERO, |note| {
            let bar = bars.partition_point(|bar| bar.start <= note.start).saturating_sub(1);
            note.start - bars[bar].start
        });
        for (at, attempt) in attempts.iter().flat_map(|(_, attempts)| attempts).enumerate() {
            // The first attempt may have lost its beginning, and was judged when it had not.
            if at > 0 || !self.mistakes.contains_key(&attempt.bar) || attempt.bar == latest.bar {
                let own = attempt.wrong_notes.iter().filter_map(|it| it.in_bar(attempt.bar));
                self.mistakes.insert(attempt.bar, own.collect());
            }
        }
        // The rest of the latest chord may still be on its way.
        let is_pending = |it: &&NoteMistake| it.bar == latest.bar && it.offset >= offset;
        let mistakes = self.mistakes.values().flatten();
        let mistakes = mistakes.filter(|it| it.kind.is_struck() || !is_pending(it)).copied();
        let (song, bar) = (repertoire.id(song), latest.bar);
        self.position = Some(Position { song, bar, offset, mistakes: mistakes.collect() });
    }
}
