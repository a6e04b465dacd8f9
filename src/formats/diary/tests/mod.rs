//! Diaries as people type them and spreadsheets save them.

mod trackers;
mod workbooks;

use crate::formats::error::Location;
use crate::formats::{Content, FormatError, read, sniff};
use crate::model::{DateOrder, DiaryLength, DiaryRow, Format, ReadOptions, When};

type Rows = (Vec<DiaryRow>, Vec<String>);

fn rows_with(options: &ReadOptions, bytes: impl AsRef<[u8]>) -> Result<Rows, FormatError> {
    let reading = read(bytes.as_ref(), options)?;
    let Content::Diary(diary) = reading.content else { panic!("not a diary: {reading:?}") };
    Ok((diary.rows, reading.warnings.iter().map(|warning| format!("{warning:#}")).collect()))
}

fn rows_in(date_order: Option<DateOrder>, text: &str) -> Result<Rows, FormatError> {
    rows_with(&ReadOptions { date_order, ..Default::default() }, text)
}

fn warnings(text: &str) -> Vec<String> {
    rows_in(None, text).unwrap().1
}

fn shown(when: When) -> String {
    match when {
        When::Date(date) => date.to_string(),
        When::Local(time) => time.to_string(),
        When::Exact(time) => time.to_rfc3339(),
    }
}

/// Each row as its start, its minutes or end, and whatever text it has.
fn summary(text: &str) -> Vec<String> {
    lines(rows_in(None, text).unwrap_or_else(|error| panic!("{text}: {error}")).0)
}

fn lines(rows: Vec<DiaryRow>) -> Vec<String> {
    let line = |row: DiaryRow| {
        let length = match row.length {
            DiaryLength::Lasting(length) => (length.seconds() / 60.0).to_string(),
            DiaryLength::Until(end) => shown(end),
        };
        let texts = [row.song, row.note, row.piano, row.player].into_iter().flatten();
        [shown(row.start), length].into_iter().chain(texts).collect::<Vec<_>>().join(" | ")
    };
    rows.into_iter().map(line).collect()
}

#[track_caller]
fn assert_refused(text: &str, line: usize, cause: &str) {
    let error = rows_in(None, text).expect_err(text);
    assert_eq!(error.location, Some(Location::Line(line)), "{error}");
    assert!(format!("{error:#}").contains(cause), "{error}");
}

#[test]
fn one_diary_reads_the_same_however_it_was_saved() {
    for text in [
        "date,minutes,song,note\n2026-01-31,12.5,Für Elise,\"slow, even\"\n",
        "\u{feff}Date, Minutes practised, Piece, Comments\r\n2026-01-31, 12.5, Fu\u{308}r Elise, \"slow, even\"",
        "date,mins,song,notes\n2026-01-31,12.5,Für\u{a0}Elise,slow, even\n",
        "sep=;\nÜbetagebuch;;\n\nDatum;Dauer (Min.);Stück;Notiz;\n31.01.2026;12,5;Für Elise;slow, even;\n;;;\nSumme;12,5",
        "Notes\tDay\tSong title\tDuration\tDate\nslow, even\tSat\tFür Elise\t0:12:30\t1/31/26\n",
        "| When | Time | Piece | Note |\n|---|--:|---|---|\n| 31 Jan 2026 | 12m 30s | Für Elise | slow, even |\n",
        "date,length,song,note,mood\n,(seconds),,,\n# first week\n46053,750,Für Elise,\"slow, even\",7\n,750,Total\n",
        "PracticeDate,Total minutes,Minutes,Song(s),Remarks\n2026-01-31 00:00:00,900,12.5,Für Elise,\"slow, even\"",
    ] {
        assert_eq!(summary(text), ["2026-01-31 | 12.5 | Für Elise | slow, even"], "{text}");
    }
}

#[test]
fn dates_are_read_in_every_common_spelling() {
    let start = |cell: &str| summary(&format!("date;minutes\n{cell};5")).remove(0);
    for cell in [
        "2026/1/31",
        "20260131",
        "31/01/2026",
        "01-31-2026",
        "31.1.26",
        "31. Januar 2026",
        "Saturday, January 31st, 2026",
        "31-Jan-26",
        "sam. 31 janv. 2026",
        "2026年1月31日",
    ] {
        assert_eq!(start(cell), "2026-01-31 | 5", "{cell}");
    }
    for cell in [
        "2026-01-31T18:30",
        "1/31/2026 6:30:00 PM",
        "31.01.2026, 18.30 Uhr",
        "Jan 31, 2026 at 6:30pm",
        "46053.7708333",
    ] {
        assert_eq!(start(cell), "2026-01-31 18:30:00 | 5", "{cell}");
    }
    assert_eq!(start("2026-01-31T18:30:00.25-05:00"), "2026-01-31T18:30:00.250-05:00 | 5");
    assert_eq!(start("2026-01-31 12:05 am UTC"), "2026-01-31T00:05:00+00:00 | 5");
    for cell in [
        "2026-02-30",
        "31 Jan",
        "26-01-02",
        "yesterday",
        "2026-01-31 35:00",
        "2026-01-31 09:00-09:30",
    ] {
        assert_refused(&format!("date;minutes\n{cell};5"), 2, "is not a date");
    }
}

#[test]
fn day_and_month_are_settled_by_the_file_or_the_flag_and_never_guessed() {
    let doubtful = "date,minutes\n01/01/2026,5\n01/02/2026,5\n";
    assert_refused(doubtful, 3, "--date-order dmy");
    let second = |order| shown(rows_in(Some(order), doubtful).unwrap().0[1].start);
    assert_eq!(
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(second),
        ["2026-02-01", "2026-01-02"]
    );
    assert_eq!(summary(&format!("{doubtful}13/02/2026,5"))[1], "2026-02-01 | 5");
    assert_eq!(summary(&format!("{doubtful}02/13/2026,5"))[1], "2026-01-02 | 5");
    assert_refused(&format!("{doubtful}13/02/2026,5\n02/14/2026,5"), 5, "the day first");
}

#[test]
fn lengths_are_read_by_their_own_units_or_the_headers() {
    for (heading, cell) in [
        ("minutes", "90.0"),
        ("minutes", "9E+01"),
        ("minutes", "９０"),
        ("minutes", "90:00"),
        ("minutes", "1h30"),
        ("hours", "1,5"),
        ("hours", "1.500"),
        ("duration", "90"),
        ("duration", "1:30"),
        ("duration", "01:30:00"),
        ("duration", "1 hour and 30 minutes"),
        ("duration", "PT1H30M"),
        ("time spent", "1.5 hrs"),
        ("duration (mm:ss)", "90:00"),
        ("duration_s", "5 400"),
        ("seconds", "5,400.0"),
        ("hours;minutes", "1;30"),
        ("hours;minutes", "1.5;90"),
    ] {
        let text = format!("date;{heading}\n2026-01-31;{cell}");
        assert_eq!(summary(&text), ["2026-01-31 | 90"], "{text}");
    }
    for (heading, cell, cause) in [
        ("minutes", "NaN", "not a length"),
        ("minutes", "-5", "not a length"),
        ("minutes", "about 30", "not a length"),
        ("minutes", "20 30", "not a length"),
        ("minutes", "1e300", "more than 24 hours"),
        ("minutes", "1,200", "thousands"),
        ("minutes", "1:30", "(h:mm)"),
        ("duration", "1.5", "hours or minutes"),
    ] {
        assert_refused(&format!("date;{heading}\n2026-01-31;{cell}"), 2, cause);
    }
    assert_refused("date,duration\n2026-01-30,0:45\n2026-01-31,45:00", 3, "(mm:ss)");
}

#[test]
fn minutes_and_seconds_that_a_spreadsheet_took_for_hours_are_read_as_typed() {
    let table = |heading, [one, other]: [&str; 2]| {
        format!("date,{heading}\n2026-01-30,{one}\n2026-01-31,{other}")
    };
    for (heading, cells, minutes) in [
        ("length (mm:ss)", ["12:30:00", "0:45:00"], ["12.5", "0.75"]),
        ("mm:ss", ["2:30:00", "1:45:00"], ["2.5", "1.75"]),
        ("minutes", ["25:30:00", "1:05:30"], ["25.5", "65.5"]),
        ("mm:ss", ["0:12:30", "1:05:00"], ["12.5", "65"]),
    ] {
        let expected =
            [format!("2026-01-30 | {}", minutes[0]), format!("2026-01-31 | {}", minutes[1])];
        assert_eq!(summary(&table(heading, cells)), expected);
    }
    assert_refused(&table("duration", ["5:00:00", "12:30:00"]), 3, "(mm:ss)");
}

#[test]
fn rows_that_were_stamped_as_they_were_typed_are_not_parallel_timers() {
    let stamps = |heading: &str, rows: &str| {
        let text = format!("{heading};{rows}").replace(';', "\n2026-03-05 ");
        rows_in(None, &text).unwrap().0.iter().map(|row| row.is_stamp).collect::<Vec<_>>()
    };
    let typed = "21:10:52,10;21:10:04,20;21:16:00,5;23:00:00,5";
    assert_eq!(stamps("date,minutes", typed), [true, false, true, false]);
    for (heading, rows) in [
        ("date,minutes", "20:00,30;20:10,30"),
        ("date,minutes", "20:00,30;20:00,30"),
        ("date,minutes,player", "20:00,30,A;20:00,20,B"),
        ("start,minutes,end", "20:00,30,20:30;20:01,9,20:10"),
    ] {
        assert_eq!(stamps(heading, rows), [false; 2], "{rows}");
    }
}

#[test]
fn totals_and_a_change_of_the_clocks_draw_no_warning() {
    for (text, rows) in [
        ("date,minutes\n2026-03-01,10\n2026-03-02,20\n,30\n2026-03-08,5\n,5\n,35", 3),
        ("date,duration\n2026-03-01,7:30\n2026-03-02,7:30\n,15:00", 2),
        ("date,duration,note\n2026-03-01,800,\n2026-03-02,700,\n,1500,March", 2),
        ("date,minutes,song\n2026-03-01,10,A\n2026-03-01,10,Total\nGesamtzeit,10,,(all)", 1),
        ("date,start,end,minutes\n2026-03-29,01:30,03:30,60\n2026-10-25,02:45,02:15,30", 2),
    ] {
        assert_eq!((summary(text).len(), warnings(text)), (rows, vec![]), "{text}");
    }
}

#[test]
fn start_and_end_give_the_length_across_midnight_too() {
    for text in [
        "date,start,end\n2026-01-31,23:30,00:15",
        "Date,From,To,Minutes\n2026-01-31,11:30 pm,12:15 am,",
        "start,end\n2026-01-31 23:30,2026-02-01 00:15",
        "date,time\n2026-01-31,23:30 - 0:15",
        "date,start,end\n2026-01-31,23:30,24:15",
        "date,start,end\n2026-01-31,11:30 pm,12:15",
        "start,end\n2026-01-31 23:30,2026-01-31 24:15:00",
    ] {
        assert_eq!(summary(text), ["2026-01-31 23:30:00 | 2026-02-01 00:15:00"], "{text}");
    }
    assert_refused("date,start,end\n2026-01-31,18:00,17:00", 2, "before the start");
    assert_refused("start,end\n2026-01-01 10:00,2026-01-03 10:00", 2, "more than 24 hours");
    assert_refused("date,start,end\n2026-01-31,,18:00", 2, "both start and end");
}

#[test]
fn midnight_is_a_time_unless_a_program_wrote_it_for_every_day() {
    let starts = |cells: &[&str]| {
        let rows: String = cells.iter().map(|cell| format!("{cell},5\n")).collect();
        summary(&format!("date,minutes\n{rows}")).remove(0)
    };
    for cells in [
        &["2026-06-02 00:00"][..],
        &["2026-06-02 00:00", "2026-06-03"],
        &["2026-06-02 00:00:00", "2026-06-03 18:00:00"],
        &["2 Jun 2026 12:00 am", "3 Jun 2026 6:00 pm"],
    ] {
        assert_eq!(starts(cells), "2026-06-02 00:00:00 | 5", "{cells:?}");
    }
    for cells in [&["2026-06-02 00:00:00"][..], &["02.06.2026 00:00", "03.06.2026 00:00"]] {
        assert_eq!(starts(cells), "2026-06-02 | 5", "{cells:?}");
    }
}

#[test]
fn an_unreadable_cell_costs_only_its_row() {
    for row in ["2026-01-30,n/a", "2026-01-30,#VALUE!", "2026-02-30,5", "n/a,5", "2026-01-30,2000"]
    {
        let text = format!("date,minutes\n{row}\n2026-01-31,20\n");
        assert_eq!(summary(&text), ["2026-01-31 | 20"], "{row}");
        let [warning] = &warnings(&text)[..] else { panic!("{row}") };
        assert!(warning.starts_with("line 2: ") && warning.ends_with("passed over"), "{warning}");
    }
    let many = format!("date,minutes\n2026-01-31,20\n{}", "2026-01-30,?\n".repeat(9));
    assert!(warnings(&many)[0].ends_with("line 10, line 11"));
    assert_refused("date,minutes\n2026-01-30,n/a\n2026-01-31,n/a", 2, "no other row");
    assert_refused("date,duration\n2026-01-30,900\n2026-01-31,1800", 3, "its unit");
    assert_refused("date,minutes\n2026-01-30,5\nday,hours\n2026-01-31,5", 3, "another table");
    assert_refused("Date,Stretching\n2026-01-31,YES", 1, "no column of lengths");
}

#[test]
fn a_length_that_contradicts_its_start_and_end_is_pointed_out() {
    let timed = |time| warnings(&format!("date,from,to,time\n2026-01-31,10:00,11:00,{time}"));
    assert!(timed("25 min")[0].contains("disagrees") && timed("60").is_empty());
    let with = |cells: &str| format!("date,start,end,minutes\n2026-01-31,{cells}");
    for cells in
        ["18:00,18:30,31", "23:30,0:15,45", "11:30,1:00,90", "18:00,18:30,n/a", "18:00,,45"]
    {
        assert_eq!((summary(&with(cells)).len(), warnings(&with(cells))), (1, vec![]), "{cells}");
    }
    for (cells, counted) in [
        ("18:00,18:30,300", "300"),
        ("18:00,19:00,40", "40"),
        ("18:00,17:00,60", "60"),
        ("18:00,18:30,3O", "2026-01-31 18:30:00"),
    ] {
        assert_eq!(summary(&with(cells)), [format!("2026-01-31 18:00:00 | {counted}")]);
        assert!(warnings(&with(cells))[0].contains("disagrees"), "{cells}");
    }
}

#[test]
fn rows_without_time_or_date_are_accounted_for() {
    let text = "date,minutes,note\n2026-01-29,,\n2026-01-30,0,\n2026-01-31,10,A\n,10,B\n";
    assert_eq!(summary(text), ["2026-01-31 | 10 | A", "2026-01-31 | 10 | B"]);
    let lines: Vec<_> =
        warnings(&format!("{text},30,\n")).iter().map(|text| text[..22].to_owned()).collect();
    assert_eq!(
        lines,
        ["line 6: the row has no", "line 2: passed over a ", "line 5: a row with no "]
    );
    assert_refused("date,minutes,note\n2026-01-31,12,5,slow\n", 2, "4 cells");
    assert_refused("date,song\n2026-01-31,A\n", 1, "how long");
    assert_refused("Log\nminutes,song\n30,A\n", 2, "for the date");
    assert_refused("date,time,song\n2026-01-31,18:30,A\n", 1, "times of day or lengths");
}

#[test]
fn headings_may_be_phrases_and_those_not_understood_are_named() {
    let form = "Timestamp,Date,How many minutes did you practice?,Piece / Exercise,Time of day\n\
                2/1/2026 9:00:00,1/31/2026,30,Arabesque,evening";
    assert_eq!(summary(form), ["2026-01-31 | 30 | Arabesque"]);
    assert_eq!(rows_in(None, form).unwrap().1, [""; 0]);
    let parts = "Date,Scales (min),Pieces (min),Total (min)\n2026-01-31,10,20,30";
    assert_eq!(summary(parts), ["2026-01-31 | 30"]);
    let unread = r#"columns that were not read: "Scales (min)", "Pieces (min)""#;
    assert_eq!(rows_in(None, parts).unwrap().1, [unread]);
    assert_refused("date,minutes\nMonday,half an hour", 2, "not a length");
    assert_refused("start,end\n1769796000,1769797800", 2, "not a date");
}

#[test]
fn a_stray_quote_loses_no_row_and_lines_are_counted_through_quoted_ones() {
    let text = "date,minutes,note\n2026-01-29,5,\"open\n2026-01-30,5,\"A\" again\n2026-01-31,5,\"two\n\"\"lines\"\"\"\n";
    let notes = ["\"open", "\"A\" again", "two\n\"lines\""];
    let (rows, _) = rows_in(None, text).unwrap();
    assert_eq!(rows.iter().map(|row| row.note.as_deref().unwrap()).collect::<Vec<_>>(), notes);
    assert!(warnings(&format!("{text}soon,5\n"))[0].starts_with("line 6: \"soon\""));
}

#[test]
fn exported_sessions_come_back_as_they_were() {
    let columns = "id,started_at,piano,player,playing_s,logged_s,presses,note";
    let text = format!(
        "{columns},ended_at,practice_s,performances\n\
         7,2026-01-31T18:30:00+01:00,'=Grand,Me,600.000,1200.000,99,''tis,2026-01-31T19:00:00+01:00,1500.000,2\n\
         8,2026-02-01,Grand,Me,0.000,0.000,6,'twas,,0.000,1\n"
    );
    assert_eq!(
        summary(&text),
        [
            "2026-01-31T18:30:00+01:00 | 25 | 'tis | =Grand | Me",
            "2026-02-01 | 0 | 'twas | Grand | Me"
        ]
    );
    assert_eq!(rows_in(None, &text).unwrap().0[1].exported_session, Some(8));
    assert_eq!(summary(&format!("{columns}\n1,2026-01-31,,,1.500,58.500,0,")), ["2026-01-31 | 1"]);
    let resaved = "Id;Started At;Piano;Playing S;Logged S\n1,0;31.01.2026;Flu\u{308}gel;0;1\u{a0}200,000\n\
                   Total;;;0;1200";
    assert_eq!(summary(resaved), ["2026-01-31 | 20 | Flügel"]);
    assert_eq!(summary("date,minutes,note\n2026-01-31,5,'=1"), ["2026-01-31 | 5 | '=1"]);
}

#[test]
fn a_diary_past_the_limit_is_refused_before_any_row_is_read() {
    assert_refused(&format!("date,minutes\n{}", "x\n".repeat(500_001)), 500_002, "500000 rows");
}

#[test]
fn other_tables_are_not_diaries() {
    let performances =
        "id,session,started_at,source,song,presses,length_s\n1,1,2026-01-31,a.mid,,9,4.000";
    for text in [
        performances,
        "performance,onset_s,release_s,key,name,velocity,hand,finger,finger_source,song,bar\n",
        "day,sessions,playing_s,logged_s,presses\n2026-01-31,1,60.000,0.000,9",
        "key,name,presses\n21,A0,0\n22,A#0,4",
        "date,amount,description\n2026-01-31,30,Tuner",
        "date,min,max\n2026-01-31,2,7",
        "date,time,humidity\n2026-01-31,18:30,45",
        "start,end,label\n0.5,1.5,intro",
        "song,composer,duration\nArabesque,Debussy,4:30",
    ] {
        assert_eq!(sniff(text.as_bytes()), None, "{text}");
    }
    assert!(
        rows_in(None, performances).unwrap_err().cause.hint().unwrap().contains("export sessions")
    );
    assert_eq!(sniff(b"date,minutes\n"), Some(Format::Diary));
}

#[test]
fn a_table_that_may_be_any_log_is_read_once_its_lengths_are_named() {
    let text = "date,time\n2026-01-31,0:20";
    assert!(rows_in(None, text).unwrap_err().cause.hint().unwrap().contains("--column duration="));
    assert!(rows_in(None, "start,end,tag1").unwrap_err().cause.contains("no entries"));
    let columns = vec![(crate::model::DiaryField::Duration, "time".into())];
    let (rows, _) = rows_with(&ReadOptions { columns, ..Default::default() }, text).unwrap();
    assert_eq!(lines(rows), ["2026-01-31 | 20"]);
}
