//! Following note by note, and counting repetitions.

use super::learner::*;
use crate::analysis::follow::{Drill, Tracking};
use crate::model::{Hands, Micros, MistakeKind, Note, Position, Score, SongId};

/// The position after each note, with a window of the latest sixty.
fn positions(scores: &[&Score], notes: &[Note]) -> Vec<Option<Position>> {
    let (repertoire, mut tracking) = (repertoire(scores.iter().copied()), Tracking::default());
    let after = |count: usize| {
        tracking.follow(&repertoire, &notes[count.saturating_sub(60)..count]);
        tracking.position().cloned()
    };
    (1..=notes.len()).map(after).collect()
}

#[test]
fn a_song_is_followed_through_a_restart_and_left_for_another() {
    let [doodle, row] = [YANKEE_DOODLE, LIGHTLY_ROW].map(|tune| score(tune, LeftHand::Bass));
    let first = Learner::at(0.6).plays(&doodle, 1..=12, Hands::Both).stops();
    let restart = first.notes.len();
    let second = first.plays(&doodle, 6..=11, Hands::Both).stops();
    let change = second.notes.len();
    let learner = second.plays(&row, 1..=12, Hands::Both);
    let found = positions(&[&doodle, &row], &learner.notes);
    let place = |at: usize| found[at].as_ref().map(|it| (it.song, it.bar + 1));
    assert_eq!(found[0], None);
    assert_eq!(place(restart - 1), Some((FIRST, 12)));
    assert_eq!(place(restart + 9), Some((FIRST, 7)));
    assert_eq!(place(change - 1), Some((FIRST, 11)));
    assert_eq!(place(found.len() - 1), Some((SongId(2), 12)));
    assert!(found[..change].iter().flatten().all(|it| it.song == FIRST));
}

#[test]
fn a_mistake_stays_marked_after_it_has_left_the_latest_notes_and_until_it_is_put_right() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Bass);
    let mut learner = Learner::at(0.6).plays(&doodle, 1..=16, Hands::Both).stops();
    let (wrong, end) = (learner.note_of(2, 2), learner.notes.len());
    let written = learner.notes[wrong].key;
    learner.notes[wrong].key = key(written.number() + 1);
    let found = positions(&[&doodle], &learner.plays(&doodle, 1..=8, Hands::Both).notes);
    let mistakes = |at: usize| {
        Vec::from_iter(
            found[at].iter().flat_map(|it| &it.mistakes).map(|it| (it.bar + 1, it.key, it.kind)),
        )
    };
    assert!(end > wrong + 60);
    assert_eq!(mistakes(end - 1), [(2, written, MistakeKind::Wrong)]);
    assert_eq!(mistakes(found.len() - 1), []);
}

#[test]
fn another_edition_that_fits_a_little_better_does_not_take_the_stand() {
    let played = score(YANKEE_DOODLE, LeftHand::Bass);
    let [mut early, mut late] = [played.clone(), played.clone()];
    late.notes[7].note.key = key(90);
    [45, 52, 58].into_iter().for_each(|at| early.notes[at].note.key = key(90));
    let notes = Learner::at(0.6).plays(&played, 1..=16, Hands::Both).notes;
    assert_eq!(repertoire([&early, &late]).follow(&notes).passages.last().unwrap().song, SongId(2));
    let found = positions(&[&early, &late], &notes);
    assert!(found.last().unwrap().is_some() && found.iter().flatten().all(|it| it.song == FIRST));
}

#[test]
fn a_song_is_given_up_for_playing_of_nothing_known() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Bass);
    let keys = Vec::from_iter((0..120_u32).map(|at| (73 + at * at % 23) as u8));
    let learner = Learner::at(0.6).plays(&doodle, 1..=16, Hands::Both).stops();
    let end = learner.notes.len();
    let found = positions(&[&doodle], &learner.drills(&keys).notes);
    assert!(found[end - 1].is_some() && found[end + 10].is_some());
    assert_eq!(found.last(), Some(&None));
}

/// The mistakes and stops of each repetition, asked for after every note and then in the silence.
fn repetitions(passage: &Score, notes: &[Note]) -> Vec<(u32, u32)> {
    let mut drill = Drill::new(FIRST, passage);
    let end = notes[notes.len() - 1].onset + Micros::from_secs(2);
    let moments = (1..=notes.len()).map(|count| (count, notes[count - 1].onset));
    let all = moments
        .chain([(notes.len(), end); 2])
        .flat_map(|(count, now)| drill.follow(&notes[..count], now));
    all.map(|it| (it.mistakes, it.stops)).collect()
}

#[test]
fn each_go_that_gets_through_is_judged_once() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Bass);
    let passage = unfolded(YANKEE_DOODLE, LeftHand::Bass, 5..=7);
    let go = |learner: Learner, bars| learner.plays(&doodle, bars, Hands::Both);
    let judged = |learner: Learner| repetitions(&passage, &learner.notes);
    let once = || go(Learner::at(0.6), 5..=7);

    assert_eq!(
        judged(go(go(once(), 5..=7).stops(), 5..=7)),
        [(0, 0); 3],
        "with and without a pause"
    );
    assert_eq!(judged(go(go(Learner::at(0.6), 4..=8).stops(), 4..=8)), [(0, 0); 2], "in context");
    assert_eq!(
        judged(go(go(Learner::at(0.6), 5..=5).stops(), 5..=7)),
        [(0, 0)],
        "after a false start"
    );
    assert_eq!(judged(go(go(Learner::at(0.6), 5..=6).stops(), 7..=7)), [(0, 1)], "with a stop");

    let drilled = (0..12).fold(Learner::at(0.6), |learner, _| go(learner, 5..=8).stops());
    assert_eq!(judged(drilled), [(0, 0); 12], "many times");

    let length = once().notes.len();
    for at in 0..length {
        let (mut wrong, mut short) = (go(once().stops(), 5..=7), go(once().stops(), 5..=7));
        wrong.notes[at].key = key(wrong.notes[at].key.number() + 1);
        short.notes.remove(at);
        for found in [judged(wrong), judged(short)] {
            assert!(matches!(found[..], [(1..=2, _), (0, 0)]), "{found:?} with note {at} spoilt");
        }
    }
}
