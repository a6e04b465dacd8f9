//! The values of flags, from the text that people type.

use crate::model::{HandSpan, Key, Keyboard, Micros};

pub fn minutes(text: &str) -> Result<Micros, String> {
    match text.trim().replace(',', ".").parse::<f64>() {
        Ok(minutes @ 0.0..=1440.0) => Ok(Micros::from_secs_f64(minutes * 60.0)),
        _ => Err("give a number of minutes from 0 to 1440".into()),
    }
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
    fn a_number_is_a_size_of_keyboard_and_never_a_key() {
        assert_eq!(
            ["61", "76", "88"].map(|size| piano_keys(size).unwrap().keys().len()),
            [61, 76, 88]
        );
        assert_eq!(piano_keys("F1-F7").unwrap().keys().len(), 73);
        assert!(piano_keys("60").is_err());
    }
}
