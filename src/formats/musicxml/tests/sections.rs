//! Signs within a bar.

use super::*;

/// The keys of a score whose bars are parted by `|`. `C3` is a C that lasts three quarter notes.
fn played(plan: &str) -> String {
    let line = |sign: &str| format!("<barline location=\"middle\">{sign}</barline>");
    let element = |word: &str| match word.split_at(1) {
        ("(", _) => line("<repeat direction=\"forward\"/>"),
        (")", "") => line("<repeat direction=\"backward\"/>"),
        (")", _) => "<barline><repeat direction=\"backward\"/></barline>".into(),
        ("[", pass) => line(&format!("<ending type=\"start\" number=\"{pass}\"/>")),
        ("=", _) => line("<bar-style>light-light</bar-style>"),
        ("<", quarters) => backup(quarters.parse().unwrap()),
        ("$", attribute) => format!("<sound {attribute}=\"yes\"/>"),
        (step, quarters) => match quarters.parse() {
            Ok(quarters) => note(&format!("{step}4"), quarters, ""),
            Err(_) => words(word),
        },
    };
    let bar = |bar: &str| bar.split_whitespace().map(element).collect();
    let file = open(&piano(&plan.split('|').map(bar).collect::<Vec<_>>()));
    assert_eq!(file.warnings, [""; 0], "{plan}");
    keys(&file).replace(['4', ' '], "")
}

#[test]
fn repeats_and_endings_divide_a_bar() {
    assert_eq!(played("C4 | D3 ) E1 | F4"), "CDCDEF");
    assert_eq!(played("C4 | D3 ). E1 | F4"), "CDCDEF");
    assert_eq!(played("C3 ( D1 | E4 ) | F4"), "CDEDEF");
    assert_eq!(played("C1 | D3 ) ( E1 | F3 )"), "CDCDEFEF");
    assert_eq!(played("C1 ( D1 3x ) E2"), "CDDDE");
    assert_eq!(played("C2 [1 D2 ) | [2 E4"), "CDCE");
    assert_eq!(played("C4 | [1 D2 ) [2 E2 | F4"), "CDCEF");
}

#[test]
fn every_voice_is_divided() {
    assert_eq!(played("C3 ) D1 <4 E3 F1"), "CECEDF");
    assert_eq!(played("C2 ). <2 E2"), "CECE");
}

#[test]
fn the_parts_of_a_bar_keep_its_number_and_its_time() {
    let sign = "<barline location=\"middle\"><repeat direction=\"backward\"/></barline>";
    let slower = "<sound tempo=\"60\"/>";
    let file = open(&piano(&[note("C4", 3.0, "") + sign + slower + &note("D4", 1.0, "")]));
    assert_eq!(times(&file), "C4:0-1.5 C4:1.5-3 D4:3-4");
    let bars = file.score.bars.iter().map(|bar| (&*bar.label, bar.length.as_f64()));
    assert!(bars.eq([("1", 3.0), ("1", 3.0), ("1", 1.0)]));
}

#[test]
fn a_fine_ends_the_piece_at_a_line_a_playback_mark_or_before_an_upbeat() {
    assert_eq!(played("Fine C2 = D2 | E4 D.C."), "CDEC");
    assert_eq!(played("C2 $fine D2 | E4 D.C."), "CDEC");
    assert_eq!(played("C3 Fine D1 | E4 D.C."), "CDEC");
    assert_eq!(played("G1 | C2 C1 Fine D1 | E3 D.C."), "GCCDEGCC");
}

#[test]
fn words_over_the_last_notes_cut_none_off() {
    assert_eq!(played("C2 Fine D2 | E4 D.C."), "CDECD");
    assert_eq!(played("C2 $fine D2 <4 G4 | E4 D.C."), "CGDECGD");
    assert_eq!(played("C4 Fine | D3 D.C. E1"), "CDEC");
}

#[test]
fn a_jump_may_leave_and_land_within_a_bar() {
    assert_eq!(played("C3 Segno D1 | E4 Fine | F3 D.S."), "CDEFDE");
    assert_eq!(played("C2 $tocoda D2 | E3 $dacapo $coda F1 | G4"), "CDECFG");
}
