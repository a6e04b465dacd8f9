//! A hand seen from above, each finger shaded by its presses under a bar for its travel.
//!
//! The bar has two parts, striking and carried. The whole distance stands above it, and the striking
//! part below.

use maud::html;

use super::{COOL_STEPS, Figure, px, rect, rule, stack, text};
use crate::model::{Hand, Travel};
use crate::render::phrases::{self, Wording};
use crate::render::scale::Scale;

pub const KEY: &str =
    "Bars show travel: dark to strike a key, pale when carried. Fingers are shaded by presses.";

const WIDTH: f64 = 320.0;
const HEIGHT: f64 = 352.0;
const BAR_FLOOR: f64 = 106.0;
const BAR_HEIGHT: f64 = 86.0;
const BAR_WIDTH: f64 = 28.0;

/// The right hand's fingers from the thumb: knuckle, tip and thickness. The left is its mirror.
const FINGERS: [([f64; 2], [f64; 2], f64); 5] = [
    ([118.0, 284.0], [50.0, 222.0], 31.0),
    ([132.0, 236.0], [106.0, 158.0], 28.0),
    ([164.0, 232.0], [162.0, 143.0], 28.0),
    ([194.0, 236.0], [217.0, 156.0], 27.0),
    ([218.0, 250.0], [270.0, 192.0], 24.0),
];
const PALM: &str = "M112 228Q168 204 222 230Q236 238 234 256C231 282 222 300 212 318\
    Q170 330 130 318C120 308 104 298 94 284Q92 268 104 262Q114 252 112 228Z";

pub fn hand(travel: &Travel, hand: Hand, wording: Wording) -> Figure {
    let scale = Scale::of_fingers(travel);
    let busiest = Scale { top: travel.fingers.iter().map(|work| work.presses).max().unwrap_or(0) };
    let across = |x: f64| if hand == Hand::Left { WIDTH - x } else { x };
    let mirror = (hand == Hand::Left).then(|| format!("matrix(-1 0 0 1 {WIDTH} 0)"));
    let label = wording.hand(travel, hand);
    let body = html! {
        (rule("axis", 20.0, WIDTH - 20.0, BAR_FLOOR))
        @for work in travel.fingers.iter().filter(|work| work.finger.hand() == hand) {
            @let digit = work.finger.digit();
            @let ([knuckle_x, knuckle_y], [tip_x, tip_y], thickness) = FINGERS[usize::from(digit) - 1];
            @let (knuckle_x, tip_x) = (across(knuckle_x), across(tip_x));
            @let step = busiest.step(work.presses, COOL_STEPS);
            @let [height, striking] = [work.distance, work.striking].map(|it| scale.share(it.0) * BAR_HEIGHT);
            @let (run, rise) = (tip_x - knuckle_x, knuckle_y - tip_y);
            @let distance = wording.distance(work.distance);
            g.item data-finger=(work.finger.number()) data-presses=(work.presses)
                data-inches=(work.distance) data-striking-inches=(work.striking) {
                title {
                    (hand.name()) " " (phrases::finger(work.finger)) ": " (distance)
                    "\n" (wording.distance(work.striking)) " striking, " (wording.distance(work.carried())) " carried"
                    "\n" (phrases::presses(work.presses))
                }
                (stack(tip_x - BAR_WIDTH / 2.0, BAR_WIDTH, BAR_FLOOR, &[("heat6", striking), ("heat2", height - striking)]))
                (text("middle tiny", tip_x, BAR_FLOOR - height - 7.0, &distance))
                (text("middle strong tiny", tip_x, BAR_FLOOR + 14.0, &wording.distance(work.striking)))
                g transform={ "rotate(" (px(run.atan2(rise).to_degrees())) " " (tip_x) " " (tip_y) ")" } {
                    @let (radius, length) = (thickness / 2.0, run.hypot(rise));
                    @let shape = [tip_x - radius, tip_y - radius, thickness, length + radius];
                    (rect(&format!("finger cool{step}"), shape, radius))
                }
                (text(&format!("middle on-cool{step}"), tip_x, tip_y + 5.0, &digit.to_string()))
            }
        }
        path.palm d=(PALM) transform=[mirror] {}
        (text("middle strong", across(170.0), HEIGHT - 6.0, &label))
    };
    Figure { class: "hand", width: WIDTH, height: HEIGHT, label, body }
}
