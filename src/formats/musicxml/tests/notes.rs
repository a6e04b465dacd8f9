//! Presses, their times, hands and fingers.

use super::*;

const START: &str = "<tie type=\"start\"/>";
const STOP: &str = "<tie type=\"stop\"/>";

fn play(bars: &[String]) -> ScoreFile {
    open(&piano(bars))
}

fn grace(name: &str, more: &str) -> String {
    note(name, 0.0, &format!("<grace/>{more}")).replace("<duration>0</duration>", "")
}

fn fingered(text: &str) -> String {
    format!("<notations><technical><fingering>{text}</fingering></technical></notations>")
}

#[test]
fn chords_voices_and_rests_keep_their_places() {
    let upper = note("C5", 1.0, "") + &note("E5", 1.0, CHORD);
    let rest = "<note><rest/><duration>12</duration></note>";
    let lower = "<forward><duration>36</duration></forward>".to_owned() + &note("Bb2", 1.0, LOWER);
    let file = play(&[upper + rest + &note("B#4", 2.0, "") + &backup(4.0) + &lower]);
    assert_eq!(times(&file), "C5:0-0.5 E5:0-0.5 C5:1-2 A#2:1.5-2");
    assert_eq!(hands(&file), "C5:right E5:right C5:right A#2:left");
}

#[test]
fn a_tie_is_one_press_however_it_is_marked() {
    let printed = |end: &str| format!("<notations><tied type=\"{end}\"/></notations>");
    let (printed_start, printed_stop) = (printed("start"), printed("stop"));
    for (from, to) in [(START, STOP), (&printed_start, &printed_stop), (START, ""), ("", STOP)] {
        let file = play(&[note("C4", 4.0, from), note("C4", 4.0, to), whole("C4")]);
        assert_eq!(times(&file), "C4:0-4 C4:4-6", "{from} {to}");
    }
}

#[test]
fn ties_hold_part_of_a_chord_and_run_through_several_bars() {
    let file = play(&[
        note("C4", 4.0, START) + &note("E4", 4.0, CHORD),
        note("C4", 4.0, &format!("{STOP}{START}")) + &note("E4", 4.0, CHORD),
        note("B#3", 4.0, &format!("{STOP}{LOWER}")),
    ]);
    assert_eq!(times(&file), "C4:0-6 E4:0-2 E4:2-4");
}

#[test]
fn a_tie_that_leads_nowhere_swallows_no_press() {
    let file = play(&[note("C4", 4.0, START), note("D4", 4.0, STOP), whole("C4")]);
    assert_eq!(keys(&file), "C4 D4 C4");
}

#[test]
fn a_tie_that_is_drawn_on_one_note_or_continued_swallows_no_press() {
    let drawn = |types: &str| {
        let marks: String =
            types.split_whitespace().map(|kind| format!("<tied type=\"{kind}\"/>")).collect();
        format!("<notations>{marks}</notations>")
    };
    for (marks, expected) in [
        (["", "start stop", ""], "C4:0-2 C4:2-4 C4:4-6"),
        (["", "let-ring", ""], "C4:0-2 C4:2-4 C4:4-6"),
        (["start", "start stop", ""], "C4:0-4 C4:4-6"),
        (["", "start continue", "stop"], "C4:0-2 C4:2-6"),
        (["start", "continue stop", ""], "C4:0-4 C4:4-6"),
        (["start", "continue", "stop"], "C4:0-6"),
        (["start", "start stop", "stop"], "C4:0-6"),
    ] {
        assert_eq!(
            times(&play(&marks.map(|types| note("C4", 4.0, &drawn(types))))),
            expected,
            "{marks:?}"
        );
    }
}

#[test]
fn hidden_notes_carry_ties_but_are_not_struck() {
    let hidden = |name, quarters, more| {
        note(name, quarters, more).replace("<note>", "<note print-object=\"no\">")
    };
    let trill = (hidden("D4", 1.0, "") + &hidden("C4", 1.0, "")).repeat(2);
    assert_eq!(times(&play(&[whole("C4") + &backup(4.0) + &trill])), "C4:0-2");
    let chain = format!("{STOP}{START}");
    let tied = [note("C4", 4.0, START), hidden("C4", 4.0, &chain), note("C4", 4.0, STOP)];
    assert_eq!(times(&play(&tied)), "C4:0-6");
    assert_eq!(times(&play(&[hidden("C4", 4.0, START), note("C4", 4.0, STOP)])), "C4:2-4");
}

#[test]
fn an_ossia_staff_is_not_played_and_is_no_hand() {
    let staves = ["E5", "C5", "C3"].into_iter().zip(1..);
    let music: String = staves
        .map(|(name, staff)| {
            note(name, 4.0, &format!("<voice>{staff}</voice><staff>{staff}</staff>")) + &backup(4.0)
        })
        .collect();
    for (staff, expected) in
        [(1, "C3:left C5:right"), (2, "C3:left E5:right"), (3, "C5:left E5:right")]
    {
        let details = format!(
            "<attributes><staff-details number=\"{staff}\"><staff-type>ossia</staff-type></staff-details></attributes>"
        );
        assert_eq!(hands(&play(&[details + &music])), expected);
    }
}

#[test]
fn a_transposition_may_be_of_one_staff() {
    for (number, expected) in [("", "C2 C4"), (" number=\"2\"", "C2 C5")] {
        let down = format!(
            "<attributes><transpose{number}><octave-change>-1</octave-change></transpose></attributes>"
        );
        assert_eq!(
            keys(&play(&[down + &whole("C5") + &backup(4.0) + &note("C3", 4.0, LOWER)])),
            expected
        );
    }
}

#[test]
fn the_beat_of_a_metronome_mark_may_be_tied() {
    let mark = "<direction><direction-type><metronome><beat-unit>quarter</beat-unit><beat-unit-tied>\
                <beat-unit>eighth</beat-unit><beat-unit-dot/></beat-unit-tied><per-minute>40</per-minute>\
                </metronome></direction-type></direction>";
    assert_eq!(times(&play(&[mark.to_owned() + &note("C4", 3.5, "")])), "C4:0-3.000001");
}

#[test]
fn an_alternative_finger_gives_way_to_the_main_one() {
    let alternative = fingered("2").replace("<fingering>", "<fingering alternate=\"yes\">");
    let bars = [alternative.clone() + &fingered("3"), fingered("3") + &alternative, alternative];
    assert_eq!(
        hands(&play(&bars.map(|marks| note("C4", 4.0, &marks)))),
        "C4:right3 C4:right3 C4:right2"
    );
}

#[test]
fn fermatas_are_placed_where_their_notes_end_on_every_pass() {
    let held = note("C4", 1.0, "<notations><fermata/></notations>") + &note("D4", 3.0, "");
    let file = play(&[held + "<barline><fermata/><repeat direction=\"backward\"/></barline>"]);
    assert!(file.score.fermatas.iter().map(|at| at.as_f64()).eq([1.0, 4.0, 5.0, 8.0]));
}

#[test]
fn a_unison_is_one_press_of_the_longer_value() {
    let file = play(&[note("C4", 1.0, "") + &backup(1.0) + &note("C4", 4.0, LOWER)]);
    assert_eq!(times(&file), "C4:0-2");
}

#[test]
fn a_key_held_in_one_voice_is_struck_again_by_another() {
    let file = play(&[whole("C4") + &backup(2.0) + &note("C4", 2.0, LOWER)]);
    assert_eq!(times(&file), "C4:0-1 C4:1-2");
}

#[test]
fn grace_notes_are_pressed_before_the_beat_and_take_no_time_from_the_bar() {
    let graces = grace("D4", "") + &grace("E4", "") + &grace("G4", CHORD);
    let file = play(&[note("C4", 2.0, "") + &graces + &note("D4", 2.0, "")]);
    assert_eq!(times(&file), "C4:0-1 D4:0.84-0.92 E4:0.92-1 G4:0.92-1 D4:1-2");
    assert_eq!(listed(&file, |at| at.grace.to_string()), "false true true true false");
}

#[test]
fn a_grace_note_tied_to_its_main_note_is_one_press() {
    let file = play(&[whole("D4"), grace("C4", START) + &note("C4", 4.0, STOP)]);
    assert_eq!(times(&file), "D4:0-2 C4:1.92-4");
}

#[test]
fn cue_notes_are_silent_and_keep_their_time() {
    let cues = note("D4", 4.0, "<cue/>") + &note("F4", 4.0, "<cue/><chord/>");
    let small = note("E4", 4.0, "<type size=\"cue\">whole</type>");
    let file = play(&[whole("C4"), cues, grace("G4", "<cue/>") + &small]);
    assert_eq!(times(&file), "C4:0-2 E4:4-6");
}

#[test]
fn the_small_notes_of_a_musescore_solo_are_played() {
    let made_by = |software: &str| {
        let heading = format!(
            "<identification><encoding><software>{software}</software></encoding></identification>"
        );
        let bars = measures(OPENING, &[whole("C4"), note("D4", 4.0, "<cue/>")]);
        open(&document(&heading, &[("Piano", bars)]))
    };
    let file = made_by("MuseScore 2.3.2");
    assert_eq!(keys(&file), "C4 D4");
    assert!(file.warnings[0].starts_with("1 small note "), "{:?}", file.warnings);
    assert_eq!(keys(&made_by("MuseScore 3.4.2")), "C4 D4");
    assert_eq!(keys(&made_by("MuseScore 3.5.0")), "C4");
    assert_eq!(keys(&made_by("MuseScore 4.4.2")), "C4");
    assert_eq!(keys(&made_by("Finale 2014")), "C4");
}

#[test]
fn tempo_comes_from_the_sound_or_else_from_the_metronome_mark() {
    let mark = "<direction><direction-type><metronome><beat-unit>quarter</beat-unit>\
                <beat-unit-dot/><per-minute>c. 160-168</per-minute></metronome></direction-type>\
                </direction>";
    let file = play(&[
        note("C4", 2.0, "") + "<sound tempo=\"60\"/>" + &note("D4", 2.0, ""),
        mark.to_owned() + &whole("E4"),
        "<sound tempo=\"0\"/>".to_owned() + &whole("F4"),
    ]);
    assert_eq!(times(&file), "C4:0-1 D4:1-3 E4:3-4 F4:4-5");
}

#[test]
fn a_metronome_mark_may_be_words_or_the_characters_of_a_music_font() {
    let seconds = |mark: String| play(&[mark + &whole("C4")]).score.notes[0].note.release.seconds();
    for mark in [
        "Lento (♩ = c. 60)",
        "♩=60-66",
        "♪ = 120",
        "♩. = 40",
        "\u{1D15E} = 30",
        "\u{1D160} = 120",
        "\u{ECA5} \u{ECB7} = 40",
        "Presto (</words><words>\u{ECA3}</words><words>. = 20)",
        "</words><symbol>metNoteHalfUp</symbol><words>= 30",
        "Andante q = 60",
        "h. = 20",
        "dotted quarter note = 40",
        "Crotchet = ca. 60",
        "M.M. 60",
        "Tempo = 60",
        "Slowly, 60 BPM",
    ] {
        assert_eq!(seconds(words(mark)), 4.0, "{mark}");
    }
    for other in ["♩ = ♪", "A = 440", "mm. 60-64", "Tempo 1", "m. 60", "Op. 60", "♩ = 1/4"] {
        assert_eq!(seconds(words(other)), 2.0, "{other}");
    }
    assert_eq!(seconds("<sound tempo=\"240\"/>".to_owned() + &words("♩ = 60")), 1.0);
}

#[test]
fn divisions_and_metre_may_change() {
    let change = "<attributes><divisions>24</divisions><time><beats>3+2</beats>\
                  <beat-type>8</beat-type></time></attributes>";
    let file = play(&[whole("C4"), change.to_owned() + &note("D4", 5.0, ""), String::new()]);
    assert_eq!(times(&file), "C4:0-2 D4:2-3.25");
    let empty = &file.score.bars[2];
    assert_eq!((empty.metre.to_string(), empty.length.as_f64()), ("5/8".into(), 2.5));
}

#[test]
fn tuplets_with_rounded_durations_get_their_exact_places() {
    let fifth = "<type>16th</type><time-modification><actual-notes>5</actual-notes>\
                 <normal-notes>4</normal-notes></time-modification>";
    let group = [2.0, 3.0, 2.0, 3.0, 2.0].map(|divisions| note("C4", divisions / 12.0, fifth));
    let file = play(&[group.concat() + &note("D4", 3.0, "")]);
    assert_eq!(listed(&file, |at| at.start.as_f64().to_string()), "0 0.2 0.4 0.6 0.8 1");
}

#[test]
fn bars_keep_their_printed_numbers_and_an_upbeat_its_length() {
    let xml = piano(&[note("G4", 1.0, ""), whole("C5"), whole("D5")])
        .replace("number=\"1\"", "number=\"0\" implicit=\"yes\"")
        .replace("number=\"3\"", "number=\"X1\" text=\"2a\"");
    let bars = open(&xml).score.bars;
    let found: Vec<_> = bars.iter().map(|bar| (&*bar.label, bar.start.as_f64())).collect();
    assert_eq!(found, [("0", 0.0), ("2", 1.0), ("2a", 5.0)]);
}

#[test]
fn printed_fingers_belong_to_the_hand_of_their_staff() {
    let upper = note("C5", 2.0, &fingered("3-1")) + &note("D5", 2.0, &fingered("p"));
    let file = play(&[upper + &backup(4.0) + &note("C3", 4.0, &(fingered("5") + LOWER))]);
    assert_eq!(hands(&file), "C3:left5 C5:right3 D5:right");
}

#[test]
fn fingers_stacked_on_one_note_are_shared_out_over_its_chord() {
    let chord = |staff: &str| {
        let more = format!("{CHORD}{staff}");
        let stack = fingered("5\n3\n1") + staff;
        note("C4", 4.0, &stack) + &note("E4", 4.0, &more) + &note("G4", 4.0, &more)
    };
    let file = play(&[chord(""), chord(LOWER)]);
    assert_eq!(hands(&file), "C4:right1 E4:right3 G4:right5 C4:left5 E4:left3 G4:left1");
}

#[test]
fn a_voice_that_crosses_staves_to_save_ledger_lines_keeps_its_hand() {
    let crossing = note("C3", 1.0, LOWER).repeat(3) + &note("E4", 1.0, "<voice>5</voice>");
    let file = play(&[note("C6", 4.0, "<voice>1</voice>") + &backup(4.0) + &crossing]);
    assert_eq!(hands(&file), "C3:left C6:right C3:left C3:left E4:left");
}

#[test]
fn a_pitch_beyond_every_key_is_left_out_with_a_warning() {
    let file = play(&[whole("C4"), whole("C12")]);
    assert_eq!(keys(&file), "C4");
    assert!(file.warnings[0].contains("no key has"), "{:?}", file.warnings);
}

#[test]
fn chord_symbols_make_a_lead_sheet_unless_a_second_staff_plays() {
    let symbol = |step: &str, alter: i8, kind: &str, more: &str| {
        format!(
            "<harmony><root><root-step>{step}</root-step><root-alter>{alter}</root-alter></root>\
             <kind>{kind}</kind>{more}</harmony>"
        )
    };
    let over_d = "<bass><bass-step>D</bass-step></bass>";
    let ninth = "<degree><degree-value>9</degree-value><degree-type>add</degree-type></degree>";
    let half = note("D5", 2.0, "");
    let mut bars = vec![
        symbol("B", -1, "major", over_d) + &half + &symbol("C", 0, "minor-seventh", "") + &half,
        symbol("G", 0, "dominant", ninth) + &half + &symbol("C", 0, "none", "") + &half,
    ];
    let read = |it: &crate::model::Harmony| {
        let tones = (0..12).filter(|class| it.tones >> class & 1 == 1);
        (it.start.as_f64(), it.bass, tones.collect::<Vec<_>>())
    };
    assert_eq!(
        play(&bars).score.harmonies.iter().map(read).collect::<Vec<_>>(),
        [
            (0.0, 2, vec![2, 5, 10]),
            (2.0, 0, vec![0, 3, 7, 10]),
            (4.0, 7, vec![2, 5, 7, 9, 11]),
            (6.0, 0, vec![]),
        ]
    );
    bars.push(note("C3", 4.0, LOWER));
    assert_eq!(play(&bars).score.harmonies, []);
}
