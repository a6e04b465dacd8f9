//! The parts of a score that following uses, and their serialised form.

use std::mem::replace;

use super::grams::fold;
use crate::analysis::fingering::SHIPPED;
use crate::analysis::fingering::{hands, reach::Reach};
use crate::model::{
    Finger, Hand, HandSpan, Harmony, Key, Note, PackedHarmony, Quarters, Score, ScoreNote,
};

/// Written times are kept within this, so that no sum of them overflows.
pub const LATEST: i64 = 1 << 40;
/// The most later notes that an ornament is taken to last through.
const LONGEST_ORNAMENT: usize = 255;

#[derive(Debug, Default, PartialEq)]
pub struct CompactScore {
    /// In playing order.
    pub bars: Vec<CompactBar>,
    /// Chord by chord, each from the bottom up.
    pub notes: Vec<CompactNote>,
    /// As in `Score::fermatas`.
    pub fermatas: Vec<Quarters>,
    /// As in `Score::harmonies`.
    pub harmonies: Vec<Harmony>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompactBar {
    pub written: u32,
    pub start: Quarters,
    /// As `Score::is_unsure` says.
    pub is_unsure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompactNote {
    pub start: Quarters,
    /// An index into `CompactScore::bars`; it never falls from one note to the next.
    pub bar: u32,
    pub key: u8,
    pub opens_chord: bool,
    pub grace: bool,
    /// The hand that would play it, which is a guess unless `hand_is_written`.
    pub hand: Hand,
    pub hand_is_written: bool,
    pub finger: Option<Finger>,
    /// For an ornamented note, how many later notes begin while it lasts.
    pub ornament: Option<u8>,
}

impl CompactScore {
    pub fn new(score: &Score) -> Self {
        let bounded = |time: Quarters| Quarters(time.0.clamp(-LATEST, LATEST));
        let bars = score.bars.iter();
        let bars = bars.map(|bar| CompactBar {
            written: bar.written,
            start: bounded(bar.start),
            is_unsure: score.is_unsure(bar.written),
        });
        let (fermatas, harmonies) = (score.fermatas.clone(), score.harmonies.clone());
        let mut compact = Self { bars: bars.collect(), notes: Vec::new(), fermatas, harmonies };
        let Some(last_bar) = score.bars.len().checked_sub(1) else { return compact };

        let hands = likely_hands(&score.notes);
        let (mut first, mut bar) = (0, 0);
        while let Some(opening) = score.notes.get(first) {
            let with_opening = |other: &&ScoreNote| {
                let lag = other.note.onset.0.saturating_sub(opening.note.onset.0);
                lag == 0 || lag < Note::CHORD_TOLERANCE.0 && other.grace == opening.grace
            };
            let end = first + score.notes[first..].iter().take_while(with_opening).count();
            bar = score.notes[end - 1].bar.clamp(bar, last_bar as u32);
            let mut chord: Vec<usize> = (first..end).collect();
            chord.sort_by_key(|&at| score.notes[at].note.key);
            chord.dedup_by_key(|at| (score.notes[*at].note.key, score.notes[*at].grace));
            for (rank, at) in chord.into_iter().enumerate() {
                let ScoreNote { note, start, grace, ornamented, .. } = score.notes[at];
                let later = score.notes[end..].iter().take(LONGEST_ORNAMENT);
                let meanwhile = later.take_while(|later| later.note.onset < note.release);
                compact.notes.push(CompactNote {
                    start: bounded(start),
                    bar,
                    key: note.key.number(),
                    opens_chord: rank == 0,
                    grace,
                    hand: hands[at],
                    hand_is_written: note.hand.is_some(),
                    finger: note.finger,
                    ornament: ornamented.then(|| meanwhile.count() as u8),
                });
            }
            first = end;
        }
        compact
    }

    /// The same score with every key moved into one octave.
    pub fn folded(mut self) -> Self {
        self.notes.iter_mut().for_each(|note| note.key = fold(note.key));
        self
    }

    /// Serialises it, with times and bars as differences from the one before, which deflate well.
    pub fn pack(&self) -> Vec<u8> {
        let mut time = Quarters::ZERO;
        let bars = self
            .bars
            .iter()
            .map(|bar| (bar.written, (bar.start - replace(&mut time, bar.start)).0, bar.is_unsure));
        let bars: Vec<PackedBar> = bars.collect();
        let (mut time, mut bar) = (Quarters::ZERO, 0);
        let notes = self.notes.iter().map(|note| {
            let flags =
                [note.opens_chord, note.grace, note.hand == Hand::Right, note.hand_is_written];
            let flags = flags.iter().rfold(0, |bits, &flag| bits << 1 | u8::from(flag));
            let later = (note.start - replace(&mut time, note.start)).0;
            let finger = note.finger.map_or(0, Finger::number);
            (note.key, flags, later, note.bar - replace(&mut bar, note.bar), finger, note.ornament)
        });
        let notes: Vec<PackedNote> = notes.collect();
        let fermatas: Vec<i64> = self.fermatas.iter().map(|end| end.0).collect();
        let harmonies: Vec<_> = self.harmonies.iter().map(Harmony::pack).collect();
        postcard::to_allocvec(&(bars, notes, fermatas, harmonies))
            .expect("writing numbers to memory cannot fail")
    }

    /// Undoes `pack`. Gives `None` for bytes that `pack` cannot have written.
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let (bars, notes, fermatas, harmonies): (
            Vec<PackedBar>,
            Vec<PackedNote>,
            Vec<i64>,
            Vec<PackedHarmony>,
        ) = postcard::from_bytes(bytes).ok()?;
        let advance = |time: &mut i64, later: i64| {
            *time = time.checked_add(later).filter(|time| (-LATEST..=LATEST).contains(time))?;
            Some(Quarters(*time))
        };
        let fermatas = fermatas.into_iter().map(Quarters).collect();
        let harmonies = harmonies.into_iter().map(Harmony::unpack).collect();
        let mut compact =
            Self { bars: Vec::new(), notes: Vec::with_capacity(notes.len()), fermatas, harmonies };
        let mut time = 0;
        for (written, later, is_unsure) in bars {
            compact.bars.push(CompactBar { written, start: advance(&mut time, later)?, is_unsure });
        }
        let (mut time, mut bar) = (0, 0_u32);
        for (key, flags, later, bars_later, finger, ornament) in notes {
            bar = bar.checked_add(bars_later).filter(|&bar| (bar as usize) < compact.bars.len())?;
            let [opens_chord, grace, is_right, hand_is_written] =
                std::array::from_fn(|bit| flags >> bit & 1 == 1);
            compact.notes.push(CompactNote {
                start: advance(&mut time, later)?,
                bar,
                key: Key::new(key)?.number(),
                opens_chord: opens_chord || compact.notes.is_empty(),
                grace,
                hand: if is_right { Hand::Right } else { Hand::Left },
                hand_is_written,
                finger: Finger::new(finger),
                ornament,
            });
        }
        Some(compact)
    }
}

/// The written bar, the time since the bar before, and whether it is unsure.
type PackedBar = (u32, i64, bool);
/// The key, flags, the time and bars since the note before, the finger or 0, and the ornament.
type PackedNote = (u8, u8, i64, u32, u8, Option<u8>);

/// The written hand of each note, or else a guess, so that any song can be practised hands apart.
fn likely_hands(notes: &[ScoreNote]) -> Vec<Hand> {
    let presses: Vec<Note> = notes.iter().map(|written| written.note).collect();
    hands::assign(SHIPPED.hands, &presses, Reach::new(HandSpan::MEDIUM))
}
