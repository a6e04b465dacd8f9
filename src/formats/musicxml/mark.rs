//! Colours notes in a user's own MusicXML, and leaves the rest of its text as it is.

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

    // The text has been decoded, so its own declaration may name the wrong encoding.
    let mut marked = String::from(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
    let is_declared = text.trim_start().starts_with("<?xml ");
    let mut copied = text.find("?>").filter(|_| is_declared).map_or(0, |end| end + "?>".len());
    for (content, colour) in colours {
        let Some(tag) = text[copied..content].rfind('<').map(|at| copied + at) else { continue };
        marked += &text[copied..tag];
        marked.extend(remarks.get(&content).map(|remark| direction(remark)));
        marked += &coloured(&text[tag..content], colour);
        copied = content;
    }
    Ok(marked + &text[copied..])
}

fn direction(remark: &str) -> String {
    let words = format!(r#"<words color="{MISSED_COLOUR}" font-style="italic">{remark}</words>"#);
    format!(r#"<direction placement="above"><direction-type>{words}</direction-type></direction>"#)
}

/// A start tag with this colour in place of any that it had.
fn coloured(tag: &str, colour: &str) -> String {
    let inside = tag.trim_end_matches('>');
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let mut tag = format!(r#"{name} color="{colour}""#);
    for attribute in Attributes::new(attributes, 0).with_checks(false).map_while(Result::ok) {
        if attribute.key.0 != "color" {
            // Writing to a string cannot fail.
            let _ =
                write!(tag, r#" {}="{}""#, attribute.key.0, attribute.value.replace('"', "&quot;"));
        }
    }
    tag + ">"
}
