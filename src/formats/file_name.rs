//! The date that a recorder or a person put in a file's name.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::{FixedOffset, NaiveDate, NaiveTime};
use regex_lite::{Captures, Regex};

use super::calendar::{self, pattern};
use super::decode;
use crate::model::When;

/// An earlier year in a name is a composer's date or a catalogue number.
const YEARS: RangeInclusive<i32> = 1980..=2099;
/// A number after one of these words is a catalogue number, unless it is written as `2026-01-02`.
const CATALOGUES: &str = "op opus no nr n bwv k kv hob hwv rv twv woo wq sz imslp id cat";
const LONGEST_NAME: usize = 512;

/// The ways to write a date, least ambiguous first. Only the first may follow a catalogue word.
static DATES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"^(?<year>\d{4})[-_. ](?<month>\d\d)[-_. ](?<day>\d\d)",
        r"^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)",
        r"^(?<year>\d{4})[-.年](?<month>\d\d?|[a-z]{3,9})[-.月](?<day>\d\d?)日?",
        r"^(?<day>\d\d?)(?:st|nd|rd|th)?[-_. ]{0,2}(?<month>[a-z]{3,10})[-_., ]{0,2}(?<year>\d{4})",
        r"^(?<month>[a-z]{3,10})[-_. ]{0,2}(?<day>\d\d?)(?:st|nd|rd|th)?[-_., ]{1,2}(?<year>\d{4})",
        r"^(?<day>\d\d)(?<either>[-_.])(?<month>\d\d)[-_.](?<year>\d{4})",
        r"^(?<year>\d\d)(?<month>\d\d)(?<day>\d\d)(?<needs_time>[-_ t])",
    ]
    .map(pattern)
});

/// The ways to write a time straight after the date.
static TIMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?<hour>\d\d?)[-_.:h ](?<minute>\d\d)[-_.:m ](?<second>\d\d)(?:\.\d{3,6})?",
        r"(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)(?:\.?\d{3})?",
        r"(?<hour>\d\d?)(?<parted>[-_.:h])?(?<minute>\d\d)",
    ]
    .map(|time| {
        let lead = r"(?<lead>t|[-_., ]{0,3}(?:at |um )?)";
        let suffix = r"(?: ?(?<half>[ap])m|(?<offset>z|[-+]\d\d:?\d\d))(?:$|[^a-z\d])";
        pattern(&format!(r"^{lead}{time}(?:{suffix}|$|\D)"))
    })
});

/// The date in a file's name, with its time if one follows. A date that could mean two days, like
/// `01-02-2026`, is not taken.
pub fn date_in_name(file_name: &str) -> Option<When> {
    let name: String = decode::folded(file_name).chars().take(LONGEST_NAME).collect();
    // A date starts where a run of digits or of letters does.
    let kind = |c: char| (c.is_ascii_digit(), c.is_ascii_alphabetic());
    let starts = name.char_indices().filter(|&(at, c)| {
        c.is_ascii_alphanumeric() && name[..at].chars().next_back().map(kind) != Some(kind(c))
    });
    DATES.iter().enumerate().find_map(|(form, pattern)| {
        starts.clone().find_map(|(at, _)| {
            let found = pattern.captures(&name[at..])?;
            let date = date(&found)?;
            let rest = &name[at + found[0].len()..];
            let time = time(rest);
            let runs_on = rest.starts_with(|c: char| c.is_ascii_digit());
            // Six figures alone could be any number.
            let needs_time = runs_on || found.name("needs_time").is_some();
            if time.is_none() && (needs_time || form > 0 && follows_catalogue(&name[..at])) {
                return None;
            }
            Some(calendar::when(date, time.map(|(time, _)| time), time.and_then(|(_, zone)| zone)))
        })
    })
}

fn date(found: &Captures<'_>) -> Option<NaiveDate> {
    let century = if found["year"].len() == 2 { "20" } else { "" };
    let year =
        [century, &found["year"]].concat().parse().ok().filter(|year| YEARS.contains(year))?;
    let month = found["month"].parse().ok().or_else(|| calendar::month(&found["month"]))?;
    let day = found["day"].parse().ok()?;
    let as_named = NaiveDate::from_ymd_opt(year, month, day);
    match (found.name("either"), as_named, NaiveDate::from_ymd_opt(year, day, month)) {
        (None, ..) => as_named,
        // Where dates have full stops, the day comes first.
        (Some(mark), Some(one), Some(other)) if mark.as_str() != "." && one != other => None,
        (Some(_), one, other) => one.or(other),
    }
}

fn time(rest: &str) -> Option<(NaiveTime, Option<FixedOffset>)> {
    let found = TIMES.iter().find_map(|pattern| pattern.captures(rest))?;
    let is_bare = ["second", "parted", "half"].iter().all(|group| found.name(group).is_none());
    // `_0003` and `-412` count takes or events. Pianoteq puts the weekday after its time.
    let is_counter = found["hour"].len() == 1 || &found["hour"] == "00" && !rest.contains(" (");
    // A minus sign is often only a separator. It is surely an offset only in ISO 8601's form.
    let offset = found.name("offset").map(|offset| offset.as_str());
    let offset = offset.filter(|offset| &found["lead"] == "t" || !offset.starts_with('-'));
    let time = calendar::time(&found).filter(|_| !(is_bare && is_counter))?;
    Some((time, offset.and_then(calendar::offset)))
}

fn follows_catalogue(before: &str) -> bool {
    let stem = before.trim_end_matches(['.', ' ', '-', '_']);
    let word = stem.rsplit(|c: char| !c.is_alphabetic()).next();
    stem.ends_with('#') || word.is_some_and(|word| decode::is_listed(CATALOGUES, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> String {
        match date_in_name(name) {
            Some(When::Date(date)) => date.to_string(),
            Some(When::Local(time)) => time.to_string(),
            Some(When::Exact(time)) => time.to_string(),
            None => "none".into(),
        }
    }

    #[test]
    fn recorders_names_give_the_time() {
        for name in [
            "brainstorm-20260102153000.mid",
            "REC20260102_153000.mid",
            "20260102-153000123.mid",
            "260102_153000.mid",
            "REC-260102-153000_Tr1.mid",
            "260102_1530.mid",
            "2026-01-02_15:30:00-412e-95s.mid",
            "2026-01-02_15:30:00-1200e-95s.mid",
            "2026-01-02_15:30:00-1200-95.mid",
            "2026-01-02 15.30.00.mid",
            "2026-01-02 1530 (Friday) 180 notes, 99 seconds.mid",
            "2026_01_02_15_30_00.MID",
            "2026-01-02T15-30.mid",
            "2026-01-02 15h30.mid",
            "202601021530.mid",
            "Recording 2026-01-02 at 3.30.00\u{202f}PM.mid",
            "Op. 10 No. 12 2026-01-02 - 15-30-00.mid",
            "Jan 2, 2026 at 3:30 pm.mid",
            "02.01.2026 15.30.mid",
        ] {
            assert_eq!(read(name), "2026-01-02 15:30:00", "{name}");
        }
        assert_eq!(read("2020-08-21 0028 (Friday) 18 notes.mid"), "2020-08-21 00:28:00");
        assert_eq!(read("20260102T153000Z.mid"), "2026-01-02 15:30:00 +00:00");
        assert_eq!(read("2026-01-02T15:30:00-05:00.mid"), "2026-01-02 15:30:00 -05:00");
    }

    #[test]
    fn a_date_alone_stays_a_date() {
        for name in [
            "Jmx-A00005-Jan-02-2026.mid",
            "2026-01-02.mid",
            "BWV 846 2026-01-02.mid",
            "Sonata in D 2026.01.02.mid",
            "2026-1-2 scales.mid",
            "scales_20260102.mid",
            "2 January 2026.mid",
            "2. Jänner 2026.mid",
            "2026年1月2日.mid",
            "2026-01-02_0003.mid",
            "2026-01-02 (2).mid",
            "2026-01-02-412e.mid",
            "2026-01-02 1080 fugue.mid",
            "2026-01-02 180 notes.mid",
        ] {
            assert_eq!(read(name), "2026-01-02", "{name}");
        }
        assert_eq!([read("12-25-2026.mid"), read("25_12_2026.mid")], ["2026-12-25"; 2]);
    }

    #[test]
    fn catalogue_numbers_and_doubtful_dates_are_not_dates() {
        for name in [
            "bach-fugue-bwv-846.mid",
            "BWV 1080-01-02.mid",
            "beethoven-piano-sonatas-32-1.mid",
            "op10-12-2019.mid",
            "Op. 25-12-2019.mid",
            "No 4 March 2020.mid",
            "IMSLP20110304.mid",
            "Chopin 1810-03-01.mid",
            "120260102.mid",
            "202601029.mid",
            "260102.mid",
            "260102_0003.mid",
            "261302_153000.mid",
            "2026-02-30.mid",
            "01-02-2026.mid",
            "Song04-07.MID",
            "",
        ] {
            assert_eq!(read(name), "none", "{name}");
        }
    }
}
