//! The form in which names are compared.

use unicode_normalization::UnicodeNormalization;

/// A name without case, accents or extra spaces, so that `fur  elise` is `Für Elise`.
pub fn fold(name: &str) -> String {
    let mut folded = String::new();
    for letter in name.nfkd().flat_map(char::to_lowercase) {
        match letter {
            // Only the accents of Latin, Greek and Cyrillic: in other scripts marks make the word.
            '\u{300}'..='\u{36f}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            '‘' | '’' => folded.push('\''),
            other => folded.push(other),
        }
    }
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}
