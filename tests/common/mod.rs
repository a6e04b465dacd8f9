//! A log in a temporary folder, driven through the real binary, and MIDI files to feed it.

// Each test program uses its own part of this.
#![allow(dead_code)]

pub mod midi;
#[cfg(unix)]
pub mod recorder;
pub mod study;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pianolog::Tracker;
use pianolog::import::Input;
use pianolog::log::{AddedSongs, SongOptions};

pub const BINARY: &str = env!("CARGO_BIN_EXE_pianolog");

/// A row of CSV, by column name.
pub type Row = BTreeMap<String, String>;

pub struct Log {
    folder: tempfile::TempDir,
    /// The value of `TZ`.
    pub zone: &'static str,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that fails early does not read its input.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Log {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), zone: "UTC" }
    }

    /// Moves to a zone where it is about noon, so that the day does not end under a test. Gives that day.
    pub fn go_to_noon(&mut self) -> chrono::NaiveDate {
        let now = chrono::Utc::now();
        self.zone = format!("NOON{:+}", chrono::Timelike::hour(&now) as i32 - 12).leak();
        now.date_naive()
    }

    /// The working folder of every command.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn db(&self) -> PathBuf {
        self.path("log.db")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// `line` is split into arguments as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(line).expect("the quotes are closed")).current_dir(self.folder());
        command.env("PIANOLOG_DB", self.db()).env("TZ", self.zone);
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, stdin: impl AsRef<[u8]>) -> Outcome {
        Outcome::of(&mut self.command(line), stdin.as_ref())
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.code, Some(0), "{line}: {}", outcome.stderr);
        outcome.stdout
    }

    /// The standard error of a command that must fail with exit code 1.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.code, Some(1), "{line}: {outcome:?}");
        assert!(outcome.stderr.contains("error: "), "{line}: {outcome:?}");
        outcome.stderr
    }

    /// The rows of a command that prints CSV.
    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Row> {
        let csv = self.ok(line);
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn column(&self, line: &str, name: &str) -> Vec<String> {
        self.rows(line).iter().map(|row| row[name].clone()).collect()
    }

    /// The keys of every stored note, by performance and then in order of playing.
    #[track_caller]
    pub fn keys(&self) -> Vec<u8> {
        self.column("export notes", "key").iter().map(|key| key.parse::<u8>().unwrap()).collect()
    }

    /// The presses of the whole log.
    #[track_caller]
    pub fn presses(&self) -> i64 {
        self.column("export sessions", "presses")
            .iter()
            .map(|presses| presses.parse::<i64>().unwrap())
            .sum()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert!(self.ok("check").starts_with("ok"));
    }
}

/// Adds the songs of one file through the library.
pub fn add_songs(log: &mut Tracker, name: &str, bytes: &[u8]) -> pianolog::Result<AddedSongs> {
    let (file, mut outcome) = (Input::Bytes(name.into(), bytes.into()), Ok(None));
    log.add_song_files(vec![file], &SongOptions::default(), |_, songs, _| outcome = songs)?;
    Ok(outcome?.unwrap())
}

/// Whether these bytes lie anywhere in a file, or in the write-ahead log beside it.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let pending = fs::read(format!("{}-wal", path.display())).unwrap_or_default();
    [fs::read(path).unwrap(), pending].concat().windows(bytes.len()).any(|part| part == bytes)
}
