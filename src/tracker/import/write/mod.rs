//! Turns a file's actions into changes. Each leaves the log right by itself, so a large file can be written
//! over several transactions, and an interrupted one is completed by importing it again.

pub mod reread;
mod rows;
pub mod takes;

use super::arrival::{Action, Arrival};
use super::context::ImportContext;
use super::{ImportOutcome, identify};
use crate::error::Result;
use crate::model::{SessionId, identity};
use crate::store::Reader;
use crate::tracker::write::{Takes, Transaction};

/// A file with more takes or rows than this is never compared with the log under the write lock.
const MOST_IDENTIFIED_UNDER_LOCK: usize = 300;

pub struct FileWriter<'a> {
    context: &'a ImportContext<'a>,
    /// The session of takes that have a date but no time. All files under one `--at` share it.
    undated: Option<SessionId>,
}

impl<'a> FileWriter<'a> {
    pub fn new(context: &'a ImportContext<'a>) -> Self {
        Self { context, undated: None }
    }

    /// Returns whether the file is done. If not, time has run out, or the caller must identify or
    /// analyse it again, which is not to be done under the lock.
    pub fn write(&mut self, db: &mut Transaction, file: &mut Arrival) -> Result<bool> {
        if file.record.parts <= MOST_IDENTIFIED_UNDER_LOCK && file.import.is_none() {
            // Earlier files of this import have been written since it was first identified.
            identify::identify(db, self.context, file)?;
        } else if identify::is_outdated(db, file)? {
            return Ok(false);
        }
        let import = match file.import {
            Some(import) => import,
            None => {
                self.undated = file
                    .plan
                    .undated
                    .or(self.undated.filter(|_| self.context.options.at.is_some()));
                file.report.warnings.append(&mut file.plan.warnings);
                file.record.filing.who = file.plan.who.or(file.record.filing.who);
                *file.import.insert(db.add_import(&file.record)?)
            }
        };
        let options = self.context.options;
        let begun =
            options.live_take.as_ref().map(|_| db.take_named(file.file_name())).transpose()?;
        while let Some(action) = file.plan.actions.pop_front() {
            let key = takes::key_of(db, self.context, &action)?;
            if !request(db, self.context, &action, &mut file.takes)? {
                file.plan.actions.push_front(action);
                break;
            }
            file.next = action.item().map_or(file.next, |item| item + 1);
            match action {
                Action::SkipTake { part, same, follows } => {
                    takes::skip(db, file, import, part, same.filter(|_| follows))?
                }
                Action::AddTake { removed, .. } => {
                    key.map(|key| {
                        takes::add(db, self.context, file, import, key, removed, &mut self.undated)
                    })
                    .transpose()?;
                }
                Action::UpdateTake(update) => {
                    key.map(|key| takes::update(db, self.context, file, import, key, &update))
                        .transpose()?;
                }
                Action::Reread(rereading) => reread::write(db, file, import, &rereading)?,
                Action::PassRow { .. } => file.report.skipped += 1,
                Action::SkipRow { row, known, performance } => {
                    rows::skip(db, self.context, file, row, known, performance)?
                }
                Action::AddRow { row, slot } => rows::add(db, self.context, file, row, slot)?,
                Action::UpdateRow { row, old, performance } => {
                    rows::update(db, self.context, file, row, old, performance)?
                }
                Action::RemoveRow(old) => rows::remove(db, file, &old)?,
                Action::RetireRow(old) => rows::retire(db, file, old)?,
            }
            if db.is_out_of_time()? {
                break;
            }
        }
        file.plan.basis = identify::basis(db, file)?;
        if !file.plan.actions.is_empty() {
            return Ok(false);
        }
        db.complete_import(import)?;
        if let Some(token) = options.live_take.as_ref().filter(|_| !options.is_unfinished) {
            db.remember_hash(identity::of_live_take(token))?;
        }
        if let Some(begun) = begun.flatten().filter(|_| !file.report.performances.is_empty()) {
            db.leave_out_of_steps(&begun)?;
            db.drop_unused_files()?;
        }
        takes::add_warnings(db, self.context, file)?;
        let report = &mut file.report;
        report.outcome = ImportOutcome::Added;
        if file.record.parts == 0 {
            report.outcome = ImportOutcome::PassedOver;
        } else if report.performances.is_empty() && report.corrected + report.removed == 0 {
            report.outcome = ImportOutcome::Known;
            // A diary that adds nothing may still have rows that were passed over or held back.
            report.warnings.retain(|_| !file.rows.is_empty());
        }
        Ok(true)
    }
}

/// Asks for the analyses that an action needs, and says whether they are all there.
pub fn request(
    db: &Reader,
    context: &ImportContext,
    action: &Action,
    takes: &mut Takes,
) -> Result<bool> {
    match action {
        Action::Reread(rereading) => reread::request(db, rereading, takes),
        _ => Ok(takes::key_of(db, context, action)?.is_none_or(|key| takes.request(key))),
    }
}
