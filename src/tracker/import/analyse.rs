//! The work that a file's actions need and that takes time: analysing and compressing.

use std::borrow::Cow;

use super::arrival::{Action, AnalysisKey, Arrival};
use super::context::ImportContext;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{Played, Take};
use crate::store::{Reader, Source};
use crate::tracker::analyst::{Analyst, Setting};

/// The analysis that an action needs, if any. A performance that grows keeps its piano, its player
/// and any song that it was given.
pub fn key_of(
    db: &Reader,
    context: &ImportContext,
    action: &Action,
) -> Result<Option<AnalysisKey>> {
    let (part, first_note, choice, who) = match *action {
        Action::AddTake { part, first_note, .. } => {
            (part, first_note, context.options.song, context.who)
        }
        Action::UpdateTake(ref update) => {
            let Some(entry) = unless(ErrorKind::NotFound, db.entry(update.performance))? else {
                return Ok(None);
            };
            let Played::Recorded(origin, choice) = entry.played else { return Ok(None) };
            (update.part, origin.first_note, choice, entry.who)
        }
        _ => return Ok(None),
    };
    Ok(Some(AnalysisKey { part, first_note, choice, setting: Setting::of(db, who)? }))
}

/// The analyses that the file's plan needs and that it does not have yet.
pub fn missing(db: &Reader, context: &ImportContext, file: &Arrival) -> Result<Vec<AnalysisKey>> {
    let keys =
        file.plan.actions.iter().filter_map(|action| key_of(db, context, action).transpose());
    keys.filter(|key| !key.as_ref().is_ok_and(|key| file.analyses.contains_key(key))).collect()
}

/// The take from the key's first note on, which is empty if it has fewer.
pub fn take_of(takes: &[Take], key: AnalysisKey) -> Cow<'_, Take> {
    match key.first_note {
        0 => Cow::Borrowed(&takes[key.part]),
        first => Cow::Owned(takes[key.part].tail(first).unwrap_or_default()),
    }
}

pub fn analyse(analyst: &Analyst, file: &mut Arrival, keys: &[AnalysisKey]) {
    for &key in keys {
        let analysis = analyst.analyse(
            &take_of(&file.takes, key),
            file.record.format,
            key.choice,
            key.setting,
        );
        file.analyses.insert(key, analysis);
    }
    if !keys.is_empty() && file.source.is_none() {
        file.source = Some(Source::pack(&file.bytes, file.record.sha256));
    }
}
