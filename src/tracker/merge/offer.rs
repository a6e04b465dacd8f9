//! What another log holds, read and checked before any of it is taken in.

use std::collections::{BTreeMap, HashMap, hash_map};

use crate::error::{Error, ErrorKind, Result};
use crate::model::{
    Goal, GoalId, History, Logged, Micros, Moment, PerformanceId, Piano, PianoId, Played, Player,
    PlayerId, Service, ServiceId, SessionId, Settings, Sha256, Song, SongId, StoredEntry,
};
use crate::store::{Inherited, Kind, Reader, Thing};
use crate::tracker::clock;
use crate::tracker::names::tidy_name;
use crate::tracker::playing::log::check_times;

pub const PIANO: Kind = |id| Thing::Piano(PianoId(id));
pub const PLAYER: Kind = |id| Thing::Player(PlayerId(id));
pub const SONG: Kind = |id| Thing::Song(SongId(id));
pub const SERVICE: Kind = |id| Thing::Service(ServiceId(id));
pub const GOAL: Kind = |id| Thing::Goal(GoalId(id));
pub const PERFORMANCE: Kind = |id| Thing::Performance(PerformanceId(id));
pub const NOTE: Kind = |id| Thing::Note(SessionId(id));

/// One thing of the other log.
pub struct Item<T> {
    /// `None` if it was removed there.
    pub value: Option<T>,
    /// Empty if the log is of format 1.
    pub history: History,
    pub inherited: Vec<Inherited>,
}

/// By their ids in the other log.
pub type Items<T> = BTreeMap<i64, Item<T>>;

pub struct Offer<'a> {
    records: &'a Reader<'a>,
    contents: &'a Reader<'a>,
    pub settings: Settings,
    pub pianos: Items<Piano>,
    pub players: Items<Player>,
    pub songs: Items<Song>,
    pub services: Items<Service>,
    pub goals: Items<Goal>,
    pub performances: Items<StoredEntry>,
    /// By session. The inner `None` is a note that was removed.
    pub notes: Items<Option<String>>,
    /// The time up to which it speaks for its own pianos and players.
    pub sent: Moment,
    /// The hash of its file. An offer for an export has none.
    pub file: Option<Sha256>,
}

/// Turns a failure of the other log into one that does not stop the merging of further logs.
pub fn fault(error: Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::damaged(error).with_kind(ErrorKind::Format),
        _ => error.with_kind(ErrorKind::Format),
    }
}

fn items<T>(
    db: &Reader,
    kind: Kind,
    values: impl IntoIterator<Item = (i64, T)>,
) -> Result<Items<T>> {
    let new = |history| Item { value: None, history, inherited: Vec::new() };
    let mut items: Items<T> =
        db.histories(kind)?.into_iter().map(|(id, history)| (id, new(history))).collect();
    for (id, value) in values {
        items.entry(id).or_insert_with(|| new(History::default())).value = Some(value);
    }
    for state in db.inherited(kind, None)? {
        items.entry(state.thing).and_modify(|item| item.inherited.push(state));
    }
    Ok(items)
}

/// A log's daily goal is that of its default player, who would otherwise arrive with none.
pub fn with_daily_goal(player: Player, settings: &Settings) -> Player {
    let of_the_log = settings.daily_goal_minutes.filter(|_| player.id == settings.player);
    Player { daily_goal_minutes: player.daily_goal_minutes.or(of_the_log), ..player }
}

pub fn present<T>(items: &Items<T>) -> impl Iterator<Item = &T> {
    items.values().filter_map(|item| item.value.as_ref())
}

impl<'a> Offer<'a> {
    pub fn read(
        records: &'a Reader<'a>,
        contents: &'a Reader<'a>,
        sent: Moment,
        file: Option<Sha256>,
    ) -> Result<Self> {
        let db = records;
        let (mut pianos, mut players, mut songs, mut services) =
            (db.pianos()?, db.players()?, db.songs()?, Vec::new());
        let names = pianos
            .iter_mut()
            .map(|piano| &mut piano.name)
            .chain(players.iter_mut().map(|player| &mut player.name));
        for name in names {
            *name = tidy_name("name of a piano or player", name)?;
        }
        let settings = db.settings()?;
        for song in &mut songs {
            // A title that pianolog made from a file's may be longer than one that is typed.
            song.title = song.title.replace(char::is_control, " ");
        }
        for piano in &pianos {
            services.extend(db.services(piano.id)?);
        }
        let entries = db.entries()?;
        let mut notes = HashMap::new();
        for entry in &entries {
            clock::later(entry.slot.start, check_length(entry)?)?;
            if let hash_map::Entry::Vacant(note) = notes.entry(entry.session.0) {
                note.insert(db.session_note(entry.session)?);
            }
        }
        let offer = Self {
            settings,
            pianos: items(db, PIANO, pianos.into_iter().map(|piano| (piano.id.0, piano)))?,
            players: items(
                db,
                PLAYER,
                players.into_iter().map(|player| (player.id.0, with_daily_goal(player, &settings))),
            )?,
            songs: items(db, SONG, songs.into_iter().map(|song| (song.id.0, song)))?,
            services: items(
                db,
                SERVICE,
                services.into_iter().map(|service| (service.id.0, service)),
            )?,
            goals: items(db, GOAL, db.goals()?.into_iter().map(|goal| (goal.id.0, goal)))?,
            performances: items(
                db,
                PERFORMANCE,
                entries.into_iter().map(|entry| (entry.id.0, entry)),
            )?,
            notes: items(db, NOTE, notes)?,
            records,
            contents,
            sent,
            file,
        };
        let has = |entry: &StoredEntry| {
            offer.pianos.get(&entry.who.piano.0).is_some_and(|piano| piano.value.is_some())
                && offer
                    .players
                    .get(&entry.who.player.0)
                    .is_some_and(|player| player.value.is_some())
        };
        let is_whole = present(&offer.performances).all(has);
        match is_whole {
            true => Ok(offer),
            false => Err(Error::damaged("a session's piano or player is missing")),
        }
    }

    /// Reads from its records, which are in today's format.
    pub fn records<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        read(self.records).map_err(fault)
    }

    /// Reads from its kept files, notes and scores.
    pub fn contents<T>(&self, read: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        read(self.contents).map_err(fault)
    }

    pub fn is_export(&self) -> bool {
        self.file.is_none()
    }
}

fn check_length(entry: &StoredEntry) -> Result<Micros> {
    /// Far beyond any entry, and far below what would overflow a sum.
    const LONGEST: i64 = 1 << 49;
    if let Played::Logged(Logged { times: times @ 1.., .. }) = entry.played {
        check_times(times, entry.slot.length)?;
    }
    let is_possible = (0..LONGEST).contains(&entry.slot.length.0);
    is_possible
        .then_some(entry.slot.length)
        .ok_or_else(|| Error::damaged("a length is out of range"))
}
