//! A song's notes as they are to be played once through, repeats unfolded.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::{Metre, Note, ParseError, Quarters};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// In playing order: a repeated bar stands here once for each pass.
    pub bars: Vec<Bar>,
    /// One per press, in order of onset.
    pub notes: Vec<ScoreNote>,
    /// The written times at which fermatas end, in order. A wait there is no hesitation.
    pub fermatas: Vec<Quarters>,
    /// The chord symbols of a lead sheet, in order. A score that writes out its accompaniment has none.
    pub harmonies: Vec<Harmony>,
    /// Set if it was written down from playing.
    pub learned: Option<Learned>,
}

/// How far a score that was learned from playing can be trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learned {
    /// How many recordings of the song the log had at the time.
    pub recordings: usize,
    /// The values of `Bar::written`, in order, on whose notes too few takes have agreed.
    pub unsure: Vec<u32>,
    /// Whether the player has put its bars right.
    pub is_corrected: bool,
}

impl Score {
    /// Whether playing that differs from this written bar may well be right.
    pub fn is_unsure(&self, written: u32) -> bool {
        self.learned.as_ref().is_some_and(|it| it.unsure.binary_search(&written).is_ok())
    }

    /// The pass through a bar that holds a written time.
    pub fn bar_at(&self, time: Quarters) -> Option<&Bar> {
        self.bars[..self.bars.partition_point(|bar| bar.start <= time)].last()
    }
}

/// What a chord symbol asks for. Pitch classes count from C, which is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Harmony {
    pub start: Quarters,
    pub bass: u8,
    /// A bit for each pitch class of the chord.
    pub tones: u16,
}

/// A harmony as it is stored: the start, the bass and the tones.
pub type PackedHarmony = (i64, u8, u16);

impl Harmony {
    pub fn pack(&self) -> PackedHarmony {
        (self.start.0, self.bass, self.tones)
    }

    pub fn unpack((start, bass, tones): PackedHarmony) -> Self {
        Self { start: Quarters(start), bass, tones }
    }
}

/// One pass through one bar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bar {
    /// Which bar of the page this is, from 0. Passes through the same bar share it.
    pub written: u32,
    /// The bar's number as printed.
    pub label: String,
    pub start: Quarters,
    /// Less than the metre's for an upbeat.
    pub length: Quarters,
    pub metre: Metre,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoreNote {
    /// The press at the written tempo, with the hand and finger that the score gives.
    pub note: Note,
    pub start: Quarters,
    /// An index into `Score::bars`.
    pub bar: u32,
    pub grace: bool,
    /// It carries a trill, turn, mordent, tremolo or the like, so extra notes belong with it.
    pub ornamented: bool,
}

/// A passage of a song, named by the printed numbers of its first and last bar: `21-24` or `21`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BarRange {
    pub(crate) first: String,
    pub(crate) last: String,
}

impl BarRange {
    /// The printed number of the first bar.
    pub fn first(&self) -> &str {
        &self.first
    }

    /// The printed number of the last bar.
    pub fn last(&self) -> &str {
        &self.last
    }

    /// The values of `Bar::written` that the passage covers in a score.
    pub(crate) fn written_in(&self, score: &Score) -> Result<RangeInclusive<u32>, ParseError> {
        self.among(score.bars.iter().map(|bar| (bar.written, bar.label.as_str())))
    }

    /// The same, given each bar's `Bar::written` and printed number in any order.
    ///
    /// Where the numbering starts again, as in a trio, the earliest passage that fits is meant, unless
    /// a section is named, as in `2:5-8`. The two halves of a bar that a repeat sign divides have one
    /// number, and both are included.
    pub(crate) fn among<'a>(
        &self,
        bars: impl IntoIterator<Item = (u32, &'a str)>,
    ) -> Result<RangeInclusive<u32>, ParseError> {
        let mut bars: Vec<_> = bars.into_iter().collect();
        bars.sort_unstable();
        bars.dedup();
        let sections = Self::sections(bars.iter().map(|bar| bar.1));
        let find = |name: &str, from: usize| {
            let in_section = name
                .split_once(':')
                .and_then(|(section, label)| Some((section.parse().ok()?, label)));
            (from..bars.len()).find(|&at| {
                let is = |label: &str| bars[at].1.eq_ignore_ascii_case(label);
                is(name)
                    || in_section.is_some_and(|(section, label): (u32, _)| {
                        section == sections[at] && is(label)
                    })
            })
        };
        let missing = |label: &str| {
            let known = bars.first().zip(bars.last()).zip(sections.last());
            let known = known.map(|((first, last), &section)| {
                format!("; its bars are {} to {}", first.1, Self::name(section, last.1))
            });
            ParseError(format!("the song has no bar {label:?}{}", known.unwrap_or_default()))
        };
        let first = find(&self.first, 0).ok_or_else(|| missing(&self.first))?;
        let last = find(&self.last, first).ok_or_else(|| match find(&self.last, 0) {
            Some(_) => ParseError(format!("bar {} comes before bar {}", self.last, self.first)),
            None => missing(&self.last),
        })?;
        let halves = bars[last..].iter().take_while(|bar| bar.1 == bars[last].1).count();
        Ok(bars[first].0..=bars[last + halves - 1].0)
    }

    /// The range from one bar to another, each given as its section and printed number.
    pub(crate) fn between(first: (u32, &str), last: (u32, &str)) -> Self {
        let name = Self::name(first.0, first.1);
        let last = match last {
            _ if last == first => name.clone(),
            (section, label) if section == first.0 => label.into(),
            (section, label) => Self::name(section, label),
        };
        Self { first: name, last }
    }

    /// The section of each bar, given the printed numbers in written order. Sections count from 1, and
    /// a new one begins wherever the numbers go back.
    pub(crate) fn sections<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<u32> {
        let (mut section, mut latest) = (1, 0_u32);
        let section_of = |label: &str| {
            let number = label.parse().unwrap_or(latest);
            section += u32::from(number < latest);
            latest = number;
            section
        };
        labels.map(section_of).collect()
    }

    /// A bar as a range names it: `12`, or `5:12` in the fifth section.
    pub(crate) fn name(section: u32, label: &str) -> String {
        if section > 1 { format!("{section}:{label}") } else { label.into() }
    }
}

impl FromStr for BarRange {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (first, last) = text.split_once(['-', '–', '—']).unwrap_or((text, text));
        let (first, last) = (first.trim(), last.trim());
        if [first, last].iter().any(|label| label.is_empty() || label.contains(['-', ','])) {
            return Err(ParseError("give one bar or one range of bars, like 21 or 21-24".into()));
        }
        Ok(Self { first: first.into(), last: last.into() })
    }
}

impl fmt::Display for BarRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.first)?;
        if self.first == self.last { Ok(()) } else { write!(f, "-{}", self.last) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_found_by_printed_numbers() {
        let labels = ["0", "1", "2", "2", "3a", "1", "2"];
        let find = |text: &str| {
            let found = text.parse().and_then(|range: BarRange| range.among((0..).zip(labels)));
            found.map_err(|error| error.0)
        };
        assert_eq!(find("0"), Ok(0..=0));
        assert_eq!(find("1 – 2"), Ok(1..=3));
        assert_eq!(find("3A-1"), Ok(4..=5));
        assert_eq!(find("2:1-2"), Ok(5..=6));
        assert_eq!(find("1:2-2:1"), Ok(2..=5));
        assert_eq!(BarRange::between((2, "1"), (2, "2")).to_string(), "2:1-2");
        assert_eq!(BarRange::between((2, "1"), (2, "1")).to_string(), "2:1");
        assert_eq!(find("2-0"), Err("bar 0 comes before bar 2".into()));
        assert_eq!(find("1-9"), Err("the song has no bar \"9\"; its bars are 0 to 2:2".into()));
        assert!(["", "1-", "1-2-3", "1,2"].iter().all(|text| text.parse::<BarRange>().is_err()));
    }
}
