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
use crate::tracker::{PAUSE_BETWEEN_COMMITS, settings};

/// How long one commit's files take. Each commit waits for the disk, so a long import makes few. A
/// short one commits early, because only the last wait cannot be spent analysing.
const SHORTEST_BATCH: Duration = Duration::from_millis(50);
const LONGEST_BATCH: Duration = Duration::from_secs(1);
/// Enough to keep a core busy during a commit. With more, analysis would end long before writing.
const FILES_AHEAD_PER_CORE: usize = 6;
/// This bounds memory: an analysed file takes some twenty times its size.
const BYTES_AHEAD: usize = 2 << 20;

/// Calls `stored` for each file, in order, after the commit that holds it.
pub fn run(
    store: &mut Store,
    files: &[Found],
    options: &ImportOptions,
    mut stored: impl FnMut(&ImportedFile),
) -> Result<()> {
    let who = store.read(|db| settings::who(db, options.piano, options.player))?;
    let mut importer = Importer::new(options, who)?;
    let workers = rayon::ThreadPoolBuilder::new()
        .build()
        .map_err(|cause| Error::new(ErrorKind::Io, cause))?;
    let most_ahead = FILES_AHEAD_PER_CORE * workers.current_num_threads();
    let (started, mut done) = (Instant::now(), 0);
    // It goes round again only if another process changes the repertoire or the piano meanwhile.
    while done < files.len() {
        let brief = store.read(|db| Brief::new(db, options, who))?;
        workers.in_place_scope(|scope| -> Result<()> {
            let mut window = Window {
                scope,
                brief: &brief,
                waiting: &files[done..],
                most_ahead,
                ahead: VecDeque::new(),
            };
            while done < files.len() {
                let lasting = (started.elapsed() / 8).clamp(SHORTEST_BATCH, LONGEST_BATCH);
                let batch = |db: &mut Writer| window.write_batch(db, &mut importer, lasting);
                let batch =
                    if options.dry_run { store.rehearse(batch) } else { store.write(batch) };
                let Some(batch) = batch? else { break };
                batch.iter().for_each(&mut stored);
                done += batch.len();
                if done < files.len() && started.elapsed() > LONGEST_BATCH {
                    std::thread::sleep(PAUSE_BETWEEN_COMMITS);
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
    most_ahead: usize,
    /// Each with the size of its file.
    ahead: VecDeque<(Receiver<Prepared>, usize)>,
}

impl Window<'_, '_> {
    fn fill(&mut self, db: &Reader) -> Result<()> {
        while let Some((found, rest)) = self.waiting.split_first() {
            let bytes: usize = self.ahead.iter().map(|&(_, size)| size).sum();
            if self.ahead.len() >= self.most_ahead || bytes >= BYTES_AHEAD {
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
        lasting: Duration,
    ) -> Result<Option<Vec<ImportedFile>>> {
        if !self.brief.is_current(db)? {
            return Ok(None);
        }
        let (started, mut batch) = (Instant::now(), Vec::new());
        // A rehearsal is one transaction, so that later files meet what earlier ones would have added.
        while self.brief.options.dry_run || started.elapsed() < lasting {
            self.fill(db)?;
            let Some((next, _)) = self.ahead.front() else { break };
            match next.recv_timeout(lasting) {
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
