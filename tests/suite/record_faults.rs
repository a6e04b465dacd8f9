//! `pianolog record` loses no notes to signals, crashes, or a log that cannot be written.

#![cfg(unix)]

use std::fs;
use std::io::Write;

use crate::common::Log;
use crate::common::recorder::{Recorder, tapped};
use rusqlite::Connection;
use rustix::process::Signal;

const KEYS: [u8; 3] = [60, 64, 67];

/// A recorder with [`KEYS`] in its open take.
fn mid_take(log: &Log, arguments: &str) -> Recorder {
    let mut recorder = Recorder::on_stdin(log, &format!("--gap 3600 {arguments}"));
    recorder.play(&tapped(&KEYS));
    log.wait_for_journalled(2 * KEYS.len());
    recorder
}

fn kill(recorder: Recorder) {
    recorder.signal(Signal::KILL);
    assert_eq!(recorder.outcome().code, None);
}

/// Holds the write lock until it is dropped.
fn lock(log: &Log) -> Connection {
    let connection = Connection::open(log.db()).unwrap();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

/// By the header's write version, which binds root too, as permissions do not.
fn set_read_only(log: &Log, is_read_only: bool) {
    let mut bytes = fs::read(log.db()).unwrap();
    bytes[18] = if is_read_only { 3 } else { 2 };
    fs::write(log.db(), bytes).unwrap();
}

#[test]
fn each_request_to_stop_stores_the_take() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let log = Log::new();
        let recorder = mid_take(&log, "");
        recorder.signal(signal);
        recorder.signal(signal);
        assert!(recorder.succeeds().stdout.contains("3 presses"));
        assert!(log.journals().is_empty());
        assert_eq!(log.keys(), KEYS);
    }
}

#[test]
fn under_nohup_it_outlives_the_terminal() {
    let log = Log::new();
    let mut recorder = Recorder::spawn(log.command("record --device - --gap 0.5"), libc::SIG_IGN);
    recorder.wait_for("Listening", 1);
    recorder.signal(Signal::HUP);
    for take in 1..=2 {
        recorder.play(&tapped(&KEYS));
        recorder.wait_for("Stored", take);
    }
    assert_eq!(log.presses(), 6);
}

#[test]
fn the_next_command_recovers_a_killed_take_as_it_would_have_been_stored() {
    let log = Log::new();
    log.ok("player add Pupil");
    kill(mid_take(&log, "--player Pupil --transpose 12"));

    let first = log.run("export performances");
    assert!(first.stderr.starts_with("Recovered performance 1 ("), "{first:?}");
    let second = log.run("export performances");
    assert_eq!((second.stdout, second.stderr), (first.stdout, String::new()));
    assert_eq!(log.keys(), [72, 76, 79]);
    assert_eq!(log.column("export sessions", "player"), ["Pupil"]);
    log.assert_sound();
}

#[test]
fn a_take_counts_once_however_many_find_it_and_however_often() {
    let log = Log::new();
    kill(mid_take(&log, ""));
    let journal = log.journals().remove(0);
    let bytes = fs::read(&journal).unwrap();
    let said: String = std::thread::scope(|scope| {
        let commands = [(); 4].map(|()| scope.spawn(|| log.run("session list")));
        commands.into_iter().map(|command| command.join().unwrap().stderr).collect()
    });
    assert_eq!(log.keys(), KEYS);
    assert!(said.matches("Recovered").count() <= 1, "{said}");

    // As after a power cut between the commit and the removal of the journal.
    fs::create_dir_all(journal.parent().unwrap()).unwrap();
    fs::write(&journal, bytes).unwrap();
    assert_eq!(log.keys(), KEYS);
    assert!(!journal.exists());
}

#[test]
fn a_link_to_the_log_leads_to_the_same_takes() {
    let log = Log::new();
    kill(mid_take(&log, ""));
    std::os::unix::fs::symlink(log.db(), log.path("link.db")).unwrap();
    assert_eq!(log.column("--db link.db export sessions", "presses"), ["3"]);
}

#[test]
fn a_locked_log_delays_storing_while_recording_goes_on() {
    let log = Log::new();
    let mut recorder = Recorder::on_stdin(&log, "--gap 0.2");
    let locked = lock(&log);
    recorder.play(&tapped(&KEYS));
    recorder.wait_for("keeping the log locked", 1);
    recorder.play(&tapped(&[72]));
    recorder.close_stdin();
    recorder.wait_for("Waiting for the log", 1);
    assert_eq!(log.presses(), 0);

    drop(locked);
    assert_eq!(recorder.succeeds().stdout.lines().count(), 2);
    assert_eq!(log.keys(), [60, 64, 67, 72]);
}

#[test]
fn a_take_outlasts_a_lock_that_nobody_waits_out() {
    let log = Log::new();
    let recorder = mid_take(&log, "");
    let locked = lock(&log);
    recorder.signal(Signal::INT);
    recorder.wait_for("Waiting for the log", 1);
    recorder.signal(Signal::INT);
    let outcome = recorder.outcome();
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("1 take is not in the log yet"), "{outcome:?}");

    let report = log.run("report wear");
    assert!(report.code == Some(0) && report.stderr.contains("log locked"), "{report:?}");
    drop(locked);
    assert_eq!(log.keys(), KEYS);
}

#[test]
fn a_read_only_log_still_reports_and_gets_the_take_later() {
    let log = Log::new();
    let mut recorder = mid_take(&log, "");
    set_read_only(&log, true);
    recorder.close_stdin();
    let outcome = recorder.outcome();
    assert!(outcome.code == Some(1) && outcome.stderr.contains("It waits in"), "{outcome:?}");

    let report = log.run("report wear");
    assert!(report.code == Some(0) && report.stderr.contains("read-only"), "{report:?}");
    assert!(log.fails("record --device -").lines().last().unwrap().contains("read-only"));
    set_read_only(&log, false);
    assert_eq!(log.keys(), KEYS);
}

#[test]
fn a_take_without_a_journal_is_held_until_the_log_takes_it() {
    let log = Log::new();
    log.write("log.db-takes", "in the way of the folder");
    let mut recorder = Recorder::on_stdin(&log, "");
    fs::rename(log.db(), log.path("away.db")).unwrap();
    fs::write(log.db(), "not a log, for the moment").unwrap();
    recorder.play(&tapped(&KEYS));
    recorder.close_stdin();
    recorder.wait_for("Waiting for the log", 1);
    fs::rename(log.path("away.db"), log.db()).unwrap();
    assert!(recorder.succeeds().stderr.contains("cannot keep this take on disk"));
    assert_eq!(log.keys(), KEYS);
}

#[test]
fn a_take_for_a_piano_that_was_removed_goes_to_the_default_one() {
    let log = Log::new();
    log.ok("piano add Stage");
    let mut recorder = mid_take(&log, "--piano Stage");
    log.ok("piano rm Stage --yes");
    recorder.close_stdin();
    assert!(recorder.succeeds().stderr.contains("has been removed"));
    assert_eq!(log.column("export sessions", "piano"), ["default"]);
}

#[test]
fn a_take_that_the_log_refuses_becomes_a_midi_file_and_troubles_no_other_command() {
    let log = Log::new();
    kill(mid_take(&log, ""));
    // A press every few hours, for longer than any performance may last.
    let mut journal = fs::File::options().append(true).open(&log.journals()[0]).unwrap();
    for hours in (5..800_u64).step_by(5) {
        let entry = [&(hours * 3_600_000_000).to_le_bytes()[..], &[0x90, 72, 64]].concat();
        let mut checksum = flate2::Crc::new();
        checksum.update(&entry);
        journal.write_all(&[&entry[..], &checksum.sum().to_le_bytes()].concat()).unwrap();
    }
    let first = log.run("session list");
    assert!(
        first.code == Some(0) && first.stderr.contains(".mid; `pianolog import` reads it"),
        "{first:?}"
    );
    assert_eq!(log.run("session list").stderr, "");
    log.ok("import log.db-takes --at 2024-01-01");
    assert_eq!(log.presses(), 3 + 159);
}
