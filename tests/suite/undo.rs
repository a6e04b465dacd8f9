//! Undo takes back any change, and what is erased is gone.

use std::fs;
use std::io::Read;

use crate::common::midi::{file, later, wandering};
use crate::common::{Log, holds};
use rusqlite::Connection;

const TAKE: &str = "2026-03-02 16.00.00.mid";

fn exports(log: &Log) -> String {
    let lists = ["song", "player", "piano", "goal"].map(|what| format!("{what} list --format csv"));
    let exports = ["performances", "wear", "services"].map(|what| format!("export {what}"));
    lists.iter().chain(&exports).map(|line| log.ok(line)).chain([log.ok("config")]).collect()
}

fn set_back_steps(log: &Log, days: i64) {
    let sql = "UPDATE undo_steps SET at_us = (unixepoch() - ? * 86400) * 1000000";
    Connection::open(log.db()).unwrap().execute(sql, [days]).unwrap();
}

/// The presses in all the files that a log keeps.
fn kept_presses(log: &Log, name: &str) -> i64 {
    let (other, db) = (Log::new(), Connection::open(log.path(name)).unwrap());
    let mut sources = db.prepare("SELECT zlib FROM sources").unwrap();
    for zlib in sources.query_map([], |row| row.get::<_, Vec<u8>>(0)).unwrap() {
        let mut bytes = Vec::new();
        flate2::read::ZlibDecoder::new(&zlib.unwrap()[..]).read_to_end(&mut bytes).unwrap();
        other.feed("import -", bytes);
    }
    other.presses()
}

#[test]
fn every_kind_of_command_is_taken_back_in_turn() {
    let (log, pupil) = (Log::new(), Log::new());
    log.write(TAKE, file(&wandering(1, 40)));
    log.write("longer.mid", file(&wandering(1, 60)));
    pupil.ok("log --minutes 10 --at 2026-03-04");
    log.write("pupil.db", fs::read(pupil.db()).unwrap());
    log.ok("log --minutes 30 --at 2026-03-02");
    let mut states = Vec::new();
    for line in [
        "song add --title Etude",
        &format!("import '{TAKE}'"),
        "import longer.mid",
        "merge pupil.db --player Pupil",
        "piano add Stage --keys 61",
        "goal add --song Etude",
        "config goal 20",
        "piano service --kind tuning",
        "session rm 1 --yes",
    ] {
        states.push((line.to_owned(), exports(&log)));
        log.ok(line);
    }
    for (line, before) in states.into_iter().rev() {
        assert_ne!(exports(&log), before, "{line}");
        log.ok("undo");
        assert_eq!(exports(&log), before, "{line}");
    }
    log.assert_sound();
    log.ok(&format!("import '{TAKE}'"));
    log.ok("merge pupil.db --player Pupil");
    assert_eq!((log.presses(), log.rows("export performances").len()), (40, 3));
}

#[cfg(unix)]
#[test]
fn a_recorders_takes_are_no_steps_and_block_none() {
    let log = Log::new();
    log.ok("log --minutes 5");
    log.ok("piano add Stage");
    log.ok("session edit 1 --note slowly");
    log.feed("record --device -", crate::common::recorder::tapped(&[60, 62, 64]));
    for undone in ["session", "piano", "logging"] {
        let said = log.ok("undo");
        assert!(said.contains(undone), "{said}");
    }
    assert_eq!(log.column("export performances", "presses"), ["3"]);
    log.assert_sound();
}

#[test]
fn the_order_of_steps_depends_on_no_clock() {
    let log = Log::new();
    log.ok("log --minutes 5 --at 2026-03-01");
    set_back_steps(&log, -2000);
    log.ok("log --minutes 6 --at 2026-03-02");
    log.ok("undo");
    assert_eq!(log.column("export sessions", "logged_s"), ["300.000"]);
}

#[test]
fn the_steps_of_a_format_2_log_can_still_be_undone() {
    let log = Log::new();
    Connection::open(log.db()).unwrap().execute_batch(include_str!("../logs/v2/log.sql")).unwrap();
    set_back_steps(&log, 1);
    let before = log.rows("export performances").len();
    assert!(log.ok("undo").contains("performance 4"));
    assert_eq!(log.rows("export performances").len(), before + 1);
    for _ in 0..7 {
        log.ok("undo");
        log.assert_sound();
    }
    assert!(log.ok("song list").contains("Étude"));
    assert!(log.ok("export sessions").contains("légato"));
}

#[test]
fn a_forgotten_take_is_known_again_by_a_hash_alone() {
    let log = Log::new();
    let name = format!("Secret/Secret {TAKE}");
    log.write(&name, file(&wandering(1, 40)));
    log.ok("import Secret");
    log.ok("performance edit 1 --note Secret");
    log.ok("performance rm 1 --yes");
    assert_eq!(kept_presses(&log, "log.db"), 40);
    log.ok("undo --forget");
    assert!(!holds(&log.db(), b"Secret"));
    assert_eq!(kept_presses(&log, "log.db"), 0);
    let keys = Vec::from_iter(wandering(1, 8).iter().map(|press| press.key));
    let bytes = fs::read(log.db()).unwrap();
    for stride in 1..=8 {
        let has_keys = |part: &[u8]| part.iter().step_by(stride).eq(&keys);
        assert!(!bytes.windows(stride * keys.len()).any(has_keys), "{stride}");
    }

    // Other bytes, so that it has to be known by its notes.
    log.write("again.mid", [&file(&wandering(1, 40))[..], b"\n"].concat());
    assert!(log.ok("import again.mid").contains("Nothing new"));
}

#[test]
fn a_removed_take_is_cut_out_of_a_file_that_has_others() {
    let log = Log::new();
    log.write(TAKE, file(&[wandering(1, 40), later(&wandering(2, 30), 200_000)].concat()));
    log.ok(&format!("import '{TAKE}'"));
    log.ok("performance rm 1 --yes");
    log.ok("backup copy.db");
    assert_eq!((kept_presses(&log, "log.db"), kept_presses(&log, "copy.db")), (70, 30));
    log.ok("undo --forget");
    assert_eq!(kept_presses(&log, "log.db"), 30);
    let notes = log.ok("export notes");
    log.ok("reanalyse");
    assert!(log.ok(&format!("import '{TAKE}'")).contains("Nothing new"));
    assert_eq!(log.ok("export notes"), notes);
    log.assert_sound();
}

#[test]
fn a_backup_never_holds_what_was_removed_and_the_log_does_for_thirty_days() {
    let log = Log::new();
    log.ok("log --minutes 5 --note Secret");
    log.ok("session rm 1 --yes");
    log.ok("backup copy.db");
    assert!(!holds(&log.path("copy.db"), b"Secret"));
    for (days, is_held) in [(29, true), (31, false)] {
        set_back_steps(&log, days);
        log.ok("log --minutes 1");
        assert_eq!(holds(&log.db(), b"Secret"), is_held, "{days}");
    }
}

#[test]
fn forgetting_beside_a_reader_does_not_claim_to_have_erased() {
    let log = Log::new();
    log.ok("log --minutes 5 --note Secret");
    log.ok("session rm 1 --yes");
    let reader = Connection::open(log.db()).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM undo_steps").unwrap();
    assert!(log.fails("undo --forget").contains("reading"));
    reader.execute_batch("COMMIT").unwrap();
    log.ok("undo --forget");
    assert!(!holds(&log.db(), b"Secret"));
}
