//! `report travel`: a bar for each finger of two hands.

use super::screen::Align::{Left, Right};
use super::screen::{BAR, STRONG, Screen, Text, bar, styled};
use crate::model::{Distance, FingerTravel, Hand, Travel};
use crate::render::phrases::{self, Wording};
use crate::render::scale::Scale;
use crate::render::words::count;

const BAR_WIDTH: usize = 22;
/// A short tune is shown as `calc travel` gives it; beyond this, fractions are clutter.
const EXACT_BELOW_INCHES: f64 = 1000.0;

pub fn travel(travel: &Travel, filter: &str, wording: Wording) -> String {
    let title = format!("Finger travel: {}", wording.distance(travel.totals.travel));
    let mut screen = Screen::titled(&title, filter);
    let scale = Scale::of_fingers(travel);
    let inches = |length: Distance| match Distance(scale.top).inches() {
        ..EXACT_BELOW_INCHES => length.to_string(),
        _ => count(length.inches().round() as i64),
    };
    let row = |work: &FingerTravel| {
        let first = matches!(work.finger.number(), 1 | 6);
        [
            styled(STRONG, if first { work.finger.hand().name() } else { "" }),
            format!("{} {}", work.finger.digit(), phrases::finger(work.finger)).into(),
            bar(BAR, scale.share(work.distance.0), BAR_WIDTH),
            wording.distance(work.distance).into(),
            inches(work.distance).into(),
            count(work.presses).into(),
            phrases::percent(work.estimated, work.presses).into(),
        ]
    };
    let (left, right) = travel.fingers.split_at(5);
    let rows = left.iter().map(row).chain([<[Text; 7]>::default()]).chain(right.iter().map(row));
    let columns = [
        ("", Left),
        ("", Left),
        ("", Left),
        ("travel", Right),
        ("inches", Right),
        ("presses", Right),
        ("estimated", Right),
    ];
    screen.table(columns, rows);
    screen.gap();
    screen.line(Hand::BOTH.map(|hand| wording.hand(travel, hand)).join("    "));
    for note in wording.travel_notes(travel) {
        screen.line(note);
    }
    screen.finish()
}
