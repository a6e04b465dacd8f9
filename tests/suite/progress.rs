//! Weeks of practice through the command line: trouble, progress and goals.

use crate::common::study::*;
use crate::common::{Log, midi};

#[test]
fn a_wrong_key_is_one_mistake_and_a_stop_is_trouble_with_every_note_right() {
    let log = four_flawed_days();
    let bars =
        table(&log, "report bars --song Study", "bar slips missed wrong_share stops trouble");
    assert_eq!(bars[..3], ["12 0 0 0 4 1", "7 4 4 0.25 0 1", "1 0 0 0 0 0"]);
    let view = log.ok("report bars --song Study");
    assert!(view.contains("bar 12: a stop in 4 of 4 plays"), "{view}");
}

#[test]
fn a_misread_note_is_named_as_its_key_would_write_it() {
    let log = Log::new();
    // The study in F major, where the only black key is B flat.
    let in_f = musicxml().replace("<step>B</step>", "<step>B</step><alter>-1</alter>");
    log.write("Study.musicxml", in_f);
    log.ok("song add Study.musicxml");
    let mut presses = clean(1..=16, 100);
    let misread = presses.iter().rposition(|press| press.key == 71).unwrap();
    presses[..misread].iter_mut().filter(|it| it.key == 71).for_each(|it| it.key = 70);
    (2..6).for_each(|day| play(&log, &presses, day));
    let said = format!("ar {}: the right hand plays B4 for B♭4, 4 times", misread / 4 + 1);
    for line in ["report bars --song Study", "report next", "report html"] {
        assert!(log.ok(line).contains(&said), "{said} in {}", log.ok(line));
    }
    assert!(log.ok("report bars --song Study --names solfege").contains("Si4 for Si♭4"));
}

#[test]
fn a_dismissed_spot_stays_dismissed_for_its_player_and_can_be_taken_back() {
    let log = four_flawed_days();
    let spots = |flags: &str| {
        let bars = table(&log, &format!("report bars --song Study {flags}"), "trouble bar");
        Vec::from_iter(bars.iter().filter_map(|it| it.strip_prefix("1 "))).join(" ")
    };
    log.ok("song dismiss study --bars 7");
    log.ok("undo");
    assert_eq!(spots(""), "12 7");
    log.ok("song dismiss study --bars 7");
    play(&log, &flawed(100), 6);
    log.ok("reanalyse");
    assert_eq!(spots(""), "12");
    assert!(
        !log.ok("report next").contains("Bar 7")
            && log.ok("session show last").contains("0% wrong")
    );
    assert!(log.ok("report bars --song Study").contains("Dismissed as right: 7."));
    assert!(
        log.rows("goal list --format csv").is_empty() && log.fails("goal rm 2").contains("no goal")
    );

    log.ok("player add Pupil");
    log.ok("session edit 1 2 3 --player Pupil");
    assert_eq!(spots("--player Pupil"), "12 7");
    log.ok("undo");
    assert!(log.fails("song dismiss study --bars 17").contains("no bar"));
    assert!(log.fails("song dismiss study --bars 12 --restore").contains("nothing is dismissed"));
    log.ok("song dismiss study --bars 6-8 --restore");
    assert_eq!(spots(""), "12 7");
    log.assert_sound();
}

#[test]
fn a_dismissal_travels_in_a_merge_and_so_does_taking_it_back() {
    let log = four_flawed_days();
    let after = |change: &str| {
        log.ok(change);
        log.ok("export log -o sent.db");
        let said = log.ok("--db teacher.db merge sent.db --player Pupil");
        (
            said,
            table(&log, "--db teacher.db report bars --song Study --bars 7", "trouble dismissed"),
        )
    };
    let (said, bar) = after("song dismiss Study --bars 7");
    assert!(said.contains("1 dismissed spot") && !said.contains("goal"), "{said}");
    assert_eq!(bar, ["0 1"]);
    assert_eq!(after("song dismiss Study --bars 7 --restore").1, ["1 0"]);
}

#[test]
fn progress_is_over_the_bars_that_both_days_share() {
    let log = log_with_study();
    play(&log, &clean(1..=8, 60), 2);
    let mut longer = clean(1..=16, 80);
    [37, 46, 53, 58].into_iter().for_each(|at| longer[at].key += 13);
    play(&log, &longer, 3);
    for line in ["report bars --song Study", "session show last", "", "report html"] {
        let said = Vec::from_iter(log.ok(line).split_whitespace()).join(" ");
        let same_bars = "♩=60 → 80, wrong notes 0% → 0%, stops 0 → 0, in the 8 bars also played";
        assert!(said.contains(same_bars) && said.contains("Gained 8 new bars: 9-16"), "{said}");
    }
    assert!(log.ok("report html").contains("Wrong notes: 0.0% → 0.0%"));
}

#[test]
fn a_song_is_found_by_the_beginning_of_a_word_if_only_one_has_it() {
    let log = Log::new();
    log.ok("song add --title 'Songs Without Words' --composer Mendelssohn");
    log.ok("song add --title 'Sonata in C'");
    log.ok("song add --title 'Sonatas in Dorian'");
    for (typed, id) in [("mendel", "1"), ("sonata", "2"), ("'son dor'", "3")] {
        assert_eq!(table(&log, &format!("report songs --song {typed}"), "id"), [id]);
    }
    assert!(log.fails("report songs --song son").contains("3 songs match"));
    assert!(log.fails("report songs --song 'sonata in d'").contains("there is no song"));
}

#[test]
fn a_passage_has_its_own_history() {
    let log = log_with_study();
    play(&log, &flawed(60), 2);
    play(&log, &clean(5..=12, 100), 16);
    let line = "report bars --song Study --bars 7-8 --by day";
    assert_eq!(
        table(&log, line, "bar period tempo wrong_share"),
        ["7 2025-06-02 60 0.25", "7 2025-06-16 100 0", "8 2025-06-02 60 0", "8 2025-06-16 100 0"]
    );
    assert_eq!(log.ok(line).lines().filter(|row| row.contains("Jun 2025")).count(), 2);
    assert!(log.ok("report html").contains("♩=60 → ♩=100"));
    assert!(log.fails("report bars --song Study --bars 15-17").contains("17"));
}

#[test]
fn the_plain_report_covers_the_half_year_up_to_the_last_recording() {
    let log = four_flawed_days();
    let has_trouble =
        |flags| log.ok(&format!("report bars --song Study {flags}")).contains("bar 12");
    log.ok("log Study --minutes 5 --at 2026-02-01");
    assert!(has_trouble(""));
    log.write("take.mid", midi::file(&clean(1..=8, 100)));
    log.ok("import take.mid --at 2026-02-02");
    assert_eq!(["", "--all", "--since 2025-01-01"].map(has_trouble), [false, true, true]);
}

#[test]
fn bars_that_count_from_one_again_are_named_by_their_section() {
    let log = Log::new();
    let renumber = |text: String, bar| {
        text.replace(&format!("number='{bar}'"), &format!("number='{}'", bar - 8))
    };
    log.write("Study.musicxml", (9..=16).fold(musicxml(), renumber));
    log.ok("song add Study.musicxml");
    (2..6).for_each(|day| play(&log, &flawed(100), day));
    assert_eq!(table(&log, "report next", "bars"), ["", "2:3-4", "7"]);
    let passage = table(&log, "report bars --song Study --bars 2:3-4", "section bar stops");
    assert_eq!(passage, ["2 4 4", "2 3 0"]);
    assert!(
        log.run("play --song Study --bars 2:3-4 -o go.mid").stderr.contains("bars 2:3-4: 8 notes")
    );
}

#[test]
fn the_marked_score_is_the_players_own_with_the_trouble_in_colour() {
    let log = four_flawed_days();
    let said = log.ok("report bars --song Study -o marked.musicxml");
    assert!(said.contains("2 trouble spots") && said.contains("1 note that is"), "{said}");
    let marked = std::fs::read_to_string(log.path("marked.musicxml")).unwrap();
    assert!(marked.contains("<!-- My own edition -->"));
    let page = roxmltree::Document::parse(&marked).unwrap();
    let named = |name| page.descendants().filter(move |node| node.has_tag_name(name));
    let coloured = |colour| {
        let notes = named("note").enumerate();
        Vec::from_iter(notes.filter(|it| it.1.attribute("color") == Some(colour)).map(|it| it.0))
    };
    assert_eq!(coloured("#C4001A"), [25]);
    assert_eq!(coloured("#E69500"), [24, 26, 27, 44, 45, 46, 47]);
    assert!(named("note").all(|note| note.attribute("default-x") == Some("1")));
    assert!(named("words").filter_map(|words| words.text()).eq(["notes", "stops"]));

    assert!(!log.ok("report bars --song Study --bars 9-16 -o -").contains("<note color=\"#C4001A"));
    log.write("Tune.mid", midi::file(&midi::wandering(1, 20)));
    log.ok("song add Tune.mid");
    assert!(
        log.fails("report bars --song Tune -o tune.musicxml").contains("not added from MusicXML")
    );
    assert!(!log.path("tune.musicxml").exists());
}

#[test]
fn the_playing_ticks_goals_off_and_corrections_are_followed() {
    let log = log_with_study();
    for goal in ["--bars 5-8 --tempo 90 --days 2", "--days 3", "--tempo 90 --due 2025-06-04"] {
        log.ok(&format!("goal add --song Study --since 2025-06-02 {goal}"));
    }
    let goals = || table(&log, "goal list", "days_done state met_on");
    play(&log, &clean(1..=16, 120), 1);
    assert_eq!(goals(), ["0 open ", "0 open ", "0 overdue "]);
    play(&log, &clean(1..=16, 80), 2);
    play(&log, &clean(3..=10, 100), 3);
    assert_eq!(goals(), ["1 open ", "2 open ", "0 overdue "]);
    assert_eq!(table(&log, "goal list", "best_tempo"), ["100", "", "80"]);
    play(&log, &clean(1..=16, 100), 5);
    assert_eq!(goals(), ["2 met 2025-06-05", "3 met 2025-06-05", "1 met 2025-06-05"]);

    log.ok("performance rm last --yes");
    log.ok("goal rm 2");
    assert_eq!(goals(), ["1 open ", "0 overdue "]);
}

#[test]
fn a_goal_that_cannot_be_met_is_refused() {
    let log = log_with_study();
    log.ok("song add --title Scales");
    for (goal, cause) in [
        ("Study --bars 15-30", "30"),
        ("Study --tempo 0", "tempo"),
        ("Study --days 0", "days"),
        ("Study --due 2020-01-01", "due"),
        ("Scales --tempo 90", "no score"),
    ] {
        assert!(log.fails(&format!("goal add --song {goal}")).contains(cause), "{goal}");
    }
    assert!(log.rows("goal list --format csv").is_empty());
}

#[test]
fn a_shelved_or_newly_added_song_is_not_neglected() {
    let log = Log::new();
    for title in ["Old", "Shelved", "New"] {
        log.ok(&format!("song add --title {title}"));
    }
    log.ok("log Old --minutes 9 --at '30 days ago'");
    log.ok("log Shelved --minutes 5 --at '30 days ago'");
    log.ok("song edit Shelved --state shelved");
    assert_eq!(table(&log, "report songs", "song neglected"), ["Old 1", "Shelved 0", "New 0"]);
}

#[test]
fn a_players_own_minutes_and_rest_days_count() {
    let mut log = Log::new();
    log.go_to_noon();
    log.ok("config goal 30");
    for days_ago in [0, 1, 3, 4] {
        log.ok(&format!("log --minutes 10 --at '{days_ago} days ago'"));
    }
    let today = || table(&log, "today", "goal_s streak");
    assert_eq!(today(), ["1800.000 2"]);
    log.ok("player edit default --goal 10 --days-a-week 5");
    assert_eq!(today(), ["600.000 4"]);
    log.ok("player edit default --goal none --days-a-week none");
    assert_eq!(today(), ["1800.000 2"]);
}

#[test]
fn a_players_page_leads_with_goals_the_calendar_and_progress() {
    let log = four_flawed_days();
    log.ok("goal add --song Study --tempo 120");
    let page = log.ok("report html --player default --comment 'Well done.'");
    let sections = ["comment", "goals", "calendar", "progress", "keyboard", "hands"];
    let places = sections.map(|id| page.find(&format!("id=\"{id}\"")).expect(id));
    assert!(places.is_sorted(), "{places:?}");
}
