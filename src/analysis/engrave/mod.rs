//! Lays a quantised performance out on a grand staff.
//!
//! [`engrave`] turns each quantised press into a `SheetNote`, and passes them through these steps to
//! make a `Sheet`:
//!
//! 1. `starts` moves the few notes that no tuplet can hold. `keys` and `spelling` name the pitches.
//! 2. For each hand, `ends` makes the lengths readable and `voices` groups the notes into `Chord`s.
//! 3. `entries` fills each `Bar` with notes, ties and rests, in the values that `rhythm` chooses.
//! 4. `clefs`, `rests`, `beams`, `accidentals` and `pedal` add what remains to be printed.

mod accidentals;
mod bars;
mod beams;
mod clefs;
mod ends;
mod entries;
mod keys;
mod pedal;
mod rests;
mod rhythm;
mod spelling;
mod starts;
mod viterbi;
mod voices;

use crate::model::{
    Fingering, Hand, Key, Micros, Note, PedalMove, Pitch, Quantisation, Quarters, Sheet, SheetBar,
    Staff, Tonality,
};
use bars::Bars;

const EIGHTH: Quarters = Quarters::ratio(1, 2);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SheetOptions {
    pub title: String,
    /// Print a finger on every note.
    pub fingering: bool,
}

/// A quantised press, before it is split into tied values.
#[derive(Clone, Copy, Debug)]
struct SheetNote {
    start: Quarters,
    end: Quarters,
    /// When it was played.
    onset: Micros,
    key: Key,
    pitch: Pitch,
    hand: Hand,
    digit: Option<u8>,
    /// Further presses of the key that were given the same start. They become grace notes, since
    /// two heads on one beat would be read as one press.
    doubles: usize,
}

/// `notes` and `fingering` are those of the performance that was quantised.
pub fn engrave(
    notes: &[Note],
    fingering: &[Fingering],
    pedalling: &[PedalMove],
    quantisation: &Quantisation,
    options: &SheetOptions,
) -> Sheet {
    let bars = Bars::new(&quantisation.printed_bars());
    let mut presses = presses(notes, fingering, quantisation, options, &bars);
    let keys = keys::find(&presses, &bars);
    spelling::spell(&mut presses, &bars, &keys.local);
    let upper = staves(Hand::Right, &presses, &bars, &keys.signatures, &[]);
    let mut lower = staves(Hand::Left, &presses, &bars, &keys.signatures, &upper);
    pedal::mark(pedalling, &presses, &bars, &mut lower);
    let mut printed: Vec<SheetBar> = (bars.iter().zip(keys.signatures))
        .zip(upper.into_iter().zip(lower))
        .map(|((bar, key), (upper, lower))| SheetBar {
            number: bar.number,
            length: bar.end - bar.start,
            metre: bar.metre,
            key,
            tempo: None,
            staves: [upper, lower],
        })
        .collect();
    for (position, quarter) in quantisation.tempo_marks() {
        printed[bars.index_at(position)].tempo = Some(quarter);
    }
    Sheet { title: options.title.clone(), bars: printed }
}

/// The notes to write, sorted by start and key. Presses of one key at one start become one note.
fn presses(
    notes: &[Note],
    fingering: &[Fingering],
    quantisation: &Quantisation,
    options: &SheetOptions,
    bars: &Bars,
) -> Vec<SheetNote> {
    let mut presses: Vec<SheetNote> = (quantisation.notes.iter())
        .map(|placed| {
            let (note, finger) = (notes[placed.note], fingering[placed.note].finger);
            SheetNote {
                start: placed.start,
                end: bars.end().min(placed.start + placed.length),
                onset: note.onset,
                key: note.key,
                pitch: Pitch::default(),
                hand: finger.hand(),
                digit: options.fingering.then_some(finger.digit()),
                doubles: 0,
            }
        })
        .collect();
    presses.sort_by_key(|press| (press.hand, press.start));
    presses.chunk_by_mut(|a, b| a.hand == b.hand).for_each(|hand| starts::tidy(hand, bars));
    presses.sort_by_key(|press| (press.start, press.key, std::cmp::Reverse(press.end)));
    presses.dedup_by(|double, kept| {
        let same = (double.start, double.key) == (kept.start, kept.key);
        kept.doubles += usize::from(same);
        same
    });
    presses
}

/// One hand's staff for each bar. `above` is the finished upper staff, or empty.
fn staves(
    hand: Hand,
    presses: &[SheetNote],
    bars: &Bars,
    signatures: &[Tonality],
    above: &[Staff],
) -> Vec<Staff> {
    let mut presses: Vec<SheetNote> = presses.iter().filter(|p| p.hand == hand).copied().collect();
    ends::tidy(&mut presses, bars);
    let voices = voices::separate(&presses, bars);
    let mut staves: Vec<Staff> =
        bars.iter().map(|bar| Staff { voices: entries::of_bar(bar, &voices) }).collect();
    clefs::choose(hand, bars, &mut staves, above);
    let mut accidentals = accidentals::InForce::default();
    for ((bar, staff), &signature) in bars.iter().zip(&mut staves).zip(signatures) {
        rests::place(&mut staff.voices);
        beams::join(bar, &mut staff.voices);
        accidentals.mark(signature, &mut staff.voices);
    }
    staves
}
