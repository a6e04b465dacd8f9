//! Measures the live follower against the stored analysis.
//!
//! usage: cargo run --release --example live -- LOG
//!
//! Each recording of the log that has a song is heard again, press by press, by a new follower.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use pianolog::log::{PerformanceId, SongId};
use pianolog::music::{Key, Velocity};
use pianolog::piano::LiveNote;
use pianolog::{Filter, Result, Tracker};
use rayon::prelude::*;

/// A song should be found before more bars than this have been begun.
const EARLY_BARS: usize = 8;

/// A press, and its song and bar as the log has them.
type Press = (Duration, Key, Option<Velocity>, Option<(SongId, u32)>);

#[derive(Default)]
struct Agreement {
    /// How many different bars had been begun when the right song was named, if it ever was.
    bars_to_find: Option<usize>,
    /// The presses from then on that the log gives a bar, and those of them given the same one live.
    placed: usize,
    agreed: usize,
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).expect("name a log");
    let log = Tracker::open(&path)?;
    let songs: HashMap<_, _> = log.songs()?.into_iter().map(|song| (song.title, song.id)).collect();
    let mut takes = std::collections::BTreeMap::<PerformanceId, Vec<Press>>::new();
    log.each_note(&Filter::default(), |row| {
        let time = Duration::from_secs_f64(row.note.onset.seconds());
        let place = row.song.map(|title| songs[title]).zip(row.note.bar);
        takes.entry(row.performance).or_default().push((
            time,
            row.note.key,
            row.note.velocity,
            place,
        ));
        Ok(())
    })?;
    takes.retain(|_, presses| presses.iter().any(|press| press.3.is_some()));
    let measured = takes.par_iter().map(|(_, presses)| measure(&Tracker::open(&path)?, presses));
    let measured = measured.collect::<Result<Vec<_>>>()?;

    println!("performance,bars_to_find,placed,agreed");
    for (id, Agreement { bars_to_find, placed, agreed }) in takes.keys().zip(&measured) {
        println!(
            "{id},{},{placed},{agreed}",
            bars_to_find.map_or(String::new(), |it| it.to_string())
        );
    }
    let sum = |count: fn(&Agreement) -> usize| measured.iter().map(count).sum::<usize>();
    let early = sum(|it| it.bars_to_find.is_some_and(|bars| bars <= EARLY_BARS).into());
    eprintln!("found within {EARLY_BARS} bars: {early} of {} takes", measured.len());
    eprintln!("same bar: {:.4}", sum(|it| it.agreed) as f64 / sum(|it| it.placed) as f64);
    Ok(())
}

fn measure(log: &Tracker, presses: &[Press]) -> Result<Agreement> {
    let (mut follower, mut begun) = (log.follower()?, HashSet::new());
    let mut agreement = Agreement::default();
    for &(time, key, velocity, stored) in presses {
        follower.hear(LiveNote::new(time, key, velocity.or(Velocity::new(64))));
        let live = follower.follow().map(|position| (position.song, position.bar));
        let Some(stored) = stored else { continue };
        begun.insert(stored);
        if live.is_some_and(|(song, _)| song == stored.0) {
            agreement.bars_to_find.get_or_insert(begun.len());
        }
        if agreement.bars_to_find.is_some() {
            agreement.placed += 1;
            agreement.agreed += usize::from(live == Some(stored));
        }
    }
    Ok(agreement)
}
