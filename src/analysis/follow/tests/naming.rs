//! Which song and which bar each note is given.

use std::sync::Arc;

use super::learner::*;
use crate::analysis::follow::{MOST_SCANS, Repertoire, score_of_take};
use crate::model::{
    Finger, Following, Format, Hand, Hands, Micros, Note, Quarters, Score, SongId, Take, TempoMap,
    Ticks,
};

const STYLES: [LeftHand; 3] = [LeftHand::Silent, LeftHand::Bass, LeftHand::Alberti];

fn bars_of(following: &Following) -> Vec<u32> {
    following.placements.iter().map(|found| found.map_or(u32::MAX, |found| found.bar)).collect()
}

/// The song as it comes from a MIDI file with no hands in it, or from fingered text.
fn added_as(score: &Score, format: Format) -> Score {
    let notes = score.notes.iter().map(|written| written.note);
    let take = if format == Format::Midi {
        let tempo = vec![(Ticks(0), Micros::from_secs_f64(WRITTEN_BEAT))];
        let tempo_map = Some(Arc::new(TempoMap::new(Quarters::PARTS, tempo, Vec::new())));
        let notes = notes.map(|note| Note { hand: None, ..note }).collect();
        Take { notes, tempo_map, ..Take::default() }
    } else {
        Take { notes: notes.collect(), ..Take::default() }
    };
    score_of_take(&take, format)
}

#[test]
fn a_tune_is_followed_at_any_tempo_however_it_was_added_and_whatever_else_is_known() {
    for left in STYLES {
        let [ode, row, rhody] = [ODE, LIGHTLY_ROW, AUNT_RHODY].map(|tune| score(tune, left));
        for added in [ode.clone(), added_as(&ode, Format::Midi), added_as(&ode, Format::Fingered)] {
            for known in [repertoire([&added]), repertoire([&added, &row, &rhody])] {
                for beat in [0.2, 0.6, 3.0] {
                    let notes = Learner::at(beat).plays(&ode, 1..=16, Hands::Both).notes;
                    let found = known.follow(&notes);
                    assert_eq!(found.passages, [passage(FIRST, 0..notes.len())]);
                    let written: Vec<u32> = added.notes.iter().map(|note| note.bar).collect();
                    assert_eq!(bars_of(&found), written, "{left:?} at {beat}");
                }
            }
        }
    }
}

#[test]
fn excerpts_restarts_and_single_hands_are_one_passage_with_every_bar_right() {
    for left in [LeftHand::Bass, LeftHand::Alberti] {
        let [doodle, ode] = [YANKEE_DOODLE, ODE].map(|tune| score(tune, left));
        let learner = Learner::at(0.7).plays(&doodle, 5..=12, Hands::Both).stops();
        let learner = learner.plays(&doodle, 9..=12, Hands::Right).stops();
        let learner = learner.plays(&doodle, 6..=12, Hands::Left).stops();
        let learner =
            learner.plays(&doodle, 1..=7, Hands::Both).plays(&doodle, 6..=16, Hands::Both);
        let found = repertoire([&doodle, &ode]).follow(&learner.notes);
        assert_eq!(found.passages, [passage(FIRST, 0..learner.notes.len())]);
        assert_eq!(bars_of(&found), learner.bars, "{left:?}");
    }
}

#[test]
fn four_bars_of_melody_are_enough() {
    let scores = [ODE, LIGHTLY_ROW, YANKEE_DOODLE].map(|tune| score(tune, LeftHand::Silent));
    let learner = Learner::at(0.8).plays(&scores[0], 9..=12, Hands::Both);
    assert_eq!(bars_of(&repertoire(&scores).follow(&learner.notes)), learner.bars);
}

#[test]
fn songs_are_told_from_each_other_and_from_what_lies_between() {
    let [ode, row, doodle] = [ODE, LIGHTLY_ROW, YANKEE_DOODLE].map(|it| score(it, LeftHand::Bass));
    let learner = Learner::at(0.5).plays(&row, 1..=16, Hands::Both);
    let row_ends = learner.notes.len();
    let learner = learner.stops().plays(&doodle, 1..=16, Hands::Both).stops();
    let ode_begins = learner.notes.len();
    let notes = learner.plays(&ode, 9..=16, Hands::Both).notes;
    let found = repertoire([&ode, &row]).follow(&notes);
    let first = passage(SongId(2), 0..row_ends);
    assert_eq!(found.passages, [first, passage(FIRST, ode_begins..notes.len())]);
    assert!(found.placements[row_ends..ode_begins].iter().all(Option::is_none));
}

#[test]
fn another_tune_is_unknown_though_it_has_the_same_keys_and_accompaniment() {
    for left in STYLES {
        let scores = [ODE, LIGHTLY_ROW, AUNT_RHODY, YANKEE_DOODLE].map(|tune| score(tune, left));
        for (at, known) in scores.iter().enumerate() {
            for other in scores.iter().filter(|&other| other != known) {
                let notes = Learner::at(0.6).plays(other, 1..=16, Hands::Both).notes;
                assert_eq!(repertoire([known]).follow(&notes).passages, [], "{left:?} {at}");
            }
        }
    }
}

#[test]
fn exercises_are_unknown_though_a_song_has_them_too() {
    let runs = score("e f g a|b C D E|F G A G|F E D C|b a g f|e4|C E g2|D b C2", LeftHand::Silent);
    let known = repertoire([&runs, &score(LIGHTLY_ROW, LeftHand::Silent)]);
    let scale = [48, 50, 52, 53, 55, 57, 59, 60, 62, 64, 65, 67, 69, 71, 72];
    let up_and_down: Vec<u8> = scale.iter().chain(scale[1..14].iter().rev()).copied().collect();
    for keys in [&up_and_down[..], &[60, 62, 64, 65, 67, 65, 64, 62], &[60, 64, 67, 64]] {
        assert_eq!(known.follow(&Learner::at(0.6).drills(&keys.repeat(4)).notes).passages, []);
    }
}

#[test]
fn a_matched_note_has_the_hand_finger_and_time_of_the_score() {
    let mut ode = score(ODE, LeftHand::Bass);
    ode.notes[2].note.finger = Finger::new(8);
    let notes = Learner::at(0.9).plays(&ode, 1..=16, Hands::Both).notes;
    let matched = |score: &Score, at: usize| {
        let found = repertoire([score]).follow(&notes).placements[at].unwrap().matched.unwrap();
        (found.start, found.hand, found.finger)
    };
    assert_eq!(matched(&ode, 0), (Quarters::ZERO, Some(Hand::Left), None));
    assert_eq!(matched(&ode, 2), (Quarters::ONE, Some(Hand::Right), Finger::new(8)));
    let guessed = added_as(&ode, Format::Midi);
    assert_eq!(matched(&guessed, 0), (Quarters::ZERO, None, None));
}

#[test]
fn solfege_is_followed_by_its_keys_alone_and_has_no_tempo() {
    let ode = score(ODE, LeftHand::Silent);
    let untimed = |(at, key)| {
        let time = |steps: i64| Micros(steps * Take::UNTIMED_STEP.0);
        Note::new(key, time(at), time(at + 1))
    };
    let keys = ode.notes.iter().map(|written| written.note.key);
    let notes: Vec<Note> = (0..).zip(keys).map(untimed).collect();
    let found = repertoire([&ode]).follow(&notes);
    assert_eq!(bars_of(&found), ode.notes.iter().map(|note| note.bar).collect::<Vec<_>>());
    assert!(found.bars[0].1.iter().all(|bar| bar.plays == 1 && bar.timed == Quarters::ZERO));
}

#[test]
fn a_given_song_takes_every_note_and_needs_less_to_place_them() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Silent);
    let learner = Learner::at(0.6).drills(&[90, 91, 95]).stops().plays(&doodle, 6..=7, Hands::Both);
    let whole = |song| [passage(song, 0..learner.notes.len())];
    let found = repertoire([&doodle]).follow_song(&learner.notes, FIRST);
    assert_eq!(found.passages, whole(FIRST));
    assert_eq!(bars_of(&found), learner.bars);

    let scoreless = Repertoire::default().follow_song(&learner.notes, SongId(7));
    assert_eq!(scoreless.passages, whole(SongId(7)));
    assert_eq!(scoreless.placements, vec![None; learner.notes.len()]);
}

#[test]
fn of_two_versions_the_one_played_is_named_and_of_two_copies_the_earlier() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Bass);
    let variant = YANKEE_DOODLE.replace("a b C a|g C b D", "F E D F|E G D b");
    let variant = score(&variant, LeftHand::Bass);
    let known = repertoire([&doodle, &variant, &variant]);
    for (played, song) in [(&doodle, FIRST), (&variant, SongId(2))] {
        let notes = Learner::at(0.6).plays(played, 1..=16, Hands::Both).notes;
        assert_eq!(known.follow(&notes).passages, [passage(song, 0..notes.len())]);
    }
}

#[test]
fn the_index_gives_what_the_scan_gave() {
    let scores = [ODE, LIGHTLY_ROW, YANKEE_DOODLE].map(|tune| score(tune, LeftHand::Alberti));
    let learner = Learner::at(0.6).plays(&scores[2], 3..=12, Hands::Both).stops();
    let notes = learner.plays(&scores[0], 1..=8, Hands::Right).notes;
    let known = repertoire(&scores);
    let scanned = known.follow(&notes);
    assert_eq!(scanned.passages.len(), 2);
    assert!(known.index.get().is_none());
    (0..MOST_SCANS).for_each(|_| assert_eq!(known.follow(&notes), scanned));
    assert!(known.index.get().is_some());
}
