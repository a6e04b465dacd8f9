//! The exports of time trackers that are not plain tables of entries.

use std::borrow::Cow;

use serde::Deserialize;

use super::dates;
use super::header::Header;
use super::layout::Layout;
use super::length::{LengthColumn, Unit};
use super::table::{Fault, Row, write_cell};
use crate::formats::FormatError;
use crate::formats::decode::{LONGEST_NAME, folded, one_line};
use crate::model::{DiaryLength, DiaryRow, ReadOptions, When};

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
pub fn as_table(text: Cow<'_, str>) -> Result<Cow<'_, str>, FormatError> {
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

/// The columns of `watson aggregate --csv` and `watson report --csv`. A row gives the seconds spent
/// on a project within a range of days, and is followed by a row for each of the project's tags.
pub struct WatsonTotals {
    from: usize,
    to: usize,
    tag: usize,
    seconds: usize,
}

impl WatsonTotals {
    pub fn of(header: &Header<'_>) -> Option<Self> {
        let at = |name| header.named(name);
        at("project")?;
        Some(Self { from: at("from")?, to: at("to")?, tag: at("tag")?, seconds: at("time")? })
    }

    /// Whether the row only repeats a part of its project's time.
    pub fn repeats(&self, row: &Row<'_>, options: &ReadOptions) -> bool {
        let picks_tags = options.filters.iter().any(|(name, _)| folded(name).starts_with("tag"));
        row.cell(Some(self.tag)).is_some() && !picks_tags
    }

    pub fn entry(&self, layout: &Layout, row: &Row<'_>) -> Result<DiaryRow, Fault> {
        let day = |at| layout.when(row.cell(Some(at)), None, None).map(When::date);
        let start = day(self.from)?;
        if start != day(self.to)? {
            return Err("the row is a total of several days; export with `watson log --csv`".into());
        }
        let length =
            LengthColumn::new((self.seconds, Unit::Seconds)).read(row.text(self.seconds))?;
        Ok(layout.described(row, When::Date(start), DiaryLength::Lasting(length)))
    }
}
