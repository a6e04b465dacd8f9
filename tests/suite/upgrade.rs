//! A log of every released format opens whole. The dumps in `logs/` never change.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Log, Row};
use rusqlite::Connection;

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs").join(name)
}

/// The log as its release left it. The first command upgrades it.
fn old_log(name: &str) -> Log {
    let (log, dump) = (Log::new(), fs::read_to_string(kept(name).join("log.sql")).unwrap());
    Connection::open(log.db()).unwrap().execute_batch(&dump).unwrap();
    log
}

fn format_of(log: &Log) -> i64 {
    Connection::open(log.db())
        .unwrap()
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .unwrap()
}

/// Each CSV file is named for the command that printed it. Columns may have been added since.
fn assert_says_the_same(log: &Log, name: &str) {
    let mut compared = 0;
    for path in fs::read_dir(kept(name)).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(command) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".csv") else {
            continue;
        };
        let mut then: Vec<Row> =
            csv::Reader::from_path(&path).unwrap().deserialize().map(Result::unwrap).collect();
        let mut now = log.rows(command);
        // How bars are judged is not in the log, and it decides their order too.
        for rows in [&mut then, &mut now].into_iter().filter(|_| command.starts_with("report bars"))
        {
            rows.sort_by_key(|row| row["bar"].clone());
            for row in rows {
                row.retain(|column, _| column != "trouble" && !column.starts_with("recent_"));
            }
        }
        now.iter_mut().for_each(|row| row.retain(|column, _| then[0].contains_key(column)));
        assert_eq!(now, then, "{}", path.display());
        compared += then.len();
    }
    assert!(compared > 100);
}

#[test]
fn a_log_of_every_format_opens_whole_and_still_knows_what_it_has_imported() {
    let newest = Log::new();
    newest.ok("log --minutes 1");
    for format in 1..=format_of(&newest) {
        let name = format!("v{format}");
        let log = old_log(&name);
        assert_eq!(format_of(&log), format);
        assert_says_the_same(&log, &name);
        log.assert_sound();

        for path in
            fs::read_dir(kept(&name).join("imported")).unwrap().map(|entry| entry.unwrap().path())
        {
            let (name, bytes) =
                (path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
            // With other bytes, so that it has to be known by its content.
            log.write(&format!("again/{name}"), [&bytes[..], b"\n"].concat());
            if name.ends_with(".mid") {
                log.ok("export source --performance 3 -o kept.mid");
                assert_eq!(fs::read(log.path("kept.mid")).unwrap(), bytes);
            }
        }
        assert!(log.ok("import again").contains("Nothing new"));

        let wear = log.ok("export wear");
        assert_eq!(log.run("reanalyse").stderr, "");
        assert_eq!(log.ok("export wear"), wear);
        log.assert_sound();
    }
}

const TEACHER: &str = "studio/teacher";
const PUPIL: &str = "studio/pupil";

#[test]
fn a_teachers_log_and_a_pupils_keep_their_steps_to_undo_and_their_timers() {
    for name in [TEACHER, PUPIL] {
        let log = old_log(name);
        // A step is final after 30 days, and the dump only gets older.
        let renew = "UPDATE undo_steps SET at_us = unixepoch() * 1000000";
        Connection::open(log.db()).unwrap().execute_batch(renew).unwrap();
        assert_says_the_same(&log, name);
        assert!(log.ok("stop --at '2026-03-10 18:25'").contains("25 min"));
        log.ok("undo");
        assert!(log.ok("undo").contains("the start of the timer"));
        assert!(log.ok("undo").contains("the removal of performance"));
        assert_eq!(log.column("export performances --since 2026-03-09", "logged_s"), ["60.000"]);
        log.ok("undo");
        assert_says_the_same(&log, name);
        log.assert_sound();
    }
}

#[test]
fn logs_that_were_merged_both_ways_have_no_news_for_each_other_whichever_is_upgraded_first() {
    let has_no_news = |from: &Path, to: &Log| {
        let said = to.run(&format!("merge '{}'", from.display()));
        assert!(said.stdout.contains("nothing new") && said.stderr.is_empty(), "{said:?}");
    };
    for teacher_is_first in [true, false] {
        let (teacher, pupil) = (old_log(TEACHER), old_log(PUPIL));
        if teacher_is_first {
            has_no_news(&pupil.db(), &teacher);
            assert_eq!(format_of(&pupil), 2);
        } else {
            has_no_news(&old_log("studio/lesson").db(), &pupil);
        }
        teacher.ok("export log --player Pupil -o lesson.db");
        has_no_news(&teacher.path("lesson.db"), &pupil);
        has_no_news(&pupil.db(), &teacher);
        assert_says_the_same(&teacher, TEACHER);
        assert_says_the_same(&pupil, PUPIL);
    }
}

/// Format 2 did not send the rows of a diary with their entries.
#[test]
fn a_pupils_diary_and_sound_add_nothing_to_either_upgraded_log() {
    let (teacher, merged_again, pupil) = (old_log(TEACHER), old_log(TEACHER), old_log(PUPIL));
    merged_again.ok(&format!("merge '{}'", pupil.db().display()));
    let as_pupil = "--player Pupil";
    for (log, name, flags) in
        [(teacher, TEACHER, as_pupil), (merged_again, TEACHER, as_pupil), (pupil, PUPIL, "")]
    {
        log.write("imported/diary.csv", include_bytes!("../../examples/practice/diary.csv"));
        log.write("imported/memo.flac", include_bytes!("../sounds/tones.flac"));
        let said = log.ok(&format!("import imported/diary.csv imported/memo.flac {flags}"));
        assert!(said.contains("Nothing new"), "{name}: {said}");
        assert_says_the_same(&log, name);

        let entries = log.column("export performances", "id").len();
        let diary = include_str!("../../examples/practice/diary.csv");
        log.write("imported/diary.csv", format!("{diary}2026-03-20,5,,\n"));
        log.ok(&format!("import imported/diary.csv {flags}"));
        assert_eq!(log.column("export performances", "id").len(), entries + 1);
    }
}

#[cfg(unix)]
#[test]
fn a_killed_upgrade_leaves_a_log_that_opens_and_a_whole_copy() {
    for sign in [".part", ".v2.backup"] {
        let log = old_log("v2");
        // This keeps the copying busy, and then the command waits for its input.
        let padding = "CREATE TABLE padding AS SELECT zeroblob(5e7)";
        Connection::open(log.db()).unwrap().execute_batch(padding).unwrap();
        let mut child =
            log.command("import -").stdin(std::process::Stdio::piped()).spawn().unwrap();
        let has = |ending: &str| {
            let mut files = fs::read_dir(log.folder()).unwrap();
            files.any(|file| file.unwrap().file_name().to_str().unwrap().ends_with(ending))
        };
        crate::common::recorder::wait_until(|| sign.into(), || has(sign) || has(".v2.backup"));
        child.kill().unwrap();
        child.wait().unwrap();

        assert_says_the_same(&log, "v2");
        log.assert_sound();
        log.ok("restore log.db.v2.backup");
        assert_eq!(format_of(&log), 2);
        assert_says_the_same(&log, "v2");
    }
}

/// In this log of format 1, a pupil's `diary.csv` was imported and then the owner's, with one equal row.
#[test]
fn two_players_diaries_of_one_name_each_keep_their_own_entries() {
    let log = Log::new();
    let dump = include_str!("../logs/two-diaries.sql");
    Connection::open(log.db()).unwrap().execute_batch(dump).unwrap();
    log.write("own/diary.csv", "date,minutes\n2026-03-03,25\n2026-03-07,15\n");
    log.write("pupil/diary.csv", "date,minutes\n2026-03-05,40\n2026-03-07,15\n");
    assert!(log.ok("import own").contains("Nothing new"));
    assert!(log.ok("import pupil --player Pupil").contains("Nothing new"));

    log.write("own/diary.csv", "date,minutes\n2026-03-03,25\n2026-03-07,20\n");
    log.ok("import own");
    let on_that_day = log.rows("export sessions --since 2026-03-07");
    let mut lengths: Vec<_> =
        on_that_day.iter().map(|row| format!("{} {}", row["player"], row["logged_s"])).collect();
    lengths.sort();
    assert_eq!(lengths, ["Pupil 900.000", "default 1200.000"]);
}
