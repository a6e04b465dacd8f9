//! Runs the outside program that turns sound into notes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempDir;

use crate::error::{Error, ErrorKind, Result};

const PROGRAM_VARIABLE: &str = "PIANOLOG_TRANSCRIBER";
const TIMEOUT_VARIABLE: &str = "PIANOLOG_TRANSCRIBER_TIMEOUT";
const DEFAULT_PROGRAM: &str = "transkun";
/// A program is taken to hang after this long, and ten times the length of its sound.
const TIME_TO_START: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(50);
/// The notes of a few minutes need a small part of this.
const MOST_OUTPUT_BYTES: u64 = 16 << 20;

/// A program that transcribes piano sound, run without a shell as `PROGRAM in.wav out.mid`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcriber {
    program: PathBuf,
    timeout: Option<Duration>,
}

impl Transcriber {
    /// Finds this program, or else the one in `PIANOLOG_TRANSCRIBER`, or else `transkun`. A bare
    /// name is looked for on the `PATH`. `PIANOLOG_TRANSCRIBER_TIMEOUT` gives a timeout in seconds.
    ///
    /// If none is named and `transkun` is not installed, the error is [`ErrorKind::NotFound`] and
    /// says how to install it.
    pub fn find(program: Option<&Path>) -> Result<Self> {
        let named =
            program.map(Path::to_owned).or_else(|| variable(PROGRAM_VARIABLE).map(Into::into));
        let program = match &named {
            Some(named) => locate(named).ok_or_else(|| {
                Error::invalid(format!(
                    "there is no transcriber {}; give the name or path of one program, without \
                     arguments",
                    named.display()
                ))
            })?,
            None => locate(Path::new(DEFAULT_PROGRAM)).ok_or_else(not_installed)?,
        };
        let seconds = |text: OsString| {
            let timeout = text.to_str().and_then(|text| text.parse().ok());
            timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
                Error::invalid(format!("{TIMEOUT_VARIABLE} must be a number of seconds"))
            })
        };
        Ok(Self { program, timeout: variable(TIMEOUT_VARIABLE).map(seconds).transpose()? })
    }

    /// Gives the file that the program makes of this sound. Meanwhile `waiting` is called many
    /// times a second.
    pub(crate) fn run(
        &self,
        samples: &[i16],
        rate: u32,
        mut waiting: impl FnMut(),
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
        let running = Running::start(&mut command, folder).map_err(cannot_run)?;

        let length = Duration::from_secs(samples.len() as u64 / u64::from(rate));
        let (started, timeout) =
            (Instant::now(), self.timeout.unwrap_or(TIME_TO_START + 10 * length));
        let status = loop {
            waiting();
            if let Some(status) = running.try_wait().map_err(cannot_run)? {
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

    pub(crate) fn failure(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Io, format!("the transcriber {} {what}", self.program.display()))
    }
}

/// The transcribers that this process is running, so that a signal's handler can stop them.
static JOBS: Mutex<Vec<Job>> = Mutex::new(Vec::new());

fn jobs() -> MutexGuard<'static, Vec<Job>> {
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every transcriber and removes its sound, for a process that is about to end without
/// unwinding. No other starts while the result is held.
pub fn stop_transcribers() -> impl Sized {
    let mut jobs = jobs();
    jobs.clear();
    jobs
}

/// A run of the program. Dropping it kills the program, and then removes its files.
struct Job {
    child: Child,
    _folder: TempDir,
}

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The process id of a job, which is dropped with it.
struct Running(u32);

impl Running {
    fn start(command: &mut Command, folder: TempDir) -> io::Result<Self> {
        let mut jobs = jobs();
        let child = command.spawn()?;
        let running = Self(child.id());
        jobs.push(Job { child, _folder: folder });
        Ok(running)
    }

    fn try_wait(&self) -> io::Result<Option<ExitStatus>> {
        let mut jobs = jobs();
        let job = jobs.iter_mut().find(|job| job.child.id() == self.0);
        job.ok_or(io::ErrorKind::Interrupted)?.child.try_wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        jobs().retain(|job| job.child.id() != self.0);
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn locate(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return program.is_file().then(|| program.into());
    }
    let mut name = program.as_os_str().to_owned();
    if program.extension().is_none() {
        name.push(env::consts::EXE_SUFFIX);
    }
    env::split_paths(&variable("PATH")?).map(|folder| folder.join(&name)).find(|at| at.is_file())
}

fn not_installed() -> Error {
    Error::not_found(format!(
        "audio needs a transcriber, and `{DEFAULT_PROGRAM}` is not on the PATH. To install it:\n  \
         micromamba create -p ~/transkun -c conda-forge python=3.11 pytorch-cpu=2.10 torchaudio pip\n  \
         ~/transkun/bin/pip install transkun==2.0.1 'setuptools<80'\n  \
         Then pass --transcriber ~/transkun/bin/transkun, or set {PROGRAM_VARIABLE} to that."
    ))
}

fn write_wav(path: &Path, samples: &[i16], sample_rate: u32) -> hound::Result<()> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
    let mut wav = hound::WavWriter::create(path, spec)?;
    samples.iter().try_for_each(|&sample| wav.write_sample(sample))?;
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
