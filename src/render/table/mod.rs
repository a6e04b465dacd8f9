//! Rows as an aligned table, CSV or JSON. All three stream; CSV and JSON hold every column.

mod aligned;
mod cell;
mod escape;

use std::borrow::Cow;
use std::io::{self, Write};

use super::Wording;
use aligned::{Aligned, write_aligned};
pub use cell::Cell;
use escape::{csv_text, json_text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    Table,
    Csv,
    Json,
}

/// How rows are printed.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: OutputFormat,
    pub wording: Wording,
    /// The terminal's width, to which a table wraps its text.
    pub width: Option<u16>,
}

/// One column of the rows made of `T`s.
pub struct Column<T> {
    /// Its name in CSV and JSON, which programs depend on.
    name: Option<&'static str>,
    /// Its heading in a table.
    heading: Option<&'static str>,
    /// Whether a table of many rows has room for it.
    is_listed: bool,
    cell: fn(&T) -> Cell<'_>,
}

impl<T> Column<T> {
    /// A column that is in every format.
    pub const fn listed(
        name: &'static str,
        heading: &'static str,
        cell: fn(&T) -> Cell<'_>,
    ) -> Self {
        Self { name: Some(name), heading: Some(heading), is_listed: true, cell }
    }

    /// A column that is left out of a table of many rows, but shown for a single item.
    pub const fn detail(
        name: &'static str,
        heading: &'static str,
        cell: fn(&T) -> Cell<'_>,
    ) -> Self {
        Self { name: Some(name), heading: Some(heading), is_listed: false, cell }
    }

    /// A column that is only in a table of many rows, where it sums up several others.
    pub const fn glance(heading: &'static str, cell: fn(&T) -> Cell<'_>) -> Self {
        Self { name: None, heading: Some(heading), is_listed: true, cell }
    }

    /// A column that is only in CSV and JSON.
    pub const fn data(name: &'static str, cell: fn(&T) -> Cell<'_>) -> Self {
        Self { name: Some(name), heading: None, is_listed: false, cell }
    }

    pub fn name(&self) -> Option<&'static str> {
        self.name
    }

    pub fn cell<'a>(&self, item: &'a T) -> Cell<'a> {
        (self.cell)(item)
    }
}

/// Writes rows as they come.
pub struct Rows<'a> {
    sink: Sink<'a>,
    wording: Wording,
}

enum Sink<'a> {
    Table(Aligned<'a>),
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    Json { out: &'a mut dyn Write, keys: Vec<String>, is_empty: bool },
}

/// The columns of a table with their headings, or those of CSV and JSON with their names.
fn shown<T>(
    columns: &[Column<T>],
    is_table: bool,
) -> impl Iterator<Item = (&'static str, &Column<T>)> {
    let name = move |column: &Column<T>| {
        if is_table { column.heading.filter(|_| column.is_listed) } else { column.name }
    };
    columns.iter().filter_map(move |column| Some((name(column)?, column)))
}

impl<'a> Rows<'a> {
    pub fn of<T>(
        out: &'a mut dyn Write,
        layout: Layout,
        columns: &[Column<T>],
    ) -> io::Result<Self> {
        let names: Vec<_> =
            shown(columns, layout.format == OutputFormat::Table).map(|(name, _)| name).collect();
        Self::named(out, layout, &names)
    }

    pub fn named(out: &'a mut dyn Write, layout: Layout, names: &[&str]) -> io::Result<Self> {
        let sink = match layout.format {
            OutputFormat::Table => Sink::Table(Aligned::new(out, names, layout.width)),
            OutputFormat::Csv => {
                let mut csv =
                    csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
                csv.write_record(names.iter().map(|name| csv_text(name).into_owned()))
                    .map_err(csv_failure)?;
                Sink::Csv(Box::new(csv))
            }
            OutputFormat::Json => Sink::Json {
                out,
                keys: distinct(names).iter().map(|name| json_text(name)).collect(),
                is_empty: true,
            },
        };
        Ok(Self { sink, wording: layout.wording })
    }

    /// `columns` are those that the rows were started with.
    pub fn add<T>(&mut self, columns: &[Column<T>], item: &T) -> io::Result<()> {
        let is_table = matches!(self.sink, Sink::Table(_));
        self.add_cells(shown(columns, is_table).map(|(_, column)| (column.cell)(item)))
    }

    pub fn add_cells<'c>(&mut self, cells: impl Iterator<Item = Cell<'c>>) -> io::Result<()> {
        let wording = self.wording;
        match &mut self.sink {
            Sink::Table(table) => table.add(cells, wording),
            Sink::Csv(csv) => {
                let mut digits = itoa::Buffer::new();
                for cell in cells {
                    let text = cell.for_programs(wording, &mut digits);
                    let text = if cell.is_number() { Cow::from(&*text) } else { csv_text(&text) };
                    csv.write_field(text.as_bytes()).map_err(csv_failure)?;
                }
                csv.write_record(None::<&[u8]>).map_err(csv_failure)
            }
            Sink::Json { out, keys, is_empty } => {
                out.write_all(if std::mem::take(is_empty) { b"[\n  " } else { b",\n  " })?;
                write_object(out, keys.iter().zip(cells), wording)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Table(table) => table.finish(),
            Sink::Csv(mut csv) => csv.flush(),
            Sink::Json { out, is_empty, .. } => {
                out.write_all(if is_empty { b"[]\n" } else { b"\n]\n" })
            }
        }
    }
}

/// A row for each item.
pub fn write_all<T>(
    out: &mut dyn Write,
    layout: Layout,
    columns: &[Column<T>],
    items: &[T],
) -> io::Result<()> {
    let mut rows = Rows::of(out, layout, columns)?;
    for item in items {
        let mut cells = shown(columns, layout.format == OutputFormat::Table)
            .map(|(_, column)| column.cell(item));
        // Unlike `Rows::add`, this does not compile the writing again for each kind of item.
        rows.add_cells(&mut cells as &mut dyn Iterator<Item = Cell>)?;
    }
    rows.finish()
}

/// One item: for people a line for each value, in CSV one row, and in JSON one object.
pub fn write_one<T>(
    out: &mut dyn Write,
    layout: Layout,
    columns: &[Column<T>],
    item: &T,
) -> io::Result<()> {
    match layout.format {
        OutputFormat::Csv => write_all(out, layout, columns, std::slice::from_ref(item)),
        OutputFormat::Json => {
            write_object(
                out,
                shown(columns, false).map(|(name, column)| (json_text(name), (column.cell)(item))),
                layout.wording,
            )?;
            writeln!(out)
        }
        OutputFormat::Table => {
            let line = |(_, column): (_, &Column<T>)| {
                let cell = Some((column.cell)(item)).filter(|cell| *cell != Cell::Empty)?;
                Some(vec![column.heading?.into(), cell.for_people(layout.wording)])
            };
            write_aligned(
                out,
                shown(columns, false).filter_map(line).collect(),
                &[false; 2],
                layout.width,
            )
        }
    }
}

fn write_object<'c>(
    out: &mut dyn Write,
    fields: impl Iterator<Item = (impl AsRef<str>, Cell<'c>)>,
    wording: Wording,
) -> io::Result<()> {
    out.write_all(b"{")?;
    let mut digits = itoa::Buffer::new();
    for (at, (key, cell)) in fields.enumerate() {
        let value = match cell.for_programs(wording, &mut digits) {
            _ if cell == Cell::Empty => "null".into(),
            number if cell.is_number() => number,
            text => json_text(&text).into(),
        };
        let pieces = [if at == 0 { "" } else { ", " }, key.as_ref(), ": ", &value];
        pieces.iter().try_for_each(|piece| out.write_all(piece.as_bytes()))?;
    }
    out.write_all(b"}")
}

/// Numbers repeated names. A query may repeat one, and a JSON reader would keep only one value.
fn distinct(names: &[&str]) -> Vec<String> {
    let mut keys: Vec<String> = Vec::new();
    for name in names {
        let mut choices = std::iter::once(name.to_string())
            .chain((2..).map(|number: u32| format!("{name}_{number}")));
        keys.extend(choices.find(|key| !keys.contains(key)));
    }
    keys
}

/// Keeps the kind of an I/O error. The crate's own conversion would hide a closed pipe.
fn csv_failure(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
