//! Drums, other instruments, and tracks that are hands.

use super::*;
use crate::formats::read_songs;
use crate::model::Hand::{self, Left, Right};

/// A track that plays these keys on a channel counted from 1.
fn part(name: &str, channel: u8, program: Option<u8>, keys: &[u8]) -> Vec<u8> {
    let sound = program.map(|program| vec![0, 0xbf + channel, program]).unwrap_or_default();
    let note = |&key: &u8| [0, 0x8f + channel, key, 80, 100, 0x7f + channel, key, 64];
    [meta(0x03, name.as_bytes()), sound, keys.iter().flat_map(note).collect()].concat()
}

fn exclusive(data: &[u8]) -> Vec<u8> {
    [&[0, 0xf0, data.len() as u8 + 1], data, &[0xf7]].concat()
}

fn keys(reading: &Reading) -> Vec<u8> {
    presses(reading).iter().map(|press| press.0).collect()
}

fn hands(tracks: &[&[u8]], options: &ReadOptions) -> Vec<Option<Hand>> {
    let reading = read(&file(tracks), options).unwrap();
    takes(&reading)[0].notes.iter().take(tracks.len()).map(|note| note.hand).collect()
}

#[test]
fn a_channel_is_drums_from_the_message_that_makes_it_so() {
    let bank = |bank| vec![0, 0xb2, 0, bank];
    let gs_reset = exclusive(b"\x41\x10\x42\x12\x40\0\x7f\0\x41");
    for (setup, is_drums) in [
        (bank(127), true),
        (bank(126), true),
        (bank(120), true),
        (exclusive(b"\x41\x10\x42\x12\x40\x13\x15\x02\x16"), true),
        (exclusive(b"\x43\x10\x4c\x08\x02\x07\x01"), true),
        (bank(121), false),
        ([bank(127), bank(0)].concat(), false),
        ([bank(127), exclusive(b"\x7e\x7f\x09\x01")].concat(), false),
        ([gs_reset, bank(127)].concat(), false),
    ] {
        let events = [part("", 3, None, &[60]), setup.clone(), part("", 3, Some(0), &[42])];
        let bytes = file(&[&events.concat()]);
        let found = reading(&bytes).unwrap();
        assert_eq!(keys(&found), [60, 42][..2 - usize::from(is_drums)], "{setup:02x?}");
        assert_eq!(
            found.warnings.iter().any(|it| it.hint() == Some("--channel 3 takes it")),
            is_drums
        );
        let chosen = ReadOptions { channels: vec![3], ..Default::default() };
        assert_eq!(keys(&read(&bytes, &chosen).unwrap()), [60, 42]);
    }
}

#[test]
fn a_band_gives_only_its_piano() {
    let band = |names: [&str; 3], programs: [Option<u8>; 3]| {
        [0, 1, 2].map(|at| part(names[at], at as u8 + 1, programs[at], &[[36, 60, 84][at]]))
    };
    let by_sound = band([""; 3], [Some(33), None, Some(48)]);
    for bytes in [
        file(&by_sound.each_ref().map(Vec::as_slice)),
        file(&[&[meta(0x03, b"Piano Trio"), by_sound.concat()].concat()]),
        file(&band(["Bass", "Piano", "Violin"], [None; 3]).each_ref().map(Vec::as_slice)),
        file(&band([""; 3], [Some(33), Some(4), Some(48)]).each_ref().map(Vec::as_slice)),
        file(&band([""; 3], [Some(33), Some(16), Some(48)]).each_ref().map(Vec::as_slice)),
    ] {
        let song = read_songs(&bytes, &ReadOptions::default()).unwrap().remove(0);
        assert_eq!(keys(&song), [60]);
        assert!(song.warnings[0].starts_with("took the piano's part"), "{:?}", song.warnings);
        assert_eq!(reading(&bytes).unwrap(), song);
        let chosen = ReadOptions { channels: vec![3], ..Default::default() };
        assert_eq!(keys(&read_songs(&bytes, &chosen).unwrap().remove(0)), [84]);
    }
}

#[test]
fn a_pianist_may_play_any_sound_or_layer_two() {
    let (organ, piano) = (part("", 1, Some(19), &SCALE), part("", 2, Some(0), &SCALE));
    assert_eq!(clean(&file(&[&organ])).len(), 8);
    assert_eq!(clean(&file(&[&organ, &piano])).len(), 8);
    let pause = timed(&[(5000, [0xb0, 7, 100])]);
    assert_eq!(clean(&file(&[&[&piano[..], &pause, &organ, &pause, &piano].concat()])).len(), 24);
    assert_eq!(
        keys(&read_songs(&file(&[&organ]), &ReadOptions::default()).unwrap().remove(0)),
        SCALE
    );
}

#[test]
fn two_piano_tracks_are_the_hands_unless_one_hand_cannot_play_them() {
    let found = |tracks: &[&[u8]]| hands(tracks, &ReadOptions::default());
    let (high, low) = (part("Piano", 1, Some(0), &SCALE), part("", 1, None, &[48, 55]));
    assert_eq!(found(&[&high, &low]), [Some(Right), Some(Left)]);
    let strings = part("", 2, Some(48), &[84]);
    assert_eq!(found(&[&low, &strings, &high]), [Some(Left), Some(Right), Some(Left)]);
    assert_eq!(found(&[&part("LH", 1, None, &[72]), &low]), [Some(Left), Some(Right)]);
    assert_eq!(found(&[&high, &strings]), [None; 2]);
    assert_eq!(found(&[&part("Primo", 1, None, &SCALE), &low]), [None; 2]);
    let both_hands = timed(&[(0, [0x90, 36, 80]), (5, [0x90, 55, 80])]);
    assert_eq!(found(&[&high, &both_hands]), [None; 2]);
}

#[test]
fn hands_can_be_given_to_tracks_outright() {
    let tracks: [&[u8]; 2] = [&part("Right hand", 1, None, &[72]), &part("", 1, None, &[48])];
    let given = |left: &str, right: &str| {
        let [left, right] =
            [left, right].map(|list| list.split_terminator(',').map(String::from).collect());
        ReadOptions { left, right, ..Default::default() }
    };
    assert_eq!(hands(&tracks, &given("1", "")), [Some(Left), Some(Right)]);
    assert_eq!(hands(&tracks, &given("right hand", "2")), [Some(Left), Some(Right)]);
    assert_eq!(hands(&tracks, &given("", "1,2")), [Some(Right); 2]);
    let refusal = |options| read(&file(&tracks), &options).unwrap_err().cause;
    assert!(refusal(given("3", "")).ends_with("with notes are 1 (\"Right hand\"), 2"));
    assert!(refusal(given("1", "1")).contains("track 1 is given to both hands"));
}

#[test]
fn a_song_has_a_lower_limit_of_notes_than_playing() {
    let events = [&[0, 0x90, 60, 80], &[20, 60, 80].repeat(500_000)[..]].concat();
    let error = read_songs(&file(&[&events]), &ReadOptions::default()).unwrap_err();
    assert!(error.cause.contains("500000 notes for songs"), "{error}");
}
