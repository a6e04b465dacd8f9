//! The work that is done on a piano.

use std::fmt;
use std::str::FromStr;

use chrono::NaiveDate;

use super::key_set::KeySet;
use crate::model::{Key, Moment, ParseError, PianoId, ServiceId};

/// Work done on a piano, or on some of its keys.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Service {
    /// Its id.
    pub id: ServiceId,
    /// The piano that was worked on.
    pub piano: PianoId,
    /// When the work was done.
    pub at: Moment,
    /// What was done, in the technician's words.
    pub work: String,
    /// The keys that were worked on. `None` is the whole piano.
    pub keys: Option<KeySet>,
    /// The kind of work, if it was given.
    pub kind: Option<ServiceKind>,
    /// What it cost, if that was given.
    pub cost: Option<Cost>,
}

impl Service {
    /// The local date of the work.
    pub fn day(&self) -> NaiveDate {
        self.at.date_time().date_naive()
    }

    /// Whether its kind is tuning.
    pub fn is_tuning(&self) -> bool {
        self.kind == Some(ServiceKind::Tuning)
    }

    /// Whether it restarts this key's count of presses and clears its hint. A tuning never does,
    /// since it leaves the action and the contacts as they were.
    pub fn resets(&self, key: Key) -> bool {
        !self.is_tuning() && self.keys.is_none_or(|keys| keys.contains(key))
    }
}

/// The kinds of work on a piano.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ServiceKind {
    /// Tuning the strings, which resets no key.
    Tuning,
    /// Adjusting the action.
    Regulation,
    /// Working on the hammers for tone.
    Voicing,
    /// Mending or replacing a part.
    Repair,
    /// Any other work on the keys.
    Other,
}

impl ServiceKind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Tuning, Self::Regulation, Self::Voicing, Self::Repair, Self::Other];

    /// The name that is stored and printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tuning => "tuning",
            Self::Regulation => "regulation",
            Self::Voicing => "voicing",
            Self::Repair => "repair",
            Self::Other => "other",
        }
    }
}

/// An amount of money, in hundredths of whatever currency the log's owner uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub i64);

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, cents) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        write!(f, "{sign}{}.{:02}", cents / 100, cents % 100)
    }
}

/// Reads `85`, `85.5` or `85,50`. Three decimals are refused, since `1,200` may mean thousands.
impl FromStr for Cost {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (units, cents) = text.trim().split_once(['.', ',']).unwrap_or((text.trim(), ""));
        let digits = format!("{units}{cents:0<2}");
        let is_amount = !units.is_empty()
            && cents.len() <= 2
            && digits.bytes().all(|digit| digit.is_ascii_digit());
        digits.parse().ok().filter(|_| is_amount).map(Self).ok_or_else(|| {
            ParseError(format!(
                "{text:?} is not a cost; write it as 85 or 1200.50, with no currency sign or \
                 thousands separator"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_exact_and_an_ambiguous_one_is_refused() {
        let read = |text: &str| text.parse::<Cost>().map(|cost| cost.to_string()).ok();
        let costs = ["85", "85.5", " 0,07", "1200.10"].map(|text| read(text).unwrap());
        assert_eq!(costs, ["85.00", "85.50", "0.07", "1200.10"]);
        for text in ["", "1,200", "1.200,50", "-5", "+5", "€85", "1e3", "99999999999999999999"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
