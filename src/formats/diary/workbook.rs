//! Rewrites the sheets of an `.xlsx` or `.ods` workbook as comma-separated text.

use std::fmt::Display;
use std::io::{BufReader, Cursor, Read};

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};
use quick_xml::events::Event;
use zip::ZipArchive;

use super::Result;
use super::table::write_cell;
use crate::formats::FormatError;
use crate::formats::decode::{LONGEST_NAME, one_line};
use crate::formats::limits::{MAX_FILE_BYTES, MAX_ODS_CELLS, SNIFF_BYTES};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// Where the name of a zip entry starts in its header.
const NAME_OFFSET: usize = 30;
const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub struct Sheet {
    pub name: String,
    pub is_visible: bool,
    /// Each row of the sheet is on the line of its number.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workbook {
    Xlsx,
    Ods,
}

impl Workbook {
    /// Tells the kind of workbook from the start of its file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let head = Some(&bytes[..bytes.len().min(SNIFF_BYTES)])
            .filter(|head| head.starts_with(ZIP_MAGIC))?;
        let headers = (0..head.len()).filter(|&at| head[at..].starts_with(ZIP_MAGIC));
        headers.filter_map(|at| head.get(at + NAME_OFFSET..)).find_map(|name| {
            let is_ods =
                name.strip_prefix(b"mimetype").is_some_and(|rest| rest.starts_with(ODS_TYPE));
            if is_ods || name.starts_with(b"content.xml") && is_whole_ods(bytes) {
                Some(Self::Ods)
            } else {
                name.starts_with(b"xl/").then_some(Self::Xlsx)
            }
        })
    }

    pub fn sheets(self, bytes: &[u8]) -> Result<Vec<Sheet>> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        check_unzipped_size(&mut archive)?;
        match self {
            Self::Xlsx => xlsx_sheets(bytes),
            Self::Ods => check_ods_size(&mut archive).and_then(|()| ods_sheets(bytes)),
        }
    }
}

/// The standard wants the type first and uncompressed, but not every program writes it so.
fn is_whole_ods(bytes: &[u8]) -> bool {
    let mut found = [0; ODS_TYPE.len()];
    let read = ZipArchive::new(Cursor::new(bytes))
        .and_then(|mut archive| Ok(archive.by_name("mimetype")?.read_exact(&mut found)?));
    read.is_ok() && found == ODS_TYPE
}

fn unreadable(fault: impl Display) -> FormatError {
    let fault = one_line(&fault.to_string(), LONGEST_NAME);
    FormatError::new(format!("the workbook cannot be read ({fault}); save it again, or as CSV"))
}

fn too_large() -> FormatError {
    FormatError::new(format!(
        "the workbook holds more than the limit of {} MiB or, as .ods, {MAX_ODS_CELLS} cells; save \
         the diary's sheet as CSV",
        MAX_FILE_BYTES >> 20
    ))
}

/// The sizes that a zip declares may be false, so its entries are unpacked and counted.
fn check_unzipped_size(archive: &mut Archive) -> Result<()> {
    let mut room = MAX_FILE_BYTES as u64;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(unreadable)?.take(room + 1);
        let size = std::io::copy(&mut entry, &mut std::io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

/// A few bytes of `.ods` can repeat a cell millions of times, and calamine lays out every copy.
fn check_ods_size(archive: &mut Archive) -> Result<()> {
    let content = archive.by_name("content.xml").map_err(unreadable)?;
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    // Floats cannot overflow. `filled` is how far the filled cells of the sheet reach.
    let (mut rows, mut columns, mut filled) = (0.0, 0.0, (0.0, 0.0));
    let (mut row_copies, mut copies, mut earlier_cells, mut bytes) = (1.0, 1.0, 0.0, 0.0);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(unreadable)?;
        let mut size = event.len() as f64;
        if let Event::Start(tag) = &event {
            let attribute = |name: &str| tag.try_get_attribute(name).ok().flatten();
            let count = |name| {
                attribute(name).and_then(|found| found.value.parse::<u64>().ok()).unwrap_or(1)
                    as f64
            };
            match tag.name().0 {
                "table:table" => {
                    (earlier_cells, rows, filled) =
                        (earlier_cells + filled.0 * filled.1, 0.0, (0.0, 0.0))
                }
                "table:table-row" => {
                    row_copies = count("table:number-rows-repeated").max(1.0);
                    (rows, columns, copies) = (rows + row_copies, 0.0, 1.0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let repeats = count("table:number-columns-repeated");
                    let is_filled = tag.attributes_raw().contains("value")
                        || attribute("table:formula").is_some();
                    (columns, copies) = (columns + repeats, 1.0);
                    if is_filled {
                        (filled, copies) = ((rows, columns.max(filled.1)), repeats * row_copies);
                    }
                }
                "text:s" => size += count("text:c"),
                _ => {}
            }
        }
        bytes += size * copies;
        if earlier_cells + filled.0 * filled.1 > MAX_ODS_CELLS as f64
            || bytes > MAX_FILE_BYTES as f64
        {
            return Err(too_large());
        }
        if matches!(event, Event::Eof) {
            return Ok(());
        }
    }
}

fn xlsx_sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    each_sheet(book.sheets_metadata().to_vec(), |name, grid| {
        // Cell by cell, because a range would fill all the space between two far cells.
        let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let format = format.map_or("", |format| &format.format_code);
            let (row, column) = cell.get_position();
            grid.put(row as usize, column as usize, &cell.get_value().clone().into(), format)?;
        }
        Ok(())
    })
}

fn ods_sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut book = Ods::new(Cursor::new(bytes)).map_err(unreadable)?;
    each_sheet(book.sheets_metadata().to_vec(), |name, grid| {
        let range = book.worksheet_range(name).map_err(unreadable)?;
        let top = range.start().map_or(0, |(row, _)| row as usize);
        range
            .used_cells()
            .try_for_each(|(row, column, value)| grid.put(top + row, column, value, ""))
    })
}

fn each_sheet(
    listed: Vec<calamine::Sheet>,
    mut fill: impl FnMut(&str, &mut Grid) -> Result<()>,
) -> Result<Vec<Sheet>> {
    let mut room = MAX_FILE_BYTES;
    let sheet = |sheet: calamine::Sheet| {
        let mut grid = Grid { text: String::new(), row: 0, column: 0, room };
        fill(&sheet.name, &mut grid)?;
        room = room.saturating_sub(grid.text.len());
        Ok(Sheet {
            name: sheet.name,
            is_visible: sheet.visible == SheetVisible::Visible,
            text: grid.text,
        })
    };
    listed.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).map(sheet).collect()
}

/// The text of a sheet so far, and the cell that it has reached.
struct Grid {
    text: String,
    row: usize,
    column: usize,
    /// How many bytes the text may take.
    room: usize,
}

impl Grid {
    fn put(&mut self, row: usize, column: usize, value: &Data, format: &str) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        if !self.text.is_empty() && (row, column) <= (self.row, self.column) {
            return Err(unreadable("its cells are out of order"));
        }
        let (lines, commas) =
            (row - self.row, if row == self.row { column - self.column } else { column });
        if self.text.len() + lines + commas > self.room {
            return Err(too_large());
        }
        self.text += &("\n".repeat(lines) + &",".repeat(commas));
        write_cell(&mut self.text, &cell_text(value, format));
        (self.row, self.column) = (row, column);
        Ok(())
    }
}

/// A cell as the diary's reader expects it. Its number format tells midnight from a plain date, and
/// whether `12:30` was typed without seconds.
fn cell_text(value: &Data, format: &str) -> String {
    let shows_time = format.contains(':');
    let clock = |seconds: f64| {
        let seconds = seconds.round() as i64;
        let pair = format!("{}:{:02}", seconds / 3600, seconds / 60 % 60);
        let is_pair = shows_time && !format.contains(['s', 'S']) && seconds % 60 == 0;
        if is_pair { pair } else { format!("{pair}:{:02}", seconds % 60) }
    };
    match value {
        // A time of 24:00 or more is kept as a day in 1900.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 366.0 => {
            clock(time.as_f64() * 86_400.0)
        }
        Data::DateTime(time) => match time
            .as_datetime()
            .map(|time| chrono::SubsecRound::round_subsecs(time, 0))
        {
            Some(time) if shows_time || time.time() != chrono::NaiveTime::MIN => time.to_string(),
            Some(time) => time.date().to_string(),
            None => time.to_string(),
        },
        // An .ods file writes a time of day in this form too.
        Data::DurationIso(text) => {
            super::length::with_units(&text.to_lowercase()).map_or_else(|| text.clone(), clock)
        }
        // With exactly three decimals, the point could be taken for a thousands mark.
        Data::Float(number)
            if number.to_string().rsplit_once('.').is_some_and(|(_, part)| part.len() == 3) =>
        {
            format!("{number:.4}")
        }
        value => value.to_string(),
    }
}
