//! The sentences that the terminal, the pictures and the page have in common.

pub mod advice;
pub mod debrief;
mod pianos;
mod studio;

use chrono::NaiveDate;

use super::words::{count, distance, duration, plain};
pub use crate::model::counted;
use crate::model::{
    DEFAULT_NAME, Distance, Filter, FilterNames, Finger, Hand, Key, KeySet, Micros, NoteNames,
    Pedal, Performance, Scale, ScaleKind, Settings, Song, SongPractice, Totals, Travel, Units,
    Wear, When,
};
pub use pianos::*;
pub use studio::*;

/// In the order of `KeyWear::bands`.
pub const BANDS: [&str; 4] = ["soft", "medium", "loud", "no velocity"];
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
pub const NO_PLAYING: &str = "No playing to show.";

/// The reader's choice of key names and units, and the day that counts as today.
#[derive(Clone, Copy, Debug)]
pub struct Wording {
    pub names: NoteNames,
    units: Units,
    pub today: NaiveDate,
}

impl Wording {
    pub fn new(settings: &Settings, today: NaiveDate) -> Self {
        Self { names: settings.note_names, units: settings.units, today }
    }

    pub fn key(self, key: Key) -> String {
        key.name(self.names)
    }

    pub fn key_runs(self, keys: KeySet) -> Vec<String> {
        keys.run_names(self.names)
    }

    pub fn keys(self, keys: impl Into<KeySet>) -> String {
        self.key_runs(keys.into()).join(", ")
    }

    /// The key of a piece, as in `F# minor`.
    pub fn tonality(self, key: Scale) -> String {
        let mode = if key.kind == ScaleKind::Major { "major" } else { "minor" };
        format!("{} {mode}", key.tonic_name(self.names))
    }

    pub fn distance(self, length: Distance) -> String {
        distance(length, self.units)
    }

    pub fn last_played(self, day: Option<NaiveDate>) -> String {
        let Some(day) = day else { return "-".into() };
        match (self.today - day).num_days() {
            0 => "today".into(),
            1 => "yesterday".into(),
            days @ 2..=30 => format!("{days} days ago"),
            _ => date(day),
        }
    }

    /// Time, presses and travel, leaving out those that are zero.
    pub fn totals(self, totals: Totals) -> String {
        let mut parts = Vec::new();
        if totals.practice() > Micros::ZERO {
            parts.push(time(totals));
        }
        if totals.presses > 0 {
            let travel = format!("{} of travel", self.distance(totals.travel));
            parts.extend([presses(totals.presses), travel]);
        }
        if parts.is_empty() { "no practice".into() } else { parts.join(", ") }
    }

    /// `Logged "Minuet" × 3 on 2 Mar 2026 18:30: 10 min typed in`.
    pub fn logged(self, entry: &Performance) -> String {
        let what = match (&entry.song, entry.times) {
            (Some(title), Some(times @ 1..)) => format!(" {title:?} × {times}"),
            (Some(title), _) => format!(" {title:?}"),
            (None, _) => String::new(),
        };
        format!("Logged{what} on {}: {}", entry.started_at.brief(), self.totals(entry.totals))
    }

    pub fn hand(self, travel: &Travel, hand: Hand) -> String {
        let name = if hand == Hand::Left { "Left" } else { "Right" };
        let (own, both) = (travel.of_hand(hand), travel.totals.travel);
        let share =
            if both.0 > 0 { format!(" ({})", percent(own.0, both.0)) } else { String::new() };
        format!("{name} hand: {}{share}", self.distance(own))
    }

    /// Sentences on the travel per minute, and on the share of fingers that were estimated.
    pub fn travel_notes(self, travel: &Travel) -> Vec<String> {
        let Totals { presses, estimated, .. } = travel.totals;
        let pace = travel.totals.travel_per_minute().map(|pace| self.distance(pace));
        let mut notes =
            Vec::from_iter(pace.map(|pace| {
                format!("{pace} per minute of playing. Idle fingers move with the hand.")
            }));
        notes.push(match estimated {
            _ if presses == 0 => NO_PLAYING.into(),
            0 => "Every finger was written; none is estimated.".into(),
            _ => {
                format!("Fingers are estimated for {} of the presses.", percent(estimated, presses))
            }
        });
        notes
    }
}

/// A piano's or player's name, unless it is the one that a new log starts with.
pub fn name(name: &str) -> Option<String> {
    (name != DEFAULT_NAME).then(|| plain(name))
}

pub fn presses(number: i64) -> String {
    counted(number, "press", "presses")
}

pub fn keys(number: usize) -> String {
    counted(number as i64, "key", "keys")
}

/// The parts that there are, with a separator between them.
pub fn joined(parts: impl IntoIterator<Item = Option<String>>, separator: &str) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(separator)
}

pub fn days(number: usize) -> String {
    counted(number as i64, "day", "days")
}

pub fn date(day: NaiveDate) -> String {
    day.format("%-d %b %Y").to_string()
}

pub fn span(first: NaiveDate, last: NaiveDate) -> String {
    if first == last { date(first) } else { format!("{} to {}", date(first), date(last)) }
}

/// Practice time, with the part that was typed in.
pub fn time(totals: Totals) -> String {
    match (totals.playing, totals.logged) {
        (playing, Micros::ZERO) => duration(playing),
        (Micros::ZERO, logged) => format!("{} typed in", duration(logged)),
        (_, logged) => format!("{} ({} typed in)", duration(totals.practice()), duration(logged)),
    }
}

/// A whole percentage. It is 0% or 100% only if the share is exactly that.
pub fn percent(part: i64, whole: i64) -> String {
    match (100.0 * part as f64 / whole.max(1) as f64).round() {
        0.0 if part > 0 => "<1%".into(),
        100.0 if part < whole => ">99%".into(),
        rounded => format!("{rounded}%"),
    }
}

/// The same for a share from 0 to 1.
pub fn share(share: f64) -> String {
    const WHOLE: i64 = 1_000_000;
    percent((share * WHOLE as f64).round() as i64, WHOLE)
}

pub fn finger(finger: Finger) -> &'static str {
    ["thumb", "index", "middle", "ring", "little"][usize::from(finger.digit()) - 1]
}

/// The pedals that were used, if any was.
pub fn pedals(wear: &Wear) -> Option<String> {
    let used = std::iter::zip(Pedal::ALL, wear.pedals).filter(|&(_, presses)| presses > 0);
    let parts: Vec<_> = used.map(|(pedal, n)| format!("{} {}", pedal.name(), count(n))).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// How many of the presses were transcribed from sound, if any were.
pub fn heard(wear: &Wear) -> Option<String> {
    let (heard, share) = (presses(wear.heard), percent(wear.heard, wear.presses()));
    (wear.heard > 0).then(|| {
        format!("{heard} ({share}) heard in audio recordings, with no loudness or key health hints")
    })
}

pub fn added_song(song: &Song) -> String {
    let lack = if song.has_score() { "" } else { " (no score)" };
    format!("Added song {}: {}{lack}", song.id, plain(&song.title))
}

pub fn known_song(song: &Song) -> String {
    format!("Already in the repertoire as song {}: {}", song.id, plain(&song.title))
}

/// How far a learned song has come, given its recordings and the bars that they do not agree on yet.
pub fn provenance((recordings, unsure): (usize, usize)) -> String {
    let source = counted(recordings.max(1) as i64, "recording", "recordings");
    match unsure {
        0 => format!("Learned from {source}."),
        _ => format!(
            "Learned from {source}. In {}, a difference is no mistake until more takes agree.",
            counted(unsure as i64, "bar", "bars")
        ),
    }
}

pub fn repertoire(songs: usize, neglected: usize) -> String {
    let songs = counted(songs as i64, "song", "songs");
    let days = SongPractice::NEGLECTED_AFTER_DAYS;
    match neglected {
        0 => format!("{songs}."),
        _ => format!("{songs}, {neglected} neglected (not played for {days} days)."),
    }
}

/// The filter in words. It is empty if the filter selects everything.
pub fn filter(filter: &Filter, names: &FilterNames) -> String {
    const TIME: &str = "%-d %b %Y %H:%M";
    let when = |when| match when {
        When::Date(day) => date(day),
        When::Local(time) => time.format(TIME).to_string(),
        When::Exact(instant) => format!("{} {}", instant.format(TIME), instant.offset()),
    };
    let parts = [
        names.song.clone(),
        names.player.as_ref().map(|name| format!("played by {name}")),
        names.piano.as_ref().map(|name| format!("piano {name}")),
        filter.session.map(|id| format!("session {id}")),
        filter.performance.map(|id| format!("performance {id}")),
        filter.since.map(|since| format!("since {}", when(since))),
        filter.until.map(|until| format!("until {}", when(until))),
    ];
    plain(&joined(parts, ", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_none_or_all() {
        let shares = [0, 1, 500, 999, 1000].map(|part| percent(part, 1000));
        assert_eq!(shares, ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!(percent(0, 0), "0%");
    }
}
