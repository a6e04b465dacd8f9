//! The points of a bar at which a chord may fall, and how likely each step between them is.
//!
//! Costs are negative natural logarithms of probabilities, so they add.

use std::collections::BTreeMap;
use std::ops::Range;

use super::beam::log2;
use super::style::{ByStyle, Style};
use crate::model::Metre;

/// The parts of a beat in which positions are counted.
pub(super) const BEAT: u32 = 144;

/// The subdivisions of a beat, coarsest first.
const SIMPLE: [u32; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
const COMPOUND: [u32; 7] = [1, 3, 6, 9, 12, 18, 24];
/// No subdivision is quicker than this, in seconds; quicker notes are ornaments.
const QUICKEST: ByStyle = [0.05, 0.09];
/// The cost of a step grows with the logarithm of the number of points that it passes.
const LENGTH_COST: f32 = 1.3;
/// The cost of passing a stronger point than the one landed on, and than the one left.
const WEAK_LANDING_COST: ByStyle = [1.0, 1.5];
const SYNCOPATION_COST: ByStyle = [1.5, 2.25];
/// The cost of starting a note of two beats or more on a weak beat.
const LATE_LONG_COST: ByStyle = [0.0, 2.0];
/// The cost of a change of subdivision, and more for each doubling or halving.
const CHANGE_COST: ByStyle = [1.0, 0.5];
const DOUBLING_COST: ByStyle = [0.7, 0.35];
/// The cost of going into or out of triplets, of each step in them, and more for an uneven one.
const FAMILY_COST: f32 = 2.0;
const TRIPLET_COST: f32 = 1.0;
const SWING_COST: ByStyle = [0.0, 5.0];
/// The cost of a step for each halving below a sixteenth note.
const FINE_COST: ByStyle = [0.7, 3.5];
/// Steps that are longer, or cost more, are left out.
const LONGEST_STEP: u32 = 8 * BEAT;
const DEAREST_STEP: f32 = 13.0;
/// The cost of ending a bar early, which only a step that is otherwise this cheap may do.
const SHORT_BAR_COST: ByStyle = [9.0, 27.0];
const CHEAP_STEP: f32 = 4.0;
/// The cost of starting, and of ending, one level below the downbeat.
const WEAK_OPENING_COST: ByStyle = [0.7, 1.8];
const WEAK_ENDING_COST: ByStyle = [0.7, 1.4];
/// The cost of an upbeat of at most a beat and under half a bar, and of any longer one.
const UPBEAT_COST: ByStyle = [0.0, 0.3];
const LONG_UPBEAT_COST: ByStyle = [0.0, 12.0];
/// How many steps of the piece's own weigh as much as the general expectation.
const PRIOR_STEPS: ByStyle = [10.0, 3.0];
/// How far a subdivision's use in the piece counts, and the most weight that its own steps get.
const HABIT: ByStyle = [0.5, 1.0];
const OWN: ByStyle = [0.5, 0.5];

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

impl From<Metre> for Shape {
    fn from(metre: Metre) -> Self {
        Self { beats: metre.beats().into(), compound: metre.is_compound() }
    }
}

impl Shape {
    /// Whether a beat cut in so many parts needs triplets.
    fn needs_triplets(self, parts: u32) -> bool {
        parts.is_multiple_of(if self.compound { 9 } else { 3 })
    }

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

/// Where a chord fell.
#[derive(Clone, Copy, Default)]
pub(super) struct Landing {
    /// From the last chord that kept time; 0 for one that does not, and for the first.
    pub length: u16,
    /// An index into the lattice's nodes.
    pub node: u16,
}

/// From one node to the next that holds a chord.
#[derive(Clone, Copy)]
pub(super) struct Transition {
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
    parts: u32,
    pub level: Level,
    /// The cost of the first chord's falling here, and of the last one's.
    pub opening: f32,
    pub closing: f32,
    /// Shortest first.
    pub steps: Vec<Transition>,
}

#[derive(Clone)]
pub(super) struct Lattice {
    pub nodes: Vec<Node>,
}

/// A lattice in the making.
struct Plan {
    shape: Shape,
    style: Style,
    /// The positions within one beat at which a chord may fall, in order.
    points: Vec<u32>,
    /// The position and the subdivision of each node, in order.
    places: Vec<(u32, u32)>,
}

impl Plan {
    fn subdivision_cost(&self, parts: u32) -> f32 {
        let halvings = (parts as f32 / self.shape.division() as f32 / 2.0).log2().max(0.0);
        let triplets = if self.shape.needs_triplets(parts) { TRIPLET_COST } else { 0.0 };
        triplets + self.style.pick(FINE_COST) * halvings
    }

    fn opening_cost(&self, position: u32, parts: u32) -> f32 {
        let level = f32::from(self.shape.level(position) as u8);
        let upbeat = match self.shape.bar() - position {
            _ if position == 0 => 0.0,
            upbeat if upbeat <= BEAT && 2 * upbeat < self.shape.bar() => {
                self.style.pick(UPBEAT_COST)
            }
            _ => self.style.pick(LONG_UPBEAT_COST),
        };
        self.subdivision_cost(parts) + self.style.pick(WEAK_OPENING_COST) * level + upbeat
    }

    fn change_cost(&self, from: u32, to: u32) -> f32 {
        if from == to {
            return 0.0;
        }
        let doublings = log2(to as f32 / from as f32).abs().min(2.0);
        let family = self.shape.needs_triplets(from) != self.shape.needs_triplets(to);
        self.style.pick(CHANGE_COST)
            + self.style.pick(DOUBLING_COST) * doublings
            + if family && from.min(to) > 1 { FAMILY_COST } else { 0.0 }
    }

    /// `passed` is the level of the strongest point within the step.
    fn step_cost(&self, step: Range<u32>, parts: u32, passed: Level) -> f32 {
        let [left, reached] = [step.start, step.end].map(|position| self.shape.level(position));
        let length = step.end - step.start;
        let count = length / (BEAT / parts);
        let below_passed = |level: Level| (level as i32 - passed as i32).clamp(0, 2) as f32;
        let cost_if = |holds: bool, cost| if holds { self.style.pick(cost) } else { 0.0 };
        self.subdivision_cost(parts)
            + LENGTH_COST * (count as f32).ln()
            + self.style.pick(WEAK_LANDING_COST) * below_passed(reached)
            + self.style.pick(SYNCOPATION_COST) * below_passed(left)
            + cost_if(count > 1 && self.shape.needs_triplets(parts), SWING_COST)
            + cost_if(length >= 2 * BEAT && left == Level::Beat, LATE_LONG_COST)
    }

    /// The steps from one position, given its places, each in the coarsest subdivision that holds
    /// both its ends.
    fn steps(&self, places: &[(u32, u32)]) -> Vec<Transition> {
        let (shape, from) = (self.shape, places[0].0);
        let node = |position: u32, parts: u32| {
            self.places.binary_search(&(position % shape.bar(), parts)).unwrap_or_default() as u16
        };
        let mut steps = Vec::new();
        let mut passed = Level::Weak;
        let ends = (from / BEAT..)
            .flat_map(|beat| self.points.iter().map(move |point| beat * BEAT + point));
        for end in ends.skip_while(|&end| end <= from).take_while(|&end| end <= from + LONGEST_STEP)
        {
            let holding = places.iter().find(|&&(_, parts)| end.is_multiple_of(BEAT / parts));
            let Some(&(_, parts)) = holding else { continue };
            let level = shape.level(end);
            let cost = self.step_cost(from..end, parts, passed);
            passed = passed.min(level);
            if cost > DEAREST_STEP {
                continue;
            }
            let step =
                Transition { length: (end - from) as u16, to: node(end, parts), level, cost };
            steps.push(step);
            if matches!(level, Level::Beat | Level::HalfBar)
                && shape.beats > 1
                && cost <= CHEAP_STEP
            {
                let cost = cost + self.style.pick(SHORT_BAR_COST);
                steps.push(Transition { to: node(0, parts), level: Level::Bar, cost, ..step });
            }
        }
        steps
    }
}

impl Lattice {
    /// `beat` is in seconds.
    pub(super) fn new(shape: Shape, beat: f32, style: Style) -> Self {
        let all: &[u32] = if shape.compound { &COMPOUND } else { &SIMPLE };
        let quickest = style.pick(QUICKEST);
        let usable = all.iter().filter(|&&parts| parts <= 3 || beat / parts as f32 >= quickest);
        let holding = |position: u32| {
            usable.clone().filter(move |&&parts| position.is_multiple_of(BEAT / parts))
        };
        let points: Vec<u32> = (0..BEAT).filter(|&point| holding(point).next().is_some()).collect();
        let places = (0..shape.beats)
            .flat_map(|beat| points.iter().map(move |point| beat * BEAT + point))
            .flat_map(|position| holding(position).map(move |&parts| (position, parts)))
            .collect();
        let plan = Plan { shape, style, points, places };
        let mut nodes = Vec::new();
        for places in plan.places.chunk_by(|a, b| a.0 == b.0) {
            let steps = plan.steps(places);
            for &(position, parts) in places {
                let mut steps = steps.clone();
                for step in &mut steps {
                    step.cost += plan.change_cost(parts, plan.places[usize::from(step.to)].1);
                }
                normalise(&mut steps);
                let (level, opening) = (shape.level(position), plan.opening_cost(position, parts));
                let closing = style.pick(WEAK_ENDING_COST) * f32::from(level as u8);
                nodes.push(Node { position, parts, level, opening, closing, steps });
            }
        }
        Self { nodes }
    }

    pub(super) fn node(&self, index: u16) -> &Node {
        &self.nodes[usize::from(index)]
    }

    /// The lattice with the subdivisions and rhythms of a first pass made likelier.
    pub(super) fn adapted(&self, landings: &[Landing], style: Style) -> Self {
        let context = |node: &Node| (node.position % BEAT, node.parts);
        let mut rhythms: BTreeMap<(u32, u32), BTreeMap<u16, f32>> = BTreeMap::new();
        let mut used = [style.pick(PRIOR_STEPS); BEAT as usize];
        for pair in landings.windows(2).filter(|pair| pair[1].length > 0) {
            let lengths = rhythms.entry(context(self.node(pair[0].node))).or_default();
            *lengths.entry(pair[1].length).or_default() += 1.0;
            used[self.node(pair[1].node).parts as usize] += 1.0;
        }
        let mut adapted = self.clone();
        for node in &mut adapted.nodes {
            for step in &mut node.steps {
                step.cost -= style.pick(HABIT) * used[self.node(step.to).parts as usize].ln();
            }
            normalise(&mut node.steps);
            let Some(lengths) = rhythms.get(&context(node)) else { continue };
            let total: f32 = lengths.values().sum();
            let own = style.pick(OWN) * total / (total + style.pick(PRIOR_STEPS));
            // A step that ends its bar early follows the plain one of its length, and moves with it.
            for same in node.steps.chunk_by_mut(|a, b| a.length == b.length) {
                let share = lengths.get(&same[0].length).map_or(0.0, |count| count / total);
                let chance = own * share + (1.0 - own) * (-same[0].cost).exp();
                let change = -chance.ln() - same[0].cost;
                same.iter_mut().for_each(|step| step.cost += change);
            }
        }
        adapted
    }
}

/// Makes the chances of the steps from one node add up to one.
fn normalise(steps: &mut [Transition]) {
    let excess = steps.iter().map(|step| (-step.cost).exp()).sum::<f32>().ln();
    steps.iter_mut().for_each(|step| step.cost += excess);
}
