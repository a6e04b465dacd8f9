//! Applying today's readers, repertoire and estimators to what was stored earlier.

use std::collections::VecDeque;

use super::kept_file::KeptFile;
use crate::error::{Error, ErrorKind, Message, Result, unless};
use crate::model::{Filter, Logged, PerformanceId, PianoAndPlayer, Played, StoredEntry};
use crate::store::{Reader, Store, Writer};
use crate::tracker::import::write::reread;
use crate::tracker::repertoire::song_file;
use crate::tracker::write::batch::{self, Job, Work};
use crate::tracker::write::{AnalysisKey, Change, PerformanceChange, StepName, Takes, Transaction};
use crate::tracker::{Tracker, analyst, scope};

const NAME: StepName = Some("the reanalysis");

/// How far a reanalysis has come.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reanalysis {
    /// How many performances were selected.
    pub performances: usize,
    /// How many of them have been looked at.
    pub done: usize,
    /// How many of those came out differently.
    pub changed: usize,
    /// What was left as it is, and why.
    pub warnings: Vec<Message>,
}

/// The same version of the song, as this player would finger it today.
pub(in crate::tracker) fn refinger_logged(
    db: &Writer,
    who: PianoAndPlayer,
    logged: Logged,
) -> Result<Logged> {
    let span = db.player(who.player)?.hand_span;
    let today = |rendition| analyst::rendition(db, db.score_of_rendition(rendition)?, span);
    Ok(Logged { rendition: logged.rendition.map(today).transpose()?, ..logged })
}

impl Tracker {
    /// Works out songs, hands and fingers again, and corrects the totals. Stopping it at any time
    /// leaves every performance either as it was or up to date.
    pub fn reanalyse(
        &mut self,
        filter: &Filter,
        mut progress: impl FnMut(&Reanalysis),
    ) -> Result<Reanalysis> {
        let (store, mut warnings) = (self.begin_step(), Vec::new());
        let (songs, ids) =
            store.read(|db| Ok((db.songs()?, db.performance_ids(&scope(filter)?)?)))?;
        batch::each(store, NAME, songs, |db, song| match song_file::read_again(db, song.id) {
            Err(error) if !error.is_of_log() => {
                warnings.push(error.about(format_args!("{:?}", song.title)).into());
                Ok(())
            }
            result => result,
        })?;
        let mut state = run(store, NAME, ids, &mut progress)?;
        state.warnings.splice(..0, warnings);
        Ok(state)
    }

    pub(crate) fn count_recordings(&self) -> Result<usize> {
        self.store.read(|db| db.count_recordings())
    }
}

pub fn run(
    store: &mut Store,
    name: StepName,
    ids: Vec<PerformanceId>,
    progress: &mut dyn FnMut(&Reanalysis),
) -> Result<Reanalysis> {
    let state = Reanalysis { performances: ids.len(), ..Reanalysis::default() };
    let mut by_file = store.read(|db| {
        ids.into_iter().map(|id| Ok((db.import_of(id)?, id))).collect::<Result<Vec<_>>>()
    })?;
    by_file.sort();
    let groups = by_file.chunk_by(|one, other| one.0.is_some() && one.0 == other.0);
    let jobs = groups.map(|group| Redo {
        ids: group.iter().map(|&(_, id)| id).collect(),
        count: group.len(),
        file: None,
    });
    let mut work = Reanalyser { jobs: jobs.collect(), state, progress };
    batch::run(store, name, &mut work).map(|()| work.state)
}

struct Reanalyser<'a> {
    jobs: VecDeque<Redo>,
    state: Reanalysis,
    progress: &'a mut dyn FnMut(&Reanalysis),
}

/// The performances of one kept file, or one that was typed in.
struct Redo {
    /// Those that have not been written yet, out of `count`.
    ids: VecDeque<PerformanceId>,
    count: usize,
    /// The file of the first of them.
    file: Option<KeptFile>,
}

impl Job for Redo {
    fn takes(&mut self) -> Option<&mut Takes> {
        self.file.as_mut().map(|file| &mut file.today.takes)
    }
}

impl Work for Reanalyser<'_> {
    type Job = Redo;

    fn next(&mut self, _: &Store) -> Result<Option<Redo>> {
        Ok(self.jobs.pop_front())
    }

    fn plan(&mut self, db: &Reader, redo: &mut Redo) -> Result<()> {
        for (place, &id) in redo.ids.iter().enumerate() {
            let Some(StoredEntry { who, slot, played: Played::Recorded(origin, choice), .. }) =
                unless(ErrorKind::NotFound, db.entry(id))?
            else {
                continue;
            };
            if place == 0 && redo.file.as_ref().is_none_or(|file| file.id != origin.import) {
                match KeptFile::read(db, origin.import, slot.start) {
                    Ok(file) => redo.file = Some(file),
                    Err(error) if error.is_of_log() => return Err(error),
                    Err(error) => {
                        redo.ids.drain(..).for_each(|id| self.give_up(id, error.clone()));
                        return Ok(());
                    }
                }
            }
            let Some(file) = redo.file.as_mut().filter(|it| it.id == origin.import) else {
                continue;
            };
            if let Some(rereading) = file.rereading(db)? {
                return reread::request(db, &rereading, &mut file.today.takes).map(drop);
            }
            file.is_misread = false;
            if file.check_has(origin).is_ok() {
                let key = AnalysisKey::new(db, (origin.part, origin.first_note), choice, who)?;
                file.today.takes.request(key);
            }
        }
        Ok(())
    }

    fn write(&mut self, db: &mut Transaction, redo: &mut Redo) -> Result<bool> {
        if !self.mend(db, redo)? {
            return Ok(false);
        }
        while let Some(&id) = redo.ids.front()
            && self.write_one(db, id, redo.file.as_ref())?
        {
            redo.ids.pop_front();
            if db.is_out_of_time()? {
                break;
            }
        }
        Ok(redo.ids.is_empty())
    }

    fn done(&mut self, redo: Redo) {
        self.state.done += redo.count;
        (self.progress)(&self.state);
    }
}

impl Reanalyser<'_> {
    fn give_up(&mut self, id: PerformanceId, error: Error) {
        self.state.warnings.push(error.about(format_args!("performance {id}")).into());
    }

    /// Replaces all the performances of a file that was misread. Returns false if that has to wait
    /// for their analyses.
    fn mend(&mut self, db: &mut Transaction, redo: &mut Redo) -> Result<bool> {
        let Some(file) = &mut redo.file else { return Ok(true) };
        let Some(rereading) = file.rereading(db)? else { return Ok(true) };
        if !reread::request(db, &rereading, &mut file.today.takes)? {
            return Ok(false);
        }
        let import = db.add_import(&file.today.record)?;
        reread::write(db, &mut file.today, import, &rereading)?;
        db.complete_import(import)?;
        file.is_misread = false;
        redo.ids.retain(|&id| rereading.heirs.iter().all(|(old, _)| old.performance != Some(id)));
        let mended = file.today.report.corrected;
        self.state.performances = self.state.performances - redo.count + redo.ids.len() + mended;
        redo.count = redo.ids.len() + mended;
        self.state.changed += mended;
        Ok(true)
    }

    /// Returns false if the analysis that it needs is not there.
    fn write_one(
        &mut self,
        db: &mut Transaction,
        id: PerformanceId,
        file: Option<&KeptFile>,
    ) -> Result<bool> {
        let Some(mut state) = unless(ErrorKind::NotFound, db.performance_state(id))? else {
            return Ok(true);
        };
        let analysis = match state.played {
            Played::Logged(before) => {
                state.played = Played::Logged(refinger_logged(db, state.who, before)?);
                if state.played == Played::Logged(before) {
                    return Ok(true);
                }
                None
            }
            Played::Recorded(origin, choice) => {
                let Some(file) = file.filter(|it| it.id == origin.import) else { return Ok(false) };
                if let Err(error) = file.check_has(origin) {
                    self.give_up(id, error);
                    return Ok(true);
                }
                let key =
                    AnalysisKey::new(db, (origin.part, origin.first_note), choice, state.who)?;
                let Some(analysis) = file.today.takes.analysis(key) else { return Ok(false) };
                if db.recording(id)? == analysis.recording {
                    return db.set_analysis_version(id, analysis.version).map(|()| true);
                }
                state.slot.length = analyst::length(&file.today.takes.take(key), origin.format);
                Some(analysis)
            }
        };
        self.state.changed += 1;
        let change = PerformanceChange { id: Some(id), state, analysis, undated: None };
        db.apply(Change::Performance(change)).map(|_| true)
    }
}
