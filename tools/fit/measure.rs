//! How well a set of tables agrees with the labels, through the library's own searches.

use std::fmt;

use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::analysis::fingering::{Weights, finger_with, hands};
use pianolog::internals::analysis::travel::travel;
use pianolog::internals::model::{Fingering, Hand, HandSpan, Note};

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
    finger_with(Weights { digits, ..Weights::SHIPPED }, notes, HandSpan::MEDIUM)
}

#[derive(Default)]
pub struct HandFigures {
    together: Agreement,
    left: Agreement,
    right: Agreement,
}

impl HandFigures {
    pub fn add(&mut self, weights: &[i16], works: &[&Work]) {
        for work in works {
            self.together = self.together.of_hands(weights, work);
            self.left = self.left.of_hands(weights, &work.part(Hand::Left));
            self.right = self.right.of_hands(weights, &work.part(Hand::Right));
        }
    }
}

impl fmt::Display for HandFigures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "hands together    {}", self.together)?;
        writeln!(f, "left hand alone   {}", self.left)?;
        writeln!(f, "right hand alone  {}", self.right)
    }
}

/// Inches that each finger travels in the exercises.
type Inches = [f64; 10];

#[derive(Default)]
pub struct FingerFigures {
    pieces: Agreement,
    exercises: Agreement,
    printed: Inches,
    estimated: Inches,
}

impl FingerFigures {
    pub fn add(&mut self, weights: &[i16], pieces: &[&Work], exercises: &[&Work]) {
        let add_travel = |sum: &mut Inches, notes: &[Note]| {
            let presses: Vec<_> =
                notes.iter().map(|note| note.key).zip(fingered(weights, notes)).collect();
            sum.iter_mut().zip(travel(&presses)).for_each(|(sum, moved)| *sum += moved.inches());
        };
        for piece in pieces {
            self.pieces = self.pieces.of_fingers(weights, piece);
        }
        for exercise in exercises {
            self.exercises = self.exercises.of_fingers(weights, exercise);
            add_travel(&mut self.printed, &exercise.notes);
            add_travel(&mut self.estimated, &exercise.without_fingers());
        }
    }
}

impl fmt::Display for FingerFigures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "fingers  {}\nscales   {}\n", self.pieces, self.exercises)?;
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
