//! Importing sound, with a stand-in for the transcriber.
//!
//! The recordings are sine tones. The stand-in is this test program, run again by a shell script,
//! and it really listens to the sound that it is given.

#![cfg(unix)]

mod files;
mod pitch;
mod program;
mod repeats;
mod setup;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::common::midi::{self, Press};
use crate::common::{Log, Outcome};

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
         SOUND=\"$1\" NOTES=\"$2\" exec '{}' --ignored --exact audio::stand_in\n",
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

#[track_caller]
fn assert_heard(log: &Log, played: &[Press]) {
    assert_eq!(log.keys(), Vec::from_iter(played.iter().map(|press| press.key)));
    for (heard, press) in log.column("export notes", "onset_s").iter().zip(played) {
        let error = heard.parse::<f64>().unwrap() * 1000.0 - f64::from(press.at - played[0].at);
        assert!(error.abs() < 10.0, "{press:?} was heard at {heard}");
    }
}
