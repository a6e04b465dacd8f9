//! `report next`: the day's plan, and whether the pieces that have a date are ready.

use super::screen::{GOOD, QUIET, STRONG, Screen};
use crate::model::{GoalProgress, Plan, Suggestion};
use crate::render::Wording;
use crate::render::phrases::advice::{NOTHING_NEXT, plan_so_far, readiness, reason, task};

pub fn next(plan: &Plan, filter: &str, wording: Wording) -> String {
    let mut screen = Screen::titled(&title(plan), filter);
    list(&mut screen, plan.today(), 1, wording);
    let later = &plan.next[plan.today().len()..];
    if !later.is_empty() {
        screen.heading("If there is more time");
        list(&mut screen, later, plan.today().len() + 1, wording);
    }
    dated_pieces(&mut screen, &plan.goals);
    screen.finish()
}

/// Whether the pieces of these goals that have a date are ready. It is empty if there are none.
pub fn dates(goals: &[GoalProgress]) -> String {
    let mut screen = Screen::default();
    dated_pieces(&mut screen, goals);
    screen.finish()
}

pub(super) fn title(plan: &Plan) -> String {
    plan_so_far(plan).map_or("Practise next".into(), |words| format!("Practise next: {words}"))
}

pub(super) fn list(screen: &mut Screen, all: &[Suggestion], first: usize, wording: Wording) {
    if all.is_empty() {
        screen.paragraph(QUIET, NOTHING_NEXT);
    }
    for (number, it) in (first..).zip(all) {
        match it.is_done {
            true => screen.indented("  ✓  ", GOOD, &task(it)),
            false => screen.indented(&format!("{number:>3}. "), STRONG, &task(it)),
        }
        screen.indented("     ", Default::default(), &reason(&it.reason, wording.names));
    }
}

pub(super) fn dated_pieces(screen: &mut Screen, goals: &[GoalProgress]) {
    let dated = goals.iter().filter_map(|goal| Some(readiness(goal, goal.readiness.as_ref()?)));
    for (heading, lines) in dated {
        screen.heading(&heading);
        lines.iter().for_each(|line| screen.indented("  ", Default::default(), line));
    }
}
