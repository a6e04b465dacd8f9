//! The keyboard as a heat map, under a bar for each key that is split by loudness.

use maud::{Markup, html};

use super::{Figure, HEAT_STEPS, legend, px, ramp, rect, rule, stack, text};
use crate::model::{Hint, Key, KeyWear, Wear};
use crate::render::phrases::{self, BANDS, Wording};
use crate::render::scale::Scale;
use crate::render::words::count;

const WIDTH: f64 = 936.0;
/// A short keyboard is centred rather than stretched beyond this.
const WIDEST_KEY: f64 = 28.0;
const BLACK_WIDTH: f64 = 0.66;
const BLACK_LENGTH: f64 = 0.62;
/// Only the tip of a black key is coloured, within a rim, so that it still looks like one.
const BLACK_TIP: f64 = 0.45;
const BLACK_RIM: f64 = 1.6;

const BAR_FLOOR: f64 = 150.0;
const BAR_HEIGHT: f64 = 122.0;
const KEY_TOP: f64 = 158.0;
const KEY_LENGTH: f64 = 104.0;
const LABEL_ROOM: f64 = 30.0;

/// Where the keys of one keyboard lie.
struct KeyLayout {
    low: f64,
    left: f64,
    white: f64,
    top: f64,
    length: f64,
    scale: Scale,
}

impl KeyLayout {
    fn new(wear: &Wear, top: f64, length: f64) -> Self {
        let inches = |key: Option<&KeyWear>| key.map_or(0.0, |wear| wear.key.position().inches());
        let (low, high) = (inches(wear.keys.first()), inches(wear.keys.last()));
        let whites = high - low + 1.0;
        let white = (WIDTH / whites).min(WIDEST_KEY);
        let left = (WIDTH - white * whites) / 2.0;
        Self { low, left, white, top, length, scale: Scale::of_keys(wear) }
    }

    fn centre(&self, key: Key) -> f64 {
        self.left + (key.position().inches() - self.low + 0.5) * self.white
    }

    fn key(&self, wear: &KeyWear) -> Markup {
        let step = self.scale.step(wear.presses, HEAT_STEPS);
        let centre = self.centre(wear.key);
        let shape = |width: f64, length| [centre - width / 2.0, self.top, width, length];
        if !wear.key.is_black() {
            return rect(&format!("white heat{step}"), shape(self.white, self.length), 3.0);
        }
        let (width, length) = (self.white * BLACK_WIDTH, self.length * BLACK_LENGTH);
        let (inner, tip) = (width - 2.0 * BLACK_RIM, length * BLACK_TIP);
        let inlay = [centre - inner / 2.0, self.top + length - BLACK_RIM - tip, inner, tip];
        html! {
            (rect("black", shape(width, length), 2.0))
            @if step > 0 { (rect(&format!("heat{step}"), inlay, 1.0)) }
        }
    }

    fn bar(&self, wear: &KeyWear) -> Markup {
        let height = |presses| self.scale.share(presses) * BAR_HEIGHT;
        let parts = std::iter::zip(BAND_CLASSES, wear.bands().map(height)).collect::<Vec<_>>();
        let (centre, width) = (self.centre(wear.key), self.white * 0.42);
        html! {
            (rect("reach", [centre - self.white / 4.0, 0.0, self.white / 2.0, BAR_FLOOR], 0.0))
            (stack(centre - width / 2.0, width, BAR_FLOOR, &parts))
        }
    }

    /// The felt above the keys, and beneath them the names of the Cs and a mark for each hint.
    fn felt_and_labels(&self, wear: &Wear, hints: &[Hint], wording: Wording) -> Markup {
        let bottom = self.top + self.length;
        let is_clear =
            |key: Key| hints.iter().all(|hint| hint.key.number().abs_diff(key.number()) > 1);
        html! {
            (rect("felt", [self.left - 0.5, self.top - 3.0, WIDTH - 2.0 * self.left + 1.0, 6.0], 1.0))
            @for key in wear.keys.iter().map(|wear| wear.key) {
                @if key.is_c() && is_clear(key) {
                    (text("middle", self.centre(key), bottom + 22.0, &wording.key(key)))
                }
            }
            @for hint in hints {
                path.hint d={ "M" (px(self.centre(hint.key))) " " (px(bottom + 6.0)) "l8 15h-16z" } {
                    title { (wording.hint(hint)) }
                }
            }
        }
    }
}

const BAND_CLASSES: [&str; 4] = ["soft", "medium", "loud", "unknown"];

/// Black keys last, since they lie on top.
fn in_drawing_order(wear: &Wear) -> impl Iterator<Item = &KeyWear> {
    let of_colour = |black| wear.keys.iter().filter(move |wear| wear.key.is_black() == black);
    of_colour(false).chain(of_colour(true))
}

fn presses(wear: &KeyWear, wording: Wording) -> String {
    format!("{}: {}", wording.key(wear.key), phrases::presses(wear.presses))
}

fn details(wear: &KeyWear, wording: Wording) -> String {
    let mut lines = vec![presses(wear, wording)];
    let bands = std::iter::zip(wear.bands(), BANDS).filter(|&(presses, _)| presses > 0);
    lines.extend(bands.map(|(presses, band)| format!("{} {band}", count(presses))));
    if wear.since_service != wear.presses {
        lines.push(format!("{} since its last service", count(wear.since_service)));
    }
    lines.join("\n")
}

pub fn with_bars(wear: &Wear, hints: &[Hint], wording: Wording) -> Figure {
    let layout = KeyLayout::new(wear, KEY_TOP, KEY_LENGTH);
    let busiest = wear.most_used().into_iter().next();
    let body = html! {
        @for share in [0.5, 1.0] {
            (rule("grid", layout.left, WIDTH - layout.left, BAR_FLOOR - share * BAR_HEIGHT))
        }
        @for key in in_drawing_order(wear) {
            g.item data-key=(key.key.number()) data-presses=(key.presses) {
                title { (details(key, wording)) }
                (layout.bar(key))
                (layout.key(key))
            }
        }
        (layout.felt_and_labels(wear, hints, wording))
        @if let Some(key) = busiest {
            @let centre = layout.centre(key.key).clamp(WIDTH / 6.0, WIDTH * 5.0 / 6.0);
            (text("middle strong", centre, BAR_FLOOR - BAR_HEIGHT - 8.0, &presses(key, wording)))
        }
    };
    figure(&layout, body)
}

/// The keys without their bars, for a page that shows several pianos.
pub fn slim(wear: &Wear, hints: &[Hint], wording: Wording) -> Figure {
    let layout = KeyLayout::new(wear, 3.0, KEY_LENGTH * 0.6);
    let body = html! {
        @for key in in_drawing_order(wear) {
            g.item { title { (presses(key, wording)) } (layout.key(key)) }
        }
        (layout.felt_and_labels(wear, hints, wording))
    };
    figure(&layout, body)
}

fn figure(layout: &KeyLayout, body: Markup) -> Figure {
    let label = "Keyboard coloured by the presses of each key".into();
    let height = layout.top + layout.length + LABEL_ROOM;
    Figure { class: "keyboard", width: WIDTH, height, label, body }
}

pub fn legends(wear: &Wear) -> Vec<Figure> {
    let top = Scale::of_keys(wear).top;
    if top == 0 {
        return Vec::new();
    }
    let mut legends = vec![ramp("heat", HEAT_STEPS, "few", &phrases::presses(top))];
    let [soft, medium, loud, _] = wear.bands();
    if soft + medium + loud > 0 {
        let bands = BAND_CLASSES.into_iter().zip(BANDS).zip(wear.bands());
        let used = bands.filter(|&(_, presses)| presses > 0).map(|((class, band), presses)| {
            (class.to_owned(), format!("{band} {}", phrases::percent(presses, wear.presses())))
        });
        legends.push(legend("", &used.collect::<Vec<_>>()));
    }
    legends
}
