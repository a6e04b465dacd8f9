//! One guess at where in a score the player is, and the ways it can take the next note.
//!
//! Costs are in nats: minus the logarithm of how often such a thing happens.

use super::Slot;
use super::chart::{Chart, Part, Place, Step};
use super::playing::Press;
use super::trail::{Mark, MarkId, Reading};

/// A note that the score does not have.
const SLIP: f32 = 3.0;
/// An extra note where the score asks for an ornament.
const ORNAMENT: f32 = 0.1;
/// An extra note that goes on with a quick alternation, as in an unmarked trill.
const FLOURISH: f32 = 1.0;
/// A score note passed over.
const MISS: f32 = 1.6;
const GRACE_MISS: f32 = 0.4;
/// A note that comes after a later one. Its miss has been paid for already.
const LATE: f32 = 0.2;
/// The most that odd timing costs, since practice keeps no tempo.
const MISTIMED: f32 = 1.6;
/// No way of taking a note is tried that costs more than this.
const DEAREST: f32 = 13.0;
/// How far back a late note is looked for.
const BEHIND: u32 = 24;
/// The weight that the tempo so far keeps at each chord.
const TEMPO_MEMORY: f32 = 0.75;

#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    pub song: Slot,
    pub part: Part,
    /// The end of the latest chord reached, in the part's line.
    pub end: u32,
    /// Bit `n` is set while the note `n + 1` before `end` has not been played.
    pending: u32,
    /// Whether it has matched nothing since it was put down.
    fresh: bool,
    /// Seconds since the latest chord was reached.
    waited: f32,
    /// Fading sums of the seconds and quarter notes between chords, whose ratio is the tempo.
    seconds: f32,
    quarters: f32,
    /// The log odds of its path, against the best one.
    pub score: f32,
    pub mark: Option<MarkId>,
    /// What it made of the latest note; `None` if it has just been put down.
    reading: Option<Reading>,
    starts_run: bool,
}

impl Cursor {
    /// A cursor about to play the chord at a place.
    pub fn before(song: Slot, place: Place, score: f32, mark: Option<MarkId>) -> Self {
        Self {
            song,
            part: place.part,
            end: place.step,
            pending: 0,
            fresh: true,
            waited: 0.0,
            seconds: 0.0,
            quarters: 0.0,
            score,
            mark,
            reading: None,
            starts_run: true,
        }
    }

    /// The last note of the chord reached, or the first of the one awaited.
    pub fn head<'a>(&self, chart: &'a Chart) -> &'a Step {
        &chart.line(self.part)[self.end as usize - usize::from(!self.fresh)]
    }

    /// The record of how it took its latest press.
    pub fn mark_at(&self, press: usize) -> Mark {
        let Self { song, part, starts_run, .. } = *self;
        let reading = self.reading.unwrap_or(Reading::Slip);
        Mark { previous: self.mark, press: press as u32, song, part, starts_run, reading }
    }

    /// Offers each cursor that this one may become by a press, if it scores at least `floor`.
    pub fn take(
        &self,
        chart: &Chart,
        press: &Press,
        timed: bool,
        floor: f32,
        mut offer: impl FnMut(Self),
    ) {
        let line = chart.line(self.part);
        let head = self.head(chart);
        let gain = press.gain();
        let affordable = (self.score + gain - floor).min(DEAREST);
        let waited = self.waited + press.gap;
        let mut offer = |next: Self, reading: Reading, cost: f32| {
            let score = self.score - cost + if reading.matched().is_some() { gain } else { 0.0 };
            if score >= floor {
                let reading = Some(reading);
                offer(Self { score, reading, starts_run: self.reading.is_none(), ..next });
            }
        };

        let mut pending = self.pending;
        let mut unplayed = 0.0;
        let mut found = false;
        while pending != 0 {
            let back = pending.trailing_zeros();
            pending &= pending - 1;
            let step = &line[(self.end - 1 - back) as usize];
            let in_head = step.chord_end == self.end;
            if step.key == press.key && !found {
                found = true;
                let overdue = waited + self.expected(head.quarter - step.quarter).unwrap_or(0.0);
                let cost = match (in_head, timed) {
                    (true, true) => ((waited - 0.05) * 5.0).clamp(0.0, MISTIMED),
                    (true, false) => 0.0,
                    (false, _) => LATE + (overdue * 4.0).min(2.0 * SLIP),
                };
                let next = Self { pending: self.pending & !(1 << back), waited, ..*self };
                offer(next, Reading::Written(step.note), cost);
            } else if in_head {
                unplayed += miss(step);
            }
        }

        let mut passed = unplayed + if found { MISS } else { 0.0 };
        let (mut in_chord, mut tries) = (0.0, 0);
        for (at, step) in (self.end..).zip(&line[self.end as usize..]) {
            if at == step.chord_start {
                passed += std::mem::take(&mut in_chord);
            }
            if passed > affordable || tries == 2 || step.chord_end - self.end > u32::BITS {
                break;
            }
            // A player may begin anywhere, so little is missed before the first note.
            in_chord += if self.fresh { miss(step) / 2.0 } else { miss(step) };
            if step.key == press.key {
                tries += 1;
                let (next, mistimed) = self.advanced(head, step, at, waited);
                let mistimed = if timed { mistimed * (1.0 - press.pause / 2.0) } else { 0.0 };
                offer(next, Reading::Written(step.note), passed + mistimed);
            }
        }

        let (reading, cost) = match (chart.embellishes(head.note, press.key), press.shakes) {
            (true, _) => (Reading::Ornament, ORNAMENT),
            (false, true) => (Reading::Ornament, FLOURISH),
            (false, false) => (Reading::Slip, SLIP),
        };
        offer(Self { waited, ..*self }, reading, cost);
    }

    /// The cursor once it has moved on to the step `at`, and the cost of the timing.
    fn advanced(&self, head: &Step, step: &Step, at: u32, waited: f32) -> (Self, f32) {
        let moved = step.chord_end - self.end;
        let entered = if self.fresh { step.chord_end - step.chord_start } else { moved };
        let pending = self.pending.unbounded_shl(moved) & u32::MAX >> (u32::BITS - BEHIND)
            | u32::MAX >> (u32::BITS - entered);
        let pending = pending & !(1 << (step.chord_end - 1 - at));
        let mut next = Self { end: step.chord_end, pending, fresh: false, waited: 0.0, ..*self };
        let written = step.quarter - head.quarter;
        if self.fresh || written <= 0.0 || step.grace || head.grace {
            return (next, 0.0);
        }
        let expected = self.expected(written).unwrap_or(waited);
        next.seconds = self.seconds * TEMPO_MEMORY + waited.min(3.0 * expected + 0.1);
        next.quarters = self.quarters * TEMPO_MEMORY + written;
        // Hands are never exact to less than this many seconds.
        const JITTER: f32 = 0.04;
        let ratio = (waited.max(expected) + JITTER) / (waited.min(expected) + JITTER);
        (next, (ratio - 1.3).clamp(0.0, MISTIMED))
    }

    /// The seconds that so many quarter notes take at the going tempo, once there is one.
    fn expected(&self, quarters: f32) -> Option<f32> {
        (self.quarters > 0.0).then(|| quarters.max(0.0) * self.seconds / self.quarters)
    }
}

/// Adds a cursor, unless there is as good a one at the same place.
pub fn keep_better(cursors: &mut Vec<Cursor>, next: Cursor) {
    let place = |cursor: &Cursor| (cursor.end, cursor.song, cursor.part);
    match cursors.iter_mut().find(|other| place(other) == place(&next)) {
        Some(other) if other.score >= next.score => {}
        Some(other) => *other = next,
        None => cursors.push(next),
    }
}

fn miss(step: &Step) -> f32 {
    if step.grace { GRACE_MISS } else { MISS }
}
