//! Songs that are learned from the playing of them.

use crate::common::Log;
use crate::common::midi::{self, Press};

const BARS: usize = 24;
const PER_BAR: usize = 8;

/// The presses of a waltz's bar as beat, length in beats and key. Each seed is another waltz.
fn bar(seed: u64, number: usize) -> Vec<(f64, f64, u8)> {
    let mut random = fastrand::Rng::with_seed(1000 * seed + number as u64);
    let [bass, third, fifth] = [[36, 52, 55], [41, 53, 57], [43, 50, 59]][random.usize(..3)];
    let mut key = || [60, 62, 64, 65, 67, 69, 71, 72, 74, 76][random.usize(..10)];
    let mut notes = vec![(0.0, 0.9, bass), (0.0, 1.9, key())];
    for beat in [1.0, 2.0] {
        notes.extend([(beat, 0.5, third), (beat, 0.5, fifth)]);
    }
    notes.extend([2.0, 2.5].map(|beat| (beat, 0.45, key())));
    notes
}

/// Plays these bars, counted from 1, a little unevenly. It stops before any that is not the next.
fn play(seed: u64, take: u64, bars: impl IntoIterator<Item = usize>) -> Vec<Press> {
    let (mut random, beat) = (fastrand::Rng::with_seed(take), 530.0 + 17.0 * take as f64);
    let (mut presses, mut line, mut last) = (Vec::new(), 100.0, None);
    for number in bars {
        line +=
            if last.replace(number).is_some_and(|last| last + 1 != number) { 2600.0 } else { 0.0 };
        let beat = beat * (0.97 + 0.06 * random.f64());
        for (start, length, key) in bar(seed, number) {
            let at = (line + start * beat + 20.0 * random.f64()) as u32;
            let velocity = if start == 0.0 { 80 } else { 55 };
            presses.push(Press { at, length: (length * beat) as u32, key, velocity });
        }
        line += 3.0 * beat;
    }
    presses
}

/// Imports a take on this day of March.
fn import(log: &Log, day: u64, presses: &[Press]) {
    let name = format!("2026-03-{day:02} 18.00.00.mid");
    log.write(&name, midi::file(presses));
    log.ok(&format!("import '{name}'"));
}

/// The values of a column of a performance's notes, without repeats.
fn of_notes(log: &Log, performance: u64, column: &str) -> Vec<String> {
    let mut values = log.column(&format!("export notes --performance {performance}"), column);
    values.dedup();
    values
}

fn numbers(bars: impl IntoIterator<Item = usize>) -> Vec<String> {
    bars.into_iter().map(|number| number.to_string()).collect()
}

fn printed(log: &Log, song: &str) -> String {
    log.ok(&format!("song show '{song}' -o song.musicxml"));
    std::fs::read_to_string(log.path("song.musicxml")).unwrap()
}

fn presses_in_song(log: &Log) -> usize {
    log.column("song show 1 --format csv", "presses")[0].parse().unwrap()
}

#[test]
fn a_rough_sitting_is_folded_and_names_earlier_and_later_playing() {
    let log = Log::new();
    import(&log, 1, &play(1, 1, 1..=BARS));
    import(&log, 2, &play(2, 2, 1..=BARS));
    import(&log, 3, &play(1, 3, (1..=6).chain(1..=14).chain(11..=BARS).chain(5..=9)));
    log.ok("song add --title Waltz --composer Anon");
    assert!(log.fails("song learn 3 --title Waltz --to 1").contains("at least 16 notes"));
    assert!(log.ok("song learn 3 --title waltz").contains("song 1: Waltz"));
    assert_eq!(presses_in_song(&log), PER_BAR * BARS);
    assert_eq!(log.column("export performances", "song"), ["Waltz", "", "Waltz"]);
    assert_eq!(of_notes(&log, 1, "bar"), numbers(1..=BARS));
    let page = printed(&log, "Waltz");
    assert!(page.contains("<work-title>Waltz") && page.contains("<beats>3</beats>"), "{page}");
    log.assert_sound();

    log.ok("undo");
    assert_eq!(log.column("export performances", "song"), [""; 3]);
    assert!(log.fails("song show Waltz -o x.musicxml").contains("no notes"));
    log.ok("song learn 3 --title Waltz");
    import(&log, 4, &play(1, 4, 9..=20));
    assert_eq!(of_notes(&log, 4, "bar"), numbers(9..=20));
    log.assert_sound();
}

/// Plays these bars straight on, as if each were the next.
fn without_a_break(take: u64, bars: impl IntoIterator<Item = usize>) -> Vec<Press> {
    let length = 3 * (530 + 17 * take as u32);
    let bar = |(at, bar)| midi::later(&play(1, take, [bar]), at * length);
    (0..).zip(bars).flat_map(bar).collect()
}

fn learned_bars(takes: &[Vec<Press>]) -> f64 {
    let log = Log::new();
    (1..).zip(takes).for_each(|(day, take)| import(&log, day, take));
    log.ok("song learn 1 --title Waltz");
    presses_in_song(&log) as f64 / PER_BAR as f64
}

#[test]
fn a_loop_with_no_break_is_folded_unless_it_is_the_pieces_own() {
    let looped = |take, goes: usize| {
        let again = std::iter::repeat_n(5..=8, goes - 1).flatten();
        without_a_break(take, (1..=8).chain(again).chain(9..=BARS))
    };
    assert_eq!(learned_bars(&[looped(1, 5)]), 24.0);
    assert_eq!(learned_bars(&[looped(1, 5), looped(2, 1)]), 24.0);
    assert_eq!(learned_bars(&[looped(1, 2)]), 28.0, "a phrase that is said twice");
    assert_eq!(learned_bars(&[1, 2, 3].map(|take| looped(take, 3))), 32.0, "as in every take");
}

#[test]
fn a_sitting_is_learned_from_its_run_through_and_not_from_its_drills() {
    let drills = without_a_break(1, (17..=20).chain(17..=20).chain(3..=6).chain(3..=6));
    let sitting = [drills, midi::later(&play(1, 1, 1..=BARS), 40_000)].concat();
    assert_eq!(learned_bars(&[sitting]), 24.0);
}

#[cfg(unix)]
#[test]
fn a_live_take_improves_a_learned_song() {
    let log = Log::new();
    import(&log, 1, &play(1, 1, 1..=6));
    log.ok("song learn 1 --title Waltz");
    let mut recorder = crate::common::recorder::Recorder::on_stdin(&log, "--gap 3600");
    let moves = |it: &Press| [(it.at, it.key, it.velocity), (it.at + it.length, it.key, 0)];
    let mut moves = Vec::from_iter(play(1, 2, 1..=6).iter().flat_map(moves));
    moves.sort_unstable();
    let began = std::time::Instant::now();
    for (at, key, velocity) in moves {
        let due = std::time::Duration::from_millis(at.into());
        std::thread::sleep(due.saturating_sub(began.elapsed()));
        recorder.play(&[0x90, key, velocity]);
    }
    recorder.close_stdin();
    assert!(recorder.succeeds().stdout.contains("Waltz"));
    assert!(log.ok("song show Waltz").contains("Learned from 2 recordings"));
    log.ok("undo");
    assert_eq!(log.column("export performances", "song"), [""; 2]);
    log.assert_sound();
}

#[test]
fn slips_are_voted_out_pages_are_added_and_only_then_is_a_difference_a_mistake() {
    let log = Log::new();
    let mut first = play(1, 1, 1..=12);
    first[4 * PER_BAR + 1].key += 1;
    import(&log, 1, &first);
    assert!(
        log.ok("song learn 1 --title Waltz").contains("In 12 bars, a difference is no mistake")
    );
    import(&log, 2, &play(1, 2, 1..=BARS));
    assert_eq!(presses_in_song(&log), PER_BAR * 12, "one take adds no page");
    assert_eq!(of_notes(&log, 1, "in_score"), ["1"]);
    assert!(!of_notes(&log, 2, "in_score").contains(&"0".into()));

    import(&log, 3, &play(1, 3, 1..=BARS));
    assert_eq!(presses_in_song(&log), PER_BAR * BARS);
    assert_eq!(of_notes(&log, 1, "in_score"), ["1", "0", "1"]);
    assert_eq!(of_notes(&log, 2, "bar"), numbers(1..=BARS));
    assert_eq!(of_notes(&log, 2, "in_score"), ["1"]);
    log.assert_sound();
}

#[test]
fn pieces_that_recur_are_discovered_and_then_give_a_halting_take_its_rhythm() {
    let log = Log::new();
    let up = [48, 50, 52, 53, 55, 57, 59, 60, 62, 64, 65, 67, 69, 71, 72];
    let scale = Vec::from_iter(up.iter().chain(up[1..14].iter().rev()).copied()).repeat(3);
    import(&log, 1, &midi::melody(&scale, 250));
    import(&log, 2, &midi::melody(&scale, 270));
    import(&log, 3, &play(3, 3, 1..=BARS));
    assert!(!log.ok("today").contains("song discover"));
    assert!(log.ok("song discover").contains("No piece"));

    for day in 4..=9 {
        let mut take = play(1 + day % 2, day, 1..=BARS - 8 * (day % 2) as usize);
        // The last bass note but two comes a whole beat late.
        let late = take.len() - 3 * PER_BAR;
        take[late..].iter_mut().for_each(|press| press.at += 600 * u32::from(day == 8));
        import(&log, day, &take);
    }
    assert!(log.ok("today").contains("song discover"));
    let listed = log.ok("song discover");
    assert!(
        listed.contains("3 days, in C major") && listed.contains("Nothing was added"),
        "{listed}"
    );
    assert!(log.ok("song discover --since 2026-03-08").contains("No piece"));
    log.ok("song discover --yes");
    let [one, two] = ["Untitled 1", "Untitled 2"];
    assert_eq!(
        log.column("export performances", "song"),
        ["", "", "", one, two, one, two, one, two]
    );
    assert!(!log.ok("today").contains("song discover"));

    let mut starts = log.column("quantise 8 --format csv", "start_quarter");
    starts.dedup();
    let starts = Vec::from_iter(starts.iter().map(|start| start.parse::<f64>().unwrap()));
    let written =
        (0..BARS).flat_map(|bar| [0.0, 1.0, 2.0, 2.5].map(|beat| 3.0 * bar as f64 + beat));
    assert_eq!(starts, Vec::from_iter(written));
    log.assert_sound();
}

#[test]
fn corrections_of_the_bars_hold_as_the_song_improves() {
    let log = Log::new();
    import(&log, 1, &play(1, 1, 1..=BARS));
    log.ok("song learn 1 --title Waltz");
    log.ok("song edit Waltz --metre 6/4 --tempo 36 --upbeat 0");
    assert_eq!(of_notes(&log, 1, "bar"), numbers(1..=BARS / 2));
    log.ok("song edit Waltz --metre 3/4 --tempo 110 --upbeat 1");
    log.ok("song edit Waltz --first-bar 17");
    for day in 2..=3 {
        import(&log, day, &play(1, day, 1..=BARS));
    }
    let bars = log.column("export notes --performance 3", "bar");
    assert_eq!(bars[..11], numbers([16, 16, 17, 17, 17, 17, 17, 17, 17, 17, 18]));
    assert_eq!(bars[bars.len() - 1], (16 + BARS).to_string());
    log.assert_sound();
}

#[test]
fn a_performed_file_is_learned_and_a_real_score_takes_over_with_the_history() {
    let log = Log::new();
    log.write("performed.mid", midi::file(&play(1, 1, (1..=9).chain(6..=BARS))));
    log.ok("song add performed.mid");
    assert_eq!(presses_in_song(&log), PER_BAR * BARS);
    import(&log, 2, &play(1, 2, 1..=BARS));
    import(&log, 3, &play(1, 3, 1..=BARS));
    assert!(log.ok("song add performed.mid").contains("Already"));
    assert_eq!(of_notes(&log, 1, "bar"), numbers(1..=BARS));

    let edition = printed(&log, "performed").replace("<measure number=\"", "<measure number=\"10");
    log.write("edition.musicxml", edition.replace("performed", "Valse"));
    log.ok("song add edition.musicxml");
    assert_eq!(log.column("song list --format csv", "title"), ["performed"]);
    assert_eq!(of_notes(&log, 1, "bar")[0], "101");
    assert!(log.fails("song learn 1 --title performed").contains("has a score already"));
    assert!(log.fails("song edit 1 --metre 2/4").contains("not learned"));
    log.assert_sound();
}

#[test]
fn a_learned_song_travels_to_another_log_and_is_known_there_in_another_key() {
    let (pupil, teacher) = (Log::new(), Log::new());
    import(&pupil, 1, &play(1, 1, 1..=BARS));
    pupil.ok("song learn 1 --title Waltz");
    teacher.write("pupil.db", std::fs::read(pupil.db()).unwrap());
    teacher.ok("merge pupil.db");
    assert!(teacher.ok("song show Waltz").contains("Learned from 1 recording"));

    let lower = |press: &Press| Press { key: press.key - 2, ..*press };
    import(&teacher, 2, &Vec::from_iter(play(1, 2, 1..=BARS).iter().map(lower)));
    assert!(teacher.ok("performance show 2").contains("2 semitones down"));
    assert_eq!(
        teacher
            .column("export notes --performance 2", "key")
            .iter()
            .filter(|it| *it == "36")
            .count(),
        0
    );
    assert_eq!(printed(&teacher, "Waltz"), printed(&pupil, "Waltz"));
}

#[test]
fn playing_under_the_timer_is_its_songs_whenever_it_arrives() {
    let log = Log::new();
    log.ok("song add --title Waltz");
    let import_at = |time: &str, take: u64| {
        log.write("take.mid", midi::file(&play(take, take, 1..=BARS)));
        log.ok(&format!("import take.mid --again --at 2026-03-01T{time}:00Z"));
    };
    import_at("17:50", 1);
    import_at("18:01", 2);
    log.ok("start Waltz --at 2026-03-01T18:00:00Z");
    import_at("18:03", 3);
    log.ok("stop --at 2026-03-01T18:10:00Z");
    import_at("18:08", 4);
    import_at("18:11", 5);
    let songs = log.column("export performances", "song");
    assert_eq!(songs, ["", "Waltz", "Waltz", "Waltz", "Waltz", ""]);
    log.assert_sound();
}

#[test]
fn one_players_song_brings_them_its_playing_and_stays_off_the_others_lists() {
    let log = Log::new();
    log.ok("player add Pupil");
    import(&log, 1, &play(1, 1, 1..=BARS));
    log.ok("song learn 1 --title Waltz");
    assert!(!log.ok("song show Waltz").contains("Pupil"));
    log.ok("song edit Waltz --player Pupil");
    assert!(log.ok("song show Waltz").contains("It is Pupil's song."));
    import(&log, 2, &play(1, 2, 1..=BARS));
    import(&log, 3, &play(2, 3, 1..=BARS));
    assert_eq!(log.column("export performances", "player"), ["Pupil", "Pupil", "default"]);
    assert!(!log.ok("report next").contains("Waltz"));
    assert!(log.rows("report songs --player default --format csv").is_empty());
    assert_eq!(log.column("report songs --player Pupil --format csv", "song"), ["Waltz"]);

    log.write("shown.mid", midi::file(&play(1, 4, 1..=BARS)));
    log.ok("import shown.mid --player default --at 2026-03-04T18:00:00Z");
    log.ok("song edit Waltz --no-player");
    import(&log, 5, &play(1, 5, 1..=BARS));
    assert_eq!(log.column("export performances", "player")[3..], ["default"; 2]);
    log.assert_sound();
}

#[test]
fn a_take_is_split_without_losing_or_doubling_a_press_here_or_in_a_merged_log() {
    let (log, teacher) = (Log::new(), Log::new());
    log.ok("player add Pupil");
    let both = [play(2, 1, 1..=8), midi::later(&play(1, 2, 1..=BARS), 20_000)].concat();
    let pedal = |at, value: u8| {
        (at, midly::MidiMessage::Controller { controller: 64.into(), value: value.into() })
    };
    let pedalling = [pedal(19_000, 127), pedal(21_000, 0), pedal(22_000, 127), pedal(23_000, 0)];
    log.write("2026-03-01 18.00.00.mid", midi::file_with(&both, &pedalling, 500));
    log.ok("import '2026-03-01 18.00.00.mid'");
    let send = || {
        teacher.write("home.db", std::fs::read(log.db()).unwrap());
        teacher.ok("merge home.db");
    };
    send();
    let counts =
        |log: &Log| (log.column("export wear", "presses"), log.ok("report pedals --format csv"));
    let before = counts(&log);
    log.ok("song learn 1 --from 18 --title Waltz");
    assert!(log.fails("performance split 1 5:00").contains("no presses on one side"));

    assert!(log.ok("performance split 1 18").contains("into 2 and 3"));
    log.ok("undo");
    assert_eq!(log.column("export performances", "id"), ["1"]);
    log.ok("performance split 1 18");
    log.ok("song edit Waltz --player Pupil");
    assert_eq!(
        log.column("export performances", "presses"),
        numbers([PER_BAR * 8, PER_BAR * BARS])
    );
    assert_eq!(log.column("export performances", "player"), ["default", "Pupil"]);
    assert!(log.column("export performances", "started_at")[1].contains("18:00:20"));
    assert!(log.ok("import '2026-03-01 18.00.00.mid'").contains("Nothing new"));
    send();
    for log in [&log, &teacher] {
        assert_eq!(counts(log), before);
        log.assert_sound();
    }
}
