//! Scales and arpeggios, from a file to the report.

use crate::common::Log;
use crate::common::midi::{Press, file, later, melody, wandering};

/// Two octaves of a major scale, up and down, with both hands.
fn major(tonic: u8, step: u32) -> Vec<Press> {
    let up: Vec<u8> = (0..15)
        .map(|at| tonic + 12 * (at / 7) + [0, 2, 4, 5, 7, 9, 11][usize::from(at % 7)])
        .collect();
    let right: Vec<u8> = up.iter().chain(up.iter().rev().skip(1)).copied().collect();
    let left: Vec<u8> = right.iter().map(|key| key - 12).collect();
    [melody(&left, step), melody(&right, step)].concat()
}

fn import(log: &Log, arguments: &str, runs: &[Vec<Press>]) {
    let presses: Vec<_> = (0..).zip(runs).flat_map(|(at, run)| later(run, at * 9000)).collect();
    assert_eq!(log.feed(&format!("import - {arguments}"), file(&presses)).code, Some(0));
}

fn report(log: &Log, arguments: &str) -> Vec<String> {
    log.ok(&format!("report scales {arguments} --format csv"))
        .lines()
        .skip(1)
        .map(String::from)
        .collect()
}

fn two_weeks() -> Log {
    let log = Log::new();
    log.ok("player add Pupil");
    import(&log, "--at '2026-03-02 10:00'", &[major(67, 200), major(58, 200), wandering(1, 30)]);
    import(&log, "--at '2026-03-09 10:00'", &[major(67, 100)]);
    log
}

#[test]
fn each_scale_has_a_row_in_all_and_by_period() {
    let log = two_weeks();
    let header = "kind,tonic,runs,presses,notes_per_minute,unevenness_ms,last_played,late_note,";
    assert!(log.ok("report scales --format csv").starts_with(header));
    let all =
        ["major,G,2,116,400,0,2026-03-09,,,,,100,4", "major,Bb,1,58,300,0,2026-03-02,,,,,75,4"];
    assert_eq!(report(&log, ""), all);
    assert_eq!(report(&log, "--since 2026-01-01"), all);
    assert_eq!(log.column("report scales --names solfege --format csv", "tonic"), ["Sol", "Sib"]);
    for by in ["session", "day", "week"] {
        let speeds =
            log.column(&format!("report scales --by {by} --format csv"), "notes_per_minute");
        assert_eq!(speeds, ["300", "300", "600"]);
    }
    assert!(log.ok("report scales --by month").contains("Bb major"));
    assert!(log.ok("report scales").contains("C D A E B F# Db Ab Eb F\n"));
    assert!(log.ok("report scales").contains("400  ♩=100 in 4s"));
    assert!(log.ok("report html -o -").contains("300 → 600"));
}

#[test]
fn the_sums_follow_every_correction_and_check_guards_them() {
    let log = two_weeks();
    let all = report(&log, "");
    log.ok("session edit last --player Pupil");
    assert_eq!(report(&log, "--player Pupil"), ["major,G,1,58,600,0,2026-03-09,,,,,150,4"]);
    assert_eq!(report(&log, ""), all);
    log.ok("session rm last --yes");
    assert_eq!(report(&log, "")[0], "major,G,1,58,300,0,2026-03-02,,,,,75,4");
    log.assert_sound();
    for line in ["undo", "reanalyse", "config day-ends-at 4"] {
        log.ok(line);
        assert_eq!(report(&log, ""), all, "{line}");
    }
    rusqlite::Connection::open(log.db())
        .unwrap()
        .execute_batch("UPDATE lifetime_scales SET runs = 9")
        .unwrap();
    assert!(log.fails("check").contains("scales"));
    log.ok("check --repair");
    assert_eq!(report(&log, ""), all);
}

#[test]
fn a_habitually_late_note_is_named() {
    let log = Log::new();
    let mut run = major(60, 150);
    // The right hand's two Fs on the way up.
    [29 + 3, 29 + 10].into_iter().for_each(|at| run[at].at += 30);
    import(&log, "--at 2026-03-01", &vec![run.clone(); 2]);
    assert!(!log.ok("report scales").contains("late"));
    import(&log, "--at 2026-03-02 --again", &vec![run; 2]);
    assert!(report(&log, "")[0].contains(",F,right,up,30,"), "{:?}", report(&log, ""));
    assert!(
        log.ok("report scales")
            .contains("C major: F comes 30 ms late in the right hand, going up.")
    );
}

#[test]
fn typed_in_notes_have_no_timing_and_are_no_scale() {
    let log = Log::new();
    log.feed("import -", "8\nDo4 Re4 Mi4 Fa4 Sol4 La4 Si4 Do5\n");
    assert_eq!(log.presses(), 8);
    assert!(log.ok("report scales").starts_with("No scales"));
}
