//! Keeps a few files being analysed ahead of the one that is being written.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::prepare::{Brief, Prepared, Step};
use super::writing::Importer;
use super::{ImportOptions, ImportedFile};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Reader, Store, Writer};
use crate::tracker::files::Found;
use crate::tracker::{COURTESY, people};

/// One commit serves the files of this long, since each commit waits for the disk.
const BATCH: Duration = Duration::from_secs(1);
/// These bound memory: an analysed file takes some twenty times its size.
const FILES_AHEAD: usize = 32;
const BYTES_AHEAD: usize = 2 << 20;

/// Calls `stored` for each file, in order, after the commit that holds it.
pub fn run(
    store: &mut Store,
    files: &[Found],
    options: &ImportOptions,
    mut stored: impl FnMut(&ImportedFile),
) -> Result<()> {
    let seat = store.read(|db| people::seat(db, options.piano, options.player))?;
    let mut importer = Importer::new(options, seat)?;
    let workers = rayon::ThreadPoolBuilder::new()
        .build()
        .map_err(|cause| Error::new(ErrorKind::Io, cause))?;
    let mut done = 0;
    // It goes round again only if another process changes the repertoire or the piano meanwhile.
    while done < files.len() {
        let brief = store.read(|db| Brief::new(db, options, seat))?;
        workers.in_place_scope(|scope| -> Result<()> {
            let mut window =
                Window { scope, brief: &brief, waiting: &files[done..], ahead: VecDeque::new() };
            while done < files.len() {
                let batch = |db: &mut Writer| window.write_batch(db, &mut importer);
                let batch =
                    if options.dry_run { store.rehearse(batch) } else { store.write(batch) };
                let Some(batch) = batch? else { break };
                batch.iter().for_each(&mut stored);
                done += batch.len();
                if done < files.len() {
                    std::thread::sleep(COURTESY);
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct Window<'a, 'scope> {
    scope: &'a rayon::Scope<'scope>,
    brief: &'scope Brief<'scope>,
    waiting: &'scope [Found],
    /// Each with the size of its file.
    ahead: VecDeque<(Receiver<Prepared>, usize)>,
}

impl Window<'_, '_> {
    fn fill(&mut self, db: &Reader) -> Result<()> {
        while let Some((found, rest)) = self.waiting.split_first() {
            let bytes: usize = self.ahead.iter().map(|&(_, size)| size).sum();
            if self.ahead.len() >= FILES_AHEAD || bytes >= BYTES_AHEAD {
                break;
            }
            self.waiting = rest;
            let (sender, receiver) = sync_channel(1);
            let (brief, step) = (self.brief, self.brief.load(db, found)?);
            self.ahead.push_back((receiver, step.size()));
            // Nobody is listening only if the import has failed already.
            match step {
                Step::Done(prepared) => drop(sender.send(*prepared)),
                Step::Analyse(file) => {
                    self.scope.spawn(move |_| drop(sender.send(brief.analyse(found, file))))
                }
            }
        }
        Ok(())
    }

    /// `None` if what was prepared no longer fits the log.
    fn write_batch(
        &mut self,
        db: &mut Writer,
        importer: &mut Importer,
    ) -> Result<Option<Vec<ImportedFile>>> {
        if !self.brief.is_current(db)? {
            return Ok(None);
        }
        let (started, mut batch) = (Instant::now(), Vec::new());
        // A rehearsal is one transaction, so that later files meet what earlier ones would have added.
        while self.brief.options.dry_run || started.elapsed() < BATCH {
            self.fill(db)?;
            let Some((next, _)) = self.ahead.front() else { break };
            match next.recv_timeout(BATCH) {
                Ok(prepared) => batch.push(importer.write(db, &self.brief.analyst, prepared)?),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::invalid("the analysis of a file failed"));
                }
            }
            self.ahead.pop_front();
        }
        Ok(Some(batch))
    }
}
