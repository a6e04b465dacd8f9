//! The page's sections on one player's goals, and on how each song is coming on.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use maud::{Markup, html};

use super::songs::title;
use super::{heading, legends};
use crate::model::{BarPractice, BarTally, Calendar, Hands, Plan, SongPractice};
use crate::render::columns::bars::wrong;
use crate::render::columns::goals;
use crate::render::words::{duration, plain};
use crate::render::{phrases, svg};

const TROUBLE_SPOTS_NAMED: usize = 5;
/// Every open goal is shown, and this many of those that were met.
const MET_GOALS_SHOWN: usize = 5;

/// The daily goal, the goals for songs, and what to practise next. It is empty if there are none.
pub fn plan(plan: &Plan, calendar: &Calendar) -> Markup {
    let (mut met, open): (Vec<_>, Vec<_>) =
        plan.goals.iter().partition(|goal| goal.met_on().is_some());
    met.sort_by_key(|goal| std::cmp::Reverse(goal.met_on()));
    met.truncate(MET_GOALS_SHOWN);
    let habit = habit(plan, calendar);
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
                                td { (goals::passage(&goal.song, &goal.goal.bars)) ": " (goals::target(&goal.goal)) }
                                td {
                                    @match (goal.met_on(), goals::so_far(goal)) {
                                        (Some(day), _) => { "✓ met on " (phrases::date(day)) },
                                        (None, so_far) if so_far.is_empty() => "open",
                                        (None, so_far) => (so_far),
                                    }
                                }
                            }
                        }
                    }
                }
                @if !plan.next.is_empty() {
                    @if has_goals { h3 { "Practise next" } }
                    ol {
                        @for next in plan.next.iter().take(Plan::SHOWN) {
                            li { strong { (goals::task(next)) } br; span.quiet { (goals::reason(&next.reason)) } }
                        }
                    }
                }
            }
        }
    }
}

/// The goal of time, and how often it was met within the calendar.
fn habit(plan: &Plan, calendar: &Calendar) -> String {
    let weekly = plan.days_a_week.map(|days| format!("{} a week", phrases::days(days.into())));
    let Some(goal) = plan.daily_goal else { return weekly.map(|it| it + ".").unwrap_or_default() };
    let met = calendar.days.iter().filter(|(_, day)| day.practice() >= goal).count();
    let weekly = weekly.map(|weekly| format!(", {weekly}")).unwrap_or_default();
    let played = phrases::days(calendar.days.len());
    format!("{} a day{weekly}: met on {met} of the {played} played.", duration(goal))
}

/// Each song's tempo and mistakes over time, and a strip of its bars.
pub fn songs(songs: &[(SongPractice, Vec<BarPractice>)]) -> Markup {
    let in_hand: Vec<_> = songs.iter().filter(|(_, bars)| !bars.is_empty()).collect();
    let lead = "Each song over the half year up to its last playing. The strip shows its bars, taller where played more.";
    html! {
        @if !in_hand.is_empty() {
            section.long #progress {
                (heading("Progress", lead))
                @for (practice, bars) in in_hand { (song(practice, bars)) }
                (legends(&[svg::bars::legend()]))
            }
        }
    }
}

fn song(song: &SongPractice, bars: &[BarPractice]) -> Markup {
    let mut spots: Vec<_> = bars.iter().filter(|bar| bar.trouble.is_some()).collect();
    BarPractice::put_trouble_first(&mut spots);
    let labels: Vec<_> =
        spots.iter().take(TROUBLE_SPOTS_NAMED).map(|bar| plain(&bar.name())).collect();
    let (days, hands) = days(bars);
    html! {
        article {
            header {
                h3 { (title(song)) }
                p.quiet {
                    @if let [(_, only)] = &days[..] {
                        @if let Some(tempo) = only.tempo() { "♩=" (tempo.round()) " · " }
                        (wrong(only)) " wrong · "
                    }
                    (hands)
                    @match labels.len() {
                        0 => "no trouble spots",
                        1 => { "trouble in bar " (labels[0]) },
                        _ => { "most trouble in bars " (labels.join(", ")) },
                    }
                }
            }
            @if days.len() > 1 {
                .thirds.few { @for chart in svg::trend::song_charts(&days) { (chart.inline()) } }
            }
            (svg::bars::strip(bars))
        }
    }
}

/// The song's playing day by day, with a word on the hands if they were apart. One hand alone is
/// faster and cleaner than two, so it is shown only while hardly any playing is with both.
fn days(bars: &[BarPractice]) -> (Vec<(NaiveDate, BarTally)>, &'static str) {
    let total: BarTally = bars.iter().map(|bar| &bar.total).sum();
    let is_apart = 10 * total.plays_together() < total.plays;
    let mut days = BTreeMap::<NaiveDate, BarTally>::new();
    for (day, take) in bars.iter().flat_map(|bar| &bar.takes) {
        if is_apart || take.hands == Hands::Both {
            *days.entry(*day).or_default() += take;
        }
    }
    (
        days.into_iter().filter(|(_, day)| day.plays > 0).collect(),
        if is_apart { "hands apart · " } else { "" },
    )
}
