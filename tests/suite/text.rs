//! The three text formats give the same figures through `calc` and through the log.

use crate::common::Log;

const FINGERED: &str = "100 1 1 C4\n100 2 1 D4 4 F#4\n0\n250 1 8 C5\n50 0\n250 1 8 C6\n0\n-1\n";
const SOLFEGE: &str = "5\nDo4 Mi4 Do4 Dob4 Mi#4\n2\nLa0 La0\n0\n";
const EVENTS: &str =
    "6\n1 60 1 1 29\n1 64 1 1 30\n0 64 1 1 89\n0 60 1 4 451\n1 67 2 1 100\n0 67 2 2 0\n-1\n";

fn calc(what: &str, input: &str) -> String {
    let log = Log::new();
    let outcome = log.feed(&format!("calc {what}"), input);
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
    assert!(!log.db().exists());
    outcome.stdout
}

#[test]
fn travel_is_the_same_by_the_rule_and_in_the_report() {
    let songs = [
        ["1", "1.333", "1.667", "2", "2", "0", "0", "0", "0", "0"],
        ["0", "0", "0", "0", "0", "7", "7", "7", "7", "7"],
    ];
    let log = Log::new();
    log.feed("import - --at 2026-03-01", FINGERED);
    let mut expected = String::new();
    for (song, inches) in (1..).zip(songs) {
        expected += &format!("During song number {song}:\n");
        for (finger, length) in (1..).zip(inches) {
            expected += &format!(
                "finger {finger} travelled {length} {}.\n",
                if length == "1" { "inch" } else { "inches" }
            );
        }
        assert_eq!(log.column(&format!("export travel --performance {song}"), "inches"), inches);
    }
    assert_eq!(calc("travel", FINGERED), expected);
    assert_eq!(log.column("export notes", "finger_source"), ["written"; 5]);
}

#[test]
fn presses_are_the_same_by_the_rule_and_in_the_report() {
    assert_eq!(calc("presses", SOLFEGE), "1 2 0 0 0 1 1\n2\n");
    assert_eq!(calc("presses --compact", SOLFEGE), "1200011\n2\n");
    let log = Log::new();
    log.feed("import -", SOLFEGE);
    let wear = log.column("export wear --performance 1", "presses");
    assert_eq!(wear[59 - 21..=65 - 21].join(" "), "1 2 0 0 0 1 1");
    assert_eq!(log.column("export sessions", "playing_s"), ["0.000"]);
    assert_eq!(log.column("export notes --performance 2", "onset_s"), ["", ""]);
    assert!(log.fails("quantise 1").contains("no timing"));
}

#[test]
fn stored_event_text_is_quantised_as_by_the_rule_and_its_dropped_note_still_counts() {
    let expected = "4\n1 60 1 1 0\n0 60 2 1 0\n1 67 2 1 120\n0 67 2 2 0\n-1\n";
    assert_eq!(calc("quantise", EVENTS), expected);
    let log = Log::new();
    log.feed("import -", EVENTS);
    assert!(log.ok("quantize 1 -o out.txt").contains("Dropped 1 note;"));
    assert_eq!(std::fs::read_to_string(log.path("out.txt")).unwrap(), expected);
    assert_eq!(log.presses(), 3);
    assert_eq!(log.column("quantise 1 --format csv", "start_quarter"), ["0", "4.25"]);
    assert_eq!(
        log.column("quantise 1 --grid 1/8t --format csv", "start_quarter"),
        ["0", "0", "4.333333"]
    );
    assert_eq!(log.column("export beats", "beat")[..5], ["1", "2", "3", "4", "1"]);
}

#[test]
fn event_text_plays_at_120_unless_told_otherwise() {
    let log = Log::new();
    let bar = "2\n1 60 1 1 0\n0 60 2 1 0\n";
    log.feed("import - --at 2026-03-01", bar);
    log.feed("import - --at 2026-03-02 --bpm 60", bar);
    assert_eq!(log.column("export performances", "length_s"), ["2.000", "4.000"]);
}

#[test]
fn a_text_file_is_the_same_only_with_the_same_notes_player_piano_and_date() {
    let log = Log::new();
    log.ok("player add Pupil");
    log.write("tune.txt", SOLFEGE);
    log.write("resaved.txt", format!("\u{feff}{}", SOLFEGE.replace('\n', "\r\n")));
    log.ok("import tune.txt --at 2026-03-01");
    assert!(log.ok("import resaved.txt --at '2026-03-01 20:00'").contains("already imported"));
    assert_eq!(log.presses(), 7);
    log.ok("import tune.txt --at 2026-03-02");
    log.ok("import tune.txt --at 2026-03-01 --player pupil");
    log.ok("import tune.txt --at 2026-03-01 --again");
    assert_eq!(log.presses(), 28);
}

#[test]
fn a_fault_names_its_file_and_line_and_nothing_is_printed_or_stored() {
    let log = Log::new();
    log.write("bad.txt", "2\nDo4 Re4\n2\nDo4 Xi4\n0\n");
    for command in ["calc presses bad.txt", "import bad.txt", "song add bad.txt"] {
        let error = log.fails(command);
        assert!(error.contains("bad.txt: line 4") && error.contains("Xi4"), "{error}");
    }
    assert_eq!(log.run("calc presses bad.txt").stdout, "");
    assert_eq!(log.presses(), 0);
}
