//! Keys, their names and where they lie, and the range of a keyboard.

use std::fmt;
use std::str::FromStr;

use crate::model::{Distance, ParseError};

/// A key by its MIDI number, 0 to 127: A0 is 21, middle C (C4, Do4) is 60.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Key(u8);

/// The two ways to name a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NoteNames {
    /// `C4`, `F#3`.
    #[default]
    Letters,
    /// `Do4`, `Fa#3`.
    #[cfg_attr(feature = "cli", value(alias = "solfège"))]
    Solfege,
}

const LETTERS: [&str; 7] = ["C", "D", "E", "F", "G", "A", "B"];
const SYLLABLES: [&str; 7] = ["Do", "Re", "Mi", "Fa", "Sol", "La", "Si"];
const WHITE_SEMITONES: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];
/// Half inches from C for each semitone. Odd values are the black keys.
const HALF_INCHES: [u8; 12] = [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12];

impl Key {
    /// How many MIDI keys there are.
    pub(crate) const COUNT: usize = 128;

    /// The key with this MIDI number, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number < 128 { Some(Self(number)) } else { None }
    }

    /// The MIDI number.
    pub const fn number(self) -> u8 {
        self.0
    }

    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn transposed(self, semitones: i32) -> Option<Self> {
        Self::new(u8::try_from(i32::from(self.0).checked_add(semitones)?).ok()?)
    }

    /// Whether this is a black key.
    pub const fn is_black(self) -> bool {
        HALF_INCHES[self.index() % 12] % 2 == 1
    }

    pub(crate) const fn is_c(self) -> bool {
        self.0.is_multiple_of(12)
    }

    /// The centre of the key, measured from key 0.
    pub(crate) const fn position(self) -> Distance {
        let half_inches = self.0 as i64 / 12 * 14 + HALF_INCHES[self.index() % 12] as i64;
        Distance(half_inches * Distance::PER_INCH / 2)
    }

    /// The key's name, black keys as sharps.
    pub fn name(self, names: NoteNames) -> String {
        let step = usize::from(HALF_INCHES[self.index() % 12] / 2);
        let stem = match names {
            NoteNames::Letters => LETTERS[step],
            NoteNames::Solfege => SYLLABLES[step],
        };
        let sharp = if self.is_black() { "#" } else { "" };
        format!("{stem}{sharp}{}", i32::from(self.0 / 12) - 1)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name(NoteNames::Letters))
    }
}

/// Reads a letter or solfège name in any case: `C4`, `bb3`, `Ré♯5`, `Ti2`.
impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        // Syllables come first, since `do` and `fa` begin with letter names.
        const STEMS: [(&str, usize); 18] = [
            ("do", 0),
            ("re\u{301}", 1),
            ("ré", 1),
            ("re", 1),
            ("mi", 2),
            ("fa", 3),
            ("sol", 4),
            ("so", 4),
            ("la", 5),
            ("si", 6),
            ("ti", 6),
            ("c", 0),
            ("d", 1),
            ("e", 2),
            ("f", 3),
            ("g", 4),
            ("a", 5),
            ("b", 6),
        ];
        let lower = text.to_lowercase().replace('ó', "o").replace('á', "a");
        let number = STEMS.iter().find_map(|&(stem, step)| {
            let rest = lower.strip_prefix(stem)?;
            let (alter, octave) = match rest.chars().next()? {
                sign @ ('#' | '♯') => (1, &rest[sign.len_utf8()..]),
                sign @ ('b' | '♭') => (-1, &rest[sign.len_utf8()..]),
                _ => (0, rest),
            };
            let octave = match octave.as_bytes() {
                b"-1" => -1,
                [digit @ b'0'..=b'9'] => i32::from(digit - b'0'),
                _ => return None,
            };
            Some((octave + 1) * 12 + WHITE_SEMITONES[step] + alter)
        });
        number.and_then(|number| Self(0).transposed(number)).ok_or_else(|| {
            ParseError(format!(
                "{text:?} is not a key; write a name, an optional # or b and the octave, \
                 such as C4, F#3 or Sib2"
            ))
        })
    }
}

/// An unbroken run of keys: a whole piano, or the part of it that was serviced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keyboard {
    low: Key,
    high: Key,
}

impl Keyboard {
    /// The 88 keys from A0 to C8.
    pub const FULL: Self = Self { low: Key(21), high: Key(108) };

    /// The keys between these two, given in either order.
    pub fn between(one: Key, other: Key) -> Self {
        Self { low: one.min(other), high: one.max(other) }
    }

    /// The lowest key.
    pub fn low(self) -> Key {
        self.low
    }

    /// The highest key.
    pub fn high(self) -> Key {
        self.high
    }

    /// Whether the key is one of these.
    pub fn contains(self, key: Key) -> bool {
        (self.low..=self.high).contains(&key)
    }

    /// Every key, from low to high.
    pub fn keys(self) -> impl DoubleEndedIterator<Item = Key> + ExactSizeIterator + Clone {
        (self.low.0..=self.high.0).map(Key)
    }

    /// The smallest keyboard that holds both.
    pub fn spanning(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl fmt::Display for Keyboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.low == self.high {
            write!(f, "{}", self.low)
        } else {
            write!(f, "{}-{}", self.low, self.high)
        }
    }
}

/// Reads `C3-C5`, `48-72` or a single key.
impl FromStr for Keyboard {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let key = |text: &str| match text.trim().parse::<u8>() {
            Ok(number) => Key::new(number),
            Err(_) => text.trim().parse().ok(),
        };
        // Octave -1 holds a dash too, so try every dash as the separator.
        let range = text.match_indices(['-', '–']).find_map(|(at, dash)| {
            Some(Self::between(key(&text[..at])?, key(&text[at + dash.len()..])?))
        });
        range.or_else(|| key(text).map(|key| Self::between(key, key))).ok_or_else(|| {
            ParseError(format!("{text:?} is not a key or a range of keys such as C3-C5"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Option<u8> {
        text.parse::<Key>().ok().map(Key::number)
    }

    #[test]
    fn every_key_reads_back_from_both_of_its_names() {
        for key in (0..128).map(Key) {
            for names in [NoteNames::Letters, NoteNames::Solfege] {
                assert_eq!(key.name(names).parse(), Ok(key));
            }
        }
    }

    #[test]
    fn accidentals_cross_octaves_and_land_on_white_keys() {
        let spellings = [
            ("Mi#4", 65),
            ("Dob4", 59),
            ("Si#4", 72),
            ("bb3", 58),
            ("RÉ♯4", 63),
            ("Ti♭3", 58),
            ("Fab4", 64),
            ("Db4", 61),
            ("A0", 21),
        ];
        for (text, expected) in spellings {
            assert_eq!(number(text), Some(expected), "{text}");
        }
        for text in ["", "C", "H4", "C##4", "C44", "A9", "Cb-1", "4"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    fn white_keys_are_an_inch_apart_and_an_octave_is_seven() {
        let inches = |a: u8, b: u8| (Key(b).position() - Key(a).position()).inches();
        assert_eq!([inches(60, 61), inches(64, 65), inches(71, 72)], [0.5, 1.0, 1.0]);
        assert_eq!(inches(61, 73), 7.0);
    }

    #[test]
    fn ranges_read_by_name_or_number() {
        let range = |text: &str| text.parse::<Keyboard>().map(|keys| (keys.low.0, keys.high.0));
        assert_eq!(range("C3-C5"), Ok((48, 72)));
        assert_eq!(range("72 - 48"), Ok((48, 72)));
        assert_eq!(range("C-1-Do4"), Ok((0, 60)));
        assert_eq!(range("F#4"), Ok((66, 66)));
        assert!(range("C3-").is_err());
    }
}
