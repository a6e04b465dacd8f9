//! Turns the rows below a header into entries, and accounts for every row that gives none.

use chrono::NaiveTime;

use super::header::{Header, role};
use super::layout::Layout;
use super::length::Unit;
use super::selection::Selection;
use super::sessions;
use super::table::{Fault, Row};
use super::trackers::WatsonTotals;
use crate::formats::decode::{folded, is_listed, quoted};
use crate::formats::{FormatError, counted, some_of};
use crate::model::{DiaryRow, ReadOptions, When};

const TOTALS: &str =
    "total totals subtotal sum average avg mean summe gesamt totale totaal итого 合計";

#[derive(Default)]
pub struct Entries {
    pub rows: Vec<DiaryRow>,
    pub warnings: Vec<String>,
}

/// The rows that need one kind of warning.
#[derive(Default)]
struct Remarks {
    /// The first few, each with its line.
    first: Vec<FormatError>,
    count: usize,
}

impl Remarks {
    fn add(&mut self, line: usize, remark: impl Into<String>) {
        const SHOWN: usize = 5;
        self.first.extend((self.count < SHOWN).then(|| FormatError::at_line(line, remark)));
        self.count += 1;
    }

    /// One warning for remarks that all say the same.
    fn summary(&self) -> Option<String> {
        Some(format!("{} ({} in all)", self.first.first()?, counted(self.count, "row")))
    }

    /// A warning for each of the first few, and one for the rest.
    fn listed(&self, outcome: &str, rest: &str) -> Vec<String> {
        let more = self.count - self.first.len();
        let rest = (more > 0).then(|| format!("{rest}: {}", counted(more, "more row")));
        self.first.iter().map(|remark| format!("{remark}{outcome}")).chain(rest).collect()
    }
}

struct RowReader<'a> {
    header: &'a Header<'a>,
    layout: Layout,
    selection: Selection,
    is_export: bool,
    watson: Option<WatsonTotals>,
    rows: Vec<DiaryRow>,
    date_above: Option<String>,
    unselected: usize,
    untimed: Remarks,
    undated: Remarks,
    contradicted: Remarks,
    unreadable: Remarks,
}

pub fn read(
    header: &Header<'_>,
    mut layout: Layout,
    options: &ReadOptions,
) -> Result<Entries, FormatError> {
    let mut body = header.body.clone().peekable();
    if let Some(length) = &mut layout.length
        && let Some(unit) = body.peek().and_then(|row| stated_unit(row, length.at))
    {
        length.unit = unit;
        body.next();
    }
    layout.settle_unit(header);
    let mut reader = RowReader {
        header,
        layout,
        selection: Selection::new(header, &options.filters)?,
        is_export: sessions::is_export(header),
        watson: WatsonTotals::of(header),
        rows: Vec::new(),
        date_above: None,
        unselected: 0,
        untimed: Remarks::default(),
        undated: Remarks::default(),
        contradicted: Remarks::default(),
        unreadable: Remarks::default(),
    };
    for mut row in body.filter(|row| !is_decoration(row, header)) {
        let cause = match reader.add(&mut row) {
            Ok(()) => continue,
            Err(Fault::Table(cause)) => cause,
            Err(Fault::Row(_)) if is_header(&row) => {
                "another table starts here; put each table in a file or sheet of its own".into()
            }
            Err(Fault::Row(cause)) => {
                reader.unreadable.add(row.line, cause);
                continue;
            }
        };
        return Err(FormatError::at_line(row.line, cause));
    }
    reader.finish()
}

impl RowReader<'_> {
    fn add(&mut self, row: &mut Row<'_>) -> Result<(), Fault> {
        let layout = &mut self.layout;
        fit_to_header(row, self.header, layout)?;
        let is_repeated =
            self.watson.as_ref().is_some_and(|totals| totals.repeats(row, &self.selection));
        if is_repeated || is_total(row, layout) {
            return Ok(());
        }
        let own_date = row.cell(layout.date);
        self.date_above = own_date.map(String::from).or(self.date_above.take());
        if !self.selection.takes(row) {
            self.unselected += 1;
            return Ok(());
        }
        // People give the date once for a day's rows. A bare number with no date may be a sum.
        let says_more = row.cell(layout.song).or(row.cell(layout.start)).is_some();
        let date = own_date.or(self.date_above.as_deref().filter(|_| says_more));
        let entry = match &self.watson {
            _ if self.is_export => sessions::entry(self.header, layout, row)?,
            Some(totals) => totals.entry(layout, row)?,
            None => {
                let Some(entry) = layout.entry(row, date)? else {
                    self.untimed.add(row.line, "passed over a row that gives no practice time");
                    return Ok(());
                };
                if let Some(remark) = layout.contradiction(row, date, &entry) {
                    self.contradicted.add(row.line, remark);
                }
                entry
            }
        };
        if date != own_date {
            self.undated.add(row.line, "a row with no date was given that of the row above");
        }
        self.selection.count(row);
        self.rows.push(entry);
        Ok(())
    }

    fn finish(mut self) -> Result<Entries, FormatError> {
        if let Some(first) = self.unreadable.first.first().filter(|_| self.rows.is_empty()) {
            let others =
                if self.unreadable.count > 1 { "; no other row can be read either" } else { "" };
            return Err(FormatError { cause: format!("{}{others}", first.cause), ..first.clone() });
        }
        if self.has_midnights_for_days() {
            for row in &mut self.rows {
                if let When::Local(midnight) = row.start {
                    row.start = When::Date(midnight.date());
                }
            }
        }
        let mut warnings =
            self.unreadable.listed("; the row was passed over", "also passed over as unreadable");
        warnings.extend(
            self.contradicted.listed("", "the length also disagrees with the start and end"),
        );
        warnings.extend(self.untimed.summary().into_iter().chain(self.undated.summary()));
        warnings.extend(self.selection.warnings(self.header));
        if self.rows.is_empty() && self.unselected > 0 {
            warnings.push(format!(
                "--where left out {}, and no practice remains",
                counted(self.unselected, "row")
            ));
        }
        let unknown = some_of(self.header.unknown().map(quoted));
        if !self.is_export && !unknown.is_empty() {
            warnings.push(format!("columns that were not read: {unknown}"));
        }
        Ok(Entries { rows: self.rows, warnings })
    }

    /// Programs with no type for a day write every date as midnight. That is believed only if no
    /// row has another time, and either all of several rows have it or it is written with seconds.
    fn has_midnights_for_days(&self) -> bool {
        let times = self.rows.iter().filter_map(|row| match row.start {
            When::Local(time) => Some(time.time()),
            _ => None,
        });
        let has_seconds =
            |row: Row| row.cell(self.layout.date).is_some_and(|cell| cell.contains(":00:00"));
        let timed = times.clone().count();
        timed > 0
            && !self.layout.has_times()
            && times.clone().all(|time| time == NaiveTime::MIN)
            && (timed > 1 && timed == self.rows.len() || self.header.body.clone().any(has_seconds))
    }
}

fn is_header(row: &Row<'_>) -> bool {
    !row.cells.iter().any(|cell| cell.contains(char::is_numeric))
        && row.cells.iter().filter(|cell| role(cell).is_some()).count() > 1
}

/// What a row of units under the header says of this column.
fn stated_unit(row: &Row<'_>, column: usize) -> Option<Unit> {
    let cell = folded(row.cell(Some(column))?);
    let words: Vec<_> = cell.split(|c: char| !c.is_alphabetic()).collect();
    let is_unit = |word: &&str| word.is_empty() || Unit::of_heading(&[word]).is_some();
    let has_figures = row.cells.iter().any(|cell| cell.contains(char::is_numeric));
    Unit::of_heading(&words).filter(|_| !has_figures && words.iter().all(is_unit))
}

/// Whether the row is a repeated header, a comment or a ruled line.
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

/// Joins cells beyond the header to the last one, if that is a note with a bare comma in it.
fn fit_to_header(row: &mut Row<'_>, header: &Header<'_>, layout: &Layout) -> Result<(), Fault> {
    let width = header.row.cells.len();
    if row.cells.len() <= width {
        return Ok(());
    }
    let after_length = row.cell(layout.length.map(|length| length.at + 1));
    let has_split_number = after_length.is_some_and(|cell| cell.chars().all(char::is_numeric));
    if has_split_number || !layout.notes.contains(&(width - 1)) {
        return Err(Fault::Table(format!(
            "the row has {} cells but the header names {width}; name every column, and put \
             quotes around a cell with {:?} in it",
            row.cells.len(),
            header.body.delimiter
        )));
    }
    let rest = row.cells.split_off(width - 1);
    row.cells.push(rest.join(&format!("{} ", header.body.delimiter)).into());
    Ok(())
}
