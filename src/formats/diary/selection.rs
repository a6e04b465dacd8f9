//! Picks the rows that are one pianist's practice.
//!
//! The user's filters decide if there are any. Otherwise, where the rows are of several activities,
//! those that name the piano are taken, and a table in which none does is refused.

use std::collections::BTreeMap;

use super::Result;
use super::header::{Header, Role, columns_called, is_only_piano, names_piano, role};
use super::table::Row;
use crate::error::Message;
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
    /// The columns with such a heading in which some row names the piano as its activity.
    with_piano: Vec<usize>,
}

impl Selection {
    pub fn new(header: &Header, rows: &[Row], options: &ReadOptions) -> Result<Self> {
        let mut wanted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, value) in &options.filters {
            wanted.entry(header.find_columns("--where", name)?).or_default().push(folded(value));
        }
        let called =
            |list: &'static str| list.split(',').flat_map(|name| columns_called(&header.row, name));
        let mapped = options.columns.iter().flat_map(|(_, name)| columns_called(&header.row, name));
        let mapped: Vec<_> = mapped.collect();
        // `Tag` is German for day.
        let is_free = |at: &usize| !mapped.contains(at) && folded(header.row.text(*at)) != "tag";
        let cells = |at| rows.iter().filter_map(move |row| row.cell(Some(at)));
        let filled = |list| called(list).filter(is_free).filter(|&at| cells(at).next().is_some());
        let has_piano = |columns: &[usize]| columns.iter().any(|&at| cells(at).any(is_only_piano));

        let is_tracker = called(ACTIVITIES).chain(called("tags").filter(is_free)).next().is_some();
        let mut activities: Vec<_> = filled(ACTIVITIES).collect();
        if is_tracker && activities.is_empty() {
            activities.extend(filled(DETAILS));
        }
        let with_piano = if has_piano(&activities) { activities.clone() } else { Vec::new() };
        // Any column in which `Piano` stands alone names activities too. But a table of songs or
        // pianos is about music already, and there it may be a dynamic.
        let mut roles = header.row.cells.iter().filter_map(|cell| role(cell));
        let is_music = roles.any(|role| matches!(role, Role::Song | Role::Piano));
        let stands_alone = |cell: &str| (is_tracker || !cell.contains(' ')) && is_only_piano(cell);
        let columns = (0..header.row.cells.len()).filter(|at| !is_music && is_free(at));
        activities.extend(columns.filter(|&at| cells(at).any(stands_alone)));

        let people: Vec<_> = filled(PEOPLE).collect();
        activities.retain(|_| wanted.keys().flatten().all(|at| people.contains(at)));
        let is_mapped = called(ACTIVITIES).chain(called(DETAILS)).any(|at| mapped.contains(&at));
        let mixed = activities.iter().find_map(|&at| several(header, at, cells(at)));
        let mixed = mixed.filter(|_| !is_music && !is_mapped);
        if mixed.is_none() && !has_piano(&activities) {
            activities.clear();
        }

        let selection = Self { wanted, lists: called(LISTS).collect(), activities, with_piano };
        if let Some(mixed) = mixed.filter(|_| !rows.iter().any(|row| selection.is_piano(row))) {
            return Err(refusal("activities, and none is plainly the piano", mixed, "song"));
        }
        let taken = rows.iter().filter(|row| selection.takes(row));
        let users = people.into_iter().find(|&at| !selection.wanted.contains_key(&vec![at]));
        let names = taken.filter_map(|row| row.cell(users));
        let mixed = users
            .filter(|_| header.column(Role::Player).is_none())
            .and_then(|at| several(header, at, names));
        mixed.map_or(Ok(()), |mixed| Err(refusal("people", mixed, "player"))).map(|()| selection)
    }

    pub fn takes(&self, row: &Row) -> bool {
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
    fn is_piano(&self, row: &Row) -> bool {
        let is_other = row.cell(self.with_piano.first().copied()).is_some();
        let is_note = |at| is_other && !self.with_piano.contains(&at);
        let mut cells = row.cells.iter().enumerate().filter(|(_, cell)| names_piano(cell));
        self.activities.is_empty() || cells.any(|(at, cell)| !is_note(at) || is_only_piano(cell))
    }

    /// The activity of a row that does not name the piano.
    pub fn other_activity<'a>(&self, row: &'a Row) -> Option<&'a str> {
        let named = self.activities.iter().find_map(|&at| row.cell(Some(at)));
        (!self.is_piano(row)).then(|| named.unwrap_or_default())
    }
}

/// A column's heading and a list of its values, if there are several.
fn several<'a>(
    header: &Header,
    at: usize,
    cells: impl Iterator<Item = &'a str>,
) -> Option<[String; 2]> {
    let values: BTreeMap<_, _> = cells.map(|cell| (folded(cell), cell)).collect();
    (values.len() > 1)
        .then(|| [header.row.text(at).into(), some_of(values.into_values().map(quoted))])
}

fn refusal(what: &str, [heading, values]: [String; 2], field: &str) -> FormatError {
    let [pick, map] =
        [format!("{heading}=VALUE"), format!("{field}={heading}")].map(|flag| quoted(&flag));
    FormatError::new(Message::hinted(
        format!("the rows are of several {what}: {values}"),
        format!("pick yours with --where {pick}, or take all with --column {map}"),
    ))
}
