//! MusicXML: reading a score as the presses it asks for, and writing an engraved sheet.
//!
//! Reading goes in steps: `container` finds the text, `tree` parses it, `parts` finds the piano,
//! `page` reads its bars as printed, `unfold` puts them in playing order and `perform` turns their
//! notes into presses.

mod container;
mod directions;
mod hands;
mod page;
mod parts;
mod perform;
mod printed;
#[cfg(test)]
mod tests;
mod tree;
mod unfold;
mod write;

use super::FormatError;
use super::decode::{LONGEST_NAME, one_line};
use crate::model::Score;
use tree::{Element, Tree};

pub use container::sniff;
pub use write::write;

/// What a MusicXML file holds for a pianist.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreFile {
    pub score: Score,
    pub title: Option<String>,
    pub composer: Option<String>,
    pub warnings: Vec<String>,
}

/// Reads plain or compressed MusicXML. Without `repeats`, every printed bar is played once.
pub fn read(bytes: &[u8], repeats: bool) -> Result<ScoreFile, FormatError> {
    let mut warnings = Vec::new();
    let text = container::text(bytes, &mut warnings)?;
    let tree = Tree::parse(&text)?;
    let root = tree.root();
    let parts = parts::find(root, &mut warnings)?;
    let bars = page::read(root, &parts, &mut warnings)?;
    let order =
        if repeats { unfold::order(&bars, &mut warnings)? } else { (0..bars.len()).collect() };
    let score = perform::play(&bars, &order)?;
    if score.notes.is_empty() {
        return Err(FormatError::new(
            "the score has no notes for the piano to play; check that it is the right file",
        ));
    }
    Ok(ScoreFile { score, title: title(root), composer: composer(root), warnings })
}

fn title(root: Element) -> Option<String> {
    let work = root.child("work").and_then(|work| work.child("work-title")).and_then(name);
    match (work, root.child("movement-title").and_then(name)) {
        (Some(work), Some(movement)) if movement.contains(&work) => Some(movement),
        // Movements of one work must not all get the same title.
        (Some(work), Some(movement)) if !work.contains(&movement) => {
            Some(format!("{work}: {movement}"))
        }
        (work, movement) => work.or(movement).or_else(|| credit(root, "title")),
    }
}

fn composer(root: Element) -> Option<String> {
    root.all("identification")
        .flat_map(|identification| identification.all("creator"))
        .filter(|creator| creator.is("type", "composer"))
        .find_map(name)
        .or_else(|| credit(root, "composer"))
}

/// Text printed on the page that says what kind of text it is.
fn credit(root: Element, kind: &str) -> Option<String> {
    root.all("credit")
        .filter(|credit| credit.all("credit-type").any(|found| found.text() == kind))
        .find_map(|credit| name(credit.child("credit-words")?))
}

/// An element's text as one short line, unless it is blank.
fn name(element: Element) -> Option<String> {
    Some(one_line(&element.text(), LONGEST_NAME)).filter(|line| !line.is_empty())
}
