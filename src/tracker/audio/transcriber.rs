//! Gets the notes of one piece of sound, from the model or from an outside program.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use crate::error::{Error, ErrorKind, Result};
use crate::formats::{self, Content};
use crate::live::Sequence;
use crate::model::{Format, Micros, ReadOptions, Take};
use crate::sound::{self, Cut, Piece, Program, Transkun};
use crate::tracker::setup::Download;

/// A transcriber pads its sound, and may hear something this long after the end.
const LONGEST_OVERRUN: Micros = Micros::from_secs(10);

pub enum Transcriber {
    /// Its weights are read when they are first needed.
    Model(Box<OnceLock<Result<Transkun>>>),
    Program(Program),
}

impl Transcriber {
    /// Finds this program, or else the one in `PIANOLOG_TRANSCRIBER`, or else the model. If that
    /// has not been set up, the error is [`crate::ErrorKind::NotFound`].
    pub fn find(program: Option<&Path>) -> Result<Self> {
        match Program::find(program)? {
            Some(program) => Ok(Self::Program(program)),
            None => Download::TRANSCRIBER.require().map(|_| Self::Model(Box::default())),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Model(_) => Download::TRANSCRIBER.title.into(),
            Self::Program(program) => program.name(),
        }
    }

    /// The pieces that it takes of sound that will be made `stretch` times longer.
    pub fn cut(&self, stretch: f64) -> Cut {
        let (longest, overlap) = match self {
            // The model's makers overlap half of each window, which doubles the time for little gain.
            Self::Model(_) => (Transkun::SECONDS as f64 / stretch.max(1.0), 1),
            // A program takes long to start. The length bounds what an interruption loses.
            Self::Program(_) => (186.0, 3),
        };
        Cut { longest: Micros::from_secs_f64(longest), overlap: Micros::from_secs(overlap) }
    }

    /// Makes the sound `stretch` times longer. Gives a MIDI file of what is heard in it, and the
    /// number of doubtful notes, which a program does not tell. Meanwhile `waiting` is given the
    /// seconds so far.
    pub fn hear(
        &self,
        samples: Vec<f32>,
        rate: u32,
        stretch: f64,
        mut waiting: impl FnMut(f64) -> Result<()>,
    ) -> Result<(Vec<u8>, u8)> {
        let at_rate = |wanted: u32| match stretch * f64::from(wanted) / f64::from(rate) {
            1.0 => samples,
            ratio => sound::resample(&samples, ratio),
        };
        let started = Instant::now();
        let waiting = || waiting(started.elapsed().as_secs_f64());
        match self {
            Self::Model(model) => {
                let model = model.get_or_init(read_model).as_ref().map_err(Error::clone)?;
                let (take, doubtful) = model.hear(&at_rate(Transkun::RATE), waiting)?;
                Ok((
                    Sequence::of(&take.notes, &take.pedalling).to_midi(),
                    u8::try_from(doubtful).unwrap_or(u8::MAX),
                ))
            }
            Self::Program(program) => Ok((program.run(&at_rate(rate), rate, waiting)?, 0)),
        }
    }

    /// The notes in what it heard of a piece, with the stretch undone.
    pub fn read(&self, midi: &[u8], piece: &Piece, stretch: f64) -> Result<Take> {
        let failure = |what: String| match self {
            Self::Model(_) => Error::format(format!("the transcriber {what}")),
            Self::Program(program) => program.failure(what),
        };
        if formats::sniff(midi) != Some(Format::Midi) {
            return Err(failure("wrote something that is not a MIDI file".into()));
        }
        let damaged =
            |fault: &dyn std::fmt::Display| failure(format!("wrote a faulty MIDI file ({fault})"));
        let whole = ReadOptions { split_after_s: None, ..ReadOptions::default() };
        let reading = formats::read(midi, &whole).map_err(|fault| damaged(&fault))?;
        if let Some(fault) = reading.warnings.first() {
            return Err(damaged(fault));
        }
        let mended =
            sound::with_presses_first(midi).and_then(|midi| formats::read(&midi, &whole).ok());
        let Content::Takes(mut takes) = mended.unwrap_or(reading).content else {
            return Ok(Take::default());
        };
        let mut take = takes.pop().unwrap_or_default();
        let notes = take.notes.iter_mut().flat_map(|note| [&mut note.onset, &mut note.release]);
        let pedals = take.pedalling.iter_mut().map(|moved| &mut moved.time);
        for time in notes.chain(pedals).chain([&mut take.offset]) {
            *time = Micros::from_secs_f64(time.seconds() / stretch);
        }
        match piece.span.start + take.offset + take.length() > piece.span.end + LONGEST_OVERRUN {
            true => Err(failure("wrote notes that lie beyond the end of the sound".into())),
            false => Ok(take),
        }
    }
}

fn read_model() -> Result<Transkun> {
    let wheel = Download::TRANSCRIBER.open()?;
    Transkun::read(wheel)
        .map_err(|cause| Error::of(ErrorKind::Format, cause).about("the transcriber's model"))
}
