//! What an open device or port sends to the recorder.

use std::sync::mpsc::{SendError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::error::EndpointError;
use super::sequence::Sequence;
use super::stream::{Message, Parsed, Parser, Stamp};
use crate::model::DrumSwitch;

/// Something that happened at the input.
#[derive(Debug)]
pub enum Event {
    Connected(String),
    Message(Stamp, Message),
    Drums(DrumSwitch),
    Disconnected(String),
    /// The input cannot be opened yet. This is sent once for each reason.
    Waiting(EndpointError),
    /// A pipe was closed, or the input failed for good.
    Ended(Result<(), EndpointError>),
    /// Sent by whoever wants the open take to end now.
    EndTake,
    /// Sent by whoever wants the recording to end.
    Stop,
}

/// How a connection came to an end.
pub(super) enum Closed {
    /// Nothing more can come.
    Finished,
    /// The input of this name went away and may come back.
    Lost(String),
}

/// Parses the bytes of one connection, and sends their messages to the recorder.
pub(super) struct Feed {
    events: SyncSender<Event>,
    parser: Parser,
}

impl Feed {
    pub fn new(events: &SyncSender<Event>) -> Self {
        Self { events: events.clone(), parser: Parser::default() }
    }

    /// Passes on the bytes that came at this time. Sending fails only once recording is over.
    pub fn push(&mut self, at: Stamp, bytes: &[u8]) {
        let event = |parsed| match parsed {
            Parsed::Message(message) => Event::Message(at, message),
            Parsed::Drums(switch) => Event::Drums(switch),
        };
        self.parser.feed(bytes, |parsed| drop(self.events.send(event(parsed))));
    }
}

/// Plays these messages to the recorder as a piano would, and again after each `rest`, until the
/// recording is over.
pub fn replay(sequence: Sequence, rest: Duration, events: SyncSender<Event>) {
    thread::spawn(move || -> Result<(), SendError<Event>> {
        events.send(Event::Connected("a replay".into()))?;
        loop {
            let began = Instant::now();
            for &(time, message) in &sequence.0 {
                thread::sleep(time.saturating_sub(began.elapsed()));
                events.send(Event::Message(Stamp::now(), message))?;
            }
            thread::sleep(rest);
        }
    });
}
