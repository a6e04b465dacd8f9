//! The columns of pianos and their keys.

use chrono::NaiveDate;

use super::{day, flag, rounded};
use crate::model::{Hint, KeySet, KeyWear, Micros, Piano, PianoState, PianoUse, Service, Wear};
use crate::render::phrases;
use crate::render::table::{Cell, Column};

fn hours(time: Micros) -> Cell<'static> {
    Cell::rounded(time.seconds() / 3600.0, 3)
}

fn keys(keys: KeySet) -> Cell<'static> {
    if keys.is_empty() { Cell::Empty } else { Cell::Keys(keys) }
}

pub const PIANOS: &[Column<PianoUse>] = &[
    Column::listed("id", "Id", |row| Cell::Integer(row.state.piano.id.0)),
    Column::data("name", |row| Cell::text(&row.state.piano.name)),
    Column::glance("Piano", |row| {
        Cell::text(format!("{}{}", row.state.piano.name, if row.is_default { " *" } else { "" }))
    }),
    Column::listed("keys", "Keys", |row| Cell::Count(row.state.piano.keys.keys().len() as i64)),
    Column::data("low_key", |row| Cell::Integer(row.state.piano.keys.low().number().into())),
    Column::data("high_key", |row| Cell::Integer(row.state.piano.keys.high().number().into())),
    Column::data("practice_s", |row| Cell::Lasting(row.totals.practice())),
    Column::data("hours_per_day", |row| hours(row.daily_use)),
    Column::glance("Use a day", |row| Cell::Lasting(row.daily_use)),
    Column::data("recent_hours_per_day", |row| hours(row.state.recent_daily_use)),
    Column::listed("presses", "Presses", |row| Cell::Count(row.totals.presses)),
    Column::data("last_service", |row| day(row.state.services.last().map(|last| last.day()))),
    Column::glance("Last service", |row| {
        Cell::text(row.state.services.last().map_or("never".into(), |last| last.day().to_string()))
    }),
    Column::data("service_interval", |row| {
        row.state.piano.service_interval.map_or(Cell::Empty, Cell::Count)
    }),
    Column::data("keys_due", |row| Cell::Count(row.state.keys_due().len() as i64)),
    Column::data("hints", |row| Cell::Count(row.state.hints.len() as i64)),
    Column::glance("Attention", |row| Cell::text(phrases::attention(&row.state))),
    Column::data("is_default", |row| flag(row.is_default)),
    Column::data("make", |row| Cell::optional_text(row.state.piano.make.as_deref())),
    Column::data("serial", |row| Cell::optional_text(row.state.piano.serial.as_deref())),
    Column::listed("room", "Room", |row| Cell::optional_text(row.state.piano.room.as_deref())),
];

pub const FLEET: &[Column<PianoState>] = &[
    Column::data("id", |state| Cell::Integer(state.piano.id.0)),
    Column::data("piano", |state| Cell::text(&state.piano.name)),
    Column::data("faults", |state| Cell::Count(state.hints.len() as i64)),
    Column::data("fault_keys", |state| keys(state.hints.iter().map(|hint| hint.key).collect())),
    Column::data("keys_due", |state| Cell::Count(state.keys_due().len() as i64)),
    Column::data("due_keys", |state| keys(state.keys_due())),
    Column::data("last_tuning", |state| day(state.last_tuning().map(Service::day))),
    Column::data("hours_since_tuning", |state| hours(state.use_since_tuning)),
    Column::data("hours_per_day", |state| hours(state.recent_daily_use)),
    Column::data("last_played", |state| day(state.last_played)),
    Column::data("recorder_silent", |state| flag(state.silence.is_some())),
    Column::data("heard_until", |state| day(state.heard_until)),
    Column::data("make", |state| Cell::optional_text(state.piano.make.as_deref())),
    Column::data("serial", |state| Cell::optional_text(state.piano.serial.as_deref())),
    Column::data("room", |state| Cell::optional_text(state.piano.room.as_deref())),
    Column::data("a4_hz", |state| rounded(state.pitches.last().map(|latest| latest.a4_hz), 1)),
    Column::data("pitch_cents", |state| {
        rounded(state.pitches.last().map(|latest| latest.cents()), 1)
    }),
    Column::data("pitch_day", |state| day(state.pitches.last().map(|latest| latest.day))),
    Column::data("drift_cents", |state| rounded(state.pitch_drift().map(|(_, cents)| cents), 1)),
];

pub const SERVICES: &[Column<(Piano, Service)>] = &[
    Column::data("id", |(_, service)| Cell::Integer(service.id.0)),
    Column::data("piano", |(piano, _)| Cell::text(&piano.name)),
    Column::data("day", |(_, service)| day(Some(service.day()))),
    Column::data("at", |(_, service)| Cell::Moment(service.at)),
    Column::data("kind", |(_, service)| Cell::optional_text(service.kind.map(|kind| kind.name()))),
    Column::data("work", |(_, service)| Cell::text(&service.work)),
    Column::data("keys", |(_, service)| service.keys.map_or(Cell::Empty, Cell::Keys)),
    Column::data("cost", |(_, service)| {
        service.cost.map_or(Cell::Empty, |cost| Cell::Decimal(cost.to_string()))
    }),
    Column::data("make", |(piano, _)| Cell::optional_text(piano.make.as_deref())),
    Column::data("serial", |(piano, _)| Cell::optional_text(piano.serial.as_deref())),
    Column::data("room", |(piano, _)| Cell::optional_text(piano.room.as_deref())),
];

/// One key of one piano as its technician sees it.
pub struct KeyState {
    piano: String,
    wear: KeyWear,
    last_service: Option<NaiveDate>,
    due_on: Option<NaiveDate>,
    is_due: bool,
    hint: Option<Hint>,
}

/// A row for each of the piano's keys that is in `keys`.
pub fn key_states(state: &PianoState, wear: &Wear, keys: KeySet) -> Vec<KeyState> {
    let due = state.keys_due();
    let of_key = |&wear: &KeyWear| KeyState {
        piano: state.piano.name.clone(),
        wear,
        last_service: state
            .services
            .iter()
            .rfind(|work| work.resets(wear.key))
            .map(|work| work.day()),
        due_on: state.due.iter().find(|due| due.key == wear.key).and_then(|due| due.on),
        is_due: due.contains(wear.key),
        hint: state.hints.iter().find(|hint| hint.key == wear.key).copied(),
    };
    wear.keys.iter().filter(|wear| keys.contains(wear.key)).map(of_key).collect()
}

pub const KEY_STATES: &[Column<KeyState>] = &[
    Column::listed("piano", "Piano", |row| Cell::text(&row.piano)),
    Column::data("key", |row| Cell::Integer(row.wear.key.number().into())),
    Column::listed("name", "Key", |row| Cell::KeyName(row.wear.key)),
    Column::data("presses", |row| Cell::Count(row.wear.presses)),
    Column::listed("since_service", "Since service", |row| Cell::Count(row.wear.since_service)),
    Column::data("last_service", |row| day(row.last_service)),
    Column::data("due_on", |row| day(row.due_on)),
    Column::glance("Due", |row| Cell::optional_text(row.is_due.then_some("due now"))),
    Column::listed("hint", "Hint", |row| {
        Cell::optional_text(row.hint.map(|hint| hint.fault.name()))
    }),
    Column::listed("hint_since", "Since", |row| day(row.hint.map(|hint| hint.since))),
];
