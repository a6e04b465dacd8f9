//! The arithmetic of sessions: which stretches of time are one sitting, and how they overlap.

use std::ops::Range;

use crate::model::{Micros, Played, StoredEntry};

/// A gap of this much or more, from an end to the next start, begins a new session.
pub const SESSION_GAP: Micros = Micros::from_secs(30 * 60);

/// Joins spans, given in order of start, that lie less than `gap` apart.
pub fn join_spans(spans: impl Iterator<Item = Range<Micros>>, gap: Micros) -> Vec<Range<Micros>> {
    let mut joined: Vec<Range<Micros>> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last) if span.start < last.end + gap => last.end = last.end.max(span.end),
            _ => joined.push(span),
        }
    }
    joined
}

/// For each performance of a session, in order of start and with its playing time: how much of its
/// typed-in time recordings also cover. Charging that to the typed entry leaves songs their time.
///
/// Playing is taken to be spread evenly over its recording. Where there is only a date, nothing is
/// known to overlap.
pub fn overlaps(entries: &[(StoredEntry, Micros)]) -> Vec<Micros> {
    let mut typed_until = Micros(i64::MIN);
    let overlap = |(entry, _): &(StoredEntry, Micros)| {
        if !matches!(entry.played, Played::Logged(_)) || !entry.slot.start.has_time() {
            return Micros::ZERO;
        }
        // Playing that lies under two typed entries is charged to the first.
        let Range { start, end } = entry.slot.span();
        let own = start.max(typed_until).min(end)..end;
        typed_until = typed_until.max(end);
        let within = |(recording, playing): &(StoredEntry, Micros)| {
            let span = recording.slot.span();
            let shared = (span.end.min(own.end) - span.start.max(own.start)).0.max(0);
            let length = i128::from(recording.slot.length.0.max(1));
            Micros((i128::from(playing.0) * i128::from(shared) / length) as i64)
        };
        entries.iter().map(within).sum::<Micros>().min(own.end - own.start)
    };
    entries.iter().map(overlap).collect()
}

/// Two sessions' notes as one, without saying the same thing twice.
pub fn join_notes(first: Option<String>, second: Option<&str>) -> Option<String> {
    const SEPARATOR: &str = "; ";
    let fenced = |note: &str| format!("{SEPARATOR}{note}{SEPARATOR}");
    match (first, second) {
        (Some(first), Some(second)) if !fenced(&first).contains(&fenced(second)) => {
            Some(format!("{first}{SEPARATOR}{second}"))
        }
        (first, second) => first.or(second.map(String::from)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: i64, end: i64) -> Range<Micros> {
        Micros::from_secs(start)..Micros::from_secs(end)
    }

    #[test]
    fn a_gap_runs_from_the_latest_end_and_thirty_minutes_is_too_long() {
        let spans = [span(0, 5000), span(10, 20), span(6799, 6800), span(8600, 8601)];
        assert_eq!(join_spans(spans.into_iter(), SESSION_GAP), [span(0, 6800), span(8600, 8601)]);
    }

    #[test]
    fn joined_notes_keep_both_and_repeat_nothing() {
        let join = |first: &str, second| join_notes(Some(first.into()), Some(second)).unwrap();
        assert_eq!(join("scales; slow", "slow"), "scales; slow");
        assert_eq!(join("slowly", "slow"), "slowly; slow");
    }
}
