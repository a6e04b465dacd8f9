//! Splits delimited text into rows of cells.
//!
//! The `csv` crate lets one stray quote swallow every row after it, and takes no space before a
//! quoted cell. Typed files have both, so here a quote that does not close a cell is only a quote.

use crate::error::Message;
use std::borrow::Cow;

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// Stands for a line break in a cell of a converted table, so that each row stays on one line.
pub const CELL_BREAK: char = '\u{2028}';
/// No spreadsheet has more columns than this. The rest of a longer line stays in the last cell.
const MOST_CELLS: usize = 16_384;

/// Why a row cannot be read.
pub enum Fault {
    /// The row is passed over, and the others are read.
    Row(String),
    /// The other rows may be misread too, so the file is refused.
    Table(Message),
}

impl<T: Into<String>> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self::Row(cause.into())
    }
}

/// Appends a cell to comma-separated text.
pub fn write_cell(text: &mut String, cell: &str) {
    text.push('"');
    text.extend(
        cell.replace('"', "\"\"")
            .replace("\r\n", "\n")
            .chars()
            .map(|c| if c == '\n' { CELL_BREAK } else { c }),
    );
    text.push('"');
}

#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The line on which the row starts, from 1.
    pub line: usize,
    /// The cells, trimmed. Empty cells at the end are left out.
    pub cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    /// The text in this column, unless the table lacks the column or the cell is blank or a dash.
    pub fn cell(&self, column: Option<usize>) -> Option<&str> {
        let is_blank = |cell: &str| cell.chars().all(|c| matches!(c, '-' | '–' | '—' | ':'));
        self.cells.get(column?).map(AsRef::as_ref).filter(|cell| !is_blank(cell))
    }

    pub fn text(&self, column: usize) -> &str {
        self.cell(Some(column)).unwrap_or_default()
    }
}

/// An iterator over the rows that are not empty.
#[derive(Clone, Debug)]
pub struct Rows<'a> {
    rest: &'a str,
    line: usize,
    pub delimiter: char,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: char) -> Self {
        Self { rest: text, line: 1, delimiter }
    }

    /// Takes a cell, up to its delimiter or line end.
    fn cell(&mut self, is_last: bool) -> Cow<'a, str> {
        if let Some((inside, after)) = self.quoted_cell().filter(|_| !is_last) {
            self.rest = after;
            self.line += inside.matches('\n').count();
            return inside.trim().replace("\"\"", "\"").into();
        }
        let end = self.rest.find(|c| c == '\n' || c == self.delimiter && !is_last);
        let (cell, after) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = after;
        cell.trim().into()
    }

    /// What lies between the quotes of a properly quoted cell, and the text after it.
    fn quoted_cell(&self) -> Option<(&'a str, &'a str)> {
        let body = self.rest.trim_start_matches(' ').strip_prefix('"')?;
        let mut end = body.find('"')?;
        while body[end..].starts_with("\"\"") {
            end += 2 + body[end + 2..].find('"')?;
        }
        let after = body[end + 1..].trim_start_matches(' ');
        (after.is_empty() || after.starts_with([self.delimiter, '\n']))
            .then(|| (&body[..end], after))
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        while !self.rest.is_empty() {
            let line = self.line;
            let mut cells = vec![self.cell(false)];
            while let Some(rest) = self.rest.strip_prefix(self.delimiter) {
                self.rest = rest;
                cells.push(self.cell(cells.len() == MOST_CELLS));
            }
            self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
            self.line += 1;
            if let Some(last) = cells.iter().rposition(|cell| !cell.is_empty()) {
                cells.truncate(last + 1);
                return Some(Row { line, cells });
            }
        }
        None
    }
}
