//! The files that phones and recorders write, and their dates.

use std::path::Path;

use super::*;

fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sounds").join(name)).unwrap()
}

#[test]
fn every_format_gives_the_same_notes_and_the_date_in_its_tag() {
    let tones = midi::melody(&[69, 72, 76], 400);
    for extension in ["wav", "flac", "mp3", "ogg", "opus", "m4a", "qta", "mp4", "3gp"] {
        let log = listening();
        log.write(&format!("phone/Memo.{extension}"), sample(&format!("tones.{extension}")));
        log.ok(&format!("import phone {HEARD}"));
        assert_heard(&log, &tones);
        let started = &log.column("export performances", "started_at")[0];
        assert!(started.starts_with("2026-03-02T18:30:00"), "{extension}: {started}");
    }
}

#[test]
fn the_flag_or_the_name_dates_a_recording_before_its_tag_does() {
    for (name, flags, day) in
        [("Memo", "--at 2025-01-05", "2025-01-05"), ("2024-07-09", "", "2024-07-09")]
    {
        let log = listening();
        log.write(&format!("{name}.mp3"), sample("tones.mp3"));
        log.ok(&format!("import {name}.mp3 {flags} {HEARD}"));
        assert!(log.column("export performances", "started_at")[0].starts_with(day));
    }
}

#[test]
fn each_phones_header_gives_the_start_even_where_the_name_gives_the_day() {
    for (name, file) in [
        ("Lesson 2026-03-02.m4a", "tones.m4a"),
        ("Voice 001.m4a", "android.m4a"),
        ("IMG_0042.MOV", "shared.mov"),
    ] {
        let log = listening();
        log.write(name, sample(file));
        log.ok(&format!("import '{name}' {HEARD}"));
        let started = &log.column("export performances", "started_at")[0];
        assert!(started.starts_with("2026-03-02T18:30:00"), "{name}: {started}");
    }
}

#[test]
fn a_wav_file_is_read_to_its_real_end_and_no_further() {
    let (played, seconds) = (tune(10, 1, 70), 20);
    let whole = sound(&played, seconds);
    let stating = |seconds: u32| {
        let (mut bytes, len) = (whole.clone(), seconds * RATE * 2);
        bytes[4..8].copy_from_slice(&(len + 36).to_le_bytes());
        bytes[40..44].copy_from_slice(&len.to_le_bytes());
        bytes
    };
    let with_a_chunk_after = [&whole[..], b"junk", &8000_u32.to_le_bytes(), &[0x70; 8000]].concat();
    for bytes in [stating(5), stating(0), with_a_chunk_after] {
        let log = listening();
        log.write("2026-03-02.wav", bytes);
        assert_eq!(log.run(&format!("import 2026-03-02.wav {HEARD}")).stderr, "");
        assert_heard(&log, &played);
    }
}

#[test]
fn floating_point_sound_is_heard_at_any_level() {
    let played = tune(11, 1, 12);
    for gain in [1e-10, 1e-2, 1e4] {
        let log = listening();
        let mut samples: Vec<_> =
            tones(&played, 5).iter().map(|&at| f32::from(at) * gain).collect();
        samples[..2].copy_from_slice(&[f32::NAN, f32::INFINITY]);
        log.write("field.wav", wav(samples, hound::SampleFormat::Float, RATE));
        log.ok(&format!("import field.wav {HEARD}"));
        assert_heard(&log, &played);
    }
}

#[test]
fn an_albums_track_is_imported_only_by_name() {
    let log = listening();
    log.write("phone/03 Nocturne.mp3", sample("album.mp3"));
    assert!(log.run(&format!("import phone {HEARD}")).stderr.contains("track of an album"));
    assert_eq!((log.presses(), calls(&log).len()), (0, 0));
    log.ok(&format!("import 'phone/03 Nocturne.mp3' {HEARD}"));
    assert_eq!(log.presses(), 3);
}

#[test]
fn sound_that_cannot_be_decoded_says_why_and_what_is_cut_off_gives_its_start() {
    let (log, played) = (listening(), tune(8, 0, 16));
    for (name, bytes, cause) in [
        ("phone/memo.wma", sample("windows.wma"), "ffmpeg"),
        ("cut.m4a", sample("tones.m4a")[..3000].to_vec(), "cut.m4a: "),
        ("empty.wav", sound(&[], 0), "no sound"),
    ] {
        log.write(name, bytes);
        let said = log.fails(&format!("import {name} {HEARD}"));
        assert!(said.contains(cause), "{said}");
    }
    let said = log.fails(&format!("import phone {HEARD}"));
    assert!(said.contains("memo.wma") && said.contains("ffmpeg"), "{said}");
    assert!(calls(&log).is_empty());

    log.write("cut.wav", &sound(&played, 4)[..44 + 2 * 2 * RATE as usize]);
    let outcome = log.run(&format!("import cut.wav {HEARD}"));
    assert!(outcome.stderr.contains("ends before its stated length"), "{outcome:?}");
    assert_heard(&log, &played[..8]);
}
