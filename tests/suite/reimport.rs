//! Importing again is always safe, whatever has happened to the files or the log in between.

use std::fs;

use crate::common::Log;
use crate::common::midi::{Press, file, file_with, later, melody, pedal, tracks, wandering};
use fastrand::Rng;

fn minutes(log: &Log) -> Vec<f64> {
    let seconds = log.column("export performances", "logged_s");
    seconds.iter().map(|seconds| seconds.parse::<f64>().unwrap() / 60.0).collect()
}

/// What the log holds, apart from ids and the names of files.
fn contents(log: &Log) -> Vec<String> {
    let brief = |row: &crate::common::Row| {
        ["started_at", "song", "presses", "length_s", "playing_s", "logged_s", "inches"]
            .map(|name| row[name].as_str())
            .join(" ")
    };
    let mut contents: Vec<_> = log.rows("export performances").iter().map(brief).collect();
    contents.sort();
    contents.extend(["export wear", "report pedals --format csv"].map(|command| log.ok(command)));
    contents
}

/// A file that passes through some states on the way to its last.
struct Changing {
    stem: String,
    extension: &'static str,
    states: Vec<Vec<u8>>,
}

fn rising(random: &mut Rng, least: usize, most: usize) -> Vec<usize> {
    let mut cuts: Vec<_> = (0..3).map(|_| random.usize(least..=most)).chain([most]).collect();
    cuts.sort();
    cuts
}

fn changing_files(random: &mut Rng) -> Vec<Changing> {
    let notes =
        [wandering(random.u64(..), 45), later(&wandering(random.u64(..), 20), 90_000)].concat();
    let grown = rising(random, 1, notes.len()).into_iter().map(|end| file(&notes[..end])).collect();

    let (right, left) =
        (later(&wandering(random.u64(..), 40), 700), later(&wandering(random.u64(..), 40), 125));
    let whole = tracks(&[&right, &left]);
    let half_copied =
        rising(random, 100, whole.len()).into_iter().map(|end| whole[..end].to_vec()).collect();

    let chord = wandering(random.u64(..), 12);
    let pedalled = (0..4)
        .map(|moves| {
            file_with(&chord, &[pedal(2000, 127), pedal(2100, 0), pedal(2200, 127)][..moves], 500)
        })
        .collect();

    let songs = ["3\nDo4 Re4 Mi4\n", "2\nFa4 Sol4\n", "3\nDo4 Re4 Mi4\n", "1\nSi3\n"];
    let appended = rising(random, 1, songs.len())
        .into_iter()
        .map(|end| songs[..end].concat().into())
        .collect();

    let mut rows: Vec<_> = (10..16).map(|day| (day, 30)).collect();
    let edited = (0..4).map(|_| {
        let inner = random.usize(1..rows.len() - 1);
        match random.u8(..4) {
            0 => rows[inner].1 = random.u32(5..60),
            1 => rows[inner].0 = rows[inner + 1].0,
            2 => drop(rows.remove(inner)),
            _ => rows.push((rows[rows.len() - 1].0 + random.u32(..2), 30)),
        }
        rows.iter()
            .fold("date,minutes\n".to_owned(), |text, (day, minutes)| {
                text + &format!("2026-04-{day},{minutes}\n")
            })
            .into()
    });
    let named = |stem: &str, extension, states| Changing { stem: stem.into(), extension, states };
    vec![
        named("2026-03-01 10.00.00", "mid", grown),
        named("2026-03-02 10.00.00", "mid", half_copied),
        named("2026-03-03 10.00.00", "mid", pedalled),
        named("2026-03-04", "txt", appended),
        named("diary", "csv", edited.collect()),
    ]
}

#[test]
fn however_files_are_cut_grown_and_renamed_the_log_ends_as_one_import_would_leave_it() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let (often, once, mut files) = (Log::new(), Log::new(), changing_files(&mut random));
        for state in 0..4 {
            // There is no folder the first time.
            let _ = fs::remove_dir_all(often.path("in"));
            for changing in &mut files {
                if random.u8(..3) == 0 {
                    changing.stem += " renamed";
                }
                let name = format!("in/{}.{}", changing.stem, changing.extension);
                often.write(&name, &changing.states[state]);
                if state == 3 {
                    once.write(&name, &changing.states[state]);
                }
            }
            often.ok("import in");
        }
        once.ok("import in");
        assert_eq!(contents(&often), contents(&once), "seed {seed}");
        assert!(often.ok("import in").contains("Nothing new"), "seed {seed}");
        often.assert_sound();
    }
}

#[test]
fn a_take_saved_whole_and_in_parts_counts_once_in_any_order() {
    let (right, left) =
        (melody(&[64, 67, 72, 71, 69], 450), later(&melody(&[40, 43, 48, 47, 45], 450), 30));
    let files = [file(&right), file(&left), file(&[right, left].concat())];
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let log = Log::new();
        for (name, content) in order.into_iter().enumerate() {
            log.write(
                &format!("in/2026-03-01 18.30 {}.mid", ["a", "b", "c"][name]),
                &files[content],
            );
        }
        log.ok("import in");
        assert_eq!(log.column("export performances", "presses"), ["10"], "{order:?}");
    }
}

#[test]
fn a_cut_copy_gives_way_even_if_the_missing_track_sets_the_tempo() {
    let notes = [wandering(1, 40), later(&wandering(2, 40), 80_000)].concat();
    let mut whole = tracks(&[&notes, &[]]);
    whole.truncate(whole.len() - 12);
    let cuts = [30, whole.len() / 3, whole.len()];
    // Twice the tempo, which also closes the gap between the two takes.
    whole.extend(b"MTrk\0\0\0\x0b\0\xff\x51\x03\x03\xd0\x90\0\xff\x2f\0");
    for cut in cuts {
        let log = Log::new();
        for bytes in [&whole[..cut], &whole] {
            log.write("take.mid", bytes);
            log.ok("import take.mid");
        }
        assert_eq!(log.column("export performances", "presses"), ["80"], "{cut}");
        log.assert_sound();
    }
}

#[test]
fn a_last_chord_gets_its_length_when_its_releases_arrive() {
    let log = Log::new();
    let mut notes = wandering(1, 10);
    notes[9] = Press { length: 5000, ..notes[9] };
    let whole = file(&notes);
    for bytes in [&whole[..whole.len() - 9], &whole] {
        log.write("take.mid", bytes);
        log.ok("import take.mid");
    }
    assert_eq!(log.column("export performances", "length_s"), ["7.250"]);
}

#[test]
fn a_short_take_that_grows_is_known_beside_another_folders_file_of_its_name() {
    let log = Log::new();
    log.write("in/a/take.mid", file(&wandering(1, 60)[..20]));
    log.write("in/b/take.mid", file(&wandering(2, 50)));
    log.ok("import in");
    log.write("in/a/take.mid", file(&wandering(1, 60)));
    log.ok("import in");
    assert_eq!(log.presses(), 110);
    // A recorder that uses a name again has made another take.
    log.write("in/a/take.mid", file(&wandering(3, 5)));
    log.ok("import in");
    assert_eq!(log.presses(), 115);
}

#[test]
fn only_a_flag_makes_an_unchanged_file_other_playing() {
    let mut log = Log::new();
    log.write("in/tune.txt", "3\nDo4 Re4 Mi4\n");
    log.write("in/diary.csv", "date,minutes\n2026-03-01 23:30,20\n");
    log.ok("import in");
    log.ok("piano add New --default");
    log.ok("player add Pupil --default");
    for zone in ["EAST-14", "WEST+12"] {
        log.zone = zone;
        // With other bytes too, so that they have to be known by their content.
        for name in ["in/tune.txt", "in/diary.csv"] {
            log.write(name, [fs::read(log.path(name)).unwrap(), b"\n".into()].concat());
        }
        assert!(log.ok("import in").contains("Nothing new"), "{zone}");
    }
    log.ok("import in --player Pupil");
    log.ok("import in/tune.txt --at 2020-01-01");
    assert_eq!((log.presses(), minutes(&log).iter().sum()), (9, 40.0));
}

#[test]
fn a_typo_mended_in_a_text_file_replaces_its_song() {
    let log = Log::new();
    for notes in ["Do4 Re4 Mi5 Fa4", "Do4 Re4 Mi4 Fa4"] {
        log.write("2026-03-01.txt", format!("4\n{notes}\n"));
        log.ok("import 2026-03-01.txt");
    }
    assert_eq!(log.column("export notes", "name"), ["C4", "D4", "E4", "F4"]);
}

#[test]
fn an_edited_diary_replaces_and_removes_rows_but_keeps_those_that_rolled_off() {
    let log = Log::new();
    let import = |rows: &[&str]| {
        log.write("diary.csv", format!("date,minutes\n2026-03-{}\n", rows.join("\n2026-03-")));
        log.ok("import diary.csv")
    };
    import(&["01,30", "02,30", "03,25", "04,30", "05,30"]);
    log.ok("session edit 3 --note lesson");
    assert!(import(&["02,30", "03,35", "04,30", "05,30", "06,30"]).contains("Replaced 1 entry"));
    assert_eq!(minutes(&log), [30.0, 30.0, 35.0, 30.0, 30.0, 30.0]);
    assert_eq!(log.column("export sessions", "note")[2], "lesson");
    assert!(import(&["02,30", "03,35", "05,30", "06,30"]).contains("Removed 1 entry"));
    // The first row's old date is no longer covered, but nothing else has moved.
    assert!(import(&["04,30", "03,35", "05,30", "06,30"]).contains("Replaced 1 entry"));
    let days: Vec<_> =
        log.column("export sessions", "started_at").iter().map(|day| day[8..].to_owned()).collect();
    assert_eq!(days, ["01", "03", "04", "05", "06"]);
    log.assert_sound();
}

#[test]
fn a_first_or_last_row_is_corrected_though_the_other_rows_have_moved() {
    for (later, total) in [
        ("01 09:00,10;03 09:00,30;05 09:00,20", 60.0),
        ("05 09:00,20;07 09:00,10;09 19:00,30", 60.0),
        ("01 09:00,10;03 09:00,5;05 09:00,20;09 08:00,30", 65.0),
        ("10 09:00,5;09 19:00,30;05 09:00,20;01 11:00,10", 65.0),
        // An export that rolls on has corrected nothing.
        ("05 09:00,20;09 19:00,30;09 21:00,10", 70.0),
    ] {
        let log = Log::new();
        for rows in ["01 09:00,10;05 09:00,20;09 19:00,30", later] {
            log.write("diary.csv", format!("date,minutes;{rows}").replace(';', "\n2026-03-"));
            log.ok("import diary.csv");
        }
        assert_eq!(minutes(&log).iter().sum::<f64>(), total, "{later}");
    }
}

#[test]
fn an_older_export_beside_a_newer_one_takes_no_correction_back() {
    let log = Log::new();
    let rows = |third: u32, last: u32| {
        (1..=last).fold("date,minutes\n".to_owned(), |text, day| {
            text + &format!("2026-03-0{day},{}\n", if day == 3 { third } else { 10 + day })
        })
    };
    log.write("in/diary (1).csv", rows(45, 9));
    log.write("in/diary.csv", rows(40, 7));
    for _ in 0..2 {
        log.ok("import in");
        assert_eq!((minutes(&log).len(), minutes(&log)[2]), (9, 45.0));
    }
}

#[test]
fn equal_rows_in_different_peoples_exports_all_count() {
    let teacher = Log::new();
    let mut random = Rng::with_seed(1);
    for pupil in 0..6 {
        let rows = (1..=9)
            .map(|day| format!("{day},2026-03-0{day},default,0,{}\n", 600 * random.u32(1..4)));
        teacher.write(
            &format!("in/{pupil}.csv"),
            format!("id,started_at,player,playing_s,logged_s\n{}", rows.collect::<String>()),
        );
    }
    teacher.ok("import in");
    teacher.ok("import in");
    assert_eq!(minutes(&teacher).len(), 54);
}

#[test]
fn one_players_timed_entries_count_once_even_on_two_pianos() {
    let log = Log::new();
    log.ok("piano add Stage");
    log.ok("player add Pupil");
    for flags in ["20:00'", "20:10' --piano Stage", "20:10' --player Pupil"] {
        log.ok(&format!("log --minutes 30 --at '2026-03-01 {flags}"));
    }
    let practice = || log.column("player list --format csv", "practice_s");
    assert_eq!(practice(), ["2400.000", "1800.000"]);
    log.ok("performance rm 1 --yes");
    assert_eq!(practice(), ["1800.000", "1800.000"]);
    log.assert_sound();
}

#[test]
fn an_export_with_joined_notes_longer_than_one_may_type_is_imported() {
    let (home, away) = (Log::new(), Log::new());
    for (letter, time) in [("a", "10:00"), ("b", "10:10")] {
        home.ok(&format!(
            "log --minutes 5 --at '2026-03-01 {time}' --note {}",
            letter.repeat(60_000)
        ));
    }
    assert_eq!(away.feed("import -", home.ok("export sessions")).code, Some(0));
    assert_eq!(away.column("export sessions", "note")[0].len(), 120_002);
}

/// The library calls back between commits, which is when another program could edit.
#[test]
fn a_session_that_is_moved_during_an_import_takes_none_of_the_later_files() {
    let log = Log::new();
    log.ok("player add Pupil");
    for number in 0..100 {
        log.write(&format!("in/{number:03}.mid"), file(&wandering(number, 2)));
    }
    let mut options = pianolog::ImportOptions::default();
    options.at = Some(pianolog::When::Date("2026-03-01".parse().unwrap()));
    let mut moved = None;
    let move_once = |_: &_, _: &_| {
        moved.get_or_insert_with(|| (log.presses(), log.ok("session edit 1 --player Pupil")));
    };
    pianolog::Tracker::open(log.db())
        .unwrap()
        .import(&[log.path("in")], &options, move_once)
        .unwrap();
    let moved = moved.unwrap().0;
    assert!(moved < 200, "the import was one transaction");
    assert_eq!(
        log.column("player list --format csv", "presses"),
        [200 - moved, moved].map(|presses| presses.to_string())
    );
    log.assert_sound();
}

#[test]
fn a_dry_run_and_an_unchanged_folder_need_no_write_lock() {
    let log = Log::new();
    log.write("old/take.mid", file(&wandering(1, 40)));
    log.write("new/take.mid", file(&wandering(2, 40)));
    log.ok("import old");
    let writer = rusqlite::Connection::open(log.db()).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(log.ok("import old").contains("Nothing new"));
    assert!(log.ok("import old new --dry-run").contains("Would import 1 performance"));
}

#[test]
fn a_dry_run_compares_a_grown_file_with_its_kept_copy_as_the_import_does() {
    for options in ["", "--transpose 3"] {
        let (log, presses) = (Log::new(), wandering(1, 80));
        log.write("take.mid", file(&presses[..40]));
        log.ok("import take.mid --transpose 2");
        log.write("take.mid", file(&presses));
        let foretold = log.ok(&format!("import take.mid {options} --dry-run"));
        let foretold =
            foretold.replace("Would import", "Imported").replace("Would replace", "Replaced");
        let done = log.ok(&format!("import take.mid {options}"));
        assert_eq!(foretold, done.replace(" (id 1)", ""));
        assert_eq!(log.presses(), 80);
    }
}
