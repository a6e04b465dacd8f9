//! Prints MusicXML as PDF, by running MuseScore.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use crate::error::{Error, Result};

/// Names the program to run, in place of the usual ones.
const VARIABLE: &str = "PIANOLOG_MUSESCORE";
/// What MuseScore is called on the path, and where its installers put it.
const PROGRAMS: [&str; 10] = [
    "mscore",
    "musescore",
    "mscore4portable",
    "musescore4",
    "mscore3",
    "musescore3",
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    "/Applications/MuseScore 3.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
    r"C:\Program Files\MuseScore 3\bin\MuseScore3.exe",
];

pub(super) fn print(musicxml: &[u8]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().map_err(|cause| Error::io(&env::temp_dir(), cause))?;
    let [score, pdf] = ["score.musicxml", "score.pdf"].map(|name| folder.path().join(name));
    fs::write(&score, musicxml).map_err(|cause| Error::io(&score, cause))?;
    let chosen = env::var_os(VARIABLE).filter(|program| !program.is_empty());
    for program in chosen.clone().map_or(PROGRAMS.map(OsString::from).into(), |only| vec![only]) {
        let mut command = Command::new(&program);
        command.arg("-o").args([&pdf, &score]).stdin(Stdio::null());
        if cfg!(target_os = "linux") && env::var_os("DISPLAY").is_none() {
            // MuseScore opens no window for this, but stops if it cannot reach a display.
            command.env("QT_QPA_PLATFORM", "offscreen");
        }
        let output = match command.output() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && chosen.is_none() => continue,
            Err(cause) => return Err(Error::io(program.as_ref(), cause).about(VARIABLE)),
            Ok(output) => output,
        };
        if output.status.success() && pdf.is_file() {
            return fs::read(&pdf).map_err(|cause| Error::io(&pdf, cause));
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let last =
            said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason");
        return Err(Error::io(
            program.as_ref(),
            format!("wrote no PDF ({}): {last}", output.status),
        ));
    }
    Err(Error::not_found(format!(
        "a PDF is printed by MuseScore, which was not found; install it from musescore.org, set \
         {VARIABLE} to its program, or write a .musicxml file"
    )))
}
