//! What the finger search looks at: the table rows that apply to each strike.

use super::super::strikes::{Part, Strike};
use super::scales::{self, Hint};
use super::table::*;
use crate::model::Micros;

/// How many strikes are looked at on either side.
const HORIZON: usize = 8;

/// A key still down this long after the next strike is held, not just overlapping in legato.
const HELD: Micros = Micros::from_millis(80);
const FAST: Micros = Micros::from_millis(180);
const SLOW: Micros = Micros::from_millis(450);
/// A silence in which the hand can lift.
const BREATH: Micros = Micros::from_millis(120);
/// A silence after which the hand starts afresh.
const REST: Micros = Micros::from_millis(700);

impl Link {
    fn between(before: &Strike, after: &Strike) -> Self {
        let (wait, silence) = (after.onset - before.onset, after.onset - before.release);
        if silence >= REST {
            Self::Rested
        } else if silence >= BREATH && wait > FAST {
            Self::Lifted
        } else if before.release - after.onset >= HELD {
            Self::Held
        } else if wait <= FAST {
            Self::Fast
        } else if wait <= SLOW {
            Self::Moderate
        } else {
            Self::Slow
        }
    }
}

/// Whose digits choose the weight within a row.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// The digit on the inner key.
    Inner,
    /// The digit on the outer key, which a single note counts as.
    Outer,
    /// The digits on two keys of the strike.
    Within(usize, usize),
    /// The inner digits of the strike before and this one.
    InnerStep,
    /// The outer digits of the strike before and this one.
    OuterStep,
    /// The outer digits of the strike two before and this one.
    Skip,
    /// The outer digits of the two strikes before and this one.
    Triple,
}

fn colour(place: i16) -> usize {
    (place & 1) as usize
}

fn direction(distance: i16) -> usize {
    (distance.signum() + 1) as usize
}

fn exactly(distance: i16) -> usize {
    (distance.clamp(-FAR, FAR) + FAR) as usize
}

/// The wait between two strikes against the waits before and after: a hand shifts in the longer one.
fn paces(
    before: Option<&Strike>,
    from: &Strike,
    to: &Strike,
    after: Option<&Strike>,
) -> [usize; 2] {
    let wait = (to.onset - from.onset).0;
    let pace = |other: Micros| {
        1 + usize::from(wait - other.0 > other.0 / 2) - usize::from(other.0 - wait > wait / 2)
    };
    [
        before.map_or(1, |before| pace(from.onset - before.onset)),
        after.map_or(1, |after| pace(after.onset - to.onset)),
    ]
}

/// The features of one hand's strikes.
pub struct Features<'a> {
    part: &'a Part,
    /// How each strike is reached, and last how the part ends.
    links: Vec<Link>,
    hints: Vec<Option<Hint>>,
}

impl<'a> Features<'a> {
    pub fn new(part: &'a Part) -> Self {
        let between = part.strikes.windows(2).map(|pair| Link::between(&pair[0], &pair[1]));
        let links = [Link::Rested].into_iter().chain(between).chain([Link::Rested]).collect();
        Self { part, links, hints: scales::hints(part) }
    }

    /// Calls `emit(slot, start of row)` for every row that applies to a strike.
    #[inline(always)]
    pub fn of_strike(&self, at: usize, mut emit: impl FnMut(Slot, usize)) {
        let strikes = &self.part.strikes;
        let joined = |link: &&Link| **link != Link::Rested;
        let behind = self.links[..=at].iter().rev().take(HORIZON).take_while(joined).count();
        let ahead = self.links[at + 1..].iter().take(HORIZON).take_while(joined).count();
        let view = View {
            part: self.part,
            behind: &strikes[at - behind..at],
            strike: &strikes[at],
            ahead: &strikes[at + 1..][..ahead],
            links: [self.links[at], self.links[at + 1]],
        };
        view.steps(&mut emit);
        if view.strike.size() > 1 {
            view.chord(&mut emit);
            view.key(1, |strike| strike.inner, |row| emit(Slot::Inner, row));
            view.key(2, |strike| strike.outer, |row| emit(Slot::Outer, row));
        } else {
            view.key(0, |strike| strike.outer, |row| emit(Slot::Outer, row));
            view.single(|row| emit(Slot::Outer, row));
        }
        if let Some(Hint { digit, run, from_end, end, end_is_outer }) = self.hints[at] {
            let (digit, from_end) = (usize::from(digit), usize::from(from_end));
            emit(Slot::Outer, Table::Scale.row(&[(from_end == 0).into(), RUN.of(run), digit]));
            if from_end < NEAR_END {
                let indices = [end_is_outer.into(), colour(end), from_end, digit];
                emit(Slot::Outer, Table::ScaleEnd.row(&indices));
            }
        }
    }
}

/// A strike and its neighbours, as far as the nearest rests.
struct View<'a> {
    part: &'a Part,
    behind: &'a [Strike],
    strike: &'a Strike,
    ahead: &'a [Strike],
    /// How the strike is reached and left.
    links: [Link; 2],
}

impl View<'_> {
    fn scaled(&self, distance: i16) -> i16 {
        self.part.reach.scaled(distance)
    }

    /// The rows that join the strike to the two before it.
    #[inline(always)]
    fn steps(&self, emit: &mut impl FnMut(Slot, usize)) {
        let Some((before, earlier)) = self.behind.split_last() else { return };
        let (strike, link) = (self.strike, self.links[0]);
        let chords = [before, strike].map(|strike| usize::from(strike.size() > 1));
        let step = self.scaled(strike.outer - before.outer);
        let last = earlier.last().map_or(0, |earlier| self.scaled(before.outer - earlier.outer));
        if chords == [0, 0] && link != Link::Lifted {
            let (interval, size) = (INTERVAL.signed(step), MOVE.signed(step));
            let next = self.ahead.first().map_or(0, |next| self.scaled(next.outer - strike.outer));
            let colours = [colour(before.outer), colour(strike.outer), interval];
            emit(Slot::OuterStep, Table::Step.row(&[exactly(step)]));
            emit(Slot::OuterStep, Table::StepColours.row(&colours));
            emit(Slot::OuterStep, Table::StepLink.row(&[link as usize, interval]));
            emit(Slot::OuterStep, Table::StepHand.row(&[self.part.hand.index(), size]));
            emit(Slot::OuterStep, Table::StepNext.row(&[MOVE.signed(next), size]));
            emit(Slot::OuterStep, Table::StepLast.row(&[MOVE.signed(last), size]));
            let [earlier, later] = paces(earlier.last(), before, strike, self.ahead.first());
            emit(Slot::OuterStep, Table::StepRhythm.row(&[earlier, later, interval]));
        } else {
            let inner = self.scaled(strike.inner - before.inner);
            for (outer, slot, step) in [(0, Slot::InnerStep, inner), (1, Slot::OuterStep, step)] {
                let kind = [outer, chords[0], chords[1], INTERVAL.signed(step)];
                emit(slot, Table::Shift.row(&[exactly(step)]));
                emit(slot, Table::ShiftKind.row(&kind));
                emit(slot, Table::ShiftLink.row(&[link as usize, MOVE.signed(step)]));
            }
        }
        let Some(earlier) = earlier.last() else { return };
        let has_chord = chords != [0, 0] || earlier.size() > 1;
        let skip = self.scaled(strike.outer - earlier.outer);
        emit(Slot::Skip, Table::Skip.row(&[has_chord.into(), exactly(skip)]));
        emit(Slot::Skip, Table::SkipVia.row(&[MOVE.signed(last), INTERVAL.signed(skip)]));
        if earlier.release - strike.onset >= HELD {
            emit(Slot::Skip, Table::SkipHeld.row(&[direction(skip)]));
        }
        if !has_chord {
            emit(Slot::Triple, Table::Triple.row(&[CONTOUR.signed(last), CONTOUR.signed(step)]));
        }
    }

    /// The rows for the shape of a chord.
    #[inline(always)]
    fn chord(&self, emit: &mut impl FnMut(Slot, usize)) {
        let keys = self.part.presses(self.strike);
        let (last, size) = (keys.len() - 1, keys.len().min(4) - 2);
        for other in 1..=last {
            for one in 0..other {
                let slot = Slot::Within(one, other);
                let distance = self.scaled(keys[other].place - keys[one].place);
                emit(slot, Table::Spread.row(&[distance.min(FAR) as usize]));
                if other == one + 1 {
                    let colours = [one, other].map(|key| colour(keys[key].place));
                    emit(slot, Table::Neighbours.row(&[size, INTERVAL.of(distance)]));
                    emit(slot, Table::NeighbourColours.row(&colours));
                }
                if other - one == last {
                    emit(slot, Table::Ends.row(&[size, INTERVAL.of(distance)]));
                }
            }
        }
    }

    /// The rows for where one end of the strike lies among the keys around it.
    #[inline(always)]
    fn key(&self, role: usize, end: impl Fn(&Strike) -> i16, mut emit: impl FnMut(usize)) {
        let here = end(self.strike);
        let interval = |to: i16| INTERVAL.signed(self.scaled(to - here));
        emit(Table::Colour.row(&[role, self.part.hand.index(), colour(here)]));
        let [before, after] = [self.behind.last(), self.ahead.first()]
            .map(|strike| interval(strike.map_or(here, &end)));
        emit(Table::Around.row(&[role, before, after]));
        self.room(role, here, 0, self.ahead.iter(), &mut emit);
        self.room(role, here, 1, self.behind.iter().rev(), &mut emit);
        if let Some(next) = self.ahead.first() {
            let [earlier, later] = paces(self.behind.last(), self.strike, next, self.ahead.get(1));
            emit(Table::Rhythm.row(&[role, earlier, later]));
        }
        let holds = |one: &Strike, other: &Strike| one.release - other.onset >= HELD;
        if let Some(held) = self.behind.iter().rev().find(|held| holds(held, self.strike)) {
            emit(Table::UnderHeld.row(&[role, interval(end(held))]));
        }
        let under = self.ahead.iter().take_while(|later| holds(self.strike, later));
        if let Some(farthest) = under.map(&end).max_by_key(|place| (place - here).abs()) {
            emit(Table::Holding.row(&[role, interval(farthest)]));
        }
    }

    /// The rows for how far the strikes on one side in time go from a key.
    #[inline(always)]
    fn room<'s>(
        &self,
        role: usize,
        here: i16,
        side: usize,
        mut strikes: impl Iterator<Item = &'s Strike>,
        emit: &mut impl FnMut(usize),
    ) {
        /// The widest group of keys that counts as one hand position: an octave.
        const POSITION: i16 = 14;
        let room = |distance: i16| ROOM.of(self.scaled(distance));
        let (mut inner, mut outer) = (self.strike.inner, self.strike.outer);
        let mut position = (inner, outer);
        // A bit for each place in the position, with `here` in the middle.
        let bit = |place: i16| 1u64 << ((place - here + 32) & 63);
        let mut places = bit(inner) | bit(outer);
        for (window, more) in [2, 2, 4].into_iter().enumerate() {
            for strike in strikes.by_ref().take(more) {
                (inner, outer) = (inner.min(strike.inner), outer.max(strike.outer));
                if self.scaled(outer - inner) <= POSITION {
                    position = (inner, outer);
                    places |= bit(strike.inner) | bit(strike.outer);
                }
            }
            emit(Table::RoomOut.row(&[role, side * 3 + window, room(outer - here)]));
            emit(Table::RoomIn.row(&[role, side * 3 + window, room(here - inner)]));
        }
        let chord = usize::from(role > 0);
        let count = |places: u64| places.count_ones().min(5) as usize;
        emit(Table::Rank.row(&[chord, side, count(places << 32), count(places >> 33)]));
        emit(Table::Position.row(&[chord, side, room(here - position.0), room(position.1 - here)]));
    }

    /// The rows for a single note's part in a line.
    #[inline(always)]
    fn single(&self, mut emit: impl FnMut(usize)) {
        let here = self.strike.outer;
        let neighbours = [self.behind.last(), self.ahead.first()];
        let [before, after] = neighbours.map(|strike| strike.map_or(here, |strike| strike.outer));
        let (from, to) = (direction(before - here), direction(after - here));
        emit(Table::Colours.row(&[colour(before), from, colour(after), to, colour(here)]));
        emit(Table::Links.row(&self.links.map(|link| link as usize)));
        for (side, within) in [after, before].into_iter().enumerate() {
            if matches!(self.links[side], Link::Lifted | Link::Rested) {
                emit(Table::PhraseEnd.row(&[side, INTERVAL.signed(self.scaled(within - here))]));
            }
        }
        emit(self.run(0, after, self.ahead.iter()));
        emit(self.run(1, before, self.behind.iter().rev()));
        if let [Some(before), Some(after)] = neighbours
            && from + to == 2
            && from != to
        {
            let (inward, outward, beyond) = if from < to {
                (before, after, self.ahead.get(1))
            } else {
                (after, before, self.behind.iter().nth_back(1))
            };
            let key = |strike| self.part.presses(strike)[0].key;
            let [down, up] = [inward, outward].map(|to| key(to).abs_diff(key(self.strike)));
            if down + up > 4 && down.max(up) <= 7 && down.min(up) >= 2 {
                let semitones = [down, up].map(|semitones| usize::from(semitones - 2));
                emit(Table::Arpeggio.row(&[self.part.hand.index(), semitones[0], semitones[1]]));
                let beyond = beyond.filter(|beyond| beyond.outer > outward.outer);
                emit(Table::ArpeggioColours.row(&[
                    colour(inward.outer),
                    colour(here),
                    colour(outward.outer),
                    beyond.map_or(2, |beyond| colour(beyond.outer)),
                ]));
            }
        }
    }

    /// The row for how long the line keeps going one way, on one side in time.
    #[inline(always)]
    fn run<'s>(&self, side: usize, next: i16, strikes: impl Iterator<Item = &'s Strike>) -> usize {
        let way = (next - self.strike.outer).signum();
        let (mut place, mut steps) = (self.strike.outer, 0);
        for strike in strikes.take(RUN_STEPS) {
            if !(1..=8).contains(&((strike.outer - place) * way)) {
                break;
            }
            (place, steps) = (strike.outer, steps + 1);
        }
        let by_step = (place - self.strike.outer).abs() < 3 * steps;
        Table::Run.row(&[side, usize::from(way > 0), by_step.into(), steps as usize])
    }
}
