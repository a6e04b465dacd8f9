//! Simple tunes, and a learner who plays them unevenly.

use fastrand::Rng;

use crate::model::{Hand, Key, Metre, Micros, Note, Quantisation, Quarters, Take, Velocity};

const SIXTEENTH: Quarters = Quarters::ratio(1, 4);

pub struct Tune {
    pub name: &'static str,
    pub metre: Metre,
    /// Each bar's start and triad; an upbeat has none.
    pub bars: Vec<(Quarters, [u8; 3])>,
    melody: Vec<Written>,
}

#[derive(Clone, Copy)]
pub struct Written {
    pub start: Quarters,
    pub length: Quarters,
    pub key: u8,
    pub hand: Hand,
}

/// What the left hand plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backing {
    Nothing,
    HeldBass,
    HeldChord,
    /// The bass on the downbeat and the rest of the chord on the other beats.
    OomPah,
    /// The chord's notes in turn, one to a beat.
    Broken,
    /// The same in eighths, as an Alberti bass.
    Running,
}

impl Backing {
    pub const ALL: [Self; 6] =
        [Self::Nothing, Self::HeldBass, Self::HeldChord, Self::OomPah, Self::Broken, Self::Running];
}

/// A performance, and what was meant by it.
pub struct Played {
    pub take: Take,
    pub hands: Vec<Hand>,
    /// One per note.
    pub starts: Vec<Quarters>,
    pub downbeats: Vec<Quarters>,
    pub bpm: f64,
}

pub fn tunes() -> Vec<Tune> {
    read_tunes(include_str!("tunes.txt"))
}

pub fn read_tunes(text: &'static str) -> Vec<Tune> {
    text.lines().filter(|line| !line.starts_with('#')).map(Tune::new).collect()
}

pub fn tune(name: &str) -> Tune {
    tunes().into_iter().find(|tune| tune.name == name).unwrap()
}

fn key(name: &str) -> u8 {
    name.parse::<Key>().unwrap().number()
}

impl Tune {
    fn new(line: &'static str) -> Self {
        let [name, metre, bars] = line.split("; ").collect::<Vec<_>>().try_into().unwrap();
        let mut tune = Self { name, metre: metre.parse().unwrap(), bars: vec![], melody: vec![] };
        let (mut start, mut length) = (Quarters::ZERO, Quarters::ZERO);
        for bar in bars.split(" | ") {
            let (chord, notes) = bar.split_once(' ').unwrap();
            let downbeat = start;
            for note in notes.split(' ') {
                let (name, sixteenths) = note.split_once(':').unwrap_or((note, ""));
                length = sixteenths.parse().map_or(length, |n: i64| Quarters(n * SIXTEENTH.0));
                tune.melody.push(Written { start, length, key: key(name), hand: Hand::Right });
                start += length;
            }
            if downbeat > Quarters::ZERO || start == tune.metre.bar_length() {
                let root = 41 + (key(&format!("{}3", chord.trim_end_matches('m'))) - 41) % 12;
                let third = if chord.ends_with('m') { 3 } else { 4 };
                tune.bars.push((downbeat, [root, root + third, root + 7]));
            }
        }
        let whole = |pair: &[(Quarters, _)]| pair[1].0 - pair[0].0 == tune.metre.bar_length();
        assert!(tune.bars.windows(2).all(whole), "{name} has a bar of the wrong length");
        tune
    }

    pub fn written(&self, backing: Backing) -> Vec<Written> {
        let (bar, beat) = (self.metre.bar_length(), self.metre.beat_length());
        let mut notes = self.melody.clone();
        for (index, &(downbeat, triad)) in self.bars.iter().enumerate() {
            let length = match backing {
                _ if index + 1 == self.bars.len() => bar,
                Backing::Running => Quarters::ratio(1, 2),
                Backing::Broken | Backing::OomPah => beat,
                _ => bar,
            };
            for step in 0..bar.0 / length.0 {
                let keys = match backing {
                    Backing::Nothing => &[][..],
                    Backing::HeldChord => &triad,
                    Backing::OomPah if step > 0 => &triad[1..],
                    Backing::HeldBass | Backing::OomPah => &triad[..1],
                    Backing::Running if !self.metre.is_compound() => {
                        &triad[[0, 2, 1, 2, 1, 2, 1, 2][step as usize]..][..1]
                    }
                    Backing::Broken | Backing::Running => {
                        &triad[[0, 1, 2, 1, 2, 1][step as usize]..][..1]
                    }
                };
                let start = downbeat + Quarters(step * length.0);
                notes.extend(keys.iter().map(|&key| Written {
                    start,
                    length,
                    key,
                    hand: Hand::Left,
                }));
            }
        }
        notes.sort_by_key(|note| note.start);
        notes
    }

    /// The tempo sways by up to 10% and drifts by up to 12% either way. Each chord comes up to
    /// 30 ms early or late, and each of its notes up to 12 ms more. Downbeats are not stressed.
    pub fn play(&self, backing: Backing, seed: u64) -> Played {
        let mut rng = Rng::with_seed(seed);
        let mut between = |low: f64, high: f64| low + (high - low) * rng.f64();
        let bpm = if self.metre.is_compound() { between(52.0, 72.0) } else { between(66.0, 100.0) };
        let (sway, cycle) = (between(0.03, 0.1), between(0.04, 0.1));
        let (phase, drift) = (between(0.0, 7.0), between(-0.12, 0.12));
        let written = self.written(backing);
        let steps =
            written.iter().map(|note| (note.start + note.length).0).max().unwrap() / SIXTEENTH.0;
        let usual = 60.0 / bpm * SIXTEENTH.as_f64() / self.metre.beat_length().as_f64();
        let mut clock = vec![0.0];
        for step in 0..steps as usize {
            let progress = 2.0 * step as f64 / steps as f64 - 1.0;
            let pace = 1.0 + sway * (cycle * step as f64 + phase).sin() + drift * progress;
            clock.push(clock[step] + usual * pace);
        }
        let time = |at: Quarters| clock[(at.0 / SIXTEENTH.0) as usize];

        let mut played = Vec::new();
        for chord in written.chunk_by(|a, b| a.start == b.start) {
            let late = between(-0.03, 0.03);
            for meant in chord {
                let onset = time(meant.start) + late + between(-0.012, 0.012);
                let held =
                    (time(meant.start + meant.length) - time(meant.start)) * between(0.7, 0.95);
                let [onset, release] = [onset, onset + held].map(Micros::from_secs_f64);
                let velocity = Velocity::new(between(55.0, 75.0) as u8);
                let note = Note::new(Key::new(meant.key).unwrap(), onset, release);
                played.push((Note { velocity, ..note }, meant));
            }
        }
        played.sort_by_key(|(note, _)| note.onset);
        let offset = played[0].0.onset;
        let notes = (played.iter())
            .map(|&(note, _)| Note {
                onset: note.onset - offset,
                release: note.release - offset,
                ..note
            })
            .collect();
        Played {
            take: Take { notes, ..Take::default() },
            hands: played.iter().map(|(_, meant)| meant.hand).collect(),
            starts: played.iter().map(|(_, meant)| meant.start).collect(),
            downbeats: self.bars.iter().map(|&(start, _)| start).collect(),
            bpm,
        }
    }

    /// What is wrong with a reading of this tune, if anything.
    pub fn fault(&self, played: &Played, read: &Quantisation) -> Option<String> {
        let origin = read.notes[0].start;
        let starts = read.notes.iter().map(|note| note.start - origin);
        let wrong = starts.zip(&played.starts).position(|(read, &meant)| read != meant);
        let downbeats = read.bars.iter().filter(|bar| bar.number > 0).map(|bar| bar.start - origin);
        if read.bars[0].metre != self.metre {
            Some(format!("in {}", read.bars[0].metre))
        } else if let Some(note) = wrong {
            let (meant, read) = (played.starts[note], read.notes[note].start - origin);
            Some(format!("quarter {} read as {:.2}", meant.as_f64(), read.as_f64()))
        } else {
            let right = downbeats.take(played.downbeats.len()).eq(played.downbeats.iter().copied());
            (!right).then(|| "bar lines misplaced".to_owned())
        }
    }
}
