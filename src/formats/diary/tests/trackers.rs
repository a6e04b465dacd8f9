//! The exports of time trackers, and the options that pick rows and columns from them.

use super::*;
use crate::model::DiaryField;

const ACTIVITIES: &str = "activity name,time started,time ended,comment,categories,record tags,duration,duration minutes\n\
    \"Piano\",2026-01-30 18:30:00,2026-01-30 19:15:30,\"\",\"Music\",\"home, scales\",0:45:30,45\n\
    \"Sleep\",2026-01-30 23:00:00,2026-01-31 07:00:00,\"\",\"\",\"home\",8:0:0,480\n\
    \"Organ\",2026-01-31 10:00:00,2026-01-31 10:05:00,\"\",\"Music\",\"\",0:5:0,5\n";

fn minutes(options: &ReadOptions, text: &str) -> (Vec<f64>, Vec<String>) {
    let (rows, warnings) =
        rows_with(options, text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let minutes = |row: &DiaryRow| match (row.start, row.length) {
        (_, DiaryLength::Lasting(length)) => length.seconds() / 60.0,
        (When::Local(start), DiaryLength::Until(When::Local(end))) => {
            (end - start).as_seconds_f64() / 60.0
        }
        (When::Exact(start), DiaryLength::Until(When::Exact(end))) => {
            (end - start).as_seconds_f64() / 60.0
        }
        _ => panic!("{row:?}"),
    };
    (rows.iter().map(minutes).collect(), warnings)
}

fn picking(filters: &[(&str, &str)]) -> ReadOptions {
    let filters = filters.iter().map(|&(column, value)| (column.into(), value.into())).collect();
    ReadOptions { filters, ..Default::default() }
}

#[test]
fn every_tracker_is_read_as_it_writes_without_a_warning() {
    let toggl = |length| {
        format!(
            "User,Email,Client,Project,Task,Description,Billable,Start date,Start time,End date,End time,Duration,Tags,Amount ()\n\
         A,a@example.org,,Piano,,Scales,No,2026-01-31,18:30:00,2026-01-31,19:15:00,{length},,\n"
        )
    };
    let kimai = |length| {
        format!(
            "Date,From,To,Duration,Currency,Rate,Internal price,Name,User,Customer,Project,Activity,Description,Billable,Tags\n\
         2026-01-31,18:30,19:15,{length},EUR,0,0,A,a,Home,Piano,Scales,,1,\n"
        )
    };
    let others = [
        "Description,Billable,Duration,Member,Email,Project,Tags,Start date,Start time,Stop date,Stop time\n\
         Scales,No,0:45:00,A,a@example.org,Piano,-,2026-01-31,18:30:00,2026-01-31,19:15:00",
        "Project,Client,Description,Task,User,Group,Email,Tags,Billable,Start Date,Start Time,End Date,End Time,Duration (h),Duration (decimal),Billable Rate (USD),Date of creation\n\
         Piano,,Scales,,A,,,,No,01/31/2026,06:30:00 PM,01/31/2026,07:15:00 PM,00:45:00,0.75,0.00,02/01/2026",
        "id,start,stop,project,tags\na96fcde,2026-01-31 18:30:00,2026-01-31 19:15:00,piano,\"a, b\"",
        "from,to,project,tag,time\n2026-01-31 00:00:00,2026-01-31 23:59:59,piano,,2700.0\n\
         2026-01-31 00:00:00,2026-01-31 23:59:59,piano,scales,900.0",
        r#"[{"id": "a9", "project": "piano", "start": "2026-01-31T18:30:00+01:00", "stop": "2026-01-31T19:15:00+01:00", "tags": []}]"#,
        "\"start\",\"end\",\"tag1\",\"tag2\"\n\"20260131T183000Z\",\"20260131T191500Z\",\"piano\"",
        "\"20260131T183000Z\",\"20260131T191500Z\",\"piano\",\"scales\"",
        "[\n{\"id\":1,\"start\":\"20260131T183000Z\",\"end\":\"20260131T191500Z\",\"tags\":[\"piano\"],\"annotation\":\"a \\\"b\\\"\"}\n]",
    ];
    let toggl = ["00:45:00", "45:00 min", "0.75 h", "2700 sec", "-"].map(toggl);
    let kimai = ["2700", "0:45", "0.75", "00:45 h", "0:45:00"].map(kimai);
    for text in toggl.into_iter().chain(kimai).chain(others.map(String::from)) {
        assert_eq!(minutes(&ReadOptions::default(), &text), (vec![45.0], vec![]), "{text}");
        assert!(summary(&text)[0].starts_with("2026-01-31"), "{text}");
    }
    assert_eq!(
        summary("date,duration\n2026-01-31,1:30 min\n2026-01-31,64:30 min"),
        ["2026-01-31 | 1.5", "2026-01-31 | 64.5"]
    );
}

#[test]
fn totals_of_several_days_and_other_json_are_not_entries() {
    assert_refused(
        "from,to,project,tag,time\n2026-01-01 00:00:00,2026-01-31 23:59:59,piano,,2700.0",
        2,
        "watson log",
    );
    assert_eq!(
        sniff(br#"[{"start":"2026-01-31T10:00","end":"2026-01-31T11:00","room":"1"}]"#),
        None
    );
    assert!(
        rows_in(None, r#"[{"start":"20260131T183000Z"},{"st"#).unwrap_err().cause.contains("JSON")
    );
}

#[test]
fn of_several_activities_only_the_piano_is_practice() {
    let (taken, warnings) = minutes(&ReadOptions::default(), ACTIVITIES);
    assert!(taken == [45.5] && warnings[0].contains("\"Organ\", \"Sleep\""), "{warnings:?}");
    for (headings, rows, practice) in [
        ("Project,Description", "Minuet,Piano;Waltz,Evening piano;Work,Mail", &[1.0, 2.0][..]),
        (
            "Project,Description",
            "Piano,;Work,Call the piano tuner;,Piano scales;Waltz,Piano",
            &[1.0, 3.0, 4.0],
        ),
        ("Project,Description", "Music,Guitar practice;Music,Klavier üben", &[2.0]),
        ("Project,Description", ",Piano;,Gym", &[1.0]),
        ("Project,Description", "Music,Scales;Music,Bach", &[1.0, 2.0]),
        ("Hobby,Note", "Running,;Piano,", &[2.0]),
        ("Piece,Category", "Minuet,Repertoire;Hanon,Technique", &[1.0, 2.0]),
        ("Piece,Instrument", "Minuet,Piano;Minuet,Violin", &[1.0]),
        ("Piece,Note", "Minuet,piano;Waltz,forte", &[1.0, 2.0]),
        ("Mood,Note", "5,piano practice;6,scales", &[1.0, 2.0]),
    ] {
        let rows = (1..).zip(rows.split(';')).map(|(at, row)| format!("\n2026-01-31,{at},{row}"));
        let text = format!("Date,Minutes,{headings}{}", rows.collect::<String>());
        assert_eq!(minutes(&ReadOptions::default(), &text).0, practice, "{text}");
    }
}

#[test]
fn activities_that_are_not_plainly_the_piano_or_several_people_are_refused() {
    let advice = |text: &str| format!("{:#}", rows_in(None, text).unwrap_err());
    let unnamed = ACTIVITIES.replace("Piano", "Bach");
    assert!(advice(&unnamed).contains("--where \"activity name=VALUE"));
    let columns = vec![(DiaryField::Song, "activity name".into())];
    assert_eq!(minutes(&ReadOptions { columns, ..Default::default() }, &unnamed).0.len(), 3);
    assert!(
        advice("20260131T1000Z,20260131T1100Z,bach\n20260131T1200Z,20260131T1300Z,lunch")
            .contains("\"lunch\"")
    );
    let pupils = "User,Date,Minutes\nPupil 1,2026-01-31,5\nPupil 2,2026-01-31,6";
    assert!(advice(pupils).contains("--column \"player=User\""));
    assert_eq!(minutes(&picking(&[("user", "pupil 2")]), pupils).0, [6.0]);
}

#[test]
fn rows_are_picked_by_their_values() {
    for (filters, expected) in [
        (&[("activity name", "piano")][..], &[45.5][..]),
        (&[("Activity", "Piano"), ("Activity", "Organ")], &[45.5, 5.0]),
        (&[("categories", "Music"), ("record tags", "home")], &[45.5]),
        (&[("categories", "")], &[480.0]),
    ] {
        assert_eq!(
            minutes(&picking(filters), ACTIVITIES),
            (expected.into(), vec![]),
            "{filters:?}"
        );
    }
    let tagged = "start,end,tag1,tag2\n20260131T1000Z,20260131T1010Z,bach,piano\n20260131T1200Z,20260131T1300Z,lunch";
    for text in [tagged, tagged.split_once('\n').unwrap().1] {
        assert_eq!(minutes(&picking(&[("tag", "piano")]), text).0, [10.0]);
    }
    assert!(
        minutes(&picking(&[("activity", "Harp")]), ACTIVITIES).1[0].contains("left out 3 rows")
    );
    let error = rows_with(&picking(&[("Project", "Piano")]), ACTIVITIES).unwrap_err();
    assert!(error.cause.contains("\"Project\"") && error.cause.contains("\"comment\""), "{error}");
}

#[test]
fn any_column_can_be_given_a_field() {
    let mapping = |columns: &[(DiaryField, &str)]| ReadOptions {
        columns: columns.iter().map(|&(field, name)| (field, name.into())).collect(),
        ..Default::default()
    };
    let (rows, warnings) =
        rows_with(&mapping(&[(DiaryField::Song, "activity")]), ACTIVITIES).unwrap();
    assert_eq!((rows[0].song.as_deref(), &rows[0].note), (Some("Piano"), &None));
    assert!(warnings.iter().all(|warning| !warning.contains("song=activity")));
    let habits = "Päivä,Stretching,Piano\n2026-01-31,YES,25";
    let options = mapping(&[(DiaryField::Date, "päivä"), (DiaryField::Minutes, "Piano")]);
    assert_eq!(lines(rows_with(&options, habits).unwrap().0), ["2026-01-31 | 25"]);
    let error = rows_with(&mapping(&[(DiaryField::Minutes, "Harp")]), habits).unwrap_err();
    assert!(error.cause.contains("no column \"Harp\""), "{error}");
}
