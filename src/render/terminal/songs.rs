//! `report songs`: the repertoire, with what is neglected apart.

use super::screen::Align::{Fit, Left, Right};
use super::screen::{ALERT, QUIET, Screen, Text, left_out, styled};
use crate::model::{SongPractice, SongState};
use crate::render::phrases::{self, Wording};
use crate::render::words::{count, duration, plain};

/// Without `--all`, the rows of each group.
const ROWS_SHOWN: usize = 20;

pub fn songs(songs: &[SongPractice], all: bool, filter: &str, wording: Wording) -> String {
    let (mut neglected, current): (Vec<_>, Vec<_>) = songs.iter().partition(|song| song.neglected);
    neglected.sort_by_key(|song| std::cmp::Reverse(song.last_played));
    let mut screen = Screen::titled(&phrases::repertoire(songs.len(), neglected.len()), filter);
    if songs.is_empty() {
        screen.line("Add one with: pianolog song add FILE");
        return screen.finish();
    }
    let row = |song: &&SongPractice| {
        let totals = song.practice.totals;
        let title = match song.song.state {
            SongState::Learning => plain(&song.song.title).into(),
            state => format!("{} ({})", plain(&song.song.title), state.name()).into(),
        };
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
    let remark = |text: Text| {
        let mut row = <[Text; 6]>::default();
        row[0] = text;
        row
    };
    let group = |songs: &[&SongPractice]| {
        let shown = if all { songs.len() } else { songs.len().min(ROWS_SHOWN) };
        let mut rows: Vec<_> = songs[..shown].iter().map(row).collect();
        rows.extend(left_out(songs.len() - shown).map(remark));
        rows
    };
    let mut rows = group(&current);
    if !neglected.is_empty() {
        rows.extend((!current.is_empty()).then(Default::default));
        rows.push(remark(styled(ALERT, "Neglected")));
        rows.extend(group(&neglected));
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
