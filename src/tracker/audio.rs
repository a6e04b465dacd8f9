//! Turning a sound recording into notes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Instant;

use sha2::Digest;

use crate::error::{Error, ErrorKind, Result};
use crate::formats::{self, Content};
use crate::live::Sequence;
use crate::model::{Format, Micros, ReadOptions, Take, When};
use crate::sound::{self, Decoder, Heard, Piece, Plan};
pub use crate::sound::{Transcriber, same_playing, stop_transcribers};

/// A transcriber pads its sound, and may hear something this long after the end.
const LONGEST_OVERRUN: Micros = Micros::from_secs(10);

/// Whether a file is a sound recording, from its first bytes and its name.
pub fn is_audio(start: &[u8], path: &Path) -> bool {
    sound::has_audio_signature(start)
        || sound::has_audio_extension(path) && formats::sniff(start).is_none()
}

/// The SHA-256 of a file of any size.
pub fn hash_file(path: &Path) -> Result<[u8; 32]> {
    let hash = || -> io::Result<_> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        let mut hasher = sha2::Sha256::new();
        while let bytes @ [_, ..] = file.fill_buf()? {
            let len = bytes.len();
            hasher.update(bytes);
            file.consume(len);
        }
        Ok(hasher.finalize().into())
    };
    hash().map_err(|cause| Error::new(ErrorKind::Io, format!("cannot read it: {cause}")))
}

/// The notes that were heard in a recording.
#[derive(Debug)]
pub struct Transcription {
    /// A Standard MIDI File on the recording's own clock. It may have no notes.
    pub midi: Vec<u8>,
    /// The length of the recording, silences included.
    pub length: Micros,
    /// When the recording began, if the file says so.
    pub date: Option<When>,
    /// What may have been lost. The caller adds the file's name.
    pub warnings: Vec<String>,
    /// The files that hold the notes of its pieces.
    pieces: Vec<PathBuf>,
}

impl Transcription {
    /// Deletes the finished pieces, once the notes are safe in the log. One that cannot be deleted
    /// does no harm.
    pub fn discard_pieces(&self) {
        self.pieces.iter().for_each(|piece| drop(fs::remove_file(piece)));
        if let Some(folder) = self.pieces.first().and_then(|piece| piece.parent()) {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Transcribes an audio file. An error does not yet name the file.
///
/// The notes of each finished piece are kept in the folder `finished`, where a later call finds
/// them. `progress` is called many times a second with the seconds of sound that are done and those
/// in all.
pub fn transcribe_file(
    path: &Path,
    transcriber: &Transcriber,
    finished: Option<&Path>,
    mut progress: impl FnMut(f64, f64),
) -> Result<Transcription> {
    let mut sound = Decoder::open(path)?;
    let tags = sound.date_tags().into_iter().chain(sound::header_date(path));
    // A time of day is worth more than a bare date.
    let date = tags.filter_map(|tag| tag_date(&tag)).min_by_key(|at| matches!(at, When::Date(_)));
    let plan = Plan::new(&mut sound)?;
    if sound.length() == Micros::ZERO {
        return Err(Error::format("the file holds no sound that can be decoded"));
    }
    let all = plan.length().seconds();

    let (mut heard, mut pieces) = (Heard::default(), Vec::new());
    // A transcriber says nothing until it is done, so progress within a piece is an estimate.
    let mut speed = 0.5;
    for piece in plan.pieces(Decoder::open(path)?) {
        let piece = piece?;
        let (from, to) = (piece.own.start.seconds(), piece.own.end.seconds().min(all));
        let file = finished.map(|folder| folder.join(piece_name(&piece)));
        // A piece that is missing, or was cut off by a crash, is transcribed again.
        let known = file.as_ref().and_then(|file| read_notes(&fs::read(file).ok()?, &piece).ok());
        let take = match known {
            Some(take) => take,
            None => {
                let started = Instant::now();
                let estimate = || (started.elapsed().as_secs_f64() * speed).min(0.98 * (to - from));
                let midi = transcriber
                    .run(&piece.samples, sound.rate(), || progress(from + estimate(), all))?;
                speed = (to - from) / started.elapsed().as_secs_f64();
                let take = read_notes(&midi, &piece).map_err(|fault| transcriber.failure(fault))?;
                // Failing to keep a piece costs only the chance to resume.
                if let Some((folder, file)) = finished.zip(file.as_ref()) {
                    let _ = fs::create_dir_all(folder).and_then(|()| fs::write(file, &midi));
                }
                take
            }
        };
        heard.add(&piece, &take);
        pieces.extend(file);
        progress(to, all);
    }
    heard.retime(|time| plan.restore(time));
    let notes = sound::without_talk(&heard.notes, &plan.swells());
    let midi = Sequence::of(&notes, &heard.pedalling).to_midi();
    Ok(Transcription { midi, length: sound.length(), date, warnings: sound.warnings(), pieces })
}

fn tag_date(tag: &str) -> Option<When> {
    formats::date_in_name(tag.trim_end_matches('\0'))
}

/// A piece is named after its sound, so that renaming the recording changes nothing.
fn piece_name(piece: &Piece) -> String {
    let mut crc = flate2::Crc::new();
    for samples in piece.samples.chunks(1 << 12) {
        crc.update(&samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>());
    }
    format!("{}-{}-{:08x}.notes", piece.span.start.0, piece.samples.len(), crc.sum())
}

/// The notes in a transcriber's output, or what is wrong with it.
fn read_notes(midi: &[u8], piece: &Piece) -> Result<Take, String> {
    if formats::sniff(midi) != Some(Format::Midi) {
        return Err("wrote something that is not a MIDI file".into());
    }
    let damaged = |fault: &dyn std::fmt::Display| format!("wrote a faulty MIDI file ({fault})");
    let whole = ReadOptions { split_after_s: None, ..ReadOptions::default() };
    let reading = formats::read(midi, &whole).map_err(|fault| damaged(&fault))?;
    if let Some(fault) = reading.warnings.first() {
        return Err(damaged(fault));
    }
    let Content::Takes(mut takes) = reading.content else { return Ok(Take::default()) };
    let take = takes.pop().unwrap_or_default();
    match piece.span.start + take.offset + take.length() > piece.span.end + LONGEST_OVERRUN {
        true => Err("wrote notes that lie beyond the end of the sound".into()),
        false => Ok(take),
    }
}
