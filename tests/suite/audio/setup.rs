//! Getting the model, and doing without it.

use std::process::Command;

use rustix::pty::{self, OpenptFlags};

use super::*;

/// Runs a command as a user who has set nothing up, and whose own programs are in the log's folder.
fn at_home(log: &Log, line: &str) -> Command {
    let mut command = log.command(line);
    command.env("HOME", log.folder()).env_remove("XDG_CACHE_HOME");
    command.env("PATH", format!("{}:/usr/bin:/bin", log.folder().display()));
    command.env_remove("PIANOLOG_TRANSCRIBER");
    command
}

/// Installs a `pip` that notes its arguments in `asked`, and then runs this line of shell.
fn install_pip(log: &Log, line: &str) {
    let script = format!("#!/bin/sh\necho \"$@\" >>'{}'\n{line}\n", log.path("asked").display());
    fs::set_permissions(log.write("pip", script), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn without_the_model_sound_is_explained_and_a_named_program_still_serves() {
    let log = listening();
    log.write("in/it's $(a) memo.wav", sound(&tune(9, 0, 4), 2));
    log.write("in/take.mid", midi::file(&tune(6, 0, 8)));
    let import = |what: &str, named: &str| {
        Outcome::of(
            at_home(&log, &format!("import {what}")).env("PIANOLOG_TRANSCRIBER", named),
            b"",
        )
    };
    let (named, folder) = (import("\"in/it's \\$(a) memo.wav\"", ""), import("in", ""));
    assert_eq!([named.code, folder.code], [Some(1), Some(0)]);
    for outcome in [named, folder] {
        assert!(outcome.stderr.contains("`pianolog setup transcriber`"), "{outcome:?}");
    }
    assert!(import("in", "absent").stderr.contains("no transcriber absent"));
    assert_eq!(log.presses(), 8);

    let found = import("in", "transcriber");
    assert_eq!((found.code, log.presses()), (Some(0), 12), "{found:?}");
}

#[test]
fn setup_keeps_nothing_but_the_file_with_the_pinned_hash() {
    let log = Log::new();
    log.write("other.whl", "PK");
    for (pip, line, cause) in [
        ("echo PK >transkun-2.0.1-py3-none-any.whl", "setup transcriber", "SHA-256"),
        ("echo 'ERROR: no network' >&2; exit 1", "setup transcriber", "no network"),
        ("", "setup transcriber other.whl", "SHA-256"),
    ] {
        install_pip(&log, pip);
        let outcome = Outcome::of(&mut at_home(&log, line), b"");
        assert!(outcome.code == Some(1) && outcome.stderr.contains(cause), "{outcome:?}");
        assert!(Outcome::of(&mut at_home(&log, "setup"), b"").stdout.contains("Not set up"));
    }
    let asked = "download --no-deps transkun==2.0.1 --only-binary=:all: -d .\n";
    assert_eq!(fs::read_to_string(log.path("asked")).unwrap(), asked.repeat(2));
    assert!(!log.db().exists());
}

#[test]
fn on_a_terminal_the_model_is_offered_for_sound_and_fetched_only_on_a_yes() {
    for (folder, answer, is_fetched) in
        [("all", "y\n", true), ("all", "\n", false), ("all/midi", "y\n", false)]
    {
        let log = Log::new();
        install_pip(&log, "exit 1");
        log.write("all/memo.wav", sound(&tune(9, 0, 4), 2));
        log.write("all/midi/take.mid", midi::file(&tune(6, 0, 8)));
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let terminal = fs::File::options().read(true).write(true).open(name).unwrap();
        rustix::io::write(&master, answer.as_bytes()).unwrap();
        let mut import = at_home(&log, &format!("import {folder}"));
        import.stdin(terminal.try_clone().unwrap()).stderr(terminal).output().unwrap();
        assert_eq!(
            (log.path("asked").exists(), log.presses()),
            (is_fetched, 8),
            "{folder} {answer}"
        );
    }
}
