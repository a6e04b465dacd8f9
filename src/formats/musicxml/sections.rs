//! Gives each bar its signs, and divides a bar where the music repeats, leaves or enters within it.
//!
//! The parts of a divided bar keep its number, as they do where an engraver has divided it. After
//! this step every sign stands at a bar line.

use std::mem::take;

use super::printed::{PrintedBar, ROUNDING};
use super::signs::{PlacedSign, Sign, Source};
use crate::model::Quarters;

pub fn divide(measures: Vec<PrintedBar>) -> Vec<PrintedBar> {
    let upbeat = measures.first().map(|first| first.length);
    let mut bars: Vec<PrintedBar> = Vec::with_capacity(measures.len());
    let mut opens_repeat = false;
    for mut measure in measures {
        let mut signs = take(&mut measure.placed_signs);
        // The more exact signs are added later, and so replace the others.
        signs.sort_by_key(|placed| placed.source);
        let (cuts, first, length) = (cuts(&measure, &signs, upbeat), bars.len(), measure.length);
        bars.extend(split(measure, &cuts));
        bars[first].signs.repeat_start = take(&mut opens_repeat);
        for PlacedSign { sign, place, .. } in signs {
            let opens = matches!(
                sign,
                Sign::RepeatStart
                    | Sign::EndingStart(_)
                    | Sign::Segno(_)
                    | Sign::Coda(_)
                    | Sign::Trio
            );
            let section = cuts.partition_point(|&cut| cut < place || opens && cut == place);
            let start = section.checked_sub(1).map_or(Quarters::ZERO, |before| cuts[before]);
            match sign {
                Sign::RepeatStart if place >= length => opens_repeat = true,
                Sign::RepeatEnd(_) if place == Quarters::ZERO => {
                    if let Some(before) = bars[..first].last_mut() {
                        before.signs.add(sign, place);
                    }
                }
                sign => bars[first + section].signs.add(sign, place - start),
            }
        }
    }
    bars
}

/// The places at which a measure is divided, in order.
///
/// A sign on a bar line divides it there. Any other sign belongs to a bar line within the measure
/// if there is one on its side. Failing that, it divides the measure only between notes, and only
/// if it is a playback mark or a segno, or if what follows it is an upbeat. Words are put wherever
/// they fit, so `Fine` over the last note must not cut that note off.
fn cuts(measure: &PrintedBar, signs: &[PlacedSign], upbeat: Option<Quarters>) -> Vec<Quarters> {
    let is_within = |place: Quarters| ROUNDING < place && place < measure.length - ROUNDING;
    let on_lines = signs.iter().filter(|placed| placed.source == Source::BarLine);
    let mut lines: Vec<_> = on_lines.map(|placed| placed.place).collect();
    lines.retain(|&place| is_within(place));
    lines.sort_unstable();
    if lines.is_empty() && !signs.iter().any(|placed| is_within(placed.place)) {
        return Vec::new();
    }
    // Each start of a note, with the latest end of any note up to it.
    let mut starts: Vec<_> =
        measure.notes.iter().map(|note| (note.start, note.start + note.length)).collect();
    starts.sort_unstable();
    (1..starts.len()).for_each(|at| starts[at].1 = starts[at].1.max(starts[at - 1].1));
    let has_jump = signs.iter().any(|placed| matches!(placed.sign, Sign::Jump(..)));

    let cut = |&PlacedSign { ref sign, place, source }: &PlacedSign| {
        let place = place.min(measure.length);
        let before = starts.partition_point(|&(start, _)| start + ROUNDING < place);
        let (last_start, last_end) = starts[..before].last().copied().unwrap_or_default();
        let is_gap = before < starts.len() && last_end <= place + ROUNDING;
        let rest = measure.length - place;
        let is_upbeat = rest < place - last_start || Some(rest) == upbeat;
        let is_played = source == Source::Playback;
        let line_after = lines.get(lines.partition_point(|&line| line < place)).copied();
        let line_before = lines[..lines.partition_point(|&line| line <= place)].last().copied();
        let (line, is_exact) = match sign {
            Sign::Line | Sign::Count(_) | Sign::WithRepeats | Sign::Mention => return None,
            _ if source == Source::BarLine => return Some(place),
            Sign::Fine(_) => (line_after, is_played || is_upbeat),
            Sign::ToCoda(..) => (line_after, is_played),
            Sign::Jump(..) => (line_after, is_played && is_upbeat),
            Sign::Segno(_) => (line_before, is_played || !has_jump),
            _ => (line_before, is_played),
        };
        line.or((is_exact && is_gap).then_some(place))
    };
    let mut cuts: Vec<_> = signs.iter().filter_map(cut).filter(|&cut| is_within(cut)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// A note that is held over a cut stays whole, in the section where it starts.
fn split(measure: PrintedBar, cuts: &[Quarters]) -> Vec<PrintedBar> {
    if cuts.is_empty() {
        return vec![measure];
    }
    let edges = [&[Quarters::ZERO], cuts, &[measure.length]].concat();
    let section = |edges: &[Quarters]| PrintedBar {
        length: edges[1] - edges[0],
        ..PrintedBar::new(measure.label.clone(), measure.metre)
    };
    let mut sections: Vec<_> = edges.windows(2).map(section).collect();
    let holding = |place: &mut Quarters| {
        let section = cuts.partition_point(|&cut| cut <= *place + ROUNDING);
        *place = (*place - edges[section]).max(Quarters::ZERO);
        section
    };
    for mut note in measure.notes {
        sections[holding(&mut note.start)].notes.push(note);
    }
    for mut mark in measure.tempos {
        sections[holding(&mut mark.place)].tempos.push(mark);
    }
    for mut harmony in measure.harmonies {
        sections[holding(&mut harmony.start)].harmonies.push(harmony);
    }
    for end in measure.fermatas {
        let section = cuts.partition_point(|&cut| cut < end);
        sections[section].fermatas.push(end - edges[section]);
    }
    sections
}
