//! Tempo marks, and the tempo that they give each bar as it is played.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::passes::Passes;
use super::printed::{PrintedBar, TempoMark};
use super::tree::Element;
use super::unfold::Step;
use super::{directions, values, words};
use crate::formats::calendar::pattern;
use crate::model::{Metre, Micros, Quarters, TempoMap, Ticks};

/// In quarter notes a minute. A tempo outside it is a slip, or a trick of playback.
const TEMPO_RANGE: std::ops::RangeInclusive<f64> = 4.0..=2000.0;
/// Enough for a change on every sixteenth note, as in a drawn ritardando.
const MOST_IN_A_BAR: usize = 64;
/// What the beat of a metronome mark is called, and its length. The letters are the keys on which
/// older music fonts have those notes.
const BEATS: [(&str, f64); 5] = [
    ("whole|w|semibreve|ganze|ronde|redonda", 4.0),
    ("half|h|minim|halbe|blanche|blanca", 2.0),
    ("quarter|q|crotchet|viertel|noire|negra", 1.0),
    ("eighth|e|quaver|achtel|croche|corchea", 0.5),
    ("sixteenth|x|semiquaver", 0.25),
];
const NUMBER: &str = r"(?:(?:c|ca|circa|approx|about|env)\.? *|~ *)?(?<count>\d+(?:[.,]\d+)?)";

/// Marks that name their beat, as `♩. = c. 60` does, and then those that leave it to the metre.
static MARKS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let beats = BEATS.map(|(names, _)| names).join("|");
    let beat = format!(r"\b(?<dotted>dotted )?(?<beat>{beats})(?:[ -]note)? *(?<dots>[. ]*|k|d)");
    [
        pattern(&format!(r"{beat}[=≈] *{NUMBER}(?:[^/\d]|$)")),
        pattern(&format!(
            r"(?:\b(?:m\.? ?m\.?|bpm|tempo) *[=:]|\b(?:m\. ?m\.|bpm)|(?:^|\() *=) *{NUMBER}"
        )),
        pattern(r"\b(?<count>\d+(?:[.,]\d+)?)(?: *[-–] *\d+)? *bpm\b"),
    ]
});

/// The tempo that a `direction` or `sound` sets.
pub fn read(element: Element, place: Quarters, metre: Metre) -> Option<TempoMark> {
    let sane = |per_minute: &f64| TEMPO_RANGE.contains(per_minute);
    let played = directions::sounds(element).find_map(|sound| {
        Some((sound.attribute("tempo")?.parse().ok().filter(sane)?, Passes::of(sound)))
    });
    let printed = || metronome(element).or_else(|| worded(element, metre)).filter(sane);
    let (per_minute, passes) = played.or_else(|| Some((printed()?, Passes::ANY)))?;
    let quarter = Micros::from_secs_f64(60.0 / per_minute);
    Some(TempoMark { place, quarter, is_played: played.is_some(), passes })
}

fn metronome(element: Element) -> Option<f64> {
    let mark = element.descendants().find(|detail| detail.name() == "metronome")?;
    // It may be worded, as in "c. 108-112".
    let text = mark.child("per-minute")?.text();
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let count: f64 = numbers.find_map(|n| n.trim_matches('.').parse().ok())?;
    let units = std::iter::once(mark).chain(mark.all("beat-unit-tied"));
    let beat: Option<f64> =
        units.map(|unit| values::written(unit, "beat-unit", "beat-unit-dot")).sum();
    Some(count * beat?)
}

fn worded(element: Element, metre: Metre) -> Option<f64> {
    let text = words::pieces(element).join(" ");
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mark = MARKS.iter().find_map(|mark| mark.captures(&text))?;
    let part = |name| mark.name(name).map_or("", |found| found.as_str());
    let named = BEATS.iter().find(|(names, _)| names.split('|').any(|name| name == part("beat")));
    let dots = part("dots").replace(' ', "").len() + usize::from(!part("dotted").is_empty());
    let beat = named.map_or(metre.beat_length().as_f64(), |&(_, beat)| values::dotted(beat, dots));
    Some(beat * part("count").replace(',', ".").parse::<f64>().ok()?)
}

/// A jump back returns to the tempo that its bar had before. A jump ahead takes up the tempo that
/// the bars in between have set.
pub fn map(printed: &[PrintedBar], order: &[Step]) -> TempoMap {
    // For each bar, the last mark before it that holds on every pass, and the bar of that mark.
    let mut on_page = vec![None];
    for (at, bar) in printed.iter().enumerate() {
        let last = bar.tempos.iter().rfind(|mark| mark.passes == Passes::ANY);
        on_page.push(last.map(|mark| (at, mark.quarter)).or(on_page[at]));
    }
    let mut entered = vec![None; printed.len()];
    let (mut quarter, mut start, mut next) = (TempoMap::DEFAULT_QUARTER, Quarters::ZERO, 0);
    let mut tempos = Vec::new();
    for &Step { at, pass } in order {
        let earlier = entered[at].filter(|_| at < next);
        let skipped = on_page[at].filter(|&(bar, _)| bar >= next || at < next);
        quarter = earlier.or(skipped.map(|(_, quarter)| quarter)).unwrap_or(quarter);
        entered[at] = Some(quarter);
        tempos.push((Ticks(start.0), quarter));
        let PrintedBar { tempos: ref marks, length, .. } = printed[at];
        for mark in marks.iter().take(MOST_IN_A_BAR).filter(|mark| mark.passes.has(pass)) {
            quarter = mark.quarter;
            tempos.push((Ticks((start + mark.place.min(length)).0), quarter));
        }
        (start, next) = (start + length, at + 1);
    }
    TempoMap::new(Quarters::PARTS, tempos, Vec::new())
}
