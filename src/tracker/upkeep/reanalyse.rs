//! Applying today's readers, repertoire and estimators to what was stored earlier.

use super::misread::mend_misread_files;
use crate::error::{ErrorKind, Message, Result, unless};
use crate::model::{Filter, Logged, Origin, PerformanceId, PianoAndPlayer, Played, StoredEntry};
use crate::store::{Reader, Store, Writer};
use crate::tracker::analyst::{self, Rereader};
use crate::tracker::repertoire::song_file;
use crate::tracker::write::batch::{self, Job, Work};
use crate::tracker::write::{AnalysisKey, Change, PerformanceChange, StepName, Takes, Transaction};
use crate::tracker::{Tracker, scope};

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
        let selected = |db: &Reader| db.performance_ids(&scope(filter)?);
        let (songs, mut ids) = store.read(|db| Ok((db.songs()?, selected(db)?)))?;
        batch::each(store, NAME, songs, |db, song| match song_file::read_again(db, song.id) {
            Err(error) if !error.is_of_log() => {
                warnings.push(error.about(format_args!("{:?}", song.title)).into());
                Ok(())
            }
            result => result,
        })?;
        let mended = mend_misread_files(store, NAME, &ids)?;
        if mended > 0 {
            ids = store.read(selected)?;
        }
        let mut state = run(store, NAME, ids, &mut progress)?;
        state.changed = state.performances.min(state.changed + mended);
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
    mut ids: Vec<PerformanceId>,
    progress: &mut dyn FnMut(&Reanalysis),
) -> Result<Reanalysis> {
    // By id, the performances of one file come together.
    ids.sort();
    let state = Reanalysis { performances: ids.len(), ..Reanalysis::default() };
    let mut work = Reanalyser { ids: ids.into_iter(), files: Rereader::default(), state, progress };
    batch::run(store, name, &mut work).map(|()| work.state)
}

struct Reanalyser<'a> {
    ids: std::vec::IntoIter<PerformanceId>,
    files: Rereader,
    state: Reanalysis,
    progress: &'a mut dyn FnMut(&Reanalysis),
}

struct Redo {
    id: PerformanceId,
    /// A recording's take, and where it was read from.
    take: Option<(Origin, Takes)>,
    is_given_up: bool,
}

impl Job for Redo {
    fn takes(&mut self) -> Option<&mut Takes> {
        self.take.as_mut().map(|(_, takes)| takes)
    }

    fn is_done(&self) -> bool {
        self.is_given_up
    }
}

impl Work for Reanalyser<'_> {
    type Job = Redo;

    fn next(&mut self, _: &Store) -> Result<Option<Redo>> {
        Ok(self.ids.next().map(|id| Redo { id, take: None, is_given_up: false }))
    }

    fn plan(&mut self, db: &Reader, redo: &mut Redo) -> Result<()> {
        let Some(StoredEntry { who, played: Played::Recorded(origin, choice), .. }) =
            unless(ErrorKind::NotFound, db.entry(redo.id))?
        else {
            return Ok(());
        };
        if redo.take.as_ref().is_none_or(|(read, _)| *read != origin) {
            match self.files.take(db, origin) {
                Ok(take) => redo.take = Some((origin, Takes::new(origin.format, vec![take], None))),
                Err(error) if error.is_of_log() => return Err(error),
                Err(error) => {
                    let error = error.about(format_args!("performance {}", redo.id));
                    self.state.warnings.push(error.into());
                    redo.is_given_up = true;
                }
            }
        }
        let key = AnalysisKey::new(db, (0, 0), choice, who)?;
        redo.takes().map(|takes| takes.request(key));
        Ok(())
    }

    fn write(&mut self, db: &mut Transaction, redo: &mut Redo) -> Result<bool> {
        let id = redo.id;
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
                let key = AnalysisKey::new(db, (0, 0), choice, state.who)?;
                let takes = redo.take.as_ref().filter(|(read, _)| *read == origin);
                let Some((takes, analysis)) =
                    takes.and_then(|(_, takes)| Some((takes, takes.analysis(key)?)))
                else {
                    return Ok(false);
                };
                if db.recording(id)? == analysis.recording {
                    return db.set_analysis_version(id, analysis.version).map(|()| true);
                }
                state.slot.length = analyst::length(&takes[0], origin.format);
                Some(analysis)
            }
        };
        self.state.changed += 1;
        let change = PerformanceChange { id: Some(id), state, analysis, undated: None };
        db.apply(Change::Performance(change)).map(|_| true)
    }

    fn done(&mut self, _: Redo) {
        self.state.done += 1;
        (self.progress)(&self.state);
    }
}
