//! What a merge adds, corrects and leaves alone.

use super::*;

#[test]
fn a_pupils_log_arrives_whole_and_then_only_its_changes_do() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.feed("song add - --title Study", TUNE);
    pupil.feed("song add - --title 'My piece'", TUNE);
    record(&pupil, 1, 40, "2026-03-01 10:00");
    pupil.ok("log 1 --times 2 --minutes 10 --at 2026-03-02 --note slowly");
    pupil.ok("log --minutes 5 --at 2026-03-03");
    pupil.ok("piano service --kind regulation --work regulated --at 2026-03-02");
    pupil.ok("config goal 25");
    let before = fs::read(pupil.db()).unwrap();

    assert!(
        merge(&teacher, &pupil, "--player Pupil --dry-run").contains("would add 3 performances")
    );
    assert_eq!(entries(&teacher).len(), 0);
    assert!(merge(&teacher, &pupil, "--player Pupil").contains("added 3 performances"));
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
    assert!(merge(&teacher, &pupil, "").contains("corrected 2; removed 1"));
    assert_eq!(entries(&teacher), ["Pupil 60 0", "Pupil 8 1200"]);
    assert_eq!(teacher.column("export sessions", "note"), ["", "fast"]);

    teacher.ok("goal add --song Study --tempo 90 --player Pupil");
    teacher.ok("performance edit 2 --times 3");
    teacher.ok("export log --player Pupil -o lesson.db");
    send(&teacher, "lesson.db", &pupil, "lesson.db");
    pupil.ok("merge lesson.db");
    assert_eq!(entries(&pupil), ["default 60 0", "default 8 1200"]);
    assert_eq!(pupil.column("goal list --format csv", "song"), ["My piece"]);
    assert_eq!(pupil.rows("player list --format csv").len(), 1);
    teacher.assert_sound();
    pupil.assert_sound();
}

#[test]
fn what_was_made_here_changes_only_if_the_changes_are_accepted() {
    let (desk, laptop) = (Log::new(), Log::new());
    desk.ok("log --minutes 10 --at 2026-03-01");
    desk.ok("log --minutes 15 --at 2026-03-02");
    merge(&laptop, &desk, "");
    laptop.ok("performance edit 1 --minutes 30");
    laptop.ok("performance rm 2 --yes");
    desk.ok("performance edit 1 --note slowly");

    let said = merge(&desk, &laptop, "");
    assert!(said.contains("performance 2 was removed there"), "{said}");
    assert!(said.contains("performance 1 has another") && said.contains("--accept-changes"));
    assert_eq!(entries(&desk), ["default 0 600", "default 0 900"]);

    merge(&desk, &laptop, "--accept-changes");
    merge(&laptop, &desk, "--accept-changes");
    for log in [desk, laptop] {
        assert_eq!(entries(&log), ["default 0 1800"]);
        assert_eq!(log.column("export sessions", "note"), ["slowly"]);
    }
}

#[test]
fn a_change_to_what_was_received_survives_field_by_field_and_is_not_sent_back() {
    let (teacher, pupil) = (Log::new(), Log::new());
    for day in 1..=2 {
        pupil.ok(&format!("log --minutes 10 --at 2026-03-0{day}"));
    }
    merge(&teacher, &pupil, "--player Pupil --piano Home");
    teacher.ok("performance edit 1 --note private");
    teacher.ok("performance rm 2 --yes");
    teacher.ok("piano edit Home --serial 20417");
    pupil.ok("performance edit 1 --minutes 12");
    pupil.ok("performance edit 2 --minutes 13");
    pupil.ok("piano edit default --make Upright");
    merge(&teacher, &pupil, "");
    assert_eq!(entries(&teacher), ["Pupil 0 720"]);
    assert_eq!(teacher.column("export sessions", "note"), ["private"]);
    assert!(teacher.ok("piano list --format csv").contains("Upright,20417"));

    teacher.ok("export log --player Pupil -o lesson.db");
    assert!(!crate::common::holds(&teacher.path("lesson.db"), b"private"));
    send(&teacher, "lesson.db", &pupil, "lesson.db");
    pupil.ok("merge lesson.db --accept-changes");
    assert_eq!(entries(&pupil), ["default 0 720", "default 0 780"]);
}

#[test]
fn a_recording_imported_in_both_logs_counts_once_and_one_repeated_on_purpose_twice() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.ok("player add Pupil");
    teacher.feed("import - --player Pupil", file(&wandering(1, 400)[..40]));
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
fn a_take_and_its_right_hand_count_once_in_whichever_order_they_meet() {
    let (right, left) = (wandering(1, 40), crate::common::midi::later(&wandering(2, 30), 100));
    let files = [file(&right), file(&[right, left].concat())];
    for order in [[0, 1], [1, 0]] {
        let logs = order.map(|which| {
            let log = Log::new();
            log.feed("import - --at '2026-03-01 18:00'", &files[which]);
            log
        });
        merge(&logs[0], &logs[1], "");
        assert_eq!(logs[0].presses(), 70);
    }
}

#[test]
fn a_diary_that_reached_two_logs_counts_once_in_any_time_zone_and_stays_removed() {
    let (mut teacher, pupil) = (Log::new(), Log::new());
    teacher.zone = "EST5";
    let diary = "date,minutes\n2026-03-02 23:00,20\n2026-03-03,30\n2026-03-04,5\n";
    pupil.feed("import -", diary);
    teacher.ok("player add Pupil");
    teacher.feed("import - --player Pupil", diary);
    teacher.ok("performance rm 3 --yes");
    merge(&teacher, &pupil, "--player Pupil");
    assert_eq!(minutes(&teacher), ["Pupil 50"]);

    let other = Log::new();
    merge(&other, &pupil, "--player Pupil");
    other.feed("import - --player Pupil", diary);
    assert_eq!(minutes(&other), ["Pupil 55"]);
}

#[test]
fn songs_are_the_same_by_their_score_and_never_by_their_title() {
    let (teacher, one, other) = (Log::new(), Log::new(), Log::new());
    one.feed("song add - --title Minuet", TUNE);
    other.feed("song add - --title Minuet", "400 1 6 G4\n400 1 7 A4\n");
    other.feed("song add - --title 'The same tune'", TUNE);
    for log in [&one, &other] {
        log.ok("log Minuet --at 2026-03-02");
    }
    merge(&teacher, &one, "--player One");
    merge(&teacher, &other, "--player Other");
    assert_eq!(teacher.rows("song list --format csv").len(), 2);
    assert_eq!(entries(&teacher), ["One 4 0", "Other 2 0"]);
}

#[test]
fn one_pupils_removal_of_a_song_leaves_anothers_goal() {
    let (teacher, pupil) = (Log::new(), Log::new());
    pupil.feed("song add - --title Study", TUNE);
    merge(&teacher, &pupil, "--player One");
    teacher.ok("player add Other");
    teacher.ok("goal add --song Study --player Other");
    pupil.ok("song rm Study --yes");
    merge(&teacher, &pupil, "");
    assert_eq!(teacher.column("goal list --player Other --format csv", "song"), ["Study"]);
}

#[test]
fn a_backup_that_went_on_separately_adds_only_what_it_has_since() {
    let (log, copy) = (Log::new(), Log::new());
    log.ok("log --minutes 1 --at 2026-03-01");
    log.ok(&format!("backup {}", path(&copy)));
    for each in [&log, &copy] {
        each.ok("log --minutes 2 --at 2026-03-02");
    }
    merge(&log, &copy, "--accept-changes");
    assert_eq!(entries(&log), ["default 0 60", "default 0 120", "default 0 120"]);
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
