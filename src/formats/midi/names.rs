//! What the name of a track says: which hand or instrument plays it, or what the piece is called.

use crate::formats::decode::{self, is_listed};
use crate::model::Hand;

const LONGEST_NAME_BYTES: usize = 256;

// The words are in lower case without accents. Pairs of lists are in the order of `Hand::BOTH`.
const SIDES: [&str; 2] = [
    "left links linke linker gauche sinistra izquierda esquerda vanster venstre vasen lewa leva \
     левая 左 왼",
    "right rechts rechte rechter droite droit destra derecha direita hoger høyre højre oikea prawa \
     prava правая 右 오른",
];
const ABBREVIATIONS: [&str; 2] = ["lh", "rh"];
/// These words name a hand only if another track names the other hand, since `Bass` may well be an
/// instrument.
const DOUBTFUL: [&str; 2] =
    ["l mg ms mi me sx izq lower down bottom bass", "r md dx der upper up top treble"];
const HAND: &str = "hand handen hander main mano mao kasi reka ruka рука 手 손";
/// Words that neither name a piece nor change what a name says of the hand.
const PLAIN: &str = "piano pianoforte pno pf klavier keyboard acoustic grand ピアノ track spur piste \
     traccia pista staff stave clef part voice channel ch midi the untitled unnamed new tempo \
     control conductor sequence seq";

const PIANO: &str = "piano pianoforte pno pf klavier ピアノ";
const OTHER_INSTRUMENTS: &str = "violin violins violine violino violon viola violas cello cellos violoncello \
     contrabass strings string guitar guitars gitarre guitare flute flote oboe clarinet bassoon sax \
     saxophone trumpet trombone horn horns tuba brass voice vocal vocals vox choir singer gesang \
     organ harp synth pad drum drums percussion click metronome";
/// In a band these are other instruments, but in piano music they may be the hands.
const BAND_ROLES: &str = "bass melody lead";
const DUET: &str = "primo secondo prima seconda duet teacher student pupil";

/// The instrument that the name of a track speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instrument {
    Piano,
    BandRole,
    Other,
}

pub fn instrument(name: &str) -> Option<Instrument> {
    let words = words(name);
    let has = |list| words.iter().any(|word| is_listed(list, word));
    // Notation programs call the lines of piano music `Voice 1` and `Voice 2`.
    let is_numbered_voice = has("voice") && name.contains(char::is_numeric);
    [
        (has(PIANO), Instrument::Piano),
        (has(OTHER_INSTRUMENTS) && !is_numbered_voice, Instrument::Other),
        (has(BAND_ROLES), Instrument::BandRole),
    ]
    .into_iter()
    .find_map(|(is_named, instrument)| is_named.then_some(instrument))
}

/// Whether the name is that of one player's part in a duet, and so of two hands.
pub fn is_duet_part(name: &str) -> bool {
    words(name).iter().any(|word| is_listed(DUET, word))
}

/// A name as text on one line, with nothing in it that a terminal would obey.
pub fn text(name: &[u8]) -> String {
    let name = &name[..name.len().min(LONGEST_NAME_BYTES)];
    decode::one_line(&decode::characters(name, None).0, LONGEST_NAME_BYTES)
}

/// The hand of each track, given the names of those that hold notes.
pub fn hands(names: &[Option<String>]) -> Vec<Option<Hand>> {
    let hints: Vec<_> = names.iter().map(|name| name.as_deref().and_then(hint)).collect();
    let is_named = |hand| hints.iter().flatten().any(|hint| hint.hand == hand);
    let has_both = Hand::BOTH.into_iter().all(is_named);
    let believed = |hint: HandHint| (hint.stands_alone || has_both).then_some(hint.hand);
    hints.iter().map(|hint| hint.and_then(believed)).collect()
}

/// Whether the name could be that of a piece, and is not just `Track 1` or `Right hand`.
pub fn is_title(name: &str) -> bool {
    words(name).iter().any(|word| !is_plain(word) && side(&SIDES, word).is_none())
        && !hint(name).is_some_and(|hint| hint.stands_alone)
}

#[derive(Clone, Copy)]
struct HandHint {
    hand: Hand,
    /// Whether it is to be believed even if no track is named for the other hand.
    stands_alone: bool,
}

fn hint(name: &str) -> Option<HandHint> {
    let words = words(name);
    let outright = |word: &String| side(&SIDES, word).or_else(|| side(&ABBREVIATIONS, word));
    let says_nothing_else = words.iter().filter(|word| !is_plain(word)).count() == 1;
    let mut named = words.iter().filter_map(outright);
    match named.next() {
        Some(hand) => {
            let stands_alone = says_nothing_else;
            named.all(|other| other == hand).then_some(HandHint { hand, stands_alone })
        }
        None => {
            let hand = words.iter().find_map(|word| side(&DOUBTFUL, word))?;
            let stands_alone = words.iter().any(|word| is_listed(HAND, word));
            says_nothing_else.then_some(HandHint { hand, stands_alone })
        }
    }
}

fn is_plain(word: &str) -> bool {
    is_listed(PLAIN, word) || is_listed(HAND, word)
}

fn side(lists: &[&str; 2], word: &str) -> Option<Hand> {
    Hand::BOTH.into_iter().find(|hand| is_listed(lists[hand.index()], word))
}

/// The folded words of a name: `PianoRH`, `piano_r.h.` and `Piano 1 (R H)` all give `piano`, `rh`.
fn words(name: &str) -> Vec<String> {
    let spaced = decode::split_camel_case(name).replace('左', " 左").replace('右', " 右");
    let mut words: Vec<String> = Vec::new();
    let folded = decode::folded(&spaced);
    for word in folded.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let compound = HAND.split(' ').find_map(|hand| Some((word.strip_suffix(hand)?, hand)));
        match (words.last_mut(), compound) {
            (_, Some((stem, hand))) if side(&SIDES, stem).is_some() => {
                words.extend([stem.into(), hand.into()]);
            }
            (Some(last), _) if last.len() == 1 && word.len() == 1 => last.push_str(word),
            _ => words.push(word.into()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hands_of<const N: usize>(names: [&str; N]) -> Vec<Option<Hand>> {
        hands(&names.map(|name| Some(name.into())))
    }

    #[test]
    fn a_name_that_says_only_the_hand_stands_alone() {
        for (left, right) in [
            ("Left hand", "RIGHT HAND"),
            ("LH", "R.H."),
            ("Piano left", "Piano 1 (Right)"),
            ("PianoLH", "piano_righthand"),
            ("Linke Hand", "Rechterhand"),
            ("Main gauche", "Mão direita"),
            ("mano sinistra", "Mano derecha"),
            ("Vänster hand", "Правая рука"),
            ("ピアノ左手", "오른손"),
            ("L hand", "R-Hand"),
        ] {
            assert_eq!(hands_of([left]), [Some(Hand::Left)], "{left}");
            assert_eq!(hands_of([right]), [Some(Hand::Right)], "{right}");
            assert!(!is_title(left) && !is_title(right), "{left} {right}");
        }
    }

    #[test]
    fn a_doubtful_name_needs_a_track_for_the_other_hand() {
        for (left, right) in [
            ("Bass", "Treble"),
            ("lower:", "upper:"),
            ("m.g.", "m.d."),
            ("Piano L", "Piano R"),
            ("Minuet left hand", "Minuet right hand"),
            ("Left Behind", "Right Here Waiting"),
        ] {
            assert_eq!(hands_of([left, right]), [Some(Hand::Left), Some(Hand::Right)], "{left}");
            assert_eq!(hands_of([left, "Piano"]), [None, None], "{left}");
            assert_eq!(hands_of([right]), [None], "{right}");
        }
    }

    #[test]
    fn other_names_give_no_hand() {
        let names = ["Bright Piano", "Left and right hand", "Electric Bass", "Rhodes", "Copyright"];
        assert_eq!(hands_of(names), [None; 5]);
    }

    #[test]
    fn names_are_decoded_and_cleaned() {
        assert_eq!(text(b"F\xfcr Elise \xa9\0\0"), "Für Elise ©");
        assert_eq!(text(b"\x89\x45\x8e\xe8"), "右手");
        assert_eq!(text("  Étude\x1b[2J\r\n".as_bytes()), "Étude [2J");
        assert!(is_title("Für Elise") && !is_title("Track 1") && !is_title("Acoustic Grand Piano"));
    }
}
