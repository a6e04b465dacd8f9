//! Seeded properties of the whole log, in memory.

mod merging;
#[expect(dead_code, reason = "the tests of the binary use the rest")]
#[path = "../../tests/common/midi.rs"]
mod midi;

use chrono::{DateTime, TimeDelta};
use fastrand::Rng;

use super::*;
use crate::model::{
    BeatChoice, HandSpan, Keyboard, Micros, Piano, PianoId, Player, PlayerId, QuantiseOptions,
    SESSION_GAP, SongChoice, SongId, Tally, Totals,
};
use crate::store::Detail;

const TUNE: &[u8] = b"400 1 6 C4\n400 1 7 D4\n400 2 1 C1 8 E4\n400 1 10 G4\n";

fn add_songs(log: &mut Tracker, name: &str, bytes: &[u8]) -> Result<()> {
    let file = Input::Bytes(name.into(), bytes.into());
    log.add_song_files(vec![file], &SongOptions::default(), |_, _, _| {})
}

/// Within a few hours around a midnight, so that sessions often join and days often change.
fn some_time(random: &mut Rng) -> When {
    let time = "2026-03-01T22:00:00+01:00".parse::<DateTime<_>>().unwrap()
        + TimeDelta::minutes(random.i64(0..300));
    if random.u8(..6) == 0 { When::Date(time.date_naive()) } else { When::Exact(time) }
}

fn sometimes<T>(random: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (random.u8(..3) == 0).then(|| value(random))
}

fn some_changes(random: &mut Rng) -> Edit {
    let song = |random: &mut Rng| {
        [SongChoice::Recognise, SongChoice::NoSong, SongChoice::Given(SongId(random.i64(1..4)))]
            [random.usize(..3)]
    };
    let of_logged = random.u8(..3) == 0;
    Edit {
        at: sometimes(random, some_time),
        piano: sometimes(random, |random| PianoId(random.i64(1..=2))),
        player: sometimes(random, |random| PlayerId(random.i64(1..=2))),
        song: sometimes(random, song),
        times: sometimes(random, |random| random.u32(..4)).filter(|_| of_logged),
        length: sometimes(random, |random| Micros::from_secs(random.i64(0..5000)))
            .filter(|_| of_logged),
        note: sometimes(random, |_| "note".into()),
    }
}

/// Many of these are refused, which must change nothing either.
fn do_something(log: &mut Tracker, random: &mut Rng) -> Result<()> {
    let any = random.choice(log.performances(&Filter::default())?);
    let (song, name) = (random.choice(log.songs()?), format!("Name {}", random.u8(..3)));
    match (random.u8(..28), any, song) {
        (0 | 1, ..) => log.reanalyse(&Filter::default(), |_| {}).map(drop),
        (2, ..) => log.change_settings(|settings| settings.day_ends_at = random.u8(..4)),
        (3, Some(any), _) => {
            let options = QuantiseOptions { beats: BeatChoice::File, ..Default::default() };
            log.quantise(any.id, &options).map(drop)
        }
        (4, _, Some(song)) => log.add_goal(song.id, &Default::default()).map(drop),
        (5, ..) => log.add_player(&name, HandSpan::SMALL).map(drop),
        (6, ..) => {
            let (hand_span, minutes) = (HandSpan::SMALL, Some(random.u16(1..60)));
            let player = log.players()?.remove(0);
            log.update_player(&Player { hand_span, daily_goal_minutes: minutes, ..player })
        }
        (7, ..) => {
            let rows = (0..random.u8(1..4))
                .map(|day| format!("2026-03-0{},{}\n", day + 1, random.u8(1..3)));
            let diary = format!("date,minutes\n{}", String::from_iter(rows));
            log.import_bytes("diary.csv", diary.as_bytes(), &Default::default()).map(drop)
        }
        (8, ..) => {
            let folder = tempfile::tempdir().unwrap();
            let mut other = log_with_two_of_each(&folder.path().join("Other.db"));
            (0..4).for_each(|_| drop(play_or_edit(&mut other, random)));
            log.merge(&[folder.path()], &Default::default(), |_| {}).map(drop)
        }
        _ => play_or_edit(log, random),
    }
}

fn play_or_edit(log: &mut Tracker, random: &mut Rng) -> Result<()> {
    let Edit { piano, player, .. } = some_changes(random);
    let (at, seed) = (Some(some_time(random)), random.u64(..4));
    let any = random.choice(log.performances(&Filter::default())?);
    let song = random.choice(log.songs()?).map(|song| song.id);
    let options =
        ImportOptions { at, piano, player, again: random.u8(..3) == 0, ..ImportOptions::default() };
    match (random.u8(..16), any) {
        // The same few files, at various stages of growth.
        (0..3, _) => log
            .import_bytes(
                "take.mid",
                &midi::file(&midi::wandering(seed, 60)[..random.usize(30..=60)]),
                &options,
            )
            .map(drop),
        (3, _) => log.import_bytes("tune.txt", TUNE, &options).map(drop),
        (4..6, _) => {
            let length = sometimes(random, |random| Micros::from_secs(random.i64(0..4000)));
            log.log(&LogEntry {
                song,
                times: Some(random.u32(..3)),
                length,
                at,
                piano,
                player,
                note: None,
            })
            .map(drop)
        }
        (6, _) => add_songs(log, "song.mid", &midi::file(&midi::wandering(seed, 60))),
        (7, _) => song.map_or(Ok(()), |song| log.remove_song(song)),
        (8, _) => log
            .log(&LogEntry {
                length: Some(Micros::from_secs(900)),
                at,
                note: Some("typed".into()),
                ..LogEntry::default()
            })
            .map(drop),
        (9, _) => {
            let keys = ["C2-C7", "C3-C5"][random.usize(..2)].parse().unwrap();
            log.update_piano(&Piano { keys, ..log.pianos()?.remove(1) })
        }
        (10, _) => log
            .add_service(&studio::services::ServiceEntry {
                piano,
                at,
                kind: Some(crate::model::ServiceKind::Regulation),
                ..Default::default()
            })
            .map(drop),
        (11..13, Some(any)) => log.edit_performance(any.id, &some_changes(random)).map(drop),
        (13, Some(any)) => log.edit_sessions(&[any.session], &some_changes(random)).map(drop),
        (14, Some(any)) => log.remove_performances(&[any.id]),
        (_, any) => any.map_or(Ok(()), |any| log.remove_sessions(&[any.session])),
    }
}

fn assert_consistent(log: &Tracker, seed: u64) {
    assert_eq!(log.check().unwrap(), Findings::default(), "seed {seed}");
    let (all, sessions) = (Filter::default(), log.sessions(&Filter::default()).unwrap());
    let sum = |parts: Vec<Totals>| {
        let mut sum = Totals::default();
        parts.into_iter().for_each(|part| sum += part);
        sum
    };
    let whole = log.totals(&all).unwrap();
    assert_eq!(sum(sessions.iter().map(|session| session.totals).collect()), whole, "seed {seed}");
    assert_eq!(
        sum(log.performances(&all).unwrap().iter().map(|played| played.totals).collect()),
        whole,
        "seed {seed}"
    );
    let timed: Vec<_> = sessions.iter().filter(|session| session.started_at.has_time()).collect();
    for (one, other) in timed.iter().flat_map(|one| timed.iter().map(move |other| (one, other))) {
        if one.id != other.id
            && (&one.piano, &one.player) == (&other.piano, &other.player)
            && one.started_at <= other.started_at
        {
            assert!(
                other.started_at.utc() - one.ended_at.utc() >= SESSION_GAP,
                "seed {seed}: {one:?} and {other:?}"
            );
        }
    }
}

#[test]
fn totals_equal_the_sum_of_their_parts_after_any_mix_of_changes() {
    let mut succeeded = 0;
    for seed in 0..16 {
        let (mut log, mut random) = (Tracker::in_memory().unwrap(), Rng::with_seed(seed));
        log.add_piano("Small", "C2-C7".parse::<Keyboard>().unwrap()).unwrap();
        log.add_player("Pupil", HandSpan::SMALL).unwrap();
        add_songs(&mut log, "tune.txt", TUNE).unwrap();
        for _ in 0..50 {
            match do_something(&mut log, &mut random) {
                Ok(()) => succeeded += 1,
                Err(error) => assert!(!error.is_of_log(), "seed {seed}: {error}"),
            }
            assert_consistent(&log, seed);
        }
        let sessions: Vec<_> =
            log.sessions(&Filter::default()).unwrap().iter().map(|session| session.id).collect();
        log.remove_sessions(&sessions).unwrap();
        let left = log.store.read(|db| db.total(&Scope::default(), Detail::Everything)).unwrap();
        assert_eq!(left, Tally::default(), "seed {seed}");
    }
    assert!(succeeded > 500, "only {succeeded} changes were accepted");
}

#[test]
fn sessions_do_not_depend_on_the_order_of_import() {
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut takes: Vec<_> = (0..12)
            .map(|take| (midi::file(&midi::wandering(take, 8)), some_time(&mut random)))
            .collect();
        let mut sessions_in_a_new_order = || {
            random.shuffle(&mut takes);
            let mut log = Tracker::in_memory().unwrap();
            for (bytes, at) in &takes {
                log.import_bytes(
                    "take.mid",
                    bytes,
                    &ImportOptions { at: Some(*at), ..ImportOptions::default() },
                )
                .unwrap();
            }
            let sessions = log.sessions(&Filter::default()).unwrap().into_iter();
            let mut found: Vec<_> = sessions
                .map(|each| {
                    (
                        each.started_at,
                        each.ended_at,
                        each.performances,
                        each.totals.sums().collect::<Vec<_>>(),
                    )
                })
                .collect();
            found.sort();
            found
        };
        let first = sessions_in_a_new_order();
        assert!((2..12).contains(&first.len()), "seed {seed} has {} sessions", first.len());
        assert_eq!(first, sessions_in_a_new_order(), "seed {seed}");
    }
}

#[test]
fn quantising_twice_changes_nothing() {
    for seed in 0..12 {
        let (mut log, mut random) = (Tracker::in_memory().unwrap(), Rng::with_seed(seed));
        let uneven = |press: midi::Press| midi::Press {
            at: press.at + random.u32(..120),
            length: random.u32(1..130),
            ..press
        };
        let played =
            midi::file(&midi::wandering(seed, 40).into_iter().map(uneven).collect::<Vec<_>>());
        let again = ImportOptions { again: true, ..ImportOptions::default() };
        let grid =
            [None, Some("1/16"), Some("1/8t")][random.usize(..3)].map(|grid| grid.parse().unwrap());
        let options =
            QuantiseOptions { beats: BeatChoice::File, grid, ..QuantiseOptions::default() };
        let id = log.import_bytes("take.mid", &played, &again).unwrap().performances[0];
        let before = log.store.read(|db| db.recording(id)).unwrap();
        let once = log.quantise(id, &options).unwrap();
        assert_eq!(
            log.quantise(id, &options).unwrap().quantisation,
            once.quantisation,
            "seed {seed}"
        );
        assert_eq!(log.store.read(|db| db.recording(id)).unwrap(), before, "seed {seed}");

        let written =
            log.import_bytes("quantised.txt", &once.to_event_text(), &again).unwrap().performances
                [0];
        assert_eq!(
            log.quantise(written, &options).unwrap().to_event_text(),
            once.to_event_text(),
            "seed {seed}"
        );
    }
}

fn log_with_two_of_each(path: &Path) -> Tracker {
    let mut log = Tracker::open(path).unwrap();
    log.add_piano("Small", "C2-C7".parse::<Keyboard>().unwrap()).unwrap();
    log.add_player("Pupil", HandSpan::SMALL).unwrap();
    add_songs(&mut log, "tune.txt", TUNE).unwrap();
    log
}

/// Everything that lists and exports show, ids included.
fn everything(log: &Tracker) -> String {
    let all = &Filter::default();
    let mut notes = Vec::new();
    log.each_note(all, |note| {
        notes.push(format!("{note:?}"));
        Ok(())
    })
    .unwrap();
    log.each_beat(all, |beat| {
        notes.push(format!("{beat:?}"));
        Ok(())
    })
    .unwrap();
    let performances = log.performances(all).unwrap();
    let sources: Vec<_> = performances.iter().map(|each| log.source(each.id).ok()).collect();
    let lists = (log.sessions(all), log.songs(), log.pianos(), log.players(), log.services(all));
    let lists = (lists, log.goals(None), log.settings());
    format!(
        "{lists:?} {performances:?} {:?} {notes:?} {sources:?}",
        (log.wear(all), log.travel(all))
    )
}

fn latest_step(log: &mut Tracker) -> String {
    let keep = |step: &mut String, row: &[SqlValue]| {
        *step = format!("{row:?}");
        Ok(())
    };
    log.query("SELECT max(id) FROM undo_steps WHERE what IS NOT NULL", |_| Ok(String::new()), keep)
        .unwrap()
}

#[test]
fn any_command_followed_by_undo_leaves_every_export_as_it_was() {
    let mut undone = 0;
    for seed in 0..10 {
        let (mut log, mut random) =
            (log_with_two_of_each(Path::new(Tracker::IN_MEMORY)), Rng::with_seed(seed));
        let mut states = Vec::new();
        for _ in 0..50 {
            let (before, step) = (everything(&log), latest_step(&mut log));
            let outcome = do_something(&mut log, &mut random);
            if latest_step(&mut log) == step {
                assert!(everything(&log) == before, "seed {seed}: {outcome:?} made no step");
                continue;
            }
            states.push(before);
            let back = if random.u8(..3) == 0 { random.usize(1..3) } else { 0 };
            undone += undo_to(&mut log, &mut states, back, seed);
        }
        undone += undo_to(&mut log, &mut states, usize::MAX, seed);
    }
    assert!(undone > 200, "only {undone} changes were undone");
}

/// Undoes up to so many steps, each of which must lead to the last of the states. Gives how many.
fn undo_to(log: &mut Tracker, states: &mut Vec<String>, steps: usize, seed: u64) -> usize {
    let earlier = states.split_off(states.len().saturating_sub(steps));
    for before in earlier.iter().rev() {
        let (what, after) = (log.undo().unwrap().unwrap(), everything(log));
        let same =
            after.bytes().zip(before.bytes()).take_while(|(one, other)| one == other).count();
        let near =
            |text: &str| String::from_iter(text.chars().skip(same.saturating_sub(100)).take(400));
        assert!(after == *before, "seed {seed}: {what}: {}\nwas {}", near(&after), near(before));
        assert_consistent(log, seed);
    }
    earlier.len()
}
