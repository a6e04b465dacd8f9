//! Runs MuseScore, to print MusicXML as PDF and to export its own scores as MusicXML.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use crate::error::{Error, Result};

/// Names the program to run, in place of the usual ones.
const VARIABLE: &str = "PIANOLOG_MUSESCORE";
/// What MuseScore is called on the path, and where its installers put it. The newer come first,
/// since they open the older ones' files.
const PROGRAMS: [&str; 11] = [
    "mscore4portable",
    "musescore4",
    "mscore4",
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
    "mscore",
    "musescore",
    "mscore3",
    "musescore3",
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 3\bin\MuseScore3.exe",
];
/// A MuseScore that takes longer than this is waiting for an answer in a window that nobody sees.
const PATIENCE: Duration = Duration::from_secs(300);

/// A kind of file that MuseScore writes.
struct Target {
    name: &'static str,
    extension: &'static str,
    /// The text that such a file ends with when it is whole.
    ending: &'static str,
}

const PDF: Target = Target { name: "PDF", extension: "pdf", ending: "%%EOF" };
const MUSICXML: Target =
    Target { name: "MusicXML", extension: "musicxml", ending: "</score-partwise>" };

pub(super) fn print(musicxml: &[u8]) -> Result<Vec<u8>> {
    let program = program("a PDF is printed by", "write a .musicxml file")?;
    convert(&program, musicxml, MUSICXML.extension, &PDF)
}

/// The MusicXML of a score in MuseScore's own format, which has this extension.
pub(super) fn export(score: &[u8], extension: &str) -> Result<Vec<u8>> {
    let program = program("this score is read through", "export the score as MusicXML")?;
    let musicxml = convert(&program, score, extension, &MUSICXML).map_err(|error| {
        Error::format(format!(
            "{error}; if a newer MuseScore saved the score, install that or export it as MusicXML"
        ))
    })?;
    // Without the day of the export, the same score gives the same bytes and is known again.
    let lines = musicxml.split_inclusive(|&byte| byte == b'\n');
    let is_date = |line: &[u8]| line.trim_ascii_start().starts_with(b"<encoding-date>");
    Ok(lines.filter(|line| !is_date(line)).flatten().copied().collect())
}

fn program(need: &str, otherwise: &str) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os(VARIABLE).filter(|program| !program.is_empty()) {
        return which::which(&chosen).map_err(|_| {
            Error::io(chosen.as_ref(), "there is no such program to run as MuseScore")
                .about(VARIABLE)
        });
    }
    PROGRAMS.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Error::not_found(format!(
            "{need} MuseScore, which was not found; install it from musescore.org, set {VARIABLE} \
             to its program, or {otherwise}"
        ))
    })
}

fn convert(program: &Path, bytes: &[u8], extension: &str, target: &Target) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(|cause| Error::io(&env::temp_dir(), cause))?;
    let [input, output, log] = [extension, target.extension, "log"]
        .map(|extension| folder.path().join("score").with_extension(extension));
    fs::write(&input, bytes).map_err(|cause| Error::io(&input, cause))?;
    let status = run(program, &input, &output, &log).map_err(|cause| Error::io(program, cause))?;
    // MuseScore 4.7 on macOS aborts on its way out, after writing a good file.
    let written = fs::read(&output).unwrap_or_default();
    let is_whole = written.trim_ascii_end().ends_with(target.ending.as_bytes());
    if is_whole || status.success() && !written.is_empty() {
        return Ok(written);
    }
    let said = fs::read(&log).unwrap_or_default();
    let said = String::from_utf8_lossy(&said);
    let last = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
    let last = last.trim().trim_end_matches('.');
    Err(Error::io(program, format!("MuseScore wrote no {} ({status}): {last}", target.name)))
}

fn run(program: &Path, input: &Path, output: &Path, log: &Path) -> io::Result<ExitStatus> {
    // Files are read side by side, but two MuseScores would share one set of settings.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut command = Command::new(program);
    command.arg("-o").args([output, input]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(log)?);
    if cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        // MuseScore opens no window for this, but stops if it cannot reach a display. From 4.6 it
        // heeds only the second variable.
        command.envs(["QT_QPA_PLATFORM", "MU_QT_QPA_PLATFORM"].map(|name| (name, "offscreen")));
    }
    let (mut child, started) = (command.spawn()?, Instant::now());
    while started.elapsed() < PATIENCE {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => thread::sleep(Duration::from_millis(20)),
        }
    }
    child.kill()?;
    child.wait()
}
