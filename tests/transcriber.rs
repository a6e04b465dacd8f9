//! Importing rendered sound with the real model. `.ci/transcriber` installs what this needs.

mod common;

use std::process::Command;
use std::time::Duration;

use common::Log;

const SOUNDFONT: &str = "/usr/share/sounds/sf2/TimGM6mb.sf2";
const TALK: &str = "Good. Now take the left hand alone, slowly, and count aloud: one, two, three, \
                    four. Keep the wrist low, and mind the fingering in the last bar, all right?";
/// Half a semitone flat, and so 3% slower.
const FLAT: f64 = 0.9715;

fn run(log: &Log, line: &str) {
    let words = shlex::split(line).unwrap();
    let status = Command::new(&words[0]).args(&words[1..]).current_dir(log.folder()).status();
    assert!(status.unwrap().success(), "{line}");
}

/// A log of the first half minute of a sample take, whose folder has that as `piano.wav`.
fn rendered() -> Log {
    let (whole, log) = (Log::new(), Log::new());
    let take = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/practice/2026-03-02 18.30.00.mid");
    whole.ok(&format!("import '{take}'"));
    whole.ok(&format!("play 1 --to 30 -o '{}'", log.path("take.mid").display()));
    log.ok("import take.mid");
    log.ok(&format!("play 1 -o piano.wav --soundfont {SOUNDFONT}"));
    log.ok("setup transcriber");
    log
}

/// The key and onset of each note.
fn notes(log: &Log) -> Vec<(String, f64)> {
    let note = |row: common::Row| (row["key"].clone(), row["onset_s"].parse().unwrap());
    log.rows("export notes").into_iter().map(note).collect()
}

/// The F-measure of onsets within 50 ms, where the playing was slowed to this `speed`.
fn onset_f(heard: &Log, played: &Log, speed: f64) -> f64 {
    let (mut heard, played) = (notes(heard), notes(played));
    let all = heard.len() + played.len();
    let found = played.iter().filter_map(|(key, onset)| {
        let is_it =
            |other: &(String, f64)| other.0 == *key && (other.1 - onset / speed).abs() <= 0.05;
        heard.iter().position(is_it).map(|at| heard.remove(at))
    });
    let measure = 2.0 * found.count() as f64 / all as f64;
    println!("F is {measure:.3} on {} notes", played.len());
    measure
}

#[test]
#[ignore = "needs the model, and the programs that .ci/transcriber installs"]
fn a_lesson_on_a_flat_piano_gives_its_notes_and_none_of_the_talk() {
    let (played, heard) = (rendered(), Log::new());
    run(&played, &format!("espeak-ng -v en-gb -s 150 -w talk.wav '{TALK}'"));
    let mix = format!(
        "[0]asetrate=44100*{FLAT},aresample=48000[piano];\
         [1]aresample=48000,volume=0.4,adelay=34000[talk];\
         anoisesrc=c=pink:a=0.003:r=48000:seed=1:d=46[noise];\
         [piano][talk][noise]amix=inputs=3:normalize=0"
    );
    run(
        &played,
        &format!(
            "ffmpeg -v error -i piano.wav -i talk.wav -filter_complex '{mix}' -ac 1 -b:a 64k lesson.m4a"
        ),
    );
    heard.ok(&format!("import '{}'", played.path("lesson.m4a").display()));

    assert!(onset_f(&heard, &played, FLAT) >= 0.95);
    assert!(notes(&heard).iter().all(|&(_, onset)| onset < 32.0), "talk was taken for notes");
    let cents: f64 = heard.column("report fleet --format csv", "pitch_cents")[0].parse().unwrap();
    assert!((cents + 50.0).abs() < 5.0, "{cents} cents");
    assert_eq!(heard.column("export performances", "transcriber"), ["Transkun 2.0.1"]);
    heard.assert_sound();
}

#[test]
#[ignore = "needs the model, and the programs that .ci/transcriber installs"]
fn an_import_that_is_killed_goes_on_from_its_finished_windows() {
    let (played, heard) = (rendered(), Log::new());
    let import = format!("import '{}'", played.path("piano.wav").display());
    let finished = || {
        let files = std::fs::read_dir(heard.path("log.db-transcribing")).ok()?.flatten();
        files
            .map(|file| file.path())
            .find(|path| path.extension().is_some_and(|end| end == "notes"))
    };
    let mut first = heard.command(&import).spawn().unwrap();
    while finished().is_none() && first.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(50));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(heard.presses(), 0);

    // A mark in the finished window shows that it is not heard again.
    let window = std::fs::read(finished().unwrap()).unwrap();
    let (doubtful, midi) = window.split_last().unwrap();
    let mut marked = midly::Smf::parse(midi).unwrap();
    let press = midly::MidiMessage::NoteOn { key: 108.into(), vel: 1.into() };
    let kind = midly::TrackEventKind::Midi { channel: 0.into(), message: press };
    let middle = marked.tracks[0].len() / 2;
    marked.tracks[0].insert(middle, midly::TrackEvent { delta: 0.into(), kind });
    let mut bytes = Vec::new();
    marked.write_std(&mut bytes).unwrap();
    std::fs::write(finished().unwrap(), [&bytes[..], &[*doubtful]].concat()).unwrap();

    heard.ok(&import);
    assert!(onset_f(&heard, &played, 1.0) >= 0.97);
    assert!(heard.keys().contains(&108) && finished().is_none());
}

#[test]
#[ignore = "needs the model, and the programs that .ci/transcriber installs"]
fn the_same_notes_on_strings_are_no_practice_unless_any_sound_is_asked_for() {
    let (played, heard) = (rendered(), Log::new());
    let take = std::fs::read(played.path("take.mid")).unwrap();
    let mut strings = midly::Smf::parse(&take).unwrap();
    let message = midly::MidiMessage::ProgramChange { program: 48.into() };
    let kind = midly::TrackEventKind::Midi { channel: 0.into(), message };
    strings.tracks[0].insert(0, midly::TrackEvent { delta: 0.into(), kind });
    strings.save(played.path("strings.mid")).unwrap();
    run(&played, &format!("fluidsynth -niq -F strings.wav {SOUNDFONT} strings.mid"));
    run(&played, "ffmpeg -v error -i strings.wav -t 14 radio.flac");

    let import = format!("import '{}'", played.path("radio.flac").display());
    let said = heard.run(&import).stderr;
    assert!(said.contains("do not sound like a piano") && heard.presses() == 0, "{said}");
    heard.ok(&format!("{import} --any-sound"));
    assert!(heard.presses() > 0);
}
