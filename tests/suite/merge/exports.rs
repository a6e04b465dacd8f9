//! What an exported log holds, and which files it may replace.

use super::*;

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
fn a_part_holds_no_other_take_of_a_file_and_no_folder_names() {
    let (teacher, pupil) = (Log::new(), Log::new());
    let take = |seed: u32| crate::common::midi::later(&wandering(seed.into(), 40), seed * 200_000);
    teacher.write("Secret/2026-03-02 16.00.00.mid", file(&[take(0), take(1), take(2)].concat()));
    teacher.ok("player add One");
    teacher.ok("player add Other");
    teacher.ok("import Secret --player One");
    teacher.ok("performance edit 2 --player Other");
    teacher.ok("performance rm 3 --yes");
    teacher.ok("piano edit default --serial Secret");
    teacher.ok("export log --player One -o part.db");
    assert!(!crate::common::holds(&teacher.path("part.db"), b"Secret"));
    teacher.ok("--db part.db export source --performance 1 -o take.mid");
    send(&teacher, "take.mid", &pupil, "take.mid");
    pupil.ok("import take.mid");
    assert_eq!(pupil.presses(), 40);

    teacher.ok("export log --piano default -o part.db");
    assert!(crate::common::holds(&teacher.path("part.db"), b"Secret"));
}

#[test]
fn one_pupils_title_and_state_of_a_song_do_not_reach_another() {
    let (teacher, one, other) = (Log::new(), Log::new(), Log::new());
    for log in [&one, &other] {
        log.feed("song add - --title Study", TUNE);
        log.ok("log Study --at 2026-03-02");
    }
    one.ok("song edit Study --state shelved --title Secret");
    merge(&teacher, &one, "--player One");
    merge(&teacher, &other, "--player Other");
    teacher.ok("goal add --song 1 --player Other");
    teacher.ok("export log --player Other -o lesson.db");
    assert!(!crate::common::holds(&teacher.path("lesson.db"), b"Secret"));
    send(&teacher, "lesson.db", &other, "lesson.db");
    other.ok("merge lesson.db");
    assert_eq!(other.column("song list --format csv", "state"), ["learning"]);
    assert_eq!(other.column("goal list --format csv", "song"), ["Study"]);
}

#[test]
fn only_an_earlier_export_or_backup_is_replaced_and_never_from_a_missing_log() {
    let log = Log::new();
    log.ok("log --minutes 5");
    for command in ["export log -o", "backup"] {
        for _ in 0..2 {
            log.ok(&format!("{command} copy.db"));
        }
        let copy = fs::read(log.path("copy.db")).unwrap();
        assert!(log.fails(&format!("--db typo.db {command} copy.db")).contains("no log"));
        assert!(fs::read(log.path("copy.db")).unwrap() == copy);

        log.ok("--db copy.db log --minutes 30 --at 2026-03-02");
        log.fails(&format!("{command} copy.db"));
        assert_eq!(log.rows("--db copy.db export performances").len(), 2);
        fs::remove_file(log.path("copy.db")).unwrap();
    }
}

#[test]
fn a_backup_of_format_2_is_set_aside_by_the_next_but_a_log_that_went_on_from_it_is_not() {
    let (log, dump) = (Log::new(), include_str!("../../logs/v2/log.sql"));
    for name in ["log.db", "nightly.db", "pupil.db"] {
        Connection::open(log.path(name)).unwrap().execute_batch(dump).unwrap();
    }
    let entry = "INSERT INTO revisions VALUES ('performance', 99, randomblob(16), -1)";
    Connection::open(log.path("pupil.db")).unwrap().execute_batch(entry).unwrap();
    let read = |name: &str| fs::read(log.path(name)).unwrap();
    let (nightly, pupil) = (read("nightly.db"), read("pupil.db"));

    log.ok("log --minutes 5");
    log.ok("backup nightly.db");
    assert_eq!(log.ok("--db nightly.db export sessions"), log.ok("export sessions"));
    assert!(log.fails("backup pupil.db").contains("left untouched"));
    assert!(read("nightly.db.v2.backup") == nightly && read("pupil.db") == pupil);
}
