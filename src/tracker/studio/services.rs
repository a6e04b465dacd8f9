//! A piano's service log.

use crate::error::{Error, Result};
use crate::model::{
    Cost, Filter, Hint, Key, KeySet, Piano, PianoId, Service, ServiceId, ServiceKind, When,
};
use crate::store::Reader;
use crate::tracker::names::tidy_note;
use crate::tracker::reports::key_hints;
use crate::tracker::write::Change;
use crate::tracker::{Tracker, clock, scope};

/// Work to enter with [`Tracker::add_service`]. It needs a `kind`, or `work` and some `keys`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ServiceEntry {
    /// The piano, if it is not the default one.
    pub piano: Option<PianoId>,
    /// When the work was done, if not now. A date alone is the start of that day.
    pub at: Option<When>,
    /// What was done. Without it, the name of the kind is stored.
    pub work: Option<String>,
    /// The keys that were worked on, if not the whole piano.
    pub keys: Option<KeySet>,
    /// A tuning resets nothing. Any other kind, or none, resets the keys that were worked on.
    pub kind: Option<ServiceKind>,
    /// What it cost.
    pub cost: Option<Cost>,
}

/// A service that has just been entered, and what it changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddedService {
    /// The service as it is stored.
    pub service: Service,
    /// The keys whose presses since service went down.
    pub reset: KeySet,
    /// The hints that are gone.
    pub cleared: Vec<Hint>,
}

impl Tracker {
    /// Enters work that was done on a piano.
    pub fn add_service(&mut self, entry: &ServiceEntry) -> Result<AddedService> {
        let ServiceEntry { piano, at, keys, kind, cost, .. } = *entry;
        let at = at.map_or_else(clock::now, clock::moment)?;
        let work = tidy_note(entry.work.as_deref())?.or(kind.map(ServiceKind::name));
        let work = work.ok_or_else(|| Error::invalid("say what work was done"))?.to_owned();
        if cost.is_some_and(|cost| cost.0 < 0) {
            return Err(Error::invalid("a cost cannot be negative"));
        }
        let piano = self.store.read(|db| db.piano(piano.unwrap_or(db.settings()?.piano)))?;
        keys.map_or(Ok(()), |keys| check_keys(&piano, keys))?;
        // Most work on a whole piano is a tuning, and any other kind would clear all its hints.
        if kind.is_none() && keys.is_none_or(|keys| keys == piano.keys.into()) {
            return Err(Error::invalid(
                "work on the whole piano needs its kind, since all but a tuning restart every \
                 key's count and clear its hints",
            )
            .with_hint("give --kind, or the --keys that were worked on"));
        }

        let condition = |db: &Reader| Ok((db.since_service(piano.id)?, key_hints(db, &piano)?));
        let (presses_before, mut cleared) = self.store.read(condition)?;
        let mut service = Service { id: ServiceId(0), piano: piano.id, at, work, keys, kind, cost };
        let name = format!("a service of the piano {:?}", piano.name);
        service.id = ServiceId(self.change(name, |db| db.apply(Change::Service(service.clone())))?);
        let (presses, hints) = self.store.read(condition)?;
        cleared.retain(|old| hints.iter().all(|hint| hint.key != old.key));
        let went_down = |key: &Key| presses.get(key.index()) < presses_before.get(key.index());
        Ok(AddedService { service, reset: piano.keys.keys().filter(went_down).collect(), cleared })
    }

    /// The service with this id.
    pub fn service(&self, id: ServiceId) -> Result<Service> {
        self.store.read(|db| db.service(id))
    }

    /// The services within the filter's times, oldest first, each with its piano. The filter may
    /// name a piano, but no player, song, session or performance.
    pub fn services(&self, filter: &Filter) -> Result<Vec<(Piano, Service)>> {
        let Filter { since, until, piano, .. } = *filter;
        if *filter != (Filter { since, until, piano, ..Filter::default() }) {
            return Err(Error::invalid("services can be selected only by piano and by time"));
        }
        let scope = scope(filter)?;
        self.store.read(|db| {
            let mut found = Vec::new();
            for each in db.pianos()?.iter().filter(|each| piano.is_none_or(|id| id == each.id)) {
                let services = db.services(each.id)?.into_iter().filter(|it| scope.includes(it));
                found.extend(services.map(|service| (each.clone(), service)));
            }
            found.sort_by_key(|(_, service)| (service.at, service.id));
            Ok(found)
        })
    }

    /// Removes a service, so that its keys count their presses as if it had not been entered.
    pub fn remove_service(&mut self, id: ServiceId) -> Result<()> {
        self.change(format!("the removal of service {id}"), |db| {
            db.apply(Change::Remove(db.service(id)?.id.into())).map(drop)
        })
    }
}

fn check_keys(piano: &Piano, keys: KeySet) -> Result<()> {
    let outside: KeySet = keys.keys().filter(|&key| !piano.keys.contains(key)).collect();
    if keys.is_empty() {
        Err(Error::invalid("the list of keys is empty"))
    } else if outside.is_empty() {
        Ok(())
    } else {
        let all = piano.keys;
        Err(Error::invalid(format!("the piano has the keys {all}, which do not include {outside}")))
    }
}
