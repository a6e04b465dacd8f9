//! What an open device or port sends to the recorder.

use std::sync::mpsc::SyncSender;

use super::error::EndpointError;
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
