//! The arithmetic that takes nearly all of the model's time.
//!
//! A general matrix library rearranges both factors for every product. Here the right factor is
//! nearly always a table of weights, so it is rearranged once, and the left one is read in place.
//! The loops are plain Rust over fixed arrays, which the compiler turns into vector instructions.

use std::array;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

/// A tile of the product is summed in registers. This shape fills twelve of AVX2's sixteen.
const TILE_ROWS: usize = 6;
const LANES: usize = 16;
/// The factors are taken in slabs of this depth, so that a panel stays in the fastest cache.
const SLAB: usize = 256;

/// One line of the processor's cache.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([f32; LANES]);

impl Line {
    #[inline(always)]
    fn add(&mut self, fused: bool, factor: f32, other: &Self) {
        for lane in 0..LANES {
            self.0[lane] = mul_add(fused, factor, other.0[lane], self.0[lane]);
        }
    }
}

/// The right factor of a product, cut into panels of `LANES` columns.
pub struct Panels {
    lines: Vec<Line>,
    depth: usize,
}

impl Panels {
    /// `value` is given a row below `depth` and a column below `columns`.
    pub fn new(depth: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let mut lines = vec![Line::default(); depth * columns.div_ceil(LANES)];
        for (panel, first) in lines.chunks_mut(depth).zip((0..columns).step_by(LANES)) {
            for (lane, column) in (first..columns.min(first + LANES)).enumerate() {
                (panel.iter_mut().enumerate())
                    .for_each(|(row, line)| line.0[lane] = value(row, column));
            }
        }
        Self { lines, depth }
    }
}

/// The length that a row of a product needs for so many columns.
pub const fn padded(columns: usize) -> usize {
    columns.next_multiple_of(LANES)
}

/// A matrix whose rows begin `stride` values apart. They may have gaps between them, or overlap.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

/// Adds `left` times `right` to `sum`, whose rows are `width` long. The size of `sum` decides how
/// many rows of `left` and how many columns of `right` are used.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn add_product(left: Rows, right: &Panels, sum: &mut [f32], width: usize) {
    let rows = sum.len() / width;
    for from in (0..right.depth).step_by(SLAB) {
        let to = right.depth.min(from + SLAB);
        for (panel, column) in right.lines.chunks(right.depth).zip((0..width).step_by(LANES)) {
            let panel = &panel[from..to];
            for top in (0..rows).step_by(TILE_ROWS) {
                // A tile that overhangs the matrix repeats the last row.
                let mut factors = [&left.values[..0]; TILE_ROWS];
                for (row, factor) in (top..).zip(&mut factors) {
                    *factor = &left.values[row.min(rows - 1) * left.stride + from..][..panel.len()];
                }
                let tile = tile(factors, panel);
                for (row, part) in (top..rows).zip(&tile) {
                    let sum = &mut sum[row * width + column..][..LANES];
                    let total: [f32; LANES] = array::from_fn(|lane| sum[lane] + part.0[lane]);
                    sum.copy_from_slice(&total);
                }
            }
        }
    }
}

/// The product of a few rows and one panel. The compiler keeps the sums in registers only if each
/// row has its own name, and the function is compiled apart from its caller.
#[multiversion(targets("x86_64+avx2+fma"), attrs(inline(never)))]
fn tile(factors: [&[f32]; TILE_ROWS], panel: &[Line]) -> [Line; TILE_ROWS] {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let [a, b, c, d, e, f] = factors;
    let rows = a.iter().zip(b).zip(c).zip(d).zip(e).zip(f);
    let mut sums = [Line::default(); TILE_ROWS];
    for (line, (((((&a, &b), &c), &d), &e), &f)) in panel.iter().zip(rows) {
        sums[0].add(FUSED, a, line);
        sums[1].add(FUSED, b, line);
        sums[2].add(FUSED, c, line);
        sums[3].add(FUSED, d, line);
        sums[4].add(FUSED, e, line);
        sums[5].add(FUSED, f, line);
    }
    sums
}

/// The Gaussian error linear unit. Its error function is formula 7.1.28 of Abramowitz and Stegun.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn gelu(values: &mut [f32]) {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    for value in values {
        let size = value.abs();
        let root = polynomial(FUSED, TERMS, at_most(size * std::f32::consts::FRAC_1_SQRT_2, 5.0));
        let power = (0..4).fold(root, |power, _| power * power);
        *value = 0.5 * (*value + size - size / power);
    }
}

/// Turns the first `len` scores of each row into weights that add up to 1. The scores are
/// logarithms to base 2.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn softmax(scores: &mut [f32], len: usize) {
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    /// The Taylor series of 2 to the power of x.
    const TERMS: [f32; 6] =
        [1.333356e-3, 9.618129e-3, 5.550411e-2, 0.2402265, std::f32::consts::LN_2, 1.0];
    /// Adding this rounds a number to a whole one, which then lies in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    /// Lower weights count for nothing, and would lead to the slow subnormal numbers.
    const DEEPEST: f32 = 40.0;
    for row in scores.chunks_exact_mut(padded(len)) {
        row[len..].fill(f32::MIN);
        let highest = reduce(row, f32::MIN, at_least);
        for score in &mut *row {
            let exponent = at_least(*score - highest, -DEEPEST);
            let rounded = exponent + ROUNDER;
            let fraction = polynomial(FUSED, TERMS, exponent - (rounded - ROUNDER));
            *score = f32::from_bits(fraction.to_bits().wrapping_add(rounded.to_bits() << 23));
        }
        let scale = reduce(row, 0.0, |sum, weight| sum + weight).recip();
        row.iter_mut().for_each(|weight| *weight *= scale);
    }
}

/// Scales each row to a root mean square of 1.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn rms_norm(values: &[f32], width: usize) -> Vec<f32> {
    let mut normal: Vec<_> = values.iter().map(|value| value * value).collect();
    for (row, normal) in values.chunks_exact(width).zip(normal.chunks_exact_mut(width)) {
        let mean = reduce(normal, 0.0, |sum, square| sum + square) / width as f32;
        let scale = (mean + 1e-6).sqrt().recip();
        normal.iter_mut().zip(row).for_each(|(normal, value)| *normal = value * scale);
    }
    normal
}

/// Combines values, of which there are a multiple of `LANES`, in an order that suits vectors.
#[inline(always)]
fn reduce(values: &[f32], start: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [start; LANES / 2];
    for line in values.as_chunks::<{ LANES / 2 }>().0 {
        lanes = array::from_fn(|lane| combine(lanes[lane], line[lane]));
    }
    lanes.into_iter().fold(start, combine)
}

/// The terms begin with the highest power.
#[inline(always)]
fn polynomial<const N: usize>(fused: bool, terms: [f32; N], x: f32) -> f32 {
    terms[1..].iter().fold(terms[0], |sum, &term| mul_add(fused, sum, x, term))
}

/// Where the processor has no fused instruction, `f32::mul_add` is a slow call.
#[inline(always)]
fn mul_add(fused: bool, one: f32, other: f32, sum: f32) -> f32 {
    if fused { one.mul_add(other, sum) } else { one * other + sum }
}

/// Unlike `f32::max` and `f32::min`, these are one instruction each.
#[inline(always)]
fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(len: usize) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(len as u64);
        (0..len).map(|_| random.f32() - 0.5).collect()
    }

    #[test]
    fn a_product_of_any_shape_is_the_sum_of_its_terms() {
        for (rows, depth, columns, stride) in [(1, 1, 1, 1), (7, 300, 33, 310), (12, 18, 16, 6)] {
            let (left, right) = (random(rows * stride + depth), random(depth * columns));
            let panels = Panels::new(depth, columns, |row, column| right[row * columns + column]);
            let mut sum = vec![1.0; rows * padded(columns)];
            add_product(Rows { values: &left, stride }, &panels, &mut sum, padded(columns));
            for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                let term = |at| left[row * stride + at] * right[at * columns + column];
                let expected = 1.0 + (0..depth).map(term).sum::<f32>();
                assert!((sum[row * padded(columns) + column] - expected).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn gelu_agrees_with_the_normal_distribution() {
        let mut values = [-1e6, -2.0, -1.0, 0.0, 0.5, 3.0, 1e6];
        gelu(&mut values);
        let expected = [0.0, -0.0455003, -0.1586553, 0.0, 0.3457312, 2.9959503, 1e6];
        assert!(values.iter().zip(expected).all(|(value, other)| (value - other).abs() < 1e-5));
    }

    #[test]
    fn softmax_ignores_the_padding_and_the_size_of_the_scores() {
        let mut scores = [5000.0; LANES];
        scores[..4].copy_from_slice(&[1001.5, 1000.0, 998.75, -1e9]);
        softmax(&mut scores, 4);
        let powers = [1.5, 0.0, -1.25, f32::MIN].map(f32::exp2);
        let expected = powers.map(|power| power / powers.iter().sum::<f32>());
        assert!(scores.iter().zip(expected).all(|(weight, other)| (weight - other).abs() < 1e-5));
    }
}
