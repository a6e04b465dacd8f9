//! Diaries and exported sessions, each row counted once.

mod common;

use common::Log;
use common::midi::{file, wandering};

fn minutes(log: &Log) -> Vec<f64> {
    log.column("export sessions", "practice_s")
        .iter()
        .map(|seconds| seconds.parse::<f64>().unwrap() / 60.0)
        .collect()
}

#[test]
fn a_diary_that_goes_on_adds_only_its_new_rows() {
    let log = Log::new();
    log.write(
        "diary.csv",
        "Date;Minutes;Piece;Notes\n2026-03-01;12,5;Für Elise;slow\n2026-03-02;30;;\n",
    );
    log.ok("import diary.csv");
    assert_eq!(log.column("song list --format csv", "title"), ["Für Elise"]);
    // A reworded note, a second half hour on one day, and a new day.
    log.write("diary.csv", "Date;Minutes;Piece;Notes\n2026-03-01;12,5;Für Elise;very slow\n2026-03-02;30;;scales\n2026-03-02;30;;\n2026-03-03;5;;\n");
    let summary = log.ok("import diary.csv");
    assert!(summary.contains("Replaced 1 entry") && summary.contains("Skipped 1 "), "{summary}");
    assert_eq!(minutes(&log), [12.5, 30.0, 30.0, 5.0]);
    assert_eq!(log.column("export sessions", "note"), ["very slow", "", "scales", ""]);
    std::fs::copy(log.path("diary.csv"), log.path("copy.csv")).unwrap();
    assert!(log.ok("import copy.csv").contains("Nothing new"));
}

#[test]
fn a_doubtful_date_names_the_flag_that_settles_it() {
    let log = Log::new();
    log.write("diary.csv", "date,minutes\n01/02/2026,30\n");
    assert!(log.fails("import diary.csv").contains("--date-order"));
    log.ok("import diary.csv --date-order mdy");
    assert_eq!(log.column("export sessions", "started_at"), ["2026-01-02"]);
}

#[cfg(unix)]
#[test]
fn a_start_and_an_end_across_a_change_of_the_clocks_give_the_real_time() {
    let mut log = Log::new();
    log.zone = "EST5EDT,M3.2.0,M11.1.0";
    log.feed("import -", "date,start,end\n2026-03-08,01:30,03:30\n");
    assert_eq!(minutes(&log), [60.0]);
}

#[test]
fn exported_sessions_move_to_another_log_and_add_nothing_to_their_own() {
    let (home, away) = (Log::new(), Log::new());
    home.ok("piano add Stage");
    home.feed("import - --at '2026-03-01 10:00:00.1234' --piano stage", file(&wandering(1, 40)));
    home.ok("log --minutes 20 --at '2026-03-01 10:05' --piano stage --note '=SUM(A1), \"quoted\"'");
    home.ok("log --minutes 15 --at 2026-03-02");
    home.ok("log --minutes 15 --at 2026-03-02");
    let exported = home.ok("export sessions");

    assert!(home.feed("import -", &exported).stdout.contains("Nothing new"));
    home.ok("piano edit stage --name Touring");
    home.ok("log --minutes 5 --at '2026-03-01 10:30' --piano touring");
    assert!(home.feed("import -", &exported).stdout.contains("Nothing new"));

    for _ in 0..2 {
        assert_eq!(away.feed("import -", &exported).code, Some(0));
    }
    let before: Vec<common::Row> =
        csv::Reader::from_reader(exported.as_bytes()).deserialize().map(Result::unwrap).collect();
    for column in ["started_at", "piano", "practice_s", "note"] {
        let expected: Vec<_> = before.iter().map(|row| row[column].clone()).collect();
        assert_eq!(away.column("export sessions", column), expected);
    }
}

#[test]
fn an_export_adds_nothing_to_its_own_log_whatever_has_happened_there_since() {
    let log = Log::new();
    log.ok("log --minutes 30 --at '2026-03-01 08:00'");
    log.ok("log --minutes 10 --at '2026-03-01 08:35'");
    log.ok("log --minutes 20 --at 2026-03-02");
    log.ok("export sessions -o before.csv");
    log.ok("player edit default --name Me");
    log.ok("export sessions -o after.csv");
    log.ok("performance rm 2 --yes");
    log.ok("session edit 2 --at 2026-03-05");
    log.ok("import before.csv after.csv");
    assert_eq!(minutes(&log), [30.0, 20.0]);
    log.ok("export performances -o performances.csv");
    assert!(log.fails("import performances.csv").contains("only `export sessions`"));
}

#[test]
fn a_teacher_gets_each_pupils_equal_sessions_and_only_the_rest_of_one_that_went_on() {
    let teacher = Log::new();
    for name in ["One", "Two"] {
        let pupil = Log::new();
        pupil.ok(&format!("player edit default --name {name}"));
        pupil.ok("log --minutes 30 --at 2026-03-01");
        for start in ["18:00", "18:25"] {
            pupil.ok(&format!("log --minutes 20 --at '2026-03-02 {start}'"));
            teacher.feed("import -", pupil.ok("export sessions"));
        }
    }
    assert_eq!(minutes(&teacher), [30.0, 30.0, 40.0, 40.0]);
}

#[cfg(unix)]
#[test]
fn a_diary_is_known_in_another_time_zone_and_under_its_players_flag() {
    let mut log = Log::new();
    log.write("diary.csv", "date,minutes,student\n2026-01-31 18:30,60,Pupil\n");
    log.ok("import diary.csv");
    log.zone = "JST-9";
    log.ok("import diary.csv --player pupil");
    assert_eq!(minutes(&log), [60.0]);
}
