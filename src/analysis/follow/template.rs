//! One score prepared for following, in a form that is quick to store and load.
//!
//! Every import reads every template, so they are small. A template holds the score's grams, and
//! the score itself, which stays deflated until the song is shortlisted.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};

use super::compact_score::CompactScore;
use super::grams::{ABRIDGED_BITS, Gram};
use super::reference::Reference;
use crate::model::Score;

/// The tag that follows the checksum. Raise it with any change to the bytes, or to how grams,
/// chords or hands are worked out. Bytes with another tag are treated as absent.
const LAYOUT: u8 = 6;
const CHECKSUM_BYTES: usize = size_of::<u32>();
/// A gap of this size is followed by no gram, so that longer gaps can be written in several parts.
const BRIDGE: u16 = u16::MAX;

/// What follows the checksum, in postcard's encoding.
#[derive(Default, Serialize, Deserialize)]
struct Contents<'a> {
    layout: u8,
    gram_count: u32,
    is_lead_sheet: bool,
    /// The gaps between the sorted grams. Each takes two bytes, which is quicker to scan than varints.
    gaps: &'a [u8],
    deflated_score: &'a [u8],
}

/// What following needs of one score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    /// A checksum and then valid `Contents`.
    bytes: Vec<u8>,
}

/// Only the checksum is hashed, to avoid reading all the bytes.
impl Hash for Template {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes[..CHECKSUM_BYTES].hash(state);
    }
}

impl Template {
    pub fn new(score: &Score) -> Self {
        let compact = CompactScore::new(score);
        let deflated_score = deflated(&compact.pack());
        let mut grams: Vec<u32> = Reference::new(compact).grams().map(Gram::abridged).collect();
        grams.dedup();
        let (mut gaps, mut last) = (Vec::new(), 0);
        for &gram in &grams {
            let gap = gram - std::mem::replace(&mut last, gram);
            let bridges = std::iter::repeat_n(BRIDGE, (gap / u32::from(BRIDGE)) as usize);
            gaps.extend(
                bridges.chain([(gap % u32::from(BRIDGE)) as u16]).flat_map(u16::to_le_bytes),
            );
        }

        let (gram_count, gaps, deflated_score) = (grams.len() as u32, &gaps, &deflated_score);
        let is_lead_sheet = !score.harmonies.is_empty();
        let contents = Contents { layout: LAYOUT, gram_count, is_lead_sheet, gaps, deflated_score };
        let mut bytes = postcard::to_extend(&contents, vec![0; CHECKSUM_BYTES])
            .expect("writing to memory cannot fail");
        seal(&mut bytes);
        Self { bytes }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.clone()
    }

    /// Gives `None` for corrupt bytes and for those of another version. Make the template afresh then.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (stored_checksum, rest) = bytes.split_first_chunk()?;
        let contents: Contents = postcard::from_bytes(rest).ok()?;
        let is_valid = contents.layout == LAYOUT
            && contents.gram_count as usize <= contents.gaps.len()
            && u32::from_le_bytes(*stored_checksum) == checksum(rest);
        is_valid.then(|| Self { bytes: bytes.to_vec() })
    }

    pub(super) fn gram_count(&self) -> usize {
        self.contents().gram_count as usize
    }

    pub(super) fn is_lead_sheet(&self) -> bool {
        self.contents().is_lead_sheet
    }

    /// The distinct grams of the score, abridged.
    pub(super) fn grams(&self) -> impl Iterator<Item = u32> + Clone {
        let mut sum = 0_u32;
        self.contents().gaps.as_chunks().0.iter().filter_map(move |&bytes| {
            let gap = u16::from_le_bytes(bytes);
            sum = sum.wrapping_add(gap.into());
            (gap != BRIDGE).then_some(sum % (1 << ABRIDGED_BITS))
        })
    }

    /// Bytes that pass the checksum but make no sense give a score without notes.
    pub(super) fn compact(&self) -> CompactScore {
        let mut packed = Vec::new();
        let inflated = DeflateDecoder::new(self.contents().deflated_score).read_to_end(&mut packed);
        inflated.ok().and_then(|_| CompactScore::unpack(&packed)).unwrap_or_default()
    }

    /// This only borrows from the bytes, so it costs next to nothing.
    fn contents(&self) -> Contents<'_> {
        postcard::from_bytes(&self.bytes[CHECKSUM_BYTES..]).unwrap_or_default()
    }
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    thread_local! {
        /// An encoder takes 300 kB of aligned memory. Between allocations that last, glibc never
        /// reuses that, so an encoder for each of thousands of templates would take gigabytes.
        static ENCODER: RefCell<DeflateEncoder<Vec<u8>>> =
            RefCell::new(DeflateEncoder::new(Vec::new(), Compression::default()));
    }
    ENCODER
        .with_borrow_mut(|encoder| {
            encoder.write_all(bytes).and_then(|()| encoder.reset(Vec::new()))
        })
        .expect("writing to memory cannot fail")
}

/// Writes the checksum.
pub fn seal(bytes: &mut [u8]) {
    let (word, rest) = bytes.split_at_mut(CHECKSUM_BYTES);
    word.copy_from_slice(&checksum(rest).to_le_bytes());
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
