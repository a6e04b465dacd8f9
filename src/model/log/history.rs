//! Where each entity of a log came from, which decides who may change it.

use crate::model::{GoalId, LogId, PerformanceId, PianoId, PlayerId, ServiceId, SongId};

/// The kinds of entity, each after those that it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Player,
    Piano,
    Song,
    Performance,
    Service,
    Goal,
    DailyGoal,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Player,
        Self::Piano,
        Self::Song,
        Self::Performance,
        Self::Service,
        Self::Goal,
        Self::DailyGoal,
    ];

    /// The name that is stored and printed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Piano => "piano",
            Self::Song => "song",
            Self::Performance => "performance",
            Self::Service => "service",
            Self::Goal => "goal",
            Self::DailyGoal => "daily goal",
        }
    }

    /// Pianos and players belong to the log that they are in: its copy has others.
    pub const fn is_piano_or_player(self) -> bool {
        matches!(self, Self::Piano | Self::Player)
    }

    pub const fn of(self, id: i64) -> Entity {
        Entity { kind: self, id }
    }
}

/// Something that a user can add, change or remove, and that merging carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    pub kind: Kind,
    pub id: i64,
}

macro_rules! entities {
    ($($id:ident is $kind:ident),*) => {$(
        impl From<$id> for Entity {
            fn from(id: $id) -> Self {
                Kind::$kind.of(id.0)
            }
        }
    )*};
}

entities!(
    PlayerId is Player, PianoId is Piano, SongId is Song, PerformanceId is Performance,
    ServiceId is Service, GoalId is Goal
);

/// The random id by which every log knows an entity.
pub type Uid = Vec<u8>;

/// The state of an entity, field by field.
pub type Fields = serde_json::Map<String, serde_json::Value>;

/// An entity in the log that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub uid: Uid,
    /// It rises with each change, so no clock is needed to tell an old state from a new one.
    pub version: i64,
}

/// What another log has said of an entity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Receipt {
    pub uid: Uid,
    /// The log that said it.
    pub log: LogId,
    pub version: i64,
    /// Whether this is what brought the entity here. Any other receipt is only an alias.
    pub is_source: bool,
    /// Whether that log had made the entity, and did not merely pass it on.
    pub is_direct: bool,
    /// Whether the log that made it has removed it.
    pub is_removed: bool,
    /// For a piano or a player, a token from the lineage of the log that the uid is of.
    pub token: Option<i64>,
    /// Its fields as they came. They are dropped when it is removed, here or there.
    pub state: Option<Fields>,
}

/// All that a log knows of where an entity came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// An entity has several only if two logs of format 2 had each made it.
    pub made: Vec<Identity>,
    pub receipts: Vec<Receipt>,
}

impl History {
    /// `None` if it was made here.
    pub fn source(&self) -> Option<&Receipt> {
        self.receipts.iter().find(|receipt| receipt.is_source)
    }

    pub fn uids(&self) -> impl Iterator<Item = &Uid> {
        let received = self.receipts.iter().map(|receipt| &receipt.uid);
        self.made.iter().map(|identity| &identity.uid).chain(received)
    }

    pub fn was_made_as(&self, uid: &Uid) -> bool {
        self.made.iter().any(|identity| identity.uid == *uid)
    }
}

/// A random token for each transaction of a log. A log of an earlier format has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lineage(pub Vec<i64>);

impl Lineage {
    /// Whether this is an earlier state of the other log, or the same one.
    pub fn leads_to(&self, other: &Self) -> bool {
        !self.0.is_empty() && other.0.starts_with(&self.0)
    }

    /// Whether one of the two logs began as a copy of the other, or both as copies of a third.
    pub fn has_common_start(&self, other: &Self) -> bool {
        !self.0.is_empty() && self.0.first() == other.0.first()
    }

    pub fn has(&self, token: Option<i64>) -> bool {
        token.is_some_and(|token| self.0.iter().rev().any(|&own| own == token))
    }
}

/// A span of days of which merged logs have told everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub first_day: chrono::NaiveDate,
    pub until: crate::model::Moment,
}
