//! The rows of another log's `export sessions`.

use super::header::Header;
use super::layout::{Layout, name};
use super::length::number;
use super::table::{DELIMITERS, Fault, Row, Rows};
use crate::formats::decode::{folded, is_listed, quoted};
use crate::formats::limits::MAX_CLOCK;
use crate::model::{DiaryLength, DiaryRow, Micros};

pub fn is_export(header: &Header<'_>) -> bool {
    ["started_at", "playing_s", "logged_s"].iter().all(|name| header.named(name).is_some())
        // `export performances` has those too.
        && header.named("session").is_none()
}

/// Whether this is one of pianolog's other exports. They have dates and lengths too, but importing
/// them would count practice twice.
pub fn is_other_export(text: &str) -> bool {
    const OURS: &str = "presses playing_s logged_s practice_s length_s onset_s time_s";
    let names_ours = |row: Row| row.cells.iter().any(|cell| is_listed(OURS, cell));
    let opens_as_ours = |delimiter| Rows::new(text, delimiter).next().is_some_and(names_ours);
    DELIMITERS.into_iter().any(opens_as_ours)
        && !Header::find(text, &[]).is_some_and(|header| is_export(&header))
}

pub fn entry(header: &Header<'_>, layout: &Layout, row: &Row<'_>) -> Result<DiaryRow, Fault> {
    let cell = |name| {
        row.cells.get(header.named(name)?).map(AsRef::as_ref).filter(|cell: &&str| !cell.is_empty())
    };
    let seconds = |name| {
        let Some(cell) = cell(name) else { return Ok(None) };
        let length =
            number(&folded(cell)).map(Micros::from_secs_f64).filter(|&length| length <= MAX_CLOCK);
        length.map(Some).ok_or_else(|| not_as_exported(cell, name))
    };
    let length = match seconds("practice_s")? {
        Some(length) => length,
        None => seconds("playing_s")?.into_iter().chain(seconds("logged_s")?).sum(),
    };
    // A spreadsheet may have added decimals.
    let id = cell("id").map(|id| {
        let whole = number(id).filter(|number| number.fract() == 0.0);
        whole.map(|whole| whole as i64).ok_or_else(|| not_as_exported(id, "id"))
    });
    let start = layout.when(cell("started_at"), None, None)?;
    Ok(DiaryRow {
        song: None,
        note: cell("note").map(|note| unguarded(note).into()),
        piano: cell("piano").map(unguarded).and_then(name),
        player: cell("player").map(unguarded).and_then(name),
        exported_session: id.transpose()?,
        ..layout.described(row, start, DiaryLength::Lasting(length))
    })
}

fn not_as_exported(cell: &str, column: &str) -> Fault {
    Fault::Table(
        format!(
            "{} is not a value for {column}; correct it, or export the sessions again",
            quoted(cell)
        )
        .into(),
    )
}

/// Takes off the apostrophe that keeps a spreadsheet from running text as a formula.
fn unguarded(cell: &str) -> &str {
    let guarded = |rest: &&str| rest.starts_with(['=', '+', '-', '@', '\t', '\n', '\'']);
    cell.strip_prefix('\'').filter(guarded).unwrap_or(cell)
}
