//! Renders MIDI messages as a WAV file, with a SoundFont.

use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustysynth::{Synthesizer, SynthesizerSettings};

use crate::error::{Error, ErrorKind, Result};

/// Where Linux distributions and Homebrew keep the default SoundFont, and then any others.
const SYSTEM_FILES: [&str; 2] =
    ["/usr/share/sounds/sf2/default-GM.sf2", "/usr/share/soundfonts/default.sf2"];
const SYSTEM_FOLDERS: [&str; 4] = [
    "/usr/share/sounds/sf2",
    "/usr/share/soundfonts",
    "/usr/local/share/soundfonts",
    "/opt/homebrew/share/soundfonts",
];
const RATE: u32 = 44_100;
const FRAME_BYTES: u32 = 4;
/// A WAV file holds 4 GiB, which is a little more than this.
const MOST_HOURS: u64 = 6;
/// The loudest sample is brought to this share of full scale.
const PEAK: f32 = 0.8;
/// The last 50 ms fade out, since sound that is cut off clicks.
const FADE_FRAMES: f32 = RATE as f32 / 20.0;

/// The sampled instruments that playing is rendered with, from an SF2 file.
#[derive(Clone)]
pub struct SoundFont(Arc<rustysynth::SoundFont>);

impl std::fmt::Debug for SoundFont {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("SoundFont").field(&self.0.get_info().get_bank_name()).finish()
    }
}

impl SoundFont {
    /// Reads this file, or else the system's default SoundFont.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = path.map(Path::to_owned).or_else(system_default).ok_or_else(|| {
            Error::not_found(
                "no SoundFont is installed. There are free \
                 pianos at freepats.zenvoid.org, and on Debian or Ubuntu `sudo apt install \
                 timgm6mb-soundfont` installs a default",
            )
            .with_hint("name an .sf2 file with --soundfont")
        })?;
        let file = File::open(&path)
            .map_err(|cause| Error::io(&path, format!("cannot read it: {cause}")))?;
        let font = rustysynth::SoundFont::new(&mut BufReader::new(file)).map_err(|cause| {
            Error::format(format!("this is not a SoundFont in the SF2 format ({cause})"))
                .about(path.display())
        })?;
        Ok(Self(Arc::new(font)))
    }

    /// Writes a stereo WAV file of exactly this length. `messages` are in order of time.
    pub(crate) fn render(
        &self,
        messages: &[(Duration, [u8; 3])],
        length: Duration,
        out: &mut dyn Write,
    ) -> Result<()> {
        if length.as_secs() > MOST_HOURS * 3600 {
            return Err(Error::invalid(format!("a WAV file holds at most {MOST_HOURS} hours"))
                .with_hint("choose a part with --from and --to"));
        }
        // Rendering twice finds the peak without keeping the sound in memory.
        let (frames, mut peak) = (frame_at(length), 0.0_f32);
        self.synthesise(messages, frames, |_, frame| {
            peak = peak.max(frame[0].abs()).max(frame[1].abs());
            Ok(())
        })?;
        if peak < 1e-6 {
            return Err(Error::invalid("the SoundFont makes no sound for these notes"));
        }
        out.write_all(&wav_header(frames)).map_err(Error::output)?;
        self.synthesise(messages, frames, |at, frame| {
            let fade = ((frames - at) as f32 / FADE_FRAMES).min(1.0);
            let scale = PEAK / peak * fade * f32::from(i16::MAX);
            let bytes = frame.map(|sample| ((sample * scale) as i16).to_le_bytes());
            out.write_all(bytes.as_flattened()).map_err(Error::output)
        })
    }

    fn synthesise(
        &self,
        messages: &[(Duration, [u8; 3])],
        frames: u32,
        mut visit: impl FnMut(u32, [f32; 2]) -> Result<()>,
    ) -> Result<()> {
        const BLOCK: usize = 64;
        let mut settings = SynthesizerSettings::new(RATE as i32);
        // The sustain pedal keeps many notes sounding.
        settings.maximum_polyphony = 256;
        let mut synthesiser = Synthesizer::new(&self.0, &settings)
            .map_err(|cause| Error::of(ErrorKind::Format, cause))?;
        let (mut messages, mut left, mut right) =
            (messages.iter().peekable(), [0.0; BLOCK], [0.0; BLOCK]);
        for start in (0..frames).step_by(BLOCK) {
            while let Some((_, bytes)) = messages.next_if(|&&(time, _)| frame_at(time) <= start) {
                let [status, first, second] = bytes.map(i32::from);
                synthesiser.process_midi_message(status & 0x0F, status & 0xF0, first, second);
                // A pedal that is changed within one block must still damp the strings.
                if matches!(bytes, [0xB0, 64, 0]) {
                    break;
                }
            }
            synthesiser.render(&mut left, &mut right);
            for (at, (&left, &right)) in (start..frames).zip(left.iter().zip(&right)) {
                visit(at, [left, right])?;
            }
        }
        Ok(())
    }
}

fn frame_at(time: Duration) -> u32 {
    (time.as_secs_f64() * f64::from(RATE)).round() as u32
}

/// Written here because hound must seek back to its header, which a pipe does not allow.
fn wav_header(frames: u32) -> Vec<u8> {
    let data_len = frames * FRAME_BYTES;
    let parts: [&[u8]; 7] = [
        b"RIFF",
        &(data_len + 36).to_le_bytes(),
        // A format chunk of 16 bytes: integer samples in two channels.
        b"WAVEfmt \x10\0\0\0\x01\0\x02\0",
        &RATE.to_le_bytes(),
        &(RATE * FRAME_BYTES).to_le_bytes(),
        // Four bytes to a frame, and 16 bits to a sample.
        b"\x04\0\x10\0data",
        &data_len.to_le_bytes(),
    ];
    parts.concat()
}

fn system_default() -> Option<PathBuf> {
    let entries = SYSTEM_FOLDERS.iter().flat_map(fs::read_dir).flatten().flatten();
    let others = entries.map(|entry| entry.path()).filter(|path| {
        path.is_file() && path.extension().is_some_and(|own| own.eq_ignore_ascii_case("sf2"))
    });
    SYSTEM_FILES.iter().map(PathBuf::from).find(|path| path.is_file()).or_else(|| others.min())
}
