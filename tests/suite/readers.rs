//! The flags that say how a file is read, and the files that only some of them make sense of.

use std::io::Write;

use crate::common::Log;
use sha2::Digest;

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
    other.write("trio.mid", band(&[(33, &[36]), (40, &[76]), (73, &[84])]));
    assert!(other.fails("import trio.mid").contains("--channel"));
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

/// A Jamcorder's file, with a run of 40 notes after each silence that it left out. With another
/// `maker`, its events mean nothing, and it is read as earlier versions read it.
fn jamcorder(maker: &str, silences_ms: &[u32]) -> Vec<u8> {
    let event = |name: &str, json: String| {
        let data = format!("\0{maker}{name}{json}\0");
        [&[0, 0xff, 0x7f, data.len() as u8], data.as_bytes()].concat()
    };
    let header =
        r#"{"time":{"unixtime":1772481600,"localOffset":60},"tempo":{"tpqn":458,"mpqn":458000}}"#;
    let mut track = event("StoneHdr", header.into());
    for (run, millis) in (0..).zip(silences_ms) {
        track.extend(event("Skip", format!(r#"{{"millis":{millis}}}"#)));
        track.extend((40..80).flat_map(|key| [0, 0x90, key, 60 + run, 100, key, 0]));
    }
    track.extend(b"\0\xff\x2f\0");
    [b"MThd\0\0\0\x06\0\0\0\x01\x01\xcaMTrk", &(track.len() as u32).to_be_bytes()[..], &track]
        .concat()
}

#[test]
fn a_jamcorder_file_that_an_earlier_version_misread_is_mended() {
    const NIGHT: u32 = 39_600_000;
    for (command, starts) in [("reanalyse", 2), ("import in", 3)] {
        let log = Log::new();
        log.ok("player add Pupil");
        log.write("in/Jmx-A00012-Mar-02-2026.mid", jamcorder("xyz", &[0, NIGHT]));
        log.ok("import in --player Pupil --note lesson");
        keep_instead(&log, &jamcorder("jmx", &[0, NIGHT]));
        log.write("in/Jmx-A00012-Mar-02-2026.mid", jamcorder("jmx", &[0, NIGHT, 96_000]));
        log.ok(command);
        let all =
            ["2026-03-02T21:00:00+01:00", "2026-03-03T08:00:04+01:00", "2026-03-03T08:01:44+01:00"];
        assert_eq!(log.column("export performances", "started_at"), all[..starts]);
        assert_eq!(log.column("export performances", "length_s")[..2], ["4.000"; 2]);
        assert_eq!(log.column("export performances", "player")[..2], ["Pupil"; 2]);
        log.ok("import in");
        assert_eq!(log.presses(), 120);
        log.assert_sound();
    }
}

#[test]
fn another_transposition_or_channel_corrects_a_known_file() {
    let log = Log::new();
    log.write("in/2026-03-02 18.00.00.mid", band(&[(0, &[62, 64, 66]), (0, &[50, 52])]));
    let keys = |flags: &str| {
        log.ok(&format!("import in {flags}"));
        log.column("query --format csv 'select key from wear where presses order by key'", "key")
            .join(" ")
    };
    assert_eq!(keys(""), "50 52 62 64 66");
    assert_eq!(keys("--transpose -2"), "48 50 60 62 64");
    assert_eq!(keys(""), "48 50 60 62 64");
    assert_eq!(keys("--transpose 0"), "50 52 62 64 66");
    assert_eq!(keys("--channel 2"), "50 52");
    assert_eq!(keys("--channel 1"), "62 64 66");
    assert_eq!(log.column("export performances", "id"), ["1"]);
    log.ok("player add Pupil");
    assert_eq!(keys("--channel 2 --player Pupil"), "50 52 62 64 66");
    log.assert_sound();

    // A file that grows keeps its correction, or takes another.
    for (notes, flags, lowest) in
        [(40, "--transpose 1", "61"), (50, "", "61"), (60, "--transpose 2", "62")]
    {
        log.write("2026-03-01.mid", band(&[(0, &[60, 64].repeat(30)[..notes])]));
        log.ok(&format!("import 2026-03-01.mid {flags}"));
        let played = log.column("export notes --until 2026-03-01", "key");
        assert_eq!((played.len(), played[0].as_str()), (notes, lowest));
    }
    log.write("2026-03-03.txt", "1\nRe4\n");
    log.ok("import 2026-03-03.txt");
    log.ok("import 2026-03-03.txt --transpose 12");
    assert_eq!(log.column("export notes --since 2026-03-03", "name"), ["D5"]);
}

/// Puts other bytes in the place of the log's only kept file.
fn keep_instead(log: &Log, bytes: &[u8]) {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(bytes).unwrap();
    let (hash, db) =
        (sha2::Sha256::digest(bytes).to_vec(), rusqlite::Connection::open(log.db()).unwrap());
    db.execute("UPDATE sources SET sha256 = ?, zlib = ?", (&hash, zlib.finish().unwrap())).unwrap();
    db.execute("UPDATE imports SET sha256 = ?", [&hash]).unwrap();
}
