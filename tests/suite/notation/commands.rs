//! Scores in and notation out, through the binary.

use super::played::Played;
use crate::common::{Log, midi};

const TUNE: [u8; 16] = [67, 69, 71, 72, 74, 72, 71, 69, 67, 66, 67, 69, 71, 69, 66, 67];

pub fn log_with_tune() -> Log {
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

#[test]
fn an_excerpt_has_its_own_notes_key_and_title() {
    let log = Log::new();
    let flat = TUNE.map(|key| key - 2);
    let sitting =
        [midi::melody(&TUNE, 500), midi::later(&midi::melody(&flat, 500), 10_000)].concat();
    log.write("sitting.mid", midi::file(&sitting));
    log.ok("import sitting.mid");
    let onsets = log.column("quantise 1 --from 0:10 --to 12 --format csv", "onset_s");
    assert_eq!(
        onsets.iter().map(|onset| onset.parse().unwrap()).collect::<Vec<f64>>(),
        [10.0, 10.5, 11.0, 11.5]
    );
    assert_eq!(
        log.column("query 'SELECT min(seq) AS first FROM quantised_notes' --format csv", "first"),
        ["16"]
    );
    log.ok("quantise 1 --from 9 --title 'Evening & night' -o page.musicxml");
    let page = std::fs::read_to_string(log.path("page.musicxml")).unwrap();
    assert!(
        page.contains("<fifths>-1</fifths>") && page.contains(">Evening &amp; night<"),
        "{page}"
    );
    assert!(log.fails("quantise 1 --from 1:00").contains("it lasts 17.900 seconds"));
    assert!(log.fails("quantise 1 --from 5 --to 2").contains("earlier than --to"));
    log.assert_sound();
}

#[test]
fn a_take_that_hardly_fits_its_grid_is_called_doubtful_and_not_steady() {
    let log = Log::new();
    log.write("free.mid", midi::file(&midi::melody(&TUNE, 463)));
    log.ok("import free.mid");
    let summary = log.ok("quantise 1 --beats file");
    assert!(summary.contains("Doubtful") && !summary.contains("steady"), "{summary}");
    assert!(!log_with_tune().ok("quantise 1 --beats file").contains("Doubtful"));
}

#[test]
fn a_take_that_hardly_fits_its_score_is_called_doubtful() {
    let log = Log::new();
    let song = midi::wandering(1, 120);
    log.write("song.mid", midi::file(&song));
    log.write(
        "take.mid",
        midi::file(&[song, midi::later(&midi::wandering(2, 100), 30_000)].concat()),
    );
    log.ok("song add song.mid");
    log.ok("import take.mid");
    let summary = log.ok("quantise 1 --beats score");
    assert!(summary.contains("Doubtful") && !summary.contains("steady"), "{summary}");
    assert!(!log.ok("quantise 1 --beats score --to 30").contains("Doubtful"));
}

#[test]
fn the_file_rule_keeps_its_grid_and_its_bar_numbers() {
    let log = Log::new();
    log.write("air.mid", Played::new("3/4").upbeat("1/4", 1.0).right("G4:1/3 A4 B4 C5:3").file());
    log.ok("import air.mid");
    for (beats, second, bar) in [("auto", "0.333333", "0"), ("file", "0.375", "1")] {
        assert_eq!(
            log.column(&format!("quantise 1 --beats {beats} --format csv"), "start_quarter")[1],
            second
        );
        assert_eq!(log.column("export beats", "bar")[0], bar);
    }
}
