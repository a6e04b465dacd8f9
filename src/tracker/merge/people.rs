//! Finds which pianos and players here the other log's are, and adds those that are new.
//!
//! They meet by a name that the caller gives, else by an earlier merge, and else by their own names.
//! A merge never renames one.

use std::collections::{BTreeSet, HashMap};

use super::matching::Twins;
use super::merger::Merger;
use super::named::Named;
use super::offer::{Item, Items, Offer, PERFORMANCE, present};
use super::summary::Names;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{PerformanceId, PianoAndPlayer, PianoId, PlayerId, Scope, fold};
use crate::store::{Reader, Thing, Writer};

/// What every new log calls its piano and its player.
pub const DEFAULT_NAME: &str = "default";

/// The ids here by those in the other log, and the old and new id of one that was given another name.
type Met = (HashMap<i64, i64>, Option<(i64, i64)>);

impl Merger<'_> {
    pub fn meet_people(&mut self, db: &mut Writer, names: &Names) -> Result<()> {
        let offer = self.offer;
        let defaults =
            PianoAndPlayer { piano: offer.settings.piano, player: offer.settings.player };
        let serviced: Vec<_> = present(&offer.services).map(|service| service.piano.0).collect();
        let (ids, renamed) =
            self.meet(db, &offer.pianos, defaults, names.piano.as_deref(), &serviced)?;
        self.ids.pianos =
            ids.into_iter().map(|(theirs, ours)| (PianoId(theirs), PianoId(ours))).collect();
        self.ids.renamed_piano = renamed.map(|(old, new)| (PianoId(old), PianoId(new)));
        let with_goals: Vec<_> = present(&offer.goals).map(|goal| goal.player.0).collect();
        let (ids, renamed) =
            self.meet(db, &offer.players, defaults, names.player.as_deref(), &with_goals)?;
        self.ids.players =
            ids.into_iter().map(|(theirs, ours)| (PlayerId(theirs), PlayerId(ours))).collect();
        self.ids.renamed_player = renamed.map(|(old, new)| (PlayerId(old), PlayerId(new)));
        Ok(())
    }

    /// `also_used` are those that something other than playing refers to.
    fn meet<T: Named>(
        &mut self,
        db: &mut Writer,
        items: &Items<T>,
        defaults: PianoAndPlayer,
        given: Option<&str>,
        also_used: &[i64],
    ) -> Result<Met> {
        let offer = self.offer;
        let is_used = |id| {
            also_used.contains(&id)
                || present(&offer.performances).any(|entry| T::id_in(entry.who) == id)
        };
        let is_unnamed = |value: &T| fold(value.name()) == DEFAULT_NAME;
        let unnamed = items
            .iter()
            .find(|(id, item)| item.value.as_ref().is_some_and(is_unnamed) && is_used(**id));
        let default = unnamed.map_or(T::id_in(defaults), |(id, _)| *id);
        let (mut ids, mut renamed) = (HashMap::new(), None);
        for (&id, item) in items {
            let Some(theirs) = &item.value else { continue };
            let given = given.filter(|_| id == default);
            let remembered = remembered(db, offer, id, item)?;
            let found = match (given, remembered) {
                (None, Some(ours)) => Some(ours),
                (given, _) => T::id_named(db, given.unwrap_or(theirs.name()))?,
            };
            // One that nothing needs is not added if it has no name, or was removed here.
            let is_unwanted = || -> Result<bool> {
                Ok(is_unnamed(theirs) || Twins::by_revision(db, T::KIND, item)?.first().is_some())
            };
            let ours = match found {
                Some(ours) => ours,
                None if given.is_none() && !is_used(id) && !offer.is_export() && is_unwanted()? => {
                    continue;
                }
                None => T::add(db, given.unwrap_or(theirs.name()))?,
            };
            renamed = renamed
                .or(remembered.filter(|&before| before != ours).map(|before| (before, ours)));
            let (before, twins) = (T::get(db, ours)?, Twins::of(db, T::KIND, vec![ours])?);
            let is_later = match item.history.is_edited() || twins.history.is_edited() {
                true => twins.gives_way_to(item),
                false => {
                    !theirs.is_plain()
                        && (before.is_plain()
                            || item.history.0.is_empty()
                            || twins.gives_way_to(item))
                }
            };
            // Two that are both called `default` are seldom one instrument or one person.
            let are_strangers = is_unnamed(theirs) && is_unnamed(&before);
            let after = theirs.in_place_of(&before);
            if after != before && (found.is_none() || offer.is_export() || !are_strangers) {
                self.note_conflict(&twins, item, || format!("the {} {:?}", T::WORD, before.name()));
                if is_later || found.is_none() || offer.is_export() {
                    after.update(db, &before)?;
                    self.log.corrected += usize::from(found.is_some());
                }
            }
            db.adopt(T::KIND(ours), &item.history)?;
            ids.insert(id, ours);
        }
        Ok((ids, renamed))
    }

    /// Removes the pianos and players that the other log removed, unless this one still needs them.
    pub fn remove_people(&mut self, db: &mut Writer) -> Result<()> {
        db.settle()?;
        let settings = db.settings()?;
        for item in self.offer.pianos.values() {
            if let Some(id) = removal(db, item)?.map(PianoId).filter(|&id| id != settings.piano)
                && db.first_day(&Scope::of_piano(id))?.is_none()
                && db.services(id)?.is_empty()
            {
                db.remove_piano(id)?;
                db.adopt(Thing::Piano(id), &item.history)?;
                self.log.removed += 1;
            }
        }
        for item in self.offer.players.values() {
            if let Some(id) = removal(db, item)?.map(PlayerId).filter(|&id| id != settings.player)
                && db.first_day(&Scope { player: Some(id), ..Scope::default() })?.is_none()
                && db.goals()?.iter().all(|goal| goal.player != id)
            {
                db.remove_player(id)?;
                db.adopt(Thing::Player(id), &item.history)?;
                self.log.removed += 1;
            }
        }
        Ok(())
    }

    /// Notes up to when the other log speaks for each piano and player, so that reports can tell a
    /// week without practice from a week without news. This log speaks for its own defaults itself.
    pub fn note_coverage(&self, db: &Writer) -> Result<()> {
        let (offer, settings) = (self.offer, db.settings()?);
        let pianos = self
            .ids
            .pianos
            .iter()
            .map(|(&theirs, &ours)| (Thing::Piano(theirs), Thing::Piano(ours)));
        let players = self
            .ids
            .players
            .iter()
            .map(|(&theirs, &ours)| (Thing::Player(theirs), Thing::Player(ours)));
        for (theirs, ours) in pianos.chain(players) {
            if offer.is_export()
                || ![Thing::Piano(settings.piano), Thing::Player(settings.player)].contains(&ours)
            {
                match offer.records(|db| db.coverage(theirs))? {
                    Some(relayed) => db.cover(ours, relayed.min(offer.sent), None)?,
                    None => db.cover(ours, offer.sent, offer.file)?,
                }
            }
        }
        Ok(())
    }
}

/// The one here that the other log has removed since it was last changed.
fn removal<T: Named>(db: &Reader, item: &Item<T>) -> Result<Option<i64>> {
    let twins = Twins::by_revision(db, T::KIND, item)?;
    let id = twins.first().filter(|_| item.value.is_none() && twins.gives_way_to(item));
    let ours = T::ids(db)?;
    Ok(id.filter(|id| ours.contains(id)))
}

/// The one here that an earlier merge took this one for.
///
/// Its own first revision says so, unless several logs began as copies of one, or the log is of
/// format 1 and has no revisions. Then it is the one that has the most of its playing.
fn remembered<T: Named>(
    db: &Reader,
    offer: &Offer,
    id: i64,
    item: &Item<T>,
) -> Result<Option<i64>> {
    let ours = T::ids(db)?;
    let exists = |id: &i64| ours.contains(id);
    let mut candidates = Vec::new();
    for revision in &item.history.0 {
        candidates = db.things_with(T::KIND, revision)?.into_iter().filter(exists).collect();
        if !candidates.is_empty() {
            break;
        }
    }
    if let [only] = candidates[..] {
        return Ok(Some(only));
    }
    // For each one here, how many of the performances it has, and how many there are up to the last of those.
    let mut votes: HashMap<i64, (usize, usize)> = HashMap::new();
    let own = offer
        .performances
        .values()
        .filter(|item| item.value.is_some_and(|entry| T::id_in(entry.who) == id));
    for (performance, seen) in own.zip(1..) {
        let mut holders = Vec::new();
        if !candidates.is_empty()
            && let Some(ours) = Twins::by_revision(db, PERFORMANCE, performance)?.first()
        {
            holders.extend(
                unless(ErrorKind::NotFound, db.entry(PerformanceId(ours)))?.map(|entry| entry.who),
            );
        }
        for theirs in &performance.inherited {
            let same = db
                .inherited(PERFORMANCE, Some(theirs.former_id))?
                .into_iter()
                .filter(|ours| ours.content == theirs.content);
            holders.extend(same.filter_map(|ours| {
                Some(PianoAndPlayer { piano: ours.piano, player: ours.player? })
            }));
        }
        for holder in holders.into_iter().map(T::id_in).collect::<BTreeSet<_>>() {
            let (count, up_to) = votes.entry(holder).or_default();
            (*count, *up_to) = (*count + 1, seen);
        }
    }
    votes.retain(|id, (count, up_to)| 2 * *count > *up_to && exists(id));
    let most = votes.into_iter().max_by_key(|&(id, (count, _))| (count, id));
    Ok(most.map(|(id, _)| id).or(candidates.first().copied()))
}
