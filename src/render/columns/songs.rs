//! The columns of songs.

use super::{day, flag, metres};
use crate::model::{Song, SongPractice, Totals};
use crate::render::table::{Cell, Column};

pub const SONGS: &[Column<SongPractice>] = &[
    Column::data("id", |row| Cell::Integer(row.song.id.0)),
    Column::data("song", |row| Cell::text(&row.song.title)),
    Column::data("playing_s", |row| Cell::Lasting(row.practice.totals.playing)),
    Column::data("logged_s", |row| Cell::Lasting(row.practice.totals.logged)),
    Column::data("practice_s", |row| Cell::Lasting(row.practice.totals.practice())),
    Column::data("sessions", |row| Cell::Count(row.practice.sessions as i64)),
    Column::data("days", |row| Cell::Count(row.practice.days as i64)),
    Column::data("last_played", |row| day(row.last_played)),
    Column::data("presses", |row| Cell::Count(row.practice.totals.presses)),
    Column::data("inches", |row| Cell::Inches(row.practice.totals.travel)),
    Column::data("metres", |row| metres(row.practice.totals.travel)),
    Column::data("neglected", |row| flag(row.neglected)),
    Column::data("state", |row| Cell::text(row.song.state.name())),
];

/// Each with the totals of its playing.
pub const REPERTOIRE: &[Column<(Song, Totals)>] = &[
    Column::listed("id", "Id", |(song, _)| Cell::Integer(song.id.0)),
    Column::listed("title", "Title", |(song, _)| Cell::text(&song.title)),
    Column::listed("composer", "Composer", |(song, _)| {
        Cell::optional_text(song.composer.as_deref())
    }),
    Column::data("has_score", |(song, _)| flag(song.has_score())),
    Column::glance("Score", |(song, _)| Cell::text(if song.has_score() { "yes" } else { "no" })),
    Column::listed("practice_s", "Practised", |(_, totals)| Cell::Lasting(totals.practice())),
    Column::listed("state", "State", |(song, _)| Cell::text(song.state.name())),
    Column::data("added_on", |(song, _)| day(song.added_on)),
];
