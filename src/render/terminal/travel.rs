//! `report travel` and `song show`: a bar for each finger of two hands.

use super::screen::Align::{Left, Right};
use super::screen::{BAR, QUIET, STRONG, Screen, Text, styled};
use crate::model::{BarTravel, Distance, FingerTravel, Hand, PlayThrough, Travel};
use crate::render::columns::travel::FARTHEST_BARS;
use crate::render::phrases::{self, Wording};
use crate::render::scale::Scale;
use crate::render::words::{count, plain};

/// The columns that the bars and the figures share: all but the fingers' names and the gutters.
const ROOM: usize = 80 - 12 - 2 * 6;
/// A short tune is shown as `calc travel` gives it; beyond this, fractions are clutter.
const EXACT_BELOW_INCHES: f64 = 1000.0;

const STRIKING: &str = "█";
const CARRIED: &str = "░";

pub fn travel(travel: &Travel, filter: &str, wording: Wording) -> String {
    let title = format!("Finger travel: {}", wording.distance(travel.totals.travel));
    let mut screen = Screen::titled(&title, filter);
    fingers(&mut screen, travel, wording);
    screen.line(Hand::BOTH.map(|hand| wording.hand(travel, hand)).join("    "));
    for note in wording.travel_notes(travel) {
        screen.line(note);
    }
    screen.finish()
}

/// Where the travel of one play-through comes from: which fingers, and which bars.
pub fn play_through(through: &PlayThrough, wording: Wording) -> String {
    let mut screen = Screen::default();
    screen.heading("Fingers, per play-through");
    fingers(&mut screen, &through.travel, wording);
    let bars = through.farthest_bars(FARTHEST_BARS);
    if !bars.is_empty() {
        screen.heading("Bars with the most travel");
        let row = |bar: &BarTravel| {
            let repeats = (bar.passes > 1).then(|| format!("in {} passes", bar.passes));
            [
                plain(&bar.label),
                wording.distance(bar.distance()),
                wording.distance(bar.left),
                wording.distance(bar.right),
                count(bar.presses),
                repeats.unwrap_or_default(),
            ]
            .map(Text::from)
        };
        let names = ["bar", "travel", "left", "right", "presses", ""];
        screen.table(names.map(|name| (name, Right)), bars.into_iter().map(row));
    }
    screen.finish()
}

/// A table of the ten fingers, and the key to its bars.
fn fingers(screen: &mut Screen, travel: &Travel, wording: Wording) {
    const NAMES: [&str; 5] = ["travel", "striking", "inches", "presses", "estimated"];
    let scale = Scale::of_fingers(travel);
    let inches = |length: Distance| match Distance(scale.top).inches() {
        ..EXACT_BELOW_INCHES => length.to_string(),
        _ => count(length.inches().round() as i64),
    };
    let figures = |work: &FingerTravel| {
        [
            wording.distance(work.distance),
            wording.distance(work.striking),
            inches(work.distance),
            count(work.presses),
            phrases::percent(work.estimated, work.presses),
        ]
        .map(Text::from)
    };
    let all = travel.fingers.each_ref().map(figures);
    let width = |at: usize| all.iter().map(|row| row[at].width()).fold(NAMES[at].len(), usize::max);
    let bar_width = ROOM.saturating_sub((0..NAMES.len()).map(width).sum());
    let mut rows = Vec::new();
    for (work, [distance, striking, inches, presses, estimated]) in travel.fingers.iter().zip(all) {
        if matches!(work.finger.number(), 1 | 6) {
            let mut heading = <[Text; 7]>::default();
            heading[0] = styled(STRONG, format!("{} hand", work.finger.hand().name()));
            rows.push(heading);
        }
        let name = format!("  {} {}", work.finger.digit(), phrases::finger(work.finger));
        let bar = two_part_bar(work, scale, bar_width);
        rows.push([name.into(), bar, distance, striking, inches, presses, estimated]);
    }
    let columns = std::array::from_fn(|at: usize| match at.checked_sub(2) {
        Some(figure) => (NAMES[figure], Right),
        None => ("", Left),
    });
    screen.table(columns, rows);
    screen.gap();
    let key = [(STRIKING, " moving to strike a key   "), (CARRIED, " carried by the hand")];
    screen.line(key.iter().fold(Text::default(), |line, &(mark, words)| {
        line.and(styled(BAR, mark)).and(styled(QUIET, words))
    }));
}

/// Any part above zero gets at least one column.
fn two_part_bar(work: &FingerTravel, scale: Scale, width: usize) -> Text {
    let columns = |length: Distance| {
        ((scale.share(length.0) * width as f64).round() as usize).max(usize::from(length.0 > 0))
    };
    let (striking, whole) = (columns(work.striking), columns(work.distance));
    styled(BAR, STRIKING.repeat(striking) + &CARRIED.repeat(whole - striking)).padded(width)
}
