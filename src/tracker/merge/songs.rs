//! Finds which songs here the other log's are: by an earlier merge or by their score, never by title.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::incoming::{Item, Items, fault};
use super::merger::Merger;
use super::people::free_name;
use super::scores::hash_of;
use super::state::song_from;
use crate::error::{ErrorKind, Message, Result, unless};
use crate::model::{Fields, Kind, RenditionId, Song, SongId, fold};
use crate::store::{Reader, Rendition, Source, Store};
use crate::tracker::repertoire::song_file::SongFile;
use crate::tracker::write::{Change, Transaction, batch};

/// A song's file as today's reader sees it, and which of its songs is meant.
type TheirScore = (SongFile, usize);

struct Repertoire {
    /// The songs here that are others of the same log, since it keeps those apart.
    claimed: HashSet<i64>,
    /// Their songs that have goals with bars or a tempo.
    need_scores: HashSet<i64>,
    /// Our songs without a score that the same log has brought, by their folded titles there.
    brought: HashMap<String, i64>,
}

pub fn take_all(store: &mut Store, merger: &mut Merger, items: &Items) -> Result<()> {
    let songs = || items[&Kind::Song].iter().filter(|item| item.published().is_some());
    let goals = items[&Kind::Goal].iter().filter_map(Item::published);
    let is_exact = |goal: &&Fields| {
        ["bars", "tempo"].iter().any(|&it| goal.get(it).is_some_and(|it| !it.is_null()))
    };
    let need_scores =
        goals.filter(is_exact).filter_map(|goal| goal.get("song")?.as_i64()).collect();
    let mut repertoire =
        Repertoire { claimed: HashSet::new(), need_scores, brought: HashMap::new() };
    store.read(|db| {
        for item in songs() {
            repertoire.claimed.extend(merger.namesakes(db, item)?.first());
        }
        for (id, history) in db.histories(Kind::Song)? {
            let said = history.receipts.into_iter().filter(|it| it.log == merger.sender.log);
            let unscored = said
                .filter_map(|it| it.state)
                .filter(|it| it.get("score").is_none_or(Value::is_null));
            repertoire
                .brought
                .extend(unscored.filter_map(|it| Some((fold(it.get("title")?.as_str()?), id))));
        }
        Ok(())
    })?;
    batch::each(store, merger.step, songs(), |db, item| repertoire.take(db, merger, item))
}

impl Repertoire {
    fn take(&mut self, db: &mut Transaction, merger: &mut Merger, item: &Item) -> Result<()> {
        let theirs = merger.incoming.records(|db| db.song(SongId(item.entity.id)))?;
        let mut score = None;
        let id = self.find(db, merger, item, &theirs, &mut score)?;
        let mut plan = merger.plan(db, Kind::Song, id, &merger.claim(item))?;
        // A song that several logs have is no longer any one's to rename or shelve.
        if merger.is_shared(&plan) && !merger.sender.accepts && plan.ours.state.is_some() {
            plan.decision.state = plan.ours.state.clone();
        }
        if let Some(wanted) =
            plan.decision.state.as_mut().filter(|_| self.need_scores.contains(&item.entity.id))
            && wanted.get("score").is_none_or(Value::is_null)
        {
            wanted.extend(
                item.state.as_ref().and_then(|it| Some(("score".into(), it.get("score")?.clone()))),
            );
        }
        let before = plan.ours.state.as_ref().and_then(|it| it.get("score").cloned());
        let is_own = merger.is_exporting;
        merger.carry_out(db, item, plan, |merger, db, id, fields| {
            let mut song = song_from(SongId(id), fields)?;
            song.title = free_name(&song.title, &merger.label, |title| {
                Ok(db.song_titled(title)?.is_some_and(|holder| holder.id != song.id))
            })?;
            if let Some(ours) = unless(ErrorKind::NotFound, db.song(song.id))? {
                (song.score, song.player) = (ours.score, ours.player);
            }
            let is_wanted =
                fields.get("score").is_some_and(|it| !it.is_null() && Some(it) != before.as_ref());
            if (is_wanted || is_own)
                && let Some((file, part)) = read_score(merger, &theirs, &mut score)?
            {
                merger
                    .scores
                    .add(*song.score.insert(file.store_score(db, *part)?), &file.scores[*part]);
            }
            db.apply(Change::Song(song))
        })?;
        self.claimed.extend(merger.ids.get(&item.entity));
        Ok(())
    }

    fn find(
        &self,
        db: &Reader,
        merger: &mut Merger,
        item: &Item,
        theirs: &Song,
        score: &mut Option<Option<TheirScore>>,
    ) -> Result<Option<i64>> {
        let mut namesakes = Vec::new();
        for id in merger.namesakes(db, item)? {
            let history = db.history(Kind::Song.of(id))?;
            let is_known = history.receipts.iter().any(|it| it.log == merger.sender.log);
            namesakes.push((!is_known, history.source().is_some(), id));
        }
        // One that was made here comes first, since its goals are waiting for the playing.
        namesakes.sort();
        if let Some(&(is_new, _, id)) = namesakes.first().filter(|_| !merger.is_exporting) {
            let ours =
                unless(ErrorKind::NotFound, db.song(SongId(id)))?.and_then(|song| song.score);
            // Copies of one log may each have given the same song another score.
            let is_copy = is_new && item.history.source().is_none() && !merger.sender.accepts;
            let is_other = match ours.filter(|_| is_copy) {
                Some(ours) => match read_score(merger, theirs, score)? {
                    Some((file, part)) => {
                        hash_of(&file.scores[*part]) != hash_of(&db.bars_and_notes(ours)?)
                    }
                    None => false,
                },
                None => false,
            };
            if !is_other {
                return Ok(Some(id));
            }
        }
        if merger.is_exporting {
            return Ok(None);
        }
        let mut found = Vec::new();
        if let Some((file, part)) = read_score(merger, theirs, score)? {
            for ours in merger.scores.with_notes_of(db, &file.scores[*part])? {
                found.extend(db.song_with_score(ours)?.map(|song| song.0));
            }
        } else {
            // A title is enough only between the songs of one person.
            let is_ours = merger.ids.get(&merger.incoming.settings.player.into())
                == Some(&db.settings()?.player.0);
            let own = db.song_titled(&theirs.title)?.filter(|ours| is_ours && !ours.has_score());
            found.extend(
                own.map(|song| song.id.0).or(self.brought.get(&fold(&theirs.title)).copied()),
            );
        }
        Ok(found.into_iter().find(|id| !self.claimed.contains(id)))
    }
}

/// Reads a song's score once. It is `None` if it has none or, with a warning, if its file no longer gives it.
fn read_score<'a>(
    merger: &mut Merger,
    song: &Song,
    read: &'a mut Option<Option<TheirScore>>,
) -> Result<Option<&'a TheirScore>> {
    if let (None, Some(id)) = (&read, song.score) {
        let origin = merger.incoming.records(|db| db.score_origin(id))?;
        let bytes = merger.incoming.contents(|db| db.source_bytes(origin.sha256))?;
        let cause = match SongFile::read("", &bytes, &origin.options) {
            Ok(file) if origin.part < file.scores.len() => {
                return Ok(read.insert(Some((file, origin.part))).as_ref());
            }
            Ok(_) => "its file no longer holds it".into(),
            Err(error) => Message::from(error),
        };
        merger
            .report
            .warnings
            .push(cause.about(format_args!("the score of {:?} was left out", song.title)));
    }
    Ok(read.get_or_insert(None).as_ref())
}

/// The version of a song that their typed-in entry was counted with. The notes are those that the other
/// log stored, because an entry keeps the version that was played, however its file would be read today.
pub fn rendition_here(
    db: &Transaction,
    merger: &mut Merger,
    id: RenditionId,
) -> Result<RenditionId> {
    if let Some(&ours) = merger.scores.renditions.get(&id) {
        return Ok(ours);
    }
    let incoming = merger.incoming;
    let theirs = incoming.records(|db| db.rendition_record(id))?;
    let notes = incoming.contents(|db| db.bars_and_notes(theirs.score))?;
    theirs.notes(&notes).map_err(fault)?;
    let mut same = None;
    for ours in merger.scores.with_notes_of(db, &notes)? {
        same = same.or((db.bars_and_notes(ours)? == notes).then_some(ours));
    }
    let score = match same {
        Some(ours) => ours,
        None => {
            let origin = incoming.records(|db| db.score_origin(theirs.score))?;
            let bytes = incoming.contents(|db| db.source_bytes(origin.sha256))?;
            db.keep_source(&Source::pack(&bytes, origin.sha256))?;
            let score = db.add_score(&notes, &origin)?;
            merger.scores.add(score, &notes);
            score
        }
    };
    let ours = match db.find_rendition(score, theirs.hand_span, theirs.version)? {
        Some(ours) => ours,
        None => db.add_rendition(&Rendition { score, ..theirs })?,
    };
    merger.scores.renditions.insert(id, ours);
    Ok(ours)
}
