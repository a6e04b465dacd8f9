//! Tables for people, with their columns in line.

use std::io::{self, Write};
use std::iter::zip;

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};

use super::cell::Cell;
use crate::render::Wording;
use crate::render::words::plain;

/// Aligning needs all the rows at once. To bound memory, a long table is written in blocks, each
/// under its own headings, of at most this many cells and this many bytes once padded.
const BLOCK_CELLS: usize = 50_000;
const BLOCK_BYTES: usize = 4 << 20;

/// Gathers the rows of a table and writes them a block at a time.
pub(super) struct Aligned<'a> {
    out: &'a mut dyn Write,
    /// The headings, and then the rows of the current block.
    rows: Vec<Vec<String>>,
    /// The bytes in the longest cell of each column of the block.
    longest: Vec<usize>,
    is_numeric: Vec<bool>,
    width: Option<u16>,
}

impl<'a> Aligned<'a> {
    pub fn new(out: &'a mut dyn Write, headings: &[&str], width: Option<u16>) -> Self {
        let rows = vec![headings.iter().map(|heading| plain(heading)).collect()];
        let (longest, is_numeric) = (vec![0; headings.len()], vec![false; headings.len()]);
        Self { out, rows, longest, is_numeric, width }
    }

    pub fn add<'c>(
        &mut self,
        cells: impl Iterator<Item = Cell<'c>>,
        wording: Wording,
    ) -> io::Result<()> {
        let text = |(cell, is_numeric): (Cell, &mut bool)| {
            *is_numeric |= cell.is_number();
            cell.for_people(wording)
        };
        let row: Vec<String> = cells.zip(&mut self.is_numeric).map(text).collect();
        let padded: usize =
            zip(&row, &self.longest).map(|(cell, &most)| most.max(cell.len())).sum();
        let rows = self.rows.len();
        if rows > 1 && (rows * row.len() > BLOCK_CELLS || rows * padded > BLOCK_BYTES) {
            let next_block = vec![self.rows[0].clone()];
            let block = std::mem::replace(&mut self.rows, next_block);
            write_aligned(self.out, block, &self.is_numeric, self.width)?;
            writeln!(self.out)?;
            self.longest.fill(0);
        }
        zip(&row, &mut self.longest).for_each(|(cell, most)| *most = cell.len().max(*most));
        self.rows.push(row);
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        write_aligned(self.out, self.rows, &self.is_numeric, self.width)
    }
}

/// Writes a table whose first row is its heading. Empty columns are left out.
pub(super) fn write_aligned(
    out: &mut dyn Write,
    rows: Vec<Vec<String>>,
    is_numeric: &[bool],
    width: Option<u16>,
) -> io::Result<()> {
    /// Wider columns of text are the ones that wrap.
    const NEVER_WRAPPED: u16 = 16;
    let is_used = |at: usize| rows.len() == 1 || rows[1..].iter().any(|row| !row[at].is_empty());
    let used: Vec<_> = (0..is_numeric.len()).map(is_used).collect();
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).add_rows(rows);
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    let widths = table.column_max_content_widths();
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if is_numeric[at] {
            column.set_cell_alignment(CellAlignment::Right);
        }
        if !used[at] {
            column.set_constraint(ColumnConstraint::Hidden);
        } else if is_numeric[at] || widths[at] <= NEVER_WRAPPED {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    writeln!(out, "{}", table.trim_fmt())
}
