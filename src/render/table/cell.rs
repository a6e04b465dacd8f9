//! One value of a row, as programs and as people get it.

use std::borrow::Cow;

use crate::model::{Distance, Key, KeySet, Micros, Moment, Scale};
use crate::render::Wording;
use crate::render::words::{count, duration, plain};

/// A typed value, which each output format prints in its own way.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// An id or other number that is not an amount.
    Integer(i64),
    Count(i64),
    /// Digits, as they are to be printed.
    Decimal(String),
    /// A length of time, which a table rounds for reading.
    Lasting(Micros),
    /// A table gives it in the reader's units.
    Inches(Distance),
    Moment(Moment),
    KeyName(Key),
    Keys(KeySet),
    /// The key that a piece is in.
    Tonality(Scale),
    Text(Cow<'a, str>),
}

impl<'a> Cell<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn optional_text(text: Option<&'a str>) -> Self {
        text.map_or(Self::Empty, Self::text)
    }

    /// A time in seconds, to the millisecond in every format.
    pub fn seconds(time: Micros) -> Self {
        Self::Decimal(time.to_string())
    }

    /// A number with at most this many decimal places, without trailing zeros.
    pub fn rounded(value: f64, places: usize) -> Self {
        let text = format!("{value:.places$}");
        let short =
            if places > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
        if value.is_finite() { Self::Decimal(short.into()) } else { Self::Empty }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(
            self,
            Self::Integer(_)
                | Self::Count(_)
                | Self::Decimal(_)
                | Self::Lasting(_)
                | Self::Inches(_)
        )
    }

    /// The value in CSV and JSON. `digits` saves an allocation for each integer.
    pub(super) fn for_programs<'s>(
        &'s self,
        wording: Wording,
        digits: &'s mut itoa::Buffer,
    ) -> Cow<'s, str> {
        match self {
            Self::Empty => "".into(),
            Self::Integer(number) | Self::Count(number) => digits.format(*number).into(),
            Self::Decimal(decimal) => decimal.into(),
            Self::Lasting(time) => time.to_string().into(),
            Self::Inches(length) => length.to_string().into(),
            Self::Moment(moment) => moment.to_string().into(),
            Self::KeyName(key) => wording.key(*key).into(),
            Self::Keys(keys) => wording.key_runs(*keys).join(",").into(),
            Self::Tonality(key) => wording.tonality(*key).into(),
            Self::Text(text) => text.as_ref().into(),
        }
    }

    pub(super) fn for_people(&self, wording: Wording) -> String {
        match self {
            Self::Count(number) => count(*number),
            Self::Lasting(time) => duration(*time),
            Self::Inches(length) => wording.distance(*length),
            Self::Moment(moment) => moment.brief(),
            other => plain(&other.for_programs(wording, &mut itoa::Buffer::new())),
        }
    }
}
