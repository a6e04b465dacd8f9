//! One hypothesis of the beam search: where in a score the player is, and how the next press can
//! continue from there.
//!
//! Costs are negative natural logarithms of probabilities (nats).

use super::candidate::Candidate;
use super::lead_sheet::CUE;
use super::observations::Observation;
use super::reference::{LineNote, Position, Reference};
use super::traceback::{Node, NodeId, Verdict};
use crate::model::Hands;

/// A note that the score does not have.
const SLIP: f32 = 3.0;
/// An extra note where the score asks for an ornament.
const ORNAMENT: f32 = 0.1;
/// An extra note that continues a quick alternation of two keys.
const UNMARKED_TRILL: f32 = 1.0;
/// A score note passed over.
const MISS: f32 = 1.6;
const GRACE_MISS: f32 = 0.4;
/// A note that is played after a later one. It has already been charged as a miss.
const LATE: f32 = 0.2;
/// The highest cost of wrong timing. It is low, because people practise out of tempo.
const MISTIMED: f32 = 1.6;
/// Continuations that cost more than this are not tried.
const MAX_COST: f32 = 13.0;
/// How many score notes back a late note is looked for.
const BEHIND: u32 = 24;
/// At each chord, the running tempo estimate keeps this share of its weight.
const TEMPO_MEMORY: f32 = 0.75;
/// Timing errors of this many seconds are normal at any tempo.
const JITTER: f32 = 0.04;
/// An accompaniment soon offers any key, so under a lead sheet timing must tell the melody from it.
/// A step costs this much for each factor of e by which it is further out than the leeway.
const STRICTNESS: f32 = 6.0;
const LEEWAY: f32 = 0.12;
/// The highest cost of coming late there, as anyone may who is finding the next chord.
const HESITATION: f32 = 3.0;
/// The most that accompaniment gains once the next step of a lead sheet is overdue.
const OVERDUE: f32 = -0.5;

#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub song: Candidate,
    pub hands: Hands,
    /// The end of the latest chord reached, as an index into the line for `hands`.
    pub end: u32,
    /// Bit `n` is set while the note `n + 1` before `end` has not been played.
    pending: u32,
    /// Whether it has matched no note yet.
    fresh: bool,
    /// Seconds since the latest chord was reached.
    waited: f32,
    /// Decaying sums of the seconds and the quarter notes between chords. Their ratio is the tempo.
    seconds: f32,
    quarters: f32,
    /// The log-likelihood of its path, relative to the best path.
    pub score: f32,
    pub node: Option<NodeId>,
    /// How it explained the latest press. A new cursor has `None`.
    verdict: Option<Verdict>,
    starts_run: bool,
}

impl Cursor {
    /// A new cursor that expects the chord at this position next.
    pub fn before(song: Candidate, position: Position, score: f32, node: Option<NodeId>) -> Self {
        Self {
            song,
            hands: position.hands,
            end: position.step,
            pending: 0,
            fresh: true,
            waited: 0.0,
            seconds: 0.0,
            quarters: 0.0,
            score,
            node,
            verdict: None,
            starts_run: true,
        }
    }

    /// The last note of the chord reached or, for a new cursor, the first note of the chord it
    /// expects.
    pub fn head<'a>(&self, reference: &'a Reference) -> &'a LineNote {
        &reference.line(self.hands)[self.end as usize - usize::from(!self.fresh)]
    }

    /// The traceback node that records how it explained its latest press.
    pub fn node_at(&self, press: usize) -> Node {
        let Self { song, hands, starts_run, .. } = *self;
        let verdict = self.verdict.unwrap_or(Verdict::Slip);
        Node { previous: self.node, press: press as u32, song, hands, starts_run, verdict }
    }

    /// Calls `offer` with each way of explaining the next press that scores at least `floor`.
    pub fn take(
        &self,
        reference: &Reference,
        press: &Observation,
        timed: bool,
        floor: f32,
        mut offer: impl FnMut(Self),
    ) {
        let line = reference.line(self.hands);
        let head = self.head(reference);
        let affordable = (self.score + press.gain() - floor).min(MAX_COST);
        let waited = self.waited + press.gap;
        let mut offer = |next: Self, verdict: Verdict, cost: f32| {
            let gain = match verdict.matched() {
                Some(note) if reference.is_cue(note) => {
                    reference.chord_at(note).gain_at_cue(press.key)
                }
                Some(_) => press.gain(),
                None => 0.0,
            };
            let score = self.score - cost + gain;
            if score >= floor {
                let verdict = Some(verdict);
                offer(Self { score, verdict, starts_run: self.verdict.is_none(), ..next });
            }
        };

        let is_lead_sheet = reference.is_lead_sheet();
        let fits = |step: &LineNote| {
            step.key == press.key
                || is_lead_sheet && step.key == CUE && reference.chord_at(step.note).has(press.key)
        };
        let (pending, mut passed) = self.find_pending(line, fits);
        if let Some(back) = pending {
            let step = &line[(self.end - 1 - back) as usize];
            let overdue = waited + self.expected(head.quarter - step.quarter).unwrap_or(0.0);
            let cost = match (step.chord_end == self.end, timed) {
                (true, true) if is_lead_sheet => (waited - 0.05).max(0.0) * 3.0 * STRICTNESS,
                (true, true) => ((waited - 0.05) * 5.0).clamp(0.0, MISTIMED),
                (true, false) => 0.0,
                (false, _) => LATE + (overdue * 4.0).min(2.0 * SLIP),
            };
            let next = Self { pending: self.pending & !(1 << back), waited, ..*self };
            offer(next, Verdict::Written(step.note), cost);
            passed += MISS;
        }

        let (mut in_chord, mut tries) = (0.0, 0);
        for (at, step) in (self.end..).zip(&line[self.end as usize..]) {
            if at == step.chord_start {
                passed += std::mem::take(&mut in_chord);
            }
            if passed > affordable || tries == 2 || step.chord_end - self.end > u32::BITS {
                break;
            }
            // A player may begin anywhere in a chord, so misses before the first note cost less.
            in_chord += if self.fresh { miss(step) / 2.0 } else { miss(step) };
            if fits(step) {
                tries += u32::from(step.key == press.key);
                let (next, mistimed) = self.advanced(head, step, at, waited, is_lead_sheet);
                let mistimed = if timed { mistimed * (1.0 - press.pause / 2.0) } else { 0.0 };
                offer(next, Verdict::Written(step.note), passed + mistimed);
            }
        }

        let (verdict, cost) = match (reference.embellishes(head.note, press.key), press.in_trill) {
            _ if is_lead_sheet => (Verdict::Ornament, -self.accompanied(reference, press, waited)),
            (true, _) => (Verdict::Ornament, ORNAMENT),
            (false, true) => (Verdict::Ornament, UNMARKED_TRILL),
            (false, false) => (Verdict::Slip, SLIP),
        };
        offer(Self { waited, ..*self }, verdict, cost);
    }

    /// What a press gains as the accompaniment to a lead sheet.
    fn accompanied(&self, reference: &Reference, press: &Observation, waited: f32) -> f32 {
        let head = self.head(reference);
        let next = reference.line(self.hands).get(head.chord_end as usize);
        let quarters = next.map_or(4.0, |next| next.quarter - head.quarter);
        let is_overdue =
            self.expected(quarters).is_some_and(|due| waited > 1.25 * due + 2.0 * JITTER);
        let is_with_head = waited < 2.0 * JITTER;
        let chord = if is_with_head {
            reference.chord_at(head.note)
        } else {
            reference.chord_after(head.note)
        };
        let gain = chord.gain(press.key);
        if is_overdue || self.fresh { gain.min(OVERDUE) } else { gain }
    }

    /// Finds the nearest unplayed note that a press fits, as its bit in `pending`. Also gives the
    /// cost of leaving the other notes of the current chord unplayed.
    fn find_pending(
        &self,
        line: &[LineNote],
        fits: impl Fn(&LineNote) -> bool,
    ) -> (Option<u32>, f32) {
        let (mut pending, mut found, mut cost) = (self.pending, None, 0.0);
        while pending != 0 {
            let back = pending.trailing_zeros();
            pending &= pending - 1;
            let step = &line[(self.end - 1 - back) as usize];
            if found.is_none() && fits(step) {
                found = Some(back);
            } else if step.chord_end == self.end {
                cost += miss(step);
            }
        }
        (found, cost)
    }

    /// The cursor after moving on to the note `at` of its line, and the cost of that move's timing.
    fn advanced(
        &self,
        head: &LineNote,
        step: &LineNote,
        at: u32,
        waited: f32,
        is_strict: bool,
    ) -> (Self, f32) {
        let moved = step.chord_end - self.end;
        let entered = if self.fresh { step.chord_end - step.chord_start } else { moved };
        let pending = self.pending.unbounded_shl(moved) & u32::MAX >> (u32::BITS - BEHIND)
            | u32::MAX >> (u32::BITS - entered);
        let pending = pending & !(1 << (step.chord_end - 1 - at));
        let mut next = Self { end: step.chord_end, pending, fresh: false, waited: 0.0, ..*self };
        let written = step.quarter - head.quarter;
        let is_grace = |step: &LineNote| step.grace && step.key != CUE;
        if self.fresh || written <= 0.0 || is_grace(step) || is_grace(head) {
            return (next, 0.0);
        }
        let expected = self.expected(written).unwrap_or(waited);
        next.seconds = self.seconds * TEMPO_MEMORY + waited.min(3.0 * expected + 0.1);
        next.quarters = self.quarters * TEMPO_MEMORY + written;
        let ratio = (waited.max(expected) + JITTER) / (waited.min(expected) + JITTER);
        if is_strict {
            let cost = STRICTNESS * (ratio.ln() - LEEWAY).max(0.0);
            return (next, if waited > expected { cost.min(HESITATION) } else { cost });
        }
        (next, (ratio - 1.3).clamp(0.0, MISTIMED))
    }

    /// How many seconds this many quarter notes take at the current tempo, if one is known.
    fn expected(&self, quarters: f32) -> Option<f32> {
        (self.quarters > 0.0).then(|| quarters.max(0.0) * self.seconds / self.quarters)
    }
}

/// Adds a cursor, unless there is as good a one at the same place.
pub fn keep_better(cursors: &mut Vec<Cursor>, next: Cursor) {
    let position = |cursor: &Cursor| (cursor.end, cursor.song, cursor.hands);
    match cursors.iter_mut().find(|other| position(other) == position(&next)) {
        Some(other) if other.score >= next.score => {}
        Some(other) => *other = next,
        None => cursors.push(next),
    }
}

fn miss(step: &LineNote) -> f32 {
    if step.grace { GRACE_MISS } else { MISS }
}
