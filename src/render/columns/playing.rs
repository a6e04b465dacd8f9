//! The columns of sessions, performances and notes.

use super::{flag, optional_count};
use crate::model::{Micros, NoteRow, Performance, Session, Song, Totals};
use crate::render::table::{Cell, Column};

fn length_if_any(time: Micros) -> Cell<'static> {
    if time == Micros::ZERO { Cell::Empty } else { Cell::Lasting(time) }
}

pub const SESSIONS: &[Column<Session>] = &[
    Column::listed("id", "Session", |session| Cell::Integer(session.id.0)),
    Column::listed("started_at", "Started", |session| Cell::Moment(session.started_at)),
    Column::listed("piano", "Piano", |session| Cell::text(&session.piano)),
    Column::listed("player", "Player", |session| Cell::text(&session.player)),
    Column::listed("playing_s", "Playing", |session| Cell::Lasting(session.totals.playing)),
    Column::listed("logged_s", "Logged", |session| Cell::Lasting(session.totals.logged)),
    Column::listed("presses", "Presses", |session| Cell::Count(session.totals.presses)),
    Column::listed("note", "Note", |session| Cell::optional_text(session.note.as_deref())),
    Column::detail("ended_at", "Ended", |session| Cell::Moment(session.ended_at)),
    Column::detail("practice_s", "Practice", |session| Cell::Lasting(session.totals.practice())),
    Column::detail("performances", "Performances", |session| {
        Cell::Count(session.performances as i64)
    }),
    Column::detail("inches", "Travel", |session| Cell::Inches(session.totals.travel)),
];

pub const PERFORMANCES: &[Column<Performance>] = &[
    Column::listed("id", "Id", |played| Cell::Integer(played.id.0)),
    Column::listed("session", "Session", |played| Cell::Integer(played.session.0)),
    Column::listed("started_at", "Started", |played| Cell::Moment(played.started_at)),
    Column::detail("source", "File", |played| Cell::optional_text(played.source.as_deref())),
    Column::detail("song", "Song", |played| Cell::optional_text(played.song.as_deref())),
    Column::listed("presses", "Presses", |played| Cell::Count(played.totals.presses)),
    Column::detail("length_s", "Length", |played| Cell::Lasting(played.length)),
    Column::detail("piano", "Piano", |played| Cell::text(&played.piano)),
    Column::detail("player", "Player", |played| Cell::text(&played.player)),
    Column::detail("playing_s", "Playing", |played| Cell::Lasting(played.totals.playing)),
    Column::detail("logged_s", "Logged", |played| Cell::Lasting(played.totals.logged)),
    Column::detail("times", "Times", |played| optional_count(played.times)),
    Column::detail("inches", "Travel", |played| Cell::Inches(played.totals.travel)),
    Column::detail("estimated", "Estimated fingers", |played| Cell::Count(played.totals.estimated)),
    Column::detail("dated_by", "Dated by", |played| Cell::text(played.dated_by.name())),
    Column::detail("transcriber", "Heard by", |played| {
        Cell::optional_text(played.transcriber.as_deref())
    }),
    Column::glance("Time", |played| length_if_any(played.totals.playing + played.totals.logged)),
    Column::glance("What", |played| Cell::text(caption(played))),
];

/// The song, or else the file's name.
fn caption(played: &Performance) -> String {
    let file = || {
        played
            .source
            .as_deref()
            .and_then(|path| path.rsplit(['/', std::path::MAIN_SEPARATOR]).next())
    };
    match (&played.song, played.times) {
        (Some(song), Some(times @ 1..)) => format!("{song} × {times}"),
        (song, _) => song.as_deref().or_else(file).unwrap_or("(minutes)").into(),
    }
}

pub fn notes<'a>() -> [Column<NoteRow<'a>>; 12] {
    fn time(row: &NoteRow, time: Micros) -> Cell<'static> {
        if row.is_timed { Cell::seconds(time) } else { Cell::Empty }
    }
    [
        Column::data("performance", |row| Cell::Integer(row.performance.0)),
        Column::data("onset_s", |row| time(row, row.note.onset)),
        Column::data("release_s", |row| time(row, row.note.release)),
        Column::data("key", |row| Cell::Integer(row.note.key.number().into())),
        Column::data("name", |row| Cell::KeyName(row.note.key)),
        Column::data("velocity", |row| {
            row.note.velocity.map_or(Cell::Empty, |velocity| Cell::Integer(velocity.value().into()))
        }),
        Column::data("hand", |row| Cell::text(row.note.fingering.finger.hand().name())),
        Column::data("finger", |row| Cell::Integer(row.note.fingering.finger.digit().into())),
        Column::data("finger_source", |row| Cell::text(row.note.fingering.source.name())),
        Column::data("song", |row| Cell::optional_text(row.song)),
        Column::data("bar", |row| Cell::optional_text(row.bar)),
        Column::data("in_score", |row| row.note.in_score.map_or(Cell::Empty, flag)),
    ]
}

/// The songs within one performance.
pub const SONG_SHARES: &[Column<(Song, Totals)>] = &[
    Column::glance("Song", |(song, _)| Cell::text(&song.title)),
    Column::glance("Playing", |(_, totals)| Cell::Lasting(totals.playing)),
    Column::glance("Presses", |(_, totals)| Cell::Count(totals.presses)),
];
