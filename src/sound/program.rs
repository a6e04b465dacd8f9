//! Runs an outside program that turns sound into notes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use midly::{MidiMessage, Smf, TrackEventKind};

use crate::error::{Error, ErrorKind, Result};

const PROGRAM_VARIABLE: &str = "PIANOLOG_TRANSCRIBER";
const TIMEOUT_VARIABLE: &str = "PIANOLOG_TRANSCRIBER_TIMEOUT";
/// A program is taken to hang after this long, and ten times the length of its sound.
const TIME_TO_START: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(50);
/// The notes of a few minutes need a small part of this.
const MOST_OUTPUT_BYTES: u64 = 16 << 20;

/// A program that transcribes piano sound, run without a shell as `PROGRAM in.wav out.mid`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    program: PathBuf,
    timeout: Option<Duration>,
}

impl Program {
    /// Finds this program, or else the one in `PIANOLOG_TRANSCRIBER`, if either is given. A bare
    /// name is looked for on the `PATH`. `PIANOLOG_TRANSCRIBER_TIMEOUT` gives a timeout in seconds.
    pub fn find(program: Option<&Path>) -> Result<Option<Self>> {
        let named =
            program.map(Path::to_owned).or_else(|| variable(PROGRAM_VARIABLE).map(Into::into));
        let Some(named) = named else { return Ok(None) };
        let program = which::which(&named).map_err(|_| {
            Error::invalid(format!(
                "there is no transcriber {}; give the name or path of one program, without \
                 arguments",
                named.display()
            ))
        })?;
        let seconds = |text: OsString| {
            let timeout = text.to_str().and_then(|text| text.parse().ok());
            timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
                Error::invalid(format!("{TIMEOUT_VARIABLE} must be a number of seconds"))
            })
        };
        Ok(Some(Self { program, timeout: variable(TIMEOUT_VARIABLE).map(seconds).transpose()? }))
    }

    /// The name of its file. The folder is left out, since logs are passed around.
    pub fn name(&self) -> String {
        self.program.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Gives the file that the program makes of this sound. Meanwhile `waiting` is called many
    /// times a second, and an error from it stops the program.
    pub fn run(
        &self,
        samples: &[f32],
        rate: u32,
        mut waiting: impl FnMut() -> Result<()>,
    ) -> Result<Vec<u8>> {
        let folder = tempfile::Builder::new().prefix("pianolog-").tempdir();
        let folder = folder.map_err(|cause| Error::io(&env::temp_dir(), cause))?;
        let [sound, notes, said] =
            ["in.wav", "out.mid", "stderr"].map(|name| folder.path().join(name));
        write_wav(&sound, samples, rate).map_err(|cause| Error::io(&sound, cause))?;
        // A file, unlike a pipe, never fills up and needs no thread to read it.
        let stderr = File::create(&said).map_err(|cause| Error::io(&said, cause))?;
        let mut command = Command::new(&self.program);
        command.arg(&sound).arg(&notes).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
        let cannot_run = |cause| self.failure(format!("cannot be run: {cause}"));
        let mut running = Running(command.spawn().map_err(cannot_run)?);

        let length = Duration::from_secs(samples.len() as u64 / u64::from(rate));
        let (started, timeout) =
            (Instant::now(), self.timeout.unwrap_or(TIME_TO_START + 10 * length));
        let status = loop {
            waiting()?;
            if let Some(status) = running.0.try_wait().map_err(cannot_run)? {
                break status;
            }
            if started.elapsed() > timeout {
                return Err(self.failure(format!(
                    "did not finish in {} s and was stopped; {TIMEOUT_VARIABLE} can allow more",
                    timeout.as_secs_f32()
                )));
            }
            thread::sleep(POLL);
        };
        let last_words = last_line(&said).map_or(String::new(), |line| format!(": {line}"));
        match fs::metadata(&notes) {
            _ if !status.success() => Err(self.failure(format!("failed ({status}){last_words}"))),
            Ok(file) if file.len() > MOST_OUTPUT_BYTES => Err(self.failure("wrote far too much")),
            Ok(file) if file.is_file() => {
                fs::read(&notes).map_err(|cause| Error::io(&notes, cause))
            }
            _ => Err(self.failure(format!("wrote no MIDI file{last_words}"))),
        }
    }

    pub fn failure(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Io, format!("the transcriber {} {what}", self.program.display()))
    }
}

/// Dropping it kills the program.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A program that sorts its events may put the release of a note of no length before the press,
/// which would then never end. Gives the file with those swapped, if it has any.
pub fn with_presses_first(midi: &[u8]) -> Option<Vec<u8>> {
    let (mut file, mut is_mended) = (Smf::parse(midi).ok()?, false);
    for track in &mut file.tracks {
        // For each key, how often it is down, and the latest release that found it up.
        let (mut keys, mut now) = ([(0_u32, None); 128], 0_u64);
        for at in 0..track.len() {
            now += u64::from(track[at].delta.as_int());
            let TrackEventKind::Midi { message, .. } = track[at].kind else { continue };
            let (key, is_press) = match message {
                MidiMessage::NoteOn { key, vel } => (key, vel > 0),
                MidiMessage::NoteOff { key, .. } => (key, false),
                _ => continue,
            };
            let (down, early) = &mut keys[usize::from(key.as_int())];
            match (is_press, early.take()) {
                (true, Some((time, release))) if time == now => {
                    let (release, press): (usize, _) = (release, track[at].kind);
                    track[at].kind = std::mem::replace(&mut track[release].kind, press);
                    is_mended = true;
                }
                (true, _) => *down += 1,
                (false, _) if *down == 0 => *early = Some((now, at)),
                (false, _) => *down -= 1,
            }
        }
    }
    let mut mended = Vec::new();
    (is_mended && file.write_std(&mut mended).is_ok()).then_some(mended)
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn write_wav(path: &Path, samples: &[f32], sample_rate: u32) -> hound::Result<()> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
    let mut wav = hound::WavWriter::create(path, spec)?;
    samples.iter().try_for_each(|&sample| wav.write_sample((sample * 32768.0).round() as i16))?;
    wav.finalize()
}

/// The last thing that a program said, which is where Python names the cause of a failure.
fn last_line(path: &Path) -> Option<String> {
    const TAIL: u64 = 400;
    let (mut file, mut tail) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail).trim().lines().next_back().map(str::to_owned)
}
