//! One stretch of playing as a file gives it, before it is analysed or stored.

use crate::model::{Key, Micros, Note, TempoMap};

/// The kinds of file that pianolog reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Midi,
    Fingered,
    Solfege,
    Events,
    MusicXml,
    Diary,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Midi, Self::Fingered, Self::Solfege, Self::Events, Self::MusicXml, Self::Diary];

    /// The name that is stored and printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Midi => "midi",
            Self::Fingered => "fingered",
            Self::Solfege => "solfege",
            Self::Events => "events",
            Self::MusicXml => "musicxml",
            Self::Diary => "diary",
        }
    }

    /// Whether the format says when notes are played. Solfège gives only their order.
    pub const fn has_timing(self) -> bool {
        !matches!(self, Self::Solfege)
    }
}

/// The notes of one recorded performance. Times count from its first press.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    /// Where the first press lies on the file's own clock.
    pub offset: Micros,
    /// The notes in order of onset, with the first at zero. Solfège notes are spaced
    /// `Take::UNTIMED_STEP` apart, so that the estimators see a melody at a moderate pace.
    pub notes: Vec<Note>,
    /// The pedal moves of all channels, in time order. They may begin before zero.
    pub pedalling: Vec<PedalMove>,
    /// The file's tempos and metres, on the file's clock. Only MIDI and event text have them.
    pub tempo_map: Option<std::sync::Arc<TempoMap>>,
    /// The lines of event text as written; empty for other formats.
    pub events: Vec<TextEvent>,
    /// When the player asked to keep what came before, by the gesture or a recorder's bookmark. They
    /// are in order, and may lie after the last note.
    pub bookmarks: Vec<Micros>,
}

impl Take {
    pub const UNTIMED_STEP: Micros = Micros::from_millis(300);

    /// From the first press to the last release.
    pub fn length(&self) -> Micros {
        self.notes.iter().map(|note| note.release).max().unwrap_or_default()
    }

    /// The rest of the take from the note at index `first`, or `None` if there is no such note.
    pub fn tail(&self, first: usize) -> Option<Self> {
        let skipped = self.notes.get(first)?.onset;
        let earlier = |note: &Note| Note {
            onset: note.onset - skipped,
            release: note.release - skipped,
            ..*note
        };
        let mut pedalling = self.pedalling.clone();
        let mut has_gone_down = [first == 0; Pedal::ALL.len()];
        pedalling.retain_mut(|moved| {
            moved.time = moved.time - skipped;
            has_gone_down[moved.pedal.index()] |= moved.down && moved.time >= Micros::ZERO;
            has_gone_down[moved.pedal.index()]
        });
        let notes = self.notes[first..].iter().map(earlier).collect();
        let later = self.bookmarks.iter().filter(|&&time| time >= skipped);
        let bookmarks = later.map(|&time| time - skipped).collect();
        Some(Self { offset: self.offset + skipped, notes, pedalling, bookmarks, ..self.clone() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pedal {
    Sustain,
    Sostenuto,
    Soft,
}

impl Pedal {
    pub const ALL: [Self; 3] = [Self::Sustain, Self::Sostenuto, Self::Soft];

    pub const fn index(self) -> usize {
        self as usize
    }

    /// The MIDI controller that reports it.
    pub const fn controller(self) -> u8 {
        match self {
            Self::Sustain => 64,
            Self::Sostenuto => 66,
            Self::Soft => 67,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Sustain => "sustain",
            Self::Sostenuto => "sostenuto",
            Self::Soft => "soft",
        }
    }
}

/// A pedal going down or coming up. The moves of one pedal alternate, starting with down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PedalMove {
    pub time: Micros,
    pub pedal: Pedal,
    pub down: bool,
}

/// One line of event text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextEvent {
    pub press: bool,
    pub key: Key,
    /// Ticks from the start of measure 1.
    pub tick: i64,
}

impl TextEvent {
    pub const TICKS_PER_BEAT: i64 = 480;
    pub const BEATS_PER_MEASURE: i64 = 4;
}
