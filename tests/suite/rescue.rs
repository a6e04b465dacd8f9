//! When things go wrong: restoring, Ctrl-C, damage, and logs on read-only or full disks.

use std::fs;

use crate::common::Log;
use crate::common::midi::{file, wandering};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

fn with_playing() -> Log {
    let log = Log::new();
    log.feed("import - --at '2026-03-01 10:00' --note first", file(&wandering(1, 2000)));
    log
}

fn names(log: &Log) -> Vec<String> {
    let entries = fs::read_dir(log.folder()).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Leaves a commit in the write-ahead log, as a process that was killed does.
fn leave_pending(log: &Log, note: &str) {
    let killed = Connection::open(log.db()).unwrap();
    killed.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    killed.execute("UPDATE performances SET note = ?", [note]).unwrap();
}

/// The log with its end cut off, with its second half overwritten, and with its header overwritten.
fn damaged(whole: &[u8]) -> [Vec<u8>; 3] {
    let half = whole.len() / 2;
    [
        whole[..half].to_vec(),
        [&whole[..half], &vec![0x55; half]].concat(),
        [&[0x55; 100], &whole[100..]].concat(),
    ]
}

#[test]
fn restoring_is_safe_beside_pending_writes_and_keeps_what_it_replaces() {
    let log = with_playing();
    log.ok("backup copy.db");
    let copy = fs::read(log.path("copy.db")).unwrap();
    leave_pending(&log, "pending");
    assert!(log.ok("restore copy.db").contains("log.db.replaced-1.backup"));
    assert_eq!(names(&log), ["copy.db", "log.db", "log.db.replaced-1.backup"]);
    assert_eq!(log.column("export sessions", "note"), ["first"]);
    assert_eq!(fs::read(log.path("copy.db")).unwrap(), copy);
    log.assert_sound();

    assert!(log.ok("restore log.db.replaced-1.backup").contains("replaced-2"));
    assert_eq!(log.column("export sessions", "note"), ["pending"]);

    leave_pending(&log, "orphaned");
    fs::remove_file(log.db()).unwrap();
    log.ok("restore copy.db");
    assert_eq!(log.column("export sessions", "note"), ["first"]);
}

#[test]
fn damage_is_explained_in_a_line_and_mended_by_restoring() {
    let log = with_playing();
    log.ok("backup copy.db");
    for (number, bytes) in (1..).zip(damaged(&fs::read(log.db()).unwrap())) {
        log.write("log.db", &bytes);
        let error = log.fails("check");
        let cause = if number < 3 { "pianolog restore" } else { "not a pianolog database" };
        assert!(error.lines().count() == 1 && error.contains(cause), "{error}");
        log.ok("restore copy.db");
        assert_eq!(log.presses(), 2000);
        assert_eq!(fs::read(log.path(&format!("log.db.replaced-{number}.backup"))).unwrap(), bytes);
    }
}

#[test]
fn a_bad_copy_an_open_log_and_another_programs_database_are_left_alone() {
    let log = with_playing();
    log.ok("backup copy.db");
    let whole = fs::read(log.db()).unwrap();
    for bytes in damaged(&whole).into_iter().chain([Vec::new()]) {
        log.write("bad.db", bytes);
        assert!(log.fails("restore bad.db").contains("bad.db"));
    }
    assert!(log.fails("restore absent.db").contains("absent.db"));
    assert!(log.fails("restore log.db").contains("the log itself"));
    Connection::open(log.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE recipes (name)")
        .unwrap();
    for line in ["restore other.db", "--db other.db restore copy.db"] {
        assert!(log.fails(line).contains("another program's"), "{line}");
    }
    let reader = Connection::open(log.db()).unwrap();
    reader.execute_batch("SELECT 1 FROM sessions").unwrap();
    assert!(log.fails("restore copy.db").contains("has the log open"));
    drop(reader);
    assert_eq!(fs::read(log.db()).unwrap(), whole);
    assert_eq!(names(&log), ["bad.db", "copy.db", "log.db", "other.db"]);
}

fn of_format_1() -> Log {
    let log = Log::new();
    Connection::open(log.db()).unwrap().execute_batch(include_str!("../logs/v1/log.sql")).unwrap();
    Connection::open(log.db()).unwrap().execute_batch("PRAGMA journal_mode = WAL").unwrap();
    log
}

#[test]
fn the_copy_from_before_an_upgrade_can_be_restored() {
    let log = of_format_1();
    let presses = log.presses();
    log.ok("session rm 1 --yes");
    log.ok("restore log.db.v1.backup");
    assert_eq!(log.presses(), presses);
}

#[cfg(unix)]
mod interrupted {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Stdio};

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;
    use crate::common::recorder::wait_until;

    fn interrupt(log: &Log, line: &str, signal: Signal, is_under_way: impl Fn(&Child) -> bool) {
        let mut child =
            log.command(line).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        // Held, so that a command that reads it goes on waiting.
        let _stdin = child.stdin.take();
        wait_until(|| format!("{line} to be under way"), || is_under_way(&child));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT), "{line}");
    }

    #[test]
    fn whatever_a_command_is_doing_the_log_is_closed() {
        let log = with_playing();
        let endless = "query 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n'";
        for (line, signal) in [("import -", Signal::INT), (endless, Signal::TERM)] {
            interrupt(&log, line, signal, |_| log.path("log.db-wal").exists());
            assert_eq!(names(&log), ["log.db"], "{line}");
        }
        for seed in 2..60 {
            log.write(
                &format!("takes/2026-03-02 10.{seed:02}.00.mid"),
                file(&wandering(seed, 2000)),
            );
        }
        let has_written =
            |_: &Child| fs::metadata(log.path("log.db-wal")).is_ok_and(|wal| wal.len() > 0);
        interrupt(&log, "import takes", Signal::INT, has_written);
        assert_eq!(names(&log), ["log.db", "takes"]);
        log.assert_sound();
    }

    #[test]
    fn no_unfinished_file_is_left() {
        let log = with_playing();
        log.write("out.csv", "precious");
        log.ok("backup out.db");
        let earlier = || ["out.csv", "out.db"].map(|name| fs::read(log.path(name)).unwrap());
        let before = earlier();
        // Enough to keep an export and a backup busy for a while.
        let padding = "CREATE TABLE padding AS SELECT zeroblob(2e8);
             WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100)
             INSERT INTO notes (performance_id, seq, onset_us, length_us, key, bounces, finger, finger_written, strike)
             SELECT 1, seq + 2000 * i, onset_us, length_us, key, 0, 1, 0, 0 FROM notes, n";
        Connection::open(log.db()).unwrap().execute_batch(padding).unwrap();
        for line in ["export notes -o out.csv", "backup out.db"] {
            interrupt(&log, line, Signal::INT, |_| names(&log)[0].starts_with('.'));
            assert_eq!(names(&log), ["log.db", "out.csv", "out.db"], "{line}");
            assert!(earlier() == before, "{line}");
        }
    }

    #[test]
    fn the_draft_of_a_killed_process_is_cleared_away_later() {
        let log = with_playing();
        log.write(".pianolog-new.part", "");
        let old = fs::File::create(log.path(".pianolog-old.part")).unwrap();
        old.set_modified(std::time::UNIX_EPOCH).unwrap();
        log.ok("backup copy.db");
        assert_eq!(names(&log), [".pianolog-new.part", "copy.db", "log.db"]);
    }
}

/// These mount a small disk that only their own commands can see.
#[cfg(target_os = "linux")]
mod mounted {
    use std::process::Command;

    use super::*;
    use crate::common::{BINARY, Outcome};

    /// Runs a script with the log's files copied to `disk/`. It is `None` where mounting is not allowed.
    fn on_a_small_disk(log: &Log, script: &str) -> Option<Outcome> {
        fs::create_dir_all(log.path("disk")).unwrap();
        let run = |script: &str| {
            let mut command = Command::new("unshare");
            command.args([
                "-rm",
                "sh",
                "-ec",
                &format!("mount -t tmpfs -o size=4m none disk; {script}"),
            ]);
            command
                .current_dir(log.folder())
                .env("pianolog", BINARY)
                .env("PIANOLOG_DB", "disk/log.db");
            command
        };
        if !run("true").output().is_ok_and(|output| output.status.success()) {
            eprintln!("skipped: this system does not let a user mount a disk");
            return None;
        }
        let outcome = Outcome::of(&mut run(&format!("cp log.db* disk; {script}")), b"");
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        Some(outcome)
    }

    const FILL: &str = "cat /dev/zero > disk/filler 2> /dev/null || true";
    const READ_ONLY: &str = "mount -o remount,ro disk";
    const READ_BUT_NOT_WRITE: &str = "$pianolog export sessions; $pianolog backup copy.db
         if $pianolog log --minutes 5; then exit 1; fi";

    #[test]
    fn a_log_on_a_full_disk_is_read_and_backed_up_with_its_pending_writes() {
        for note in ["first", "pending"] {
            let log = with_playing();
            if note == "pending" {
                leave_pending(&log, note);
                fs::remove_file(log.path("log.db-shm")).unwrap();
            }
            let Some(outcome) = on_a_small_disk(&log, &format!("{FILL}; {READ_BUT_NOT_WRITE}"))
            else {
                return;
            };
            assert!(
                outcome.stdout.contains(note) && outcome.stderr.contains("full"),
                "{outcome:?}"
            );
            assert_eq!(log.column("--db copy.db export sessions", "note"), [note]);
        }
    }

    #[test]
    fn a_read_only_reader_sees_pending_writes_through_a_link() {
        let log = with_playing();
        leave_pending(&log, "pending");
        let script = format!(
            "{READ_ONLY}; ln -s disk/log.db link.db; $pianolog --db link.db export sessions"
        );
        let Some(outcome) = on_a_small_disk(&log, &script) else { return };
        assert!(outcome.stdout.contains("pending"), "{outcome:?}");
    }

    #[test]
    fn an_older_log_that_cannot_be_upgraded_is_read_and_left_as_it_is() {
        let presses = of_format_1().presses();
        let nearly_full = format!("{FILL}; truncate -s -200K disk/filler");
        for (disk, cause) in
            [(READ_ONLY, "read-only"), (FILL, "MB are free"), (&nearly_full, "MB are free")]
        {
            let log = of_format_1();
            let script =
                format!("{disk}; {READ_BUT_NOT_WRITE}; cmp log.db disk/log.db; ls -A disk");
            let Some(outcome) = on_a_small_disk(&log, &script) else { return };
            assert!(outcome.stderr.contains(cause), "{outcome:?}");
            assert!(
                !outcome.stdout.contains(".backup") && !outcome.stdout.contains(".part"),
                "{outcome:?}"
            );
            fs::rename(log.path("copy.db"), log.db()).unwrap();
            assert_eq!(log.presses(), presses);
        }
    }
}
