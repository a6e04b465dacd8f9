//! Nothing is lost: kills, rival writers, other files, damage, and text that stays text.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::common::Log;
use crate::common::midi::{file, wandering};
use rusqlite::Connection;

fn write_takes(log: &Log, folder: &str, seeds: std::ops::Range<u64>, notes: usize) {
    for seed in seeds {
        log.write(&format!("{folder}/{seed:03}.mid"), file(&wandering(seed, notes)));
    }
}

#[test]
fn an_import_killed_at_any_moment_leaves_whole_files_and_is_completed_by_the_next() {
    let log = Log::new();
    write_takes(&log, "takes", 0..30, 1500);
    let import = "import takes --at '2026-03-01 10:00'";
    let mut kills = 0;
    // Ever later, from before the log exists until it has time to finish.
    for wait_ms in (0..).map(|round| 1.5_f64.powi(round) as u64) {
        let mut child = log.command(import).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(wait_ms));
        child.kill().unwrap();
        let has_finished = child.wait().unwrap().success();
        assert!(
            log.column("export performances", "presses").iter().all(|presses| presses == "1500")
        );
        log.assert_sound();
        if has_finished {
            break;
        }
        kills += 1;
    }
    assert!(kills > 0);
    let sessions = log.rows("export sessions");
    // Each take lasts 374.95 s, and they follow one another as in an import that was left alone.
    assert_eq!(
        [&sessions[0]["presses"], &sessions[0]["ended_at"]],
        ["45000", "2026-03-01T13:07:28.500+00:00"]
    );
}

#[test]
fn many_processes_at_once_all_succeed_on_a_new_log() {
    let log = Log::new();
    write_takes(&log, "shared", 0..4, 200);
    write_takes(&log, "own", 4..8, 200);
    log.write("tune.txt", "1\nDo4\n");
    let lines = [
        "import shared",
        "import shared",
        "import own",
        "import shared own",
        "report wear",
        "log --minutes 5",
        "song add tune.txt",
        "reanalyse",
        "export notes",
        "check",
    ];
    std::thread::scope(|scope| lines.iter().for_each(|line| drop(scope.spawn(|| log.ok(line)))));
    assert_eq!(log.presses(), 1600);
    log.assert_sound();
}

#[test]
fn another_programs_file_and_a_newer_log_are_refused_untouched() {
    let (foreign, newer, text) = (Log::new(), Log::new(), Log::new());
    Connection::open(foreign.db()).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    newer.ok("log --minutes 5");
    let format = newer.column("query 'PRAGMA user_version' --format csv", "user_version").remove(0);
    Connection::open(newer.db()).unwrap().execute_batch("PRAGMA user_version = 9999").unwrap();
    text.write("log.db", "Dear diary, today I practised for a long while.\n");
    for (log, cause) in [
        (&foreign, "another program's"),
        (&newer, "newer pianolog"),
        (&text, "not a pianolog database"),
    ] {
        let before = fs::read(log.db()).unwrap();
        for line in ["log --minutes 5", "session list", "check --repair"] {
            let error = log.fails(line);
            assert!(error.contains(cause) && error.contains("log.db"), "{error}");
        }
        assert_eq!(fs::read(log.db()).unwrap(), before);
        assert_eq!(fs::read_dir(log.folder()).unwrap().count(), 1);
    }
    Connection::open(newer.db()).unwrap().pragma_update(None, "user_version", format).unwrap();
    newer.assert_sound();
}

#[test]
fn check_finds_every_kind_of_wrong_total_and_repair_mends_it() {
    let log = Log::new();
    log.feed("import - --at '2026-03-01 10:00'", file(&wandering(1, 30)));
    log.ok("piano service --kind regulation --at 2026-03-05");
    let figures = || [log.ok("export wear"), log.ok("export travel"), log.ok("export sessions")];
    let right = figures();
    for damage in [
        "UPDATE lifetime_totals SET key_presses = '[9]'",
        "UPDATE day_totals SET finger_travel = 'rubbish'",
        "DELETE FROM day_totals",
        "UPDATE performance_totals SET presses = 1",
        "DELETE FROM performance_totals",
        "UPDATE sessions SET ended_us = ended_us + 1",
        "UPDATE services SET presses_before = '[]'",
        "UPDATE performances SET day = '2020-01-01'",
    ] {
        Connection::open(log.db()).unwrap().execute_batch(damage).unwrap();
        assert!(log.fails("check").contains("--repair"), "{damage}");
        log.ok("check --repair");
        assert_eq!(figures(), right, "{damage}");
    }
    Connection::open(log.db()).unwrap().execute_batch("UPDATE sources SET zlib = x'00'").unwrap();
    assert!(log.fails("check --repair").contains("backup"));
}

#[test]
fn a_backup_made_during_a_write_is_the_log_as_last_committed() {
    let log = Log::new();
    assert!(log.fails("backup copy.db").contains("no log here"));
    log.ok("log --minutes 5 --note kept");
    let writer = Connection::open(log.db()).unwrap();
    writer
        .execute_batch(
            "UPDATE performances SET note = 'committed'; BEGIN; UPDATE performances SET note = 'pending'",
        )
        .unwrap();
    log.ok("backup copy.db");
    assert_eq!(log.column("--db copy.db export sessions", "note"), ["committed"]);
    log.ok("--db copy.db check");
}

#[test]
fn output_never_replaces_a_database_or_leaves_half_a_file() {
    let log = Log::new();
    log.ok("log --minutes 5");
    log.ok("backup copy.db");
    #[cfg(unix)]
    std::os::unix::fs::symlink(log.db(), log.path("link.csv")).unwrap();
    let targets = ["log.db", "./log.db", "log.db-wal", "copy.db"];
    for target in targets.into_iter().chain(cfg!(unix).then_some("link.csv")) {
        assert!(log.fails(&format!("export sessions -o {target}")).contains("choose another name"));
    }
    assert!(log.fails("backup log.db").contains("the log itself"));
    assert!(log.fails("export sessions -o absent/out.csv").contains("absent/out.csv"));
    log.assert_sound();

    log.write("out.csv", "precious");
    Connection::open(log.db())
        .unwrap()
        .execute_batch("UPDATE performances SET dated_by = 'rubbish'")
        .unwrap();
    let files = fs::read_dir(log.folder()).unwrap().count();
    log.fails("export performances -o out.csv");
    assert_eq!(fs::read_to_string(log.path("out.csv")).unwrap(), "precious");
    assert_eq!(fs::read_dir(log.folder()).unwrap().count(), files);
}

#[test]
fn a_query_reads_and_does_nothing_else() {
    let log = Log::new();
    log.ok("log --minutes 5");
    let before = fs::read(log.db()).unwrap();
    for sql in [
        "DELETE FROM sessions",
        "WITH x AS (SELECT 1) UPDATE settings SET units = 'imperial'",
        "SELECT 1; DROP TABLE notes",
        "CREATE TEMP TABLE scratch (x)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA user_version = 7",
        "PRAGMA journal_mode = DELETE",
        "BEGIN IMMEDIATE",
        "SELEC 1",
    ] {
        log.fails(&format!("query \"{sql}\""));
    }
    assert_eq!(fs::read(log.db()).unwrap(), before);
    assert!(!log.path("other.db").exists());
    let json =
        log.ok("query \"SELECT logged_s, NULL AS a, x'ff' AS a FROM practice\" --format json");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap(),
        serde_json::json!([{"logged_s": 300.0, "a": null, "a_2": "ff"}])
    );
    assert_eq!(log.ok("query 'SELECT id FROM songs' --format csv"), "id\r\n");
}

#[test]
fn titles_and_notes_stay_text_in_csv_json_and_the_terminal() {
    let log = Log::new();
    let note = "@cmd, \"two\"\nlines \u{1b}[31m\u{9b}";
    log.ok("song add --title \"=1+1'); DROP TABLE songs; --\"");
    log.ok(&format!("log 1 --minutes 5 --note '{note}'"));
    assert_eq!(log.column("export performances", "song"), ["'=1+1'); DROP TABLE songs; --"]);
    assert_eq!(
        log.column("export sessions", "note"),
        ["'@cmd, \"two\"\nlines \u{fffd}[31m\u{fffd}"]
    );
    let json = log.ok("session show 1 --format json");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["note"], note);
    for printed in [
        json,
        log.ok("session list"),
        log.ok("session show 1"),
        log.ok("query 'SELECT note FROM performances'"),
    ] {
        assert!(printed.contains("@cmd") && !printed.contains(['\u{1b}', '\u{9b}']), "{printed:?}");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let log = Log::new();
    log.feed("import -", file(&wandering(1, 8000)));
    let mut child =
        log.command("export notes").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
