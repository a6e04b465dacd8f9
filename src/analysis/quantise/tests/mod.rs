mod click;
mod detected;
mod exact;
mod learner;
mod scored;

use proptest::test_runner::{Config, RngSeed};

use super::{QuantiseError, QuantiseInput, quantise};
use crate::model::{
    BeatChoice, Hand, Key, Micros, Note, Quantisation, QuantiseOptions, Quarters, Take,
};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

/// Each note is a key, then its onset and its length in milliseconds.
fn take(notes: impl IntoIterator<Item = (u8, i64, i64)>) -> Take {
    let note = |(key, onset, length)| {
        let [onset, release] = [onset, onset + length].map(Micros::from_millis);
        Note::new(Key::new(key).unwrap(), onset, release)
    };
    let mut notes: Vec<Note> = notes.into_iter().map(note).collect();
    notes.sort_by_key(|note| note.onset);
    Take { notes, ..Take::default() }
}

fn from(beats: BeatChoice) -> QuantiseOptions {
    QuantiseOptions { beats, ..QuantiseOptions::default() }
}

/// The left hand plays what lies below middle C.
fn hands(take: &Take) -> Vec<Hand> {
    let hand = |note: &Note| if note.key.number() < 60 { Hand::Left } else { Hand::Right };
    take.notes.iter().map(hand).collect()
}

fn read(take: &Take, options: &QuantiseOptions) -> Result<Quantisation, QuantiseError> {
    quantise(&QuantiseInput { take, hands: &hands(take), run: None }, options)
        .inspect(assert_well_formed)
}

fn starts(read: &Quantisation) -> Vec<f64> {
    read.notes.iter().map(|note| note.start.as_f64()).collect()
}

fn lengths(read: &Quantisation) -> Vec<f64> {
    read.notes.iter().map(|note| note.length.as_f64()).collect()
}

/// Each bar's number, start and length.
fn bars(read: &Quantisation) -> Vec<(i64, f64, f64)> {
    read.bars.iter().map(|bar| (bar.number, bar.start.as_f64(), bar.length.as_f64())).collect()
}

/// What `Quantisation` promises to those who write it out.
fn assert_well_formed(read: &Quantisation) {
    assert!(read.notes.is_sorted_by(|a, b| a.note < b.note));
    assert!(
        read.bars.is_sorted_by(|a, b| a.start + a.length == b.start && a.number + 1 == b.number)
    );
    assert!(read.beats.is_sorted_by(|a, b| a.time <= b.time && a.position < b.position));
    for bar in &read.bars {
        assert!(Quarters::ZERO < bar.length && bar.length <= bar.metre.bar_length(), "{bar:?}");
    }
    for note in &read.notes {
        let last = read.bars.last().unwrap();
        assert!(note.length > Quarters::ZERO, "{note:?}");
        assert!(read.bars[0].start <= note.start, "{note:?}");
        assert!(note.start + note.length <= last.start + last.length, "{note:?}");
    }
}
