//! Records the choices that led to each cursor, so that the best path can be read back as runs.

use std::ops::Range;

use super::candidate::Candidate;
use crate::model::Hands;

/// Dead nodes are not pruned until there are this many nodes.
const FIRST_PRUNING: usize = 1 << 14;
/// A run needs no second look if it matches this share of its presses, and of at least so many.
pub const GOOD_FIT: f32 = 0.8;
const SHORT_RUN: usize = 32;

/// Consecutive notes that go forward through one score without a jump.
#[derive(Clone, Debug)]
pub struct Run {
    pub song: Candidate,
    pub hands: Hands,
    /// The index of its first played note.
    pub first: usize,
    /// One per played note; at least one is matched.
    pub verdicts: Vec<Verdict>,
}

impl Run {
    pub fn notes(&self) -> Range<usize> {
        self.first..self.first + self.verdicts.len()
    }

    /// Each matched press with its score note.
    pub fn matches(&self) -> impl DoubleEndedIterator<Item = (usize, u32)> {
        self.notes().zip(&self.verdicts).filter_map(|(press, it)| Some((press, it.matched()?)))
    }

    pub fn fits_well(&self) -> bool {
        self.matches().count() as f32 >= GOOD_FIT * self.verdicts.len().max(SHORT_RUN) as f32
    }
}

/// How many presses these runs match.
pub fn matched(runs: &[Run]) -> f32 {
    runs.iter().flat_map(Run::matches).count() as f32
}

/// The stretches of `0..presses` that lie outside these runs, which are in order.
pub fn gaps<'a>(runs: impl Iterator<Item = &'a Run>, presses: usize) -> Vec<Range<usize>> {
    let mut start = 0;
    let taken = runs.map(Run::notes).chain(std::iter::once(presses..presses));
    taken.map(|notes| std::mem::replace(&mut start, notes.end)..notes.start).collect()
}

/// How a cursor explained one press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// This one of `Reference::notes`.
    Written(u32),
    /// An extra note of an ornament, or the accompaniment to a lead sheet.
    Ornament,
    /// A note that the score does not have.
    Slip,
}

impl Verdict {
    pub fn matched(self) -> Option<u32> {
        if let Self::Written(note) = self { Some(note) } else { None }
    }
}

/// One press on one path. Presses of nothing known have no node.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub previous: Option<NodeId>,
    pub press: u32,
    pub song: Candidate,
    pub hands: Hands,
    pub starts_run: bool,
    pub verdict: Verdict,
}

pub type NodeId = u32;

/// A tree of nodes, in which each node is stored after its predecessor.
#[derive(Default)]
pub struct Traceback {
    nodes: Vec<Node>,
    after_pruning: usize,
}

impl Traceback {
    pub fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        (self.nodes.len() - 1) as NodeId
    }

    pub fn needs_pruning(&self) -> bool {
        self.nodes.len() >= FIRST_PRUNING.max(2 * self.after_pruning)
    }

    /// Drops the nodes that lead to none of the tips, and renumbers the tips.
    pub fn prune(&mut self, tips: Vec<&mut NodeId>) {
        let mut alive = vec![false; self.nodes.len()];
        tips.iter().for_each(|tip| alive[**tip as usize] = true);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Some(previous)) = (alive[at], node.previous) {
                alive[previous as usize] = true;
            }
        }
        let mut renumbered = vec![0; self.nodes.len()];
        let mut kept = 0;
        for at in (0..self.nodes.len()).filter(|&at| alive[at]) {
            let previous = self.nodes[at].previous.map(|id| renumbered[id as usize]);
            self.nodes[kept] = Node { previous, ..self.nodes[at] };
            renumbered[at] = kept as NodeId;
            kept += 1;
        }
        self.nodes.truncate(kept);
        self.after_pruning = kept;
        tips.into_iter().for_each(|tip| *tip = renumbered[*tip as usize]);
    }

    /// The path that ends at a tip, in order.
    pub fn runs(&self, tip: Option<NodeId>) -> Vec<Run> {
        let node = |id: Option<NodeId>| id.map(|id| &self.nodes[id as usize]);
        let (mut runs, mut verdicts) = (Vec::new(), Vec::new());
        for node in std::iter::successors(node(tip), |last| node(last.previous)) {
            verdicts.push(node.verdict);
            if node.starts_run {
                let Node { song, hands, press, .. } = *node;
                let verdicts = verdicts.drain(..).rev().collect();
                runs.push(Run { song, hands, first: press as usize, verdicts });
            }
        }
        runs.retain(|run| run.matches().next().is_some());
        runs.reverse();
        runs
    }
}
