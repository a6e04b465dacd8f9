//! Makes up pieces by rule, in the textures that the corpus lacks: songs for beginners, ragtime,
//! counterpoint and studies. No two are alike, so the network cannot learn them by heart.

use fastrand::Rng;

use crate::detect::classes::{BEAT, Shape};
use crate::model::Hand;
use crate::piece::{Piece, Written};
use crate::random::Random;

const BARS: u32 = 24;
const SCALES: [[i32; 7]; 3] =
    [[0, 2, 4, 5, 7, 9, 11], [0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 11]];

/// Pitches are counted in degrees of the scale, from the tonic near middle C.
struct Composer {
    shape: Shape,
    tonic: i32,
    scale: [i32; 7],
    /// For each beat, the root of its chord and which note of the chord is in the bass.
    harmony: Vec<(i32, i32)>,
    notes: Vec<Written>,
}

/// How a melodic line moves.
#[derive(Clone, Copy)]
struct Line {
    hand: Hand,
    centre: i32,
    /// Its shortest usual value, in parts of a beat, and the chance of dividing a longer one.
    unit: u32,
    busy: f64,
    /// The chance that a note on a strong point is tied over or left out.
    ties: f64,
    first_bar: u32,
}

pub fn compose(is_easy: bool, random: &mut Random) -> Piece {
    let shape: Shape =
        Shape::USUAL[*random.pick(&[0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3])].into();
    let longer = shape.compound && !is_easy && random.chance(0.35);
    let shape = Shape { beats: if longer { random.0.u32(3..=4) } else { shape.beats }, ..shape };
    let mut composer = Composer::new(shape, if is_easy { 0.1 } else { 0.7 }, random);
    let (bar, division) = (shape.bar(), BEAT / shape.division());
    let half_bar = if shape.beats.is_multiple_of(2) { bar / 2 } else { bar };
    let quick = *random.pick(&[
        division,
        division / 2,
        division / 2,
        division / 2,
        BEAT / 3,
        BEAT / 3,
        BEAT / 6,
        BEAT / 6,
    ]);
    let quick = if shape.beats == 3 && random.chance(0.3) { division } else { quick };
    // A slow movement may halve its quickest notes again.
    let quick = if quick == division / 2 && random.chance(0.2) { quick / 2 } else { quick };
    let slow = *random.pick(&[bar, half_bar, half_bar, BEAT, BEAT, division]);
    let (busy, ties) = (random.between(0.45, 0.95), random.sometimes(0.6, 0.5));
    let melody = Line { hand: Hand::Right, centre: 7, unit: division, busy, ties, first_bar: 0 };
    match random.0.u8(..if is_easy { 1 } else { 6 }) {
        0 => {
            let unit =
                if shape.compound { division } else { *random.pick(&[BEAT, division, division]) };
            composer.line(Line { unit, ..melody }, random);
            composer.figure(Hand::Left, slow, random);
        }
        1 => {
            composer.line(
                Line { busy: busy - 0.2, unit: *random.pick(&[division, division / 2]), ..melody },
                random,
            );
            composer.figure(Hand::Left, quick, random);
        }
        2 => {
            composer.figure(Hand::Right, quick, random);
            composer.figure(Hand::Left, *random.pick(&[quick, slow, slow]), random);
        }
        3 => {
            composer.line(Line { unit: quick, busy: 0.97, ..melody }, random);
            composer.figure(Hand::Left, slow, random);
        }
        _ => {
            let unit = *random.pick(&[division, division / 2, division / 2]);
            let mut voices =
                [(Hand::Right, 9), (Hand::Left, -9), (Hand::Right, 3), (Hand::Left, -3)];
            let voices = &mut voices[..random.0.usize(2..=4)];
            random.0.shuffle(voices);
            let entries = random.0.u32(..3);
            for (nth, &mut (hand, centre)) in (0..).zip(voices) {
                let (busy, ties) = (
                    random.between(0.6, 1.0),
                    random.between(0.0, if centre == -9 { 0.1 } else { 0.3 }),
                );
                let unit = if nth > 0 && random.chance(0.4) { division } else { unit };
                composer.line(
                    Line { hand, centre, unit, busy, ties, first_bar: nth * entries },
                    random,
                );
            }
        }
    }
    // Some pieces open with an upbeat, which is what is left of a first bar.
    let upbeat = if random.chance(0.35) { *random.pick(&[BEAT, BEAT, division]) } else { 0 };
    let opens = |note: &Written| {
        note.start >= bar || note.start + upbeat >= bar && note.hand == Hand::Right
    };
    composer.notes.retain(opens);
    Piece { shape, beat: None, notes: composer.notes }.sorted()
}

impl Composer {
    /// `restless` is the greatest chance that the harmony changes on a weak beat.
    fn new(shape: Shape, restless: f64, random: &mut Random) -> Self {
        let weak = random.sometimes(0.5, restless);
        let changes = [random.between(0.6, 1.0), weak + random.sometimes(0.6, 0.6), weak];
        let mut chord = (0, 0);
        let harmony = (0..(BARS + 1) * shape.beats).map(|beat| {
            if beat > shape.beats && random.chance(changes[shape.level(beat * BEAT)]) {
                let root = *random.pick(&[0, 0, 0, 4, 4, 4, 3, 3, 1, 5, 2]);
                let root = if root == chord.0 { (root + 3) % 7 } else { root };
                chord = (root, *random.pick(&[0, 0, 0, 0, 1, 1, 2]));
            }
            chord
        });
        let harmony = harmony.collect();
        Self {
            shape,
            harmony,
            tonic: random.0.i32(55..67),
            scale: *random.pick(&SCALES),
            notes: Vec::new(),
        }
    }

    fn add(&mut self, start: u32, length: u32, degree: i32, hand: Hand) {
        let key =
            self.tonic + 12 * degree.div_euclid(7) + self.scale[degree.rem_euclid(7) as usize];
        self.notes.push(Written {
            start,
            length,
            key: key.clamp(21, 108) as u8,
            hand,
            velocity: 64,
        });
    }

    /// A melody whose bars are drawn from a few motifs, with a long note at the end of most phrases.
    fn line(&mut self, line: Line, random: &mut Random) {
        let (bar, motifs) = (self.shape.bar(), [0; 4].map(|_| random.0.u64(..)));
        let (phrased, leaps) = (random.chance(0.7), random.between(0.1, 0.5));
        let (mut degree, mut notes) = (line.centre, Vec::new());
        for index in line.first_bar..=BARS {
            let seed = if random.chance(0.8) {
                motifs[index as usize % 2 * 2 + usize::from(random.chance(0.3))]
            } else {
                random.0.u64(..)
            };
            let motif = &mut Random(Rng::with_seed(seed));
            let closes = index == BARS || phrased && index > 0 && index % 4 == 0;
            let busy = if closes { line.busy * 0.4 } else { line.busy };
            let mut starts = vec![0];
            self.divide(0, bar, Line { busy, ..line }, motif, &mut starts);
            starts.sort_unstable();
            let mut direction = if motif.chance(0.5) { 1 } else { -1 };
            for (at, &start) in starts.iter().enumerate() {
                let length = starts.get(at + 1).unwrap_or(&bar) - start;
                let is_strong = start % (2 * line.unit).min(BEAT) == 0;
                if motif.chance(0.35) || (degree - line.centre) * direction > 4 {
                    direction = -direction;
                }
                degree += direction
                    * if motif.chance(leaps) { *motif.pick(&[0, 0, 2, 2, 3, 4, 5]) } else { 1 };
                let (root, _) = self.harmony[((index * bar + start) / BEAT) as usize];
                if (is_strong || length > line.unit)
                    && (degree - root).rem_euclid(7) % 2 == 1
                    && random.chance(0.75)
                {
                    degree += if (degree - root).rem_euclid(7) == 5 { -1 } else { direction };
                }
                let is_tied = is_strong
                    && length < 2 * BEAT
                    && motif.chance(line.ties * if start == 0 { 0.5 } else { 1.0 });
                if !is_tied {
                    notes.push((index * bar + start, degree));
                }
            }
        }
        let (doubling, rests) = (random.sometimes(0.3, 1.0), random.sometimes(0.6, 0.5));
        for (at, &(start, degree)) in notes.iter().enumerate() {
            let length = notes.get(at + 1).map_or(bar, |next| next.0 - start);
            let length = if length > BEAT && random.chance(rests) { BEAT } else { length };
            self.add(start, length, degree, line.hand);
            if length >= BEAT / 2 && random.chance(doubling) {
                self.add(start, length, degree - 2, line.hand);
            }
        }
    }

    /// Adds the starts of the notes within a span, by dividing it at random, evenly or long and short.
    fn divide(&self, from: u32, span: u32, line: Line, random: &mut Random, starts: &mut Vec<u32>) {
        let chance = if span > BEAT { line.busy.powf(0.4) } else { line.busy };
        if span <= line.unit || !random.chance(chance) {
            return;
        }
        let units = span / line.unit;
        let is_triple = span == 3 * BEAT || span == BEAT && self.shape.compound || units == 3;
        let cuts: &[u32] = match (is_triple, random.chance(1.3 * (1.0 - line.busy))) {
            (true, false) => &[0, 4, 8, 12],
            (true, true) => &[0, 8, 12],
            (false, true)
                if !self.shape.compound
                    && span <= 4 * line.unit.max(BEAT / 2)
                    && random.chance(0.5) =>
            {
                &[0, 9, 12]
            }
            (false, _) => &[0, 6, 12],
        };
        for pair in cuts.windows(2) {
            let (start, length) = (from + span * pair[0] / 12, span * (pair[1] - pair[0]) / 12);
            starts.extend(Some(start).filter(|_| pair[0] > 0));
            if pair[1] - pair[0] < 8 {
                self.divide(start, length, line, random, starts);
            }
        }
    }

    /// An accompaniment or a study: one figure of chord notes, `step` apart, repeated on each harmony.
    fn figure(&mut self, hand: Hand, step: u32, random: &mut Random) {
        let bar = self.shape.bar();
        let spans = [BEAT, if self.shape.beats == 4 { 2 * BEAT } else { bar }, bar];
        let span = *random.pick(&spans);
        let count = (if span < 3 * step { bar } else { span } / step) as i32;
        let (style, stride, size) = (random.0.u8(..7), random.0.i32(1..=2), random.0.i32(2..=3));
        let falls = hand == Hand::Right && random.chance(0.4);
        // Each step of the figure is a range of the chord's notes, counted up from the bass.
        let figure: Vec<std::ops::Range<i32>> = (0..count)
            .map(|at| {
                let one = |note: i32| if falls { 4 - note..5 - note } else { note..note + 1 };
                match style {
                    0 | 1 if step >= BEAT => 0..size + i32::from(style),
                    0 => one([0, 2, 1, 2][at as usize % 4] + i32::from(at % 4 == 0 && at > 0)),
                    1 => one(stride * at.min(count - at).min(6)),
                    2 => one(if at < 2 { at } else { 2 + (at - 2) % size }),
                    3 if at > 0 => stride..stride + size,
                    4 if at > 0 && random.chance(0.25) => 0..0,
                    4 | 5 if at > 0 => one(random.0.i32(1..6)),
                    _ if step >= BEAT && at % 2 == 1 => 2..3,
                    _ => one(at % 6),
                }
            })
            .collect();
        let (floor, gaps) = (
            if hand == Hand::Left { random.0.i32(-14..-7) } else { random.0.i32(0..7) },
            random.sometimes(0.5, 0.2),
        );
        let (silent, held) = (random.chance(0.12) && hand == Hand::Left, random.chance(0.25));
        let silent = if silent { step >= BEAT } else { false };
        for (nth, start) in (0..=BARS * bar).step_by(step as usize).enumerate() {
            let (root, inversion) = self.harmony[(start / BEAT) as usize];
            let bass = floor + (root + 2 * inversion - floor).rem_euclid(7);
            let opens = nth % figure.len() == 0;
            // An accompaniment may leave the downbeat to the melody.
            let rests = if start % bar == 0 {
                silent && step < bar && start / bar % 4 != 1
            } else {
                step >= BEAT && random.chance(gaps)
            };
            for note in figure[nth % figure.len()].clone().filter(|_| !rests) {
                let above = |note: i32| 7 * note.div_euclid(3) + 2 * note.rem_euclid(3);
                let length = if opens && held { step * count as u32 } else { step };
                self.add(start, length, bass + above(inversion + note) - above(inversion), hand);
            }
        }
    }
}
