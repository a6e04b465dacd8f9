//! Finds the written places of notes that a person played to a file's click.
//!
//! The nearest point of a fine grid would write every early or late press as a short note. So each
//! hand's presses are given the likeliest points by the Viterbi algorithm, which weighs the error in
//! timing against how often one point follows another. The player's unevenness, their lag behind the
//! click and the rhythms that they play are then measured from that result, and the search is repeated.

use super::quantile;
use super::tuplets::Onset;
use crate::model::{Hand, Micros, Note, Quarters};

/// The subdivisions of a plain and of a dotted beat, with how often a point of each is played for
/// each press on the beat.
#[rustfmt::skip]
const SUBDIVISIONS: [[(i64, f64); 10]; 2] = [
    [(1, 1.0), (2, 0.5), (4, 0.1), (3, 0.07), (6, 0.01), (8, 0.01), (5, 2e-3), (7, 1e-3), (12, 1e-3), (16, 1e-3)],
    [(1, 1.0), (3, 0.5), (6, 0.1), (2, 0.07), (12, 0.01), (9, 0.01), (4, 2e-3), (5, 1e-3), (18, 1e-3), (24, 1e-3)],
];
/// Those shares count as much as about twice this many chords of the performance itself.
const PRIOR_WEIGHT: f64 = 8.0;
/// What follows a point leans on how common each point is, by the weight of this many chords.
const BACKOFF_WEIGHT: f64 = 6.0;
/// A subdivision is likely to go on, as if it had done so this often.
const EVEN_WEIGHT: f64 = 4.0;
const ROUNDS: usize = 4;
/// How many points are tried for each press.
const CANDIDATES: usize = 8;
/// The unevenness that the first round assumes, and the least that any does, in seconds.
const FIRST_SPREAD: f64 = 0.025;
const LEAST_SPREAD: f64 = 0.004;
/// The lag is the mean over this many presses on either side.
const NEIGHBOURS: usize = 16;
/// The presses of a chord lie about this many seconds apart.
const CHORD_SPREAD: f64 = 0.03;
/// Keys that are not held together for this long are a line, not a chord.
const CHORD_OVERLAP: Micros = Micros::from_millis(50);
/// Costs are natural logarithms of odds.
const LINE_AS_CHORD: f64 = 5.0;
const MIXED_SUBDIVISIONS: f64 = 4.0;
const IMPOSSIBLE: f64 = 100.0;

/// A point of a beat, as a fraction in its lowest terms.
struct Point {
    is_dotted: bool,
    index: i64,
    parts: i64,
    /// From `SUBDIVISIONS`.
    share: f64,
}

#[derive(Clone, Copy)]
struct Candidate {
    start: Quarters,
    beat: Quarters,
    /// An index into the points.
    point: usize,
    /// How many seconds after it the press came.
    lateness: f64,
    timing_cost: f64,
}

/// The index and the chosen point of each note of one hand.
type Path = Vec<(usize, Candidate)>;

/// What is known of the playing so far.
struct Player<'a> {
    points: &'a [Point],
    /// The cost of playing on each point, and of doing so after each point.
    rarity: Vec<f64>,
    rarity_after: Vec<Vec<f64>>,
    spread: f64,
    /// One for each note, or none at first.
    lags: Vec<f64>,
}

/// The written start of each note.
pub(super) fn starts(notes: &[Note], onsets: &[Onset]) -> Vec<Quarters> {
    let points = points();
    let paths = (0..ROUNDS).fold(Default::default(), |paths: [Path; 2], _| {
        let player = Player::measured(&points, &paths);
        Hand::BOTH.map(|hand| player.likeliest(notes, onsets, hand))
    });
    in_order(&paths).map(|candidate| candidate.start).collect()
}

fn points() -> Vec<Point> {
    let mut points = Vec::new();
    for (is_dotted, subdivisions) in [false, true].into_iter().zip(SUBDIVISIONS) {
        for (parts, share) in subdivisions {
            let is_lowest = |&index: &i64| Quarters(index).common_step(Quarters(parts)).0 == 1;
            let point = |index| Point { is_dotted, index, parts, share };
            points.extend((0..parts).filter(is_lowest).map(point));
        }
    }
    points
}

fn in_order(paths: &[Path; 2]) -> impl Iterator<Item = Candidate> {
    let mut chosen = paths.concat();
    chosen.sort_by_key(|&(note, _)| note);
    chosen.into_iter().map(|(_, candidate)| candidate)
}

fn costs(counts: Vec<f64>) -> Vec<f64> {
    let total: f64 = counts.iter().sum();
    counts.into_iter().map(|count| (total / count).ln()).collect()
}

impl<'a> Player<'a> {
    fn measured(points: &'a [Point], paths: &[Path; 2]) -> Self {
        let steps = paths.iter().flat_map(|path| path.windows(2)).map(|two| (two[0].1, two[1].1));
        let steps = steps.filter(|(from, to)| from.start != to.start);
        let mut counts: Vec<f64> = points.iter().map(|it| PRIOR_WEIGHT * it.share).collect();
        steps.clone().for_each(|(_, to)| counts[to.point] += 1.0);
        let rarity = costs(counts);
        let backoff: Vec<f64> = rarity.iter().map(|cost| BACKOFF_WEIGHT * (-cost).exp()).collect();
        let mut counts = vec![backoff; points.len()];
        for (from, counts) in points.iter().zip(&mut counts) {
            let is_next = |to: &Point| {
                to.is_dotted == from.is_dotted
                    && to.index * from.parts == (from.index + 1) % from.parts * to.parts
            };
            points.iter().position(is_next).into_iter().for_each(|to| counts[to] += EVEN_WEIGHT);
        }
        steps.for_each(|(from, to)| counts[from.point][to.point] += 1.0);

        let lateness: Vec<f64> = in_order(paths).map(|candidate| candidate.lateness).collect();
        let lag = |at: usize| {
            let around = at.saturating_sub(NEIGHBOURS)..lateness.len().min(at + NEIGHBOURS + 1);
            lateness[around.clone()].iter().sum::<f64>() / around.len() as f64
        };
        let lags: Vec<f64> = (0..lateness.len()).map(lag).collect();
        let mut errors: Vec<f64> =
            lateness.iter().zip(&lags).map(|(late, lag)| (late - lag).abs()).collect();
        // About two in three errors lie within one standard deviation.
        let spread = quantile(&mut errors, 0.68).unwrap_or(FIRST_SPREAD).max(LEAST_SPREAD);
        Self { points, rarity, rarity_after: counts.into_iter().map(costs).collect(), spread, lags }
    }

    /// The likeliest points for one press.
    fn candidates(&self, onset: &Onset, lag: f64) -> Vec<Candidate> {
        let length = onset.beat.end - onset.beat.start;
        let candidate = |(point, &Point { index, parts, .. }): (usize, &Point)| {
            let phase = index as f64 / parts as f64;
            // The nearest such point may lie in the beat before or after.
            let beats_later = (onset.phase - phase).round();
            let beat = onset.beat.start + Quarters(length.0 * beats_later as i64);
            let start = (beat + Quarters(length.0 * index / parts)).max(Quarters::ZERO);
            let lateness = (onset.phase - phase - beats_later) * onset.beat_seconds;
            // Student's distribution lets a press go far astray now and then.
            let timing_cost = 4.0 * (1.0 + ((lateness - lag) / self.spread).powi(2) / 7.0).ln();
            Candidate { start, beat, point, lateness, timing_cost }
        };
        let points = self.points.iter().enumerate();
        let mut candidates: Vec<Candidate> =
            points.filter(|(_, it)| it.is_dotted == onset.is_dotted).map(candidate).collect();
        let cost = |candidate: &Candidate| candidate.timing_cost + self.rarity[candidate.point];
        candidates.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        candidates[..CANDIDATES].to_vec()
    }

    fn likeliest(&self, notes: &[Note], onsets: &[Onset], hand: Hand) -> Path {
        // For each note and each of its candidates, the best candidate of the note before.
        let mut rows: Vec<(usize, Vec<Candidate>, [usize; CANDIDATES])> = Vec::new();
        let mut totals = [0.0; CANDIDATES];
        for note in (0..notes.len()).filter(|&note| onsets[note].hand == hand) {
            let candidates =
                self.candidates(&onsets[note], self.lags.get(note).copied().unwrap_or(0.0));
            let best: [(usize, f64); CANDIDATES] = std::array::from_fn(|to| {
                let to = &candidates[to];
                let Some((before, from, _)) = rows.last() else {
                    return (0, self.rarity[to.point]);
                };
                let step = |from| self.step_cost((&notes[*before], from), (&notes[note], to));
                least(from.iter().zip(totals).map(|(from, total)| total + step(from)))
            });
            totals = std::array::from_fn(|to| best[to].1 + candidates[to].timing_cost);
            rows.push((note, candidates, best.map(|(from, _)| from)));
        }
        let (mut state, _) = least(totals.into_iter());
        let mut path = Vec::with_capacity(rows.len());
        for (note, candidates, origins) in rows.into_iter().rev() {
            path.push((note, candidates[state]));
            state = origins[state];
        }
        path.reverse();
        path
    }

    /// The cost of one hand playing on these two points in turn.
    fn step_cost(
        &self,
        (first, from): (&Note, &Candidate),
        (second, to): (&Note, &Candidate),
    ) -> f64 {
        if to.start < from.start || to.start == from.start && first.key == second.key {
            return IMPOSSIBLE;
        }
        if to.start == from.start {
            let gap = (second.onset - first.onset).seconds() / CHORD_SPREAD;
            let is_line = gap > 1.0 && first.release - second.onset < CHORD_OVERLAP;
            return gap * gap / 2.0 + if is_line { LINE_AS_CHORD } else { 0.0 };
        }
        let (one, other) = (self.points[from.point].parts, self.points[to.point].parts);
        let is_mixed =
            from.beat == to.beat && one.max(other) % one.min(other) != 0 && one * other != 6;
        self.rarity_after[from.point][to.point] + if is_mixed { MIXED_SUBDIVISIONS } else { 0.0 }
    }
}

fn least(costs: impl Iterator<Item = f64>) -> (usize, f64) {
    costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
