//! Finds the signs in `direction`, `sound` and `barline` elements.

use super::passes::{self, Passes};
use super::signs::{Jump, PlacedSign, Repeat, Sign, Source};
use super::tree::Element;
use super::words;
use crate::model::Quarters;

/// A place that is the end of any bar.
const END: Quarters = Quarters(i64::MAX);

/// The signs of a `direction` or `sound`. Its playback marks overrule its words and symbols.
pub fn signs(element: Element, place: Quarters) -> Vec<PlacedSign> {
    let played: Vec<Sign> = sounds(element).flat_map(of_sound).collect();
    let mut printed = words::signs(element);
    if !played.is_empty() {
        printed.retain(|sign| matches!(sign, Sign::Trio | Sign::WithRepeats | Sign::Count(_)));
    }
    // A direction that is drawn to the right of its note does not say where it takes effect.
    let is_shifted = element.child("offset").and_then(Element::number).is_some_and(|by| by > 0.0);
    let source = if is_shifted { Source::Print } else { Source::Playback };
    let printed = printed.into_iter().map(|sign| PlacedSign { sign, place, source: Source::Print });
    printed.chain(played.into_iter().map(|sign| PlacedSign { sign, place, source })).collect()
}

/// The signs of a `barline`. Whatever it says of its location, it is within the bar if its voice
/// has begun and `goes_on`.
pub fn barline_signs(barline: Element, cursor: Quarters, goes_on: bool) -> Vec<PlacedSign> {
    let is_within = barline.is("location", "middle") || goes_on && cursor > Quarters::ZERO;
    let [is_left, is_right] = ["left", "right"].map(|side| barline.is("location", side));
    let details = barline.children().filter_map(of_barline_detail);
    let placed = |sign: Sign| {
        let is_at_start = match sign {
            Sign::RepeatStart => !is_right,
            Sign::EndingStart(_) => true,
            Sign::EndingStop => false,
            Sign::Segno(_) | Sign::Coda(_) => is_left || !is_right && cursor == Quarters::ZERO,
            _ => is_left,
        };
        let side = if is_at_start { Quarters::ZERO } else { END };
        PlacedSign { sign, place: if is_within { cursor } else { side }, source: Source::BarLine }
    };
    details.chain(is_within.then_some(Sign::Line)).map(placed).collect()
}

fn of_barline_detail(detail: Element) -> Option<Sign> {
    Some(match detail.name() {
        "repeat" if detail.is("direction", "forward") => Sign::RepeatStart,
        "repeat" if detail.is("direction", "backward") => {
            let times = detail.attribute("times").and_then(|times| times.parse::<f64>().ok());
            let after_jump = detail.is("after-jump", "yes");
            Sign::RepeatEnd(Repeat { times: times.map(|times| times as u32), after_jump })
        }
        "ending" if detail.is("type", "start") => {
            let numbers = passes::listed(&detail.attribute("number").unwrap_or_default());
            let printed = || passes::listed(&detail.text());
            Sign::EndingStart(if numbers.is_empty() { printed() } else { numbers })
        }
        "ending" => Sign::EndingStop,
        "segno" => Sign::Segno(String::new()),
        "coda" => Sign::Coda(String::new()),
        _ => return None,
    })
}

fn of_sound(sound: Element) -> Vec<Sign> {
    let passes = Passes::of(sound);
    let value = |name| Some(sound.attribute(name).filter(|value| value != "no")?.into_owned());
    let signs = [
        value("segno").map(Sign::Segno),
        value("coda").map(Sign::Coda),
        value("tocoda").map(|name| Sign::ToCoda(name, passes)),
        value("dalsegno").map(|name| Sign::Jump(Jump::DalSegno(name), passes)),
        value("dacapo").map(|_| Sign::Jump(Jump::DaCapo, passes)),
        value("fine").map(|_| Sign::Fine(passes)),
        value("forward-repeat").map(|_| Sign::RepeatStart),
    ];
    signs.into_iter().flatten().collect()
}

pub fn sounds(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::once(element).chain(element.children()).filter(|element| element.name() == "sound")
}
