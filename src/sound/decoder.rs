//! Decodes an audio file into one channel of samples, a little at a time.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::StandardTag;

use super::codec::{CHANGE_OF_RATE, Codec};
use super::header;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Micros;

/// The second line's formats cannot be decoded. They are listed so that the user is told of them.
const EXTENSIONS: &str = "wav flac mp3 ogg oga opus aac m4a qta mp4 m4v mov 3gp 3gpp 3ga \
                          aif aiff amr awb caf wma webm mka mkv avi wmv mts m2ts";
const MOST_HOURS: u64 = 24;
const HOW_TO_CONVERT: &str = "pianolog reads WAV, FLAC, MP3, Vorbis, Opus, AAC-LC and ALAC, \
                              and `ffmpeg -i FILE out.flac` converts others";

/// Whether a file begins as one of the audio formats does.
pub fn has_audio_signature(start: &[u8]) -> bool {
    // Photographs too begin with `ftyp`, so the brand after it counts.
    let signatures: [(usize, &[u8]); 11] = [
        (8, b"WAVE"),
        (8, b"AIF"),
        (0, b"fLaC"),
        (0, b"OggS\0"),
        (0, b"ID3"),
        (0, b"#!AMR"),
        (4, b"ftypM4"),
        (4, b"ftypmp4"),
        (4, b"ftypiso"),
        (4, b"ftypqt"),
        (4, b"ftyp3g"),
    ];
    signatures.iter().any(|&(at, sign)| start.get(at..).is_some_and(|rest| rest.starts_with(sign)))
}

pub fn has_audio_extension(path: &Path) -> bool {
    let own = path.extension().unwrap_or_default();
    EXTENSIONS.split(' ').any(|known| own.eq_ignore_ascii_case(known))
}

pub struct Decoder {
    reader: Box<dyn FormatReader>,
    track: Track,
    /// The samples that have been decoded but not read.
    pending: Vec<f32>,
    /// The samples decoded so far, and those of the latest packet.
    decoded: u64,
    packet_len: usize,
    /// Packets that could not be decoded, and were replaced by silence.
    bad_packets: usize,
    has_ended: bool,
}

struct Track {
    id: u32,
    /// The length in seconds, if the header gives it.
    stated_length: Option<f64>,
    codec: Codec,
}

impl Track {
    /// The first that can be decoded. An iPhone writes spatial sound beside a plain track.
    fn of(reader: &dyn FormatReader) -> Result<Self, Failure> {
        let mut first_failure = None;
        for track in reader.tracks() {
            let Some(format) = track.codec_params.as_ref().and_then(|format| format.audio()) else {
                continue;
            };
            match Codec::new(format) {
                Ok(codec) => {
                    let seconds = |len| len as f64 / f64::from(codec.rate);
                    let stated_length = track.num_frames.map(seconds);
                    return Ok(Self { id: track.id, stated_length, codec });
                }
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }
        Err(first_failure.unwrap_or(Failure::Unsupported("no sound in a known codec")))
    }
}

impl Decoder {
    pub fn open(path: &Path) -> Result<Self> {
        guarded(|| {
            let stream = MediaSourceStream::new(header::source(path)?, Default::default());
            let probe = symphonia::default::get_probe();
            let reader =
                probe.probe(&Hint::new(), stream, Default::default(), Default::default())?;
            Ok(Self {
                track: Track::of(&*reader)?,
                reader,
                pending: Vec::new(),
                decoded: 0,
                packet_len: 0,
                bad_packets: 0,
                has_ended: false,
            })
        })
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.track.codec.rate
    }

    pub fn is_floating_point(&self) -> bool {
        self.track.codec.is_floating_point
    }

    /// How much has been decoded so far.
    pub fn length(&self) -> Micros {
        Micros::from_secs_f64(self.decoded as f64 / f64::from(self.rate()))
    }

    /// The text of every tag that may say when the recording was made.
    pub fn date_tags(&mut self) -> Vec<String> {
        let date = |tag| match tag {
            // An M4A file has one date, which symphonia takes for that of a release.
            StandardTag::RecordingDate(text) | StandardTag::ReleaseDate(text) => {
                Some(text.to_string())
            }
            _ => None,
        };
        self.tags().into_iter().filter_map(date).collect()
    }

    /// Whether it is tagged as a numbered track of an artist's album. Some recorders fill in an
    /// artist and an album, so those alone do not count.
    pub fn is_album_track(&mut self) -> bool {
        let tags = self.tags();
        tags.iter().any(|tag| matches!(tag, StandardTag::Artist(_) | StandardTag::AlbumArtist(_)))
            && tags.iter().any(|tag| matches!(tag, StandardTag::Album(_)))
            && tags.iter().any(|tag| matches!(tag, StandardTag::TrackNumber(1..)))
    }

    fn tags(&mut self) -> Vec<StandardTag> {
        let mut metadata = self.reader.metadata();
        let Some(tags) = metadata.skip_to_latest() else { return Vec::new() };
        let of_tracks = tags.per_track.iter().flat_map(|track| &track.metadata.tags);
        tags.media.tags.iter().chain(of_tracks).filter_map(|tag| tag.std.clone()).collect()
    }

    /// The next `len` samples. There are fewer only at the end of the recording.
    pub fn read(&mut self, len: usize) -> Result<Vec<f32>> {
        while self.pending.len() < len && !self.has_ended {
            guarded(|| self.decode_packet())?;
            if self.decoded > MOST_HOURS * 3600 * u64::from(self.rate()) {
                return Err(Error::format(format!(
                    "the recording is longer than the limit of {MOST_HOURS} hours; split it"
                )));
            }
        }
        Ok(self.pending.drain(..len.min(self.pending.len())).collect())
    }

    /// What may have been lost, once the whole recording has been read.
    pub fn warnings(&self) -> Vec<String> {
        // An MP3 file's stated length may be only an estimate.
        let is_cut_off =
            self.track.stated_length.is_some_and(|stated| self.length().seconds() < 0.9 * stated);
        let faults = [
            (self.bad_packets > 0, "parts of the sound are damaged"),
            (is_cut_off, "the sound ends before its stated length"),
        ];
        let found = faults.into_iter().filter(|&(is_so, _)| is_so);
        found.map(|(_, fault)| format!("{fault}; notes may have been lost")).collect()
    }

    fn decode_packet(&mut self) -> Result<(), Failure> {
        let packet = match self.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id != self.track.id => return Ok(()),
            Ok(packet) => packet,
            // A recorder whose battery ran out leaves a file that stops in mid-packet.
            Err(Failure::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => None,
            // An Ogg file may hold several streams, one after another.
            Err(Failure::ResetRequired) => {
                let rate = self.rate();
                self.track = Track::of(&*self.reader)?;
                return if self.rate() == rate { Ok(()) } else { Err(CHANGE_OF_RATE) };
            }
            Err(other) => return Err(other),
        };
        let Some(packet) = packet else {
            self.has_ended = true;
            return Ok(());
        };
        match self.track.codec.decode(&packet) {
            Ok(samples) => {
                self.packet_len = samples.len();
                self.pending.extend(samples);
            }
            // Silence in place of a damaged packet keeps the later notes at their times.
            Err(Failure::DecodeError(_) | Failure::IoError(_)) => {
                self.pending.resize(self.pending.len() + self.packet_len, 0.0);
                self.bad_packets += 1;
            }
            Err(other) => return Err(other),
        }
        self.decoded += self.packet_len as u64;
        Ok(())
    }
}

/// Turns symphonia's failures into messages, and its panics on malformed files too.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Failure>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    outcome.unwrap_or(Err(Failure::DecodeError("the decoder failed"))).map_err(|cause| {
        let (kind, message) = match &cause {
            Failure::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                (ErrorKind::Format, "the file is cut off before its sound; copy it again".into())
            }
            Failure::IoError(cause) => (ErrorKind::Io, format!("cannot read it: {cause}")),
            _ => (ErrorKind::Format, format!("cannot decode it ({cause}); {HOW_TO_CONVERT}")),
        };
        Error::new(kind, message).caused_by(cause)
    })
}
