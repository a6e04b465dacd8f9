//! Adding, finding, changing and removing players.

use crate::error::Result;
use crate::model::{HandSpan, Player, PlayerId, Scope};
use crate::store::Thing;
use crate::tracker::Tracker;
use crate::tracker::names::{check_unused, find, free_name};
use crate::tracker::repertoire::goals::{check_range, remove_goals};

impl Tracker {
    /// Every player, oldest first. A new log has one, called `default`.
    pub fn players(&self) -> Result<Vec<Player>> {
        self.store.read(|db| db.players())
    }

    /// The player with this id, or this name without regard to case or accents.
    pub fn find_player(&self, id_or_name: &str) -> Result<Player> {
        find("player", id_or_name, self.players()?, |player| (player.id.0, &player.name))
    }

    /// Adds a player with hands of this size, such as [`HandSpan::MEDIUM`].
    pub fn add_player(&mut self, name: &str, hand_span: HandSpan) -> Result<Player> {
        self.store.write(|db| {
            let name = free_name("player", name, None, |name| db.player_named(name))?;
            let id = db.add_player(&name, hand_span)?;
            db.revise(Thing::Player(id));
            db.player(id)
        })
    }

    /// Stores the changes made to a player. Earlier playing keeps its fingers until it is reanalysed.
    pub fn update_player(&mut self, player: &Player) -> Result<()> {
        check_range("the minutes a day", player.daily_goal_minutes, 1440)?;
        check_range("the days a week", player.days_a_week.map(u16::from), 7)?;
        self.store.change(format!("the edit of player {}", player.id), |db| {
            db.revise(Thing::Player(db.player(player.id)?.id));
            let name =
                free_name("player", &player.name, Some(player.id), |name| db.player_named(name))?;
            db.update_player(&Player { name, ..*player })
        })
    }

    /// Removes a player who has no playing and is not the default player.
    pub fn remove_player(&mut self, id: PlayerId) -> Result<()> {
        self.store.change(format!("the removal of player {id}"), |db| {
            db.revise(Thing::Player(db.player(id)?.id));
            let theirs = Scope { player: Some(id), ..Scope::default() };
            check_unused(db, "player", db.settings()?.player == id, &theirs)?;
            remove_goals(db, |goal| goal.player == id)?;
            db.remove_player(id)
        })
    }
}
