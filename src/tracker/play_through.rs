//! The presses and travel of playing a song through once.

use super::settings::who;
use super::{Tracker, analyst};
use crate::analysis::fingering::finger;
use crate::analysis::tally;
use crate::error::Result;
use crate::model::{Distance, Finger, Hand, PianoId, PlayThrough, PlayedNote, PlayerId, Song};

impl Tracker {
    /// What logging the song once would add for this player on this piano, or `None` if it has no
    /// score.
    pub(crate) fn play_through(
        &self,
        song: &Song,
        piano: Option<PianoId>,
        player: Option<PlayerId>,
    ) -> Result<Option<PlayThrough>> {
        let Some(score) = song.score else { return Ok(None) };
        self.store.read(|db| {
            let setting = analyst::Setting::of(db, who(db, piano, player)?)?;
            let notes = analyst::written_notes(db, score)?;
            let played = notes
                .iter()
                .zip(finger(&notes, setting.hand_span))
                .map(|(note, fingering)| PlayedNote::new(note, fingering));
            let tally = tally::of_logged(played.collect(), setting.keys, 1);
            let of_hand =
                |hand| Finger::ALL.into_iter().filter(move |finger| finger.hand() == hand);
            Ok(Some(PlayThrough {
                totals: tally.totals,
                hands: Hand::BOTH.map(|hand| {
                    Distance(
                        of_hand(hand).map(|finger| tally.finger_travel.get(finger.index())).sum(),
                    )
                }),
                bars: db.bar_labels(score)?.len(),
                length: db.score_length(score)?,
                range_warning: analyst::range_warning(
                    setting.keys,
                    notes.iter().map(|note| note.key),
                ),
            }))
        })
    }
}
