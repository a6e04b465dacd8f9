//! Importing sound, with a stand-in for the transcriber.
//!
//! The recordings are sine tones. The stand-in is this test program, run again by a shell script,
//! and it really listens to the sound that it is given.

#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use common::midi::{self, Press};
use common::{Log, Outcome};
use midly::MidiMessage;
use rustix::process;
use rustix::pty::{self, OpenptFlags};

/// The lowest rate that is read, which keeps minutes of sound quick to make.
const RATE: u32 = 4000;
const HEARD: &str = "--transcriber ./transcriber";

fn frequency(key: u8) -> f64 {
    440.0 * ((f64::from(key) - 69.0) / 12.0).exp2()
}

/// A WAV file of these notes as tones, over the faint noise of a room.
fn sound(played: &[Press], seconds: u32) -> Vec<u8> {
    wav(tones(played, seconds), hound::SampleFormat::Int, RATE)
}

fn tones(played: &[Press], seconds: u32) -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples: Vec<_> = (0..seconds * RATE).map(|_| random.i16(-40..=40)).collect();
    for press in played {
        let tone = &mut samples[(press.at * RATE / 1000) as usize..];
        for (at, sample) in (0..press.length * RATE / 1000).zip(tone) {
            let turns = frequency(press.key) * f64::from(at) / f64::from(RATE);
            *sample += (16_000.0 * (turns * std::f64::consts::TAU).sin()) as i16;
        }
    }
    samples
}

fn wav<S: hound::Sample>(
    samples: Vec<S>,
    sample_format: hound::SampleFormat,
    rate: u32,
) -> Vec<u8> {
    let bits_per_sample = 8 * size_of::<S>() as u16;
    let spec = hound::WavSpec { channels: 1, sample_rate: rate, bits_per_sample, sample_format };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut wav = hound::WavWriter::new(&mut bytes, spec).unwrap();
    samples.into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
    bytes.into_inner()
}

/// So many notes, four a second from this second on.
fn tune(seed: u64, from: u32, notes: usize) -> Vec<Press> {
    let mut random = fastrand::Rng::with_seed(seed);
    let keys: Vec<_> = (0..notes).map(|_| random.u8(60..=80)).collect();
    midi::later(&midi::melody(&keys, 250), from * 1000)
}

/// Each burst of sound is a note, whose pitch is counted from its crossings of zero.
#[test]
#[ignore = "the stand-in transcriber, which the other tests run"]
fn stand_in() {
    let (Ok(sound), Ok(notes)) = (std::env::var("SOUND"), std::env::var("NOTES")) else { return };
    let wav = hound::WavReader::open(sound).unwrap();
    let rate = wav.spec().sample_rate as usize;
    let samples: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
    let loud: Vec<_> = (0..samples.len()).filter(|&at| samples[at].unsigned_abs() > 5000).collect();
    let press = |burst: &[usize]| {
        let (start, len) = (burst[0], burst[burst.len() - 1] - burst[0] + 1);
        let crossings = burst.windows(2).filter(|at| (samples[at[0]] < 0) != (samples[at[1]] < 0));
        let hertz = (crossings.count() * rate) as f64 / (2 * len) as f64;
        let key = (69.0 + 12.0 * (hertz / 440.0).log2()).round() as u8;
        let [at, length] = [start, len].map(|samples| (samples * 1000 / rate) as u32);
        Press { at, length, key, velocity: 64 }
    };
    let heard: Vec<_> = loud.chunk_by(|one, next| next - one < rate / 50).map(press).collect();
    fs::write(notes, midi::file(&heard)).unwrap();
}

/// Installs a transcriber that notes the size of its sound in `calls`, runs these lines of shell,
/// and then listens.
fn install(log: &Log, first: &str) {
    let (calls, program) = (log.path("calls"), std::env::current_exe().unwrap());
    let script = format!(
        "#!/bin/sh\nwc -c <\"$1\" >>'{}'\n{first}\n\
         SOUND=\"$1\" NOTES=\"$2\" exec '{}' --ignored --exact stand_in\n",
        calls.display(),
        program.display()
    );
    let path = log.write("transcriber", script);
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn listening() -> Log {
    let log = Log::new();
    install(&log, "");
    log
}

/// The seconds of sound that each call of the transcriber was given.
fn calls(log: &Log) -> Vec<u32> {
    let sizes = fs::read_to_string(log.path("calls")).unwrap_or_default();
    sizes.lines().map(|size| size.trim().parse::<u32>().unwrap() / 2 / RATE).collect()
}

fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sounds").join(name)).unwrap()
}

#[track_caller]
fn assert_heard(log: &Log, played: &[Press]) {
    assert_eq!(log.keys(), Vec::from_iter(played.iter().map(|press| press.key)));
    for (heard, press) in log.column("export notes", "onset_s").iter().zip(played) {
        let error = heard.parse::<f64>().unwrap() * 1000.0 - f64::from(press.at - played[0].at);
        assert!(error.abs() < 10.0, "{press:?} was heard at {heard}");
    }
}

#[test]
fn every_format_gives_the_same_notes_and_the_date_in_its_tag() {
    let tones = midi::melody(&[69, 72, 76], 400);
    for extension in ["wav", "flac", "mp3", "ogg", "opus", "m4a", "qta", "mp4", "3gp"] {
        let log = listening();
        log.write(&format!("phone/Memo.{extension}"), sample(&format!("tones.{extension}")));
        log.ok(&format!("import phone {HEARD}"));
        assert_heard(&log, &tones);
        let started = &log.column("export performances", "started_at")[0];
        assert!(started.starts_with("2026-03-02T18:30:00"), "{extension}: {started}");
    }
}

#[test]
fn the_flag_or_the_name_dates_a_recording_before_its_tag_does() {
    for (name, flags, day) in
        [("Memo", "--at 2025-01-05", "2025-01-05"), ("2024-07-09", "", "2024-07-09")]
    {
        let log = listening();
        log.write(&format!("{name}.mp3"), sample("tones.mp3"));
        log.ok(&format!("import {name}.mp3 {flags} {HEARD}"));
        assert!(log.column("export performances", "started_at")[0].starts_with(day));
    }
}

#[test]
fn each_phones_header_gives_the_start_even_where_the_name_gives_the_day() {
    for (name, file) in [
        ("Lesson 2026-03-02.m4a", "tones.m4a"),
        ("Voice 001.m4a", "android.m4a"),
        ("IMG_0042.MOV", "shared.mov"),
    ] {
        let log = listening();
        log.write(name, sample(file));
        log.ok(&format!("import '{name}' {HEARD}"));
        let started = &log.column("export performances", "started_at")[0];
        assert!(started.starts_with("2026-03-02T18:30:00"), "{name}: {started}");
    }
}

#[test]
fn a_wav_file_is_read_to_its_real_end_and_no_further() {
    let (played, seconds) = (tune(10, 1, 70), 20);
    let whole = sound(&played, seconds);
    let stating = |seconds: u32| {
        let (mut bytes, len) = (whole.clone(), seconds * RATE * 2);
        bytes[4..8].copy_from_slice(&(len + 36).to_le_bytes());
        bytes[40..44].copy_from_slice(&len.to_le_bytes());
        bytes
    };
    let with_a_chunk_after = [&whole[..], b"junk", &8000_u32.to_le_bytes(), &[0x70; 8000]].concat();
    for bytes in [stating(5), stating(0), with_a_chunk_after] {
        let log = listening();
        log.write("2026-03-02.wav", bytes);
        assert_eq!(log.run(&format!("import 2026-03-02.wav {HEARD}")).stderr, "");
        assert_heard(&log, &played);
    }
}

#[test]
fn floating_point_sound_is_heard_at_any_level() {
    let played = tune(11, 1, 12);
    for gain in [1e-10, 1e-2, 1e4] {
        let log = listening();
        let mut samples: Vec<_> =
            tones(&played, 5).iter().map(|&at| f32::from(at) * gain).collect();
        samples[..2].copy_from_slice(&[f32::NAN, f32::INFINITY]);
        log.write("field.wav", wav(samples, hound::SampleFormat::Float, RATE));
        log.ok(&format!("import field.wav {HEARD}"));
        assert_heard(&log, &played);
    }
}

/// The same sound played back slowly, so that it is 60 cents flat. Also gives what is then played.
fn flat_sound(played: &[Press], seconds: u32) -> (Vec<u8>, Vec<Press>) {
    let slow = |&press: &Press| Press { at: press.at * 207 / 200, ..press };
    // Each sample comes twice, which keeps the rate above the lowest that is read.
    let samples = tones(played, seconds).iter().flat_map(|&sample| [sample; 2]).collect();
    let bytes = wav::<i16>(samples, hound::SampleFormat::Int, 2 * RATE * 200 / 207);
    (bytes, played.iter().map(slow).collect())
}

#[test]
fn a_flat_piano_gives_the_keys_that_were_pressed_at_their_times() {
    let (log, (bytes, played)) = (listening(), flat_sound(&tune(12, 1, 60), 17));
    log.write("flat.wav", bytes);
    log.ok(&format!("import flat.wav {HEARD}"));
    assert_heard(&log, &played);
}

#[test]
fn the_pitch_is_shown_over_time_and_travels_with_a_merged_log() {
    let (log, technician) = (listening(), Log::new());
    log.write("in/2026-01-05 18.00.00.wav", sound(&tune(14, 1, 30), 10));
    log.write("in/2026-03-02 18.00.00.wav", flat_sound(&tune(15, 1, 30), 10).0);
    log.ok("piano add Upright");
    log.ok(&format!("import in --piano Upright {HEARD}"));
    technician.ok(&format!("merge '{}'", log.db().display()));
    for log in [log, technician] {
        let fleet = &log.rows("report fleet --piano Upright --format csv")[0];
        for (column, expected) in [("a4_hz", 425.1), ("pitch_cents", -59.7), ("drift_cents", -59.7)]
        {
            assert!((fleet[column].parse::<f64>().unwrap() - expected).abs() < 1.0, "{fleet:?}");
        }
        assert_eq!(fleet["pitch_day"], "2026-03-02");
        let shown = log.ok("piano show Upright");
        assert!(
            shown.contains("cents flat) on 2 Mar 2026") && shown.contains(") on 5 Jan 2026"),
            "{shown}"
        );
        assert!(log.ok("report fleet").contains("Upright: A4 = 425."));
        assert_eq!(log.column("export performances", "transcriber"), ["transcriber"; 2]);
    }
}

#[test]
fn a_request_to_stop_ends_the_transcriber_too() {
    let log = Log::new();
    install(&log, "echo $$ >pid; kill -TERM $PPID; exec sleep 600");
    log.write("memo.wav", sound(&tune(7, 0, 4), 2));
    assert_eq!(log.run(&format!("import memo.wav {HEARD}")).code, None);
    let pid = fs::read_to_string(log.path("pid")).unwrap().trim().parse().unwrap();
    assert!(process::test_kill_process(process::Pid::from_raw(pid).unwrap()).is_err());
}

#[test]
fn a_note_of_no_length_is_not_held_on() {
    let (log, played) = (Log::new(), tune(13, 0, 8));
    // Sorted by time and then by kind, its release comes before its press.
    let (key, vel) = (40.into(), 64.into());
    let blip = [
        (600, MidiMessage::NoteOn { key, vel: 0.into() }),
        (600, MidiMessage::NoteOn { key, vel }),
    ];
    log.write(".notes", midi::file_with(&played, &blip, 500));
    install(&log, "cp .notes \"$2\"; exit");
    log.write("memo.wav", sound(&played, 3));
    log.ok(&format!("import memo.wav {HEARD}"));
    let notes = log.rows("export notes");
    let blip = notes.iter().find(|note| note["key"] == "40").unwrap();
    assert_eq!(blip["release_s"], blip["onset_s"]);
}

#[test]
fn an_albums_track_is_imported_only_by_name() {
    let log = listening();
    log.write("phone/03 Nocturne.mp3", sample("album.mp3"));
    assert!(log.run(&format!("import phone {HEARD}")).stderr.contains("track of an album"));
    assert_eq!((log.presses(), calls(&log).len()), (0, 0));
    log.ok(&format!("import 'phone/03 Nocturne.mp3' {HEARD}"));
    assert_eq!(log.presses(), 3);
}

#[test]
fn a_long_recording_skips_its_silences_resumes_and_loses_nothing_at_the_joins() {
    let (log, played) = (Log::new(), [tune(1, 20, 600), tune(2, 210, 900)].concat());
    log.write("2026-03-02 18.30.00.wav", sound(&played, 460));
    let import = format!("import '2026-03-02 18.30.00.wav' {HEARD}");
    install(&log, "[ $(wc -l <calls) = 2 ] && exit 1");
    log.fails(&import);
    assert_eq!(log.presses(), 0);

    log.ok(&import);
    assert_heard(&log, &played);
    assert!(log.column("export performances", "started_at")[0].starts_with("2026-03-02T18:30:20"));
    // 375 s of playing and 8 s around it make three pieces, of which the second failed once.
    assert_eq!(calls(&log), [130, 133, 133, 130]);
    log.assert_sound();
    let kept = fs::read_dir(log.folder()).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(kept.filter(|path| path.is_dir()).count(), 0);
}

#[test]
fn a_recording_is_transcribed_once_whatever_its_name_and_only_its_notes_are_kept() {
    let (log, played) = (listening(), tune(3, 1, 20));
    log.write("phone/one.wav", sound(&played, 7));
    log.write("phone/hum.wav", sound(&[], 3));
    log.ok(&format!("import phone {HEARD}"));
    log.write("phone/copy.wav", sound(&played, 7));
    assert!(log.ok(&format!("import phone {HEARD}")).starts_with("Nothing new"));
    assert_eq!((calls(&log).len(), log.presses()), (2, 20));

    log.ok("export source --performance 1 -o notes.mid");
    assert!(fs::read(log.path("notes.mid")).unwrap().starts_with(b"MThd"));
    log.ok("reanalyse");
    log.ok("quantise 1 -o notes.musicxml");
    log.ok("play 1 -o again.mid");
    assert_heard(&log, &played);
}

#[test]
fn sound_and_midi_of_one_take_count_once() {
    let played = tune(4, 0, 60);
    for [midi_name, sound_name] in [["take.mid", "take.wav"], ["MIDI/004.mid", "AUDIO/017.wav"]] {
        let log = listening();
        log.write(&format!("usb/{midi_name}"), midi::file(&played));
        log.write(&format!("usb/{sound_name}"), sound(&midi::later(&played, 1300), 18));
        log.write("usb/other.wav", sound(&tune(5, 1, 40), 12));
        for _ in 0..2 {
            log.ok(&format!("import usb {HEARD}"));
            assert_eq!(log.presses(), 100, "{sound_name}");
        }
    }
}

#[test]
fn a_transcriber_that_fails_hangs_or_writes_rubbish_costs_only_that_file() {
    let whole = midi::file(&tune(6, 0, 8));
    for (fault, cause) in [
        ("echo Traceback >&2; echo 'No module named torch' >&2; exit 3", "No module named torch"),
        ("kill -9 $$", "SIGKILL"),
        ("exec sleep 600", "did not finish"),
        ("exit 0", "wrote no MIDI file"),
        ("echo '500 1 6 C4' >\"$2\"; exit", "not a MIDI file"),
        ("cp .cut \"$2\"; exit", "faulty MIDI file"),
        ("cp .late \"$2\"; exit", "beyond the end"),
    ] {
        let log = Log::new();
        install(&log, fault);
        log.write(".cut", &whole[..whole.len() - 20]);
        log.write(".late", midi::file(&tune(6, 500, 8)));
        log.write("in/memo.wav", sound(&tune(7, 0, 4), 2));
        log.write("in/take.mid", &whole);
        let mut command = log.command(&format!("import in {HEARD}"));
        if cause == "did not finish" {
            command.env("PIANOLOG_TRANSCRIBER_TIMEOUT", "0.3");
        }
        let Outcome { code, stderr, .. } = Outcome::of(&mut command, b"");
        assert!(stderr.contains("memo.wav") && stderr.contains(cause), "{fault}: {stderr}");
        assert_eq!((code, log.presses()), (Some(1), 8), "{fault}");

        install(&log, "");
        log.ok(&format!("import in {HEARD}"));
        assert_eq!(log.presses(), 12, "{fault}");
    }
}

#[test]
fn sound_that_cannot_be_decoded_says_why_and_what_is_cut_off_gives_its_start() {
    let (log, played) = (listening(), tune(8, 0, 16));
    for (name, bytes, cause) in [
        ("phone/memo.wma", sample("windows.wma"), "ffmpeg"),
        ("cut.m4a", sample("tones.m4a")[..3000].to_vec(), "cut.m4a: "),
        ("empty.wav", sound(&[], 0), "no sound"),
    ] {
        log.write(name, bytes);
        let said = log.fails(&format!("import {name} {HEARD}"));
        assert!(said.contains(cause), "{said}");
    }
    let said = log.fails(&format!("import phone {HEARD}"));
    assert!(said.contains("memo.wma") && said.contains("ffmpeg"), "{said}");
    assert!(calls(&log).is_empty());

    log.write("cut.wav", &sound(&played, 4)[..44 + 2 * 2 * RATE as usize]);
    let outcome = log.run(&format!("import cut.wav {HEARD}"));
    assert!(outcome.stderr.contains("ends before its stated length"), "{outcome:?}");
    assert_heard(&log, &played[..8]);
}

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
