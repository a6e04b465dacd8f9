//! How well a set of tables agrees with the labels, through the library's own searches.

use std::fmt;

use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::analysis::fingering::{SHIPPED, Weights, finger_with, hands};
use pianolog::internals::analysis::travel::travel;
use pianolog::internals::model::{Fingering, Hand, HandSpan, Micros, Note};

use crate::descent::Random;
use crate::work::Work;

/// How many labels were matched.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub right: usize,
    pub of: usize,
}

impl Agreement {
    pub fn of_hands(mut self, weights: &[i16], work: &Work) -> Self {
        let found = hands::assign(weights, &work.without_hands(), Reach::new(HandSpan::MEDIUM));
        work.notes.iter().zip(found).for_each(|(note, hand)| self.count(note.hand, hand));
        self
    }

    pub fn of_fingers(mut self, weights: &[i16], work: &Work) -> Self {
        let found = fingered(weights, &work.without_fingers());
        work.notes.iter().zip(found).for_each(|(note, it)| self.count(note.finger, it.finger));
        self
    }

    fn count<T: PartialEq>(&mut self, label: Option<T>, found: T) {
        self.of += usize::from(label.is_some());
        self.right += usize::from(label == Some(found));
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.4} of {} notes", self.right as f64 / self.of as f64, self.of)
    }
}

fn fingered(digits: &[i16], notes: &[Note]) -> Vec<Fingering> {
    finger_with(Weights { digits, ..*SHIPPED }, notes, HandSpan::MEDIUM)
}

/// A simulated practice take: eight passages of a work, each played four times with either hand or
/// both, with pauses of 0.6 to 4.5 seconds.
fn practised(work: &Work) -> Work {
    let (mut random, mut notes) = (Random(work.notes.len() as u64), Vec::new());
    let mut now = Micros::ZERO;
    for _ in 0..8 {
        let passage = work.excerpt(24 + random.below(200), &mut random);
        for _ in 0..4 {
            let played = match random.below(3) {
                0 => passage.part(Hand::Left),
                1 => passage.part(Hand::Right),
                _ => passage.clone(),
            };
            let played = played.slowed(random.between(1.0, 1.6)).notes;
            let shift = now - played.first().map_or(now, |first| first.onset);
            for note in played {
                now = now.max(note.release + shift);
                notes.push(Note {
                    onset: note.onset + shift,
                    release: note.release + shift,
                    ..note
                });
            }
            now += Micros::from_secs_f64(random.between(-0.5, 1.5).exp().into());
        }
    }
    Work { notes }
}

#[derive(Default)]
pub struct HandFigures {
    together: Agreement,
    left: Agreement,
    right: Agreement,
    in_turn: Agreement,
    exercises: Agreement,
}

impl HandFigures {
    pub fn add(&mut self, weights: &[i16], works: &[&Work], exercises: &[&Work]) {
        for exercise in exercises {
            self.exercises = self.exercises.of_hands(weights, exercise);
        }
        for work in works {
            self.together = self.together.of_hands(weights, work);
            self.left = self.left.of_hands(weights, &work.part(Hand::Left));
            self.right = self.right.of_hands(weights, &work.part(Hand::Right));
            self.in_turn = self.in_turn.of_hands(weights, &practised(work));
        }
    }
}

impl fmt::Display for HandFigures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "hands together    {}", self.together)?;
        writeln!(f, "left hand alone   {}", self.left)?;
        writeln!(f, "right hand alone  {}", self.right)?;
        writeln!(f, "hands in turn     {}", self.in_turn)?;
        writeln!(f, "scales together   {}", self.exercises)
    }
}

/// Inches that each finger travels in the exercises.
type Inches = [f64; 10];

#[derive(Default)]
pub struct FingerFigures {
    /// In the editions, the other pieces and the exercises.
    sets: [Agreement; 3],
    printed: Inches,
    estimated: Inches,
}

impl FingerFigures {
    pub fn add(&mut self, weights: &[i16], sets: &[Vec<&Work>; 3]) {
        let add_travel = |sum: &mut Inches, notes: &[Note]| {
            let presses: Vec<_> =
                notes.iter().map(|note| note.key).zip(fingered(weights, notes)).collect();
            sum.iter_mut().zip(travel(&presses)).for_each(|(sum, moved)| *sum += moved.inches());
        };
        for (agreement, works) in self.sets.iter_mut().zip(sets) {
            *agreement = works.iter().fold(*agreement, |sum, work| sum.of_fingers(weights, work));
        }
        for exercise in &sets[2] {
            add_travel(&mut self.printed, &exercise.notes);
            add_travel(&mut self.estimated, &exercise.without_fingers());
        }
    }
}

impl fmt::Display for FingerFigures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [editions, pieces, exercises] = self.sets;
        writeln!(f, "editions {editions}\nfingers  {pieces}\nscales   {exercises}\n")?;
        writeln!(f, "Inches of travel in the scales\nfinger  printed  estimated  difference")?;
        let mut line = |name: &str, printed: f64, estimated: f64| {
            let difference = 100.0 * (estimated / printed - 1.0);
            writeln!(f, "{name:>6}{printed:9.0}{estimated:11.0}{difference:+11.1}%")
        };
        for (number, (&printed, &estimated)) in (1..).zip(self.printed.iter().zip(&self.estimated))
        {
            line(&format!("{number}"), printed, estimated)?;
        }
        line("all", self.printed.iter().sum(), self.estimated.iter().sum())
    }
}
