//! Notices a recorder that has stopped, from the days on which a piano has playing.

use chrono::NaiveDate;

use crate::model::Silence;

/// How many of a piano's latest days with playing are worth passing to `silence`.
pub const DAYS_JUDGED: u32 = 60;

/// A piano has no habit until it has been recorded on this many days.
const MIN_DAYS: usize = 5;
/// A silence must be this many times as long as the usual break, and longer than a week away.
const TIMES_USUAL: i64 = 3;
const MIN_SILENT_DAYS: i64 = 8;

/// `days` are the piano's latest days with playing, latest first, and whether each has a recording.
pub fn silence(days: &[(NaiveDate, bool)], today: NaiveDate) -> Option<Silence> {
    // Minutes that are typed in must not hide a dead recorder.
    let recorded = days.iter().filter(|(_, is_recorded)| *is_recorded);
    let days: Vec<NaiveDate> = recorded.map(|&(day, _)| day).collect();
    if days.len() < MIN_DAYS {
        return None;
    }
    let mut breaks: Vec<i64> = days.windows(2).map(|pair| (pair[0] - pair[1]).num_days()).collect();
    breaks.sort_unstable();
    // The 90th percentile allows for weekends, but not for the odd holiday.
    let usual_days = breaks[(breaks.len() - 1) * 9 / 10];
    let silence = Silence { since: days[0], days: (today - days[0]).num_days(), usual_days };
    (silence.days >= MIN_SILENT_DAYS.max(TIMES_USUAL * usual_days)).then_some(silence)
}

#[cfg(test)]
mod tests {
    use chrono::Days;

    use super::*;

    /// The length of the silence, given how many days ago each recording and each typed entry was.
    fn flagged(recorded: impl Iterator<Item = u64>, typed: &[u64]) -> Option<i64> {
        let today = NaiveDate::default();
        let all = typed.iter().map(|&ago| (ago, false)).chain(recorded.map(|ago| (ago, true)));
        let days: Vec<_> = all.map(|(ago, kind)| (today - Days::new(ago), kind)).collect();
        silence(&days, today).map(|silence| silence.days)
    }

    #[test]
    fn a_silence_is_measured_against_the_habit() {
        assert_eq!(flagged(18..60, &[]), Some(18));
        assert_eq!(flagged(7..60, &[]), None);
        assert_eq!(flagged((18..200).step_by(7), &[]), None);
        assert_eq!(flagged((21..200).step_by(7), &[]), Some(21));
        assert_eq!(flagged(100..104, &[]), None);
        assert_eq!(flagged(0..0, &[20, 21, 22, 23, 24, 25]), None);
    }

    #[test]
    fn neither_a_past_holiday_nor_typed_minutes_hide_it() {
        assert_eq!(flagged((18..40).chain(90..110), &[]), Some(18));
        assert_eq!(flagged(18..60, &[1, 2]), Some(18));
    }
}
