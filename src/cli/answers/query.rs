//! `pianolog query`.

use clap::Args;

use crate::cli::LogLocation;
use crate::cli::options::args::FormatArgs;
use crate::cli::terminal::output;
use crate::error::{Error, Result};
use crate::formats::hex;
use crate::model::SqlValue;
use crate::render::table::{Cell, Rows};

/// Run read-only SQL on the log
///
/// The views wear, travel, practice, song_practice and played_notes are the easiest way in.
#[derive(Args)]
#[command(after_help = "\
Examples:
  pianolog query \"SELECT key, presses FROM wear ORDER BY presses DESC LIMIT 5\"
  pianolog query \"SELECT name, sql FROM sqlite_schema\" --format json")]
pub struct Query {
    /// One statement, in SQLite's dialect
    #[arg(allow_hyphen_values = true)]
    sql: String,
    #[command(flatten)]
    format: FormatArgs,
}

impl Query {
    pub fn run(self, location: &LogLocation) -> Result<()> {
        let mut log = location.open()?;
        let layout = self.format.layout(&log)?;
        output::to_stdout(|out| {
            let rows = log.query(
                &self.sql,
                |names| Rows::named(out, layout, names).map_err(Error::output),
                |rows, values| rows.add_cells(values.iter().map(cell)).map_err(Error::output),
            )?;
            rows.finish().map_err(Error::output)
        })
    }
}

fn cell<'a>(value: &'a SqlValue) -> Cell<'a> {
    match value {
        SqlValue::Null => Cell::Empty,
        SqlValue::Integer(number) => Cell::Integer(*number),
        SqlValue::Real(number) if number.is_finite() => Cell::Decimal(format!("{number:?}")),
        SqlValue::Real(number) => Cell::text(number.to_string()),
        SqlValue::Text(text) => Cell::text(text.as_ref()),
        SqlValue::Blob(bytes) => Cell::text(hex(bytes)),
    }
}
