//! Turns bytes into text for every reader, and compares and quotes that text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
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

/// Decodes a file by its byte order mark, the code page that it `declared`, or the encoding that
/// `chardetng` finds likeliest. Also says whether the bytes belie the declaration.
pub fn characters<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
) -> (Cow<'a, str>, bool) {
    // A declaration that can be read byte by byte is wrong if it says UTF-16.
    let code_page = declared.map(Encoding::output_encoding).filter(|&page| page != UTF_8);
    let (text, used, is_faulty) = code_page.unwrap_or_else(|| likeliest(bytes)).decode(bytes);
    (text, is_faulty || code_page.is_none() && used.output_encoding() != UTF_8)
}

/// The detector is slow and learns nothing from ASCII, so it is shown only the first other words.
fn likeliest(bytes: &[u8]) -> &'static Encoding {
    const WORDS_JUDGED: usize = 2000;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let words = bytes.split_inclusive(u8::is_ascii_whitespace).filter(|word| !word.is_ascii());
    detector.feed(&words.take(WORDS_JUDGED).collect::<Vec<_>>().concat(), true);
    detector.guess(None, Utf8Detection::Allow)
}

/// Lower case without accents, for comparing with known words.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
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
    use encoding_rs::WINDOWS_1252;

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
            ("Datum;Minuten;Stück\n31.01.2026;30;Für Elise", WINDOWS_1252),
            ("date,durée,morceau\n2026-01-31,30,Gymnopédie", WINDOWS_1252),
            ("2026-01-31,30,Canción", WINDOWS_1252),
            ("2026-01-31,30,Étude", WINDOWS_1252),
            ("2026-01-31,30,Lettre à Élise", WINDOWS_1252),
            ("2026-01-31,30,Träumerei", WINDOWS_1252),
            ("2026-01-31,30,La plus que lente – très", WINDOWS_1252),
            ("2026-01-31,30,Mañana", WINDOWS_1252),
            ("2026-01-31,30,Canção", WINDOWS_1252),
            ("2026-01-31,30,Våren", WINDOWS_1252),
            ("2026-01-31,30,didn’t go well", WINDOWS_1252),
            ("2026-01-31,1\u{a0}200,Café", WINDOWS_1252),
            ("2026-01-31,30,Dvořák: Humoreska, cvičení", encoding_rs::WINDOWS_1250),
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
