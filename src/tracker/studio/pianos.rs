//! Adding, finding, changing and removing pianos.

use crate::error::{Error, Result};
use crate::model::{Keyboard, Piano, PianoId, Scope};
use crate::tracker::Tracker;
use crate::tracker::names::{check_unused, find, free_name, tidy_name};
use crate::tracker::write::Change;

impl Tracker {
    /// Every piano, oldest first. A new log has one, called `default`.
    pub fn pianos(&self) -> Result<Vec<Piano>> {
        self.store.read(|db| db.pianos())
    }

    /// The piano with this id, or this name without regard to case or accents.
    pub fn find_piano(&self, id_or_name: &str) -> Result<Piano> {
        find("piano", id_or_name, self.pianos()?, |piano| (piano.id.0, &piano.name))
    }

    /// Adds a piano with these keys, such as [`Keyboard::FULL`].
    pub fn add_piano(&mut self, name: &str, keys: Keyboard) -> Result<Piano> {
        let name = tidy_name("name", name)?;
        self.change(format!("the addition of the piano {name:?}"), |db| {
            let name = free_name("piano", &name, None, |name| db.piano_named(name))?;
            let piano = Piano::new(name, keys);
            Ok(Piano { id: PianoId(db.apply(Change::Piano(piano.clone()))?), ..piano })
        })
    }

    /// Stores a changed piano. If its keys have changed, all its playing is counted again.
    pub fn update_piano(&mut self, piano: &Piano) -> Result<()> {
        if piano.service_interval.is_some_and(|presses| presses < 1) {
            return Err(Error::invalid("a service interval must be at least one press"));
        }
        self.change(format!("the edit of piano {}", piano.id), |db| {
            db.piano(piano.id)?;
            let name =
                free_name("piano", &piano.name, Some(piano.id), |name| db.piano_named(name))?;
            db.apply(Change::Piano(Piano {
                name,
                make: tidy_detail("make", &piano.make)?,
                serial: tidy_detail("serial number", &piano.serial)?,
                room: tidy_detail("room", &piano.room)?,
                ..*piano
            }))
            .map(drop)
        })
    }

    /// Removes a piano. One that has playing is refused, so that no single call wipes out years.
    pub fn remove_piano(&mut self, id: PianoId) -> Result<()> {
        self.change(format!("the removal of piano {id}"), |db| {
            check_unused(db, "piano", db.settings()?.piano == id, &Scope::of_piano(id))?;
            db.apply(Change::Remove(db.piano(id)?.id.into())).map(drop)
        })
    }
}

/// A detail of a piano on one line. A blank one is none.
fn tidy_detail(what: &str, text: &Option<String>) -> Result<Option<String>> {
    let text = text.as_deref().filter(|text| !text.trim().is_empty());
    text.map(|text| tidy_name(what, text)).transpose()
}
