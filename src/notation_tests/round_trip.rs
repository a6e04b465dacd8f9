//! What holds for the files written from any playing at all.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Played, Press};
use crate::analysis::engrave::SheetOptions;
use crate::formats::{self, Content, musicxml};
use crate::model::{Beam, Entry, Finger, Key, Quarters, ReadOptions};

fn any_playing() -> impl Strategy<Value = Played> {
    let metres = select(
        &["4/4", "3/4", "2/4", "6/8", "2/2", "3/8", "5/4", "7/8", "12/8", "6/4", "9/16"][..],
    );
    let parts = select(&[1, 1, 2, 2, 4, 4, 3, 3, 5, 6, 7, 8, 9, 11, 12, 16, 32, 256][..]);
    let position = (parts, 0.0..1.0);
    let within = |quarters: f64| {
        move |(parts, share): (i64, f64)| {
            Quarters::ratio(1 + (share * quarters * parts as f64) as i64, parts)
        }
    };
    let (start, length) = (position.clone().prop_map(within(12.0)), position.prop_map(within(3.0)));
    let key = prop_oneof![60..64u8, 21..=108u8];
    let press = (start, key, 1..=10u8, length).prop_map(|(start, key, finger, length)| Press {
        start,
        key: Key::new(key).unwrap(),
        finger: Finger::new(finger).unwrap(),
        length,
    });
    let pedal = prop::collection::vec(-1.0..16.0, 0..12);
    (metres, 0..4u8, prop::collection::vec(press, 1..60), pedal).prop_map(
        |(metre, upbeat, mut presses, mut pedal)| {
            presses.sort_unstable();
            pedal.sort_by(f64::total_cmp);
            let played = Played { presses, ..Played::new(metre).pedal(&pedal) };
            let beats = upbeat % played.metre.beats();
            let beat = played.metre.beat_length().as_f64();
            played.upbeat(f64::from(beats) * beat)
        },
    )
}

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values
}

/// How long an entry looks, by its value, dot and tuplet.
fn apparent_length(entry: &Entry) -> Option<Quarters> {
    let value = entry.value?;
    let dot = if value.dotted { 1.5 } else { 1.0 };
    let squeeze = entry.tuplet.map_or(1.0, |t| f64::from(t.normal) / f64::from(t.actual));
    Some(Quarters::from_f64(4.0 * 0.5f64.powi(value.halvings.into()) * dot * squeeze))
}

fn assert_voice_is_sound(entries: &[Entry], bar_length: Quarters) {
    let (mut reached, mut in_tuplet, mut open_beams) = (Quarters::ZERO, false, 0);
    for entry in entries {
        assert_eq!(entry.start, reached);
        assert_eq!(apparent_length(entry).unwrap_or(bar_length), entry.length);
        reached += entry.length;
        assert_eq!(in_tuplet, entry.tuplet.is_some_and(|tuplet| !tuplet.first));
        in_tuplet = entry.tuplet.is_some_and(|tuplet| !tuplet.last);
        let count = |kinds: [Beam; 2]| entry.beams.iter().filter(|b| kinds.contains(b)).count();
        assert_eq!(open_beams, count([Beam::Continue, Beam::End]));
        open_beams = count([Beam::Begin, Beam::Continue]);
    }
    assert_eq!((reached, in_tuplet, open_beams), (bar_length, false, 0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn musicxml_reads_back_with_every_press_at_its_place(played in any_playing()) {
        let xml = played.musicxml(&SheetOptions::default());
        let file = musicxml::read(xml.as_bytes(), true).unwrap();
        prop_assert_eq!(file.warnings, [""; 0]);
        let read = sorted(file.score.notes.iter().map(|at| (at.note.key, at.start)));
        let written = sorted(played.presses.iter().map(|press| (press.key, press.start)));
        prop_assert_eq!(read.len(), written.len());
        for ((key, start), (played_key, played_start)) in read.into_iter().zip(written) {
            prop_assert_eq!(key, played_key);
            prop_assert!((start - played_start).as_f64().abs() <= 0.05, "{start:?}");
        }
    }

    #[test]
    fn on_a_grid_every_start_hand_and_finger_reads_back_exactly(
        mut played in any_playing(),
        parts in select(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 32, 48][..]),
    ) {
        let step = Quarters::ratio(1, parts).0;
        played.presses.iter_mut().for_each(|press| press.start.0 -= press.start.0 % step);
        played.presses.sort_unstable();
        played.presses.dedup_by_key(|press| (press.start, press.key));
        let xml = played.musicxml(&SheetOptions { fingering: true, ..SheetOptions::default() });
        let notes = musicxml::read(xml.as_bytes(), true).unwrap().score.notes;
        prop_assert_eq!(
            sorted(notes.iter().map(|at| (at.start, at.note.key, at.note.finger))),
            sorted(played.presses.iter().map(|press| (press.start, press.key, Some(press.finger))))
        );
    }

    #[test]
    fn every_voice_fills_its_bar_and_closes_its_tuplets_and_beams(played in any_playing()) {
        for bar in played.sheet(&SheetOptions::default()).bars {
            for entries in bar.staves.iter().flat_map(|staff| &staff.voices) {
                assert_voice_is_sound(entries, bar.length);
            }
        }
    }

    #[test]
    fn signature_accidentals_and_ties_give_every_pitch(played in any_playing()) {
        let bars = played.sheet(&SheetOptions::default()).bars;
        for (bar, staff) in bars.iter().flat_map(|bar| bar.staves.iter().map(move |s| (bar, s))) {
            let order = if bar.key.fifths > 0 { "FCGDAEB" } else { "BEADGCF" };
            let altered = &order[..usize::from(bar.key.fifths.unsigned_abs())];
            let mut entries: Vec<&Entry> = staff.voices.iter().flatten().collect();
            entries.sort_by_key(|entry| (entry.start, entry.graces.is_empty()));
            let heads = entries.iter().flat_map(|e| e.graces.iter().flatten().chain(&e.heads));
            let mut signs = HashMap::new();
            for head in heads.filter(|head| !head.tied_from_before) {
                let pitch = head.pitch;
                if head.accidental {
                    signs.insert(pitch.degree, pitch.alter);
                }
                let by_key = bar.key.fifths.signum() * i8::from(altered.contains(pitch.letter()));
                prop_assert_eq!(*signs.get(&pitch.degree).unwrap_or(&by_key), pitch.alter);
            }
        }
    }

    #[test]
    fn midi_reads_back_with_every_press_in_its_hand(played in any_playing()) {
        let reading = formats::read(&played.midi(), &ReadOptions::default()).unwrap();
        let Content::Takes(takes) = reading.content else { panic!("not read as playing") };
        prop_assert_eq!(
            sorted(takes[0].notes.iter().map(|note| (note.key, note.hand))),
            sorted(played.presses.iter().map(|press| (press.key, Some(press.finger.hand()))))
        );
    }
}
