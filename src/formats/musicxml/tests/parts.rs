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
fn every_part_that_sounds_and_is_left_out_is_named() {
    let piano = ("Piano", measures(OPENING, &[whole("C4")]));
    let tacet = ("Flute", one_staff(&[String::new()]));
    let parts = [("Violin", melody("A5")), tacet.clone(), ("", melody("G5")), piano.clone()];
    assert_eq!(
        open(&document("", &parts)).warnings,
        ["read \"Piano\" as the piano and left out \"Violin\", part 3"]
    );
    assert_eq!(open(&document("", &[tacet, piano])).warnings, [""; 0]);
}

#[test]
fn the_staves_of_a_piano_may_be_parts_of_their_own() {
    let three = ["E5", "G4", "C3"].map(|key| ("Piano", melody(key)));
    assert_eq!(hands(&open(&document("", &three))), "C3:left G4:? E5:right");
    let staves =
        |upper, lower| measures(OPENING, &[whole(upper) + &backup(4.0) + &note(lower, 4.0, LOWER)]);
    let named = [("Piano, left", staves("E4", "C3")), ("Piano, right", staves("E5", "G3"))];
    assert_eq!(hands(&open(&document("", &named))), "C3:left G3:right E4:left E5:right");
    let parts = [("Flute", melody("A5")), ("Treble", melody("E5")), ("Bass", melody("C3"))];
    for group in ["<group-name>Piano</group-name>", "<group-symbol>brace</group-symbol>"] {
        let start = format!("<part-group type=\"start\">{group}</part-group><score-part id=\"P1");
        let xml = document("", &parts).replace("<score-part id=\"P1", &start);
        assert_eq!(hands(&open(&xml)), "C3:left E5:right", "{group}");
    }
}

#[test]
fn a_scanned_system_that_lost_its_brace_is_played() {
    let played = |name: &str, first_bar: String, more: &str| {
        let stray = |key| (name, one_staff(&[first_bar.clone(), note(key, 4.0, more)]));
        let piano = ("Piano", measures(OPENING, &[whole("C5"), String::new()]));
        hands(&open(&document("", &[stray("E5"), stray("E3"), piano])))
    };
    assert_eq!(played("Voice", String::new(), ""), "C5:right E3:left E5:right");
    assert_eq!(played("Oboe", String::new(), ""), "C5:right");
    assert_eq!(played("Voice", whole("G4"), ""), "C5:right");
    assert_eq!(played("Voice", String::new(), "<lyric><text>Ah</text></lyric>"), "C5:right");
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
