//! Pianos, players and settings.

pub mod daily_goals;
pub mod pianos;
pub mod players;
pub mod services;
pub mod settings;
