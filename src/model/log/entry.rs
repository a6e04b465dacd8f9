//! A performance as the log keeps it.

use std::ops::Range;

use crate::model::{
    BarTally, Counts, DatedBy, Fingering, Format, ImportId, Key, Micros, Moment, Note,
    PerformanceId, PianoId, PlayerId, RenditionId, ScaleTallies, ScoreId, SessionId, SongId, Tally,
    Velocity,
};

/// Who played, and on what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PianoAndPlayer {
    pub piano: PianoId,
    pub player: PlayerId,
}

/// When a performance took place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub start: Moment,
    pub dated_by: DatedBy,
    /// The time that it takes up: a recording's length, or the minutes that were typed in.
    pub length: Micros,
}

impl Slot {
    pub fn span(&self) -> Range<Micros> {
        self.start.utc()..self.start.utc() + self.length
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredEntry {
    pub id: PerformanceId,
    pub session: SessionId,
    pub who: PianoAndPlayer,
    pub slot: Slot,
    pub played: Played,
}

/// All that was given of a performance, from which its notes and totals follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerformanceState {
    pub who: PianoAndPlayer,
    pub slot: Slot,
    pub played: Played,
    pub note: Option<String>,
    /// The title of a logged song that is not in the repertoire.
    pub former_song: Option<String>,
    /// Whether it was counted on purpose although the same playing was known.
    pub is_repeat: bool,
}

impl PerformanceState {
    pub fn new(who: PianoAndPlayer, slot: Slot, played: Played) -> Self {
        Self { who, slot, played, note: None, former_song: None, is_repeat: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Played {
    Recorded(Origin, SongChoice),
    Logged(Logged),
}

impl Played {
    /// Whether it is a recording whose notes have real times, which solfège lacks.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Recorded(origin, _) if origin.format.has_timing())
    }
}

/// Where in a kept file a recording's notes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub import: ImportId,
    pub format: Format,
    /// Which of the file's takes.
    pub part: usize,
    /// Above zero where a take was removed and its file then grew.
    pub first_note: usize,
    /// Whether the file is a transcription of a sound recording.
    pub is_heard: bool,
}

/// How a recording gets its song.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SongChoice {
    /// Look for the songs of the repertoire in it.
    #[default]
    Recognise,
    /// All of it is this song.
    Given(SongId),
    /// It is none of the songs.
    NoSong,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Logged {
    pub song: Option<SongId>,
    /// The version of the song that was played, where it had a score.
    pub rendition: Option<RenditionId>,
    pub times: u32,
}

/// A press with all that is known about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayedNote {
    /// When the key went down, counted from the performance's first press.
    pub onset: Micros,
    /// When it came up.
    pub release: Micros,
    /// Which key.
    pub key: Key,
    /// How hard it was struck, which only MIDI says.
    pub velocity: Option<Velocity>,
    /// Further note-ons that were merged into this press.
    pub(crate) bounces: u8,
    /// The finger that played it.
    pub fingering: Fingering,
    /// Which bar of its song's page it is in, from 0.
    pub bar: Option<u32>,
    /// False for a slip, and `None` where no song was recognised.
    pub in_score: Option<bool>,
}

impl PlayedNote {
    pub(crate) fn new(note: &Note, fingering: Fingering) -> Self {
        let Note { onset, release, key, velocity, bounces, .. } = *note;
        Self { onset, release, key, velocity, bounces, fingering, bar: None, in_score: None }
    }
}

/// A passage with the version of the song that it was matched to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayedPassage {
    pub song: SongId,
    pub score: Option<ScoreId>,
    pub notes: Range<usize>,
    pub pedal_presses: Counts,
    /// As in `Passage`.
    pub semitones: i8,
}

/// An analysed take: everything from which its totals follow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    pub notes: Vec<PlayedNote>,
    pub passages: Vec<PlayedPassage>,
    /// Those of the whole recording, including the ones within passages.
    pub pedal_presses: Counts,
    pub bars: Vec<SongBars>,
    pub scales: ScaleTallies,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SongBars {
    pub song: SongId,
    pub score: ScoreId,
    pub bars: Vec<BarTally>,
}

impl Recording {
    /// The song with the most notes.
    pub fn main_song(&self) -> Option<(SongId, usize)> {
        let mut notes = std::collections::BTreeMap::new();
        for passage in &self.passages {
            *notes.entry(passage.song).or_insert(0) += passage.notes.len();
        }
        notes.into_iter().rev().max_by_key(|&(_, notes)| notes)
    }

    /// Makes the song's passages unknown playing. Their fingers stay, and with them their travel.
    pub fn forget_song(&mut self, song: SongId) {
        for passage in self.passages.extract_if(.., |passage| passage.song == song) {
            for note in self.notes.get_mut(passage.notes).unwrap_or_default() {
                (note.bar, note.in_score) = (None, None);
            }
        }
        self.bars.retain(|bars| bars.song != song);
    }

    /// The passage of the latest press at this time, or of the first press if there is none yet.
    pub fn passage_at(&self, time: Micros) -> Option<&PlayedPassage> {
        self.passage_of(self.notes.partition_point(|note| note.onset <= time).saturating_sub(1))
    }

    pub fn passage_of(&self, note: usize) -> Option<&PlayedPassage> {
        let at = self.passages.partition_point(|passage| passage.notes.end <= note);
        self.passages.get(at).filter(|passage| passage.notes.contains(&note))
    }
}

/// A performance's totals by song; `None` is what is of no song.
pub type Shares = std::collections::BTreeMap<Option<SongId>, Tally>;
