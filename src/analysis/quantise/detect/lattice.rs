//! The points of a bar at which a chord may fall, and how likely each step between them is.
//!
//! Costs are negative natural logarithms of probabilities, so they add.

/// The parts of a beat in which positions are counted.
pub(super) const BEAT: u32 = 144;

/// Each subdivision of a beat, the one that it refines, and the cost of taking it up.
const SIMPLE: [(u32, u32, f32); 8] = [
    (1, 1, 0.0),
    (2, 1, 0.0),
    (3, 1, 1.5),
    (4, 2, 0.0),
    (6, 2, 1.5),
    (8, 4, 1.0),
    (12, 4, 3.0),
    (16, 8, 2.5),
];
const COMPOUND: [(u32, u32, f32); 7] =
    [(1, 1, 0.0), (3, 1, 0.0), (6, 3, 0.0), (9, 3, 2.5), (12, 6, 1.0), (18, 6, 3.0), (24, 12, 2.5)];
/// No subdivision is quicker than this, in seconds; quicker notes are ornaments.
const QUICKEST: f32 = 0.05;
/// The cost of a step grows with the logarithm of the number of points that it passes.
const LENGTH_COST: f32 = 1.3;
/// The cost of passing a stronger point than the one landed on, and than the one left.
const WEAK_LANDING_COST: f32 = 1.0;
const SYNCOPATION_COST: f32 = 1.5;
/// The cost of ending a bar early.
const SHORT_BAR_COST: f32 = 9.0;
/// The chance that a plain note value is followed by the same again, beyond its usual chance.
const REPEAT_CHANCE: f32 = 0.6;
/// Steps that cost more are left out.
const DEAREST_STEP: f32 = 13.0;
/// How many steps of the piece's own weigh as much as the general expectation.
const PRIOR_STEPS: f32 = 10.0;

/// The build of a bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub beats: u32,
    /// Whether the beat divides in three.
    pub compound: bool,
}

/// How strong a point is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Bar,
    HalfBar,
    Beat,
    /// The first division of a beat.
    Division,
    Subdivision,
    Weak,
}

impl Level {
    pub(super) const COUNT: usize = 6;
}

impl Shape {
    pub(super) fn bar(self) -> u32 {
        self.beats * BEAT
    }

    pub(super) fn division(self) -> u32 {
        if self.compound { 3 } else { 2 }
    }

    pub(super) fn level(self, position: u32) -> Level {
        let on = |length: u32| position.is_multiple_of(length);
        if on(self.bar()) && self.beats > 1 {
            Level::Bar
        } else if on(2 * BEAT) && self.beats == 4 {
            Level::HalfBar
        } else if on(BEAT) {
            Level::Beat
        } else if on(BEAT / self.division()) || on(BEAT / 3) {
            Level::Division
        } else if on(BEAT / self.division() / 2) {
            Level::Subdivision
        } else {
            Level::Weak
        }
    }
}

/// From one point to the next that holds a chord.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub length: u16,
    /// An index into the lattice's points.
    pub to: u16,
    pub level: Level,
    pub cost: f32,
    /// The cost when the step before was as long.
    pub repeat_cost: f32,
}

pub(super) struct Point {
    /// From the start of the bar.
    pub position: u32,
    pub level: Level,
    /// Shortest first.
    pub steps: Vec<Step>,
}

pub(super) struct Lattice {
    pub points: Vec<Point>,
}

impl Lattice {
    /// `beat` is in seconds. With `grid`, only that subdivision and coarser ones are used.
    pub(super) fn new(shape: Shape, beat: f32, grid: Option<u32>) -> Self {
        let all: &[_] = if shape.compound { &COMPOUND } else { &SIMPLE };
        let subdivisions: Vec<(u32, u32, f32)> = (all.iter().copied())
            .filter(|&(parts, ..)| match grid {
                Some(grid) => grid.is_multiple_of(parts),
                None => parts <= 3 || beat / parts as f32 >= QUICKEST,
            })
            .collect();
        let holding = |a: u32, b: u32| {
            let holds =
                |parts: u32| a.is_multiple_of(BEAT / parts) && b.is_multiple_of(BEAT / parts);
            subdivisions.iter().copied().find(|&(parts, ..)| holds(parts))
        };
        let positions: Vec<u32> =
            (0..shape.bar()).filter(|&at| holding(at, at).is_some()).collect();
        let reach = (2 * shape.bar()).clamp(6 * BEAT, 8 * BEAT);
        let points = positions.iter().map(|&from| {
            let mut steps = Vec::new();
            let mut passed = Level::Weak;
            for end in from + 1..=from + reach {
                let Ok(to) = positions.binary_search(&(end % shape.bar())) else { continue };
                let level = shape.level(end);
                // Across a beat the subdivision may change.
                let within = end <= (from / BEAT + 1) * BEAT;
                let held = if within {
                    holding(from, end)
                } else {
                    holding(from, end).or(Some((48, 1, 4.0)))
                };
                if let Some((parts, _, entry)) = held {
                    let count = (end - from) / (BEAT / parts);
                    let own = holding(from, from).is_some_and(|(own, ..)| own == parts);
                    let mut cost =
                        LENGTH_COST * (count as f32).ln() + if own { 0.0 } else { entry };
                    if count > 1 {
                        let over = |other: Level| (other as i32 - passed as i32).clamp(0, 2) as f32;
                        cost += WEAK_LANDING_COST * over(level);
                        cost += SYNCOPATION_COST * over(shape.level(from));
                    }
                    let repeat_cost = if count == 1 { 0.0 } else { f32::INFINITY };
                    let step = Step {
                        length: (end - from) as u16,
                        to: to as u16,
                        level,
                        cost,
                        repeat_cost,
                    };
                    steps.push(step);
                    if matches!(level, Level::Beat | Level::HalfBar) && shape.beats > 1 {
                        let cost = cost + SHORT_BAR_COST;
                        steps.push(Step {
                            to: 0,
                            level: Level::Bar,
                            cost,
                            repeat_cost: repeat_cost + SHORT_BAR_COST,
                            ..step
                        });
                    }
                }
                passed = passed.min(level);
            }
            let total: f32 = steps.iter().map(|step| (-step.cost).exp()).sum();
            for step in &mut steps {
                let chance = (1.0 - REPEAT_CHANCE) * (-step.cost).exp() / total;
                step.cost = -chance.ln();
                step.repeat_cost = -(chance + REPEAT_CHANCE * (-step.repeat_cost).exp()).ln();
            }
            steps.retain(|step| step.repeat_cost <= DEAREST_STEP);
            Point { position: from, level: shape.level(from), steps }
        });
        Self { points: points.collect() }
    }
}
