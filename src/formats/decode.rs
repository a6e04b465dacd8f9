//! Turns bytes into text for every reader, and compares and quotes that text.
//!
//! `encoding_rs` decodes and `chardetng` guesses code pages. Neither recognises UTF-32, or UTF-16
//! without a byte order mark, so those two are recognised here.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;

/// Titles and names are cut to this many characters.
pub const LONGEST_NAME: usize = 200;

/// The text of a file, with every line ended by `\n` and invisible marks taken out.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _) = characters(bytes, None);
    let is_odd = |c| is_line_end(c) || is_invisible(c);
    if !text.contains(is_odd) {
        return text;
    }
    // A second conversion to Windows line ends leaves two carriage returns.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    let visible = text.trim_end_matches('\0').chars().filter(|&c| !is_invisible(c));
    visible.map(|c| if is_line_end(c) { '\n' } else { c }).collect()
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Byte order marks, zero-width spaces, direction marks and DOS's end of file.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\x1a')
}

/// Decodes a file, and says whether any of it was invalid in the encoding that was expected.
///
/// A byte order mark overrules the encoding that the file `declared`.
pub fn characters<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
) -> (Cow<'a, str>, bool) {
    let utf_32 = |unit: fn([u8; 4]) -> u32| {
        let units = bytes.as_chunks().0.iter().map(move |&four| char::from_u32(unit(four)));
        let is_faulty = units.clone().any(|unit| unit.is_none());
        (units.map(|unit| unit.unwrap_or('\u{fffd}')).collect(), is_faulty)
    };
    // UTF-16 without a mark is recognised by the zero byte in every Latin letter and digit.
    let zeros = |half| bytes.iter().skip(half).step_by(2).take(256).filter(|&&b| b == 0).count();
    let mostly = |half: usize| zeros(half) > (bytes.len() / 4).min(128) + zeros(1 - half);
    let encoding = match (bytes, Encoding::for_bom(bytes)) {
        ([0xff, 0xfe, 0, 0, ..] | [b'<', 0, 0, 0, ..], _) => return utf_32(u32::from_le_bytes),
        ([0, 0, 0xfe, 0xff, ..] | [0, 0, 0, b'<', ..], _) => return utf_32(u32::from_be_bytes),
        (_, Some((marked, _))) => Some(marked),
        _ if mostly(1) => Some(UTF_16LE),
        _ if mostly(0) => Some(UTF_16BE),
        // A declaration that can be read byte by byte is wrong if it says UTF-16.
        _ => declared.map(Encoding::output_encoding).filter(|&declared| declared != UTF_8),
    };
    match encoding {
        Some(encoding) => encoding.decode_with_bom_removal(bytes),
        None => (eight_bit(bytes), std::str::from_utf8(bytes).is_err()),
    }
}

/// Decodes UTF-8 if the bytes are valid as such, and otherwise the likeliest code page.
pub fn eight_bit(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        // The start of a longer file may stop in the middle of a character.
        Err(cut) if cut.error_len().is_none() && !bytes[..cut.valid_up_to()].is_ascii() => {
            String::from_utf8_lossy(bytes)
        }
        Err(_) => code_page(bytes).decode_without_bom_handling(bytes).0,
    }
}

/// Guesses the code page. A few accents are too little to guess from, so it is Windows-1252 unless
/// three bytes in a row lie outside ASCII.
fn code_page(bytes: &[u8]) -> &'static Encoding {
    const BYTES_JUDGED: usize = 4096;
    let judged = &bytes[bytes.iter().take_while(|byte| byte.is_ascii()).count()..];
    let judged = &judged[..judged.len().min(BYTES_JUDGED)];
    if !judged.windows(3).any(|run| run.iter().all(|byte| !byte.is_ascii())) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(judged, false);
    detector.guess(None, Utf8Detection::Deny)
}

/// Lower case without accents, for comparing with known words.
pub fn folded(text: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    text.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).nfc().collect()
}

/// Puts a space before each capital that follows a small letter: `StartDate` becomes `Start Date`.
pub fn split_camel_case(text: &str) -> String {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
    }
    spaced
}

/// Whether `word` is in a list of words separated by spaces.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The first `longest` characters of a file's text, safe to print on one line.
pub fn one_line(text: &str, longest: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1).take(longest).collect()
}

/// Shortens and quotes a file's text for a message, and escapes its control characters.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let plain = "2\nRé4 Do4\n";
        let marked = format!("\u{feff}{plain}");
        let utf_16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(unit).collect()
        };
        for bytes in [
            marked.clone().into_bytes(),
            utf_16(&marked, u16::to_le_bytes),
            utf_16(&marked, u16::to_be_bytes),
            utf_16(plain, u16::to_le_bytes),
            utf_16(plain, u16::to_be_bytes),
            marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
            marked.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
            b"2\r\nR\xe94 Do4\r\n\x1a".to_vec(),
            "2\rRé4 Do4\u{200b}\r\r\n".into(),
        ] {
            assert_eq!(text(&bytes), plain, "{bytes:?}");
        }
    }

    #[test]
    fn code_pages_are_told_apart() {
        for (words, page) in [
            ("Prélude à l’après-midi, Größe", WINDOWS_1252),
            ("Дата;Минуты;Пьеса", encoding_rs::WINDOWS_1251),
            ("30,エリーゼのために", encoding_rs::SHIFT_JIS),
        ] {
            assert_eq!(text(&page.encode(words).0), words);
        }
    }

    #[test]
    fn quoted_text_is_short_and_cannot_drive_a_terminal() {
        assert_eq!(quoted("\x1b[2J"), r#""\u{1b}[2J""#);
        assert_eq!(quoted(&"é".repeat(1000)).chars().count(), 43);
    }
}
