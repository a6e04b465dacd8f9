//! Completes a quantisation from its bars and the starts of most of its notes.
//!
//! A loose note is one that has no place in the rhythm, such as an ornament or a slip.

use super::bars::{Bars, beats_of, points_around, snap};
use super::timeline::Timeline;
use super::{QuantiseInput, lengths};
use crate::model::{
    BeatSource, Doubt, Grid, Hand, Key, Micros, Note, Quantisation, QuantisedNote, Quarters,
};

/// A loose note this close to a placed chord joins that chord.
const SPREAD: Micros = Micros::from_millis(70);
/// Loose notes are written in values that last at least this long.
const SHORTEST_ORNAMENT: Micros = Micros::from_millis(55);
/// The subdivisions that a loose note may take, simplest first within each family.
const SIMPLE_PARTS: [&[i64]; 2] = [&[2, 4, 8, 16], &[3, 6, 12]];
const COMPOUND_PARTS: [&[i64]; 2] = [&[3, 6, 12, 24], &[9, 18]];

/// The bars and the note starts that detection or a score gave.
#[derive(Default)]
pub(super) struct Draft {
    /// One per note; `None` for a loose note, such as an ornament or a slip.
    pub starts: Vec<Option<Quarters>>,
    /// When each of those starts was played, in order.
    pub anchors: Vec<(Micros, Quarters)>,
    pub bars: Bars,
    pub doubt: Option<Doubt>,
}

impl Draft {
    pub(super) fn finish(
        self,
        source: BeatSource,
        input: &QuantiseInput,
        grid: Option<Grid>,
    ) -> Quantisation {
        let timeline = Timeline::new(self.anchors.iter().copied());
        let step = grid.map(Grid::step);
        let starts = self.place(input, &timeline, step);
        let ends = lengths::ends(input, &starts, &self.bars, &timeline, step);
        let notes = (starts.iter().zip(&ends).enumerate())
            .map(|(note, (&start, &end))| QuantisedNote {
                note,
                start,
                length: end - start,
                is_loose: self.starts[note].is_none(),
            })
            .collect();
        let bars = self.bars.up_to(ends.into_iter().max().unwrap_or_default());
        let beats = bars.iter().flat_map(|&bar| beats_of(bar, |at| timeline.time(at))).collect();
        Quantisation { source, notes, bars, beats, swing: None, doubt: self.doubt }
    }

    /// Gives every note a start, later than that of the same key's last press.
    fn place(
        &self,
        input: &QuantiseInput,
        timeline: &Timeline,
        grid: Option<Quarters>,
    ) -> Vec<Quarters> {
        let mut fixed = [Vec::new(), Vec::new()];
        for (start, hand) in self.starts.iter().zip(input.hands) {
            fixed[hand.index()].extend(start);
        }
        fixed.iter_mut().for_each(|starts| starts.sort_unstable());
        let step_at = |position, hand: Hand| {
            grid.unwrap_or_else(|| self.finest_step(position, &fixed[hand.index()], timeline))
        };

        let mut latest = [None; Key::COUNT];
        (input.take.notes.iter().zip(input.hands).zip(&self.starts))
            .map(|((note, &hand), start)| {
                let mut start = match start.or_else(|| self.chord_of(note)) {
                    Some(start) if grid.is_none() => start,
                    known => {
                        let position = known.unwrap_or_else(|| timeline.position(note.onset));
                        let position = position.max(Quarters::ZERO);
                        snap(self.bars.at(position), position, step_at(position, hand))
                    }
                };
                if let Some(taken) = latest[note.key.index()].filter(|&taken| taken >= start) {
                    (_, start) = points_around(self.bars.at(taken), taken, step_at(taken, hand));
                }
                latest[note.key.index()] = Some(start);
                start
            })
            .collect()
    }

    /// The start of the chord that a loose note was played with.
    fn chord_of(&self, note: &Note) -> Option<Quarters> {
        let after = self.anchors.partition_point(|&(time, _)| time <= note.onset);
        (self.anchors.iter().skip(after.saturating_sub(1)).take(2))
            .map(|&(time, start)| ((time - note.onset).0.abs(), start))
            .min()
            .and_then(|(distance, start)| (distance <= SPREAD.0).then_some(start))
    }

    /// The grid step for a loose note: the shortest playable value that suits the subdivision of
    /// the hand's `others` notes in the same beat.
    fn finest_step(
        &self,
        position: Quarters,
        others: &[Quarters],
        timeline: &Timeline,
    ) -> Quarters {
        let (start, end, metre) = self.bars.beat_at(position);
        let beat = metre.beat_length().0;
        let [plain, triplets] = if metre.is_compound() { COMPOUND_PARTS } else { SIMPLE_PARTS };
        let finest_plain = (beat / plain[plain.len() - 1]).max(1);
        let mut others = others[others.partition_point(|&other| other <= start)..].iter();
        let in_triplets = others
            .next()
            .is_some_and(|&other| other < end && (other - start).0 % finest_plain != 0);
        let family = if in_triplets { triplets } else { plain };
        let elapsed = (timeline.time(start + Quarters(beat)) - timeline.time(start)).0;
        let parts = (family.iter().rev())
            .find(|&&parts| elapsed / parts >= SHORTEST_ORNAMENT.0 && beat % parts == 0)
            .unwrap_or(&family[0]);
        Quarters(beat / parts)
    }
}
