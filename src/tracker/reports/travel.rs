//! Travel per finger.

use super::tallies_by;
use crate::error::Result;
use crate::model::{By, Distance, Filter, Finger, FingerTravel, Period, Scope, Tally, Travel};
use crate::store::{Detail, Reader};
use crate::tracker::{Tracker, scope};

impl Tracker {
    /// How far each finger moved. Without a player in the filter, all players are summed.
    pub fn travel(&self, filter: &Filter) -> Result<Travel> {
        self.store.read(|db| travel(db, &scope(filter)?))
    }

    /// The travel of each period that has any playing, in order.
    pub fn travel_by(&self, filter: &Filter, by: By) -> Result<Vec<(Period, Travel)>> {
        self.store.read(|db| tallies_by(db, &scope(filter)?, Detail::Fingers, by, travel_of))
    }
}

pub(super) fn travel(db: &Reader, scope: &Scope) -> Result<Travel> {
    Ok(travel_of(&db.total(scope, Detail::Fingers)?))
}

fn travel_of(tally: &Tally) -> Travel {
    let fingers = Finger::ALL.map(|finger| FingerTravel {
        finger,
        presses: tally.finger_presses.get(finger.index()),
        estimated: tally.finger_estimated.get(finger.index()),
        distance: Distance(tally.finger_travel.get(finger.index())),
    });
    Travel { fingers, totals: tally.totals }
}
