//! Pictures as SVG files of their own.

use maud::{PreEscaped, html};

use super::{Figure, STYLE, hands, keyboard, px, rect, text, text_width};
use crate::model::{Hand, PianoState, Travel, Wear};
use crate::render::{Wording, phrases, words::count};

const MARGIN: f64 = 28.0;
const HEADING_HEIGHT: f64 = 84.0;
const NOTE_HEIGHT: f64 = 22.0;

/// The keyboard heat map as a file. `filter` says in words which playing it shows.
pub fn wear(wear: &Wear, pianos: &[PianoState], filter: &str, wording: Wording) -> String {
    // When several pianos are summed, a mark could not show which piano has the fault.
    let hints = if let [only] = pianos { only.hints.as_slice() } else { &[] };
    let title = format!("Wear: {} key presses", count(wear.presses()));
    let mut notes = Vec::from_iter(phrases::pedals(wear).map(|pedals| format!("Pedals: {pedals}")));
    notes.extend(phrases::heard(wear));
    notes.extend(hints.iter().map(|hint| format!("Hint: {}", wording.hint(hint))));
    let rows = [vec![keyboard::with_bars(wear, hints, wording)], keyboard::legends(wear)];
    document(&title, filter, &rows, &notes)
}

/// Both hands as a file.
pub fn travel(travel: &Travel, filter: &str, wording: Wording) -> String {
    let title = format!("Finger travel: {}", wording.distance(travel.totals.travel));
    let hands = Hand::BOTH.map(|hand| hands::hand(travel, hand, wording));
    let notes = [vec![hands::KEY.into()], wording.travel_notes(travel)].concat();
    document(&title, filter, &[hands.into()], &notes)
}

/// Rows of figures under a heading, on a card of their own so that they show on any background.
fn document(title: &str, filter: &str, rows: &[Vec<Figure>], notes: &[String]) -> String {
    let (mut placed, mut width, mut top) = (Vec::new(), 0.0_f64, HEADING_HEIGHT);
    for row in rows {
        let mut left = MARGIN;
        for figure in row {
            placed.push((left, top, figure));
            left += figure.width + MARGIN;
        }
        width = width.max(left);
        top += row.iter().map(|figure| figure.height).fold(0.0, f64::max) + MARGIN / 4.0;
    }
    let height = top + notes.len() as f64 * NOTE_HEIGHT + MARGIN * 0.75;
    let picture = html! {
        svg.figure xmlns="http://www.w3.org/2000/svg" width=(px(width)) height=(px(height))
            viewBox={ "0 0 " (px(width)) " " (px(height)) } role="img" aria-label=(title) {
            style { (PreEscaped(STYLE)) }
            (rect("card", [0.5, 0.5, width - 1.0, height - 1.0], 12.0))
            (text("heading", MARGIN, 44.0, title))
            (text("note", MARGIN, 66.0, &shortened(filter, width - 2.0 * MARGIN)))
            @for (left, top, figure) in placed {
                g class=(figure.class) transform={ "translate(" (px(left)) " " (px(top)) ")" } {
                    (figure.body)
                }
            }
            @for (line, note) in notes.iter().enumerate() {
                (text("note", MARGIN, top + (line as f64 + 0.8) * NOTE_HEIGHT, note))
            }
        }
    };
    picture.into_string() + "\n"
}

fn shortened(words: &str, width: f64) -> String {
    let mut ends = words.char_indices().map(|(at, _)| at);
    match ends.find(|&end| text_width(&words[..end]) > width) {
        Some(end) => format!("{}…", &words[..end]),
        None => words.into(),
    }
}
