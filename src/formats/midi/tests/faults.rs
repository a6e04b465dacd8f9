//! Each kind of fault that real files have.

use super::*;
use crate::formats::error::Location;

#[track_caller]
fn assert_scale(bytes: &[u8]) {
    assert_eq!(clean(bytes), run_as_read(&SCALE), "{bytes:02x?}");
}

/// The scale under running status, with these bytes before its fifth press.
fn interrupted(bytes: &[u8]) -> Vec<u8> {
    let bare = |keys: &[u8]| keys.iter().flat_map(|&key| [0, key, 80, 100, key, 0]).collect();
    file(&[&[
        run(&SCALE[..1]),
        vec![0, 0x90, 21, 0],
        bare(&SCALE[1..4]),
        bytes.into(),
        bare(&SCALE[4..]),
    ]
    .concat()])
}

#[test]
fn a_meta_event_of_any_kind_and_length_loses_no_note() {
    for kind in (0..=0xff).filter(|&kind| kind != 0x2f) {
        for length in 0..8 {
            assert_scale(&interrupted(&meta(kind, &vec![0; length])));
        }
    }
    for (kind, data) in
        [(0x59, &b"\xee\x07"[..]), (0x58, b"\x04\xc8\x18\x08"), (0x01, b"MTrk or MThd")]
    {
        assert_scale(&interrupted(&meta(kind, data)));
    }
}

#[test]
fn system_messages_lose_no_note() {
    for message in [
        &b"\0\xf0\x05\x7e\x7f\x09\x01\xf7"[..],
        b"\0\xf0\x09\x7e\x7f\x09\x01\xf7",
        b"\0\xf0\x02\x43\x12\0\xf7\x02\x00\xf7",
        b"\0\xf7\x01\xfa",
        b"\0\xf1\x20",
        b"\0\xf2\x10\x00",
        b"\0\xf3\x01",
        b"\0\xf6",
    ] {
        assert_scale(&interrupted(message));
    }
}

#[test]
fn a_real_time_byte_may_stand_anywhere_in_an_event() {
    for byte in 0xf8..=0xfe {
        assert_scale(&interrupted(&[0, byte]));
        for place in 1..4 {
            let events = run(&SCALE);
            let stray = |event: &[u8]| [&event[..place], &[byte], &event[place..]].concat();
            assert_scale(&file(&[&events.chunks(4).flat_map(stray).collect::<Vec<_>>()]));
        }
    }
}

#[test]
fn real_time_bytes_before_delta_times_are_not_taken_for_hours_of_silence() {
    let events = |stray: &[u8]| -> Vec<u8> {
        let note = |key| [&[0, 0x90, key, 80], stray, &[0x81, 0, 0x80, key, 64]].concat();
        SCALE.into_iter().flat_map(note).collect()
    };
    for byte in 0xf8..=0xfe {
        let reading = reading(&file(&[&events(&[byte])])).unwrap();
        assert_eq!(presses(&reading), clean(&file(&[&events(&[])])));
        assert!(reading.warnings[0].contains("real-time bytes"), "{:?}", reading.warnings);
    }
    // Before a short delta time the same byte is a lawful rest of some bars.
    assert_eq!(clean(&file(&[b"\0\x90\x3c\x50\xf8\0\x3c\0"])), [(60, 0, 15_360)]);
}

#[test]
fn long_rests_that_open_like_a_real_time_byte_stay_rests() {
    const REST: u32 = 2_000_000;
    let note = |at| [(at * REST, [0x90, 60, 80]), (at * REST + 100, [0x80, 60, 0])];
    let reading = reading(&file(&[&timed([1, 2, 3, 4].map(note).as_flattened())])).unwrap();
    let starts: Vec<_> = takes(&reading).iter().map(|take| take.offset.seconds()).collect();
    assert_eq!((starts, reading.warnings), (vec![2000.0, 4000.0, 6000.0, 8000.0], vec![]));
}

#[test]
fn wrappers_and_junk_around_the_chunks_are_passed_over() {
    let plain = file(&[&run(&SCALE)]);
    let (head, body) = plain.split_at(14);
    for before in [
        &b"RIFF\0\0\0\0RMIDdata\0\0\0\0"[..],
        &[0; 128],
        b"\xef\xbb\xbf",
        b"Content-Type: audio/midi\r\n\r\n",
    ] {
        assert_scale(&[before, &plain].concat());
    }
    let makers = chunk(b"XFIH", &run(&[30, 31]));
    for junk in
        [&b"\r\n"[..], &[0; 600], &[0x1a; 7], &[0xff; 64], b"Sequenced at home, 1998", &makers]
    {
        assert_scale(&[&plain, junk].concat());
        assert_scale(&[head, junk, body].concat());
        assert_scale(&[&header(1, 2, MILLISECONDS), &track(&[])[..], junk, body].concat());
    }
    assert_scale(&[&chunk(b"MThd", &[&head[8..], &[0; 4]].concat()), body].concat());
    assert_scale(&[head, b"MTRK", &body[4..]].concat());
}

#[test]
fn wrong_counts_and_lengths_lose_no_note() {
    let (events, other) = ([&run(&SCALE), END].concat(), track(&meta(0x01, b"x")));
    for stated in (0..events.len() as u32 + 30).chain([u32::MAX, 1 << 30]) {
        let track = [b"MTrk", &stated.to_be_bytes()[..], &events].concat();
        assert_scale(&[header(0, 1, MILLISECONDS), track.clone()].concat());
        assert_scale(&[header(1, 2, MILLISECONDS), track, other.clone()].concat());
    }
    for (format, tracks) in [(0, 0), (0, 1), (1, 1), (7, 2)] {
        assert_scale(
            &[header(format, tracks, MILLISECONDS), other.clone(), track(&run(&SCALE))].concat(),
        );
    }
}

#[test]
fn the_end_mark_may_be_missing_early_or_late() {
    let with_events = |events: &[u8]| [header(0, 1, MILLISECONDS), chunk(b"MTrk", events)].concat();
    assert_scale(&with_events(&run(&SCALE)));
    assert_scale(&with_events(&[&run(&SCALE)[..], b"\xff\xff\x7f\xff\x2f\0"].concat()));
    assert_scale(&file(&[&[&run(&SCALE[..3]), END, &run(&SCALE[3..])].concat()]));
}

#[test]
fn format_2_and_joined_files_play_in_turn() {
    let (first, second) = (track(&run(&SCALE[..4])), track(&run(&SCALE[4..])));
    assert_scale(&[header(2, 2, MILLISECONDS), first.clone(), second.clone()].concat());
    let slow = track(&[meta(0x51, &[0x0f, 0x42, 0x40]), run(&SCALE[..4])].concat());
    assert_scale(&[header(0, 1, 1000), slow, header(0, 1, MILLISECONDS), second.clone()].concat());
    assert_eq!(clean(&[header(1, 2, MILLISECONDS), first, second].concat())[1], (67, 0, 100));
}

#[test]
fn every_time_code_rate_keeps_time_whatever_the_tempo() {
    for (frames, frames_a_second, millis) in
        [(24_u8, 24, 1000), (25, 25, 1000), (29, 30, 1001), (30, 30, 1000)]
    {
        let note = timed(&[(0, [0x90, 60, 80]), (frames_a_second * 80, [0x80, 60, 0])]);
        let division = u16::from_be_bytes([frames.wrapping_neg(), 80]);
        let bytes = [header(0, 1, division), track(&[meta(0x51, &[1, 0, 0]), note].concat())];
        assert_eq!(clean(&bytes.concat()), [(60, 0, millis)], "{frames}");
    }
}

#[test]
fn a_tempo_in_any_track_times_them_all() {
    let slower = [&b"\x64\xff\x51\x03"[..], &[0x0f, 0x42, 0x40]].concat();
    assert_eq!(clean(&file(&[&run(&[60, 62]), &slower])), [(60, 0, 100), (62, 100, 300)]);
}

#[test]
fn a_file_cut_at_any_byte_keeps_its_whole_presses_and_says_where() {
    let whole = file(&[&run(&SCALE)]);
    for length in 26..whole.len() - 1 {
        let reading = reading(&whole[..length]).unwrap();
        assert_eq!(presses(&reading).len(), ((length - 22 + 4) / 8).min(8), "{length}");
        let byte = length - (length - 22) % 4;
        assert!(
            reading.warnings[0].starts_with(&format!("byte {byte}: track 1")),
            "{length}: {:?}",
            reading.warnings
        );
    }
    let one_of_two = [header(1, 2, MILLISECONDS), track(&run(&SCALE))].concat();
    assert!(reading(&one_of_two).unwrap().warnings[0].contains("1 of the file's 2 tracks"));
}

#[test]
fn reading_goes_on_after_damage_and_says_where_it_was() {
    for damage in [&[0; 512][..], &[0xff; 512], b"\0\x90\x90\xc3\x85\x99\xa0"] {
        let reading = reading(&file(&[&[&run(&SCALE), damage, &run(&SCALE)].concat()])).unwrap();
        let keys: Vec<_> = presses(&reading).iter().map(|press| press.0).collect();
        assert_eq!(keys, SCALE.repeat(2), "{damage:02x?}");
        assert_eq!(
            reading.warnings,
            ["byte 86: track 1 has damaged bytes; notes may have been lost"]
        );
    }
}

#[test]
fn a_lost_byte_costs_only_the_notes_around_it() {
    let keys = SCALE.repeat(12);
    let with_running_status: Vec<_> =
        keys.iter().flat_map(|&key| [3, key, 80, 100, key, 0]).collect();
    for events in [run(&keys), [&[0, 0x90, 21, 0], &with_running_status[..]].concat()] {
        let whole = file(&[&events]);
        // Without a status byte, a track is still sound by running status.
        for lost in (200..248).filter(|&at| whole[at] < 0x80) {
            let reading = reading(&[&whole[..lost], &whole[lost + 1..]].concat()).unwrap();
            let (true_keys, false_keys): (Vec<TimedKey>, Vec<TimedKey>) =
                presses(&reading).iter().partition(|press| SCALE.contains(&press.0));
            let counts = (true_keys.len(), false_keys.len());
            assert!(matches!(counts, (94..=97, 0..=2)), "byte {lost}: {counts:?}");
            assert!(reading.warnings[0].contains("notes may have been lost"), "byte {lost}");
        }
    }
}

#[test]
fn velocities_over_127_are_taken_as_the_loudest() {
    let reading = reading(&file(&[&timed(&[(0, [0x90, 60, 140]), (9, [0x80, 60, 0])])])).unwrap();
    assert_eq!(takes(&reading)[0].notes[0].velocity.unwrap().value(), 127);
    assert_eq!((presses(&reading), reading.warnings.len()), (vec![(60, 0, 9)], 1));
}

#[test]
fn reading_stops_at_the_first_note_past_the_limit() {
    let events = [&[0, 0x90, 60, 80], &[1, 60, 80].repeat(5_000_009)[..]].concat();
    let error = reading(&file(&[&events])).unwrap_err();
    assert_eq!(error.location, Some(Location::Byte(23 + 3 * 5_000_000)), "{error}");
    assert!(error.cause.contains("5000000 notes"), "{error}");
}

#[test]
fn pedal_and_tempo_events_have_limits_too() {
    // Resetting the controllers moves all three pedals.
    let resets = [&[0, 0xb0, 121, 0], &[1, 121, 0].repeat(3_333_333)[..]].concat();
    let error = reading(&file(&[&resets])).unwrap_err();
    assert!(error.cause.contains("10000000 releases, pedal messages"), "{error}");
    let tempos = meta(0x51, &[7, 0, 0]).repeat(500_001);
    let error = reading(&file(&[&tempos, &tempos])).unwrap_err();
    assert!(error.cause.contains("1000000 changes of tempo"), "{error}");
}

#[test]
fn an_eseq_recording_is_named_with_how_to_convert_it() {
    let error = reading(b"\xfe\0\0\x80\0\0\0COM-ESEQ\0\0\x90\x3c\x50").unwrap_err();
    assert!(error.cause.contains("E-SEQ") && error.cause.contains("convert"), "{error}");
}

#[test]
fn a_recorders_empty_stub_has_no_takes() {
    assert_eq!(clean(&header(0, 1, 480)), []);
    assert_eq!(clean(&file(&[&timed(&[(0, [0xb0, 64, 127])])])), []);
}

#[test]
fn what_cannot_be_timed_or_found_is_refused_with_its_byte() {
    let body = track(&run(&SCALE));
    for (bytes, byte, cause) in [
        ([header(0, 1, 0), body.clone()].concat(), 12, "time division"),
        ([header(0, 1, 0xe700), body.clone()].concat(), 12, "time division"),
        (header(0, 1, 96)[..9].to_vec(), 9, "inside its MIDI header"),
        (body.clone(), 0, "MThd"),
        (file(&[&run(&SCALE)])[..24].to_vec(), 22, "no note can be read"),
    ] {
        let error = reading(&bytes).unwrap_err();
        assert!(
            error.location == Some(Location::Byte(byte)) && error.cause.contains(cause),
            "{error}"
        );
    }
    let held = timed(&[(0, [0x90, 60, 80]), (0x0fff_ffff, [0x80, 60, 0])]);
    assert!(
        reading(&[header(0, 1, 24), track(&held)].concat()).unwrap_err().cause.contains("30 days")
    );
}
