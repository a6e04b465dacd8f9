//! Applying today's readers, repertoire and estimators to what was stored earlier.

use rayon::prelude::*;

use crate::error::Result;
use crate::model::{
    Filter, Format, Logged, PerformanceId, PianoAndPlayer, Played, SongChoice, StoredEntry, Take,
};
use crate::store::{Reader, Writer};
use crate::tracker::analyst::{self, ANALYSIS_VERSION, Analysis, Analyst, Rereader, Setting};
use crate::tracker::repertoire::song_file;
use crate::tracker::{Tracker, scope};

/// About a second's work, after which other processes get their turn.
const NOTES_AT_ONCE: usize = 100_000;
/// What a performance costs beyond its notes, so that a run of typed-in entries is cut short too.
const PERFORMANCE_SIZE: usize = 50;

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
    pub warnings: Vec<String>,
}

/// A recording that has been read again.
pub(in crate::tracker) struct Redo {
    entry: StoredEntry,
    take: Take,
    format: Format,
    choice: SongChoice,
    setting: Setting,
}

impl Redo {
    /// `None` for what was logged.
    pub fn load(db: &Reader, files: &mut Rereader, entry: &StoredEntry) -> Result<Option<Self>> {
        let Played::Recorded(origin, choice) = entry.played else { return Ok(None) };
        let take = files
            .take(db, origin)
            .map_err(|error| error.about(format_args!("performance {}", entry.id)))?;
        Ok(Some(Self {
            entry: *entry,
            take,
            format: origin.format,
            choice,
            setting: Setting::of(db, entry.who)?,
        }))
    }

    pub fn analyse(&self, analyst: &Analyst) -> Analysis {
        analyst.analyse(&self.take, self.format, self.choice, self.setting)
    }

    pub fn store(&self, db: &mut Writer, analysis: &Analysis) -> Result<()> {
        let (id, length) = (self.entry.id, analyst::length(&self.take, self.format));
        if !crate::tracker::quantise::are_same_presses(&db.recording(id)?.notes, &self.take) {
            db.remove_quantisation(id)?;
        }
        analysis.store(db, id)?;
        if length == self.entry.slot.length { Ok(()) } else { db.set_length(&self.entry, length) }
    }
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
        let mut state = Reanalysis::default();
        for song in self.songs()? {
            match self.store.write(|db| song_file::read_again(db, song.id)) {
                Err(error) if error.is_of_log() => return Err(error),
                result => state
                    .warnings
                    .extend(result.err().map(|error| format!("{:?}: {error}", song.title))),
            }
        }
        let (mut ids, mut analyst) =
            self.store.read(|db| Ok((db.performance_ids(&scope(filter)?)?, Analyst::new(db)?)))?;
        // By id, the performances of one file come together.
        ids.sort();
        state.performances = ids.len();
        let mut files = Rereader::default();
        while state.done < ids.len() {
            self.store.write(|db| {
                if !analyst.is_current(db)? {
                    analyst = Analyst::new(db)?;
                }
                reanalyse_some(db, &analyst, &mut files, &ids[state.done..], &mut state)
            })?;
            progress(&state);
            std::thread::sleep(crate::tracker::PAUSE_BETWEEN_COMMITS);
        }
        Ok(state)
    }

    pub(crate) fn count_recordings(&self) -> Result<usize> {
        self.store.read(|db| db.count_recordings())
    }
}

fn reanalyse_some(
    db: &mut Writer,
    analyst: &Analyst,
    files: &mut Rereader,
    ids: &[PerformanceId],
    state: &mut Reanalysis,
) -> Result<()> {
    let (mut redos, mut notes) = (Vec::new(), 0);
    for &id in ids {
        if notes >= NOTES_AT_ONCE {
            break;
        }
        state.done += 1;
        notes += PERFORMANCE_SIZE;
        let loaded = db.entry(id).and_then(|entry| Ok((entry, Redo::load(db, files, &entry)?)));
        match loaded {
            Ok((_, Some(redo))) => {
                notes += redo.take.notes.len();
                redos.push(redo);
            }
            Ok((entry, None)) => state.changed += usize::from(reanalyse_logged(db, &entry)?),
            Err(error) if error.is_of_log() => return Err(error),
            Err(error) => state.warnings.push(error.to_string()),
        }
    }
    let analyses: Vec<_> = redos.par_iter().map(|redo| redo.analyse(analyst)).collect();
    for (redo, analysis) in redos.iter().zip(analyses) {
        if db.recording(redo.entry.id)? == analysis.recording {
            db.set_analysis_version(redo.entry.id, ANALYSIS_VERSION)?;
        } else {
            redo.store(db, &analysis)?;
            state.changed += 1;
        }
    }
    Ok(())
}

/// Whether anything changed.
fn reanalyse_logged(db: &mut Writer, entry: &StoredEntry) -> Result<bool> {
    let Played::Logged(before) = entry.played else { return Ok(false) };
    let logged = refinger_logged(db, entry.who, before)?;
    if logged != before {
        db.set_played(entry, Played::Logged(logged))?;
        analyst::count_again(db, entry.id)?;
    }
    Ok(logged != before)
}
