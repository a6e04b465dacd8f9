//! Everyday handling: the timer, `last`, times as people say them, and the warnings for slips.

use crate::common::Log;
use crate::common::midi::{file, melody};

fn with_songs() -> Log {
    let mut log = Log::new();
    log.go_to_noon();
    log.write("tune.txt", "3\nDo4 Re4 Mi4\n");
    log.ok("song add tune.txt --title 'Minuet in G'");
    log.ok("song add --title 'Prélude in C'");
    log
}

fn logged(log: &Log) -> Vec<String> {
    let rows = log.rows("export performances");
    rows.iter()
        .map(|row| format!("{} {} {}", row["song"], row["logged_s"], row["presses"]))
        .collect()
}

#[test]
fn a_timer_logs_its_time_and_adds_wear_only_with_times() {
    let log = with_songs();
    log.ok("start minuet --at 9:00");
    assert!(log.fails("start minuet --at 9:05").contains("has been running"));
    assert!(log.ok("start prelude --at 9:10").contains("Logged \"Minuet in G\""));
    log.ok("start minuet --at 9:30");
    assert!(log.fails("stop --at 9:20").contains("must stop after"));
    log.ok("stop --at 9:45 --times 2 --note 'from memory'");
    assert_eq!(
        logged(&log),
        ["Minuet in G 600.000 0", "Prélude in C 1200.000 0", "Minuet in G 900.000 6"]
    );
    assert_eq!(log.column("export sessions", "note"), ["from memory"]);
    assert!(log.fails("stop").contains("no timer"));
    assert!(log.fails("start --at yesterday").contains("time of day"));
    log.assert_sound();
}

#[test]
fn a_running_timer_is_on_the_home_screen_until_it_is_cancelled() {
    let log = with_songs();
    log.ok("start minuet --at '25 minutes ago'");
    let home = log.ok("");
    assert!(home.contains("timer for \"Minuet in G\"") && home.contains("25 min"), "{home}");
    log.ok("cancel");
    assert!(!log.ok("").contains("timer") && logged(&log).is_empty());
    assert!(log.fails("cancel").contains("no timer"));
}

#[test]
fn a_timer_keeps_its_player_and_outlives_its_song() {
    let log = with_songs();
    log.ok("player add Pupil");
    log.ok("start prelude --player Pupil --at 9:00");
    log.ok("song rm 2 --yes");
    assert!(log.fails("stop --at 9:30 --times 1").contains("needs a song"));
    log.ok("stop --at 9:30");
    assert_eq!(log.column("export sessions", "player"), ["Pupil"]);
}

#[test]
fn a_forgotten_timer_is_not_believed_until_it_is_settled() {
    let log = with_songs();
    log.ok("start --at 'yesterday 7pm'");
    for line in ["stop", "start minuet", "start minuet --at 9:00"] {
        let error = log.fails(line);
        assert!(["stop --at", "cancel", "--yes"].iter().all(|way| error.contains(way)), "{error}");
    }
    log.ok("stop --at 19:40");
    log.ok("start --at '5 hours ago'");
    log.ok("stop --yes");
    let seconds = log.column("export performances", "logged_s");
    assert!(seconds[0] == "2400.000" && seconds[1].starts_with("180"), "{seconds:?}");
    log.ok("start --at '3 days ago 9:00'");
    assert!(log.fails("stop --yes").contains("more than a day"));
}

#[cfg(unix)]
#[test]
fn on_a_terminal_a_forgotten_timer_is_asked_about() {
    use rustix::pty::{self, OpenptFlags};
    let log = with_songs();
    log.ok("start --at '5 hours ago'");
    for (answer, entries) in [("n\n", 0), ("y\n", 1)] {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let terminal = std::fs::File::options().read(true).write(true).open(name).unwrap();
        rustix::io::write(&master, answer.as_bytes()).unwrap();
        let stopped =
            log.command("stop").stdin(terminal.try_clone().unwrap()).stderr(terminal).output();
        assert_eq!(
            (stopped.unwrap().status.success(), logged(&log).len()),
            (entries == 1, entries)
        );
    }
}

#[test]
fn undo_takes_back_a_log_and_each_step_of_the_timer() {
    let log = with_songs();
    for line in [
        "log minuet --at 8:00",
        "start minuet --at 9:00",
        "stop --at 9:30",
        "start --at 10:00",
        "cancel",
    ] {
        log.ok(line);
    }
    for (undone, entries) in [("cancelling", 2), ("start", 2), ("stopping", 1)] {
        assert!(log.ok("undo").contains(undone));
        assert_eq!(logged(&log).len(), entries);
    }
    log.ok("stop --at 9:20");
    assert_eq!(logged(&log)[1], "Minuet in G 1200.000 0");
    assert!([0; 3].map(|_| log.ok("undo"))[2].contains("Minuet in G") && logged(&log).is_empty());
}

#[test]
fn last_is_whatever_started_last() {
    let log = with_songs();
    assert!(log.fails("session show last").contains("no playing"));
    log.ok("player add Pupil");
    log.feed("import - --at '2026-03-03 10:00'", file(&melody(&[60, 64, 67], 500)));
    log.ok("log --minutes 5 --at 2026-03-02 --player Pupil");
    log.ok("log --minutes 5 --at 2026-03-01");
    for (line, id) in [
        ("session show last", "1"),
        ("performance show last", "1"),
        ("performance list --session last", "1"),
        ("session list --performance last --player Pupil", "2"),
    ] {
        assert_eq!(log.column(&format!("{line} --format csv"), "id"), [id], "{line}");
    }
    assert!(log.ok("export source --performance last").starts_with("MThd"));
    assert!(log.ok("session edit last --note mine").contains("session 1"));
    assert!(log.ok("performance edit last --no-song").contains("performance 1"));
    assert!(log.ok("performance rm last 1 --yes").contains("pianolog undo"));
    assert!(log.ok("session rm last --yes").contains("pianolog undo"));
    assert_eq!(log.column("export sessions", "id"), ["3"]);
}

#[test]
fn words_of_a_title_find_the_one_song_that_has_them() {
    let log = with_songs();
    assert!(log.ok("log PRELUDE --minutes 1h").contains("\"Prélude in C\""));
    assert_eq!(logged(&log), ["Prélude in C 3600.000 0"]);
    log.ok("song add --title 'Minuet in F 14'");
    let error = log.fails("log minuet");
    assert!(error.contains("\"Minuet in G\"") && error.contains("\"Minuet in F 14\""), "{error}");
    assert!(log.ok("log 'minuet g'").contains("\"Minuet in G\""));
    log.fails("log 14");
    log.ok("song add --title Minuet");
    assert!(log.ok("log minuet").contains("\"Minuet\""));
}

#[test]
fn the_future_a_misleading_extension_and_a_missing_log_are_warned_of() {
    let log = with_songs();
    log.feed("import - --at 2026-03-03", file(&melody(&[60, 64, 67], 500)));
    for (line, warning) in [
        ("log --minutes 5 --at 2999-01-01", "future"),
        ("log --minutes 5 --at 11pm", "future"),
        ("session edit 1 --at tomorrow", "future"),
        ("log --minutes 5 --at today", ""),
        ("session list --until 2999-01-01", ""),
        ("export source --performance 1 -o take.wav", "MIDI, not WAV"),
        ("export sessions -o sessions.xlsx", "CSV, not a spreadsheet"),
        ("export source --performance 1 -o take.MIDI", ""),
        ("export sessions -o sessions.txt", ""),
        ("--db typo.db session list", "no log at typo.db"),
    ] {
        let outcome = log.run(line);
        assert_eq!(
            (outcome.code, outcome.stderr.is_empty()),
            (Some(0), warning.is_empty()),
            "{line}: {outcome:?}"
        );
        assert!(outcome.stderr.contains(warning), "{line}: {outcome:?}");
    }
    assert!(!log.path("typo.db").exists());
}
