//! Repeated bars and beats, and tremolos.

use super::*;

fn style(sign: &str, kind: &str, content: &str) -> String {
    format!(
        "<attributes><measure-style number=\"1\"><{sign} type=\"{kind}\">{content}</{sign}>\
         </measure-style></attributes>"
    )
}

fn rest(quarters: u8) -> String {
    format!("<note><rest/><duration>{}</duration></note>", 12 * quarters)
}

/// Each press with its start in quarter notes.
fn starts(bars: &[String]) -> String {
    listed(&open(&piano(bars)), |at| format!("{}@{:.2}", name(at), at.start.as_f64()))
        .replace(".00", "")
}

#[test]
fn a_bar_repeat_sign_plays_the_bars_before_on_its_staff() {
    let [one, two] = ["1", "2"].map(|bars| style("measure-repeat", "start", bars));
    let stop = style("measure-repeat", "stop", "");
    let both = whole("C5") + &backup(4.0) + &note("C3", 4.0, LOWER);
    let bars = [both, one.clone() + &rest(4), String::new(), stop + &rest(4), whole("D5")];
    assert_eq!(starts(&bars), "C3@0 C5@0 C5@4 C5@8 D5@16");
    assert_eq!(starts(&[whole("C5"), whole("D5"), two, rest(4)]), "C5@0 D5@4 C5@8 D5@12");
    // The notes may be written out under the sign, and a sign may never be stopped.
    assert_eq!(starts(&[whole("C5"), one.clone() + &whole("C5"), rest(4)]), "C5@0 C5@4");
    assert_eq!(starts(&[whole("C5"), one, rest(2) + &note("D5", 2.0, "")]), "C5@0 C5@4 D5@10");
}

#[test]
fn a_beat_repeat_sign_plays_the_beat_before() {
    let [start, stop] = ["start", "stop"].map(|kind| style("beat-repeat", kind, ""));
    let beat = note("C5", 0.5, "") + &note("E5", 0.5, "");
    let bars = [rest(2) + &beat + &start + &rest(1), rest(1) + &stop + &rest(3)];
    assert_eq!(starts(&bars), "C5@2 E5@2.50 C5@3 E5@3.50 C5@4 E5@4.50");
}

#[test]
fn slashes_are_silent_and_are_pointed_out() {
    let slashed = note("B4", 4.0, "<notehead>slash</notehead>");
    for bar in [style("slash", "start", "") + &rest(4), slashed] {
        let file = open(&piano(&[whole("C4"), bar]));
        assert_eq!(keys(&file), "C4");
        assert!(file.warnings[0].ends_with("silent; see bar 2"), "{:?}", file.warnings);
    }
}

fn tremolo(kind: &str, marks: u8, more: &str) -> String {
    format!(
        "{more}<notations><ornaments><tremolo type=\"{kind}\">{marks}</tremolo></ornaments></notations>"
    )
}

fn ratio(actual: u8, normal: u8) -> String {
    format!(
        "<time-modification><actual-notes>{actual}</actual-notes>\
         <normal-notes>{normal}</normal-notes></time-modification>"
    )
}

#[test]
fn a_measured_tremolo_strikes_its_whole_chord_in_the_values_of_its_marks() {
    let chord = note("C4", 1.0, &tremolo("single", 1, "")) + &note("E4", 1.0, CHORD);
    assert_eq!(starts(&[chord]), "C4@0 E4@0 C4@0.50 E4@0.50");
    let flagged = note("C4", 0.5, &tremolo("single", 1, "<type>eighth</type>"));
    assert_eq!(starts(&[flagged]), "C4@0 C4@0.25");
    let triplet = note("C4", 1.0, &tremolo("single", 1, &ratio(3, 2)));
    assert_eq!(starts(&[triplet]), "C4@0 C4@0.33 C4@0.67");
    let tied = |kind| note("C4", 4.0, &tremolo("single", 2, &format!("<tie type=\"{kind}\"/>")));
    let file = open(&piano(&[tied("start"), tied("stop")]));
    assert_eq!(file.score.notes.iter().filter(|at| !at.ornamented).count(), 32);
}

#[test]
fn a_measured_tremolo_of_two_notes_plays_them_in_turn() {
    let pair = |quarters, marks, more: &str| {
        let first = note("C2", quarters, &tremolo("start", marks, more));
        starts(&[first + &note("C3", quarters, &tremolo("stop", marks, more))])
    };
    assert_eq!(pair(1.0, 1, &ratio(2, 1)), "C2@0 C3@0.50 C2@1 C3@1.50");
    assert_eq!(pair(1.0, 1, ""), "C2@0 C3@0.50 C2@1 C3@1.50");
    assert_eq!(pair(0.5, 2, &ratio(2, 1)), "C2@0 C3@0.25 C2@0.50 C3@0.75");
    assert_eq!(pair(0.75, 1, &ratio(2, 1)), "C2@0 C3@0.50 C2@1");
    assert_eq!(pair(1.0, 1, &ratio(6, 2)), "C2@0 C3@0.33 C2@0.67 C3@1 C2@1.33 C3@1.67");
}

#[test]
fn a_free_tremolo_is_an_ornament() {
    for (kind, marks) in [("single", 3), ("unmeasured", 0)] {
        let file = open(&piano(&[note("C4", 4.0, &tremolo(kind, marks, ""))]));
        assert_eq!(listed(&file, |at| at.ornamented.to_string()), "true");
    }
}
