//! Simulated players, from a beginner to a concert pianist.

use crate::detect::classes::{BEAT, Shape};
use crate::model::{Hand, Key, Micros, Note, Pedal, PedalMove, Take, Velocity};
use crate::piece::{Piece, Written};
use crate::random::Random;

/// Times are in seconds, and rates are for each chord.
pub struct Player {
    /// The scatter of an onset, and of the notes within a chord.
    jitter: f64,
    spread: f64,
    /// The scatter of each gap, and the slow sway of the tempo, as logarithms.
    unevenness: f64,
    sway: f64,
    /// How far the player leans on strong beats, by coming late and by playing louder.
    agogic: f64,
    accent: f64,
    /// The scatter of the length of long notes and rests, which learners tend to cut short.
    impatience: f64,
    /// The share of its written length for which a key is held, by hand.
    touch: [f64; 2],
    pedals: bool,
    stops: f64,
    /// The share of stops after which the player goes back.
    restarts: f64,
    slips: f64,
    ornaments: f64,
}

/// A simulated take, and what was meant by it.
pub struct Performance {
    pub take: Take,
    pub hands: Vec<Hand>,
    /// The written start of each note; `None` for an ornament or a slip.
    pub starts: Vec<Option<u32>>,
}

/// A written chord and the time at which it is played.
type Timed<'a> = (&'a [Written], f64);

impl Player {
    pub fn learner(random: &mut Random) -> Self {
        Self {
            jitter: random.between(0.005, 0.03),
            spread: random.between(0.004, 0.022),
            unevenness: random.between(0.01, 0.11),
            sway: random.between(0.02, 0.12),
            agogic: random.sometimes(0.3, 0.06),
            accent: random.sometimes(0.5, 2.0),
            impatience: random.sometimes(0.6, 0.16),
            pedals: random.chance(0.1),
            stops: random.sometimes(0.7, 0.1),
            restarts: random.sometimes(0.5, 0.3),
            slips: random.sometimes(0.7, 0.06),
            ornaments: 0.0,
            ..Self::concert(random)
        }
    }

    pub fn steady(random: &mut Random) -> Self {
        Self {
            unevenness: random.between(0.0, 0.04),
            sway: random.between(0.0, 0.06),
            agogic: 0.0,
            impatience: 0.0,
            stops: 0.0,
            ornaments: random.sometimes(0.3, 0.02),
            ..Self::concert(random)
        }
    }

    pub fn concert(random: &mut Random) -> Self {
        let rubato = random.between(0.0, 1.0);
        Self {
            jitter: random.between(0.003, 0.014),
            spread: random.between(0.003, 0.015),
            unevenness: 0.03 + 0.11 * rubato,
            sway: 0.03 + 0.17 * rubato,
            agogic: random.between(0.0, 0.04 + 0.1 * rubato),
            accent: random.sometimes(0.9, 2.5),
            impatience: 0.1 * rubato,
            touch: [0, 1].map(|_| random.between(0.45, 1.1)),
            pedals: random.chance(0.6),
            stops: random.sometimes(0.6, 0.01),
            restarts: 0.0,
            slips: random.sometimes(0.7, 0.02),
            ornaments: random.sometimes(0.7, 0.05),
        }
    }

    /// `beat` is the usual length of a beat.
    pub fn play(&self, piece: &Piece, beat: f64, random: &mut Random) -> Performance {
        let timed = self.time(piece, beat, random);
        let mut presses = Vec::new();
        for at in 0..timed.len() {
            self.strike(&timed[at..], piece.shape, beat, random, &mut presses);
        }
        presses.sort_by_key(|(note, _): &(Note, _)| note.onset);
        // The hands of a real take are estimated, and a few are wrong.
        let (wrong, hand_of) =
            (random.sometimes(0.7, 0.04), |note: &Note| note.hand == Some(Hand::Right));
        let hand = |(note, _): &(Note, _)| {
            [Hand::Left, Hand::Right][usize::from(hand_of(note) != random.chance(wrong))]
        };
        let hands = presses.iter().map(hand).collect();
        let (notes, starts) = presses.into_iter().unzip();
        let pedalling = self.pedal(&timed, piece.shape, random);
        Performance { take: Take { notes, pedalling, ..Take::default() }, hands, starts }
    }

    /// The chords in the order in which they are played.
    fn time<'a>(&self, piece: &'a Piece, beat: f64, random: &mut Random) -> Vec<Timed<'a>> {
        let (chords, shape): (Vec<_>, _) = (piece.chords().collect(), piece.shape);
        let mut timed = vec![(chords[0], 0.0)];
        let (mut at, mut now, mut slow, mut quick) = (1, 0.0, 0.0, 0.0);
        let (usual, skew) = (beat / piece.density(), random.normal(self.unevenness));
        while at < chords.len() {
            let (from, to) = (chords[at - 1][0].start, chords[at][0].start);
            let due = beat * f64::from(to - from) / f64::from(BEAT);
            for (drift, seconds) in [(&mut slow, 12.0), (&mut quick, 1.2)] {
                let kept = (-due / seconds).exp();
                *drift = kept * *drift + random.normal(self.sway * (1.0 - kept * kept).sqrt());
            }
            let lean = [1.5, 1.0, 0.5, 0.0, 0.0, 0.0];
            let stretch = self.agogic * (lean[shape.level(to)] + lean[shape.level(from)] / 2.0);
            let mut gap = due * (slow + 0.7 * quick).exp() * random.factor(self.unevenness);
            // Players make long and short notes too alike, or too different.
            gap *= (due / usual).powf(skew / 2.0);
            gap += stretch * due.min(0.4);
            if due > 1.7 * usual {
                gap *= (random.normal(self.impatience) - self.impatience / 3.0).exp();
            }
            // A stop is likeliest before a new bar, and where the left hand has to find a chord.
            let is_hard = shape.level(to) < 2
                || chords[at].get(1).is_some_and(|note| note.hand == Hand::Left);
            if random.chance(self.stops * if is_hard { 2.5 } else { 0.6 }) {
                gap += beat.min(0.8) * 0.7 * random.factor(0.9);
                if random.chance(self.restarts) {
                    at = at.saturating_sub(random.0.usize(1..6));
                    while at > 0 && shape.level(chords[at][0].start) > 2 {
                        at -= 1;
                    }
                    gap += random.between(0.2, 1.2);
                }
            }
            now += gap;
            timed.push((chords[at], now + random.normal(self.jitter.min(gap / 5.0))));
            at += 1;
        }
        timed
    }

    /// Plays the first of these chords, with any ornaments and slips.
    fn strike(
        &self,
        timed: &[Timed],
        shape: Shape,
        beat: f64,
        random: &mut Random,
        presses: &mut Vec<(Note, Option<u32>)>,
    ) {
        let (chord, time) = timed[0];
        let roll = if chord.len() > 2 { random.sometimes(self.ornaments, 0.06) } else { 0.0 };
        let left_lag =
            random.normal(self.spread) * if random.chance(2.0 * self.slips) { 6.0 } else { 0.7 };
        let stress = self.accent * (4.0 - shape.level(chord[0].start) as f64);
        for (nth, written) in chord.iter().enumerate() {
            let lag = if written.hand == Hand::Left { left_lag } else { 0.0 };
            let onset = time + lag + random.normal(self.spread * 0.7) + roll * nth as f64;
            let full = seconds_until(timed, written.start + written.length, beat);
            let touch = self.touch[written.hand as usize] * random.factor(0.2);
            let held = (full * touch).min(full + 0.08).max(0.04);
            // Under the pedal, the hand often leaves a long note early.
            let leaves = self.pedals && random.chance(0.3);
            let held = if leaves { held.min(random.between(0.1, 0.6)) } else { held };
            let force = f64::from(written.velocity) + stress + random.normal(6.0);
            let mut press = |step: i8, onset: f64, held: f64, start| {
                let Some(key) = Key::new(written.key.saturating_add_signed(step)) else { return };
                let [onset, release] = [onset, onset + held].map(Micros::from_secs_f64);
                let (velocity, hand) = (Velocity::new(force as u8), Some(written.hand));
                presses.push((Note { velocity, hand, ..Note::new(key, onset, release) }, start));
            };
            let (is_top, start) = (nth + 1 == chord.len(), Some(written.start));
            let (neighbour, quick) = (*random.pick(&[-2, -1, 1, 2]), random.between(0.05, 0.1));
            if is_top && full > 0.3 && random.chance(1.5 * self.ornaments) {
                let notes = if random.chance(0.5) { 3 } else { (full / quick) as i8 };
                for nth in 0..notes.min(30) {
                    let onset = onset + quick * f64::from(nth) + random.normal(0.006);
                    press(nth % 2 * neighbour, onset, quick, start.filter(|_| nth == 0));
                }
                continue;
            }
            if is_top && random.chance(self.ornaments / 2.0) {
                press(neighbour, onset - quick, quick, None);
            }
            if random.chance(self.slips / 2.0) {
                // A neighbouring key is brushed, or the key is struck again.
                let (step, late) =
                    *random.pick(&[(neighbour, 0.05), (neighbour, full), (0, full), (-12, 0.1)]);
                press(step, onset + random.between(0.0, late), random.between(0.04, 0.3), None);
            }
            if !random.chance(self.slips / 2.0) {
                press(0, onset, held, start);
            }
        }
    }

    /// The pedal is changed mostly on strong beats with a new bass, and now and then elsewhere.
    fn pedal(&self, timed: &[Timed], shape: Shape, random: &mut Random) -> Vec<PedalMove> {
        let (often, stray) = (random.between(0.1, 0.9), random.between(0.0, 0.15));
        let changes = timed.iter().filter(|(chord, _)| {
            let chance =
                [often.sqrt(), often, often * often, 0.0, 0.0, 0.0][shape.level(chord[0].start)];
            let weight = if chord[0].hand == Hand::Left { 1.0 } else { 0.4 };
            self.pedals && random.chance(weight * (chance + stray))
        });
        let times: Vec<f64> = changes.map(|&(_, time)| time).collect();
        let lift = |time: f64| {
            let time = Micros::from_secs_f64(time + 0.03 + random.normal(0.06));
            PedalMove { time, pedal: Pedal::Sustain, down: false }
        };
        times.into_iter().map(lift).collect()
    }
}

/// From the first of these chords until the playing reaches a written position or goes back.
fn seconds_until(timed: &[Timed], end: u32, beat: f64) -> f64 {
    let goes_on = |pair: &&[Timed]| (pair[0].0[0].start + 1..=end).contains(&pair[1].0[0].start);
    let (chord, time) = timed[timed.windows(2).take_while(goes_on).count()];
    time - timed[0].1 + beat * f64::from(end - chord[0].start) / f64::from(BEAT)
}
