//! Numbers and users' text as people read them.

pub use crate::model::count;
use crate::model::{Distance, Micros, Units};

/// `45 s`, `12 min`, `1 h 05 min`, and from a hundred hours `1,204 h`.
pub fn duration(time: Micros) -> String {
    let seconds = time.seconds().round() as i64;
    let minutes = (time.seconds() / 60.0).round() as i64;
    match (seconds, minutes) {
        _ if time == Micros::ZERO => "0 min".into(),
        (0, _) => "<1 s".into(),
        (..60, _) => format!("{seconds} s"),
        (_, ..60) => format!("{minutes} min"),
        (_, ..6000) if minutes % 60 != 0 => format!("{} h {:02} min", minutes / 60, minutes % 60),
        _ => format!("{} h", count((minutes + 30) / 60)),
    }
}

/// A distance to about three figures, in the largest unit that keeps the number at 1 or more.
pub fn distance(length: Distance, units: Units) -> String {
    let (metres, inches) = (length.metres(), length.inches());
    let (amount, unit) = match units {
        Units::Metric if metres >= 999.5 => (metres / 1000.0, "km"),
        Units::Metric if metres >= 1.0 || metres == 0.0 => (metres, "m"),
        Units::Metric => (metres * 100.0, "cm"),
        Units::Imperial if inches >= 63_360.0 => (inches / 63_360.0, "mi"),
        // A short tune's travel is easier to picture in inches, which are white keys.
        Units::Imperial if inches >= 120.0 => (inches / 12.0, "ft"),
        Units::Imperial => (inches, "in"),
    };
    match amount {
        0.0 => format!("0 {unit}"),
        ..9.995 => format!("{amount:.2} {unit}"),
        ..99.95 => format!("{amount:.1} {unit}"),
        _ => format!("{} {unit}", count(amount.round() as i64)),
    }
}

/// Users' text on one line, without terminal control codes or changes of writing direction.
pub fn plain(text: &str) -> String {
    let harmless = |letter: char| match letter {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        // Edit of direction, and the two code points that XML forbids.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if letter.is_control() => '\u{fffd}',
        _ => letter,
    };
    text.chars().map(harmless).collect()
}

/// A message as a sentence of its own, with a capital and a full stop.
pub fn sentence(message: impl std::fmt::Display) -> String {
    let text = plain(&message.to_string());
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    format!("{}{}.", first.to_uppercase(), rest.trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_into_the_next_unit() {
        let seconds = [0.0, 0.2, 59.4, 59.6, 3569.0, 3571.0, 3900.0, 359_990.0, 4_334_400.0];
        assert_eq!(
            seconds.map(|seconds| duration(Micros::from_secs_f64(seconds))),
            ["0 min", "<1 s", "59 s", "1 min", "59 min", "1 h", "1 h 05 min", "100 h", "1,204 h"]
        );
    }

    #[test]
    fn distances_take_the_unit_that_suits_them() {
        let words =
            |units| [0, 7, 1200, 100_000].map(|inches| distance(Distance(inches * 24), units));
        assert_eq!(words(Units::Metric), ["0 m", "17.8 cm", "30.5 m", "2.54 km"]);
        assert_eq!(words(Units::Imperial), ["0 in", "7.00 in", "100 ft", "1.58 mi"]);
    }

    #[test]
    fn text_loses_its_controls_and_nothing_else() {
        assert_eq!(plain("Für\nElise\u{1b}[2J\u{202e} 月"), "Für Elise\u{fffd}[2J\u{fffd} 月");
    }
}
