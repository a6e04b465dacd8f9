//! Sentences about a piano's use, services and health.

use super::{Wording, counted, date, days, joined, keys, presses};
use crate::model::{Fault, Hint, KeyDue, Piano, PianoState, PitchReading, Service, Silence};
use crate::render::words::{duration, plain};

pub const HINT_CAVEAT: &str = "Hints come from the MIDI alone; try these keys by hand.";
/// How many of a piano's latest services, and of its keys that come due first, a summary lists.
pub const SERVICES_SHOWN: usize = 5;
pub const DUE_SHOWN: usize = 5;
pub const RECORDER_SILENT: &str = "recorder silent";

impl Wording {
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
        let clock = (state.misdated > 0).then(|| {
            let takes = counted(state.misdated as i64, "performance is", "performances are");
            format!("{takes} dated by a clock that was plainly wrong. Check the recorder's clock.")
        });
        hints.chain(silence(state)).chain(clock).chain(due).collect()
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
        "Nothing recorded for {}, since {}, though it used to be played {habit}.{} Check the recorder.",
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

/// A piano's latest pitch, and how it has moved.
pub fn pitch(state: &PianoState) -> Option<String> {
    Some(joined([Some(pitch_reading(*state.pitches.last()?)), drift(state)], "; "))
}

pub fn pitch_reading(reading: PitchReading) -> String {
    let off = cents(reading.cents(), ["flat", "sharp"]);
    format!("A4 = {:.1} Hz ({off}) on {}", reading.a4_hz, date(reading.day))
}

pub fn drift(state: &PianoState) -> Option<String> {
    let (first, by) = state.pitch_drift()?;
    Some(format!("{} since {}", cents(by, ["down", "up"]), date(first.day)))
}

fn cents(cents: f64, [below, above]: [&str; 2]) -> String {
    let size = counted(cents.abs().round() as i64, "cent", "cents");
    match cents.round() {
        0.0 => size,
        ..0.0 => format!("{size} {below}"),
        _ => format!("{size} {above}"),
    }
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
