//! Picks the rows that `--where` asks for, and notices when a file holds more than practice.

use std::collections::BTreeMap;

use super::header::{Header, Role, columns_called};
use super::table::Row;
use crate::formats::decode::{folded, quoted};
use crate::formats::{FormatError, counted, some_of};

/// The headings under which time trackers say what was done. Tags count only without the others.
const ACTIVITIES: [&str; 8] =
    ["project", "projekt", "projet", "activity", "tatigkeit", "category", "categories", "tags"];
const PEOPLE: [&str; 3] = ["user", "member", "benutzer"];

pub struct Selection {
    /// The values that are wanted, by the columns in which to look for them.
    wanted: BTreeMap<Vec<usize>, Vec<String>>,
    /// The columns that hold lists, of which one item must match.
    lists: Vec<usize>,
    /// The columns in which several values need a warning.
    watched: Vec<Watched>,
}

struct Watched {
    column: usize,
    is_person: bool,
    /// How many of the rows that were read have each value.
    rows: BTreeMap<String, usize>,
}

/// The columns that an option names, or an error that lists those the table has.
pub fn named_columns(
    header: &Header<'_>,
    flag: &str,
    name: &str,
) -> Result<Vec<usize>, FormatError> {
    Some(columns_called(&header.row, name)).filter(|found| !found.is_empty()).ok_or_else(|| {
        let all = header.row.cells.iter().map(|cell| quoted(cell)).collect::<Vec<_>>().join(", ");
        let cause = format!("{flag} names a column {}, but the columns are {all}", quoted(name));
        FormatError::at_line(header.row.line, cause)
    })
}

impl Selection {
    pub fn new(header: &Header<'_>, filters: &[(String, String)]) -> Result<Self, FormatError> {
        let mut wanted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, value) in filters {
            wanted.entry(named_columns(header, "--where", name)?).or_default().push(folded(value));
        }
        let called = |name: &str| columns_called(&header.row, name);
        // `Tag` is also German for day.
        let is_day = |at: usize| folded(&header.row.cells[at]) == "tag";
        let is_read =
            |at| [Role::Song, Role::Player].iter().any(|&role| header.column(role) == Some(at));
        let first = |name: &&str| called(name).into_iter().next().filter(|&at| !is_day(at));
        let mut activities: Vec<_> =
            ACTIVITIES.iter().filter_map(|name| Some((*name, first(name)?))).collect();
        let is_trackers = !activities.is_empty();
        activities.retain(|&(_, at)| header.body.clone().any(|row| row.cell(Some(at)).is_some()));
        // Someone who uses no projects says in the description what they did.
        if is_trackers && activities.is_empty() {
            activities.extend(first(&"description").map(|at| ("description", at)));
        }
        activities.retain({
            let has_others = activities.len() > 1;
            move |&(name, _)| name != "tags" || !has_others
        });
        let people: Vec<_> = PEOPLE.iter().filter_map(first).collect();
        let has_chosen = wanted.keys().flatten().any(|at| !people.contains(at));
        let watched = activities.iter().map(|&(_, at)| (at, false)).filter(|_| !has_chosen);
        let watched = watched.chain(people.iter().map(|&at| (at, true)));
        let watched = watched.filter(|&(at, _)| !is_read(at));
        Ok(Self {
            wanted,
            lists: ["tags", "record tags", "categories"].into_iter().flat_map(called).collect(),
            watched: watched
                .map(|(column, is_person)| Watched { column, is_person, rows: BTreeMap::new() })
                .collect(),
        })
    }

    pub fn filters(&self, column: usize) -> bool {
        self.wanted.keys().any(|columns| columns.contains(&column))
    }

    pub fn takes(&self, row: &Row<'_>) -> bool {
        self.wanted.iter().all(|(columns, values)| {
            columns.iter().any(|&at| {
                let cell = folded(row.cell(Some(at)).unwrap_or_default());
                let mut items = cell.split(',').map(str::trim).chain(cell.split_whitespace());
                values.contains(&cell)
                    || self.lists.contains(&at)
                        && items.any(|item| values.iter().any(|value| value == item))
            })
        })
    }

    /// Notes the activity and the person of a row that counts as practice.
    pub fn count(&mut self, row: &Row<'_>) {
        for Watched { column, rows, .. } in &mut self.watched {
            *rows.entry(row.cell(Some(*column)).unwrap_or_default().into()).or_default() += 1;
        }
    }

    /// One warning for several activities, and one for several people.
    pub fn warnings(&self, header: &Header<'_>) -> impl Iterator<Item = String> {
        [false, true].into_iter().filter_map(|people| {
            let Watched { column, rows, .. } =
                self.watched.iter().find(|watched| watched.is_person == people && watched.rows.len() > 1)?;
            let mut rows: Vec<_> = rows.iter().collect();
            rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let values = some_of(rows.iter().map(|(name, count)| format!("{} ({})", quoted(name), counted(**count, "row"))));
            let heading = &header.row.cells[*column];
            let (pick, map) = (quoted(&format!("{heading}=VALUE")), |field| quoted(&format!("{field}={heading}")));
            Some(if people {
                format!("the rows are of several people, and all count for one player: {values}; pick one with --where {pick}, or give --column {}", map("player"))
            } else {
                format!("the rows are of several activities, and all count as practice: {values}; pick yours with --where {pick}, or if they are songs give --column {}", map("song"))
            })
        })
    }
}
