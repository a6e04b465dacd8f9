//! Diaries and exported sessions, each row counted once.

use crate::common::Log;
use crate::common::midi::{file, wandering};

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
    let before: Vec<crate::common::Row> =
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

/// A diary of March 2026, from rows such as `02,30;03,15,Waltz`. A row may give its whole date.
fn march(rows: &str) -> String {
    let dated =
        |row: &str| format!("{}{row}\n", if row.starts_with("202") { "" } else { "2026-03-" });
    format!("date,minutes,song\n{}", rows.split(';').map(dated).collect::<String>())
}

fn days(range: std::ops::RangeInclusive<u32>) -> String {
    range.map(|day| format!("{day:02},30")).collect::<Vec<_>>().join(";")
}

/// Saves the rows under this name and imports them. Gives the warnings, and the log's minutes.
fn save(log: &Log, name: &str, rows: &str) -> (String, f64) {
    log.write(name, march(rows));
    let warnings = log.run(&format!("import '{name}'")).stderr;
    (warnings, minutes(log).iter().sum())
}

#[test]
fn an_edited_diary_corrects_and_removes_its_rows_and_loses_none_by_a_slip() {
    for (before, after, total) in [
        ("02,20", "02,25", 25.0),
        ("02,20;03,30;04,15", "02,20;03,30", 50.0),
        ("02,20;03,30;04,15", "02,20,Waltz;03,30,Waltz;04,15,Minuet", 65.0),
        ("02,20;03,30;2025-03-04,15", "02,20;03,30;04,15", 65.0),
        // Rows that cannot be read, or whose minutes were wiped.
        ("02,20;03,30;04,15", "02,20;03,30 ish;04,15;05,30", 95.0),
        ("02,20;03,30;04,15", "02,20;O3,30;04,15", 65.0),
        ("02,20;03,30;04,15", "02,20;03,;04,15", 65.0),
        ("02,20;03,30;04,15;05,n/a", "02,20;04,10;05,n/a", 30.0),
        // A mistyped year in an export that rolls on.
        (&days(1..=28), "28,30;29,30;2025-03-30,30", 900.0),
        ("01,30;02,30;03,30", "02,30;03,30;2025-03-04,30", 120.0),
        ("02,30;03,30;04,30;2025-03-05,30", "03,30;04,30;2025-03-05,30;06,30", 150.0),
        ("04,30;03,30;02,30", "05,30;04,30;03,30", 120.0),
        ("02,30;03,30", "09,30;10,30", 120.0),
    ] {
        let log = Log::new();
        save(&log, "diary.csv", before);
        assert_eq!(save(&log, "diary.csv", after).1, total, "{before} -> {after}");
    }
}

#[test]
fn removing_more_than_a_few_entries_needs_a_yes() {
    let log = Log::new();
    save(&log, "diary.csv", &days(1..=9));
    let (warnings, total) = save(&log, "diary.csv", "01,30;09,30;10,5");
    assert!(warnings.contains("7 of its entries") && total == 275.0, "{warnings}");
    log.ok("import diary.csv --yes");
    assert_eq!(minutes(&log), [30.0, 30.0, 5.0]);
    log.ok("undo");
    assert_eq!(minutes(&log).len(), 10);
}

#[test]
fn a_copy_adds_its_new_rows_and_changes_none_of_the_originals() {
    let log = Log::new();
    let both = "01,20;02,30;03,15;04,20";
    save(&log, "diary.csv", &format!("{both};05,10,Minuet"));
    assert_eq!(save(&log, "diary (conflict).csv", &format!("{both};05,10,Waltz;06,5")).1, 110.0);
    // It lacks one row, and corrects one of the diary's and one of the other copy's.
    let (warnings, total) = save(&log, "final.csv", "01,20;02,35;04,20;05,10,Minuet;06,6;07,15");
    assert!(warnings.contains("line 3: this row differs") && total == 125.0, "{warnings}");
    // The diary takes in a row of its copy, and does not miss the others.
    assert_eq!(save(&log, "diary.csv", &format!("{both};05,10,Minuet;06,5;08,1")).1, 126.0);
    log.ok("player add Pupil");
    log.ok("import final.csv --player Pupil");
    assert_eq!(minutes(&log).iter().sum::<f64>(), 232.0);
}

#[test]
fn other_options_correct_what_a_diary_gave() {
    let log = Log::new();
    let rows = (1..=9).map(|day| {
        format!("Job,0{day}/03/2026,480\nPiano,0{day}/03/2026,3{day}\nOrgan,0{day}/03/2026,5\n")
    });
    log.write("in/all.csv", format!("Project,Date,Minutes\n{}", rows.collect::<String>()));
    let import = |flags: &str| {
        log.ok(&format!("import in/all.csv {flags}"));
        minutes(&log).iter().sum::<f64>()
    };
    assert_eq!(import("--date-order mdy --where Project=Job --where Project=Piano"), 4635.0);
    assert_eq!(import("--date-order mdy --where Project=Piano"), 315.0);
    assert_eq!(import("--date-order dmy --where Project=Piano"), 315.0);
    assert!(
        log.column("export sessions", "started_at").iter().all(|day| day.starts_with("2026-03"))
    );
    assert_eq!(import("--date-order dmy --where Project=Organ --yes"), 360.0);
    // In its folder, the file keeps the options that it was last given.
    let text = std::fs::read_to_string(log.path("in/all.csv")).unwrap();
    log.write("in/all.csv", text + "Organ,10/03/2026,7\n");
    log.ok("import in --yes");
    assert_eq!(minutes(&log).iter().sum::<f64>(), 367.0);
    log.assert_sound();
}

#[test]
fn watsons_daily_totals_are_not_whole_days_even_without_their_tags() {
    let log = Log::new();
    log.feed(
        "import -",
        "from,to,project,time\n2026-03-01 00:00:00,2026-03-01 23:59:59,piano,900.0",
    );
    assert_eq!(minutes(&log), [15.0]);
}

#[test]
fn a_hidden_sheet_keeps_its_entries() {
    let log = Log::new();
    for name in ["months.xlsx", "months-hidden.xlsx"] {
        let path = format!("{}/tests/samples/diary/{name}", env!("CARGO_MANIFEST_DIR"));
        log.write("diary.xlsx", std::fs::read(path).unwrap());
        log.ok("import diary.xlsx --yes");
    }
    assert_eq!(minutes(&log), [10.0, 20.0, 30.0, 40.0]);
}

#[test]
fn rows_that_were_stamped_when_they_were_typed_count_in_full_on_their_day() {
    let log = Log::new();
    let rows = "05 23:50:04,90,Minuet;05 23:50:31,60,Waltz";
    save(&log, "log.csv", rows);
    assert_eq!(save(&log, "log (1).csv", &format!("{rows};05 23:50:52,90,Study")).1, 240.0);
    assert_eq!(
        log.column("query --format csv 'select distinct day from practice'", "day"),
        ["2026-03-05"]
    );
}
