//! Moves files through an import: one batch is analysed on every core while the one before it is written.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use super::context::ImportContext;
use super::listen::Listener;
use super::read::{FileReader, Read};
use super::write::FileWriter;
use super::{ImportOptions, ImportedFile, analyse, identify};
use crate::error::{Error, ErrorKind, Result};
use crate::model::SongChoice;
use crate::store::Store;
use crate::tracker::analyst::Analyst;
use crate::tracker::audio::Transcription;
use crate::tracker::files::Found;
use crate::tracker::{LONGEST_WRITE, PAUSE_BETWEEN_COMMITS};

/// A batch's size is counted in notes. Each commit waits for the disk, so a long import has large
/// batches. A short one has small ones, because nothing is left to analyse while the last is written.
const SMALLEST_BATCH: usize = 25_000;
/// This bounds memory, since two batches are held at once.
const LARGEST_BATCH: usize = 100_000;
/// What a file and a diary row cost to write, in notes.
const FILE_SIZE: usize = 300;
const ROW_SIZE: usize = 100;

/// A file that is being analysed, with its size and the repertoire that is used for it.
struct Pending {
    file: Receiver<Read>,
    size: usize,
    analyst: Arc<Analyst>,
}

struct Pipeline<'a> {
    store: &'a mut Store,
    context: &'a ImportContext<'a>,
    writer: FileWriter<'a>,
    analyst: Arc<Analyst>,
    /// When other writers were last given a turn.
    paused: Instant,
}

/// Calls `stored` for each file, in order, after the commit that completes it.
pub fn run(
    store: &mut Store,
    files: &[Found],
    options: &ImportOptions,
    listener: Listener<'_>,
    mut stored: impl FnMut(&ImportedFile),
) -> Result<()> {
    let (context, analyst) =
        store.read(|db| Ok((ImportContext::new(db, options)?, Arc::new(Analyst::new(db)?))))?;
    let mut reader = FileReader::new(&context, listener)?;
    let mut pipeline = Pipeline {
        store,
        context: &context,
        writer: FileWriter::new(&context),
        analyst,
        paused: Instant::now(),
    };
    let workers = rayon::ThreadPoolBuilder::new().start_handler(|_| give_way_to_the_writer());
    let workers = workers.build().map_err(|cause| Error::of(ErrorKind::Io, cause))?;
    workers.in_place_scope(|scope| {
        let (mut files, mut pending) = (files.iter(), VecDeque::new());
        let (mut held, mut written) = (0, 0);
        loop {
            let batch_size = (written / 16).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            while held < 2 * batch_size
                && let Some(found) = files.next()
            {
                let file = pipeline.start(scope, reader.read(pipeline.store, found)?)?;
                held += file.size;
                pending.push_back(file);
            }
            let (mut batch, full_at) = (VecDeque::new(), written + batch_size);
            while written < full_at
                && let Some(next) = pending.pop_front()
            {
                (held, written) = (held - next.size, written + next.size);
                batch.push_back(pipeline.wait_for(next)?);
            }
            if batch.is_empty() {
                return Ok(());
            }
            pipeline.write(batch, &mut stored)?;
        }
    })
}

impl Pipeline<'_> {
    /// Identifies the file, and hands it to a worker if it needs analysing.
    fn start(&self, scope: &rayon::Scope, mut read: Read) -> Result<Pending> {
        let (mut size, mut keys) = (FILE_SIZE, Vec::new());
        if let Read::Arrived(file) = &mut read {
            size += file.takes.iter().map(|take| take.notes.len()).sum::<usize>()
                + ROW_SIZE * file.rows.len();
            // Transcribing is so slow that what has been heard is written before the next file is.
            size += if file.heard.is_some() { 2 * LARGEST_BATCH } else { 0 };
            keys = self.store.read(|db| {
                identify::identify(db, self.context, file)?;
                analyse::missing(db, self.context, file)
            })?;
        }
        let ((sender, file), analyst) = (sync_channel(1), Arc::clone(&self.analyst));
        scope.spawn(move |_| {
            if let Read::Arrived(file) = &mut read {
                analyse::analyse(&analyst, file, &keys);
            }
            // Nobody is listening only if the import has failed already.
            drop(sender.send(read));
        });
        Ok(Pending { file, size, analyst: Arc::clone(&self.analyst) })
    }

    fn wait_for(&self, pending: Pending) -> Result<Read> {
        let mut read =
            pending.file.recv().map_err(|_| Error::invalid("the analysis of a file failed"))?;
        if !Arc::ptr_eq(&pending.analyst, &self.analyst) {
            forget_analyses(&mut read);
        }
        Ok(read)
    }

    /// Writes a batch in as few transactions as keep each one short.
    fn write(
        &mut self,
        mut batch: VecDeque<Read>,
        stored: &mut impl FnMut(&ImportedFile),
    ) -> Result<()> {
        loop {
            while let Some(Read::Finished(report)) = batch.front() {
                stored(report);
                batch.pop_front();
            }
            if batch.is_empty() {
                return Ok(());
            }
            if self.paused.elapsed() > LONGEST_WRITE {
                std::thread::sleep(PAUSE_BETWEEN_COMMITS);
                self.paused = Instant::now();
            }
            let Self { store, context, writer, analyst, .. } = self;
            let mut transcriptions = Vec::new();
            let is_current = store.write(|db| {
                if let SongChoice::Given(song) = context.options.song {
                    db.song(song)?;
                }
                if !analyst.is_current(db)? {
                    return Ok(false);
                }
                let until = Instant::now() + LONGEST_WRITE;
                for read in &mut batch {
                    let Read::Arrived(file) = read else { continue };
                    if !writer.write(db, file, until)? {
                        break;
                    }
                    transcriptions.extend(file.heard.take());
                    *read = Read::Finished(file.report.clone());
                    if db.is_out_of_time(until)? {
                        break;
                    }
                }
                Ok(true)
            })?;
            // After a dry run the pieces stay, which spares the real run the transcribing.
            if !self.context.options.dry_run {
                transcriptions.iter().for_each(Transcription::discard_pieces);
            }
            if !is_current {
                self.analyst = Arc::new(self.store.read(Analyst::new)?);
                batch.iter_mut().for_each(forget_analyses);
            }
            self.catch_up(&mut batch)?;
        }
    }

    /// Does outside the lock whatever the first unfinished file needs, now that the log has changed.
    fn catch_up(&self, batch: &mut VecDeque<Read>) -> Result<()> {
        let mut unfinished = batch.iter_mut().filter_map(|read| match read {
            Read::Arrived(file) => Some(file),
            Read::Finished(_) => None,
        });
        let Some(file) = unfinished.next() else { return Ok(()) };
        let keys = self.store.read(|db| {
            if identify::is_outdated(db, file)? {
                identify::identify(db, self.context, file)?;
            }
            analyse::missing(db, self.context, file)
        })?;
        analyse::analyse(&self.analyst, file, &keys);
        Ok(())
    }
}

/// All the writing falls to one thread, so an import is quickest if that thread has a core to
/// itself. This halves a worker's share. Only on Linux does each thread have its own niceness.
fn give_way_to_the_writer() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(3);
}

/// For when another process has changed the repertoire.
fn forget_analyses(read: &mut Read) {
    if let Read::Arrived(file) = read {
        file.analyses.clear();
    }
}
