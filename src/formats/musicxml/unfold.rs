//! The order in which printed bars are played: repeats, endings, D.C., D.S., Fine and Coda.

use std::collections::HashMap;

use super::directions::{Jump, Landmark, Repeat};
use super::printed::PrintedBar;
use crate::formats::FormatError;

/// How many bars repeats may add to those that are printed.
const MOST_ADDED_BARS: usize = 20_000;

/// What happens at one printed bar, with every sign resolved to the index of a bar.
#[derive(Clone, Default)]
struct BarPlan {
    ending: Option<Ending>,
    repeat: Option<(usize, Repeat)>,
    jump: Option<usize>,
    to_coda: Option<usize>,
}

#[derive(Clone)]
struct Ending {
    /// The first bar of the passage that it ends.
    passage: usize,
    passes: Vec<u32>,
    /// The bar after it.
    end: usize,
    /// It is the one to take when repeats are passed over, after a D.C. or D.S.
    is_exit: bool,
}

/// Indices of `bars`, in playing order.
pub fn order(bars: &[PrintedBar], warnings: &mut Vec<String>) -> Result<Vec<usize>, FormatError> {
    let mut plans = vec![BarPlan::default(); bars.len()];
    plan_repeats(bars, &mut plans);
    plan_jumps(bars, &mut plans, warnings);
    let mut order = Vec::new();
    let mut passes = vec![1; bars.len()];
    // The bar of the D.C. or D.S. that is being obeyed.
    let mut jumped_from: Option<usize> = None;
    let retakes = plans.iter().any(|plan| plan.repeat.is_some_and(|(_, sign)| sign.after_jump));
    let (mut at, mut is_repeating) = (0, false);
    for _ in 0..=bars.len() + MOST_ADDED_BARS {
        let Some(plan) = plans.get_mut(at) else { return Ok(order) };
        jumped_from = jumped_from.filter(|&from| at <= from);
        if !std::mem::take(&mut is_repeating) {
            passes[at] = 1;
        }
        let skips_repeats = jumped_from.is_some() && !retakes;
        if let Some(ending) = &plan.ending {
            let is_due = ending.passes.contains(&passes[ending.passage]);
            if !(if skips_repeats { ending.is_exit } else { is_due }) {
                at = ending.end;
                continue;
            }
        }
        order.push(at);
        let repeat = plan.repeat.filter(|&(to, sign)| {
            passes[to] < sign.times && (jumped_from.is_none() || sign.after_jump)
        });
        at = if let Some((to, _)) = repeat {
            passes[to] += 1;
            is_repeating = true;
            to
        } else if let Some(from) = jumped_from.filter(|_| bars[at].signs.fine) {
            // Whatever is printed after the jump is another movement.
            from + 1
        } else if let Some(coda) = plan.to_coda.take_if(|_| jumped_from.is_some()) {
            coda
        } else if let Some(to) = plan.jump.take() {
            jumped_from = Some(at);
            to
        } else {
            at + 1
        };
    }
    Err(too_long(format!("add more than {MOST_ADDED_BARS} bars")))
}

pub fn too_long(excess: String) -> FormatError {
    FormatError::new(format!("the repeats {excess}; mend them, or add the score with --no-repeats"))
}

/// Whether the bar numbers start again here.
fn starts_movement(bars: &[PrintedBar], at: usize) -> bool {
    let number = |at: usize| bars[at].label.parse::<u32>().ok();
    at == 0 || number(at).is_some_and(|n| n <= 1) && number(at - 1).is_some_and(|n| n > 1)
}

fn starts_repeat(bars: &[PrintedBar], at: usize) -> bool {
    bars[at].signs.repeat_start || at > 0 && bars[at - 1].signs.repeat_start_after
}

fn repeat_end(bars: &[PrintedBar], at: usize) -> Option<Repeat> {
    bars[at].signs.repeat_end.or_else(|| bars.get(at + 1)?.signs.repeat_end_before)
}

fn plan_repeats(bars: &[PrintedBar], plans: &mut [BarPlan]) {
    let mut open: Vec<usize> = Vec::new();
    // Where a repeat with no start sign goes back to.
    let mut section = 0;
    for at in 0..bars.len() {
        if starts_movement(bars, at) {
            section = at;
            open.clear();
        }
        if bars[at].signs.ending.is_some() && plans[at].ending.is_none() {
            let passage = open.pop().unwrap_or(section);
            section = plan_endings(bars, plans, at, passage);
        }
        if starts_repeat(bars, at) {
            open.push(at);
        }
        if let Some(sign) = repeat_end(bars, at).filter(|_| plans[at].repeat.is_none()) {
            plans[at].repeat = Some((open.pop().unwrap_or(section.min(at)), sign));
            section = at + 1;
        }
    }
}

/// Plans the run of endings that starts at `first`, and returns the bar after it.
fn plan_endings(bars: &[PrintedBar], plans: &mut [BarPlan], first: usize, passage: usize) -> usize {
    let mut starts = Vec::new();
    let (mut at, mut latest_pass) = (first, 0u32);
    while let Some(printed) = bars.get(at).and_then(|bar| bar.signs.ending.as_ref()) {
        let in_order = printed.iter().any(|&pass| pass > latest_pass) || printed.len() > 1;
        let passes = if in_order { printed.clone() } else { vec![latest_pass.saturating_add(1)] };
        latest_pass = passes.iter().copied().fold(latest_pass, u32::max);
        let last = last_bar_of_ending(bars, at, at == first);
        let repeat = repeat_end(bars, last).filter(|_| at == first || !starts_repeat(bars, at));
        // The endings' numbers say how often the passage is played.
        plans[last].repeat = repeat.map(|sign| (passage, Repeat { times: u32::MAX, ..sign }));
        plans[at].ending = Some(Ending { passage, passes, end: last + 1, is_exit: false });
        starts.push(at);
        at = last + 1;
        if repeat.is_none() && bars[last].signs.jump.is_none() {
            break;
        }
    }
    let fine = (first..at).find(|&bar| bars[bar].signs.fine).unwrap_or(at);
    let exit = starts.iter().copied().rfind(|&start| start <= fine).unwrap_or(first);
    let leads_back = |start: usize| {
        let last = plans[start].ending.as_ref().map_or(start, |ending| ending.end - 1);
        plans[last].repeat.is_some() || bars[last].signs.jump.is_some()
    };
    let is_exit = fine < at || !leads_back(exit);
    if !leads_back(first) {
        // A bracket with no way back: its bars would otherwise never be played.
        plans[first].ending = None;
    } else if let Some(ending) = &mut plans[exit].ending {
        ending.is_exit = is_exit;
    }
    at
}

/// Brackets are often drawn shorter than their endings, or never closed.
fn last_bar_of_ending(bars: &[PrintedBar], start: usize, is_first: bool) -> usize {
    let opens_ending = |at: usize| bars.get(at).is_some_and(|bar| bar.signs.ending.is_some());
    let mut reach = (start..bars.len())
        .take_while(|&at| at == start || !opens_ending(at) && !starts_repeat(bars, at));
    let stop = reach.clone().find(|&at| bars[at].signs.ending_stops);
    let turn = reach.find(|&at| repeat_end(bars, at).is_some() || bars[at].signs.jump.is_some());
    turn.filter(|&at| is_first || opens_ending(at + 1)).or(stop).unwrap_or(start)
}

fn plan_jumps(bars: &[PrintedBar], plans: &mut [BarPlan], warnings: &mut Vec<String>) {
    // A sign at the very end of a bar marks the next one.
    let marked = |at: usize, sign: &Landmark| at + usize::from(sign.place >= bars[at].length);
    // The nearest sign of each name so far; the empty name stands for any.
    let mut nearest: HashMap<&str, usize> = HashMap::new();
    let (mut movement, mut unanswered) = (0, None);
    for (at, bar) in bars.iter().enumerate() {
        if starts_movement(bars, at) {
            movement = at;
        }
        if let Some(segno) = bar.signs.segno.as_ref().filter(|_| bar.signs.jump.is_none()) {
            nearest.extend([(segno.name.as_str(), marked(at, segno)), ("", marked(at, segno))]);
        }
        plans[at].jump = match &bar.signs.jump {
            Some(Jump::DaCapo) => Some(movement),
            Some(Jump::DalSegno(name)) => nearest.get(name.as_str()).or(nearest.get("")).copied(),
            None => continue,
        };
        if plans[at].jump.is_none() {
            unanswered.get_or_insert(("D.S.", "segno before", at));
        }
    }
    nearest.clear();
    let mut jump_ahead = false;
    for (at, bar) in bars.iter().enumerate().rev() {
        jump_ahead |= plans[at].jump.is_some();
        if let Some(name) = &bar.signs.to_coda {
            plans[at].to_coda = nearest.get(name.as_str()).or(nearest.get("")).copied();
            if plans[at].to_coda.is_none() {
                unanswered.get_or_insert(("To Coda", "coda after", at));
            }
        } else if let Some(coda) = &bar.signs.coda {
            // The same sign is printed where the music leaves and where it lands.
            if let Some(&target) = nearest.get("").filter(|_| jump_ahead && coda.name.is_empty()) {
                let opens_bar = coda.place.0 == 0;
                plans[at.saturating_sub(usize::from(opens_bar))].to_coda.get_or_insert(target);
            } else {
                nearest.extend([(coda.name.as_str(), marked(at, coda)), ("", marked(at, coda))]);
                jump_ahead = false;
            }
        }
    }
    if let Some((jump, sign, at)) = unanswered {
        warnings
            .push(format!("the {jump} in bar {} has no {sign} it and is ignored", bars[at].label));
    }
}
