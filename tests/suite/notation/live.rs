//! What is written from playing that follows no click.

use pianolog::music::Hand;
use pianolog::notation::{BeatChoice, Metre};

use super::played::{Played, QUARTER};
use super::printed::{names, staff, value};

/// The same playing a tenth slower than its file's tempo, and a little uneven.
fn freely(mut played: Played) -> Played {
    let mut random = fastrand::Rng::with_seed(1);
    for note in &mut played.notes {
        note.start = note.start * 11 / 10 + random.i64(0..QUARTER / 60);
        note.length = note.length * 11 / 10;
    }
    played.with(|options| options.beats = BeatChoice::Detect)
}

fn in_four_four(played: Played) -> String {
    freely(played)
        .with(|options| (options.metre, options.bpm) = (Some(Metre::COMMON), Some(91.0)))
        .musicxml()
}

const BASS: &str = "C3:1 G3 E3 G3 B2 G3 D3 G3 C3:4";

#[test]
fn a_flicked_note_is_a_grace_note_and_a_held_one_is_part_of_the_chord() {
    let played = Played::new("4/4").left(BASS).right("E5:1 G5 C5:2 D5:1 F5 B4:2 C5:4");
    let flicked = in_four_four(played.clone().right("r:19/10 D5:1/10"));
    assert_eq!(staff(&flicked, 0, value), "4 4 g8 2 | 4 4 2 | 1");
    assert_eq!(staff(&flicked, 0, names), "E G D C | D F B | C");
    let spread = in_four_four(played.right("r:19/10 G4:2"));
    assert_eq!(staff(&spread, 0, names), "E G G+C | D F B | C");
}

#[test]
fn a_trill_is_one_note_but_measured_sixteenths_are_written_out() {
    let with = |shake: &str| {
        Played::new("4/4").left(BASS).right(&format!("E5:1 G5 C5:2 F5:2 {shake} C5:4"))
    };
    let trill = in_four_four(with(&"E5:1/7 D5 ".repeat(7)));
    assert_eq!(staff(&trill, 0, value), "4 4 2 | 2 2tr | 1");
    assert_eq!(staff(&trill, 0, names), "E G C | F D | C");
    let measured = in_four_four(with(&"E5:1/4 D5 ".repeat(4)));
    assert_eq!(staff(&measured, 0, value), "4 4 2 | 2 [16 16 16 16] [16 16 16 16] | 1");
}

#[test]
fn a_stop_is_a_fermata_and_moves_no_bar_line() {
    let mut played = Played::new("4/4")
        .right("E4:1 E4 F4 G4 G4 F4 E4 D4 C4 C4 D4 E4 E4:3/2 D4:1/2 D4:2 E4:1 E4 F4 G4 C4:4")
        .left("C3+G3:4 B2+G3 C3+G3 B2+G3 C3+G3 C3+G3");
    let after_the_stop = played.notes.iter_mut().filter(|note| note.start >= 8 * QUARTER);
    after_the_stop.for_each(|note| note.start += 57 * QUARTER / 10);
    assert_eq!(
        staff(&in_four_four(played), 0, value),
        "4 4 4 4 | 4 4 4 4^ | 4 4 4 4 | 4. 8 2 | 4 4 4 4 | 1"
    );
}

fn swung(long: &str, short: &str) -> Played {
    let bar = |keys: &str| {
        let lengths = [long, short].into_iter().cycle();
        keys.split(' ')
            .zip(lengths)
            .map(|(key, length)| format!("{key}:{length} "))
            .collect::<String>()
    };
    let line = [bar("E5 G5 A5 G5 E5 D5 C5 D5"), bar("F5 A5 C6 A5 G5 F5 D5 B4")].concat();
    Played::new("4/4").right(&line.repeat(4)).left(&"C2 E2 G2 A2 F2 A2 G2 B1 ".repeat(4))
}

#[test]
fn swing_is_written_as_straight_eighths_and_is_not_dragging() {
    for (long, short) in [("2/3", "1/3"), ("3/5", "2/5")] {
        for played in [swung(long, short), freely(swung(long, short))] {
            let (quantised, xml) = (played.quantised(), played.musicxml());
            assert_eq!(staff(&xml, 0, value), ["[8 8 8 8] [8 8 8 8]"; 8].join(" | "), "{long}");
            assert_eq!(xml.matches(">Swing<").count(), 1);
            let summary = quantised.summary();
            assert!(summary.swing.is_some() && summary.mean_move.seconds() < 0.01, "{summary:?}");
            assert!(summary.behind_click.is_none_or(|late| late.seconds().abs() < 0.002));
        }
    }
}

#[test]
fn dotted_rhythms_and_a_compound_metre_that_was_asked_for_are_not_swing() {
    assert!(staff(&swung("3/4", "1/4").musicxml(), 0, value).starts_with("[8. 16] [8. 16]"));
    let asked = freely(swung("2/3", "1/3")).with(|options| options.metre = Metre::new(12, 8));
    assert!(staff(&asked.musicxml(), 0, value).starts_with("4 8 4 8"));
}

#[test]
fn a_swung_midi_file_still_swings() {
    let mut log = pianolog::Tracker::in_memory().unwrap();
    let midi = swung("3/5", "2/5").quantised().to_midi();
    let id = log.import_bytes("again.mid", &midi, &Default::default()).unwrap().performances[0];
    let again = log.quantise(id, &Default::default()).unwrap();
    assert_eq!(again.summary().swing.map(|share| (share * 300.0).round()), Some(200.0));
    let right = again.notes().into_iter().filter(|note| note.hand == Hand::Right);
    assert!(right.zip(0..).all(|(note, eighth)| note.start.as_f64() == f64::from(eighth) / 2.0));
}
