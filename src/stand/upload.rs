//! Takes a file from a browser, and adds it to the log as the command for its kind would.

use std::fs::File;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tempfile::TempDir;

use super::Stand;
use super::jobs::{Job, Level, too_much_waiting};
use super::request::{Fields, Outcome, Reply, wording};
use crate::error::{Error, ErrorKind, Message, Result};
use crate::model::{PianoId, PlayerId, ReadOptions, When};
use crate::render::phrases;
use crate::tracker::merge::MergeOptions;
use crate::tracker::{FileKind, ImportOptions, ImportOutcome, Input, SongOptions, Tracker};

/// The files that have not been added yet may be this large together, which holds a phone's long video.
const MOST_BYTES: u64 = 4_000_000_000;
const LONGEST_NAME: usize = 200;

static WAITING_BYTES: AtomicU64 = AtomicU64::new(0);

/// A file in a private folder of its own, which is removed with it.
struct Upload {
    folder: TempDir,
    path: PathBuf,
    size: u64,
}

impl Drop for Upload {
    fn drop(&mut self) {
        WAITING_BYTES.fetch_sub(self.size, SeqCst);
    }
}

pub async fn receive(stand: &Stand, fields: Fields, body: Incoming) -> Reply {
    let Some(size) = body.size_hint().exact() else {
        return Reply::refusal(StatusCode::LENGTH_REQUIRED, "a file must come with its length");
    };
    if size > MOST_BYTES {
        let limit = format!("a file may have at most {} GB", MOST_BYTES / 1_000_000_000);
        return Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, limit);
    }
    match accept(stand, &fields, size, body).await {
        Ok(()) => Reply::json(&Outcome::default()),
        Err(error) if error.kind() == ErrorKind::Busy => {
            Reply::refusal(StatusCode::SERVICE_UNAVAILABLE, error)
        }
        Err(error) => Reply::refusal(StatusCode::BAD_REQUEST, error),
    }
}

async fn accept(stand: &Stand, fields: &Fields, size: u64, mut body: Incoming) -> Result<()> {
    let name = file_name(fields.text("name").unwrap_or_default());
    let mut options = ImportOptions {
        at: fields.get("day")?.map(When::Date),
        player: fields.get("player")?.map(PlayerId).or(stand.recording.player),
        piano: fields.get("piano")?.map(PianoId).or(stand.recording.piano),
        read: ReadOptions { date_order: fields.choice("date-order")?, ..ReadOptions::default() },
        again: fields.text("again").is_some(),
        any_sound: fields.text("any-sound").is_some(),
        remove_many: fields.text("remove-many").is_some(),
        ..ImportOptions::default()
    };
    let (is_score, pupil) = (fields.text("as") == Some("score"), fields.get::<String>("pupil")?);
    let modified = fields.get("modified")?.map(Duration::from_millis);
    let modified = modified.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));

    let log = stand.log.clone();
    let asked = tokio::task::spawn_blocking(move || Tracker::open(log)?.settings()).await;
    let asked = asked.map_err(|cause| Error::of(ErrorKind::Io, cause))??;

    let failure = |cause| Error::of(ErrorKind::Io, cause).about(&name);
    let folder = private_folder().map_err(failure)?;
    let upload = Upload { path: folder.path().join(&name), folder, size };
    if WAITING_BYTES.fetch_add(size, SeqCst) + size > MOST_BYTES {
        return Err(too_much_waiting());
    }
    let mut file = File::create_new(&upload.path).map_err(failure)?;
    let broken = || Error::invalid("it did not arrive whole; try again").about(&name);
    let patience = 3 * super::PATIENCE;
    while let Some(frame) =
        tokio::time::timeout(patience, body.frame()).await.map_err(|_| broken())?
    {
        let bytes = frame.map_err(|_| broken())?.into_data().unwrap_or_default();
        file.write_all(&bytes).map_err(failure)?;
    }
    // A recording with no date of its own is dated by this.
    modified.map(|time| file.set_modified(time)).transpose().map_err(failure)?;
    drop(file);
    stand.jobs.add(format!("Adding {name}"), move |log, job| match FileKind::of(&upload.path)? {
        FileKind::Log => upload.merge(log, job, pupil),
        FileKind::Other if !is_score => {
            // Someone else may have sat down at the piano while the file waited.
            let now = log.settings()?;
            options.player =
                options.player.or((now.player != asked.player).then_some(asked.player));
            options.piano = options.piano.or((now.piano != asked.piano).then_some(asked.piano));
            upload.import(log, job, &options)
        }
        _ => upload.add_songs(log, job),
    })
}

/// A folder that only this user can look into.
pub fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("pianolog-").tempdir()
}

/// The name without anything that could lead out of a folder. Its end is kept, which has the extension.
fn file_name(given: &str) -> String {
    let last = given.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_unsafe = |sign: char| sign.is_control() || cfg!(windows) && r#"<>:"|?*"#.contains(sign);
    let name = last.replace(is_unsafe, "_");
    let start = (name.len().saturating_sub(LONGEST_NAME)..).find(|&at| name.is_char_boundary(at));
    match name[start.unwrap_or(0)..].trim_matches(['.', ' ']) {
        "" => "file".into(),
        name => name.into(),
    }
}

impl Upload {
    /// Says it without the folder, which means nothing to the user.
    fn say(&self, job: &mut Job, level: Level, message: Message) {
        let folder = format!("{}{MAIN_SEPARATOR}", self.folder.path().display());
        job.say(level, message.replace(&folder, ""));
    }

    fn tell(&self, job: &mut Job, level: Level, messages: impl IntoIterator<Item = Message>) {
        messages.into_iter().for_each(|it| self.say(job, level, it.about(self.path.display())));
    }

    fn import(&self, log: &mut Tracker, job: &mut Job, options: &ImportOptions) -> Result<()> {
        let (progress, inputs) = (job.progress(), vec![Input::Path(self.path.clone())]);
        let summary = log.import_inputs(
            inputs,
            options,
            |file, _| {
                if let ImportOutcome::Failed(error) = &file.outcome {
                    self.say(job, Level::Error, error.message().clone());
                }
                self.tell(job, Level::Warning, file.warnings.clone());
            },
            &mut |_, done, all| progress(done as usize, all as usize),
        )?;
        let wording = wording(&log.settings()?)?;
        self.tell(job, Level::Done, summary.account(&wording.totals(summary.totals), false));
        self.tell(job, Level::Warning, summary.dating_warning());
        Ok(())
    }

    fn add_songs(&self, log: &mut Tracker, job: &mut Job) -> Result<()> {
        let inputs = vec![Input::Path(self.path.clone())];
        log.add_song_files(inputs, &SongOptions::default(), |_, result, _| match result {
            Ok(songs) => {
                let songs = songs.unwrap_or_default();
                songs.added.iter().for_each(|it| job.say(Level::NewSong, phrases::added_song(it)));
                songs.known.iter().for_each(|it| job.say(Level::Done, phrases::known_song(it)));
                self.tell(job, Level::Warning, songs.warnings);
            }
            Err(error) => self.say(job, Level::Error, error.message().clone()),
        })
    }

    fn merge(&self, log: &mut Tracker, job: &mut Job, player: Option<String>) -> Result<()> {
        let options = MergeOptions { player, ..MergeOptions::default() };
        for merged in log.merge(&[&self.path], &options, |_| {})? {
            match &merged.failure {
                Some(error) => self.say(job, Level::Error, error.message().clone()),
                None => self.say(job, Level::Done, merged.account(false).into()),
            }
            self.tell(job, Level::Warning, merged.remarks());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder() {
        let names = ["../../log.db", r"C:\takes\été.mid", "..", "", "a\nb.mid", ".hidden.mid"];
        let safe = ["log.db", "été.mid", "file", "file", "a_b.mid", "hidden.mid"];
        assert_eq!(names.map(file_name), safe);
        assert_eq!(
            file_name(&format!("{}.mid", "é".repeat(300))),
            format!("{}.mid", "é".repeat(98))
        );
    }
}
