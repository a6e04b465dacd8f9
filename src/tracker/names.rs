//! Tidies the names and notes that people type, and finds things by name.

use crate::error::{Error, Result};
use crate::model::{Scope, fold, suggestions};
use crate::store::Reader;

const LONGEST_NAME: usize = 300;
const LONGEST_NOTE: usize = 100_000;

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
    Err(Error::not_found(match near.is_empty() {
        true => format!(
            "there is no {kind} {typed:?}; see `pianolog {kind} list`, or add it with `pianolog {kind} add`"
        ),
        false => format!("there is no {kind} {typed:?}; did you mean {}?", near.join(" or ")),
    }))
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
        return Err(Error::invalid(format!(
            "this {kind} has sessions (see `pianolog session list --{kind} NAME`); move them with \
             `pianolog session edit ID... --{kind} OTHER`, or remove them, first"
        )));
    }
    if is_default {
        return Err(Error::invalid(format!(
            "this is the default {kind}; choose another first with `pianolog config {kind} NAME`"
        )));
    }
    Ok(())
}
