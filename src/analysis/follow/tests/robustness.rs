//! Damaged templates and senseless playing.

use proptest::collection::vec;
use proptest::prelude::*;

use super::learner::*;
use crate::analysis::follow::compact_score::CompactScore;
use crate::analysis::follow::reference::Reference;
use crate::analysis::follow::template::seal;
use crate::analysis::follow::{Repertoire, Template, score_of_take};
use crate::model::{Finger, Format, Hands, Micros, Note, Score, Take};

fn ornate() -> Score {
    let mut score = score(ODE, LeftHand::Bass);
    score.notes[3].ornamented = true;
    score.notes[7].grace = true;
    score.notes[8].note.finger = Finger::new(9);
    score
}

/// Follows both ways, and checks what the store relies on.
fn assert_consistent(known: &Repertoire, notes: &[Note]) {
    for found in [known.follow(notes), known.follow_song(notes, FIRST)] {
        assert_eq!(found.placements.len(), notes.len());
        assert!(found.passages.is_sorted_by(|a, b| a.notes.end <= b.notes.start));
        assert!(
            found.passages.iter().all(|it| !it.notes.is_empty() && it.notes.end <= notes.len())
        );
        let placed = || (0..notes.len()).filter(|&at| found.placements[at].is_some());
        assert!(placed().all(|at| found.passages.iter().any(|it| it.notes.contains(&at))));
        let bars = || found.bars.iter().flat_map(|(_, bars)| bars);
        assert_eq!(bars().map(|bar| bar.notes as usize).sum::<usize>(), placed().count());
        assert!(bars().all(|bar| bar.slips <= bar.notes && bar.timed.0 >= 0 && bar.elapsed.0 >= 0));
    }
}

#[test]
fn a_compact_score_comes_back_from_its_bytes() {
    let compact = CompactScore::new(&ornate());
    assert_eq!(CompactScore::unpack(&compact.pack()), Some(compact));
}

#[test]
fn a_template_that_is_cut_short_changed_or_of_another_version_is_refused() {
    let bytes = Template::new(&ornate()).to_bytes();
    for at in 0..bytes.len() {
        assert_eq!(Template::from_bytes(&bytes[..at]), None);
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert_eq!(Template::from_bytes(&changed), None);
    }
    let mut newer = bytes;
    newer[4] += 1;
    seal(&mut newer);
    assert_eq!(Template::from_bytes(&newer), None);
    // The header of layout 2: a checksum, the layout, and counts of grams and gaps.
    let mut released = [0_u32, 2, 0, 0].map(u32::to_le_bytes).concat();
    seal(&mut released);
    assert_eq!(Template::from_bytes(&released), None);
}

#[test]
fn no_notes_and_songs_of_next_to_none_are_harmless() {
    let (ode, one_note) = (ornate(), score("C4", LeftHand::Silent));
    let notes = Learner::at(0.6).plays(&ode, 1..=4, Hands::Both).notes;
    for song in [&Score::default(), &one_note, &ode] {
        (0..=notes.len()).for_each(|end| assert_consistent(&repertoire([song]), &notes[..end]));
    }
}

#[test]
fn hours_of_playing_are_followed_to_the_end() {
    let doodle = score(YANKEE_DOODLE, LeftHand::Alberti);
    let again = |learner: Learner, _| learner.plays(&doodle, 1..=16, Hands::Both).stops();
    let found = repertoire([&doodle]).follow(&(0..200).fold(Learner::at(0.6), again).notes);
    let played = found.bars[0].1.iter().map(|attempt| (attempt.bar, attempt.plays));
    assert!(played.eq((0..200).flat_map(|_| (0..16).map(|bar| (bar, 1)))));
}

/// Notes on a few keys or any, in huge chords, at a walk or ages apart.
fn any_notes() -> impl Strategy<Value = Vec<Note>> {
    let gap = prop_oneof![9 => Just(0), 9 => 0..900_000_i64, 1 => 0..1_i64 << 52];
    let keys = prop_oneof![3 => 60..64_u8, 1 => 0..128_u8];
    vec((keys, gap, 1..50_usize), 0..40).prop_map(|presses| {
        let (mut notes, mut now) = (Vec::new(), Micros::ZERO);
        for (lowest, gap, size) in presses {
            now += Micros(gap);
            let chord = (lowest..128).take(if size > 47 { size } else { 1 });
            notes.extend(chord.map(|number| Note::new(key(number), now, now + Micros(gap))));
        }
        notes
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn damage_that_the_checksum_misses_is_harmless(damage in vec(any::<(usize, u8)>(), 1..6)) {
        let score = ornate();
        let mut bytes = Template::new(&score).to_bytes();
        let length = bytes.len();
        damage.into_iter().for_each(|(at, byte)| bytes[at % length] = byte);
        seal(&mut bytes);
        let songs = Template::from_bytes(&bytes).map(|template| (FIRST, template));
        let notes = Learner::at(0.6).plays(&score, 1..=16, Hands::Both).notes;
        assert_consistent(&Repertoire::new(songs.into_iter().collect()), &notes);
    }

    #[test]
    fn a_compact_score_with_other_numbers_is_harmless(damage in vec((any::<usize>(), 0..128_u8), 1..4)) {
        let score = ornate();
        let mut bytes = CompactScore::new(&score).pack();
        let length = bytes.len();
        // The high bits stay, so that the numbers keep their places and most sheets still unpack.
        damage.into_iter().for_each(|(at, bits)| bytes[at % length] ^= bits);
        let known = repertoire([&score]);
        let damaged = || CompactScore::unpack(&bytes).unwrap_or_default();
        known.songs[0].reference.set(Reference::new(damaged())).unwrap();
        known.songs[0].folded.set(Reference::new(damaged().folded())).unwrap();
        assert_consistent(&known, &Learner::at(0.6).plays(&score, 1..=16, Hands::Both).notes);
    }

    #[test]
    fn any_playing_of_any_song_is_sound(song in any_notes(), before in any_notes(), from: usize) {
        let end = before.last().map_or(Micros::ZERO, |note| note.onset);
        let later = |note: &Note| Note::new(note.key, note.onset + end, note.release + end);
        let excerpt = song[from % (song.len() + 1)..].iter().map(later);
        let notes: Vec<Note> = before.into_iter().chain(excerpt).collect();
        let score = score_of_take(&Take { notes: song, ..Take::default() }, Format::Fingered);
        assert_consistent(&repertoire([&score]), &notes);
    }
}
