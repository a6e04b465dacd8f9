//! Reads the labelled corpus: `SET/NAME.mid` with `labels/SET/NAME.csv`.

use std::fs;
use std::path::Path;

use pianolog::internals::formats::{self, Content};
use pianolog::internals::model::{Finger, Micros, Note, ReadOptions};

use crate::work::{Work, hand_named};
use crate::{Result, in_file};

/// A label belongs to the note of its key that starts this near to it.
const TOLERANCE: Micros = Micros::from_millis(6);

#[derive(serde::Deserialize)]
struct Label {
    onset_s: f64,
    key: u8,
    hand: String,
    finger: Option<u8>,
}

impl Label {
    fn onset(&self) -> Micros {
        Micros::from_secs_f64(self.onset_s)
    }

    fn put_on(&self, note: Note) -> Result<Note> {
        let hand = hand_named(&self.hand);
        let hand =
            hand.ok_or_else(|| format!("`{}` is not a hand; use left or right", self.hand))?;
        let finger = |digit| {
            Finger::of(hand, digit).ok_or_else(|| format!("{digit} is not a finger; use 1 to 5"))
        };
        Ok(Note { hand: Some(hand), finger: self.finger.map(finger).transpose()?, ..note })
    }
}

/// The works of one set, in order of name.
pub fn read(corpus: &Path, set: &str) -> Result<Vec<Work>> {
    let folder = corpus.join(set);
    let entries = fs::read_dir(&folder).map_err(in_file(&folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mid"));
    paths.sort();
    if paths.is_empty() {
        return Err(in_file(&folder)("there is no .mid file here").into());
    }
    let work = |path: &Path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let labels = corpus.join("labels").join(set).join(format!("{name}.csv"));
        let notes = read_notes(path).map_err(in_file(path))?;
        let notes = labelled(notes, &labels).map_err(in_file(&labels))?;
        Ok(Work { notes })
    };
    paths.iter().map(|path| work(path)).collect()
}

fn read_notes(path: &Path) -> Result<Vec<Note>> {
    let mut options = ReadOptions::default();
    options.split_after_s = None;
    match formats::read(&fs::read(path)?, &options)?.content {
        Content::Takes(takes) => Ok(takes.into_iter().flat_map(|take| take.notes).collect()),
        _ => Err("this is not a recording".into()),
    }
}

/// The notes that have a label, with its hand and finger.
fn labelled(notes: Vec<Note>, labels: &Path) -> Result<Vec<Note>> {
    let mut labels: Vec<Label> =
        csv::Reader::from_path(labels)?.deserialize().collect::<csv::Result<_>>()?;
    labels.sort_by_key(Label::onset);
    let shift = labels.first().map_or(Micros::ZERO, Label::onset)
        - notes.first().map_or(Micros::ZERO, |note| note.onset);
    let with_label = |note: Note| {
        let time = note.onset + shift;
        let later = &labels[labels.partition_point(|label| label.onset() < time - TOLERANCE)..];
        let mut near = later.iter().take_while(|label| label.onset() <= time + TOLERANCE);
        Some(near.find(|label| label.key == note.key.number())?.put_on(note))
    };
    let notes = notes.into_iter().filter_map(with_label).collect::<Result<Vec<_>>>()?;
    if notes.is_empty() { Err("no label matches a note".into()) } else { Ok(notes) }
}
