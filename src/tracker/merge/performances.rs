//! Takes in another log's performances: those that are new, corrected, longer or removed.
//!
//! They go in batches. A batch is read and analysed outside the write lock, and each of its
//! performances is judged again under it, since another process may have merged it meanwhile.

use std::collections::HashMap;

use rayon::prelude::*;

use super::entries::Progress;
use super::matching::{Twins, has_been};
use super::merger::Merger;
use super::offer::{Item, PERFORMANCE};
use super::people::DEFAULT_NAME;
use super::recordings::TheirRecording;
use super::typed::Renditions;
use crate::error::{ErrorKind, Result, unless};
use crate::model::{PerformanceId, PianoAndPlayer, Played, StoredEntry, fold};
use crate::store::{Reader, Store, Thing, Writer};
use crate::tracker::analyst::{Analyst, Setting};
use crate::tracker::{LONGEST_WRITE, PAUSE_BETWEEN_COMMITS};

/// The size of a batch in notes, and what a performance costs beyond its notes.
const BATCH_SIZE: usize = 60_000;
const PERFORMANCE_SIZE: usize = 200;

/// A performance of the other log that has news.
struct Incoming<'a> {
    item: &'a Item<StoredEntry>,
    recording: Option<TheirRecording>,
}

fn entry_of(db: &Reader, id: Option<i64>) -> Result<Option<StoredEntry>> {
    Ok(id.map(|id| unless(ErrorKind::NotFound, db.entry(PerformanceId(id)))).transpose()?.flatten())
}

impl<'a> Merger<'a> {
    pub fn take_performances(&mut self, store: &mut Store) -> Result<()> {
        let mut progress = Progress::default();
        let news = store.read(|db| self.find_news(db, &mut progress))?;
        let vanished = store.read(|db| self.removed_in_format_1(db, &progress))?;
        if !vanished.is_empty() {
            self.log.removed += vanished.len();
            store.write(|db| db.remove_performances(&vanished))?;
        }
        if news.is_empty() {
            return Ok(());
        }
        let mut analyst = store.read(Analyst::new)?;
        let (mut news, mut latest_file) = (news.into_iter().peekable(), None);
        let started = std::time::Instant::now();
        while news.peek().is_some() {
            let (mut batch, mut size) = (Vec::new(), 0);
            while size < BATCH_SIZE
                && let Some(item) = news.next()
            {
                let mut recording = None;
                if let Some(entry @ StoredEntry { played: Played::Recorded(origin, _), .. }) =
                    &item.value
                {
                    recording = self.read_recording(entry, *origin, &mut latest_file)?;
                    if recording.is_none() {
                        continue;
                    }
                }
                size += PERFORMANCE_SIZE
                    + recording.as_ref().map_or(0, |recording| recording.take.notes.len());
                batch.push(Incoming { item, recording });
            }
            self.analyse(store, &analyst, &mut batch)?;
            store.write(|db| {
                if !analyst.is_current(db)? {
                    analyst = Analyst::new(db)?;
                    batch
                        .iter_mut()
                        .flat_map(|incoming| &mut incoming.recording)
                        .for_each(TheirRecording::forget_analysis);
                }
                let mut renditions = Renditions::default();
                batch.into_iter().try_for_each(|incoming| {
                    self.take(db, &analyst, incoming, &mut progress, &mut renditions)
                })
            })?;
            if started.elapsed() > LONGEST_WRITE {
                std::thread::sleep(PAUSE_BETWEEN_COMMITS);
            }
        }
        Ok(())
    }

    fn twins(&self, db: &Reader, item: &Item<StoredEntry>) -> Result<Twins> {
        // Under a new name, it may have been merged under the default one.
        let (piano, player) = (db.piano_named(DEFAULT_NAME)?, db.player_named(DEFAULT_NAME)?);
        let pianos = self.ids.renamed_piano.filter(|&(old, _)| Some(old) == piano);
        let players = self.ids.renamed_player.filter(|&(old, _)| Some(old) == player);
        let translate = |state: &_| {
            let Some((piano, player)) = self.ids.of_inherited(state) else { return Vec::new() };
            let old_piano = pianos.filter(|&(_, new)| new == piano).map_or(piano, |(old, _)| old);
            let old_player = players
                .filter(|&(_, new)| Some(new) == player)
                .map_or(player, |(old, _)| Some(old));
            vec![(piano, player), (old_piano, old_player)]
        };
        Twins::find(db, PERFORMANCE, item, self.offer, &translate)
    }

    /// The piano and player that ours is to have, now that the caller has given them other names.
    fn refiled(&self, ours: PianoAndPlayer, theirs: &StoredEntry) -> PianoAndPlayer {
        let Some(now) = self.ids.who(theirs.who) else { return ours };
        PianoAndPlayer {
            piano: if self.ids.renamed_piano == Some((ours.piano, now.piano)) {
                now.piano
            } else {
                ours.piano
            },
            player: if self.ids.renamed_player == Some((ours.player, now.player)) {
                now.player
            } else {
                ours.player
            },
        }
    }

    fn find_news(
        &mut self,
        db: &Reader,
        progress: &mut Progress,
    ) -> Result<Vec<&'a Item<StoredEntry>>> {
        let mut news = Vec::new();
        for item in self.offer.performances.values() {
            let twins = self.twins(db, item)?;
            progress.taken.extend(&twins.ids);
            let mut is_known = twins.knows_all_of(item);
            if let Some((theirs, ours)) = item.value.zip(entry_of(db, twins.first())?) {
                self.ids.performances.insert(theirs.id, ours.id);
                progress.undated.insert(theirs.session, ours.session);
                is_known &= self.refiled(ours.who, &theirs) == ours.who
                    && !self.may_be_fuller(db, &theirs, &ours)?;
            }
            news.extend((!is_known).then_some(item));
        }
        // Removals go first, so that a recording which was removed and imported again is no twin of itself.
        news.sort_by_key(|item| item.value.is_some());
        Ok(news)
    }

    /// Format 1 kept no record of a removal. But what came from there, is there no longer, and was in
    /// a session that the other log has had, must have been removed.
    fn removed_in_format_1(&self, db: &Reader, progress: &Progress) -> Result<Vec<StoredEntry>> {
        let mut removed = HashMap::new();
        // A log that began in format 2 can have had the same session only by chance.
        if !self.offer.records(|db| db.has_format_1_past())? {
            return Ok(Vec::new());
        }
        for state in db.inherited(PERFORMANCE, None)? {
            let is_theirs = self.ids.pianos.values().any(|&id| id == state.piano)
                && self.ids.players.values().any(|&id| Some(id) == state.player);
            if is_theirs && !progress.taken.contains(&state.thing) && has_been(self.offer, &state)?
            {
                removed.extend(entry_of(db, Some(state.thing))?.map(|entry| (entry.id, entry)));
            }
        }
        Ok(removed.into_values().collect())
    }

    /// Analyses on every core, on the likely assumption that their piano, player and song will hold.
    fn analyse(&self, store: &Store, analyst: &Analyst, batch: &mut [Incoming]) -> Result<()> {
        let mut jobs = Vec::new();
        store.read(|db| {
            for Incoming { item, recording } in batch {
                if let (
                    Some(StoredEntry { who, played: Played::Recorded(_, choice), .. }),
                    Some(recording),
                ) = (item.value, recording)
                    && let Some(who) = self.ids.who(who)
                {
                    jobs.push((recording, self.choice(choice), Setting::of(db, who)?));
                }
            }
            Ok(())
        })?;
        jobs.into_par_iter()
            .for_each(|(recording, choice, setting)| recording.analyse(analyst, choice, setting));
        Ok(())
    }

    fn take(
        &mut self,
        db: &mut Writer,
        analyst: &Analyst,
        incoming: Incoming,
        progress: &mut Progress,
        renditions: &mut Renditions,
    ) -> Result<()> {
        let Incoming { item, mut recording } = incoming;
        let mut twins = self.twins(db, item)?;
        let theirs = item
            .value
            .and_then(|entry| Some(StoredEntry { who: self.ids.who(entry.who)?, ..entry }));
        let mut is_first_meeting = false;
        if let (true, Some(recording), Some(theirs)) = (twins.ids.is_empty(), &recording, &theirs) {
            twins = recording.twin(db, theirs, theirs.who, &progress.taken)?;
            is_first_meeting =
                !twins.ids.is_empty() && !twins.history.is_edited() && !item.history.is_edited();
        }
        for &double in twins.ids.iter().skip(1) {
            let doubles = Vec::from_iter(entry_of(db, Some(double))?);
            self.log.removed += doubles.len();
            db.remove_performances(&doubles)?;
        }
        let ours = entry_of(db, twins.first())?;
        if let Some(named) = ours.or(theirs) {
            let what = || match ours {
                Some(ours) => format!("performance {} ({})", ours.id, ours.slot.start.brief()),
                None => format!("the performance of {}", named.slot.start.brief()),
            };
            self.note_conflict(&twins, item, what);
        }
        let mut takes_theirs = twins.ids.is_empty() || twins.gives_way_to(item);
        // Of one recording that was imported twice, the one that names its player or piano says more.
        let mut is_a_change = false;
        if let (true, Some(ours), Some(theirs)) = (is_first_meeting, ours, theirs) {
            let (here, there) = (named_parts(db, ours.who)?, named_parts(db, theirs.who)?);
            is_a_change = here != there;
            takes_theirs = if is_a_change { there > here } else { takes_theirs };
        }
        let id = match (ours, theirs) {
            (None, Some(theirs)) if takes_theirs => {
                Some(self.add(db, analyst, &theirs, recording.as_mut(), progress, renditions)?)
            }
            (Some(ours), None) if takes_theirs => {
                self.log.removed += 1;
                db.remove_performances(&[ours]).map(|()| None)?
            }
            (Some(ours), Some(theirs)) => {
                let who = item.value.map_or(ours.who, |there| self.refiled(ours.who, &there));
                let wanted = if takes_theirs {
                    self.translated(db, &theirs, renditions)?
                } else {
                    StoredEntry { who, ..ours }
                };
                let is_fuller = self.may_be_fuller(db, &theirs, &ours)?;
                let is_as_full = |recording: &&mut TheirRecording| {
                    is_fuller
                        || takes_theirs
                            && (twins.was_changed_unseen || recording.length() >= ours.slot.length)
                };
                let recording = recording.as_mut().filter(is_as_full);
                let has_changed =
                    self.update(db, analyst, (&ours, &wanted), recording, progress)?;
                if takes_theirs {
                    self.keep_title(db, &theirs, ours.id)?;
                    db.join_undated(
                        &db.entry(ours.id)?,
                        progress.undated.get(&theirs.session).copied(),
                    )?;
                }
                self.log.corrected += usize::from(has_changed || is_fuller);
                Some(ours.id)
            }
            _ => None,
        };
        if let Some((theirs, id)) = theirs.zip(id) {
            self.ids.performances.insert(theirs.id, id);
            progress.undated.insert(theirs.session, db.entry(id)?.session);
        }
        let id = twins.unite(db, PERFORMANCE, id.map(|id| id.0), item)?;
        progress.taken.insert(id);
        if is_a_change {
            db.revise(Thing::Performance(PerformanceId(id)));
        }
        self.ids.inherit(db, PERFORMANCE(id), item)
    }
}

/// How many of a piano and a player have been given a name.
fn named_parts(db: &Reader, who: PianoAndPlayer) -> Result<usize> {
    let names = [db.piano(who.piano)?.name, db.player(who.player)?.name];
    Ok(names.iter().filter(|name| fold(name) != DEFAULT_NAME).count())
}
