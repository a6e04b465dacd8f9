//! Reports broken down by session, day, week or month, with running totals.
//!
//! A table has a row for each period. CSV and JSON have one for each key or finger in each period.
//! Each function takes `each`, which calls it back with the periods in order, and writes as it goes.

use std::io::{self, Write};
use std::iter::zip;

use super::columns::metres;
use super::columns::practice::PRACTICE;
use super::columns::travel::TRAVEL;
use super::columns::wear::WEAR;
use super::table::{Cell, Column, Layout, OutputFormat, Rows};
use crate::error::{Error, Result};
use crate::model::{Distance, Hand, Key, Period, Practice, Totals, Travel, Wear};

/// What is called with each period and its report.
pub type Visit<'a, T> = &'a mut dyn FnMut(Period, T) -> Result<()>;

pub fn wear_by(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<Wear>) -> Result<()>,
) -> Result<()> {
    if layout.format == OutputFormat::Table {
        let names = ["Presses", "Running total", "Most used", "Its presses", "Pedal presses"];
        let mut total = 0;
        return summary(out, layout, each, names, |wear| {
            total += wear.presses();
            let busiest = wear.most_used().into_iter().next();
            [
                Cell::Count(wear.presses()),
                Cell::Count(total),
                busiest.map_or(Cell::Empty, |busiest| Cell::KeyName(busiest.key)),
                busiest.map_or(Cell::Empty, |busiest| Cell::Count(busiest.presses)),
                Cell::Count(wear.pedals.iter().sum()),
            ]
        });
    }
    let mut totals = [0; Key::COUNT];
    breakdown(out, layout, each, WEAR, ["total_presses"], |rows, wear| {
        zip(&wear.keys, &mut totals).try_for_each(|(key, total)| {
            *total += key.presses;
            rows.add(key, [Cell::Count(*total)])
        })
    })
}

pub fn travel_by(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<Travel>) -> Result<()>,
) -> Result<()> {
    if layout.format == OutputFormat::Table {
        let names = ["Left", "Right", "Both", "Per minute", "Running total"];
        let mut total = Distance::default();
        return summary(out, layout, each, names, |travel| {
            total += travel.totals.travel;
            [
                Cell::Inches(travel.of_hand(Hand::Left)),
                Cell::Inches(travel.of_hand(Hand::Right)),
                Cell::Inches(travel.totals.travel),
                travel.totals.travel_per_minute().map_or(Cell::Empty, Cell::Inches),
                Cell::Inches(total),
            ]
        });
    }
    let running = [
        "total_presses",
        "total_inches",
        "total_metres",
        "striking_inches",
        "total_striking_inches",
    ];
    let mut totals = [(0, Distance::default(), Distance::default()); 10];
    breakdown(out, layout, each, TRAVEL, running, |rows, travel| {
        zip(&travel.fingers, &mut totals).try_for_each(|(work, (presses, length, striking))| {
            *presses += work.presses;
            *length += work.distance;
            *striking += work.striking;
            let [inches, own, all] = [*length, work.striking, *striking].map(Cell::Inches);
            rows.add(work, [Cell::Count(*presses), inches, metres(*length), own, all])
        })
    })
}

pub fn practice_by(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<Practice>) -> Result<()>,
) -> Result<()> {
    let mut total = Totals::default();
    if layout.format == OutputFormat::Table {
        let names = ["Playing", "Logged", "Presses", "Running total"];
        return summary(out, layout, each, names, |Practice { totals, .. }| {
            total += totals;
            [
                Cell::Lasting(totals.playing),
                if totals.logged.0 > 0 { Cell::Lasting(totals.logged) } else { Cell::Empty },
                Cell::Count(totals.presses),
                Cell::Lasting(total.practice()),
            ]
        });
    }
    let running = ["total_practice_s", "total_presses", "total_inches"];
    breakdown(out, layout, each, PRACTICE, running, |rows, practice| {
        total += practice.totals;
        let time = Cell::Lasting(total.practice());
        rows.add(&practice, [time, Cell::Count(total.presses), Cell::Inches(total.travel)])
    })
}

/// A table with a row for each period.
pub(super) fn summary<T, const N: usize>(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<T>) -> Result<()>,
    names: [&str; N],
    mut cells: impl FnMut(T) -> [Cell<'static>; N],
) -> Result<()> {
    // A table leaves out its empty columns, so only those of this kind of period are shown.
    let headings = [&["Id", "Started", "Day", "Week of", "Month"], names.as_slice()].concat();
    let mut rows = Rows::named(out, layout, &headings).map_err(Error::output)?;
    let mut is_empty = true;
    each(&mut |period, report| {
        let mut when = [const { Cell::Empty }; 5];
        match period {
            Period::Session(start, _) => {
                [when[0], when[1]] = [name_of(period), Cell::Moment(start)]
            }
            Period::Day(_) => when[2] = name_of(period),
            Period::Week(_) => when[3] = name_of(period),
            Period::Month(_) => when[4] = name_of(period),
        }
        is_empty = false;
        rows.add_cells(when.into_iter().chain(cells(report))).map_err(Error::output)
    })?;
    if is_empty {
        drop(rows);
        return writeln!(out, "{}", super::phrases::NO_PLAYING).map_err(Error::output);
    }
    rows.finish().map_err(Error::output)
}

fn name_of(period: Period) -> Cell<'static> {
    match period {
        Period::Session(_, id) => Cell::Integer(id.0),
        Period::Day(first) | Period::Week(first) => Cell::text(first.to_string()),
        Period::Month(first) => Cell::text(first.format("%Y-%m").to_string()),
    }
}

/// CSV or JSON with a report's own columns between the period and `N` running totals. A column
/// that is named among the running totals stands there instead.
pub(super) fn breakdown<T, Item, const N: usize>(
    out: &mut dyn Write,
    layout: Layout,
    each: impl FnOnce(Visit<T>) -> Result<()>,
    columns: &[Column<Item>],
    running: [&'static str; N],
    mut write: impl FnMut(&mut PeriodRows<Item>, T) -> io::Result<()>,
) -> Result<()> {
    let own = |column: &&Column<Item>| column.name().is_some_and(|name| !running.contains(&name));
    let columns = &Vec::from_iter(columns.iter().filter(own));
    let own = columns.iter().filter_map(|column| column.name());
    let names: Vec<_> = ["period", "start"].into_iter().chain(own).chain(running).collect();
    let mut rows = Rows::named(out, layout, &names).map_err(Error::output)?;
    each(&mut |period, report| {
        let start = match period {
            Period::Session(start, _) => start.to_string(),
            Period::Day(first) | Period::Week(first) | Period::Month(first) => first.to_string(),
        };
        let mut rows = PeriodRows { rows: &mut rows, columns, name: name_of(period), start };
        write(&mut rows, report).map_err(Error::output)
    })?;
    rows.finish().map_err(Error::output)
}

/// Writes the rows of one period, whose name and start are formatted once for up to 88 rows.
pub(super) struct PeriodRows<'a, 'out, Item> {
    rows: &'a mut Rows<'out>,
    columns: &'a [&'a Column<Item>],
    name: Cell<'static>,
    start: String,
}

impl<Item> PeriodRows<'_, '_, Item> {
    pub fn add<const N: usize>(&mut self, item: &Item, running: [Cell; N]) -> io::Result<()> {
        let when = [self.name.clone(), Cell::text(&self.start)].into_iter();
        self.rows.add_cells(
            when.chain(self.columns.iter().map(|column| column.cell(item))).chain(running),
        )
    }
}
