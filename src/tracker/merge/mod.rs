//! Merging other logs into this one, and exporting part of this one as a log.
//!
//! An [`incoming::IncomingLog`] is what another log holds, read and checked. Each of its entities has
//! a [`state`] of plain fields. [`recognise`] and [`people`] find which pianos and players here its
//! own are, and then come its [`songs`], its [`performances`] and the rest. For each entity, [`decide`]
//! says without touching the log what is to change, and the [`merger::Merger`] proposes that.
//! Exporting is a merge of selected entities into an empty log.

mod decide;
mod export;
pub(super) mod incoming;
mod matches;
pub(super) mod merger;
mod people;
mod performances;
mod plan;
mod recognise;
mod recordings;
mod refile;
mod scores;
mod songs;
mod state;
mod summary;

use std::path::Path;

use super::files::{self, Found};
use super::write::undo::all_or_none;
use super::write::{StepName, batch, commit};
use super::{Input, Tracker, audio, clock, format_1};
use crate::error::{Error, Result};
use crate::model::{Coverage, Kind, Micros, Moment};
use crate::store::{OtherLog, Store, Writer, breaks_a_constraint};
use incoming::{IncomingLog, Items, fault};
use merger::Merger;
use summary::Naming;
pub use summary::{MergeOptions, MergedLog, NameAfterFile};

impl Tracker {
    /// Takes other logs, or folders of them, into this one. The other files are never changed, and
    /// neither is anything that was made here, unless the options say so.
    ///
    /// `progress` hears of each log once it has been merged or refused. A log that is refused leaves
    /// nothing behind, and does not stop the others. An error means that this log failed; merging
    /// again completes the rest.
    pub fn merge(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: &MergeOptions,
        mut progress: impl FnMut(&MergedLog),
    ) -> Result<Vec<MergedLog>> {
        let mut found =
            files::find(paths.iter().map(|path| Input::Path(path.as_ref().into())).collect());
        let own_path = self.path().map(Path::to_owned);
        let is_own = |found: &Found| {
            own_path.as_deref().is_some_and(|own| Store::is_part_of(own, found.path()))
        };
        found.retain(|found| found.is_named() || !is_own(found) && may_be_a_log(found));
        let step = match &found[..] {
            [only] => format!("the merge of {}", files::last_name(&only.name())),
            _ => format!("the merge of {} logs", found.len()),
        };
        let mut copy = options.dry_run.then(|| self.store.scratch_copy([])).transpose()?;
        let store = copy.as_mut().unwrap_or(self.begin_step());
        let mut logs = Vec::new();
        for each in &found {
            let mut log = MergedLog::new(each.name());
            let outcome = match each {
                Found::Unreadable(_, error) => Err(error.clone()),
                _ if is_own(each) => Err(Error::invalid("this is the log itself")),
                _ => all_or_none(store, |store| {
                    let naming = options.naming_for(each.path(), found.len() == 1)?;
                    // Only a value from the other log can be one that the schema refuses.
                    merge_file(store, Some(&step), each.path(), &naming, &mut log).map_err(
                        |error| if breaks_a_constraint(&error) { fault(error) } else { error },
                    )
                }),
            };
            match outcome {
                Err(error) if error.is_of_log() => return Err(error),
                Err(error) => {
                    let failure = Some(error.about(&log.name));
                    log = MergedLog { failure, ..MergedLog::new(log.name) };
                }
                Ok(()) => {}
            }
            progress(&log);
            logs.push(log);
        }
        Ok(logs)
    }
}

/// Whether a file in a folder is meant as a log. The copy that an upgrade leaves is not.
fn may_be_a_log(found: &Found) -> bool {
    let extension = found.path().extension().unwrap_or_default();
    let opens_as_database = || super::is_database(found.path());
    match found {
        Found::InFolder(_) => {
            extension.eq_ignore_ascii_case("db") || extension != "backup" && opens_as_database()
        }
        other => matches!(other, Found::Unreadable(..)),
    }
}

fn merge_file(
    store: &mut Store,
    step: StepName,
    path: &Path,
    naming: &Naming,
    report: &mut MergedLog,
) -> Result<()> {
    let (file, key) = (audio::hash_file(path)?, naming.key());
    // While a log is in use, its latest changes lie beside its file.
    let is_in_use = Store::is_in_use(path);
    let sent = match path.metadata().and_then(|metadata| metadata.modified()) {
        Ok(time) if !is_in_use => clock::local(Micros::ZERO, time)?.min(clock::now()?),
        _ => clock::now()?,
    };
    if !is_in_use && store.read(|db| db.has_merged(file, &key))? {
        return commit(store, step, |db| db.mark_merged(file, &key, sent));
    }
    let other = OtherLog::open(path).map_err(fault)?;
    let (records, contents) = (other.records(), other.contents());
    let incoming = IncomingLog::new(&records, &contents, other.format).map_err(fault)?;
    let mut items = incoming.items(None).map_err(fault)?;
    let mut merger = Merger::new(&incoming, report, step, naming.accepts);
    commit(store, step, |db| people::meet(db, &mut merger, &items, naming))?;
    store.read(|db| format_1::merging::find_copies(db, &merger, &mut items))?;
    take_in(store, &mut merger, &items, naming.is_dry_run)?;
    let misdated = incoming.records(|db| db.count_misdated(None, clock::today(0)?))?;
    merger.report.warnings.extend(clock::misdated_warning(misdated));
    commit(store, step, |db| {
        format_1::merging::pass_on(db, &merger)?;
        note_coverage(db, &merger, sent, file)?;
        // What was left out is to be tried, and told of, again.
        if merger.report.warnings.is_empty() && !is_in_use {
            db.mark_merged(file, &key, sent)?;
        }
        Ok(())
    })
}

/// Takes in all that follows the pianos and players. Each part can be repeated, so a merge that is
/// stopped is completed by running it again.
fn take_in(store: &mut Store, merger: &mut Merger, items: &Items, is_dry_run: bool) -> Result<()> {
    songs::take_all(store, merger, items)?;
    performances::take_all(store, merger, &items[&Kind::Performance], is_dry_run)?;
    let kinds = [Kind::Service, Kind::Goal, Kind::DailyGoal];
    let rest = kinds.into_iter().flat_map(|kind| &items[&kind]);
    batch::each(store, merger.step, rest, |db, item| merger.take(db, item))?;
    // These go last, since they are removed only if nothing here needs them any more.
    let kinds = [Kind::Song, Kind::Piano, Kind::Player];
    let gone = kinds.into_iter().flat_map(|kind| &items[&kind]).filter(|item| item.state.is_none());
    batch::each(store, merger.step, gone, |db, item| merger.take(db, item))
}

/// Notes which days the other log covers for each piano and player, so that reports can tell a week
/// without practice from a week without news. This log speaks for its own defaults itself.
fn note_coverage(db: &Writer, merger: &Merger, sent: Moment, file: [u8; 32]) -> Result<()> {
    let (incoming, settings, log) = (merger.incoming, db.settings()?, merger.sender.log);
    for (theirs, ours) in merger.pianos_and_players() {
        if settings.is_default(ours) {
            continue;
        }
        let spans = incoming.records(|db| db.coverage(theirs))?;
        for &Coverage { first_day, until } in &spans {
            db.cover(ours, log, Coverage { first_day, until: until.min(sent) }, None)?;
        }
        if incoming.speaks_for(theirs, &spans) {
            db.cover(
                ours,
                log,
                Coverage { first_day: Moment::FIRST_DAY, until: sent },
                Some(file),
            )?;
        }
    }
    Ok(())
}
