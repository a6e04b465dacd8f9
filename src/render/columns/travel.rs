//! The columns of travel.

use super::metres;
use crate::model::{FingerTravel, Hand, PlayThrough, Song, Totals};
use crate::render::table::{Cell, Column};

pub const TRAVEL: &[Column<FingerTravel>] = &[
    Column::data("number", |work| Cell::Integer(work.finger.number().into())),
    Column::data("hand", |work| Cell::text(work.finger.hand().name())),
    Column::data("finger", |work| Cell::Integer(work.finger.digit().into())),
    Column::data("presses", |work| Cell::Count(work.presses)),
    Column::data("inches", |work| Cell::Inches(work.distance)),
    Column::data("metres", |work| metres(work.distance)),
    Column::data("estimated", |work| Cell::Count(work.estimated)),
    Column::data("striking_inches", |work| Cell::Inches(work.striking)),
];

/// How many of the bars with the most travel a song shows.
pub const FARTHEST_BARS: usize = 5;

/// Several values in one cell, separated by spaces.
fn list(values: impl IntoIterator<Item = impl ToString>) -> Cell<'static> {
    Cell::text(values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" "))
}

fn once(through: &Option<PlayThrough>, cell: fn(&PlayThrough) -> Cell<'static>) -> Cell<'static> {
    through.as_ref().map_or(Cell::Empty, cell)
}

/// A song, one play-through of it, and the totals of its playing.
pub const SONG: &[Column<(Song, Option<PlayThrough>, Totals)>] = &[
    Column::listed("id", "Song", |(song, ..)| Cell::Integer(song.id.0)),
    Column::listed("title", "Title", |(song, ..)| Cell::text(&song.title)),
    Column::listed("composer", "Composer", |(song, ..)| {
        Cell::optional_text(song.composer.as_deref())
    }),
    Column::listed("bars", "Bars", |(_, through, _)| {
        once(through, |through| Cell::Count(through.bars.len() as i64))
    }),
    Column::listed("length_s", "Length", |(_, through, _)| {
        once(through, |through| Cell::Lasting(through.length))
    }),
    Column::listed("presses", "Presses per play-through", |(_, through, _)| {
        once(through, |through| Cell::Count(through.travel.totals.presses))
    }),
    Column::listed("estimated", "  with an estimated finger", |(_, through, _)| {
        once(through, |through| Cell::Count(through.travel.totals.estimated))
    }),
    Column::listed("inches", "Travel per play-through", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.travel.totals.travel))
    }),
    Column::listed("left_inches", "  left hand", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.travel.of_hand(Hand::Left)))
    }),
    Column::listed("right_inches", "  right hand", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.travel.of_hand(Hand::Right)))
    }),
    Column::data("metres", |(_, through, _)| {
        once(through, |through| Cell::rounded(through.travel.totals.travel.metres(), 3))
    }),
    Column::listed("practice_s", "Practised", |(.., totals)| Cell::Lasting(totals.practice())),
    Column::data("finger_presses", |(_, through, _)| {
        once(through, |through| list(through.travel.fingers.map(|work| work.presses)))
    }),
    Column::data("finger_inches", |(_, through, _)| {
        once(through, |through| list(through.travel.fingers.map(|work| work.distance)))
    }),
    Column::data("finger_striking_inches", |(_, through, _)| {
        once(through, |through| list(through.travel.fingers.map(|work| work.striking)))
    }),
    Column::data("farthest_bars", |(_, through, _)| {
        once(through, |it| list(it.farthest_bars(FARTHEST_BARS).iter().map(|bar| &bar.label)))
    }),
    Column::data("farthest_bars_inches", |(_, through, _)| {
        once(through, |it| list(it.farthest_bars(FARTHEST_BARS).iter().map(|bar| bar.distance())))
    }),
];
