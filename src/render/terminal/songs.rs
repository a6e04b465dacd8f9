//! `report songs`: the repertoire, with what is neglected apart.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{QUIET, Screen, Text, styled};
use crate::model::SongPractice;
use crate::render::phrases::{self, Wording};
use crate::render::words::{count, duration, plain};

pub fn songs(songs: &[SongPractice], filter: &str, wording: Wording) -> String {
    let (neglected, current): (Vec<_>, Vec<_>) = songs.iter().partition(|song| song.neglected);
    let mut screen = Screen::titled(&phrases::repertoire(songs.len(), neglected.len()), filter);
    if songs.is_empty() {
        screen.line("Add one with: pianolog song add FILE");
        return screen.finish();
    }
    let row = |song: &&SongPractice| {
        let totals = song.practice.totals;
        let title = plain(&song.song.title).into();
        let last = wording.last_played(song.last_played).into();
        let figure =
            |words: String| if song.practice.days == 0 { styled(QUIET, "-") } else { words.into() };
        [
            title,
            figure(duration(totals.practice())),
            figure(count(song.practice.days as i64)),
            figure(count(totals.presses)),
            figure(wording.distance(totals.travel)),
            last,
        ]
    };
    let mut rows: Vec<[Text; 6]> = current.iter().map(row).collect();
    if !neglected.is_empty() {
        let mut heading = <[Text; 6]>::default();
        rows.extend((!current.is_empty()).then(|| heading.clone()));
        heading[0] = styled(super::screen::ALERT, "Neglected");
        rows.push(heading);
        rows.extend(neglected.iter().map(row));
    }
    let columns = [
        ("song", Fit),
        ("time", Right),
        ("days", Right),
        ("presses", Right),
        ("travel", Right),
        ("last played", Left),
    ];
    screen.table(columns, rows);
    screen.finish()
}
