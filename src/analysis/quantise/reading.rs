//! From the starts of the notes that keep time to a whole quantisation.

use super::timeline::Timeline;
use super::{Playing, lengths, nearest_multiple};
use crate::model::{
    Beat, BeatSource, Grid, Hand, Key, Metre, Micros, Note, Quantisation, QuantisedBar,
    QuantisedNote, Quarters,
};

/// A loose note this close to one that keeps time is part of its chord.
const SPREAD: Micros = Micros::from_millis(70);
/// Loose notes are written in values that last at least this long.
const SHORTEST_ORNAMENT: Micros = Micros::from_millis(55);
/// The subdivisions that a loose note may take, simplest first within each family.
const SIMPLE_PARTS: [&[i64]; 2] = [&[2, 4, 8, 16], &[3, 6, 12]];
const COMPOUND_PARTS: [&[i64]; 2] = [&[3, 6, 12, 24], &[9, 18]];

/// What the playing or a score says about a performance.
#[derive(Default)]
pub(super) struct Reading {
    /// One per note; `None` for a loose note, such as an ornament or a slip.
    pub starts: Vec<Option<Quarters>>,
    /// When each of those starts was played, in order.
    pub anchors: Vec<(Micros, Quarters)>,
    pub bars: Bars,
}

/// Bars from position zero; whole ones in the last metre follow for as long as they are needed.
#[derive(Default)]
pub(super) struct Bars(Vec<QuantisedBar>);

impl Bars {
    pub(super) fn end(&self) -> Quarters {
        self.0.last().map_or(Quarters::ZERO, |bar| bar.start + bar.length)
    }

    /// A short first bar is an upbeat.
    pub(super) fn push(&mut self, length: Quarters, metre: Metre) {
        let first = i64::from(length >= metre.bar_length());
        let number = self.0.last().map_or(first, |bar| bar.number + 1);
        self.0.push(QuantisedBar { number, start: self.end(), length, metre });
    }

    fn last_metre(&self) -> Metre {
        self.0.last().map_or(Metre::COMMON, |bar| bar.metre)
    }

    /// The start and end of the beat that holds a position, and its metre.
    pub(super) fn beat_at(&self, position: Quarters) -> (Quarters, Quarters, Metre) {
        let index = self.0.partition_point(|bar| bar.start + bar.length <= position);
        let (origin, bar_start, bar_end, metre) = match self.0.get(index) {
            Some(bar) => (downbeat(bar), bar.start, bar.start + bar.length, bar.metre),
            None => (self.end(), self.end(), Quarters(i64::MAX), self.last_metre()),
        };
        let start = position - Quarters((position - origin).0.rem_euclid(metre.beat_length().0));
        (start.max(bar_start), bar_end.min(start + metre.beat_length()), metre)
    }

    fn up_to(mut self, end: Quarters) -> Vec<QuantisedBar> {
        let metre = self.last_metre();
        while self.end() < end {
            self.push(metre.bar_length(), metre);
        }
        self.0.retain(|bar| bar.start < end);
        self.0
    }
}

/// Where a bar's first beat lies: before its start, if it is an upbeat.
fn downbeat(bar: &QuantisedBar) -> Quarters {
    if bar.number == 0 { bar.start + bar.length - bar.metre.bar_length() } else { bar.start }
}

pub(super) fn beats_of(
    bar: QuantisedBar,
    time: impl Fn(Quarters) -> Micros,
) -> impl Iterator<Item = Beat> {
    (1..=bar.metre.beats()).filter_map(move |beat| {
        let position = downbeat(&bar) + Quarters(i64::from(beat - 1) * bar.metre.beat_length().0);
        (bar.start..bar.start + bar.length).contains(&position).then(|| Beat {
            time: time(position),
            position,
            bar: bar.number,
            beat,
        })
    })
}

impl Reading {
    pub(super) fn finish(
        self,
        source: BeatSource,
        playing: &Playing,
        grid: Option<Grid>,
    ) -> Quantisation {
        let timeline = Timeline::new(self.anchors.iter().copied());
        let step = grid.map(Grid::step);
        let starts = self.place(playing, &timeline, step);
        let ends = lengths::ends(playing, &starts, &self.bars, &timeline, step);
        let notes = (starts.iter().zip(&ends).enumerate())
            .map(|(note, (&start, &end))| QuantisedNote { note, start, length: end - start })
            .collect();
        let bars = self.bars.up_to(ends.into_iter().max().unwrap_or_default());
        let beats = bars.iter().flat_map(|&bar| beats_of(bar, |at| timeline.time(at))).collect();
        Quantisation { source, notes, bars, beats }
    }

    /// Gives every note a start, later than that of the same key's last press.
    fn place(
        &self,
        playing: &Playing,
        timeline: &Timeline,
        grid: Option<Quarters>,
    ) -> Vec<Quarters> {
        let mut fixed = [Vec::new(), Vec::new()];
        for (start, hand) in self.starts.iter().zip(playing.hands) {
            fixed[hand.index()].extend(start);
        }
        fixed.iter_mut().for_each(|starts| starts.sort_unstable());
        let step_at = |position, hand: Hand| match grid {
            Some(step) => (Quarters::ZERO, step),
            None => self.finest_step(position, &fixed[hand.index()], timeline),
        };

        let mut latest = [None; Key::COUNT];
        (playing.take.notes.iter().zip(playing.hands).zip(&self.starts))
            .map(|((note, &hand), start)| {
                let mut start = match start.or_else(|| self.chord_of(note)) {
                    Some(start) if grid.is_none() => start,
                    known => {
                        let position = known.unwrap_or_else(|| timeline.position(note.onset));
                        let position = position.max(Quarters::ZERO);
                        let (origin, step) = step_at(position, hand);
                        origin + Quarters(nearest_multiple((position - origin).0, step.0))
                    }
                };
                if let Some(taken) = latest[note.key.index()].filter(|&taken| taken >= start) {
                    let (origin, step) = step_at(taken, hand);
                    start = taken + step - Quarters((taken - origin).0 % step.0);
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

    /// The start of the beat at a position, and the shortest value worth writing in it that goes
    /// with the hand's other notes there.
    fn finest_step(
        &self,
        position: Quarters,
        others: &[Quarters],
        timeline: &Timeline,
    ) -> (Quarters, Quarters) {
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
        (start, Quarters(beat / parts))
    }
}
