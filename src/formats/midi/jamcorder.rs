//! What a Jamcorder says of time and bookmarks in its MIDI files.
//!
//! Its files have no tempo event, and it leaves out every silence of more than a few seconds. It
//! writes both facts into sequencer-specific events, each a zero byte, a name and a JSON object:
//! `jmxStoneHdr` has the tempo and the time, and `jmxSkip` has the length of a silence and the time
//! at its end. A `jmxBookmark` stands where the player asked to keep what came before.

use std::num::NonZeroU32;
use std::ops::Range;

use chrono::{DateTime, FixedOffset};
use serde::Deserialize;

use crate::model::Micros;

/// The microseconds in a Jamcorder's tick, for a file whose header is damaged.
pub const USUAL_TICK: f64 = 1000.0;
/// A clock outside the years 2020 to 2099 was never set.
const SET_CLOCK: Range<i64> = 1_577_836_800..4_102_444_800;

/// The fields that matter in any of a Jamcorder's events.
#[derive(Deserialize)]
pub struct Annotation {
    pub tempo: Option<Tempo>,
    /// The header nests its clock here, and the other events do not.
    time: Option<Clock>,
    #[serde(flatten)]
    clock: Clock,
    #[serde(default)]
    millis: u64,
}

#[derive(Deserialize)]
pub struct Tempo {
    /// Ticks per quarter note.
    tpqn: NonZeroU32,
    /// Microseconds per quarter note.
    mpqn: NonZeroU32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Clock {
    unixtime: Option<i64>,
    /// Minutes east of UTC.
    local_offset: Option<i16>,
}

impl Annotation {
    /// Reads the data of a sequencer-specific event, if it is one of these.
    pub fn of(data: &[u8]) -> Option<Self> {
        let names: [&[u8]; 2] = [b"\0jmxStoneHdr", b"\0jmxSkip"];
        let json = names.into_iter().find_map(|name| data.strip_prefix(name))?;
        Self::deserialize(&mut serde_json::Deserializer::from_slice(json)).ok()
    }

    pub fn is_bookmark(data: &[u8]) -> bool {
        data.starts_with(b"\0jmxBookmark")
    }

    /// The silence that was left out here.
    pub fn skipped(&self) -> Micros {
        Micros::from_secs_f64(self.millis as f64 / 1000.0)
    }

    pub fn clock(&self) -> Option<DateTime<FixedOffset>> {
        let Clock { unixtime, local_offset } = self.time.as_ref().unwrap_or(&self.clock);
        let time = DateTime::from_timestamp(unixtime.filter(|time| SET_CLOCK.contains(time))?, 0)?;
        Some(time.with_timezone(&FixedOffset::east_opt(60 * i32::from(local_offset.unwrap_or(0)))?))
    }
}

impl Tempo {
    pub fn quarter(&self) -> Micros {
        Micros(self.mpqn.get().into())
    }

    /// In microseconds.
    pub fn tick_length(&self) -> f64 {
        f64::from(self.mpqn.get()) / f64::from(self.tpqn.get())
    }
}
