//! Pianos, players, services and settings, and finding things by what people call them.

use super::{Tracker, analyst, clock};
use crate::error::{Error, Result};
use crate::model::{
    HandSpan, Keyboard, Piano, PianoId, Player, PlayerId, Scope, Seat, ServiceId, Settings, When,
    fold, suggestions,
};
use crate::store::Reader;

const LONGEST_NAME: usize = 300;
const LONGEST_NOTE: usize = 100_000;

/// The piano and player that were named, or else the default ones.
pub(super) fn seat(db: &Reader, piano: Option<PianoId>, player: Option<PlayerId>) -> Result<Seat> {
    let settings = db.settings()?;
    let piano = db.piano(piano.unwrap_or(settings.piano))?.id;
    Ok(Seat { piano, player: db.player(player.unwrap_or(settings.player))?.id })
}

/// A name or title on one line. `what` says which, for the error.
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

/// A note as it is stored; a blank one is none.
pub(super) fn tidy_note(note: Option<&str>) -> Result<Option<&str>> {
    match note.map(str::trim).filter(|note| !note.is_empty()) {
        Some(note) if note.chars().count() > LONGEST_NOTE => Err(Error::invalid(format!(
            "the note is longer than the limit of {LONGEST_NOTE} characters"
        ))),
        note => Ok(note),
    }
}

/// The item with this id or else this name. `kind` is its command, such as `song`.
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

/// The tidied name, if `holder` finds nothing else that has it.
fn free_name<Id: PartialEq>(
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

impl Tracker {
    /// Every piano, oldest first. A new log has one, called `default`.
    pub fn pianos(&self) -> Result<Vec<Piano>> {
        self.store.read(|db| db.pianos())
    }

    /// Every player, oldest first. A new log has one, called `default`.
    pub fn players(&self) -> Result<Vec<Player>> {
        self.store.read(|db| db.players())
    }

    /// The piano with this id, or this name without regard to case or accents.
    pub fn find_piano(&self, id_or_name: &str) -> Result<Piano> {
        find("piano", id_or_name, self.pianos()?, |piano| (piano.id.0, &piano.name))
    }

    /// The player with this id, or this name without regard to case or accents.
    pub fn find_player(&self, id_or_name: &str) -> Result<Player> {
        find("player", id_or_name, self.players()?, |player| (player.id.0, &player.name))
    }

    /// Adds a piano with these keys, such as [`Keyboard::FULL`].
    pub fn add_piano(&mut self, name: &str, keys: Keyboard) -> Result<Piano> {
        self.store.write(|db| {
            let name = free_name("piano", name, None, |name| db.piano_named(name))?;
            db.piano(db.add_piano(&name, keys)?)
        })
    }

    /// Adds a player with hands of this size, such as [`HandSpan::MEDIUM`].
    pub fn add_player(&mut self, name: &str, hand_span: HandSpan) -> Result<Player> {
        self.store.write(|db| {
            let name = free_name("player", name, None, |name| db.player_named(name))?;
            db.player(db.add_player(&name, hand_span)?)
        })
    }

    /// With other keys, all its playing is counted again.
    pub(crate) fn update_piano(&mut self, piano: &Piano) -> Result<()> {
        self.store.write(|db| {
            let before = db.piano(piano.id)?;
            let name =
                free_name("piano", &piano.name, Some(piano.id), |name| db.piano_named(name))?;
            db.update_piano(&Piano { name, ..*piano })?;
            if before.keys != piano.keys {
                for id in db.performance_ids(&Scope::of_piano(piano.id))? {
                    analyst::count_again(db, id)?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn update_player(&mut self, player: &Player) -> Result<()> {
        self.store.write(|db| {
            let name =
                free_name("player", &player.name, Some(player.id), |name| db.player_named(name))?;
            db.update_player(&Player { name, ..*player })
        })
    }

    /// Only one with no playing, so that no single command wipes out years.
    pub(crate) fn remove_piano(&mut self, id: PianoId) -> Result<()> {
        self.store.write(|db| {
            check_unused(db, "piano", db.settings()?.piano == id, &Scope::of_piano(id))?;
            db.remove_piano(id)
        })
    }

    /// Only one with no playing.
    pub(crate) fn remove_player(&mut self, id: PlayerId) -> Result<()> {
        self.store.write(|db| {
            let theirs = Scope { player: Some(id), ..Scope::default() };
            check_unused(db, "player", db.settings()?.player == id, &theirs)?;
            db.remove_player(id)
        })
    }

    /// Without a time, the service is now. Without keys, it is of the whole piano.
    pub(crate) fn add_service(
        &mut self,
        piano: PianoId,
        at: Option<When>,
        work: &str,
        keys: Option<Keyboard>,
    ) -> Result<ServiceId> {
        let at = at.map_or_else(clock::now, clock::moment)?;
        let work =
            tidy_note(Some(work))?.ok_or_else(|| Error::invalid("say what work was done"))?;
        self.store.write(|db| {
            let all = db.piano(piano)?.keys;
            if let Some(keys) = keys.filter(|&keys| all.spanning(keys) != all) {
                return Err(Error::invalid(format!(
                    "the piano has the keys {all}, which do not include {keys}"
                )));
            }
            db.add_service(piano, at, work, keys)
        })
    }

    pub(crate) fn remove_service(&mut self, id: ServiceId) -> Result<()> {
        self.store.write(|db| db.remove_service(id))
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        self.store.read(|db| db.settings())
    }

    pub(crate) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        self.store.write(|db| {
            let mut settings = db.settings()?;
            change(&mut settings);
            db.update_settings(&settings)
        })
    }
}

fn check_unused(db: &Reader, kind: &str, is_default: bool, playing: &Scope) -> Result<()> {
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
