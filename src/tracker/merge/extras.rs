//! Takes in what refers to playing, pianos or songs: notes, services and goals.

use std::collections::HashMap;

use super::matching::Twins;
use super::merger::Merger;
use super::offer::{GOAL, Item, SERVICE, present};
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Goal, GoalId, Service, ServiceId, SessionId, join_notes};
use crate::store::{Thing, Writer};

impl Merger<'_> {
    /// A note replaces the one here if it was written knowing that one. Otherwise both are kept.
    pub fn take_notes(&mut self, db: &mut Writer) -> Result<()> {
        let mut anchors = HashMap::new();
        for entry in present(&self.offer.performances) {
            if let Some(&ours) = self.ids.performances.get(&entry.id) {
                anchors.entry(entry.session).or_insert(ours);
            }
        }
        for (&id, item) in self.offer.notes.iter().filter(|(_, item)| !item.history.0.is_empty()) {
            let Some((theirs, &anchor)) = item.value.as_ref().zip(anchors.get(&SessionId(id)))
            else {
                continue;
            };
            let Some(entry) = unless(ErrorKind::NotFound, db.entry(anchor))? else { continue };
            let (thing, before) = (Thing::Note(entry.session), db.session_note(entry.session)?);
            let ours = db.history(thing)?;
            if ours.includes(&item.history) {
                continue;
            }
            let is_replaced = item.history.includes(&ours);
            let after = if is_replaced {
                theirs.clone()
            } else {
                join_notes(before.clone(), theirs.as_deref())
            };
            match (&before, &after) {
                _ if before == after => {}
                (None, _) => self.log.notes += 1,
                _ if is_replaced => self.log.corrected += 1,
                _ => self.log.conflicts.push(format!(
                    "both logs changed the note of session {}; both texts were kept",
                    entry.session
                )),
            }
            db.set_session_note(entry.session, after.as_deref())?;
            db.adopt(thing, &item.history)?;
        }
        Ok(())
    }

    pub fn take_services(&mut self, db: &mut Writer) -> Result<()> {
        for item in self.offer.services.values() {
            let twins = Twins::find(db, SERVICE, item, self.offer, &|state| {
                self.ids.of_inherited(state).into_iter().collect()
            })?;
            let id = ServiceId(twins.first().unwrap_or_default());
            let here = |theirs: &Service| {
                Some(Service { id, piano: *self.ids.pianos.get(&theirs.piano)?, ..theirs.clone() })
            };
            let (ours, theirs) =
                (unless(ErrorKind::NotFound, db.service(id))?, item.value.as_ref().map(here));
            let owners = ours
                .as_ref()
                .zip(theirs.as_ref().and_then(Option::as_ref))
                .map(|(ours, theirs)| (ours.piano, theirs.piano));
            let is_refiled = owners.is_some() && owners == self.ids.renamed_piano;
            let added = match self.change(
                &twins,
                item,
                ours,
                theirs,
                is_refiled,
                format!("service {id}"),
            ) {
                Change::Impossible => continue,
                Change::Add(service) => Some(db.add_service(&service)?.0),
                Change::Update(service) => db.update_service(&service).map(|()| None)?,
                Change::Remove => db.remove_service(id).map(|()| None)?,
                Change::Nothing => None,
            };
            self.log.services += usize::from(added.is_some());
            let id = twins.unite(db, SERVICE, added, item)?;
            self.ids.inherit(db, SERVICE(id), item)?;
        }
        Ok(())
    }

    pub fn take_goals(&mut self, db: &mut Writer) -> Result<()> {
        for item in self.offer.goals.values() {
            let twins = Twins::by_revision(db, GOAL, item)?;
            let id = GoalId(twins.first().unwrap_or_default());
            let here = |theirs: &Goal| {
                let (player, song) =
                    (*self.ids.players.get(&theirs.player)?, *self.ids.songs.get(&theirs.song)?);
                Some(Goal { id, player, song, ..theirs.clone() })
            };
            let (ours, theirs) =
                (unless(ErrorKind::NotFound, db.goal(id))?, item.value.as_ref().map(here));
            let owners = ours
                .as_ref()
                .zip(theirs.as_ref().and_then(Option::as_ref))
                .map(|(ours, theirs)| (ours.player, theirs.player));
            let is_refiled = owners.is_some() && owners == self.ids.renamed_player;
            let added =
                match self.change(&twins, item, ours, theirs, is_refiled, format!("goal {id}")) {
                    Change::Impossible => continue,
                    Change::Add(goal) => Some(db.add_goal(&goal)?.0),
                    Change::Update(goal) => db.update_goal(&goal).map(|()| None)?,
                    Change::Remove => db.remove_goal(id).map(|()| None)?,
                    Change::Nothing => None,
                };
            self.log.goals += usize::from(added.is_some());
            twins.unite(db, GOAL, added, item)?;
        }
        Ok(())
    }

    /// Decides on a service or a goal, and reports on it. `theirs` is `None` if it was removed there,
    /// and `Some(None)` if it refers to something that was removed here.
    fn change<T: PartialEq>(
        &mut self,
        twins: &Twins,
        item: &Item<T>,
        ours: Option<T>,
        theirs: Option<Option<T>>,
        is_refiled: bool,
        name: String,
    ) -> Change<T> {
        let theirs = match theirs {
            Some(None) => return Change::Impossible,
            theirs => theirs.flatten(),
        };
        if ours == theirs {
            return Change::Nothing;
        }
        self.note_conflict(twins, item, || name);
        match (ours, theirs) {
            _ if !(twins.ids.is_empty() || is_refiled || twins.gives_way_to(item)) => {
                Change::Nothing
            }
            (None, Some(theirs)) => Change::Add(theirs),
            (_, Some(theirs)) => {
                self.log.corrected += 1;
                Change::Update(theirs)
            }
            (_, None) => {
                self.log.removed += 1;
                Change::Remove
            }
        }
    }
}

enum Change<T> {
    Nothing,
    Add(T),
    Update(T),
    Remove,
    Impossible,
}
