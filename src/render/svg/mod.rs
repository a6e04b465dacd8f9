//! Pictures of reports, for the page and as files of their own.
//!
//! Every colour comes from a class in `figures.css`, and every value has a `<title>` for hovering.

pub(super) mod bars;
pub(super) mod calendar;
pub(super) mod hands;
pub(super) mod keyboard;
pub(super) mod trend;

use maud::{Markup, PreEscaped, html};

use super::phrases::{self, Wording};
use super::words::count;
use crate::model::{Hand, PianoState, Travel, Wear};

pub(super) const STYLE: &str = include_str!("figures.css");

/// The shades `heat1` to `heat7` and `cool1` to `cool4` of the style sheet.
const HEAT_STEPS: usize = 7;
const COOL_STEPS: usize = 4;

const MARGIN: f64 = 28.0;
const HEADING_HEIGHT: f64 = 84.0;
const NOTE_HEIGHT: f64 = 22.0;

/// A drawing with its own coordinates.
pub(super) struct Figure {
    class: &'static str,
    width: f64,
    height: f64,
    /// What a screen reader says.
    label: String,
    body: Markup,
}

impl Figure {
    /// For a page, which scales it to fit.
    pub fn inline(&self) -> Markup {
        html! {
            svg class={ "figure " (self.class) } viewBox={ "0 0 " (px(self.width)) " " (px(self.height)) }
                role="img" aria-label=(self.label) { (self.body) }
        }
    }
}

/// The keyboard heat map as a file. `filter` says in words which playing it shows.
pub fn wear(wear: &Wear, pianos: &[PianoState], filter: &str, wording: Wording) -> String {
    // On the keys of several pianos together, a mark would not say whose it is.
    let hints = if let [only] = pianos { only.hints.as_slice() } else { &[] };
    let title = format!("Wear: {} key presses", count(wear.presses()));
    let mut notes = Vec::from_iter(phrases::pedals(wear).map(|pedals| format!("Pedals: {pedals}")));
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

/// Rows of figures under a heading, on a card of their own so that any background will do.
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

/// A row of colour swatches, each followed by its words, which may be none.
pub(super) fn legend(lead: &str, entries: &[(String, String)]) -> Figure {
    const SWATCH: f64 = 14.0;
    let width_of =
        |words: &str| if words.is_empty() { 0.0 } else { text_width(words) + SWATCH * 0.7 };
    let mut left = width_of(lead);
    let body = html! {
        (text("", 0.0, 14.0, lead))
        @for (class, words) in entries {
            (rect(class, [left, 3.0, SWATCH, SWATCH], 3.0))
            @if !words.is_empty() { (text("", left + SWATCH + 5.0, 14.0, words)) }
            ({ left += SWATCH + 2.0 + width_of(words); "" })
        }
    };
    Figure { class: "legend", width: left, height: 20.0, label: "Legend".into(), body }
}

/// No font is at hand to measure with, so this errs on the side of a wide one.
fn text_width(words: &str) -> f64 {
    let width = |letter| match letter {
        ' ' | ',' | '.' | 'f' | 'i' | 'l' | 'r' | 't' => 4.6,
        '%' | '+' | '<' | '>' | 'm' | 'w' => 12.4,
        _ => 8.3,
    };
    words.chars().map(width).sum()
}

fn shortened(words: &str, width: f64) -> String {
    let mut ends = words.char_indices().map(|(at, _)| at);
    match ends.find(|&end| text_width(&words[..end]) > width) {
        Some(end) => format!("{}…", &words[..end]),
        None => words.into(),
    }
}

/// The legend of the shades `{class}1` to `{class}{steps}`.
fn ramp(class: &str, steps: usize, least: &str, most: &str) -> Figure {
    let entry = |step| (format!("{class}{step}"), if step == steps { most } else { "" }.to_owned());
    legend(least, &(1..=steps).map(entry).collect::<Vec<_>>())
}

/// A tenth of a pixel is exact enough, and keeps the page small.
fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

fn rect(class: &str, [x, y, width, height]: [f64; 4], radius: f64) -> Markup {
    let radius = (radius > 0.0).then(|| px(radius));
    html! { rect class=(class) x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) rx=[radius] {} }
}

fn text(class: &str, x: f64, y: f64, words: &str) -> Markup {
    html! { text class=[(!class.is_empty()).then_some(class)] x=(px(x)) y=(px(y)) { (words) } }
}

fn rule(class: &str, left: f64, right: f64, y: f64) -> Markup {
    html! { path class=(class) d={ "M" (px(left)) " " (px(y)) "H" (px(right)) } {} }
}

/// A column of parts, each a class and a height, standing on `floor`.
fn stack(left: f64, width: f64, floor: f64, parts: &[(&str, f64)]) -> Markup {
    let tops = parts.iter().scan(floor, |top, &(class, height)| {
        *top -= height;
        Some((class, *top, height))
    });
    html! {
        @for (class, top, height) in tops {
            @if px(height) > 0.0 { (rect(class, [left, top, width, height], 0.0)) }
        }
    }
}
