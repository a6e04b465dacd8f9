//! The loop that turns the events of an input into journalled takes.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::cutter::{Cutter, Progress, Rules};
use super::error::InputError;
use super::input::Event;
use super::journal::{Finished, Journal, JournalFolder};

/// The longest that a message waits to be written, which is what a killed recorder loses.
const WRITE_EVERY: Duration = Duration::from_millis(40);
/// The longest that a written message waits to be synced, which is what a power cut adds to that.
const SYNC_EVERY: Duration = Duration::from_millis(900);
/// Notes sent just before the request to stop may still be on their way.
const LAST_CALL: Duration = Duration::from_millis(150);

/// What a recorder has to say.
#[derive(Debug)]
pub enum Update {
    Connected(String),
    Disconnected(String),
    Waiting(InputError),
    Playing(Progress),
    /// The open take is only in memory for now. Said once per take.
    Unprotected(io::Error),
}

/// The open take's copy on disk.
#[derive(Default)]
struct Backing {
    journal: Option<Journal>,
    write_due: Option<Instant>,
    sync_due: Option<Instant>,
    has_failed: bool,
}

pub struct Recorder<Label, Tell, HandOver> {
    cutter: Cutter,
    folder: Option<JournalFolder>,
    label: Label,
    backing: Backing,
    tell: Tell,
    hand_over: HandOver,
}

impl<Label, Tell, HandOver> Recorder<Label, Tell, HandOver>
where
    Label: Clone + Serialize,
    Tell: FnMut(Update),
    HandOver: FnMut(Finished<Label>),
{
    /// `label` goes with every take. `tell` and `hand_over` must not block.
    pub fn new(
        rules: Rules,
        folder: Option<JournalFolder>,
        label: Label,
        tell: Tell,
        hand_over: HandOver,
    ) -> Self {
        Self {
            cutter: Cutter::new(rules),
            folder,
            label,
            backing: Backing::default(),
            tell,
            hand_over,
        }
    }

    /// Records until the input ends or [`Event::Stop`] comes. Between takes it never wakes.
    pub fn run(mut self, events: &Receiver<Event>) -> Result<(), InputError> {
        let mut stop_at = None;
        let outcome = loop {
            let Backing { write_due, sync_due, .. } = self.backing;
            let due = [write_due, sync_due, self.cutter.deadline(), stop_at];
            let event = match due.into_iter().flatten().min() {
                Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => events.recv().map_err(RecvTimeoutError::from),
            };
            match event {
                Ok(Event::Message(at, _)) if stop_at.is_some_and(|stop| at.steady > stop) => {
                    break Ok(());
                }
                Ok(Event::Message(at, message)) => {
                    if self.cutter.ends_before(at, message) {
                        self.finish_take();
                    }
                    self.cutter.push(at, message);
                    if self.cutter.recording().is_some() {
                        self.backing.write_due.get_or_insert_with(|| Instant::now() + WRITE_EVERY);
                    }
                }
                Ok(Event::Connected(name)) => (self.tell)(Update::Connected(name)),
                Ok(Event::Waiting(reason)) => (self.tell)(Update::Waiting(reason)),
                Ok(Event::Disconnected(name)) => {
                    self.finish_take();
                    self.cutter.forget_controls();
                    (self.tell)(Update::Disconnected(name));
                }
                Ok(Event::Stop) => stop_at = stop_at.or(Some(Instant::now() + LAST_CALL)),
                Ok(Event::Ended(outcome)) => break outcome,
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
                // Only an empty queue proves a silence: a slow disk may have kept notes waiting.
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

    fn save_if_due(&mut self) {
        let sync = has_come(self.backing.sync_due);
        if !sync && !has_come(self.backing.write_due) {
            return;
        }
        if let Some(progress) = self.cutter.progress() {
            (self.tell)(Update::Playing(progress));
        }
        let sync_due = self.backing.sync_due.unwrap_or_else(|| Instant::now() + SYNC_EVERY);
        self.backing.sync_due = (!sync).then_some(sync_due);
        self.backing.write_due = None;
        self.save(sync);
    }

    /// Whether it succeeded.
    fn save(&mut self, sync: bool) -> bool {
        let Err(error) = self.try_save(sync) else { return true };
        if !std::mem::replace(&mut self.backing.has_failed, true) {
            (self.tell)(Update::Unprotected(error));
        }
        false
    }

    fn try_save(&mut self, sync: bool) -> io::Result<()> {
        let (Some(folder), Some(recording)) = (&self.folder, self.cutter.recording()) else {
            return Ok(());
        };
        let journal = match &mut self.backing.journal {
            Some(journal) => journal,
            none => none.insert(folder.create(recording, &self.label)?),
        };
        journal.catch_up(recording)?;
        if sync { journal.sync() } else { Ok(()) }
    }

    fn finish_take(&mut self) {
        let saved = self.save(true);
        let Backing { journal, .. } = std::mem::take(&mut self.backing);
        let (label, is_on_disk) = (self.label.clone(), saved && journal.is_some());
        if let Some(recording) = self.cutter.close() {
            (self.hand_over)(Finished { recording, label, journal, is_on_disk });
        }
    }
}

fn has_come(due: Option<Instant>) -> bool {
    due.is_some_and(|due| due <= Instant::now())
}
