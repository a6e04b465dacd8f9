//! What the finger network looks at: the table rows that apply to each strike.

use super::super::strikes::{Part, Strike};
use super::scales::{self, Hint};
use super::table::*;
use crate::model::{Hand, Micros};

/// The widest group of keys that counts as one hand position: an octave.
const POSITION: i16 = 14;

/// A key still down this long after the next strike is held, not just overlapping in legato.
const HELD: Micros = Micros::from_millis(80);
/// A silence in which the hand can lift.
const BREATH: Micros = Micros::from_millis(120);
/// A silence after which the hand starts afresh.
const REST: Micros = Micros::from_millis(1000);

/// The four choices that have a cost at each strike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The outer digits of the strike before and this one. A single note counts as an outer key.
    OuterStep,
    /// Their inner digits, if either is a chord.
    InnerStep,
    /// The outer digits of the strike two before and this one.
    Skip,
    /// The digits of this strike.
    Shape,
}

fn holds(one: &Strike, other: &Strike) -> bool {
    one.release - other.onset >= HELD
}

fn link(before: &Strike, after: &Strike) -> Link {
    match after.onset - before.release {
        silence if silence >= REST => Link::Rested,
        silence if silence >= BREATH => Link::Lifted,
        _ if holds(before, after) => Link::Held,
        _ => Link::Legato,
    }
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

/// The features of one hand's strikes.
pub struct Features<'a> {
    part: &'a Part,
    /// For each strike, how many come before and after it with no rest between, up to [`HORIZON`].
    neighbours: Vec<[u8; 2]>,
    hints: Vec<Option<Hint>>,
}

impl<'a> Features<'a> {
    pub fn new(part: &'a Part) -> Self {
        let phrases = part.strikes.chunk_by(|before, after| link(before, after) != Link::Rested);
        let neighbours = phrases.flat_map(|phrase| {
            (0..phrase.len()).map(|at| [at, phrase.len() - 1 - at].map(|n| n.min(HORIZON) as u8))
        });
        Self { part, neighbours: neighbours.collect(), hints: scales::hints(part) }
    }

    #[inline(always)]
    pub fn of_strike(&self, at: usize) -> View<'_> {
        let (strikes, count) = (&self.part.strikes, self.neighbours[at].map(usize::from));
        let mut sides = [[&strikes[at]; HORIZON + 1]; 2];
        for away in 1..=HORIZON {
            sides[0][away] = &strikes[at - away.min(count[0])];
            sides[1][away] = &strikes[at + away.min(count[1])];
        }
        View { part: self.part, strike: &strikes[at], sides, count, hint: self.hints[at] }
    }
}

/// A strike and its neighbours, as far as the nearest rests. Side 0 is behind it, and 1 ahead.
pub struct View<'a> {
    part: &'a Part,
    strike: &'a Strike,
    /// The strikes on each side, by how far away they are. The last is repeated if there are few.
    sides: [[&'a Strike; HORIZON + 1]; 2],
    /// The number of neighbours on each side.
    count: [usize; 2],
    hint: Option<Hint>,
}

impl View<'_> {
    #[inline(always)]
    fn scaled(&self, distance: i16) -> i16 {
        self.part.reach.scaled(distance)
    }

    /// Calls `emit(choice, start of its output layer)` for every choice that this strike involves.
    #[inline(always)]
    pub fn outputs(&self, mut emit: impl FnMut(Choice, usize)) {
        let [strike, before, earlier, ..] = self.sides[0];
        let has_chord = strike.size() > 1 || before.size() > 1;
        for (choice, applies, distance) in [
            (Choice::OuterStep, self.count[0] > 0, strike.outer - before.outer),
            (Choice::InnerStep, self.count[0] > 0 && has_chord, strike.inner - before.inner),
            (Choice::Skip, self.count[0] > 1, strike.outer - earlier.outer),
        ] {
            if applies {
                let indices = [choice as usize, has_chord.into(), direction(distance), 0];
                emit(choice, Table::PairOutput.row(&indices));
            }
        }
        emit(Choice::Shape, Table::ShapeOutput.row(&[self.strike.size() - 1, 0]));
    }

    /// Calls `emit(choice, start of row)` for every row of costs that bypasses the hidden layer.
    #[inline(always)]
    pub fn costs(&self, mut emit: impl FnMut(Choice, usize)) {
        let [strike, before, earlier, ..] = self.sides[0];
        let distance = |from: i16, to: i16| exactly(self.scaled(to - from));
        let has_chord = strike.size() > 1 || before.size() > 1;
        if self.count[0] > 0 && has_chord {
            emit(Choice::InnerStep, Table::Shift.row(&[distance(before.inner, strike.inner)]));
            emit(Choice::OuterStep, Table::Shift.row(&[distance(before.outer, strike.outer)]));
        } else if self.count[0] > 0 {
            emit(Choice::OuterStep, Table::Step.row(&[distance(before.outer, strike.outer)]));
        }
        if self.count[0] > 1 {
            let has_chord = usize::from(has_chord || earlier.size() > 1);
            emit(
                Choice::Skip,
                Table::Skip.row(&[has_chord, distance(earlier.outer, strike.outer)]),
            );
        }
        if strike.size() > 1 {
            let keys = self.part.presses(strike);
            for (at, (key, next)) in keys.iter().zip(keys[1..].iter().chain(keys)).enumerate() {
                let distance = self.scaled((next.place - key.place).abs()).min(FAR) as usize;
                emit(Choice::Shape, Table::Spread.row(&[keys.len() - 2, at, distance]));
            }
        }
        if let Some(Hint { digit, run, from_end, .. }) = self.hint {
            let indices = [(from_end == 0).into(), RUN.of(run), digit.into()];
            emit(Choice::Shape, Table::Taught.row(&indices));
        }
    }

    /// Calls `emit(start of row)` for every row of the hidden layer.
    #[inline(always)]
    pub fn inputs(&self, mut emit: impl FnMut(usize)) {
        self.keys(&mut emit);
        self.timing(&mut emit);
        self.figures(&mut emit);
        for side in 0..2 {
            self.nearby(side, &mut emit);
            self.outline(side, &mut emit);
            self.room(side, &mut emit);
            emit(self.run(side));
        }
    }

    /// The rows for the strike's own keys.
    #[inline(always)]
    fn keys(&self, emit: &mut impl FnMut(usize)) {
        let Strike { inner, outer, .. } = *self.strike;
        let keys = self.part.presses(self.strike);
        // The keyboard is symmetric about D, so counting from there serves both hands.
        let d = if self.part.hand == Hand::Right { 2 } else { -2 };
        let from_d = |place: i16| (place - d).rem_euclid(14) as usize;
        emit(Table::Hand.row(&[self.part.hand.index(), keys.len().min(4) - 1]));
        emit(Table::PitchClass.row(&[0, from_d(outer)]));
        if keys.len() > 1 {
            emit(Table::PitchClass.row(&[1, from_d(inner)]));
            let [before, after] = [0, 1].map(|side| colour(self.sides[side][1].inner));
            emit(Table::InnerColours.row(&[before << 2 | colour(inner) << 1 | after]));
            emit(Table::Span.row(&[FINE.of(self.scaled(outer - inner))]));
        }
        if let [_, second, .., _] = keys {
            let last_but_one = keys[keys.len() - 2].place;
            for (end, (from, to)) in
                [(inner, second.place), (outer, last_but_one)].into_iter().enumerate()
            {
                emit(Table::Gap.row(&[end, colour(to), FINE.of(self.scaled((to - from).abs()))]));
            }
        }
    }

    /// The rows for the strikes on one side, one by one.
    #[inline(always)]
    fn nearby(&self, side: usize, emit: &mut impl FnMut(usize)) {
        let (strike, is_chord) = (self.strike, self.strike.size() > 1);
        if self.count[side] < NEARBY {
            emit(Table::PhraseEnd.row(&[side, self.count[side]]));
        }
        for nearer in 0..self.count[side].min(NEARBY) {
            let other = self.sides[side][nearer + 1];
            let outer = FINE.signed(self.scaled(other.outer - strike.outer));
            emit(Table::Outer.row(&[side, nearer, outer]));
            if nearer > 0 {
                let step = self.scaled(other.outer - self.sides[side][nearer].outer);
                emit(Table::Move.row(&[side, nearer - 1, INTERVAL.signed(step)]));
            }
            if nearer < 2 && (is_chord || other.size() > 1) {
                let inner = FINE.signed(self.scaled(other.inner - strike.inner));
                emit(Table::Inner.row(&[side, nearer, inner]));
                for (end, across) in
                    [other.inner - strike.outer, other.outer - strike.inner].into_iter().enumerate()
                {
                    emit(Table::Across.row(&[side, nearer, end, FINE.signed(self.scaled(across))]));
                }
                emit(Table::Size.row(&[side, nearer, is_chord.into(), other.size().min(3) - 1]));
                if nearer == 0 {
                    let (own, others) = (self.part.presses(strike), self.part.presses(other));
                    let is_own = |key: u8| own.iter().any(|own| own.key == key);
                    let shared = others.iter().filter(|other| is_own(other.key)).count();
                    emit(Table::Shared.row(&[side, shared.min(3), (shared < others.len()).into()]));
                }
            }
        }
    }

    /// The rows for the line that the outer keys make on one side.
    #[inline(always)]
    fn outline(&self, side: usize, emit: &mut impl FnMut(usize)) {
        let place = |away: usize| self.sides[side][away].outer;
        let step = |to: usize| INTERVAL.signed(self.scaled(place(to) - place(to - 1)));
        emit(Table::TwoMoves.row(&[side, step(1), step(2)]));
        let colours = (0..5).fold(0, |colours, away| colours << 1 | colour(place(away)));
        emit(Table::Colours.row(&[side, direction(place(2) - place(0)), colours]));
        let same =
            (1..=HORIZON).fold(0, |same, away| same | u32::from(place(away) == place(0)) << away);
        let same = same & ((2 << self.count[side]) - 1);
        let soonest = if same == 0 { 0 } else { same.trailing_zeros() as usize };
        emit(Table::Again.row(&[side, same.count_ones().min(3) as usize, soonest]));
    }

    /// The rows for where the strike lies among the keys on one side.
    #[inline(always)]
    fn room(&self, side: usize, emit: &mut impl FnMut(usize)) {
        let strike = self.strike;
        let room = |distance: i16| ROOM.of(self.scaled(distance));
        let (mut inner, mut outer) = (strike.inner, strike.outer);
        let mut position = (inner, outer);
        // A bit for each key of the hand position, with the strike's outer key in the middle.
        let bit = |place: i16| 1u64 << ((place - strike.outer + 32) & 63);
        let mut places = bit(inner) | bit(outer);
        for (window, strikes) in [1..3, 3..5, 5..HORIZON + 1].into_iter().enumerate() {
            for other in strikes.map(|away| self.sides[side][away]) {
                (inner, outer) = (inner.min(other.inner), outer.max(other.outer));
                if self.scaled(outer - inner) <= POSITION {
                    position = (inner, outer);
                    places |= bit(other.inner) | bit(other.outer);
                }
            }
            emit(Table::RoomOut.row(&[side, window, room(outer - strike.outer)]));
            emit(Table::RoomIn.row(&[side, window, room(strike.inner - inner)]));
        }
        let count = |places: u64| places.count_ones().min(5) as usize;
        emit(Table::Rank.row(&[side, count(places << 32), count(places >> 33)]));
        let (inward, outward) = (strike.inner - position.0, position.1 - strike.outer);
        emit(Table::Position.row(&[side, room(inward), room(outward)]));
    }

    /// The row for how long the line keeps going one way, on one side.
    #[inline(always)]
    fn run(&self, side: usize) -> usize {
        let place = |away: usize| self.sides[side][away].outer;
        let way = (place(1) - place(0)).signum();
        let goes_on = |&steps: &usize| (1..=8).contains(&((place(steps + 1) - place(steps)) * way));
        let steps = (0..RUN_STEPS).take_while(goes_on).count();
        let by_step = (place(steps) - place(0)).abs() < 3 * steps as i16;
        Table::Run.row(&[side, usize::from(way > 0), by_step.into(), steps])
    }

    /// The rows for the time there is to move, and for keys that are held.
    #[inline(always)]
    fn timing(&self, emit: &mut impl FnMut(usize)) {
        let strike = self.strike;
        let strikes =
            [self.sides[0][2], self.sides[0][1], strike, self.sides[1][1], self.sides[1][2]];
        let waits = [0, 1, 2, 3].map(|at| (strikes[at + 1].onset - strikes[at].onset).0);
        for side in (0..2).filter(|&side| self.count[side] > 0) {
            let wait = waits[side + 1];
            let hundredths = (wait / 10_000).min(255) as i32;
            let link = link(strikes[side + 1], strikes[side + 2]);
            emit(Table::Link.row(&[side, link as usize, WAIT.of(hundredths)]));
            // A hand tends to shift in the longer of two waits.
            let [earlier, later] = [waits[side], waits[side + 2]].map(|other| {
                1 + usize::from(wait - other > other / 2) - usize::from(other - wait > wait / 2)
            });
            emit(Table::Rhythm.row(&[side, earlier, later]));
        }
        let interval = |other: &Strike| INTERVAL.signed(self.scaled(other.outer - strike.outer));
        let [behind, ahead] = [0, 1].map(|side| &self.sides[side][1..=self.count[side]]);
        if let Some(held) = behind.iter().find(|held| holds(held, strike)) {
            emit(Table::UnderHeld.row(&[interval(held)]));
        }
        let under = ahead.iter().take_while(|later| holds(strike, later));
        if let Some(farthest) = under.max_by_key(|later| (later.outer - strike.outer).abs()) {
            emit(Table::Holding.row(&[interval(farthest)]));
        }
    }

    /// The rows for the turn of the line, and for scales and arpeggios.
    #[inline(always)]
    fn figures(&self, emit: &mut impl FnMut(usize)) {
        let (strike, before, after) = (self.strike, self.sides[0][1], self.sides[1][1]);
        let steps = [before, after].map(|other| self.scaled(other.outer - strike.outer));
        emit(Table::Around.row(&steps.map(|step| INTERVAL.signed(step))));
        if let Some(Hint { digit, from_end, end, end_is_outer, .. }) = self.hint {
            let (digit, from_end) = (usize::from(digit), usize::from(from_end));
            emit(Table::Scale.row(&[digit]));
            if from_end < NEAR_END {
                emit(Table::ScaleEnd.row(&[end_is_outer.into(), colour(end), from_end, digit]));
            }
        }
        if strike.size() == 1 && steps[0].signum() * steps[1].signum() < 0 {
            let key = |strike| self.part.presses(strike)[0].key;
            let sides = if steps[0] < 0 { [before, after] } else { [after, before] };
            let [inward, outward] = sides.map(|to| usize::from(key(to).abs_diff(key(strike))));
            if inward + outward > 4 && inward.max(outward) <= 7 && inward.min(outward) >= 2 {
                emit(Table::Arpeggio.row(&[self.part.hand.index(), inward - 2, outward - 2]));
            }
        }
    }
}
