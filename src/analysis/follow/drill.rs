//! Counts the repetitions of one passage while they are played.
//!
//! The passage is followed as a score of its own, so that a like passage elsewhere in the song cannot
//! claim them, and notes that lead into it or out of it do no harm.

use std::collections::BTreeSet;
use std::ops::Range;

use super::candidate::Candidate;
use super::live::Tracking;
use super::observations::Observations;
use super::reference::Reference;
use super::settle::{AlignedNote, settle};
use super::{Repertoire, Template};
use crate::model::{BarTally, Micros, Note, Position, Quarters, Repetition, Score, SongId};

/// Every press counts for this many nats, as one key in twenty would. Otherwise a passage would become
/// so predictable by being repeated that it was no longer found.
const SURPRISE: f32 = 3.0;
/// A wrong key that is struck with the last chord has come by this time.
const AFTER_LAST_CHORD: Micros = Micros::from_millis(200);
/// The rest of an incomplete last chord is waited for this long.
const LONGEST_WAIT: Micros = Micros::from_millis(1500);

#[derive(Debug)]
pub struct Drill {
    song: SongId,
    passage: Repertoire,
    tracking: Tracking,
    /// The last press of the latest repetition.
    judged: Option<Micros>,
}

/// One try at the passage, which may have broken off.
struct Go {
    /// From its first matched press to its last.
    presses: Range<usize>,
    matched: BTreeSet<u32>,
    reached: Quarters,
}

impl Drill {
    /// `passage` holds only the bars and the hands that are to be played.
    pub fn new(song: SongId, passage: &Score) -> Self {
        let passage = Repertoire::new(vec![(song, Template::new(passage))]);
        Self { song, passage, tracking: Tracking::default(), judged: None }
    }

    pub fn position(&self) -> Option<&Position> {
        self.tracking.position()
    }

    /// To be called when times begin again at zero.
    pub fn begin_take(&mut self) {
        self.judged = None;
    }

    /// The repetitions in these latest notes that have ended by `now`, and were not given before.
    pub fn follow(&mut self, notes: &[Note], now: Micros) -> Vec<Repetition> {
        let (song, mut observed) = (Candidate::as_written(0), Observations::new(notes));
        observed.presses.iter_mut().for_each(|press| press.surprise = SURPRISE);
        let runs = self.passage.find_bars(&observed, notes, song.index);
        let reference = self.passage.reference(song, &observed);
        let (mut aligned, mut moved) = (vec![None; notes.len()], Observations::new(notes));
        for run in &runs {
            moved.presses[run.notes()].iter_mut().for_each(|it| *it = run.song.moved(*it));
            let settled = settle(self.passage.reference(run.song, &moved), &moved, run);
            aligned.splice(run.notes(), settled.into_iter().map(Some));
        }
        let due = BTreeSet::from_iter((0..).zip(&reference.notes).filter_map(|(at, note)| {
            (!note.grace && note.ornament.is_none() && !reference.is_cue(at)).then_some(at)
        }));
        let last = due.last().copied().unwrap_or(0);
        let (last_bar, last_chord) = (reference.notes[last as usize].bar, reference.chord_of(last));
        let (goes, mut repetitions) = (goes(reference, &aligned), Vec::new());
        for (at, go) in goes.iter().enumerate() {
            let (end, missed) = (notes[go.presses.end - 1].onset, &due - &go.matched);
            let in_last_chord = |&note: &u32| last_chord.contains(&(note as usize));
            let wait = match missed.iter().any(in_last_chord) {
                true => LONGEST_WAIT,
                false => AFTER_LAST_CHORD,
            };
            let is_over =
                at + 1 < goes.len() || go.matched.iter().any(in_last_chord) && now - end >= wait;
            let gets_through = 2 * missed.len() <= due.len()
                && go
                    .matched
                    .last()
                    .is_some_and(|&it| reference.notes[it as usize].bar >= last_bar);
            if is_over && gets_through && self.judged < Some(notes[go.presses.start].onset) {
                self.judged = Some(end);
                repetitions.push(self.judge(notes, &aligned, go, missed.len()));
            }
        }
        self.tracking.settle(&self.passage, observed, song, runs);
        repetitions
    }

    fn judge(
        &self,
        notes: &[Note],
        aligned: &[Option<AlignedNote>],
        go: &Go,
        missed: usize,
    ) -> Repetition {
        let [first, last] = [go.presses.start, go.presses.end - 1].map(|at| notes[at].onset);
        let from = notes.partition_point(|it| it.onset < first - Note::LOOSE_CHORD_TOLERANCE);
        let to = notes.partition_point(|it| it.onset <= last + Note::LOOSE_CHORD_TOLERANCE);
        let slips = aligned[from..to].iter().filter(|it| it.is_none_or(AlignedNote::is_slip));
        // Followed by itself, it is not blamed for a stop that ended the go before.
        let alone = self.passage.follow_song(&notes[from..to], self.song);
        let tally: BarTally = alone.bars.iter().flat_map(|(_, attempts)| attempts).sum();
        // A wrong key is one mistake, though it is both a slip and a missed note.
        let slips = slips.count() as u32;
        let wrong_keys = tally.wrong_keys.min(slips).min(missed as u32);
        let mistakes = slips + missed as u32 - wrong_keys;
        Repetition { mistakes, stops: tally.stops, tempo: tally.tempo() }
    }
}

/// A go ends where the player comes back to a note that it has, or goes back by more than a beat.
fn goes(reference: &Reference, aligned: &[Option<AlignedNote>]) -> Vec<Go> {
    let mut goes = Vec::<Go>::new();
    for (at, note) in
        aligned.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?.matched()?)))
    {
        let start = reference.notes[note as usize].start;
        let goes_on =
            |go: &&mut Go| !go.matched.contains(&note) && start + Quarters::ONE >= go.reached;
        match goes.last_mut().filter(goes_on) {
            Some(go) => {
                (go.presses.end, go.reached) = (at + 1, go.reached.max(start));
                go.matched.insert(note);
            }
            None => goes.push(Go { presses: at..at + 1, matched: [note].into(), reached: start }),
        }
    }
    goes
}
