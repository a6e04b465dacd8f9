//! Seeded properties of logs that are merged.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use super::*;
use crate::model::{Entity, Kind, PerformanceId};
use crate::tracker::merge::{MergeOptions, MergedLog};
use crate::tracker::repertoire::goals::GoalOptions;

/// A recording at some stage of its growth or with one hand alone, a text, or a diary.
fn some_file(random: &mut Rng) -> (&'static str, Vec<u8>, ImportOptions) {
    let seed = random.u64(..4);
    let at =
        "2026-03-01T18:00:00+01:00".parse::<DateTime<_>>().unwrap() + TimeDelta::days(seed as i64);
    let options = ImportOptions { at: Some(When::Exact(at)), ..Default::default() };
    let (right, left) =
        (midi::wandering(seed, 60), midi::later(&midi::wandering(seed + 9, 60), 90));
    match random.u8(..8) {
        0 => ("tune.txt", TUNE.into(), options),
        // Each has its own name, since a file of one name would correct the one before it.
        1 => {
            let diary = format!("date,minutes\n2026-04-0{0},20\n2026-04-1{0},5\n", seed + 1);
            (["a.csv", "b.csv", "c.csv", "d.csv"][seed as usize], diary.into(), Default::default())
        }
        2 | 3 => ("both.mid", midi::file(&[right, left].concat()), options),
        _ => ("right.mid", midi::file(&right[..random.usize(30..=60)]), options),
    }
}

fn merge(into: &mut Tracker, file: &Path, options: &MergeOptions) -> MergedLog {
    let said = into.merge(&[file], options, |_| {}).unwrap().remove(0);
    assert!(said.failure.is_none(), "{said:?}");
    said
}

#[test]
fn importing_into_one_log_equals_dealing_the_files_among_logs_and_merging() {
    let figures = |log: &Tracker| {
        let all = &Filter::default();
        let takes = log.performances(all).unwrap().len();
        (takes, log.totals(all).unwrap(), log.wear(all).unwrap(), log.travel(all).unwrap())
    };
    for seed in 0..12 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let paths = ["a", "b", "c"].map(|name| folder.path().join(name));
        let mut dealt = paths.each_ref().map(|path| Tracker::open(path).unwrap());
        let mut one = Tracker::in_memory().unwrap();
        for _ in 0..12 {
            let (name, bytes, options) = some_file(&mut random);
            one.import_bytes(name, &bytes, &options).unwrap();
            dealt[random.usize(..3)].import_bytes(name, &bytes, &options).unwrap();
        }
        let ours = Some("default".to_owned());
        let options = MergeOptions { player: ours.clone(), piano: ours, ..Default::default() };
        let mut merged = Tracker::in_memory().unwrap();
        for path in &paths {
            merge(&mut merged, path, &options);
        }
        assert_eq!(figures(&merged), figures(&one), "seed {seed}");
        assert_consistent(&merged, seed);
    }
}

/// One person's log, and what the test has seen them make in it.
struct Person {
    log: Tracker,
    /// A word in everything that they type, and nowhere else.
    mark: String,
    made: Vec<Entity>,
}

impl Person {
    fn new(path: PathBuf, mark: String) -> Self {
        let mut person = Self { log: Tracker::open(path).unwrap(), mark, made: Vec::new() };
        person.made = person.entities().into_keys().collect();
        person
    }

    /// Everything in the log, with its fields.
    fn entities(&mut self) -> BTreeMap<Entity, String> {
        let queries = [
            (Kind::Piano, "id, name, low_key, high_key, serial FROM pianos"),
            (Kind::Player, "id, name FROM players"),
            (Kind::Song, "id, title, state, score_id FROM songs"),
            (Kind::Goal, "id, player_id, song_id, days FROM goals"),
            (
                Kind::Performance,
                "p.id, p.started_us, length_us, p.note, piano_id, player_id
                 FROM performances AS p JOIN sessions AS s ON s.id = session_id",
            ),
        ];
        let mut all = BTreeMap::new();
        for (kind, query) in queries {
            let keep = |_: &mut (), row: &[SqlValue]| {
                let SqlValue::Integer(id) = row[0] else { unreachable!() };
                all.insert(kind.of(id), format!("{row:?}"));
                Ok(())
            };
            self.log.query(&format!("SELECT {query}"), |_| Ok(()), keep).unwrap();
        }
        all
    }

    fn own(&mut self) -> BTreeMap<Entity, String> {
        let mut all = self.entities();
        all.retain(|entity, _| self.made.contains(entity));
        all
    }

    /// Makes, edits or removes something. `player` is whom it is for.
    fn act(&mut self, player: Option<PlayerId>, random: &mut Rng) {
        let before = self.entities();
        let outcome = self.try_to_act(player, random);
        assert!(!outcome.as_ref().is_err_and(|error| error.is_of_log()), "{outcome:?}");
        if outcome.is_ok_and(|makes| makes) {
            let after = self.entities().into_keys();
            self.made.extend(after.filter(|entity| !before.contains_key(entity)));
        }
    }

    fn try_to_act(&mut self, player: Option<PlayerId>, random: &mut Rng) -> Result<bool> {
        let (log, mark) = (&mut self.log, format!("{} {}", self.mark, random.u8(..)));
        let any = random.choice(log.performances(&Filter::default())?).map(|any| any.id);
        let song = random.choice(log.songs()?).map(|song| song.id);
        let own_song = song.filter(|song| self.made.contains(&Kind::Song.of(song.0)));
        let misdated = When::Date(["1970-01-01", "2032-03-01"][random.usize(..2)].parse().unwrap());
        let at = Some(if random.u8(..5) == 0 { misdated } else { some_time(random) });
        let length = Some(Micros::from_secs(random.i64(60..900)));
        let titled = SongOptions { title: Some(mark.clone()), ..Default::default() };
        let edit =
            |log: &mut Tracker, id: PerformanceId, edit| log.edit_performance(id, &edit).map(drop);
        match (random.u8(..13), any, song) {
            (0 | 1, ..) => {
                let take = midi::file(&midi::wandering(random.u64(..), 12));
                let options = ImportOptions { at, player, ..Default::default() };
                log.import_bytes(&format!("{mark}.mid"), &take, &options).map(drop)
            }
            (2 | 3, ..) => {
                let (song, note) = (own_song, Some(mark));
                log.log(&LogEntry { song, length, at, player, note, ..Default::default() })
                    .map(drop)
            }
            (4, ..) => {
                let score = midi::file(&midi::wandering(random.u64(..3), 30));
                let score = Input::Bytes(format!("{mark}.mid"), score.into());
                log.add_song_files(vec![score], &titled, |_, _, _| {})
            }
            (5, _, Some(_)) => own_song.map_or(Ok(()), |song| {
                log.add_goal(song, &GoalOptions { player, ..Default::default() }).map(drop)
            }),
            (6, _, Some(song)) => log.edit_song(song, &titled, None).map(drop),
            (7, _, Some(song)) => log.remove_song(song),
            (8, Some(any), _) => edit(log, any, Edit { note: Some(mark), ..Default::default() }),
            (9, Some(any), _) => edit(log, any, Edit { at, ..Default::default() }),
            (10, Some(any), _) => log.remove_performances(&[any]),
            (11, ..) => {
                let piano = random.choice(log.pianos()?).unwrap();
                log.update_piano(&Piano { serial: Some(mark), ..piano })
            }
            _ => return log.undo().map(|_| false),
        }
        .map(|()| true)
    }

    /// Merges a file from a machine whose clock may be anywhere. Gives how much changed.
    fn receive(&mut self, file: &Path, player: Option<&str>, random: &mut Rng) -> usize {
        let time = UNIX_EPOCH + Duration::from_secs(random.u64(..3_000_000_000));
        File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
        let before = self.own();
        let options = MergeOptions { player: player.map(Into::into), ..Default::default() };
        let said = merge(&mut self.log, file, &options);
        assert_eq!(self.own(), before, "{}: {said:?}", self.mark);
        said.performances + said.corrected + said.removed + said.goals
    }
}

#[test]
fn no_merge_changes_what_a_log_made_and_no_export_holds_anything_of_another_pupil() {
    let (mut merged, mut marks_seen) = (0, 0);
    for seed in 0..6 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let path = |name: &str| folder.path().join(name);
        let mut teacher = Person::new(path("teacher.db"), "Teacher".into());
        (0..6).for_each(|_| teacher.act(None, &mut random));
        let mut pupils = [0, 1, 2].map(|pupil| {
            let own = path(&format!("{pupil}.db"));
            if random.bool() {
                teacher.log.back_up(&own).unwrap();
            }
            Person::new(own, format!("Pupil{pupil}"))
        });
        for _ in 0..90 {
            let which = random.usize(..3);
            let (pupil, sent) = (&mut pupils[which], path(&format!("sent {which}.db")));
            let (name, old) = (pupil.mark.clone(), path(&format!("old {which}.db")));
            let known = teacher.log.find_player(&name).ok().map(|player| player.id);
            match (random.u8(..12), known) {
                (0 | 1, _) => {
                    match random.bool() {
                        true => pupil.log.back_up(&sent),
                        false => pupil.log.export_log(&Filter::default(), &sent).map(drop),
                    }
                    .unwrap();
                    if !old.exists() {
                        fs::copy(&sent, &old).unwrap();
                    }
                    merged += teacher.receive(&sent, Some(&name), &mut random);
                }
                (2, Some(_)) => merged += teacher.receive(&old, Some(&name), &mut random),
                (3 | 4, Some(player)) => {
                    let (lesson, filter) =
                        (path("lesson.db"), Filter { player: Some(player), ..Default::default() });
                    teacher.log.export_log(&filter, &lesson).unwrap();
                    let bytes = fs::read(&lesson).unwrap();
                    for mark in bytes.windows(6).filter(|word| word.starts_with(b"Pupil")) {
                        assert_eq!(String::from_utf8_lossy(mark), name, "seed {seed}");
                        marks_seen += 1;
                    }
                    merged += pupil.receive(&lesson, None, &mut random);
                }
                (5 | 6, player) => teacher.act(player, &mut random),
                _ => pupil.act(None, &mut random),
            }
        }
        pupils.iter().chain([&teacher]).for_each(|person| assert_consistent(&person.log, seed));
    }
    assert!(merged > 50 && marks_seen > 100, "only {merged} changes and {marks_seen} marks");
}
