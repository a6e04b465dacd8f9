//! Scores in and notation out, through the binary.

mod common;

use common::{Log, midi};

const TUNE: [u8; 16] = [67, 69, 71, 72, 74, 72, 71, 69, 67, 66, 67, 69, 71, 69, 66, 67];

fn log_with_tune() -> Log {
    let log = Log::new();
    log.write("tune.mid", midi::file(&midi::melody(&TUNE, 500)));
    log.ok("import tune.mid");
    log
}

#[test]
fn a_written_page_is_a_song_with_the_same_wear() {
    let log = log_with_tune();
    log.ok("quantise 1 -o page.musicxml --fingering");
    let page = std::fs::read_to_string(log.path("page.musicxml")).unwrap();
    assert!(page.contains("<fifths>1</fifths>"), "{page}");
    assert_eq!(page.matches("<fingering").count(), TUNE.len());

    assert!(log.fails("import page.musicxml").contains("song add"));
    log.ok("song add page.musicxml --title Tune");
    log.ok("log Tune");
    assert_eq!(log.column("export performances", "presses"), ["16", "16"]);
}

#[test]
fn a_written_midi_file_imports_with_the_same_keys() {
    let log = log_with_tune();
    log.ok("quantise 1 -o even.mid");
    log.ok("import even.mid --again");
    let keys = log.column("export notes --performance 2", "key");
    assert_eq!(keys, TUNE.map(|key| key.to_string()));
}
