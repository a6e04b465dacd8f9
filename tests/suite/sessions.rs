//! Typed-in practice, and how sessions join, split and move.

use crate::common::Log;
use crate::common::midi::{file, melody, wandering};

fn sessions(log: &Log) -> Vec<String> {
    let brief = |row: &crate::common::Row| {
        format!(
            "{} {} {}",
            row["id"],
            &row["started_at"][5..].replace(":00+00:00", ""),
            row["note"]
        )
    };
    log.rows("export sessions").iter().map(|row| brief(row).trim().into()).collect()
}

#[test]
fn a_late_entry_joins_two_sessions_and_its_removal_splits_them() {
    let log = Log::new();
    log.ok("log --minutes 10 --at '2026-03-01 11:00' --note later");
    log.ok("log --minutes 10 --at '2026-03-01 10:00' --note earlier");
    log.ok("log --minutes 10 --at '2026-03-01 11:40'");
    log.ok("log --minutes 10 --at '2026-03-01 10:30'");
    assert_eq!(sessions(&log), ["1 03-01T10:00 earlier; later", "3 03-01T11:40"]);
    log.ok("performance rm 4 --yes");
    assert_eq!(sessions(&log), ["1 03-01T10:00 earlier", "4 03-01T11:00 later", "3 03-01T11:40"]);
    log.assert_sound();
}

#[test]
fn a_date_alone_another_player_and_another_piano_each_make_their_own_session() {
    let log = Log::new();
    log.ok("piano add Stage");
    log.ok("player add Pupil");
    for flags in [
        "--at 2026-03-01",
        "--at 2026-03-01",
        "--at '2026-03-01 00:00'",
        "--at '2026-03-01 00:05' --piano 2",
        "--at '2026-03-01 00:05' --player 2",
    ] {
        log.ok(&format!("log --minutes 10 {flags}"));
    }
    assert_eq!(sessions(&log).len(), 5);
    assert_eq!(log.rows("export sessions --player pupil").len(), 1);
    assert!(log.fails("log --minutes 5 --piano Stag").contains("did you mean \"Stage\""));
    assert!(log.fails("piano add STAGE").contains("already"));
}

#[test]
fn minutes_typed_over_a_recording_count_once() {
    let log = Log::new();
    log.feed("import - --at '2026-03-01 10:05'", file(&melody(&[60, 62], 5000)));
    log.ok("log --minutes 10 --at '2026-03-01 10:00'");
    let times = |log: &Log| {
        ["playing_s", "logged_s", "practice_s"]
            .map(|name| log.column("export sessions", name).join(" "))
    };
    assert_eq!(times(&log), ["9.000", "600.000", "600.000"]);
    log.ok("performance edit 2 --minutes 5");
    assert_eq!(times(&log), ["9.000", "300.000", "309.000"]);
}

#[test]
fn moving_a_session_moves_its_wear_and_keeps_its_shape() {
    let log = Log::new();
    log.ok("piano add Stage");
    log.feed("import - --at '2026-03-01 10:00'", file(&wandering(1, 20)));
    log.feed("import - --at '2026-03-01 10:10'", file(&wandering(2, 30)));
    log.ok("session edit 1 --at '2026-02-10 23:55' --piano Stage --note moved");
    assert_eq!(
        log.column("export performances", "started_at"),
        ["2026-02-10T23:55:00+00:00", "2026-02-11T00:05:00+00:00"]
    );
    let wear = "query 'SELECT piano || sum(presses) AS wear FROM wear GROUP BY piano' --format csv";
    assert_eq!(log.column(wear, "wear"), ["Stage50"]);
    assert!(log.fails("piano rm Stage --yes").contains("has sessions"));
    log.ok("performance edit 2 --piano default");
    assert_eq!(log.column(wear, "wear"), ["Stage20", "default30"]);
    assert_eq!(sessions(&log), ["1 02-10T23:55 moved", "2 02-11T00:05"]);
    log.assert_sound();
}

#[test]
fn a_night_owls_day_ends_when_they_say() {
    let log = Log::new();
    log.ok("log --minutes 10 --at '2026-03-02 01:30'");
    let on_the_first = "export sessions --until 2026-03-01";
    assert_eq!(log.rows(on_the_first).len(), 0);
    log.ok("config day-ends-at 4");
    assert_eq!(log.rows(on_the_first).len(), 1);
    assert_eq!(log.ok("config day-ends-at"), "4\n");
    assert!(log.fails("config day-ends-at 13").contains("0 (midnight) to 12"));
}

#[test]
fn removal_needs_a_yes_and_removes_all_or_nothing() {
    let log = Log::new();
    log.ok("log --minutes 10");
    assert!(log.fails("session rm 1").contains("--yes"));
    assert!(log.fails("session rm 1 2 --yes").contains("no session 2"));
    assert_eq!(sessions(&log).len(), 1);
    log.ok("session rm 1 1 --yes");
    assert_eq!(sessions(&log).len(), 0);
}

#[test]
fn wrong_usage_exits_with_2_and_stores_nothing() {
    let log = Log::new();
    for line in [
        "log",
        "log --minutes -5",
        "log --minutes NaN",
        "log --minutes 5 --at 01/02/2026",
        "log --times 2 --minutes 5",
        "session edit 1",
        "quantise 1 -o x.png",
        "quantise 1 --grid 1/7",
        "import",
    ] {
        assert_eq!(log.run(line).code, Some(2), "{line}");
    }
    assert!(
        log.fails("export sessions --since 2026-03-02 --until 2026-03-01")
            .contains("--since is after")
    );
    assert_eq!(log.ok("session list --format json"), "[]\n");
    assert!(!log.db().exists());
}

#[test]
fn typed_minutes_leave_a_song_its_time_and_overlap_nothing_once_the_time_is_gone() {
    let log = Log::new();
    log.ok("song add --title Scales");
    log.feed("import - --at '2026-03-01 10:05' --song scales", file(&melody(&[60, 62], 5000)));
    for _ in 0..2 {
        log.ok("log --minutes 10 --at '2026-03-01 10:00'");
    }
    assert_eq!(log.column("export sessions", "practice_s"), ["600.000"]);
    assert_eq!(log.column("export sessions --song scales", "practice_s"), ["9.000"]);
    log.ok("session edit 1 --at 2026-03-02");
    assert_eq!(log.column("export sessions", "practice_s"), ["1209.000"]);
    assert_eq!(log.column("report today --format csv", "total_practice_s"), ["1209.000"]);
    log.assert_sound();
}

#[test]
fn a_performance_that_leaves_takes_its_new_note_along_and_says_what_its_piano_lacks() {
    let log = Log::new();
    log.ok("piano add Small --keys C4-C5");
    log.feed("import - --at '2026-03-01 10:00' --note lesson", file(&melody(&[48, 60], 500)));
    log.ok("log --minutes 5 --at '2026-03-01 10:10'");
    let moved = log.run("performance edit 1 --piano small --note moved");
    assert!(moved.stderr.contains("warning: 1 note lies outside"), "{moved:?}");
    assert_eq!(sessions(&log), ["2 03-01T10:00 moved", "1 03-01T10:10 lesson"]);
}
