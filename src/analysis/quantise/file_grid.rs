//! Quantises to a file's own tempo map and time signatures, and tests whether the notes follow them.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::ops::Range;

use super::bars::{beats_of, repeated, snap};
use super::timeline::Timeline;
use super::tuplets::{self, Onset};
use super::{QuantiseError, QuantiseInput, click, lengths, nearest_multiple};
use crate::model::{
    Beat, BeatChoice, BeatSource, Doubt, Grid, Hand, Metre, Micros, Note, Quantisation,
    QuantiseOptions, QuantisedBar, QuantisedNote, Quarters, Take, TempoMap, Ticks,
};

/// Every beat is stored, so their number is limited to an allowance plus some for each note.
const SPARE_BEATS: usize = 100_000;
const BEATS_PER_NOTE: usize = 64;
/// Keeps sums of positions far from overflow.
const LAST_POSITION: i128 = 1 << 60;
/// A 128th note.
const FINEST_STEP: Quarters = Quarters::ratio(1, 32);

/// A file's bars, on the clock of one of its performances.
struct FileGrid<'a> {
    map: &'a TempoMap,
    offset: Micros,
    /// The first bar in each time signature. Never empty; the first starts at zero.
    sections: Vec<QuantisedBar>,
}

impl<'a> FileGrid<'a> {
    fn new(take: &'a Take, metre: Option<Metre>) -> Option<Self> {
        let map = take.tempo_map.as_deref()?;
        let imposed = metre.map(|metre| [(Ticks(0), metre)]);
        let mut sections: Vec<QuantisedBar> = Vec::new();
        for &(tick, metre) in imposed.as_ref().map_or(map.metres(), |only| only) {
            let mut section = QuantisedBar {
                number: 1,
                start: Quarters::ZERO,
                length: metre.bar_length(),
                metre,
            };
            if let Some(last) = sections.last() {
                // A change of metre starts a bar, on the nearest beat.
                let (bar, beat) = (last.metre.bar_length().0, last.metre.beat_length().0);
                let at = map.quarters_at(tick).0.min(LAST_POSITION as i64);
                let length = nearest_multiple(at - last.start.0, beat).max(0);
                section.start = last.start + Quarters(length);
                section.number = last.number + (length + bar - 1) / bar;
            }
            sections.push(section);
        }
        Some(Self { map, offset: take.offset, sections })
    }

    /// The position of a time's tick, rounded down: rounding to the nearest could make a tie.
    fn position(&self, time: Micros) -> Quarters {
        let tick = self.map.tick_at(Micros(time.0.saturating_add(self.offset.0)));
        let parts = i128::from(tick.0) * i128::from(Quarters::ONE.0);
        Quarters((parts / i128::from(self.map.ticks_per_quarter())).clamp(0, LAST_POSITION) as i64)
    }

    fn time(&self, position: Quarters) -> Micros {
        // A coarse file may have no tick on the beat.
        let scaled = i128::from(position.0) * i128::from(self.map.ticks_per_quarter());
        let one = i128::from(Quarters::ONE.0);
        let tick = (scaled / one).min(LAST_POSITION) as i64;
        let [before, after] = [tick, tick + 1].map(|tick| self.map.time_at(Ticks(tick)));
        let rest = i128::from((after - before).0) * (scaled % one) / one;
        before + Micros(rest as i64) - self.offset
    }

    /// Makes a first bar that is shorter than the second the upbeat to it.
    fn number_upbeat(&mut self) {
        if let [first, second, ..] = self.sections[..]
            && second.number == 2
            && second.start < second.length
        {
            self.sections[0] = QuantisedBar { length: second.start, metre: second.metre, ..first };
            self.sections.iter_mut().for_each(|section| section.number -= 1);
        }
    }

    /// The beat that holds a position. That of an upbeat may start before the file does.
    fn beat_at(&self, position: Quarters) -> Range<Quarters> {
        let bar = self.bar_at(position);
        let length = bar.metre.beat_length();
        let start = position - Quarters((position - bar.downbeat()).0 % length.0);
        start..start + length
    }

    fn onset(&self, time: Micros, hand: Hand) -> Onset {
        let position = self.position(time);
        let beat = self.beat_at(position);
        Onset {
            hand,
            phase: (position - beat.start).as_f64() / (beat.end - beat.start).as_f64(),
            beat_seconds: (self.time(beat.end) - self.time(beat.start)).seconds(),
            is_dotted: self.bar_at(position).metre.is_compound(),
            beat,
        }
    }

    fn usual_step(&self, position: Quarters) -> Quarters {
        let metre = self.bar_at(position).metre;
        // Eighths of a dotted beat would miss its own eighth notes.
        let parts = if metre.is_compound() { 12 } else { 8 };
        Quarters(metre.beat_length().0 / parts).max(FINEST_STEP)
    }

    fn bar_at(&self, position: Quarters) -> QuantisedBar {
        let after = self.sections.partition_point(|section| section.start <= position);
        let bar = repeated(self.sections[after - 1], position);
        let room = self.sections.get(after).map_or(bar.length, |next| next.start - bar.start);
        QuantisedBar { length: bar.length.min(room), ..bar }
    }

    /// The bars and the beats that hold these notes.
    fn bars_of(
        &self,
        notes: &[QuantisedNote],
    ) -> Result<(Vec<QuantisedBar>, Vec<Beat>), QuantiseError> {
        let limit = SPARE_BEATS + BEATS_PER_NOTE * notes.len();
        let mut position = notes.iter().map(|note| note.start).min().unwrap_or_default();
        let end = notes.iter().map(|note| note.start + note.length).max().unwrap_or_default();
        let (mut bars, mut beats) = (Vec::new(), Vec::new());
        while position < end {
            let bar = self.bar_at(position);
            position = bar.start + bar.length;
            beats.extend(beats_of(bar, |at| self.time(at)));
            bars.push(bar);
            if beats.len() > limit {
                return Err(QuantiseError::TooManyBeats { notes: notes.len(), limit });
            }
        }
        Ok((bars, beats))
    }
}

/// A function from a position on the file's grid to its time in the performance.
pub(super) fn clock(take: &Take) -> Option<impl Fn(Quarters) -> Micros> {
    FileGrid::new(take, None).map(|grid| move |position| grid.time(position))
}

/// Where `auto` has chosen a MIDI file's grid, its upbeat is kept, and so are the tuplets of a
/// sequenced file. Playing to a click is written as it was meant.
pub(super) fn quantise(
    input: &QuantiseInput,
    options: &QuantiseOptions,
) -> Result<Quantisation, QuantiseError> {
    let take = input.take;
    let mut grid = FileGrid::new(take, options.metre).ok_or(QuantiseError::NoTempoMap)?;
    let mut onsets = Vec::new();
    if !is_literal(take, options) {
        grid.number_upbeat();
        let notes = take.notes.iter().zip(input.hands).filter(|_| options.grid.is_none());
        onsets.extend(notes.map(|(note, &hand)| grid.onset(note.onset, hand)));
    }
    let notes = if tuplets::are_sequenced(&onsets) {
        nearest(&grid, input, options, &tuplets::steps(&onsets))
    } else {
        as_meant(&grid, input, &click::starts(&take.notes, &onsets))?
    };
    let (bars, beats) = grid.bars_of(&notes)?;
    let is_forced = options.beats == BeatChoice::File && take.events.is_empty();
    let doubt = (is_forced && !fits_the_notes(take)).then_some(Doubt::PoorFit);
    Ok(Quantisation { source: BeatSource::File, notes, bars, beats, swing: None, doubt })
}

/// Whether the rule of event text applies as it stands.
fn is_literal(take: &Take, options: &QuantiseOptions) -> bool {
    options.beats != BeatChoice::Auto || !take.events.is_empty()
}

/// Gives notes with these starts the lengths that a pianist would want to read.
fn as_meant(
    grid: &FileGrid,
    input: &QuantiseInput,
    starts: &[Quarters],
) -> Result<Vec<QuantisedNote>, QuantiseError> {
    let as_played = |(note, &start): (usize, &Quarters)| {
        let length = (grid.position(input.take.notes[note].release) - start).max(Quarters(1));
        QuantisedNote { note, start, length, is_loose: false }
    };
    let mut notes: Vec<_> = starts.iter().enumerate().map(as_played).collect();
    let (bars, beats) = grid.bars_of(&notes)?;
    let edges = bars.iter().flat_map(|bar| [bar.start, bar.start + bar.length]);
    let mut points: Vec<_> = edges.chain(beats.iter().map(|beat| beat.position)).collect();
    points.sort_unstable();
    let timeline = Timeline::new(points.into_iter().map(|point| (grid.time(point), point)));
    let ends = lengths::ends(input, starts, &bars.into(), &timeline, None);
    for (note, end) in notes.iter_mut().zip(ends) {
        // A key that bounced is pressed twice on one point.
        note.length = if end > note.start { end - note.start } else { grid.usual_step(note.start) };
    }
    Ok(notes)
}

/// Moves presses and releases to the nearest point of the grid. `steps` has the subdivision of each
/// hand's beats, where that is known. Only the literal rule drops the notes that collapse.
fn nearest(
    grid: &FileGrid,
    input: &QuantiseInput,
    options: &QuantiseOptions,
    steps: &BTreeMap<(Hand, Quarters), Quarters>,
) -> Vec<QuantisedNote> {
    let is_literal = is_literal(input.take, options);
    let place = |(index, (note, &hand)): (usize, (&Note, &Hand))| {
        let finer = |position: Quarters| {
            let step = steps.get(&(hand, grid.beat_at(position).start)).copied();
            step.filter(|step| step.0 % grid.usual_step(position).0 != 0)
        };
        let step = |at| options.grid.map(Grid::step).or(finer(at)).unwrap_or(grid.usual_step(at));
        let snapped = |position| snap(grid.bar_at(position), position, step(position));
        let (onset, release) = (grid.position(note.onset), grid.position(note.release));
        let (start, end) = (snapped(onset), snapped(release));
        let length = (end - start).max(if is_literal { Quarters::ZERO } else { step(onset) });
        (length > Quarters::ZERO).then_some(QuantisedNote {
            note: index,
            start,
            length,
            is_loose: false,
        })
    };
    input.take.notes.iter().zip(input.hands).enumerate().filter_map(place).collect()
}

/// Chords are judged in runs of about this many, since playing may lie early here and late there.
const RUN: usize = 32;
/// The subdivisions of a beat that the notes may sit on.
const SUBDIVISIONS: [f64; 10] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 12.0];
/// The mean cosine of the notes' phases, which is 1 on the grid and near 0 for free playing.
const LEAST_AGREEMENT: f64 = 0.55;
/// Over `n` chords, chance gives a mean cosine of up to about this over the root of `n`.
const CHANCE_AGREEMENT: f64 = 2.0;
/// Agreement that only a sequencer reaches, however few the notes.
const EXACT_AGREEMENT: f64 = 0.999;
/// The least share of chords on a beat; steady playing at another tempo can fit a fine grid.
const LEAST_ON_BEAT: f64 = 0.1;

/// Whether the notes were sequenced on the file's grid or played to its click.
pub fn fits_the_notes(take: &Take) -> bool {
    let Some(grid) = FileGrid::new(take, None) else { return false };
    let mut onsets: Vec<Micros> = take.notes.iter().map(|note| note.onset).collect();
    onsets.dedup_by(|later, first| *later - *first < Note::LOOSE_CHORD_TOLERANCE);
    let phases: Vec<f64> =
        onsets.iter().map(|&onset| grid.onset(onset, Hand::Right).phase).collect();
    if phases.is_empty() {
        return true;
    }
    let count = phases.len() as f64;
    let run = phases.len().div_ceil(phases.len().div_ceil(RUN));
    let agreement = |run: &[f64]| {
        let on = |parts: f64| run.iter().map(|phase| (TAU * parts * phase).cos()).sum::<f64>();
        // Where eighths mix with triplets, the middle third of the beat is cut in two.
        let parts = |phase: f64| if (phase - 0.5).abs() < 1.0 / 6.0 { 6.0 } else { 3.0 };
        let mixed = run.iter().map(|&phase| (TAU * parts(phase) * phase).cos()).sum::<f64>();
        SUBDIVISIONS.into_iter().map(on).fold(mixed.max(0.0), f64::max)
    };
    let needed = (CHANCE_AGREEMENT / count.sqrt()).clamp(LEAST_AGREEMENT, EXACT_AGREEMENT);
    let on_beat = phases.iter().filter(|&&phase| phase.min(1.0 - phase) < 0.1).count();
    phases.chunks(run).map(agreement).sum::<f64>() >= needed * count
        && on_beat as f64 >= LEAST_ON_BEAT * count
}
