//! The order in which printed bars are played.
//!
//! `plan_jumps`, `plan_codas` and `plan_repeats` resolve every sign to the index of a bar, giving a
//! `BarPlan` for each. `order` then walks through the plans as a player would.

use std::collections::HashMap;

use super::endings::Endings;
use super::passes::Passes;
use super::printed::PrintedBar;
use super::signs::{Jump, Landmark, Repeat};
use crate::error::Message;
use crate::formats::FormatError;

/// How many bars repeats may add to those that are printed.
const MOST_ADDED_BARS: usize = 20_000;

/// What happens at one printed bar.
#[derive(Clone, Default)]
struct BarPlan {
    /// The numbered endings of which the first starts here.
    endings: Option<Endings>,
    /// The bar that a repeat sign leads back to, and the sign.
    repeat: Option<(usize, Repeat)>,
    /// How often that repeat has been taken since the passage was entered.
    repeats_taken: u32,
    /// Set while an ending that closes here and leads back is being played.
    back_from_ending: Option<usize>,
    /// Each has the bar that it leads to, and the passes that it names.
    jump: Option<(usize, Passes)>,
    to_coda: Option<(usize, Passes)>,
    fine: Option<Passes>,
    /// How often the bar has been played.
    passes: u32,
    /// The bar that follows when no sign applies. After an ending, it lies past the other endings.
    next: usize,
}

/// One pass through a printed bar.
#[derive(Clone, Copy)]
pub struct Step {
    /// The index of the bar.
    pub at: usize,
    /// Which pass this is, from 1. A second ending is played on pass 2.
    pub pass: u32,
}

/// Every printed bar once.
pub fn straight(bars: &[PrintedBar]) -> Vec<Step> {
    (0..bars.len()).map(|at| Step { at, pass: 1 }).collect()
}

pub fn order(bars: &[PrintedBar], warnings: &mut Vec<String>) -> Result<Vec<Step>, FormatError> {
    let plan = |(at, bar): (usize, &PrintedBar)| BarPlan {
        fine: bar.signs.fine,
        next: at + 1,
        ..BarPlan::default()
    };
    let mut plans: Vec<_> = bars.iter().enumerate().map(plan).collect();
    warnings.extend(plan_jumps(bars, &mut plans));
    plan_codas(bars, &mut plans);
    plan_repeats(bars, &mut plans);
    warnings.extend(unanswered_signs(bars, &plans));
    let mut order = Vec::new();
    // The bar of the D.C. or D.S. that is being obeyed.
    let mut jumped_from: Option<usize> = None;
    let mut at = 0;
    for _ in 0..=bars.len() + MOST_ADDED_BARS {
        let Some(plan) = plans.get_mut(at) else { return Ok(order) };
        jumped_from = jumped_from.filter(|&from| at <= from);
        let takes_repeats = jumped_from.is_none_or(|from| bars[from].signs.jump_takes_repeats);
        if let Some(endings) = &mut plan.endings {
            let Some(choice) = endings.choose(jumped_from.is_some(), takes_repeats) else {
                at = endings.end;
                continue;
            };
            (at, plans[choice.last].back_from_ending) = (choice.start, choice.back_to);
            plans[at..=choice.last].iter_mut().for_each(|plan| plan.passes = choice.pass - 1);
            jumped_from = jumped_from.filter(|&from| at <= from);
        }
        let plan = &mut plans[at];
        plan.passes += 1;
        let (pass, has_jumped) = (plan.passes, jumped_from.is_some());
        order.push(Step { at, pass });
        let repeat = plan.repeat.filter(|(_, sign)| {
            plan.repeats_taken + 1 < sign.times.unwrap_or(2) && (takes_repeats || sign.after_jump)
        });
        let back = plan.back_from_ending.take().or(repeat.map(|(to, _)| to));
        // A sign that names its passes is obeyed on those. Any other waits for the repeat in its
        // bar, and is obeyed once.
        let is_due = |passes: Passes, usually: bool| passes.has_or(pass, usually && back.is_none());
        let obey = |sign: &mut Option<(usize, Passes)>, usually| {
            let (to, passes) = sign.filter(|&(_, passes)| is_due(passes, usually))?;
            *sign = sign.filter(|_| passes != Passes::ANY);
            Some(to)
        };
        let repeats_taken = std::mem::take(&mut plan.repeats_taken);
        at = if plan.fine.is_some_and(|passes| is_due(passes, has_jumped)) {
            // Whatever is printed after the jump is another movement.
            let jump =
                jumped_from.or_else(|| (at..bars.len()).find(|&at| plans[at].jump.is_some()));
            jump.map_or(bars.len(), |jump| plans[jump].next)
        } else if let Some(coda) = obey(&mut plan.to_coda, has_jumped) {
            coda
        } else if let Some(to) = obey(&mut plan.jump, true) {
            jumped_from = Some(at);
            to
        } else {
            plan.repeats_taken = if repeat.is_some() { repeats_taken + 1 } else { 0 };
            back.unwrap_or(plan.next)
        };
    }
    Err(too_long(format!("add more than {MOST_ADDED_BARS} bars")))
}

pub fn too_long(excess: String) -> FormatError {
    FormatError::new(Message::hinted(
        format!("the repeats {excess}"),
        "mend them, or add the score with --no-repeats",
    ))
}

/// Whether the bar numbers start again here.
fn starts_movement(bars: &[PrintedBar], at: usize) -> bool {
    let number = |at: usize| bars[at].label.parse::<u32>().ok();
    at == 0 || number(at).is_some_and(|n| n <= 1) && number(at - 1).is_some_and(|n| n > 1)
}

fn plan_repeats(bars: &[PrintedBar], plans: &mut [BarPlan]) {
    // For each bar, the earliest bar that a jump from there or later leads to.
    let mut earliest_targets = vec![usize::MAX; bars.len() + 1];
    for at in (0..bars.len()).rev() {
        earliest_targets[at] =
            earliest_targets[at + 1].min(plans[at].jump.map_or(usize::MAX, |(to, _)| to));
    }
    let mut open: Vec<usize> = Vec::new();
    let mut closes_ending = vec![false; bars.len()];
    // A repeat with no start sign goes back to `section`.
    let (mut section, mut after_endings) = (0, 0);
    for at in 0..bars.len() {
        if starts_movement(bars, at) {
            section = at;
            open.clear();
        }
        if bars[at].signs.ending.is_some() && at >= after_endings {
            let passage = open.pop().unwrap_or(section);
            let endings = Endings::starting_at(bars, at, passage, earliest_targets[at] <= at);
            (section, after_endings) = (endings.end, endings.end);
            if endings.are_reachable(bars) {
                for (last, has_repeat) in endings.last_bars() {
                    (plans[last].next, closes_ending[last]) = (endings.end, has_repeat);
                }
                plans[at].endings = Some(endings);
            }
        }
        if bars[at].signs.repeat_start {
            open.push(at);
        }
        if let Some(sign) = bars[at].signs.repeat_end.filter(|_| !closes_ending[at]) {
            let first = open.pop().unwrap_or(section.min(at));
            // A count is printed at either end of the passage. Some programs call every repeat
            // twice, so that does not overrule it.
            let opening = Some(&bars[first].signs).filter(|signs| signs.repeat_end.is_none());
            let count = bars[at].signs.count.or(opening.and_then(|signs| signs.count));
            let times = sign.times.filter(|&times| times != 2).or(count);
            plans[at].repeat = Some((first, Repeat { times, ..sign }));
            section = at + 1;
        }
    }
}

/// The bar that a segno or coda marks. A sign at the very end of a bar marks the next one.
fn marked_bar(bars: &[PrintedBar], at: usize, sign: &Landmark) -> usize {
    at + usize::from(sign.place >= bars[at].length)
}

/// What has been seen of the movement that a da capo would return to.
#[derive(Default)]
struct Movement {
    start: usize,
    trio: Option<usize>,
    /// Whether it has a Fine or a coda sign.
    has_exit: bool,
}

/// Returns a warning for the first da capo that could as well go further back.
fn plan_jumps(bars: &[PrintedBar], plans: &mut [BarPlan]) -> Option<String> {
    // The nearest segno of each name so far. The empty name stands for any.
    let mut segnos: HashMap<&str, usize> = HashMap::new();
    let mut movement = Movement::default();
    // The start of the movement whose Fine or To Coda no jump has used yet. A trio that is numbered
    // from 1 looks like a new movement, and this is what shows that it is not.
    let mut waiting = None;
    let mut doubtful = None;
    for (at, PrintedBar { signs, label, .. }) in bars.iter().enumerate() {
        if starts_movement(bars, at) && !bars[at..].iter().take(2).any(|bar| bar.signs.starts_trio)
        {
            movement = Movement { start: at, ..Movement::default() };
        }
        movement.trio = movement.trio.or((signs.starts_trio && at > movement.start).then_some(at));
        if signs.is_exit() {
            waiting = Some(movement.start);
        }
        movement.has_exit |= signs.is_exit() || signs.coda.is_some();
        if let Some(segno) = signs.segno.as_ref().filter(|_| signs.jump.is_none()) {
            segnos
                .extend([segno.name.as_str(), ""].map(|name| (name, marked_bar(bars, at, segno))));
        }
        let Some((jump, passes)) = &signs.jump else { continue };
        let is_open = waiting.is_none() && !movement.has_exit && movement.trio.is_none();
        if *jump == Jump::DaCapo && movement.start > 0 && is_open {
            doubtful.get_or_insert(label);
        }
        let start = waiting.take().unwrap_or(movement.start);
        let target = match jump {
            Jump::DaCapo => Some(start),
            Jump::DalSegno(name) => segnos.get(name.as_str()).or(segnos.get("")).copied(),
        };
        plans[at].jump = target.zip(Some(*passes));
        // A minuet ends before its trio, whether or not a Fine says so.
        if let Some(trio) = movement.trio.filter(|_| !movement.has_exit) {
            plans[trio - 1].fine = Some(Passes::ANY);
        }
    }
    doubtful.map(|label| {
        format!(
            "the D.C. in bar {label} has no Fine, and was taken back only to where the bar numbers \
             start again"
        )
    })
}

fn plan_codas(bars: &[PrintedBar], plans: &mut [BarPlan]) {
    // The nearest coda of each name that lies ahead. The empty name stands for any.
    let mut codas: HashMap<&str, usize> = HashMap::new();
    let mut jump_ahead = false;
    // Where no sign says otherwise, the coda is what follows the next jump.
    let mut after_jump = None;
    let has_jumps = bars.iter().any(|bar| bar.signs.jump.is_some());
    for (at, bar) in bars.iter().enumerate().rev() {
        jump_ahead |= plans[at].jump.is_some();
        if plans[at].jump.is_some() {
            after_jump = Some(at + 1).filter(|&next| next < bars.len());
        }
        if let Some((name, passes)) = &bar.signs.to_coda {
            let coda = codas.get(name.as_str()).or(codas.get("")).copied().or(after_jump);
            // With no jump to wait for, it is a repeat that leads here again.
            let is_of_repeat = !has_jumps && *passes == Passes::ANY;
            plans[at].to_coda = coda.zip(Some(if is_of_repeat { Passes::SECOND } else { *passes }));
        } else if let Some(coda) = &bar.signs.coda {
            // The same sign is printed where the music leaves and where it lands.
            if let Some(&target) = codas.get("").filter(|_| jump_ahead && coda.name.is_empty()) {
                let opens_bar = coda.place.0 == 0;
                plans[at.saturating_sub(usize::from(opens_bar))]
                    .to_coda
                    .get_or_insert((target, Passes::ANY));
            } else {
                codas.extend(
                    [coda.name.as_str(), ""].map(|name| (name, marked_bar(bars, at, coda))),
                );
                jump_ahead = false;
            }
        }
    }
}

/// A warning for the first jump that cannot be obeyed.
fn unanswered_signs(bars: &[PrintedBar], plans: &[BarPlan]) -> Option<String> {
    let has_jumps = plans.iter().any(|plan| plan.jump.is_some());
    bars.iter().zip(plans).find_map(|(PrintedBar { signs, label, .. }, plan)| {
        if signs.jump.is_some() && plan.jump.is_none() {
            Some(format!("the D.S. in bar {label} has no segno before it and is ignored"))
        } else if signs.to_coda.is_some() && plan.to_coda.is_none() {
            Some(format!("the To Coda in bar {label} has no coda after it and is ignored"))
        } else {
            (signs.mentions_jump && !has_jumps).then(|| {
                format!(
                    "the words in bar {label} mention a D.C. or D.S., but were not taken for one"
                )
            })
        }
    })
}
