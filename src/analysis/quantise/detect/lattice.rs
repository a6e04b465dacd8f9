//! The points of a bar at which a chord may fall, and how likely each move between them is.
//!
//! Costs are negative natural logarithms of probabilities, so they add.

use std::collections::BTreeMap;

use super::classes::{BEAT, Place, Pulse, STEP_LENGTHS, STEPS, Shape, Style, step_class};

/// The subdivisions of a simple and of a compound beat, coarsest first.
const SUBDIVISIONS: [&[u32]; 2] = [&[1, 2, 3, 4, 6, 8, 12, 16], &[1, 3, 2, 6, 9, 12, 18, 24]];
const KINDS: usize = 8;
/// No subdivision is quicker than this in each genre, in seconds. Quicker notes are ornaments.
const QUICKEST: [f32; 3] = [0.05, 0.06, 0.085];
/// Transitions that are longer, or cost more, are left out.
const LONGEST: u32 = 8 * BEAT;
const DEAREST: f32 = 13.0;
/// How many moves of the piece's own weigh as much as the general expectation.
const PRIOR_STEPS: f32 = 10.0;
/// How far a subdivision's use in the piece counts, and the most weight that its own moves get.
const HABIT: f32 = 0.5;
const OWN: f32 = 0.5;

/// A transition's cost is the sum of a fitted weight from each of three tables. They are indexed by
/// the subdivisions before and after, by the levels of the points that are left, passed and reached,
/// and by the length and the level that is left. Compound metres have tables of their own.
const TABLES: [usize; 3] =
    [KINDS * KINDS, Shape::LEVELS.pow(3), STEP_LENGTHS.len() * Shape::LEVELS];
pub const STEP_WEIGHTS: usize = 2 * (TABLES[0] + TABLES[1] + TABLES[2]);

/// Where a chord fell.
#[derive(Clone, Copy, Default)]
pub struct Landing {
    /// From the last chord that has a place in the rhythm; 0 for a loose chord, and for the first.
    pub length: u16,
    /// An index into the lattice's nodes.
    pub node: u16,
}

/// A move from one chord's node to the next chord's.
#[derive(Clone, Copy)]
pub struct Transition {
    pub to: Landing,
    pub cost: f32,
    /// The network's outputs for the place that is reached and for the length.
    pub outputs: [u8; 2],
    /// The indices of the fitted weights that make up the cost.
    pub weights: [u16; 3],
}

/// A point of the bar, reached in one subdivision of the beat.
#[derive(Clone)]
pub struct Node {
    /// From the start of the bar.
    pub position: u32,
    pub place: Place,
    /// An index into the subdivisions.
    kind: usize,
    /// Shortest first.
    pub transitions: Vec<Transition>,
}

#[derive(Clone)]
pub struct Lattice {
    pub shape: Shape,
    /// In order of position, and then from the coarsest subdivision.
    pub nodes: Vec<Node>,
}

impl Lattice {
    /// `weights` is the fitted table of rhythms for the style.
    pub fn new(pulse: Pulse, style: Style, weights: &[f32]) -> Self {
        let mut lattice = Self::unweighted(pulse.shape(), pulse.beat / style.blend(QUICKEST));
        for node in &mut lattice.nodes {
            node.weigh(weights);
            node.transitions.retain(|transition| transition.cost <= DEAREST);
        }
        lattice
    }

    /// With every transition, at no cost. Each takes the coarsest subdivision that holds both its
    /// ends. A beat is cut in two and in three, and in more parts up to `most_parts`.
    pub fn unweighted(shape: Shape, most_parts: f32) -> Self {
        let parts = SUBDIVISIONS[usize::from(shape.compound)];
        let holds = |kind: usize, position: u32| {
            let is_playable = parts[kind] as f32 <= most_parts.max(3.0);
            is_playable && position.is_multiple_of(BEAT / parts[kind])
        };
        let points: Vec<(u32, usize)> = (0..shape.bar())
            .flat_map(|position| (0..KINDS).map(move |kind| (position, kind)))
            .filter(|&(position, kind)| holds(kind, position))
            .collect();
        let positions: Vec<_> = points.chunk_by(|a, b| a.0 == b.0).collect();
        let bars = (0..shape.bar() + LONGEST).step_by(shape.bar() as usize);
        let ends: Vec<u32> =
            bars.flat_map(|bar| positions.iter().map(move |same| bar + same[0].0)).collect();
        let mut nodes = Vec::with_capacity(points.len());
        for (index, same) in positions.iter().enumerate() {
            let (position, mut passed) = (same[0].0, Shape::LEVELS - 1);
            let mut moves = Vec::new();
            for &end in ends[index + 1..].iter().take_while(|&&end| end <= position + LONGEST) {
                let Some(&(_, kind)) = same.iter().find(|&&(_, kind)| holds(kind, end)) else {
                    continue;
                };
                let node = points.partition_point(|&point| point < (end % shape.bar(), kind));
                moves.push(transition(shape, position..end, passed, kind, node));
                passed = passed.min(shape.level(end));
            }
            for &(_, kind) in *same {
                let mut transitions = moves.clone();
                transitions.iter_mut().for_each(|next| next.weights[0] += (kind * KINDS) as u16);
                nodes.push(Node { position, place: shape.place(position), kind, transitions });
            }
        }
        Self { shape, nodes }
    }

    pub fn node(&self, index: u16) -> &Node {
        &self.nodes[usize::from(index)]
    }

    /// The coarsest node at each position, with its index.
    pub fn entrances(&self) -> impl Iterator<Item = (u16, &Node)> {
        let mut latest = None;
        let nodes = (0..).zip(&self.nodes);
        nodes.filter(move |(_, node)| latest.replace(node.position) != Some(node.position))
    }

    /// The lattice with the subdivisions and rhythms of a first pass made likelier.
    pub fn adapted(&self, landings: &[Landing]) -> Self {
        let context = |node: &Node| (node.position % BEAT, node.kind);
        let mut rhythms: BTreeMap<(u32, usize), BTreeMap<u16, f32>> = BTreeMap::new();
        let mut used = [PRIOR_STEPS; KINDS];
        for pair in landings.windows(2).filter(|pair| pair[1].length > 0) {
            let lengths = rhythms.entry(context(self.node(pair[0].node))).or_default();
            *lengths.entry(pair[1].length).or_default() += 1.0;
            used[self.node(pair[1].node).kind] += 1.0;
        }
        let mut adapted = self.clone();
        for node in &mut adapted.nodes {
            for transition in &mut node.transitions {
                transition.cost -= HABIT * used[self.node(transition.to.node).kind].ln();
            }
            node.normalise();
            let Some(lengths) = rhythms.get(&context(node)) else { continue };
            let total: f32 = lengths.values().sum();
            let own = OWN * total / (total + PRIOR_STEPS);
            for Transition { to, cost, .. } in &mut node.transitions {
                let share = lengths.get(&to.length).map_or(0.0, |count| count / total);
                *cost = -(own * share + (1.0 - own) * (-*cost).exp()).ln();
            }
        }
        adapted
    }
}

/// `passed` is the level of the strongest point within the move. The node that is left has yet to
/// add its own subdivision to the first weight's index.
fn transition(
    shape: Shape,
    step: std::ops::Range<u32>,
    passed: usize,
    kind: usize,
    node: usize,
) -> Transition {
    let length = step.end - step.start;
    let [left, reached] = [step.start, step.end].map(|position| shape.level(position));
    let first = usize::from(shape.compound) * STEP_WEIGHTS / 2;
    let weights = [
        kind,
        TABLES[0] + (left * Shape::LEVELS + passed) * Shape::LEVELS + reached,
        TABLES[0] + TABLES[1] + step_class(length) * Shape::LEVELS + left,
    ];
    Transition {
        to: Landing { length: length as u16, node: node as u16 },
        cost: 0.0,
        outputs: [shape.place(step.end) as u8, (STEPS.start + step_class(length)) as u8],
        weights: weights.map(|index| (first + index) as u16),
    }
}

impl Node {
    /// Sets the costs of its transitions from the table of rhythms.
    pub fn weigh(&mut self, table: &[f32]) {
        for Transition { cost, weights, .. } in &mut self.transitions {
            *cost = weights.iter().map(|&index| table[usize::from(index)]).sum();
        }
        self.normalise();
    }

    /// Makes the probabilities of its transitions add up to one.
    fn normalise(&mut self) {
        let excess = self.transitions.iter().map(|next| (-next.cost).exp()).sum::<f32>().ln();
        self.transitions.iter_mut().for_each(|next| next.cost += excess);
    }
}
