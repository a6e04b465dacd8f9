//! Playing in another key, and playing from a lead sheet.

use super::learner::*;
use crate::model::{Finger, Following, Hand, Hands, Harmony, Note, Passage, Quarters, Score};

fn moved(notes: &[Note], semitones: i8) -> Vec<Note> {
    let moved = |note: &Note| Note { key: note.key.transposed(semitones.into()).unwrap(), ..*note };
    notes.iter().map(moved).collect()
}

fn bars_of(found: &Following) -> Vec<u32> {
    found.placements.iter().map(|placed| placed.unwrap().bar).collect()
}

fn mistakes(found: &Following) -> (u32, u32) {
    let bars = || found.bars[0].1.iter();
    (bars().map(|bar| bar.slips).sum(), bars().map(|bar| bar.missed).sum())
}

/// The melody from bar `from` on, under the major chords that `LeftHand` plays.
fn lead_sheet(tune: &str, from: u32) -> Score {
    let mut sheet = score(tune, LeftHand::Bass);
    for bass in sheet.notes.iter().filter(|it| it.note.hand == Some(Hand::Left)) {
        let root = bass.note.key.number() % 12;
        let tones = [0, 4, 7].iter().map(|step| 1 << ((root + step) % 12)).sum();
        sheet.harmonies.push(Harmony { start: bass.start, bass: root, tones });
    }
    sheet.notes.retain(|it| it.note.hand == Some(Hand::Right) && it.bar + 1 >= from);
    sheet
}

#[test]
fn a_song_in_another_key_or_octave_has_its_bars_and_no_mistakes() {
    let [mut doodle, ode] = [YANKEE_DOODLE, ODE].map(|tune| score(tune, LeftHand::Bass));
    doodle.notes[1].note.finger = Finger::new(6);
    let learner = Learner::at(0.6).plays(&doodle, 1..=16, Hands::Both).stops();
    let learner = learner.plays(&doodle, 9..=16, Hands::Right);
    let known = repertoire([&doodle, &ode]);
    for semitones in [-12, -5, 1, 7, 24] {
        let notes = moved(&learner.notes, semitones);
        for found in [known.follow(&notes), known.follow_song(&notes, FIRST)] {
            assert_eq!(found.passages, [Passage { semitones, ..passage(FIRST, 0..notes.len()) }]);
            assert_eq!(bars_of(&found), learner.bars);
            assert_eq!(mistakes(&found), (0, 0));
            let finger = found.placements[1].unwrap().matched.unwrap().finger;
            assert_eq!(finger.is_some(), semitones % 12 == 0);
        }
    }
}

#[test]
fn a_change_of_key_begins_a_new_passage() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Bass);
    let learner = Learner::at(0.6).plays(&doodle, 1..=16, Hands::Both).stops();
    let mut notes = learner.plays(&doodle, 1..=16, Hands::Both).notes;
    let second = notes.split_off(doodle.notes.len());
    notes.extend(moved(&second, 2));
    let found = repertoire([&doodle]).follow(&notes).passages;
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| (it.notes.start, it.semitones))),
        [(0, 0), (second.len(), 2)]
    );
}

#[test]
fn a_lead_sheet_is_followed_under_any_accompaniment_and_in_any_key() {
    let known = repertoire(&[YANKEE_DOODLE, ODE].map(|tune| lead_sheet(tune, 1)));
    for left in [LeftHand::Silent, LeftHand::Bass, LeftHand::Alberti] {
        let learner = Learner::at(0.7).plays(&score(YANKEE_DOODLE, left), 1..=16, Hands::Both);
        for semitones in [0, 12, -3] {
            let notes = moved(&learner.notes, semitones);
            for found in [known.follow(&notes), known.follow_song(&notes, FIRST)] {
                let whole = Passage { semitones, ..passage(FIRST, 0..notes.len()) };
                assert_eq!(found.passages, [whole], "{left:?}");
                assert_eq!(bars_of(&found), learner.bars, "{left:?}");
                assert_eq!(mistakes(&found), (0, 0), "{left:?}");
            }
        }
    }
}

#[test]
fn an_introduction_is_followed_by_its_chords_and_a_wrong_key_of_the_melody_is_a_slip() {
    let mut played = score(YANKEE_DOODLE, LeftHand::Alberti);
    played.notes.retain(|it| it.note.hand == Some(Hand::Left) || it.bar >= 2);
    let wrong = played.notes.iter_mut().rfind(|it| it.start == Quarters::ratio(21, 1)).unwrap();
    wrong.note.key = key(63);
    let learner = Learner::at(0.7).plays(&played, 1..=16, Hands::Both);
    let found = repertoire([&lead_sheet(YANKEE_DOODLE, 3)]).follow(&learner.notes);
    assert_eq!(bars_of(&found), learner.bars);
    assert_eq!(mistakes(&found), (1, 1));
}

#[test]
fn another_tune_is_unknown_in_every_key_and_over_the_same_chords() {
    let tunes = [ODE, LIGHTLY_ROW, AUNT_RHODY, YANKEE_DOODLE];
    for (tune, other) in tunes.into_iter().zip(tunes.into_iter().cycle().skip(1)) {
        for left in [LeftHand::Silent, LeftHand::Alberti] {
            let notes = Learner::at(0.6).plays(&score(other, left), 1..=16, Hands::Both).notes;
            for known in [score(tune, left), lead_sheet(tune, 1)] {
                assert_eq!(repertoire([&known]).follow(&moved(&notes, 5)).passages, []);
            }
        }
    }
}
