use super::*;
use crate::analysis::travel::travel;
use crate::model::Hand::{self, Left, Right};
use crate::model::{Finger, FingerSource};

fn by(hand: Hand, notes: Vec<Note>) -> Vec<Note> {
    notes.into_iter().map(|note| Note { hand: Some(hand), ..note }).collect()
}

fn digits(found: &[Fingering]) -> String {
    found.iter().map(|found| found.finger.digit().to_string()).collect()
}

fn fingered(hand: Hand, notes: Vec<Note>) -> String {
    digits(&estimate(&by(hand, notes)))
}

fn strikes(notes: Vec<Note>, span: HandSpan) -> Vec<u32> {
    finger(&by(Right, notes), span).iter().map(|found| found.strike).collect()
}

/// Each major scale's tonic, and the fingers of the left and right hands from it, going up.
const MAJOR_SCALES: [(&str, [&str; 2]); 12] = [
    ("C4", ["1432132", "1231234"]),
    ("G3", ["1432132", "1231234"]),
    ("D4", ["1432132", "1231234"]),
    ("A3", ["1432132", "1231234"]),
    ("E4", ["1432132", "1231234"]),
    ("B3", ["1321432", "1231234"]),
    ("F#4", ["4321321", "2341231"]),
    ("Db4", ["3214321", "2312341"]),
    ("Ab3", ["3214321", "3412312"]),
    ("Eb4", ["3214321", "3123412"]),
    ("Bb3", ["3214321", "4123123"]),
    ("F4", ["1432132", "1234123"]),
];

/// Every major scale in either hand, up and down, with the fingers that scale books teach.
fn taught_scales(octaves: u8, step: i64) -> impl Iterator<Item = (Vec<Note>, Vec<Finger>)> {
    MAJOR_SCALES.into_iter().flat_map(move |(tonic, cycles)| {
        Hand::BOTH.map(|hand| {
            let scale = major_scale(keys(tonic)[0] - if hand == Left { 24 } else { 12 }, octaves);
            let mut cycle: Vec<_> =
                cycles[hand.index()].bytes().cycle().take(scale.len()).collect();
            // The thumb does not pass under for the last note outward.
            let (end, next) =
                if hand == Left { (0, 1) } else { (scale.len() - 1, scale.len() - 2) };
            cycle[end] = if cycle[end] == b'1' { cycle[next] + 1 } else { cycle[end] };
            let taught: Vec<_> =
                cycle.iter().flat_map(|digit| Finger::of(hand, digit - b'0')).collect();
            (by(hand, line(&up_and_down(&scale), step)), up_and_down(&taught))
        })
    })
}

#[test]
fn major_scales_get_their_standard_fingering_but_for_the_turn_and_the_ends() {
    for (octaves, step) in [(2, 150), (2, 600), (4, 100), (3, 300)] {
        for (notes, taught) in taught_scales(octaves, step) {
            let (found, last) = (estimate(&notes), notes.len() - 1);
            // Books differ on the note next to an end too: A flat major starts 2 3 or 3 4.
            let is_free = |at: usize| [0, last / 2, last].iter().any(|end| end.abs_diff(at) <= 1);
            let is_wrong = |at: usize| !is_free(at) && found[at].finger != taught[at];
            assert!(!(0..=last).any(is_wrong), "{:?} {step}: {}", notes[0], digits(&found));
        }
    }
}

#[test]
fn estimated_travel_in_scales_is_within_a_tenth_of_travel_by_the_taught_fingers() {
    let (mut estimated, mut written) = ([0.0; 10], [0.0; 10]);
    for (notes, taught) in taught_scales(2, 150) {
        let write = |(note, finger): (&Note, Finger)| Note { finger: Some(finger), ..*note };
        let printed: Vec<_> = notes.iter().zip(taught).map(write).collect();
        for (sums, notes) in [(&mut estimated, notes), (&mut written, printed)] {
            let presses: Vec<_> = notes.iter().map(|note| note.key).zip(estimate(&notes)).collect();
            sums.iter_mut().zip(travel(&presses)).for_each(|(sum, moved)| *sum += moved.inches());
        }
    }
    for (estimated, written) in estimated.into_iter().zip(written) {
        assert!((estimated / written - 1.0).abs() < 0.1, "{estimated} against {written}");
    }
}

#[test]
fn five_neighbouring_keys_lie_under_the_hand() {
    let exercise = || line(&keys("C4 D4 E4 F4 G4 F4 E4 D4 C4"), 300);
    assert_eq!(fingered(Right, exercise()), "123454321");
    assert_eq!(fingered(Left, exercise()), "543212345");
}

#[test]
fn an_arpeggio_passes_the_thumb_under() {
    let arpeggio = line(&up_and_down(&keys("C4 E4 G4 C5 E5 G5 C6")), 150);
    assert_eq!(fingered(Right, arpeggio), "1231235321321");
}

#[test]
fn a_chromatic_scale_has_no_thumb_or_little_finger_on_a_black_key() {
    let notes = line(&up_and_down(&(60..=84).collect::<Vec<_>>()), 150);
    for hand in Hand::BOTH {
        let found = fingered(hand, notes.clone());
        let mut on_black = found.chars().zip(&notes).filter(|(_, note)| note.key.is_black());
        assert!(on_black.all(|(digit, _)| "234".contains(digit)), "{found}");
    }
}

#[test]
fn common_chords_get_their_usual_shapes() {
    assert_eq!(fingered(Right, chords("C4 C5, D4 D5", 500)), "1515");
    assert_eq!(fingered(Right, chords("C4 E4 G4 C5", 500)), "1235");
    assert_eq!(fingered(Left, chords("C3 E3 G3", 500)), "531");
}

#[test]
fn a_repeated_chord_and_a_trill_keep_their_fingers() {
    let repeated = fingered(Left, chords(&["D3 F3"; 8].join(","), 300));
    assert_eq!(repeated, repeated[..2].repeat(8));
    let trill = fingered(Right, line(&keys("D5 E5").repeat(8), 80));
    assert_eq!(trill[2..14], trill[2..4].repeat(6));
}

#[test]
fn a_written_finger_is_kept_and_guides_its_neighbours() {
    for (digit, expected) in [(2, "12321"), (3, "23432"), (4, "34543")] {
        let mut notes = by(Right, line(&keys("C4 D4 E4 D4 C4"), 300));
        notes[1].finger = Finger::of(Right, digit);
        let found = estimate(&notes);
        assert_eq!(digits(&found), expected);
        let written = found.iter().map(|found| found.source == FingerSource::Written);
        assert!(written.eq([false, true, false, false, false]));
    }
}

#[test]
fn the_thumb_takes_two_neighbouring_keys_of_a_six_note_chord() {
    let chord = || chords("C4 D4 F4 G4 B4 D5", 500);
    assert_eq!(fingered(Right, chord()), "112345");
    assert_eq!(strikes(chord(), HandSpan::MEDIUM), [0; 6]);
}

#[test]
fn a_chord_too_wide_for_the_hand_is_two_strikes() {
    let tenth = || chords("C4 G4 E5", 500);
    assert_eq!(strikes(tenth(), HandSpan::MEDIUM), [0, 0, 0]);
    assert_eq!(strikes(tenth(), HandSpan::SMALL), [0, 0, 1]);
}

#[test]
fn a_small_hand_takes_an_interval_with_fingers_farther_apart() {
    let gap = |span| {
        let found = finger(&by(Right, chords("C4 G4", 500)), HandSpan::new(span).unwrap());
        found[1].finger.digit() - found[0].finger.digit()
    };
    assert!(gap(130) > gap(300), "{} and {}", gap(130), gap(300));
}

#[test]
fn an_uneven_chord_is_one_strike_and_a_fast_run_is_not() {
    let uneven = vec![note(64, 0, 500), note(60, 7, 500), note(67, 52, 450)];
    assert_eq!(strikes(uneven, HandSpan::MEDIUM), [0, 0, 0]);
    assert_eq!(strikes(line(&keys("C4 D4 E4 F4"), 30), HandSpan::MEDIUM), [0, 1, 2, 3]);
}

#[test]
fn a_rolled_chord_goes_across_the_hand() {
    let rolled = (0..).zip(keys("C4 E4 G4 C5")).map(|(at, key)| note(key, 70 * at, 900 - 70 * at));
    assert_eq!(fingered(Right, rolled.collect()), "1235");
}

#[test]
fn overlapping_legato_is_fingered_as_clean_playing_is() {
    let clean = line(&up_and_down(&major_scale(60, 2)), 150);
    let overlap = |note: &Note| Note { release: note.release + Micros::from_millis(26), ..*note };
    assert_eq!(fingered(Right, clean.iter().map(overlap).collect()), fingered(Right, clean));
}

#[test]
fn a_held_key_keeps_its_finger_unless_the_hand_runs_out() {
    let held = |names| -> Vec<Note> {
        let hold = |note: Note| Note { release: Micros::from_secs(4), ..note };
        line(&keys(names), 300).into_iter().map(hold).collect()
    };
    assert_eq!(fingered(Right, held("C4 D4 E4 F4 G4")), "12345");
    assert_eq!(
        strikes(held("C4 D4 E4 F4 G4 A4 B4 C5"), HandSpan::MEDIUM),
        [0, 1, 2, 3, 4, 5, 6, 7]
    );
}
