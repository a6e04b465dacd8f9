//! `pianolog play`: finding a moment, and sending it to the piano or a file.

use std::fs;

use crate::common::Log;
use crate::common::midi::{self, Press, pedal};
use midly::{MidiMessage, Smf, TrackEventKind};

/// The notes of a bar, and their distance in milliseconds, in the song of these tests.
const PER_BAR: usize = 8;
const STEP: u32 = 250;

/// Each message of a written file with its time in milliseconds.
fn written(log: &Log, arguments: &str) -> Vec<(u32, MidiMessage)> {
    log.ok(&format!("play {arguments} -o out.mid"));
    let (bytes, mut tenths) = (fs::read(log.path("out.mid")).unwrap(), 0);
    let timed = |event: &midly::TrackEvent| {
        tenths += event.delta.as_int();
        match event.kind {
            TrackEventKind::Midi { message, .. } => Some((tenths / 10, message)),
            _ => None,
        }
    };
    Smf::parse(&bytes).unwrap().tracks[0].iter().filter_map(timed).collect()
}

/// The key and the velocity of each press.
fn presses(messages: &[(u32, MidiMessage)]) -> Vec<(u8, u8)> {
    let press = |&(_, message): &(u32, MidiMessage)| match message {
        MidiMessage::NoteOn { key, vel } => Some((key.as_int(), vel.as_int())),
        _ => None,
    };
    messages.iter().filter_map(press).collect()
}

fn struck(played: &[Press]) -> Vec<(u8, u8)> {
    played.iter().map(|press| (press.key, press.velocity)).collect()
}

/// A log with one performance.
fn log_of(played: &[Press], pedalling: &[(u32, MidiMessage)]) -> Log {
    let log = Log::new();
    log.write("2026-03-02 18.30.00.mid", midi::file_with(played, pedalling, 500));
    log.ok("import '2026-03-02 18.30.00.mid'");
    log
}

/// These bars of the song one after another, all at one velocity, by which the take is known.
fn bars(numbers: impl IntoIterator<Item = usize>, velocity: u8) -> Vec<Press> {
    let song = midi::wandering(1, 16 * PER_BAR);
    let bar = |number: usize| song[(number - 1) * PER_BAR..][..PER_BAR].to_vec();
    let keys: Vec<_> = numbers.into_iter().flat_map(bar).map(|press| press.key).collect();
    midi::melody(&keys, STEP).into_iter().map(|press| Press { velocity, ..press }).collect()
}

/// A log with the song, and a take of it on each day.
fn practised(takes: &[Vec<Press>]) -> Log {
    let log = Log::new();
    log.write("Study.mid", midi::file(&bars(1..=16, 64)));
    log.ok("song add Study.mid");
    for (day, take) in (10..).zip(takes) {
        log.write(&format!("takes/2026-03-{day} 18.00.00.mid"), midi::file(take));
    }
    log.ok("import takes");
    log
}

#[test]
fn an_excerpt_keeps_its_times_and_velocities_and_the_pedal_as_it_stood() {
    let played = midi::wandering(3, 40);
    let log = log_of(&played, &[pedal(900, 127), pedal(2600, 0), pedal(2700, 127), pedal(9000, 0)]);
    let excerpt = written(&log, "last --from 0:02 --to 4.1");
    assert_eq!(presses(&excerpt), struck(&played[8..17]));
    let pedalling =
        excerpt.iter().filter(|(_, sent)| matches!(sent, MidiMessage::Controller { .. }));
    assert!(pedalling.eq(&[pedal(0, 127), pedal(600, 0), pedal(700, 127), pedal(2100, 0)]));
    let last_release = MidiMessage::NoteOff { key: played[16].key.into(), vel: 0.into() };
    assert!(excerpt.contains(&(2100, last_release)));

    assert_eq!(presses(&written(&log, "1")), struck(&played));
    assert!(log.ok("import out.mid").starts_with("Nothing new"));
}

#[test]
fn bars_give_those_bars_of_the_first_the_latest_or_the_best_take() {
    let mut sloppy = bars(1..=12, 50);
    sloppy[4 * PER_BAR + 3].key += 1;
    let stumbling = bars([1, 2, 3, 4, 5, 6, 7, 6, 7, 8, 9, 10], 70);
    let broken_off = bars(1..=6, 80);
    let log = practised(&[sloppy.clone(), bars(3..=14, 60), stumbling, broken_off]);
    let take = |choice| presses(&written(&log, &format!("--song study --bars 5-8 {choice}")));

    let (first, latest) =
        (struck(&sloppy[4 * PER_BAR..8 * PER_BAR]), struck(&bars([5, 6, 7, 6, 7, 8], 70)));
    assert_eq!(take("--take first"), first);
    assert_eq!(take(""), latest);
    assert_eq!(take("--take best"), struck(&bars(5..=8, 60)));
    assert_eq!(take("--take first,latest"), [first, latest].concat());
    assert_eq!(take("--until 2026-03-11"), struck(&bars(5..=8, 60)));
    assert_eq!(presses(&written(&log, "4 --bars 5-8")), struck(&bars(5..=6, 80)));
    assert_eq!(presses(&written(&log, "--song study")), struck(&bars(1..=6, 80)));
    assert!(log.fails("play --song study --bars 15-16 -o x.mid").contains("no recording"));
    assert!(log.fails("play --song study --bars 15-17 -o x.mid").contains("1 to 16"));
}

#[test]
fn each_go_at_the_bars_is_a_take_and_the_default_players_come_first() {
    let again = midi::later(&bars(3..=8, 41), 8 * PER_BAR as u32 * STEP);
    let log = practised(&[[bars(1..=8, 40), again].concat()]);
    log.ok("player add Pupil");
    log.write("2026-04-01 10.00.00.mid", midi::file(&bars(1..=16, 90)));
    log.ok("import '2026-04-01 10.00.00.mid' --player Pupil");
    let take = |flags| presses(&written(&log, &format!("--song study {flags}")));
    assert_eq!(take("--bars 3-8 --take first"), struck(&bars(3..=8, 40)));
    assert_eq!(take("--bars 3-8"), struck(&bars(3..=8, 41)));
    assert_eq!(take("--bars 3-8 --player pupil"), struck(&bars(3..=8, 90)));
    assert_eq!(take("--bars 16"), struck(&bars([16], 90)));
}

#[test]
fn a_long_take_is_shown_as_passages_whose_times_can_be_played() {
    let (other, ending) =
        (midi::later(&midi::wandering(7, 40), 26_000), midi::later(&bars(9..=16, 55), 70_000));
    let log = practised(&[[bars(1..=8, 50), other, ending.clone()].concat()]);
    let shown = log.ok("performance show 1");
    let rows: Vec<_> =
        shown.lines().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect();
    for row in ["0:00 0:16 Study 1-8 64 120 0%", "0:26 0:36 40", "1:10 1:26 Study 9-16 64 120 0%"] {
        assert!(rows.iter().any(|shown| shown == row), "{row} in {shown}");
    }
    assert_eq!(presses(&written(&log, "1 --from 1:10 --to 1:26")), struck(&ending));
}

#[test]
fn the_timeline_parts_run_throughs_from_drills_with_no_pause_between_them() {
    let drill = [5, 6, 7, 8].repeat(4);
    let log = practised(&[bars((1..=16).chain(drill).chain(1..=16), 50)]);
    let shown = log.ok("performance show 1");
    let rows = shown.lines().skip_while(|row| !row.starts_with("From")).skip(1);
    let cut = |row: &str| {
        let cells = Vec::from_iter(row.split_whitespace());
        let excerpt = written(&log, &format!("1 --from {} --to {}", cells[0], cells[1]));
        format!("{} {} {}", cells[3], presses(&excerpt).len(), cells[7..].join(" "))
    };
    let timeline = Vec::from_iter(rows.map(cut));
    assert_eq!(timeline, ["1-16 128 run-through", "5-8 128 4 goes", "1-16 128 run-through"]);
}

#[test]
fn what_cannot_be_played_says_why() {
    let log = log_of(&midi::wandering(3, 40), &[]);
    log.ok("log --minutes 5");
    log.write("notes.txt", "keep me");
    for (arguments, cause) in [
        ("1 --from 1:00 -o x.mid", "nothing was played at that time"),
        ("1 --from 5 --to 2 -o x.mid", "must end after"),
        ("2 -o x.mid", "logged, not recorded"),
        ("9 -o x.mid", "no performance 9"),
        ("1 --bars 1-2 -o x.mid", "no song was recognised"),
        ("1 -o x.mp3", "only as WAV"),
        ("1 -o x.wav --soundfont notes.txt", "not a SoundFont"),
        ("1 -o x.wav --soundfont absent.sf2", "absent.sf2"),
        ("1 --device notes.txt", "not a MIDI device"),
        ("1 --device absent", "absent is not there"),
    ] {
        let said = log.fails(&format!("play {arguments}"));
        assert!(said.contains(cause), "{arguments}: {said}");
    }
    assert_eq!(fs::read(log.path("notes.txt")).unwrap(), b"keep me");
    assert!(!log.path("x.mid").exists() && !log.path("x.wav").exists());
    assert_eq!(log.run("play -o x.mid").code, Some(2));
}

#[test]
#[ignore = "needs a SoundFont, which .ci/run installs"]
fn a_rendered_file_has_the_length_of_the_excerpt_and_neither_clips_nor_is_silent() {
    let crash = (30..90).map(|key| Press { at: 0, length: 2000, key, velocity: 127 });
    let whisper = Press { at: 3000, length: 2000, key: 60, velocity: 15 };
    let log = log_of(&crash.chain([whisper]).collect::<Vec<_>>(), &[]);
    for (cut, frames) in [("--to 0.5", 22_050), ("--from 2.9 --to 3.9", 44_100)] {
        log.ok(&format!("play 1 {cut} -o out.wav"));
        let wav = hound::WavReader::open(log.path("out.wav")).unwrap();
        assert_eq!((wav.spec().sample_rate, wav.duration()), (44_100, frames));
        let peak = wav.into_samples::<i16>().map(|sample| sample.unwrap().unsigned_abs()).max();
        assert!((16_000..32_000).contains(&peak.unwrap()), "{cut}: {peak:?}");
    }
}

#[cfg(unix)]
mod on_a_pipe {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    use super::*;
    use crate::common::recorder::{Recorder, tapped};

    fn make_pipe(log: &Log) -> String {
        assert!(Command::new("mkfifo").arg(log.path("piano")).status().unwrap().success());
        format!("--device '{}'", log.path("piano").display())
    }

    /// No key comes twice, so that a busy machine cannot run two presses into one.
    fn quick_scale() -> Vec<Press> {
        let keys: Vec<_> = (40..70).collect();
        midi::melody(&keys, 20)
            .into_iter()
            .map(|press| Press { velocity: press.key, ..press })
            .collect()
    }

    #[test]
    fn a_recorder_on_another_log_hears_the_presses_of_the_excerpt() {
        let (log, other) = (log_of(&quick_scale(), &[]), Log::new());
        let device = make_pipe(&log);
        let recorder = Recorder::start(&other, &device);
        log.ok(&format!("play 1 --from 0.1 --to 0.5 {device}"));
        recorder.succeeds();
        assert_eq!(other.keys(), Vec::from_iter(45..65));
        assert_eq!(other.column("export notes", "velocity"), other.column("export notes", "key"));
    }

    #[test]
    fn a_recorder_on_the_same_log_counts_what_is_played_but_not_the_echo() {
        let log = log_of(&quick_scale(), &[]);
        let device = make_pipe(&log);
        let recorder = Recorder::start(&log, &device);
        let mut pianist = fs::File::options().write(true).open(log.path("piano")).unwrap();
        log.ok(&format!("play 1 {device}"));
        pianist.write_all(&tapped(&[64, 65])).unwrap();
        drop(pianist);
        recorder.succeeds();
        assert_eq!(log.column("export performances", "presses"), ["30", "2"]);
    }

    #[test]
    fn ctrl_c_leaves_no_key_or_pedal_down() {
        let held = [60, 64].map(|key| Press { at: 0, length: 600_000, key, velocity: 70 });
        let log = log_of(&held, &[pedal(0, 127), pedal(600_000, 0)]);
        let mut command = log.command("play 1 --device -");
        let mut player = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut piano, mut down, mut up) = (player.stdout.take().unwrap(), [0; 9], Vec::new());
        piano.read_exact(&mut down).unwrap();
        assert_eq!(down, [0xB0, 64, 127, 0x90, 60, 70, 0x90, 64, 70]);
        let pid = rustix::process::Pid::from_child(&player);
        rustix::process::kill_process(pid, rustix::process::Signal::INT).unwrap();
        piano.read_to_end(&mut up).unwrap();
        assert_eq!(up, [0xB0, 64, 0, 0x80, 60, 0, 0x80, 64, 0]);
        assert!(player.wait().unwrap().success());
    }
}

#[test]
fn the_score_itself_is_played_whole_or_by_bars_and_hands_at_any_tempo() {
    let log = Log::new();
    log.write("minuet.musicxml", include_bytes!("../../examples/songs/minuet-in-g.musicxml"));
    log.ok("song add minuet.musicxml --title Minuet");
    assert_eq!(presses(&written(&log, "--song Minuet --score")).len(), 101);

    let passage = written(&log, "--song Minuet --bars 1-2 --hands right --tempo 60");
    let struck =
        |&(at, message): &(u32, MidiMessage)| Some((at, presses(&[(at, message)]).first()?.0));
    assert_eq!(
        Vec::from_iter(passage.iter().filter_map(struck)),
        [
            (0, 74),
            (1000, 67),
            (1500, 69),
            (2000, 71),
            (2500, 72),
            (3000, 74),
            (4000, 67),
            (5000, 67)
        ]
    );
    log.ok("song add --title Scales");
    assert!(log.fails("play --song Scales --score -o x.mid").contains("no score"));
    assert!(log.fails("play --song Minuet --tempo 5 -o x.mid").contains("10 to 400"));
}
