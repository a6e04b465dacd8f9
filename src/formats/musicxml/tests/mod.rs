//! Scores built from a few helpers, and what is read from them.

mod files;
mod notes;
mod order;
mod parts;
mod sections;
mod shorthand;

use super::{ScoreFile, read};
use crate::model::{NoteNames, ScoreNote};

/// Common time on two staves, with twelve divisions to the quarter note.
const OPENING: &str = "<attributes><divisions>12</divisions><time><beats>4</beats>\
                       <beat-type>4</beat-type></time><staves>2</staves></attributes>";
const CHORD: &str = "<chord/>";
const LOWER: &str = "<voice>5</voice><staff>2</staff>";

/// A note such as `C4`, `F#4` or `Bb3`, with further elements inside it.
fn note(name: &str, quarters: f64, more: &str) -> String {
    let (step, rest) = name.split_at(1);
    let alter = rest.matches('#').count() as i32 - rest.matches('b').count() as i32;
    let octave = rest.trim_start_matches(['#', 'b']);
    format!(
        "<note><pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>\
         <duration>{}</duration>{more}</note>",
        quarters * 12.0
    )
}

fn whole(name: &str) -> String {
    note(name, 4.0, "")
}

fn backup(quarters: f64) -> String {
    format!("<backup><duration>{}</duration></backup>", quarters * 12.0)
}

fn words(text: &str) -> String {
    format!("<direction><direction-type><words>{text}</words></direction-type></direction>")
}

/// Bars numbered from 1.
fn measures(opening: &str, bars: &[String]) -> String {
    let measure = |(at, bar)| {
        let opening = if at == 0 { opening } else { "" };
        format!("<measure number=\"{}\">{opening}{bar}</measure>\n", at + 1)
    };
    bars.iter().enumerate().map(measure).collect()
}

/// A score with a heading, and a name and measures for each part.
fn document(heading: &str, parts: &[(&str, String)]) -> String {
    let (mut list, mut music) = (String::new(), String::new());
    for (id, (name, measures)) in parts.iter().enumerate() {
        list += &format!("<score-part id=\"P{id}\"><part-name>{name}</part-name></score-part>");
        music += &format!("<part id=\"P{id}\">\n{measures}</part>");
    }
    format!("<score-partwise>{heading}<part-list>{list}</part-list>{music}</score-partwise>")
}

fn piano(bars: &[String]) -> String {
    document("", &[("Piano", measures(OPENING, bars))])
}

fn open(xml: &str) -> ScoreFile {
    read(xml.as_bytes(), true).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", read(bytes.as_ref(), true).unwrap_err())
}

/// Something about each press, joined by spaces.
fn listed(file: &ScoreFile, show: impl Fn(&ScoreNote) -> String) -> String {
    file.score.notes.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn name(at: &ScoreNote) -> String {
    at.note.key.name(NoteNames::Letters)
}

fn keys(file: &ScoreFile) -> String {
    listed(file, name)
}

/// Each press with its onset and release in seconds.
fn times(file: &ScoreFile) -> String {
    listed(file, |at| {
        format!("{}:{}-{}", name(at), at.note.onset.seconds(), at.note.release.seconds())
    })
}

/// Each press with its hand and any finger, as in `C4:right3`.
fn hands(file: &ScoreFile) -> String {
    listed(file, |at| {
        let digit = at.note.finger.map(|finger| finger.digit().to_string()).unwrap_or_default();
        format!("{}:{}{digit}", name(at), at.note.hand.map_or("?", |hand| hand.name()))
    })
}
