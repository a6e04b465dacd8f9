//! Lays a quantised performance out on a grand staff.
//!
//! [`engrave`] turns each quantised press into a `SheetNote`, and passes them through these steps to
//! make a `Sheet`:
//!
//! 1. `starts` moves the few notes that no tuplet can hold, and `ornaments` finds trills and grace
//!    notes. `keys` and `spelling` name the pitches.
//! 2. For each hand, `ends` makes the lengths readable and `voices` groups the notes into `Chord`s.
//! 3. `entries` fills each `Bar` with notes, ties and rests, in the values that `rhythm` chooses.
//! 4. `clefs`, `rests`, `beams`, `accidentals`, `pedal` and `fermatas` add what remains to be printed.

mod accidentals;
mod bars;
mod beams;
mod clefs;
mod ends;
mod entries;
mod fermatas;
mod keys;
mod ornaments;
mod pedal;
mod rests;
mod rhythm;
mod spelling;
mod starts;
mod viterbi;
mod voices;

use std::cmp::Reverse;

use crate::model::{
    BeatSource, Fingering, Hand, Key, Micros, Note, PedalMove, Pitch, Quantisation, Quarters,
    Sheet, SheetBar, Staff, Tonality,
};
use bars::Bars;
pub use spelling::spell_in_score;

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
    /// When it was played and let go.
    onset: Micros,
    release: Micros,
    key: Key,
    pitch: Pitch,
    hand: Hand,
    digit: Option<u8>,
    is_loose: bool,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Plain,
    /// It stands for all the presses of a trill.
    Trill,
    /// It leads to the note of this key that has the same start.
    GraceOf(Key),
}

impl SheetNote {
    fn is_grace(&self) -> bool {
        matches!(self.role, Role::GraceOf(_))
    }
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
    let (mut graces, presses): (Vec<_>, Vec<_>) =
        presses.into_iter().partition(SheetNote::is_grace);
    graces.sort_by_key(|grace| (grace.start, grace.onset));
    let upper = staves(Hand::Right, &presses, &graces, &bars, &keys.signatures, &[]);
    let mut lower = staves(Hand::Left, &presses, &graces, &bars, &keys.signatures, &upper);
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
    if quantisation.source != BeatSource::File {
        fermatas::mark(&presses, &bars, &mut printed);
    }
    Sheet { title: options.title.clone(), is_swung: quantisation.swing.is_some(), bars: printed }
}

/// The notes to write, sorted by start and key.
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
                release: note.release,
                key: note.key,
                pitch: Pitch::default(),
                hand: finger.hand(),
                digit: options.fingering.then_some(finger.digit()),
                is_loose: placed.is_loose,
                role: Role::Plain,
            }
        })
        .collect();
    presses.sort_by_key(|press| (press.hand, press.start));
    let of_hand = |hand: &mut [SheetNote]| {
        starts::tidy(hand, bars);
        let mut played = hand.to_vec();
        played.sort_by_key(|press| press.onset);
        ornaments::find(&mut played, bars);
        played
    };
    let mut presses: Vec<_> =
        presses.chunk_by_mut(|a, b| a.hand == b.hand).flat_map(of_hand).collect();
    presses.sort_by_key(|press| (press.start, press.key, press.is_grace(), Reverse(press.end)));
    // Two heads of one key on one beat would be read as one press, so the others become grace notes.
    for same in presses.chunk_by_mut(|a, b| (a.start, a.key) == (b.start, b.key)) {
        for double in same[1..].iter_mut().filter(|double| !double.is_grace()) {
            double.role = Role::GraceOf(double.key);
        }
    }
    presses
}

/// One hand's staff for each bar. `above` is the finished upper staff, or empty.
fn staves(
    hand: Hand,
    presses: &[SheetNote],
    graces: &[SheetNote],
    bars: &Bars,
    signatures: &[Tonality],
    above: &[Staff],
) -> Vec<Staff> {
    let mut presses: Vec<SheetNote> = presses.iter().filter(|p| p.hand == hand).copied().collect();
    ends::tidy(&mut presses, bars);
    let voices = voices::separate(&presses, bars);
    let mut staves: Vec<Staff> =
        bars.iter().map(|bar| Staff { voices: entries::of_bar(bar, &voices, graces) }).collect();
    clefs::choose(hand, bars, &mut staves, above);
    let mut accidentals = accidentals::InForce::default();
    for ((bar, staff), &signature) in bars.iter().zip(&mut staves).zip(signatures) {
        rests::place(&mut staff.voices);
        beams::join(bar, &mut staff.voices);
        accidentals.mark(signature, &mut staff.voices);
    }
    staves
}
