//! Adding, finding, changing and removing players.

use crate::error::Result;
use crate::model::{DailyGoal, HandSpan, Moment, Player, PlayerId, Scope};
use crate::tracker::names::{check_unused, find, free_name, tidy_name};
use crate::tracker::repertoire::goals::check_range;
use crate::tracker::write::{Change, Transaction};
use crate::tracker::{Tracker, clock};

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
        let name = tidy_name("name", name)?;
        self.change(format!("the addition of the player {name:?}"), |db| {
            let name = free_name("player", &name, None, |name| db.player_named(name))?;
            let id = db.apply(Change::Player(Player::new(name, hand_span)))?;
            db.player(PlayerId(id))
        })
    }

    /// Stores the changes made to a player. A new goal holds from today, and earlier playing keeps
    /// its fingers until it is reanalysed.
    pub fn update_player(&mut self, player: &Player) -> Result<()> {
        self.change(format!("the edit of player {}", player.id), |db| {
            let Player { id, daily_goal_minutes, days_a_week, .. } = *player;
            db.player(id)?;
            let name = free_name("player", &player.name, Some(id), |name| db.player_named(name))?;
            db.apply(Change::Player(Player { name, ..*player }))?;
            set_daily_goal(db, Some(id), daily_goal_minutes, days_a_week)
        })
    }

    /// Removes a player who has no playing and is not the default player.
    pub fn remove_player(&mut self, id: PlayerId) -> Result<()> {
        self.change(format!("the removal of player {id}"), |db| {
            let theirs = Scope { player: Some(db.player(id)?.id), ..Scope::default() };
            check_unused(db, "player", db.settings()?.player == id, &theirs)?;
            db.apply(Change::Remove(id.into())).map(drop)
        })
    }
}

/// Sets a player's goal from today on, or with `None` everyone's, unless it is that already.
pub(super) fn set_daily_goal(
    db: &mut Transaction,
    player: Option<PlayerId>,
    minutes: Option<u16>,
    days_a_week: Option<u8>,
) -> Result<()> {
    check_range("the minutes a day", minutes, 1440)?;
    check_range("the days a week", days_a_week.map(u16::from), 7)?;
    let (latest, since) =
        (db.latest_daily_goal(player)?, clock::today(db.settings()?.day_ends_at)?);
    if latest.map_or((None, None), |goal| (goal.minutes, goal.days_a_week))
        == (minutes, days_a_week)
    {
        return Ok(());
    }
    let goal = DailyGoal { id: 0, player, since, minutes, days_a_week };
    // Whoever sets a log up and then brings in their past means the goal for that too. That is a
    // goal of its own, since in another log it must not change the past, while the dated one holds.
    if latest.is_none() && db.first_day(&Scope { player, ..Scope::default() })?.is_none() {
        db.apply(Change::DailyGoal(DailyGoal { since: Moment::FIRST_DAY, ..goal }))?;
    }
    // A goal that a fast clock has dated would otherwise outlast this one.
    let id = latest.filter(|goal| goal.since > since).map_or(0, |goal| goal.id);
    db.apply(Change::DailyGoal(DailyGoal { id, ..goal })).map(drop)
}
