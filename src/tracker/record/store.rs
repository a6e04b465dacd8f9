//! Puts live takes into the log, whether their recorder is running or was killed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::RecordOptions;
use crate::error::{Error, ErrorKind, Message, Result};
use crate::live::{Capture, Finished, JournalFolder};
use crate::model::{
    Debrief, Filter, Micros, Moment, Performance, PerformanceId, PianoId, PlayerId, ReadOptions,
    SongChoice, SongId, When,
};
use crate::store::LOCK_TIMEOUT;
use crate::tracker::write::{Change, commit};
use crate::tracker::{ImportOptions, ImportedFile, Tracker, clock};

/// How the name of a live take begins.
const LIVE: &str = "live-";
/// The wait between attempts to store a take.
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// How a recorder's takes are to be stored. Journals hold it as JSON, which must stay readable.
///
/// Without a piano or a player, the default at the time of storing is taken, so that a recorder
/// which runs for weeks follows `pianolog config`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TakeLabel {
    pub(super) piano: Option<i64>,
    pub(super) player: Option<i64>,
    song: Option<i64>,
    read: ReadOptions,
}

impl TakeLabel {
    pub fn new(options: &RecordOptions) -> Self {
        Self {
            piano: options.piano.map(|id| id.0),
            player: options.player.map(|id| id.0),
            song: options.song.map(|id| id.0),
            // The recorder has cut it already, at a gap of its own.
            read: ReadOptions { split_after_s: None, ..options.read.clone() },
        }
    }
}

pub type LiveTake = Finished<TakeLabel>;

/// The result of storing a take.
#[derive(Debug)]
#[non_exhaustive]
pub struct StoredTake {
    /// `None` if the log had it already.
    pub performance: Option<Performance>,
    /// How it went.
    pub debrief: Option<Debrief>,
    /// What is doubtful about it.
    pub warnings: Vec<Message>,
}

pub(super) fn file_name(take: &Capture) -> String {
    format!("{LIVE}{}.mid", take.id)
}

/// Whether a kept file is a live take, by its name.
pub fn is_live(file_name: &str) -> bool {
    file_name.strip_prefix(LIVE).is_some_and(|id| id.get(8..9) == Some("T") && id.contains("Z-"))
}

/// The takes that a plainly wrong clock has dated, each with its start on the monotonic clock. A
/// computer with no battery learns the time only once it reaches a network.
#[derive(Default)]
pub struct Misdated(Vec<(PerformanceId, Instant)>);

fn is_plausible(moment: Moment) -> bool {
    moment.day(0) >= Moment::FIRST_CLOCK_DAY
}

impl Misdated {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note(&mut self, stored: &StoredTake, began: Option<Instant>) {
        let wrong = stored.performance.as_ref().filter(|played| !is_plausible(played.started_at));
        self.0.extend(wrong.map(|played| played.id).zip(began));
    }

    /// Once the clock has been set, gives them their right times and returns how many they were. A
    /// failure leaves them for the next call.
    pub fn redate(&mut self, open: impl Fn() -> Result<Tracker>) -> Option<usize> {
        if self.0.is_empty() || !clock::now().is_ok_and(is_plausible) {
            return None;
        }
        let redated = commit(&mut open().ok()?.store, None, |db| {
            for &(id, began) in &self.0 {
                // The user may have removed it, or given it a time, meanwhile.
                let state = db.performance_state(id).ok().filter(|it| !is_plausible(it.slot.start));
                let Some(mut state) = state else { continue };
                let ago = Micros::from_secs_f64(began.elapsed().as_secs_f64());
                state.slot.start = clock::local(ago, SystemTime::now())?;
                db.apply(Change::performance(Some(id), state))?;
            }
            Ok(())
        });
        redated.ok().map(|()| std::mem::take(&mut self.0).len())
    }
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

    /// Stores the takes that no running recorder holds. It waits only briefly for a locked log,
    /// and what it cannot store stays for the next call.
    pub fn recover_takes(&mut self) -> Vec<Result<StoredTake>> {
        let mut outcomes = Vec::new();
        for found in self.journals().iter().flat_map(JournalFolder::abandoned) {
            let outcome = match found {
                Ok(mut take) => {
                    self.store_take(&mut take).map_err(|error| left_for_later(&take, error))
                }
                Err(error) => Err(Error::of(ErrorKind::Io, error)),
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
        self.store.patience = Duration::from_secs(1);
        // Every command recovers takes, so a panic in the analysis of one would break them all.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.import_take(&take.capture, &take.label)))
                .unwrap_or_else(|_| Err(Error::invalid("the analysis of a take failed")));
        self.store.patience = LOCK_TIMEOUT;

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
                Ok(path) => {
                    Error::format(format!("{error}; the take is kept as {}", path.display()))
                        .with_hint("`pianolog import` reads it")
                }
                Err(_) => error,
            }),
        }
    }

    /// Imports a take, or as much of an unfinished one as has been played.
    pub(super) fn import_capture(
        &mut self,
        capture: &Capture,
        label: &TakeLabel,
        is_unfinished: bool,
    ) -> Result<ImportedFile> {
        let (options, warnings) = self.store.read(|db| {
            let mut warnings = Vec::new();
            // Losing the playing would be worse than filing it where it can be corrected.
            let mut unless_removed = |what: &str, found: Option<Result<i64>>| match found {
                Some(Err(error)) if error.kind() == ErrorKind::NotFound => {
                    warnings.push(Message::hinted(
                        format!("the {what} that this take was meant for has been removed"),
                        "correct it with `pianolog performance edit`",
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
                is_unfinished,
                ..ImportOptions::default()
            };
            Ok((options, warnings))
        })?;
        let mut file =
            self.import_bytes(&file_name(capture), &capture.messages.to_midi(), &options)?;
        file.warnings.splice(..0, warnings);
        Ok(file)
    }

    fn import_take(&mut self, capture: &Capture, label: &TakeLabel) -> Result<StoredTake> {
        let file = self.import_capture(capture, label, false)?;
        let mut warnings = file.warnings;
        warnings.extend(clock::misdated_warning((!is_plausible(capture.started_at)).into()));
        let performance = file.performances.first().map(|&id| self.performance(id)).transpose()?;
        // The take is stored by now, whatever becomes of its debrief.
        let own = Filter { performance: file.performances.first().copied(), ..Filter::default() };
        Ok(StoredTake { performance, debrief: self.debrief(&own).ok(), warnings })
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
