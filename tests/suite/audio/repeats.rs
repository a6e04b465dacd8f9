//! Sound is heard once and counted once, however it is interrupted or given again.

use super::*;

#[test]
fn a_long_recording_skips_its_silences_resumes_and_loses_nothing_at_the_joins() {
    let (log, played) = (Log::new(), [tune(1, 20, 600), tune(2, 210, 900)].concat());
    log.write("2026-03-02 18.30.00.wav", sound(&played, 460));
    let import = format!("import '2026-03-02 18.30.00.wav' {HEARD}");
    install(&log, "[ $(wc -l <calls) = 2 ] && exit 1");
    log.fails(&import);
    assert_eq!(log.presses(), 0);

    log.ok(&import);
    assert_heard(&log, &played);
    assert!(log.column("export performances", "started_at")[0].starts_with("2026-03-02T18:30:20"));
    // 375 s of playing and 8 s around it make three pieces, of which the second failed once.
    assert_eq!(calls(&log), [130, 133, 133, 130]);
    log.assert_sound();
    let kept = fs::read_dir(log.folder()).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(kept.filter(|path| path.is_dir()).count(), 0);
}

#[test]
fn a_recording_is_transcribed_once_whatever_its_name_and_only_its_notes_are_kept() {
    let (log, played) = (listening(), tune(3, 1, 20));
    log.write("phone/one.wav", sound(&played, 7));
    log.write("phone/hum.wav", sound(&[], 3));
    log.ok(&format!("import phone {HEARD}"));
    log.write("phone/copy.wav", sound(&played, 7));
    assert!(log.ok(&format!("import phone {HEARD}")).starts_with("Nothing new"));
    assert_eq!((calls(&log).len(), log.presses()), (2, 20));

    log.ok("export source --performance 1 -o notes.mid");
    assert!(fs::read(log.path("notes.mid")).unwrap().starts_with(b"MThd"));
    log.ok("reanalyse");
    log.ok("quantise 1 -o notes.musicxml");
    log.ok("play 1 -o again.mid");
    assert_heard(&log, &played);
}

#[test]
fn sound_and_midi_of_one_take_count_once() {
    let played = tune(4, 0, 60);
    for [midi_name, sound_name] in [["take.mid", "take.wav"], ["MIDI/004.mid", "AUDIO/017.wav"]] {
        let log = listening();
        log.write(&format!("usb/{midi_name}"), midi::file(&played));
        log.write(&format!("usb/{sound_name}"), sound(&midi::later(&played, 1300), 18));
        log.write("usb/other.wav", sound(&tune(5, 1, 40), 12));
        for _ in 0..2 {
            log.ok(&format!("import usb {HEARD}"));
            assert_eq!(log.presses(), 100, "{sound_name}");
        }
    }
}

#[test]
fn a_dry_run_leaves_no_notes_behind() {
    let log = listening();
    log.ok("log --minutes 1");
    log.write("memo.wav", sound(&tune(16, 1, 8), 4));
    assert!(log.ok(&format!("import memo.wav --dry-run {HEARD}")).contains("8 presses"));
    assert!(!log.path("log.db-transcribing").exists());
}
