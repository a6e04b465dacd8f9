//! Finding the piano among the parts.

use super::*;

fn one_staff(bars: &[String]) -> String {
    measures("<attributes><divisions>12</divisions></attributes>", bars)
}

fn melody(name: &str) -> String {
    one_staff(&[whole(name)])
}

#[test]
fn the_piano_is_taken_from_among_other_instruments() {
    for name in ["Piano", "Klavier", "Pno.", "ピアノ", "Accompaniment"] {
        let parts = [("Violin", melody("A5")), (name, measures(OPENING, &[whole("C4")]))];
        assert_eq!(keys(&open(&document("", &parts))), "C4", "{name}");
    }
    let staves = |key| measures(OPENING, &[whole(key)]);
    let parts = [("Harp", staves("A5")), ("Piano", staves("C4"))];
    assert_eq!(keys(&open(&document("", &parts))), "C4");
}

#[test]
fn tempo_and_jumps_over_another_part_hold_for_the_piano() {
    let voice = one_staff(&["<sound tempo=\"60\"/>".to_owned() + &whole("A5") + &words("D.C.")]);
    let parts = [("Voice", voice), ("Piano", measures(OPENING, &[whole("C4")]))];
    assert_eq!(times(&open(&document("", &parts))), "C4:0-4 C4:4-8");
}

#[test]
fn two_parts_of_one_staff_are_the_hands() {
    for [(first, one), (second, other)] in [
        [("Piano", "E5"), ("", "C3")],
        [("Piano", "E5"), ("Piano", "C3")],
        [("Left hand", "C3"), ("Right hand", "E5")],
    ] {
        let file = open(&document("", &[(first, melody(one)), (second, melody(other))]));
        assert_eq!(hands(&file), "C3:left E5:right", "{first}, {second}");
    }
}

#[test]
fn one_staff_gives_a_hand_only_if_one_hand_can_play_it() {
    let alone = |bar: String| hands(&open(&document("", &[("Piano", one_staff(&[bar]))])));
    let bass_clef = "<attributes><clef><sign>F</sign></clef></attributes>";
    assert_eq!(alone(whole("C4")), "C4:right");
    assert_eq!(alone(bass_clef.to_owned() + &whole("C3")), "C3:left");
    assert_eq!(alone(whole("C3") + &note("C5", 4.0, CHORD)), "C3:? C5:?");
}

#[test]
fn of_two_pianos_the_first_is_read_with_a_warning() {
    let part = |name, key| (name, measures(OPENING, &[whole(key)]));
    let file = open(&document("", &[part("Piano I", "C5"), part("Piano II", "C3")]));
    assert_eq!(keys(&file), "C5");
    assert!(file.warnings[0].contains("left out \"Piano II\""), "{:?}", file.warnings);
}

#[test]
fn an_ensemble_without_a_piano_is_refused() {
    let parts = ["Violin", "Viola", "Cello"].map(|name| (name, melody("C4")));
    assert!(refusal(document("", &parts)).contains("\"Viola\""));
}

#[test]
fn a_timewise_score_reads_like_a_partwise_one() {
    let measure = |number: u8, music: String| {
        format!("<measure number=\"{number}\"><part id=\"P1\">{music}</part></measure>")
    };
    let bars = measure(1, OPENING.to_owned() + &whole("C4")) + &measure(2, whole("D4"));
    let timewise = open(&format!("<score-timewise>{bars}</score-timewise>"));
    assert_eq!(timewise, open(&piano(&[whole("C4"), whole("D4")])));
}
