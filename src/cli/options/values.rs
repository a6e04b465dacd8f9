//! The values of flags, from the text that people type.

use crate::formats::length_with_units;
use crate::model::{HandSpan, Key, Keyboard, Micros};

pub fn minutes(text: &str) -> Result<Micros, String> {
    let plain = text.trim().replace(',', ".").parse::<f64>().ok();
    match plain.or_else(|| Some(length_with_units(text)?.seconds() / 60.0)) {
        Some(minutes @ 0.0..=1440.0) => Ok(Micros::from_secs_f64(minutes * 60.0)),
        _ => Err("give a number of minutes from 0 to 1440, or a length such as 1h or 1h30".into()),
    }
}

/// A point in a performance, as seconds, `M:SS` or `H:MM:SS`. The seconds may have a fraction.
pub fn offset(text: &str) -> Result<Micros, String> {
    let seconds = clock_seconds(&text.trim().replace(',', ".")).filter(|&seconds| seconds < 1e9);
    seconds
        .map(Micros::from_secs_f64)
        .ok_or_else(|| "give a time from the start, such as 90, 1:30 or 1:02:03.5".into())
}

fn clock_seconds(text: &str) -> Option<f64> {
    let (larger, seconds) = text.rsplit_once(':').unwrap_or(("0", text));
    let (hours, minutes) = larger.split_once(':').unwrap_or(("0", larger));
    let whole = |digits: &str| digits.parse::<u32>().ok().map(f64::from);
    let (hours, minutes, seconds) = (whole(hours)?, whole(minutes)?, decimal(seconds)?);
    // Only the first field may be 60 or more.
    let in_range =
        [seconds, minutes].iter().take(text.matches(':').count()).all(|&part| part < 60.0);
    in_range.then_some((hours * 60.0 + minutes) * 60.0 + seconds)
}

/// Digits and a point only, where `parse` would also take a sign, an exponent or `inf`.
fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

pub fn bpm(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(bpm @ 1.0..=1000.0) => Ok(bpm),
        _ => Err("give a number of beats a minute from 1 to 1000".into()),
    }
}

/// A range of keys, or a number of keys that stands for the usual range of such a keyboard.
pub fn piano_keys(text: &str) -> Result<Keyboard, String> {
    const SIZES: [(&str, u8, u8); 6] = [
        ("49", 36, 84),
        ("61", 36, 96),
        ("73", 28, 100),
        ("76", 28, 103),
        ("85", 21, 105),
        ("88", 21, 108),
    ];
    let sized = SIZES
        .iter()
        .find(|size| size.0 == text.trim())
        .and_then(|&(_, low, high)| Key::new(low).zip(Key::new(high)));
    let keys = sized.map(|(low, high)| Keyboard::between(low, high)).or_else(|| text.parse().ok());
    keys.filter(|keys| keys.low() != keys.high()).ok_or_else(|| {
        "give 49, 61, 73, 76, 85 or 88, or the lowest and highest key, such as F1-F7".into()
    })
}

pub fn hand_span(text: &str) -> Result<HandSpan, String> {
    let span = match text.trim().to_lowercase().as_str() {
        "small" => Some(HandSpan::SMALL),
        "medium" => Some(HandSpan::MEDIUM),
        "large" => Some(HandSpan::LARGE),
        other => other.trim_end_matches("mm").trim().parse().ok().and_then(HandSpan::new),
    };
    span.ok_or_else(|| "give small, medium, large, or the stretch from thumb to little finger in millimetres, 120 to 320".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minutes_may_have_units() {
        for text in ["90", "90,0", "90m", "1h30", "1.5h", "1 Hour 30 min"] {
            assert_eq!(minutes(text), Ok(Micros::from_secs(5400)), "{text}");
        }
        for text in ["", "-5", "25h", "1:30", "h", "NaN"] {
            assert!(minutes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_offset_is_seconds_or_a_clock_reading() {
        for (text, millis) in
            [("90", 90_000), ("1:30", 90_000), ("75:00", 4_500_000), ("1:02:03.5", 3_723_500)]
        {
            assert_eq!(offset(text), Ok(Micros::from_millis(millis)), "{text}");
        }
        for text in
            ["", "-1", "1:60", "1:60:00", "1:", "1:2:3:4", "1.5:00", "inf", "1e3", "99999999999"]
        {
            assert!(offset(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_number_is_a_size_of_keyboard_and_never_a_key() {
        assert_eq!(
            ["61", "76", "88"].map(|size| piano_keys(size).unwrap().keys().len()),
            [61, 76, 88]
        );
        assert_eq!(piano_keys("F1-F7").unwrap().keys().len(), 73);
        assert!(piano_keys("60").is_err());
    }
}
