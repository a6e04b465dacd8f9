//! An import as work for the batch runner, with a job for each file.

use super::context::ImportContext;
use super::listen::Listener;
use super::read::{FileReader, Read};
use super::write::{self, FileWriter};
use super::{ImportOptions, ImportedFile, identify};
use crate::error::Result;
use crate::model::SongChoice;
use crate::store::{Reader, Store};
use crate::tracker::files::Found;
use crate::tracker::write::batch::{self, Job, Work};
use crate::tracker::write::{StepName, Takes, Transaction};

/// What a file and a diary row cost to write, in notes.
const FILE_SIZE: usize = 200;
const ROW_SIZE: usize = 100;
/// Transcribing is so slow that what has been heard is written before the next file is.
const HEARD_SIZE: usize = 1_000_000;

struct Import<'a, 'b> {
    context: &'a ImportContext<'a>,
    files: std::slice::Iter<'a, Found>,
    reader: FileReader<'a, 'b>,
    writer: FileWriter<'a>,
    stored: &'a mut dyn FnMut(&ImportedFile),
}

/// Calls `stored` for each file, in order, after the commit that completes it.
pub fn run(
    store: &mut Store,
    name: StepName,
    files: &[Found],
    options: &ImportOptions,
    listener: Listener<'_>,
    stored: &mut dyn FnMut(&ImportedFile),
) -> Result<()> {
    let context = &store.read(|db| ImportContext::new(db, options))?;
    let (reader, writer) = (FileReader::new(context, listener)?, FileWriter::new(context));
    batch::run(store, name, &mut Import { context, files: files.iter(), reader, writer, stored })
}

impl Job for Read {
    fn takes(&mut self) -> Option<&mut Takes> {
        let Self::Arrived(file) = self else { return None };
        Some(&mut file.takes)
    }

    fn extra_size(&self) -> usize {
        let Self::Arrived(file) = self else { return FILE_SIZE };
        FILE_SIZE + ROW_SIZE * file.rows.len() + if file.heard.is_some() { HEARD_SIZE } else { 0 }
    }

    fn is_done(&self) -> bool {
        matches!(self, Self::Finished(_))
    }
}

impl Work for Import<'_, '_> {
    type Job = Read;

    fn next(&mut self, store: &Store) -> Result<Option<Read>> {
        self.files.next().map(|found| self.reader.read(store, found)).transpose()
    }

    fn plan(&mut self, db: &Reader, read: &mut Read) -> Result<()> {
        let Read::Arrived(file) = read else { return Ok(()) };
        if identify::is_outdated(db, file)? {
            identify::identify(db, self.context, file)?;
        }
        for action in &file.plan.actions {
            write::request(db, self.context, action, &mut file.takes)?;
        }
        Ok(())
    }

    fn write(&mut self, db: &mut Transaction, read: &mut Read) -> Result<bool> {
        if let SongChoice::Given(song) = self.context.options.song {
            db.song(song)?;
        }
        let Read::Arrived(file) = read else { return Ok(true) };
        self.writer.write(db, file)
    }

    fn done(&mut self, read: Read) {
        match read {
            Read::Finished(report) => (self.stored)(&report),
            Read::Arrived(file) => {
                if let Some(heard) = file.heard {
                    heard.discard_pieces();
                }
                (self.stored)(&file.report);
            }
        }
    }
}
