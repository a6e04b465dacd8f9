//! Pictures of reports, for the page and as files of their own.
//!
//! Every colour comes from a class in `figures.css`, and every value has a `<title>` for hovering.

pub mod bars;
pub(super) mod calendar;
mod files;
pub(super) mod hands;
pub(super) mod keyboard;
mod roll;
pub(super) mod trend;

use maud::{Markup, html};

pub use files::{travel, wear};
pub use roll::roll;

pub const STYLE: &str = include_str!("figures.css");

/// The shades `heat1` to `heat7` and `cool1` to `cool4` of the style sheet.
const HEAT_STEPS: usize = 7;
const COOL_STEPS: usize = 4;

/// A drawing with its own coordinates.
pub struct Figure {
    class: &'static str,
    width: f64,
    height: f64,
    /// What a screen reader says.
    label: String,
    body: Markup,
}

impl Figure {
    /// The drawing as an element of a page, which scales it to fit.
    pub fn inline(&self) -> Markup {
        html! {
            svg class={ "figure " (self.class) } viewBox={ "0 0 " (px(self.width)) " " (px(self.height)) }
                role="img" aria-label=(self.label) { (self.body) }
        }
    }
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

/// Estimates the width of text. The reader's font is unknown, so this assumes a wide one.
fn text_width(words: &str) -> f64 {
    let width = |letter| match letter {
        ' ' | ',' | '.' | 'f' | 'i' | 'l' | 'r' | 't' => 4.6,
        '%' | '+' | '<' | '>' | 'm' | 'w' => 12.4,
        _ => 8.3,
    };
    words.chars().map(width).sum()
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
