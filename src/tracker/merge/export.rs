//! Writes part of a log as a log of its own, which holds what was selected and nothing else.

use std::collections::HashSet;
use std::path::Path;

use chrono::Days;
use serde_json::{Value, json};

use super::incoming::{IncomingLog, Item, Items};
use super::merger::Merger;
use super::people::{free_name, our_default};
use super::state::{PIANO_DETAILS, change_to, get};
use super::{MergedLog, take_in};
use crate::error::Result;
use crate::model::{
    Coverage, Entity, Fields, Filter, Kind, LogId, Micros, Moment, Scope, ServiceId, Settings,
    SongState, When, fold,
};
use crate::store::{CopyKind, Detail, Reader, Store};
use crate::tracker::write::{Change, Transaction, commit};
use crate::tracker::{Tracker, clock, format_1, scope};

impl Tracker {
    /// Writes the playing that a filter selects as a log, which merges like any other. It holds the
    /// songs, goals and services that go with that playing, and nothing of any other player. What
    /// this log has received is written as it came, without this log's own changes to it.
    ///
    /// The file appears whole or not at all, and replaces only an earlier export or backup. The
    /// result says what it holds.
    pub fn export_log(&self, filter: &Filter, target: impl AsRef<Path>) -> Result<MergedLog> {
        let (target, scope) = (target.as_ref(), &scope(filter)?);
        self.check_is_not_the_log(target)?;
        Store::check_is_replaceable(target)?;
        let mut part = self.store.temporary()?;
        let mut report = MergedLog::new(target.to_string_lossy().into_owned());
        self.store.read(|db| {
            let incoming = IncomingLog::new(db, db, usize::MAX)?;
            let items = select(db, &incoming, scope)?;
            let mut merger = Merger::new(&incoming, &mut report, None, false);
            merger.is_exporting = true;
            commit(&mut part, None, |part| {
                let Settings { piano, player, .. } = part.settings()?;
                part.apply(Change::Settings(Settings { piano, player, ..incoming.settings }))?;
                part.set_lineage(&incoming.lineage)?;
                copy_people(part, &mut merger, &items)?;
                note_coverage(part, &merger, filter, scope)
            })?;
            take_in(&mut part, &mut merger, &items, false)?;
            commit(&mut part, None, |part| format_1::merging::pass_on(part, &merger))?;
            let misdated = db.count_misdated(scope.piano, clock::today(0)?)?;
            merger.report.warnings.extend(clock::misdated_warning(misdated));
            Ok(())
        })?;
        part.save_copy(target, CopyKind::Export, |_| Ok(())).map(|()| report)
    }
}

/// Gives an export its pianos and players. The log's defaults, or else the first that it holds, take
/// the places of the blank ones, so that `--player` and `--piano` name them when it is merged.
fn copy_people(db: &mut Transaction, merger: &mut Merger, items: &Items) -> Result<()> {
    for kind in [Kind::Player, Kind::Piano] {
        let mut present = Vec::from_iter(items[&kind].iter().filter(|it| it.state.is_some()));
        present.sort_by_key(|item| !merger.incoming.settings.is_default(item.entity));
        let mut names = HashSet::new();
        for item in present {
            let mut plan = merger.plan(db, kind, None, &merger.claim(item))?;
            let Some(fields) = &mut plan.decision.state else { continue };
            let name =
                free_name(&get::<String>(fields, "name")?, "", |it| Ok(names.contains(&fold(it))))?;
            let id = if names.is_empty() { our_default(db, kind)? } else { 0 };
            names.insert(fold(&name));
            fields.insert("name".into(), json!(name));
            let id = db.apply(change_to(kind.of(id), fields)?)?;
            merger.record(db, item, plan, Some(id))?;
        }
    }
    Ok(())
}

/// Notes the days of which the part has all the playing, for each piano and player.
fn note_coverage(
    part: &Transaction,
    merger: &Merger,
    filter: &Filter,
    scope: &Scope,
) -> Result<()> {
    let next_day = |day: chrono::NaiveDate| day.checked_add_days(Days::new(1));
    let end = match filter.until {
        Some(When::Date(day)) => {
            next_day(day).and_then(|next| next.and_hms_opt(0, 0, 0)).map(When::Local)
        }
        until => until,
    };
    let end = end.map(|end| clock::later(clock::moment(end)?, Micros(-1))).transpose()?;
    let until = end.into_iter().fold(clock::now()?, Moment::min);
    let start = filter.since.map(clock::moment).transpose()?;
    let first_day =
        start.and_then(|at| if at.has_time() { next_day(at.day(0)) } else { Some(at.day(0)) });
    let first_day = first_day.unwrap_or(Moment::FIRST_DAY);
    for (theirs, ours) in merger.pianos_and_players() {
        let is_narrowed =
            if theirs.kind == Kind::Piano { scope.player.is_some() } else { scope.piano.is_some() };
        if is_narrowed || is_of_playing(scope) {
            continue;
        }
        let mut spans = merger.incoming.records(|db| db.coverage(theirs))?;
        if merger.incoming.speaks_for(theirs, &spans) {
            spans = vec![Coverage { first_day, until }];
        }
        for span in spans {
            let span =
                Coverage { first_day: span.first_day.max(first_day), until: span.until.min(until) };
            if span.first_day <= span.until.day(0) {
                part.cover(ours, LogId::default(), span, None)?;
            }
        }
    }
    Ok(())
}

/// Whether the scope picks single performances, and not all of some days, pianos or players.
fn is_of_playing(scope: &Scope) -> bool {
    scope.song.is_some() || scope.session.is_some() || scope.performance.is_some()
}

/// The entities that the scope selects. Removed entities are included as bare ids, so that the export
/// carries their removal. Unselected entities leave no trace.
fn select(db: &Reader, incoming: &IncomingLog, scope: &Scope) -> Result<Items> {
    let (mut performances, mut needed) = (HashSet::new(), HashSet::<Entity>::new());
    db.each_slice(scope, Detail::Sums, |slice| {
        performances.insert(slice.performance);
        needed.extend(slice.song.map(Entity::from));
        Ok(())
    })?;
    let mut items = incoming.items(Some(&performances))?;
    let named = [
        scope.piano.map(Entity::from),
        scope.player.map(Entity::from),
        scope.song.map(Entity::from),
    ];
    needed.extend(named.into_iter().flatten());
    // A span of days is about every piano and player, played or not. Other filters are only about theirs.
    let all_pianos = !is_of_playing(scope) && scope.player.is_none();
    let all_players = !is_of_playing(scope) && scope.piano.is_none();
    let refers = |fields: &Fields, kind: Kind| Some(kind.of(fields.get(kind.name())?.as_i64()?));
    // What this log has moved to the named player or piano is still someone else's as it came.
    let is_allowed = |fields: &Fields| {
        let is_named = |named: Entity| refers(fields, named.kind).is_none_or(|own| own == named);
        named[..2].iter().flatten().copied().all(is_named)
    };
    for kind in Kind::ALL.into_iter().rev() {
        let mut kept = Vec::new();
        for item in items.remove(&kind).unwrap_or_default() {
            let Some(fields) = item.published() else {
                kept.extend(item.history.source().is_none_or(|it| it.is_removed).then_some(item));
                continue;
            };
            let is_wanted = match kind {
                Kind::Performance => true,
                Kind::Goal => scope
                    .song
                    .map_or(all_players, |song| refers(fields, Kind::Song) == Some(song.into())),
                Kind::DailyGoal => {
                    let is_default = scope.player.is_none_or(|it| it == incoming.settings.player);
                    all_players && (is_default || refers(fields, Kind::Player).is_some())
                }
                Kind::Service => {
                    all_pianos && scope.includes(&db.service(ServiceId(item.entity.id))?)
                }
                Kind::Song => *scope == Scope::default() || needed.contains(&item.entity),
                Kind::Piano => all_pianos && scope.piano.is_none() || needed.contains(&item.entity),
                Kind::Player => {
                    all_players && scope.player.is_none() || needed.contains(&item.entity)
                }
            };
            if is_wanted && is_allowed(fields) {
                needed.extend(
                    [Kind::Piano, Kind::Player, Kind::Song]
                        .map(|it| refers(fields, it))
                        .into_iter()
                        .flatten(),
                );
                kept.push(as_sent(db, item, scope)?);
            }
        }
        items.insert(kind, kept);
    }
    Ok(items)
}

/// Leaves out of a selected entity what is not for the recipient.
fn as_sent(db: &Reader, mut item: Item, scope: &Scope) -> Result<Item> {
    if let (Kind::Song, Some(player), Some(_)) =
        (item.entity.kind, scope.player, item.history.source())
    {
        // A song that several pupils sent goes back to each with their own title and state.
        let logs = Vec::from_iter(db.history(player.into())?.receipts.into_iter().map(|it| it.log));
        let receipts = &mut item.history.receipts;
        match receipts.iter().position(|it| it.state.is_some() && logs.contains(&it.log)) {
            Some(own) => {
                receipts.iter_mut().enumerate().for_each(|(at, it)| it.is_source = at == own)
            }
            None => (receipts.iter_mut().flat_map(|it| &mut it.state))
                .for_each(|it| drop(it.insert("state".into(), json!(SongState::default().name())))),
        }
    }
    if item.entity.kind == Kind::Piano && scope.piano.is_none() {
        let received = item.history.receipts.iter_mut().flat_map(|it| &mut it.state);
        for fields in received.chain(&mut item.state) {
            fields.extend(PIANO_DETAILS.map(|name| (name.into(), Value::Null)));
        }
    }
    item.state = item.published().cloned();
    Ok(item)
}
