//! The points of a bar at which a chord may fall, and how likely each step between them is.
//!
//! Costs are negative natural logarithms of probabilities, so they add.

/// The parts of a beat in which positions are counted.
pub(super) const BEAT: u32 = 144;

/// The subdivisions of a beat, coarsest first.
const SIMPLE: [u32; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
const COMPOUND: [u32; 7] = [1, 3, 6, 9, 12, 18, 24];
/// No subdivision is quicker than this, in seconds; quicker notes are ornaments.
const QUICKEST: f32 = 0.05;
/// The cost of a step grows with the logarithm of the number of points that it passes.
const LENGTH_COST: f32 = 1.3;
/// The cost of passing a stronger point than the one landed on, and than the one left.
const WEAK_LANDING_COST: f32 = 1.0;
const SYNCOPATION_COST: f32 = 1.5;
/// The cost of a change of subdivision, and more for each doubling or halving.
const CHANGE_COST: f32 = 1.0;
const DOUBLING_COST: f32 = 0.7;
/// The cost of going into or out of triplets, and of each step in them.
const FAMILY_COST: f32 = 2.0;
const TRIPLET_COST: f32 = 0.7;
const FINE_COST: f32 = 0.7;
/// The cost of ending a bar early.
const SHORT_BAR_COST: f32 = 9.0;
/// Steps that cost more are left out.
const DEAREST_STEP: f32 = 13.0;
/// How many steps of the piece's own weigh as much as the general expectation.
const PRIOR_STEPS: f32 = 10.0;
const HABIT: f32 = 0.5;
const OWN: f32 = 0.5;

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

/// From one node to the next that holds a chord.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub length: u16,
    /// An index into the lattice's nodes.
    pub to: u16,
    pub level: Level,
    pub cost: f32,
}

/// A point of the bar, reached in one subdivision of the beat.
#[derive(Clone)]
pub(super) struct Node {
    /// From the start of the bar.
    pub position: u32,
    pub parts: u32,
    pub level: Level,
    /// Shortest first.
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) struct Lattice {
    pub nodes: Vec<Node>,
}

impl Lattice {
    /// `beat` is in seconds. With `grid`, only that subdivision and coarser ones are used.
    pub(super) fn new(shape: Shape, beat: f32, grid: Option<u32>) -> Self {
        let all: &[u32] = if shape.compound { &COMPOUND } else { &SIMPLE };
        let subdivisions: Vec<u32> = (all.iter().copied())
            .filter(|&parts| match grid {
                Some(grid) => grid.is_multiple_of(parts),
                None => parts <= 3 || beat / parts as f32 >= QUICKEST,
            })
            .collect();
        let places: Vec<(u32, u32)> = (0..shape.bar())
            .flat_map(|position| subdivisions.iter().map(move |&parts| (position, parts)))
            .filter(|&(position, parts)| position.is_multiple_of(BEAT / parts))
            .collect();
        let node = |position: u32, parts: u32| {
            places.binary_search(&(position % shape.bar(), parts)).unwrap_or_default() as u16
        };
        let reach = (2 * shape.bar()).clamp(6 * BEAT, 8 * BEAT);
        let triplet = |parts: u32| parts.is_multiple_of(if shape.compound { 9 } else { 3 });
        let mut nodes = Vec::new();
        for point in places.chunk_by(|a, b| a.0 == b.0) {
            let from = point[0].0;
            let mut steps = Vec::new();
            let mut passed = Level::Weak;
            for end in from + 1..=from + reach {
                let holding = point.iter().find(|&&(_, parts)| end.is_multiple_of(BEAT / parts));
                let Some(&(_, parts)) = holding else { continue };
                let level = shape.level(end);
                let count = (end - from) / (BEAT / parts);
                let mut cost = LENGTH_COST * (count as f32).ln();
                cost += if triplet(parts) { TRIPLET_COST } else { 0.0 };
                cost += FINE_COST * (parts as f32 / shape.division() as f32 / 2.0).log2().max(0.0);
                if count > 1 {
                    let over = |other: Level| (other as i32 - passed as i32).clamp(0, 2) as f32;
                    cost += WEAK_LANDING_COST * over(level) + SYNCOPATION_COST * over(shape.level(from));
                }
                let step = Step { length: (end - from) as u16, to: node(end, parts), level, cost };
                steps.push(step);
                if matches!(level, Level::Beat | Level::HalfBar) && shape.beats > 1 {
                    let cost = cost + SHORT_BAR_COST;
                    steps.push(Step { to: node(0, parts), level: Level::Bar, cost, ..step });
                }
                passed = passed.min(level);
            }
            steps.retain(|step| step.cost <= DEAREST_STEP);
            for &(position, parts) in point {
                let mut steps = steps.clone();
                for step in &mut steps {
                    let next = places[usize::from(step.to)].1;
                    if next != parts {
                        step.cost += CHANGE_COST + DOUBLING_COST * (next as f32 / parts as f32).log2().abs().min(2.0);
                    }
                    if triplet(next) != triplet(parts) && next.min(parts) > 1 {
                        step.cost += FAMILY_COST;
                    }
                }
                normalise(&mut steps);
                nodes.push(Node { position, parts, level: shape.level(position), steps });
            }
        }
        Self { nodes }
    }

    /// The lattice with the rhythms of a first reading made likelier. `path` gives each node
    /// visited and the length of the step to it.
    pub(super) fn adapted(&self, path: &[(u16, u16)]) -> Self {
        use std::collections::BTreeMap;
        let mut seen: BTreeMap<(u32, u32), BTreeMap<u16, f32>> = BTreeMap::new();
        let mut used = [0.0f32; 25];
        let context = |node: &Node| (node.position % BEAT, node.parts);
        for pair in path.windows(2) {
            *seen.entry(context(&self.nodes[usize::from(pair[0].0)])).or_default().entry(pair[1].1).or_default() += 1.0;
            used[self.nodes[usize::from(pair[1].0)].parts as usize] += 1.0;
        }
        let mut adapted = self.clone();
        for node in &mut adapted.nodes {
            for step in &mut node.steps {
                step.cost -= HABIT * (used[self.nodes[usize::from(step.to)].parts as usize] + PRIOR_STEPS).ln();
            }
            normalise(&mut node.steps);
            let Some(lengths) = seen.get(&context(node)) else { continue };
            let total: f32 = lengths.values().sum();
            let own = OWN * total / (total + PRIOR_STEPS);
            for same in node.steps.chunk_by_mut(|a, b| a.length == b.length) {
                let share = lengths.get(&same[0].length).map_or(0.0, |count| count / total);
                let change = -(own * share + (1.0 - own) * (-same[0].cost).exp()).ln() - same[0].cost;
                same.iter_mut().for_each(|step| step.cost += change);
            }
        }
        adapted
    }
}

/// Makes the chances of the steps from one node add up to one.
fn normalise(steps: &mut [Step]) {
    let excess = steps.iter().map(|step| (-step.cost).exp()).sum::<f32>().ln();
    steps.iter_mut().for_each(|step| step.cost += excess);
}
