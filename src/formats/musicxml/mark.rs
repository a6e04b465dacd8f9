//! Colours or names notes in a user's own MusicXML, and leaves the rest of its text as it is.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use quick_xml::events::attributes::Attributes;

use crate::formats::FormatError;
use crate::model::{MissedNote, ReadOptions};

/// These differ in lightness too, so that they can be told apart in grey and without colour vision.
const TROUBLE_COLOUR: &str = "#E69500";
const MISSED_COLOUR: &str = "#C4001A";

/// What to colour in one bar.
pub struct Marks {
    /// What goes wrong, if it is a trouble spot. It is printed above the bar as it is, unescaped.
    pub remark: Option<&'static str>,
    pub missed: Vec<MissedNote>,
}

/// One song of a file as plain MusicXML in UTF-8, with marks for some values of `Bar::written`.
pub fn mark(
    bytes: &[u8],
    options: &ReadOptions,
    part: usize,
    marks: &HashMap<u32, Marks>,
) -> Result<String, FormatError> {
    let (text, bars) = super::printed(bytes, part)?;
    // Both are keyed by where a note's content starts in the text.
    let (mut colours, mut remarks) = (BTreeMap::new(), HashMap::new());
    for (marks, bar) in (0..).zip(&bars).filter_map(|(at, bar)| Some((marks.get(&at)?, bar))) {
        let visible = bar.notes.iter().filter(|note| !note.hidden);
        let visible = visible.filter_map(|note| Some((note.source_offset? as usize, note)));
        let first = visible.clone().map(|(offset, _)| offset).min();
        remarks.extend(first.zip(marks.remark));
        for (offset, note) in visible {
            let key = note.key.number().checked_add_signed(options.transpose);
            if marks.missed.iter().any(|it| (it.offset, Some(it.key)) == (note.start, key)) {
                colours.insert(offset, MISSED_COLOUR);
            } else if marks.remark.is_some() {
                colours.entry(offset).or_insert(TROUBLE_COLOUR);
            }
        }
    }

    let edits = colours.into_iter().map(|(content, colour)| {
        (content, (remarks.get(&content).map(|remark| direction(remark)), colour.to_owned()))
    });
    Ok(with_attribute(&text, "color", edits.collect()))
}

/// One song of a file as plain MusicXML in UTF-8, in which each note has the id `n-BAR-OFFSET-KEY-N`:
/// its `Bar::written`, its `Quarters` into that bar, its key, and a number that makes the id unique.
pub fn with_ids(bytes: &[u8], options: &ReadOptions, part: usize) -> Result<String, FormatError> {
    let (text, bars) = super::printed(bytes, part)?;
    let notes =
        bars.iter().enumerate().flat_map(|(at, bar)| bar.notes.iter().map(move |it| (at, it)));
    let edits =
        notes.filter(|(_, note)| !note.hidden).enumerate().filter_map(|(number, (bar, note))| {
            let key = note.key.number().checked_add_signed(options.transpose)?;
            let id = format!("n-{bar}-{}-{key}-{number}", note.start.0.max(0));
            Some((note.source_offset? as usize, (None, id)))
        });
    Ok(with_attribute(&text, "id", edits.collect()))
}

/// Gives notes an attribute. Each edit is keyed by where the note's content starts, and has any
/// element to put before the note, and the attribute's value.
fn with_attribute(
    text: &str,
    name: &str,
    edits: BTreeMap<usize, (Option<String>, String)>,
) -> String {
    // The text has been decoded, so its own declaration may name the wrong encoding.
    let mut edited = String::from(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    let is_declared = text.trim_start().starts_with("<?xml ");
    let mut copied = text.find("?>").filter(|_| is_declared).map_or(0, |end| end + "?>".len());
    for (content, (before, value)) in edits {
        let Some(tag) = text[copied..content].rfind('<').map(|at| copied + at) else { continue };
        edited += &text[copied..tag];
        edited.extend(before);
        edited += &start_tag(&text[tag..content], name, &value);
        copied = content;
    }
    edited + &text[copied..]
}

fn direction(remark: &str) -> String {
    let words = format!(r#"<words color="{MISSED_COLOUR}" font-style="italic">{remark}</words>"#);
    format!(r#"<direction placement="above"><direction-type>{words}</direction-type></direction>"#)
}

/// A start tag with this attribute in place of any of that name that it had.
fn start_tag(tag: &str, own: &str, value: &str) -> String {
    let inside = tag.trim_end_matches('>');
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let mut tag = format!(r#"{name} {own}="{value}""#);
    for attribute in Attributes::new(attributes, 0).with_checks(false).map_while(Result::ok) {
        if attribute.key.0 != own {
            // Writing to a string cannot fail.
            let _ =
                write!(tag, r#" {}="{}""#, attribute.key.0, attribute.value.replace('"', "&quot;"));
        }
    }
    tag + ">"
}
