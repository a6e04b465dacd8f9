//! Reports broken down by session, day, week or month, with running totals.
//!
//! A table has a row for each period. CSV and JSON have one for each key or finger in each period.

use std::io::{self, Write};
use std::iter::zip;

use super::columns::metres;
use super::columns::practice::PRACTICE;
use super::columns::travel::TRAVEL;
use super::columns::wear::WEAR;
use super::table::{Cell, Column, Layout, OutputFormat, Rows};
use crate::model::{Distance, Hand, Period, Practice, Totals, Travel, Wear};

pub fn wear(out: &mut dyn Write, layout: Layout, periods: &[(Period, Wear)]) -> io::Result<()> {
    if layout.format == OutputFormat::Table {
        let names = ["Presses", "Running total", "Most used", "Its presses", "Pedal presses"];
        let mut total = 0;
        return summary(out, layout, periods, names, |wear| {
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
    let mut rows = Breakdown::start(out, layout, WEAR, ["total_presses"])?;
    let mut totals = vec![0; periods.first().map_or(0, |(_, wear)| wear.keys.len())];
    for (period, wear) in periods {
        for (key, total) in zip(&wear.keys, &mut totals) {
            *total += key.presses;
            rows.add(*period, key, [Cell::Count(*total)])?;
        }
    }
    rows.rows.finish()
}

pub fn travel(out: &mut dyn Write, layout: Layout, periods: &[(Period, Travel)]) -> io::Result<()> {
    if layout.format == OutputFormat::Table {
        let names = ["Left", "Right", "Both", "Per minute", "Running total"];
        let mut total = Distance::default();
        return summary(out, layout, periods, names, |travel| {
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
    let running = ["total_presses", "total_inches", "total_metres"];
    let mut rows = Breakdown::start(out, layout, TRAVEL, running)?;
    let mut totals = [(0, Distance::default()); 10];
    for (period, travel) in periods {
        for (work, (presses, length)) in zip(&travel.fingers, &mut totals) {
            *presses += work.presses;
            *length += work.distance;
            let running = [Cell::Count(*presses), Cell::Inches(*length), metres(*length)];
            rows.add(*period, work, running)?;
        }
    }
    rows.rows.finish()
}

pub fn practice(
    out: &mut dyn Write,
    layout: Layout,
    periods: &[(Period, Practice)],
) -> io::Result<()> {
    let mut total = Totals::default();
    if layout.format == OutputFormat::Table {
        let names = ["Playing", "Logged", "Presses", "Running total"];
        return summary(out, layout, periods, names, |&Practice { totals, .. }| {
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
    let mut rows = Breakdown::start(out, layout, PRACTICE, running)?;
    for (period, practice) in periods {
        total += practice.totals;
        let time = Cell::Lasting(total.practice());
        rows.add(
            *period,
            practice,
            [time, Cell::Count(total.presses), Cell::Inches(total.travel)],
        )?;
    }
    rows.rows.finish()
}

fn summary<T, const N: usize>(
    out: &mut dyn Write,
    layout: Layout,
    periods: &[(Period, T)],
    names: [&str; N],
    mut cells: impl FnMut(&T) -> [Cell<'static>; N],
) -> io::Result<()> {
    let lead = match periods.first() {
        None => return writeln!(out, "{}", super::phrases::NO_PLAYING),
        Some((Period::Session(..), _)) => ["Id", "Started"].as_slice(),
        Some((Period::Day(_), _)) => &["Day"],
        Some((Period::Week(_), _)) => &["Week of"],
        Some((Period::Month(_), _)) => &["Month"],
    };
    let mut rows = Rows::named(out, layout, &[lead, &names].concat())?;
    for (period, report) in periods {
        let when = match *period {
            Period::Session(start, id) => vec![Cell::Integer(id.0), Cell::Moment(start)],
            other => vec![Cell::text(name_of(other))],
        };
        rows.add_cells(when.into_iter().chain(cells(report)))?;
    }
    rows.finish()
}

fn name_of(period: Period) -> String {
    match period {
        Period::Session(_, id) => id.to_string(),
        Period::Day(first) | Period::Week(first) => first.to_string(),
        Period::Month(first) => first.format("%Y-%m").to_string(),
    }
}

/// A report's own columns, between the period and `N` running totals.
struct Breakdown<'a, T: 'static, const N: usize> {
    rows: Rows<'a>,
    columns: &'static [Column<T>],
    /// The latest period with its name and start in words, which up to 88 rows share.
    latest: Option<(Period, [String; 2])>,
}

impl<'a, T, const N: usize> Breakdown<'a, T, N> {
    fn start(
        out: &'a mut dyn Write,
        layout: Layout,
        columns: &'static [Column<T>],
        running: [&'static str; N],
    ) -> io::Result<Self> {
        let own = Column::names(columns);
        let names: Vec<_> = ["period", "start"].into_iter().chain(own).chain(running).collect();
        Ok(Self { rows: Rows::named(out, layout, &names)?, columns, latest: None })
    }

    fn add<'c>(
        &'c mut self,
        period: Period,
        item: &'c T,
        running: [Cell<'c>; N],
    ) -> io::Result<()> {
        self.latest.take_if(|(latest, _)| *latest != period);
        let (_, [name, start]) = self.latest.get_or_insert_with(|| {
            let start = match period {
                Period::Session(start, _) => start.to_string(),
                Period::Day(first) | Period::Week(first) | Period::Month(first) => {
                    first.to_string()
                }
            };
            (period, [name_of(period), start])
        });
        let name = match period {
            Period::Session(_, id) => Cell::Integer(id.0),
            _ => Cell::text(name.as_str()),
        };
        let when = [name, Cell::text(start.as_str())].into_iter();
        self.rows.add_cells(when.chain(Column::cells(self.columns, item)).chain(running))
    }
}
