//! The repertoire: adding and logging songs, and finding them in recordings.

use crate::common::Log;

/// A log with the sample files beside it.
fn with_samples() -> Log {
    let log = Log::new();
    log.write("minuet.musicxml", include_bytes!("../../examples/songs/minuet-in-g.musicxml"));
    log.write("ode.txt", include_bytes!("../../examples/songs/Ode to Joy.txt"));
    log.write("sitting.mid", include_bytes!("../../examples/practice/2026-03-02 18.30.00.mid"));
    log.write("run.mid", include_bytes!("../../examples/practice/2026-03-09 19.00.00.mid"));
    log
}

fn songs_heard(log: &Log) -> Vec<String> {
    let mut songs = log.column("export notes", "song");
    songs.dedup();
    songs
}

#[test]
fn a_logged_song_counts_its_version_so_many_times_through_edits_and_removal() {
    let log = Log::new();
    log.write("old.txt", "100 1 6 C4\n100 1 6 C5\n");
    log.write("new.txt", "3\nDo4 Re4 Mi4\n");
    log.ok("song add old.txt --title 'Für Elise'");
    assert_eq!(log.presses(), 0);
    assert_eq!(log.column("song show 1 --format csv", "inches"), ["35"]);
    log.ok("log 'FUR elise' --times 3 --at 2026-03-01");
    assert!(log.fails("song add new.txt --title 'fur elise'").contains("song edit 1 --score"));
    log.ok("song edit 1 --score new.txt");
    log.ok("log 1 --at 2026-03-02");
    log.ok("performance edit 1 --times 4");
    log.ok("song rm 1 --yes");
    log.ok("reanalyse");
    assert_eq!(log.column("export performances", "presses"), ["8", "3"]);
    assert_eq!(log.column("export performances", "inches")[0], "140");
    assert_eq!(log.column("export performances", "song"), ["Für Elise"; 2]);
    log.assert_sound();
}

#[test]
fn a_title_alone_adds_no_wear_until_it_has_a_score() {
    let log = with_samples();
    log.ok("song add --title 'minuet in g'");
    assert!(log.run("log 'Minuet in G' --minutes 5").stderr.contains("adds no wear"));
    assert!(log.fails("log 'Minuette in G'").contains("did you mean \"minuet in g\""));
    assert!(log.fails("log 1 --times 100001").contains("limit"));
    log.ok("song add minuet.musicxml");
    log.ok("log 1");
    assert_eq!(log.column("export performances", "presses"), ["0", "101"]);
    assert_eq!(log.column("song list --format csv", "composer"), ["Christian Petzold"]);
}

#[test]
fn a_folder_of_scores_is_added_once_and_equal_titles_are_told_apart() {
    let log = Log::new();
    let minuet = include_str!("../../examples/songs/minuet-in-g.musicxml");
    log.write("scores/first.musicxml", minuet);
    log.write("scores/second.xml", minuet.replace("<octave>5", "<octave>6"));
    log.write("scores/two tunes.txt", "1\nDo4\n1\nRe4\n0\n");
    log.write("scores/cover.pdf", "%PDF-1.4");
    for _ in 0..2 {
        log.ok("song add scores");
        assert_eq!(
            log.column("song list --format csv", "title"),
            ["Minuet in G", "Minuet in G (second)", "two tunes 1", "two tunes 2"]
        );
    }
    assert!(log.fails("song add scores --title One").contains("--title"));
    assert!(log.fails("import scores/second.xml").contains("song add"));
}

#[test]
fn a_song_added_later_finds_its_playing_and_its_removal_loses_no_wear() {
    let log = with_samples();
    log.ok("import sitting.mid");
    assert!(log.ok("song add minuet.musicxml").contains("pianolog reanalyse"));
    assert_eq!(songs_heard(&log), [""]);
    log.ok("song add ode.txt --reanalyse");
    assert_eq!(songs_heard(&log), ["", "Minuet in G", "ode"]);
    let of_the_ode = log.column("export notes --song ode", "finger_source");
    assert!(of_the_ode.len() > 80 && of_the_ode.iter().all(|source| source == "written"));
    assert_eq!(log.column("export sessions --song ode", "presses"), [of_the_ode.len().to_string()]);

    assert_eq!(log.column("export performances --song ode", "song"), ["ode"]);
    log.ok("quantise 1");
    assert!(
        (1..log.rows("export beats").len() / 2)
            .contains(&log.rows("export beats --song ode").len())
    );

    let figures = || [log.ok("export wear"), log.ok("export travel"), log.ok("export sessions")];
    let before = figures();
    log.ok("song rm ode --yes");
    assert_eq!(figures(), before);
    assert_eq!(songs_heard(&log), ["", "Minuet in G", ""]);
    log.assert_sound();
}

#[test]
fn an_overruling_survives_reanalysis_until_it_is_taken_back() {
    let log = with_samples();
    log.ok("song add minuet.musicxml");
    log.ok("song add --title Warm-up");
    log.ok("import run.mid --song warm-up");
    for (edit, song) in
        [("--note given", "Warm-up"), ("--no-song", ""), ("--recognise", "Minuet in G")]
    {
        log.ok(&format!("performance edit 1 {edit}"));
        assert!(log.ok("reanalyse").contains("0 changed"));
        assert_eq!(songs_heard(&log), [song]);
    }
    assert_eq!(log.column("export notes", "bar").last().unwrap(), "16");
}

#[test]
fn one_run_through_a_song_is_quantised_by_its_score_and_reads_back() {
    let log = with_samples();
    log.ok("import run.mid");
    assert!(log.fails("quantise 1 --beats score").contains("song add"));
    log.ok("song add minuet.musicxml --reanalyse");
    let summary = log.ok("quantise 1 -o played.musicxml --fingering");
    assert!(summary.contains("--beats score") && summary.contains("16 bars of 3/4"), "{summary}");
    log.ok("quantise 1 -o played.mid");
    for name in ["played.musicxml", "played.mid"] {
        log.ok(&format!("song add {name} --title {name}"));
        assert_eq!(log.column(&format!("song show {name} --format csv"), "presses"), ["101"]);
    }
}

#[test]
fn reanalysis_brings_an_older_versions_results_and_totals_up_to_date() {
    let log = with_samples();
    log.ok("import run.mid");
    let today = log.ok("export travel");
    let db = rusqlite::Connection::open(log.db()).unwrap();
    db.execute_batch("UPDATE notes SET finger = 7; UPDATE performances SET analysis_version = 0")
        .unwrap();
    assert!(log.ok("check --repair").contains("older version"));
    assert_ne!(log.ok("export travel"), today);
    assert!(log.ok("reanalyse").contains("1 changed"));
    assert_eq!(log.ok("export travel"), today);
    assert!(!log.ok("check").contains("older version"));
}
