use super::*;
use crate::model::Hand::{self, Left, Right};

fn hands(notes: &[Note], span: HandSpan) -> Vec<Hand> {
    finger(notes, span).iter().map(|found| found.finger.hand()).collect()
}

/// Merges two parts, as a recording does, and checks that they are told apart again.
#[track_caller]
fn assert_shared(left: &[Note], right: &[Note]) {
    let left = left.iter().map(|&note| (note, Left));
    let mut both: Vec<_> = left.chain(right.iter().map(|&note| (note, Right))).collect();
    both.sort_by_key(|(note, _)| note.onset);
    let (notes, expected): (Vec<_>, Vec<_>) = both.into_iter().unzip();
    assert_eq!(hands(&notes, HandSpan::MEDIUM), expected);
}

fn moved(notes: &[Note], semitones: i32, millis: i64) -> Vec<Note> {
    let later = Micros::from_millis(millis);
    let moved = |note: &Note| {
        Note::new(note.key.transposed(semitones).unwrap(), note.onset + later, note.release + later)
    };
    notes.iter().map(moved).collect()
}

fn alberti_bass() -> Vec<Note> {
    line(&keys("C3 G3 E3 G3 C3 G3 E3 G3 D3 G3 F3 G3 C3 G3 E3 G3").repeat(2), 200)
}

fn tune() -> Vec<Note> {
    line(&keys("C4 E4 G4 E4 F4 D4 E4 C4").repeat(2), 400)
}

#[test]
fn a_tune_and_its_accompaniment_are_told_apart_in_any_register() {
    // At either extreme both hands are on one side of middle C.
    for semitones in [-14, 0, 12, 24] {
        assert_shared(&moved(&alberti_bass(), semitones, 0), &moved(&tune(), semitones, 0));
    }
}

#[test]
fn scales_an_octave_or_a_sixth_apart_keep_their_hands_across_the_keyboard() {
    let scale = major_scale(36, 5);
    for steps in [7, 5] {
        let [left, right] = [0, steps].map(|from| line(&up_and_down(&scale[from..][..29]), 150));
        assert_shared(&left, &right);
    }
}

#[test]
fn a_scale_alone_stays_in_one_hand_across_middle_c() {
    for (tonic, octaves) in [(36, 4), (43, 2), (48, 2)] {
        assert_shared(&line(&up_and_down(&major_scale(tonic, octaves)), 150), &[]);
    }
    for (tonic, octaves) in [(48, 4), (55, 2), (60, 1)] {
        assert_shared(&[], &line(&up_and_down(&major_scale(tonic, octaves)), 150));
    }
}

#[test]
fn chords_practised_by_one_hand_are_not_shared_out() {
    assert_shared(&chords(&["C3 E3 G3, C3 F3 A3, B2 F3 G3, C3 E3 G3"; 4].join(","), 600), &[]);
    assert_shared(&[], &chords(&["E4 G4 C5, F4 A4 C5, D4 G4 B4, E4 G4 C5"; 4].join(","), 600));
}

#[test]
fn wide_or_full_chords_in_one_hand_are_not_shared_out() {
    let four_times = |names| chords(&[names; 4].join(","), 600);
    assert_shared(&four_times("C2 C3, F2 F3, G2 G3, C2 C3"), &[]);
    assert_shared(&four_times("C3 E3 G3 C4, C3 F3 A3 C4, B2 D3 G3 B3"), &[]);
    assert_shared(&four_times("F3 A3 C4, F3 Bb3 D4, E3 G3 C4"), &[]);
    assert_shared(&[], &four_times("C4 E4 G4 C5, C4 F4 A4 C5, D4 G4 B4 D5"));
    assert_shared(&[], &four_times("C4 E4 G4, C4 F4 A4, B3 F4 G4"));
}

#[test]
fn a_slow_scale_in_octaves_takes_both_hands() {
    for (octaves, step) in [(1, 400), (2, 370), (2, 600), (2, 1000)] {
        let left = line(&up_and_down(&major_scale(48, octaves)), step);
        assert_shared(&left, &moved(&left, 12, 0));
    }
}

#[test]
fn an_arpeggio_in_octaves_takes_both_hands() {
    let left = line(&up_and_down(&keys("C3 E3 G3 C4 E4 G4 C5")).repeat(2), 200);
    assert_shared(&left, &moved(&left, 12, 0));
}

#[test]
fn hands_practised_in_turn_are_each_recognised() {
    assert_shared(&alberti_bass(), &moved(&tune(), 0, 10_000));
}

#[test]
fn a_rolled_chord_is_shared_as_a_struck_one_is() {
    for gap in [0, 25, 60] {
        let rolled = |names: &str, first: i64| -> Vec<Note> {
            let once = |start: i64| {
                let roll = move |(at, key)| note(key, start + at * gap, 1400 - at * gap);
                (first..).zip(keys(names)).map(roll)
            };
            [0, 1500, 3000, 4500].into_iter().flat_map(once).collect()
        };
        assert_shared(&rolled("C3 G3 C4", 0), &rolled("G4 C5 E5 G5", 3));
        assert_shared(&rolled("C2 G2 E3", 0), &rolled("E4 G4 C5", 3));
    }
}

#[test]
fn given_hands_are_kept_and_guide_the_rest() {
    let mut notes = tune();
    assert_eq!(hands(&notes, HandSpan::MEDIUM), [Right; 16]);
    notes[5].hand = Some(Left);
    assert_eq!(hands(&notes, HandSpan::MEDIUM), [Left; 16]);

    let mut crossed = chords("C2 C6, D2 D6", 500);
    (crossed[0].hand, crossed[1].hand) = (Some(Right), Some(Left));
    assert_eq!(hands(&crossed, HandSpan::MEDIUM)[..2], [Right, Left]);
}

#[test]
fn a_small_hand_shares_a_stretch_that_a_large_one_takes_alone() {
    let notes = chords(&["C3 E3 Bb3, C3 F3 A3"; 3].join(","), 400);
    assert!(hands(&notes, HandSpan::new(120).unwrap())[..3].contains(&Right));
    assert_eq!(hands(&notes, HandSpan::LARGE), [Left; 18]);
}
