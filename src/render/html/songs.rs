//! The table of the songs that were played.

use maud::{Markup, html};

use super::heading;
use crate::model::{BarPractice, SongPractice, SongState};
use crate::render::phrases::{self, Wording};
use crate::render::words::{count, duration, plain};

/// A longer table is folded, and the fold too has an end.
const ROWS_SHOWN: usize = 12;
const ROWS_KEPT: usize = 300;

pub fn section(songs: &[(SongPractice, Vec<BarPractice>)], wording: Wording) -> Markup {
    let neglected = songs.iter().filter(|(song, _)| song.neglected).count();
    let lead = phrases::repertoire(songs.len(), neglected);
    let kept = &songs[..songs.len().min(ROWS_KEPT)];
    let (shown, folded) = kept.split_at(kept.len().min(ROWS_SHOWN));
    html! {
        @if !songs.is_empty() {
            section.long #songs {
                (heading("Songs", &lead))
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

pub(super) fn title(song: &SongPractice) -> Markup {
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
                    td {
                        (title(song))
                        @if song.song.state != SongState::Learning { " " span.tag { (song.song.state.name()) } }
                        @if song.neglected { " " span.tag { "neglected" } }
                    }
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
