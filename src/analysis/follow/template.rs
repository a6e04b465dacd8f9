//! One score made ready for following, in a form that is quick to store and load.
//!
//! The bytes are a checksum of the rest, the layout's version, the number of grams, the grams in
//! order, and the packed sheet. Loading only checks them; the sheet is unpacked when needed.

use std::hash::{Hash, Hasher};

use super::chart::Chart;
use super::grams::Gram;
use super::sheet::Sheet;
use crate::model::Score;

/// To be raised with any change to the bytes or to how grams, chords or hands are worked out.
const LAYOUT: u32 = 1;
const WORD: usize = size_of::<u32>();
const HEADER: usize = 3 * WORD;
/// The index needs only the high bytes of a gram.
pub const GRAM_BYTES: usize = 3;

/// What following needs of one score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// At least the header and as many grams as it says.
    bytes: Vec<u8>,
}

/// By the checksum alone, which spares reading the bytes.
impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.checksum().hash(state);
    }
}

impl Template {
    pub fn new(score: &Score) -> Self {
        let sheet = Sheet::new(score);
        let mut packed = Vec::new();
        sheet.pack(&mut packed);
        let mut grams: Vec<u32> = Chart::new(sheet).grams().map(abridged).collect();
        grams.dedup();

        let mut bytes = [0, LAYOUT, grams.len() as u32].map(u32::to_le_bytes).concat();
        bytes.extend(grams.iter().flat_map(|gram| gram.to_le_bytes().into_iter().take(GRAM_BYTES)));
        bytes.extend(packed);
        seal(&mut bytes);
        Self { bytes }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.clone()
    }

    /// `None` for damaged bytes or those of another version; make the template afresh then.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let body = bytes.len().checked_sub(HEADER)?;
        let template = Self { bytes: bytes.to_vec() };
        let sound = template.word(1) == LAYOUT
            && template.gram_count() <= body / GRAM_BYTES
            && template.checksum() == checksum(&bytes[WORD..]);
        sound.then_some(template)
    }

    fn checksum(&self) -> u32 {
        self.word(0)
    }

    pub(super) fn gram_count(&self) -> usize {
        self.word(2) as usize
    }

    /// The different grams of the score, `abridged`.
    pub(super) fn grams(&self) -> impl Iterator<Item = u32> + Clone {
        let (grams, _) = self.bytes[HEADER..].as_chunks::<GRAM_BYTES>();
        grams[..self.gram_count()].iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0]))
    }

    /// Bytes that pass the checksum and yet make no sense are a song without notes.
    pub(super) fn sheet(&self) -> Sheet {
        Sheet::unpack(&self.bytes[HEADER + self.gram_count() * GRAM_BYTES..]).unwrap_or_default()
    }

    fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.bytes.as_chunks().0[at])
    }
}

/// A gram as templates and the index hold it.
pub fn abridged(gram: Gram) -> u32 {
    gram.0 >> (8 * (WORD - GRAM_BYTES))
}

/// Writes the checksum.
pub fn seal(bytes: &mut [u8]) {
    let (word, rest) = bytes.split_at_mut(WORD);
    word.copy_from_slice(&checksum(rest).to_le_bytes());
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
