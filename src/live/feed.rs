//! What an open device or port sends to the recorder.

use std::sync::mpsc::SyncSender;

use super::error::InputError;
use super::stream::{Message, Parser, Stamp};

/// Something that happened at the input.
#[derive(Debug)]
pub enum Event {
    Connected(String),
    Message(Stamp, Message),
    Disconnected(String),
    /// The input cannot be opened yet. This is sent once for each reason.
    Waiting(InputError),
    /// A pipe was closed, or the input failed for good.
    Ended(Result<(), InputError>),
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

    /// Passes on bytes that have just arrived. Sending fails only once recording is over.
    pub fn push(&mut self, bytes: &[u8]) {
        let at = Stamp::now();
        self.parser.feed(bytes, |message| drop(self.events.send(Event::Message(at, message))));
    }
}
