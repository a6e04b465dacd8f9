//! What going from one digit to another asks of a hand.
//!
//! The spans and rules follow Parncutt, Sloboda, Clarke, Raekallio and Desain, "An ergonomic model
//! of keyboard fingering for melodic fragments" (1997), with distances measured along the keyboard.

/// For each pair of digits, inner first: the least comfortable, least relaxed, greatest relaxed and
/// greatest comfortable span, in semitones.
const SPANS: [((usize, usize), [f32; 4]); 10] = [
    ((0, 1), [-3.0, 1.0, 5.0, 8.0]),
    ((0, 2), [-2.0, 3.0, 7.0, 10.0]),
    ((0, 3), [-1.0, 5.0, 9.0, 12.0]),
    ((0, 4), [1.0, 7.0, 10.0, 13.0]),
    ((1, 2), [1.0, 1.0, 2.0, 3.0]),
    ((1, 3), [1.0, 3.0, 4.0, 5.0]),
    ((1, 4), [2.0, 5.0, 6.0, 8.0]),
    ((2, 3), [1.0, 1.0, 2.0, 2.0]),
    ((2, 4), [1.0, 3.0, 4.0, 5.0]),
    ((3, 4), [1.0, 1.0, 2.0, 3.0]),
];

/// How much a rule is expected to cost between successive notes, in the order of [`breaches`].
pub const RULE_COSTS: [f32; 10] = [2.0, 0.5, 1.0, 0.5, 1.0, 0.5, 3.0, 3.0, 1.0, 0.5];

/// How far going `distance` half keys outward, from one digit to another, breaks each rule.
pub fn breaches(from: usize, to: usize, distance: i16) -> [f32; RULE_COSTS.len()] {
    // Past a few semitones the hand jumps, and a little more makes little difference.
    let excess = |semitones: f32| (semitones.max(0.0) / 2.0).ln_1p();
    let flag = |holds: bool| f32::from(u8::from(holds));
    let semitones = f32::from(distance) * 12.0 / 14.0;
    let span = if from <= to { semitones } else { -semitones };
    let digits = (from.min(to), from.max(to));
    let Some((_, [least, low, high, most])) = SPANS.iter().find(|(pair, _)| *pair == digits) else {
        return [0., 0., 0., 0., 0., 0., 0., flag(distance != 0), excess(span.abs()), 0.];
    };
    let (thumb, fingers) = (flag(digits.0 == 0), flag(digits.0 != 0));
    [
        excess(least - span) + excess(span - most),
        thumb * excess(low - span),
        fingers * excess(low - span),
        thumb * excess(span - high),
        fingers * excess(span - high),
        thumb * flag(span < 0.0),
        flag(span < 0.0 && (digits.0 != 0 || digits.1 == 4)),
        0.0,
        0.0,
        flag(distance == 0),
    ]
}

/// What a hand does between two notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// The same key and digit.
    Repeat,
    /// Another digit on the same key.
    Change,
    /// The same digit on another key.
    Hop,
    Cross,
    /// The digits lie a key apart each.
    InPosition,
    Squeeze,
    Open,
    Stretch,
}

impl Gesture {
    pub const COUNT: usize = Self::Stretch as usize + 1;

    /// The gesture that goes `distance` half keys outward, from one digit to another.
    pub fn of(from: usize, to: usize, distance: i16) -> Self {
        let in_position = 2 * (to as i16 - from as i16);
        match (in_position, distance) {
            (0, 0) => Self::Repeat,
            (_, 0) => Self::Change,
            (0, _) => Self::Hop,
            _ if in_position * distance < 0 => Self::Cross,
            _ => match distance.abs() - in_position.abs() {
                ..-1 => Self::Squeeze,
                -1..=1 => Self::InPosition,
                2..=3 => Self::Open,
                4.. => Self::Stretch,
            },
        }
    }
}
