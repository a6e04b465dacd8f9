//! One score made ready for following, in a form that is quick to store and load.
//!
//! Every import reads every template, so they are small. A header is followed by the steps from
//! each gram to the next higher, and then by the sheet, which stays deflated until it is needed.

use std::hash::{Hash, Hasher};
use std::io::Read;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};

use super::chart::Chart;
use super::grams::{ABRIDGED_BITS, Gram};
use super::sheet::Sheet;
use crate::model::Score;

/// To be raised with any change to the bytes or to how grams, chords or hands are worked out.
const LAYOUT: u32 = 2;
const WORD: usize = size_of::<u32>();
const HEADER: usize = 4 * WORD;
const STEP: usize = size_of::<u16>();
/// A step this long reaches no gram; it bridges a gap.
const BRIDGE: u16 = u16::MAX;

/// The words of the header, in order.
#[derive(Clone, Copy)]
enum Field {
    /// Of all that follows it.
    Checksum,
    Layout,
    Grams,
    Steps,
}

/// What following needs of one score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// At least the header and as many steps as it says.
    bytes: Vec<u8>,
}

/// By the checksum alone, which spares reading the bytes.
impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.field(Field::Checksum).hash(state);
    }
}

impl Template {
    pub fn new(score: &Score) -> Self {
        let sheet = Sheet::new(score);
        let mut packed = Vec::new();
        sheet.pack(&mut packed);
        let mut grams: Vec<u32> = Chart::new(sheet).grams().map(Gram::abridged).collect();
        grams.dedup();
        let (mut steps, mut last) = (Vec::new(), 0);
        for &gram in &grams {
            let gap = gram - std::mem::replace(&mut last, gram);
            steps.extend(std::iter::repeat_n(BRIDGE, (gap / u32::from(BRIDGE)) as usize));
            steps.push((gap % u32::from(BRIDGE)) as u16);
        }

        let header = [0, LAYOUT, grams.len() as u32, steps.len() as u32];
        let mut bytes = header.map(u32::to_le_bytes).concat();
        bytes.extend(steps.into_iter().flat_map(u16::to_le_bytes));
        let mut deflated = DeflateEncoder::new(&packed[..], Compression::default());
        deflated.read_to_end(&mut bytes).expect("reading from memory cannot fail");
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
        let sound = template.field(Field::Layout) == LAYOUT
            && template.field(Field::Grams) <= template.field(Field::Steps)
            && template.field(Field::Steps) as usize <= body / STEP
            && template.field(Field::Checksum) == checksum(&bytes[WORD..]);
        sound.then_some(template)
    }

    pub(super) fn gram_count(&self) -> usize {
        self.field(Field::Grams) as usize
    }

    /// The different grams of the score, abridged.
    pub(super) fn grams(&self) -> impl Iterator<Item = u32> + Clone {
        let mut sum = 0_u32;
        self.parts().0.as_chunks().0.iter().filter_map(move |&bytes| {
            let step = u16::from_le_bytes(bytes);
            sum = sum.wrapping_add(step.into());
            (step != BRIDGE).then_some(sum % (1 << ABRIDGED_BITS))
        })
    }

    /// Bytes that pass the checksum and yet make no sense are a song without notes.
    pub(super) fn sheet(&self) -> Sheet {
        let mut packed = Vec::new();
        let inflated = DeflateDecoder::new(self.parts().1).read_to_end(&mut packed);
        inflated.ok().and_then(|_| Sheet::unpack(&packed)).unwrap_or_default()
    }

    /// The bytes of the steps and of the sheet.
    fn parts(&self) -> (&[u8], &[u8]) {
        self.bytes[HEADER..].split_at(self.field(Field::Steps) as usize * STEP)
    }

    fn field(&self, field: Field) -> u32 {
        u32::from_le_bytes(self.bytes.as_chunks().0[field as usize])
    }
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
