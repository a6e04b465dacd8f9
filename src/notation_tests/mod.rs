//! Quantised playing through the engraver and the writers, and back through the readers. These
//! tests join `analysis` and `formats`, which do not know of each other.

mod midi;
mod page;
mod round_trip;

use crate::analysis::engrave::{SheetOptions, engrave};
use crate::formats::{midi_writer, musicxml};
use crate::model::{
    Beat, BeatSource, Finger, FingerSource, Fingering, Hand, Key, Metre, Micros, Note, Pedal,
    PedalMove, Quantisation, QuantisedBar, QuantisedNote, Quarters, Sheet,
};

/// Playing that lies exactly on its grid, at 100 quarter notes a minute.
#[derive(Clone, Debug)]
struct Played {
    metre: Metre,
    upbeat: Quarters,
    presses: Vec<Press>,
    pedalling: Vec<PedalMove>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Press {
    start: Quarters,
    key: Key,
    finger: Finger,
    length: Quarters,
}

fn time(position: Quarters) -> Micros {
    Micros::from_secs_f64(0.6 * position.as_f64())
}

impl Played {
    fn new(metre: &str) -> Self {
        let metre = metre.parse().unwrap();
        Self { metre, upbeat: Quarters::ZERO, presses: Vec::new(), pedalling: Vec::new() }
    }

    fn upbeat(self, quarters: f64) -> Self {
        Self { upbeat: Quarters::from_f64(quarters), ..self }
    }

    fn right(self, line: &str) -> Self {
        self.line(Hand::Right, line)
    }

    fn left(self, line: &str) -> Self {
        self.line(Hand::Left, line)
    }

    /// Adds a line from the start, such as `C4:1 E4+G4:1/2 r`. A length is in quarter notes and
    /// holds until the next is given; `r` is a rest.
    fn line(mut self, hand: Hand, line: &str) -> Self {
        let (mut start, mut length) = (Quarters::ZERO, Quarters::ONE);
        for word in line.split_whitespace() {
            let (keys, value) = word.split_once(':').unwrap_or((word, ""));
            if !value.is_empty() {
                let (above, below) = value.split_once('/').unwrap_or((value, "1"));
                length = Quarters::ratio(above.parse().unwrap(), below.parse().unwrap());
            }
            for (key, digit) in keys.split('+').filter(|&key| key != "r").zip(1..) {
                let (key, finger) = (key.parse().unwrap(), Finger::of(hand, digit).unwrap());
                self.presses.push(Press { start, key, finger, length });
            }
            start += length;
        }
        self.presses.sort_unstable();
        self
    }

    /// The sustain pedal goes down and up by turns at these positions.
    fn pedal(self, positions: &[f64]) -> Self {
        let moves = positions.iter().enumerate().map(|(at, &position)| PedalMove {
            time: time(Quarters::from_f64(position)),
            pedal: Pedal::Sustain,
            down: at % 2 == 0,
        });
        Self { pedalling: moves.collect(), ..self }
    }

    fn notes(&self) -> (Vec<Note>, Vec<Fingering>) {
        let note = |&Press { start, key, finger, length }| {
            let fingering = Fingering { finger, source: FingerSource::Estimated, strike: 0 };
            (Note::new(key, time(start), time(start + length)), fingering)
        };
        self.presses.iter().map(note).unzip()
    }

    fn quantisation(&self) -> Quantisation {
        let metre = self.metre;
        let end = self.presses.iter().map(|press| press.start + press.length).max();
        let (mut bars, mut beats) = (Vec::new(), Vec::new());
        let (mut start, mut number) = (Quarters::ZERO, i64::from(self.upbeat == Quarters::ZERO));
        while start < end.unwrap_or_default() {
            let length = if number == 0 { self.upbeat } else { metre.bar_length() };
            let bar = QuantisedBar { number, start, length, metre };
            beats.extend((1..=metre.beats()).filter_map(|beat| {
                let position =
                    bar.downbeat() + Quarters(i64::from(beat - 1) * metre.beat_length().0);
                (position >= start).then(|| Beat {
                    time: time(position),
                    position,
                    bar: number,
                    beat,
                })
            }));
            bars.push(bar);
            (start, number) = (start + length, number + 1);
        }
        let place = |(note, &Press { start, length, .. })| QuantisedNote { note, start, length };
        let notes = self.presses.iter().enumerate().map(place).collect();
        Quantisation { source: BeatSource::Detect, notes, bars, beats }
    }

    fn sheet(&self, options: &SheetOptions) -> Sheet {
        let (notes, fingering) = self.notes();
        engrave(&notes, &fingering, &self.pedalling, &self.quantisation(), options)
    }

    fn musicxml(&self, options: &SheetOptions) -> String {
        musicxml::write(&self.sheet(options))
    }

    fn midi(&self) -> Vec<u8> {
        let (notes, fingering) = self.notes();
        midi_writer::write(&notes, &fingering, &self.pedalling, &self.quantisation(), "Air")
    }
}
