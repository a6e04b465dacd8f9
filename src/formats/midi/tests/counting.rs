//! What counts as a press, a performance and a move of a pedal.

use midly::{MidiMessage, Smf, TrackEventKind};
use proptest::collection::vec;
use proptest::prop_assert_eq;

use super::*;
use crate::formats::tests::seeded;
use crate::model::{Hand, Micros};

const fn on(channel: u8, key: u8) -> [u8; 3] {
    [0x90 + channel - 1, key, 80]
}

const fn off(channel: u8, key: u8) -> [u8; 3] {
    [0x80 + channel - 1, key, 64]
}

const fn sustain(channel: u8, depth: u8) -> [u8; 3] {
    [0xb0 + channel - 1, 64, depth]
}

fn played(messages: &[(u32, [u8; 3])]) -> Reading {
    reading(&file(&[&timed(messages)])).unwrap()
}

#[test]
fn a_key_again_within_ten_milliseconds_is_the_same_press() {
    for (channel, again, notes, bounces) in
        [(2, 10, 1, 0), (1, 10, 1, 1), (2, 11, 2, 0), (1, 11, 2, 0)]
    {
        let reading = played(&[
            (0, on(1, 60)),
            (again, on(channel, 60)),
            (90, off(1, 60)),
            (99, off(channel, 60)),
        ]);
        let found = &takes(&reading)[0].notes;
        assert_eq!((found.len(), found[0].bounces), (notes, bounces), "{channel} {again}");
        assert_eq!(takes(&reading)[0].length(), Micros::from_millis(99));
    }
}

#[test]
fn a_note_ends_with_its_key_whatever_the_pedal_or_spare_releases_do() {
    let reading = played(&[
        (0, off(1, 60)),
        (0, sustain(1, 127)),
        (0, on(1, 60)),
        (100, [0x90, 60, 0]),
        (150, off(1, 60)),
        (200, on(1, 62)),
        (300, on(1, 62)),
        (300, off(1, 62)),
        (400, off(1, 62)),
        (500, on(1, 64)),
        (600, [0xb0, 123, 0]),
        (700, on(1, 65)),
        (800, on(1, 67)),
        (900, off(1, 67)),
        (5000, sustain(1, 0)),
    ]);
    let expected = [
        (60, 0, 100),
        (62, 200, 300),
        (62, 300, 400),
        (64, 500, 600),
        (65, 700, 900),
        (67, 800, 900),
    ];
    assert_eq!(presses(&reading), expected);
}

#[test]
fn a_minute_without_a_press_starts_a_new_performance() {
    let messages = [(500, on(1, 60)), (60_499, on(1, 62)), (120_499, on(1, 64))];
    let reading = played(&messages);
    let found = takes(&reading).iter().map(|take| (take.offset.0 / 1000, take.notes.len()));
    assert!(found.eq([(500, 2), (120_499, 1)]));
    let whole = ReadOptions { split_after_s: None, ..Default::default() };
    assert_eq!(takes(&read(&file(&[&timed(&messages)]), &whole).unwrap()).len(), 1);
}

#[test]
fn channels_and_tracks_can_be_chosen_and_percussion_is_left_out() {
    let bytes = file(&[&timed(&[(0, on(1, 60)), (1, on(10, 37))]), &timed(&[(2, on(2, 48))])]);
    for (channels, tracks, keys, warning) in [
        (vec![], vec![], vec![60, 48], "1 note on channel 10"),
        (vec![10, 2], vec![], vec![37, 48], "1 note outside"),
        (vec![], vec![2], vec![48], "1 note outside"),
    ] {
        let reading =
            read(&bytes, &ReadOptions { channels, tracks, ..Default::default() }).unwrap();
        assert_eq!(presses(&reading).iter().map(|press| press.0).collect::<Vec<_>>(), keys);
        assert!(
            reading.warnings.iter().any(|it| format!("{it:#}").contains(warning)),
            "{:?}",
            reading.warnings
        );
    }
}

#[test]
fn a_pedal_moves_once_however_it_wavers_or_is_doubled() {
    let depths = [(0, 30), (10, 64), (20, 55), (30, 127), (40, 47), (50, 60), (70, 100)];
    let doubled =
        depths.map(|(tick, depth)| [(tick, sustain(1, depth)), (tick + 1, sustain(2, depth))]);
    let reading =
        played(&[doubled.as_flattened(), &[(80, on(1, 60)), (90, [0xb0, 121, 0])]].concat());
    let moves = takes(&reading)[0].pedalling.iter().map(|at| (at.time.0 / 1000, at.down));
    assert_eq!(moves.collect::<Vec<_>>(), [(-70, true), (-40, false), (-10, true), (10, false)]);
}

#[test]
fn a_pedal_sent_again_on_another_channel_with_a_lag_is_one_pedal() {
    // Long holds with quick changes, and then dabs that are over before their copies start.
    let moves = [0, 900, 980, 1900, 1980, 2300, 3000, 3060, 4000, 4060];
    for lag in [5, 60, 100, 250] {
        let mut messages = vec![(0, on(1, 60))];
        for (time, depth) in moves.into_iter().zip([127, 0].repeat(5)) {
            messages.extend([(time, sustain(1, depth)), (time + lag, sustain(3, depth))]);
        }
        messages.sort_by_key(|message| message.0);
        let reading = played(&messages);
        let found = takes(&reading)[0].pedalling.iter().map(|at| (at.time.0 / 1000) as u32);
        assert_eq!(found.collect::<Vec<_>>(), moves, "{lag}");
    }
}

#[test]
fn changes_of_mode_end_notes() {
    for (controller, release) in [(122, 900), (124, 500), (125, 500), (126, 500), (127, 500)] {
        let reading = played(&[(0, on(1, 60)), (500, [0xb0, controller, 0]), (900, on(1, 62))]);
        assert_eq!(presses(&reading)[0], (60, 0, release), "{controller}");
    }
}

#[test]
fn track_names_give_the_title_and_the_hands() {
    let named = |name: &[u8], keys: &[u8]| [meta(0x03, name), run(keys)].concat();
    let tracks = [
        named(b"F\xfcr Elise", &[]),
        named(b"Piano RH", &[76, 60]),
        named(b"Left hand", &[45, 60]),
    ];
    let reading = reading(&file(&tracks.each_ref().map(Vec::as_slice))).unwrap();
    assert_eq!(reading.title.as_deref(), Some("Für Elise"));
    let hands: Vec<_> = takes(&reading)[0].notes.iter().map(|note| note.hand).collect();
    assert_eq!(hands, [Some(Hand::Right), Some(Hand::Left), None]);
}

#[test]
fn sound_files_give_the_presses_that_another_reader_finds() {
    let message = (11..3000_u32, 0x80..=0xb8_u8, 0..128_u8, 0..128_u8);
    let outcome = seeded(300).run(&vec(message, 1..60), |messages| {
        let mut tick = 0;
        let placed = messages.iter().map(|&(delta, status, number, value)| {
            tick += delta;
            (tick, [status & !0x08, number, value])
        });
        let plain = file(&[&timed(&placed.collect::<Vec<_>>())]);
        let smf = Smf::parse(&plain).unwrap();
        let (mut expected, mut tick) = (Vec::new(), 0);
        for event in &smf.tracks[0] {
            tick += i64::from(event.delta.as_int());
            if let TrackEventKind::Midi { message: MidiMessage::NoteOn { key, vel }, .. } =
                event.kind
            {
                expected.extend((vel > 0).then_some((key.as_int(), Micros::from_millis(tick))));
            }
        }
        // This writer uses running status.
        let mut rewritten = Vec::new();
        smf.write_std(&mut rewritten).unwrap();
        for bytes in [&plain, &rewritten] {
            let reading = reading(bytes).unwrap();
            let found = takes(&reading).iter().flat_map(|take| {
                take.notes.iter().map(|note| (note.key.number(), take.offset + note.onset))
            });
            prop_assert_eq!(found.collect::<Vec<_>>(), expected.clone());
            prop_assert_eq!(reading.warnings.len(), 0);
        }
        Ok(())
    });
    outcome.unwrap();
}
