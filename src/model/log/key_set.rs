//! Lists of keys, such as those that a technician worked on.

use std::fmt;
use std::str::FromStr;

use crate::model::{Key, Keyboard, NoteNames, ParseError};

/// Any keys, written as single keys and ranges: `D4,G4,C5-E5`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeySet(u128);

impl KeySet {
    /// Whether the key is one of these.
    pub fn contains(self, key: Key) -> bool {
        (self.0 >> key.index()) & 1 == 1
    }

    /// Every key, from low to high.
    pub fn keys(self) -> impl DoubleEndedIterator<Item = Key> {
        (0..=u8::MAX).filter_map(Key::new).filter(move |&key| self.contains(key))
    }

    /// How many keys there are.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether there are no keys.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The range from the lowest key to the highest, unless there are no keys.
    pub fn span(self) -> Option<Keyboard> {
        Some(Keyboard::between(self.keys().next()?, self.keys().next_back()?))
    }

    /// The name of each unbroken run of keys, from low to high.
    pub(crate) fn run_names(self, names: NoteNames) -> Vec<String> {
        let keys: Vec<Key> = self.keys().collect();
        let name = |run: &[Key]| match *run {
            [low, .., high] => format!("{}-{}", low.name(names), high.name(names)),
            _ => run[0].name(names),
        };
        keys.chunk_by(|key, next| key.index() + 1 == next.index()).map(name).collect()
    }
}

impl FromIterator<Key> for KeySet {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        Self(keys.into_iter().fold(0, |bits, key| bits | (1 << key.index())))
    }
}

impl From<Keyboard> for KeySet {
    fn from(range: Keyboard) -> Self {
        range.keys().collect()
    }
}

impl fmt::Display for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.run_names(NoteNames::Letters).join(","))
    }
}

impl FromStr for KeySet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let ranges = text.split(',').map(|range| range.trim().parse::<Keyboard>());
        Ok(ranges.collect::<Result<Vec<_>, _>>()?.into_iter().flat_map(Keyboard::keys).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_sorted_and_its_runs_are_joined() {
        let tidied = |text: &str| text.parse::<KeySet>().map(|keys| keys.to_string());
        assert_eq!(tidied("C5-E5, Sol4,62,D5").unwrap(), "D4,G4,C5-E5");
        assert_eq!(tidied("0,127,C#-1").unwrap(), "C-1-C#-1,G9");
        assert!(tidied("D4,H4").unwrap_err().to_string().contains("\"H4\""));
        assert!(tidied("").is_err());
    }
}
