//! A practice diary from a spreadsheet or a time tracker, or another log's `export sessions`.

mod dates;
mod header;
mod layout;
mod length;
mod sessions;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::header::{Header, ROWS_JUDGED, Role};
use self::layout::Layout;
use self::length::Unit;
use self::table::Row;
use super::decode::{folded, is_listed, quoted};
use super::limits::MAX_DIARY_ROWS;
use super::{Content, FormatError, Reading, counted, some_of};
use crate::model::{DateOrder, Format};

pub use sessions::is_other_export;

const TOTALS: &str =
    "total totals subtotal sum average avg mean summe gesamt totale totaal итого 合計";

/// Whether the text is a table of practice, even one that lacks a column it needs.
pub fn sniff(text: &str) -> bool {
    let Some(header) = Header::find(text) else { return false };
    if sessions::is_export(&header) {
        return true;
    }
    let layout = Layout::new(&header);
    let has_date = layout.date.or(layout.start).is_some();
    if header.column(Role::Song).is_some() && (has_date || layout.has_length()) {
        // A list of songs and how long they last is not practice.
        return has_date || header.lengths().any(|(_, unit)| unit == Unit::Minutes);
    }
    let rows: Vec<_> = header.body.clone().take(ROWS_JUDGED).collect();
    let moments = |at| rows.iter().filter_map(move |row| dates::parse(row.cell(at)?).ok());
    let is_dated = moments(layout.date).chain(moments(layout.start)).any(|at| at.date.is_some());
    // Any log has a date and a time of day, and the weather has a `min` and a `max`.
    let only_time = layout.length.filter(|length| header.column(Role::Time) == Some(length.at));
    let is_other = moments(only_time.map(|length| length.at)).next().is_some()
        || header.named("max").is_some();
    let is_named = header.column(Role::Date).is_some() && layout.has_length();
    !is_other && (is_named || is_dated && layout.has_length())
}

/// Whether the text has the header of a diary, though its rows did not look like one's.
pub fn has_header(text: &str) -> bool {
    let layout = Header::find(text).map(|header| Layout::new(&header));
    layout.is_some_and(|layout| layout.date.or(layout.start).is_some() && layout.has_length())
}

pub fn read(text: &str, order: Option<DateOrder>) -> Result<Reading, FormatError> {
    let header = Header::find(text).ok_or_else(|| {
        FormatError::new(
            "the diary has no header; start it with a row such as date,minutes,song,note",
        )
    })?;
    if let Some(row) = header.body.clone().nth(MAX_DIARY_ROWS) {
        let cause = format!("the diary has more than the limit of {MAX_DIARY_ROWS} rows; split it");
        return Err(FormatError::at_line(row.line, cause));
    }
    let mut layout = Layout::new(&header);
    layout.order = order.or_else(|| {
        header.body.clone().find_map(|row| {
            // Only a cell without a year in front can show an order, and most have one.
            let cells = layout.date_cells(&row).filter(|cell| cell.find('-') != Some(4));
            cells.filter_map(|cell| dates::parse(cell).ok()?.date?.shown_order()).next()
        })
    });
    check_columns(&header, &layout)?;
    entries(&header, layout)
}

fn entries(header: &Header<'_>, mut layout: Layout) -> Result<Reading, FormatError> {
    let is_export = sessions::is_export(header);
    let mut body = header.body.clone().peekable();
    if let Some(length) = &mut layout.length
        && let Some(unit) = body.peek().and_then(|row| stated_unit(row, length.at))
    {
        length.unit = unit;
        body.next();
    }
    let (mut entries, mut untimed, mut undated) = (Vec::new(), Vec::new(), Vec::new());
    let mut projects = BTreeSet::new();
    let mut date_above: Option<String> = None;
    for mut row in body.filter(|row| !is_decoration(row, header)) {
        let line = row.line;
        let at_line = |cause| FormatError::at_line(line, cause);
        fit_to_header(&mut row, header, &layout).map_err(at_line)?;
        if is_total(&row, &layout) {
            continue;
        }
        // People give the date once for a day's rows. A bare figure with none may be a sum.
        let says_more = row.cell(layout.song).or(row.cell(layout.start)).is_some();
        let own_date = row.cell(layout.date);
        let date = own_date.or(date_above.as_deref().filter(|_| says_more));
        let entry = if is_export {
            sessions::entry(header, &layout, &row).map(Some)
        } else {
            layout.entry(&row, date)
        };
        match entry.map_err(at_line)? {
            Some(entry) => {
                undated.extend((date != own_date).then_some(line));
                projects.extend(row.cell(header.column(Role::Project)).map(String::from));
                entries.push(entry);
            }
            None => untimed.push(line),
        }
        date_above = own_date.map(String::from).or(date_above);
    }
    let about = |lines: Vec<usize>, what: &str| {
        Some(format!("line {}: {what} ({} in all)", lines.first()?, counted(lines.len(), "row")))
    };
    let warnings = [
        about(untimed, "passed over a row that gives no practice time"),
        about(undated, "a row with no date was given that of the row above"),
        (projects.len() > 1).then(|| {
            let projects = some_of(projects.iter().map(|name| quoted(name)));
            format!("the rows belong to several projects, and all count as practice: {projects}")
        }),
        (!is_export && header.unknown().next().is_some()).then(|| {
            format!("columns that were not read: {}", some_of(header.unknown().map(quoted)))
        }),
    ];
    let warnings = warnings.into_iter().flatten().collect();
    Ok(Reading { warnings, ..Reading::new(Format::Diary, Content::Diary(entries)) })
}

/// What a row of units under the header says of this column.
fn stated_unit(row: &Row<'_>, column: usize) -> Option<Unit> {
    let cell = folded(row.cell(Some(column))?);
    let words: Vec<_> = cell.split(|c: char| !c.is_alphabetic()).collect();
    let is_unit = |word: &&str| word.is_empty() || Unit::of_heading(&[word]).is_some();
    let has_figures = row.cells.iter().any(|cell| cell.contains(char::is_numeric));
    Unit::of_heading(&words).filter(|_| !has_figures && words.iter().all(is_unit))
}

fn check_columns(header: &Header<'_>, layout: &Layout) -> Result<(), FormatError> {
    let time =
        layout.length.map(|length| length.at).filter(|&at| header.column(Role::Time) == Some(at));
    let is_clock =
        |cell: &str| cell.contains(':') && !cell.starts_with("0:") && !cell.starts_with("00:");
    let cause = if layout.date.or(layout.start).is_none() {
        "the header has no column for the date; head one \"date\""
    } else if !layout.has_length() {
        "the header has no column for how long you played; head one \"minutes\", or two \"start\" \
         and \"end\""
    } else if layout.start.is_none()
        && header.body.clone().any(|row| row.cell(time).is_some_and(is_clock))
    {
        "the time column could hold times of day or lengths; head it \"duration\", or add a column \
         \"minutes\""
    } else {
        return Ok(());
    };
    Err(FormatError::at_line(header.row.line, cause))
}

/// The header again, a comment or a ruled line.
fn is_decoration(row: &Row<'_>, header: &Header<'_>) -> bool {
    let is_rule = row.cells.iter().all(|cell| !cell.contains(char::is_alphanumeric));
    let is_comment = row.cells[0].starts_with("# ") || row.cells[0].starts_with("//");
    is_rule || is_comment || row.cells == header.row.cells
}

fn is_total(row: &Row<'_>, layout: &Layout) -> bool {
    let names_total = |cell: &str| {
        folded(cell).split(|c: char| !c.is_alphabetic()).any(|word| is_listed(TOTALS, word))
    };
    match row.cell(layout.date).or(row.cell(layout.start)) {
        Some(date) => names_total(date),
        None => row.cells.iter().any(|cell| names_total(cell)),
    }
}

/// Cells beyond the header are the rest of a note with a bare comma in it, or else a fault.
fn fit_to_header(row: &mut Row<'_>, header: &Header<'_>, layout: &Layout) -> Result<(), String> {
    let width = header.row.cells.len();
    if row.cells.len() <= width {
        return Ok(());
    }
    let after_length = row.cell(layout.length.map(|length| length.at + 1));
    let has_split_number = after_length.is_some_and(|cell| cell.chars().all(char::is_numeric));
    if has_split_number || !layout.notes.contains(&(width - 1)) {
        return Err(format!(
            "the row has {} cells but the header names {width}; name every column, and put \
             quotes around a cell with {:?} in it",
            row.cells.len(),
            header.body.delimiter
        ));
    }
    let rest = row.cells.split_off(width - 1);
    row.cells.push(rest.join(&format!("{} ", header.body.delimiter)).into());
    Ok(())
}
