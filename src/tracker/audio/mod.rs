//! Turning a sound recording into notes.

mod transcriber;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::clock;
use super::setup::sha256_of;
use crate::draft::{Draft, Readers};
use crate::error::{Error, ErrorKind, Message, Result};
use crate::formats;
use crate::live::Sequence;
use crate::model::{Micros, When};
pub use crate::sound::same_playing;
use crate::sound::{self, Confidence, Decoder, Heard, Piece, Plan};
use crate::store::Hearing;
pub use transcriber::Transcriber;

/// Whether a file is a sound recording, from its first bytes and its name.
pub fn is_audio(start: &[u8], path: &Path) -> bool {
    sound::has_audio_signature(start)
        || sound::has_audio_extension(path) && formats::sniff(start).is_none()
}

/// The SHA-256 of a file of any size.
pub fn hash_file(path: &Path) -> Result<[u8; 32]> {
    (File::open(path).and_then(sha256_of))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot read it: {cause}")))
}

/// Whether a sound file is tagged as published music.
pub fn is_album_track(path: &Path) -> bool {
    Decoder::open(path).is_ok_and(|mut sound| sound.is_album_track())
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
    pub hearing: Hearing,
    /// What may have been lost. The caller adds the file's name.
    pub warnings: Vec<Message>,
    /// The files that hold the notes of its pieces.
    pieces: Vec<PathBuf>,
}

impl Transcription {
    /// Whether `named` is a bare date on which, by the file's own account, recording began or ended.
    pub fn refines(&self, named: When) -> bool {
        let (When::Date(day), Some(Ok(start))) = (named, self.date.map(clock::moment)) else {
            return false;
        };
        let times = [Some(start), start.plus(self.length)];
        start.has_time() && times.into_iter().flatten().any(|time| time.day(0) == day)
    }

    /// Deletes the finished pieces, once the notes are safe in the log. One that cannot be deleted
    /// does no harm.
    pub fn discard_pieces(&self) {
        self.pieces.iter().for_each(|piece| drop(fs::remove_file(piece)));
        if let Some(folder) = self.pieces.first().and_then(|piece| piece.parent()) {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Transcribes an audio file. An error does not yet name the file. What sounds like other music is
/// left out, unless `any_sound` is set.
///
/// The notes of each finished piece are kept in the folder `finished`, where a later call finds
/// them. `progress` is often given the seconds of sound that are done and those in all, which are 0
/// until they are known. An error from it stops the work.
pub fn transcribe_file(
    path: &Path,
    transcriber: &Transcriber,
    any_sound: bool,
    finished: Option<&Path>,
    mut progress: impl FnMut(f64, f64) -> Result<()>,
) -> Result<Transcription> {
    let mut sound = Decoder::open(path)?;
    let tags = sound.date_tags();
    let plan = Plan::new(&mut sound, || progress(0.0, 0.0))?;
    if sound.length() == Micros::ZERO {
        return Err(Error::format("the file holds no sound that can be decoded"));
    }
    let (all, stretch) =
        (plan.length().seconds(), plan.tuning.overall().unwrap_or_default().stretch());

    let (mut heard, mut pieces, mut confidence) = (Heard::default(), Vec::new(), Vec::new());
    // Progress within a piece is an estimate, from the speed of the one before.
    let mut speed = 0.5;
    for piece in plan.pieces(Decoder::open(path)?, transcriber.cut(stretch)) {
        let mut piece = piece?;
        let (from, to) = (piece.own.start.seconds(), piece.own.end.seconds().min(all));
        progress(from, all)?;
        let file = finished.map(|folder| folder.join(piece_name(&piece, transcriber, stretch)));
        let kept = file.as_deref().and_then(kept).and_then(|(midi, doubtful)| {
            Some((transcriber.read(&midi, &piece, stretch).ok()?, doubtful))
        });
        // A piece that is missing or damaged is transcribed again.
        let (take, doubtful) = match kept {
            Some(kept) => kept,
            None => {
                let (samples, mut elapsed) = (std::mem::take(&mut piece.samples), 0.0);
                let (midi, doubtful) =
                    transcriber.hear(samples, sound.rate(), stretch, |seconds| {
                        elapsed = seconds;
                        progress(from + (seconds * speed).min(0.98 * (to - from)), all)
                    })?;
                speed = (to - from) / elapsed.max(1.0);
                let take = transcriber.read(&midi, &piece, stretch)?;
                // Failing to keep a piece costs only the chance to resume.
                let _ = file.as_ref().map(|file| keep(file, &midi, doubtful));
                (take, doubtful)
            }
        };
        heard.add(&piece, &take);
        let span = piece.own.start..piece.own.end.min(plan.length());
        confidence.push(Confidence { span, notes: take.notes.len(), doubtful: doubtful.into() });
        pieces.extend(file);
    }
    progress(all, all)?;
    let mut warnings = Vec::from_iter(sound.warnings().into_iter().map(Message::from));
    let other_music = if any_sound { Vec::new() } else { sound::other_music(&confidence) };
    if !other_music.is_empty() {
        heard.leave_out(&other_music);
        let seconds: f64 = other_music.iter().map(|span| (span.end - span.start).seconds()).sum();
        let text = format!("left out {seconds:.0} seconds that do not sound like a piano");
        warnings.push(Message::hinted(text, "--any-sound keeps them"));
    }
    heard.retime(|time| plan.restore(time));
    let notes = sound::without_talk(&heard.notes, &plan.swells());

    let midi = Sequence::of(&notes, &heard.pedalling).to_midi();
    // Only the sound of the notes that are kept says anything about the piano.
    let pitch = plan.tuning.after(notes.iter().map(|note| note.onset));
    let hearing =
        Hearing { transcriber: Some(transcriber.name()), a4_hz: pitch.map(|at| at.hertz()) };
    let tags = tags.into_iter().chain(sound::header_date(path, sound.length()));
    // A time of day is worth more than a bare date.
    let date = tags.filter_map(|tag| tag_date(&tag)).min_by_key(|at| matches!(at, When::Date(_)));
    Ok(Transcription { midi, length: sound.length(), date, hearing, warnings, pieces })
}

fn tag_date(tag: &str) -> Option<When> {
    formats::date_in_name(tag.trim_end_matches('\0'))
}

/// A piece is named after its sound and how it is heard, so that renaming the recording changes
/// nothing, and another transcriber does not take over the notes.
fn piece_name(piece: &Piece, transcriber: &Transcriber, stretch: f64) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(format!("{} {stretch}", transcriber.name()).as_bytes());
    for samples in piece.samples.chunks(1 << 12) {
        crc.update(&samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>());
    }
    format!("{}-{}-{:08x}.notes", piece.span.start.0, piece.samples.len(), crc.sum())
}

/// A finished piece is kept as its MIDI file and its count of doubtful notes. It is as private as the log.
fn keep(file: &Path, midi: &[u8], doubtful: u8) -> std::io::Result<()> {
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    let draft = Draft::new(file, Readers::Owner)?;
    draft.file().write_all(&[midi, &[doubtful]].concat())?;
    draft.finish()
}

fn kept(file: &Path) -> Option<(Vec<u8>, u8)> {
    let mut midi = fs::read(file).ok()?;
    midi.pop().map(|doubtful| (midi, doubtful))
}
