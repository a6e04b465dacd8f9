//! Decodes an audio file into one channel of 16-bit samples, a little at a time.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::StandardTag;

use crate::error::{Error, ErrorKind, Result};
use crate::model::Micros;

const EXTENSIONS: [&str; 7] = ["wav", "flac", "mp3", "ogg", "oga", "m4a", "aac"];
const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=192_000;
const MOST_HOURS: u64 = 24;
const HOW_TO_CONVERT: &str = "pianolog reads WAV, FLAC, MP3, Ogg Vorbis and M4A (AAC-LC or ALAC), \
                              and `ffmpeg -i FILE -ar 44100 out.flac` converts others";

/// Whether a file begins as one of the audio formats does.
pub fn has_audio_signature(start: &[u8]) -> bool {
    let signatures: [(usize, &[u8]); 5] =
        [(8, b"WAVE"), (0, b"fLaC"), (0, b"OggS\0"), (0, b"ID3"), (4, b"ftypM4A ")];
    signatures.iter().any(|&(at, sign)| start.get(at..).is_some_and(|rest| rest.starts_with(sign)))
}

pub fn has_audio_extension(path: &Path) -> bool {
    let own = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known))
}

pub struct Decoder {
    reader: Box<dyn FormatReader>,
    track: Track,
    /// The samples that have been decoded but not read.
    pending: Vec<i16>,
    /// The samples decoded so far, and those of the latest packet.
    decoded: u64,
    packet_len: usize,
    /// Packets that could not be decoded, and were replaced by silence.
    bad_packets: usize,
    has_ended: bool,
}

struct Track {
    id: u32,
    rate: u32,
    /// The number of samples, if the header gives it.
    stated_len: Option<u64>,
    codec: Box<dyn AudioDecoder>,
}

impl Track {
    fn of(reader: &dyn FormatReader) -> Result<Self, Failure> {
        let track = reader.default_track(TrackType::Audio);
        let found = track.and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?)));
        let (track, format) = found.ok_or(Failure::Unsupported("no sound in a known codec"))?;
        let codec =
            symphonia::default::get_codecs().make_audio_decoder(format, &Default::default())?;
        let rate = codec.codec_params().sample_rate.filter(|rate| SAMPLE_RATES.contains(rate));
        let rate = rate.ok_or(Failure::Unsupported("a sample rate outside 4 to 192 kHz"))?;
        Ok(Self { id: track.id, rate, stated_len: track.num_frames, codec })
    }
}

impl Decoder {
    pub fn open(path: &Path) -> Result<Self> {
        guarded(|| {
            let stream = MediaSourceStream::new(Box::new(File::open(path)?), Default::default());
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
        self.track.rate
    }

    /// How much has been decoded so far.
    pub fn length(&self) -> Micros {
        Micros::from_secs_f64(self.decoded as f64 / f64::from(self.rate()))
    }

    /// The text of every tag that may say when the recording was made.
    pub fn date_tags(&mut self) -> Vec<String> {
        let mut metadata = self.reader.metadata();
        let Some(tags) = metadata.skip_to_latest() else { return Vec::new() };
        let of_tracks = tags.per_track.iter().flat_map(|track| &track.metadata.tags);
        let date = |tag: &StandardTag| match tag {
            // An M4A file has one date, which symphonia takes for that of a release.
            StandardTag::RecordingDate(text) | StandardTag::ReleaseDate(text) => {
                Some(text.to_string())
            }
            _ => None,
        };
        tags.media.tags.iter().chain(of_tracks).filter_map(|tag| date(tag.std.as_ref()?)).collect()
    }

    /// The next `len` samples. There are fewer only at the end of the recording.
    pub fn read(&mut self, len: usize) -> Result<Vec<i16>> {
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
        let is_cut_off = self.track.stated_len.is_some_and(|stated| self.decoded < stated / 10 * 9);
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
            Ok(sound) if sound.spec().rate() != self.track.rate => return Err(CHANGE_OF_RATE),
            Ok(sound) => {
                let (channels, mut samples) = (sound.spec().channels().count().max(1), Vec::new());
                sound.copy_to_vec_interleaved::<f32>(&mut samples);
                let scale = f32::from(i16::MAX) / channels as f32;
                let mixed = |frame: &[f32]| (frame.iter().sum::<f32>() * scale).round() as i16;
                self.pending.extend(samples.chunks(channels).map(mixed));
                self.packet_len = samples.len() / channels;
            }
            // Silence in place of a damaged packet keeps the later notes at their times.
            Err(Failure::DecodeError(_) | Failure::IoError(_)) => {
                self.pending.resize(self.pending.len() + self.packet_len, 0);
                self.bad_packets += 1;
            }
            Err(other) => return Err(other),
        }
        self.decoded += self.packet_len as u64;
        Ok(())
    }
}

const CHANGE_OF_RATE: Failure = Failure::Unsupported("a sample rate that changes");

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
