//! The library's beam search run in real numbers, keeping every step so as to go back over it.

use std::ops::Range;

use pianolog::internals::analysis::fingering::hands::context::Sequence;
use pianolog::internals::analysis::fingering::hands::history::History;
use pianolog::internals::analysis::fingering::hands::table::{Table, WIDTH};
use pianolog::internals::analysis::fingering::hands::{BEAM, MARGIN};
use pianolog::internals::analysis::fingering::reach::Reach;
use pianolog::internals::model::{Hand, HandSpan};

use super::variation::Excerpt;
use crate::descent::{self, Random, dot};

const HANDS: [Hand; 2] = [Hand::Left, Hand::Right];
/// The shares of rows left out at each note, so that the network leans on none: of the rows for the
/// notes around, and of those for the hands so far.
const CONTEXT_DROPOUT: f32 = 0.2;
const HISTORY_DROPOUT: f32 = 0.08;
/// A wrong hand gets this head start, in natural-log units, so that the true one must win clearly.
const HANDICAP: f32 = 1.0;
/// A smaller slope than this is not worth passing back through the network.
const NEGLIGIBLE: f32 = 0.005;

type Layer = [f32; WIDTH];

/// The hypotheses that have lately agreed, at one note.
#[derive(Clone)]
struct Node {
    /// The history of the true hypothesis if that is among them, or else of the likeliest.
    history: History,
    is_true: bool,
    /// The likelihood of all the hypotheses that arrive here.
    arriving: f32,
    /// The steps that lead here: the node, the hand chosen, and its share of `arriving`.
    from: [Option<(usize, usize, f32)>; 2],
    /// How the loss changes with the cost of giving the next note to each hand.
    slopes: [f32; 2],
    /// The probability that a hypothesis passes through here.
    visited: f32,
    hidden: Layer,
    rows: Range<usize>,
}

impl Node {
    fn new(history: History, is_true: bool) -> Self {
        Self {
            history,
            is_true,
            arriving: 0.0,
            from: [None; 2],
            slopes: [0.0; 2],
            visited: 0.0,
            hidden: [0.0; WIDTH],
            rows: 0..0,
        }
    }
}

/// Buffers that are reused from one excerpt to the next.
#[derive(Default)]
pub struct Lattice {
    nodes: Vec<Node>,
    rows: Vec<usize>,
    /// For each note: the nodes before it, its context rows and its true hand.
    steps: Vec<(Range<usize>, Range<usize>, usize)>,
}

fn add(sums: &mut [f32], row: &[f32]) {
    descent::add::<WIDTH>(sums, 1.0, row);
}

impl Lattice {
    /// Adds the gradient of the negative log-likelihood of an excerpt's true hands.
    pub fn add_gradient(
        &mut self,
        excerpt: &Excerpt,
        weights: &[f32],
        random: &mut Random,
        gradient: &mut [f32],
    ) {
        let last = self.forward(excerpt, weights, random);
        self.backward(last, weights, gradient);
    }

    /// Builds the lattice, and returns its last nodes.
    fn forward(&mut self, excerpt: &Excerpt, weights: &[f32], random: &mut Random) -> Range<usize> {
        let Self { nodes, rows, steps } = self;
        nodes.clear();
        rows.clear();
        steps.clear();
        nodes.push(Node { arriving: 1.0, ..Node::new(History::default(), true) });
        let sequence = Sequence::new(&excerpt.notes, Reach::new(HandSpan::MEDIUM));
        let mut beam = 0..1;
        let mut next: Vec<Node> = Vec::new();
        for context in sequence.contexts() {
            let truth =
                usize::from(excerpt.notes[sequence.note(context.at)].hand == Some(Hand::Right));
            let start = rows.len();
            // Every hypothesis loses the same rows, or luck would decide between them.
            let salt = random.next();
            let kept = |row: usize, dropout: f32| !Random(salt ^ row as u64).chance(dropout);
            context.features(|row| rows.extend(kept(row, CONTEXT_DROPOUT).then_some(row)));
            rows.extend(excerpt.is_mirrored.then_some(Table::WEIGHTS));
            let mut around = [0.0; WIDTH];
            rows[start..].iter().for_each(|&row| add(&mut around, &weights[row..]));
            steps.push((beam.clone(), start..rows.len(), truth));
            for index in beam {
                let (node, start) = (&mut nodes[index], rows.len());
                node.history.features(&context, |row| {
                    rows.extend(kept(row, HISTORY_DROPOUT).then_some(row))
                });
                let mut hidden = around;
                rows[start..].iter().for_each(|&row| add(&mut hidden, &weights[row..]));
                (node.hidden, node.rows) = (hidden.map(|unit| unit.max(0.0)), start..rows.len());
                for (side, hand) in HANDS.into_iter().enumerate() {
                    let cost = dot(&node.hidden, &weights[Table::Output.row(&[side])..]);
                    let bonus = if side == truth { 0.0 } else { HANDICAP };
                    let flow = node.arriving * (bonus - cost).clamp(-30.0, 30.0).exp();
                    let (history, is_true) =
                        (node.history.then(hand), node.is_true && side == truth);
                    let at = next.iter().position(|old| old.history.lately_agrees(history));
                    let at = at.unwrap_or_else(|| {
                        next.push(Node::new(history, is_true));
                        next.len() - 1
                    });
                    let to = &mut next[at];
                    if is_true || !to.is_true && flow > to.arriving {
                        (to.history, to.is_true) = (history, is_true);
                    }
                    to.arriving += flow;
                    to.from[usize::from(to.from[0].is_some())] = Some((index, side, flow));
                }
            }
            next.sort_by(|a, b| b.arriving.total_cmp(&a.arriving));
            let (best, start) = (next[0].arriving, nodes.len());
            for (rank, mut node) in next.drain(..).enumerate() {
                if node.is_true || rank < BEAM && node.arriving > best * (-MARGIN as f32).exp() {
                    for (_, _, flow) in node.from.iter_mut().flatten() {
                        *flow /= node.arriving;
                    }
                    node.arriving = (node.arriving / best).max(1e-20);
                    nodes.push(node);
                }
            }
            beam = start..nodes.len();
        }
        beam
    }

    fn backward(&mut self, last: Range<usize>, weights: &[f32], gradient: &mut [f32]) {
        let Self { nodes, rows, steps } = self;
        let total: f32 = nodes[last.clone()].iter().map(|node| node.arriving).sum();
        for node in &mut nodes[last] {
            node.visited = node.arriving / total;
        }
        for index in (0..nodes.len()).rev() {
            for (from, side, share) in nodes[index].from.into_iter().flatten() {
                let probability = share * nodes[index].visited;
                if probability > 1e-9 {
                    nodes[from].visited += probability;
                    nodes[from].slopes[side] -= probability;
                }
            }
        }
        for (beam, context, truth) in steps.iter() {
            let mut around = None;
            for node in &mut nodes[beam.clone()] {
                node.slopes[*truth] += f32::from(u8::from(node.is_true));
                if node.slopes.iter().all(|slope| slope.abs() < NEGLIGIBLE) {
                    continue;
                }
                let mut hidden = [0.0; WIDTH];
                for (side, slope) in node.slopes.into_iter().enumerate() {
                    let output = Table::Output.row(&[side]);
                    add(&mut gradient[output..], &node.hidden.map(|unit| unit * slope));
                    for ((sum, unit), by) in
                        hidden.iter_mut().zip(node.hidden).zip(&weights[output..])
                    {
                        *sum += if unit > 0.0 { slope * by } else { 0.0 };
                    }
                }
                rows[node.rows.clone()].iter().for_each(|&row| add(&mut gradient[row..], &hidden));
                add(around.get_or_insert([0.0; WIDTH]), &hidden);
            }
            if let Some(around) = around {
                rows[context.clone()].iter().for_each(|&row| add(&mut gradient[row..], &around));
            }
        }
    }
}
