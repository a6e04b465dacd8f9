//! Folders as people have them, when things were played, and counting nothing twice.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::common::Log;
use crate::common::midi::{file, file_with, later, melody, wandering};

/// Two notes, from the first press to the last release exactly nine seconds.
fn nine_seconds(key: u8) -> Vec<u8> {
    file(&melody(&[key, key + 1], 5000))
}

#[test]
fn an_untidy_folder_gives_its_recordings_and_one_bad_file_stops_no_other() {
    let log = Log::new();
    log.write("music/deep/er/a.MID", nine_seconds(60));
    log.write("music/no extension, 'ünusual' \"name\"", nine_seconds(62));
    log.write("music/._a.mid", b"\0\x05\x16\x07 companion");
    log.write("music/.trash/old.mid", nine_seconds(64));
    log.write("music/cover.png", b"\x89PNG\r\n");
    log.write("music/stub.mid", b"");
    log.write("music/silent.mid", file(&[]));
    log.write("music/shopping.txt", "milk and strings\n");
    log.write("music/torn.mid", b"MThd\0\0");
    #[cfg(unix)]
    std::os::unix::fs::symlink(log.path("music"), log.path("music/deep/loop")).unwrap();

    let outcome = log.run("import music --at 2026-03-01");
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    assert!(outcome.stderr.contains("torn.mid"), "{outcome:?}");
    let passed_over = format!("Passed over {} files", 6 + usize::from(cfg!(unix)));
    assert!(
        outcome.stdout.contains("from 2 files") && outcome.stdout.contains(&passed_over),
        "{outcome:?}"
    );
    assert_eq!(log.column("export sessions", "presses"), ["4"]);
    assert!(log.fails("import music/cover.png").contains("a picture"));
    assert!(log.fails("import absent.mid").contains("absent.mid"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_text_or_steers_a_terminal_is_imported_and_shown_harmlessly() {
    use std::os::unix::ffi::OsStrExt;
    let log = Log::new();
    fs::write(
        log.folder().join(std::ffi::OsStr::from_bytes(b"caf\xe9\x1b[2J.mid")),
        nine_seconds(60),
    )
    .unwrap();
    let imported = log.run("import . --verbose");
    let printed = [
        imported.stderr,
        log.ok("performance list"),
        log.ok("export performances"),
        log.ok("performance list --format json"),
    ];
    for text in printed {
        assert!(text.contains("caf") && !text.contains('\u{1b}'), "{text:?}");
    }
    log.assert_sound();
}

#[test]
fn a_file_is_dated_by_the_flag_else_its_name_else_the_end_of_its_modification() {
    let log = Log::new();
    log.write("given/b 2020-01-01.mid", nine_seconds(60));
    log.write("given/a.mid", nine_seconds(62));
    log.ok("import given --at 2026-01-01T10:00:00+02:00");
    log.write("found/REC20260102_153000.mid", nine_seconds(64));
    log.write("found/Jmx-A00005-Jan-03-2026.mid", nine_seconds(66));
    for (name, key, seconds) in [("found/x.mid", 68, 0), ("found/y.mid", 70, 60)] {
        let ended = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000 + seconds);
        File::options()
            .write(true)
            .open(log.write(name, nine_seconds(key)))
            .unwrap()
            .set_modified(ended)
            .unwrap();
    }
    assert_eq!(log.run("import found").stderr.matches("warning:").count(), 1);
    let dated: Vec<_> = log
        .rows("export performances")
        .iter()
        .map(|row| format!("{} {}", row["started_at"], row["dated_by"]))
        .collect();
    assert_eq!(
        dated,
        [
            "2026-01-01T10:00:00+02:00 given",
            "2026-01-01T10:00:09+02:00 given",
            "2026-01-02T15:30:00+00:00 file name",
            "2026-01-03 file name",
            "2027-01-15T07:59:51+00:00 modification time",
            "2027-01-15T08:00:51+00:00 modification time",
        ]
    );
    assert!(log.column("export performances", "source")[0].ends_with("a.mid"));
}

#[cfg(unix)]
#[test]
fn changes_of_the_clocks_neither_lose_nor_double_a_day() {
    let mut log = Log::new();
    log.zone = "EST5EDT,M3.2.0,M11.1.0";
    let names = [
        "2026-03-07 23.50.00",
        "2026-03-08 02.30.00",
        "2026-03-08 23.50.00",
        "2026-11-01 01.30.00",
        "2026-11-01 23.50.00",
    ];
    for (key, name) in (60..).zip(names) {
        log.write(&format!("takes/{name}.mid"), nine_seconds(key));
    }
    log.ok("import takes");
    log.ok("log --minutes 5 --at 2026-11-03T03:00:00Z");
    assert_eq!(
        log.column("export sessions", "started_at"),
        [
            "2026-03-07T23:50:00-05:00",
            "2026-03-08T03:30:00-04:00",
            "2026-03-08T23:50:00-04:00",
            "2026-11-01T01:30:00-04:00",
            "2026-11-01T23:50:00-05:00",
            "2026-11-02T22:00:00-05:00",
        ]
    );
    // The days stay those of the place where it was played.
    log.zone = "JST-9";
    assert_eq!(
        log.column("query 'SELECT day FROM practice' --format csv", "day"),
        ["2026-03-07", "2026-03-08", "2026-11-01", "2026-11-02"]
    );
    assert_eq!(log.rows("export sessions --since 2026-03-08 --until 2026-03-08").len(), 2);
}

#[test]
fn a_renamed_or_resaved_copy_is_known_and_what_was_removed_stays_removed() {
    let (log, notes) = (Log::new(), wandering(1, 50));
    log.write("takes/one.mid", file(&notes));
    log.ok("import takes");
    log.write("takes/copy.mid", file(&notes));
    log.write("takes/resaved.mid", file_with(&later(&notes, 3000), &[], 96));
    assert!(log.ok("import takes").contains("Skipped 3 files already imported"));
    assert_eq!(log.presses(), 50);
    log.ok("performance rm 1 --yes");
    log.write("takes/resaved again.mid", file_with(&notes, &[], 384));
    log.ok("import takes");
    assert_eq!(log.presses(), 0);
    log.ok("import takes/one.mid --again");
    assert_eq!(log.presses(), 50);
}

#[test]
fn a_grown_file_adds_only_what_is_new_and_is_kept_once() {
    let log = Log::new();
    let all =
        [wandering(1, 40), later(&wandering(2, 40), 100_000), later(&wandering(3, 40), 200_000)]
            .concat();
    for (notes, presses) in [(5, &["5"][..]), (60, &["40", "20"]), (120, &["40", "40", "40"])] {
        log.write("2026-03-01 10.00.00.mid", file(&all[..notes]));
        log.ok("import '2026-03-01 10.00.00.mid'");
        assert_eq!(log.column("export performances", "presses"), presses);
    }
    assert_eq!(log.column("export performances", "id"), ["1", "2", "3"]);
    assert_eq!(log.column("export performances", "started_at")[2], "2026-03-01T10:03:20+00:00");
    // The earlier states are kept only for as long as their imports can be undone.
    log.ok("undo --forget");
    assert_eq!(log.column("query 'SELECT count(*) AS n FROM sources' --format csv", "n"), ["1"]);
    log.write("older copy.mid", file(&all[..115]));
    log.ok("import 'older copy.mid'");
    assert_eq!(log.presses(), 120);
    log.assert_sound();
}

#[test]
fn a_removed_take_that_has_grown_adds_its_new_notes_alone() {
    let (log, notes) = (Log::new(), wandering(1, 60));
    log.write("take.mid", file(&notes[..40]));
    log.ok("import take.mid --at '2026-03-01 10:00'");
    log.ok("session rm 1 --yes");
    log.write("take.mid", file(&notes));
    log.ok("import take.mid --at '2026-03-01 10:00'");
    log.ok("reanalyse");
    assert_eq!(log.presses(), 20);
    assert_eq!(log.column("export performances", "started_at"), ["2026-03-01T10:00:10+00:00"]);
}

#[test]
fn equal_takes_within_one_file_both_count() {
    let (log, scale) = (Log::new(), melody(&[60, 62, 64], 500));
    log.write("twice.mid", file(&[scale.clone(), later(&scale, 70_000)].concat()));
    log.ok("import twice.mid");
    assert_eq!(log.column("export performances", "presses"), ["3", "3"]);
}

#[test]
fn a_transposing_keyboard_is_corrected_by_importing_again_even_after_a_removal() {
    let log = Log::new();
    log.write("take.mid", nine_seconds(62));
    log.ok("import take.mid");
    assert!(log.ok("import take.mid --transpose -1").contains("Replaced 1"));
    log.ok("performance rm 1 --yes");
    log.ok("import take.mid --transpose -2");
    assert_eq!(log.column("export notes", "name"), ["C4", "C#4"]);
}

#[test]
fn a_dry_run_says_what_a_real_one_does_and_makes_no_log() {
    let log = Log::new();
    log.write("takes/a.mid", nine_seconds(60));
    log.write("takes/b.mid", nine_seconds(60));
    let rehearsed = log.ok("import takes --dry-run");
    assert!(!log.db().exists());
    log.ok("log --minutes 1");
    assert_eq!(log.ok("import takes --dry-run"), rehearsed);
    assert_eq!(log.presses(), 0);
    assert_eq!(
        log.ok("import takes").replace("Imported", "Would import").replace(" (id 2)", ""),
        rehearsed
    );
}

#[test]
fn notes_outside_the_piano_are_kept_and_count_once_it_has_their_keys() {
    let log = Log::new();
    log.ok("piano add Small --keys 61 --default");
    let outcome = log.feed("import -", file(&melody(&[24, 60, 100], 500)));
    assert!(outcome.stderr.contains("warning: stdin: 2 notes lie outside"), "{outcome:?}");
    assert_eq!((log.presses(), log.rows("export notes").len()), (1, 3));
    log.ok("piano edit small --keys 88");
    assert_eq!(log.presses(), 3);
}

#[test]
fn playing_time_leaves_out_long_pauses() {
    let log = Log::new();
    log.feed(
        "import -",
        file(&[melody(&[60], 1000), later(&melody(&[62], 1000), 40_000)].concat()),
    );
    let row = &log.rows("export performances")[0];
    assert_eq!([&row["length_s"], &row["playing_s"]], ["40.800", "10.800"]);
}

#[test]
fn the_imported_bytes_come_back_exactly() {
    let log = Log::new();
    let bytes = [nine_seconds(60), b"trailing junk".to_vec()].concat();
    log.feed("import -", &bytes);
    log.ok("export source --performance 1 -o back.mid");
    assert_eq!(fs::read(log.path("back.mid")).unwrap(), bytes);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let log = Log::new();
    let huge = File::options().write(true).open(log.write("huge.mid", nine_seconds(60))).unwrap();
    huge.set_len(200 << 20).unwrap();
    assert!(log.fails("import huge.mid").contains("limit of 128 MiB"));
}

#[test]
fn a_file_read_with_options_is_not_counted_again_with_its_folder() {
    let log = Log::new();
    let mut duet = midly::Smf::parse(&file(&wandering(1, 40))).unwrap().make_static();
    for event in &mut duet.tracks[0][40..] {
        if let midly::TrackEventKind::Midi { channel, .. } = &mut event.kind {
            *channel = 1.into();
        }
    }
    duet.write_std(File::create(log.write("takes/duet.mid", "")).unwrap()).unwrap();
    log.ok("import takes/duet.mid --channel 1");
    log.ok("import takes");
    assert!(log.run("import takes/duet.mid").stderr.contains("with other options"));
    assert_eq!(log.presses(), 20);
    log.ok("player add Pupil");
    log.ok("import takes/duet.mid --channel 2 --player Pupil");
    assert_eq!(log.presses(), 40);
    log.ok("performance rm 1 2 --yes");
    log.ok("import takes");
    assert_eq!(log.presses(), 0);
}

#[test]
fn the_new_take_of_a_grown_file_joins_the_sitting_of_its_first() {
    let all = [wandering(1, 40), later(&wandering(2, 40), 150_000)].concat();
    for (name, flag, start) in [
        ("take.mid", "--at '2026-03-01 10:00'", "2026-03-01T10:02:30+00:00"),
        ("2026-03-01.mid", "", "2026-03-01"),
    ] {
        let log = Log::new();
        log.write(name, file(&all[..40]));
        log.ok(&format!("import {name} {flag}"));
        log.write(name, file(&all));
        log.ok(&format!("import {name}"));
        assert_eq!(log.column("export performances", "session"), ["1", "1"]);
        assert_eq!(log.column("export performances", "started_at")[1], start);
    }
}

#[test]
fn a_text_file_is_known_where_it_was_moved_and_a_date_in_the_future_is_doubted() {
    let log = Log::new();
    log.ok("player add Pupil");
    log.write("tune.txt", "1\nDo4\n");
    log.ok("import tune.txt --at 2026-03-01");
    log.ok("session edit 1 --player pupil");
    assert!(log.ok("import tune.txt --at 2026-03-01 --player pupil").contains("Nothing new"));
    log.write("2099-01-01.mid", nine_seconds(60));
    assert!(log.run("import 2099-01-01.mid").stderr.contains("in the future"));
}
