//! The parts of a score, partwise or timewise, and which of them the pianist plays.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::mem::take;

use super::attributes::{makes_silent, staff_number};
use super::tree::Element;
use crate::formats::decode::{LONGEST_NAME, one_line};
use crate::formats::{FormatError, some_of};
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
/// What scanning and notation programs call a part when they do not know its instrument.
const DEFAULT_NAMES: [&str; 7] =
    ["", "voice", "part", "staff", "instrument", "musicxml part", "unnamed"];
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
    /// For a part of the piano, the piano's staff on which it starts, from 0 at the top.
    pub first_staff: u8,
    /// Its place in the score, from 1.
    number: usize,
    name: String,
    named_piano: bool,
    sounds_like_piano: bool,
    /// A brace joins it to its neighbours.
    is_braced: bool,
    has_lyrics: bool,
    /// The hand that its name gives.
    pub hand: Option<Hand>,
    /// The indices of the measures in which it has notes.
    sounding: Vec<usize>,
}

pub struct Parts<'a> {
    pub piano: Vec<Part<'a>>,
    /// The other parts are kept because tempo marks and jumps often stand only over the top one.
    pub others: Vec<Part<'a>>,
}

impl Parts<'_> {
    /// How many staves the piano has.
    pub fn staves(&self) -> u8 {
        let ends = self.piano.iter().map(|part| part.first_staff.saturating_add(part.staves));
        ends.max().unwrap_or(0)
    }
}

pub fn find<'a>(root: Element<'a>, warnings: &mut Vec<String>) -> Result<Parts<'a>, FormatError> {
    let (mut ossias, mut others): (Vec<_>, Vec<_>) =
        all_parts(root)?.into_iter().partition(is_ossia);
    if others.is_empty() {
        others = take(&mut ossias);
    }
    let chosen = choose(&others, warnings)?;
    let mut piano: Vec<Part> = chosen.iter().map(|&index| take(&mut others[index])).collect();
    for index in 1..piano.len() {
        piano[index].first_staff =
            piano[index - 1].first_staff.saturating_add(piano[index - 1].staves);
    }
    others.retain(|part| !part.measures.is_empty());
    let mut parts = Parts { piano, others };
    take_strays(&mut parts);
    let left_out: Vec<_> =
        parts.others.iter().chain(&ossias).filter(|part| !part.sounding.is_empty()).collect();
    if !left_out.is_empty() {
        let (read, left_out) = (names(&parts.piano), names(left_out));
        warnings.push(format!("read {read} as the piano and left out {left_out}"));
    }
    Ok(parts)
}

fn names<'a>(parts: impl IntoIterator<Item = &'a Part<'a>>) -> String {
    some_of(parts.into_iter().map(|part| match &*part.name {
        "" => format!("part {}", part.number),
        name => format!("{name:?}"),
    }))
}

/// Where a scanner misses the brace of a system, its staves go into parts of their own. Such a part
/// names no other instrument, has no lyrics, and sounds only in bars where the piano is empty.
fn take_strays(parts: &mut Parts) {
    let played: HashSet<_> = parts.piano.iter().flat_map(|part| &part.sounding).collect();
    let is_stray = |part: &mut Part| {
        let name = part.name.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        (part.named_piano || DEFAULT_NAMES.contains(&&*name))
            && !part.has_lyrics
            && !played.is_empty()
            && !part.sounding.is_empty()
            && !part.sounding.iter().any(|at| played.contains(at))
    };
    let mut strays: Vec<Part> = parts.others.extract_if(.., is_stray).collect();
    let lowest = parts.staves().saturating_sub(1);
    let mut singles: Vec<_> = strays.iter_mut().filter(|part| part.staves == 1).collect();
    for system in singles.chunks_mut(2) {
        match system {
            [only] if !starts_in_bass_clef(only) => {}
            [.., lower] => lower.first_staff = lowest,
            [] => {}
        }
    }
    parts.piano.append(&mut strays);
}

fn starts_in_bass_clef(part: &Part) -> bool {
    let mut details = part.measures.iter().flat_map(|measure| measure.music.descendants());
    details.find(|detail| detail.name() == "sign").is_some_and(|sign| sign.text() == "F")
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
    let mut listings = listings(root);
    let parts = (1..).zip(parts).filter(|(_, (_, measures))| !measures.is_empty());
    let described = parts.map(|(number, (part, measures))| Part {
        number,
        ..describe(listings.remove(&part.attribute("id")).unwrap_or_default(), measures)
    });
    Ok(described.collect())
}

/// For the id of each part, its `score-part` and the innermost `part-group` around it, if any.
fn listings(root: Element<'_>) -> HashMap<Option<Cow<'_, str>>, Vec<Element<'_>>> {
    let (mut listings, mut group) = (HashMap::new(), None);
    for entry in root.all("part-list").flat_map(Element::children) {
        match entry.name() {
            // What a group holds is read for each of its parts, so it must be as short as usual.
            "part-group" if entry.is("type", "start") && entry.descendants().nth(32).is_none() => {
                group = Some(entry);
            }
            "part-group" => group = None,
            _ => {
                _ = listings
                    .insert(entry.attribute("id"), [entry].into_iter().chain(group).collect())
            }
        }
    }
    listings
}

fn describe<'a>(listing: Vec<Element<'a>>, measures: Vec<Measure<'a>>) -> Part<'a> {
    let mut part = Part { staves: 1, ..Part::default() };
    for (at, measure) in measures.iter().enumerate() {
        for element in measure.music.descendants() {
            match element.name() {
                "staves" | "staff" => {
                    part.staves = part.staves.max(element.number().unwrap_or(1.0) as u8);
                }
                "pitch" | "unpitched" if part.sounding.last() != Some(&at) => {
                    part.sounding.push(at)
                }
                "lyric" => part.has_lyrics = true,
                _ => {}
            }
        }
    }
    part.measures = measures;
    for detail in listing.into_iter().flat_map(Element::descendants) {
        match detail.name() {
            "group-symbol" => part.is_braced = detail.text() == "brace",
            "part-name" | "part-abbreviation" | "group-name" | "instrument-name"
            | "instrument-sound" => {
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
                part.hand = part.hand.or(match (has(&RIGHT_WORDS), has(&LEFT_WORDS)) {
                    (true, false) => Some(Hand::Right),
                    (false, true) => Some(Hand::Left),
                    _ => None,
                });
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

/// Picks the piano's parts, from the top staff down. The tests run from the strongest evidence to
/// the weakest, and the first that any part passes decides.
fn choose(parts: &[Part], warnings: &mut Vec<String>) -> Result<Vec<usize>, FormatError> {
    let showing = |sign: &dyn Fn(&Part) -> bool| -> Vec<usize> {
        (0..parts.len()).filter(|&index| sign(&parts[index])).collect()
    };
    let signs: [&dyn Fn(&Part) -> bool; 8] = [
        &|part| part.staves > 1 && part.named_piano,
        &|part| part.staves > 1 && part.sounds_like_piano,
        &|part| part.named_piano || part.hand.is_some(),
        &|part| part.staves > 1,
        &|part| part.sounds_like_piano && part.is_braced,
        &|part| part.sounds_like_piano,
        &|part| part.name.is_empty(),
        &|part| part.is_braced,
    ];
    let mut chosen = match signs.into_iter().map(showing).find(|found| !found.is_empty()) {
        Some(found) => found,
        None if parts.len() <= 2 => {
            let guess = || format!("no part is for piano; read {} as the hands", names(parts));
            warnings.extend((parts.len() == 2).then(guess));
            (0..parts.len()).collect()
        }
        None => {
            return Err(FormatError::new(format!(
                "none of the parts ({}) is for piano; name one Piano, or export yours alone",
                names(parts)
            )));
        }
    };
    let Some(&first) = chosen.first() else { return Ok(chosen) };
    // A part that is named for one hand goes with the part for the other, whatever their staves.
    let for_hand = |hand| parts.iter().position(|part| part.hand == Some(hand));
    if let (Some(_), Some(right), Some(left)) =
        (parts[first].hand, for_hand(Hand::Right), for_hand(Hand::Left))
    {
        return Ok(vec![right, left]);
    }
    let is_single = |&index: &usize| parts.get(index).is_some_and(|part| part.staves == 1);
    // The left hand's part often goes without a name, under the right hand's.
    if chosen.len() == 1 && parts.get(first + 1).is_some_and(|next| next.name.is_empty()) {
        chosen.push(first + 1);
    }
    if chosen.len() > 2 && chosen[1..].iter().all(|&index| !parts[index].has_lyrics) {
        chosen.retain(|&index| !parts[index].has_lyrics);
    }
    let is_alike =
        |&index: &usize| parts[index].is_braced || parts[index].name == parts[chosen[0]].name;
    let singles = chosen.iter().take_while(|index| is_single(index)).count();
    let is_three_staves = singles == 3 && chosen[..singles].iter().all(is_alike);
    chosen.truncate(if is_three_staves { 3 } else { singles.clamp(1, 2) });
    if let [upper, lower] = chosen[..]
        && (parts[upper].hand == Some(Hand::Left) || parts[lower].hand == Some(Hand::Right))
    {
        chosen.swap(0, 1);
    }
    Ok(chosen)
}
