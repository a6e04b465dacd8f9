//! The columns of reports. Their names are promised to programs.

use chrono::{Datelike, NaiveDate};

use super::phrases;
use super::table::{Cell, Column};
use crate::model::{
    BarPractice, BarTally, Distance, FingerTravel, Hint, KeyWear, Micros, Overview, Pedal,
    PianoState, PianoUse, Practice, SongPractice, Wear,
};

fn day(day: Option<NaiveDate>) -> Cell<'static> {
    day.map_or(Cell::Empty, |day| Cell::text(day.to_string()))
}

/// To a tenth of a millimetre, which tells any two distances apart.
pub(super) fn metres(length: Distance) -> Cell<'static> {
    Cell::rounded(length.metres(), 4)
}

fn flag(is: bool) -> Cell<'static> {
    Cell::Integer(is.into())
}

pub const TODAY: &[Column<Overview>] = &[
    Column::data("player", |overview| Cell::text(&overview.player)),
    Column::data("day", |overview| day(Some(overview.today))),
    Column::data("practice_s", |overview| {
        Cell::Lasting(
            overview.week[overview.today.weekday().num_days_from_monday() as usize].practice(),
        )
    }),
    Column::data("goal_s", |overview| overview.daily_goal.map_or(Cell::Empty, Cell::Lasting)),
    Column::data("week_practice_s", |overview| {
        Cell::Lasting(overview.week.iter().map(|day| day.practice()).sum())
    }),
    Column::data("streak", |overview| Cell::Count(overview.streak as i64)),
    Column::data("total_practice_s", |overview| Cell::Lasting(overview.lifetime.practice())),
    Column::data("total_presses", |overview| Cell::Count(overview.lifetime.presses)),
    Column::data("total_inches", |overview| Cell::Inches(overview.lifetime.travel)),
];

pub const WEAR: &[Column<KeyWear>] = &[
    Column::data("key", |wear| Cell::Integer(wear.key.number().into())),
    Column::data("name", |wear| Cell::KeyName(wear.key)),
    Column::data("presses", |wear| Cell::Count(wear.presses)),
    Column::data("soft", |wear| Cell::Count(wear.soft)),
    Column::data("medium", |wear| Cell::Count(wear.medium)),
    Column::data("loud", |wear| Cell::Count(wear.loud)),
    Column::data("since_service", |wear| Cell::Count(wear.since_service)),
];

pub const PEDALS: &[Column<(Pedal, i64)>] = &[
    Column::listed("pedal", "Pedal", |(pedal, _)| Cell::text(pedal.name())),
    Column::listed("presses", "Presses", |(_, presses)| Cell::Count(*presses)),
];

pub const TRAVEL: &[Column<FingerTravel>] = &[
    Column::data("number", |work| Cell::Integer(work.finger.number().into())),
    Column::data("hand", |work| Cell::text(work.finger.hand().name())),
    Column::data("finger", |work| Cell::Integer(work.finger.digit().into())),
    Column::data("presses", |work| Cell::Count(work.presses)),
    Column::data("inches", |work| Cell::Inches(work.distance)),
    Column::data("metres", |work| metres(work.distance)),
    Column::data("estimated", |work| Cell::Count(work.estimated)),
];

pub const PRACTICE: &[Column<Practice>] = &[
    Column::data("sessions", |practice| Cell::Count(practice.sessions as i64)),
    Column::data("days", |practice| Cell::Count(practice.days as i64)),
    Column::data("playing_s", |practice| Cell::Lasting(practice.totals.playing)),
    Column::data("logged_s", |practice| Cell::Lasting(practice.totals.logged)),
    Column::data("practice_s", |practice| Cell::Lasting(practice.totals.practice())),
    Column::data("presses", |practice| Cell::Count(practice.totals.presses)),
    Column::data("estimated", |practice| Cell::Count(practice.totals.estimated)),
    Column::data("inches", |practice| Cell::Inches(practice.totals.travel)),
    Column::data("metres", |practice| metres(practice.totals.travel)),
    Column::data("inches_per_minute", |practice| {
        practice.totals.travel_per_minute().map_or(Cell::Empty, Cell::Inches)
    }),
];

pub const SONGS: &[Column<SongPractice>] = &[
    Column::data("id", |row| Cell::Integer(row.song.id.0)),
    Column::data("song", |row| Cell::text(&row.song.title)),
    Column::data("playing_s", |row| Cell::Lasting(row.practice.totals.playing)),
    Column::data("logged_s", |row| Cell::Lasting(row.practice.totals.logged)),
    Column::data("practice_s", |row| Cell::Lasting(row.practice.totals.practice())),
    Column::data("sessions", |row| Cell::Count(row.practice.sessions as i64)),
    Column::data("days", |row| Cell::Count(row.practice.days as i64)),
    Column::data("last_played", |row| day(row.last_played)),
    Column::data("presses", |row| Cell::Count(row.practice.totals.presses)),
    Column::data("inches", |row| Cell::Inches(row.practice.totals.travel)),
    Column::data("metres", |row| metres(row.practice.totals.travel)),
    Column::data("neglected", |row| flag(row.neglected)),
];

fn tempo(tally: &BarTally) -> Cell<'static> {
    tally.tempo().map_or(Cell::Empty, |tempo| Cell::rounded(tempo, 1))
}

fn wrong_share(tally: &BarTally) -> Cell<'static> {
    if tally.plays == 0 { Cell::Empty } else { Cell::rounded(tally.mistake_share(), 3) }
}

pub const BARS: &[Column<BarPractice>] = &[
    Column::data("bar", |bar| Cell::text(&bar.label)),
    Column::data("plays", |bar| Cell::Count(bar.total.plays.into())),
    Column::data("tempo", |bar| tempo(&bar.total)),
    Column::data("notes", |bar| Cell::Count(bar.total.notes.into())),
    Column::data("slips", |bar| Cell::Count(bar.total.slips.into())),
    Column::data("missed", |bar| Cell::Count(bar.total.missed.into())),
    Column::data("wrong_share", |bar| wrong_share(&bar.total)),
    Column::data("recent_tempo", |bar| tempo(&bar.recent())),
    Column::data("recent_wrong_share", |bar| wrong_share(&bar.recent())),
    Column::data("trouble", |bar| flag(bar.recent().is_trouble())),
];

/// A bar's label, a Monday, and how the bar went that week.
pub const BAR_WEEKS: &[Column<(String, NaiveDate, BarTally)>] = &[
    Column::listed("bar", "Bar", |(label, ..)| Cell::text(label)),
    Column::listed("period", "Week of", |(_, monday, _)| day(Some(*monday))),
    Column::listed("plays", "Plays", |(.., tally)| Cell::Count(tally.plays.into())),
    Column::listed("tempo", "Tempo", |(.., tally)| tempo(tally)),
    Column::listed("notes", "Notes", |(.., tally)| Cell::Count(tally.notes.into())),
    Column::listed("slips", "Slips", |(.., tally)| Cell::Count(tally.slips.into())),
    Column::listed("missed", "Missed", |(.., tally)| Cell::Count(tally.missed.into())),
    Column::data("wrong_share", |(.., tally)| wrong_share(tally)),
    Column::glance("Wrong", |(.., tally)| Cell::Decimal(phrases::mistakes(tally))),
];

fn hours(time: Micros) -> Cell<'static> {
    Cell::rounded(time.seconds() / 3600.0, 3)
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
    Column::data("keys_due", |row| Cell::Count(row.state.keys_due() as i64)),
    Column::data("hints", |row| Cell::Count(row.state.hints.len() as i64)),
    Column::glance("Attention", |row| Cell::text(phrases::attention(&row.state))),
    Column::data("is_default", |row| flag(row.is_default)),
];

/// One key of one piano as its technician sees it.
pub struct KeyState {
    piano: String,
    wear: KeyWear,
    last_service: Option<NaiveDate>,
    due_on: Option<NaiveDate>,
    hint: Option<Hint>,
}

pub fn key_states(state: &PianoState, wear: &Wear) -> Vec<KeyState> {
    let of_key = |&wear: &KeyWear| KeyState {
        piano: state.piano.name.clone(),
        wear,
        last_service: state
            .services
            .iter()
            .rfind(|work| work.covers(wear.key))
            .map(|work| work.day()),
        due_on: state.due.iter().find(|due| due.key == wear.key).and_then(|due| due.on),
        hint: state.hints.iter().find(|hint| hint.key == wear.key).copied(),
    };
    wear.keys.iter().map(of_key).collect()
}

pub const KEY_STATES: &[Column<KeyState>] = &[
    Column::data("piano", |row| Cell::text(&row.piano)),
    Column::data("key", |row| Cell::Integer(row.wear.key.number().into())),
    Column::data("name", |row| Cell::KeyName(row.wear.key)),
    Column::data("presses", |row| Cell::Count(row.wear.presses)),
    Column::data("since_service", |row| Cell::Count(row.wear.since_service)),
    Column::data("last_service", |row| day(row.last_service)),
    Column::data("due_on", |row| day(row.due_on)),
    Column::data("hint", |row| Cell::optional_text(row.hint.map(|hint| hint.fault.name()))),
    Column::data("hint_since", |row| day(row.hint.map(|hint| hint.since))),
];
