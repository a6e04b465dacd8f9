//! The flags that say how a file is read, and the files that only some of them make sense of.

mod common;

use common::Log;

const TOGGL: &str = "User,Project,Description,Start date,Start time,End date,End time,Duration\n\
    Pupil 1,Minuet,Piano,2026-03-02,19:10:00,2026-03-02,19:27:30,17:30 min\n\
    Pupil 2,Sonatina,Piano,2026-03-03,10:00:00,2026-03-03,11:04:00,64:00 min\n\
    Pupil 2,Essay,School,2026-03-04,10:00:00,2026-03-04,12:00:00,02:00:00\n";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A MIDI file with a track and a channel for each program, playing its keys in turn.
fn band(parts: &[(u8, &[u8])]) -> Vec<u8> {
    let mut bytes = [&b"MThd\0\0\0\x06\0\x01\0"[..], &[parts.len() as u8, 0, 96]].concat();
    for (channel, &(program, keys)) in (0..).zip(parts) {
        let mut track = vec![0, 0xc0 + channel, program];
        track.extend(keys.iter().flat_map(|&key| [0, 0x90 + channel, key, 80, 96, key, 0]));
        track.extend(b"\0\xff\x2f\0");
        bytes.extend([b"MTrk", &(track.len() as u32).to_be_bytes()[..], &track].concat());
    }
    bytes
}

#[test]
fn the_flags_that_a_refusal_names_sort_out_a_trackers_export() {
    let log = Log::new();
    log.write("toggl.csv", TOGGL);
    assert!(log.fails("import toggl.csv").contains("--column \"player=User\""));
    log.ok("import toggl.csv --column song=Project --column player=User");
    assert_eq!(log.column("export sessions", "logged_s"), ["1050.000", "3840.000"]);
    assert_eq!(log.column("export sessions", "player"), ["Pupil 1", "Pupil 2"]);
    assert_eq!(log.column("export performances", "song"), ["Minuet", "Sonatina"]);
    assert!(log.fails("import toggl.csv --where Client=Home").contains("\"Start date\""));
    let misuse = log.run("import toggl.csv --column tune=Project");
    assert!(misuse.code == Some(2) && misuse.stderr.contains("song, note"), "{misuse:?}");
}

#[test]
fn workbooks_in_a_folder_are_found_and_count_once() {
    for (name, seconds) in
        [("workbook.xlsx", &["1500.000", "4200.000"][..]), ("workbook.ods", &["1500.000"])]
    {
        let log = Log::new();
        log.write(&format!("in/{name}"), sample(&format!("diary/{name}")));
        log.ok("import in");
        log.ok("import in");
        assert_eq!(log.column("export sessions", "logged_s"), seconds);
        assert!(log.column("export sessions", "started_at")[0].starts_with("2026-01-30T18:30"));
    }
}

#[test]
fn a_recording_of_the_piano_part_is_recognised_as_the_bands_song() {
    let tune = [64, 67, 72, 71, 69, 65, 62, 67, 64, 60, 69, 67, 65, 74, 71, 72].repeat(2);
    let log = Log::new();
    log.write("Band.mid", band(&[(33, &[36, 43].repeat(16)), (0, &tune)]));
    log.write("take.mid", band(&[(0, &tune)]));
    log.ok("song add Band.mid");
    log.ok("import take.mid --at 2026-03-02");
    assert_eq!(log.column("export performances", "song"), ["Band"]);
    let other = Log::new();
    other.feed("import -", band(&[(33, &[36, 43].repeat(16)), (0, &tune)]));
    assert_eq!(other.presses(), 32);
}

#[test]
fn left_and_right_overrule_the_pitch_of_the_tracks() {
    for (flags, hands) in [("", ["left", "right"]), ("--left 1 --right 2", ["right", "left"])] {
        let log = Log::new();
        log.write("take.mid", band(&[(0, &[67]), (0, &[55])]));
        log.ok(&format!("import take.mid --at 2026-03-02 {flags}"));
        let query = "query --format csv 'select hand from played_notes order by key'";
        assert_eq!(log.column(query, "hand"), hands);
    }
}

#[test]
fn an_opus_gives_a_song_for_each_movement_and_only_once() {
    let log = Log::new();
    log.write("book.mxl", sample("musicxml/opus.mxl"));
    log.ok("song add book.mxl");
    log.ok("song add book.mxl");
    log.ok("reanalyse");
    assert_eq!(log.column("song list --format csv", "title"), ["Two Studies 1", "Two Studies 2"]);
    log.ok("log 2");
    assert_eq!(log.presses(), 2);
    log.assert_sound();
}
