//! Quantising a stored performance, and writing the result as notation, PDF, MIDI or event text.

mod excerpt;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::analyst::Rereader;
use super::{Tracker, musescore};
use crate::analysis::engrave::{SheetOptions, engrave};
use crate::analysis::follow::{Repertoire, Template};
use crate::analysis::quantise::{self, QuantiseInput, ScoreRun};
use crate::error::{Error, Result};
use crate::formats::{self, midi_writer, musicxml};
use crate::model::{
    Beat, BeatChoice, Fingering, Match, PerformanceId, Played, PlayedNote, Quantisation,
    QuantiseOptions, Recording, Score, Take, TimingSummary, WrittenNote,
};
use crate::store::Reader;
use crate::tracker::write::Change;

/// A performance on a grid of beats and bars, ready to be written out.
#[derive(Debug)]
pub struct Quantised {
    /// The part of the performance that was quantised, and the index of its first note.
    take: Take,
    first: usize,
    fingering: Vec<Fingering>,
    pub(crate) quantisation: Quantisation,
    options: QuantiseOptions,
    title: String,
}

impl Tracker {
    /// Puts a recorded performance on a grid of beats and bars.
    ///
    /// The result replaces the performance's stored quantisation. Its notes stay as they were played.
    pub fn quantise(&mut self, id: PerformanceId, options: &QuantiseOptions) -> Result<Quantised> {
        let (quantised, played) = self.store.read(|db| read(db, id, options))?;
        let Quantised { first, ref quantisation, .. } = quantised;
        let name = format!("the quantising of performance {id}");
        self.change(name, |db| match db.entry(id)?.played == played {
            true => db.apply(Change::Quantisation { id, first, quantisation, options }),
            false => {
                Err(Error::invalid(format!("performance {id} was changed meanwhile; try again")))
            }
        })?;
        Ok(quantised)
    }

    /// The same as [`Tracker::quantise`], but nothing is stored.
    pub fn notate(&self, id: PerformanceId, options: &QuantiseOptions) -> Result<Quantised> {
        self.store.read(|db| Ok(read(db, id, options)?.0))
    }
}

/// Also gives the playing that was quantised, by which a later change to it can be told.
fn read(db: &Reader, id: PerformanceId, options: &QuantiseOptions) -> Result<(Quantised, Played)> {
    let about = |error: Error| {
        if error.is_of_log() { error } else { error.about(format_args!("performance {id}")) }
    };
    let played = db.entry(id)?.played;
    Ok((read_and_quantise(db, id, played, options).map_err(about)?, played))
}

fn read_and_quantise(
    db: &Reader,
    id: PerformanceId,
    played: Played,
    options: &QuantiseOptions,
) -> Result<Quantised> {
    let Played::Recorded(origin, _) = played else {
        return Err(Error::invalid(
            "it was logged, not recorded, so it has no notes of its own to quantise",
        ));
    };
    if !origin.format.has_timing() {
        return Err(Error::invalid(
            "it is solfège, which gives the order of the notes but no timing, so it cannot be quantised",
        ));
    }
    // The tempo map and the pedals are only in the kept file.
    let (take, recording) = (Rereader::default().take(db, origin)?, db.recording(id)?);
    if !are_same_presses(&recording.notes, &take) {
        return Err(Error::invalid("this version reads its file differently")
            .with_hint(format!("run `pianolog reanalyse --performance {id}` first")));
    }
    let (take, range) = excerpt::cut(take, options.from, options.to)?;
    let fingering: Vec<_> =
        recording.notes[range.clone()].iter().map(|note| note.fingering).collect();
    let hands: Vec<_> = fingering.iter().map(|played| played.finger.hand()).collect();
    let wants_score = matches!(options.beats, BeatChoice::Auto | BeatChoice::Score);
    let run = if wants_score { score_run(db, &recording, &take, &range)? } else { None };
    let run = run.as_ref().map(|(score, matches)| ScoreRun { score, matches });
    let quantisation =
        quantise::quantise(&QuantiseInput { take: &take, hands: &hands, run }, options)
            .map_err(Error::invalid)?;
    let caption = db.caption(id)?;
    let stem =
        || Some(Path::new(caption.source.as_deref()?).file_stem()?.to_string_lossy().into_owned());
    let title = options.title.clone().or(caption.song.clone()).or_else(stem).unwrap_or_default();
    Ok(Quantised {
        take,
        first: range.start,
        fingering,
        quantisation,
        options: options.clone(),
        title,
    })
}

/// The score of the song that makes up most of the notes in `range`, with each note's place in it.
fn score_run(
    db: &Reader,
    recording: &Recording,
    take: &Take,
    range: &Range<usize>,
) -> Result<Option<(Score, Vec<Option<Match>>)>> {
    let mut songs = BTreeMap::new();
    for passage in &recording.passages {
        let within = passage.notes.start.max(range.start)..passage.notes.end.min(range.end);
        songs.entry(passage.song).or_insert((0, passage)).0 += within.len();
    }
    let passage = songs
        .into_values()
        .find(|&(notes, _)| 2 * notes >= range.len())
        .map(|(_, passage)| passage);
    let Some((song, score)) = passage.and_then(|passage| Some((passage.song, passage.score?)))
    else {
        return Ok(None);
    };
    let score = db.score(score)?;
    let following =
        Repertoire::new(vec![(song, Template::new(&score))]).follow_song(&take.notes, song);
    Ok(Some((
        score,
        following.placements.iter().map(|placement| placement.and_then(|at| at.matched)).collect(),
    )))
}

pub(super) fn are_same_presses(stored: &[PlayedNote], take: &Take) -> bool {
    stored.iter().map(|note| note.key).eq(take.notes.iter().map(|note| note.key))
}

impl Quantised {
    /// The notes, in the order in which they were played.
    pub fn notes(&self) -> Vec<WrittenNote> {
        let written = self.quantisation.notes.iter().map(|placed| WrittenNote {
            onset: self.take.notes[placed.note].onset,
            key: self.take.notes[placed.note].key,
            hand: self.fingering[placed.note].finger.hand(),
            finger: self.fingering[placed.note].finger,
            start: placed.start,
            length: placed.length,
        });
        written.collect()
    }

    /// The beats, in order.
    pub fn beats(&self) -> &[Beat] {
        &self.quantisation.beats
    }

    /// The tempo and the metre, and how far the notes moved.
    pub fn summary(&self) -> TimingSummary {
        quantise::summarise(&self.take, &self.quantisation)
    }

    /// A standard MIDI file with a track for each hand.
    pub fn to_midi(&self) -> Vec<u8> {
        let Self { take, fingering, quantisation, title, .. } = self;
        midi_writer::write(&take.notes, fingering, &take.pedalling, quantisation, title)
    }

    /// A MusicXML score on a grand staff, with a finger on every note if `with_fingering` is set.
    pub fn to_musicxml(&self, with_fingering: bool) -> Vec<u8> {
        let Self { take, fingering, quantisation, .. } = self;
        let options = SheetOptions { title: self.title.clone(), fingering: with_fingering };
        let sheet = engrave(&take.notes, fingering, &take.pedalling, quantisation, &options);
        musicxml::write(&sheet).into()
    }

    /// The score as a PDF file. This runs MuseScore, and fails if that is not installed. The variable
    /// `PIANOLOG_MUSESCORE` may name its program.
    pub fn to_pdf(&self, with_fingering: bool) -> Result<Vec<u8>> {
        musescore::print(&self.to_musicxml(with_fingering))
    }

    /// The presses and releases as event text.
    pub fn to_event_text(&self) -> Vec<u8> {
        let events = quantise::to_events(&self.take, &self.quantisation, &self.options);
        formats::write_events(&[events]).into()
    }
}
