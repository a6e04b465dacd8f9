//! Puts live takes into the log, whether their recorder is running or was killed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ImportOptions, Tracker};
use crate::error::{Error, ErrorKind, Result};
use crate::live::{Capture, Finished, JournalFolder};
use crate::model::{Performance, PianoId, PlayerId, ReadOptions, SongChoice, SongId, When};
use crate::store::Patience;

/// The wait between attempts to store a take.
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// How a recorder's takes are to be stored. Journals hold it as JSON, which must stay readable.
///
/// Without a piano or a player, the default at the time of storing is taken, so that a recorder
/// which runs for weeks follows `pianolog config`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakeLabel {
    piano: Option<i64>,
    player: Option<i64>,
    song: Option<i64>,
    read: ReadOptions,
}

impl TakeLabel {
    pub fn new(
        (piano, player): (Option<PianoId>, Option<PlayerId>),
        song: Option<SongId>,
        read: ReadOptions,
    ) -> Self {
        Self {
            piano: piano.map(|id| id.0),
            player: player.map(|id| id.0),
            song: song.map(|id| id.0),
            // The recorder has cut it already, at a gap of its own.
            read: ReadOptions { split_after_s: None, ..read },
        }
    }
}

pub type LiveTake = Finished<TakeLabel>;

/// The result of storing a take. It has no performance if the log had counted it before.
#[derive(Debug)]
pub struct StoredTake {
    pub performance: Option<Performance>,
    pub warnings: Vec<String>,
}

/// Stores a take that has just ended. If that has to wait, `delayed` is told why, once.
///
/// It waits for a locked log, and for any other failure of the log if the take is only in memory.
/// The log is opened anew each time, since it may have been upgraded or restored meanwhile.
pub fn store_take(
    open: impl Fn() -> Result<Tracker>,
    mut take: LiveTake,
    delayed: impl FnOnce(Error),
) -> Result<StoredTake> {
    let mut delayed = Some(delayed);
    loop {
        match open().and_then(|mut log| log.store_take(&mut take)) {
            Err(error)
                if error.kind() == ErrorKind::Busy || !take.is_on_disk && error.is_of_log() =>
            {
                if let Some(delayed) = delayed.take() {
                    delayed(error);
                }
                std::thread::sleep(RETRY_AFTER);
            }
            outcome => return outcome.map_err(|error| left_for_later(&take, error)),
        }
    }
}

impl Tracker {
    /// Where takes wait until they are stored. A log in memory has no such place.
    pub(crate) fn journals(&self) -> Option<JournalFolder> {
        self.path().map(JournalFolder::beside)
    }

    pub(crate) fn check_is_writable(&self) -> Result<()> {
        self.store.check_is_writable()
    }

    /// Stores the takes that no running recorder holds. It waits only briefly for a locked log,
    /// and what it cannot store stays for the next call.
    pub(crate) fn recover_takes(&mut self) -> Vec<Result<StoredTake>> {
        let mut outcomes = Vec::new();
        for found in self.journals().iter().flat_map(JournalFolder::abandoned) {
            let outcome = match found {
                Ok(mut take) => {
                    self.store_take(&mut take).map_err(|error| left_for_later(&take, error))
                }
                Err(error) => Err(Error::new(ErrorKind::Io, error)),
            };
            let log_has_failed = outcome.as_ref().is_err_and(Error::is_of_log);
            outcomes.push(outcome);
            if log_has_failed {
                break;
            }
        }
        outcomes
    }

    /// Makes one attempt. The take keeps its journal only if another attempt could succeed.
    fn store_take(&mut self, take: &mut LiveTake) -> Result<StoredTake> {
        self.store.set_patience(Patience::Brief)?;
        // Every command recovers takes, so a panic in the analysis of one would break them all.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.import_take(&take.capture, &take.label)))
                .unwrap_or_else(|_| Err(Error::invalid("the analysis of a take failed")));
        self.store.set_patience(Patience::Long)?;

        let is_final = outcome
            .as_ref()
            .err()
            .is_none_or(|error| matches!(error.kind(), ErrorKind::Format | ErrorKind::Invalid));
        let Some(journal) = take.journal.take_if(|_| is_final) else { return outcome };
        match outcome {
            Ok(stored) => {
                journal.discard();
                Ok(stored)
            }
            Err(error) => Err(match journal.replace_with_midi(&take.capture) {
                Ok(path) => Error::format(format!(
                    "{error}; the take is kept as {}, for `pianolog import`",
                    path.display()
                )),
                Err(_) => error,
            }),
        }
    }

    fn import_take(&mut self, capture: &Capture, label: &TakeLabel) -> Result<StoredTake> {
        let (options, mut warnings) = self.store.read(|db| {
            let mut warnings = Vec::new();
            // Losing the playing would be worse than filing it where it can be corrected.
            let mut unless_removed = |what: &str, found: Option<Result<i64>>| match found {
                Some(Err(error)) if error.kind() == ErrorKind::NotFound => {
                    warnings.push(format!(
                        "the {what} that this take was meant for has been removed; correct it \
                         with `pianolog performance edit`"
                    ));
                    Ok(None)
                }
                found => found.transpose(),
            };
            let piano = label.piano.map(|id| db.piano(PianoId(id)).map(|_| id));
            let player = label.player.map(|id| db.player(PlayerId(id)).map(|_| id));
            let song = label.song.map(|id| db.song(SongId(id)).map(|_| id));
            let options = ImportOptions {
                at: Some(When::Exact(capture.started_at.date_time())),
                piano: unless_removed("piano", piano)?.map(PianoId),
                player: unless_removed("player", player)?.map(PlayerId),
                song: unless_removed("song", song)?
                    .map_or(SongChoice::Recognise, |id| SongChoice::Given(SongId(id))),
                read: label.read.clone(),
                live_take: Some(capture.id.clone()),
                ..ImportOptions::default()
            };
            Ok((options, warnings))
        })?;
        let name = format!("live-{}.mid", capture.id);
        let file = self.import_bytes(&name, &capture.messages.to_midi(), &options)?;
        warnings.extend(file.warnings);
        let performance = file.performances.first().map(|&id| self.performance(id)).transpose()?;
        Ok(StoredTake { performance, warnings })
    }
}

/// Adds to the error where the take is kept until it can be stored.
fn left_for_later(take: &LiveTake, error: Error) -> Error {
    let Some(journal) = &take.journal else { return error };
    let cause = match error.kind() {
        ErrorKind::Busy => "another program is keeping the log locked".into(),
        _ => error.to_string(),
    };
    Error::new(
        error.kind(),
        format!(
            "the take of {} is not in the log yet: {cause}\n  \
             It waits in {} for the next pianolog command.",
            take.capture.started_at.brief(),
            journal.path().display()
        ),
    )
}
