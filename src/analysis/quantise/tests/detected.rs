//! Beats found in the playing.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::super::summarise;
use super::learner::{Backing, Played, tune, tunes};
use super::*;
use crate::model::{Metre, Pedal, PedalMove};

fn detect(played: &Played, options: &QuantiseOptions) -> Quantisation {
    let playing = QuantiseInput { take: &played.take, hands: &played.hands, run: None };
    quantise(&playing, options).inspect(assert_well_formed).unwrap()
}

fn hinted(bpm: f64, metre: &str) -> QuantiseOptions {
    QuantiseOptions { bpm: Some(bpm), metre: metre.parse().ok(), ..from(BeatChoice::Detect) }
}

/// Plays each tune in a metre with every backing, and gives the takes that are misread in any way.
fn misread(metre: &str) -> Vec<String> {
    let metre: Metre = metre.parse().unwrap();
    let mut faults = Vec::new();
    for (tune, first) in
        tunes().iter().zip((0..).step_by(100)).filter(|(tune, _)| tune.metre == metre)
    {
        for (backing, seed) in Backing::ALL.into_iter().zip(first..) {
            let played = tune.play(backing, seed);
            if let Some(fault) = tune.fault(&played, &detect(&played, &from(BeatChoice::Auto))) {
                faults.push(format!("{}, {backing:?}: {fault}", tune.name));
            }
        }
    }
    faults
}

#[test]
fn tunes_in_four_four_come_back_exactly_but_for_the_known_failures() {
    let known = [
        "Good King Wenceslas, Nothing: in 3/4",
        "Old MacDonald, Nothing: in 3/4",
        "God Rest You Merry, Nothing: bar lines misplaced",
        "God Rest You Merry, Running: in 2/4",
    ];
    assert_eq!(misread("4/4"), known);
}

#[test]
fn tunes_in_three_four_come_back_exactly_but_for_the_known_failures() {
    let known = [
        "O Tannenbaum, Nothing: quarter 1.75 read as 1.50",
        "O Tannenbaum, HeldBass: quarter 1.75 read as 1.50",
        "O Tannenbaum, HeldChord: quarter 1.75 read as 1.50",
        "O Tannenbaum, OomPah: quarter 1.75 read as 1.50",
        "O Tannenbaum, Broken: quarter 1.75 read as 1.50",
        "My Bonnie, Nothing: quarter 34 read as 33.00",
        "Kuckuck, HeldBass: in 6/8",
        "Kuckuck, HeldChord: in 6/8",
    ];
    assert_eq!(misread("3/4"), known);
}

#[test]
fn tunes_in_six_eight_come_back_exactly_but_for_the_known_failures() {
    let known = [
        "Three Ships, Nothing: bar lines misplaced",
        "Three Ships, Broken: quarter 23 read as 22.50",
        "Silent Night, Nothing: in 3/4",
        "Silent Night, HeldChord: in 4/4",
        "Silent Night, OomPah: quarter 0.75 read as 0.50",
        "Hickory Dickory, Nothing: in 3/4",
        "Hickory Dickory, HeldBass: in 3/4",
        "Irish Washerwoman, HeldBass: in 3/4",
        "Irish Washerwoman, HeldChord: in 3/4",
        "Irish Washerwoman, Running: in 3/4",
        "Marching Home, Nothing: in 3/4",
        "Over the River, Nothing: in 3/4",
    ];
    assert_eq!(misread("6/8"), known);
}

#[test]
fn a_hesitation_adds_no_beat() {
    let tune = tune("Good King Wenceslas");
    for seed in 0..4 {
        let mut played = tune.play(Backing::HeldChord, seed);
        let halt = Micros::from_secs_f64(1.4 * 60.0 / played.bpm);
        for (note, _) in (played.take.notes.iter_mut().zip(&played.starts))
            .filter(|&(_, &start)| start >= Quarters::ratio(22, 1))
        {
            (note.onset, note.release) = (note.onset + halt, note.release + halt);
        }
        assert_eq!(tune.fault(&played, &detect(&played, &from(BeatChoice::Detect))), None);
    }
}

#[test]
fn a_second_piece_has_its_own_metre_and_tempo() {
    let mut played = tune("Good King Wenceslas").play(Backing::Broken, 1);
    let (waltz, first) = (tune("Augustin").play(Backing::OomPah, 2), played.hands.len());
    let pause = played.take.length() + Micros::from_millis(3000);
    let quicker = |time: Micros| pause + Micros(time.0 * 6 / 10);
    let later =
        |&note: &Note| Note { onset: quicker(note.onset), release: quicker(note.release), ..note };
    played.take.notes.extend(waltz.take.notes.iter().map(later));
    played.hands.extend(waltz.hands);
    let read = detect(&played, &from(BeatChoice::Detect));
    let (before, after) = read.notes.split_at(first);
    assert!(before.iter().map(|note| note.start).eq(played.starts));
    assert!(after.iter().map(|note| note.start - after[0].start).eq(waltz.starts));
    assert!(
        read.bars
            .iter()
            .all(|bar| bar.metre.beats() == if bar.start < after[0].start { 4 } else { 3 })
    );
}

#[test]
fn hints_set_the_level_and_the_metre() {
    let played = tune("Yankee Doodle").play(Backing::HeldChord, 3);
    let halved = detect(&played, &hinted(played.bpm / 2.0, ""));
    assert!(
        halved
            .notes
            .iter()
            .zip(&played.starts)
            .all(|(note, &meant)| note.start + note.start == meant)
    );
    let metre = Metre::new(2, 2);
    let cut = detect(&played, &QuantiseOptions { metre, ..hinted(played.bpm / 2.0, "") });
    assert!(cut.notes.iter().map(|note| note.start).eq(played.starts.iter().copied()));
    assert!(cut.bars.iter().all(|bar| Some(bar.metre) == metre));
    for bpm in [0.0, 9.9, 401.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(read(&played.take, &hinted(bpm, "")), Err(QuantiseError::Tempo(_))));
    }
}

/// Four bars of a bass on every beat, 720 ms apart, under beats cut in 1, 2, 3 and 4.
fn subdivided() -> Take {
    let bass = (0..17).map(|beat| (if beat % 4 == 0 { 43 } else { 50 }, beat * 720, 650));
    let melody = (0..17).flat_map(|beat| {
        let parts = [1, 2, 3, 1, 2, 1, 4, 2][beat as usize % 8];
        (0..parts)
            .map(move |part| (72 + 2 * part as u8, beat * 720 + part * 720 / parts, 650 / parts))
    });
    take(bass.chain(melody))
}

#[test]
fn each_beat_takes_the_simplest_subdivision_that_explains_it() {
    let take = subdivided();
    let read = read(&take, &hinted(80.0, "")).unwrap();
    for (written, played) in read.notes.iter().zip(&take.notes) {
        assert_eq!(written.start, Quarters::ratio(played.onset.0, 720_000));
    }
    let tempo = summarise(&take, &read).tempo.unwrap();
    assert_eq!((tempo.bpm.round(), tempo.steadiness), (83.0, 1.0));
}

#[test]
fn a_grid_fixes_the_subdivision() {
    let (take, grid) = (subdivided(), "1/8".parse().ok());
    let read = read(&take, &QuantiseOptions { grid, ..from(BeatChoice::Detect) }).unwrap();
    assert_eq!(read.notes.len(), take.notes.len());
    assert!(starts(&read).into_iter().chain(lengths(&read)).all(|value| value % 0.5 == 0.0));
}

#[test]
fn staccato_and_legato_notes_fill_their_beats_and_a_real_rest_stays() {
    let notes = [(60, 0, 5), (62, 600, 80), (64, 1200, 680), (65, 1800, 560), (67, 2400, 500)];
    let take = take(notes.into_iter().chain([(60, 4800, 2300)]));
    let read = read(&take, &hinted(100.0, "4/4")).unwrap();
    assert_eq!(starts(&read), [0.0, 1.0, 2.0, 3.0, 4.0, 8.0]);
    assert_eq!(lengths(&read), [1.0, 1.0, 1.0, 1.0, 1.0, 4.0]);
}

#[test]
fn the_pedal_fills_a_rest() {
    let mut take = take([(48, 0, 400), (50, 2400, 400), (48, 4800, 400)]);
    let pedal =
        |(time, down)| PedalMove { time: Micros::from_millis(time), pedal: Pedal::Sustain, down };
    take.pedalling = [(100, true), (2400, false)].map(pedal).into();
    assert_eq!(lengths(&read(&take, &hinted(100.0, "4/4")).unwrap()), [4.0, 1.0, 1.0]);
}

#[test]
fn a_rolled_chord_is_one_chord() {
    let rolled = (0..8).flat_map(|beat| {
        [48, 55, 64, 72]
            .into_iter()
            .zip(0..)
            .map(move |(key, nth)| (key, beat * 900 + nth * 45, 700))
    });
    let read = read(&take(rolled), &from(BeatChoice::Detect)).unwrap();
    assert_eq!(starts(&read), (0..32).map(|note| f64::from(note / 4)).collect::<Vec<_>>());
}

#[test]
fn no_notes_one_note_and_one_chord_are_read() {
    let options = from(BeatChoice::Auto);
    let nothing = read(&Take::default(), &options).unwrap();
    assert_eq!((nothing.notes.len(), nothing.bars.len()), (0, 0));
    assert_eq!(summarise(&Take::default(), &nothing).tempo, None);
    for notes in [&[(60, 0, 0)][..], &[(48, 0, 900), (64, 3, 900), (67, 8, 900)]] {
        let read = read(&take(notes.iter().copied()), &options).unwrap();
        assert_eq!((starts(&read), bars(&read)), (vec![0.0; notes.len()], vec![(1, 0.0, 4.0)]));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_playing_with_any_hints_keeps_every_note_and_no_key_overlaps_itself(
        notes in vec(
            (
                prop_oneof![0..128u8, 58..62u8],
                prop_oneof![4 => 0..40i64, 8 => 40..900i64, 1 => 900..100_000_000i64],
                prop_oneof![0..900i64, 0..100_000_000i64],
            ),
            0..50,
        ),
        bpm in option::of(select(&[10.0, 72.0, 400.0][..])),
        metre in option::of(select(&["1/1", "1/64", "3/8", "5/4", "6/64", "31/2"][..])),
        grid in option::of(select(&["1/1", "1/2t", "1/16", "1/128t"][..])),
    ) {
        let mut onset = 0;
        let take = take(notes.iter().map(|&(key, gap, length)| {
            onset += gap;
            (key, onset - gap, length)
        }));
        let metre = metre.map(|metre| metre.parse().unwrap());
        let grid = grid.map(|grid| grid.parse().unwrap());
        let read = read(&take, &QuantiseOptions { beats: BeatChoice::Detect, grid, bpm, metre, ..Default::default() })?;
        prop_assert_eq!(summarise(&take, &read).dropped, 0);
        let mut free_from = [Quarters::ZERO; Key::COUNT];
        for (written, played) in read.notes.iter().zip(&take.notes) {
            let end = written.start + written.length;
            prop_assert!(std::mem::replace(&mut free_from[played.key.index()], end) <= written.start);
        }
    }
}
