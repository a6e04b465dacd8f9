//! The loop that turns the events of an input into journalled takes.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::cutter::{Cutter, LiveNote, Rules, TakeStatus};
use super::echo::EchoFilter;
use super::error::EndpointError;
use super::feed::Event;
use super::journal::{Finished, Journal, JournalFolder};
use super::sequence::Capture;
use crate::model::{GestureWatch, Micros};

/// A message is written within this time, so a recorder that is killed loses no more.
const WRITE_EVERY: Duration = Duration::from_millis(40);
/// A written message is synced within this time, so a power cut may lose this much more.
const SYNC_EVERY: Duration = Duration::from_millis(900);
/// Notes sent just before the request to stop may still be on their way.
const STOP_DELAY: Duration = Duration::from_millis(150);

/// What a recorder reports while it runs.
#[derive(Debug)]
pub enum Update {
    Connected(String),
    Disconnected(String),
    Waiting(EndpointError),
    Note(LiveNote),
    Playing(TakeStatus),
    /// The marking gesture has been played, and this is the take up to its end.
    Gesture(Capture),
    /// The open take cannot be journalled, and is only in memory. This is sent once per take.
    Unprotected(io::Error),
}

/// The open take's copy on disk.
#[derive(Default)]
struct JournalState {
    journal: Option<Journal>,
    write_due: Option<Instant>,
    sync_due: Option<Instant>,
    has_failed: bool,
}

pub struct Recorder<Label, Tell, HandOver> {
    cutter: Cutter,
    gesture: GestureWatch,
    folder: Option<JournalFolder>,
    label: Label,
    disk: JournalState,
    tell: Tell,
    hand_over: HandOver,
}

impl<Label, Tell, HandOver> Recorder<Label, Tell, HandOver>
where
    Label: Clone + Serialize,
    Tell: FnMut(Update),
    HandOver: FnMut(Finished<Label>),
{
    /// Every take gets a copy of `label`. `tell` receives updates and `hand_over` finished takes;
    /// neither may block.
    pub fn new(
        rules: Rules,
        folder: Option<JournalFolder>,
        label: Label,
        tell: Tell,
        hand_over: HandOver,
    ) -> Self {
        let (cutter, disk) = (Cutter::new(rules), JournalState::default());
        Self { cutter, gesture: GestureWatch::default(), folder, label, disk, tell, hand_over }
    }

    /// Records until the input ends or [`Event::Stop`] comes. Between takes it never wakes.
    pub fn run(mut self, events: &Receiver<Event>) -> Result<(), EndpointError> {
        let (mut stop_at, mut echoes) = (None, EchoFilter::new(self.folder.as_ref()));
        let outcome = loop {
            let JournalState { write_due, sync_due, .. } = self.disk;
            let due = [write_due, sync_due, self.cutter.deadline(), stop_at];
            let event = match due.into_iter().flatten().min() {
                Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => events.recv().map_err(RecvTimeoutError::from),
            };
            match event {
                Ok(Event::Message(at, _)) if stop_at.is_some_and(|stop| at.steady > stop) => {
                    break Ok(());
                }
                Ok(Event::Message(at, message)) if echoes.is_echo(at, message) => {}
                Ok(Event::Message(at, message)) => {
                    if self.cutter.ends_before(at, message) {
                        self.finish_take();
                    }
                    if let Some(note) = self.cutter.push(at, message) {
                        (self.tell)(Update::Note(note));
                        self.watch_for_gesture(note);
                    }
                    if self.cutter.capture().is_some() {
                        self.disk.write_due.get_or_insert_with(|| Instant::now() + WRITE_EVERY);
                    }
                }
                Ok(Event::Drums(switch)) => self.cutter.switch_drums(switch),
                Ok(Event::Connected(name)) => (self.tell)(Update::Connected(name)),
                Ok(Event::Waiting(reason)) => (self.tell)(Update::Waiting(reason)),
                Ok(Event::Disconnected(name)) => {
                    self.finish_take();
                    self.cutter.forget_controls();
                    (self.tell)(Update::Disconnected(name));
                }
                Ok(Event::EndTake) => self.finish_take(),
                Ok(Event::Stop) => stop_at = stop_at.or(Some(Instant::now() + STOP_DELAY)),
                Ok(Event::Ended(outcome)) => break outcome,
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
                // A take ends only once the queue is empty: a slow disk may have held notes up.
                Err(RecvTimeoutError::Timeout) if has_come(self.cutter.deadline()) => {
                    self.finish_take();
                }
                Err(RecvTimeoutError::Timeout) if has_come(stop_at) => break Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            self.save_if_due();
        };
        self.finish_take();
        outcome
    }

    fn watch_for_gesture(&mut self, LiveNote { time, key, velocity }: LiveNote) {
        if velocity.is_some() {
            self.gesture.press(Micros::from_secs_f64(time.as_secs_f64()), key);
        } else if let Some((_, capture)) = self.gesture.release(key).zip(self.cutter.capture()) {
            (self.tell)(Update::Gesture(capture.clone()));
        }
    }

    fn save_if_due(&mut self) {
        let sync = has_come(self.disk.sync_due);
        if !sync && !has_come(self.disk.write_due) {
            return;
        }
        if let Some(status) = self.cutter.status() {
            (self.tell)(Update::Playing(status));
        }
        let sync_due = self.disk.sync_due.unwrap_or_else(|| Instant::now() + SYNC_EVERY);
        self.disk.sync_due = (!sync).then_some(sync_due);
        self.disk.write_due = None;
        self.save(sync);
    }

    /// Writes the open take to its journal, and says whether that succeeded.
    fn save(&mut self, sync: bool) -> bool {
        let Err(error) = self.try_save(sync) else { return true };
        if !std::mem::replace(&mut self.disk.has_failed, true) {
            (self.tell)(Update::Unprotected(error));
        }
        false
    }

    fn try_save(&mut self, sync: bool) -> io::Result<()> {
        let (Some(folder), Some(capture)) = (&self.folder, self.cutter.capture()) else {
            return Ok(());
        };
        let journal = match &mut self.disk.journal {
            Some(journal) => journal,
            none => none.insert(folder.create(capture, &self.label)?),
        };
        journal.catch_up(capture)?;
        if sync { journal.sync() } else { Ok(()) }
    }

    fn finish_take(&mut self) {
        let saved = self.save(true);
        let JournalState { journal, .. } = std::mem::take(&mut self.disk);
        let (label, is_on_disk) = (self.label.clone(), saved && journal.is_some());
        let began = self.cutter.began();
        self.gesture = GestureWatch::default();
        if let Some(capture) = self.cutter.close() {
            (self.hand_over)(Finished { capture, label, journal, is_on_disk, began });
        }
    }
}

fn has_come(due: Option<Instant>) -> bool {
    due.is_some_and(|due| due <= Instant::now())
}
