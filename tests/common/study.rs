//! A short study with a score, and ways to play it.

use std::ops::RangeInclusive;

use super::midi::{self, Press};
use super::{Log, Row};

/// Sixteen bars of four quarter notes, all on white keys.
pub fn keys() -> Vec<u8> {
    const WHITE: [u8; 11] = [60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 77];
    midi::wandering(5, 64).iter().map(|press| WHITE[usize::from(press.key) % 11]).collect()
}

pub fn musicxml() -> String {
    let note = |key: &u8| {
        let (step, octave) = (&"C D EF G A B"[usize::from(key % 12)..][..1], key / 12 - 1);
        format!(
            "<note default-x='1' color='#000000'><pitch><step>{step}</step>\
             <octave>{octave}</octave></pitch><duration>1</duration></note>"
        )
    };
    let bar = |(number, keys): (u32, &[u8])| {
        let notes: String = keys.iter().map(note).collect();
        let attributes = "<attributes><divisions>1</divisions></attributes>";
        format!("<measure number='{number}'>{attributes}{notes}</measure>")
    };
    let bars: String = (1..).zip(keys().chunks(4)).map(bar).collect();
    format!(
        "<?xml version='1.0'?><score-partwise><!-- My own edition --><part-list><score-part id='P'>\
         <part-name>Piano</part-name></score-part></part-list><part id='P'>{bars}</part>\
         </score-partwise>"
    )
}

pub fn log_with_study() -> Log {
    let log = Log::new();
    log.write("Study.musicxml", musicxml());
    log.ok("song add Study.musicxml");
    log
}

pub fn clean(bars: RangeInclusive<usize>, tempo: u32) -> Vec<Press> {
    midi::melody(&keys()[4 * (bars.start() - 1)..4 * bars.end()], 60_000 / tempo)
}

/// With a wrong second note in bar 7, and a stop before bar 12.
pub fn flawed(tempo: u32) -> Vec<Press> {
    let mut presses = clean(1..=16, tempo);
    presses[25].key += 13;
    presses[44..].iter_mut().for_each(|press| press.at += 2500);
    presses
}

pub fn play(log: &Log, presses: &[Press], day: u32) {
    log.write("take.mid", midi::file(presses));
    log.ok(&format!("import take.mid --again --at 2025-06-{day:02}"));
}

pub fn four_flawed_days() -> Log {
    let log = log_with_study();
    (2..6).for_each(|day| play(&log, &flawed(100), day));
    log
}

/// These columns of each row of a report, with spaces between.
pub fn table(log: &Log, line: &str, columns: &str) -> Vec<String> {
    let cells =
        |row: &Row| columns.split(' ').map(|name| row[name].as_str()).collect::<Vec<_>>().join(" ");
    log.rows(&format!("{line} --format csv")).iter().map(cells).collect()
}
