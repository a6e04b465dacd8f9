//! Scales and arpeggios: each kind round the circle of fifths, then what has changed and what is late.

use maud::{Markup, html};

use super::heading;
use crate::model::{Scale, ScalePractice, ScaleProgress, ScaleTally};
use crate::render::columns::scales::{lateness, metronome, title};
use crate::render::phrases::{Wording, counted};

/// The most trends, and the most late notes, that are listed.
const SHOWN: usize = 6;

pub fn section(progress: &ScaleProgress, wording: Wording) -> Markup {
    let rows = &progress.scales;
    let runs = counted(rows.iter().map(|row| row.tally.runs).sum(), "run", "runs");
    let lead = format!(
        "{runs}. Each key shows its notes a minute, the same as a metronome mark, and how uneven they are."
    );
    let late: Vec<_> =
        rows.iter().filter_map(|row| lateness(row, wording.names)).take(SHOWN).collect();
    html! {
        @if !rows.is_empty() {
            section #scales {
                (heading("Scales and arpeggios", &lead))
                @for of_kind in rows.chunk_by(|one, next| one.scale.kind == next.scale.kind) {
                    (circle(of_kind, wording))
                }
                @if !progress.trends.is_empty() { (trends(progress, wording)) }
                @if !late.is_empty() { ul.hints { @for sentence in late { li { (sentence) } } } }
            }
        }
    }
}

/// All twelve keys of one kind, so that the gaps show.
fn circle(rows: &[ScalePractice], wording: Wording) -> Markup {
    let kind = rows[0].scale.kind;
    html! {
        article {
            h3.kind { (kind.name()) }
            ul.circle {
                @for scale in kind.circle_of_fifths() {
                    @let tonic = scale.tonic_name(wording.names);
                    @if let Some(row) = rows.iter().find(|row| row.scale == scale) {
                        li.played { b { (tonic) } (speed(&row.tally)) span.quiet { (metronome(&row.tally)) } span.quiet { (unevenness(&row.tally)) } }
                    } @else if kind.has_key() {
                        li.quiet { b { (tonic) } "–" }
                    }
                }
            }
        }
    }
}

/// The scales that were played most in their latest week, against their first.
fn trends(progress: &ScaleProgress, wording: Wording) -> Markup {
    let mut trends: Vec<(&Scale, _)> = progress.trends.iter().collect();
    trends.sort_by_key(|(_, [_, latest])| -latest.runs);
    html! {
        table {
            thead { tr { th { "First week → latest, in three months" } th { "Notes a minute" } th { "Uneven" } } }
            @for (&scale, [first, latest]) in trends.into_iter().take(SHOWN) {
                tr {
                    td { (title(scale, wording.names)) }
                    td { (speed(first)) " → " (speed(latest)) }
                    td { (unevenness(first)) " → " (unevenness(latest)) }
                }
            }
        }
    }
}

fn speed(tally: &ScaleTally) -> String {
    tally.notes_per_minute().map_or("–".into(), |speed| format!("{speed:.0}"))
}

fn unevenness(tally: &ScaleTally) -> String {
    tally.unevenness_ms().map_or("–".into(), |spread| format!("±{spread:.0} ms"))
}
