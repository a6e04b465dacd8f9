//! The list of songs.

use std::cmp::Reverse;

use chrono::Days;
use maud::{Markup, html};

use crate::error::{Error, Result};
use crate::model::{Filter, Overview, Song, SongId, SongPractice, SongState, When};
use crate::render::Wording;
use crate::render::words::{duration, plain};
use crate::stand::frame::{self, empty};
use crate::stand::request::Request;

/// A longer list gets a field to search it by.
const LONGEST_UNSEARCHED: usize = 12;

pub fn page(request: &Request) -> Result<Markup> {
    let songs = in_order(request)?;
    let more = html! {
        a.button href="/add" { "Add a score" }
        a.button href="/discover" { "Find songs in my playing" }
    };
    let main = html! {
        header { h1 { "Songs" } }
        section #songs data-refresh {
            @if songs.is_empty() {
                (empty(
                    "There are no songs yet. Add a score, or play a piece from paper and let the log learn it.",
                    more,
                ))
            } @else {
                (list(request, &songs, |song| format!("/songs/{song}")))
                .row { (more) }
            }
        }
    };
    Ok(frame::page("Songs", "Songs", None, main))
}

pub fn find(request: &Request, id: SongId) -> Result<Song> {
    let found = request.log.songs()?.into_iter().find(|song| song.id == id);
    found.ok_or_else(|| Error::not_found(format!("there is no song {id}")))
}

/// The player's songs: first those that were played lately, with that playing, and then the rest by title.
pub fn in_order(request: &Request) -> Result<Vec<(Song, Option<SongPractice>)>> {
    let since = Some(When::Date(request.wording.today - Days::new(Overview::RECENT_DAYS - 1)));
    let mut songs = request.log.song_practice(&Filter { since, ..request.own() })?;
    songs.sort_by_cached_key(|it| {
        (Reverse(it.last_played), it.song.state == SongState::Shelved, it.song.title.to_lowercase())
    });
    let split = |it: SongPractice| (it.song.clone(), it.last_played.map(|_| it));
    Ok(songs.into_iter().map(split).collect())
}

pub fn list(
    request: &Request,
    songs: &[(Song, Option<SongPractice>)],
    address: impl Fn(SongId) -> String,
) -> Markup {
    html! {
        @if songs.len() > LONGEST_UNSEARCHED {
            input.search type="search" placeholder="Search" aria-label="Search the songs";
        }
        ul.list {
            @for (song, lately) in songs { li { (link(song, lately.as_ref(), request.wording, &address(song.id))) } }
        }
    }
}

pub fn link(song: &Song, lately: Option<&SongPractice>, wording: Wording, address: &str) -> Markup {
    html! {
        a href=(address) {
            span {
                b { (plain(&song.title)) }
                @if song.state != SongState::Learning { " " span.tag { (song.state.name()) } }
                @if let Some(composer) = &song.composer { small { (plain(composer)) } }
            }
            @if let Some(lately) = lately {
                span.aside {
                    (duration(lately.practice.totals.practice()))
                    small { (wording.last_played(lately.last_played)) }
                }
            }
        }
    }
}
