//! Recording from a piano.
//!
//! Reading the piano, keeping the journal and storing takes each have a thread, and the caller reads
//! events on its own. So a locked log or a slow caller holds up nothing before it.

mod follow;
mod marking;
mod store;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use super::Tracker;
use super::playback::Excerpt;
use crate::error::{Error, ErrorKind, Message, Result};
use crate::live::{
    Capture, Event, LiveNote, MidiEndpoint, Recorder, Rules, TakeStatus, Update, replay,
};
use crate::model::{Mark, PianoId, PlayerId, ReadOptions, SongId};
pub use follow::{Drill, Follower};
use store::{LiveTake, Misdated, TakeLabel, store_take};
pub use store::{StoredTake, is_live};

/// Room for a minute of a saturated MIDI cable, in case the disk stalls.
const QUEUED_MESSAGES: usize = 1 << 16;
/// How often a wrong clock is looked at, to see whether it has been set.
const CLOCK_POLL: Duration = Duration::from_secs(1);

/// How to record. Start from [`RecordOptions::default`] and set the fields you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordOptions {
    /// Where the piano is.
    pub input: MidiEndpoint,
    /// Whether to wait for a piano that is not there yet.
    pub wait: bool,
    /// Whether to listen to a named pipe again when its writer has closed it.
    pub reopen: bool,
    /// So long without a press ends a performance.
    pub gap: Duration,
    /// The piano that is played, if not the default one at the time.
    pub piano: Option<PianoId>,
    /// Who plays, if not the default player at the time.
    pub player: Option<PlayerId>,
    /// The song that all of it is, whatever it sounds like.
    pub song: Option<SongId>,
    /// Which channels count, and how they are transposed.
    pub read: ReadOptions,
}

impl Default for RecordOptions {
    fn default() -> Self {
        let (input, wait, reopen, piano, player, song, read) = Default::default();
        Self { input, wait, reopen, gap: Duration::from_secs(60), piano, player, song, read }
    }
}

/// What happens during a recording.
#[derive(Debug)]
#[non_exhaustive]
pub enum RecordEvent {
    /// The input of this name is being listened to.
    Connected(String),
    /// The input of this name has gone, and is waited for.
    Disconnected(String),
    /// The input cannot be opened yet, for this reason.
    Waiting(Message),
    /// A key has gone down or come up.
    Note(LiveNote),
    /// The take so far. This comes at most 25 times a second.
    Playing(TakeStatus),
    /// The marking gesture has been played. The take so far is now in the log, and grows when it ends.
    Marked(Result<Box<Mark>>),
    /// The open take cannot be kept on disk, so a crash before it ends would lose it.
    Unprotected(Error),
    /// A take has ended, and waits to be stored.
    TakeEnded {
        /// Whether it would be recovered after a crash.
        is_on_disk: bool,
    },
    /// The log cannot be written, so the take waits.
    Delayed(Error),
    /// The oldest waiting take has been stored, or could not be.
    Stored(Result<Box<StoredTake>>),
    /// The clock has been set, and so many takes from before have been given their right times.
    Redated(usize),
    /// [`RecordStopper::stop`] has been called.
    AskedToStop,
    /// No more will be played. The takes that wait are stored, and then the events end.
    InputEnded(Result<()>),
}

/// A recording that is under way, as an iterator over its events. Dropping it stops it.
pub struct LiveRecording {
    /// `None` comes last.
    events: Receiver<Option<RecordEvent>>,
    stopper: RecordStopper,
    _listening: Box<dyn Send>,
}

/// Stops a take or a recording from any thread.
#[derive(Clone, Debug)]
pub struct RecordStopper(SyncSender<Event>, Sender<Option<RecordEvent>>);

impl RecordStopper {
    /// Ends the take that is being played, without waiting for a silence. The recording goes on.
    pub fn end_take(&self) {
        let _ = self.0.send(Event::EndTake);
    }

    /// Ends the take that is being played, and the recording once all its takes are stored.
    pub fn stop(&self) {
        // Sending fails only once the recording is over.
        let _ = self.1.send(Some(RecordEvent::AskedToStop));
        let _ = self.0.send(Event::Stop);
    }
}

impl LiveRecording {
    /// A way to stop it while another thread waits for its events.
    pub fn stopper(&self) -> RecordStopper {
        self.stopper.clone()
    }
}

impl Iterator for LiveRecording {
    type Item = RecordEvent;

    fn next(&mut self) -> Option<RecordEvent> {
        self.events.recv().ok().flatten()
    }
}

impl Drop for LiveRecording {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}

impl Tracker {
    /// Listens to a piano, and stores each take when it ends. It goes on without this tracker, since
    /// it opens the log anew for each take; a log in memory therefore keeps none of them.
    pub fn record(&self, options: &RecordOptions) -> Result<LiveRecording> {
        let (input, patience) = (options.input.clone(), (options.wait, options.reopen));
        self.record_from(options, |messages| input.listen(patience, self.journals(), messages))
    }

    /// Records an excerpt as if it were being played, over and over, for a demonstration.
    pub(crate) fn record_replay(
        &self,
        options: &RecordOptions,
        take: Excerpt,
    ) -> Result<LiveRecording> {
        self.record_from(options, |messages| replay(take.messages, 3 * options.gap, messages))
    }

    /// `listen` starts the input, and returns what keeps it open.
    fn record_from<Listening: Send + 'static>(
        &self,
        options: &RecordOptions,
        listen: impl FnOnce(SyncSender<Event>) -> Listening,
    ) -> Result<LiveRecording> {
        self.store.check_is_writable()?;
        let (messages, heard) = mpsc::sync_channel(QUEUED_MESSAGES);
        let ((sender, events), journals) = (mpsc::channel(), self.journals());
        let stopper = RecordStopper(messages.clone(), sender.clone());
        let listening = listen(messages);
        let (label, takes) = (TakeLabel::new(options), self.spawn_storer(sender.clone()));
        let rules = Rules { gap: options.gap, channels: options.read.channels.clone() };
        thread::spawn(move || {
            let tell = |event| drop(sender.send(Some(event)));
            let hand_over = |take: LiveTake| {
                tell(RecordEvent::TakeEnded { is_on_disk: take.is_on_disk });
                let _ = takes.send(Errand::Store(take));
            };
            let pass_on = |update| match update {
                Update::Connected(name) => tell(RecordEvent::Connected(name)),
                Update::Disconnected(name) => tell(RecordEvent::Disconnected(name)),
                Update::Waiting(reason) => tell(RecordEvent::Waiting(reason.while_waiting())),
                Update::Note(note) => tell(RecordEvent::Note(note)),
                Update::Playing(status) => tell(RecordEvent::Playing(status)),
                Update::Gesture(take) => drop(takes.send(Errand::Mark(take, label.clone()))),
                Update::Unprotected(cause) => {
                    tell(RecordEvent::Unprotected(Error::of(ErrorKind::Io, cause)))
                }
            };
            let recorder = Recorder::new(rules, journals, label.clone(), pass_on, hand_over);
            let outcome =
                recorder.run(&heard).map_err(|cause| Error::new(ErrorKind::Io, cause.message()));
            tell(RecordEvent::InputEnded(outcome));
        });
        Ok(LiveRecording { events, stopper, _listening: Box::new(listening) })
    }

    fn spawn_storer(&self, events: Sender<Option<RecordEvent>>) -> Sender<Errand> {
        let path = self.path().unwrap_or(Self::IN_MEMORY.as_ref()).to_owned();
        let (takes, queue) = mpsc::channel();
        thread::spawn(move || {
            let (open, tell) = (|| Self::open(&path), |event| drop(events.send(Some(event))));
            let mut misdated = Misdated::default();
            loop {
                let next = match misdated.is_empty() {
                    true => queue.recv().map_err(RecvTimeoutError::from),
                    false => queue.recv_timeout(CLOCK_POLL),
                };
                let is_last = matches!(next, Err(RecvTimeoutError::Disconnected));
                match next {
                    Ok(Errand::Store(take)) => {
                        let began = take.began;
                        let outcome =
                            store_take(open, take, |cause| tell(RecordEvent::Delayed(cause)));
                        outcome.iter().for_each(|stored| misdated.note(stored, began));
                        tell(RecordEvent::Stored(outcome.map(Box::new)));
                    }
                    Ok(Errand::Mark(take, label)) => {
                        let outcome = open().and_then(|mut log| log.mark_gesture(&take, &label));
                        tell(RecordEvent::Marked(outcome.map(Box::new)));
                    }
                    Err(_) => {}
                }
                misdated
                    .redate(open)
                    .into_iter()
                    .for_each(|takes| tell(RecordEvent::Redated(takes)));
                if is_last {
                    break drop(events.send(None));
                }
            }
        });
        takes
    }
}

/// What the thread that writes to the log is asked to do.
enum Errand {
    Store(LiveTake),
    Mark(Capture, TakeLabel),
}
