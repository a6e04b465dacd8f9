//! Reads a practice diary from a spreadsheet or a time tracker, or another log's `export sessions`.
//!
//! `workbook` and `trackers` first rewrite other files as delimited text, which `table` splits into
//! rows. `header` finds the row of headings, and `layout` decides what each column gives. `entries`
//! then reads the rows that `selection` takes, with the help of `dates` and `length`.

mod dates;
mod entries;
mod header;
mod layout;
mod length;
mod selection;
mod sessions;
mod table;
#[cfg(test)]
mod tests;
mod trackers;
mod workbook;

use self::header::{Header, Role, columns_called};
use self::layout::Layout;
use self::length::Unit;
use self::table::Rows;
use self::workbook::{Sheet, Workbook};
use super::decode::{self, folded, quoted};
use super::limits::{MAX_DIARY_ROWS, SNIFF_BYTES};
use super::{Content, FormatError, Reading, some_of};
use crate::error::Message;
use crate::model::{Diary, Format, Micros, ReadOptions};

pub use sessions::is_other_export;

type Result<T, E = FormatError> = std::result::Result<T, E>;

/// Reads a length with its units, such as `1h30` or `45 min`.
pub fn length_with_units(text: &str) -> Option<Micros> {
    length::with_units(&folded(text)).map(Micros::from_secs_f64)
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    Workbook::of(bytes).is_some()
}

/// Whether a workbook may hold a diary. A damaged workbook counts, so that reading it reports the
/// damage.
pub fn sniff_workbook(bytes: &[u8], options: &ReadOptions) -> bool {
    let has_diary = |sheets: Vec<Sheet>| sheets.iter().any(|sheet| is_wanted(sheet, options));
    Workbook::of(bytes).is_some_and(|kind| kind.sheets(bytes).map_or(true, has_diary))
}

/// Whether the text is a table of practice, even one that lacks a column it needs.
pub fn sniff(text: &str, options: &ReadOptions) -> bool {
    if trackers::is_json(text) {
        return true;
    }
    let Some(header) = Header::find(text, &options.columns) else { return false };
    let is_found = |(_, name): &(_, String)| !columns_called(&header.row, name).is_empty();
    if sessions::is_export(&header)
        || !options.columns.is_empty() && options.columns.iter().all(is_found)
    {
        return true;
    }
    let layout = Layout::new(&header);
    let has_date = layout.date.or(layout.start).is_some();
    if header.column(Role::Song).is_some() && (has_date || layout.has_length()) {
        // A list of songs and how long they last is not practice.
        return has_date || header.lengths().any(|(_, unit)| unit == Unit::Minutes);
    }
    // Any log has a date and a time of day, and the weather has a `min` and a `max`.
    let is_other = header.first_cells(layout.bare_time).any(|cell| dates::parse(&cell).is_ok());
    let has_dates = header.column(Role::Date).is_some() || is_dated(&header, &layout);
    layout.has_length() && has_dates && !is_other && header.named("max").is_none()
}

fn is_dated(header: &Header, layout: &Layout) -> bool {
    let mut cells = header.first_cells(layout.date).chain(header.first_cells(layout.start));
    cells.any(|cell| dates::parse(&cell).is_ok_and(|at| at.date.is_some()))
}

/// Whether the text is enough like a diary for `read` to say what it lacks.
pub fn resembles(text: &str, options: &ReadOptions) -> bool {
    Header::find(text, &options.columns).is_some_and(|header| {
        let layout = Layout::new(&header);
        let has_both = layout.date.or(layout.start).is_some() && layout.has_length();
        has_both || is_dated(&header, &layout) || !options.columns.is_empty()
    })
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Reading> {
    let mut diary = Diary::default();
    let warnings = match Workbook::of(bytes) {
        Some(kind) => read_sheets(&kind.sheets(bytes)?, options, &mut diary)?,
        None => read_table(&trackers::as_table(decode::text(bytes))?, options, &mut diary)?,
    };
    Ok(Reading { warnings, ..Reading::new(Format::Diary, Content::Diary(diary)) })
}

fn is_wanted(sheet: &Sheet, options: &ReadOptions) -> bool {
    let start = (0..=SNIFF_BYTES).rev().find_map(|end| sheet.text.get(..end.min(sheet.text.len())));
    let start = start.unwrap_or_default();
    match &options.sheet {
        Some(name) => folded(name) == folded(&sheet.name),
        None => sheet.is_visible && !is_other_export(start) && sniff(start, options),
    }
}

/// Reads every sheet that is a diary, since people keep one for each month or year.
fn read_sheets(sheets: &[Sheet], options: &ReadOptions, diary: &mut Diary) -> Result<Vec<Message>> {
    let names = |sheets: &[&Sheet]| some_of(sheets.iter().map(|sheet| quoted(&sheet.name)));
    let (mut wanted, mut others): (Vec<_>, Vec<_>) =
        sheets.iter().partition(|sheet| is_wanted(sheet, options));
    if let Some(name) = options.sheet.as_ref().filter(|_| wanted.is_empty()) {
        let cause = format!("there is no sheet {}, only {}", quoted(name), names(&others));
        return Err(FormatError::new(Message::hinted(cause, "check --sheet")));
    }
    let unread =
        others.iter().flat_map(|sheet| Rows::new(&sheet.text, ',')).flat_map(|row| row.cells);
    diary.unread.extend(dates::days_in(unread).into_iter().map(Some));
    others.retain(|sheet| !sheet.text.is_empty() && options.sheet.is_none());
    // Reading a sheet that is no diary says what it lacks.
    if wanted.is_empty() {
        let likeliest =
            others.iter().position(|sheet| resembles(&sheet.text, options)).unwrap_or(0);
        if others.is_empty() {
            return Err(FormatError::new("the workbook is empty"));
        }
        wanted.push(others.remove(likeliest));
    }
    let mut warnings = Vec::new();
    for sheet in &wanted {
        let about = |remark: Message| match sheets.len() {
            1 => remark,
            _ => remark.about(format_args!("sheet {}", quoted(&sheet.name))),
        };
        let found = read_table(&sheet.text, options, diary);
        let found = found.map_err(|fault| FormatError::new(about(fault.into())))?;
        warnings.extend(found.into_iter().map(about));
    }
    if !others.is_empty() {
        warnings.push(format!("hidden or other sheets were not read: {}", names(&others)).into());
    }
    Ok(warnings)
}

fn read_table(text: &str, options: &ReadOptions, diary: &mut Diary) -> Result<Vec<Message>> {
    const OTHER: &str = "this is a report or export that cannot be imported";
    const NO_HEADER: &str =
        "the diary has no header; start it with a row such as date,minutes,song,note";
    if is_other_export(text) {
        return Err(FormatError::new(Message::hinted(OTHER, "only `export sessions` can")));
    }
    let header = Header::find(text, &options.columns).ok_or(FormatError::new(NO_HEADER))?;
    for (_, name) in &options.columns {
        header.find_columns("--column", name)?;
    }
    let room = MAX_DIARY_ROWS - diary.rows.len() - diary.left_out.len();
    if let Some(row) = header.body.clone().nth(room) {
        let cause = format!("the diary has more than the limit of {MAX_DIARY_ROWS} rows; split it");
        return Err(FormatError::at_line(row.line, cause));
    }
    let mut layout = Layout::new(&header);
    layout.order = options.date_order.or_else(|| layout.shown_order(&header));
    check_columns(&header, &layout)?;
    entries::read(&header, layout, options, diary)
}

fn check_columns(header: &Header, layout: &Layout) -> Result<()> {
    let is_clock =
        |cell: &str| cell.contains(':') && !cell.starts_with("0:") && !cell.starts_with("00:");
    let cause = if layout.date.or(layout.start).is_none() {
        Message::hinted(
            "the table has no column for the date; head one \"date\"",
            "or give --column date=COLUMN",
        )
    } else if !layout.has_length() {
        Message::hinted(
            "the table has no column of lengths to say how long you played; head one \"minutes\", \
             or two \"start\" and \"end\"",
            "or give --column minutes=COLUMN",
        )
    } else if layout.start.is_none()
        && header.body.clone().any(|row| row.cell(layout.bare_time).is_some_and(is_clock))
    {
        "the time column could hold times of day or lengths; head it \"duration\", or add a column \
         \"minutes\""
            .into()
    } else {
        return Ok(());
    };
    Err(FormatError::at_line(header.row.line, cause))
}
