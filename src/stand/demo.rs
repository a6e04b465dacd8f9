//! A log of the sample files, so that the stand can be seen without a piano or a log of one's own.

use chrono::{Days, NaiveTime};

use crate::error::Result;
use crate::model::{Filter, When};
use crate::tracker::playback::Excerpt;
use crate::tracker::{ImportOptions, Input, SongOptions, Tracker, clock};

macro_rules! sample {
    ($path:literal) => {
        include_bytes!(concat!("../../examples/", $path)).as_slice()
    };
}

const SONGS: [(&str, &[u8]); 2] = [
    ("minuet-in-g.musicxml", sample!("songs/minuet-in-g.musicxml")),
    ("Ode to Joy.txt", sample!("songs/Ode to Joy.txt")),
];
const SCALES: &[u8] = sample!("practice/2026-03-02 18.30.00.mid");
const IN_PIECES: &[u8] = sample!("practice/2026-03-04 18.15.00.mid");
const RUN_THROUGH: &[u8] = sample!("practice/2026-03-09 19.00.00.mid");
/// What was played how many days ago. The last is played again, live.
const SITTINGS: [(u64, &[u8]); 6] =
    [(6, SCALES), (5, IN_PIECES), (3, IN_PIECES), (2, SCALES), (2, RUN_THROUGH), (1, IN_PIECES)];

/// Fills an empty log with a week of practice that ended yesterday, and gives a take to play live.
pub fn fill_with_samples(log: &mut Tracker) -> Result<Excerpt> {
    let songs = SONGS.map(|(name, bytes)| Input::Bytes(name.into(), bytes.into()));
    log.add_song_files(songs.into(), &SongOptions::default(), |_, _, _| {})?;
    log.change_settings(|settings| settings.daily_goal_minutes = Some(10))?;
    let today = clock::today(0)?;
    for (minute, (days_ago, take)) in (0..).step_by(10).zip(SITTINGS) {
        let time = NaiveTime::from_hms_opt(18, minute, 0).unwrap_or_default();
        let at = Some(When::Local((today - Days::new(days_ago)).and_time(time)));
        log.import_bytes(
            "sample.mid",
            take,
            &ImportOptions { at, again: true, ..Default::default() },
        )?;
    }
    log.forget_undo()?;
    let last = log.latest_performance(&Filter::default())?.id;
    // The scales that it begins with would keep the score from opening.
    let minuet = log.passages(last)?.into_iter().find(|passage| passage.song.is_some());
    log.excerpt(last, minuet.map(|passage| passage.from), None)
}
