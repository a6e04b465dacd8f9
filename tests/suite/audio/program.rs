//! An outside transcriber that is stopped or misbehaves.

use midly::MidiMessage;
use rustix::process;

use super::*;

#[test]
fn a_request_to_stop_ends_the_transcriber_too() {
    let log = Log::new();
    install(&log, "echo $$ >pid; kill -TERM $PPID; exec sleep 600");
    log.write("memo.wav", sound(&tune(7, 0, 4), 2));
    assert_eq!(log.run(&format!("import memo.wav {HEARD}")).code, None);
    let pid = fs::read_to_string(log.path("pid")).unwrap().trim().parse().unwrap();
    assert!(process::test_kill_process(process::Pid::from_raw(pid).unwrap()).is_err());
}

#[test]
fn a_note_of_no_length_is_not_held_on() {
    let (log, played) = (Log::new(), tune(13, 0, 8));
    // Sorted by time and then by kind, its release comes before its press.
    let (key, vel) = (40.into(), 64.into());
    let blip = [
        (600, MidiMessage::NoteOn { key, vel: 0.into() }),
        (600, MidiMessage::NoteOn { key, vel }),
    ];
    log.write(".notes", midi::file_with(&played, &blip, 500));
    install(&log, "cp .notes \"$2\"; exit");
    log.write("memo.wav", sound(&played, 3));
    log.ok(&format!("import memo.wav {HEARD}"));
    let notes = log.rows("export notes");
    let blip = notes.iter().find(|note| note["key"] == "40").unwrap();
    assert_eq!(blip["release_s"], blip["onset_s"]);
}

#[test]
fn a_transcriber_that_fails_hangs_or_writes_rubbish_costs_only_that_file() {
    let whole = midi::file(&tune(6, 0, 8));
    for (fault, cause) in [
        ("echo Traceback >&2; echo 'No module named torch' >&2; exit 3", "No module named torch"),
        ("kill -9 $$", "SIGKILL"),
        ("exec sleep 600", "did not finish"),
        ("exit 0", "wrote no MIDI file"),
        ("echo '500 1 6 C4' >\"$2\"; exit", "not a MIDI file"),
        ("cp .cut \"$2\"; exit", "faulty MIDI file"),
        ("cp .late \"$2\"; exit", "beyond the end"),
    ] {
        let log = Log::new();
        install(&log, fault);
        log.write(".cut", &whole[..whole.len() - 20]);
        log.write(".late", midi::file(&tune(6, 500, 8)));
        log.write("in/memo.wav", sound(&tune(7, 0, 4), 2));
        log.write("in/take.mid", &whole);
        let mut command = log.command(&format!("import in {HEARD}"));
        if cause == "did not finish" {
            command.env("PIANOLOG_TRANSCRIBER_TIMEOUT", "0.3");
        }
        let Outcome { code, stderr, .. } = Outcome::of(&mut command, b"");
        assert!(stderr.contains("memo.wav") && stderr.contains(cause), "{fault}: {stderr}");
        assert_eq!((code, log.presses()), (Some(1), 8), "{fault}");

        install(&log, "");
        log.ok(&format!("import in {HEARD}"));
        assert_eq!(log.presses(), 12, "{fault}");
    }
}
