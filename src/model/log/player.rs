//! The people who play.

use crate::model::{HandSpan, PlayerId};

/// A person. Travel belongs to them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Player {
    /// Their id.
    pub id: PlayerId,
    /// Unique without regard to case or accents.
    pub name: String,
    /// Guides the estimate of their fingering.
    pub hand_span: HandSpan,
    /// Their own minutes to practise each day, from 1 to 1440, in place of the log's setting.
    pub daily_goal_minutes: Option<u16>,
    /// On how many days of a week they mean to practise, from 1 to 7. The others are rest days.
    pub days_a_week: Option<u8>,
}

impl Player {
    /// A new player with no goal.
    pub(crate) fn new(name: String, hand_span: HandSpan) -> Self {
        Self { id: PlayerId(0), name, hand_span, daily_goal_minutes: None, days_a_week: None }
    }
}
