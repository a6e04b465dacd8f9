//! The people who play.

use crate::model::{HandSpan, Micros, PlayerId, Settings};

/// A person. Travel belongs to them.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// The time to practise each day: their own goal, or else the log's.
    pub fn daily_goal(&self, settings: &Settings) -> Option<Micros> {
        let minutes = self.daily_goal_minutes.or(settings.daily_goal_minutes)?;
        Some(Micros::from_secs(60 * i64::from(minutes)))
    }
}
