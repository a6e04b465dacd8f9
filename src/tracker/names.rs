//! Tidies the names and notes that people type, and finds things by name.

use super::playing::lists;
use super::{Tracker, scope};
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Filter, Performance, Scope, Song, fold, suggestions};
use crate::store::Reader;

const LONGEST_NAME: usize = 300;
const LONGEST_NOTE: usize = 100_000;
/// The most titles that are named when several match.
const SONGS_NAMED: usize = 5;

impl Tracker {
    /// The song with this id, or this title without regard to case or accents. Some whole words of a
    /// title are enough if only one song has them all: `minuet` finds "Minuet in G". A number alone is
    /// always an id or a whole title.
    pub fn match_song(&self, typed: &str) -> Result<Song> {
        let not_found = match self.song_titled(typed) {
            Err(error)
                if error.kind() == ErrorKind::NotFound && typed.contains(char::is_alphabetic) =>
            {
                error
            }
            found => return found,
        };
        let words = |text: &str| -> Vec<String> {
            let folded = fold(text);
            let words =
                folded.split(|letter: char| !letter.is_alphanumeric() && !"#♯♭".contains(letter));
            words.filter(|word| !word.is_empty()).map(String::from).collect()
        };
        let (wanted, mut songs) = (words(typed), self.songs()?);
        let is_in_title = |song: &Song| {
            let title = words(&song.title);
            wanted.iter().all(|word| title.contains(word))
        };
        let begins_words = |song: &Song| {
            let own = words(&format!("{} {}", song.title, song.composer.as_deref().unwrap_or("")));
            // One or two letters name a key, which must not stand for any word that begins so.
            wanted.iter().all(|word| match word.chars().filter(|it| it.is_alphabetic()).count() {
                ..3 => own.contains(word),
                _ => own.iter().any(|own| own.starts_with(word)),
            })
        };
        match songs.iter().any(is_in_title) {
            true => songs.retain(is_in_title),
            false => songs.retain(begins_words),
        }
        if songs.len() < 2 {
            return songs.pop().ok_or(not_found);
        }
        let titles: Vec<_> =
            songs.iter().take(SONGS_NAMED).map(|song| format!("{:?}", song.title)).collect();
        Err(Error::not_found(format!(
            "{} songs match {typed:?}; did you mean {}?",
            songs.len(),
            titles.join(" or ")
        )))
    }

    /// The performance that started last, of those with any of this playing.
    pub fn latest_performance(&self, filter: &Filter) -> Result<Performance> {
        self.store.read(|db| match db.latest_performance(&scope(filter)?)? {
            Some((id, _)) => lists::performance(db, id),
            None => Err(Error::not_found("there is no playing for `last` to stand for")),
        })
    }
}

/// Puts a name on one line, with single spaces. `what` is its word in errors, such as `title`.
pub(super) fn tidy_name(what: &str, name: &str) -> Result<String> {
    let words: Vec<_> =
        name.split(|letter: char| letter.is_whitespace() || letter.is_control()).collect();
    let name = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match name.chars().count() {
        _ if fold(&name).is_empty() => Err(Error::invalid(format!("the {what} is empty"))),
        ..=LONGEST_NAME => Ok(name),
        _ => Err(Error::invalid(format!(
            "the {what} is longer than the limit of {LONGEST_NAME} characters"
        ))),
    }
}

/// Trims a note for storing. A blank note counts as no note.
pub(super) fn tidy_note(note: Option<&str>) -> Result<Option<&str>> {
    match note.map(str::trim).filter(|note| !note.is_empty()) {
        Some(note) if note.chars().count() > LONGEST_NOTE => Err(Error::invalid(format!(
            "the note is longer than the limit of {LONGEST_NOTE} characters"
        ))),
        note => Ok(note),
    }
}

/// Finds an item by its id, or else by its name. `kind` is the command that manages such items, such
/// as `song`.
pub(super) fn find<T>(
    kind: &str,
    typed: &str,
    mut items: Vec<T>,
    label: fn(&T) -> (i64, &str),
) -> Result<T> {
    let (id, folded) = (typed.trim().parse::<i64>().ok(), fold(typed));
    let by_id = items.iter().position(|item| Some(label(item).0) == id);
    if let Some(at) = by_id.or_else(|| items.iter().position(|item| fold(label(item).1) == folded))
    {
        return Ok(items.swap_remove(at));
    }
    let near: Vec<_> = suggestions(typed, items.iter().map(|item| label(item).1));
    let near: Vec<_> = near.iter().map(|name| format!("{name:?}")).collect();
    let unknown = format!("there is no {kind} {typed:?}");
    Err(match near.is_empty() {
        true => Error::not_found(unknown)
            .with_hint(format!("see `pianolog {kind} list`, or add it with `pianolog {kind} add`")),
        false => Error::not_found(format!("{unknown}; did you mean {}?", near.join(" or "))),
    })
}

/// Tidies a name, and refuses it if it is taken. `holder` looks up who has a name, and `own` is the
/// item that is being renamed.
pub(super) fn free_name<Id: PartialEq>(
    kind: &str,
    name: &str,
    own: Option<Id>,
    holder: impl FnOnce(&str) -> Result<Option<Id>>,
) -> Result<String> {
    let name = tidy_name("name", name)?;
    match holder(&name)? {
        Some(other) if Some(&other) != own.as_ref() => {
            Err(Error::invalid(format!("there is a {kind} called {name:?} already")))
        }
        _ => Ok(name),
    }
}

/// Refuses the removal of a piano or player that has sessions or is the default.
pub(super) fn check_unused(
    db: &Reader,
    kind: &str,
    is_default: bool,
    playing: &Scope,
) -> Result<()> {
    if db.first_day(playing)?.is_some() {
        return Err(Error::invalid(format!("this {kind} has sessions")).with_hint(format!(
            "see `pianolog session list --{kind} NAME`, and move them with \
             `pianolog session edit ID... --{kind} OTHER`, or remove them, first"
        )));
    }
    if is_default {
        return Err(Error::invalid(format!("this is the default {kind}"))
            .with_hint(format!("choose another first with `pianolog config {kind} NAME`")));
    }
    Ok(())
}
