//! The parts of a score, partwise or timewise, and which of them the pianist plays.

use std::collections::{HashMap, HashSet};

use super::attributes::{makes_silent, staff_number};
use super::tree::Element;
use crate::formats::FormatError;
use crate::formats::decode::{LONGEST_NAME, one_line};
use crate::model::Hand;

/// Parts of words that name a piano or a close relation.
const PIANO_STEMS: [&str; 15] = [
    "piano",
    "pno",
    "klav",
    "clavi",
    "clave",
    "keyboard",
    "cembal",
    "harpsi",
    "flügel",
    "zongora",
    "fortepian",
    "пиано",
    "ピアノ",
    "钢琴",
    "피아노",
];
const PIANO_WORDS: [&str; 3] = ["pf", "pfte", "kbd"];
const RIGHT_WORDS: [&str; 7] = ["right", "rh", "rechts", "rechte", "droite", "destra", "derecha"];
const LEFT_WORDS: [&str; 7] = ["left", "lh", "links", "linke", "gauche", "sinistra", "izquierda"];
/// General MIDI's pianos, harpsichord and clavinet.
const PIANO_PROGRAMS: std::ops::RangeInclusive<f64> = 1.0..=8.0;

/// One bar of one part.
#[derive(Clone, Copy)]
pub struct Measure<'a> {
    /// The element that carries the bar's number.
    pub heading: Element<'a>,
    /// The element that holds its notes.
    pub music: Element<'a>,
}

#[derive(Default)]
pub struct Part<'a> {
    pub measures: Vec<Measure<'a>>,
    pub staves: u8,
    name: String,
    named_piano: bool,
    sounds_like_piano: bool,
    hand: Option<Hand>,
}

pub struct Parts<'a> {
    /// One part, or two of one staff each with the right hand's first.
    pub piano: Vec<Part<'a>>,
    /// The other parts are kept because tempo marks and jumps often stand only over the top one.
    pub others: Vec<Part<'a>>,
}

pub fn find<'a>(root: Element<'a>, warnings: &mut Vec<String>) -> Result<Parts<'a>, FormatError> {
    let mut others = all_parts(root)?;
    if !others.iter().all(is_ossia) {
        others.retain(|part| !is_ossia(part));
    }
    let chosen = choose(&others, warnings)?;
    let piano: Vec<Part> = chosen.iter().map(|&index| std::mem::take(&mut others[index])).collect();
    Ok(Parts { piano, others })
}

/// Some programs export an ossia as a part of its own.
fn is_ossia(part: &Part) -> bool {
    let details =
        part.measures[0].music.descendants().filter(|found| found.name() == "staff-details");
    let silent: HashSet<_> = details
        .filter(|&found| makes_silent(found) == Some(true))
        .map(|found| staff_number(found).unwrap_or(0))
        .collect();
    silent.len() >= part.staves.into() || part.name.to_lowercase().contains("ossia")
}

fn all_parts(root: Element<'_>) -> Result<Vec<Part<'_>>, FormatError> {
    let mut parts: Vec<(Element, Vec<Measure>)> = Vec::new();
    match root.name() {
        "score-partwise" => parts.extend(root.all("part").map(|part| {
            (part, part.all("measure").map(|music| Measure { heading: music, music }).collect())
        })),
        "score-timewise" => {
            let mut places = HashMap::new();
            for heading in root.all("measure") {
                for music in heading.all("part") {
                    let place = *places.entry(music.attribute("id")).or_insert_with(|| {
                        parts.push((music, Vec::new()));
                        parts.len() - 1
                    });
                    parts[place].1.push(Measure { heading, music });
                }
            }
        }
        other => {
            let other = one_line(other, LONGEST_NAME);
            return Err(root.fault(format!(
                "this XML is <{other}>, not a MusicXML score; export the score as MusicXML"
            )));
        }
    }
    let listed = root.all("part-list").flat_map(|list| list.all("score-part"));
    let mut listings: HashMap<_, _> = listed.map(|part| (part.attribute("id"), part)).collect();
    let parts = parts.into_iter().filter(|(_, measures)| !measures.is_empty());
    Ok(parts.map(|(part, bars)| describe(listings.remove(&part.attribute("id")), bars)).collect())
}

fn describe<'a>(listing: Option<Element<'a>>, measures: Vec<Measure<'a>>) -> Part<'a> {
    let staves = measures.iter().flat_map(|measure| measure.music.descendants());
    let staves = staves.filter(|element| matches!(element.name(), "staves" | "staff"));
    let staves = staves.filter_map(Element::number).fold(1.0, f64::max) as u8;
    let mut part = Part { measures, staves, ..Part::default() };
    for detail in listing.into_iter().flat_map(Element::descendants) {
        match detail.name() {
            "part-name" | "part-abbreviation" | "instrument-name" | "instrument-sound" => {
                let text = one_line(&detail.text(), LONGEST_NAME);
                let lower = text.to_lowercase().replace('.', "");
                let has = |words: &[&str]| {
                    lower.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
                };
                let piano = has(&PIANO_WORDS) || PIANO_STEMS.iter().any(|s| lower.contains(s));
                // A singer's part is often played back with a piano sound, so a name is better
                // evidence.
                if detail.name().starts_with("instrument") {
                    part.sounds_like_piano |= piano;
                    continue;
                }
                part.named_piano |= piano;
                part.hand = (part.hand)
                    .or(has(&RIGHT_WORDS).then_some(Hand::Right))
                    .or(has(&LEFT_WORDS).then_some(Hand::Left));
                if part.name.is_empty() {
                    part.name = text;
                }
            }
            "midi-program" => {
                part.sounds_like_piano |=
                    detail.number().is_some_and(|n| PIANO_PROGRAMS.contains(&n));
            }
            _ => {}
        }
    }
    part
}

/// Picks the piano's parts. The tests run from the strongest evidence to the weakest, and the first
/// that any part passes decides.
fn choose(parts: &[Part], warnings: &mut Vec<String>) -> Result<Vec<usize>, FormatError> {
    let signs: [fn(&Part) -> bool; 6] = [
        |part| part.staves > 1 && part.named_piano,
        |part| part.staves > 1 && part.sounds_like_piano,
        |part| part.named_piano || part.hand.is_some(),
        |part| part.staves > 1,
        |part| part.sounds_like_piano,
        |part| part.name.is_empty(),
    ];
    let showing = |sign: &fn(&Part) -> bool| -> Vec<usize> {
        (0..parts.len()).filter(|&index| sign(&parts[index])).collect()
    };
    let found = signs.iter().map(showing).find(|found| !found.is_empty());
    let names = |indices: &[usize]| {
        let names: Vec<_> =
            indices.iter().take(8).map(|&i| format!("{:?}", parts[i].name)).collect();
        names.join(", ")
    };
    let everything: Vec<usize> = (0..parts.len()).collect();
    let mut chosen = match found {
        Some(found) => found,
        None if parts.len() <= 1 => everything,
        None if parts.len() == 2 => {
            warnings
                .push(format!("no part is for piano; read {} as the hands", names(&everything)));
            everything
        }
        None => {
            return Err(FormatError::new(format!(
                "none of the parts ({}) is for piano; name one Piano, or export yours alone",
                names(&everything)
            )));
        }
    };
    let single = |index: usize| parts[index].staves == 1;
    // The left hand's part often goes without a name, under the right hand's.
    if let [only] = chosen[..]
        && parts.get(only + 1).is_some_and(|next| next.name.is_empty())
        && single(only)
        && single(only + 1)
    {
        chosen.push(only + 1);
    }
    let taken = if chosen.iter().take(2).all(|&index| single(index)) { 2 } else { 1 };
    if chosen.len() > taken {
        let (read, left) = chosen.split_at(taken);
        warnings.push(format!(
            "several parts could be the piano; read {} and left out {}",
            names(read),
            names(left)
        ));
        chosen.truncate(taken);
    }
    if let [upper, lower] = chosen[..]
        && (parts[upper].hand == Some(Hand::Left) || parts[lower].hand == Some(Hand::Right))
    {
        chosen.swap(0, 1);
    }
    Ok(chosen)
}
