//! The words and symbols printed over a score, and what they say about the order of playing.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::passes::Passes;
use super::signs::{Jump, Sign};
use super::tree::Element;
use crate::formats::calendar::pattern;
use crate::formats::decode::{folded, is_listed};

/// Longer text is prose.
const LONGEST_INSTRUCTION: usize = 120;
/// The starts of the names of sections that a jump may name, as in `Menuetto D.C.`.
const SECTIONS: &str = "men minu scherz trio gavot bourr passepied rigaud march marc marsch aria air \
     allegr andant prest vivace moderat tempo vals walz waltz polon polka mazur rond tema them \
     danz tanz dance landler sarab gig prelud intro";
/// Other words that may stand before a jump.
const BEFORE: &str =
    "m i ii iii il la le the primo prima mo e poi then rit rall si replica ripete repeat";
/// Other words that may follow a jump.
const AFTER: &str = "a al alla all fine fin coda segno sign s e poi segue sin sino fino ma del dell dello \
     della il lo la le i ii iii mo primo prima senza con colla colle rep repl rip replica repliche \
     repetizione repetizioni ripetizione ripetizioni repetitione repetition ritornello ritornelli \
     to the then and take with without no repeat repeats end ending st nd rd th last bis zum ohne \
     mit wiederholung sans avec reprise reprises ad lib attacca";

/// `Da capo dal segno`, as arias have it, goes to the sign.
static JUMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:da ?capo |d\. ?c\. ?)?dal? ?segno|d(?:\. ?)?s|(?<capo>da ?capo|d(?:\. ?)?c))\b",
    )
});

/// How often a passage is played: `x4`, `4x`, `play 3 times` or `3 volte`, but not `2x only`.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let count = format!(r"\d+|{}", COUNTS.join("|"));
    pattern(&format!(
        r"^\W*(?:(?:play|repeat|rep|rpt|vamp|ripetere|jouer|tocar)\W*)?(?:[x×] ?(\d+)|({count})\W?(?:[x×]|x.?s|times|volte|mal|fois|veces|vezes|keer))(?: total| in all| spielen| wiederholen)?\W*$"
    ))
});
const COUNTS: [&str; 7] = ["two", "three", "four", "five", "six", "seven", "eight"];

/// Each symbol's word, its names in SMuFL and its characters in SMuFL and Unicode. Unicode's notes
/// are a head, a stem and flags once they are folded, so the longer come first.
const SYMBOLS: [(&str, &str, &str); 8] = [
    (" segno ", "segno", "\u{E047} \u{E04A} \u{1D10B}"),
    (" coda ", "coda", "\u{E048} \u{E049} \u{1D10C}"),
    (" sixteenth ", "note16th", "\u{ECA9} \u{ECAA} \u{E1D9} \u{1D158}\u{1D165}\u{1D16F}"),
    (" eighth ", "note8th", "♪ \u{ECA7} \u{ECA8} \u{E1D7} \u{1D158}\u{1D165}\u{1D16E}"),
    (" quarter ", "notequarter", "♩ \u{ECA5} \u{ECA6} \u{E1D5} \u{E1F0} \u{1D158}\u{1D165}"),
    (" half ", "notehalf", "\u{ECA3} \u{ECA4} \u{E1D3} \u{1D157}\u{1D165}"),
    (" whole ", "notewhole", "\u{ECA2} \u{E1D2} \u{1D15D}"),
    (".", "augmentationdot", "· \u{ECB7} \u{E1E7} \u{E1FC} \u{1D16D}"),
];
/// The music fonts of Finale and Sibelius, which have the segno and the coda on ordinary keys.
const OLD_FONTS: [&str; 7] =
    ["maestro", "petrucci", "engraver", "opus", "helsinki", "inkpen", "reprise"];

/// The text of a `direction`, folded, and with its symbols as words. A change of font starts a new
/// piece.
pub fn pieces(direction: Element) -> Vec<String> {
    let piece = |detail: Element| match detail.name() {
        "segno" | "coda" => Some(detail.name().to_owned()),
        "symbol" => {
            let name = detail.text().to_lowercase();
            let is_named = |stem| name.trim_start_matches("met").starts_with(stem);
            SYMBOLS.iter().find(|symbol| is_named(symbol.1)).map(|symbol| symbol.0.to_owned())
        }
        "words" | "rehearsal" => Some(spelt_out(detail)),
        _ => None,
    };
    direction.descendants().filter_map(piece).collect()
}

fn spelt_out(words: Element) -> String {
    let font = words.attribute("font-family").unwrap_or_default().to_lowercase();
    let is_old_font = OLD_FONTS.iter().any(|name| font.contains(name));
    match &*words.text() {
        "%" | "$" if is_old_font => "segno".into(),
        "Þ" | "Ø" | "ﬁ" if is_old_font => "coda".into(),
        text if text.is_ascii() => text.to_ascii_lowercase(),
        text => SYMBOLS.iter().fold(folded(text), |text, &(word, _, characters)| {
            characters.split(' ').fold(text, |text, symbol| text.replace(symbol, word))
        }),
    }
}

/// The signs that the words and symbols of a `direction` stand for.
pub fn signs(direction: Element) -> Vec<Sign> {
    let pieces = pieces(direction);
    // A symbol beside words, as in "D.S. al" and a coda sign, belongs to them.
    let mut found: Vec<_> = pieces.join(" ").lines().flat_map(instruction).collect();
    if pieces.len() > 1 && found.iter().all(|sign| matches!(sign, Sign::Trio | Sign::Count(_))) {
        found.extend(pieces.iter().flat_map(|piece| instruction(piece)));
    }
    found
}

/// Reads one line of words.
fn instruction(text: &str) -> Vec<Sign> {
    if text.len() > LONGEST_INSTRUCTION {
        return Vec::new();
    }
    let is_section = |word: &str| SECTIONS.split(' ').any(|stem| word.starts_with(stem));
    let jump = JUMP.captures(text);
    if let Some((found, whole)) = jump.as_ref().and_then(|found| Some((found, found.get(0)?))) {
        let (before, after) = (words(&text[..whole.start()]), words(&text[whole.end()..]));
        let fit = |words: &[&str], list| {
            words.iter().all(|word| is_listed(list, word) || is_section(word))
        };
        if fit(&before, BEFORE) && fit(&after, AFTER) {
            let has = |list| after.iter().any(|word| is_listed(list, word));
            let with_repeats = has("con colla colle with take mit avec")
                && after
                    .iter()
                    .any(|word| ["rep", "ri", "wieder"].iter().any(|stem| word.starts_with(stem)));
            let jump = found.name("capo").map_or(Jump::DalSegno(String::new()), |_| Jump::DaCapo);
            let mut signs = vec![Sign::Jump(jump, Passes::ANY)];
            signs.extend(with_repeats.then_some(Sign::WithRepeats));
            return signs;
        }
    }
    vec![match words(text)[..] {
        ["fine" | "fin"] => Sign::Fine(Passes::ANY),
        ["fine", ..] if jump.is_some() => Sign::Fine(Passes::ANY),
        ["to" | "al" | "alla", "coda", ..] | [.., "to", "coda"] => {
            Sign::ToCoda(String::new(), Passes::ANY)
        }
        ["coda"] | ["coda", "coda"] => Sign::Coda(String::new()),
        ["segno"] | ["segno", "segno"] => Sign::Segno(String::new()),
        _ if jump.is_some() => Sign::Mention,
        ["trio" | "alternativo"] | ["trio", "i" | "ii"] => Sign::Trio,
        [dance, "ii"] if is_section(dance) && dance != "tempo" => Sign::Trio,
        _ => return count(text).map(Sign::Count).into_iter().collect(),
    }]
}

fn count(text: &str) -> Option<u32> {
    let found = COUNT.captures(text)?;
    let count = found.get(1).or(found.get(2))?.as_str();
    let spelt = (2..).zip(COUNTS).find(|&(_, name)| name == count).map(|(count, _)| count);
    // `1x` marks what is played only the first time.
    spelt.or(count.parse().ok()).filter(|&count| count > 1)
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}
