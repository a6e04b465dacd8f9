//! The probability of each choice of digits, summed over all fingerings of some strikes by the
//! forward-backward algorithm. A state is a strike's shape with the outer digit of the strike before.

use super::super::strikes::{MOST_SHAPES, Strike};
use super::table::{COSTS, DIGITS};

/// Costs are kept within this many natural-log units of zero, so that products fit in an `f32`.
pub const MOST_COST: i16 = 10;
/// Probabilities are kept above this, since arithmetic on denormal numbers is slow.
const TINY: f32 = 1e-12;
/// A number for each digit, rounded up to a vector register. The extra ones are never used.
const LANES: usize = 8;

/// A number for every option of each `Choice` at one strike. Pairs of digits are in the order of
/// the earlier digit, then the later.
pub type Options<T> = [[T; COSTS]; 4];

/// A number for each shape and each digit.
type States = [[f32; LANES]; MOST_SHAPES];

/// The digits on the inner and the outer key of a shape.
pub fn ends(shape: &[u8]) -> (usize, usize) {
    (usize::from(shape[0]), usize::from(shape[shape.len() - 1]))
}

/// The shapes that a strike can take, each with its inner and outer digit.
#[derive(Clone, Copy, Default)]
struct Shapes {
    list: [[u8; 3]; MOST_SHAPES],
    count: usize,
    is_free_note: bool,
}

impl Shapes {
    /// Those of a single note with no written finger.
    const FREE_NOTE: Self = {
        let mut shapes = Self { list: [[0; 3]; MOST_SHAPES], count: 0, is_free_note: true };
        while shapes.count < DIGITS {
            shapes.list[shapes.count] = [shapes.count as u8; 3];
            shapes.count += 1;
        }
        shapes
    };

    /// Calls `step` with both. Most steps are between free notes, and for those the compiler is
    /// given constants, so that it can unroll the loops.
    #[inline(always)]
    fn with(&self, next: &Self, mut step: impl FnMut(&Self, &Self)) {
        if self.is_free_note && next.is_free_note {
            step(&Self::FREE_NOTE, &Self::FREE_NOTE);
        } else {
            step(self, next);
        }
    }

    #[inline(always)]
    fn of(strike: &Strike) -> Self {
        if strike.size() == 1 && strike.allowed().count() == DIGITS {
            return Self::FREE_NOTE;
        }
        let mut shapes = Self::default();
        for shape in strike.allowed() {
            let (inner, outer) = ends(strike.shapes()[shape]);
            shapes.list[shapes.count] = [shape, inner, outer].map(|it| it as u8);
            shapes.count += 1;
        }
        shapes
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = [usize; 3]> {
        // The limits change nothing, but spare the compiler its checks of each index.
        self.list[..self.count].iter().map(|&[shape, inner, outer]| {
            [
                usize::from(shape).min(MOST_SHAPES - 1),
                usize::from(inner).min(DIGITS - 1),
                usize::from(outer).min(DIGITS - 1),
            ]
        })
    }
}

/// What the forward pass keeps of one strike.
#[derive(Clone, Default)]
struct Column {
    shapes: Shapes,
    /// The likelihood of reaching each state.
    reached: States,
    /// The likelihood of going on from each shape of the strike before to each outer digit.
    onward: States,
    /// What makes the states' likelihoods sum to one.
    scale: f32,
}

/// Buffers that are reused from one stretch of strikes to the next.
#[derive(Default)]
pub struct Lattice {
    columns: Vec<Column>,
}

/// The probabilities at one strike, given all the others.
#[derive(Default)]
pub struct Posterior {
    /// By the shape of the strike before.
    pub before: [f32; MOST_SHAPES],
    /// By the shape of the strike before and the shape of this one.
    pub steps: [[f32; MOST_SHAPES]; MOST_SHAPES],
    /// By the outer digit of the strike two before and that of this one.
    pub skips: [[f32; LANES]; DIGITS],
}

#[inline(always)]
fn from_digit(pairs: &[f32; COSTS], digit: usize) -> [f32; LANES] {
    std::array::from_fn(|to| pairs[digit * DIGITS + to])
}

impl Lattice {
    /// Calls `visit` with the index and the probabilities of each strike, from the last to the
    /// first. The first strike follows a copy of itself.
    #[inline(always)]
    pub fn solve(
        &mut self,
        strikes: &[Strike],
        likelihoods: &[Options<f32>],
        mut visit: impl FnMut(usize, &Posterior),
    ) {
        self.forward(strikes, likelihoods);
        let mut ahead: States = [[1.0; LANES]; MOST_SHAPES];
        let mut posterior = Posterior::default();
        for (at, options) in likelihoods.iter().enumerate().rev() {
            let (before, column) = (&self.columns[at], &self.columns[at + 1]);
            let [outer_step, inner_step, skip, of_shape] = options;
            let mut behind = States::default();
            posterior.skips = Default::default();
            before.shapes.with(
                &column.shapes,
                #[inline(always)]
                |froms, tos| {
                    for [from, from_inner, from_outer] in froms.iter() {
                        let (mut rest, mut total) = ([0.0; LANES], 0.0);
                        for [to, inner, outer] in tos.iter() {
                            let step = inner_step[from_inner * DIGITS + inner] * of_shape[to];
                            let onward = step * column.scale * ahead[to][from_outer];
                            rest[outer] += onward;
                            posterior.steps[from][to] = column.onward[from][outer] * onward;
                            total += posterior.steps[from][to];
                        }
                        posterior.before[from] = total;
                        let outer_step = from_digit(outer_step, from_outer);
                        for (earlier, behind) in behind[from][..DIGITS].iter_mut().enumerate() {
                            let skip = from_digit(skip, earlier);
                            let each: [f32; LANES] = std::array::from_fn(|digit| {
                                rest[digit] * outer_step[digit] * skip[digit]
                            });
                            *behind = each[..DIGITS].iter().sum::<f32>().max(TINY);
                            for (sum, each) in posterior.skips[earlier].iter_mut().zip(each) {
                                *sum += before.reached[from][earlier] * each;
                            }
                        }
                    }
                },
            );
            visit(at, &posterior);
            ahead = behind;
        }
    }

    #[inline(always)]
    fn forward(&mut self, strikes: &[Strike], likelihoods: &[Options<f32>]) {
        self.columns.resize(self.columns.len().max(strikes.len() + 1), Column::default());
        let Some(first) = strikes.first() else { return };
        self.columns[0].shapes = Shapes::of(first);
        self.columns[0].reached = [[1.0; LANES]; MOST_SHAPES];
        for (at, (strike, options)) in strikes.iter().zip(likelihoods).enumerate() {
            let [before, column] = &mut self.columns[at..at + 2] else { unreachable!() };
            let [outer_step, inner_step, skip, of_shape] = options;
            (column.shapes, column.reached) = (Shapes::of(strike), States::default());
            before.shapes.with(
                &column.shapes,
                #[inline(always)]
                |froms, tos| {
                    let mut total = 0.0;
                    for [from, from_inner, from_outer] in froms.iter() {
                        let mut skips = [0.0; LANES];
                        for earlier in 0..DIGITS {
                            for (sum, skip) in skips.iter_mut().zip(from_digit(skip, earlier)) {
                                *sum += before.reached[from][earlier] * skip;
                            }
                        }
                        let outer_step = from_digit(outer_step, from_outer);
                        column.onward[from] =
                            std::array::from_fn(|digit| skips[digit] * outer_step[digit]);
                        let mut sum = 0.0;
                        for [to, inner, outer] in tos.iter() {
                            let step = inner_step[from_inner * DIGITS + inner] * of_shape[to];
                            column.reached[to][from_outer] += column.onward[from][outer] * step;
                            sum += column.onward[from][outer] * step;
                        }
                        total += sum;
                    }
                    column.scale = total.recip();
                    for [to, ..] in tos.iter() {
                        column.reached[to] =
                            column.reached[to].map(|it| (it * column.scale).max(TINY));
                    }
                },
            );
        }
    }
}
