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
fn words_that_only_mention_a_jump_are_none() {
    for words in [
        "D7/C",
        "D/C",
        "D_C",
        "Dsus",
        "8va_on_D.S.",
        "D.C._only",
        "tacet_D.C.",
        "Washington,_D.C.",
        "no_repeat_on_D.C.",
    ] {
        assert_order(&format!("<segno | {words} | "), "123");
    }
    for words in [
        "DC",
        "D._C.",
        "Men._I_D.C.",
        "M.D.C.",
        "Scherzo_da_capo_senza_ripetizione",
        "D.S._al_Fine",
        "Dal_Segno",
    ] {
        assert_order(&format!("<segno Fine | {words}"), "121");
    }
    assert_order(" | <segno Fine | Da_capo_dal_segno", "1232");
    assert_order("<segno | 8va_on_D.S. | Fine | D.S._al_Fine", "1234123");
    assert_order("<segno To_Coda_on_D.S. | D.S. | <coda", "1213");
    assert!(open(&score(" | Hornpipe_D.C.")).warnings[0].contains("bar 2 mention a D.C."));
    let split = score("<segno | 8va_on_D.S.").replace("on D.S.", "on</words><words>D.S.");
    assert_eq!(open(&split).score.bars.len(), 2);
}

#[test]
fn a_da_capo_leaves_a_trio_that_is_numbered_afresh_but_not_another_movement() {
    let order = |plan: &str| -> String {
        let renumbered = score(plan)
            .replace("number=\"3\"", "number=\"1\"")
            .replace("number=\"4\"", "number=\"2\"");
        open(&renumbered).score.bars.iter().map(|bar| (bar.written + 1).to_string()).collect()
    };
    assert_eq!(order(" | Fine | | D.C."), "123412");
    assert_eq!(order(" | | Trio | Menuetto_D.C."), "123412");
    assert_eq!(order(" | Fine | Fine | D.C."), "12343");
    assert_eq!(order("Fine | D.C. | | D.C."), "1213434");
    let doubtful = score(" | | D.C.").replace("number=\"3\"", "number=\"1\"");
    assert!(open(&doubtful).warnings[0].contains("has no Fine"));
    assert_order(" | Trio D.C. | Trio_II D.C.", "12131");
}

#[test]
fn endings_may_be_numbered_on_after_a_jump() {
    assert_order("<segno | [1 ] ) | [2 ] D.S. | [3 ] | ", "1213145");
    assert_order(" | [1 ] ) | [2 ] | [3 ] Fine | D.C.", "1213514");
    assert_order(" | [1,3 ] ) | [2 ] D.C. | [4 ]", "12131214");
    assert_order(" | [1 ] D.C. | [2 ]", "1213");
    assert_order(" | [1 ] | [2 ] Fine | D.C.", "12413");
    assert_order(" | [1 ] ) | [2 ] D.C.", "121313");
}

#[test]
fn each_repeat_says_for_itself_whether_it_is_taken_after_a_jump() {
    assert_order(")after-jump=\"yes\" | ( | [1 ] ) | [2 ] Fine | D.C.", "11232451124");
    assert_order("( | <segno )after-jump=\"yes\" Fine | D.S.", "12123212");
    assert_order(") Fine | D.C._con_repetizione", "11211");
}

#[test]
fn a_note_may_be_for_some_passes_only() {
    let second = note("D4", 2.0, "").replace("<note>", "<note time-only=\"2\">");
    let repeat = "<barline><repeat direction=\"backward\"/></barline>";
    assert_eq!(keys(&open(&piano(&[note("C4", 2.0, "") + &second + repeat]))), "C4 C4 D4");
}

#[test]
fn a_jump_may_be_for_some_passes_only() {
    let marks = |plan: &str| score(plan).replace('+', " ");
    for (plan, expected) in [
        (r#" | $dacapo="yes"+time-only="1,2" | "#, "1212123"),
        (r#" | $dacapo="yes"+time-only="2" | "#, "123"),
        (r#" | $dacapo="yes"+time-only="2" | )"#, "12312123"),
        (r#"$tocoda="c"+time-only="3" | $dacapo="yes"+time-only="1,2" | ^coda="c""#, "121213"),
        (r#"$tocoda="c"+time-only="2" | ) | | ^coda="c""#, "1214"),
        (r#"$fine="yes"+time-only="2" | )"#, "121"),
        (r#"$fine="yes"+time-only="3" | ) | D.C."#, "121231"),
    ] {
        let bars = open(&marks(plan)).score.bars;
        assert_eq!(bars.iter().map(|bar| &*bar.label).collect::<String>(), expected, "{plan}");
    }
}

#[test]
fn a_tie_or_a_tempo_may_be_for_some_passes_only() {
    let repeat = "<barline><repeat direction=\"backward\"/></barline>";
    let tie =
        |kind: &str, passes: &str| note("C4", 4.0, &format!("<tie type=\"{kind}\" {passes}/>"));
    let second = "time-only=\"2\"";
    for (from, to) in [(second, second), (second, ""), ("", second)] {
        let file = open(&piano(&[tie("start", from), tie("stop", to) + repeat]));
        assert_eq!(times(&file), "C4:0-2 C4:2-4 C4:4-8", "{from} {to}");
    }
    let faster = format!("<sound tempo=\"240\" {second}/>");
    let file = open(&piano(&[faster + &whole("C4"), whole("D4") + repeat, whole("E4")]));
    assert_eq!(times(&file), "C4:0-2 D4:2-4 C4:4-5 D4:5-6 E4:6-7");
}

#[test]
fn a_second_ending_is_played_on_the_second_pass() {
    let xml = score(" | [1 ] ) | [2 ]").replace("<note>", "<note time-only=\"2\">");
    assert_eq!(listed(&open(&xml), |at| at.bar.to_string()), "2 2 3 3");
}

#[test]
fn a_count_in_words_says_how_often_a_passage_is_played() {
    for count in ["x3", "3x", "_(3_X)", "_×3", "Play_3_times", "three_times", "3_volte", "3-mal"] {
        assert_order(&format!("( | ) {count} | "), "1212123");
    }
    assert_order(" | ( Play_3x | ) | ", "12323234");
    assert_order("( ) x3 | ( )", "11122");
    assert_order(")times=\"3\" x4", "111");
    assert_order(")times=\"2\" x4", "1111");
    for remark in ["3x_only", "3rd_x", "1x", "3", "tacet_3x", "2x4"] {
        assert_order(&format!(") {remark}"), "11");
    }
    assert_order("x3 | ", "12");
}

#[test]
fn a_segno_or_a_coda_may_be_a_character_of_a_music_font() {
    let in_font = "<words font-family=\"Opus Text\">";
    for (segno, coda) in [
        ("<words>\u{E047}</words>".to_owned(), "<words>\u{E048} Coda</words>".to_owned()),
        ("<words>𝄋</words>".into(), "<words>𝄌</words>".into()),
        ("<symbol>segno</symbol>".into(), "<symbol>coda</symbol>".into()),
        (format!("{in_font}$</words>"), format!("{in_font}Ø</words>")),
    ] {
        let xml = score(" | <segno To_𝄌 | D.S._al_𝄌 | | <coda");
        let file = open(&xml.replace("<segno/>", &segno).replace("<coda/>", &coda));
        assert!(file.score.bars.iter().map(|bar| bar.written + 1).eq([1, 2, 3, 2, 5]), "{segno}");
    }
}

#[test]
fn an_unmarked_coda_follows_the_jump_and_a_repeat_may_lead_to_a_coda() {
    assert_order("To_Coda | D.C._al_Coda | ", "1213");
    assert_order("To_Coda | ) | <coda", "1213");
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
