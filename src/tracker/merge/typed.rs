//! Takes in the version of a song that another log's typed-in entry was counted with.

use std::collections::HashMap;

use super::offer::{Offer, fault};
use crate::error::Result;
use crate::model::RenditionId;
use crate::store::{Source, Writer};

/// The renditions here by their ids in the other log. They last for one transaction, since one that
/// ends up unused is dropped at its end.
#[derive(Default)]
pub struct Renditions(HashMap<RenditionId, RenditionId>);

impl Renditions {
    /// The notes are those that the other log stored, because an entry keeps the version of its song
    /// that was played, however its file would be read today.
    pub fn here(&mut self, db: &Writer, offer: &Offer, id: RenditionId) -> Result<RenditionId> {
        if let Some(&ours) = self.0.get(&id) {
            return Ok(ours);
        }
        let theirs = offer.records(|db| db.rendition_record(id))?;
        let (origin, score) = (
            offer.records(|db| db.score_origin(theirs.score))?,
            offer.contents(|db| db.bars_and_notes(theirs.score))?,
        );
        theirs.notes(&score).map_err(fault)?;
        let mut same = None;
        for ours in db.scores_with(score.notes.len())? {
            same = same.or((db.bars_and_notes(ours)? == score).then_some(ours));
        }
        let score = match same {
            Some(ours) => ours,
            None => {
                db.keep_source(&Source::pack(
                    &offer.contents(|db| db.source_bytes(origin.sha256))?,
                    origin.sha256,
                ))?;
                db.add_score(&score, &origin)?
            }
        };
        let ours = match db.find_rendition(score, theirs.hand_span, theirs.version)? {
            Some(ours) => ours,
            None => db.add_rendition(score, theirs.hand_span, theirs.version, &theirs.fingering)?,
        };
        self.0.insert(id, ours);
        Ok(ours)
    }
}
