//! The arithmetic of sessions: which stretches of time are one sitting, and how they overlap.

use std::ops::Range;

use crate::model::Micros;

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

/// The time that one performance takes up.
pub struct TimeUse {
    pub span: Range<Micros>,
    /// The playing time of a recording; `None` for typed-in minutes.
    pub playing: Option<Micros>,
}

/// For each of one player's performances, how much of its typed-in time is counted elsewhere: by a
/// typed entry that began earlier, or by a recording. Charging that to the typed entry leaves
/// recorded songs their time. Playing is taken to be spread evenly over its recording.
pub fn overlaps(uses: &[TimeUse]) -> Vec<Micros> {
    let mut typed: Vec<_> = (0..uses.len()).filter(|&at| uses[at].playing.is_none()).collect();
    typed.sort_by_key(|&at| (uses[at].span.start, std::cmp::Reverse(uses[at].span.end)));
    // The part of each typed entry that no earlier one covers. These are in order, and apart.
    let mut until = Micros(i64::MIN);
    let own_part = |&at: &usize| {
        let Range { start, end } = uses[at].span;
        let own = start.max(until)..end.max(until);
        until = own.end;
        own
    };
    let own: Vec<_> = typed.iter().map(own_part).collect();
    let mut recorded = vec![Micros::ZERO; own.len()];
    for TimeUse { span, playing } in uses {
        let Some(playing) = playing else { continue };
        let first = own.partition_point(|part| part.end <= span.start);
        let under = own[first..].iter().take_while(|part| part.start < span.end);
        for (part, recorded) in under.zip(&mut recorded[first..]) {
            let shared = span.end.min(part.end) - span.start.max(part.start);
            let length = i128::from((span.end - span.start).0.max(1));
            *recorded += Micros((i128::from(playing.0) * i128::from(shared.0) / length) as i64);
        }
    }
    let mut overlaps = vec![Micros::ZERO; uses.len()];
    for ((at, own), recorded) in typed.into_iter().zip(own).zip(recorded) {
        let counted = (own.end - own.start - recorded).max(Micros::ZERO);
        overlaps[at] = uses[at].span.end - uses[at].span.start - counted;
    }
    overlaps
}

pub const NOTE_SEPARATOR: &str = "; ";

/// Two sessions' notes as one, without saying the same thing twice.
pub fn join_notes(first: Option<String>, second: Option<&str>) -> Option<String> {
    let fenced = |note: &str| format!("{NOTE_SEPARATOR}{note}{NOTE_SEPARATOR}");
    match (first, second) {
        (Some(first), Some(second)) if !fenced(&first).contains(&fenced(second)) => {
            Some(format!("{first}{NOTE_SEPARATOR}{second}"))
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
    fn every_second_counts_once_however_entries_overlap() {
        let typed = |start, end| TimeUse { span: span(start, end), playing: None };
        let recorded = TimeUse { span: span(80, 120), playing: Some(Micros::from_secs(20)) };
        let found = overlaps(&[typed(50, 150), typed(0, 100), typed(10, 20), recorded]);
        assert_eq!(found, [60, 10, 10, 0].map(Micros::from_secs));
    }

    #[test]
    fn joined_notes_keep_both_and_repeat_nothing() {
        let join = |first: &str, second| join_notes(Some(first.into()), Some(second)).unwrap();
        assert_eq!(join("scales; slow", "slow"), "scales; slow");
        assert_eq!(join("slowly", "slow"), "slowly; slow");
    }
}
