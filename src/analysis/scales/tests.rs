//! Exercises as people play them, and music that only resembles them.

use super::find;
use crate::model::{
    Finger, FingerSource, Fingering, Hand, Key, Micros, Note, NoteNames, PlayedNote, Scale,
    ScaleKind, ScaleTally,
};

const C_MAJOR: Scale = Scale { kind: ScaleKind::Major, tonic: 0 };

/// Onsets in milliseconds, and keys.
type Line = Vec<(i64, u8)>;

/// The keys from `from`, `octaves` up (or down, if negative) and back.
fn keys(scale: Scale, from: u8, octaves: i32) -> Vec<u8> {
    let to = (i32::from(from) + 12 * octaves) as u8;
    let way = |rising: bool| -> Vec<u8> {
        let is_in = |key: &u8| scale.kind.degrees(rising).contains(&((key - scale.tonic) % 12));
        let keys = (from.min(to)..=from.max(to)).filter(is_in);
        if rising { keys.collect() } else { keys.rev().collect() }
    };
    [&way(octaves > 0), &way(octaves < 0)[1..]].concat()
}

fn line(keys: &[u8], start: i64, step: i64) -> Line {
    (0..).zip(keys).map(|(at, &key)| (start + at * step, key)).collect()
}

fn jittered(line: Line, deviation: f64, random: &mut fastrand::Rng) -> Line {
    let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    line.into_iter().map(|(at, key)| (at + (normal() * deviation) as i64, key)).collect()
}

fn found(lines: &[Line]) -> Vec<(Scale, ScaleTally)> {
    let mut presses = lines.concat();
    presses.sort();
    presses.dedup();
    let finger = Finger::of(Hand::Right, 2).unwrap();
    let note = |(at, key)| {
        let note = Note::new(
            Key::new(key).unwrap(),
            Micros::from_millis(at),
            Micros::from_millis(at + 80),
        );
        PlayedNote::new(&note, Fingering { finger, source: FingerSource::Estimated, strike: 0 })
    };
    find(&presses.into_iter().map(note).collect::<Vec<_>>()).into_iter().collect()
}

fn runs(lines: &[Line]) -> Vec<(Scale, i64, i64)> {
    found(lines).into_iter().map(|(scale, tally)| (scale, tally.runs, tally.presses)).collect()
}

#[test]
fn every_kind_is_named_on_every_tonic_with_one_hand_or_two_at_any_pace() {
    let mut random = fastrand::Rng::with_seed(1);
    for scale in
        ScaleKind::ALL.into_iter().flat_map(|kind| (0..12).map(move |tonic| Scale { kind, tonic }))
    {
        for (octaves, step) in [(1, 1000), (1, 250), (2, 150), (3, 90), (-2, 200)] {
            let from = 60 + scale.tonic;
            let mut hand = |from, octaves| {
                jittered(line(&keys(scale, from, octaves), 0, step), 8.0, &mut random)
            };
            let (right, left) = (hand(from, octaves), hand(from - 12, octaves));
            let outer = hand(from + 12, octaves.abs().min(2));
            let contrary = hand(from - 12, -octaves.abs().min(2));
            for lines in [vec![right.clone()], vec![right, left], vec![outer, contrary]] {
                assert_eq!(runs(&lines), [(scale, 1, lines.concat().len() as i64)], "{lines:?}");
            }
        }
    }
}

#[test]
fn hands_may_start_on_one_key_or_a_third_sixth_or_tenth_apart() {
    let a_minor = Scale { kind: ScaleKind::NaturalMinor, tonic: 9 };
    for (scale, (left, down), right) in [
        (C_MAJOR, (60, -2), 60),
        (C_MAJOR, (48, 2), 52),
        (C_MAJOR, (52, 2), 60),
        (C_MAJOR, (48, 2), 64),
        (a_minor, (48, 2), 57),
    ] {
        let lines = [line(&keys(scale, left, down), 0, 150), line(&keys(scale, right, 2), 0, 150)];
        let named: Vec<_> =
            runs(&lines).into_iter().map(|(scale, runs, _)| (scale, runs)).collect();
        assert_eq!(named, [(scale, 1)], "{left} {right}");
    }
}

#[test]
fn slips_stops_and_false_starts_belong_to_their_run() {
    let clean = keys(C_MAJOR, 60, 2);
    let mut slipped = clean.clone();
    slipped[3] = 66;
    slipped.remove(9);
    slipped.insert(20, 70);
    let false_start = [line(&clean[..5], 0, 200), line(&clean, 2000, 200)];
    let going_back = [line(&clean[..11], 0, 200), line(&clean[8..], 4000, 200)];
    for lines in [&[line(&slipped, 0, 200)][..], &false_start, &going_back] {
        assert_eq!(runs(lines), [(C_MAJOR, 1, lines.concat().len() as i64)], "{lines:?}");
    }
}

#[test]
fn runs_without_a_break_are_told_apart_and_a_cadence_closes_one() {
    let g_major = Scale { tonic: 7, ..C_MAJOR };
    let once = keys(C_MAJOR, 60, 2);
    let unbroken = [&once[..], &once[1..], &keys(g_major, 67, 2)].concat();
    let chords = [[48, 67, 72, 76], [50, 66, 69, 74], [43, 67, 71, 74]];
    let cadence = (0..).zip(chords).flat_map(|(at, chord)| line(&chord, 13_000 + 400 * at, 0));
    let lines = [line(&unbroken, 0, 150), cadence.collect()];
    assert_eq!(runs(&lines), [(C_MAJOR, 2, 57), (g_major, 1, 29 + 12)]);

    let contrary = [2, -2].map(|octaves| {
        let once = keys(C_MAJOR, 60, octaves);
        line(&[&once[..], &once[1..], &once[1..]].concat(), 0, 150)
    });
    assert_eq!(runs(&contrary), [(C_MAJOR, 3, 2 * 85 - 4)]);
}

#[test]
fn a_run_inside_a_piece_or_of_no_known_scale_is_no_exercise() {
    let mut random = fastrand::Rng::with_seed(2);
    let tune: Vec<u8> = (0..60).map(|_| random.u8(50..80)).collect();
    let run = keys(C_MAJOR, 60, 2);
    assert_eq!(runs(&[line(&[&tune[..], &run, &tune].concat(), 0, 150)]), []);
    let apart = [line(&tune, 0, 150), line(&run, 10_000, 150), line(&tune, 15_500, 150)];
    assert_eq!(runs(&apart), [(C_MAJOR, 1, 29)]);

    let pentatonic = [60, 62, 64, 67, 69, 72, 74, 76, 79, 81, 84];
    let five_fingers = [60, 62, 64, 65, 67, 65, 64, 62].repeat(6);
    let dorian = keys(C_MAJOR, 62, 2);
    for keys in [&pentatonic[..], &five_fingers, &dorian, &[], &[60]] {
        assert_eq!(runs(&[line(keys, 0, 150)]), [], "{keys:?}");
    }
}

/// Twenty runs of two hands, 150 ms to a step.
fn drilled(mut alter: impl FnMut(Line) -> Line) -> ScaleTally {
    let starts = (0..20).flat_map(|run| [(run * 8000, 48), (run * 8000, 60)]);
    let lines: Vec<_> =
        starts.map(|(at, from)| alter(line(&keys(C_MAJOR, from, 2), at, 150))).collect();
    let [(C_MAJOR, tally)] = &found(&lines)[..] else { panic!("{:?}", runs(&lines)) };
    assert_eq!(tally.runs, 20);
    tally.clone()
}

#[test]
fn unevenness_follows_jitter_but_not_a_change_of_pace() {
    let mut random = fastrand::Rng::with_seed(3);
    for jitter in [0.0, 10.0, 30.0] {
        let tally = drilled(|line| jittered(line, jitter, &mut random));
        // A step is the difference of two onsets, each with its own jitter.
        let expected = jitter * 2_f64.sqrt();
        assert!((tally.unevenness_ms().unwrap() - expected).abs() <= 0.1 * expected, "{tally:?}");
        assert!((tally.notes_per_minute().unwrap() - 400.0).abs() < 5.0);
        assert_eq!(tally.late_step(), None);
    }
    let slowing = drilled(|line| (0..).zip(line).map(|(n, (at, key))| (at + n * n, key)).collect());
    assert!(slowing.unevenness_ms().unwrap() < 3.0);
}

#[test]
fn a_late_thumb_is_named() {
    let mut random = fastrand::Rng::with_seed(4);
    let tally = drilled(|mut line| {
        if line[0].1 == 60 {
            [3, 10].into_iter().for_each(|at| line[at].0 += 30);
        }
        jittered(line, 8.0, &mut random)
    });
    let late = tally.late_step().unwrap();
    assert_eq!((late.hand, late.rising, late.degree), (Hand::Right, true, 5));
    assert!((25_000..35_000).contains(&late.delay.0), "{late:?}");
}

#[test]
fn notes_are_spelled_as_their_scale_writes_them() {
    let spelled = |kind: ScaleKind, tonic, names| {
        let name = |&degree: &u8| Scale { kind, tonic }.note_name(degree, names);
        kind.degrees(true).iter().map(name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(spelled(ScaleKind::Major, 1, NoteNames::Letters), "Db Eb F Gb Ab Bb C");
    assert_eq!(spelled(ScaleKind::HarmonicMinor, 8, NoteNames::Letters), "G# A# B C# D# E F##");
    assert_eq!(spelled(ScaleKind::MinorArpeggio, 10, NoteNames::Solfege), "Sib Reb Fa");
}
