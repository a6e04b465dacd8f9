//! What a technician asks, through the binary: services, keys that come due, and failing keys.

mod common;

use chrono::Days;
use common::midi::{self, Press};
use common::{Log, Row};

const MIDDLE_D: u8 = 62;

fn state_of(log: &Log, name: &str) -> Row {
    log.rows("report service --format csv").into_iter().find(|row| row["name"] == name).unwrap()
}

/// Thirty daily sessions from 1 June 2025. In the last ten, `fault` gives what becomes of each press
/// of middle D, which it gets with its number.
fn played_with(fault: impl Fn(usize, Press) -> Vec<Press>) -> Log {
    let (log, mut count) = (Log::new(), 0..);
    for day in 1..=30 {
        let played = |press: Press| match day > 20 && press.key == MIDDLE_D {
            true => fault(count.next().unwrap(), press),
            false => vec![press],
        };
        let presses: Vec<_> = midi::wandering(day, 500).into_iter().flat_map(played).collect();
        log.write(&format!("takes/2025-06-{day:02} 18.00.00.mid"), midi::file(&presses));
    }
    log.ok("import takes");
    log
}

fn hints(log: &Log) -> Vec<String> {
    let rows = log.rows("report health --format csv");
    let hinted = rows.iter().filter(|row| !row["hint"].is_empty());
    hinted.map(|row| format!("{} {} {}", row["name"], row["hint"], row["hint_since"])).collect()
}

/// One press in ten comes again so many milliseconds later.
fn repeating(after: u32) -> impl Fn(usize, Press) -> Vec<Press> {
    move |number, press| match number % 10 {
        0 => vec![
            Press { length: after / 2, ..press },
            Press { at: press.at + after, length: 50, ..press },
        ],
        _ => vec![press],
    }
}

#[test]
fn a_key_stuck_at_full_volume_is_hinted_at_everywhere_until_it_is_serviced() {
    let log = played_with(|_, press| vec![Press { velocity: 127, ..press }]);
    assert_eq!(hints(&log), ["D4 stuck loud 2025-06-21"]);
    for line in ["report wear", "report wear -o -", "report html", "piano show"] {
        let view = log.ok(line);
        assert!(
            view.contains("D4 may be stuck loud") && view.contains("since 21 Jun 2025"),
            "{line}"
        );
        assert!(view.contains("Hint"), "{line}");
    }
    assert!(log.ok("piano list").contains("1 to check"));
    log.ok("piano service --work 'new contact' --keys D4 --at 2025-07-01");
    assert_eq!(hints(&log), [""; 0]);
}

#[test]
fn a_bouncing_key_is_found_whether_or_not_the_bounce_counts_as_a_press() {
    for after in [6, 20] {
        assert_eq!(hints(&played_with(repeating(after))), ["D4 double-striking 2025-06-21"]);
    }
}

#[test]
fn the_quickest_real_repetitions_are_no_fault() {
    assert_eq!(hints(&played_with(repeating(29))), [""; 0]);
}

#[test]
fn a_silent_key_is_found() {
    assert_eq!(hints(&played_with(|_, _| Vec::new())), ["D4 silent 2025-06-21"]);
}

/// With the song Pair, which presses C4 twice and C5 once.
fn log_with_pair() -> Log {
    let log = Log::new();
    log.write("Pair.txt", "500 1 6 C4\n500 1 6 C4\n500 1 10 C5\n");
    log.ok("song add Pair.txt");
    log
}

#[test]
fn presses_since_service_follow_back_dated_services_and_late_entries() {
    let log = log_with_pair();
    let since = |filter: &str| {
        let presses = log.column(&format!("export wear {filter}"), "since_service");
        [60, 72].map(|key| presses[key - 21].parse::<i64>().unwrap())
    };
    log.ok("log Pair --times 1 --at 2025-06-01");
    log.ok("log Pair --times 10 --at 2025-06-20");
    assert_eq!(since(""), [22, 11]);
    log.ok("piano service --work voicing --keys C3-C4 --at '2025-06-10 12:00'");
    assert_eq!(since(""), [20, 11]);
    log.ok("log Pair --times 100 --at '2025-06-10 09:00'");
    log.ok("log Pair --times 1000 --at '2025-06-10 15:00'");
    assert_eq!(since(""), [2020, 1111]);
    log.ok("piano service --work regulation --at 2025-06-05");
    assert_eq!(since(""), [2020, 1110]);
    assert_eq!(since("--until 2025-06-01"), [2020, 1110]);
    assert_eq!(state_of(&log, "C4")["last_service"], "2025-06-10");
    assert_eq!(state_of(&log, "C5")["last_service"], "2025-06-05");
    assert!(log.ok("piano show").contains("#1 10 Jun 2025: voicing (C3-C4)"));
    log.ok("piano service --remove 1");
    assert_eq!(since(""), [2220, 1110]);
}

#[test]
fn keys_come_due_at_their_recent_rate() {
    let mut log = log_with_pair();
    let today = log.go_to_noon();
    let due = |name| state_of(&log, name)["due_on"].clone();
    log.ok(&format!("log Pair --times 100 --at {}", today - Days::new(30)));
    log.ok(&format!("log Pair --times 30 --minutes 900 --at {}", today - Days::new(29)));
    assert_eq!(due("C4"), "");

    // C4 has had 260 presses and gets two a day; C5 has had 130 and gets one.
    log.ok("piano edit default --service-interval 301");
    assert_eq!(due("C4"), (today + Days::new(21)).to_string());
    assert_eq!(due("C5"), (today + Days::new(171)).to_string());
    assert_eq!(due("D4"), "");
    log.ok("piano edit default --service-interval 260");
    assert!(log.ok("report wear").contains("1 key has reached it"));
    let piano = &log.rows("piano list --format csv")[0];
    assert_eq!([&piano["keys_due"], &piano["recent_hours_per_day"]], ["1", "0.5"]);
    log.ok(&format!("piano edit default --service-interval {}", i64::MAX));
    assert_eq!(due("C4"), "");
}

#[test]
fn a_fleet_is_compared_over_the_days_of_the_filter() {
    let log = log_with_pair();
    log.ok("piano add Hall");
    log.ok("log Pair --minutes 60 --at 2025-05-01");
    log.ok("log Pair --times 2 --minutes 600 --at 2025-06-03");
    log.ok("log Pair --minutes 600 --at 2025-06-06 --piano Hall");
    log.ok("piano service Hall --work tuning --at 2025-06-07");
    let line = "piano list --since 2025-06-01 --until 2025-06-10 --format csv";
    assert_eq!(log.column(line, "hours_per_day"), ["1", "2"]);
    assert_eq!(log.column(line, "presses"), ["6", "3"]);
    assert_eq!(log.column(line, "last_service"), ["", "2025-06-07"]);
}
