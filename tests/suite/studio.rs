//! What a teacher asks, through the binary: who practised, and a page for one pupil.

use crate::common::{Log, midi};
use chrono::Days;

fn log_with_players(names: &[&str]) -> Log {
    let log = Log::new();
    for name in names {
        log.ok(&format!("player add {name}"));
    }
    log.ok("song add --title Study");
    log
}

#[test]
fn each_player_is_measured_against_their_own_goal_over_the_last_seven_days() {
    let mut log = log_with_players(&["Keen", "Idle", "Absent"]);
    let today = log.go_to_noon();
    log.ok("config goal 30");
    log.ok("player edit Keen --goal 10");
    for (player, minutes, days_ago) in
        [("Keen", 15, 6), ("Keen", 9, 0), ("Idle", 15, 6), ("Idle", 60, 7)]
    {
        let day = today - Days::new(days_ago);
        log.ok(&format!("log Study --player {player} --minutes {minutes} --at {day}"));
    }
    let rows = log.rows("report studio --format csv");
    let first_days: Vec<_> = rows
        .chunks(7)
        .map(|days| {
            ["player", "status", "practice_s", "goal_met", "songs"].map(|name| &*days[0][name])
        })
        .collect();
    assert_eq!(
        first_days,
        [
            ["Absent", "sent nothing", "", "", ""],
            ["Idle", "practised", "900.000", "0", "Study"],
            ["Keen", "practised", "900.000", "1", "Study"],
        ]
    );
    assert_eq!([&rows[8]["status"], &rows[8]["practice_s"]], ["did not practise", "0.000"]);
    let view = log.ok("report studio");
    for words in [
        "Absent     ?    ?    ?    ?    ?    ?    ?     unknown  never",
        "Idle      15    ·    ·    ·    ·    ·    ·   15 of 210  6 days ago",
        "Keen      15✓   ·    ·    ·    ·    ·    9    24 of 70  today",
        "Keen: Study (24 min)",
    ] {
        assert!(view.contains(words), "{words} in\n{view}");
    }
    assert_eq!(log.rows("report studio --player Idle --since '9 days ago' --format csv").len(), 10);
    assert_eq!(
        log.column("report studio --session 4 --format csv", "practice_s"),
        ["", "3600.000", "0.000"]
    );
}

#[test]
fn a_players_page_is_the_same_whatever_others_have_played() {
    let log = log_with_players(&["Pupil", "Other"]);
    log.ok("piano edit default --keys 61 --service-interval 50");
    log.write("own.mid", midi::file(&midi::wandering(1, 100)));
    log.ok("import own.mid --player Pupil --at '2025-06-10 18:00'");
    let line = "report html --player Pupil --since 2025-06-01 --until 2025-06-30";
    let alone = log.ok(line);

    log.write("other.mid", midi::file(&midi::wandering(2, 900)));
    log.ok("piano add Elsewhere");
    log.ok("import other.mid --player Other --at '2025-06-02 18:00'");
    log.ok("import other.mid --player Other --piano Elsewhere --at '2025-06-12 18:00'");
    log.ok("log Study --player Other --minutes 500 --at 2025-06-11");
    log.ok("piano service --kind repair --work 'after a spill' --at 2025-06-11");
    assert!(log.ok(line) == alone);
    assert!(
        log.fails("report html --player Pupil --for technician").contains("everyone's playing")
    );
}

#[test]
fn a_comment_leads_the_page_as_text() {
    let page = Log::new().ok("report html --comment '<b>Slowly</b>\nin bar 12'");
    assert!(page.contains(
        "<main><blockquote id=\"comment\"><p>&lt;b&gt;Slowly&lt;/b&gt;</p><p>in bar 12</p>"
    ));
}

#[test]
fn a_day_is_judged_by_the_goal_that_held_on_it() {
    let mut log = log_with_players(&["Pupil"]);
    log.go_to_noon();
    log.ok("config goal 20");
    for day in ["yesterday", "today"] {
        log.ok(&format!("log --minutes 25 --at {day}"));
    }
    log.ok("config goal 40");
    let days = "report studio --since yesterday --player default --format csv";
    assert_eq!(log.column(days, "goal_met"), ["1", "0"]);
    log.ok("player edit default --goal 10");
    log.ok("player edit default --goal 30");
    assert_eq!(log.column(days, "goal_met"), ["1", "0"]);
}
