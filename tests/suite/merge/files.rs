//! Logs that are damaged, in use or read-only, and a merge that is killed.

use super::*;

#[test]
fn bad_logs_are_refused_by_name_while_the_others_go_in_and_no_total_is_believed() {
    let (teacher, pupil) = (Log::new(), Log::new());
    record(&pupil, 1, 400, "2026-03-01 10:00");
    pupil.ok("piano service --kind tuning --cost 5");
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
    altered(
        "in/late.db",
        "PRAGMA ignore_check_constraints = ON; UPDATE services SET cost_cents = -500",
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
    for name in ["altered", "late", "newer", "other", "view", "cut", "text"] {
        assert!(errors.contains(&format!("{name}.db: ")), "{name}: {errors}");
    }
    assert!(errors.contains("7 logs were not merged"), "{errors}");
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

#[cfg(unix)]
#[test]
fn a_read_only_log_with_pending_writes_is_read_merged_and_restored_from() {
    use std::os::unix::fs::PermissionsExt;

    let (teacher, pupil) = (Log::new(), Log::new());
    pupil.ok("log --minutes 1 --at 2026-03-01");
    let _recorder = pianolog::Tracker::open(pupil.db()).unwrap();
    pupil.ok("log --minutes 2 --at 2026-03-02");
    for name in ["log.db", "log.db-wal"] {
        send(&pupil, name, &teacher, &format!("card/{name}"));
    }
    let allow = |mode: u32| {
        for entry in walkdir::WalkDir::new(teacher.path("card")) {
            fs::set_permissions(entry.unwrap().path(), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    allow(0o555);
    assert_eq!(teacher.rows("--db card/log.db export performances").len(), 2);
    teacher.ok("merge card/log.db --player Pupil");
    assert_eq!(minutes(&teacher), ["Pupil 3"]);
    teacher.ok("restore card/log.db");
    assert_eq!(minutes(&teacher), ["default 3"]);
    allow(0o755);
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

#[test]
fn a_refused_log_leaves_nothing_behind_while_old_steps_expire() {
    let (teacher, pupil) = (Log::new(), Log::new());
    let alter = |log: &Log, sql| Connection::open(log.db()).unwrap().execute_batch(sql).unwrap();
    record(&teacher, 1, 100, "2026-03-01 10:00");
    alter(&teacher, "UPDATE undo_steps SET at_us = 0");
    record(&pupil, 2, 100, "2026-03-01 10:00");
    alter(&pupil, "UPDATE sources SET zlib = x'00'");
    teacher.fails(&format!("merge {} --player Pupil", path(&pupil)));
    assert_eq!(teacher.column("player list --format csv", "name"), ["default"]);
    teacher.assert_sound();
}
