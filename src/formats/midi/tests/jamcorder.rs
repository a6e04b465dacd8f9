//! A Jamcorder's files, whose tempo, silences and clock are in events of its own.

use super::*;
use crate::model::{Micros, When};

fn event(name: &str, json: &str) -> Vec<u8> {
    meta(0x7f, format!("\0{name}{json}\0").as_bytes())
}

fn stone(unixtime: i64) -> Vec<u8> {
    let time = format!(r#""time": {{"unixtime": {unixtime}, "localOffset": -480}}"#);
    event("jmxStoneHdr", &format!(r#"{{{time}, "tempo": {{"tpqn": 458, "mpqn": 458000}}}}"#))
}

fn read_jmx(events: &[&[u8]]) -> Reading {
    reading(&[header(0, 1, 458), track(&events.concat())].concat()).unwrap()
}

fn start(reading: &Reading) -> Option<String> {
    let When::Exact(time) = reading.start? else { panic!("{:?}", reading.start) };
    Some(time.to_rfc3339())
}

#[test]
fn a_tick_is_a_millisecond_and_silences_are_put_back() {
    let skip = |millis: u64| event("jmxSkip", &format!("{{\n\t\"millis\": {millis}\n}}"));
    let found = read_jmx(&[
        &stone(1_767_406_660),
        &skip(2000),
        &run(&[60]),
        &skip(4000),
        &event("jmxBookmark", r#"{"bookmarkIdx": 1}"#),
        &stone(1_767_406_999),
        &run(&[62]),
        &skip(39_600_000),
        &run(&[64]),
    ]);
    assert_eq!(presses(&found), [(60, 0, 100), (62, 4100, 4200), (64, 0, 100)]);
    assert_eq!(takes(&found)[1].offset.0, 39_606_200_000);
    assert_eq!(start(&found).unwrap(), "2026-01-02T18:17:42-08:00");
    assert_eq!(found.warnings, [""; 0]);
}

#[test]
fn a_clock_that_is_set_late_dates_the_playing_before_it() {
    let skip = event("jmxSkip", r#"{"millis": 9900, "unixtime": 1767406660, "localOffset": 60}"#);
    let found = read_jmx(&[&stone(12), &run(&[60]), &skip, &run(&[62])]);
    assert_eq!(start(&found).unwrap(), "2026-01-03T03:17:30+01:00");
    assert_eq!(start(&read_jmx(&[&stone(0), &run(&[60])])), None);
}

#[test]
fn a_silence_past_the_limit_is_refused() {
    let skip = event("jmxSkip", &format!(r#"{{"millis": {}}}"#, u64::MAX));
    let events = [stone(0), run(&[60]), skip.repeat(3000), run(&[62])].concat();
    assert!(reading(&file(&[&events])).unwrap_err().cause.contains("10 years"));
}

#[test]
fn a_bookmark_belongs_to_the_take_before_it() {
    let skip = |millis: u64| event("jmxSkip", &format!(r#"{{"millis": {millis}}}"#));
    let bookmark = event("jmxBookmark", r#"{"bookmarkIdx": 1}"#);
    let found = read_jmx(&[
        &stone(0),
        &bookmark,
        &run(&[60]),
        &skip(90_000),
        &bookmark,
        &skip(1),
        &run(&[62]),
    ]);
    let bookmarks: Vec<_> = takes(&found).iter().map(|take| take.bookmarks.clone()).collect();
    assert_eq!(bookmarks, [vec![Micros::from_millis(90_100)], vec![]]);
}
