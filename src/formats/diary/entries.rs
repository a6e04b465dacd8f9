//! Turns the rows below a header into entries, and accounts for every row that gives none.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::header::{Header, role};
use super::layout::Layout;
use super::length::{self, Unit};
use super::selection::Selection;
use super::table::{Fault, Row};
use super::{Result, dates, sessions, trackers};
use crate::error::Message;
use crate::formats::decode::{folded, is_listed, quoted};
use crate::formats::{FormatError, counted, some_of};
use crate::model::{Diary, DiaryRow, Micros, ReadOptions, When};

const TOTALS: &str = "total totals subtotal sum average avg mean summe gesamt gesamtzeit insgesamt \
     somme suma totale totaal итого 合計 σ";
const SECOND_TABLE: &str = "another table starts here; put each in a file or sheet of its own";
/// Nobody starts two timers this close together, but people type in rows at that pace.
const TYPING: TimeDelta = TimeDelta::minutes(2);

/// Adds the table's rows to the diary, and gives the warnings.
pub fn read(
    header: &Header,
    mut layout: Layout,
    options: &ReadOptions,
    diary: &mut Diary,
) -> Result<Vec<Message>> {
    let is_export = sessions::is_export(header);
    let mut body = header.body.clone().peekable();
    if let Some(length) = &mut layout.length
        && let Some(unit) = body.peek().and_then(|row| stated_unit(row, length.at))
    {
        length.unit = unit;
        body.next();
    }
    let body = body.filter(|row| !is_decoration(row, header) && !is_total(row, &layout));
    let rows = body.map(|row| fit_to_header(row, header, &layout));
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    trackers::tidy_watson_totals(header, &mut layout, &mut rows, options)?;
    let selection = Selection::new(header, &rows, options)?;
    let practice: Vec<_> =
        rows.iter().filter(|row| !layout.is_bare(row) && selection.takes(row)).collect();
    layout.settle_unit(&practice)?;

    let (mut taken, mut others, mut above) = (Vec::new(), BTreeSet::new(), None);
    let [mut unreadable, mut contradicted, mut untimed, mut undated] = [const { Vec::new() }; 4];
    // The lengths of all the entries so far and of those since the last total, and of the last.
    let (mut sums, mut last) = ([Micros::ZERO; 2], Micros::ZERO);
    for row in &rows {
        let length = layout.length.and_then(|length| row.cell(Some(length.at)));
        let mut cells = row.cells.iter().filter(|cell| Some(&***cell) != length);
        let has_words = cells.any(|cell| cell.contains(char::is_alphabetic));
        // A row that only repeats the one above it is no total if it has a note of its own.
        let is_sum = |&sum: &Micros| {
            length.is_some_and(|cell| length::could_be(cell, sum)) && !(has_words && sum == last)
        };
        if layout.is_bare(row) && sums.iter().any(is_sum) {
            sums[1] = Micros::ZERO;
            continue;
        }
        // People give the date once for a day's rows, but a bare number could be anything.
        above = row.cell(layout.date).or(above);
        let date = above.filter(|_| has_words || !layout.is_bare(row));
        let entry = |layout: &mut Layout| match is_export {
            true => sessions::entry(header, layout, row).map(Some),
            false => layout.entry(row, date),
        };
        if !selection.takes(row) {
            others.extend(selection.other_activity(row));
            diary.left_out.extend(entry(&mut layout.clone()).ok().flatten());
            continue;
        }
        let remark = |text: &str| FormatError::at_line(row.line, text);
        match entry(&mut layout) {
            Ok(Some(entry)) => {
                let doubt = layout.contradiction(row, date, &entry).filter(|_| !is_export);
                contradicted.extend(doubt.as_deref().map(remark));
                if date != row.cell(layout.date) {
                    undated.push(remark("a row with no date was given that of the row above"));
                }
                last = entry.length.stated().unwrap_or_default();
                sums = sums.map(|sum| sum + last);
                taken.push(entry);
                continue;
            }
            Ok(None) if length.is_some() => continue,
            Ok(None) => untimed.push(remark("passed over a row that gives no practice time")),
            Err(Fault::Row(_)) if is_header(row) => return Err(remark(SECOND_TABLE)),
            Err(Fault::Row(cause)) => unreadable.push(remark(&cause)),
            Err(Fault::Table(cause)) => return Err(FormatError::at_line(row.line, cause)),
        }
        let days = dates::days_in(date.into_iter().chain(row.cell(layout.start)));
        let has_figures = row.cells.iter().any(|cell| cell.contains(char::is_numeric));
        diary.unread.extend((days.is_empty() && has_figures).then_some(None));
        diary.unread.extend(days.into_iter().map(Some));
    }
    if let Some(first) = unreadable.first().filter(|_| taken.is_empty()) {
        let others = if unreadable.len() > 1 { "; no other row can be read either" } else { "" };
        return Err(FormatError { cause: format!("{}{others}", first.cause).into(), ..*first });
    }
    if !layout.has_times() {
        take_midnights_for_days(&mut taken, rows.iter().filter_map(|row| row.cell(layout.date)));
    }
    if !layout.has_end() && !is_export {
        mark_stamps(&mut taken);
    }

    let outcomes = [(unreadable, "; the row was passed over"), (contradicted, "")];
    let kinds = outcomes.into_iter().chain([(untimed, ""), (undated, "")]);
    let mut warnings: Vec<_> =
        kinds.filter_map(|(found, outcome)| summary(&found, outcome)).map(Message::from).collect();
    let others = some_of(others.into_iter().map(quoted));
    if !others.is_empty() {
        let text = format!("left out what does not name the piano: {others}");
        warnings.push(Message::hinted(text, "--where takes it"));
    } else if taken.is_empty() && !options.filters.is_empty() {
        let text = format!("the filter left out {}", counted(rows.len(), "row"));
        warnings.push(Message::hinted(text, "check --where"));
    }
    let unknown = some_of(header.unknown().map(quoted));
    if !is_export && !unknown.is_empty() {
        warnings.push(format!("columns that were not read: {unknown}").into());
    }
    diary.rows.extend(taken);
    Ok(warnings)
}

/// One warning for the rows that need one kind: the first in full, and the lines of the others.
fn summary(remarks: &[FormatError], outcome: &str) -> Option<String> {
    let (first, rest) = remarks.split_first()?;
    let lines = some_of(rest.iter().filter_map(|remark| Some(remark.location?.to_string())));
    Some(format!("{first}{outcome}{}{lines}", if rest.is_empty() { "" } else { "; likewise " }))
}

/// Programs with no type for a day write every date as midnight. That is believed only if no row has
/// another time, and either all of several rows have it or it is written with seconds.
fn take_midnights_for_days<'a>(rows: &mut [DiaryRow], mut dates: impl Iterator<Item = &'a str>) {
    let is_midnight = |row: &&DiaryRow| row.start == When::Local(row.start.date().into());
    let midnights = rows.iter().filter(is_midnight).count();
    let timed = rows.iter().filter_map(|row| row.start.wall_clock()).count();
    let is_habit = midnights > 1 && midnights == rows.len();
    if midnights == timed && (is_habit || dates.any(|cell| cell.contains(":00:00"))) {
        rows.iter_mut().for_each(|row| row.start = When::Date(row.start.date()));
    }
}

/// If a player's rows follow one another at the pace of typing, their times say when they were typed
/// in. Those that would overlap are then marked, so that each counts in full.
fn mark_stamps(rows: &mut [DiaryRow]) {
    let spans = rows.iter_mut().filter_map(|row| {
        let start = row.start.wall_clock()?;
        Some((start..start + TimeDelta::microseconds(row.length.stated()?.0), row))
    });
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_cached_key(|(span, row)| (row.player.clone(), span.start));
    // A row that was entered twice overlaps itself, and so counts once.
    spans.dedup_by(|one, other| *one.1 == DiaryRow { line: one.1.line, ..other.1.clone() });
    for spans in spans.chunk_by_mut(|one, other| one.1.player == other.1.player) {
        let mut pairs = spans.iter().zip(&spans[1..]).map(|(one, next)| (&one.0, next.0.start));
        let is_typed = pairs.any(|(one, next)| next < one.end && next - one.start <= TYPING);
        let mut free_from = spans[0].0.start;
        for (span, row) in spans {
            row.is_stamp = is_typed && span.start < free_from;
            free_from = if row.is_stamp { free_from } else { span.end };
        }
    }
}

fn is_header(row: &Row) -> bool {
    !row.cells.iter().any(|cell| cell.contains(char::is_numeric))
        && row.cells.iter().filter(|cell| role(cell).is_some()).count() > 1
}

/// What a row of units under the header says of this column.
fn stated_unit(row: &Row, column: usize) -> Option<Unit> {
    let cell = folded(row.cell(Some(column))?);
    let words: Vec<_> = cell.split(|c: char| !c.is_alphabetic()).collect();
    let is_unit = |word: &&str| word.is_empty() || Unit::of_heading(&[word]).is_some();
    let has_figures = row.cells.iter().any(|cell| cell.contains(char::is_numeric));
    Unit::of_heading(&words).filter(|_| !has_figures && words.iter().all(is_unit))
}

/// Whether the row is a repeated header, a comment or a ruled line.
fn is_decoration(row: &Row, header: &Header) -> bool {
    let is_rule = row.cells.iter().all(|cell| !cell.contains(char::is_alphanumeric));
    let is_comment = row.cells[0].starts_with("# ") || row.cells[0].starts_with("//");
    is_rule || is_comment || row.cells == header.row.cells
}

fn is_total(row: &Row, layout: &Layout) -> bool {
    let names_total = |cell: &str| {
        folded(cell).split(|c: char| !c.is_alphabetic()).any(|word| is_listed(TOTALS, word))
    };
    let song = row.cell(layout.song);
    match row.cell(layout.date).or(row.cell(layout.start)) {
        Some(date) => {
            names_total(date) || song.is_some_and(|song| is_listed(TOTALS, &folded(song)))
        }
        None => song.map_or_else(|| row.cells.iter().any(|cell| names_total(cell)), names_total),
    }
}

/// Joins cells beyond the header to the last one, if that is a note or a list of tags.
fn fit_to_header<'a>(mut row: Row<'a>, header: &Header, layout: &Layout) -> Result<Row<'a>> {
    let (last, delimiter) = (header.row.cells.len() - 1, header.body.delimiter);
    if row.cells.len() > last + 1 {
        let after_length = row.cell(layout.length.map(|length| length.at + 1));
        let has_split_number = after_length.is_some_and(|cell| cell.chars().all(char::is_numeric));
        if has_split_number || !layout.notes.contains(&last) && header.named("tags") != Some(last) {
            let (cells, named) = (row.cells.len(), last + 1);
            let cause = format!(
                "the row has {cells} cells but the header names {named}; name every column, and \
                 put quotes around a cell with {delimiter:?} in it"
            );
            return Err(FormatError::at_line(row.line, cause));
        }
        let rest = row.cells.split_off(last);
        row.cells.push(rest.join(&format!("{delimiter} ")).into());
    }
    Ok(row)
}
