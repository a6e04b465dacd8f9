//! Finds which pianos and players here the other log's are, and adds those that are new.
//!
//! They meet by a name that the caller gives, or by an earlier merge, and never by their own names
//! alone. A merge renames one only when the caller gives its log another name.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::decide::{Claim, Published};
use super::incoming::{Item, Items};
use super::merger::{Merger, is_played};
use super::recognise::Lines;
use super::refile::refile;
use super::state::{PIANO_DETAILS, blank, change_to, state_of};
use super::summary::Naming;
use crate::error::{Error, Message, Result};
use crate::model::{DEFAULT_NAME, Entity, History, Kind, LogId, PlayerId, fold};
use crate::store::Reader;
use crate::tracker::write::Transaction;

/// A field of a receipt, which says that the user has named the piano or player.
const IS_NAMED: &str = "is_named";

struct Meeting<'a> {
    items: &'a Items,
    naming: &'a Naming,
    lines: Lines,
    /// Their pianos and players that anything refers to, each with whether any of that is new here.
    used: HashMap<Entity, bool>,
    /// Whether their default player has just been taken for ours, or has just ceased to be.
    is_adopted: bool,
    is_disowned: bool,
}

/// Which one here theirs is.
enum Match {
    Existing(i64),
    /// Ours has been used for nothing, so it takes over their details too.
    Adopted(i64),
    New(String),
    /// They have nothing new, so the match holds for this merge and is not remembered.
    Passing(i64),
    Unneeded,
}

pub fn meet(
    db: &mut Transaction,
    merger: &mut Merger,
    items: &Items,
    naming: &Naming,
) -> Result<()> {
    let lines = Lines::new(db, &merger.incoming.lineage)?;
    (merger.is_copy, merger.label) = (lines.is_copy_of_ours(), naming.file.clone());
    let mut used = HashMap::new();
    for item in [Kind::Performance, Kind::Service, Kind::Goal].iter().flat_map(|kind| &items[kind])
    {
        let is_new = merger.namesakes(db, item)?.is_empty();
        for kind in [Kind::Piano, Kind::Player] {
            if let Some(id) = item.published().and_then(|it| it.get(kind.name())?.as_i64()) {
                *used.entry(kind.of(id)).or_default() |= is_new;
            }
        }
    }
    let mut meeting = Meeting { items, naming, lines, used, is_adopted: false, is_disowned: false };
    for kind in [Kind::Player, Kind::Piano] {
        let mut present = Vec::from_iter(items[&kind].iter().filter(|it| it.published().is_some()));
        // The flags name the one that is still called `default`, if it has been used.
        present.sort_by_key(|item| {
            let is_unnamed =
                is_default_name(name_of(item)) && meeting.used.contains_key(&item.entity);
            (!is_unnamed, !merger.incoming.settings.is_default(item.entity))
        });
        for (place, item) in present.into_iter().enumerate() {
            meeting.meet(db, merger, item, place == 0)?;
        }
    }
    Ok(())
}

fn name_of(item: &Item) -> &str {
    item.published().and_then(|fields| fields.get("name")?.as_str()).unwrap_or(DEFAULT_NAME)
}

fn is_default_name(name: &str) -> bool {
    fold(name) == DEFAULT_NAME
}

fn named(db: &Reader, kind: Kind, name: &str) -> Result<Option<i64>> {
    Ok(match kind {
        Kind::Piano => db.piano_named(name)?.map(|id| id.0),
        _ => db.player_named(name)?.map(|id| id.0),
    })
}

pub fn our_default(db: &Reader, kind: Kind) -> Result<i64> {
    let settings = db.settings()?;
    Ok(if kind == Kind::Piano { settings.piano.0 } else { settings.player.0 })
}

/// `name`, or if that is taken `name (label)`, or else `name (2)` and so on.
pub fn free_name(
    name: &str,
    label: &str,
    is_taken: impl Fn(&str) -> Result<bool>,
) -> Result<String> {
    let label =
        Some(label.to_owned()).filter(|label| !label.is_empty() && !name.starts_with(label));
    let endings = label.into_iter().chain((2..).map(|number: u32| number.to_string()));
    for name in [name.to_owned()].into_iter().chain(endings.map(|it| format!("{name} ({it})"))) {
        if !is_taken(&name)? {
            return Ok(name);
        }
    }
    Ok(name.into())
}

/// Whether a log other than this one has been taken for it.
fn is_anothers(history: &History, log: LogId) -> bool {
    history.receipts.iter().any(|receipt| receipt.is_direct && receipt.log != log)
}

impl<'a> Meeting<'a> {
    fn meet(
        &mut self,
        db: &mut Transaction,
        merger: &mut Merger,
        item: &Item,
        is_default: bool,
    ) -> Result<()> {
        let kind = item.entity.kind;
        let remembered = match self.lines.remembered(db, item, &merger.sender.kin)? {
            None => self.lines.remembered_of_old(db, (merger.incoming, self.items), item)?,
            found => found,
        };
        let history = remembered.map(|id| db.history(kind.of(id))).transpose()?.unwrap_or_default();
        if is_default && kind == Kind::Player {
            let mut direct = history.receipts.iter().filter(|it| it.is_direct).map(|it| it.log);
            merger.sender.log = match self.lines.known.or(direct.find(|&it| self.lines.may_be(it)))
            {
                Some(log) if self.lines.line.0.is_empty() => log,
                known => db.remember_log(known, &self.lines.line)?,
            };
        }
        let (log, is_removed) = (merger.sender.log, remembered.is_some());
        let present =
            remembered.filter(|&id| state_of(db, kind.of(id)).is_ok_and(|it| it.is_some()));
        let said =
            history.receipts.iter().filter(|it| it.log == log).find_map(|it| it.state.as_ref());
        let is_settled = match said {
            Some(said) => said.get(IS_NAMED) == Some(&Value::Bool(true)),
            None => present.is_some_and(|id| our_default(db, kind).is_ok_and(|ours| ours != id)),
        };
        let given = if is_default { self.given(db, kind, log, present, is_settled)? } else { None };
        let found = match (given, present) {
            (Some(name), _) => {
                named(db, kind, name)?.map_or(Match::New(name.into()), Match::Existing)
            }
            (None, _) => {
                // Someone who has turned out not to be us does not play on our default piano.
                let is_ours = present.is_some() && present == Some(our_default(db, kind)?);
                let present = present.filter(|_| !(self.is_disowned && is_ours && !is_settled));
                match self
                    .same_person(db, item, is_default, is_settled)?
                    .or(present.map(Match::Existing))
                {
                    Some(found) => found,
                    None => self.stranger(db, merger, item, is_default, is_removed && !is_ours)?,
                }
            }
        };
        let name =
            given.or(said.and_then(|said| said.get("name")?.as_str())).unwrap_or(name_of(item));
        let mut claim = merger.claim(item);
        prepare(&mut claim, merger, kind, name, given.is_some() || is_settled);
        let is_only_theirs =
            history.source().is_some_and(|it| it.log == log) && !is_anothers(&history, log);
        let (id, new_name) = match (found, present) {
            (Match::Unneeded, _) => return Ok(()),
            (Match::Passing(id), _) => {
                merger.ids.insert(item.entity, id);
                return Ok(());
            }
            (Match::New(name), Some(id)) if is_only_theirs => (Some(id), Some(name)),
            (Match::New(name), _) => (None, Some(name)),
            (Match::Existing(id), _) => (Some(id), None),
            (Match::Adopted(id), _) => {
                (self.is_adopted, merger.sender.accepts) = (true, true);
                (Some(id), None)
            }
        };
        let mut plan = merger.plan(db, kind, id, &claim)?;
        merger.sender.accepts = self.naming.accepts;
        if let Some((fields, name)) = plan.decision.state.as_mut().zip(new_name) {
            fields.insert("name".into(), json!(name));
        }
        merger.carry_out(db, item, plan, |_, db, id, fields| {
            db.apply(change_to(kind.of(id), fields)?)
        })?;
        let ours = kind.of(merger.ids.get(&item.entity).copied().unwrap_or_default());
        if let Some(former) = remembered.filter(|&former| former != ours.id) {
            self.is_disowned |= kind == Kind::Player && former == our_default(db, kind)?;
            refile(db, kind.of(former), ours.id, log)?;
        }
        if is_default && kind == Kind::Player {
            let direct = db.history(ours)?.receipts.into_iter().filter(|it| it.is_direct);
            merger.sender.kin =
                direct.map(|it| it.log).filter(|&it| self.lines.is_related(it)).collect();
            if ours.id != our_default(db, kind)? {
                merger.label = db.player(PlayerId(ours.id))?.name;
                merger.is_unnamed =
                    given.is_none() && !is_settled && is_default_name(name_of(item));
            }
        }
        Ok(())
    }

    /// The name that the caller gives. That of a file counts only for a log that has none yet.
    fn given(
        &self,
        db: &Reader,
        kind: Kind,
        log: LogId,
        present: Option<i64>,
        is_settled: bool,
    ) -> Result<Option<&'a str>> {
        let naming = self.naming;
        let given = if kind == Kind::Piano { &naming.piano } else { &naming.player };
        if given.is_some() || naming.after_file != Some(kind) {
            return Ok(given.as_deref());
        }
        if is_settled && present.map_or(Ok(false), |id| is_played(db, kind.of(id)))? {
            return Ok(None);
        }
        if let Some(holder) = named(db, kind, &naming.file)?.filter(|&id| Some(id) != present)
            && is_anothers(&db.history(kind.of(holder))?, log)
            && is_played(db, kind.of(holder))?
        {
            let (word, name) = (kind.name(), &naming.file);
            return Err(Error::invalid(format!(
                "the {word} {name:?} is known from another log, so nothing was merged"
            ))
            .with_hint(format!(
                "say whose this one is with --{word} {name:?} or with another name"
            )));
        }
        Ok(Some(&naming.file))
    }

    /// Accepting changes means that both logs are one person's, so pianos and players meet by name.
    fn same_person(
        &self,
        db: &Reader,
        item: &Item,
        is_default: bool,
        is_settled: bool,
    ) -> Result<Option<Match>> {
        let kind = item.entity.kind;
        if !self.naming.accepts || is_settled || self.naming.names_the_player() {
            return Ok(None);
        }
        let unnamed =
            Some(our_default(db, kind)?).filter(|_| is_default && is_default_name(name_of(item)));
        Ok(unnamed.or(named(db, kind, name_of(item))?).map(Match::Existing))
    }

    /// For one that no merge has met, or that was removed here.
    fn stranger(
        &self,
        db: &Reader,
        merger: &mut Merger,
        item: &Item,
        is_default: bool,
        is_removed: bool,
    ) -> Result<Match> {
        let (kind, name, used) =
            (item.entity.kind, name_of(item), self.used.get(&item.entity).copied());
        let (default, is_unnamed) = (kind.of(our_default(db, kind)?), is_default_name(name));
        // A log in which nobody has played yet is taken to go on from the one that it is given.
        if is_default
            && is_unnamed
            && if kind == Kind::Player { self.naming.is_only } else { self.is_adopted }
            && !is_played(db, default)?
            && !is_anothers(&db.history(default)?, merger.sender.log)
        {
            return Ok(Match::Adopted(default.id));
        }
        let holder = named(db, kind, name)?;
        for id in merger.namesakes(db, item)? {
            let history = db.history(kind.of(id))?;
            if item.history.made.iter().any(|theirs| history.was_made_as(&theirs.uid)) {
                match Some(id) == holder && id != default.id {
                    true => return Ok(Match::Existing(id)),
                    false if used == Some(true) => {}
                    false if state_of(db, kind.of(id))?.is_some() => return Ok(Match::Passing(id)),
                    false => return Ok(Match::Unneeded),
                }
            }
        }
        let is_free = holder.is_none() && !is_unnamed;
        if !used.map_or(is_free && !is_removed, |has_news| has_news || !is_removed) {
            return Ok(Match::Unneeded);
        }
        let wanted = match kind {
            _ if !is_unnamed => name.to_owned(),
            Kind::Piano => format!("{}'s piano", merger.label),
            _ => merger.label.clone(),
        };
        let is_taken = |name: &str| Ok(is_default_name(name) || named(db, kind, name)?.is_some());
        let here = free_name(&wanted, &merger.label, is_taken)?;
        let (word, is_expected) = (kind.name(), is_unnamed && self.naming.names_one());
        if !is_free && !is_expected {
            let text = format!("its {word} {name:?} was kept apart, as {here:?}");
            merger.report.warnings.push(match is_default {
                true => Message::hinted(text, format!("--{word} NAME says which {word} it is")),
                false => text.into(),
            });
        }
        Ok(Match::New(here))
    }
}

/// Takes their name out of a claim, since that is this log's to give, and what an export leaves out.
fn prepare(claim: &mut Claim, merger: &Merger, kind: Kind, name: &str, is_named: bool) {
    claim.blank = Some(blank(kind, name));
    let states = [claim.state.fields_mut(), claim.view.fields_mut(), claim.blank.as_mut()];
    for fields in states.into_iter().flatten() {
        fields.extend([("name".into(), json!(name)), (IS_NAMED.into(), json!(is_named))]);
    }
    if let (Published::Present(fields), true) = (&mut claim.state, merger.incoming.is_export) {
        fields.retain(|name, value| !(value.is_null() && PIANO_DETAILS.contains(&name.as_str())));
        claim.view = Published::Withheld;
    }
}
