//! What pianos and players have in common, so that one piece of code merges both.

use super::offer::{PIANO, PLAYER, with_daily_goal};
use crate::error::Result;
use crate::model::{HandSpan, Keyboard, Piano, PianoAndPlayer, PianoId, Player, PlayerId, Scope};
use crate::store::{Kind, Reader, Writer};
use crate::tracker::analyst;

pub trait Named: Clone + PartialEq {
    const KIND: Kind;
    const WORD: &str;
    fn name(&self) -> &str;
    fn id_in(who: PianoAndPlayer) -> i64;
    fn get(db: &Reader, id: i64) -> Result<Self>;
    fn ids(db: &Reader) -> Result<Vec<i64>>;
    fn id_named(db: &Reader, name: &str) -> Result<Option<i64>>;
    fn add(db: &Writer, name: &str) -> Result<i64>;
    /// Whether nothing but its name has been set.
    fn is_plain(&self) -> bool;
    /// This one's details under the id and name of `ours`.
    fn in_place_of(&self, ours: &Self) -> Self;
    fn update(&self, db: &mut Writer, before: &Self) -> Result<()>;
}

impl Named for Piano {
    const KIND: Kind = PIANO;
    const WORD: &str = "piano";
    fn name(&self) -> &str {
        &self.name
    }
    fn id_in(who: PianoAndPlayer) -> i64 {
        who.piano.0
    }
    fn get(db: &Reader, id: i64) -> Result<Self> {
        db.piano(PianoId(id))
    }
    fn ids(db: &Reader) -> Result<Vec<i64>> {
        Ok(db.pianos()?.iter().map(|piano| piano.id.0).collect())
    }
    fn id_named(db: &Reader, name: &str) -> Result<Option<i64>> {
        Ok(db.piano_named(name)?.map(|id| id.0))
    }
    fn add(db: &Writer, name: &str) -> Result<i64> {
        Ok(db.add_piano(name, Keyboard::FULL)?.0)
    }
    fn is_plain(&self) -> bool {
        let details = [&self.make, &self.serial, &self.room];
        self.keys == Keyboard::FULL
            && self.service_interval.is_none()
            && details.iter().all(|detail| detail.is_none())
    }
    fn in_place_of(&self, ours: &Self) -> Self {
        Self { id: ours.id, name: ours.name.clone(), ..self.clone() }
    }
    fn update(&self, db: &mut Writer, before: &Self) -> Result<()> {
        db.update_piano(self)?;
        let recounted = if self.keys == before.keys {
            Vec::new()
        } else {
            db.performance_ids(&Scope::of_piano(self.id))?
        };
        recounted.into_iter().try_for_each(|id| analyst::count_again(db, id))
    }
}

impl Named for Player {
    const KIND: Kind = PLAYER;
    const WORD: &str = "player";
    fn name(&self) -> &str {
        &self.name
    }
    fn id_in(who: PianoAndPlayer) -> i64 {
        who.player.0
    }
    fn get(db: &Reader, id: i64) -> Result<Self> {
        Ok(with_daily_goal(db.player(PlayerId(id))?, &db.settings()?))
    }
    fn ids(db: &Reader) -> Result<Vec<i64>> {
        Ok(db.players()?.iter().map(|player| player.id.0).collect())
    }
    fn id_named(db: &Reader, name: &str) -> Result<Option<i64>> {
        Ok(db.player_named(name)?.map(|id| id.0))
    }
    fn add(db: &Writer, name: &str) -> Result<i64> {
        Ok(db.add_player(name, HandSpan::MEDIUM)?.0)
    }
    fn is_plain(&self) -> bool {
        self.hand_span == HandSpan::MEDIUM
            && self.daily_goal_minutes.is_none()
            && self.days_a_week.is_none()
    }
    fn in_place_of(&self, ours: &Self) -> Self {
        Self { id: ours.id, name: ours.name.clone(), ..self.clone() }
    }
    fn update(&self, db: &mut Writer, before: &Self) -> Result<()> {
        // A goal that only came from the settings goes on following them.
        let stored = db.player(self.id)?.daily_goal_minutes;
        let is_same = self.daily_goal_minutes == before.daily_goal_minutes;
        db.update_player(&Self {
            daily_goal_minutes: if is_same { stored } else { self.daily_goal_minutes },
            ..self.clone()
        })
    }
}
