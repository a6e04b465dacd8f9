//! Which pianos and players of another log are ours, and which days it speaks for.

use std::collections::BTreeSet;

use super::*;

#[test]
fn a_name_that_is_given_late_moves_all_of_the_playing() {
    let (teacher, pupil) = (Log::new(), Log::new());
    teacher.ok("log --minutes 1 --at 2026-03-01");
    pupil.ok("log --minutes 2 --at 2026-03-02");
    merge(&teacher, &pupil, "");
    pupil.ok("log --minutes 3 --at 2026-03-03");
    pupil.ok("export log --since 2026-03-03 -o week.db");
    send(&pupil, "week.db", &teacher, "week.db");
    teacher.ok("merge week.db --player Pupil");
    merge(&teacher, &pupil, "");
    assert_eq!(minutes(&teacher), ["Pupil 5", "default 1"]);
    assert_eq!(teacher.rows("player list --format csv").len(), 2);
}

#[test]
fn a_log_is_known_under_another_file_name() {
    let (teacher, pupil) = (Log::new(), Log::new());
    for (day, name) in [(2, "Pupil.db"), (9, "Pupil (1).db")] {
        pupil.ok(&format!("log --minutes 10 --at 2026-03-0{day}"));
        pupil.ok(&format!("export log --since 2026-03-0{day} -o week.db"));
        send(&pupil, "week.db", &teacher, &format!("in/{name}"));
        teacher.ok("merge in --as player");
    }
    assert_eq!(minutes(&teacher), ["Pupil 20"]);
}

#[test]
fn players_and_pianos_of_one_name_stay_apart() {
    let logs = [Log::new(), Log::new(), Log::new()];
    for (log, minutes) in logs.iter().zip([5, 10, 20]) {
        log.ok("player edit default --name Pupil");
        log.ok(&format!("piano edit default --name Upright --serial {minutes}"));
        log.ok(&format!("log --minutes {minutes} --at 2026-03-02"));
    }
    let [here, one, other] = &logs;
    for from in [one, other] {
        merge(here, from, "");
    }
    let sessions = here.rows("export sessions");
    for column in ["player", "piano"] {
        let names = BTreeSet::from_iter(sessions.iter().map(|row| &row[column]));
        assert_eq!(names.len(), 3, "{names:?}");
    }
    assert_eq!(here.column("piano list --format csv", "serial")[0], "5");
}

#[test]
fn another_persons_default_piano_is_not_ours_in_either_direction() {
    let (teacher, pupil) = (Log::new(), Log::new());
    let wear = |log: &Log| -> i64 {
        let presses = log.column("export wear --piano default", "presses");
        presses.iter().map(|presses| presses.parse::<i64>().unwrap()).sum()
    };
    record(&pupil, 1, 40, "2026-03-02 16:00");
    merge(&teacher, &pupil, "--player Pupil");
    teacher.feed("import - --player Pupil --at '2026-03-03 16:00'", file(&wandering(2, 30)));
    teacher.ok("export log --player Pupil -o lesson.db");
    send(&teacher, "lesson.db", &pupil, "lesson.db");
    pupil.ok("merge lesson.db");
    assert_eq!((wear(&teacher), wear(&pupil)), (30, 40));
    assert_eq!(entries(&pupil), ["default 40 0", "default 30 0"]);
}

#[test]
fn copies_of_the_teachers_log_are_different_people_who_each_keep_its_goals() {
    let (teacher, one, other) = (Log::new(), Log::new(), Log::new());
    teacher.ok("song add --title Scales");
    teacher.ok("goal add --song Scales --days 3");
    for (pupil, name) in [(&one, "One"), (&other, "Other")] {
        fs::copy(teacher.db(), pupil.db()).unwrap();
        pupil.ok("log --minutes 10 --at 2026-03-02");
        merge(&teacher, pupil, &format!("--player {name}"));
    }
    one.ok("log --minutes 45 --at 2026-03-09");
    merge(&teacher, &one, "");
    assert_eq!(minutes(&teacher), ["One 55", "Other 10"]);
    for name in ["default", "One", "Other"] {
        let goals = teacher.column(&format!("goal list --player {name} --format csv"), "song");
        assert_eq!(goals, ["Scales"], "{name}");
    }
}

#[test]
fn a_week_that_was_never_sent_is_not_a_week_without_practice() {
    let (teacher, pupil) = (Log::new(), Log::new());
    for day in ["02", "09", "16"] {
        pupil.ok(&format!("log --minutes 20 --at 2026-03-{day}"));
    }
    for filter in ["--until 2026-03-08", "--since 2026-03-16"] {
        pupil.ok(&format!("export log {filter} -o week.db"));
        send(&pupil, "week.db", &teacher, "week.db");
        teacher.ok("merge week.db --player Pupil");
    }
    let days = "report studio --since 2026-03-08 --until 2026-03-09 --player Pupil --format csv";
    assert_eq!(teacher.column(days, "status"), ["did not practise", "sent nothing"]);
}

#[test]
fn playing_dated_by_a_clock_that_was_never_set_is_flagged() {
    let (technician, room) = (Log::new(), Log::new());
    record(&room, 1, 40, "1970-01-01 00:05");
    let as_recorded = "UPDATE performances SET dated_by = 'clock'";
    Connection::open(room.db()).unwrap().execute_batch(as_recorded).unwrap();
    assert!(merge(&technician, &room, "--piano Hall").contains("clock"));
    let fleet = technician.run("report fleet");
    assert!((fleet.stdout + &fleet.stderr).contains("clock"));
}

#[test]
fn a_first_daily_goal_reaches_back_only_where_there_was_none_and_counts_once() {
    let goals = |log: &Log| {
        let sql = "SELECT minutes || iif(since < '2000', ' always', ' from now') AS goal
                   FROM daily_goals ORDER BY since, id";
        log.column(&format!("query \"{sql}\" --format csv"), "goal")
    };
    let (teacher, beginner, pupil) = (Log::new(), Log::new(), Log::new());
    teacher.ok("player edit default --goal 30");
    pupil.ok("player edit default --goal 10");
    for log in [&beginner, &pupil] {
        assert!(merge(log, &teacher, "--player default").contains("1 daily goal"));
    }
    assert_eq!(goals(&beginner), ["30 always", "30 from now"]);
    assert_eq!(goals(&pupil), ["10 always", "10 from now", "30 from now"]);
}
