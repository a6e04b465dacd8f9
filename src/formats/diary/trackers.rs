//! The exports of time trackers that are not plain tables of entries.

use std::borrow::Cow;

use serde::Deserialize;

use super::Result;
use super::dates;
use super::header::Header;
use super::layout::Layout;
use super::length::{LengthColumn, Unit};
use super::table::{Row, write_cell};
use crate::formats::FormatError;
use crate::formats::decode::{LONGEST_NAME, folded, one_line};
use crate::model::ReadOptions;

/// One entry of `timew export` or `watson log --json`. Other JSON is not taken for practice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Interval {
    #[serde(default, rename = "id")]
    _id: serde::de::IgnoredAny,
    start: String,
    /// A timer that is still running has none.
    #[serde(default, alias = "stop")]
    end: String,
    project: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default, alias = "note")]
    annotation: Option<String>,
}

/// Whether the text starts like a JSON list of intervals.
pub fn is_json(text: &str) -> bool {
    let Some(list) = text.trim_start().strip_prefix('[') else { return false };
    let first = serde_json::Deserializer::from_str(list).into_iter::<Interval>().next();
    list.trim_start().starts_with('{')
        && matches!(first, Some(Ok(first)) if dates::parse(&first.start).is_ok_and(|start| start.date.is_some()))
}

/// Rewrites a JSON list of intervals as a table, and leaves other text as it is.
pub fn as_table(text: Cow<'_, str>) -> Result<Cow<'_, str>> {
    if !is_json(&text) {
        return Ok(text);
    }
    let intervals: Vec<Interval> = serde_json::from_str(&text).map_err(|fault| {
        let cause = one_line(&fault.to_string(), LONGEST_NAME);
        FormatError::new(format!("the JSON cannot be read ({cause}); export it again"))
    })?;
    let mut table = String::from("start,end,note,project,tags");
    for Interval { start, end, project, tags, annotation, .. } in intervals {
        let [note, project] = [annotation, project].map(Option::unwrap_or_default);
        table.push('\n');
        for cell in [start, end, note, project, tags.join(", ")] {
            write_cell(&mut table, &cell);
            table.push(',');
        }
    }
    Ok(table.into())
}

/// Turns the rows of `watson aggregate --csv` into plain entries. Each gives a project's seconds within
/// a range of days, and is followed by a row for each of its tags, which repeat that time.
pub fn tidy_watson_totals(
    header: &Header,
    layout: &mut Layout,
    rows: &mut Vec<Row>,
    options: &ReadOptions,
) -> Result<()> {
    let found = ["from", "to", "tag", "time", "project"].map(|name| header.named(name));
    let [Some(from), Some(to), tag, Some(time), Some(_)] = found else { return Ok(()) };
    if tag.is_none() && !rows.iter().all(|row| row.text(to).ends_with("23:59:59")) {
        return Ok(());
    }
    let days = |row: &Row, at| dates::days_in(row.cell(Some(at)).into_iter());
    if let Some(row) = rows.iter().find(|row| days(row, from) != days(row, to)) {
        let cause = "the row is a total of several days; export with `watson log --csv`";
        return Err(FormatError::at_line(row.line, cause));
    }
    let picks_tags = options.filters.iter().any(|(name, _)| folded(name).starts_with("tag"));
    rows.retain(|row| picks_tags || row.cell(tag).is_none());
    (layout.date, layout.start, layout.end) = (Some(from), None, None);
    layout.length = Some(LengthColumn::new((time, Unit::Seconds)));
    Ok(())
}
