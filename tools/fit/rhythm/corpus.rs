//! Reads the pieces that the model is fitted on.

use std::fs;
use std::path::{Path, PathBuf};

use pianolog::internals::analysis::fingering;
use pianolog::internals::formats::{self, Content};

use crate::Result;
use crate::detect::classes::{BEAT, Shape};
use crate::learner::{Backing, read_tunes};
use crate::model::{Hand, HandSpan, Metre, Micros, Quarters, ReadOptions, Take, Velocity};
use crate::piece::{Piece, Written};

pub struct Sources {
    pub written: Vec<Piece>,
    pub pop: Vec<Piece>,
    /// Traditional tunes, with each of their accompaniments.
    pub tunes: Vec<Piece>,
}

/// A row of `labels/pop/NAME.csv`.
#[derive(serde::Deserialize)]
struct LabelledBeat {
    time_s: f64,
    downbeat: u8,
}

impl Sources {
    /// With `held_out` at 0 or 1, the pop songs at even or at odd indices are left out.
    pub fn read(corpus: &Path, held_out: usize) -> Result<Self> {
        let mut sources = Self { written: Vec::new(), pop: Vec::new(), tunes: Vec::new() };
        for path in files(&corpus.join("written"))? {
            sources.written.extend(sequenced(&take(&path)?));
        }
        for (index, path) in files(&corpus.join("pop"))?.iter().enumerate() {
            let name = path.file_name().unwrap_or_default();
            let labels = corpus.join("labels/pop").join(name).with_extension("csv");
            let beats: Vec<LabelledBeat> =
                csv::Reader::from_path(labels)?.deserialize().collect::<csv::Result<_>>()?;
            if held_out != index % 2 {
                sources.pop.extend(played(&take(path)?, &beats));
            }
        }
        for tune in read_tunes(include_str!("tunes.txt")) {
            let lead = tune.metre.bar_length() - tune.bars[0].0;
            sources.tunes.extend(Backing::ALL.map(|backing| {
                let notes = tune.written(backing).into_iter().map(|note| Written {
                    start: parts(note.start + lead, tune.metre),
                    length: parts(note.length, tune.metre),
                    key: note.key,
                    hand: note.hand,
                    velocity: 64,
                });
                Piece { shape: tune.metre.into(), beat: None, notes: notes.collect() }.sorted()
            }));
        }
        if sources.written.is_empty() || sources.pop.is_empty() {
            return Err("the corpus has no usable piece in written/ or in pop/".into());
        }
        Ok(sources)
    }
}

/// The MIDI files of a folder, in order of name.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mid"));
    paths.sort();
    Ok(paths)
}

pub fn take(path: &Path) -> Result<Take> {
    let mut options = ReadOptions::default();
    options.split_after_s = None;
    match formats::read(&fs::read(path)?, &options)?.content {
        Content::Takes(mut takes) if !takes.is_empty() => Ok(takes.swap_remove(0)),
        _ => Err(format!("{}: this is not a recording", path.display()).into()),
    }
}

pub fn hands(take: &Take) -> Vec<Hand> {
    let fingering = fingering::finger(&take.notes, HandSpan::MEDIUM);
    fingering.iter().map(|played| played.finger.hand()).collect()
}

fn parts(position: Quarters, metre: Metre) -> u32 {
    (position.as_f64() / metre.beat_length().as_f64() * f64::from(BEAT)).round() as u32
}

/// A piece whose file has its true bars. `None` if its metre is not one that is detected.
fn sequenced(take: &Take) -> Option<Piece> {
    let map = take.tempo_map.as_deref()?;
    let metre = map.metres()[0].1;
    let at = |time: Micros| parts(map.quarters_at(map.tick_at(time + take.offset)), metre);
    let notes = take.notes.iter().map(|note| Written {
        start: at(note.onset),
        length: (at(note.release) - at(note.onset)).max(1),
        key: note.key.number(),
        hand: note.hand.unwrap_or(Hand::Right),
        velocity: 64,
    });
    let piece = Piece { shape: metre.into(), beat: None, notes: notes.collect() };
    (2..=4).contains(&metre.beats()).then(|| piece.sorted())
}

/// The longest run of regular bars in a song of labelled beats, moved to the grid that fits it best.
fn played(take: &Take, beats: &[LabelledBeat]) -> Option<Piece> {
    let downbeats: Vec<usize> = (0..beats.len()).filter(|&at| beats[at].downbeat == 1).collect();
    let run = downbeats.chunk_by(|a, b| b - a == 4).max_by_key(|run| run.len())?;
    let beats = &beats[run[0]..=run[run.len() - 1]];
    let position = |time: Micros| {
        let time = time.seconds();
        let after = beats.partition_point(|beat| beat.time_s <= time).clamp(1, beats.len() - 1);
        let (from, to) = (beats[after - 1].time_s, beats[after].time_s);
        (after - 1) as f64 + (time - from) / (to - from)
    };
    let onsets: Vec<f64> = take.notes.iter().map(|note| position(note.onset)).collect();
    // The labels may lie a little before or after the notes.
    let grids = [4.0, 3.0, 6.0, 8.0]
        .into_iter()
        .flat_map(|parts| (-8..=8).map(move |lag| (parts, f64::from(lag) / 100.0)));
    let fit = |&(parts, lag): &(f64, f64)| {
        onsets
            .iter()
            .map(|onset| (std::f64::consts::TAU * parts * (onset - lag)).cos())
            .sum::<f64>()
    };
    let (parts, lag) = grids.max_by(|a, b| fit(a).total_cmp(&fit(b)))?;
    let in_parts = |beats: f64| (beats * f64::from(BEAT)).round() as u32;
    let notes = (take.notes.iter().zip(hands(take)).zip(&onsets))
        .map(|(played, onset)| (played, ((onset - lag) * parts).round() / parts))
        .filter(|(_, start)| (0.0..(beats.len() - 1) as f64).contains(start))
        .map(|((note, hand), start)| Written {
            start: in_parts(start),
            length: in_parts(1.2 * (position(note.release) - position(note.onset))).max(1),
            key: note.key.number(),
            hand,
            velocity: note.velocity.map_or(64, Velocity::value).min(105),
        });
    let beat = (beats[beats.len() - 1].time_s - beats[0].time_s) / (beats.len() - 1) as f64;
    let shape = Shape { beats: 4, compound: parts == 3.0 };
    (run.len() > 4).then(|| Piece { shape, beat: Some(beat), notes: notes.collect() }.sorted())
}
