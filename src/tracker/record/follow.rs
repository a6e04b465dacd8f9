//! Following the notes of a recording as they come.

use std::time::Duration;

use crate::analysis::follow::{self, Tracking};
use crate::error::{Error, Result};
use crate::live::LiveNote;
use crate::model::{
    BarRange, Hands, Key, Metre, Micros, Note, Position, Repetition, Score, Song, SongId, Velocity,
};
use crate::tracker::Tracker;
use crate::tracker::analyst::Analyst;
use crate::tracker::playback::{passage_notes, read_score};

/// So many of the latest presses are followed. More would tell like passages apart more often, and
/// take longer for each note.
const WINDOW: usize = 400;
/// A passage with fewer notes cannot be told from chance.
const FEWEST_NOTES: usize = 6;

impl LiveNote {
    /// A press, or without a velocity a release, for following notes that come from elsewhere.
    pub fn new(time: Duration, key: Key, velocity: Option<Velocity>) -> Self {
        Self { time, key, velocity }
    }
}

/// The latest presses of the take that is being played.
#[derive(Debug)]
struct LatestNotes {
    notes: Vec<Note>,
    most: usize,
}

impl LatestNotes {
    /// Returns whether the note begins a new take.
    fn push(&mut self, LiveNote { time, key, velocity, .. }: LiveNote) -> bool {
        let time = Micros(time.as_micros() as i64);
        let is_new_take = self.notes.last().is_some_and(|last| time < last.onset);
        if is_new_take {
            self.notes.clear();
        }
        if velocity.is_some() {
            self.notes.push(Note { velocity, ..Note::new(key, time, time) });
        } else if let Some(held) = self.notes.iter_mut().rfind(|note| note.key == key) {
            held.release = time;
        }
        self.notes.drain(..self.notes.len().saturating_sub(self.most));
        is_new_take
    }
}

/// Says which song is being played and where, from the notes of a [`LiveRecording`](super::LiveRecording).
///
/// It knows the songs that the log had when it was made, and stores nothing.
pub struct Follower {
    analyst: Analyst,
    latest: LatestNotes,
    tracking: Tracking,
}

impl Follower {
    /// Takes in a note. This is quick, and leaves the following to [`Follower::follow`].
    pub fn hear(&mut self, note: LiveNote) {
        if self.latest.push(note) {
            self.tracking.begin_take();
        }
    }

    /// The place of the latest note, or `None` if the playing is of no known song.
    pub fn follow(&mut self) -> Option<&Position> {
        self.tracking.follow(self.analyst.repertoire(), &self.latest.notes);
        self.tracking.position()
    }

    /// Catches up with these songs of the log, if a score has been added, replaced or removed.
    pub(crate) fn refresh(&mut self, log: &Tracker, songs: &[Song]) -> Result<()> {
        if !self.analyst.knows_all(songs) {
            let Self { analyst, tracking, .. } = log.follower()?;
            (self.analyst, self.tracking) = (analyst, tracking);
        }
        Ok(())
    }

    /// The latest presses. One that is still held has no length yet.
    pub(crate) fn notes(&self) -> &[Note] {
        &self.latest.notes
    }
}

/// Counts the repetitions of one passage, from the notes of a [`LiveRecording`](super::LiveRecording).
#[derive(Debug)]
pub struct Drill {
    passage: follow::Drill,
    metre: Metre,
    latest: LatestNotes,
    repetitions: Vec<Repetition>,
}

impl Drill {
    /// After a silence of this length there is nothing more to judge.
    pub const LONGEST_WAIT: Duration = Duration::from_secs(2);

    /// Takes in a note. This is quick, and leaves the following to [`Drill::follow`].
    pub fn hear(&mut self, note: LiveNote) {
        if self.latest.push(note) {
            self.passage.begin_take();
        }
    }

    /// Follows the notes so far, of which the last was struck so long ago. A repetition is judged a
    /// moment after its end, so this must be called in a silence too.
    pub fn follow(&mut self, silence: Duration) {
        let Some(last) = self.latest.notes.last() else { return };
        let now = last.onset + Micros(silence.as_micros() as i64);
        self.repetitions.extend(self.passage.follow(&self.latest.notes, now));
    }

    /// The place of the latest note in the passage.
    pub fn position(&self) -> Option<&Position> {
        self.passage.position()
    }

    /// The metre that the passage begins in, for a metronome.
    pub fn metre(&self) -> Metre {
        self.metre
    }

    /// The goes that have got through the passage, in order.
    pub fn repetitions(&self) -> &[Repetition] {
        &self.repetitions
    }
}

impl Tracker {
    /// Prepares to follow live playing through all the songs.
    pub fn follower(&self) -> Result<Follower> {
        let analyst = self.store.read(Analyst::new)?;
        analyst.repertoire().build_index();
        let latest = LatestNotes { notes: Vec::new(), most: WINDOW };
        Ok(Follower { analyst, latest, tracking: Tracking::default() })
    }

    /// Prepares to count the repetitions of a passage, or of a whole song, with these hands.
    pub fn drill(&self, song: SongId, bars: Option<&BarRange>, hands: Hands) -> Result<Drill> {
        let score = self.store.read(|db| read_score(db, song, "follow"))?;
        let (passes, mut notes) = passage_notes(&score, bars, hands)?;
        notes.iter_mut().for_each(|note| note.bar -= passes.start as u32);
        if notes.len() < FEWEST_NOTES {
            return Err(Error::invalid(format!(
                "a passage needs {FEWEST_NOTES} notes to be followed, and this one has {}; choose more bars",
                notes.len()
            )));
        }
        // A go with its stumbles must fit among the latest notes.
        let latest = LatestNotes { notes: Vec::new(), most: WINDOW + 2 * notes.len() };
        let passage = Score { bars: score.bars[passes].to_vec(), notes, ..score };
        let metre = passage.bars[0].metre;
        Ok(Drill {
            passage: follow::Drill::new(song, &passage),
            metre,
            latest,
            repetitions: Vec::new(),
        })
    }
}
