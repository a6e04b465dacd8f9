//! A running `pianolog record`, and ways to wait for what it does.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Log, Outcome};

/// Only a test that is going to fail waits this long.
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);
/// The size of one message in a journal.
const ENTRY_LEN: usize = 15;

#[track_caller]
pub fn wait_until(what: impl Fn() -> String, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < GIVE_UP_AFTER, "gave up waiting for {}", what());
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Each key pressed and released in turn: two messages a key.
pub fn tapped(keys: &[u8]) -> Vec<u8> {
    keys.iter().flat_map(|&key| [0x90, key, 64, 0x80, key, 0]).collect()
}

impl Log {
    /// The files of the takes that are not stored yet.
    pub fn journals(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("log.db-takes")).into_iter().flatten().flatten();
        let is_journal = |path: &PathBuf| path.extension().is_some_and(|end| end == "journal");
        entries.map(|entry| entry.path()).filter(is_journal).collect()
    }

    /// Looks without running a command, which might recover them.
    #[track_caller]
    pub fn wait_for_journalled(&self, messages: usize) {
        let count = |path: &PathBuf| {
            let bytes = fs::read(path).unwrap_or_default();
            bytes.splitn(2, |&byte| byte == b'\n').nth(1).map_or(0, |rest| rest.len() / ENTRY_LEN)
        };
        let journalled = || self.journals().iter().map(count).sum::<usize>();
        wait_until(
            || format!("{messages} messages, with {} journalled", journalled()),
            || journalled() == messages,
        );
    }
}

/// Killed when dropped, so that a failing test leaves nothing running.
pub struct Recorder {
    child: Child,
    output: tempfile::TempDir,
}

impl Recorder {
    /// A test must choose the input, or it would listen to a real piano.
    pub fn start(log: &Log, arguments: &str) -> Self {
        Self::spawn(log.command(&format!("record {arguments}")), libc::SIG_DFL)
    }

    /// `on_hangup` is set either way, since the tests themselves may be running under `nohup`.
    pub fn spawn(mut command: Command, on_hangup: libc::sighandler_t) -> Self {
        let output = tempfile::tempdir().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGHUP, on_hangup);
                Ok(())
            })
        };
        command.stdin(Stdio::piped()).stdout(file("stdout")).stderr(file("stderr"));
        Self { child: command.spawn().unwrap(), output }
    }

    /// A recorder that is listening to its standard input.
    pub fn on_stdin(log: &Log, arguments: &str) -> Self {
        let recorder = Self::start(log, &format!("--device - {arguments}"));
        recorder.wait_for("Listening to standard input", 1);
        recorder
    }

    pub fn play(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn close_stdin(&mut self) {
        self.child.stdin = None;
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Until it has said this so many times.
    #[track_caller]
    pub fn wait_for(&self, words: &str, times: usize) {
        let said = || self.read("stderr") + &self.read("stdout");
        wait_until(
            || format!("{words:?} in {:?}", said()),
            || said().matches(words).count() >= times,
        );
    }

    /// Waits for it to end, with its standard input left as it is.
    #[track_caller]
    pub fn outcome(mut self) -> Outcome {
        let stderr = self.output.path().join("stderr");
        wait_until(
            || format!("the recorder to end, after {:?}", read(&stderr)),
            || self.child.try_wait().unwrap().is_some(),
        );
        let code = self.child.wait().unwrap().code();
        Outcome { code, stdout: self.read("stdout"), stderr: self.read("stderr") }
    }

    #[track_caller]
    pub fn succeeds(self) -> Outcome {
        let outcome = self.outcome();
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        outcome
    }

    pub fn read(&self, stream: &str) -> String {
        read(&self.output.path().join(stream))
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
