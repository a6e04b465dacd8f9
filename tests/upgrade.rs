//! A log of every released format opens whole. The dumps in `logs/` never change.

mod common;

use std::fs;
use std::path::Path;

use common::{Log, Row};
use rusqlite::Connection;

fn format_of(log: &Log) -> i64 {
    Connection::open(log.db())
        .unwrap()
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .unwrap()
}

/// Each CSV file is named for the command that printed it. Columns may have been added since.
fn assert_says_the_same(log: &Log, kept: &Path) {
    let mut compared = 0;
    for path in fs::read_dir(kept).unwrap().map(|entry| entry.unwrap().path()) {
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
        let (log, kept) = (
            Log::new(),
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/logs/v{format}")),
        );
        let dump = fs::read_to_string(kept.join("log.sql")).unwrap();
        Connection::open(log.db()).unwrap().execute_batch(&dump).unwrap();
        assert_eq!(format_of(&log), format);
        assert_says_the_same(&log, &kept);
        log.assert_sound();

        for path in fs::read_dir(kept.join("imported")).unwrap().map(|entry| entry.unwrap().path())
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

/// In this log of format 1, a pupil's `diary.csv` was imported and then the owner's, with one equal row.
#[test]
fn two_players_diaries_of_one_name_each_keep_their_own_entries() {
    let log = Log::new();
    let dump = include_str!("logs/two-diaries.sql");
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
