//! Keeps users' text text in JSON and CSV.

use std::borrow::Cow;

/// JSON itself escapes only the controls below space.
pub fn json_text(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    let escaped = |letter: char| {
        if letter.is_control() { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    if quoted.contains(char::is_control) { quoted.chars().map(escaped).collect() } else { quoted }
}

/// Text that neither a spreadsheet nor a terminal will run. An apostrophe makes a spreadsheet take
/// a cell as text; one before an apostrophe lets a reader undo that without doubt.
pub fn inert(text: &str) -> Cow<'_, str> {
    let steers = |letter: char| letter.is_control() && !matches!(letter, '\t' | '\r' | '\n');
    let text: Cow<_> =
        if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() };
    if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\'']) {
        format!("'{text}").into()
    } else {
        text
    }
}
