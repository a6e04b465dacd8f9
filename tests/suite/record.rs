//! `pianolog record`: its inputs, and what it makes of them.

#![cfg(unix)]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::common::recorder::{Recorder, tapped, wait_until};
use crate::common::{Log, midi};
use rustix::process::Signal;
use rustix::pty::{self, OpenptFlags};

/// The two ends of a pseudo-terminal, which also stands in for a serial MIDI line.
fn terminal() -> (File, PathBuf) {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap();
    (master.into(), std::ffi::OsStr::from_bytes(name.as_bytes()).into())
}

/// The piano is there until the result is dropped.
fn plug_in(link: &Path) -> File {
    let (piano, node) = terminal();
    std::os::unix::fs::symlink(node, link).unwrap();
    piano
}

fn sorted(mut keys: Vec<u8>) -> Vec<u8> {
    keys.sort();
    keys
}

#[test]
fn a_debrief_follows_a_take_of_a_song_and_ends_with_the_presses() {
    let log = crate::common::study::log_with_study();
    assert!(Command::new("mkfifo").arg(log.path("piano")).status().unwrap().success());
    let recorder = Recorder::start(&log, "--device piano --gap 3600");
    recorder.wait_for("Listening to piano", 1);
    let mut pipe = File::options().write(true).open(log.path("piano")).unwrap();
    for (sent, key) in (1..).zip(crate::common::study::keys()) {
        pipe.write_all(&[0x90, key, 64, 0x80, key, 0]).unwrap();
        log.wait_for_journalled(2 * sent);
        std::thread::sleep(Duration::from_millis(50));
    }
    drop(pipe);
    let said = recorder.succeeds().stdout;
    let places =
        ["Stored performance 1", "bars 1-16, 1 run-through", "presses"].map(|it| said.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{said}");
}

#[test]
fn a_performance_through_a_named_pipe_counts_as_importing_it_does() {
    let (log, imported) = (Log::new(), Log::new());
    let performance = midi::wandering(6, 120);
    imported.write("take.mid", midi::file(&performance));
    imported.ok("import take.mid");

    assert!(Command::new("mkfifo").arg(log.path("piano")).status().unwrap().success());
    let recorder = Recorder::start(&log, "--device piano --gap 3600");
    recorder.wait_for("Listening to piano", 1);
    let mut pipe = File::options().write(true).open(log.path("piano")).unwrap();
    let mut just_played = Vec::new();
    for (sent, press) in performance.iter().enumerate() {
        if just_played.contains(&press.key) {
            // The same key within 10 ms would be the same press, however the two were scheduled.
            log.wait_for_journalled(2 * sent);
            std::thread::sleep(Duration::from_millis(15));
            just_played.clear();
        }
        just_played.push(press.key);
        pipe.write_all(&[0x90, press.key, press.velocity, 0x80, press.key, 0]).unwrap();
    }
    drop(pipe);

    let said = recorder.succeeds().stdout;
    assert!(said.starts_with("Stored performance 1 (") && said.contains("120 presses"), "{said}");
    assert_eq!(said.lines().count(), 1);
    assert_eq!(log.column("export wear", "presses"), imported.column("export wear", "presses"));
    assert!(!log.path("log.db-takes").exists());
    log.assert_sound();
}

#[test]
fn the_source_of_a_take_is_a_midi_file_that_gives_the_same_analysis() {
    let (log, imported) = (Log::new(), Log::new());
    let mut recorder = Recorder::on_stdin(&log, "--gap 3600");
    for (played, chord) in [[48, 64, 67], [43, 62, 71], [36, 60, 72]].iter().enumerate() {
        recorder.play(&tapped(chord));
        log.wait_for_journalled(6 * (played + 1));
    }
    recorder.close_stdin();
    recorder.succeeds();

    log.ok("export source --performance 1 -o take.mid");
    imported.write("take.mid", fs::read(log.path("take.mid")).unwrap());
    imported.ok("import take.mid");
    assert_eq!(log.presses(), 9);
    for export in ["export notes", "export travel"] {
        assert_eq!(log.ok(export), imported.ok(export));
    }
    assert!(log.ok("import take.mid").starts_with("Nothing new"));
}

#[test]
fn only_the_presses_of_a_real_stream_count_and_its_pedalling_is_kept() {
    let log = Log::new();
    let pieces: [&[u8]; 8] = [
        // The end of a message that began before we listened, and a system reset by sysex.
        &[61, 80, 0xFE, 0xF0, 0x7E, 0x7F, 0xF8, 0x09, 0x01, 0xF7],
        // High-resolution velocity, and a note with clock and active sensing inside it.
        &[0xB0, 88, 50, 0x90, 0xF8, 60, 0xFE, 70],
        // Running status, with velocity 0 for a release.
        &[64, 71, 60, 0, 64, 0],
        // A layered voice, and a drum of the metronome.
        &[0x90, 67, 72, 0x91, 67, 72, 0x99, 37, 100],
        // Both kinds of aftertouch.
        &[0xA0, 67, 30, 0xD0, 40],
        // A continuous pedal, down and up.
        &[0xB0, 64, 20, 64, 90, 64, 127, 64, 30, 64, 0],
        &[0x80, 67, 0, 0x81, 67, 0],
        // A message that the next read completes.
        &[0x90, 72],
    ];
    let mut recorder = Recorder::on_stdin(&log, "--gap 3600");
    recorder.play(&pieces.concat());
    log.wait_for_journalled(16);
    recorder.play(&[73, 0xFE, 0x90]);
    recorder.close_stdin();

    assert!(recorder.succeeds().stderr.contains("1 note on channel 10"));
    assert_eq!(log.keys(), [60, 64, 67, 72]);
    assert_eq!(log.column("export notes", "velocity"), ["70", "71", "72", "73"]);
    log.ok("export source --performance 1 -o take.mid");
    let source = fs::read(log.path("take.mid")).unwrap();
    let pedal = |event: &midly::TrackEvent| match event.kind {
        midly::TrackEventKind::Midi {
            message: midly::MidiMessage::Controller { controller, value },
            ..
        } if controller == 64 => Some(value.as_int()),
        _ => None,
    };
    let track = midly::Smf::parse(&source).unwrap().tracks.remove(0);
    assert_eq!(track.iter().filter_map(pedal).collect::<Vec<_>>(), [20, 90, 127, 30, 0]);
}

#[test]
fn drums_are_no_presses_on_whichever_channel_they_are_played() {
    let pieces: [&[u8]; 5] = [
        // An XG drum bank on channel 9, and then a piano there again.
        &[0xB8, 0, 127, 0xC8, 0, 0x98, 36, 90, 0x90, 60, 70, 0x98, 38, 90],
        &[0xB8, 0, 0, 0xC8, 0, 0x98, 62, 70],
        // After a GS reset that bank is an ordinary one, and a message makes channel 11 the drums.
        &[0xF0, 0x41, 0x10, 0x42, 0x12, 0x40, 0, 0x7F, 0, 0x41, 0xF7],
        &[0xF0, 0x41, 0x10, 0x42, 0x12, 0x40, 0x1A, 0x15, 2, 0x0F, 0xF7],
        &[0xB1, 0, 127, 0xC1, 0, 0x91, 64, 70, 0x9A, 42, 90],
    ];
    for (flags, keys) in [("", &[60, 62, 64][..]), ("--channel 11", &[42])] {
        let log = Log::new();
        assert_eq!(log.feed(&format!("record --device - {flags}"), pieces.concat()).code, Some(0));
        assert_eq!(log.keys(), keys);
    }
}

#[test]
fn a_piano_that_is_only_switched_on_adds_nothing() {
    let log = Log::new();
    let outcome = log.feed("record --device -", [0xFE, 0xF8, 0xB0, 64, 127, 0xC0, 1, 0x80, 60, 0]);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), ""));
    assert_eq!(log.rows("export performances"), []);
}

#[test]
fn a_silence_ends_a_take_and_the_same_notes_again_are_another_in_the_session() {
    let log = Log::new();
    let mut recorder = Recorder::on_stdin(&log, "--gap 0.2");
    for take in 1..=2 {
        recorder.play(&tapped(&[60, 62]));
        // Clock and active sensing never let up, and are no playing.
        wait_until(
            || format!("take {take}"),
            || {
                recorder.play(&[0xF8, 0xFE]);
                log.presses() == 2 * take
            },
        );
    }
    recorder.close_stdin();
    assert_eq!(recorder.succeeds().stdout.lines().count(), 2);
    assert_eq!(log.column("export performances", "session"), ["1", "1"]);
}

#[test]
fn the_flags_say_whose_playing_it_is_and_how_to_read_it() {
    let log = Log::new();
    for command in ["piano add Stage", "player add Pupil", "song add --title Scales"] {
        log.ok(command);
    }
    let flags = "--piano stage --player pupil --song scales --channel 2,10 --transpose -2";
    let outcome =
        log.feed(&format!("record --device - {flags}"), [0x90, 50, 9, 0x91, 62, 9, 0x99, 66, 9]);
    assert!(outcome.stdout.contains(", Scales): "), "{outcome:?}");
    let session = &log.rows("export sessions")[0];
    assert_eq!([&session["piano"], &session["player"]], ["Stage", "Pupil"]);
    assert_eq!(log.keys(), [60, 64]);
}

#[test]
fn unplugging_ends_the_take_and_the_piano_is_found_again() {
    let (log, keys) = (Log::new(), [[60, 62], [13, 127]]);
    let link = log.path("piano");
    let recorder = Recorder::start(&log, "--device piano --wait --gap 3600");
    recorder.wait_for("Waiting for piano", 1);
    // A terminal that is not made raw would take the second pair for a return and a rubout.
    log.ok("piano edit default --keys 0-127");
    for (before, keys) in keys.iter().enumerate() {
        let mut piano = plug_in(&link);
        recorder.wait_for("Listening to piano", before + 1);
        piano.write_all(&tapped(keys)).unwrap();
        log.wait_for_journalled(4);
        // The link goes first, since the next terminal that anyone opens gets the same name.
        fs::remove_file(&link).unwrap();
        drop(piano);
        recorder.wait_for("piano has gone", before + 1);
        recorder.wait_for("Stored performance", before + 1);
    }
    recorder.signal(Signal::TERM);
    recorder.succeeds();
    assert_eq!(log.keys(), keys.concat());
    assert_eq!(log.column("export performances", "presses"), ["2", "2"]);
}

#[test]
fn reports_and_imports_leave_the_open_take_to_its_recorder() {
    let log = Log::new();
    let mut recorder = Recorder::on_stdin(&log, "--gap 3600");
    recorder.play(&tapped(&[60, 62]));
    log.wait_for_journalled(4);
    log.write("2024-05-06 take.mid", midi::file(&midi::melody(&[40, 41, 42], 200)));
    log.ok("import '2024-05-06 take.mid'");
    log.ok("report wear");
    assert_eq!(log.presses(), 3);

    recorder.play(&tapped(&[64]));
    recorder.close_stdin();
    recorder.succeeds();
    assert_eq!(sorted(log.keys()), [40, 41, 42, 60, 62, 64]);
    log.assert_sound();
}

#[test]
fn a_terminal_shows_the_notes_and_the_keys_that_are_down() {
    let log = Log::new();
    let (mut screen, node) = terminal();
    let size = rustix::termios::Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };
    let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
    let stderr = rustix::fs::open(node, flags, rustix::fs::Mode::empty()).unwrap();
    rustix::termios::tcsetwinsize(&stderr, size).unwrap();
    rustix::fs::fcntl_setfl(&screen, rustix::fs::OFlags::NONBLOCK).unwrap();
    let mut command = log.command("record --device -");
    command.env("NO_COLOR", "1").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(stderr);
    let mut recorder = command.spawn().unwrap();

    // The lowest key and its sharp, and the highest key.
    recorder.stdin.as_mut().unwrap().write_all(&[0x90, 21, 9, 22, 9, 108, 9]).unwrap();
    let expected = format!("3 notes{:12}█ {}▄", "", "╵╵ ╵╵╵ ".repeat(7));
    let mut shown = Vec::new();
    wait_until(
        || expected.clone(),
        || {
            // It ends with an error whenever there is nothing more just now.
            let _ = screen.read_to_end(&mut shown);
            String::from_utf8_lossy(&shown).contains(&expected)
        },
    );
    assert!(recorder.wait().unwrap().success());
}

#[test]
fn an_input_that_cannot_be_recorded_says_what_to_do() {
    let log = Log::new();
    let file = midi::file(&midi::melody(&[60], 100));
    log.write("take.mid", &file);
    assert!(log.fails("record --device absent").contains("--wait"));
    assert!(log.fails("record --device take.mid --wait").contains("pianolog import"));
    assert!(log.fails("record --device - --piano Organ").contains("no piano \"Organ\""));
    let piped = log.feed("record --device -", file);
    assert!(piped.code == Some(1) && piped.stderr.contains("pianolog import"), "{piped:?}");
    if cfg!(all(target_os = "linux", not(feature = "ports"))) {
        assert!(log.fails("record --port piano --wait").contains("--features ports"));
    }
    for wrong in ["--gap 0", "--gap nan", "--port piano", "--list", "--channel 17"] {
        assert_eq!(log.run(&format!("record --device - {wrong}")).code, Some(2), "{wrong}");
    }
    assert_eq!(log.presses(), 0);
}
