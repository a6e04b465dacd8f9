//! Counts the repetitions of one passage while they are played.
//!
//! The passage is followed as a score of its own, so that a like passage elsewhere in the song cannot
//! claim them, and notes that lead into it or out of it do no harm.

use std::collections::BTreeSet;
use std::ops::Range;

use super::candidate::Candidate;
use super::live::Tracking;
use super::observations::{Observations, STOP};
use super::reference::Reference;
use super::settle::{AlignedNote, settle};
use super::traceback::Run;
use super::{Repertoire, Template};
use crate::model::{BarTally, Micros, Note, Position, Quarters, Repetition, Score, SongId};

/// Every press counts for this many nats, as one key in twenty would. Otherwise a passage would become
/// so predictable by being repeated that it was no longer found.
const SURPRISE: f32 = 3.0;
/// The notes of one chord come within this time, even from a learner.
const WIDEST_CHORD: Micros = Micros::from_millis(700);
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
        let (song, observed) = (Candidate::as_written(0), Observations::new(notes));
        let ((runs, aligned), reference) =
            (self.align(notes, observed.clone()), self.passage.reference(song, &observed));
        let due = BTreeSet::from_iter((0..).zip(&reference.notes).filter_map(|(at, note)| {
            (!note.grace && note.ornament.is_none() && !reference.is_cue(at)).then_some(at)
        }));
        let last = due.last().copied().unwrap_or(0);
        let (last_bar, last_chord) = (reference.notes[last as usize].bar, reference.chord_of(last));
        let in_last_chord = |&note: &u32| last_chord.contains(&(note as usize));
        let in_last_bar = |&note: &u32| reference.notes[note as usize].bar >= last_bar;
        let (goes, mut repetitions) = (goes(reference, notes, &aligned), Vec::new());
        for (at, Go { presses, matched, .. }) in goes.iter().enumerate() {
            let [start, end] = [presses.start, presses.end - 1].map(|at| notes[at].onset);
            let missed = &due - matched;
            let wait =
                if missed.iter().any(in_last_chord) { LONGEST_WAIT } else { AFTER_LAST_CHORD };
            let is_over =
                at + 1 < goes.len() || matched.iter().any(in_last_chord) && now - end >= wait;
            let gets_through = 2 * missed.len() <= due.len() && matched.iter().any(in_last_bar);
            if is_over && gets_through && self.judged < Some(start) {
                self.judged = Some(end);
                let from =
                    notes.partition_point(|it| it.onset < start - Note::LOOSE_CHORD_TOLERANCE);
                let to = notes.partition_point(|it| it.onset <= end + Note::LOOSE_CHORD_TOLERANCE);
                repetitions.push(self.judge(&notes[from..to], &due));
            }
        }
        self.tracking.settle(&self.passage, observed, song, runs);
        repetitions
    }

    /// The runs through the passage, and what each note is in them.
    fn align(
        &self,
        notes: &[Note],
        mut observed: Observations,
    ) -> (Vec<Run>, Vec<Option<AlignedNote>>) {
        // A go may begin at any press, and not only after a pause.
        (observed.presses.iter_mut())
            .for_each(|it| (it.surprise, it.pause) = (SURPRISE, it.pause.max(STOP)));
        let runs = self.passage.find_bars(&observed, notes, 0);
        let mut aligned = vec![None; notes.len()];
        for run in &runs {
            observed.presses[run.notes()].iter_mut().for_each(|it| *it = run.song.moved(*it));
            let settled = settle(self.passage.reference(run.song, &observed), &observed, run);
            aligned.splice(run.notes(), settled.into_iter().map(Some));
        }
        (runs, aligned)
    }

    /// Follows one go by itself, so that it is blamed for nothing that came before it.
    fn judge(&self, go: &[Note], due: &BTreeSet<u32>) -> Repetition {
        let (_, aligned) = self.align(go, Observations::new(go));
        let matched = BTreeSet::from_iter(aligned.iter().flatten().filter_map(|it| it.matched()));
        let counted = aligned.iter().filter(|it| !matches!(it, Some(AlignedNote::Ornament(_))));
        let [slips, missed] = [counted.count() - matched.len(), (due - &matched).len()];
        let attempts = self.passage.follow_song(go, self.song).bars;
        let tally: BarTally = attempts.iter().flat_map(|(_, attempts)| attempts).sum();
        // A wrong key is one mistake, though it is both a slip and a missed note.
        let wrong_keys = slips.min(missed).min(tally.wrong_keys as usize);
        let mistakes = (slips + missed - wrong_keys) as u32;
        Repetition { mistakes, stops: tally.stops, tempo: tally.tempo() }
    }
}

/// A go ends where the player strikes the opening chord again, or goes back by more than a beat.
fn goes(reference: &Reference, notes: &[Note], aligned: &[Option<AlignedNote>]) -> Vec<Go> {
    let mut goes = Vec::<Go>::new();
    let matches = aligned.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?.matched()?)));
    for (at, note) in matches {
        let start = reference.notes[note as usize].start;
        let goes_on = |go: &&mut Go| {
            let is_apart = notes[at].onset - notes[go.presses.start].onset > WIDEST_CHORD;
            let opens_again =
                start == reference.notes[0].start && (is_apart || go.matched.contains(&note));
            !opens_again && start + Quarters::ONE >= go.reached
        };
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
