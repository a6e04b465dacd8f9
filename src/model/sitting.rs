//! The arithmetic of sessions: which stretches of time are one sitting, and how they overlap.

use std::ops::Range;

use super::Micros;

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

/// How much of a recording's `playing` time lies under `typed`, which `join_spans` made. Where they
/// overlap in part, the playing is taken to be spread evenly over the recording.
pub fn overlap(playing: Micros, recording: &Range<Micros>, typed: &[Range<Micros>]) -> Micros {
    let first = typed.partition_point(|span| span.end <= recording.start);
    let covered: Micros = typed[first..]
        .iter()
        .take_while(|span| span.start < recording.end)
        .map(|span| span.end.min(recording.end) - span.start.max(recording.start))
        .sum();
    let length = i128::from((recording.end - recording.start).0.max(1));
    Micros((i128::from(playing.0) * i128::from(covered.0) / length) as i64)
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
    fn only_the_covered_part_of_a_recording_overlaps() {
        let typed = [span(0, 100), span(150, 160), span(500, 600)];
        let found = |recording| overlap(Micros::from_secs(50), &recording, &typed).seconds();
        assert_eq!([span(0, 100), span(70, 170), span(200, 300)].map(found), [50.0, 20.0, 0.0]);
    }

    #[test]
    fn joined_notes_keep_both_and_repeat_nothing() {
        let join = |first: &str, second| join_notes(Some(first.into()), Some(second)).unwrap();
        assert_eq!(join("scales; slow", "slow"), "scales; slow");
        assert_eq!(join("slowly", "slow"), "slowly; slow");
    }
}
