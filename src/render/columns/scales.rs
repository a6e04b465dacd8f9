//! The columns of scales and arpeggios, and their breakdown by period.

use std::io::Write;

use super::{day, rounded};
use crate::error::Result;
use crate::model::{LateStep, NoteNames, Scale, ScalePractice, ScaleTally};
use crate::render::periods::{self, Visit};
use crate::render::table::{Cell, Column, Layout, OutputFormat};

/// A scale with what is needed to name its notes.
pub struct ScaleRow {
    practice: ScalePractice,
    late: Option<LateStep>,
    names: NoteNames,
}

impl ScaleRow {
    pub fn new(practice: ScalePractice, names: NoteNames) -> Self {
        Self { late: practice.tally.late_step(), practice, names }
    }

    fn of_late_step(&self, cell: impl FnOnce(LateStep) -> Cell<'static>) -> Cell<'static> {
        self.late.map_or(Cell::Empty, cell)
    }
}

pub const SCALES: &[Column<ScaleRow>] = &[
    Column::data("kind", |row| Cell::text(row.practice.scale.kind.name())),
    Column::data("tonic", |row| Cell::text(row.practice.scale.tonic_name(row.names))),
    Column::data("runs", |row| Cell::Count(row.practice.tally.runs)),
    Column::data("presses", |row| Cell::Count(row.practice.tally.presses)),
    Column::data("notes_per_minute", |row| rounded(row.practice.tally.notes_per_minute(), 1)),
    Column::data("unevenness_ms", |row| rounded(row.practice.tally.unevenness_ms(), 1)),
    Column::data("last_played", |row| day(Some(row.practice.last_played))),
    Column::data("late_note", |row| {
        row.of_late_step(|late| Cell::text(row.practice.scale.note_name(late.degree, row.names)))
    }),
    Column::data("late_hand", |row| row.of_late_step(|late| Cell::text(late.hand.name()))),
    Column::data("late_direction", |row| row.of_late_step(|late| Cell::text(direction(late)))),
    Column::data("late_ms", |row| row.of_late_step(|late| Cell::Integer(milliseconds(late)))),
    Column::data("metronome", |row| rounded(row.practice.tally.metronome().map(|it| it.0), 0)),
    Column::data("notes_per_beat", |row| {
        row.practice.tally.metronome().map_or(Cell::Empty, |it| Cell::Integer(it.1.into()))
    }),
];

/// A row for each scale in each period.
pub fn by_period(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<ScalePractice>) -> Result<()>,
) -> Result<()> {
    let names = layout.wording.names;
    if layout.format != OutputFormat::Table {
        return periods::breakdown(out, layout, each, SCALES, [], |rows, practice| {
            rows.add(&ScaleRow::new(practice, names), [])
        });
    }
    let headings = ["Scale", "Runs", "Notes a minute", "Metronome", "Uneven (ms)"];
    periods::summary(out, layout, each, headings, |ScalePractice { scale, tally, .. }| {
        [
            Cell::text(title(scale, names)),
            Cell::Count(tally.runs),
            rounded(tally.notes_per_minute(), 0),
            Cell::text(metronome(&tally)),
            rounded(tally.unevenness_ms(), 0),
        ]
    })
}

/// `♩=108 in 4s`, which is four notes to the beat.
pub fn metronome(tally: &ScaleTally) -> String {
    tally.metronome().map_or("-".into(), |(mark, notes)| format!("♩={mark:.0} in {notes}s"))
}

/// Such as `F# harmonic minor`.
pub fn title(scale: Scale, names: NoteNames) -> String {
    format!("{} {}", scale.tonic_name(names), scale.kind.name())
}

/// A sentence on the step of this scale that is habitually late, if one is.
pub fn lateness(row: &ScalePractice, names: NoteNames) -> Option<String> {
    let late = row.tally.late_step()?;
    Some(format!(
        "{}: {} comes {} ms late in the {} hand, going {}.",
        title(row.scale, names),
        row.scale.note_name(late.degree, names),
        milliseconds(late),
        late.hand.name(),
        direction(late)
    ))
}

fn direction(late: LateStep) -> &'static str {
    if late.rising { "up" } else { "down" }
}

fn milliseconds(late: LateStep) -> i64 {
    (late.delay.0 + 500) / 1000
}
