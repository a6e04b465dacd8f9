//! Turns what the recorder hears into the state that browsers are shown.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;
use tokio::sync::watch;

use crate::error::{Error, ErrorKind, Result};
use crate::live::LiveNote;
use crate::model::{Micros, Position, Repetition, SongId};
use crate::render::phrases::advice;
use crate::render::words::{plain, sentence};
use crate::tracker::Tracker;
use crate::tracker::record::{Drill, Follower, RecordEvent, RecordOptions, RecordStopper};

/// How much of the playing the live piano roll is sent.
const ROLL_LENGTH: Micros = Micros::from_secs(15);
/// How often a drill is asked whether a repetition has ended.
const DRILL_POLL: Duration = Duration::from_millis(70);
/// How long a request waits for the take that it has ended to be stored.
const LONGEST_STORING: Duration = Duration::from_secs(30);

/// All that changes without the browser's asking. `browser/stand.js` describes the same fields.
#[derive(Default, Serialize)]
pub struct State {
    /// It changes whenever the stand changes the log, and with each run of the program.
    pub revision: u64,
    pub is_connected: bool,
    /// Whether takes can be played somewhere even if no piano is connected.
    has_output: bool,
    /// Why no piano is connected.
    waiting: Option<String>,
    /// What has gone wrong with the recording.
    trouble: Option<String>,
    /// Why the latest take that could not be stored was not. It stays until the program ends.
    failure: Option<String>,
    /// Whether that was the take that ended last.
    #[serde(skip)]
    has_failed: bool,
    is_playing: bool,
    /// How many takes have ended and are not in the log yet.
    unstored: usize,
    /// How many presses have been followed since the program started.
    presses: u64,
    position: Option<Position>,
    title: Option<String>,
    /// The seconds from the take's first press to the latest movement of a key.
    time: f64,
    /// The onset, release and key of the latest presses. One that is held has no length yet.
    notes: Vec<(f64, f64, u8)>,
    drill: Option<DrillState>,
    pub job: Option<Progress>,
    /// Whether a take is being played on the piano.
    pub is_sounding: bool,
}

#[derive(Serialize)]
struct DrillState {
    /// The browser's name for the drill, by which it knows its own.
    name: String,
    beats: u8,
    /// The length of a beat in quarter notes.
    beat: f64,
    position: Option<Position>,
    /// For each repetition, whether it was clean, and how it went in words.
    repetitions: Vec<(bool, String)>,
}

/// How far the present job has come.
#[derive(Serialize)]
pub struct Progress {
    pub name: String,
    pub done: usize,
    pub all: usize,
}

impl State {
    pub fn new(has_output: bool) -> Self {
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self { revision: since.as_millis() as u64, has_output, ..Self::default() }
    }
}

enum Message {
    Note(LiveNote),
    LogChanged,
    Drill(String, Option<Box<Drill>>),
}

pub struct Listener {
    messages: Sender<Message>,
    state: watch::Sender<State>,
    recorder: RecordStopper,
    transpose: i8,
}

impl Listener {
    pub fn start(
        log: PathBuf,
        recorder: RecordStopper,
        options: &RecordOptions,
        state: watch::Sender<State>,
    ) -> Self {
        let (messages, queue) = mpsc::channel();
        let following = Following {
            log,
            state: state.clone(),
            follower: None,
            titles: HashMap::new(),
            drill: None,
            revision: 0,
        };
        std::thread::spawn(move || following.run(&queue));
        Self { messages, state, recorder, transpose: options.read.transpose }
    }

    pub fn hear(&self, event: &RecordEvent) {
        match event {
            RecordEvent::Note(note) => {
                let key = note.key.transposed(self.transpose.into());
                return key
                    .into_iter()
                    .for_each(|key| self.send(Message::Note(LiveNote { key, ..*note })));
            }
            RecordEvent::Playing(_) if self.state.borrow().is_playing => return,
            _ => {}
        }
        self.state.send_modify(|state| match event {
            RecordEvent::Playing(_) => state.is_playing = true,
            RecordEvent::Connected(_) => (state.is_connected, state.waiting) = (true, None),
            RecordEvent::Waiting(reason) => state.waiting = Some(sentence(reason)),
            RecordEvent::Disconnected(_) | RecordEvent::InputEnded(Ok(())) => {
                state.is_connected = false;
            }
            RecordEvent::InputEnded(Err(cause)) => {
                (state.is_connected, state.trouble) = (false, Some(sentence(cause)));
            }
            RecordEvent::Delayed(cause)
            | RecordEvent::Unprotected(cause)
            | RecordEvent::Marked(Err(cause)) => {
                state.trouble = Some(sentence(cause));
            }
            RecordEvent::TakeEnded { .. } => {
                (state.is_playing, state.unstored) = (false, state.unstored + 1);
            }
            RecordEvent::Stored(outcome) => {
                state.unstored = state.unstored.saturating_sub(1);
                state.has_failed = outcome.is_err();
                state.failure = outcome.as_ref().err().map(sentence).or(state.failure.take());
                state.trouble = outcome.iter().flat_map(|it| &it.warnings).next().map(sentence);
                state.revision += 1;
            }
            RecordEvent::Marked(_) | RecordEvent::Redated(_) => state.revision += 1,
            _ => {}
        });
    }

    pub fn log_has_changed(&self) {
        self.state.send_modify(|state| state.revision += 1);
        self.send(Message::LogChanged);
    }

    /// Counts the repetitions of this passage from now on, in place of any other's. Without a passage, the
    /// drill of this name is ended.
    pub fn drill(&self, name: String, drill: Option<Drill>) {
        self.send(Message::Drill(name, drill.map(Box::new)));
    }

    /// Ends the take that is being played, and waits until all playing is in the log.
    pub fn finish_take(&self) -> Result<()> {
        self.recorder.end_take();
        let asked = Instant::now();
        // Playing that goes on begins another take at once, which is not waited for.
        let (revision, was_playing) = {
            let state = self.state.borrow();
            (state.revision, state.is_playing)
        };
        let is_stored = |state: &State| {
            state.unstored == 0 && (!was_playing || !state.is_playing || state.revision != revision)
        };
        while !is_stored(&self.state.borrow()) {
            if asked.elapsed() > LONGEST_STORING {
                return Err(Error::new(
                    ErrorKind::Busy,
                    "the take is not in the log yet; try again",
                ));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let state = self.state.borrow();
        let failure = state.failure.clone().filter(|_| was_playing && state.has_failed);
        failure.map_or(Ok(()), |cause| Err(Error::new(ErrorKind::Io, cause)))
    }

    fn send(&self, message: Message) {
        // If the following has failed, the recording goes on without it.
        let _ = self.messages.send(message);
    }
}

/// The thread that follows the notes. When they come faster than it can follow, it takes several at once.
struct Following {
    log: PathBuf,
    state: watch::Sender<State>,
    follower: Option<Follower>,
    titles: HashMap<SongId, String>,
    drill: Option<(String, Box<Drill>)>,
    /// That of the state when the songs were last read.
    revision: u64,
}

impl Following {
    fn run(mut self, queue: &Receiver<Message>) {
        self.read_songs();
        let (mut last_press, mut time) = (Instant::now(), Duration::ZERO);
        loop {
            let first = match self.drill.is_some() && last_press.elapsed() < Drill::LONGEST_WAIT {
                true => queue.recv_timeout(DRILL_POLL),
                false => queue.recv().map_err(RecvTimeoutError::from),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let (mut presses, is_silent) = (0, first.is_err());
            for message in first.into_iter().chain(queue.try_iter()) {
                match message {
                    Message::LogChanged => self.read_songs(),
                    Message::Drill(name, Some(drill)) => self.drill = Some((name, drill)),
                    Message::Drill(name, None) => drop(self.drill.take_if(|it| it.0 == name)),
                    Message::Note(note) => {
                        if note.velocity.is_some() {
                            // A command may have added a song since the last take, and a job at any time.
                            if note.time.is_zero() || self.state.borrow().revision != self.revision
                            {
                                self.read_songs();
                            }
                            (presses, last_press) = (presses + 1, Instant::now());
                        }
                        time = note.time;
                        self.follower.iter_mut().for_each(|follower| follower.hear(note));
                        self.drill.iter_mut().for_each(|(_, drill)| drill.hear(note));
                    }
                }
            }
            if let Some((_, drill)) = self.drill.as_mut().filter(|_| presses > 0 || is_silent) {
                drill.follow(last_press.elapsed());
            }
            self.show(presses, time);
        }
    }

    /// If the log cannot be read just now, the songs from before will do.
    fn read_songs(&mut self) {
        self.revision = self.state.borrow().revision;
        let mut read = || -> Result<()> {
            let log = Tracker::open(&self.log)?;
            let songs = log.songs()?;
            match &mut self.follower {
                Some(follower) => follower.refresh(&log, &songs)?,
                none => *none = Some(log.follower()?),
            }
            self.titles = songs.iter().map(|it| (it.id, plain(&it.title))).collect();
            Ok(())
        };
        let _ = read();
    }

    fn show(&mut self, presses: u64, time: Duration) {
        let drill = self.drill.as_ref().map(|(name, drill)| {
            let judged = |it: &Repetition| (it.is_clean(), advice::repetition(it));
            DrillState {
                name: name.clone(),
                beats: drill.metre().beats(),
                beat: drill.metre().beat_length().as_f64(),
                position: drill.position().cloned(),
                repetitions: drill.repetitions().iter().map(judged).collect(),
            }
        });
        let Some(follower) = &mut self.follower else { return };
        let position = (presses > 0).then(|| follower.follow().cloned());
        let since = Micros(time.as_micros() as i64) - ROLL_LENGTH;
        let notes = follower.notes().iter().filter(|note| note.onset > since);
        let notes = notes.map(|it| (it.onset.seconds(), it.release.seconds(), it.key.number()));
        let notes = notes.collect();
        self.state.send_modify(|state| {
            state.position = position.unwrap_or_else(|| state.position.take());
            state.title = state.position.as_ref().and_then(|at| self.titles.get(&at.song)).cloned();
            // Its song may have been removed meanwhile.
            state.position.take_if(|_| state.title.is_none());
            state.presses += presses;
            (state.time, state.notes, state.drill) = (time.as_secs_f64(), notes, drill);
        });
    }
}
