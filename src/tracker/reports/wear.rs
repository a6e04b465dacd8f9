//! Presses per key.

use super::periods::each_tally;
use crate::error::Result;
use crate::model::{
    By, Counts, Filter, Key, KeyWear, Keyboard, Period, PianoId, PlayerId, Scope, Tally, Wear,
};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// How often each key was pressed. Without a piano in the filter, all pianos are summed.
    pub fn wear(&self, filter: &Filter) -> Result<Wear> {
        self.store.read(|db| wear(db, &scope(filter)?))
    }

    /// Visits the wear of each period that has any playing, in order.
    pub fn each_wear(
        &self,
        filter: &Filter,
        by: By,
        mut visit: impl FnMut(Period, Wear) -> Result<()>,
    ) -> Result<()> {
        self.store.read(|db| {
            let scope = scope(filter)?;
            let keys = ListedKeys::of(db, &scope)?;
            each_tally(db, &scope, Detail::Wear, by, |period, sum| visit(period, keys.wear(&sum)))
        })
    }
}

pub(super) fn wear(db: &Reader, scope: &Scope) -> Result<Wear> {
    Ok(ListedKeys::of(db, scope)?.wear(&db.total(scope, Detail::Wear)?))
}

/// The wear of one player's playing, with nothing in it that depends on anyone else's.
pub(super) fn own_wear(db: &Reader, scope: &Scope) -> Result<Wear> {
    let (range, tally) = (
        ListedKeys::played_by(db, scope.piano, scope.player)?.range,
        db.total(scope, Detail::Wear)?,
    );
    Ok(ListedKeys { range, since_service: tally.key_presses.clone() }.wear(&tally))
}

/// The keys that a wear report lists, and what they have had since their last service.
struct ListedKeys {
    range: Keyboard,
    since_service: Counts,
}

impl ListedKeys {
    /// The keys of the scope's piano, or else of every piano that has been played.
    fn of(db: &Reader, scope: &Scope) -> Result<Self> {
        Self::played_by(db, scope.piano, None)
    }

    /// As `of`, but only the pianos that this player has played count.
    fn played_by(db: &Reader, named: Option<PianoId>, player: Option<PlayerId>) -> Result<Self> {
        let (mut range, mut since_service) = (None, Counts::default());
        for piano in db.pianos()? {
            let is_played =
                || db.total(&Scope { player, ..Scope::of_piano(piano.id) }, Detail::Sums);
            let counts = match named {
                Some(named) => named == piano.id,
                None => is_played()?.totals.presses > 0,
            };
            if counts {
                range = Some(piano.keys.spanning(range.unwrap_or(piano.keys)));
                since_service.add_times(&db.since_service(piano.id)?, 1);
            }
        }
        let range = match range {
            Some(range) => range,
            None => db.piano(named.unwrap_or(db.settings()?.piano))?.keys,
        };
        Ok(Self { range, since_service })
    }

    fn wear(&self, tally: &Tally) -> Wear {
        let of_key = |key: Key| KeyWear {
            key,
            presses: tally.key_presses.get(key.index()),
            soft: tally.soft_presses.get(key.index()),
            medium: tally.medium_presses.get(key.index()),
            loud: tally.loud_presses.get(key.index()),
            since_service: self.since_service.get(key.index()),
        };
        let pedals = std::array::from_fn(|pedal| tally.pedal_presses.get(pedal));
        Wear { keys: self.range.keys().map(of_key).collect(), pedals, heard: tally.totals.heard }
    }
}
