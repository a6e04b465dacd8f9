//! The repertoire: the songs in hand with a strip of their bars, then a table of all.

use maud::{Markup, html};

use super::{heading, legends};
use crate::model::{BarPractice, SongPractice};
use crate::render::phrases::{self, Wording};
use crate::render::svg;
use crate::render::words::{count, duration, plain};

/// A longer table is folded, and the fold too has an end.
const ROWS_SHOWN: usize = 12;
const ROWS_KEPT: usize = 300;
const TROUBLE_SPOTS_NAMED: usize = 5;

pub fn section(songs: &[(SongPractice, Vec<BarPractice>)], wording: Wording) -> Markup {
    let in_hand: Vec<_> = songs.iter().filter(|(_, bars)| !bars.is_empty()).collect();
    let neglected = songs.iter().filter(|(song, _)| song.neglected).count();
    let mut lead = phrases::repertoire(songs.len(), neglected);
    if !in_hand.is_empty() {
        lead += " Strips show how each bar has gone lately, taller where played more.";
    }
    let kept = &songs[..songs.len().min(ROWS_KEPT)];
    let (shown, folded) = kept.split_at(kept.len().min(ROWS_SHOWN));
    html! {
        @if !songs.is_empty() {
            section.long #songs {
                (heading("Songs", &lead))
                @for (song, bars) in &in_hand { (with_strip(song, bars)) }
                @if !in_hand.is_empty() { (legends(&[svg::bars::legend()])) }
                (table(shown, wording))
                @if !folded.is_empty() {
                    details {
                        summary { (folded.len()) " more" }
                        (table(folded, wording))
                    }
                }
            }
        }
    }
}

fn with_strip(song: &SongPractice, bars: &[BarPractice]) -> Markup {
    let mut spots: Vec<_> = bars.iter().filter(|bar| bar.recent().is_trouble()).collect();
    BarPractice::put_trouble_first(&mut spots);
    let labels: Vec<_> =
        spots.iter().take(TROUBLE_SPOTS_NAMED).map(|bar| plain(&bar.label)).collect();
    html! {
        article {
            header {
                h3 { (title(song)) }
                p.quiet {
                    @match labels.len() {
                        0 => "no trouble spots",
                        1 => { "trouble in bar " (labels[0]) },
                        _ => { "most trouble in bars " (labels.join(", ")) },
                    }
                }
            }
            (svg::bars::strip(bars))
        }
    }
}

fn title(song: &SongPractice) -> Markup {
    html! {
        (plain(&song.song.title))
        @if let Some(composer) = &song.song.composer { " " span.quiet { (plain(composer)) } }
    }
}

fn table(songs: &[(SongPractice, Vec<BarPractice>)], wording: Wording) -> Markup {
    html! {
        table {
            thead {
                tr { th { "Song" } th { "Time" } th.wide { "Days" } th.wide { "Presses" } th.wide { "Travel" } th { "Last played" } }
            }
            @for (song, _) in songs {
                @let totals = song.practice.totals;
                tr {
                    td { (title(song)) @if song.neglected { " " span.tag { "neglected" } } }
                    td { (duration(totals.practice())) }
                    td.wide { (song.practice.days) }
                    td.wide { (count(totals.presses)) }
                    td.wide { (wording.distance(totals.travel)) }
                    td { (song.last_played.map_or("never".into(), phrases::date)) }
                }
            }
        }
    }
}
