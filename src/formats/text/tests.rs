use super::*;
use crate::formats::{self, error::Location};
use crate::model::{Distance, Micros, ReadOptions};

fn reading(text: &str) -> Result<Reading, FormatError> {
    formats::read(text.as_bytes(), &ReadOptions::default())
}

fn takes(reading: Reading) -> Vec<Take> {
    let Content::Takes(takes) = reading.content else { panic!("not takes: {reading:?}") };
    takes
}

/// Each song as the key, onset and release of its notes, in milliseconds.
fn songs(text: &str) -> Vec<Vec<(u8, i64, i64)>> {
    let song = |take: Take| {
        let notes = take.notes.iter();
        notes.map(|note| (note.key.number(), note.onset.0 / 1000, note.release.0 / 1000)).collect()
    };
    takes(reading(text).unwrap()).into_iter().map(song).collect()
}

#[track_caller]
fn assert_refused(text: &str, line: usize, cause: &str) {
    let error = reading(text).expect_err(text);
    assert_eq!(error.location, Some(Location::Line(line)), "{error}");
    assert!(error.cause.contains(cause), "{error}");
}

#[test]
fn every_format_reads_the_same_however_it_was_typed_or_saved() {
    let retypings: [fn(&str) -> String; 10] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', "\r").replace(' ', "\t"),
        |text| text.replace('\n', "  \n\n \t").replace(' ', " \u{a0}"),
        |text| format!("# Monday\n; slowly\n{}", text.replace('\n', " // F#4, 2 times\n")),
        |text| text.replace(' ', ",").replace('\n', ",,\n"),
        |text| text.replace(' ', "; "),
        |text| text.replace('#', "♯\u{fe0f}").replace('b', "♭").replace('-', "–"),
        |text| text.to_uppercase().replace('#', "＃"),
        str::to_lowercase,
        |text| text.trim_end_matches("-1\n").trim_end_matches("\n0\n").trim_end().into(),
    ];
    for text in [
        "100 2 1 C3 6 F#4\n50 0\n100 1 7 Bb4\n0\n80 1 5 C4\n0\n-1\n",
        "3\nDo4 Fa#4 Sib3\n1\nRé5\n0\n",
        "2\n1 60 1 1 0\n0 60 1 2 0\n2\n1 62 2 1 5\n0 62 2 1 65\n-1\n",
    ] {
        assert_eq!(songs(text).len(), 2);
        for retyped in retypings.map(|retype| retype(text)) {
            assert_eq!(reading(&retyped), reading(text), "{retyped:?}");
        }
    }
}

#[test]
fn notes_may_run_on_over_lines() {
    assert_eq!(songs("3\nDo4\nRe4 |\nTi4\n0"), songs("3 C4 D4 B4"));
    assert_eq!(songs("100 3 1 C3\n6 C4 8\nE4\n0"), songs("100 3 1 C3 6 C4 8 E4"));
}

#[test]
fn a_strike_lasts_until_the_next_line_and_keeps_its_fingers() {
    let text = "500 0\n100 2 8 C3 3 E4\n50 0\n20 1 6 C3\n0\n0\n-1";
    assert_eq!(songs(text), [[(48, 0, 100), (64, 0, 100), (48, 150, 170)]]);
    let all = read_fingered(text.as_bytes()).unwrap();
    let written = all[0].notes.iter().map(|note| (note.finger.unwrap().number(), note.strike));
    assert!(written.eq([(8, Some(0)), (3, Some(0)), (6, Some(1))]));
    assert_eq!((all.len(), all[0].offset), (2, Micros::from_millis(500)));
}

#[test]
fn releases_pair_with_presses_first_in_first_out_at_the_chosen_tempo() {
    let text = "6\n0 50 1 1 0\n1 60 1 1 0\n1 60 1 2 0\n1 64 1 2 0\n0 60 1 3 0\n0 60 2 1 0\n-1\n";
    assert_eq!(songs(text), [[(60, 0, 1000), (60, 500, 2000), (64, 500, 2000)]]);
    assert_eq!(write_events(&read_events(text.as_bytes()).unwrap()), text);
    let at = |bpm| formats::read(text.as_bytes(), &ReadOptions { bpm, ..Default::default() });
    assert_eq!(takes(at(Some(60.0)).unwrap())[0].length(), Micros::from_secs(4));
    assert!(at(Some(0.0)).unwrap_err().cause.hint().unwrap().contains("--bpm"));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    for (text, line, cause) in [
        ("1\nDo4\n3\nDo4 Re4\n0", 3, "count is 3 but it is followed by 2 notes"),
        ("1\nDo4 Re4\n0", 1, "followed by 2 notes"),
        ("2\nDo4\nRe\n0", 3, "\"Re\" is not a key"),
        ("Do4 Re4", 1, "not a number of notes"),
        ("3\nDo4-Re4-Mi4\n0", 2, "not a key"),
        ("100 2 6 C4\n100 1 6 D4\n0", 1, "count is 2 but it is followed by 1 key"),
        ("100 1 6 C4 7 D4", 1, "followed by 2 keys"),
        ("100 2 6 C4 6 D4", 1, "finger 6 is on two keys"),
        ("100 2 6 C#4 7 Db4", 1, "two fingers are on C#4"),
        ("100 1 6 C4\n100 1 11 D4", 2, "\"11\" is not a finger"),
        ("100 1 6 60\n0\n-1", 1, "\"60\" is not a key"),
        ("-5 1 6 C4\n0", 1, "not a strike"),
        ("3\n1 60 1 1 0\n0 60 1 2 0\n-1", 1, "followed by 2 events"),
        ("2\n1 60 1 2 0\n0 60 1 1 0\n-1", 3, "time order"),
        ("1\n2 60 1 1 0\n-1", 2, "not a code"),
        ("1\n1 C4 1 1 0\n-1", 2, "write 0 to 127"),
        ("1\n1 60 0 1 0\n-1", 2, "not a measure"),
        ("1\n1 60 1 5 0\n-1", 2, "not a beat"),
        ("1\n1 60 1 1 480\n-1", 2, "not a tick"),
        ("1\n1 60 1 1\n-1", 2, "five numbers"),
    ] {
        assert_refused(text, line, cause);
    }
}

#[test]
fn a_calculator_refuses_another_format_and_keys_that_it_cannot_print() {
    assert!(
        read_fingered(b"2\nDo4 Re4\n0")
            .unwrap_err()
            .cause
            .hint()
            .unwrap()
            .ends_with("`calc presses`")
    );
    assert!(!read_solfege(b"3\nDo4 Re4\n0").unwrap_err().cause.contains("looks like"));
    let error = read_solfege(b"2\nLa0\nDo#8\n0").unwrap_err();
    assert!(error.to_string().starts_with("line 3: \"Do#8\" is not on the piano"), "{error}");
    assert_eq!(songs("1\nDo#8\n0")[0][0].0, 109);
}

#[test]
fn counts_and_times_past_the_limits_are_refused() {
    assert_refused("5000001\nDo4", 1, "limit of 5000000 notes");
    assert_refused("10000001\n1 60 1 1 0", 1, "limit of 5000000 notes");
    let too_many = read_events("0\n".repeat(1_000_001).as_bytes()).unwrap_err();
    assert!(too_many.cause.contains("1000000 performances"), "{too_many}");
    assert_refused("100 1 6 C4\n1e300 1 6 D4", 2, "30 days");
    assert!(reading("1\n1 60 999999999 1 0").unwrap_err().cause.contains("10 years"));
}

#[test]
fn what_follows_the_end_mark_is_pointed_out() {
    for text in
        ["1\nDo4\n0\n1\nRe4", "9 1 6 C4\n0\n-1\n9 1 6 D4", "1\n1 60 1 1 0\n-1\n1\n1 9 1 1 0"]
    {
        assert_eq!(songs(text).len(), 1);
        assert!(reading(text).unwrap().warnings[0].starts_with("line 4:"), "{text}");
    }
    assert_eq!([songs("0\n").len(), songs("-1\n").len()], [0, 0]);
}

#[test]
fn presses_and_travel_are_written_in_their_exact_forms() {
    let tunes = read_solfege(b"4\nSi#3 Do4 Re4 Fab4\n1\nLa0\n0").unwrap();
    assert_eq!(write_presses(&tunes, false), "2 0 1 0 1\n1\n");
    assert_eq!(write_presses(&tunes, true), "20101\n1\n");
    let text = write_travel(&[[24, 0, 36, 8, 0, 0, 0, 0, 0, 48].map(Distance)]);
    let opening = "During song number 1:\nfinger 1 travelled 1 inch.\nfinger 2 travelled 0 inches.\n\
                   finger 3 travelled 1.5 inches.\nfinger 4 travelled 0.333 inches.\n";
    assert!(text.starts_with(opening) && text.ends_with("finger 10 travelled 2 inches.\n"));
}
