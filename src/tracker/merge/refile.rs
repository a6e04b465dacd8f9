//! Moves a log's playing when the user gives its piano or player another name.

use std::collections::HashMap;

use serde_json::json;

use super::merger::is_played;
use super::state::{change_to, performance_from, state_of};
use crate::error::Result;
use crate::model::{Entity, Fields, History, Kind, LogId, PerformanceId, Receipt};
use crate::tracker::write::{Change, PerformanceChange, Transaction};

/// Moves all that a log has brought from one piano or player to another, now that it has another name.
pub fn refile(db: &mut Transaction, former: Entity, ours: i64, log: LogId) -> Result<()> {
    let (field, mut sessions) = (former.kind.name(), HashMap::new());
    let moved = |fields: &mut Fields| {
        let held = fields.get_mut(field).filter(|held| **held == former.id);
        held.map(|held| *held = json!(ours)).is_some()
    };
    for kind in [Kind::Performance, Kind::Service, Kind::Goal, Kind::DailyGoal] {
        for (id, History { mut receipts, .. }) in db.histories(kind)? {
            let source = receipts.iter_mut().find(|it| it.is_source && it.log == log);
            if !source.and_then(|source| source.state.as_mut()).is_some_and(moved) {
                continue;
            }
            db.set_receipts(kind.of(id), &receipts)?;
            let Some(mut fields) = state_of(db, kind.of(id))? else { continue };
            match (moved(&mut fields), kind, PerformanceId(id)) {
                (false, ..) => {}
                (true, Kind::Performance, id) => {
                    let (session, state) = (
                        db.session_of(id)?,
                        performance_from(&fields, &db.performance_state(id)?)?,
                    );
                    let undated = sessions.get(&session).copied().flatten();
                    db.apply(Change::Performance(PerformanceChange {
                        id: Some(id),
                        state,
                        analysis: None,
                        undated,
                    }))?;
                    sessions.insert(session, db.session_of(id)?);
                }
                (true, ..) => drop(db.apply(change_to(kind.of(id), &fields)?)?),
            }
        }
    }
    db.move_coverage(former, ours, log)?;
    let (theirs, others): (Vec<Receipt>, _) =
        db.history(former)?.receipts.into_iter().partition(|it| it.log == log);
    db.set_receipts(former, &others)?;
    db.settle()?;
    let is_left_over = theirs.iter().any(|it| it.is_source)
        && others.is_empty()
        && db.dependants(former)?.is_empty();
    if is_left_over
        && state_of(db, former)?.is_some()
        && !is_played(db, former)?
        && !db.settings()?.is_default(former)
    {
        db.apply(Change::Remove(former))?;
    }
    Ok(())
}
