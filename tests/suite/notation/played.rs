//! Sequenced MIDI files, written in a short text form and quantised through the library.

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};
use pianolog::music::{Hand, Key};
use pianolog::notation::Quantised;
use pianolog::{ImportOptions, QuantiseOptions, Tracker};

/// The ticks in a quarter note, which are also the parts of `Quarters`.
pub const QUARTER: i64 = 10_080;

/// A file with a track for each hand, at 100 quarter notes a minute.
#[derive(Clone, Debug)]
pub struct Played {
    /// Each time signature, with the tick at which it starts.
    pub metres: Vec<(i64, String)>,
    pub notes: Vec<Sequenced>,
    /// The sustain pedal goes down and up by turns at these ticks.
    pub pedal: Vec<i64>,
    pub options: QuantiseOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequenced {
    pub start: i64,
    pub key: u8,
    pub hand: Hand,
    pub length: i64,
}

pub fn ticks(quarters: f64) -> i64 {
    (quarters * QUARTER as f64).round() as i64
}

impl Played {
    pub fn new(metre: &str) -> Self {
        Self {
            metres: vec![(0, metre.into())],
            notes: vec![],
            pedal: vec![],
            options: Default::default(),
        }
    }

    /// Opens with a bar in a shorter metre, as notation programs write an upbeat.
    pub fn upbeat(mut self, metre: &str, quarters: f64) -> Self {
        self.metres[0].0 = ticks(quarters);
        self.metres.insert(0, (0, metre.into()));
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut QuantiseOptions)) -> Self {
        change(&mut self.options);
        self
    }

    pub fn right(self, line: &str) -> Self {
        self.line(Hand::Right, line)
    }

    pub fn left(self, line: &str) -> Self {
        self.line(Hand::Left, line)
    }

    /// Adds a line from the start, such as `C4:1 E4+G4:1/2 r`. A length is in quarter notes and
    /// holds until the next is given; `r` is a rest.
    fn line(mut self, hand: Hand, line: &str) -> Self {
        let (mut start, mut quarters) = (0.0, 1.0);
        for word in line.split_whitespace() {
            let (keys, value) = word.split_once(':').unwrap_or((word, ""));
            if !value.is_empty() {
                let (above, below) = value.split_once('/').unwrap_or((value, "1"));
                quarters = above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap();
            }
            for key in keys.split('+').filter(|&key| key != "r") {
                let (key, length) =
                    (key.parse::<Key>().unwrap().number(), ticks(start + quarters) - ticks(start));
                self.notes.push(Sequenced { start: ticks(start), key, hand, length });
            }
            start += quarters;
        }
        self
    }

    pub fn pedal(self, positions: &[f64]) -> Self {
        Self { pedal: positions.iter().copied().map(ticks).collect(), ..self }
    }

    pub fn file(&self) -> Vec<u8> {
        let midi = |message| TrackEventKind::Midi { channel: 0.into(), message };
        let mut conductor = vec![(0, TrackEventKind::Meta(MetaMessage::Tempo(600_000.into())))];
        for (tick, metre) in &self.metres {
            let [count, unit] =
                [0, 1].map(|at| metre.split('/').nth(at).unwrap().parse::<u8>().unwrap());
            let signature = MetaMessage::TimeSignature(count, unit.ilog2() as u8, 24, 8);
            conductor.push((*tick, TrackEventKind::Meta(signature)));
        }
        conductor.extend(self.pedal.iter().zip([127, 0].into_iter().cycle()).map(
            |(&tick, value)| {
                (tick, midi(MidiMessage::Controller { controller: 64.into(), value: value.into() }))
            },
        ));
        let hand = |hand: Hand, name: &'static str| {
            let own = || self.notes.iter().filter(move |note| note.hand == hand);
            let strike = |key: u8, vel: u8| TrackEventKind::Midi {
                channel: (hand as u8).into(),
                message: MidiMessage::NoteOn { key: key.into(), vel: vel.into() },
            };
            let mut events =
                vec![(0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes())))];
            events.extend(own().map(|note| (note.start + note.length, strike(note.key, 0))));
            events.extend(own().map(|note| (note.start, strike(note.key, 64))));
            events
        };
        let track = |mut events: Vec<(i64, TrackEventKind<'static>)>| {
            events.sort_by_key(|&(tick, _)| tick);
            events
                .push((events[events.len() - 1].0, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
            let mut now = 0;
            let event = |(tick, kind)| TrackEvent {
                delta: ((tick - std::mem::replace(&mut now, tick)) as u32).into(),
                kind,
            };
            events.into_iter().map(event).collect()
        };
        let tracks = [conductor, hand(Hand::Right, "Right hand"), hand(Hand::Left, "Left hand")];
        let header = Header::new(Format::Parallel, Timing::Metrical((QUARTER as u16).into()));
        let mut bytes = Vec::new();
        Smf { header, tracks: tracks.map(track).into() }.write_std(&mut bytes).unwrap();
        bytes
    }

    pub fn quantised_in(&self, log: &mut Tracker) -> Quantised {
        let file = log.import_bytes("Air.mid", &self.file(), &ImportOptions::default()).unwrap();
        log.quantise(file.performances[0], &self.options).unwrap()
    }

    pub fn quantised(&self) -> Quantised {
        self.quantised_in(&mut Tracker::in_memory().unwrap())
    }

    pub fn musicxml(&self) -> String {
        String::from_utf8(self.quantised().to_musicxml(false)).unwrap()
    }
}
