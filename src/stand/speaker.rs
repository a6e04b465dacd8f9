//! Hearing playing again, in the browser or on the piano.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::lock;
use super::request::{Outcome, Reply, Request};
use crate::error::{Error, ErrorKind, Result};
use crate::live::MidiEndpoint;
use crate::model::{Filter, Hands, PerformanceId, SongId};
use crate::tracker::Tracker;
use crate::tracker::playback::{Excerpt, PianoOutput};

/// A pipe that nothing reads would be waited for without end.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// The switch that stops what is being played, and a channel that closes once it has stopped.
type Playing = (Arc<AtomicBool>, mpsc::Receiver<Result<()>>);

pub struct Speaker {
    output: MidiEndpoint,
    playing: Mutex<Option<Playing>>,
}

impl Speaker {
    /// Without an `output`, the piano that is listened to is played on. A pipe goes only one way.
    pub fn new(output: Option<MidiEndpoint>, input: &MidiEndpoint) -> Self {
        let is_pipe = input.is_named_pipe() || *input == MidiEndpoint::Device("-".into());
        let piano = || if is_pipe { MidiEndpoint::Any } else { input.clone() };
        let output = output.unwrap_or_else(piano);
        Self { output, playing: Mutex::default() }
    }

    /// Returns once every key and pedal is up.
    pub fn stop(&self) {
        if let Some((stop, ended)) = lock(&self.playing).take() {
            stop.store(true, SeqCst);
            let _ = ended.recv_timeout(LONGEST_WAIT);
        }
    }
}

/// Part of a performance, one of the goes at some bars of a song, or those bars as they are written.
fn excerpt(request: &Request) -> Result<Excerpt> {
    let Request { log, fields, .. } = request;
    if let Some(id) = fields.get("performance")? {
        let (from, to) = fields.span()?;
        return log.excerpt(PerformanceId(id), from, to);
    }
    let (song, bars) = (SongId(fields.need("song")?), fields.get("bars")?);
    match fields.choice("take")? {
        Some(take) => {
            log.find_take(&Filter { song: Some(song), ..request.own() }, bars.as_ref(), take)
        }
        None => {
            let hands = fields.choice("hands")?.unwrap_or(Hands::Both);
            log.score_excerpt(song, bars.as_ref(), hands, fields.get("tempo")?)
        }
    }
}

/// For the browser's own synthesiser: each note's start and end in seconds, its key and its velocity.
pub fn tones(request: &Request) -> Result<Reply> {
    let tones = excerpt(request)?.tones().into_iter().map(|tone| {
        (tone.start.seconds(), tone.end.seconds(), tone.key.number(), tone.velocity.value())
    });
    Ok(Reply::json(&Vec::from_iter(tones)))
}

pub fn play(request: &mut Request) -> Result<Outcome> {
    let (excerpt, stand) = (excerpt(request)?, request.stand);
    stand.speaker.stop();
    let (stop, (opened, news)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let (output, log, state) =
        (stand.speaker.output.clone(), stand.log.clone(), stand.state.clone());
    let is_stopped = Arc::clone(&stop);
    let mut playing = lock(&stand.speaker.playing);
    std::thread::spawn(move || match PianoOutput::open(&output) {
        Err(error) => drop(opened.send(Err(error))),
        Ok(piano) => {
            let _ = opened.send(Ok(()));
            state.send_modify(|state| state.is_sounding = true);
            // A piano that is switched off meanwhile is reported by the recorder.
            let _ = Tracker::open(log).and_then(|log| log.play(&excerpt, piano, &is_stopped));
            state.send_modify(|state| state.is_sounding = false);
        }
    });
    let silent = |_| Err(Error::new(ErrorKind::Io, "the piano does not answer"));
    let outcome = news.recv_timeout(LONGEST_WAIT).unwrap_or_else(silent);
    stop.store(outcome.is_err(), SeqCst);
    if let Some((other, _)) = playing.replace((stop, news)) {
        other.store(true, SeqCst);
    }
    outcome.map(|()| Outcome::default())
}

pub fn stop(request: &mut Request) -> Result<Outcome> {
    request.stand.speaker.stop();
    Ok(Outcome::default())
}
