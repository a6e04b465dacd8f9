//! How measurements become rows of the weight tables.

/// Declares an enum of tables that lie end to end in one array. Each has the sizes of its indices
/// and the number of weights in a row.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $sizes:expr, $width:expr;)*) => {
        /// The weight tables, in the order they are stored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Table {
            $($(#[$doc])* $name,)*
        }

        impl Table {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// Where each table starts, and last where they all end.
            const STARTS: [usize; Self::ALL.len() + 1] = {
                let mut starts = [0; Self::ALL.len() + 1];
                let mut table = 0;
                while table < Self::ALL.len() {
                    let sizes = Self::ALL[table].sizes();
                    let (mut length, mut index) = (Self::ALL[table].width(), 0);
                    while index < sizes.len() {
                        length *= sizes[index];
                        index += 1;
                    }
                    starts[table + 1] = starts[table] + length;
                    table += 1;
                }
                starts
            };

            /// The number of weights in all the tables.
            #[cfg(any(test, feature = "internals"))]
            pub const WEIGHTS: usize = Self::STARTS[Self::ALL.len()];

            /// How many values each index of the table takes.
            #[inline(always)]
            pub const fn sizes(self) -> &'static [usize] {
                match self {
                    $(Self::$name => const { &$sizes },)*
                }
            }

            /// The number of weights in a row.
            #[inline(always)]
            pub const fn width(self) -> usize {
                match self {
                    $(Self::$name => $width,)*
                }
            }

            /// Where the table's weights lie.
            #[cfg(feature = "internals")]
            pub const fn range(self) -> std::ops::Range<usize> {
                Self::STARTS[self as usize]..Self::STARTS[self as usize + 1]
            }

            /// Where the row with these indices starts.
            #[inline(always)]
            pub fn row(self, indices: &[usize]) -> usize {
                debug_assert_eq!(indices.len(), self.sizes().len(), "{self:?}");
                let row = indices.iter().zip(self.sizes()).fold(0, |row, (index, size)| {
                    debug_assert!(index < size, "{self:?} {indices:?}");
                    row * size + index
                });
                Self::STARTS[self as usize] + row * self.width()
            }
        }
    };
}
pub(super) use tables;

/// Sorts small whole numbers into classes by one look-up.
pub struct Classes {
    of: [u8; 256],
    /// By the value's lowest byte.
    signed: [u8; 256],
    count: usize,
}

impl Classes {
    /// Each edge is the least value of a new class.
    pub const fn new(edges: &[u8]) -> Self {
        let mut of = [0; 256];
        let (mut value, mut class) = (0, 0);
        while value < of.len() {
            if class < edges.len() && value == edges[class] as usize {
                class += 1;
            }
            of[value] = class as u8;
            value += 1;
        }
        let (mut signed, mut value, zero) = ([0; 256], 0, edges.len() as u8);
        while value < 128 {
            signed[value] = zero + of[value];
            signed[255 - value] = zero - of[value + 1];
            value += 1;
        }
        Self { of, signed, count: edges.len() + 1 }
    }

    pub const fn count(&self) -> usize {
        self.count
    }

    pub const fn signed_count(&self) -> usize {
        2 * self.count - 1
    }

    /// The class of a value. Negative values are in the first.
    #[inline(always)]
    pub fn of(&self, value: impl Into<i32>) -> usize {
        usize::from(self.of[value.into().clamp(0, 255) as usize])
    }

    /// The class of a value, with the negative classes mirroring the positive ones. The edges must be
    /// below 128.
    #[inline(always)]
    pub fn signed(&self, value: impl Into<i32>) -> usize {
        usize::from(self.signed[usize::from(value.into().clamp(-128, 127) as u8)])
    }
}

/// The positions of the set bits, lowest first.
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// Adds the row that starts at `row` to a sum of rows.
#[inline(always)]
pub fn add_row<const WIDTH: usize>(sum: &mut [i16; WIDTH], weights: &[i16], row: usize) {
    for (sum, weight) in sum.iter_mut().zip(&weights[row..row + WIDTH]) {
        *sum = sum.saturating_add(*weight);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_start_at_their_edges_and_mirror_below_zero() {
        let classes = Classes::new(&[1, 4]);
        assert_eq!([-7, 0, 1, 3, 4, 9000].map(|value| classes.of(value)), [0, 0, 1, 1, 2, 2]);
        assert_eq!([i32::MIN, -3, 0, 3, 4].map(|value| classes.signed(value)), [0, 1, 2, 3, 4]);
    }
}
