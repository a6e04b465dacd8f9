//! The sentences that the terminal, the pictures and the page have in common.

use chrono::NaiveDate;

use super::words::{count, distance, duration, plain};
use crate::model::{
    DEFAULT_NAME, DayStatus, Distance, Fault, Filter, FilterNames, Finger, Hand, Hint, Key, KeyDue,
    KeySet, Micros, NoteNames, Pedal, Piano, PianoState, Service, Settings, Silence, SongPractice,
    StudioPlayer, Totals, Travel, Units, Wear, When,
};

/// In the order of `KeyWear::bands`.
pub const BANDS: [&str; 4] = ["soft", "medium", "loud", "no velocity"];
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
pub const NO_PLAYING: &str = "No playing to show.";
pub const HINT_CAVEAT: &str = "Hints come from the MIDI alone; try these keys by hand.";
/// How many of a piano's latest services, and of its keys that come due first, a summary lists.
pub const SERVICES_SHOWN: usize = 5;
pub const DUE_SHOWN: usize = 5;
const PIECES_SHOWN: usize = 4;
pub const RECORDER_SILENT: &str = "recorder silent";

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

    pub fn hint(self, hint: &Hint) -> String {
        let sign = match hint.fault {
            Fault::StuckLoud => "may be stuck loud (a failed contact?)",
            Fault::DoubleStriking => "may be double-striking",
            Fault::Silent => "may have gone silent",
        };
        format!("{} {sign} since {}", self.key(hint.key), date(hint.since))
    }

    /// Sentences on what a technician should see to on this piano, the most urgent first.
    pub fn jobs(self, state: &PianoState) -> Vec<String> {
        let due = Some(state.keys_due()).filter(|due| !due.is_empty());
        let due = due.map(|due| format!("Due for service: {}.", self.keys(due)));
        let hints = state.hints.iter().map(|hint| format!("{}.", self.hint(hint)));
        hints.chain(silence(state)).chain(due).collect()
    }

    pub fn service(self, service: &Service) -> String {
        let kind = service.kind.map(|kind| kind.name()).filter(|&kind| kind != service.work);
        let all_keys = (!service.is_tuning()).then(|| "all keys".into());
        let details = [
            kind.map(String::from),
            service.keys.map(|keys| self.keys(keys)).or(all_keys),
            service.cost.map(|cost| format!("cost {cost}")),
        ];
        let (day, work) = (date(service.day()), plain(&service.work));
        match joined(details, "; ").as_str() {
            "" => format!("{day}: {work}"),
            details => format!("{day}: {work} ({details})"),
        }
    }

    /// A piano's make, serial number, room and keys, as far as they are known.
    pub fn piano(self, piano: &Piano) -> String {
        let serial = piano.serial.as_ref().map(|serial| format!("serial {serial}"));
        let keys = format!("{}, {}", keys(piano.keys.keys().len()), self.keys(piano.keys));
        plain(&joined([piano.room.clone(), piano.make.clone(), serial, Some(keys)], " · "))
    }

    pub fn due(self, due: &KeyDue) -> String {
        match due.on {
            Some(day) if day <= self.today => "due now".into(),
            Some(day) => format!("about {}", date(day)),
            None => "not played lately".into(),
        }
    }
}

/// A piano's or player's name, unless it is the one that a new log starts with.
pub fn name(name: &str) -> Option<String> {
    (name != DEFAULT_NAME).then(|| plain(name))
}

pub fn counted(number: i64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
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

pub fn repertoire(songs: usize, neglected: usize) -> String {
    let songs = counted(songs as i64, "song", "songs");
    let days = SongPractice::NEGLECTED_AFTER_DAYS;
    match neglected {
        0 => format!("{songs}."),
        _ => format!("{songs}, {neglected} neglected (not played for {days} days)."),
    }
}

pub fn usage(state: &PianoState) -> String {
    let (time, daily) = (duration(state.lifetime.practice()), duration(state.recent_daily_use));
    format!("{} in {time}; lately {daily} a day", presses(state.lifetime.presses))
}

/// The owner's service interval, if one is set, and how many keys have reached it.
pub fn interval(state: &PianoState) -> Option<String> {
    let interval = state.piano.service_interval?;
    let reached = match state.keys_due().len() {
        0 => "no key has".into(),
        keys => counted(keys as i64, "key has", "keys have"),
    };
    Some(format!("{} a key; {reached} reached it", presses(interval)))
}

/// What needs attention on a piano, in a few words. It is empty if nothing does.
pub fn attention(state: &PianoState) -> String {
    let some = |keys: usize, need| (keys > 0).then(|| format!("{keys} {need}"));
    let silence = state.silence.map(|_| RECORDER_SILENT.into());
    joined(
        [some(state.keys_due().len(), "due"), some(state.hints.len(), "to check"), silence],
        ", ",
    )
}

/// Why a piano's recorder seems to have stopped, if it does.
pub fn silence(state: &PianoState) -> Option<String> {
    let Silence { since, days: silent, usual_days } = state.silence?;
    let habit = match usual_days {
        1 => "most days".into(),
        _ => format!("at least every {usual_days} days"),
    };
    let merged = state.heard_until.map(|day| format!(" Its merged log ends on {}.", date(day)));
    Some(format!(
        "Nothing recorded for {}, since {}; it used to be played {habit}.{}",
        days(silent as usize),
        date(since),
        merged.unwrap_or_default()
    ))
}

/// How many pianos there are, and how many of them need attention.
pub fn fleet<'a>(states: impl ExactSizeIterator<Item = &'a PianoState>) -> String {
    let pianos = counted(states.len() as i64, "piano", "pianos");
    match states.filter(|state| state.needs_attention()).count() {
        0 => format!("{pianos}, none needs attention"),
        urgent => format!("{pianos}, {} attention", counted(urgent as i64, "needs", "need")),
    }
}

pub fn tuning(state: &PianoState) -> String {
    match state.last_tuning() {
        Some(tuning) => {
            format!("{} of use since {}", duration(state.use_since_tuning), date(tuning.day()))
        }
        None => "none logged".into(),
    }
}

/// A player's minutes, against their goal if they have one.
pub fn minutes_of_goal(row: &StudioPlayer) -> String {
    match row.goal() {
        _ if row.count(DayStatus::SentNothing) == row.days.len() => "unknown".into(),
        Some(goal) => format!("{} of {}", minutes(row.practice()), minutes(goal)),
        None => minutes(row.practice()),
    }
}

/// Whole minutes, rounded down so that a goal that was just missed does not look met.
pub fn minutes(time: Micros) -> String {
    match time.0 / Micros::from_secs(60).0 {
        0 if time > Micros::ZERO => "<1".into(),
        minutes => count(minutes),
    }
}

/// The songs that a player gave most time to.
pub fn pieces(row: &StudioPlayer) -> String {
    let piece = |(title, time): &(String, Micros)| match *time {
        Micros::ZERO => Some(plain(title)),
        time => Some(format!("{} ({})", plain(title), duration(time))),
    };
    let more = row.songs.len().saturating_sub(PIECES_SHOWN);
    let more = (more > 0).then(|| format!("and {more} more"));
    joined(row.songs.iter().take(PIECES_SHOWN).map(piece).chain([more]), ", ")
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

/// What key health has found. No hints are good news only if there is playing to judge.
pub fn health(state: &PianoState) -> String {
    match (state.hints.len(), state.silence) {
        (0, _) if !state.is_judged => "not judged, since that needs MIDI recordings".into(),
        (0, Some(silence)) => format!("unknown since {}", date(silence.since)),
        (0, None) => "no hints of a fault".into(),
        (hints, _) => format!("{} to check", keys(hints)),
    }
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
