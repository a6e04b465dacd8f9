//! Repeats, endings and jumps.

use super::*;

/// A score of one chord a bar for each of the plan's bars, which are parted by `|`.
fn score(plan: &str) -> String {
    let sound = |attribute: &str| format!("<direction><sound {attribute}/></direction>");
    let barline = |side: &str, sign: &str| format!("<barline location=\"{side}\">{sign}</barline>");
    let symbol =
        |name: &str| format!("<direction><direction-type><{name}/></direction-type></direction>");
    let bar = |signs: &str| {
        let (mut before, mut after) = (String::new(), String::new());
        for sign in signs.split_whitespace() {
            match sign.split_at(1) {
                ("(", _) => before += &barline("left", "<repeat direction=\"forward\"/>"),
                (")", "") => after += &barline("right", "<repeat direction=\"backward\"/>"),
                (")", more) => {
                    after += &barline("right", &format!("<repeat direction=\"backward\" {more}/>"));
                }
                ("[", passes) => {
                    let ending = format!("<ending type=\"start\" number=\"{passes}\"/>");
                    before += &barline("left", &ending);
                }
                ("]", _) => after += &barline("right", "<ending type=\"stop\"/>"),
                ("<", name) => before += &symbol(name),
                (">", name) => after += &symbol(name),
                ("^", attribute) => before += &sound(attribute),
                ("$", attribute) => after += &sound(attribute),
                _ => after += &words(&sign.replace('_', " ")),
            }
        }
        before + &whole("E5") + &backup(4.0) + &note("C3", 4.0, LOWER) + &after
    };
    piano(&plan.split('|').map(bar).collect::<Vec<_>>())
}

#[track_caller]
fn assert_order(plan: &str, expected: &str) {
    let file = open(&score(plan));
    let labels: String = file.score.bars.iter().map(|bar| &*bar.label).collect();
    assert_eq!(labels, expected, "{plan}");
    assert_eq!(file.score.notes.len(), 2 * expected.len(), "both hands play every bar of {plan}");
}

#[test]
fn repeats_go_back_to_their_sign_or_to_the_start_of_their_section() {
    assert_order(" | ) | ", "12123");
    assert_order(" | ( | ) | ", "123234");
    assert_order(") | ( )", "1122");
    assert_order(") | | )", "112323");
    assert_order("( )times=\"3\" | ", "1112");
    assert_order("( | ( ) | )", "12231223");
    assert_order(" | ( | ", "123");
}

#[test]
fn endings_are_taken_on_their_passes() {
    assert_order(" | [1 ] ) | [2 ]", "1213");
    assert_order(" | ( | [1 | ] ) | [2 ] | ", "1234256");
    assert_order(" | [1,2 ] ) | [3 ]", "121213");
    assert_order(" | [1 ] ) | [2 ] ) | [3 ]", "121314");
    assert_order(" | [1 ] ) | [2 ] | ( | [1 ] ) | [2 ]", "12134546");
}

#[test]
fn carelessly_drawn_endings_lose_no_bar() {
    assert_order(" | [1 ] ) | ", "1213");
    assert_order(" | [1 ] | ) | [2", "12314");
    assert_order(" | [1 ] ) | [1 ]", "1213");
    assert_order(" | [1 ] | [2 ]", "123");
}

#[test]
fn jumps_follow_the_playback_marks() {
    assert_order("$fine=\"yes\" | $dacapo=\"yes\"", "121");
    assert_order(" | $dacapo=\"yes\"", "1212");
    assert_order(" | ^segno=\"s\" | $fine=\"yes\" | $dalsegno=\"s\"", "123423");
    assert_order("$tocoda=\"c\" | $dacapo=\"yes\" | ^coda=\"c\"", "1213");
    assert_order(" | ^segno=\"s\" $tocoda=\"c\" | $dalsegno=\"s\" | ^coda=\"c\"", "12324");
    assert_order(" | $dacapo=\"no\"", "12");
}

#[test]
fn jumps_follow_words_and_signs_where_there_are_no_playback_marks() {
    assert_order("Fine | D.C._al_Fine", "121");
    assert_order("Fine | Menuetto_da_capo", "121");
    assert_order(" | <segno To_Coda | D.S._al_Coda | <coda", "12324");
    assert_order(">coda | D.C._al_Coda | <coda", "1213");
    assert_order("dim._sin_al_fine | dolce", "12");
}

#[test]
fn after_a_jump_repeats_are_passed_over_and_the_last_ending_is_taken() {
    assert_order(") Fine | ( ) D.C.", "11221");
    assert_order(" | [1 ] ) | [2 ] Fine | D.C.", "1213413");
    assert_order(")after-jump=\"yes\" Fine | D.C.", "11211");
}

#[test]
fn a_jump_with_nowhere_to_go_is_ignored_with_a_warning() {
    let file = open(&score(" | D.S. | "));
    assert_eq!(file.score.bars.len(), 3);
    assert_eq!(file.warnings, ["the D.S. in bar 2 has no segno before it and is ignored"]);
}

#[test]
fn without_repeats_every_printed_bar_is_played_once() {
    let file = read(score(" | [1 ] ) | [2 ] D.C.").as_bytes(), false).unwrap();
    assert_eq!(file.score.bars.iter().map(|bar| bar.written).collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn endless_repeats_are_refused() {
    assert!(refusal(score(")times=\"4000000000\"")).contains("--no-repeats"));
}

#[test]
fn a_tie_into_the_first_ending_does_not_hold_into_the_second() {
    let first = "<barline><ending number=\"1\" type=\"start\"/></barline>".to_owned()
        + &note("C4", 4.0, "<tie type=\"stop\"/>")
        + "<barline><repeat direction=\"backward\"/></barline>";
    let second = "<barline><ending number=\"2\" type=\"start\"/></barline>".to_owned();
    let bars = [note("C4", 4.0, "<tie type=\"start\"/>"), first, second + &whole("C4")];
    assert_eq!(times(&open(&piano(&bars))), "C4:0-4 C4:4-6 C4:6-8");
}

#[test]
fn a_repeat_returns_to_the_tempo_of_its_start() {
    let end = "<sound tempo=\"60\"/><barline><repeat direction=\"backward\"/></barline>";
    let file = open(&piano(&[whole("C4"), end.to_owned() + &whole("D4")]));
    assert_eq!(times(&file), "C4:0-2 D4:2-6 C4:6-8 D4:8-12");
}
