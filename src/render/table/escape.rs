//! Escapes users' text so that no spreadsheet or terminal interprets it.

use std::borrow::Cow;

/// A JSON string with every control character escaped. JSON itself escapes only those below space.
pub fn json_text(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let escaped = |letter: char| {
        if letter.is_control() { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    if quoted.contains(char::is_control) { quoted.chars().map(escaped).collect() } else { quoted }
}

/// A CSV field without control codes. Text that looks like a formula gets a leading apostrophe,
/// which makes a spreadsheet treat it as text. So does text that starts with an apostrophe, so
/// that a reader can always remove exactly one.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    let is_control = |letter: char| letter.is_control() && !matches!(letter, '\t' | '\r' | '\n');
    let text: Cow<_> = if text.contains(is_control) {
        text.replace(is_control, "\u{fffd}").into()
    } else {
        text.into()
    };
    if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) {
        format!("'{text}").into()
    } else {
        text
    }
}
