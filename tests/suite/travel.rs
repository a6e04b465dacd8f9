//! Where travel comes from: which moves, which fingers and which bars.

use crate::common::Log;

/// A score for the right hand with one whole note in each bar, given as a key and a printed finger.
/// The first two bars are repeated.
fn score(bars: &[(&str, u8)]) -> String {
    let bar = |(number, (key, finger)): (usize, &(&str, u8))| {
        let (step, octave) = key.split_at(1);
        let repeat = r#"<barline location="right"><repeat direction="backward"/></barline>"#;
        format!(
            r#"<measure number="{number}"><attributes><divisions>1</divisions></attributes>
            <note><pitch><step>{step}</step><octave>{octave}</octave></pitch><duration>4</duration>
            <notations><technical><fingering>{finger}</fingering></technical></notations></note>
            {}</measure>"#,
            if number == 2 { repeat } else { "" }
        )
    };
    format!(
        r#"<score-partwise><part-list><score-part id="P"><part-name>Piano</part-name></score-part>
        </part-list><part id="P">{}</part></score-partwise>"#,
        (1..).zip(bars).map(bar).collect::<String>()
    )
}

/// The hand moves 5 inches into bar 2 and back for the repeat, 7 into bar 3 and 1 into bar 4.
fn log_with_leaps() -> Log {
    let log = Log::new();
    log.write("Leaps.musicxml", score(&[("C5", 1), ("C6", 5), ("C7", 5), ("D7", 5)]));
    log.ok("song add Leaps.musicxml --title Leaps");
    log
}

/// A column's values for the right hand, from the thumb.
fn right_hand(log: &Log, options: &str, column: &str) -> String {
    log.column(&format!("report travel {options} --format csv"), column)[5..].join(" ")
}

#[test]
fn the_striking_part_tells_apart_fingers_that_travel_equally_far() {
    let log = log_with_leaps();
    log.ok("log Leaps --times 2");
    assert_eq!(right_hand(&log, "", "inches"), "46 46 46 46 46");
    assert_eq!(right_hand(&log, "", "striking_inches"), "10 0 0 0 36");

    let view = log.ok("report travel");
    let parts = |name: &str| {
        let line = view.lines().rfind(|line| line.contains(name)).unwrap();
        ['█', '░'].map(|mark| line.matches(mark).count())
    };
    let ([thumb, middle, little], width) =
        (["thumb", "middle", "little"].map(parts), parts("ring")[1]);
    assert!(middle[0] == 0 && 0 < thumb[0] && thumb[0] < little[0], "{view}");
    assert_eq!([thumb, middle, little].map(|[striking, carried]| striking + carried), [width; 3]);

    let picture = log.ok("report travel -o -");
    let picture = roxmltree::Document::parse(&picture).unwrap();
    let little = picture.descendants().find(|node| node.attribute("data-finger") == Some("10"));
    let heights = little.unwrap().children().filter_map(|node| node.attribute("height"));
    let heights: Vec<f64> = heights.map(|height| height.parse().unwrap()).collect();
    assert!((heights[0] / heights[1] - 3.6).abs() < 0.05, "{heights:?}");
}

#[test]
fn a_song_shows_its_fingers_and_its_farthest_bars() {
    let log = log_with_leaps();
    let song = &log.rows("song show Leaps --format csv")[0];
    assert_eq!(song["finger_presses"], "0 0 0 0 0 2 0 0 0 4");
    assert_eq!(song["finger_inches"], "0 0 0 0 0 23 23 23 23 23");
    assert_eq!(song["finger_striking_inches"], "0 0 0 0 0 5 0 0 0 18");
    assert_eq!([&song["farthest_bars"], &song["farthest_bars_inches"]], ["2 3 1 4", "50 35 25 5"]);
    assert!(log.ok("song show Leaps").contains("in 2 passes"));
}

#[test]
fn bars_narrow_logged_playing() {
    let log = log_with_leaps();
    log.ok("log Leaps --times 2 --at 2026-03-01");
    log.ok("log Leaps --at 2026-03-02");
    assert_eq!(right_hand(&log, "--song Leaps --bars 1", "striking_inches"), "15 0 0 0 0");
    assert_eq!(right_hand(&log, "--song Leaps --bars 3-4", "inches"), "24 24 24 24 24");
    let days = log.column("report travel --song Leaps --bars 3 --by day --format csv", "inches");
    assert_eq!([&days[9], &days[19]], ["14", "7"]);
    assert!(log.ok("report travel --song Leaps --bars 3-4").contains("bars 3-4"));
}

#[test]
fn the_bars_of_recorded_playing_add_up_to_the_song() {
    let log = Log::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    log.ok(&format!("song add '{examples}/songs/minuet-in-g.musicxml'"));
    log.ok(&format!("import '{examples}/practice/2026-03-02 18.30.00.mid'"));
    let last = &log.column("song show 1 --format csv", "bars")[0];
    for column in ["presses", "inches", "striking_inches"] {
        let of = |bars: &str| -> Vec<f64> {
            let values = log.column(&format!("report travel --song 1 {bars} --format csv"), column);
            values.iter().map(|value| value.parse().unwrap()).collect()
        };
        let (early, late) = (of("--bars 1-4"), of(&format!("--bars 5-{last}")));
        assert!(early[5] > 0.0 && late[5] > 0.0);
        for ((early, late), whole) in early.into_iter().zip(late).zip(of("")) {
            assert!((early + late - whole).abs() < 0.002, "{early} + {late}, {whole}");
        }
    }
}

#[test]
fn bars_that_cannot_be_found_are_refused() {
    let log = log_with_leaps();
    log.ok("song add --title Unwritten");
    assert!(log.fails("report travel --song Leaps --bars 3-9").contains("its bars are 1 to 4"));
    assert!(log.fails("report travel --song Unwritten --bars 1").contains("has no score"));
    assert!(log.run("report travel --bars 1").stderr.contains("--song"));
}
