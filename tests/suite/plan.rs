//! The day's plan and the debrief, through the command line.

use crate::common::Log;
use crate::common::midi::{self, Press};
use crate::common::study::*;

fn log_at_noon() -> Log {
    let mut log = log_with_study();
    log.go_to_noon();
    log
}

fn play_ago(log: &Log, presses: &[Press], days: u32) {
    log.write("take.mid", midi::file(presses));
    log.ok(&format!("import take.mid --again --at '{days} days ago'"));
}

fn four_flawed_days_up_to(days_ago: u32, tempo: u32) -> Log {
    let log = log_at_noon();
    (days_ago..days_ago + 4).rev().for_each(|days| play_ago(&log, &flawed(tempo), days));
    log
}

fn plan(log: &Log, columns: &str) -> Vec<String> {
    table(log, "report next", columns)
}

/// A command's words, however its lines are broken.
fn said(log: &Log, line: &str) -> String {
    Vec::from_iter(log.ok(line).split_whitespace()).join(" ")
}

#[test]
fn the_plan_fills_the_days_minutes_with_goals_trouble_and_review_in_turn() {
    let log = four_flawed_days_up_to(1, 100);
    for (title, state) in [("Waltz", "kept"), ("March", "shelved"), ("Sonata", "learning")] {
        log.ok(&format!("song add --title {title} --state {state}"));
        log.ok(&format!("log {title} --minutes 5 --at '40 days ago'"));
    }
    for bars in ["1-4", "5-8", "13-16"] {
        log.ok(&format!("goal add --song Study --bars {bars} --tempo 120"));
    }
    let all = ["goal 1-4", "trouble 11-12", "due ", "goal 5-8", "goal 13-16", "trouble 7"];
    for minutes in [10, 20, 45, 120] {
        log.ok(&format!("config goal {minutes}"));
        assert_eq!(plan(&log, "kind bars")[..6], all);
        let shares = plan(&log, "minutes").into_iter().filter_map(|it| it.parse::<u32>().ok());
        let shares = Vec::from_iter(shares);
        assert!(shares.len() >= 3 && shares.iter().sum::<u32>() == minutes, "{shares:?}");
    }
    log.ok("config goal 13");
    assert_eq!(plan(&log, "tempo")[..5], ["105", "80", "", "80", "105"]);
    let home = log.ok("");
    assert_eq!(home, log.ok("today"));
    assert!(
        home.contains("2. Study, bars 11-12, 4 min, from ♩=80") && home.contains("Waltz"),
        "{home}"
    );

    log.ok("player add Pupil");
    assert!(table(&log, "report next --player Pupil", "kind").is_empty());
    log.ok("song edit Study --state shelved");
    assert_eq!(plan(&log, "kind song minutes"), ["due Waltz 13"]);
}

#[test]
fn the_playing_ticks_the_plan_off_and_does_not_shuffle_it() {
    let log = four_flawed_days_up_to(1, 100);
    log.ok("config goal 6");
    assert_eq!(plan(&log, "kind bars done"), ["trouble 11-12 0", "review  0", "trouble 7 0"]);
    let (go, mut drill) = (clean(10..=13, 40), Vec::new());
    (0..12).for_each(|time| drill.extend(midi::later(&go, 25_000 * time)));
    play_ago(&log, &drill, 0);
    assert_eq!(plan(&log, "bars done"), ["11-12 1", " 1", "7 0"]);
    (0..3).for_each(|_| play_ago(&log, &clean(1..=16, 100), 0));
    assert_eq!(plan(&log, "kind bars done"), ["mended 11-12 1", "review  1", "mended 7 1"]);
    assert!(log.ok("").contains("6 min, 3 of 3 done"));
}

#[test]
fn a_remedy_is_slower_than_the_written_tempo_and_the_players_own() {
    // The study has no tempo mark, and so is written at 120.
    for (played, remedy) in [(100, "80"), (200, "96")] {
        assert_eq!(plan(&four_flawed_days_up_to(1, played), "tempo")[0], remedy);
    }
}

#[test]
fn a_goal_starts_from_the_latest_tempo_and_says_how_far_it_is() {
    let log = log_at_noon();
    play_ago(&log, &clean(1..=16, 30), 21);
    play_ago(&log, &clean(1..=16, 75), 1);
    log.ok("goal add --song Study --tempo 80 --days 5");
    assert_eq!(plan(&log, "kind tempo"), ["goal 79"]);
    assert!(log.ok("").contains("Goal: ♩=75 of 80, 0 of 5 days."));
}

#[test]
fn after_a_week_away_the_plan_begins_with_a_gentle_run_through() {
    assert_eq!(plan(&four_flawed_days_up_to(6, 100), "kind")[0], "trouble");
    assert_eq!(
        plan(&four_flawed_days_up_to(7, 100), "kind tempo")[..2],
        ["warm-up 80", "trouble 80"]
    );
}

#[test]
fn a_kept_song_comes_back_later_when_it_goes_well_and_sooner_when_it_does_not() {
    let mut rough = clean(1..=16, 100);
    rough.iter_mut().skip(3).step_by(7).for_each(|press| press.key += 13);
    let due_after = |takes: [&[Press]; 2]| {
        let log = log_with_study();
        log.ok("song edit Study --state kept");
        play(&log, takes[0], 1);
        play(&log, takes[1], 15);
        let first = chrono::NaiveDate::from_ymd_opt(2025, 6, 15).unwrap();
        [2, 3, 6, 7, 13, 14, 27, 28].into_iter().find(|&days| {
            let day = first + chrono::Days::new(days);
            log.ok(&format!("log --minutes 5 --at {}", day.pred_opt().unwrap()));
            table(&log, &format!("report next --until {day}"), "kind").contains(&"due".into())
        })
    };
    let well = &clean(1..=16, 100)[..];
    let intervals = [[well, well], [well, &rough], [&rough, &rough]].map(due_after);
    assert_eq!(intervals, [Some(28), Some(7), Some(3)]);
}

#[test]
fn a_piece_with_a_date_says_what_stands_in_the_way_until_it_is_ready() {
    let log = log_at_noon();
    log.ok("goal add --song Study --tempo 110 --due 'in 2 weeks' --since '9 days ago'");
    play_ago(&log, &clean(1..=8, 100), 6);
    assert!(said(&log, "").contains("In the way: bars 9-16 not played; no run-through"));
    (2..6).rev().for_each(|days| play_ago(&log, &flawed(100), days));
    let in_the_way =
        "♩=100, 2% wrong, 1 stop. In the way: ♩=100 of 110; 1 stop; trouble in bars 7, 12.";
    for line in ["", "goal list", "report next"] {
        assert!(said(&log, line).contains(in_the_way), "{}", log.ok(line));
    }
    [1, 0].into_iter().for_each(|days| play_ago(&log, &clean(1..=16, 120), days));
    assert_eq!(table(&log, "goal list", "state ready"), ["met 1"]);
}

#[test]
fn a_debrief_tells_of_each_piece_and_its_personal_bests_before_the_presses() {
    let log = log_at_noon();
    let after = |presses: &[Press], days| {
        play_ago(&log, presses, days);
        said(&log, "session show last")
    };
    assert!(!after(&clean(1..=6, 60), 5).contains("Personal best"));
    assert!(after(&clean(1..=10, 60), 4).contains("Personal best: longest go (10 bars)."));
    assert!(after(&flawed(60), 3).contains("Personal best: first run-through."));
    let best = after(&clean(1..=16, 100), 2);
    assert!(best.contains("Study 38 s, bars 1-16, 1 run-through."), "{best}");
    assert!(best.contains("♩=60 → 100, wrong notes 2% → 0%, stops 1 → 0"), "{best}");
    assert!(best.contains("run-through (♩=100), cleanest run-through (0% wrong). 64 presses"));
    assert!(!after(&clean(1..=16, 100), 1).contains("Personal best"));
    let home = log.ok("");
    assert!(home.find("1 run-through") < home.find("presses") && home.contains("1 run-through"));
}

#[test]
fn a_log_with_songs_is_not_empty() {
    let (new, with_song) = (Log::new().ok(""), log_with_study().ok(""));
    assert!(new.contains("is empty") && new.contains("song add") && new.contains("record"));
    assert!(with_song.contains("1 song, and no playing") && !with_song.contains("empty"));
}
