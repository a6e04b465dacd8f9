//! What the page looks like for music whose notation is beyond dispute.

use super::Played;
use crate::analysis::engrave::{SheetOptions, engrave};
use crate::formats::musicxml;
use crate::model::{Beam, Entry, Head, QuantisedBar, Quarters, SheetBar};

const UPPER: usize = 0;
const LOWER: usize = 1;

fn bars(played: &Played) -> Vec<SheetBar> {
    played.sheet(&SheetOptions::default()).bars
}

/// A staff as text: `|` parts its bars and `&` its voices. What is not printed is left out.
fn staff(played: &Played, staff: usize, show: impl Fn(&Entry) -> String) -> String {
    let voice = |entries: &Vec<Entry>| {
        entries.iter().filter(|entry| !entry.hidden).map(&show).collect::<Vec<_>>().join(" ")
    };
    let bar = |bar: &SheetBar| bar.staves[staff].voices.iter().map(voice).collect::<Vec<_>>();
    bars(played).iter().map(|each| bar(each).join(" & ")).collect::<Vec<_>>().join(" | ")
}

/// `4.~` is a dotted quarter note tied onward, `r8` an eighth rest and `R` a whole-bar rest.
/// `3(` opens a triplet and `[` a beam.
fn value(entry: &Entry) -> String {
    let Some(value) = entry.value else { return "R".into() };
    let mark = |is_due: bool, text: &'static str| if is_due { text } else { "" };
    let opens = entry.tuplet.filter(|tuplet| tuplet.first);
    [
        &opens.map(|tuplet| format!("{}(", tuplet.actual)).unwrap_or_default(),
        mark(entry.beams.first() == Some(&Beam::Begin), "["),
        mark(entry.heads.is_empty(), "r"),
        &(1 << value.halvings).to_string(),
        mark(value.dotted, "."),
        mark(entry.heads.iter().any(|head| head.tied_onward), "~"),
        mark(entry.beams.first() == Some(&Beam::End), "]"),
        mark(entry.tuplet.is_some_and(|tuplet| tuplet.last), ")"),
    ]
    .concat()
}

/// Letters as spelled, with `!` where the accidental is printed.
fn names(entry: &Entry) -> String {
    let name = |head: &Head| {
        let sign = ["bb", "b", "", "#", "##"][(head.pitch.alter + 2) as usize];
        format!("{}{sign}{}", head.pitch.letter(), if head.accidental { "!" } else { "" })
    };
    entry.heads.iter().map(name).collect::<Vec<_>>().join("+")
}

#[track_caller]
fn assert_rhythm(metre: &str, line: &str, expected: &str) {
    assert_eq!(staff(&Played::new(metre).right(line), UPPER, value), expected, "{line}");
}

#[test]
fn plain_rhythms_take_single_values() {
    assert_rhythm("4/4", "C4:3/2 D4:1/2 E4:2 F4:4", "4. 8 2 | 1");
    assert_rhythm("4/4", "C4:1 D4:2 E4:1 F4:1 G4:3", "4 2 4 | 4 2.");
    assert_rhythm("3/4", "C4:3/4 D4:1/4 E4:2 F4:3", "[8. 16] 2 | 2.");
    assert_rhythm("6/8", "C4:1 D4:1/2 E4:3/2 F4:3", "4 8 4. | 2.");
}

#[test]
fn notes_are_tied_over_bar_lines_and_to_show_the_beat() {
    assert_rhythm("4/4", "C4:3 D4:6 E4:3", "2. 4~ | 1~ | 4 2.");
    assert_rhythm("4/4", "C4:3/2 D4:1 E4:3/2", "4. 8~ 8 4.");
    assert_rhythm("6/8", "C4:1 D4 E4", "4 8~ 8 4");
}

#[test]
fn rests_fill_the_bars_of_both_staves() {
    assert_rhythm("4/4", "C4:1 r:7 r:1/2 D4 r:3", "4 r4 r2 | R | r8 8 r4 r2");
    assert_eq!(staff(&Played::new("3/4").right("C4:6"), LOWER, value), "R | R");
    assert_eq!(staff(&Played::new("4/4"), UPPER, value), "R");
}

#[test]
fn tuplets_stand_only_where_they_are_needed() {
    assert_rhythm("2/4", "C4:1/3 D4 E4 F4:1/2 G4", "3([8 8 8]) [8 8]");
    assert_rhythm("2/4", "C4:2/3 D4 E4", "3(4 4 4)");
    assert_rhythm("2/4", "C4:1/5 D4 E4 F4 G4 A4:2/3 B4:1/3", "5([16 16 16 16 16]) 3(4 8)");
}

#[test]
fn starts_that_fit_no_tuplet_move_to_the_plainest_that_keeps_them_apart() {
    assert_rhythm("1/4", "C4:85/256 D4:86/256 E4:85/256", "3([8 8 8])");
    let eleven = staff(&Played::new("1/4").right(&"C4:1/11 ".repeat(11)), UPPER, value);
    assert_eq!(eleven.split(' ').count(), 11, "{eleven}");
}

#[test]
fn beams_follow_the_beat() {
    assert_rhythm("6/8", "C4:1/2 D4 E4 F4 G4 A4", "[8 8 8] [8 8 8]");
    assert_rhythm("3/4", "C4:1/2 D4 E4 F4 G4 A4", "[8 8] [8 8] [8 8]");
    assert_rhythm("4/4", "C4:1/2 D4 E4 F4 G4:1/4 A4 B4 C5 D5:1", "[8 8 8 8] [16 16 16 16] 4");
}

#[test]
fn a_single_beam_joins_the_halves_of_a_beat_of_thirty_seconds() {
    let played = Played::new("1/4").right("C4:1/8 D4 E4 F4 G4 A4 B4 C5");
    let ends = |entry: &Entry| entry.beams.iter().filter(|&&b| b == Beam::End).count().to_string();
    assert_eq!(staff(&played, UPPER, ends), "0 0 0 2 0 0 0 3");
}

#[test]
fn an_upbeat_is_a_short_bar_numbered_zero() {
    let played = Played::new("3/4").upbeat(1.0).right("G4:1 C5:3");
    assert_eq!(staff(&played, UPPER, value), "4 | 2.");
    assert_eq!(staff(&played, LOWER, value), "r4 | R");
    assert!(played.musicxml(&SheetOptions::default()).contains("number=\"0\" implicit=\"yes\""));
}

#[test]
fn the_halves_of_a_split_bar_are_joined_and_a_short_bar_gets_its_own_metre() {
    let played = Played::new("4/4").right("C4:10");
    let (notes, fingering) = played.notes();
    let mut quantisation = played.quantisation();
    let bar = |(number, start, length)| {
        let [start, length] = [start, length].map(Quarters::from_f64);
        QuantisedBar { number, start, length, metre: played.metre }
    };
    quantisation.bars = [(1, 0., 3.), (2, 3., 1.), (3, 4., 2.), (4, 6., 4.)].map(bar).into();
    let sheet = engrave(&notes, &fingering, &[], &quantisation, &SheetOptions::default());
    let metres: Vec<_> = sheet.bars.iter().map(|bar| bar.metre.to_string()).collect();
    assert_eq!(metres, ["4/4", "2/4", "4/4"]);
}

#[test]
fn early_and_late_releases_leave_no_tiny_rests_or_voices() {
    assert_rhythm("2/4", "C4:7/8 r:1/8 D4:3/4", "4 4");
    let legato = Played::new("2/4").right("C4:9/8").right("r:1 D4");
    assert_eq!(staff(&legato, UPPER, value), "4 4");
}

#[test]
fn a_held_note_gets_a_voice_of_its_own() {
    let played = Played::new("4/4").right("G5:4 C5").right("C5:1 D5 E5 D5");
    assert_eq!(staff(&played, UPPER, value), "1 & 4 4 4 4 | 1");
    let stems = |entry: &Entry| if entry.stem_up { "up" } else { "down" }.to_owned();
    let played = Played::new("2/4").left("C3:2").left("G3:1 E3");
    assert_eq!(staff(&played, LOWER, stems), "up up & down");
}

#[test]
fn a_broken_chord_under_the_fingers_is_one_line() {
    let line =
        Played::new("2/4").right("r:1/4 G4:3/4 G4:1").right("r:1/2 C5").right("r:3/4 E5:1/4");
    assert_eq!(staff(&line, UPPER, value), "r16 [16 16 16] 4");
}

#[test]
fn a_held_note_gets_no_tiny_tail() {
    let played = Played::new("2/4").right("G5:5/4").right("C5:1/4 D5 E5 D5 C5 D5 E5 D5");
    assert_eq!(staff(&played, UPPER, value), "4 & [16 16 16 16] [16 16 16 16]");
}

#[test]
fn every_major_and_minor_key_gets_its_signature() {
    let major = [0, 2, 4, 5, 7, 9, 11, 12, 7, 4, 2, 0];
    let minor = [0, 2, 3, 5, 7, 8, 11, 12, 7, 3, 2, 0];
    for fifths in -6..=5 {
        for (is_minor, steps, shift) in [(false, major, 0), (true, minor, -3)] {
            let mut played = Played::new("4/4").right(&"C4 ".repeat(steps.len()));
            for (press, step) in played.presses.iter_mut().zip(steps) {
                let tonic = (7 * i32::from(fifths) + shift).rem_euclid(12);
                press.key = press.key.transposed(tonic + step).unwrap();
            }
            let key = bars(&played)[0].key;
            assert_eq!((key.fifths, key.minor), (fifths, is_minor));
            let signs = staff(&played, UPPER, names).matches('!').count();
            assert_eq!(signs, usize::from(is_minor), "only a leading note has an accidental");
        }
    }
}

#[test]
fn a_short_modulation_keeps_the_signature_and_a_long_one_changes_it() {
    let signatures = |away: usize| {
        let home = "C4:1/2 D4 E4 F4 G4 A4 B4 G4 ".repeat(40);
        let line = [&*home, &"E4 F#4 G#4 A4 B4 C#5 D#5 B4 ".repeat(away), &home].concat();
        let mut fifths: Vec<i8> =
            bars(&Played::new("4/4").right(&line)).iter().map(|bar| bar.key.fifths).collect();
        fifths.dedup();
        fifths
    };
    assert_eq!(signatures(8), [0]);
    assert_eq!(signatures(48), [0, 4, 0]);
}

#[test]
fn chromatic_notes_are_spelled_by_where_they_lead() {
    let played = Played::new("4/4").right("C4 E4 G4 G#4 A4 G#4 G4 F4 E4 D#4 E4 D4 C4:4");
    assert_eq!(staff(&played, UPPER, names), "C E G G#! | A Ab! G! F | E D#! E D! | C");
}

#[test]
fn clefs_and_octave_lines_follow_the_register() {
    let register = |entry: &Entry| format!("{:?}", entry.register);
    let left = |line| staff(&Played::new("2/4").left(line), LOWER, register);
    assert_eq!(left("C3 G2 C5 A4 C5 A4"), "Bass Bass | Treble Treble | Treble Treble");
    assert_eq!(left("F2 C5 A4 C5"), "Bass Treble | Treble Treble");
    assert_eq!(left("C4 B3 C4 C4"), "Bass Bass | Bass Bass");
    let top = Played::new("2/4").right("C5:2 C7:1 G7");
    assert_eq!(staff(&top, UPPER, register), "Treble | TrebleOctaveUp TrebleOctaveUp");
}

#[test]
fn no_tie_crosses_the_end_of_an_octave_line() {
    let bars = bars(&Played::new("2/4").left("G3:7/2 C1:1/2 C1:1 C1"));
    let [first, second] = [0, 1].map(|at| bars[at].staves[LOWER].first_register().octaves());
    assert_eq!(first, second);
}

#[test]
fn a_clef_or_octave_line_within_a_bar_is_written_at_its_place() {
    let xml = Played::new("3/4").right("C2 G7 C5 C5:3").musicxml(&SheetOptions::default());
    let signs = ["<sign>F", "<step>C", "<sign>G", "\"down\"", "<step>G", "\"stop\"", "<step>C"];
    let mut rest = &*xml;
    for sign in signs {
        rest = rest.split_once(sign).unwrap_or_else(|| panic!("no {sign} in its turn: {xml}")).1;
    }
}

#[test]
fn an_octave_line_starts_in_a_voice_that_is_printed() {
    let mut sheet = Played::new("4/4").right("G7:4").sheet(&SheetOptions::default());
    let voices = &mut sheet.bars[0].staves[UPPER].voices;
    voices.insert(0, vec![Entry { heads: Vec::new(), hidden: true, ..voices[0][0].clone() }]);
    let xml = musicxml::write(&sheet);
    assert!(xml.find("<backup>").unwrap() < xml.find("<octave-shift").unwrap());
}

#[test]
fn the_pedal_is_marked_under_the_chords_that_it_follows() {
    let played = Played::new("4/4").left("C3:2 G2 C3:4").pedal(&[0.2, 2.05, 2.3, 4.0]);
    let pedal = |entry: &Entry| match (entry.presses_pedal, entry.lifts_pedal) {
        (true, true) => "down-up".to_owned(),
        other => format!("{other:?}"),
    };
    assert_eq!(staff(&played, LOWER, pedal), "down-up down-up | (false, false)");
}

#[test]
fn the_tempo_mark_counts_the_beat_of_the_metre() {
    let xml = |metre| Played::new(metre).right("C4:12").musicxml(&SheetOptions::default());
    assert!(xml("4/4").contains("<beat-unit>quarter</beat-unit><per-minute>100</per-minute>"));
    assert!(xml("6/8").contains("quarter</beat-unit><beat-unit-dot/><per-minute>67</per-minute>"));
}

#[test]
fn fingering_is_printed_only_on_request_and_once_for_a_tied_note() {
    let played = Played::new("4/4").right("C4+E4:8");
    for (fingering, count) in [(false, 0), (true, 2)] {
        let xml = played.musicxml(&SheetOptions { fingering, ..SheetOptions::default() });
        assert_eq!(xml.matches("<fingering").count(), count);
    }
}

#[test]
fn any_title_stays_text() {
    let options = SheetOptions { title: "</work> & \u{0}Für".into(), fingering: false };
    let xml = Played::new("4/4").right("C4").musicxml(&options);
    assert_eq!(musicxml::read(xml.as_bytes(), true).unwrap().title.unwrap(), "</work> & Für");
}
