//! Marks: making them by command, gesture and bookmark, finding them, and what becomes of them.

use crate::common::midi::{self, Press};
use crate::common::{Log, holds};

const TOP_BLACK_KEYS: [u8; 5] = [97, 99, 102, 104, 106];
const FILE: &str = "2026-03-02 18.00.00.mid";

/// Eight bars of a tune in G major at 100 beats a minute, over a bass note a bar. It has 40 notes.
fn tune() -> Vec<Press> {
    let phrase = [67, 71, 74, 71, 72, 69, 66, 69, 67, 71, 74, 79, 78, 74, 67, 67];
    let bass = midi::melody(&[43, 50, 43, 43].repeat(2), 2400);
    [midi::melody(&phrase.repeat(2), 600), bass].concat()
}

fn gesture(at: u32) -> Vec<Press> {
    (at..)
        .zip(TOP_BLACK_KEYS)
        .map(|(at, key)| Press { at, length: 200, key, velocity: 90 })
        .collect()
}

/// Ten seconds of other playing, and from 0:20 the tune.
fn sitting() -> Vec<Press> {
    [midi::wandering(1, 40), midi::later(&tune(), 20_000)].concat()
}

fn log_with(presses: &[Press]) -> Log {
    let log = Log::new();
    log.write(FILE, midi::file(presses));
    log.ok(&format!("import '{FILE}'"));
    log
}

/// The id, performance, presses and name of each mark.
fn marks(log: &Log) -> Vec<String> {
    let describe = |row: &crate::common::Row| {
        ["id", "performance", "presses", "name"].map(|name| row[name].as_str()).join(" ")
    };
    log.rows("mark list --format csv").iter().map(|row| describe(row).trim().into()).collect()
}

#[test]
fn a_mark_keeps_the_playing_since_the_last_silence_with_its_key_and_tempo() {
    let log = log_with(&sitting());
    log.ok("log --minutes 5");
    assert!(log.ok("mark").starts_with("Marked m1: "));
    let row = &log.rows("marks --format csv")[0];
    assert_eq!([&row["key"], &row["tempo"], &row["presses"]], ["G major", "100", "40"]);
    assert_eq!(row["length_s"].parse::<f64>().unwrap().round(), 19.0);
    log.ok("mark 'Für den Regen'");
    log.ok("mark add --performance 1 --to 5");
    assert_eq!(marks(&log), ["m2 1 20", "m1 1 40 Für den Regen"]);
    assert_eq!(log.column("mark list REG fur --format csv", "id"), ["m1"]);
    assert!(log.rows("mark list snow --format csv").is_empty());
    assert!(log.fails("mark --performance 1 --from 12 --to 15").contains("nothing was played"));
    assert!(log.fails("mark --performance 2").contains("no timed notes"));
    assert!(Log::new().fails("mark").contains("nothing has been recorded"));
}

#[test]
fn a_mark_stands_for_its_playing_wherever_an_id_does() {
    let log = log_with(&sitting());
    log.ok("mark 'Rainy waltz'");
    for id in ["m1", "mark", "rainy"] {
        assert_eq!(log.rows(&format!("quantise {id} --format csv")).len(), 40);
        assert!(log.run(&format!("play {id} -o idea.mid")).stderr.contains("40 notes"));
    }
    assert!(log.run("play m1 --to 2 -o idea.mid").stderr.contains("5 notes"));
    log.ok("quantise m1 -o idea.musicxml");
    assert!(holds(&log.path("idea.musicxml"), b"Rainy waltz"));
    assert_eq!(log.column("performance show m1 --format csv", "id"), ["1"]);
    log.ok("song learn m1 --title Rain");
    assert_eq!(log.column("export notes", "song").iter().filter(|it| *it == "Rain").count(), 40);
    assert!(log.fails("performance rm m1 --yes").contains("is a mark"));
    assert!(log.fails("play m2 -o idea.mid").contains("no mark m2"));
    assert!(log.fails("mark rm rainy --yes").contains("no mark called"));
}

#[test]
fn marks_are_undone_outlast_corrections_and_are_erased_with_their_playing() {
    let log = log_with(&sitting());
    log.ok("mark");
    log.ok("mark edit last --name Secret-idea");
    log.ok("mark rm m1 --yes");
    assert_eq!(marks(&log), [""; 0]);
    for left in [vec!["m1 1 40 Secret-idea"], vec!["m1 1 40"], vec![]] {
        log.ok("undo");
        assert_eq!(marks(&log), left);
    }
    log.ok("mark Secret-idea");
    let reread = format!("import '{FILE}' --transpose 2");
    for command in ["reanalyse", "performance edit 1 --at 2026-01-01", &reread] {
        log.ok(command);
        assert_eq!(marks(&log), ["m2 1 40 Secret-idea"], "{command}");
    }
    log.ok("performance rm 1 --yes");
    log.ok("undo");
    assert_eq!(marks(&log), ["m2 1 40 Secret-idea"]);
    log.ok("performance rm 1 --yes");
    log.ok("undo --forget");
    assert!(marks(&log).is_empty() && !holds(&log.db(), b"Secret-idea"));
    log.assert_sound();
}

#[test]
fn a_split_gives_each_part_the_marks_of_its_notes() {
    let log = log_with(&sitting());
    log.ok("mark Tune");
    log.ok("performance split 1 20");
    assert_eq!(marks(&log), ["m1 3 40 Tune"]);
    log.ok("performance split m1 9.5");
    assert_eq!(marks(&log), ["m1 4 20 Tune", "m2 5 20 Tune"]);
    log.ok("undo");
    log.ok("undo");
    assert_eq!(marks(&log), ["m1 1 40 Tune"]);
}

#[test]
fn marks_and_their_corrections_travel_to_other_logs() {
    let (piano, desk) = (log_with(&sitting()), Log::new());
    let merge = format!("merge '{}'", piano.db().display());
    desk.ok(&merge);
    for (command, expected) in [
        ("mark", vec!["m1 1 40"]),
        ("mark edit m1 --name Tune", vec!["m1 1 40 Tune"]),
        ("undo", vec!["m1 1 40"]),
        ("mark rm m1 --yes", vec![]),
    ] {
        piano.ok(command);
        desk.ok(&merge);
        assert_eq!(marks(&desk), expected, "{command}");
    }
    desk.ok("mark Mine");
    piano.ok("performance edit 1 --note later");
    desk.ok(&merge);
    assert_eq!(marks(&desk), ["m2 1 40 Mine"]);
}

#[test]
fn the_gesture_in_a_file_is_a_mark_and_no_practice() {
    let (plain, log) = (log_with(&sitting()), log_with(&[sitting(), gesture(41_000)].concat()));
    assert_eq!(marks(&log), ["m1 1 40"]);
    for export in ["export performances", "export notes", "export wear", "export travel"] {
        assert_eq!(log.ok(export), plain.ok(export));
    }
    // The file grows, and the mark that was removed does not come back.
    log.ok("mark rm m1 --yes");
    let mut grown =
        [sitting(), gesture(41_000), midi::later(&midi::wandering(2, 30), 46_000)].concat();
    for (more, expected) in [(vec![], vec![]), (gesture(200_000), vec!["m2 1 30"])] {
        grown.extend(more);
        log.write(FILE, midi::file(&grown));
        log.ok(&format!("import '{FILE}'"));
        assert_eq!(marks(&log), expected);
    }
    assert_eq!(log.presses(), 110);
    log.assert_sound();
}

#[cfg(unix)]
mod live {
    use std::time::Duration;

    use super::*;
    use crate::common::recorder::{Recorder, tapped};

    const FIRST: [u8; 4] = [60, 62, 64, 65];
    const SECOND: [u8; 3] = [67, 69, 71];

    fn strike_gesture(recorder: &mut Recorder) {
        std::thread::sleep(Duration::from_millis(1500));
        let moves = [90, 0].map(|velocity| TOP_BLACK_KEYS.map(|key| [0x90, key, velocity]));
        recorder.play(moves.as_flattened().as_flattened());
    }

    /// A recorder whose open take has the first keys, which a command has marked.
    fn marked_while_playing(log: &Log) -> Recorder {
        let mut recorder = Recorder::on_stdin(log, "--gap 3600");
        recorder.play(&tapped(&FIRST));
        log.wait_for_journalled(2 * FIRST.len());
        log.ok("mark Idea");
        recorder
    }

    fn finish(mut recorder: Recorder, keys: &[u8]) -> String {
        recorder.play(&tapped(keys));
        recorder.close_stdin();
        recorder.succeeds().stdout
    }

    #[test]
    fn a_command_marks_the_take_in_progress_which_stays_one_performance() {
        for more in [&SECOND[..], &[]] {
            let log = Log::new();
            let recorder = marked_while_playing(&log);
            assert!(log.run("play idea -o idea.mid").stderr.contains("4 notes"));
            assert!(finish(recorder, more).contains("Stored performance 1"));
            assert_eq!(log.column("export performances", "id"), ["1"]);
            assert_eq!(
                (log.keys(), marks(&log)),
                ([&FIRST, more].concat(), vec!["m1 1 4 Idea".into()])
            );
            log.ok("undo");
            assert_eq!((marks(&log).len(), log.keys().len()), (0, FIRST.len() + more.len()));
            log.assert_sound();
        }
    }

    #[test]
    fn undoing_what_was_done_to_a_take_in_progress_loses_none_of_its_playing() {
        for command in ["performance edit 1 --note x", "performance rm 1 --yes", "quantise m1"] {
            let log = Log::new();
            let recorder = marked_while_playing(&log);
            log.ok(command);
            finish(recorder, &SECOND);
            log.ok("undo");
            log.ok("reanalyse");
            assert_eq!(log.keys(), [&FIRST[..], &SECOND].concat(), "{command}");
            log.assert_sound();
        }
    }

    #[test]
    fn a_marked_take_whose_recorder_is_killed_is_recovered_whole() {
        let log = Log::new();
        let mut recorder = marked_while_playing(&log);
        recorder.play(&tapped(&SECOND));
        log.wait_for_journalled(2 * (FIRST.len() + SECOND.len()));
        drop(recorder);
        assert_eq!((log.presses(), marks(&log)), (7, vec!["m1 1 4 Idea".into()]));
    }

    #[test]
    fn the_gesture_marks_at_once_and_is_undone_for_good() {
        let log = Log::new();
        let mut recorder = Recorder::on_stdin(&log, "--gap 3600");
        recorder.play(&tapped(&FIRST));
        strike_gesture(&mut recorder);
        recorder.wait_for("Marked m1", 1);
        log.ok("undo");
        recorder.play(&tapped(&SECOND));
        strike_gesture(&mut recorder);
        recorder.wait_for("Marked m2", 1);
        finish(recorder, &[]);
        assert_eq!(log.column("mark list --format csv", "id"), ["m2"]);
        assert_eq!(log.keys(), [&FIRST[..], &SECOND].concat());
        log.assert_sound();
    }

    #[test]
    fn a_gesture_after_the_take_has_ended_marks_that_take() {
        let log = Log::new();
        let mut recorder = Recorder::on_stdin(&log, "--gap 0.5");
        recorder.play(&tapped(&FIRST));
        recorder.wait_for("Stored performance 1", 1);
        strike_gesture(&mut recorder);
        recorder.wait_for("Marked m1", 1);
        finish(recorder, &[]);
        assert_eq!((log.keys(), marks(&log)), (FIRST.into(), vec!["m1 1 4".into()]));
    }
}
