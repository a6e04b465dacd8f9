//! The columns of travel.

use super::metres;
use crate::model::{FingerTravel, PlayThrough, Song, Totals};
use crate::render::table::{Cell, Column};

pub const TRAVEL: &[Column<FingerTravel>] = &[
    Column::data("number", |work| Cell::Integer(work.finger.number().into())),
    Column::data("hand", |work| Cell::text(work.finger.hand().name())),
    Column::data("finger", |work| Cell::Integer(work.finger.digit().into())),
    Column::data("presses", |work| Cell::Count(work.presses)),
    Column::data("inches", |work| Cell::Inches(work.distance)),
    Column::data("metres", |work| metres(work.distance)),
    Column::data("estimated", |work| Cell::Count(work.estimated)),
];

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
        once(through, |through| Cell::Count(through.bars as i64))
    }),
    Column::listed("length_s", "Length", |(_, through, _)| {
        once(through, |through| Cell::Lasting(through.length))
    }),
    Column::listed("presses", "Presses per play-through", |(_, through, _)| {
        once(through, |through| Cell::Count(through.totals.presses))
    }),
    Column::listed("estimated", "  with an estimated finger", |(_, through, _)| {
        once(through, |through| Cell::Count(through.totals.estimated))
    }),
    Column::listed("inches", "Travel per play-through", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.totals.travel))
    }),
    Column::listed("left_inches", "  left hand", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.hands[0]))
    }),
    Column::listed("right_inches", "  right hand", |(_, through, _)| {
        once(through, |through| Cell::Inches(through.hands[1]))
    }),
    Column::data("metres", |(_, through, _)| {
        once(through, |through| Cell::rounded(through.totals.travel.metres(), 3))
    }),
    Column::listed("practice_s", "Practised", |(.., totals)| Cell::Lasting(totals.practice())),
];
