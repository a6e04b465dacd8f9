//! Traditional tunes as scores, and someone to practise them.

use std::ops::{Range, RangeInclusive};

use crate::analysis::follow::{Repertoire, Template};
use crate::model::{
    Bar, Hand, Hands, Key, Metre, Micros, Note, Passage, Quarters, Score, ScoreNote, SongId,
    Velocity,
};

// Bars of 4/4. Capitals lie above middle C, and a number is a length in quarter notes.
pub const ODE: &str = "E E F G|G F E D|C C D E|E1.5 D.5 D2|E E F G|G F E D|C C D E|D1.5 C.5 C2|\
    D D E C|D E.5 F.5 E C|D E.5 F.5 E D|C D g2|E E F G|G F E D|C C D E|D1.5 C.5 C2";
pub const LIGHTLY_ROW: &str = "G E E2|F D D2|C D E F|G G G2|G E E2|F D D2|C E G G|C4|\
    D D D D|D E F2|E E E E|E F G2|G E E2|F D D2|C E G G|C4";
pub const AUNT_RHODY: &str = "E2 E D|C2 C2|D2 D F|E D C2|G2 G F|E2 E2|D C D E|C4|\
    E2 E F|G2 G2|A2 A2|G F E2|E2 E F|G2 G2|A2 A2|G4";

pub const YANKEE_DOODLE: &str = "C C D E|C E D g|C C D E|C2 b2|C C D E|F E D C|b g a b|C2 C2|\
    a1.5 b.5 a g|a b C2|g1.5 a.5 g f|e2 g2|a1.5 b.5 a g|a b C a|g C b D|C2 C2";

pub const FIRST: SongId = SongId(1);
/// The length of a quarter note in the scores.
pub const WRITTEN_BEAT: f64 = 0.6;

#[derive(Clone, Copy, Debug)]
pub enum LeftHand {
    Silent,
    Bass,
    Alberti,
}

pub fn key(number: u8) -> Key {
    Key::new(number).unwrap()
}

pub fn score(tune: &str, left: LeftHand) -> Score {
    unfolded(tune, left, 1..=tune.split('|').count() as u32)
}

/// The bars of a tune, numbered from 1, in this order.
pub fn unfolded(tune: &str, left: LeftHand, order: impl IntoIterator<Item = u32>) -> Score {
    let page: Vec<&str> = tune.split('|').collect();
    let mut score = Score::default();
    for (bar, number) in (0..).zip(order) {
        let (line, metre) = (4.0 * f64::from(bar), Metre::COMMON);
        let (written, label, length) = (number - 1, number.to_string(), metre.bar_length());
        score.bars.push(Bar { written, label, start: Quarters::from_f64(line), length, metre });
        let mut put = |hand, number, start: f64, length: f64| {
            let time = |quarters| Micros::from_secs_f64(quarters * WRITTEN_BEAT);
            let note = Note::new(key(number), time(start), time(start + length));
            let (note, start) = (Note { hand: Some(hand), ..note }, Quarters::from_f64(start));
            score.notes.push(ScoreNote { note, start, bar, grace: false, ornamented: false });
        };
        let melody: Vec<_> = page[written as usize].split(' ').map(melody_note).collect();
        let mut start = line;
        for &(number, length) in &melody {
            put(Hand::Right, number, start, length);
            start += length;
        }
        let [root, third, fifth] = match melody[0].0 % 12 {
            0 | 4 | 7 => [36, 40, 43],
            5 | 9 => [41, 45, 48],
            _ => [43, 47, 50],
        };
        let figure = match left {
            LeftHand::Silent => Vec::new(),
            LeftHand::Bass => vec![root],
            LeftHand::Alberti => [root, fifth, third, fifth].repeat(2),
        };
        let length = 4.0 / figure.len() as f64;
        for (at, number) in (0..).zip(figure) {
            put(Hand::Left, number, line + f64::from(at) * length, length);
        }
    }
    score.notes.sort_by_key(|written| (written.start, written.note.key));
    score
}

fn melody_note(word: &str) -> (u8, f64) {
    const KEYS: [u8; 11] = [52, 53, 55, 57, 59, 60, 62, 64, 65, 67, 69];
    (KEYS["efgabCDEFGA".find(&word[..1]).unwrap()], word[1..].parse().unwrap_or(1.0))
}

/// The songs have the ids 1, 2 and so on, and their templates have been through storage.
pub fn repertoire<'a>(scores: impl IntoIterator<Item = &'a Score>) -> Repertoire {
    let stored = |score| Template::from_bytes(&Template::new(score).to_bytes()).unwrap();
    Repertoire::new((1..).map(SongId).zip(scores.into_iter().map(stored)).collect())
}

/// A passage in the written key.
pub fn passage(song: SongId, notes: Range<usize>) -> Passage {
    Passage { song, notes, semitones: 0 }
}

/// One performance in the making.
pub struct Learner {
    pub notes: Vec<Note>,
    /// For each note, the written bar that it was meant for.
    pub bars: Vec<u32>,
    /// The seconds to a quarter note.
    pub beat: f64,
    now: f64,
}

impl Learner {
    pub fn at(beat: f64) -> Self {
        Self { notes: Vec::new(), bars: Vec::new(), beat, now: 0.0 }
    }

    /// Plays bars of a score, counted from 1 in playing order.
    pub fn plays(self, score: &Score, bars: RangeInclusive<u32>, hands: Hands) -> Self {
        let quarters = 4.0 * f64::from(bars.start() - 1)..4.0 * f64::from(*bars.end());
        self.plays_quarters(score, quarters.start, quarters.end, hands)
    }

    pub fn plays_quarters(mut self, score: &Score, from: f64, to: f64, hands: Hands) -> Self {
        for written in &score.notes {
            let (start, note) = (written.start.as_f64(), written.note);
            if (from..to).contains(&start) && hands.includes(note.hand.unwrap()) {
                let held = (note.release - note.onset).seconds() / WRITTEN_BEAT;
                self.press(note.key, start - from, held);
                self.bars.push(score.bars[written.bar as usize].written);
            }
        }
        self.now += (to - from) * self.beat;
        self
    }

    /// Plays keys evenly, two to the beat.
    pub fn drills(mut self, keys: &[u8]) -> Self {
        for &number in keys {
            self.press(key(number), 0.0, 0.5);
            self.bars.push(u32::MAX);
            self.now += self.beat / 2.0;
        }
        self
    }

    pub fn stops(mut self) -> Self {
        self.now += 3.0;
        self
    }

    fn press(&mut self, key: Key, after: f64, held: f64) {
        let time = |quarters: f64| Micros::from_secs_f64(self.now + quarters * self.beat);
        let note = Note::new(key, time(after), time(after + 0.9 * held));
        self.notes.push(Note { velocity: Velocity::new(64), ..note });
    }

    /// The index of a bar's note, counting both from 1 and the hands together.
    pub fn note_of(&self, bar: u32, rank: usize) -> usize {
        self.bars.iter().position(|&written| written == bar - 1).unwrap() + rank - 1
    }
}
