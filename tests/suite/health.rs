//! What a technician asks, through the binary: services, keys that come due, and failing keys.

use crate::common::midi::{self, Press};
use crate::common::{Log, Row};
use chrono::Days;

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
    log.ok("piano service --kind regulation --at 2025-06-05");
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
    log.ok("piano service Hall --kind tuning --at 2025-06-07");
    let line = "piano list --since 2025-06-01 --until 2025-06-10 --format csv";
    assert_eq!(log.column(line, "hours_per_day"), ["1", "2"]);
    assert_eq!(log.column(line, "presses"), ["6", "3"]);
    assert_eq!(log.column(line, "last_service"), ["", "2025-06-07"]);
}

#[test]
fn a_tuning_resets_nothing_and_other_work_says_what_it_reset() {
    let log = played_with(|_, press| vec![Press { velocity: 127, ..press }]);
    let since = || log.column("export wear", "since_service");
    let before = since();
    assert!(log.ok("piano service --kind tuning --at 2025-07-01").contains("resets no presses"));
    assert_eq!((since(), hints(&log).len()), (before.clone(), 1));
    assert_eq!(log.column("report service --due --format csv", "name"), ["D4"]);

    log.ok("piano service --kind repair --keys C4,E4-F4 --at 2025-07-02");
    let changed =
        (21..).zip(since().into_iter().zip(before)).filter(|(_, (now, then))| now != then);
    assert_eq!(changed.map(|(key, _)| key).collect::<Vec<_>>(), [60, 64, 65]);
    assert_eq!(hints(&log).len(), 1);

    for whole in ["", "--keys A0-C8"] {
        assert!(log.fails(&format!("piano service --work tuned {whole}")).contains("--kind"));
    }
    assert_eq!((log.rows("export services").len(), hints(&log).len()), (2, 1));

    let said = log.ok("piano service --kind regulation --at 2025-07-03");
    for words in ["of 46 keys", "hint on D4 (stuck loud)"] {
        assert!(said.contains(words), "{words} in {said}");
    }
    assert!(log.ok("report service --due").starts_with("No key"));
    log.assert_sound();
}

#[test]
fn services_are_exported_with_their_pianos_and_removed_only_from_their_own() {
    let log = Log::new();
    log.ok("piano add Hall --keys 61 --make 'Maker 1' --serial 0042 --room Stage");
    log.ok("piano edit Hall --room '' --make 'Maker  2'");
    log.ok("piano service Hall --kind repair --work =glue --keys G4,C5-E5,D4 --cost 85,5 --at 2025-06-02");
    log.ok("piano service --kind tuning --at 2025-06-01");
    assert_eq!(
        log.ok("export services").lines().collect::<Vec<_>>(),
        [
            "id,piano,day,at,kind,work,keys,cost,make,serial,room",
            "2,default,2025-06-01,2025-06-01,tuning,tuning,,,,,",
            "1,Hall,2025-06-02,2025-06-02,repair,'=glue,\"D4,G4,C5-E5\",85.50,Maker 2,0042,",
        ]
    );
    assert_eq!(log.column("export services --since 2025-06-02", "id"), ["1"]);
    assert_eq!(log.column("export services --piano default", "id"), ["2"]);
    assert!(log.fails("export services --player default").contains("only by piano"));
    assert!(log.fails("piano service Hall --kind repair --keys A0,C4").contains("include A0"));

    assert!(log.fails("piano service Hall --remove 2").contains("not of \"Hall\""));
    log.ok("piano service Hall --remove 1");
    assert_eq!(log.column("export services", "id"), ["2"]);
}

#[test]
fn the_worklist_ranks_faults_then_silent_recorders_then_keys_due_then_hours_since_tuning() {
    let mut log = played_with(|_, press| vec![Press { velocity: 127, ..press }]);
    let today = log.go_to_noon();
    let ago = |days| today - Days::new(days);
    log.write("Pair.txt", "500 1 6 C4\n500 1 6 C4\n500 1 10 C5\n");
    log.ok("song add Pair.txt");
    for piano in ["Tuned", "Untuned", "Worn --service-interval 150", "Dead"] {
        log.ok(&format!("piano add {piano}"));
    }
    for (minutes, hour) in [(600, "00:00"), (30, "11:30")] {
        log.ok(&format!("log --minutes {minutes} --piano Tuned --at '{} {hour}'", ago(1)));
    }
    log.ok(&format!("piano service Tuned --kind tuning --at '{} 11:00'", ago(1)));
    log.ok("log --minutes 120 --piano Untuned --at yesterday");
    log.ok("log Pair --times 100 --piano Worn --at yesterday");
    for days in 18..24 {
        log.write(
            &format!("dead/{} 10.00.00.mid", ago(days)),
            midi::file(&midi::wandering(days + 50, 20)),
        );
    }
    log.ok("import dead --piano Dead");

    let column = |name| log.column("report fleet --format csv", name);
    assert_eq!(column("piano"), ["default", "Dead", "Worn", "Untuned", "Tuned"]);
    assert_eq!(column("fault_keys"), ["D4", "", "", "", ""]);
    assert_eq!(column("recorder_silent"), ["1", "1", "0", "0", "0"]);
    assert_eq!(column("due_keys"), ["", "", "C4", "", ""]);
    assert_eq!(column("hours_since_tuning")[3..], ["2", "0.5"]);
    assert_eq!(log.column("report service --due --format csv", "name"), ["D4", "C4"]);
    for line in ["report fleet", "piano show Dead", "report html --for technician"] {
        assert!(log.ok(line).contains("Nothing recorded for 18 days"), "{line}");
    }
    assert!(!log.ok("piano show Dead").contains("no hints of a fault"));
}

#[test]
fn check_names_just_the_services_whose_stored_presses_are_wrong() {
    let log = log_with_pair();
    for day in [9, 3, 6, 6, 1] {
        log.ok(&format!("log Pair --times {day} --at 2025-06-0{day}"));
        log.ok(&format!("piano service --kind voicing --at 2025-06-0{day}"));
    }
    log.assert_sound();
    let spoil = "UPDATE services SET presses_before = iif(id = 2, '[7]', 'x') WHERE id IN (2, 4)";
    rusqlite::Connection::open(log.db()).unwrap().execute(spoil, []).unwrap();
    let outcome = log.run("check");
    let said = outcome.stdout + &outcome.stderr;
    let named = (1..=5).filter(|id| said.contains(&format!("service {id} ")));
    assert_eq!(named.collect::<Vec<_>>(), [2, 4], "{said}");
    log.ok("check --repair");
    log.assert_sound();
}

#[cfg(unix)]
#[test]
fn presses_heard_in_audio_are_counted_as_such_and_give_no_hints() {
    use std::os::unix::fs::PermissionsExt;

    let log = Log::new();
    let script = format!("#!/bin/sh\ncp '{}' \"$2\"\n", log.path("heard.mid").display());
    let transcriber = log.write("transcriber", script);
    std::fs::set_permissions(transcriber, PermissionsExt::from_mode(0o755)).unwrap();
    // The transcriber misses every D4 and doubles every E4, which in MIDI would be two faults.
    let misheard = |press: Press| {
        let press = Press { at: press.at / 20, length: 10, ..press };
        match press.key {
            MIDDLE_D => vec![],
            64 => vec![press, Press { at: press.at + 20, ..press }],
            _ => vec![press],
        }
    };
    let heard: Vec<_> = midi::wandering(1, 500).into_iter().flat_map(misheard).collect();
    log.write("heard.mid", midi::file(&heard));
    log.write("take.mid", midi::file(&midi::wandering(1, 500)));
    // Days 4 to 6 have both in one session.
    for day in 1..=6 {
        log.ok(&format!("import take.mid --again --at '2025-06-{day:02} 18:00'"));
    }
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 4000, bits_per_sample: 16, sample_format };
    let mut wav = hound::WavWriter::create(log.path("phone.wav"), spec).unwrap();
    let tone = (0..28_000).map(|at| (f64::from(at) / 2.0).sin() * 16_000.0);
    tone.for_each(|sample| wav.write_sample(sample as i16).unwrap());
    wav.finalize().unwrap();
    for day in 4..=13 {
        log.ok(&format!(
            "import phone.wav --again --at '2025-06-{day:02} 18:10' --transcriber ./transcriber"
        ));
    }
    assert_eq!(hints(&log), [""; 0]);
    let count = log.presses() - 6 * 500;
    assert!(count > 4000, "{count}");
    for line in ["report wear", "report html"] {
        let view = log.ok(line).replace(',', "");
        assert!(view.contains(&format!("{count} presses (62%) heard in audio")), "{view}");
    }
}
