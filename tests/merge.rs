//! Bringing logs together, as a teacher and a technician do every week.

mod common;

use std::fs;
use std::path::Path;

use common::Log;
use common::midi::{file, wandering};
use rusqlite::Connection;

const TUNE: &str = "400 1 6 C4\n400 1 7 D4\n400 2 1 C2 8 E4\n";

fn path(log: &Log) -> String {
    shlex::try_quote(log.db().to_str().unwrap()).unwrap().into()
}

fn merge(into: &Log, from: &Log, flags: &str) -> String {
    let outcome = into.run(&format!("merge {} {flags}", path(from)));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    outcome.stdout + &outcome.stderr
}

fn entries(log: &Log) -> Vec<String> {
    let brief = |row: &common::Row| {
        format!("{} {} {}", row["player"], row["presses"], row["logged_s"].replace(".000", ""))
    };
    log.rows("export performances").iter().map(brief).collect()
}

fn record(log: &Log, seed: u64, notes: usize, at: &str) {
    assert_eq!(
        log.feed(&format!("import - --at '{at}'"), file(&wandering(seed, 400)[..notes])).code,
        Some(0)
    );
}

/// The log of format 1 that the upgrade tests use.
fn format_1() -> Log {
    let log = Log::new();
    let dump = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs/v1/log.sql");
    Connection::open(log.db()).unwrap().execute_batch(&fs::read_to_string(dump).unwrap()).unwrap();
    log
}

#[test]
fn a_pupils_log_arrives_whole_and_then_only_its_changes_do() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.feed("song add - --title Study", TUNE);
    pupil.feed("song add - --title 'My piece'", TUNE);
    record(&pupil, 1, 40, "2026-03-01 10:00");
    pupil.ok("log 1 --times 2 --minutes 10 --at 2026-03-02 --note slowly");
    pupil.ok("log --minutes 5 --at 2026-03-03");
    pupil.ok("piano service --work regulated --at 2026-03-02");
    pupil.ok("config goal 25");
    let before = fs::read(pupil.db()).unwrap();

    assert!(
        merge(&teacher, &pupil, "--player Pupil --dry-run").contains("would add 3 performances")
    );
    assert_eq!(entries(&teacher).len(), 0);
    assert!(
        merge(&teacher, &pupil, "--player Pupil")
            .contains("added 3 performances, 1 session note, 1 service")
    );
    assert_eq!(fs::read(pupil.db()).unwrap(), before);
    assert_eq!(fs::read_dir(pupil.folder()).unwrap().count(), 1);
    for export in ["export wear", "export travel", "export source --performance 1"] {
        assert_eq!(teacher.ok(export), pupil.ok(export));
    }
    assert_eq!(teacher.column("export performances", "song"), ["", "Study", ""]);
    assert_eq!(teacher.column("report today --player Pupil --format csv", "goal_s"), ["1500.000"]);
    assert!(merge(&teacher, &pupil, "").contains("nothing new"));

    record(&pupil, 1, 60, "2026-03-01 10:00");
    pupil.ok("performance edit 2 --minutes 20 --note fast");
    pupil.ok("performance rm 3 --yes");
    assert!(merge(&teacher, &pupil, "").contains("corrected 3; removed 1"));
    assert_eq!(entries(&teacher), ["Pupil 60 0", "Pupil 8 1200"]);
    assert_eq!(teacher.column("export sessions", "note"), ["", "fast"]);

    teacher.ok("goal add --song Study --tempo 90 --player Pupil");
    teacher.ok("performance edit 2 --times 3");
    merge(&pupil, &teacher, "");
    assert_eq!(entries(&pupil), ["default 60 0", "default 12 1200"]);
    assert_eq!(pupil.column("goal list --format csv", "song"), ["My piece"]);
    assert_eq!(pupil.rows("player list --format csv").len(), 1);
    teacher.assert_sound();
    pupil.assert_sound();
}

#[test]
fn when_both_sides_change_one_thing_the_later_change_wins_and_is_reported() {
    let (one, other) = (Log::new(), Log::new());
    one.ok("log --minutes 10 --at 2026-03-01");
    merge(&other, &one, "");
    one.ok("performance edit 1 --minutes 20 --note here");
    other.ok("performance edit 1 --minutes 30 --note there");
    let said = merge(&one, &other, "");
    assert!(
        said.contains("both logs changed performance 1") && said.contains("both texts"),
        "{said}"
    );
    assert!(!merge(&other, &one, "").contains("both logs"));
    for log in [one, other] {
        assert_eq!(entries(&log), ["default 0 1800"]);
        assert_eq!(log.column("export sessions", "note"), ["here; there"]);
    }
}

#[test]
fn a_recording_imported_in_both_logs_counts_once_and_one_repeated_on_purpose_twice() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.feed("import -", file(&wandering(1, 400)[..40]));
    record(&pupil, 1, 40, "2026-03-01 10:00");
    pupil.feed("import - --again --at 2026-03-09", file(&wandering(1, 400)[..40]));
    for filter in ["--until 2026-03-02", "--since 2026-03-03"] {
        pupil.ok(&format!("export log {filter} -o part.db"));
        fs::copy(pupil.path("part.db"), teacher.path("Pupil.db")).unwrap();
        teacher.ok("merge Pupil.db --as player");
    }
    assert_eq!(entries(&teacher), ["Pupil 40 0", "Pupil 40 0"]);
    assert!(
        teacher.feed("import -", file(&wandering(1, 400)[..40])).stdout.contains("Nothing new")
    );
}

#[test]
fn a_backup_that_went_on_separately_adds_only_what_it_has_since() {
    let (log, copy) = (Log::new(), Log::new());
    log.ok("log --minutes 1 --at 2026-03-01");
    log.ok(&format!("backup {}", path(&copy)));
    for each in [&log, &copy] {
        each.ok("log --minutes 2 --at 2026-03-02");
    }
    merge(&log, &copy, "");
    assert_eq!(entries(&log), ["default 0 60", "default 0 120", "default 0 120"]);
}

#[test]
fn a_name_that_was_forgotten_can_be_given_later() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.ok("log --minutes 1 --at 2026-03-01");
    pupil.ok("log --minutes 2 --at 2026-03-02");
    merge(&teacher, &pupil, "");
    merge(&teacher, &pupil, "--player Pupil");
    pupil.ok("log --minutes 3 --at 2026-03-03");
    merge(&teacher, &pupil, "");
    assert_eq!(entries(&teacher), ["default 0 60", "Pupil 0 120", "Pupil 0 180"]);
}

#[test]
fn a_part_holds_nothing_of_anyone_else_and_what_it_leaves_out_is_no_removal() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.ok("player add Pupil");
    teacher.ok("player add Secret1");
    teacher.ok("song add --title Secret2");
    teacher.ok("log Secret2 --minutes 9 --at 2026-03-01 --player Secret1 --note Secret3");
    for day in 1..=3 {
        teacher.ok(&format!("log --minutes {day} --at 2026-03-0{day} --player Pupil"));
    }
    let send = |filter: &str| {
        teacher.ok(&format!("export log --player Pupil {filter} -o part.db"));
        let bytes = fs::read(teacher.path("part.db")).unwrap();
        assert!(!bytes.to_ascii_lowercase().windows(6).any(|word| word == b"secret"));
        pupil.write("part.db", bytes);
        pupil.ok("merge part.db --player default");
    };
    send("");
    teacher.ok("performance rm 4 --yes");
    send("--since 2026-03-02");
    assert_eq!(entries(&pupil), ["default 0 60", "default 0 120"]);
    assert!(pupil.ok("--db part.db check").starts_with("ok"));
}

#[test]
fn copies_of_a_format_1_log_count_once_whether_or_not_they_have_been_upgraded() {
    let (old, upgraded, other, teacher) = (format_1(), format_1(), format_1(), Log::new());
    let (wear, before) = (upgraded.ok("export wear"), fs::read(old.db()).unwrap());
    other.ok("check");
    merge(&teacher, &old, "--player Guest");
    for from in [&old, &upgraded, &other] {
        assert!(merge(&teacher, from, "").contains("nothing new"));
        assert!(
            merge(&upgraded, if from.db() == upgraded.db() { &teacher } else { from }, "")
                .contains("nothing new")
        );
    }
    assert_eq!(fs::read(old.db()).unwrap(), before);
    for log in [&teacher, &upgraded] {
        assert_eq!(log.ok("export wear"), wear);
        assert_eq!(
            log.column("export sessions", "practice_s"),
            other.column("export sessions", "practice_s")
        );
        assert_eq!(log.column("export sessions", "note"), other.column("export sessions", "note"));
        log.assert_sound();
    }
}

#[test]
fn corrections_and_removals_made_in_format_1_are_carried_over() {
    let (old, teacher) = (format_1(), Log::new());
    merge(&teacher, &old, "");
    let typed = entries(&teacher).len();
    Connection::open(old.db())
        .unwrap()
        .execute_batch("UPDATE performances SET length_us = 7e6 WHERE id = 6; DELETE FROM performances WHERE id = 5")
        .unwrap();
    assert!(merge(&teacher, &old, "").contains("corrected 1; removed 1"));
    assert!(entries(&teacher).contains(&"Pupil 9 7".into()));
    assert_eq!(entries(&teacher).len(), typed - 1);
}

#[test]
fn bad_logs_are_refused_by_name_while_the_others_go_in_and_no_total_is_believed() {
    let (teacher, pupil) = (Log::new(), Log::new());
    record(&pupil, 1, 400, "2026-03-01 10:00");
    let bytes = fs::read(pupil.db()).unwrap();
    let altered = |name: &str, sql: &str| {
        Connection::open(teacher.write(name, &bytes)).unwrap().execute_batch(sql).unwrap()
    };
    altered(
        "in/good.db",
        "UPDATE performance_totals SET presses = 9999; UPDATE lifetime_totals SET presses = 9999; DELETE FROM notes WHERE seq > 9",
    );
    altered(
        "in/altered.db",
        "UPDATE sources SET zlib = x'00'; UPDATE imports SET sha256 = zeroblob(32)",
    );
    altered("in/newer.db", "PRAGMA user_version = 99");
    altered("in/other.db", "PRAGMA application_id = 0");
    altered(
        "in/view.db",
        "PRAGMA foreign_keys = OFF; ALTER TABLE songs RENAME TO real; CREATE VIEW songs AS SELECT * FROM real",
    );
    teacher.write("in/cut.db", &bytes[..bytes.len() / 2]);
    teacher.write("in/text.db", "no database");
    teacher.write("in/readme.txt", "no log, and not meant as one");
    let errors = teacher.fails("merge in --as player");
    for name in ["altered", "newer", "other", "view", "cut", "text"] {
        assert!(errors.contains(&format!("{name}.db: ")), "{name}: {errors}");
    }
    assert!(errors.contains("6 logs were not merged"), "{errors}");
    assert_eq!(entries(&teacher), ["good 400 0"]);
    assert_eq!(teacher.column("player list --format csv", "name"), ["default", "good"]);
    assert!(teacher.fails("merge log.db").contains("the log itself"));
    assert!(teacher.fails("import in/good.db").contains("pianolog merge"));
    teacher.assert_sound();
}

#[test]
fn a_log_that_is_in_use_is_merged_with_its_latest_changes() {
    let (teacher, pupil) = (Log::new(), Log::new());
    pupil.ok("log --minutes 1 --at 2026-03-01");
    let _recorder = pianolog::Tracker::open(pupil.db()).unwrap();
    for day in 2..=3 {
        pupil.ok(&format!("log --minutes 1 --at 2026-03-0{day}"));
        merge(&teacher, &pupil, "");
        assert_eq!(entries(&teacher).len(), day);
    }
}

#[test]
fn a_killed_merge_is_completed_by_running_it_again() {
    let (teacher, pupil) = (Log::new(), Log::new());
    let rows: String =
        (0..1000).map(|row| format!("{}-03-01,{}\n", 1920 + row / 10, 1 + row % 10)).collect();
    pupil.feed("import -", format!("date,minutes\n{rows}"));
    teacher.ok("player add Pupil");
    let watcher = Connection::open(teacher.db()).unwrap();
    let mut merging = teacher.command(&format!("merge {}", path(&pupil))).spawn().unwrap();
    while !watcher.prepare("SELECT 1 FROM performances").unwrap().exists([]).unwrap()
        && merging.try_wait().unwrap().is_none()
    {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    merging.kill().unwrap();
    merging.wait().unwrap();
    merge(&teacher, &pupil, "");
    assert_eq!(entries(&teacher), entries(&pupil));
    teacher.assert_sound();
}
