//! From a take to what the log stores of it: passages, fingers and totals.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::analysis::fingering::finger;
use crate::analysis::follow::{Repertoire, Template};
use crate::analysis::{scales, tally};
use crate::error::{Error, Result};
use crate::formats::{self, Content};
use crate::model::{
    Counts, Finger, Fingering, Following, Format, HandSpan, ImportId, Key, Keyboard, Logged,
    Micros, Note, Origin, PianoAndPlayer, Placement, Played, PlayedNote, PlayedPassage, Recording,
    RenditionId, ScoreId, Shares, Song, SongBars, SongChoice, SongId, StoredEntry, Take,
};
use crate::store::{ImportRecord, Reader, Rendition, Writer};

/// Stored with every result. Raise it when a reader or an estimator gives other results than before.
pub const ANALYSIS_VERSION: i64 = 4;

/// The repertoire as it stood at one time, for analysing away from the database.
pub struct Analyst {
    scores: BTreeMap<SongId, ScoreId>,
    /// Indexed on first use, since an import may find nothing new.
    repertoire: LazyLock<Repertoire, Box<dyn FnOnce() -> Repertoire + Send>>,
}

/// What a piano and a player bring to the analysis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    pub keys: Keyboard,
    pub hand_span: HandSpan,
}

impl Setting {
    pub fn of(db: &Reader, who: PianoAndPlayer) -> Result<Self> {
        Ok(Self { keys: db.piano(who.piano)?.keys, hand_span: db.player(who.player)?.hand_span })
    }
}

pub struct Analysis {
    pub recording: Recording,
    pub shares: Shares,
    pub version: i64,
}

impl Analyst {
    pub fn new(db: &Reader) -> Result<Self> {
        let (mut scores, mut templates) = (BTreeMap::new(), Vec::new());
        db.each_template(|song, score, cached| {
            let template = match cached.and_then(Template::from_bytes) {
                Some(template) => template,
                None => Template::new(&db.score(score)?),
            };
            scores.insert(song, score);
            templates.push((song, template));
            Ok(())
        })?;
        Ok(Self { scores, repertoire: LazyLock::new(Box::new(|| Repertoire::new(templates))) })
    }

    /// False once a score that it knows has been replaced or removed, so that its results could not
    /// be stored.
    pub fn is_current(&self, db: &Reader) -> Result<bool> {
        let now = db.songs()?;
        let kept = now.iter().filter(|song| {
            song.score.is_some() && self.scores.get(&song.id) == song.score.as_ref()
        });
        Ok(kept.count() == self.scores.len())
    }

    /// False once any score has been added, replaced or removed.
    pub fn knows_all(&self, songs: &[Song]) -> bool {
        self.scores == songs.iter().filter_map(|song| Some((song.id, song.score?))).collect()
    }

    pub fn repertoire(&self) -> &Repertoire {
        &self.repertoire
    }

    /// With `known`, which has a fingering for each note and the version that found it, no fingers
    /// are estimated.
    pub fn analyse(
        &self,
        take: &Take,
        format: Format,
        choice: SongChoice,
        setting: Setting,
        known: Option<(Vec<Fingering>, i64)>,
    ) -> Analysis {
        let (fingering, version) = known.unzip();
        let following = match choice {
            SongChoice::Recognise => self.repertoire.follow(&take.notes),
            SongChoice::Given(song) => self.repertoire.follow_song(&take.notes, song),
            SongChoice::NoSong => {
                Following { placements: vec![None; take.notes.len()], ..Following::default() }
            }
        };
        let fingering = fingering.unwrap_or_else(|| {
            let guided = take.notes.iter().zip(&following.placements).map(guided_by_score);
            finger(&guided.collect::<Vec<_>>(), setting.hand_span)
        });
        let played = |((note, fingering), placement): ((_, _), &Option<Placement>)| PlayedNote {
            bar: placement.map(|placement| placement.bar),
            in_score: placement.map(|placement| placement.in_score),
            ..PlayedNote::new(note, fingering)
        };
        let passages = following.passages.into_iter().map(|passage| PlayedPassage {
            song: passage.song,
            score: self.scores.get(&passage.song).copied(),
            pedal_presses: pedal_presses(take, passage.notes.start, passage.notes.end),
            notes: passage.notes,
            semitones: passage.semitones,
        });
        let mut bars: Vec<_> = (following.bars.into_iter())
            .filter_map(|(song, bars)| {
                Some(SongBars { song, score: *self.scores.get(&song)?, bars })
            })
            .collect();
        bars.sort_by_key(|bars| bars.song);
        let notes: Vec<_> =
            take.notes.iter().zip(fingering).zip(&following.placements).map(played).collect();
        let recording = Recording {
            scales: if format.has_timing() { scales::find(&notes) } else { Default::default() },
            notes,
            passages: passages.collect(),
            pedal_presses: pedal_presses(take, 0, take.notes.len()),
            bars,
        };
        let shares = tally::shares(&recording, setting.keys, format.has_timing());
        Analysis { shares, recording, version: version.unwrap_or(ANALYSIS_VERSION) }
    }
}

/// What the recording itself says of hand and finger comes before what the score says.
fn guided_by_score((note, placement): (&Note, &Option<Placement>)) -> Note {
    let Some(written) = placement.and_then(|placement| placement.matched) else { return *note };
    let hand = note.hand.or(written.hand).or(written.finger.map(Finger::hand));
    let printed = written.finger.filter(|finger| Some(finger.hand()) == hand);
    Note { hand, finger: note.finger.or(printed), ..*note }
}

/// From note `first` up to note `end`; before the take's first note and after its last count too.
fn pedal_presses(take: &Take, first: usize, end: usize) -> Counts {
    let before = |note: usize| match take.notes.get(note) {
        Some(_) if note == 0 => 0,
        Some(note) => take.pedalling.partition_point(|moved| moved.time < note.onset),
        None => take.pedalling.len(),
    };
    let mut presses = Counts::default();
    for moved in take.pedalling[before(first)..before(end)].iter().filter(|moved| moved.down) {
        presses.add(moved.pedal.index(), 1);
    }
    presses
}

/// Reads recordings from their kept files again, each file once if its recordings come together.
#[derive(Default)]
pub struct Rereader(Option<(ImportId, Vec<Take>)>);

impl Rereader {
    /// All the takes of an import.
    pub fn takes(&mut self, db: &Reader, id: ImportId) -> Result<&[Take]> {
        let (_, takes) = match self.0.take().filter(|(read, _)| *read == id) {
            Some(read) => self.0.insert(read),
            None => {
                let import = db.import(id)?;
                self.0.insert((id, takes_of(&import, &db.source_bytes(import.sha256)?)?))
            }
        };
        Ok(takes)
    }

    pub fn take(&mut self, db: &Reader, origin: Origin) -> Result<Take> {
        take_at(self.takes(db, origin.import)?, origin)
    }
}

/// The takes in an import's file, or none if today's reader divides it differently.
pub fn takes_of(import: &ImportRecord, bytes: &[u8]) -> Result<Vec<Take>> {
    let reading = formats::read(bytes, &import.options)
        .map_err(|error| Error::format(error).about(&import.path))?;
    Ok(match reading.content {
        Content::Takes(takes) if takes.len() == import.parts => takes,
        _ => Vec::new(),
    })
}

pub fn take_at(takes: &[Take], origin: Origin) -> Result<Take> {
    takes.get(origin.part).and_then(|take| take.tail(origin.first_note)).ok_or_else(|| {
        Error::format("its file no longer divides into the same performances")
            .with_hint("remove them and import it with --again")
    })
}

/// A score as this size of hand plays it.
pub fn rendition(db: &Writer, score: ScoreId, span: HandSpan) -> Result<RenditionId> {
    match db.find_rendition(score, span, ANALYSIS_VERSION)? {
        Some(known) => Ok(known),
        None => db.add_rendition(&Rendition {
            score,
            hand_span: span,
            version: ANALYSIS_VERSION,
            fingering: finger(&written_notes(db, score)?, span),
        }),
    }
}

pub fn written_notes(db: &Reader, score: ScoreId) -> Result<Vec<Note>> {
    Ok(db.score(score)?.notes.into_iter().map(|written| written.note).collect())
}

/// What a performance counts for, from its stored notes or its logged song.
pub fn count(db: &Reader, entry: &StoredEntry) -> Result<Shares> {
    let keys = db.piano(entry.who.piano)?.keys;
    match entry.played {
        Played::Recorded(origin, _) => {
            let mut shares =
                tally::shares(&db.recording(entry.id)?, keys, origin.format.has_timing());
            if origin.is_heard {
                tally::mark_as_heard(&mut shares);
            }
            Ok(shares)
        }
        Played::Logged(Logged { song, rendition, times }) => {
            let notes = rendition.map(|id| db.rendition(id)).transpose()?.unwrap_or_default();
            let mut tally = tally::of_logged(notes, keys, times);
            tally.totals.logged = entry.slot.length;
            Ok(Shares::from([(song, tally)]))
        }
    }
}

/// The time that a take fills in its session.
pub fn length(take: &Take, format: Format) -> Micros {
    if format.has_timing() { take.length() } else { Micros::ZERO }
}

/// Says so if a piano lacks some of these keys.
pub fn range_warning(keys: Keyboard, notes: impl Iterator<Item = Key>) -> Option<String> {
    let outside = notes.filter(|&key| !keys.contains(key)).count();
    let subject = if outside == 1 { "1 note lies".into() } else { format!("{outside} notes lie") };
    (outside > 0)
        .then(|| format!("{subject} outside the piano's keys ({keys}): stored, but not counted"))
}
