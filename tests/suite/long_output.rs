//! Tables and breakdowns that are too long to hold in memory.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::common::Log;

#[test]
fn a_table_starts_before_its_query_ends() {
    let log = Log::new();
    log.ok("log --minutes 1");
    // A table that gathered its rows first would print nothing, since the last row fails.
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
               SELECT iif(i < 6000, i, json('x')) AS number, printf('%.1000c', 'x') AS text FROM n";
    let mut query = log.command("query");
    let mut child = query.arg(sql).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().count();
    assert!((1000..6000).contains(&lines), "{lines}");
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_table_in_blocks_loses_no_row_and_one_wide_cell_pads_only_its_own_block() {
    let log = Log::new();
    log.ok("log --minutes 1");
    let table = log
        .ok("query \"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
                SELECT iif(i = 300, printf('%.60000c', 'x'), '-') AS text, i AS number FROM n\"");
    let numbers = table.lines().filter_map(|line| line.rsplit(' ').next()?.parse::<u32>().ok());
    assert!(numbers.eq(1..=600));
    assert_eq!(table.matches("number").count(), 3);
    assert!(table.len() < 5 << 20, "{} bytes", table.len());
}

#[test]
fn sessions_that_overlap_or_cross_midnight_each_come_once_and_in_order() {
    let log = Log::new();
    log.ok("player add Pupil");
    for (player, minutes, at) in [
        ("default", 1440, "01 23:00"),
        ("Pupil", 10, "01 23:30"),
        ("default", 1440, "02 23:00"),
        ("default", 1440, "03 23:00"),
        ("default", 1440, "04 23:00"),
        ("Pupil", 20, "05 12:00"),
        ("default", 5, "05 23:10"),
        ("Pupil", 30, "20 12:00"),
    ] {
        log.ok(&format!("log --player {player} --minutes {minutes} --at '2025-06-{at}'"));
    }
    let line = "report practice --by session --format csv";
    assert_eq!(log.column(line, "period"), ["1", "2", "3", "4"]);
    assert_eq!(log.column(line, "practice_s"), ["345900.000", "600.000", "1200.000", "1800.000"]);
}

/// The breakdown waits on a full pipe, so its peak memory can be read while it still runs.
#[cfg(target_os = "linux")]
#[test]
fn wear_by_session_holds_only_a_few_sessions_at_a_time() {
    let log = Log::new();
    let days = chrono::NaiveDate::from_ymd_opt(2010, 1, 1).unwrap().iter_days().take(4000);
    let rows: String = days.map(|day| format!("{day},30\n")).collect();
    log.write("diary.csv", format!("date,minutes\n{rows}"));
    log.ok("import diary.csv");
    let peak_kb = |filter: &str| {
        let mut report = log.command(&format!("report wear --by session --format csv {filter}"));
        let mut child = report.stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        peak.parse::<i64>().unwrap()
    };
    // Holding all 4,000 sessions would take 20 MB.
    let (few, all) = (peak_kb("--until 2010-12-31"), peak_kb(""));
    assert!(all - few < 8_000, "{few} kB for a year, {all} kB for all");
}
