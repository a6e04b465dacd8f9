//! The page's sections on one player's goals, and on how each song is coming on.

use maud::{Markup, html};

use super::songs::title;
use super::{heading, legends};
use crate::model::{BarPractice, By, Occasion, Page, Plan, SongPractice};
use crate::render::phrases::{self, Wording, advice, debrief};
use crate::render::svg;
use crate::render::words::{duration, plain};

const TROUBLE_SPOTS_NAMED: usize = 5;
/// Every open goal is shown, and this many of those that were met.
const MET_GOALS_SHOWN: usize = 5;

/// The daily goal, the goals for songs, and what to practise next. It is empty if there are none.
pub fn plan(plan: &Plan, page: &Page, wording: Wording) -> Markup {
    let (mut met, open): (Vec<_>, Vec<_>) =
        plan.goals.iter().partition(|goal| goal.met_on().is_some());
    met.sort_by_key(|goal| std::cmp::Reverse(goal.met_on()));
    met.truncate(MET_GOALS_SHOWN);
    let dated = plan
        .goals
        .iter()
        .filter_map(|goal| Some(advice::readiness(goal, goal.readiness.as_ref()?)));
    let habit = habit(plan, page);
    let has_goals = !(habit.is_empty() && plan.goals.is_empty());
    html! {
        @if has_goals || !plan.next.is_empty() {
            section #goals {
                (heading(if has_goals { "Goals" } else { "Practise next" }, &habit))
                @if !plan.goals.is_empty() {
                    table {
                        thead { tr { th { "Goal" } th { "So far" } } }
                        @for goal in open.iter().chain(&met) {
                            tr {
                                td { (advice::passage(&goal.song, &goal.goal.bars)) ": " (advice::target(&goal.goal)) }
                                td { (advice::standing(goal)) }
                            }
                        }
                    }
                }
                @for (verdict, lines) in dated {
                    h3 { (verdict) }
                    ul { @for line in lines { li { (line) } } }
                }
                @if !plan.next.is_empty() {
                    @if has_goals { h3 { "Practise next" } }
                    ol {
                        @for next in plan.today() {
                            li {
                                strong { @if next.is_done { "✓ " } (advice::task(next)) } br;
                                span.quiet { (advice::reason(&next.reason, wording.names)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The goal of time, and how often it was met within the calendar.
fn habit(plan: &Plan, page: &Page) -> String {
    let weekly = plan.days_a_week.map(|days| format!("{} a week", phrases::days(days.into())));
    let Some(goal) = plan.daily_goal else { return weekly.map(|it| it + ".").unwrap_or_default() };
    let met = page.days_goal_met;
    let weekly = weekly.map(|weekly| format!(", {weekly}")).unwrap_or_default();
    let played = phrases::days(page.calendar.days.len());
    format!("{} a day{weekly}: met on {met} of the {played} played.", duration(goal))
}

/// Each song's tempo and mistakes over time, and a strip of its bars.
pub fn songs(songs: &[(SongPractice, Vec<BarPractice>)], wording: Wording) -> Markup {
    let in_hand: Vec<_> = songs.iter().filter(|(_, bars)| !bars.is_empty()).collect();
    let lead = "Each song over the half year up to its last playing. The charts are of the bars that were played both at first and at last. The strip shows its bars, taller where played more.";
    html! {
        @if !in_hand.is_empty() {
            section.long #progress {
                (heading("Progress", lead))
                @for (practice, bars) in in_hand { (song(title(practice), bars, wording)) }
                (legends(&[svg::bars::legend()]))
            }
        }
    }
}

pub fn song(title: Markup, bars: &[BarPractice], wording: Wording) -> Markup {
    let mut spots: Vec<_> = bars.iter().filter(|bar| bar.trouble.is_some()).collect();
    BarPractice::put_trouble_first(&mut spots);
    spots.truncate(TROUBLE_SPOTS_NAMED);
    let labels: Vec<_> = spots.iter().map(|bar| plain(&bar.name())).collect();
    let hands = Occasion::main_hands(bars.iter().map(|bar| &bar.total));
    let latest = BarPractice::progress(bars, By::Day).into_iter().rfind(|it| it.1.hands == hands);
    let charts = svg::trend::song_charts(bars, hands);
    html! {
        article {
            header {
                h3 { (title) }
                p.quiet {
                    @match labels.len() {
                        0 => "no trouble spots",
                        1 => { "trouble in bar " (labels[0]) },
                        _ => { "most trouble in bars " (labels.join(", ")) },
                    }
                }
            }
            @if let Some((day, progress)) = latest {
                p {
                    "On " (phrases::date(day.first_day())) ": " (debrief::progress(&progress))
                    @if let Some(gained) = debrief::gained(&progress) { " " (gained) }
                }
            }
            @if !charts.is_empty() { .thirds.few { @for chart in charts { (chart.inline()) } } }
            (svg::bars::strip(bars))
            @for (label, bar) in labels.iter().zip(&spots) {
                @if let Some(spot) = &bar.trouble {
                    p.quiet { "Bar " (label) ": " (advice::trouble(spot, wording.names)) "." }
                }
            }
        }
    }
}
