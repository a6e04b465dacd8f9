//! What the words printed over a score say about the order of playing.

use std::sync::LazyLock;

use regex_lite::Regex;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Jump {
        is_da_capo: bool,
        with_repeats: bool,
    },
    /// The words speak of a jump without ordering one, as `8va on D.S.` does.
    Mention,
    Fine,
    ToCoda,
    Coda,
    /// The heading of the middle section that a da capo leaves.
    Trio,
}

/// Reads one line of words.
pub fn instruction(line: &str) -> Option<Instruction> {
    let text = folded(Some(line).filter(|line| line.len() <= LONGEST_INSTRUCTION)?);
    let is_section = |word: &str| SECTIONS.split(' ').any(|stem| word.starts_with(stem));
    let jump = JUMP.captures(&text);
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
            return Some(Instruction::Jump {
                is_da_capo: found.name("capo").is_some(),
                with_repeats,
            });
        }
    }
    Some(match words(&text)[..] {
        ["fine" | "fin"] => Instruction::Fine,
        ["fine", ..] if jump.is_some() => Instruction::Fine,
        ["to" | "al" | "alla", "coda", ..] | [.., "to", "coda"] => Instruction::ToCoda,
        ["coda"] => Instruction::Coda,
        _ if jump.is_some() => Instruction::Mention,
        ["trio" | "alternativo"] | ["trio", "i" | "ii"] => Instruction::Trio,
        [dance, "ii"] if is_section(dance) && dance != "tempo" => Instruction::Trio,
        _ => return None,
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}
