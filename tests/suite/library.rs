//! The public Rust interface, as another program uses it. What compiles here must go on compiling.

use crate::common::midi::{file, melody};
use pianolog::import::ImportOutcome;
use pianolog::log::{LogEntry, SessionId};
use pianolog::music::{Hand, HandSpan, Keyboard, Micros, NoteNames};
use pianolog::{ErrorKind, Filter, ImportOptions, Tracker, When};

fn day(text: &str) -> Option<When> {
    Some(When::Date(text.parse::<pianolog::chrono::NaiveDate>().unwrap()))
}

#[test]
fn wear_belongs_to_a_piano_and_travel_to_a_player() -> pianolog::Result<()> {
    let mut log = Tracker::in_memory()?;
    let stage = log.add_piano("Stage", "C2-C7".parse::<Keyboard>().unwrap())?;
    let pupil = log.add_player("Pupil", HandSpan::SMALL)?;
    let song = crate::common::add_songs(&mut log, "leap.txt", b"100 1 6 C4\n100 1 6 C5\n")?
        .added
        .remove(0);

    let mut entry = LogEntry::default();
    (entry.song, entry.times, entry.length) =
        (Some(song.id), Some(3), Some(Micros::from_secs(600)));
    (entry.player, entry.at) = (Some(pupil.id), day("2026-03-01"));
    assert_eq!(log.log(&entry)?.totals.presses, 6);

    let mut options = ImportOptions::default();
    (options.piano, options.at) = (Some(stage.id), day("2026-03-02"));
    let take = file(&melody(&[60, 60, 64], 500));
    assert!(matches!(log.import_bytes("take.mid", &take, &options)?.outcome, ImportOutcome::Added));
    assert!(matches!(log.import_bytes("copy.mid", &take, &options)?.outcome, ImportOutcome::Known));

    let mut on_stage = Filter::default();
    on_stage.piano = Some(log.find_piano("stage")?.id);
    let wear = log.wear(&on_stage)?;
    let most = wear.keys.iter().max_by_key(|key| key.presses).unwrap();
    assert_eq!(
        (wear.keys.len(), most.key.name(NoteNames::Solfege), most.presses),
        (61, "Do4".into(), 2)
    );

    let mut by_pupil = Filter::default();
    by_pupil.player = Some(log.find_player("PUPIL")?.id);
    assert_eq!(log.travel(&by_pupil)?.of_hand(Hand::Right).inches(), 3.0 * 35.0);
    assert_eq!(log.practice(&by_pupil)?.totals.practice().seconds(), 600.0);

    let travel = serde_json::to_value(log.travel(&by_pupil)?).unwrap();
    assert_eq!(travel["totals"]["travel"], 105.0);
    assert_eq!(travel["fingers"][5]["finger"], 6);
    let page = serde_json::to_string(&log.page(&Filter::default(), None)?).unwrap();
    assert!(page.contains(r#""keys":"C2-C7""#) && page.contains(r#""2026-03-02""#), "{page}");

    let sessions: Vec<_> =
        log.sessions(&Filter::default())?.iter().map(|session| session.id).collect();
    log.remove_sessions(&sessions)?;
    assert_eq!(log.wear(&Filter::default())?.presses(), 0);
    assert!(log.check()?.is_sound());
    Ok(())
}

#[test]
fn a_folder_is_imported_into_a_file_that_another_tracker_reads() -> pianolog::Result<()> {
    let home = crate::common::Log::new();
    home.write("takes/good.mid", file(&melody(&[60, 62], 500)));
    home.write("takes/torn.mid", b"MThd");
    let (mut writer, reader) = (Tracker::open(home.db())?, Tracker::open(home.db())?);
    let mut heard = Vec::new();
    let summary =
        writer.import(&[home.path("takes")], &ImportOptions::default(), |_, so_far| {
            heard.push(so_far.done())
        })?;
    assert_eq!(
        (summary.added, summary.failures[0].kind(), heard),
        (1, ErrorKind::Format, vec![1, 2])
    );
    let performance = reader.performances(&Filter::default())?.remove(0);
    assert_eq!(reader.source(performance.id)?, file(&melody(&[60, 62], 500)));
    Ok(())
}

#[test]
fn failures_have_kinds_and_options_that_make_no_sense_are_refused() {
    let mut log = Tracker::in_memory().unwrap();
    assert_eq!(log.match_song("absent").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(log.remove_sessions(&[SessionId(1)]).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(log.session(SessionId(1)).unwrap_err().to_string(), "there is no session 1");
    assert_eq!(log.log(&LogEntry::default()).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(log.add_song(" \n", None).unwrap_err().kind(), ErrorKind::Invalid);
    let mut options = ImportOptions::default();
    options.at = Some(When::Date(pianolog::chrono::NaiveDate::MAX));
    assert_eq!(
        log.import_bytes("tune.txt", b"1\nDo4\n", &options).unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[test]
fn a_tracker_can_move_to_another_thread() {
    let log = Tracker::in_memory().unwrap();
    assert_eq!(std::thread::spawn(move || log.pianos().unwrap().len()).join().unwrap(), 1);
}

#[test]
fn a_cancelled_import_keeps_what_it_stored_and_is_completed_later() -> pianolog::Result<()> {
    let home = crate::common::Log::new();
    for seed in 0..300 {
        home.write(&format!("takes/{seed}.mid"), file(&crate::common::midi::wandering(seed, 12)));
    }
    let (mut log, takes) = (Tracker::in_memory()?, [home.path("takes")]);
    let cancel = log.canceller();
    let stopped = log.import(&takes, &ImportOptions::default(), |_, _| cancel.cancel());
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);

    cancel.reset();
    let stored = log.performances(&Filter::default())?.len();
    assert!((1..300).contains(&stored), "{stored}");
    assert_eq!(log.import(&takes, &ImportOptions::default(), |_, _| {})?.added, 300 - stored);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_recording_is_a_stream_of_notes_and_stored_takes() -> pianolog::Result<()> {
    use std::io::Write;

    use pianolog::piano::{MidiEndpoint, RecordEvent, RecordOptions};

    let home = crate::common::Log::new();
    assert!(
        std::process::Command::new("mkfifo").arg(home.path("piano")).status().unwrap().success()
    );
    let mut piano =
        std::fs::File::options().read(true).write(true).open(home.path("piano")).unwrap();
    let (log, mut options) = (Tracker::open(home.db())?, RecordOptions::default());
    options.input = MidiEndpoint::Device(home.path("piano"));

    let recording = log.record(&options)?;
    let (stopper, mut heard, mut stored) = (recording.stopper(), Vec::new(), 0);
    for event in recording {
        match event {
            RecordEvent::Connected(_) => {
                piano.write_all(&crate::common::recorder::tapped(&[60, 64])).unwrap()
            }
            RecordEvent::Note(note) => {
                heard.push((note.key.name(NoteNames::Solfege), note.velocity.is_some()));
                if heard.len() == 4 {
                    stopper.stop();
                }
            }
            RecordEvent::Stored(take) => stored += take.map(|_| 1)?,
            _ => {}
        }
    }
    let played = [("Do4", true), ("Do4", false), ("Mi4", true), ("Mi4", false)];
    assert_eq!(heard, played.map(|(key, is_down)| (key.to_owned(), is_down)));
    assert_eq!((stored, log.wear(&Filter::default())?.presses()), (1, 2));
    Ok(())
}

#[test]
fn errors_and_warnings_name_flags_and_commands_only_in_their_hints() {
    let mut log = Tracker::in_memory().unwrap();
    let mut options = ImportOptions::default();
    options.at = day("2026-03-01");
    let diary = log.import_bytes("diary.csv", b"date,minutes\n2026-03-02,20\n", &options).unwrap();
    let ambiguous = log.import_bytes("other.csv", b"date,minutes\n02/03/2026,20\n", &options);
    let (warning, error) = (&diary.warnings[0], ambiguous.unwrap_err());
    for (message, flag) in [(warning, "--at"), (error.message(), "--date-order")] {
        assert!(!message.to_string().contains("--"), "{message}");
        assert!(message.hint().unwrap().contains(flag) && format!("{message:#}").contains(flag));
    }

    // A user's own words are never taken for a hint.
    let error = log.find_player("Ann; hint: Bea").unwrap_err();
    assert_eq!(error.to_string(), r#"there is no player "Ann; hint: Bea""#);
}
