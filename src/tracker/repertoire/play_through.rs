//! The presses and travel of playing a song through once.

use std::collections::BTreeMap;

use crate::analysis::fingering::finger;
use crate::analysis::tally;
use crate::analysis::travel::for_each_move;
use crate::error::Result;
use crate::model::{
    BarTravel, Fingering, Hand, Keyboard, PianoId, PlayThrough, PlayedNote, PlayerId, Score, Song,
    Travel,
};
use crate::tracker::studio::settings::who;
use crate::tracker::{Tracker, analyst};

impl Tracker {
    /// What logging the song once would add for this player on this piano, or `None` if it has no
    /// score. The default piano and player stand in for any that is not given.
    pub fn play_through(
        &self,
        song: &Song,
        piano: Option<PianoId>,
        player: Option<PlayerId>,
    ) -> Result<Option<PlayThrough>> {
        let Some(id) = song.score else { return Ok(None) };
        self.store.read(|db| {
            let setting = analyst::Setting::of(db, who(db, piano, player)?)?;
            let score = db.score(id)?;
            let notes: Vec<_> = score.notes.iter().map(|written| written.note).collect();
            let fingering = finger(&notes, setting.hand_span);
            let played = notes.iter().zip(&fingering).map(|(note, it)| PlayedNote::new(note, *it));
            Ok(Some(PlayThrough {
                travel: Travel::of(&tally::of_logged(played.collect(), setting.keys, 1)),
                bars: by_bar(&score, &fingering, setting.keys),
                length: db.score_length(id)?,
                range_warning: analyst::range_warning(
                    setting.keys,
                    notes.iter().map(|note| note.key),
                ),
            }))
        })
    }
}

fn by_bar(score: &Score, fingering: &[Fingering], keys: Keyboard) -> Vec<BarTravel> {
    let mut bars = BTreeMap::<u32, BarTravel>::new();
    for pass in &score.bars {
        let bar = bars.entry(pass.written).or_default();
        (bar.label, bar.passes) = (pass.label.clone(), bar.passes + 1);
    }
    let (mut presses, mut bar_of_press) = (Vec::new(), Vec::new());
    for (written, &fingering) in score.notes.iter().zip(fingering) {
        if let Some(bar) = score.bars.get(written.bar as usize)
            && keys.contains(written.note.key)
        {
            bars.entry(bar.written).or_default().presses += 1;
            presses.push((written.note.key, fingering));
            bar_of_press.push(bar.written);
        }
    }
    for_each_move(&presses, |moved| {
        let bar = bars.entry(bar_of_press[moved.press]).or_default();
        match presses[moved.press].1.finger.hand() {
            Hand::Left => bar.left += moved.distance,
            Hand::Right => bar.right += moved.distance,
        }
    });
    bars.into_values().collect()
}
