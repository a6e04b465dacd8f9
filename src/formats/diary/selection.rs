//! Picks the rows that are one pianist's practice.
//!
//! The user's filters decide if there are any. Otherwise, where the rows are of several activities,
//! those that name the piano are taken, and a table in which none does is refused.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::header::{Header, Role, columns_called, is_only_piano, names_piano, role};
use super::table::Row;
use crate::formats::decode::{folded, quoted};
use crate::formats::{FormatError, some_of};
use crate::model::ReadOptions;

/// The headings under which time trackers say what was done.
const ACTIVITIES: &str = "project,projekt,projet,activity,aktivitat,tatigkeit,category,categories,\
     kategorie,habit,instrument";
/// These say it only where the others are blank, since they usually give the details.
const DETAILS: &str = "tags,description";
const PEOPLE: &str = "user,member,benutzer";
/// In these columns a filter needs to match only one item.
const LISTS: &str = "tags,record tags,categories";

pub struct Selection {
    /// The values that are wanted, by the columns in which to look for them.
    wanted: BTreeMap<Vec<usize>, Vec<String>>,
    lists: Vec<usize>,
    /// The columns that say what was done, if the rows must name the piano.
    activities: Vec<usize>,
    /// Those that are headed so, if the piano is an activity of its own in them.
    with_piano: Vec<usize>,
}

impl Selection {
    pub fn new(
        header: &Header<'_>,
        rows: &[Row<'_>],
        options: &ReadOptions,
    ) -> Result<Self, FormatError> {
        let mut wanted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, value) in &options.filters {
            wanted.entry(header.find_columns("--where", name)?).or_default().push(folded(value));
        }
        let called =
            |list: &'static str| list.split(',').flat_map(|name| columns_called(&header.row, name));
        let mapped: Vec<_> = options
            .columns
            .iter()
            .flat_map(|(_, name)| columns_called(&header.row, name))
            .collect();
        // `Tag` is German for day.
        let is_free = |at: &usize| !mapped.contains(at) && folded(header.row.text(*at)) != "tag";
        let any_cell =
            |at: usize, test: fn(&str) -> bool| rows.iter().any(|row| test(row.text(at)));
        let filled =
            |list| called(list).filter(is_free).filter(|&at| any_cell(at, |cell| !cell.is_empty()));

        let is_tracker = called(ACTIVITIES).chain(called("tags").filter(is_free)).next().is_some();
        let mut activities: Vec<_> = filled(ACTIVITIES).collect();
        if is_tracker && activities.is_empty() {
            activities.extend(filled(DETAILS));
        }
        let mut with_piano = activities.clone();
        with_piano.retain(|_| activities.iter().any(|&at| any_cell(at, is_only_piano)));
        // Any column in which `Piano` stands alone names activities too. But a table of songs or
        // pianos is about music already, and there it may be a dynamic.
        let is_music = header
            .row
            .cells
            .iter()
            .any(|cell| matches!(role(cell), Some(Role::Song | Role::Piano)));
        let stands_alone = if is_tracker {
            is_only_piano
        } else {
            |cell: &str| !cell.contains(' ') && is_only_piano(cell)
        };
        let columns = (0..header.row.cells.len()).filter(|at| !is_music && is_free(at));
        activities.extend(columns.filter(|&at| any_cell(at, stands_alone)));

        let people: Vec<_> = filled(PEOPLE).collect();
        activities.retain(|_| wanted.keys().flatten().all(|at| people.contains(at)));
        let has_piano = activities.iter().any(|&at| any_cell(at, is_only_piano));
        let mixed = activities.iter().find_map(|&at| several(header, at, rows.iter()));
        let mixed = mixed.filter(|_| {
            !is_music && called(ACTIVITIES).chain(called(DETAILS)).all(|at| !mapped.contains(&at))
        });
        activities.retain(|_| has_piano || mixed.is_some());

        let selection = Self { wanted, lists: called(LISTS).collect(), activities, with_piano };
        if let Some(mixed) = mixed.filter(|_| !rows.iter().any(|row| selection.is_piano(row))) {
            return Err(refusal("activities, and none is plainly the piano", mixed, "song"));
        }
        let taken = rows.iter().filter(|row| selection.takes(row));
        let pooled = people.into_iter().filter(|&at| !selection.wanted.contains_key(&vec![at]));
        match pooled.filter_map(|at| several(header, at, taken.clone())).next() {
            Some(mixed) if header.column(Role::Player).is_none() => {
                Err(refusal("people", mixed, "player"))
            }
            _ => Ok(selection),
        }
    }

    pub fn takes(&self, row: &Row<'_>) -> bool {
        let matches = |at: &usize, values: &Vec<String>| {
            let cell = folded(row.text(*at));
            let mut items = cell.split(',').map(str::trim).chain(cell.split_whitespace());
            values.contains(&cell)
                || self.lists.contains(at) && items.any(|item| values.iter().any(|v| v == item))
        };
        self.is_piano(row)
            && self.wanted.iter().all(|(at, values)| at.iter().any(|at| matches(at, values)))
    }

    /// Where the piano is an activity of its own, a mention of it in the note on another activity,
    /// such as a call to the tuner, is not enough.
    fn is_piano(&self, row: &Row<'_>) -> bool {
        let is_other = row.cell(self.with_piano.first().copied()).is_some();
        let names_it =
            |(at, cell): (usize, &Cow<str>)| match is_other && !self.with_piano.contains(&at) {
                true => is_only_piano(cell),
                false => names_piano(cell),
            };
        self.activities.is_empty() || row.cells.iter().enumerate().any(names_it)
    }

    /// The activity of a row that does not name the piano.
    pub fn other_activity<'a>(&self, row: &'a Row<'_>) -> Option<&'a str> {
        let named = self.activities.iter().find_map(|&at| row.cell(Some(at)));
        (!self.is_piano(row)).then(|| named.unwrap_or_default())
    }
}

/// A column's heading and its values.
type Values<'a> = (&'a str, Vec<&'a str>);

fn several<'a>(
    header: &'a Header<'_>,
    column: usize,
    rows: impl Iterator<Item = &'a Row<'a>>,
) -> Option<Values<'a>> {
    let cells = rows.filter_map(|row| row.cell(Some(column)));
    let values: BTreeMap<_, _> = cells.map(|cell| (folded(cell), cell)).collect();
    (values.len() > 1).then(|| (header.row.text(column), values.into_values().collect()))
}

fn refusal(what: &str, (heading, values): Values<'_>, field: &str) -> FormatError {
    FormatError::new(format!(
        "the rows are of several {what}: {}; hint: pick yours with --where {}, or take all with --column {}",
        some_of(values.iter().map(|value| quoted(value))),
        quoted(&format!("{heading}=VALUE")),
        quoted(&format!("{field}={heading}")),
    ))
}
