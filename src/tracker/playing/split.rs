//! Cuts a recording in two.
//!
//! The recording is removed, so its file stays known and adds nothing if it is imported again. Each
//! part becomes a performance with a kept file of its own.

use super::attribute;
use crate::error::{Error, Result};
use crate::model::{
    Format, Micros, Origin, Pedal, PerformanceId, PerformanceState, Played, Slot, Take,
};
use crate::store::Source;
use crate::tracker::analyst::{self, Analyst, Rereader, Setting};
use crate::tracker::marks::files::carried_over;
use crate::tracker::write::{Change, PerformanceChange, commit, erase};
use crate::tracker::{Tracker, clock};

impl Tracker {
    /// Replaces a recording by two: the notes pressed before a time, counted from its first press, and
    /// the rest. Each gets the marks of its notes. Returns their ids.
    pub fn split_performance(
        &mut self,
        id: PerformanceId,
        at: Micros,
    ) -> Result<[PerformanceId; 2]> {
        let name = format!("the split of performance {id}");
        let (store, name) = (self.begin_step(), Some(name.as_str()));
        let ids = commit(store, name, |db| {
            let refuse =
                |cause: &str| Error::invalid(format!("performance {id} cannot be split: {cause}"));
            let (whole, session) = (db.performance_state(id)?, db.entry(id)?.session);
            let Played::Recorded(origin @ Origin { format: Format::Midi, .. }, choice) =
                whole.played
            else {
                return Err(refuse("it is no MIDI or sound recording"));
            };
            if db.history(id.into())?.source().is_some() {
                return Err(refuse("it came from another log, and is changed only there"));
            }
            let take = Rereader::default().take(db, origin)?;
            let parts = cut(&take, at)
                .ok_or_else(|| refuse("it has no presses on one side of that time"))?;
            let (import, analyst) = (db.import(origin.import)?, Analyst::new(db)?);
            let (mut ids, mut marks) = ([id; 2], db.marks_of(id)?);
            for (new, part) in ids.iter_mut().zip(parts) {
                let (record, bytes) = erase::cut_out(&import, &part);
                db.keep_source(&Source::pack(&bytes, record.sha256))?;
                let origin =
                    Origin { import: db.add_import(&record)?, part: 0, first_note: 0, ..origin };
                let read = analyst::take_at(&analyst::takes_of(&record, &bytes)?, origin)?;
                let setting = Setting::of(db, whole.who)?;
                let analysis = analyst.analyse(&read, origin.format, choice, setting, None);
                let start = clock::later(whole.slot.start, part.offset - take.offset)?;
                let state = PerformanceState {
                    slot: Slot { start, length: read.length(), ..whole.slot },
                    played: Played::Recorded(origin, choice),
                    // Another log must not take it for a piece of the recording that was removed.
                    is_repeat: true,
                    ..whole.clone()
                };
                let change = PerformanceChange {
                    id: None,
                    state,
                    analysis: Some(&analysis),
                    undated: Some(session),
                };
                *new = PerformanceId(db.apply(Change::Performance(change))?);
                let own = carried_over(&mut marks, part.offset - take.offset, &read);
                db.apply(Change::Marks(*new, own))?;
            }
            db.apply(Change::Remove(id.into())).map(|_| ids)
        })?;
        attribute::to_players(store, name, &ids).map(|()| ids)
    }
}

/// Each press of a key or a pedal goes whole to the part in which it began.
fn cut(take: &Take, at: Micros) -> Option<[Take; 2]> {
    let first =
        Some(take.notes.partition_point(|note| note.onset < at)).filter(|&first| first > 0)?;
    let (mut head, tail) = (take.clone(), take.tail(first)?);
    head.notes.truncate(first);
    let mut has_gone_over = [false; Pedal::ALL.len()];
    head.pedalling.retain(|moved| {
        has_gone_over[moved.pedal.index()] |= moved.down && moved.time >= take.notes[first].onset;
        !has_gone_over[moved.pedal.index()]
    });
    Some([head, tail])
}
