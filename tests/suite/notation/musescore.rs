//! Running MuseScore, for which a shell script stands in.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::commands::log_with_tune;
use crate::common::{Log, Outcome};

const MINUET: &str = include_str!("../../../examples/songs/minuet-in-g.musicxml");

/// Runs a command without a display. The script gets `-o`, the file to write and the file to read.
fn run(log: &Log, line: &str, script: &str) -> Outcome {
    let program = log.write("bin/mscore", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    Outcome::of(log.command(line).env("PIANOLOG_MUSESCORE", program).env_remove("DISPLAY"), b"")
}

fn text(log: &Log, name: &str) -> String {
    fs::read_to_string(log.path(name)).unwrap()
}

#[test]
fn a_pdf_is_what_musescore_makes_of_the_page() {
    let log = log_with_tune();
    log.write("minuet.musicxml", MINUET);
    log.ok("song add minuet.musicxml");
    for line in ["quantise 1 -o page.pdf", "report bars --song 1 -o page.pdf"] {
        assert_eq!(run(&log, line, r#"{ echo %PDF; cat "$3"; } > "$2""#).code, Some(0));
        let page = text(&log, "page.pdf");
        assert!(page.starts_with("%PDF") && page.contains("<score-partwise"), "{line}");
    }
}

#[test]
fn a_whole_pdf_is_taken_though_musescore_aborts_and_half_of_one_is_not() {
    let log = log_with_tune();
    let line = "quantise 1 -o page.pdf";
    let cut = run(&log, line, r#"echo %PDF > "$2"; echo out of memory >&2; exit 134"#);
    assert!(cut.code == Some(1) && cut.stderr.contains("out of memory"), "{cut:?}");
    assert!(!log.path("page.pdf").exists());
    assert_eq!(run(&log, line, r#"echo %PDF %%EOF > "$2"; exit 134"#).code, Some(0));
    assert_eq!(text(&log, "page.pdf"), "%PDF %%EOF\n");
}

#[cfg(target_os = "linux")]
#[test]
fn musescore_is_found_on_the_path_and_needs_no_display() {
    let log = log_with_tune();
    let line = "quantise 1 -o page.pdf";
    let on_path = |line: &str| {
        let mut command = log.command(line);
        Outcome::of(command.env_remove("PIANOLOG_MUSESCORE").env("PATH", log.path("bin")), b"")
    };
    log.write("scores/study.mscx", "<museScore/>");
    for line in [line, "song add scores"] {
        assert!(on_path(line).stderr.contains("MuseScore, which was not found"), "{line}");
    }
    let misnamed = Outcome::of(log.command(line).env("PIANOLOG_MUSESCORE", "nowhere"), b"");
    assert!(misnamed.code == Some(1) && misnamed.stderr.contains("nowhere"), "{misnamed:?}");

    run(&log, line, r#"echo on $QT_QPA_PLATFORM $MU_QT_QPA_PLATFORM > "$2""#);
    assert_eq!(text(&log, "page.pdf"), "on offscreen offscreen\n");
    assert_eq!(on_path(line).code, Some(0));
}

#[test]
fn a_musescore_file_is_added_once_and_then_needs_musescore_no_more() {
    let log = Log::new();
    log.write("scores/a.mscx", "<museScore/>");
    log.write("scores/b.musicxml", MINUET);
    for day in ["2026-03-01", "2026-03-02"] {
        let date = format!("\n<encoding-date>{day}</encoding-date>\n<part-list>");
        log.write("export", MINUET.replace("<part-list>", &date));
        let line = if day.ends_with('1') { "song add scores" } else { "song add scores/a.mscx" };
        let added = run(&log, line, r#"case "$3" in *.mscx) cp export "$2";; esac"#);
        assert_eq!(added.code, Some(0), "{added:?}");
        log.ok("song edit 1 --title Renamed");
        assert_eq!(log.column("song list --format csv", "title"), ["Renamed"]);
    }
    log.ok("reanalyse");
    log.ok("log 1");
    assert_eq!(log.presses(), 101);
    log.assert_sound();
}
