//! Finds the scores here that have the same notes as one of the other log.

use std::collections::HashMap;

use crate::error::Result;
use crate::model::{RenditionId, Score, ScoreId, Sha256, identity};
use crate::store::Reader;

/// The scores here by their notes. A score is read only once another of its size is looked for.
#[derive(Default)]
pub struct Scores {
    unread: Option<HashMap<usize, Vec<ScoreId>>>,
    by_notes: HashMap<Sha256, Vec<ScoreId>>,
    /// The renditions here by their ids in the other log.
    pub renditions: HashMap<RenditionId, RenditionId>,
}

pub fn hash_of(score: &Score) -> Sha256 {
    let mut notes = Vec::from_iter(score.notes.iter().map(|it| (it.start.0, it.note.key.number())));
    notes.sort();
    let bytes = notes.iter().flat_map(|(start, key)| start.to_le_bytes().into_iter().chain([*key]));
    identity::of_bytes(&Vec::from_iter(bytes))
}

impl Scores {
    pub fn with_notes_of(&mut self, db: &Reader, score: &Score) -> Result<Vec<ScoreId>> {
        if self.unread.is_none() {
            let unread = self.unread.insert(HashMap::new());
            db.score_sizes()?
                .into_iter()
                .for_each(|(id, size)| unread.entry(size).or_default().push(id));
        }
        for id in
            self.unread.as_mut().and_then(|it| it.remove(&score.notes.len())).unwrap_or_default()
        {
            self.add(id, &db.bars_and_notes(id)?);
        }
        Ok(self.by_notes.get(&hash_of(score)).cloned().unwrap_or_default())
    }

    pub fn add(&mut self, id: ScoreId, score: &Score) {
        self.by_notes.entry(hash_of(score)).or_default().push(id);
    }
}
