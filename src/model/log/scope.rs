//! Which playing a list, report or export is about.

use chrono::NaiveDate;

use crate::model::{Micros, PerformanceId, PianoId, PlayerId, Service, SessionId, SongId, When};

/// Selects playing. Every part that is set must hold; the default selects everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// On or after this day, or starting at or after this time.
    pub since: Option<When>,
    /// On or before this day, or starting at or before this time.
    pub until: Option<When>,
    /// On this piano.
    pub piano: Option<PianoId>,
    /// By this player.
    pub player: Option<PlayerId>,
    /// Only the passages of this song.
    pub song: Option<SongId>,
    /// In this session.
    pub session: Option<SessionId>,
    /// This performance.
    pub performance: Option<PerformanceId>,
}

/// A filter whose bounds have been through the time zone. All bounds are inclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub first_day: Option<NaiveDate>,
    pub last_day: Option<NaiveDate>,
    pub first_start: Option<Micros>,
    pub last_start: Option<Micros>,
    pub piano: Option<PianoId>,
    pub player: Option<PlayerId>,
    pub song: Option<SongId>,
    pub session: Option<SessionId>,
    pub performance: Option<PerformanceId>,
}

impl Scope {
    pub fn of_piano(piano: PianoId) -> Self {
        Self { piano: Some(piano), ..Self::default() }
    }

    pub fn of_session(session: SessionId) -> Self {
        Self { session: Some(session), ..Self::default() }
    }

    pub fn of_performance(performance: PerformanceId) -> Self {
        Self { performance: Some(performance), ..Self::default() }
    }

    /// Whether a service lies within its times.
    pub fn includes(&self, service: &Service) -> bool {
        let (day, at) = (service.day(), service.at.utc());
        self.first_day.is_none_or(|first| first <= day)
            && self.last_day.is_none_or(|last| day <= last)
            && self.first_start.is_none_or(|first| first <= at)
            && self.last_start.is_none_or(|last| at <= last)
    }

    pub fn on_days(self, first: NaiveDate, last: NaiveDate) -> Self {
        Self { first_day: Some(first), last_day: Some(last), ..self }
    }
}
