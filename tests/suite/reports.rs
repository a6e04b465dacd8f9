//! Reports through the binary: their figures, their views and their files.

use crate::common::midi::{self, Press};
use crate::common::{Log, Outcome, Row};
use chrono::{Datelike, Days};
use unicode_width::UnicodeWidthStr;

/// The right thumb plays C4 and then C5, so each finger of that hand moves 7 inches.
const LEAP: &str = "500 1 6 C4\n500 1 6 C5\n";
const MARKUP: &str = "<script>alert(1)</script> & \"月の光\"";

fn cells(rows: &[Row], names: &[&str]) -> Vec<String> {
    let of_row =
        |row: &Row| names.iter().map(|&name| row[name].as_str()).collect::<Vec<_>>().join(" ");
    rows.iter().map(of_row).collect()
}

fn of_key(log: &Log, line: &str, name: &str) -> Vec<Row> {
    log.rows(line).into_iter().filter(|row| row["name"] == name).collect()
}

fn log_with_leap() -> Log {
    let log = Log::new();
    log.write("Leap.txt", LEAP);
    log.ok("song add Leap.txt");
    log
}

#[test]
fn wear_lists_every_key_with_its_loudness_and_the_pedals_apart() {
    let log = log_with_leap();
    let strike = |(at, velocity): (u32, u8)| Press { at: at * 500, length: 200, key: 60, velocity };
    let presses: Vec<_> = (0..).zip([1, 49, 50, 84, 84, 85]).map(strike).collect();
    let sustain = |(at, value): (u32, u8)| {
        (at, midly::MidiMessage::Controller { controller: 64.into(), value: value.into() })
    };
    let pedal = [(100, 90), (150, 127), (900, 0), (1200, 127), (1800, 0)].map(sustain);
    log.write("take.mid", midi::file_with(&presses, &pedal, 500));
    log.ok("import take.mid");
    log.ok("log Leap --times 3");

    assert_eq!(log.rows("report wear --format csv").len(), 88);
    let middle_c = of_key(&log, "report wear --format csv", "C4");
    assert_eq!(cells(&middle_c, &["key", "presses", "soft", "medium", "loud"]), ["60 9 2 3 1"]);
    assert_eq!(log.ok("export wear"), log.ok("report wear --format csv"));
    assert_eq!(of_key(&log, "export wear --song Leap --names solfege", "Do4")[0]["presses"], "3");
    assert_eq!(log.column("report pedals --format csv", "presses"), ["2", "0", "0"]);
    assert!(log.ok("report wear").contains("soft 17%, medium 25%, loud 8%, no velocity 50%"));
    assert!(!log.ok("report wear").contains("A#0") && log.ok("report wear --all").contains("A#0"));
}

#[test]
fn wear_is_of_one_piano_or_of_all_that_were_played() {
    let log = log_with_leap();
    log.ok("piano add Small --keys 61");
    log.ok("log Leap --piano Small");
    assert_eq!(log.rows("export wear").len(), 61);
    log.ok("log Leap --times 2");
    for (filter, keys, presses) in
        [("", 88, "3"), ("--piano Small", 61, "1"), ("--piano 1", 88, "2")]
    {
        let line = format!("export wear {filter}");
        assert_eq!(log.rows(&line).len(), keys);
        assert_eq!(of_key(&log, &line, "C5")[0]["presses"], presses);
    }
}

#[test]
fn travel_lists_all_ten_fingers() {
    let log = log_with_leap();
    log.ok("log Leap --times 2");
    let rows = log.rows("report travel --format csv");
    let fingers = cells(&rows, &["number", "hand", "finger", "presses", "inches", "metres"]);
    assert_eq!(fingers.len(), 10);
    assert_eq!(fingers[0], "1 left 5 0 0 0");
    assert_eq!(fingers[5], "6 right 1 4 14 0.3556");
    assert_eq!(log.ok("export travel"), log.ok("report travel --format csv"));
    let view = log.ok("report travel --units imperial");
    assert!(
        view.contains("Right hand: 70.0 in (100%)") && view.contains("none is estimated"),
        "{view}"
    );
}

#[test]
fn breakdowns_have_running_totals() {
    let log = log_with_leap();
    // A Saturday twice, the Sunday on which a month begins, and the Monday after.
    for (times, at) in
        [(8, "03-02 09:00"), (1, "02-28 09:00"), (2, "02-28 18:00"), (4, "03-01 09:00")]
    {
        log.ok(&format!("log Leap --times {times} --minutes {times} --at '2026-{at}'"));
    }
    let breakdowns: [(&str, &[&str]); 4] = [
        ("session", &["2 1 1", "3 2 3", "4 4 7", "1 8 15"]),
        ("day", &["2026-02-28 3 3", "2026-03-01 4 7", "2026-03-02 8 15"]),
        ("week", &["2026-02-23 7 7", "2026-03-02 8 15"]),
        ("month", &["2026-02 3 3", "2026-03 12 15"]),
    ];
    for (by, expected) in breakdowns {
        let line = |report| format!("report {report} --by {by} --format csv");
        let wear = of_key(&log, &line("wear"), "C4");
        assert_eq!(cells(&wear, &["period", "presses", "total_presses"]), expected);
        let travel = log.rows(&line("travel"));
        assert_eq!(travel.len(), 10 * expected.len());
        assert_eq!(travel[travel.len() - 1]["total_inches"], "105");
        let practice = log.rows(&line("practice"));
        assert_eq!(practice[practice.len() - 1]["total_practice_s"], "900.000");
        for report in ["wear", "travel", "practice"] {
            let table = log.ok(&format!("report {report} --by {by}"));
            assert_eq!(table.lines().count(), 1 + expected.len(), "{table}");
        }
    }
    let one_day = log.rows("report practice --since 2026-02-28 --until 2026-02-28 --format csv");
    assert_eq!(cells(&one_day, &["sessions", "days", "logged_s", "presses"]), ["2 1 180.000 6"]);
}

#[test]
fn the_calendar_puts_minutes_under_their_weekdays() {
    let log = Log::new();
    for (minutes, day) in [(10, "03"), (40, "08"), (20, "16")] {
        log.ok(&format!("log --minutes {minutes} --at 2025-06-{day}"));
    }
    let view = log.ok("report practice");
    let weeks = [
        "  week    Mon     Tue     Wed     Thu     Fri     Sat     Sun      total",
        "   2 Jun          ░ 10*   ·       ·       ·       ·       █ 40*   50 min",
        "   9 Jun  ·       ·       ·       ·       ·       ·       ·",
        "  16 Jun  ▒ 20*                                                   20 min",
    ];
    assert!(view.contains(&weeks.join("\n")), "{view}");
}

#[test]
fn the_overview_shows_the_goal_and_a_streak_that_today_can_still_extend() {
    let mut log = log_with_leap();
    let today = log.go_to_noon();
    assert!(log.ok("").contains("pianolog import") && log.ok("").contains("pianolog log"));
    log.ok("config goal 30");
    for days_ago in [1, 2, 4] {
        log.ok(&format!("log Leap --minutes 30 --at {}", today - Days::new(days_ago)));
    }
    let view = log.ok("");
    assert!(view.contains("Streak      2 days") && view.contains("yesterday"), "{view}");

    log.ok("log --minutes 10 --at today");
    let view = log.ok("");
    let weekday = today.weekday().num_days_from_monday();
    let met = [1, 2, 4].iter().filter(|&&days_ago| days_ago <= weekday).count();
    for words in ["Streak      3 days", "20 min to go", "1 h 40 min typed in, 6 presses"] {
        assert!(view.contains(words), "{words} in {view}");
    }
    assert!(view.contains(&format!("of 3 h 30 min, goal met on {met} day")), "{view}");

    log.ok("player add Pupil");
    assert!(log.ok("report today --player Pupil").contains("Streak      0 days"));
}

#[test]
fn a_song_is_neglected_after_two_weeks_whatever_day_the_report_starts() {
    let log = log_with_leap();
    for title in ["Old", "Unplayed"] {
        log.ok(&format!("song add --title {title}"));
    }
    for entry in [
        "Leap --minutes 5 --at 2025-06-07",
        "Leap --minutes 5 --at 2025-06-01",
        "Old --minutes 20 --at 2025-06-06",
    ] {
        log.ok(&format!("log {entry}"));
    }
    let songs = |filter| {
        let rows = log.rows(&format!("report songs --until 2025-06-20 {filter} --format csv"));
        cells(&rows, &["song", "practice_s", "days", "last_played", "presses", "neglected"])
    };
    let expected =
        ["Old 1200.000 1 2025-06-06 0 1", "Leap 600.000 2 2025-06-07 4 0", "Unplayed 0.000 0  0 1"];
    assert_eq!(songs(""), expected);
    assert_eq!(songs("--since 2025-06-19 --song Leap"), ["Leap 0.000 0  0 0"]);
    let until_noon = "report songs --song Leap --until '2025-06-20 12:00' --format csv";
    assert_eq!(log.column(until_noon, "neglected"), ["0"]);
    assert!(log.fails("report bars --song Old").contains("has no score"));
}

#[test]
fn bars_put_the_trouble_first_until_it_is_mastered() {
    let log = Log::new();
    // Sixteen bars of four quarter notes.
    let keys: Vec<u8> = midi::wandering(5, 64).iter().map(|press| 60 + press.key % 19).collect();
    log.write("Study.mid", midi::file(&midi::melody(&keys, 500)));
    log.ok("song add Study.mid");
    let play = |keys: &[u8], step, day| {
        log.write("take.mid", midi::file(&midi::melody(keys, step)));
        log.ok(&format!("import take.mid --again --at {day}"));
    };
    let mut flawed = keys[..48].to_vec();
    flawed[25] = 90;
    for day in ["2025-06-02", "2025-06-03", "2025-06-04"] {
        play(&flawed, 1000, day);
    }

    let line = "report bars --song Study --format csv";
    let bars = cells(&log.rows(line), &["bar", "plays", "tempo", "slips", "missed", "trouble"]);
    assert_eq!(bars[..2], ["7 3 60 3 3 1", "1 3 60 0 0 0"]);
    assert_eq!(bars[15], "16 0  0 0 0");
    assert!(log.ok("report html").contains("trouble in bar 7"));

    (0..5).for_each(|_| play(&keys, 500, "2025-06-09"));
    assert_eq!(log.column(line, "trouble"), ["0"; 16]);
    let view = log.ok("report bars --song Study");
    assert!(view.contains("No trouble spots") && view.contains("25% → 0%"), "{view}");
    let weeks =
        cells(&log.rows(&format!("{line} --by week")), &["bar", "period", "plays", "tempo"]);
    assert_eq!(weeks[..2], ["1 2025-06-02 3 60", "1 2025-06-09 5 120"]);
}

/// Every view for people.
const VIEWS: [&str; 12] = [
    "",
    "report wear",
    "report wear --all --names solfege --piano 2",
    "report travel --song 1",
    "report practice",
    "report songs",
    "report bars --song 1",
    "report service",
    "piano show 2",
    "report fleet",
    "report studio",
    "report studio --since 2020-01-01",
];

/// Long names with markup in them, and large figures.
fn crowded_log() -> Log {
    let (log, name) = (log_with_leap(), MARKUP.repeat(3));
    log.ok(&format!("song edit Leap --title '{name}'"));
    log.ok(&format!("player edit default --name '{name}'"));
    log.ok(&format!("piano add '{name}' --keys C#2-F#7 --service-interval 100 --room '{name}'"));
    log.ok(&format!("piano service 2 --kind other --work '{name}' --at 2025-01-01"));
    log.ok("log 1 --times 9999 --minutes 1000 --piano 2 --at yesterday");
    log.write("take.mid", midi::file(&midi::wandering(1, 200)));
    log.ok("import take.mid");
    log
}

#[test]
fn views_fit_80_columns_and_say_the_same_with_and_without_colour() {
    for log in [crowded_log(), log_with_leap()] {
        log.run("piano add Spare");
        for line in VIEWS {
            let with = |names: &[&str]| {
                Outcome::of(log.command(line).envs(names.iter().map(|name| (name, "1"))), b"")
                    .stdout
            };
            let (plain, coloured) = (log.ok(line), with(&["CLICOLOR_FORCE"]));
            assert!(plain.lines().all(|line| line.width() <= 80), "{plain}");
            assert!(coloured.contains('\u{1b}') && !plain.contains('\u{1b}'), "{line}");
            assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
            assert_eq!(with(&["CLICOLOR_FORCE", "NO_COLOR"]), plain);
        }
    }
}

#[test]
fn the_page_stands_alone_and_keeps_users_text_as_text() {
    let log = crowded_log();
    log.ok("config goal 30");
    for (flags, sections) in [
        ("", "goals calendar songs trends keyboard hands service"),
        ("--player 1", "goals calendar songs trends keyboard hands"),
        ("--for teacher", "studio goals calendar songs trends keyboard hands service"),
        ("--for technician", "worklist service keyboard"),
    ] {
        let page = log.ok(&format!("report html {flags}"));
        assert!(page.contains("&lt;script&gt;alert(1)&lt;/script&gt; &amp; &quot;月の光&quot;"));
        for outside in ["<script", "src=", "href=", "url(", "@import", "http:", "https:", "NaN"] {
            assert!(!page.contains(outside), "{outside}");
        }
        let ids = page.split("<section").skip(1).filter_map(|rest| rest.split_once("id=\""));
        let ids: Vec<_> = ids.filter_map(|(_, rest)| rest.split('"').next()).collect();
        assert_eq!(ids.join(" "), sections);
    }
    assert!(Log::new().ok("report html").contains("No playing to show."));
}

#[test]
fn a_page_for_one_player_says_nothing_of_the_others() {
    let log = log_with_leap();
    for line in
        ["player add Pupil", "player add Other", "song add --title Secret", "piano add Elsewhere"]
    {
        log.ok(line);
    }
    log.ok("log Leap --player Pupil");
    log.ok("log Secret --minutes 5 --player Other --piano Elsewhere");
    let (all, own) = (log.ok("report html"), log.ok("report html --player Pupil"));
    for name in ["Other", "Secret", "Elsewhere"] {
        assert!(all.contains(name) && !own.contains(name), "{name}");
    }
    assert!(own.contains("Pupil") && own.contains("Leap"));
}

#[test]
fn the_page_stays_small_however_long_the_log() {
    let log = Log::new();
    let days = chrono::NaiveDate::from_ymd_opt(2015, 1, 1).unwrap().iter_days().take(3650);
    let rows: String = days.map(|day| format!("{day},30,Song {}\n", day.ordinal())).collect();
    log.write("diary.csv", format!("date,minutes,song\n{rows}"));
    log.ok("import diary.csv");
    let page = log.ok("report html");
    assert!(page.contains("longest streak 3,650 days"));
    assert!(page.len() < 300_000, "{} bytes", page.len());
}

#[test]
fn pictures_are_well_formed_and_hold_the_figures_of_the_csv() {
    let log = crowded_log();
    for (report, mark, column) in [("wear", "data-key", "key"), ("travel", "data-finger", "number")]
    {
        log.ok(&format!("report {report} --player 1 -o picture.svg"));
        let text = std::fs::read_to_string(log.path("picture.svg")).unwrap();
        let picture = roxmltree::Document::parse(&text).unwrap();
        let figures = |node: roxmltree::Node| {
            Some(format!("{} {}", node.attribute(mark)?, node.attribute("data-presses")?))
        };
        let mut drawn: Vec<_> = picture.descendants().filter_map(figures).collect();
        let mut listed = cells(&log.rows(&format!("export {report}")), &[column, "presses"]);
        drawn.sort();
        listed.sort();
        assert_eq!(drawn, listed);
    }
    assert_eq!(log.run("report wear -o wear.png").code, Some(2));
}

#[test]
fn the_readme_shows_what_the_examples_give() {
    let (log, root) = (Log::new(), env!("CARGO_MANIFEST_DIR"));
    log.ok(&format!("import '{root}/examples/practice'"));
    let kept = std::fs::read_to_string(format!("{root}/docs/wear.svg")).unwrap();
    assert!(
        log.ok("report wear -o -") == kept,
        "draw docs/wear.svg again; see docs/methods/architecture.md"
    );
}
