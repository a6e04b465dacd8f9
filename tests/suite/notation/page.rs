//! What the page looks like for music whose notation is beyond dispute.

use pianolog::Tracker;
use pianolog::notation::BeatChoice;

use super::played::{Played, ticks};
use super::printed::{self, Bar, Entry, names, value};

const UPPER: usize = 0;
const LOWER: usize = 1;

fn bars(played: &Played) -> Vec<Bar> {
    printed::read(&played.musicxml())
}

fn staff(played: &Played, staff: usize, show: impl Fn(&Entry) -> String) -> String {
    printed::staff(&played.musicxml(), staff, show)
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
    let dropped =
        Played::new("4/4").right("C4:1/100").with(|options| options.beats = BeatChoice::File);
    assert_eq!(staff(&dropped, UPPER, value), "R");
}

#[test]
fn tuplets_stand_only_where_they_are_needed() {
    assert_rhythm("2/4", "C4:1/3 D4 E4 F4:1/2 G4", "3([8 8 8]) [8 8]");
    assert_rhythm("2/4", "C4:2/3 D4 E4", "3(4 4 4)");
    assert_rhythm("2/4", "C4:1/5 D4 E4 F4 G4 A4:2/3 B4:1/3", "5([16 16 16 16 16]) 3(4 8)");
}

#[test]
fn a_sequenced_file_keeps_sextuplets_staccato_triplets_and_three_against_two() {
    assert_rhythm("2/4", "C4:1/6 D4 E4 F4 G4 A4 B4:1", "6([16 16 16 16 16 16]) 4");
    assert_rhythm("1/4", "C4:1/9 r:2/9 D4:1/9 r:2/9 E4:1/9", "3([8 8 8])");
    let played = Played::new("1/4").right("C5:1/3 D5 E5").left("C3:1/2 G3");
    assert_eq!([UPPER, LOWER].map(|which| staff(&played, which, value)), ["3([8 8 8])", "[8 8]"]);
}

/// The page for a run of notes whose score gives them these lengths, eight times over in 1/4.
fn page_from_score(division: u32, lengths: &[u32]) -> String {
    let steps = ["C", "E", "G", "D", "F", "A", "E", "G", "B", "F", "A"];
    let (mut score, mut line) = (String::new(), String::new());
    for octave in [3, 4, 5, 4, 6, 5, 3, 5] {
        score += &format!(
            "<measure><attributes><divisions>{division}</divisions><time><beats>1</beats><beat-type>4</beat-type></time></attributes>"
        );
        for (step, length) in steps.iter().zip(lengths) {
            score += &format!(
                "<note><pitch><step>{step}</step><octave>{octave}</octave></pitch><duration>{length}</duration></note>"
            );
            line += &format!("{step}{octave}:{}/{division} ", 2 * length);
        }
        score += "</measure>";
    }
    let score = format!(
        "<score-partwise><part-list><score-part id='P'/></part-list><part id='P'>{score}</part></score-partwise>"
    );
    let mut log = Tracker::in_memory().unwrap();
    crate::common::add_songs(&mut log, "run.musicxml", score.as_bytes()).unwrap();
    let played = Played::new("1/4").right(&line).with(|options| options.beats = BeatChoice::Score);
    String::from_utf8(played.quantised_in(&mut log).to_musicxml(false)).unwrap()
}

#[test]
fn starts_that_fit_no_tuplet_move_to_the_plainest_that_keeps_them_apart() {
    let first_bar =
        |page: String| printed::staff(&page, UPPER, value).split(" | ").next().unwrap().to_owned();
    assert_eq!(first_bar(page_from_score(256, &[85, 86, 85])), "3([8 8 8])");
    let eleven = first_bar(page_from_score(11, &[1; 11]));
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
    let ends = |entry: &Entry| entry.beams.iter().filter(|&beam| beam == "end").count().to_string();
    assert_eq!(staff(&played, UPPER, ends), "0 0 0 2 0 0 0 3");
}

#[test]
fn an_upbeat_is_a_short_bar_numbered_zero() {
    let played = Played::new("3/4").upbeat("1/4", 1.0).right("G4:1 C5:3");
    assert_eq!(staff(&played, UPPER, value), "4 | 2.");
    assert_eq!(staff(&played, LOWER, value), "r4 | R");
    assert!(played.musicxml().contains("number=\"0\" implicit=\"yes\""));
}

#[test]
fn the_halves_of_a_split_bar_are_joined_and_a_short_bar_gets_its_own_metre() {
    let mut played =
        Played::new("4/4").right("C4:10").with(|options| options.beats = BeatChoice::File);
    played.metres = [0.0, 3.0, 4.0, 6.0].map(|start| (ticks(start), "4/4".into())).into();
    let metres: Vec<_> = bars(&played).into_iter().map(|bar| bar.metre).collect();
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
    let stems = |entry: &Entry| if entry.has("stem up") { "up" } else { "down" }.to_owned();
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
fn an_alberti_bass_is_one_voice_unless_its_bass_is_held_all_through() {
    let alberti = |step: &str, held: &str| {
        staff(
            &Played::new("4/4")
                .left(&format!("C3:{held}"))
                .left(&format!("r:{step} G3 E3 G3 C3 G3 E3 G3")),
            LOWER,
            value,
        )
    };
    for held in ["3/4", "1", "11/8"] {
        assert_eq!(alberti("1/2", held), "[8 8 8 8] [8 8 8 8]", "{held}");
    }
    assert_eq!(alberti("1/4", "5/8"), "[16 16 16 16] [16 16 16 16] r2");
    assert_eq!(alberti("1", "3/2"), "4 4 4 4 | 4 4 4 4");
    assert_eq!(alberti("1/2", "2"), "r8 8 [8 8] [8 8 8 8] & 2");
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
            for (note, step) in played.notes.iter_mut().zip(steps) {
                let tonic = (7 * i32::from(fifths) + shift).rem_euclid(12);
                note.key += (tonic + step) as u8;
            }
            let key = bars(&played).remove(0);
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
            bars(&Played::new("4/4").right(&line)).iter().map(|bar| bar.fifths).collect();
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
    let register = |entry: &Entry| entry.register.clone();
    let left = |line| staff(&Played::new("2/4").left(line), LOWER, register);
    assert_eq!(left("C3 G2 C5 A4 C5 A4"), "F F | G G | G G");
    assert_eq!(left("F2 C5 A4 C5"), "F G | G G");
    assert_eq!(left("C4 B3 C4 C4"), "F F | F F");
    let top = Played::new("2/4").right("C5:2 C7:1 G7");
    assert_eq!(staff(&top, UPPER, register), "G | G8va G8va");
}

#[test]
fn no_tie_crosses_the_end_of_an_octave_line() {
    let bars = bars(&Played::new("2/4").left("G3:7/2 C1:1/2 C1:1 C1"));
    let [first, second] = [0, 1].map(|at| bars[at].staves[LOWER][0][0].register.contains("8v"));
    assert_eq!(first, second);
}

#[test]
fn a_clef_or_octave_line_within_a_bar_is_written_at_its_place() {
    let xml = Played::new("3/4").right("C2 G7 C5 C5:3").musicxml();
    let signs = ["<sign>F", "<step>C", "<sign>G", "\"down\"", "<step>G", "\"stop\"", "<step>C"];
    let mut rest = &*xml;
    for sign in signs {
        rest = rest.split_once(sign).unwrap_or_else(|| panic!("no {sign} in its turn: {xml}")).1;
    }
}

#[test]
fn the_pedal_is_marked_under_the_chords_that_it_follows() {
    let played = Played::new("4/4").left("C3:2 G2 C3:4").pedal(&[0.2, 2.05, 2.3, 4.0]);
    let pedal =
        |entry: &Entry| format!("{:?}", ["pedal start", "pedal stop"].map(|mark| entry.has(mark)));
    assert_eq!(staff(&played, LOWER, pedal), "[true, true] [true, true] | [false, false]");
}

#[test]
fn the_tempo_mark_counts_the_beat_of_the_metre() {
    let xml = |metre| Played::new(metre).right("C4:12").musicxml();
    assert!(xml("4/4").contains("<beat-unit>quarter</beat-unit><per-minute>100</per-minute>"));
    assert!(xml("6/8").contains("quarter</beat-unit><beat-unit-dot/><per-minute>67</per-minute>"));
}

#[test]
fn fingering_is_printed_only_on_request_and_once_for_a_tied_note() {
    let played = Played::new("4/4").right("C4+E4:8");
    for (fingering, count) in [(false, 0), (true, 2)] {
        let xml = String::from_utf8(played.quantised().to_musicxml(fingering)).unwrap();
        assert_eq!(xml.matches("<fingering").count(), count);
    }
}

#[test]
fn any_title_stays_text() {
    let played = Played::new("4/4")
        .right("C4")
        .with(|options| options.title = Some("</work> & \u{0}Für".into()));
    let mut log = Tracker::in_memory().unwrap();
    let songs = crate::common::add_songs(&mut log, "page.musicxml", played.musicxml().as_bytes());
    assert_eq!(songs.unwrap().added[0].title, "</work> & Für");
}
